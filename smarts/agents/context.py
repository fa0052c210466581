"""What an agent is given at each step: its Q-values, its settings and its policy."""

from typing import Any, NamedTuple, Protocol

from smarts._jit import RngState, Vector, as_vector, copy_vector_into, inlined, with_methods
from smarts.agents.action_selection import (
    NextActionRecord,
    compute_policy_parameter,
    compute_policy_probabilities,
    draw_action,
)
from smarts.agents.interface import Decision
from smarts.agents.state import NO_ACTION, AgentSettings, Algorithm
from smarts.approximators.interface import DIVERGENCE_THRESHOLD


class ActionMasker(Protocol):
    def mask_actions(self, observation: int, values: Vector) -> Vector: ...


@with_methods
class AgentContext(NamedTuple):
    approximator: Any  # an Approximator. For an agent with arrays of its own, a table
    masker: ActionMasker
    settings: AgentSettings
    algorithm: Algorithm
    record: Any  # an AgentRecord, with the fields of each agent's `record_struct`
    next_action_record: NextActionRecord
    rng: RngState
    agent_index: int  # among the agents that share the environment

    def get_q_values(self, observation: int) -> Vector:
        """Return Q(`observation`, ·), with −∞ for each action that is not allowed."""
        q_values = self.approximator.predict_q_values(observation)
        return self.masker.mask_actions(observation, q_values)

    def check_td_error(self, td_error: float) -> bool:
        """Return False if the agent is frozen, or if any `td_error` has been too large or NaN."""
        if not abs(td_error) <= DIVERGENCE_THRESHOLD:
            self.record.diverged = True
        return not (self.record.diverged or self.settings.frozen)

    def apply_td_error(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        """Update Q(`observation`, `action`), and return the number of weights that changed."""
        changed_count = 0
        if self.check_td_error(td_error):
            changed_count = self.approximator.update_weights(
                observation, action, td_error, is_greedy
            )
        return changed_count

    def get_policy_parameter(self) -> float:
        policy = self.algorithm.exploration
        parameter: float = compute_policy_parameter(policy, self.settings, self.record.age)
        return parameter

    def compute_probabilities(self, q_values: Vector) -> Vector:
        """Return the policy's probability of each action, given masked `q_values`."""
        probabilities: Vector = compute_policy_probabilities(
            self.algorithm.exploration, q_values, self.get_policy_parameter()
        )
        return probabilities

    def select_next_action(self, next_q_values: Vector) -> int:
        """Draw a′ from the policy now. The next step takes it."""
        policy = self.algorithm.exploration
        parameter = self.get_policy_parameter()
        self.next_action_record.next_exploration = policy
        self.next_action_record.next_parameter = parameter
        copy_vector_into(self.next_action_record.next_q, next_q_values)
        action: int = draw_action(policy, next_q_values, parameter, self.rng)
        self.record.next_action = action
        return action

    def decide_action(self, observation: int, q_values: Vector, preferred_action: int) -> Decision:
        """Take the first there is of: the user's action, `preferred_action`, a′, and a draw."""
        record = self.record
        allowed_q_values = self.masker.mask_actions(observation, q_values)
        forced_action = record.forced_action
        next_action = record.next_action
        record.forced_action = record.next_action = NO_ACTION
        policy = self.algorithm.exploration
        parameter = self.get_policy_parameter()
        policy_q_values = allowed_q_values

        is_forced = forced_action != NO_ACTION
        was_selected_earlier = False
        if is_forced:
            action = forced_action
        elif preferred_action != NO_ACTION:
            action = preferred_action
        # a′ stands, unless other agents have changed the state for which it was drawn.
        elif next_action != NO_ACTION and observation == record.next_state:
            was_selected_earlier = True
            action = next_action
            policy = self.next_action_record.next_exploration
            parameter = self.next_action_record.next_parameter
            policy_q_values = as_vector(self.next_action_record.next_q)
        else:
            action = draw_action(policy, allowed_q_values, parameter, self.rng)
        is_greedy = q_values[action] == allowed_q_values.max()
        return Decision(
            action,
            q_values,
            is_greedy,
            is_forced,
            was_selected_earlier,
            policy,
            parameter,
            policy_q_values,
        )


@inlined
def select_by_policy(agent: object, context: AgentContext, observation: int) -> Decision:
    """Apply the policy to the Q-values. This is an agent's default `select_action`."""
    q_values = context.approximator.predict_q_values(observation)
    return context.decide_action(observation, q_values, NO_ACTION)
