"""Keeping the loop, the layout and the curves of a maze consistent with each other."""

import copy
from functools import cached_property, partial
from typing import Any

import numpy as np

from smarts._jit import Floats
from smarts.agents.callback_agent import CallbackAgent
from smarts.agents.interface import Agent
from smarts.agents.state import NO_ACTION
from smarts.custom_learners.adapter import LearnerAdapter
from smarts.custom_learners.adapter_pool import CUSTOM_TURN_COST, AdapterPool
from smarts.custom_learners.callback_server import CallbackServer
from smarts.params.learner_class_field import LearnerClass
from smarts.simulation.base import Simulation
from smarts.simulation.downsampling import (
    collect_samples,
    compute_next_sample_count,
    compute_sample_interval,
)
from smarts.simulation.episodic_loop import UNLIMITED_EPISODES
from smarts.simulation.read_only import make_read_only
from smarts.tasks.maze import engine
from smarts.tasks.maze.custom_learner import (
    fill_q_table,
    get_one_hot_inputs,
    strip_built_in_methods,
)
from smarts.tasks.maze.environment import MazeOptions, MazeRules
from smarts.tasks.maze.evaluation import Optimum
from smarts.tasks.maze.layout import Plan
from smarts.tasks.maze.params import MazeParams
from smarts.tasks.maze.solver import Solver, check_rules, create_placeholder_optimum
from smarts.tasks.maze.state import (
    DISTANCE,
    STEP_COLUMNS,
    MazeStepRecord,
    State,
    apply_params,
    compute_first_interval,
    create_state,
)
from smarts.tasks.maze.transitions import unpack_action_masks
from smarts.tasks.maze.value_iteration import Solution

UNMEASURED = -1  # the distance at step 0, until a large maze has been solved
NO_OPTIMUM = create_placeholder_optimum(0)


class MazeSimulation(Simulation[MazeParams, State]):
    """The base class of `Maze`, which adds what users call."""

    plan: Plan  # as it is now
    scheduled_plan: Plan  # with its scheduled changes

    def _run_steps(self, steps: int, episodes: int = UNLIMITED_EPISODES) -> int:
        if not self.scheduled_plan.changes:
            return self._run_in_present_layout(steps, episodes)
        first_step = self.steps
        last_step = first_step + steps
        last_episode = self.episodes + episodes
        for change_step, plan in self.scheduled_plan.changes:
            if first_step < change_step <= last_step:
                self._run_in_present_layout(change_step - self.steps, last_episode - self.episodes)
                if self.steps < change_step:
                    return self.steps - first_step
                self._apply_layout(plan)
                self._annotate_plots("maze changed")
        self._run_in_present_layout(last_step - self.steps, last_episode - self.episodes)
        return self.steps - first_step

    def _run_in_present_layout(self, max_steps: int, max_episodes: int) -> int:
        if not self.solver.is_large:
            rules = self._solved_rules
        elif max_steps > self.steps_before_sample:
            rules = self._solved_rules
            self._measure_start()
        else:
            rules = self._create_rules(NO_OPTIMUM)
        if self.adapter_pool:
            return self._run_custom_learner(self.adapter_pool, rules, max_steps, max_episodes)
        return self._call_loop(rules, max_steps, max_episodes, self.state.agent_arrays)

    def _call_loop(self, rules: MazeRules, max_steps: int, max_episodes: int, agent: Agent) -> int:
        return engine.LOOP.get_entry(type(agent)).call_unchecked(
            rules, self.state, agent, self.first_interval, max_steps, max_episodes
        )

    def compile_loop(self) -> None:
        """Compile the loop for the present agent, or load it. No learner's code runs."""
        call_loop = partial(self._call_loop, self._create_rules(NO_OPTIMUM), 0, 0)
        if self.adapter_pool:
            self._create_server(AdapterPool({})).run_loop(call_loop)
        else:
            call_loop(self.state.agent_arrays)

    @property
    def agent_class(self) -> type:
        """The class for which the loop is compiled."""
        return CallbackAgent if self.adapter_pool else type(self.state.agent_arrays)

    @cached_property
    def _solved_rules(self) -> MazeRules:
        return self._create_rules(self.solution.optimum)

    def _create_rules(self, optimum: Optimum) -> MazeRules:
        params = self._params
        episode_limit = (params.episode_limit or 0) if params.learner else params.max_episode_steps
        options = MazeOptions(float(params.reward_noise), episode_limit)
        return MazeRules(self.solver.transitions, optimum, options)

    def _create_server(self, pool: AdapterPool) -> CallbackServer:
        encode_cell = get_one_hot_inputs(self.plan.tiles.size).__getitem__
        return CallbackServer(pool, MazeStepRecord.create_records(), lambda _: encode_cell)

    def _run_custom_learner(
        self, pool: AdapterPool, rules: MazeRules, max_steps: int, max_episodes: int
    ) -> int:
        """Run from sample to sample, since each needs the learner's whole Q table."""
        first_step = self.steps
        last_step = first_step + max_steps
        last_episode = self.episodes + max_episodes
        # A failure in `learn` may have postponed a sample.
        sampled_step = first_step - 1 if pool.pending_transition else first_step
        sample_step = compute_next_sample_count(sampled_step, self.first_interval)
        server = self._create_server(pool)
        with pool.resume_run(self.record_change):
            while True:
                if self.steps == sample_step:
                    index = sample_step // compute_sample_interval(sample_step, self.first_interval)
                    self.state.by_step[index, 0] = self.sample
                    sample_step = compute_next_sample_count(sample_step, self.first_interval)
                if self.steps == last_step or self.episodes == last_episode:
                    return self.steps - first_step
                step_count = min(sample_step, last_step) - self.steps
                pool.is_table_fresh = False
                server.run_loop(
                    partial(self._call_loop, rules, step_count, last_episode - self.episodes)
                )

    def _create_adapter_pool(self) -> None:
        if self._params.learner:
            action_masks = unpack_action_masks(self.solver.transitions.action_mask)
            adapter = LearnerAdapter(self._params, len(action_masks), action_masks, [self.seed])
            self._set_attributes(adapter_pool=AdapterPool({0: adapter}))

    def use_learner(self, *learners: LearnerClass, allow_partial_state: bool = False) -> list[str]:
        omitted = super().use_learner(*learners, allow_partial_state=allow_partial_state)
        if not self.steps:
            self.state.by_step[0, 0, DISTANCE] = UNMEASURED
        return omitted

    def _get_agent_settings(self, agent: int) -> Any:
        return self._params

    @property
    def q_table(self) -> Floats:
        """Q, as [cell, action]. A Python learner is queried for it only on demand."""
        if self.adapter_pool:
            fill_q_table(self.adapter_pool, self.solver.transitions, self.state.weights)
        return self.state.weights

    @cached_property
    def first_interval(self) -> int:
        return compute_first_interval(self.plan)

    @property
    def steps_before_sample(self) -> int:
        """The number of steps that can be taken before the curves need the optimal values."""
        return compute_next_sample_count(self.steps, self.first_interval) - self.steps - 1

    def _check_params(self, params: MazeParams) -> None:
        check_rules(self.scheduled_plan, params)

    def _apply_params(self) -> None:
        self._apply_layout(self.plan)

    def _apply_layout(self, plan: Plan) -> None:
        state = apply_params(self.state, strip_built_in_methods(self._params))
        self._set_attributes(plan=plan, solver=self._create_solver(plan), state=state)
        vars(self).pop("_solved_rules", None)
        transitions = self.solver.transitions
        if self.adapter_pool:
            self.adapter_pool.is_table_fresh = False
            action_masks = unpack_action_masks(transitions.action_mask)
            self.adapter_pool.by_agent[0].params.sync_settings(self._params, action_masks)
        if self.solver.is_large and self.steps < self.first_interval:
            # The old rules may never have been solved, so the curves start from the new ones.
            state.by_step[0, 0, DISTANCE] = UNMEASURED
        record = state.agent[0]
        record.forced_action = record.next_action = NO_ACTION
        record.traces = 0
        if not transitions.is_decision_state[record.cell]:
            record.cell = transitions.start

    @cached_property
    def solver(self) -> Solver:
        return self._create_solver(self.plan)

    def _create_solver(self, plan: Plan) -> Solver:
        return Solver(plan, self._params)

    @property
    def solution(self) -> Solution:
        return self.solver.solution

    @property
    def steps(self) -> int:
        return int(self.state.agent["age"][0])

    @property
    def episodes(self) -> int:
        """The number of episodes that have ended."""
        return int(self.state.agent["episodes"][0])

    @property
    def sample(self) -> Floats:
        """The present values of what `curves.by_step` records."""
        return make_read_only(self._compute_sample(self.state.agent[0], self.q_table))

    def _compute_sample(self, record: Any, q_table: Floats) -> Floats:
        sample = np.empty(len(STEP_COLUMNS))
        action_masks = self.solver.transitions.action_mask
        engine.write_sample(action_masks, self.solution.optimum, record, q_table, sample)
        return sample

    def _measure_start(self) -> None:
        """Fill in the sample for step 0, if it was postponed."""
        if self.state.by_step[0, 0, DISTANCE] != UNMEASURED:
            return
        initial_state = self.state
        if self.steps:
            initial_params = MazeParams(initial_value=self._params.initial_value)
            initial_state = create_state(self.plan, initial_params, 0)
        if self.adapter_pool and self.adapter_pool.by_agent[0].learner is not None:
            adapter = self.adapter_pool.by_agent[0]
            pool = copy.copy(self.adapter_pool)
            pool.by_agent = {0: adapter.create_untrained(self._params) if self.steps else adapter}
            pool.is_table_fresh = False
            fill_q_table(pool, self.solver.transitions, initial_state.weights)
        self.state.by_step[0, 0] = self._compute_sample(
            initial_state.agent[0], initial_state.weights
        )

    @property
    def curves(self) -> engine.Curves:
        self._measure_start()
        state = self.state
        record = state.agent[0]
        episode_totals = np.array([record.ended_at_step, record.ended_at_reward])
        curves = engine.Curves(
            *collect_samples(self.steps, self.first_interval, state.by_step[:, 0], self.sample),
            *collect_samples(self.episodes, 1, state.by_episode[:, 0], episode_totals),
        )
        return make_read_only(curves)

    @property
    def turns_per_step(self) -> int:
        if self.adapter_pool:
            return CUSTOM_TURN_COST
        decay = self._params.discount_rate * self._params.trace_decay
        trace_count = min(len(self.state.traces), int(14 / max(1 - decay, 1e-9)))
        return 1 + trace_count // 4 + self._params.planning_steps

    @property
    def nbytes(self) -> int:
        """Copies share the solution until an edit, so only a part of it is counted."""
        return super().nbytes + self.state.weights.nbytes
