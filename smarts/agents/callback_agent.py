"""The agent that stands for a Python learner in the compiled loop, by calling back into Python.

The two sides share a few arrays. `custom_learners/callback_server.py` is the other side.
"""

from collections.abc import Callable
from typing import NamedTuple

from smarts._jit import Floats, Integers, Records, as_vector, with_methods
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult
from smarts.agents.state import NO_ACTION

# The argument of the callback. The second asks for Q-values alone, as the user forced the action.
SELECT_ACTION, PREDICT_Q_VALUES, UPDATE_AGENT = range(3)
FAILED = -2  # its result, once the learner has raised an exception
# The items of `message`.
AGENT_INDEX, OBSERVATION, ACTION, NEXT_OBSERVATION, TERMINATED, TRUNCATED, HAS_FAILED = range(7)
MESSAGE_LENGTH = 7


class CallbackAbortedError(Exception):
    """Leaves the compiled loop just before a turn, with the state consistent."""


@with_methods
class CallbackAgent(NamedTuple):
    callback: Callable[[int], int]
    message: Integers
    reward: Floats  # one item
    reply: Records  # one step record, whose `outputs` receive the Q-values

    def select_action(self, context: AgentContext, observation: int) -> Decision:
        self.message[AGENT_INDEX] = context.agent_index
        self.message[OBSERVATION] = observation
        is_forced = context.record.forced_action != NO_ACTION
        action = self.callback(PREDICT_Q_VALUES if is_forced else SELECT_ACTION)
        if action == FAILED:
            raise CallbackAbortedError
        return context.decide_action(observation, as_vector(self.reply[0].outputs), action)

    def update_agent(
        self, context: AgentContext, transition: Transition, decision: Decision
    ) -> UpdateResult:
        """A failure here is raised later, so that the step is recorded in full."""
        if not context.settings.frozen:
            self.message[ACTION] = transition.action
            self.message[NEXT_OBSERVATION] = transition.next_observation
            self.message[TERMINATED] = transition.terminated
            self.message[TRUNCATED] = transition.truncated
            self.reward[0] = transition.reward
            self.callback(UPDATE_AGENT)
        return UpdateResult(0.0, 0.0, 0)  # the learner's target is not known

    def has_failed(self) -> bool:
        return bool(self.message[HAS_FAILED])
