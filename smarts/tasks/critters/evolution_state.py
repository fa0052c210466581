"""Allocates the evolution state, and reads generation statistics and births from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers, Records, copy_arrays, draw_integer, extend_array
from smarts.approximators.mlp import BUNDLE_SIZE
from smarts.evolution.operators import FROM_SECOND_PARENT, MUTATED, select_by_tournament
from smarts.params.limits import MILLION
from smarts.simulation.downsampling import MAX_SAMPLES, collect_samples
from smarts.simulation.read_only import make_read_only
from smarts.tasks.critters.params import Group, Params
from smarts.tasks.critters.state import (
    GENERATION_METRICS,
    BirthRecord,
    EvolutionSettings,
    EvolutionState,
    GenerationTotals,
    State,
)
from smarts.tasks.critters.weights import get_weight_indices, unpack_weights


def build_evolution_state(state: State, params: Params) -> EvolutionState | None:
    """Return `state.evolution` updated for `params` and for added critters, or None if unused.

    An added critter's genes are its current weights.
    """
    groups = params.all_groups
    previous = state.evolution
    critter_count = len(state.bodies)
    if not params.evolves:
        return None

    def extend_field(
        name: str, length: int, create_rows: Callable[[int], NDArray[Any]]
    ) -> NDArray[Any]:
        array = getattr(previous, name) if previous else copy_arrays(create_rows(length))
        missing_count = length - len(array)
        return extend_array(array, create_rows(missing_count)) if missing_count else array

    row_count = len(state.weights)
    gene_indices = [_get_gene_indices(group) for group in groups]
    gene_counts = np.array(list(map(len, gene_indices)))
    max_row_count = max(group.shape.row_count for group in groups if group.evolves)
    return EvolutionState(
        extend_field("genes", row_count, lambda count: state.weights[row_count - count :]),
        extend_field("passed_on", row_count, lambda count: np.zeros((count, BUNDLE_SIZE))),
        extend_field("sources", row_count, lambda count: np.zeros((count, BUNDLE_SIZE), np.uint8)),
        extend_field("birth_records", critter_count, BirthRecord.create_records),
        extend_field("generation_totals", len(groups), GenerationTotals.create_records),
        extend_field(
            "samples",
            len(groups),
            lambda count: np.zeros((count, MAX_SAMPLES, 1, len(GENERATION_METRICS))),
        ),
        _build_evolution_settings(params, gene_counts),
        np.concatenate(gene_indices).astype(np.uint32),
        np.zeros(critter_count, np.uint32),
        np.zeros(critter_count),
        np.zeros((2, max_row_count * BUNDLE_SIZE)),
    )


def _get_gene_indices(group: Group) -> Integers:
    """Return the sorted flat indices of the weights of one brain that are inherited."""
    if not group.evolves:
        return np.zeros(0, int)
    return np.sort(np.append(*get_weight_indices(group.shape)))


def _build_evolution_settings(params: Params, gene_counts: Integers) -> Records:
    groups = params.all_groups
    scales = np.array([params.output_scale if group.hidden_units else 1 for group in groups])
    copied_fields = ("generation_length", "tournament", "mutation_rate")
    return EvolutionSettings.create_records(
        len(groups),
        **{name: [getattr(group, name) for group in groups] for name in copied_fields},
        mutation_size=np.minimum([group.mutation_size or 0 for group in groups] / scales, MILLION),
        by_meals=[group.fitness == "meals" for group in groups],
        inherits_learned=[group.inherits == "learned" for group in groups],
        output_scale=scales,
        first_gene_index=np.cumsum(gene_counts) - gene_counts,
        genes=gene_counts,
        size=[group.shape.row_count * BUNDLE_SIZE for group in groups],
    )


class Generations(NamedTuple):
    """Statistics of a group's completed generations.

    Beyond 250 generations they are downsampled: each value is the mean since the previous sample.
    """

    numbers: Integers  # 1-based
    best_fitness: Floats
    mean_fitness: Floats
    diversity: Floats  # the standard deviation of a gene, as a root mean square over the genes

    @property
    def completed_count(self) -> int:
        return int(self.numbers[-1]) if len(self.numbers) else 0


def summarize_generations(evolution: EvolutionState, group_index: int) -> Generations:
    totals = evolution.generation_totals[group_index]
    numbers, sums = collect_samples(
        int(totals.generations), 1, evolution.samples[group_index], totals.sums[np.newaxis]
    )
    means = np.diff(sums[:, 0], axis=0).T / np.diff(numbers)
    rounded = means.round(10)  # further digits are rounding error of the running sums
    return make_read_only(Generations(numbers[1:], *rounded))


class Parent(NamedTuple):
    """A critter of the previous generation. Its `number` now belongs to a newborn."""

    number: int
    fitness: float
    entrants: list[tuple[int, float]]  # (number, fitness) of each entrant in its tournament
    genes: Floats  # the inherited weights, shaped as `weights`
    hidden_genes: Floats  # shaped as `hidden_weights`


class Birth(NamedTuple):
    parents: tuple[Parent, Parent]
    fitness: str  # the `fitness` setting at this birth
    inherits: str
    # For each gene, shaped as `weights` and as `hidden_weights`:
    from_second: NDArray[np.bool_]
    mutated: NDArray[np.bool_]
    hidden_from_second: NDArray[np.bool_]
    hidden_mutated: NDArray[np.bool_]


def reconstruct_birth(state: State, group: Group, index: int) -> Birth | None:
    """Return the birth of critter `index`, or None if it has no parents.

    Replays the two tournaments from the RNG state that its `BirthRecord` holds.
    """
    evolution = state.evolution
    if not evolution:
        return None
    birth_record = evolution.birth_records[index]
    bodies = state.bodies
    if not (birth_record.has_parents and birth_record.competed):
        return None
    member_indices = np.flatnonzero(
        evolution.birth_records["competed"] & (bodies["group"] == bodies[index].group)
    )
    fitness = evolution.birth_records["last_fitness"][member_indices]
    rng = np.array([birth_record.rng_state])

    def unpack_layers(rows: NDArray[Any], critter_index: int) -> tuple[Floats, Floats]:
        first_row = int(bodies[critter_index].first_row)
        return unpack_weights(rows[first_row : first_row + group.shape.row_count], group.shape)

    def replay_tournament() -> Parent:
        with np.errstate(over="ignore"):  # the RNG state wraps modulo 2**64
            rng_copy = copy_arrays(rng)
            entrant_indices = [
                draw_integer(len(member_indices), rng_copy) for _ in range(birth_record.tournament)
            ]
            winner = select_by_tournament(fitness, int(birth_record.tournament), rng)
        entrants = [
            (int(member_indices[entrant]) + 1, float(fitness[entrant]))
            for entrant in entrant_indices
        ]
        genes = unpack_layers(evolution.passed_on, member_indices[winner])
        return Parent(int(member_indices[winner]) + 1, float(fitness[winner]), entrants, *genes)

    sources = [layer.astype(np.uint8) for layer in unpack_layers(evolution.sources, index)]
    birth = Birth(
        (replay_tournament(), replay_tournament()),
        "meals" if birth_record.by_meals else "reinforcement",
        "learned" if birth_record.inherits_learned else "genes",
        *(layer & bit > 0 for layer in sources for bit in (FROM_SECOND_PARENT, MUTATED)),
    )
    return make_read_only(birth)


def compute_lifetime_totals(state: State) -> Records:
    """Return a copy of `state.bodies` whose totals exclude earlier generations."""
    bodies: Records = copy_arrays(state.bodies)
    if state.evolution:
        for name in ("outcomes", "reinforcement"):
            bodies[name] -= state.evolution.birth_records[name]
    return bodies


def get_bodies_before_births(state: State) -> Records:
    """Return the bodies, with each newborn of the present step replaced by its predecessor.

    Only `alive`, `strength` and `diverged` are replaced, since a birth keeps the running totals.
    """
    if not state.evolution:
        return state.bodies
    birth_records = state.evolution.birth_records
    is_newborn = birth_records["birth_step"] == state.grid.counters["step"][0]
    is_newborn &= ~state.bodies["removed"]
    if not is_newborn.any():
        return state.bodies
    bodies: Records = copy_arrays(state.bodies)
    bodies["alive"][is_newborn] = birth_records["was_alive"][is_newborn]
    bodies["strength"][is_newborn] = birth_records["last_strength"][is_newborn]
    bodies["diverged"][is_newborn] = birth_records["had_diverged"][is_newborn]
    return bodies
