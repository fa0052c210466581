"""An environment of two states, in which agents run as plain Python."""

from math import inf
from types import SimpleNamespace

import numpy as np

from smarts import MazeParams
from smarts._jit import create_rng
from smarts.agents.context import AgentContext
from smarts.agents.registry import create_agent
from smarts.agents.spec import AgentSetup
from smarts.approximators.table import LookupTable
from smarts.approximators.traces import TraceEntry, Traces
from smarts.core.loop import run_step
from smarts.params.agent_fields import create_agent_settings, get_algorithm
from smarts.simulation.episodic_loop import EpisodicRecord

INITIAL_Q = [[4, 1, 0, 0], [2, 10, 99, 99]]


class TwoStateEnvironment:
    """Every action leads to the other state. Only actions 0 and 1 are allowed in state 1."""

    def __init__(self):
        self.state = 0
        self.outcome = 3, False, False  # the reward, `terminated` and `truncated`

    def observe(self):
        return self.state

    def mask_actions(self, state, values):
        return np.add(values, [0, 0, -inf, -inf] if state else 0)

    def apply_action(self, state, action):
        self.state = 1 - state
        reward, terminated, truncated = self.outcome
        return reward, self.state, terminated, truncated


class AgentHarness:
    """An agent with η = γ = ε = ½, whose Q table starts as INITIAL_Q."""

    def __init__(self, seed=1, **changes):
        params = MazeParams(learning_rate=0.5, discount_rate=0.5, choice="epsilon", epsilon=0.5)
        params = params.changed(changes)
        records = EpisodicRecord.create_records()
        settings = create_agent_settings(params)
        self.record = records[0]
        self.settings = settings[0]
        self.q_table = np.array(INITIAL_Q, float)
        self.environment = TwoStateEnvironment()
        self.agent = create_agent(AgentSetup(params, self.q_table, self.record, None))
        self.context = AgentContext(
            LookupTable(self.q_table, Traces(TraceEntry.create_records(8), records), settings),
            self.environment,
            self.settings,
            get_algorithm(params),
            self.record,
            SimpleNamespace(next_q=np.zeros(4)),
            create_rng(seed),
            0,
        )

    def take_step(self, forced_action=None, reward=3, terminated=False, truncated=False):
        if forced_action is not None:
            self.record.forced_action = forced_action
        self.environment.outcome = reward, terminated, truncated
        with np.errstate(over="ignore"):  # the RNG state wraps around on purpose
            return run_step(self.environment, self.agent, self.context)
