"""Formats a critter's birth: selection, crossover and mutation."""

import math
from typing import NamedTuple

import numpy as np

from smarts.tasks.critters.evolution_state import Birth, Parent
from smarts.tasks.critters.features import get_input_name
from smarts.tasks.critters.params import Group
from smarts.tasks.critters.state import ACTION_NAMES
from smarts.ui.critters.snapshot import CritterSnapshot
from smarts.ui.widgets.number_format import format_rounded, wrap_negative
from smarts.ui.widgets.update_equation import format_paragraph

PARENT_LETTERS = "AB"
MAX_LISTED_ENTRANTS = 5  # of a tournament
MAX_DECIMALS = 6

type Layers = tuple[np.ndarray, np.ndarray]  # W and V, or masks of the same shapes


class Gene(NamedTuple):
    layer: int  # 0 for W, and 1 for V
    target: int  # an action, or in V a hidden unit
    source: int  # an input, or in a hidden layer's W a hidden unit

    def get_value(self, layers: Layers) -> float:
        return float(layers[self.layer][self.target, self.source])

    def format_name(self, group: Group) -> str:
        target = f"hidden {self.target + 1}" if self.layer else ACTION_NAMES[self.target]
        if self.layer or not group.hidden_units:
            return f"{get_input_name(group.observation_spec, self.source)} → {target}"
        return f"{format_hidden_name(group, self.source)} → {target}"


def format_hidden_name(group: Group, unit: int) -> str:
    return f"hidden {unit + 1}" if unit < group.shape.hidden_unit_count else "hidden bias"


def get_weight_layers(snapshot: CritterSnapshot) -> Layers:
    return snapshot.brain.weights, snapshot.brain.hidden_weights


def get_gene_layers(snapshot: CritterSnapshot) -> Layers:
    genes = snapshot.brain.genes or snapshot.brain
    return genes.weights, genes.hidden_weights


def get_crossover_masks(birth: Birth) -> Layers:
    return birth.from_second, birth.hidden_from_second


def get_mutation_masks(birth: Birth) -> Layers:
    return birth.mutated, birth.hidden_mutated


def _format_tournament(letter: str, parent: Parent, fitness: str) -> str:
    entrants = parent.entrants
    winner = entrants.index((parent.number, parent.fitness))
    listed = list(range(len(entrants))[:MAX_LISTED_ENTRANTS])
    listed[-1] = max(listed[-1], winner)
    scores = []
    for index in listed:
        number, score = entrants[index]
        tick = "\u00a0✓" if index == winner else ""
        scores.append(f"{format_rounded(score)}\u00a0(#{number}){tick}")
    omitted_count = len(entrants) - len(scores)
    more = f" and {omitted_count} more" if omitted_count else ""
    if len(entrants) == 1:
        reason = "by chance alone"
    elif any(score == parent.fitness and number != parent.number for number, score in entrants):
        reason = "first drawn in a tie"
    else:
        reason = f"fittest of {len(entrants)}"
    return format_paragraph(
        f"{fitness.capitalize()}: {', '.join(scores)}{more}",
        header=f"Parent {letter}: the old #{parent.number}, {reason}",
    )


def format_parents(snapshot: CritterSnapshot) -> str:
    """Format each parent's tournament, and the number of genes that each contributed."""
    if snapshot.record.removed and not snapshot.birth:
        return format_paragraph(footer="It was removed, so it has no children and no successor.")
    fitness = f"{format_rounded(snapshot.fitness)} ({snapshot.group.fitness})"
    summary = format_paragraph(f"Generation {snapshot.generation:,}. Fitness so far: {fitness}.")
    birth = snapshot.birth
    if not birth:
        return summary + format_paragraph(
            footer="It has no parents in this world. Press Next generation to see a birth."
        )
    gene_count = sum(mask.size for mask in get_mutation_masks(birth))
    second_count = sum(map(np.count_nonzero, get_crossover_masks(birth)))
    mutated_count = sum(map(np.count_nonzero, get_mutation_masks(birth)))
    tournaments = (
        _format_tournament(letter, parent, birth.fitness)
        for letter, parent in zip(PARENT_LETTERS, birth.parents, strict=True)
    )
    shares = (
        f"{gene_count - second_count:,} genes from A, {second_count:,} from B; "
        f"{mutated_count:,} mutated."
    )
    return summary + "".join(tournaments) + format_paragraph(shares)


def format_birth_summary(snapshot: CritterSnapshot) -> str:
    """Format the text that is displayed for a newborn, which has no last step."""
    if not snapshot.birth:
        return ""
    return format_parents(snapshot) + format_paragraph(footer="Press Genes to see which.")


def _round_to_common_decimals(*values: float) -> list[float]:
    """Round `values` to the same decimals, so that their displayed differences add up exactly."""
    magnitudes = [abs(value) for value in (*values, *np.diff(values)) if value]
    decimals = 2 - math.floor(math.log10(min([1.0, *magnitudes])))
    return [round(value, min(decimals, MAX_DECIMALS)) for value in values]


def _format_number(value: float) -> str:
    return format_rounded(round(value, MAX_DECIMALS), MAX_DECIMALS)


def _format_sum(start: float, end: float) -> str:
    change = wrap_negative(_format_number(end - start))
    return f"= {_format_number(start)} + {change} = {_format_number(end)}"


def format_gene_history(snapshot: CritterSnapshot, gene: Gene) -> str:
    """Format the derivation of `gene`, from the parents' values to the current weight."""
    gene_value = gene.get_value(get_gene_layers(snapshot))
    weight = gene.get_value(get_weight_layers(snapshot))
    name = f"Gene “{gene.format_name(snapshot.group)}”"
    weight_header = "weight now = gene + learned"
    birth = snapshot.birth
    if not birth:
        gene_value, weight = _round_to_common_decimals(gene_value, weight)
        return format_paragraph(f"{name} = {_format_number(gene_value)}") + format_paragraph(
            _format_sum(gene_value, weight), header=weight_header
        )
    parent_values = [
        gene.get_value((parent.genes, parent.hidden_genes)) for parent in birth.parents
    ]
    parent_index = int(gene.get_value(get_crossover_masks(birth)))
    inherited, gene_value, weight = _round_to_common_decimals(
        parent_values[parent_index], gene_value, weight
    )
    first_text, second_text = (
        _format_number(inherited) if value == parent_values[parent_index] else format_rounded(value)
        for value in parent_values
    )
    verb = "had learned its way to" if birth.inherits == "learned" else "had"
    crossover = format_paragraph(
        name,
        f"A {verb} {first_text}, and B {second_text}. A coin chose {PARENT_LETTERS[parent_index]}.",
    )
    if gene.get_value(get_mutation_masks(birth)):
        equation = _format_sum(inherited, gene_value)
        header_suffix = " + mutation"
    else:
        equation = f"= {_format_number(gene_value)}"
        header_suffix = ", with no mutation"
    mutation = format_paragraph(
        equation, header=f"gene = {PARENT_LETTERS[parent_index]}’s{header_suffix}"
    )
    return (
        crossover
        + mutation
        + format_paragraph(_format_sum(gene_value, weight), header=weight_header)
    )
