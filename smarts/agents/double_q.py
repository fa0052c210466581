"""Double Q-learning: one table selects the best next action, and the other evaluates it.

Q₁(s, a) ← Q₁(s, a) + η [r + γ Q₂(s′, argmax Q₁(s′, ·)) − Q₁(s, a)], or with 1 and 2 swapped

The maximum of noisy estimates is too high on average. The second table has independent noise, which
removes that bias. The agent acts on the mean of the two.
"""

from typing import Any, NamedTuple

from smarts._jit import (
    Floats,
    Struct,
    as_matrix_like,
    create_weight_array,
    draw_integer,
    field,
    inlined,
)
from smarts._jit.vectors import find_first_true
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult, compute_td_target
from smarts.agents.spec import AgentSetup, AgentSpec, SavedArray


class DoubleQRecord(Struct):
    """The last update, for the inspector."""

    updated_table: int = field("u1", (0, 1), saved_as="coin")  # the table that was updated
    best_next_action: int = field("u1", saved_as="picked")  # its a′
    estimate: float = field()  # its Q(s, a), before the update


class DoubleQ(NamedTuple):
    tables: Floats  # state s has rows 2s and 2s + 1


@inlined
def update_agent(
    agent: DoubleQ, context: AgentContext, transition: Transition, decision: Decision
) -> UpdateResult:
    state, action, reward, next_state, terminated, _ = transition
    tables = as_matrix_like(agent.tables, decision.q_values)
    updated = draw_integer(2, context.rng)
    other = 1 - updated

    next_q_values = context.masker.mask_actions(next_state, tables[2 * next_state + updated])
    best_action = find_first_true(next_q_values == next_q_values.max())
    next_value = 0.0 if terminated else tables[2 * next_state + other, best_action]
    target = compute_td_target(reward, context.settings.discount_rate, next_value)

    estimate = tables[2 * state + updated, action]
    td_error = target - estimate
    is_learning = context.check_td_error(td_error)
    if is_learning:
        tables[2 * state + updated, action] += context.settings.learning_rate * td_error
        mean = (tables[2 * state, action] + tables[2 * state + 1, action]) / 2
        context.approximator.assign_value(state, action, mean)

    context.record.updated_table = updated
    context.record.best_next_action = best_action
    context.record.estimate = estimate
    return UpdateResult(next_value, target, int(is_learning))


def create_agent(setup: AgentSetup) -> DoubleQ:
    """Start both tables from the present Q-values."""
    if isinstance(setup.previous_agent, DoubleQ):
        return setup.previous_agent
    state_count, action_count = setup.q_table.shape
    tables = create_weight_array(2 * state_count, action_count)
    tables[::2] = tables[1::2] = setup.q_table
    return DoubleQ(tables)


def describe_update(record: Any) -> dict[str, Any]:
    return {
        "estimate": float(record.estimate),
        "next_action": int(record.best_next_action),
        "updated_table": int(record.updated_table),
    }


SPEC = AgentSpec(
    "double-q",
    "Double Q",
    "Q′(s′, a′)",
    update_agent,
    off_policy=True,
    agent_class=DoubleQ,
    create_agent=create_agent,
    record_struct=DoubleQRecord,
    describe_update=describe_update,
    list_saved_arrays=lambda agent, record: [SavedArray("pair", agent.tables)],
)
