"""A learner in Python: microseconds a turn. One that does nothing shows what SMARTS adds."""

from collections.abc import Iterator
from time import process_time

import numpy as np

from benchmarks.measure import Options, Row, compare_with_target, iterate_rounds
from smarts import Group, Learner, Maze, Params, World, load_learner
from smarts.custom_learners.loader import STARTER_PATH

TURN_COUNT = 30_000
MAX_OVERHEAD_MICROSECONDS = 10


class NoOpLearner(Learner):
    def __init__(self, inputs, actions, params, random):
        self.q = np.zeros(actions)

    def q_values(self, inputs):
        return self.q

    def learn(self, step):
        pass


class FixedActionLearner(NoOpLearner):
    def choose(self, inputs):
        return 1


def create_world(count: int, learner: type[Learner], **changes: object) -> World:
    groups = [Group("Own", count, learner=learner)]
    return World(Params(groups=groups, starvation=False, **changes), seed=1)


def measure_turn_microseconds(model: World | Maze) -> float:
    model.step()
    steps = TURN_COUNT // model.scenario.size.agent_count
    start_time = process_time()
    model.step(steps)
    return (process_time() - start_time) / TURN_COUNT * 1e6


def measure_section(options: Options) -> Iterator[Row]:
    model_factories = {
        "10 critters": lambda: create_world(10, NoOpLearner),
        "1 critter": lambda: create_world(1, NoOpLearner),
        "10 critters, with choose": lambda: create_world(10, FixedActionLearner),
        "10 critters, with sight and berries": lambda: create_world(
            10, NoOpLearner, sight=4, berries=20
        ),
        "1,000 critters": lambda: create_world(1000, NoOpLearner, width=200, height=200),
        "The cliff walk": lambda: Maze("cliff-walk", seed=1, learner=NoOpLearner),
        "The obstacle course": lambda: Maze(seed=1, learner=NoOpLearner),
    }
    yield Row("Overhead")
    for label, create_model in model_factories.items():
        durations = [measure_turn_microseconds(create_model()) for _ in iterate_rounds(options)]
        yield compare_with_target(f"  {label}", durations, " µs", maximum=MAX_OVERHEAD_MICROSECONDS)
    yield Row("Whole turns, with 10 critters")
    for path in sorted(STARTER_PATH.parent.glob("*.py")):
        durations = [
            measure_turn_microseconds(create_world(10, load_learner(path)))
            for _ in iterate_rounds(options)
        ]
        yield compare_with_target(f"  {path.name}", durations, " µs")
