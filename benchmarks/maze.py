"""Steps per second of processor time in a maze, on one core, with learning on."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from time import process_time

import numpy as np

from benchmarks.measure import (
    Options,
    Row,
    compare_with_target,
    format_speed_ratio,
    format_spread,
    iterate_rounds,
)
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, Tile
from smarts.tasks.maze.maze import Maze, warm_up
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.parsers import parse_maze_text
from smarts.tasks.maze.solver import Solver

TARGET_SPEED = 60  # million steps a second, with the default settings
LONG_RUN_LABEL = "  one run of 30 million steps"
CASES = {  # steps, runs, parameters
    LONG_RUN_LABEL: (30_000_000, 1, {}),
    "  runs of 100,000 steps": (100_000, 200, {}),
    "  SARSA, ε = 0.1": (10_000_000, 1, {"update": "sarsa", "choice": "epsilon"}),
    "  Q-learning with traces, λ = 0.9": (5_000_000, 1, {"trace_decay": 0.9}),
}


def measure_cpu_seconds(callback: Callable[[], object]) -> float:
    start = process_time()
    callback()
    return process_time() - start


def measure_smarts_speed(steps: int, runs: int, changes: dict[str, object], repeat: int) -> float:
    """Time the steps without the set-up, as for Gymnasium."""
    plan = Maze().plan
    mazes = [Maze(plan, seed=repeat * runs + run, **changes) for run in range(runs)]
    return steps * runs / measure_cpu_seconds(lambda: [maze.step(steps) for maze in mazes]) / 1e6


def measure_gymnasium_speed(seed: int, steps: int = 50_000) -> float:
    """Time the textbook loop on an unwrapped FrozenLake with the obstacle course's transitions."""
    from gymnasium.envs.toy_text import FrozenLakeEnv

    maze = Maze()
    transitions = maze.solution.transitions
    params = maze.params
    map_rows = maze.plan.to_compact_text().translate(str.maketrans(".#$", "FFG")).split()
    lake = FrozenLakeEnv(desc=map_rows, is_slippery=False)
    for cell, neighbours in enumerate(transitions.entered_cell.tolist()):
        for action, next_state in enumerate(neighbours):
            is_goal = bool(transitions.tiles[next_state] == Tile.GOAL)
            lake.P[cell][action] = [(1.0, next_state, float(is_goal), is_goal)]
    allowed_actions = [
        np.flatnonzero(action_mask).tolist() for action_mask in maze.on_offer.reshape(-1, 4)
    ]
    q = np.zeros((len(allowed_actions), 4))
    rng = random.Random(seed)

    def run_q_learning() -> None:
        state, _ = lake.reset(seed=seed)
        for _ in range(steps):
            action = rng.choice(allowed_actions[state])
            next_state, reward, terminated, _, _ = lake.step(action)
            target = reward + params.discount_rate * q[next_state].max()
            q[state, action] += params.learning_rate * (target - q[state, action])
            state = lake.reset()[0] if terminated else next_state

    return steps / measure_cpu_seconds(run_q_learning) / 1e6


def measure_section(options: Options) -> Iterator[Row]:
    warm_up()
    has_gymnasium = find_spec("gymnasium") is not None
    largest_plan = labyrinth(MAX_MAZE_SIDE_CELLS, MAX_MAZE_SIDE_CELLS)
    text = largest_plan.format_drawing()
    smarts_speeds = defaultdict[str, list[float]](list)
    gymnasium_speeds = []
    solve_durations = []
    parse_durations = []
    for repeat in iterate_rounds(options):
        for label, case in CASES.items():
            smarts_speeds[label].append(measure_smarts_speed(*case, repeat))
        if has_gymnasium:
            gymnasium_speeds.append(measure_gymnasium_speed(repeat))
        solve_durations.append(
            1000 * measure_cpu_seconds(lambda: Solver(largest_plan, MazeParams()).solution)
        )
        parse_durations.append(1000 * measure_cpu_seconds(lambda: parse_maze_text(text)))

    yield Row("Obstacle course")
    for label, (_, _, changes) in CASES.items():
        yield compare_with_target(
            label, smarts_speeds[label], " million", minimum=0 if changes else TARGET_SPEED
        )
    if has_gymnasium:
        label = f"  tabular loop on Gymnasium {version('gymnasium')}"
        yield Row(
            label,
            format_spread(gymnasium_speeds, " million"),
            format_speed_ratio(smarts_speeds[LONG_RUN_LABEL], gymnasium_speeds, None),
        )
    else:
        yield Row("  Gymnasium", "not installed", "to compare: pip install gymnasium")
    yield Row(f"Labyrinth, {MAX_MAZE_SIDE_CELLS:,}×{MAX_MAZE_SIDE_CELLS:,}")
    yield compare_with_target("  solving for the optimal values", solve_durations, " ms")
    yield compare_with_target("  reading it from spaced-out text", parse_durations, " ms")
