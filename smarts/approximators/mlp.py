"""A network with one hidden layer, trained by back-propagation.

    h = max(0, V·s)        Q(s) = S · W·[h, 1]

S is the magnitude of the largest reward, so that the layers themselves deal in numbers near 1.
Hidden units come in bundles of eight, which are computed together as one Vector.
"""

from typing import NamedTuple

from smarts._jit import (
    Matrix,
    Vector,
    clip_below,
    clip_magnitude,
    get_matrix_column,
    inlined,
    slice_rows,
)
from smarts.approximators.interface import DIVERGENCE_THRESHOLD
from smarts.approximators.linear import NO_FEATURE, sum_active_weights

BUNDLE_SIZE = 8  # spare units in the last bundle have zero weights, so they are never active


class Layers(NamedTuple):
    hidden_weights: Matrix  # V, as [feature, unit], for each bundle in turn
    output_weights: Matrix  # W, as [unit, action], and last the bias
    output_scale: float  # S
    feature_count: int
    bundle_count: int
    last_update: Matrix  # for each bundle, the h and the W[action] that the last update used


@inlined
def compute_activations(layers: Layers, active_features: tuple[int, ...], bundle: int) -> Vector:
    """Return h for one `bundle`. A unit whose weighted sum is not above 0 is inactive."""
    weights = slice_rows(layers.hidden_weights, bundle * layers.feature_count)
    activations: Vector = clip_below(sum_active_weights(weights, active_features), 0.0)
    return activations


@inlined
def compute_outputs(layers: Layers, active_features: tuple[int, ...]) -> Vector:
    """Return the Q-values."""
    total = layers.output_weights[BUNDLE_SIZE * layers.bundle_count]
    for bundle in range(layers.bundle_count):
        activations = compute_activations(layers, active_features, bundle)
        for unit in range(BUNDLE_SIZE):
            total = total + activations[unit] * layers.output_weights[BUNDLE_SIZE * bundle + unit]
    return layers.output_scale * total


@inlined
def backpropagate_error(
    layers: Layers,
    active_features: tuple[int, ...],
    action: int,
    learning_rate: float,
    td_error: float,
) -> int:
    """Take one gradient step on ½δ², where δ = `td_error` / S. Return how many weights changed."""
    step = learning_rate * (td_error / layers.output_scale)
    changed_count = 1  # the bias
    for bundle in range(layers.bundle_count):
        hidden_weights = slice_rows(layers.hidden_weights, bundle * layers.feature_count)
        output_weights = slice_rows(layers.output_weights, BUNDLE_SIZE * bundle)
        activations = compute_activations(layers, active_features, bundle)
        action_weights = get_matrix_column(output_weights, action)
        layers.last_update[2 * bundle] = activations
        layers.last_update[2 * bundle + 1] = action_weights

        # An active unit shares in the error by its weight to the action, and an inactive one not
        # at all. Clipping only keeps a diverging network finite.
        is_active = activations > 0
        hidden_change = clip_magnitude(step * action_weights * is_active, DIVERGENCE_THRESHOLD)
        output_change = clip_magnitude(step * activations, DIVERGENCE_THRESHOLD)
        active_unit_count = int(is_active.sum())
        for feature in active_features:
            if feature != NO_FEATURE:
                hidden_weights[feature] = hidden_weights[feature] + hidden_change
                changed_count += active_unit_count
        for unit in range(BUNDLE_SIZE):
            output_weights[unit, action] += output_change[unit]
        changed_count += active_unit_count
    bias_change = max(-DIVERGENCE_THRESHOLD, min(step, DIVERGENCE_THRESHOLD))
    layers.output_weights[BUNDLE_SIZE * layers.bundle_count, action] += bias_change
    return changed_count
