"""A lookup table, with a row for each state. What it learns of one says nothing of another."""

from typing import NamedTuple

from smarts._jit import Floats, Matrix, Records, Vector, with_methods
from smarts.approximators.traces import Traces


@with_methods
class LookupTable(NamedTuple):
    values: Matrix
    traces: Traces
    settings: Records  # one AgentSettings

    def predict_q_values(self, observation: int) -> Vector:
        return self.values[observation]

    def update_weights(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        values, traces, _ = self
        settings = self.settings[0]
        if not settings.trace_decay:
            values[observation, action] += settings.learning_rate * td_error
            return 1
        # What follows an exploratory action says nothing about acting greedily (Watkins's Q(λ)).
        if settings.off_policy and not is_greedy:
            traces.clear_traces()
        traces.mark_eligible(observation, action)
        decay = settings.discount_rate * settings.trace_decay
        return traces.update_eligible(values, settings.learning_rate, td_error, decay)

    def assign_value(self, observation: int, action: int, value: float) -> None:
        self.values[observation, action] = value

    def get_step_size(self, observation: int, action: int) -> float:
        return float(self.settings[0].learning_rate)


@with_methods
class CountingTable(NamedTuple):
    """A table that counts its updates. With a step size of 1/N, Q is the mean of its targets."""

    values: Matrix
    counts: Floats  # N, as [observation, action]
    settings: Records  # one AgentSettings

    def predict_q_values(self, observation: int) -> Vector:
        return self.values[observation]

    def update_weights(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        self.counts[observation, action] += 1
        self.values[observation, action] += self.get_step_size(observation, action) * td_error
        return 1

    def assign_value(self, observation: int, action: int, value: float) -> None:
        """Store a Q-value that the agent has computed itself. This counts as an update."""
        self.counts[observation, action] += 1
        self.values[observation, action] = value

    def get_step_size(self, observation: int, action: int) -> float:
        if self.settings[0].averages_samples:
            count: float = self.counts[observation, action]
            return 1 / max(count, 1.0)
        return float(self.settings[0].learning_rate)
