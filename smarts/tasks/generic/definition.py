"""What a task declares. The window, the commands, sweeps, files and homework follow from it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from smarts._jit import Floats, RngState
from smarts.tasks.generic.params import TaskParams

MAX_ACTION_COUNT = 32


class Dynamics(Protocol):
    """A named tuple of arrays and numbers, marked `@with_methods`. Its methods are compiled."""

    def draw_start(self, rng: RngState) -> int:
        """Return the first observation of an episode."""

    def get_action_mask(self, observation: int) -> int:
        """Return an integer whose bit `a` is set if action `a` is allowed."""

    def draw_transition(
        self, observation: int, action: int, share_counts: Floats, rng: RngState
    ) -> tuple[float, int, bool]:
        """Return the reward, the next observation and `terminated`.

        Add 1 to `share_counts[i]` if this step counts towards the i-th of the task's `shares`.
        """


class Share(NamedTuple):
    """A metric: the share of steps at which something happened."""

    title: str
    event: str  # completes "The share of steps that ..."


class TaskDefinition(NamedTuple):
    name: str  # as in `Task(name)`, in lower case with hyphens
    title: str
    description: str
    params_class: type[TaskParams]
    create_dynamics: Callable[[Any, RngState], Dynamics]  # from its params
    count_observations: Callable[[Any], int]  # observations are 0 to this − 1
    list_actions: Callable[[Any], Sequence[str]]  # their names
    # The float arrays of its dynamics that are drawn at random, or that steps change. These are
    # saved, and kept when a parameter changes. The rest is created again from the parameters.
    mutable_arrays: Sequence[str] = ()
    shares: Mapping[str, Share] = {}  # by the name of the metric
    get_optimal_q: Callable[[Any], Floats] | None = None  # from its dynamics, if that is known
    default_step_count: int = 10_000
