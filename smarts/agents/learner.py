"""The base class of a learner that a student writes in plain Python."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smarts._jit import Floats


class Transition(NamedTuple):
    """What `learn` is given. Nothing in it can be changed, so it is safe to keep."""

    inputs: Floats
    action: int
    reinforcement: float
    next_inputs: Floats
    terminal: bool  # nothing follows. Being cut off by an episode limit does not count

    def __deepcopy__(self, _: object) -> Self:
        return self


class Learner:
    """Subclass this. Each critter, and the agent in a maze, gets an instance of its own.

    It may also have a `choose(self, inputs)` that returns an action. Without one, the `choice`
    in its settings picks from its Q-values.

    If it holds more than plain data, such as a PyTorch network, give it `get_state(self)`, which
    returns that as plain data, and `set_state(self, state)`, which loads it into a new instance.
    """

    # True for each action that can be taken, given the inputs. It is there once __init__ is over.
    on_offer: Callable[[Floats], NDArray[np.bool_]]

    def __init__(self, inputs: int, actions: int, params: Any, random: np.random.Generator) -> None:
        """Two counts, its settings as they are at any moment, and its own random numbers."""
        self.params, self.random = params, random

    def q_values(self, inputs: Floats) -> ArrayLike:
        """A number for each action."""
        return np.zeros(len(self.on_offer(inputs)))

    def learn(self, step: Transition) -> None:
        """Called after each action."""
