"""Dyna-Q: Q-learning, and after each real step, more updates from a learned model.

Dyna-Q+ adds κ√τ to a modelled reward, where τ is the time since that action was last tried.
"""

from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Records, Struct, draw_integer, field, inlined
from smarts.agents import q_learning
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult, compute_td_target
from smarts.agents.spec import AgentSetup, SavedArray


class ModelEntry(Struct):
    """The latest outcome of an action in a state."""

    state: int = field("u4")
    action: int = field("u1")
    reinforcement: float = field()
    next_state: int = field("u4")
    terminated: bool = field("?", saved_as="ended")
    tried_at: int = field("i8", (0, 1e18))  # the step


class ModelCounter(Struct):
    model_entry_count: int = field(
        "u4", is_counter=True, saved_as="memories"
    )  # the number of model entries in use


class DynaQ(NamedTuple):
    model: Records  # of ModelEntry, in the order of first trying
    entry_numbers: NDArray[np.uint32]  # [state, action]: its index in `model` plus 1, or 0
    planning_samples: NDArray[np.uint32]  # the entry numbers that the last step planned with


@inlined
def update_agent(
    agent: DynaQ, context: AgentContext, transition: Transition, decision: Decision
) -> UpdateResult:
    result = q_learning.update_agent(agent, context, transition, decision)
    store_transition(agent, context, transition, context.record.age)
    if context.settings.exploration_bonus:  # Dyna-Q+ assumes that untried actions do nothing
        state = transition.observation
        q_values = context.masker.mask_actions(state, decision.q_values)
        for action in range(len(q_values)):
            if q_values[action] > -inf and not agent.entry_numbers[state, action]:
                untried = Transition(state, action, 0.0, state, False, False)
                store_transition(agent, context, untried, 0)
    for sample in range(len(agent.planning_samples)):
        agent.planning_samples[sample] = 1 + run_planning_update(agent, context)
    return result


@inlined
def store_transition(
    agent: DynaQ, context: AgentContext, transition: Transition, step: int
) -> None:
    state, action, reward, next_state, terminated, _ = transition
    if not agent.entry_numbers[state, action]:
        context.record.model_entry_count += 1
        agent.entry_numbers[state, action] = context.record.model_entry_count
    entry = agent.model[agent.entry_numbers[state, action] - 1]
    entry.state = state
    entry.action = action
    entry.reinforcement = reward
    entry.next_state = next_state
    entry.terminated = terminated
    entry.tried_at = step


@inlined
def run_planning_update(agent: DynaQ, context: AgentContext) -> int:
    """Apply Q-learning, without traces, to a uniformly sampled entry. Return its index."""
    settings = context.settings
    q_table = context.approximator.values
    index = draw_integer(context.record.model_entry_count, context.rng)
    entry = agent.model[index]
    reward = entry.reinforcement
    if settings.exploration_bonus:
        reward += settings.exploration_bonus * sqrt(context.record.age - entry.tried_at)
    next_value = 0.0 if entry.terminated else context.get_q_values(entry.next_state).max()
    target = compute_td_target(reward, settings.discount_rate, next_value)
    td_error = target - q_table[entry.state, entry.action]
    if context.check_td_error(td_error):
        q_table[entry.state, entry.action] += settings.learning_rate * td_error
    return index


def create_agent(setup: AgentSetup) -> DynaQ:
    """Keep the model, if there is one."""
    previous = setup.previous_agent
    planning_samples = np.zeros(setup.params.planning_steps, np.uint32)
    if not isinstance(previous, DynaQ):
        model = ModelEntry.create_records(setup.q_table.size)
        return DynaQ(model, np.zeros(setup.q_table.shape, np.uint32), planning_samples)
    if len(previous.planning_samples) == len(planning_samples):
        return previous
    return previous._replace(planning_samples=planning_samples)


def list_saved_arrays(agent: DynaQ, record: Any) -> list[SavedArray]:
    return [
        SavedArray("model", agent.model[: record.model_entry_count], struct=ModelEntry),
        SavedArray("imagined", agent.planning_samples, (0, int(record.model_entry_count))),
    ]


def rebuild_entry_numbers(agent: DynaQ, record: Any) -> str | None:
    entries = agent.model[: record.model_entry_count]
    agent.entry_numbers[entries["state"], entries["action"]] = np.arange(1, len(entries) + 1)
    has_duplicates = np.count_nonzero(agent.entry_numbers) < len(entries)
    return "model" if has_duplicates or (entries["tried_at"] > record.age).any() else None


# It has no name of its own: it is Q-learning with `planning_steps` above 0.
SPEC = q_learning.SPEC._replace(
    update_agent=update_agent,
    agent_class=DynaQ,
    create_agent=create_agent,
    record_struct=ModelCounter,
    get_record_bounds=lambda agent: {"model_entry_count": (0, len(agent.model))},
    list_saved_arrays=list_saved_arrays,
    finish_restore=rebuild_entry_numbers,
)
