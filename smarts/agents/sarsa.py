"""SARSA: learn from the action that is really taken next, even an exploratory one.

Q(s, a) ← Q(s, a) + η [r + γ Q(s′, a′) − Q(s, a)]
"""

from smarts._jit import inlined
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult, compute_td_target
from smarts.agents.spec import AgentSpec


@inlined
def update_agent(
    agent: object, context: AgentContext, transition: Transition, decision: Decision
) -> UpdateResult:
    observation, action, reward, next_observation, terminated, _ = transition
    next_value = 0.0
    if not terminated:
        next_q_values = context.get_q_values(next_observation)
        next_value = next_q_values[context.select_next_action(next_q_values)]
    target = compute_td_target(reward, context.settings.discount_rate, next_value)
    td_error = target - decision.q_values[action]
    changed_count = context.apply_td_error(observation, action, td_error, decision.is_greedy)
    return UpdateResult(next_value, target, changed_count)


SPEC = AgentSpec("sarsa", "SARSA", "Q(s′, a′)", update_agent, supports_traces=True)
