"""Each kind of learner, in millions of critter-steps a second and against the default."""

from collections.abc import Iterator
from time import process_time

from benchmarks.measure import Options, Row, format_speed_ratio, format_spread, iterate_rounds
from smarts import Params, World

VARIANTS = {
    "The default": {},
    "Three sensors": {"sensors": 3},
    "Lookup table": {"memory": "table"},
    "SARSA": {"update": "sarsa"},
    "Expected SARSA": {"update": "expected-sarsa"},
    "Coin flip, fixed ε": {"choice": "epsilon"},
    "Coin flip, falling ε": {"choice": "falling-epsilon"},
    "Uniformly random": {"choice": "random"},
    "Frozen": {"frozen": True},
    "16 hidden units": {"hidden_units": 16},
    "Berries": {"berries": 20},
    "Sight of 4": {"sight": 4},
}
TARGET_RATIOS = {"16 hidden units": 0.4, "Berries": 0.5, "Sight of 4": 0.5}  # to the default
SIZES = {
    "10 critters": ({}, 40),
    "500 critters": (
        {"width": 140, "height": 140, "critters": 500, "plants": 2940, "rocks": 1960},
        1,
    ),
}


def measure_speed(params: Params, world_count: int, steps: int = 3000) -> float:
    turn_count = 0
    seconds = 0.0
    for seed in range(world_count):
        world = World(params, seed)
        start_time = process_time()
        world.step(steps)
        seconds += process_time() - start_time
        turn_count += world.totals.critter_steps
    return turn_count / seconds / 1e6


def measure_section(options: Options) -> Iterator[Row]:
    for size, (size_params, world_count) in SIZES.items():
        yield Row(f"{size}, 3,000 steps")
        for label, changes in VARIANTS.items():
            params = Params(**size_params, **changes)
            World(params).step()
            pairs = [
                (
                    measure_speed(params, world_count),
                    measure_speed(Params(**size_params), world_count),
                )
                for _ in iterate_rounds(options)
            ]
            speeds, default_speeds = zip(*pairs, strict=True)
            yield Row(
                f"  {label}",
                format_spread(speeds),
                format_speed_ratio(speeds, default_speeds, TARGET_RATIOS.get(label)),
            )
