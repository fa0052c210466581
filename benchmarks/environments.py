"""Thousands of actions per second of processor time, as an agent's loop meets them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from time import process_time
from typing import Any

import numpy as np

from benchmarks.measure import Options, Row, format_speed_ratio, format_spread, iterate_rounds

CRITTER_ENV_ID = "Smarts/Critter-v0"
MAZE_ENV_ID = "Smarts/Maze-v0"
BASELINE_ENV_ID = "MiniGrid-Empty-16x16-v0"
TARGET_RATIO = 4
ACTIONS_PER_TIMING = 10_000  # a timing includes the resets between episodes
INSTALL_COMMAND = 'pip install -e ".[benchmarks]"'


def draw_actions(action_count: int, seed: int) -> list[int]:
    """Draw the actions in advance, since a space's `sample` would dominate the timing."""
    return np.random.default_rng(seed).integers(action_count, size=ACTIONS_PER_TIMING).tolist()


def measure_gymnasium_speed(env: Any, seed: int) -> float:
    actions = draw_actions(env.action_space.n, seed)
    env.reset(seed=seed)
    start = process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return ACTIONS_PER_TIMING / (process_time() - start) / 1000


def measure_aec_speed(env: Any, seed: int) -> float:
    actions = draw_actions(env.action_space("critter_0").n, seed)
    env.reset(seed=seed)
    start = process_time()
    while actions:
        _, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else actions.pop())
        if not env.agents:
            env.reset()
    return ACTIONS_PER_TIMING / (process_time() - start) / 1000


def measure_parallel_speed(env: Any, seed: int) -> float:
    actions = draw_actions(env.action_space("critter_0").n, seed)
    env.reset(seed=seed)
    start = process_time()
    while len(actions) >= len(env.agents):
        env.step({agent: actions.pop() for agent in env.agents})
        if not env.agents:
            env.reset()
    return (ACTIONS_PER_TIMING - len(actions)) / (process_time() - start) / 1000


def measure_section(options: Options) -> Iterator[Row]:
    if not (find_spec("gymnasium") and find_spec("pettingzoo")):
        yield Row("Gymnasium and PettingZoo", "not installed", f"to measure: {INSTALL_COMMAND}")
        return
    import gymnasium

    import smarts.envs

    timers: dict[str, Callable[[int], float]] = {
        MAZE_ENV_ID: partial(measure_gymnasium_speed, gymnasium.make(MAZE_ENV_ID)),
        "PettingZoo, in turn": partial(measure_aec_speed, smarts.envs.env()),
        "PettingZoo, parallel": partial(measure_parallel_speed, smarts.envs.parallel_env()),
        CRITTER_ENV_ID: partial(measure_gymnasium_speed, gymnasium.make(CRITTER_ENV_ID)),
    }
    for timer in timers.values():
        timer(0)  # compiles the engine, or loads it
    if find_spec("minigrid"):
        timers[BASELINE_ENV_ID] = partial(
            measure_gymnasium_speed, gymnasium.make(f"minigrid:{BASELINE_ENV_ID}")
        )

    speeds = defaultdict[str, list[float]](list)
    for repeat in iterate_rounds(options):
        for name, timer in timers.items():
            speeds[name].append(timer(repeat))

    baseline_speeds = speeds.pop(BASELINE_ENV_ID, None)
    for name, samples in speeds.items():
        yield Row(name, format_spread(samples))
    if baseline_speeds:
        ratio = format_speed_ratio(speeds[CRITTER_ENV_ID], baseline_speeds, TARGET_RATIO)
        yield Row(
            f"  {BASELINE_ENV_ID}, MiniGrid {version('minigrid')}",
            format_spread(baseline_speeds),
            ratio,
        )
    else:
        yield Row("  MiniGrid", "not installed", f"to compare: {INSTALL_COMMAND}")
