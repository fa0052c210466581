"""What an agent declares about itself."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from smarts._jit import Floats, Struct
from smarts.agents.context import AgentContext, select_by_policy
from smarts.agents.interface import Decision, Transition, UpdateResult


class SavedArray(NamedTuple):
    """One of an agent's arrays, as a saved file holds it."""

    name: str
    values: NDArray[Any]  # a view, which serves to write and to read
    bounds: tuple[float, float] = (-1e30, 1e30)  # checked when a file is read
    struct: type[Struct] | None = None  # if it holds records


class AgentSetup(NamedTuple):
    """What an agent is created from: at the start, on loading, and after any change of params."""

    params: Any
    q_table: Floats
    record: Any  # with the fields of its `record_struct`
    previous_agent: object  # whose arrays it may keep


class AgentSpec(NamedTuple):
    """Only an agent with state of its own needs the fields after `target_formula`."""

    name: str  # the value of the parameter `update`
    title: str
    formula: str  # the value of the next state, for the inspector
    update_agent: Callable[[Any, AgentContext, Transition, Decision], UpdateResult]
    select_action: Callable[[Any, AgentContext, int], Decision] = select_by_policy
    off_policy: bool = False  # it learns about acting greedily, and not about how it does act
    supports_traces: bool = False
    target_formula: str = ""  # for the inspector, if the target is not r + γ · `formula`
    agent_class: Any = None  # a named tuple of arrays: the first argument of those functions
    create_agent: Callable[[AgentSetup], Any] | None = None
    record_struct: type[Struct] | None = None  # scalars, which `context.record` then has
    # The bounds of those scalars in a saved file, where they depend on the size of its arrays.
    get_record_bounds: Callable[[Any], Mapping[str, tuple[int, int]]] = lambda agent: {}
    list_saved_arrays: Callable[[Any, Any], Sequence[SavedArray]] = lambda agent, record: ()
    # Rebuild what is not saved, and return the name of a part that is inconsistent, if any.
    finish_restore: Callable[[Any, Any], str | None] = lambda agent, record: None
    # The fields of a step's report that its record overrides, such as `estimate`.
    describe_update: Callable[[Any], Mapping[str, Any]] = lambda record: {}
    default_episode_limit: int = 0

    @property
    def is_stateless(self) -> bool:
        """Return True if it needs only Q-values, and so works with any approximator."""
        return self.create_agent is None
