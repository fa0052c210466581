"""The vectorized sweeps that finish solving a large maze."""

import numpy as np

from smarts import Maze
from smarts.tasks.maze import value_iteration


def test_fast_sweeps_converge_to_the_same_values(monkeypatch):
    expected = Maze("frozen-lake").q_optimal
    for name, value in {"MAX_UPDATE_COUNT": 20, "UPDATES_PER_CALL": 20}.items():
        monkeypatch.setattr(value_iteration, name, value)
    assert not Maze("frozen-lake").solution.has_converged
    monkeypatch.setattr(value_iteration, "FAST_SWEEP_CELL_THRESHOLD", 0)
    maze = Maze("frozen-lake")
    assert maze.solution.has_converged
    assert np.allclose(maze.q_optimal, expected, rtol=1e-9, atol=0)
    assert round(maze.q_optimal[0, 0].max(), 3) == 0.542
