"""Means, with 95% confidence intervals over runs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Floats, Integers

# Student's t at 97.5%: for 1 to 5 degrees of freedom as tabulated, and beyond as a series in 1/df,
# which is right to four decimals. That spares users the whole of SciPy.
TABULATED_T_QUANTILES = np.array([0.0, 12.706205, 4.302653, 3.182446, 2.776445, 2.570582])
T_QUANTILE_SERIES = (1.959964, 2.372271, 2.822499, 2.555850, 1.589534, 0.73)


def compute_t_quantile(degrees_of_freedom: Integers) -> Floats:
    series = np.polynomial.polynomial.polyval(
        1 / np.maximum(degrees_of_freedom, 1), T_QUANTILE_SERIES
    )
    return np.where(
        degrees_of_freedom < len(TABULATED_T_QUANTILES),
        TABULATED_T_QUANTILES[np.clip(degrees_of_freedom, 0, len(TABULATED_T_QUANTILES) - 1)],
        series,
    )


class Estimate(NamedTuple):
    runs: Integers
    mean: Floats  # 0 with no runs
    margin: Floats  # the interval is mean ± margin; 0 with fewer than two runs


def format_estimate(runs: int, mean: float, margin: float) -> str:
    """Format as `0.204 ± 0.010`: the margin to two digits, and the mean to as many decimals."""
    if not runs:
        return ""
    if margin < 1e-9 * abs(mean) or not margin:  # the runs agree up to rounding error
        mean_text = f"{mean:,.0f}" if abs(mean) >= 1000 else f"{mean + 0.0:.3g}"
        return f"{mean_text} ± 0" if runs > 1 else mean_text
    if max(abs(mean), margin) < 1e-4:
        return f"{mean:.2g} ± {margin:.2g}".replace("e-0", "e-")
    decimals = min(max(1 - math.floor(math.log10(margin)), 0), 9)
    return f"{mean:,.{decimals}f} ± {margin:,.{decimals}f}"


def estimate_mean(values: NDArray[np.floating], done: NDArray[np.bool_]) -> Estimate:
    """Average `values` over the first axis, where `done` is set. `done` has the leading axes."""
    done = done.reshape(done.shape + (1,) * (values.ndim - done.ndim))
    runs = done.sum(axis=0)
    mean = np.sum(values, axis=0, where=done, dtype=np.float64) / np.maximum(runs, 1)
    sum_of_squares = np.sum((values - mean) ** 2, axis=0, where=done)
    standard_error = np.sqrt(sum_of_squares / np.maximum(runs * (runs - 1), 1))
    return Estimate(
        np.broadcast_to(runs, mean.shape), mean, compute_t_quantile(runs - 1) * standard_error
    )
