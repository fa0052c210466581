"""Dyna-Q and Dyna-Q+, against numbers worked out by hand."""

from tests.support.agents import AgentHarness


def test_planning_repeats_the_only_known_transition():
    harness = AgentHarness(planning_steps=2)
    harness.take_step(1)
    assert harness.q_table[0, 1] == 7.125  # towards 8: 1 → 4.5, then 6.25 and 7.125
    assert harness.agent.planning_samples.tolist() == [1, 1]


def test_the_model_keeps_the_latest_outcome():
    harness = AgentHarness(planning_steps=1, learning_rate=1)
    harness.take_step(1)
    harness.environment.state = 0
    harness.take_step(1, reward=-6, terminated=True)
    assert (harness.record.model_entry_count, harness.q_table[0, 1]) == (1, -6)


def test_the_bonus_goes_to_untried_actions_which_are_assumed_to_stay_put():
    harness = AgentHarness(
        planning_steps=200, learning_rate=1, discount_rate=0, exploration_bonus=2
    )
    harness.record.age = 8
    harness.take_step(1)
    assert harness.q_table[0].tolist() == [6, 3, 6, 6]  # 2·√9, or the reward just received
    assert harness.agent.model["next_state"][:4].tolist() == [1, 0, 0, 0]
