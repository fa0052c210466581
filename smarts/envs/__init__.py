"""Gymnasium and PettingZoo environments for the critter and maze tasks.

Importing this package registers `Smarts/Critter-v0` and `Smarts/Maze-v0`.
"""

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, NoReturn

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"smarts.envs needs Gymnasium, and {error.name} is not installed. "
        'In your clone of SMARTS, run: pip install ".[envs]"',
        name=error.name,
    ) from error

from gymnasium.envs.registration import WrapperSpec

from smarts.envs.critter import CritterEnv
from smarts.envs.maze import MAX_MAZE_EPISODE_STEPS, MazeEnv
from smarts.envs.world_adapter import MAX_CRITTER_EPISODE_STEPS

__all__ = ["CritterEnv", "MazeEnv", "env", "parallel_env"]


def _raise_pettingzoo_missing(*args: object, **kwargs: object) -> NoReturn:
    if sys.version_info >= (3, 15):  # pyproject.toml omits the dependency on these versions
        remedy = (
            "PettingZoo does not support Python 3.15 or later. "
            "Use Python 3.14, or the Gymnasium environments."
        )
    else:
        remedy = 'In your clone of SMARTS, run: pip install ".[envs]"'
    raise ModuleNotFoundError(
        f"env and parallel_env need PettingZoo, and pettingzoo is not installed. {remedy}",
        name="pettingzoo",
    )


if TYPE_CHECKING or find_spec("pettingzoo"):
    from smarts.envs.multi_agent import AECCritterEnv, ParallelCritterEnv

    env = AECCritterEnv
    parallel_env = ParallelCritterEnv
else:
    env = parallel_env = _raise_pettingzoo_missing

_WRAPPERS = (WrapperSpec("StopAtTimeLimit", "smarts.envs.validation:StopAtTimeLimit", {}),)

for _id, _entry_point, _max_steps in (
    ("Smarts/Critter-v0", "smarts.envs.critter:CritterEnv", MAX_CRITTER_EPISODE_STEPS),
    ("Smarts/Maze-v0", "smarts.envs.maze:MazeEnv", MAX_MAZE_EPISODE_STEPS),
):
    gymnasium.register(
        _id, _entry_point, max_episode_steps=_max_steps, additional_wrappers=_WRAPPERS
    )
