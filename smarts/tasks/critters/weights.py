"""The layout of a brain's weights in `State.weights`, whose rows have `BUNDLE_SIZE` elements.

Without a hidden layer there is one row per input. With one, the rows hold the matrices of `Layers`:
W, then V, then the cache of the last update.
"""

from typing import Any, NamedTuple

import numpy as np

from smarts._jit import Floats, Integers, as_matrix, inlined
from smarts.approximators.mlp import BUNDLE_SIZE, Layers
from smarts.tasks.critters.state import ACTION_COUNT

# Initial weights are uniform within ± these.
MAX_INITIAL_V = 0.1
MAX_INITIAL_W = 0.5


class NetworkShape(NamedTuple):
    input_count: int
    hidden_unit_count: int

    @property
    def bundle_count(self) -> int:
        return -(-self.hidden_unit_count // BUNDLE_SIZE)

    @property
    def row_count(self) -> int:
        if not self.hidden_unit_count:
            return self.input_count
        return self.bundle_count * (BUNDLE_SIZE + self.input_count + 2) + 1

    @property
    def update_cache_indices(self) -> Integers:
        """The flat indices of the cached h and W[action] of the last update."""
        return np.arange(
            (self.row_count - 2 * self.bundle_count) * BUNDLE_SIZE, self.row_count * BUNDLE_SIZE
        )

    @property
    def w_shape(self) -> tuple[int, int]:
        column_count = self.hidden_unit_count + 1 if self.hidden_unit_count else self.input_count
        return ACTION_COUNT, column_count

    @property
    def v_shape(self) -> tuple[int, int]:
        return self.hidden_unit_count, self.input_count


@inlined
def get_layers(
    weights: Floats, first_row: int, input_count: int, hidden_unit_count: int, scale: float
) -> Layers:
    """Return views of the layers of the network that starts at `first_row` of `weights`."""
    bundle_count = (hidden_unit_count + BUNDLE_SIZE - 1) // BUNDLE_SIZE
    first_v_row = first_row + BUNDLE_SIZE * bundle_count + 1
    v = as_matrix(weights, first_v_row, BUNDLE_SIZE)
    w = as_matrix(weights, first_row, ACTION_COUNT)
    update_cache = as_matrix(weights, first_v_row + bundle_count * input_count, BUNDLE_SIZE)
    return Layers(v, w, scale, input_count, bundle_count, update_cache)


def get_weight_indices(shape: NetworkShape) -> tuple[Integers, Integers]:
    """Return the flat index in one brain's rows of each weight of W and of V."""
    flat_indices: Any = np.arange(shape.row_count * BUNDLE_SIZE).reshape(-1, BUNDLE_SIZE)
    if not shape.hidden_unit_count:
        return flat_indices[:, :ACTION_COUNT].T, np.empty(shape.v_shape, int)
    layers: Any = get_layers(flat_indices, 0, *shape, 1)
    v_indices_by_bundle = layers.hidden_weights[: shape.bundle_count * shape.input_count].reshape(
        -1, shape.input_count, BUNDLE_SIZE
    )
    w_indices = layers.output_weights[
        [*range(shape.hidden_unit_count), BUNDLE_SIZE * shape.bundle_count]
    ]
    return w_indices.T, np.hstack(v_indices_by_bundle).T[: shape.hidden_unit_count]


def unpack_weights(rows: Floats, shape: NetworkShape) -> tuple[Floats, Floats]:
    """Return copies of W, [action, input or hidden unit], and V, [hidden unit, input]."""
    if not shape.hidden_unit_count:
        return rows[:, :ACTION_COUNT].copy().T, np.empty(shape.v_shape)
    w_indices, v_indices = get_weight_indices(shape)
    return rows.take(w_indices), rows.take(v_indices)


def pack_weights(w: Floats, v: Floats, shape: NetworkShape) -> Floats:
    """Invert `unpack_weights`. Leading axes of `w` and `v` are treated as batch axes."""
    rows = np.zeros((*w.shape[:-2], shape.row_count * BUNDLE_SIZE))
    w_indices, v_indices = get_weight_indices(shape)
    rows[..., w_indices] = w
    rows[..., v_indices] = v
    return rows.reshape(*w.shape[:-2], shape.row_count, BUNDLE_SIZE)


def draw_initial_weights(shape: NetworkShape, count: int, rng: np.random.RandomState) -> Floats:
    """Return `count` random networks. Hidden units with equal weights would never differ."""
    # `rng.uniform` uses a fused multiply-add on some processors, which rounds differently.
    v, w = (2 * rng.random_sample((count, *size)) - 1 for size in (shape.v_shape, shape.w_shape))
    return pack_weights(MAX_INITIAL_W * w, MAX_INITIAL_V * v, shape)
