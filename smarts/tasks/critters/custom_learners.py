"""Critters whose learner is a Python class: their adapters and their inputs."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from smarts._jit import Floats
from smarts.custom_learners.adapter import LearnerAdapter
from smarts.custom_learners.adapter_pool import AdapterPool
from smarts.custom_learners.callback_server import CallbackServer
from smarts.simulation.read_only import make_read_only
from smarts.tasks.critters import engine
from smarts.tasks.critters.features import ObservationSpec, build_input_vector
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import ACTION_COUNT, CritterStepRecord, State


def create_adapter(group: Group, seed: int, index: int) -> LearnerAdapter:
    action_masks = np.ones((1, ACTION_COUNT), np.bool_)
    return LearnerAdapter(group, group.shape.input_count, action_masks, [seed, index])


def create_adapter_pool(state: State, params: Params, seed: int) -> AdapterPool | None:
    if not params.learner_classes:
        return None
    groups = [params.all_groups[group_index] for group_index in state.bodies["group"].tolist()]
    return AdapterPool(
        {
            index: create_adapter(group, seed, index)
            for index, group in enumerate(groups)
            if group.learner
        }
    )


@cache
def _get_input_encoder(spec: ObservationSpec) -> Callable[[int], Floats]:
    @lru_cache(maxsize=50_000)
    def encode_inputs(observation: int) -> Floats:
        return make_read_only(build_input_vector(spec, observation))

    return encode_inputs


def run_with_callbacks(
    pool: AdapterPool,
    params: Params,
    state: State,
    max_steps: int,
    watched_index: int = 0,
    outcome_mask: int = 0,
) -> int:
    """Call the engine's loop. A Python learner is told that its death is terminal."""
    encoders = [_get_input_encoder(group.observation_spec) for group in params.all_groups]
    get_group_index = state.bodies["group"].item
    server = CallbackServer(
        pool,
        CritterStepRecord.create_records(),
        lambda index: encoders[get_group_index(index)],
        is_truncation_terminal=True,
    )
    run = engine.get_loops(state).run_with_callbacks.call_unchecked
    first_turn_index = pool.next_turn_index
    return server.run_loop(
        lambda agent: run(state, max_steps, watched_index, outcome_mask, agent, first_turn_index)
    )
