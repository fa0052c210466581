"""Q-learning: learn from the best next action, whatever is then done.

Q(s, a) ← Q(s, a) + η [r + γ max Q(s′, ·) − Q(s, a)]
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
        next_value = context.get_q_values(next_observation).max()
    target = compute_td_target(reward, context.settings.discount_rate, next_value)
    td_error = target - decision.q_values[action]
    changed_count = context.apply_td_error(observation, action, td_error, decision.is_greedy)
    return UpdateResult(next_value, target, changed_count)


SPEC = AgentSpec(
    "q-learning", "Q-learning", "max Q(s′)", update_agent, off_policy=True, supports_traces=True
)
