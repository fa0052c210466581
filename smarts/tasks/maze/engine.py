"""A maze's compiled entry points, and the curves that it keeps."""

from typing import NamedTuple

import numpy as np

from smarts._jit import Floats, Integers, compiled
from smarts.agents.registry import AnyStatelessAgent
from smarts.params.agent_fields import get_algorithm
from smarts.simulation.episodic_loop import EpisodicLoop
from smarts.tasks.maze.environment import MazeOptions, write_maze_sample
from smarts.tasks.maze.params import MazeParams

LOOP = EpisodicLoop("maze", get_algorithm(MazeParams), MazeOptions(0.0, 0))
run = LOOP.get_entry(AnyStatelessAgent)  # the default maze's
write_sample = compiled(write_maze_sample)


class Curves(NamedTuple):
    steps: Integers
    by_step: Floats  # [sample, column of STEP_COLUMNS]; the first three are running totals
    episodes: Integers
    by_episode: Floats  # running totals

    def per_episode(self, column: int) -> Floats:
        """Return the mean of `column` over the episodes between each sample and the next."""
        return np.diff(self.by_episode[:, column]) / np.diff(self.episodes)
