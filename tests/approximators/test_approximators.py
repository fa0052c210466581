"""The linear network, the tables and their traces, against numbers worked out by hand."""

import numpy as np
import pytest

from smarts.agents.state import AgentSettings
from smarts.approximators.linear import NO_FEATURE, apply_delta_rule, sum_active_weights
from smarts.approximators.table import CountingTable, LookupTable
from smarts.approximators.traces import TraceCounter, TraceEntry, Traces

WEIGHTS = [[1.0, 2], [10, 20], [100, 200], [1000, 2000]]


@pytest.mark.parametrize(
    ("features", "expected"),
    [((1,), [10, 20]), ((0, 2), [101, 202]), ((2, NO_FEATURE, 0, NO_FEATURE), [101, 202])],
)
def test_a_network_adds_the_weights_of_its_active_features(features, expected):
    weights = np.array(WEIGHTS)
    assert list(sum_active_weights(weights, features)) == expected
    assert weights.tolist() == WEIGHTS


def test_the_delta_rule_changes_only_weights_from_active_features_to_the_action():
    weights = np.array(WEIGHTS)
    assert apply_delta_rule(weights, (0, NO_FEATURE, 2), 1, learning_rate=0.25, td_error=-6) == 2
    assert weights.tolist() == [[1, 0.5], [10, 20], [100, 198.5], [1000, 2000]]


def create_traces():
    return Traces(TraceEntry.create_records(6), TraceCounter.create_records())


def list_entries(traces):
    entries = traces.entries[: traces.counters[0].traces]
    return [(entry.state, entry.action, entry.eligibility) for entry in entries]


def test_a_second_visit_replaces_a_trace_and_does_not_add_to_it():
    traces = create_traces()
    for state, action in [(2, 1), (2, 0), (0, 1)]:
        traces.mark_eligible(state, action)
        traces.update_eligible(np.zeros((3, 2)), 1, 0, decay=0.5)
    traces.mark_eligible(2, 0)
    assert list_entries(traces) == [(2, 1, 0.125), (2, 0, 1), (0, 1, 0.5)]
    traces.clear_traces()
    assert list_entries(traces) == []


def test_a_trace_below_the_minimum_gets_its_last_update_and_is_dropped():
    traces = create_traces()
    values = np.zeros((3, 2))
    traces.mark_eligible(0, 1)
    assert traces.update_eligible(values, 0.5, 0, decay=1e-4) == 1
    traces.mark_eligible(2, 0)
    assert traces.update_eligible(values, 0.5, 8, decay=1e-4) == 2
    assert values == pytest.approx(np.array([[0, 0.0004], [0, 0], [4, 0]]))
    assert list_entries(traces) == [(2, 0, 1e-4)]


def create_table(trace_decay, off_policy=False):
    settings = AgentSettings.create_records(
        learning_rate=0.5, discount_rate=0.5, trace_decay=trace_decay, off_policy=off_policy
    )
    return LookupTable(np.zeros((3, 2)), create_traces(), settings)


def test_a_table_without_traces_changes_one_entry():
    table = create_table(0)
    assert [table.update_weights(0, 1, 4, True), table.update_weights(2, 0, -3, False)] == [1, 1]
    rows = [list(table.predict_q_values(state)) for state in range(3)]
    assert rows == [[0, 2], [0, 0], [-1.5, 0]]


@pytest.mark.parametrize(
    ("off_policy", "is_greedy", "changed_count", "first_value"),
    [(False, True, 3, 3), (False, False, 3, 3), (True, True, 3, 3), (True, False, 2, 2)],
)
def test_errors_reach_back_except_past_an_off_policy_agents_exploration(
    off_policy, is_greedy, changed_count, first_value
):
    # γλ = ¼. The first entry gets ½·4, and unless its trace is cut, ½·¼·4 and ½·¹⁄₁₆·16 more.
    table = create_table(0.5, off_policy)
    table.update_weights(0, 1, 4, True)
    table.update_weights(1, 0, 4, is_greedy)
    assert table.update_weights(2, 1, 16, True) == changed_count
    assert table.values.tolist() == [[0, first_value], [2 + 2, 0], [0, 8]]


@pytest.mark.parametrize(("averages_samples", "expected"), [(True, 5), (False, 17.5)])
def test_a_counting_table_averages_its_targets_or_uses_a_constant_step(averages_samples, expected):
    settings = AgentSettings.create_records(learning_rate=0.5, averages_samples=averages_samples)
    table = CountingTable(np.full((1, 2), 98.0), np.zeros((1, 2)), settings)
    for target in (2, 6, 7):  # with a constant step, 98 → 50 → 28 → 17.5
        table.update_weights(0, 1, target - table.values[0, 1], True)
    assert table.values.tolist() == [[98, expected]]
