"""Generational replacement: each critter of an evolving group is replaced by an offspring."""

import math

from smarts._jit import Floats, Integers, Records, inlined
from smarts._jit.specialization import int64
from smarts.agents.state import NO_ACTION
from smarts.approximators.mlp import BUNDLE_SIZE
from smarts.evolution.operators import Child, cross_genes, mutate_genes, select_by_tournament
from smarts.simulation.downsampling import compute_sample_interval, downsample_if_full
from smarts.tasks.critters.cell_types import Outcome
from smarts.tasks.critters.environment import respawn_critter
from smarts.tasks.critters.state import (
    MAX_STRENGTH,
    BirthRecord,
    CritterRecord,
    EvolutionSettings,
    EvolutionState,
    State,
)


@inlined
def replace_due_generations(state: State, evolution: EvolutionState | None) -> None:
    """Replace each group whose generation ends at the current step. Call after every step."""
    if evolution is not None:
        for group_index in range(len(evolution.settings)):
            generation_length = evolution.settings[group_index].generation_length
            if generation_length and state.grid.counters[0].step % generation_length == 0:
                _replace_generation(state, evolution, group_index)


@inlined
def has_pending_births(bodies: Records, evolution: EvolutionState | None) -> bool:
    """Return whether a birth is still to come, so that the run continues with no critter alive."""
    if evolution is not None:
        for body in bodies:
            if evolution.settings[body.group].generation_length and not body.removed:
                return True
    return False


@inlined
def compute_fitness(body: CritterRecord, birth_record: BirthRecord, by_meals: bool) -> float:
    """Return the meal count since birth if `by_meals`, otherwise the total reward since birth."""
    if by_meals:
        return float(body.outcomes[Outcome.ATE.value] - birth_record.outcomes[Outcome.ATE.value])
    return body.reinforcement - birth_record.reinforcement


@inlined
def _replace_generation(state: State, evolution: EvolutionState, group_index: int) -> None:
    settings = evolution.settings[group_index]
    bodies = state.bodies
    member_count = 0
    for index in range(len(bodies)):
        body = bodies[index]
        birth_record = evolution.birth_records[index]
        if body.group == group_index:
            birth_record.competed = not body.removed
            if birth_record.competed:
                birth_record.last_fitness = compute_fitness(body, birth_record, settings.by_meals)
                evolution.members[member_count] = index
                evolution.fitness[member_count] = birth_record.last_fitness
                member_count += 1
    if not member_count:
        return
    members = evolution.members[:member_count]
    fitness = evolution.fitness[:member_count]
    gene_indices = evolution.gene_indices[
        settings.first_gene_index : settings.first_gene_index + settings.genes
    ]
    genes = evolution.genes.reshape(-1)
    passed_on = evolution.passed_on.reshape(-1)
    weights = state.weights.reshape(-1)
    sources = evolution.sources.reshape(-1)
    size = settings.size
    heritable_weights = weights if settings.inherits_learned else genes
    reference_genes = genes[_get_weight_offset(bodies[members[0]]) :]
    evolution.by_gene.fill(0.0)
    for index in members:
        offset = _get_weight_offset(bodies[index])
        _accumulate_offsets(genes[offset : offset + size], reference_genes, evolution.by_gene)
        _copy_values(heritable_weights[offset : offset + size], passed_on[offset : offset + size])
    _record_generation(
        evolution,
        group_index,
        fitness,
        _compute_diversity(evolution.by_gene, gene_indices, member_count),
    )

    for index in members:
        _reset_critter(state, bodies[index], evolution.birth_records[index], settings)
        first_winner = select_by_tournament(fitness, settings.tournament, state.rng)
        second_winner = select_by_tournament(fitness, settings.tournament, state.rng)
        first_offset = _get_weight_offset(bodies[members[first_winner]])
        second_offset = _get_weight_offset(bodies[members[second_winner]])
        offset = _get_weight_offset(bodies[index])
        child = Child(
            genes[offset : offset + size],
            sources[offset : offset + size],
            evolution.by_gene[0, :size],
        )
        cross_genes(
            passed_on[first_offset : first_offset + size],
            passed_on[second_offset : second_offset + size],
            child,
            state.rng,
        )
        mutate_genes(child, gene_indices, settings.mutation_rate, settings.mutation_size, state.rng)
        _copy_values(child.genes, weights[offset : offset + size])


@inlined
def _get_weight_offset(body: CritterRecord) -> int:
    """Return the flat index in `State.weights` of the first weight of `body`."""
    return int64(body.first_row) * BUNDLE_SIZE


@inlined
def _copy_values(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def _reset_critter(
    state: State, body: CritterRecord, birth_record: BirthRecord, settings: EvolutionSettings
) -> None:
    """Reset `body` to a newborn's state, except for its weights, and fill in `birth_record`."""
    birth_record.birth_step = state.grid.counters[0].step
    birth_record.last_strength = body.strength
    birth_record.was_alive = body.alive
    birth_record.had_diverged = body.diverged
    if not body.alive:
        respawn_critter(state.grid, body, state.rng)
    body.strength = MAX_STRENGTH * body.alive
    body.output_scale = settings.output_scale
    body.age = 0
    body.diverged = False
    body.outcome = Outcome.NONE
    body.forced_action = body.next_action = NO_ACTION
    if state.rules.encoder.has_table(body.group):
        for row in range(state.rules.encoder.specs[body.group].input_count):
            state.visited[body.first_row + row] = False
    for outcome in range(len(body.outcomes)):
        birth_record.outcomes[outcome] = body.outcomes[outcome]
    birth_record.reinforcement = body.reinforcement
    birth_record.has_parents = True
    birth_record.rng_state = state.rng[0]
    birth_record.tournament = settings.tournament
    birth_record.by_meals = settings.by_meals
    birth_record.inherits_learned = settings.inherits_learned


@inlined
def _accumulate_offsets(genes: Floats, reference_genes: Floats, totals: Floats) -> None:
    """Add `genes - reference_genes` to `totals[0]`, and its square to `totals[1]`.

    `reference_genes` belong to a member of the group, so equal genes give a variance of exactly 0.
    """
    sums = totals[0]
    squares = totals[1]
    for index in range(len(genes)):
        offset = genes[index] - reference_genes[index]
        sums[index] += offset
        squares[index] += offset * offset


@inlined
def _compute_diversity(totals: Floats, gene_indices: Integers, member_count: int) -> float:
    """Return the root mean square over the genes of each gene's standard deviation."""
    variance = 0.0
    for index in gene_indices:
        mean = totals[0, index] / member_count
        variance += totals[1, index] / member_count - mean * mean
    return math.sqrt(max(variance, 0.0) / len(gene_indices))


@inlined
def _record_generation(
    evolution: EvolutionState, group_index: int, fitness: Floats, diversity: float
) -> None:
    totals = evolution.generation_totals[group_index]
    samples = evolution.samples[group_index]
    best_fitness = fitness[0]
    total_fitness = 0.0
    for member_fitness in fitness:
        best_fitness = max(best_fitness, member_fitness)
        total_fitness = total_fitness + member_fitness
    totals.generations += 1
    for column, value in enumerate((best_fitness, total_fitness / len(fitness), diversity)):
        totals.sums[column] += value
    downsample_if_full(samples, totals.generations, 1)
    interval = compute_sample_interval(totals.generations, 1)
    if totals.generations % interval == 0:
        for column in range(len(totals.sums)):
            samples[totals.generations // interval, 0, column] = totals.sums[column]
