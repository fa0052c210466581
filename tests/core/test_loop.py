"""One step of the loop with each one-step agent, against numbers worked out by hand."""

import pytest

from smarts.agents.registry import STATELESS_AGENTS
from smarts.agents.state import NO_ACTION
from tests.support.agents import INITIAL_Q, AgentHarness

# By the selected a′: the value of s′, the target 3 + ½ of that, and Q halfway there from 1.
EXPECTED_UPDATES = {
    "q-learning": {NO_ACTION: (10, 8, 4.5)},
    "sarsa": {0: (2, 4, 2.5), 1: (10, 8, 4.5)},
    "expected-sarsa": {NO_ACTION: (8, 7, 4)},  # ¼·2 + ¾·10
}


@pytest.mark.parametrize("update", EXPECTED_UPDATES)
def test_one_update(update):
    next_actions = set()
    for seed in range(20):
        harness = AgentHarness(seed, update=update)
        decision, transition, result = harness.take_step(1)
        next_action = int(harness.record.next_action)
        next_actions.add(next_action)
        next_value, target, new_q = EXPECTED_UPDATES[update][next_action]
        assert (decision.is_forced, decision.is_greedy) == (True, False)
        assert transition == (0, 1, 3, 1, False, False)
        assert result == (next_value, target, 1)
        assert harness.q_table.tolist() == [[4, new_q, 0, 0], INITIAL_Q[1]]
        assert (harness.record.age, harness.record.forced_action) == (1, NO_ACTION)
    assert next_actions == EXPECTED_UPDATES[update].keys()


@pytest.mark.parametrize("update", STATELESS_AGENTS)
def test_nothing_follows_termination(update):
    harness = AgentHarness(update=update)
    assert harness.take_step(0, terminated=True)[2] == (0, 3, 1)
    assert (harness.q_table[0, 0], harness.record.next_action) == (3.5, NO_ACTION)


def test_truncation_bootstraps():
    assert AgentHarness().take_step(1, truncated=True)[2] == (10, 8, 1)


@pytest.mark.parametrize("update", ["q-learning", "expected-sarsa"])
def test_only_sarsa_draws_a_next_action(update):
    harness = AgentHarness(update=update)
    rng_state = harness.context.rng.copy()
    harness.take_step(1)
    assert harness.context.rng == rng_state


def test_expected_sarsa_uses_the_policy_of_one_step_older():
    harness = AgentHarness(update="expected-sarsa", choice="falling-epsilon", half_age=3)
    assert harness.take_step(0)[2].next_value == 7  # ε = ¾, so ⅜·2 + ⅝·10


def test_expected_sarsa_shares_the_greedy_probability_among_ties():
    harness = AgentHarness(update="expected-sarsa")
    harness.q_table[0] = 5, 1, 5, 0
    harness.environment.state = 1
    assert harness.take_step(0)[2].next_value == 3.875  # ⅜·5 + ⅛·1 + ⅜·5 + ⅛·0


def test_the_greedy_action_is_the_best_allowed_one():
    harness = AgentHarness(epsilon=0)
    harness.environment.state = 1
    decision, _, result = harness.take_step()
    assert (decision.action, decision.is_forced, decision.is_greedy) == (1, False, True)
    assert result.target == 3 + 4 / 2


@pytest.mark.parametrize("intervention", ["none", "moved", "forced"])
def test_sarsa_takes_its_next_action_unless_it_is_moved_or_forced(intervention):
    for seed in range(20):
        harness = AgentHarness(seed, update="sarsa", learning_rate=0)
        harness.take_step(0)
        next_action = int(harness.record.next_action)
        harness.settings.epsilon = 0  # so a fresh draw is the greedy action
        if intervention == "moved":
            harness.environment.state = 0
        decision = harness.take_step(1 - next_action if intervention == "forced" else None)[0]
        expected = {"none": next_action, "moved": 0, "forced": 1 - next_action}
        assert decision.action == expected[intervention]
        assert decision.was_selected_earlier == (intervention == "none")


def test_a_frozen_agent_computes_a_target_and_learns_nothing():
    harness = AgentHarness()
    harness.settings.frozen = True
    assert harness.take_step(1)[2] == (10, 8, 0)
    assert (harness.q_table.tolist(), harness.record.age) == (INITIAL_Q, 1)


@pytest.mark.parametrize("reward", [2e12, -2e12])
def test_a_huge_td_error_stops_learning_permanently(reward):
    harness = AgentHarness()
    harness.take_step(1, reward)
    harness.take_step(1)
    assert (harness.q_table.tolist(), harness.record.diverged) == (INITIAL_Q, True)
