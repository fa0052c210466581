"""One step of the agent-environment loop. Every task and every agent goes through it."""

from smarts._jit import inlined
from smarts.agents.context import AgentContext
from smarts.agents.interface import Agent, Decision, Transition, UpdateResult
from smarts.core.environment import Environment


@inlined
def run_step(
    environment: Environment, agent: Agent, context: AgentContext
) -> tuple[Decision, Transition, UpdateResult]:
    observation = environment.observe()
    decision = agent.select_action(context, observation)
    action = decision.action
    reward, next_observation, terminated, truncated = environment.apply_action(observation, action)
    context.record.age += 1
    context.record.next_state = next_observation
    transition = Transition(observation, action, reward, next_observation, terminated, truncated)
    return decision, transition, agent.update_agent(context, transition, decision)
