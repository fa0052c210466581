"""Intervals, against printed tables and worked examples."""

import numpy as np
import pytest

from smarts.experiments.statistics import compute_t_quantile, estimate_mean, format_estimate


def test_t_matches_the_tables():
    table = {1: 12.7062, 2: 4.3027, 5: 2.5706, 6: 2.4469, 9: 2.2622, 30: 2.0423, 1000: 1.9623}
    assert compute_t_quantile(np.array(list(table))) == pytest.approx(
        list(table.values()), abs=1e-4
    )


def test_only_finished_runs_count():
    values = np.array([[1.0, 7, 9], [2, 9, 9], [99, 9, 9], [6, 9, 9]])
    done = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0], [1, 0, 0]], bool)
    runs, mean, margin = estimate_mean(values, done)
    assert (runs.tolist(), mean.tolist()) == ([3, 1, 0], [3, 7, 0])
    assert margin == pytest.approx([4.3027 * (7 / 3) ** 0.5, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [
        ((9, 0.2041, 0.0101), "0.204 ± 0.010"),
        ((9, 2991.26, 3.52), "2,991.3 ± 3.5"),
        ((9, 0.1, 1e-17), "0.1 ± 0"),
        ((1, 0.25, 0), "0.25"),
        ((0, 0, 0), ""),
    ],
)
def test_a_mean_is_as_precise_as_its_margin(estimate, expected):
    assert format_estimate(*estimate) == expected
