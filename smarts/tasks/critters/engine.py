"""A world's compiled entry points: the scheduler that gives each critter its turn."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Records, RngState, compiled, inlined
from smarts._jit.specialization import int64
from smarts._jit.vectors import get_padded_length, prefetch_element
from smarts.agents.callback_agent import CallbackAgent
from smarts.agents.registry import AnyStatelessAgent
from smarts.approximators.linear import NO_FEATURE
from smarts.tasks.critters.environment import respawn_critter, take_turn
from smarts.tasks.critters.metrics import sample_if_due, sum_totals
from smarts.tasks.critters.reproduction import has_pending_births, replace_due_generations
from smarts.tasks.critters.specializations import GeneralEncoder
from smarts.tasks.critters.state import ACTION_COUNT, CritterRecord, Grid, State

MAX_CACHED_CRITTERS = 250  # with more, their weights no longer fit in the processor's cache
PREFETCH_DISTANCE = 3  # critters
PADDED_ROW_LENGTH = get_padded_length(ACTION_COUNT)

type RunEntry = compiled[[State, int, int, int, CallbackAgent | None, int], int]


class Loops(NamedTuple):
    """The entry points for one specialization of the world. Each is compiled on first use."""

    run: RunEntry
    run_with_callbacks: RunEntry
    run_turn: compiled[[State, int], int]


def get_loops(state: State) -> Loops:
    encoder_name = type(state.rules.encoder).__name__
    approximators_name = type(state.rules.approximators).__name__
    return _create_loops(encoder_name, approximators_name, state.evolution is not None)


@cache
def _create_loops(encoder_name: str, approximators_name: str, evolves: bool) -> Loops:
    variant = f".{encoder_name}.{approximators_name}{'.evolving' if evolves else ''}"
    return Loops(
        compiled(_run_steps, variant),
        compiled(_run_steps, f".callbacks{variant}", releases_gil=False),
        compiled(_run_turn, variant),
    )


def _run_steps(
    state: State,
    max_steps: int,
    watched_index: int,
    outcome_mask: int,
    callback_agent: CallbackAgent | None,
    first_turn_index: int,
) -> int:
    """Run at most `max_steps` steps, and return the number run.

    Stop early if no critter is alive and no generation is pending. If `outcome_mask` is nonzero,
    also stop after the step in which critter `watched_index` dies or has an outcome in that mask.
    `callback_agent` acts for the groups with a Python learner, and `first_turn_index` resumes a
    step that one of those interrupted.
    """
    critters = state.bodies
    for step in range(max_steps):
        is_extinct = state.grid.counters[0].alive == 0 and first_turn_index == 0
        if is_extinct and not has_pending_births(critters, state.evolution):
            return step
        # Only the last step can be inspected, but these runs may stop at any step.
        is_recorded = step == max_steps - 1 or outcome_mask != 0 or callback_agent is not None
        for index in range(first_turn_index, len(critters)):
            if len(critters) > MAX_CACHED_CRITTERS and index + PREFETCH_DISTANCE < len(critters):
                _prefetch_turn(state, critters[index + PREFETCH_DISTANCE])
            if critters[index].alive:
                _dispatch_turn(state, index, callback_agent, is_recorded)
        first_turn_index = 0
        _end_step(state)
        if outcome_mask and has_awaited_outcome(critters[watched_index], outcome_mask):
            return step + 1
        if callback_agent is not None:  # noqa: SIM102 (numba prunes only a bare test of None)
            if callback_agent.has_failed():
                return step + 1
    return max_steps


@inlined
def _dispatch_turn(
    state: State, index: int, callback_agent: CallbackAgent | None, is_recorded: bool
) -> None:
    if callback_agent is not None:  # noqa: SIM102 (numba prunes only a bare test of None)
        if state.rules.approximators.settings[state.bodies[index].group].is_custom:
            take_turn(state, index, callback_agent, is_recorded)
            return
    take_turn(state, index, AnyStatelessAgent(False), is_recorded)


def _run_turn(state: State, index: int) -> int:
    """Run the turn of the living critter at `index`, and return the index of the next.

    The last turn ends the step. Once all are dead, return the number of critters.
    """
    take_turn(state, index, AnyStatelessAgent(False), True)
    next_index = _find_living_critter(state.bodies, index + 1)
    if next_index < len(state.bodies):
        return next_index
    _end_step(state)
    return _find_living_critter(state.bodies, 0)


@inlined
def _prefetch_turn(state: State, critter: CritterRecord) -> None:
    """Start loading the weights and cells that the turn of `critter` will probably read."""
    encoder = state.rules.encoder
    for feature in encoder.list_active_features(critter.group, int64(critter.next_state)):
        prefetch_element(state.weights, (int64(critter.first_row) + feature) * PADDED_ROW_LENGTH)
    width = state.grid.cells.shape[1]
    cell = int64(critter.row) * width + critter.column
    for nearby_cell in (cell - width, cell, cell + width):
        prefetch_element(state.grid.cells, nearby_cell)
        prefetch_element(state.grid.slots, nearby_cell)


@inlined
def _find_living_critter(critters: Records, index: int) -> int:
    while index < len(critters) and not critters[index].alive:
        index += 1
    return index


@inlined
def _end_step(state: State) -> None:
    counters = state.grid.counters[0]
    counters.step += 1
    sample_if_due(state.history, state.bodies, counters.step)
    replace_due_generations(state, state.evolution)


@inlined
def has_awaited_outcome(critter: CritterRecord, outcome_mask: int) -> bool:
    return bool(outcome_mask >> int64(critter.outcome) & 1) or not critter.alive


@compiled
def revive_critters(grid: Grid, critters: Records, rng: RngState) -> int:
    """Put the dead on random empty cells, while there are any. Return the number revived."""
    counters = grid.counters[0]
    alive_before = counters.alive
    for critter in critters:
        if not (critter.alive or critter.removed):
            respawn_critter(grid, critter, rng)
    return int64(counters.alive - alive_before)


@compiled
def encode_observation(
    grid: Grid, critters: Records, index: int, group_specs: Records, out: NDArray[np.float32]
) -> None:
    """Set to 1 the items of `out` that would be active if critter `index` took its turn now."""
    encoder = GeneralEncoder(group_specs)
    critter = critters[index]
    observation = encoder.observe_surroundings(grid, critter)
    for feature in encoder.list_active_features(critter.group, observation):
        if feature != NO_FEATURE:
            out[feature] = 1


compute_totals = compiled(sum_totals)
