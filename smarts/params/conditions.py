"""When a parameter has an effect. A `Condition` follows the `Field` in its `Annotated` type."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Context(NamedTuple):
    """Everything that a `Condition` may depend on."""

    agent: Any  # the MazeParams, or one of `Params.all_groups`
    params: Any = None  # of the whole maze or world
    map_contents: frozenset[str] = frozenset()  # what is on the map, such as "hole" or "plants"
    is_solving: bool = False  # dynamic programming, in which no agent runs


class Condition(NamedTuple):
    """A parameter is active if all its conditions hold.

    Dialogs disable inactive parameters, so two parameters must not deactivate each other.
    """

    requirement: str  # completes the sentence "It has no effect unless ..."
    predicate: Callable[[Context], object]


def require_of_built_in(requirement: str, predicate: Callable[[Any], object]) -> Condition:
    """Return a condition on `Context.agent`. It holds for any Python learner.

    A Python learner receives every parameter, and may read any of them.
    """
    return Condition(requirement, lambda context: context.agent.learner or predicate(context.agent))
