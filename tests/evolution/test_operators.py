"""Selection, crossover and mutation, against their exact probabilities."""

import numpy as np
import pytest

from smarts._jit import create_rng
from smarts.evolution.operators import (
    FROM_SECOND_PARENT,
    MUTATED,
    Child,
    cross_genes,
    mutate_genes,
    select_by_tournament,
)
from tests.support.worlds import assert_frequencies

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # the RNG state wraps around
GENE_COUNT = 4000


def create_child():
    return Child(np.zeros(GENE_COUNT), np.zeros(GENE_COUNT, np.uint8), np.zeros(GENE_COUNT))


def test_a_tournament_of_two_among_three():
    rng = create_rng(1)
    winners = [select_by_tournament(np.array([5.0, 9, 1]), 2, rng) for _ in range(3000)]
    assert_frequencies(np.bincount(winners), [3 / 9, 5 / 9, 1 / 9])


def test_crossover_takes_each_gene_from_the_parent_that_it_records():
    child = create_child()
    genes = np.arange(1.0, GENE_COUNT + 1)
    cross_genes(genes, -genes, child, create_rng(1))
    assert np.array_equal(child.genes, np.where(child.sources == FROM_SECOND_PARENT, -genes, genes))
    assert_frequencies(np.bincount(child.sources), [0.5, 0.5])


def test_mutation_changes_only_the_listed_genes_by_the_given_size():
    child = create_child()
    mutate_genes(child, np.arange(0, GENE_COUNT, 2), 0.5, 3, create_rng(1))
    is_mutated = child.sources == MUTATED
    assert np.array_equal(is_mutated, child.genes != 0)
    assert not is_mutated[1::2].any()
    assert_frequencies(np.bincount(is_mutated[::2]), [0.5, 0.5])
    assert child.genes[is_mutated].std() == pytest.approx(3, rel=0.1)
