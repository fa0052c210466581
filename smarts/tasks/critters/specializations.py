"""The encoders and approximators of a world's critters, as compiled code calls them.

A world's rules hold one class of each pair, and its loop is compiled for those alone. So the
default world neither runs nor waits for the code of optional features.
"""

from typing import NamedTuple

from smarts._jit import Floats, Matrix, Records, Vector, as_matrix, with_methods
from smarts.approximators.linear import apply_delta_rule, sum_active_weights
from smarts.approximators.mlp import Layers, backpropagate_error, compute_outputs
from smarts.tasks.critters.features import (
    BIAS_FEATURE,
    ObservationSpec,
    encode_observation,
    list_features,
)
from smarts.tasks.critters.hexgrid import observe_cells
from smarts.tasks.critters.observation import NIGHT_BIT, get_digit
from smarts.tasks.critters.state import ACTION_COUNT, CritterRecord, Encoder, Grid
from smarts.tasks.critters.weights import get_layers

_BIAS_INDEX = list_features(ObservationSpec()).index(BIAS_FEATURE)
_FEATURES_PER_SENSOR = _BIAS_INDEX // 6


@with_methods
class DefaultEncoder(NamedTuple):
    """Six sensors and 25 features. It gives what `GeneralEncoder` would, but faster."""

    specs: Records

    def observe_surroundings(self, grid: Grid, critter: CritterRecord) -> int:
        return observe_cells(grid.cells, critter, 1)

    def list_active_features(self, group: int, observation: int) -> tuple[int, ...]:
        return (
            get_digit(observation, 0),
            get_digit(observation, 1) + _FEATURES_PER_SENSOR,
            get_digit(observation, 2) + 2 * _FEATURES_PER_SENSOR,
            get_digit(observation, 3) + 3 * _FEATURES_PER_SENSOR,
            get_digit(observation, 4) + 4 * _FEATURES_PER_SENSOR,
            get_digit(observation, 5) + 5 * _FEATURES_PER_SENSOR,
            _BIAS_INDEX,
        )

    def has_table(self, group: int) -> bool:
        return False


@with_methods
class GeneralEncoder(NamedTuple):
    specs: Records

    def observe_surroundings(self, grid: Grid, critter: CritterRecord) -> int:
        spec = self.specs[critter.group]
        night = grid.counters[0].step // spec.day_length % 2 if spec.day_length else 0
        return observe_cells(grid.cells, critter, spec.sight) + NIGHT_BIT * night

    def list_active_features(self, group: int, observation: int) -> tuple[int, ...]:
        return encode_observation(self.specs[group], observation)

    def has_table(self, group: int) -> bool:
        return bool(self.specs[group].is_table)


@with_methods
class LinearNetwork(NamedTuple):
    """A critter's table is one too, with a single active feature."""

    weights: Matrix
    encoder: Encoder
    group: int
    learning_rate: float

    def predict_q_values(self, observation: int) -> Vector:
        features = self.encoder.list_active_features(self.group, observation)
        return sum_active_weights(self.weights, features)

    def update_weights(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        features = self.encoder.list_active_features(self.group, observation)
        return apply_delta_rule(self.weights, features, action, self.learning_rate, td_error)

    def get_step_size(self, observation: int, action: int) -> float:
        return self.learning_rate


@with_methods
class LayeredNetwork(NamedTuple):
    """A network with a hidden layer, or the linear one if its group has no hidden units."""

    linear: LinearNetwork
    layers: Layers

    def predict_q_values(self, observation: int) -> Vector:
        linear, layers = self
        if not layers.bundle_count:
            return linear.predict_q_values(observation)
        features = linear.encoder.list_active_features(linear.group, observation)
        return compute_outputs(layers, features)

    def update_weights(
        self, observation: int, action: int, td_error: float, is_greedy: bool
    ) -> int:
        linear, layers = self
        if not layers.bundle_count:
            return linear.update_weights(observation, action, td_error, is_greedy)
        features = linear.encoder.list_active_features(linear.group, observation)
        return backpropagate_error(layers, features, action, linear.learning_rate, td_error)

    def get_step_size(self, observation: int, action: int) -> float:
        return self.linear.learning_rate


@with_methods
class LinearApproximators(NamedTuple):
    settings: Records  # by group

    def bind_approximator(
        self, critter: CritterRecord, weights: Floats, encoder: Encoder
    ) -> LinearNetwork:
        matrix = as_matrix(weights, critter.first_row, ACTION_COUNT)
        learning_rate = self.settings[critter.group].learning_rate
        return LinearNetwork(matrix, encoder, critter.group, learning_rate)


@with_methods
class LayeredApproximators(NamedTuple):
    settings: Records  # by group

    def bind_approximator(
        self, critter: CritterRecord, weights: Floats, encoder: Encoder
    ) -> LayeredNetwork:
        spec = encoder.specs[critter.group]
        layers = get_layers(
            weights, critter.first_row, spec.input_count, spec.hidden_units, critter.output_scale
        )
        linear = LinearApproximators(self.settings).bind_approximator(critter, weights, encoder)
        return LayeredNetwork(linear, layers)
