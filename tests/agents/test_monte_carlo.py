"""Monte Carlo control, against numbers worked out by hand."""

from tests.support.agents import INITIAL_Q, AgentHarness


def test_every_visit_moves_towards_its_return_once_the_episode_ends():
    harness = AgentHarness(update="monte-carlo")
    harness.take_step(1, reward=2)
    harness.take_step(0, reward=4)
    assert harness.q_table.tolist() == INITIAL_Q
    assert harness.take_step(1, reward=8, terminated=True)[2] == (0, 8, 3)
    # The returns, last first, are 8, 4 + 4 and 2 + 4. Q(0, 1) goes 1 → 4.5 → 5.25.
    assert (harness.q_table[0, 1], harness.q_table[1, 0]) == (5.25, 5)
    assert harness.record.visit_count == 0


def test_a_truncated_episode_bootstraps_from_the_best_allowed_action():
    harness = AgentHarness(update="monte-carlo")
    assert harness.take_step(1, truncated=True)[2] == (10, 8, 1)
    assert harness.q_table[0, 1] == 4.5
