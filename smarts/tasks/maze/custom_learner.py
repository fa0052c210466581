"""A Python learner in a maze: its inputs, and the table of its answers that the maze shows."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from smarts._jit import Floats
from smarts.custom_learners.adapter import LearnerAdapter
from smarts.custom_learners.adapter_pool import AdapterPool
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.transitions import Transitions


@lru_cache(maxsize=4)
def get_one_hot_inputs(cell_count: int) -> Floats:
    """Return the identity matrix. Its rows overlap in memory, so a large maze needs little."""
    buffer = np.zeros(2 * cell_count - 1)
    buffer[cell_count - 1] = 1
    return np.lib.stride_tricks.sliding_window_view(buffer, cell_count)[::-1]


def strip_built_in_methods(params: MazeParams) -> MazeParams:
    """Return `params` without the methods that a Python learner replaces, if it has one."""
    if not params.learner:
        return params
    return replace(params, update="q-learning", trace_decay=0, planning_steps=0)


def fill_q_table(pool: AdapterPool, transitions: Transitions, q_table: Floats) -> None:
    """Query the learner for every decision state, unless `q_table` is up to date."""

    def query_all_states(adapter: LearnerAdapter) -> None:
        inputs = get_one_hot_inputs(len(q_table))
        for cell in np.flatnonzero(transitions.is_decision_state).tolist():
            q_table[cell] = adapter.compute_q_values(inputs[cell])
        pool.is_table_fresh = True

    if not pool.is_table_fresh and pool.by_agent[0].learner is not None:
        pool.query_learner(0, query_all_states)
