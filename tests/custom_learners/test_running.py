"""A custom learner in a world and in a maze, compared with the built-in agent."""

import numpy as np
import pytest

import smarts
from smarts import Group, Params, World
from smarts.custom_learners.loader import STARTER_PATH
from tests.support.learners import (
    Mine,
    Noisy,
    create_learner_maze,
    create_learner_world,
    get_learned_state,
)

BOTH_MODELS = pytest.mark.parametrize("create_model", [create_learner_maze, create_learner_world])


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("cliff-walk", {}),
        ("slippery-lake", {}),
        ("obstacle-course", {"step_reward": -1, "choice": "epsilon"}),
        ("shortcut", {"episode_limit": 30, "reward_noise": 0.1, "planning_steps": 0}),
    ],
)
def test_the_starter_matches_the_built_in_agent_in_a_maze(name, changes):
    custom, built_in = (
        create_learner_maze(learner_class, name, update="q-learning", **changes)
        for learner_class in (Mine, None)
    )
    for maze in custom, built_in:
        maze.step(3200)
    assert np.array_equal(custom.q, built_in.q)
    assert np.array_equal(custom.curves.by_step, built_in.curves.by_step)
    assert np.array_equal(custom.curves.by_episode, built_in.curves.by_episode)
    assert custom.last_step.change == pytest.approx(built_in.last_step.change)


@pytest.mark.parametrize("changes", [{}, {"berries": 20, "sight": 3, "day_length": 7}])
def test_the_starter_matches_the_built_in_agent_in_a_world(changes):
    custom, built_in = create_learner_world(Mine, **changes), create_learner_world(None, **changes)
    for world in custom, built_in:
        world.step(400)
    assert np.array_equal(custom.cells, built_in.cells)
    assert custom.totals == built_in.totals
    custom_critter, built_in_critter = custom.critters[3], built_in.critters[3]
    assert custom_critter.learner.weights == pytest.approx(built_in_critter.weights)
    assert custom_critter.last_step.probabilities == pytest.approx(
        built_in_critter.last_step.probabilities
    )
    results = [
        critter.what_if([1, 0, 0, 2, 0, 0]) for critter in (custom_critter, built_in_critter)
    ]
    assert results[0].probabilities == pytest.approx(results[1].probabilities)


class RecordingLearner(smarts.Learner):
    def __init__(self, inputs, actions, params, random):
        self.params = params
        self.steps = []

    def choose(self, inputs):
        return 1

    def learn(self, step):
        self.steps.append(step)


def test_choose_selects_the_action_unless_one_is_forced():
    world = create_learner_world(RecordingLearner)
    critter = world.critters[2]
    critter.drive(6)
    world.step()
    assert critter.last_step.is_forced
    world.step(2)
    assert [step.action for step in critter.learner.steps] == [6, 1, 1]
    assert not critter.last_step.is_forced
    assert critter.what_if([0] * 6).probabilities.tolist() == [0, 1, 0, 0, 0, 0, 0]


def test_truncation_is_not_terminal():
    for limit, expected in (None, [False, True]), (1, [False, False]):
        maze = smarts.Maze.from_text("S.$", learner=RecordingLearner, episode_limit=limit)
        assert maze.run_episodes(2 if limit else 1) == 2
        assert [step.terminal for step in maze.learner.steps] == expected
    world = create_learner_world(RecordingLearner, turn_punishment=1000)
    world.step(5)
    assert [step.terminal for step in world.critters[2].learner.steps] == [False, False, True]


def test_a_learner_sees_parameter_changes_and_can_be_frozen_reset_and_added():
    world = create_learner_world(RecordingLearner)
    world.step(2)
    world.params = world.params.changed({"Own.frozen": True, "learning_rate": 0.5})
    world.step(2)
    learner = world.critters[2].learner
    assert (len(learner.steps), learner.params.learning_rate) == (2, 0.5)
    world.critters[2].wipe()
    assert world.critters[2].learner.steps == world.add_critter(group="Own").learner.steps == []


@BOTH_MODELS
def test_queries_and_batch_size_do_not_change_the_run(create_model):
    inspected, uninspected = create_model(Noisy), create_model(Noisy)
    uninspected.step(150)
    for _ in range(30):
        inspected.step(5)
        if create_model is create_learner_maze:
            assert inspected.q.any()
        else:
            assert inspected.critters[2].what_if([0] * 6).outputs.any()
    assert get_learned_state(inspected) == get_learned_state(uninspected)


def test_each_learner_has_an_independent_rng():
    world = create_learner_world(Mine)
    critters = [*list(world.critters)[2:], world.restarted(seed=2).critters[2]]
    assert len({critter.learner.random.random() for critter in critters}) == 4


@BOTH_MODELS
def test_rewinding_restores_the_earlier_state(create_model):
    timeline = smarts.Timeline(create_model(Noisy))
    fresh = create_model(Noisy)
    for steps in 1100, 2000 if create_model is create_learner_maze else 10:
        timeline.advance(lambda model, steps=steps: model.step(steps))
    final_state = get_learned_state(timeline.model)
    timeline.go_to(timeline.moment_at(70))
    fresh.step(70)
    assert get_learned_state(timeline.model) == get_learned_state(fresh)
    timeline.go_to(timeline.moment_at(timeline.end))
    assert get_learned_state(timeline.model) == final_state


class Nondeterministic(Mine):
    def choose(self, inputs):
        return np.random.randint(4)


class Uncopyable(Mine):
    def learn(self, step):
        self.numbers = (number for number in range(3))
        super().learn(step)


@pytest.mark.parametrize(
    ("learner", "expected_message"),
    [(Nondeterministic, "did not do the same"), (Uncopyable, "deepcopy")],
)
def test_a_failed_rewind_gives_the_reason_and_keeps_the_run(learner, expected_message):
    timeline = smarts.Timeline(create_learner_maze(learner))
    timeline.advance(lambda maze: maze.step(3100))
    timeline.apply(lambda maze: maze.drive(0))
    before = get_learned_state(timeline.model)
    with pytest.raises(smarts.InputError, match=expected_message):
        timeline.go_to(timeline.moment_at(5))
    assert get_learned_state(timeline.model) == before
    assert timeline.model.q.any()


@pytest.mark.parametrize("name", ["curious.py", "replay.py"])
def test_the_examples_learn(name):
    learner = smarts.load_learner(STARTER_PATH.with_name(name))
    assert create_learner_maze(learner, "book-grid", slip=0).train(5000)
    params = Params(groups=[Group("Own", 2, learner=learner)], exploitation_rate=0.0005)
    world = World(params, seed=1)
    world.step(2500)
    before = world.totals.meals
    world.step(500)
    assert (world.totals.meals - before) / 1000 > 0.12  # a random policy gets 0.014


def test_a_sweep_compares_custom_and_built_in_learners(tmp_path):
    results = smarts.sweep({"learner": [None, RecordingLearner]}, repeats=1, steps=100, seed=1)
    built_in, turning = results.rows()
    assert (turning["Critters.learner"], turning["meals"]) == ("RecordingLearner", 0)
    assert built_in["meals"] > 0
    results.save(tmp_path / "a.smarts")
    assert smarts.Results.load(tmp_path / "a.smarts").rows() == results.rows()


def test_a_model_too_large_for_a_custom_learner_is_rejected():
    params = Params(width=400, height=400, groups=[Group("Own", 100_000, learner=Mine)])
    with pytest.raises(smarts.InputError, match="may have 10,000 critters, not 100,000"):
        World(params)
    with pytest.raises(smarts.InputError, match="the limit is 50,000"):
        smarts.Maze(smarts.labyrinth(251, 251, 1), learner=Mine)
