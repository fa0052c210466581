"""For a long run: SMARTS_MONKEY_ACTIONS=100000 pytest tests/ui/test_monkey.py"""

import gc
import os
import shutil

import numpy as np
from PySide6.QtWidgets import QApplication

from smarts import Maze, Params, Task, Tile, World
from smarts.storage.files import RESOURCES
from tests.regression.runs import SAMPLES
from tests.support.monkey import Monkey
from tests.support.worlds import assert_consistent

ACTION_COUNT = int(os.environ.get("SMARTS_MONKEY_ACTIONS", 500))
SEED = int(os.environ.get("SMARTS_MONKEY_SEED", 1))
SAMPLE_FILES = ["world-3.smarts", "evolution-3.smarts", "learner-3.smarts", "critter-3.critter"]
SAMPLE_FILES += ["homework-2.toml", "homework-3.smarts", "hand-in-2.toml", "gridworld-2.toml"]
FAILING_LEARNER = """import smarts
class Kept(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.actions, self.turns = actions, 0
    def q_values(self, inputs):
        return [1 / (self.turns - 40)] * self.actions
    def learn(self, step):
        self.turns += 1
"""


def check_invariants(model):
    assert np.isfinite(model.state.weights).all()
    if isinstance(model, Maze):
        assert model.plan.tiles[model.position] != Tile.WALL
        assert model.visits.sum() == model.steps
    elif isinstance(model, Task):
        assert model.counts.sum() == model.steps
    else:
        assert_consistent(model)


def test_random_actions_preserve_the_invariants(user, tmp_path, qtbot):
    directory = tmp_path / "files"
    directory.mkdir()
    World(Params(move_punishment=300, turn_punishment=300), 1).save(directory / "dying.smarts")
    for name in SAMPLE_FILES:
        shutil.copy(SAMPLES / name, directory)
    shutil.copy(RESOURCES / "learners" / "curious.py", directory)
    (directory / "failing.py").write_text(FAILING_LEARNER)
    (directory / "maze.txt").write_text("S.#\n.H.\n..$")
    (directory / "broken.smarts").write_text("not a world")
    QApplication.clipboard().setText("S.C$\n....")
    monkey = Monkey(user.window, directory, SEED)
    checked = []

    for action_number in range(1, ACTION_COUNT + 1):
        if action_number % 120 == 0:  # a short random run could otherwise miss a workspace
            user.window.show_page(user.window.workspaces[action_number // 120 % 4].title)
        monkey.run_random_action()
        if action_number % 50 == 0:
            gc.collect()
            for page in list(user.window.pages.values()):
                if session := getattr(page, "session", None):
                    page.runner.submit_job(
                        lambda session=session: check_invariants(session.model), checked.append
                    )
                # A timeout here means that the worker hangs.
                qtbot.waitUntil(lambda page=page: page.runner.is_caught_up, timeout=60_000)

    assert len(checked) >= ACTION_COUNT // 50
    assert len(monkey.action_counts) > 60
