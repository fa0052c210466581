"""A value of a brain that can be plotted over time."""

from collections.abc import Callable
from typing import NamedTuple, Self

from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.observation import Situation
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters.snapshot import query_brain


class TrackedValue(NamedTuple):
    """A weight or a Q-value."""

    name: str
    group: Group
    read_value: Callable[[Brain], float]

    @classmethod
    def from_q_value(cls, group: Group, situation: Situation, action: int) -> Self:
        name = f"Q({ACTION_NAMES[action]}) in that state"
        return cls(name, group, lambda brain: query_brain(brain, situation).outputs[action])

    def is_compatible(self, group: Group) -> bool:
        """Return whether the value can be read from a brain of `group`.

        In another world, the same critter index may have a brain with different inputs.
        """
        has_same_inputs = (group.observation_spec, group.shape) == (
            self.group.observation_spec,
            self.group.shape,
        )
        return has_same_inputs and not group.learner
