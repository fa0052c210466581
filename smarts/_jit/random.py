"""SplitMix64 random numbers. The state is one 64-bit word, so it is easy to save and rewind."""

import math
import secrets

import numpy as np
from numpy.typing import NDArray

from smarts._jit.decorators import inlined
from smarts._jit.records import Floats

type RngState = NDArray[np.uint64]
STRIDE = np.uint64(0x9E3779B97F4A7C15)


def generate_seed() -> int:
    """Return a random seed of at most five digits, so that it is easy to copy by hand."""
    return 1 + secrets.randbelow(99_999)


def create_rng(seed: int) -> RngState:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@inlined
def draw_uniform(rng: RngState) -> float:
    """Draw a float uniformly from [0, 1)."""
    rng[0] += STRIDE
    return _hash_to_uniform(rng[0])


@inlined
def fill_uniform(out: Floats, rng: RngState) -> None:
    """Fill `out` with the next `len(out)` results of `draw_uniform`, in a vectorizable loop."""
    start = rng[0]
    for index in range(len(out)):
        out[index] = _hash_to_uniform(start + np.uint64(index + 1) * STRIDE)
    rng[0] = start + np.uint64(len(out)) * STRIDE


@inlined
def _hash_to_uniform(bits: np.uint64) -> float:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@inlined
def draw_integer(count: int, rng: RngState) -> int:
    """Draw an integer uniformly from 0 to `count` − 1."""
    return int(draw_uniform(rng) * count)


@inlined
def draw_normal(rng: RngState) -> float:
    """Draw from the standard normal distribution, by Marsaglia's polar method."""
    x = squared_radius = 0.0
    while squared_radius == 0 or squared_radius >= 1:
        x, y = 2 * draw_uniform(rng) - 1, 2 * draw_uniform(rng) - 1
        squared_radius = x * x + y * y
    return x * math.sqrt(-2 * _compute_log(squared_radius) / squared_radius)


@inlined
def _compute_log(x: float) -> float:
    """Return log(x) for 0 < x < 1. The last bit of libm's differs between platforms."""
    x, exponent = math.frexp(x)
    halving_count = (x < 0.7) - exponent
    x = x * (1 + (x < 0.7))
    z = (x - 1) / (x + 1)
    series = 0.0
    for denominator in range(21, 0, -2):
        series = series * (z * z) + 1 / denominator
    return 2 * z * series - halving_count * 0.6931471805599453
