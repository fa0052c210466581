"""The other learners against Q-learning, and planning against SciPy, in processor time."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from time import perf_counter

import numpy as np

from benchmarks.maze import measure_cpu_seconds
from benchmarks.measure import (
    Options,
    Row,
    compare_with_target,
    format_speed_ratio,
    format_spread,
    iterate_rounds,
)
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, Plan, Tile
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.transitions import MAZE_ACTION_COUNT, unpack_action_masks

UPDATE_COUNT = 5_000_000
VARIANTS = {  # parameters, and the target as a share of Q-learning's speed
    "Double Q, steps": ({"update": "double-q"}, 0.5),
    "Dyna-Q with 5 planning steps, updates": ({"planning_steps": 5}, 1),
    "Dyna-Q with 50, updates": ({"planning_steps": 50}, 1),
    "Dyna-Q+ with 50, updates": ({"planning_steps": 50, "exploration_bonus": 0.001}, 1),
}
BACKUP_COUNT = 10_000_000  # of a cell, in one timing
SLIPPERY = {"slip": 0.2, "discount_rate": 0.99, "step_reward": -0.04}
FIRST_STEP_SCRIPT = f"""
import numpy as np
from smarts import Maze, Plan, Tile
tiles = np.zeros(({MAX_MAZE_SIDE_CELLS}, {MAX_MAZE_SIDE_CELLS}), np.uint8)
tiles[-1, -1] = Tile.GOAL
Maze(Plan(tiles, (0, 0)), slip=0.2).step()
print(flush=True)
"""


def measure_update_speed(name: str, changes: dict[str, object], seed: int) -> float:
    """Return millions of updates a second, counting each of Dyna's planning updates."""
    maze = Maze(name, seed=seed, **{"planning_steps": 0} | changes)
    maze.step()
    updates_per_step = 1 + maze.params.planning_steps
    return (
        UPDATE_COUNT
        / measure_cpu_seconds(lambda: maze.step(UPDATE_COUNT // updates_per_step))
        / 1e6
    )


def compare_learners(name: str, options: Options) -> Iterator[Row]:
    q_learning_speeds = []
    speeds = {label: list[float]() for label in VARIANTS}
    for seed in iterate_rounds(options):
        q_learning_speeds.append(measure_update_speed(name, {}, seed))
        for label, (changes, _) in VARIANTS.items():
            speeds[label].append(measure_update_speed(name, changes, seed))
    yield Row(f"Learning a second: {name}")
    yield Row("  Q-learning, steps", format_spread(q_learning_speeds, " million"))
    for label, (_, target) in VARIANTS.items():
        ratio = format_speed_ratio(speeds[label], q_learning_speeds, target).removeprefix(
            "SMARTS is "
        )
        yield Row(f"  {label}", format_spread(speeds[label], " million"), ratio)


def create_open_plan(side: int) -> Plan:
    tiles = np.zeros((side, side), np.uint8)
    tiles[-1, -1] = Tile.GOAL
    return Plan(tiles, (0, 0))


def build_scipy_solver(maze: Maze) -> Callable[[int], np.ndarray]:
    """Return value iteration as one CSR product an iteration, over the decision states only.

    γ is folded into the matrix. Rows are grouped by action, which makes numpy's maximum fastest.
    Building the matrix is not timed.
    """
    from scipy.sparse import csr_array

    transitions = maze.solver.transitions
    cells = np.flatnonzero(transitions.is_decision_state)
    state_indices = np.cumsum(transitions.is_decision_state, dtype=np.int32) - 1
    next_cells, reward, terminated = (
        array[cells][:, transitions.direction].swapaxes(0, 1)  # [action, cell, outcome]
        for array in (transitions.next_cell, transitions.reward, transitions.terminated)
    )
    action_masks = unpack_action_masks(transitions.action_mask[cells]).T
    weights = (
        maze.params.discount_rate
        * transitions.outcome_probabilities
        * ~terminated
        * action_masks[..., np.newaxis]
    )
    row_indices = np.arange(MAZE_ACTION_COUNT * len(cells), dtype=np.int32).repeat(
        len(transitions.outcome_probabilities)
    )
    shape = MAZE_ACTION_COUNT * len(cells), len(cells)
    matrix = csr_array((weights.ravel(), (row_indices, state_indices[next_cells].ravel())), shape)
    matrix.eliminate_zeros()
    expected_rewards = np.where(
        action_masks, reward @ transitions.outcome_probabilities, -np.inf
    ).ravel()

    def run_iterations(iterations: int) -> np.ndarray:
        values = np.zeros(len(cells))
        for _ in range(iterations):
            q = matrix @ values
            q += expected_rewards
            previous_values = values
            values = q.reshape(MAZE_ACTION_COUNT, -1).max(axis=0)
            if np.abs(values - previous_values).max() == 0:
                break
        return values

    return run_iterations


def compare_planning(label: str, maze: Maze, options: Options) -> Row:
    is_decision_state = maze.solver.transitions.is_decision_state
    run_scipy = build_scipy_solver(maze)
    planner = maze.planner("value-iteration")
    planner.step(max(20, BACKUP_COUNT // int(is_decision_state.sum())))
    iterations = planner.steps  # fewer than requested, if it has converged
    np.testing.assert_allclose(planner.values[is_decision_state], run_scipy(iterations), atol=1e-9)
    backup_count = iterations * int(is_decision_state.sum())
    runs = range(min(100, 1 + BACKUP_COUNT // backup_count))
    smarts_samples = []
    scipy_samples = []
    for _ in iterate_rounds(options):
        smarts_samples.append(
            measure_cpu_seconds(lambda: [maze.solve(iterations=iterations) for _ in runs])
        )
        scipy_samples.append(measure_cpu_seconds(lambda: [run_scipy(iterations) for _ in runs]))
    smarts_samples, scipy_samples = (
        [len(runs) * backup_count / seconds / 1e6 for seconds in durations]
        for durations in (smarts_samples, scipy_samples)
    )
    return Row(
        f"  {label}",
        format_spread(smarts_samples, " million"),
        format_speed_ratio(smarts_samples, scipy_samples, 2),
    )


def measure_first_step_seconds() -> float:
    """Return the wall-clock time from starting Python to the first step."""
    start_time = perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", FIRST_STEP_SCRIPT], stdout=subprocess.PIPE
    ) as child:
        if not child.stdout.readline():
            raise RuntimeError("The large maze did not start.")
        return perf_counter() - start_time


def measure_section(options: Options) -> Iterator[Row]:
    for name in ("dyna", "obstacle-course"):
        yield from compare_learners(name, options)

    if find_spec("scipy"):
        yield Row(f"Value iteration, cells a second, against SciPy {version('scipy')}")
        yield compare_planning("book-grid", Maze("book-grid"), options)
        for label, plan, slip in [
            ("30×30, open, with slip", create_open_plan(30), 0.2),
            ("100×100, open, with slip", create_open_plan(100), 0.2),
            ("100×100, open, no slip", create_open_plan(100), 0),
            ("1,000×1,000, open, with slip", create_open_plan(MAX_MAZE_SIDE_CELLS), 0.2),
            ("1,000×1,000, open, no slip", create_open_plan(MAX_MAZE_SIDE_CELLS), 0),
            (
                "1,000×1,000 labyrinth, with slip",
                labyrinth(MAX_MAZE_SIDE_CELLS, MAX_MAZE_SIDE_CELLS),
                0.2,
            ),
        ]:
            yield compare_planning(label, Maze(plan, **SLIPPERY | {"slip": slip}), options)
        for label, wind in [("half", [0, 1] * 50), ("all", [1] * 100)]:
            windy = Maze(create_open_plan(100), wind=wind, **SLIPPERY)
            yield compare_planning(f"100×100, with slip, {label} of it windy", windy, options)
    else:
        yield Row("Value iteration against SciPy", "not installed", "to compare: pip install scipy")

    measure_first_step_seconds()  # fills the compile cache
    durations = [measure_first_step_seconds() for _ in iterate_rounds(options)]
    yield Row("1,000×1,000 with slip")
    yield compare_with_target(
        "  from starting Python to the first step", durations, " s", maximum=2
    )
