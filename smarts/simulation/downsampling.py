"""Curves in bounded memory.

Running totals are sampled at a fixed interval. When the buffer is full, every other sample is
dropped and the interval doubles. The rate over any range is a difference of two samples.

A `count` is a number of steps or of episodes, and `first_interval` is the interval at count 0.
"""

import numpy as np

from smarts._jit import Floats, Integers, inlined

MAX_SAMPLES = 251


@inlined
def compute_sample_interval(count: int, first_interval: int) -> int:
    interval = first_interval
    while count > interval * (MAX_SAMPLES - 1):
        interval *= 2
    return interval


@inlined
def compute_next_sample_count(count: int, first_interval: int) -> int:
    """Return the first count after `count` at which a sample is due."""
    interval = compute_sample_interval(count + 1, first_interval)
    return (count // interval + 1) * interval


@inlined
def downsample_if_full(samples: Floats, count: int, first_interval: int) -> None:
    """Halve `samples`, [sample, row, column], if they are full. Call on reaching each count."""
    interval = compute_sample_interval(count, first_interval)
    if interval != compute_sample_interval(count - 1, first_interval):
        for sample_index in range(1, MAX_SAMPLES // 2 + 1):
            target = samples[sample_index]
            source = samples[2 * sample_index]
            for index in range(target.size):
                target.flat[index] = source.flat[index]


def collect_samples(
    count: int, first_interval: int, samples: Floats, current_sample: Floats
) -> tuple[Integers, Floats]:
    """Return the sampled counts and their samples, ending with `count` and `current_sample`."""
    interval = compute_sample_interval(count, first_interval)
    counts = np.append(np.arange(0, count, interval), count)
    return counts, np.concatenate([samples[: len(counts) - 1], current_sample[np.newaxis]])
