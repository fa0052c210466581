"""The bins of a learning curve, and how they reduce to one outcome."""

import numpy as np

from smarts._jit import Floats, Integers
from smarts.simulation.downsampling import compute_sample_interval

MAX_BINS = {"step": 50, "episode": 1000}


def compute_edges(length: int, unit: str, first_interval: int) -> Integers:
    """Return the bin edges of a run. Edges in steps fall on the engine's own sample steps."""
    interval = compute_sample_interval(length, first_interval) if unit == "step" else 1
    width = interval * -(-length // (interval * MAX_BINS[unit]))
    return np.append(np.arange(0, length, width), length)


def count_late_bins(edges: Integers) -> int:
    """Return the number of bins in the last fifth of a run."""
    return max(1, (len(edges) - 1) // 5)


def compute_outcome(curve: Floats, edges: Integers, is_rate: bool) -> Floats:
    """Reduce the last axis of `curve`: a rate to its late mean, and a level to its last value."""
    bin_count = count_late_bins(edges) if is_rate else 1
    weights = np.zeros(len(edges) - 1)
    weights[-bin_count:] = np.diff(edges[-1 - bin_count :]) / (edges[-1] - edges[-1 - bin_count])
    outcome: Floats = (curve * weights).sum(axis=-1)
    return outcome


def round_significant(value: float, digits: int) -> float:
    """Round to `digits` significant digits, to write 0.2164 and not 0.21640000000000004."""
    return float(f"{value:.{digits}g}")
