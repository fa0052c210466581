"""Custom learners for tests, with and without errors."""

import numpy as np

import smarts
from smarts.custom_learners.loader import STARTER_PATH

SOURCE = STARTER_PATH.read_text("utf-8")
Mine = smarts.load_learner(STARTER_PATH)
Q_LINE = "return self.weights @ inputs"
LEARN_LINE = "next_value = 0.0"


def write_learner_file(directory, old="", new="", name="mine.py"):
    """Write the starter file with the first `old` replaced by `new`, and return its path."""
    assert old in SOURCE
    path = directory / name
    path.write_text(SOURCE.replace(old, new, 1), "utf-8")
    return path


def find_line_number(text):
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if text in line)


def inject_after_steps(count, statement):
    """Return the (old, new) edit that makes `learn` run `statement` after `count` calls."""
    counter_code = f"self.n = getattr(self, 'n', 0) + 1\n        if self.n > {count}:"
    return LEARN_LINE, f"{counter_code}\n            {statement}\n        {LEARN_LINE}"


class Noisy(Mine):
    """Its `q_values` draws random numbers and mutates its state."""

    def __init__(self, inputs, actions, params, random):
        super().__init__(inputs, actions, params, random)
        self.call_count = np.zeros(1)

    def q_values(self, inputs):
        self.call_count += 1
        return self.weights @ inputs + self.random.normal(size=len(self.weights)) / self.call_count


def create_learner_maze(learner, name="cliff-walk", **changes):
    return smarts.Maze(name, seed=1, learner=learner, **changes)


def create_learner_world(learner, count=3, **changes):
    groups = [smarts.Group("Others", 2), smarts.Group("Own", count, learner=learner)]
    return smarts.World(smarts.Params(groups=groups, **changes), seed=1)


def get_learned_state(model):
    if isinstance(model, smarts.Maze):
        return model.steps, model.position, model.learner.weights.tolist()
    weights = [(critter.learner or critter).weights.tolist() for critter in model.critters]
    return model.steps, model.cells.tolist(), weights
