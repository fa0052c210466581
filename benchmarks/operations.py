"""Single calls from Python, on small and large worlds, and how their cost grows."""

import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.measure import Options, Row, compare_with_target, time_calls
from smarts import Maze, Params, Timeline, World

CALL_COUNT = 20_000


def create_params(side: int, critters: int, is_full: bool = False) -> Params:
    cells = side**2
    plants = cells - critters - cells // 10 - 1 if is_full else cells * 15 // 100
    return Params(width=side, height=side, critters=critters, plants=plants, rocks=cells // 10)


def measure_single_steps(options: Options) -> Iterator[Row]:
    for name, model, minimum in (("World", World(seed=1), 100), ("Maze", Maze(seed=1), 0)):
        model.step()
        durations = time_calls(
            options, lambda model=model: [model.step(1) for _ in range(CALL_COUNT)], 1
        )
        rates = [CALL_COUNT / duration / 1000 for duration in durations]
        yield compare_with_target(
            f"{name}.step(1), thousand calls a second", rates, minimum=minimum
        )


def measure_file_operations(
    options: Options, name: str, params: Params, path: Path
) -> Iterator[Row]:
    yield compare_with_target(
        f"{name}: create", time_calls(options, lambda: World(params, 1)), " ms"
    )
    world = World(params, 1)
    world.step(20)
    yield compare_with_target("  save", time_calls(options, lambda: world.save(path)), " ms")
    yield compare_with_target("  open", time_calls(options, lambda: World.load(path)), " ms")
    if len(world.critters) < 100_000:
        yield compare_with_target("  add a critter", time_calls(options, world.add_critter), " ms")


def measure_rewinding(options: Options) -> Row:
    timeline = Timeline(World(seed=1))
    for _ in range(100):
        timeline.advance(lambda world: world.step(1000))
    steps = cycle(range(99_000, 0, -1700))
    seeks = time_calls(
        options._replace(repeats=58), lambda: timeline.go_to(timeline.moment_at(next(steps)))
    )
    return compare_with_target(
        "The slowest of 58 seeks in 100,000 steps", [max(seeks)], " ms", maximum=100
    )


def measure_scaling(options: Options, is_full: bool) -> Iterator[Row]:
    """Measure the cost of scaling the cells and 1,000 critters by 10, and then by 10 again."""
    costs = []
    for side, critters in ((200, 1000), (632, 10_000), (2000, 100_000)):
        params = create_params(side, critters, is_full)
        seconds = median(time_calls(options, lambda params=params: World(params, 1).step(50)))
        costs.append((seconds, World(params, 1).nbytes))
    density = "one empty cell" if is_full else "usual density"
    for index, label in enumerate(("time to create and take 50 steps", "memory")):
        first, second, third = (cost[index] for cost in costs)
        yield Row(
            f"Ten times the size, {density}: {label}",
            f"{second / first:.1f}×, then {third / second:.1f}×",
        )


def measure_section(options: Options) -> Iterator[Row]:
    yield from measure_single_steps(options)
    with tempfile.TemporaryDirectory() as directory:
        sizes = {
            "20×20": Params(),
            "500×500": create_params(500, 10_000),
            "2000×2000": create_params(2000, 100_000),
        }
        for name, params in sizes.items():
            yield from measure_file_operations(
                options, name, params, Path(directory, "world.smarts")
            )
    yield measure_rewinding(options)
    for is_full in (False, True):
        yield from measure_scaling(options, is_full)
