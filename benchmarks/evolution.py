"""An evolving world, in millions of critter-steps a second and against the same one without."""

from collections.abc import Iterator

from benchmarks.learners import measure_speed
from benchmarks.measure import Options, Row, format_speed_ratio, format_spread, iterate_rounds
from smarts import Params, World

SIZES = {
    "40 critters": (
        {"width": 40, "height": 40, "critters": 40, "plants": 240, "rocks": 160},
        20_000,
    ),
    "10,000 critters": (
        {"width": 632, "height": 632, "critters": 10_000, "plants": 60_000, "rocks": 40_000},
        1000,
    ),
}
# A turn's time depends on what the critter does. A random policy does the same in both worlds.
CHOICES = {"Coin flip, ε = 0.05": "epsilon", "Age rule": "age", "At random": "random"}


def measure_section(options: Options) -> Iterator[Row]:
    for size, (size_params, steps) in SIZES.items():
        yield Row(f"{size}, {steps:,} steps, generations of 100")
        for label, choice in CHOICES.items():
            static_params = Params(**size_params, choice=choice, epsilon=0.05, starvation=False)
            variants = static_params.changed({"generation_length": 100}), static_params
            for params in variants:
                World(params).step()
            pairs = [
                [measure_speed(params, 1, steps) for params in variants]
                for _ in iterate_rounds(options)
            ]
            evolving_speeds, static_speeds = zip(*pairs, strict=True)
            yield Row(
                f"  {label}",
                format_spread(evolving_speeds),
                format_speed_ratio(evolving_speeds, static_speeds, 0.7),
            )
