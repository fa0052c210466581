"""An agent's last step, as the loop records it and as the inspector reads it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from typing import Any

import numpy as np

from smarts._jit import Floats, Vector, copy_vector_into, field, inlined
from smarts.agents.action_selection import NextActionRecord, compute_policy_probabilities
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult
from smarts.agents.policies import POLICIES
from smarts.agents.registry import AGENTS
from smarts.agents.state import MAX_AGE, NO_ACTION
from smarts.custom_learners.adapter import LearnerAdapter
from smarts.simulation.read_only import make_read_only

MASKED_Q_BOUNDS = (-np.inf, 1e32)
CUSTOM = "own"  # a Python learner's `update`, or its `exploration` if it chooses for itself


class StepRecord(NextActionRecord):
    """One step, with the parameters as they were then. Each task sizes the three Vectors."""

    state: int = field("u4")
    outputs: Vector
    action: int = field("i1")
    is_forced: bool = field("?", saved_as="driven")
    was_selected_earlier: bool = field("?", saved_as="chosen_earlier")
    exploration: int = field("u1", names=list(POLICIES))
    parameter: float = field("f8", (0, MAX_AGE))
    policy_q_values: Vector
    reinforcement: float = field()
    update: int = field("u1", names=list(AGENTS))
    next_action: int = field("i1", default=NO_ACTION)
    next_value: float = field()
    target: float = field()
    learning_rate: float = field()
    discount_rate: float = field()
    updated_weight_count: int = field("u4", saved_as="corrected")


@inlined
def record_step(
    record: StepRecord,
    context: AgentContext,
    decision: Decision,
    transition: Transition,
    result: UpdateResult,
) -> None:
    record.state = transition.observation
    record.action = transition.action
    record.reinforcement = transition.reward

    copy_vector_into(record.outputs, decision.q_values)
    copy_vector_into(record.policy_q_values, decision.policy_q_values)
    record.is_forced = decision.is_forced
    record.was_selected_earlier = decision.was_selected_earlier
    record.exploration = decision.policy
    record.parameter = decision.policy_parameter

    record.update = context.settings.update
    record.next_action = context.record.next_action
    record.next_value = result.next_value
    record.target = result.target
    record.updated_weight_count = result.updated_weight_count
    record.discount_rate = context.settings.discount_rate
    record.learning_rate = context.approximator.get_step_size(
        transition.observation, transition.action
    )


@dataclass(frozen=True, eq=False)
class StepReport:
    """One action, and what was learned from it."""

    outputs: Floats  # the Q-values, before the update
    action: int
    probabilities: Floats
    exploration: str
    parameter: float  # E·n, or ε
    is_forced: bool  # the user forced the action
    was_selected_earlier: bool  # as the a′ of the step before

    reinforcement: float
    update: str
    next_action: int | None  # a′, if it has been selected already
    next_value: float
    target: float
    estimate: float  # the value that was moved towards the target
    change: float  # Δw, for each weight from an active input to the action
    updated_weight_count: int  # 0 if the agent is frozen or has diverged
    learning_rate: float
    discount_rate: float
    learner: str = dataclass_field(default="", kw_only=True)  # the name of a Python learner
    updated_table: int | None = dataclass_field(default=None, kw_only=True)  # in Double Q
    visit_count: int = dataclass_field(default=0, kw_only=True)  # steps that Monte Carlo holds

    def __post_init__(self) -> None:
        make_read_only(self)


def adapt_to_custom_learner[Report: StepReport](
    report: Report, adapter: LearnerAdapter, q_after: Floats | None
) -> Report:
    """Set `target` and `next_value` to NaN, and `change` to `q_after[action] - estimate`.

    `change` is NaN if `q_after` is None.
    """
    change = np.nan if q_after is None else float(q_after[report.action] - report.estimate)
    report = replace(report, learner=adapter.name, update=CUSTOM, change=change)
    if adapter.has_choose_method:
        probabilities = np.eye(adapter.action_count)[report.action]
        report = replace(report, exploration=CUSTOM, probabilities=probabilities)
    return replace(report, next_value=np.nan, target=np.nan)


def read_report_fields(
    record: Any, as_action: Callable[[int], int] = int, agent_record: Any = None
) -> dict[str, Any]:
    """Return the fields of a `StepReport` for a step `record`.

    `agent_record` is needed only for an agent that declares `describe_update`.
    """
    spec = list(AGENTS.values())[record.update]
    overrides = {} if agent_record is None else spec.describe_update(agent_record)
    estimate = overrides.get("estimate", float(record.outputs[record.action]))
    next_action = overrides.get("next_action", record.next_action)
    change = (
        record.learning_rate * (record.target - estimate) if record.updated_weight_count else 0.0
    )
    return overrides | {
        "outputs": record.outputs.copy(),
        "action": as_action(record.action),
        "probabilities": compute_policy_probabilities(
            record.exploration, record.policy_q_values, record.parameter
        ),
        "exploration": list(POLICIES)[record.exploration],
        "parameter": float(record.parameter),
        "is_forced": bool(record.is_forced),
        "was_selected_earlier": bool(record.was_selected_earlier),
        "reinforcement": float(record.reinforcement),
        "update": spec.name,
        "next_action": None if next_action == NO_ACTION else as_action(next_action),
        "next_value": float(record.next_value),
        "target": float(record.target),
        "estimate": estimate,
        "change": float(change),
        "updated_weight_count": int(record.updated_weight_count),
        "learning_rate": float(record.learning_rate),
        "discount_rate": float(record.discount_rate),
    }
