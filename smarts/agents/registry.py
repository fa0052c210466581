"""The list of agents. Parameters, dialogs, commands, files and the inspector follow from it."""

from typing import Any, NamedTuple

from smarts._jit import create_switch, with_methods
from smarts.agents import double_q, dyna_q, expected_sarsa, monte_carlo, q_learning, sarsa
from smarts.agents.context import AgentContext
from smarts.agents.interface import Agent, Decision, Transition, UpdateResult
from smarts.agents.spec import AgentSetup, AgentSpec

AGENTS = {
    spec.name: spec
    for spec in (
        q_learning.SPEC,
        sarsa.SPEC,
        expected_sarsa.SPEC,
        double_q.SPEC,
        monte_carlo.SPEC,
    )
}
STATELESS_AGENTS = {name: spec for name, spec in AGENTS.items() if spec.is_stateless}
ALL_SPECS = (*AGENTS.values(), dyna_q.SPEC)
RECORD_STRUCTS = tuple(spec.record_struct for spec in ALL_SPECS if spec.record_struct)

for _spec in ALL_SPECS:
    if _spec.record_struct and _spec.is_stateless:
        raise ValueError(f"{_spec.name} has record_struct, so needs agent_class and create_agent.")
    if _spec.agent_class:
        _spec.agent_class.select_action = _spec.select_action
        _spec.agent_class.update_agent = _spec.update_agent
        with_methods(_spec.agent_class)

# By index in AGENTS. The index of an agent with arrays never reaches these.
_SWITCHED_SPECS = [spec if spec.is_stateless else q_learning.SPEC for spec in AGENTS.values()]
_select_action = create_switch(
    [spec.select_action for spec in _SWITCHED_SPECS], "agent, context, observation"
)
_update_agent = create_switch(
    [spec.update_agent for spec in _SWITCHED_SPECS], "agent, context, transition, decision"
)


@with_methods
class AnyStatelessAgent(NamedTuple):
    """Whichever stateless agent the settings name.

    So these share one compiled loop, and groups of critters in one world can differ.
    """

    unused: bool = False  # numba cannot call a method of an empty tuple

    def select_action(self, context: AgentContext, observation: int) -> Decision:
        decision: Decision = _select_action(context.algorithm.update, self, context, observation)
        return decision

    def update_agent(
        self, context: AgentContext, transition: Transition, decision: Decision
    ) -> UpdateResult:
        index = context.algorithm.update
        result: UpdateResult = _update_agent(index, self, context, transition, decision)
        return result


def get_agent_spec(params: Any) -> AgentSpec:
    return dyna_q.SPEC if getattr(params, "planning_steps", 0) else AGENTS[params.update]


def create_agent(setup: AgentSetup) -> Agent:
    """Create the agent that `setup.params` name, and reset the counters of any other."""
    spec = get_agent_spec(setup.params)
    for other in ALL_SPECS:
        if other is not spec and type(setup.previous_agent) is other.agent_class:
            for name in other.get_record_bounds(setup.previous_agent):
                setup.record[name] = 0
    agent: Agent = spec.create_agent(setup) if spec.create_agent else AnyStatelessAgent()
    return agent
