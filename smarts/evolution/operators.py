"""A genetic algorithm: selection by tournament, uniform crossover, and mutation."""

from typing import NamedTuple

from smarts._jit import Floats, Integers, RngState, draw_integer, draw_normal, fill_uniform, inlined

FROM_SECOND_PARENT = 1
MUTATED = 2


class Child(NamedTuple):
    genes: Floats
    sources: Integers  # for each gene: FROM_SECOND_PARENT, MUTATED, their sum, or 0
    draws: Floats  # a buffer with one random number for each gene


@inlined
def select_by_tournament(fitness: Floats, size: int, rng: RngState) -> int:
    """Return the fittest of `size` indices drawn with replacement. The first drawn wins a tie."""
    winner = draw_integer(len(fitness), rng)
    for _ in range(size - 1):
        rival = draw_integer(len(fitness), rng)
        if fitness[rival] > fitness[winner]:
            winner = rival
    return winner


@inlined
def cross_genes(first: Floats, second: Floats, child: Child, rng: RngState) -> None:
    """Give `child` each gene from the parent `first` or `second`, with equal probability."""
    genes, sources, draws = child
    fill_uniform(draws, rng)
    for gene in range(len(genes)):
        first_gene = first[gene]
        second_gene = second[gene]
        genes[gene] = second_gene if draws[gene] < 0.5 else first_gene
        sources[gene] = FROM_SECOND_PARENT * (draws[gene] < 0.5)


@inlined
def mutate_genes(
    child: Child, gene_indices: Integers, rate: float, size: float, rng: RngState
) -> None:
    """With probability `rate`, add noise from N(0, `size`²) to each gene in `gene_indices`."""
    genes, sources, draws = child
    fill_uniform(draws, rng)
    for gene in gene_indices:
        if draws[gene] < rate:
            genes[gene] += size * draw_normal(rng)
            sources[gene] += MUTATED
