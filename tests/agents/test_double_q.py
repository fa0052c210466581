"""Double Q-learning, against numbers worked out by hand."""

from tests.support.agents import AgentHarness

# By the table that is updated: its best allowed a′, the other table's value of that, the target
# 3 + ½ of that, the updated entry halfway there, and the mean of the two tables' entries.
EXPECTED_UPDATES = {0: (1, 6, 6, 3, 2.5), 1: (0, 2, 4, 3, 1.5)}


def test_one_table_selects_and_the_other_evaluates():
    updated_tables = set()
    for seed in range(10):
        harness = AgentHarness(seed, update="double-q")
        tables = harness.agent.tables
        tables[:, :2] = [[4, 0], [4, 2], [2, 14], [8, 6]]
        result = harness.take_step(1)[2]
        updated = int(harness.record.updated_table)
        updated_tables.add(updated)
        new_entries = tables[updated, 1], harness.q_table[0, 1]
        assert (harness.record.best_next_action, *result[:2], *new_entries) == EXPECTED_UPDATES[
            updated
        ]
    assert updated_tables == {0, 1}


def test_nothing_follows_termination():
    harness = AgentHarness(update="double-q")
    assert harness.take_step(1, terminated=True)[2] == (0, 3, 1)
    assert sorted(harness.agent.tables[:2, 1]) == [1, 2]
