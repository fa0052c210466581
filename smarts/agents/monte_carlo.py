"""Every-visit Monte Carlo control: when the episode ends, learn from the returns that followed.

For each step, last to first:   G ← r + γ G;   Q(s, a) ← Q(s, a) + η [G − Q(s, a)]
"""

from typing import Any, NamedTuple

from smarts._jit import Records, Struct, field, inlined
from smarts.agents.context import AgentContext
from smarts.agents.interface import Decision, Transition, UpdateResult, compute_td_target
from smarts.agents.spec import AgentSetup, AgentSpec, SavedArray

DEFAULT_EPISODE_LIMIT = 10_000  # steps, which bounds the episode buffer


class Visit(Struct):
    state: int = field("u4")
    action: int = field("u1")
    reinforcement: float = field()


class EpisodeCounter(Struct):
    visit_count: int = field(
        "u4", is_counter=True, saved_as="remembered"
    )  # the number of visits in this episode


class MonteCarlo(NamedTuple):
    episode: Records  # of Visit


@inlined
def update_agent(
    agent: MonteCarlo, context: AgentContext, transition: Transition, decision: Decision
) -> UpdateResult:
    state, action, reward, next_state, terminated, truncated = transition
    record = context.record
    visit = agent.episode[record.visit_count]
    visit.state = state
    visit.action = action
    visit.reinforcement = reward
    record.visit_count += 1
    if not (terminated or truncated):
        return UpdateResult(0.0, reward, 0)

    # A truncated episode could have gone on, so the table estimates the rest.
    next_value = 0.0 if terminated else context.get_q_values(next_state).max()
    discount_rate = context.settings.discount_rate
    discounted_return = next_value
    changed_count = 0
    for index in range(record.visit_count - 1, -1, -1):
        visit = agent.episode[index]
        discounted_return = visit.reinforcement + discount_rate * discounted_return
        error = discounted_return - context.approximator.values[visit.state, visit.action]
        changed_count += context.apply_td_error(visit.state, visit.action, error, True)
    record.visit_count = 0
    target = compute_td_target(reward, discount_rate, next_value)
    return UpdateResult(next_value, target, changed_count)


def create_agent(setup: AgentSetup) -> MonteCarlo:
    """Keep the episode so far, if it is shorter than the new limit."""
    episode = Visit.create_records(setup.params.max_episode_steps)
    visit_count = setup.record.visit_count
    if isinstance(setup.previous_agent, MonteCarlo) and visit_count < len(episode):
        episode[:visit_count] = setup.previous_agent.episode[:visit_count]
    else:
        setup.record.visit_count = 0
    return MonteCarlo(episode)


def list_saved_arrays(agent: MonteCarlo, record: Any) -> list[SavedArray]:
    return [SavedArray("episode", agent.episode[: record.visit_count], struct=Visit)]


def check_episode_length(agent: MonteCarlo, record: Any) -> str | None:
    return "episode" if record.visit_count > record.age - record.ended_at_step else None


SPEC = AgentSpec(
    "monte-carlo",
    "Monte Carlo",
    "max Q(s′)",
    update_agent,
    agent_class=MonteCarlo,
    create_agent=create_agent,
    describe_update=lambda record: {"visit_count": int(record.visit_count)},
    record_struct=EpisodeCounter,
    get_record_bounds=lambda agent: {"visit_count": (0, len(agent.episode) - 1)},
    list_saved_arrays=list_saved_arrays,
    finish_restore=check_episode_length,
    default_episode_limit=DEFAULT_EPISODE_LIMIT,
)
