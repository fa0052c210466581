"""The k-armed bandit of Sutton and Barto's chapter 2. Each pull is a whole episode."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from smarts._jit import Floats, RngState, draw_normal, with_methods
from smarts.params.agent_fields import StepSize
from smarts.params.fields import Count, Number
from smarts.params.limits import MILLION
from smarts.tasks.generic.definition import MAX_ACTION_COUNT, Share, TaskDefinition
from smarts.tasks.generic.params import TaskParams

ARMS = Count("Arms", "The number of actions, k.", 2, MAX_ACTION_COUNT)
MEAN_OFFSET = Number("Mean offset", "The arms' means are drawn around this.", -MILLION, MILLION)
DRIFT = Number("Drift", "The standard deviation of each mean's change per step.", 0, 1000)


@dataclass(frozen=True, kw_only=True)
class BanditParams(TaskParams):
    HAS_EPISODES = False
    RESTART_FIELDS = ("arms", "mean_offset")

    arms: Annotated[int, ARMS] = 10
    mean_offset: Annotated[float, MEAN_OFFSET] = 0
    drift: Annotated[float, DRIFT] = 0

    step_size: StepSize = "sample-average"


@with_methods
class Bandit(NamedTuple):
    means: Floats  # q*(a)
    drift: float

    def draw_start(self, rng: RngState) -> int:
        return 0

    def get_action_mask(self, observation: int) -> int:
        return (1 << len(self.means)) - 1

    def draw_transition(
        self, observation: int, action: int, share_counts: Floats, rng: RngState
    ) -> tuple[float, int, bool]:
        reward = self.means[action] + draw_normal(rng)
        is_optimal = True
        for mean in self.means:
            is_optimal &= mean <= self.means[action]
        share_counts[0] += is_optimal
        if self.drift:
            for arm in range(len(self.means)):
                self.means[arm] += self.drift * draw_normal(rng)
        return reward, 0, True


def create_bandit(params: BanditParams, rng: RngState) -> Bandit:
    means = [params.mean_offset + draw_normal(rng) for _ in range(params.arms)]
    return Bandit(np.array(means), params.drift)


BANDIT = TaskDefinition(
    name="bandit",
    title="Bandit",
    description="Each arm pays its own mean, plus noise. The agent must find the best by trying.",
    params_class=BanditParams,
    create_dynamics=create_bandit,
    mutable_arrays=("means",),
    count_observations=lambda params: 1,
    list_actions=lambda params: [f"arm {number}" for number in range(1, params.arms + 1)],
    shares={"optimal_action_share": Share("Optimal action", "took the best arm")},
    get_optimal_q=lambda bandit: bandit.means[np.newaxis],
    default_step_count=1000,
)
