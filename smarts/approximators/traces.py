"""Eligibility traces: a TD error also updates the steps that led up to it, each by γλ less."""

from typing import NamedTuple

from smarts._jit import Matrix, Records, Struct, field, with_methods

MIN_ELIGIBILITY = 1e-6  # a trace that has decayed below this is dropped


class TraceEntry(Struct):
    state: int = field("u4")
    action: int = field("u1")
    eligibility: float = field("f8", (0, 1))


class TraceCounter(Struct):
    traces: int = field("u4")  # the number of entries in use


@with_methods
class Traces(NamedTuple):
    entries: Records  # of TraceEntry
    counters: Records  # one TraceCounter

    def clear_traces(self) -> None:
        self.counters[0].traces = 0

    def mark_eligible(self, state: int, action: int) -> None:
        """Set the eligibility of (`state`, `action`) to 1, whatever it was: a replacing trace."""
        entries = self.entries
        count = self.counters[0].traces
        index = 0
        while index < count and (entries[index].state != state or entries[index].action != action):
            index += 1
        entries[index].state = state
        entries[index].action = action
        entries[index].eligibility = 1.0
        self.counters[0].traces = max(count, index + 1)

    def update_eligible(
        self, values: Matrix, learning_rate: float, td_error: float, decay: float
    ) -> int:
        """Update each eligible entry of `values`, and multiply its trace by `decay`.

        Return the number of entries updated.
        """
        entries = self.entries
        count = self.counters[0].traces
        kept_count = 0
        for index in range(count):
            state = entries[index].state
            action = entries[index].action
            eligibility = entries[index].eligibility
            values[state, action] += learning_rate * eligibility * td_error
            if eligibility * decay >= MIN_ELIGIBILITY:
                entries[kept_count].state = state
                entries[kept_count].action = action
                entries[kept_count].eligibility = eligibility * decay
                kept_count += 1
        self.counters[0].traces = kept_count
        return int(count)
