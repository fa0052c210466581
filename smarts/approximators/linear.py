"""A network with no hidden layer: Q(s) = W·s.

Each feature is 0 or 1, so an observation is encoded as the indices of the active features.
"""

from smarts._jit import Matrix, Vector, inlined

NO_FEATURE = -1  # pads that list to a fixed length. The first item is always a feature


@inlined
def sum_active_weights(weights: Matrix, active_features: tuple[int, ...]) -> Vector:
    """Return W·s, which is the sum of the rows of `weights` for `active_features`."""
    q_values = weights[active_features[0]]
    for feature in active_features[1:]:
        if feature != NO_FEATURE:
            q_values = q_values + weights[feature]
    return q_values


@inlined
def apply_delta_rule(
    weights: Matrix,
    active_features: tuple[int, ...],
    action: int,
    learning_rate: float,
    td_error: float,
) -> int:
    """Apply Δw = η · `td_error` · s to the weights of `action`, and return how many changed."""
    changed_count = 0
    for feature in active_features:
        if feature != NO_FEATURE:
            weights[feature, action] += learning_rate * td_error
            changed_count += 1
    return changed_count
