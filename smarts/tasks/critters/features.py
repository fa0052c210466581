"""Encodes an observation as the indices of a brain's active inputs."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from smarts._jit import Floats, Integers, Struct, field, inlined
from smarts._jit.specialization import move_gaps_to_end
from smarts.approximators.linear import NO_FEATURE
from smarts.tasks.critters.cell_types import CELL_SPECS, Texture
from smarts.tasks.critters.observation import (
    BITS_PER_SENSOR,
    DIGIT_COUNT,
    FAR_BIT,
    NIGHT_BIT,
    SENSOR_NAMES,
    get_digit,
    get_night_flag,
    list_sensors,
)


class ObservationSpec(NamedTuple):
    """The settings that determine a brain's inputs."""

    sensor_count: int = 6
    is_table: bool = False
    has_berries: bool = False
    has_time: bool = False
    has_sight: bool = False


class Feature(NamedTuple):
    name: str
    sensor: int | None = None
    texture: Texture | None = None
    is_far: bool = False


BIAS_FEATURE = Feature("bias")
DAY_FEATURE = Feature("day")
NIGHT_FEATURE = Feature("night")


def _build_sensor_features(textures: Sequence[Texture], is_far: bool = False) -> list[Feature]:
    distance = "far " if is_far else ""
    return [
        Feature(f"{texture.name.lower()} {distance}{direction}", sensor, texture, is_far)
        for sensor, direction in enumerate(SENSOR_NAMES)
        for texture in textures
    ]


@cache
def list_features(spec: ObservationSpec) -> list[Feature]:
    """Return a network's features in input order.

    The first 25 are the same for every `spec`. Those of a missing sensor are never active.
    """
    base_textures = [texture for texture in CELL_SPECS if texture != Texture.BERRY]
    optional_textures = [Texture.BERRY] if spec.has_berries else []
    features = [
        *_build_sensor_features(base_textures),
        BIAS_FEATURE,
        *_build_sensor_features(optional_textures),
    ]
    if spec.has_time:
        features += [DAY_FEATURE, NIGHT_FEATURE]
    if spec.has_sight:
        features += _build_sensor_features(base_textures[1:] + optional_textures, is_far=True)
    return features


@cache
def _list_digits(spec: ObservationSpec) -> list[int]:
    """Return the digits that one sensor can produce."""
    ahead = [feature for feature in list_features(spec) if feature.sensor == 0]
    return [(feature.texture or 0) + FAR_BIT * feature.is_far for feature in ahead]


def is_observable(spec: ObservationSpec, observations: Any) -> bool:
    """Return whether every sensor digit in the array `observations` is possible under `spec`."""
    digits = [get_digit(observations, sensor) for sensor in range(6)]
    return bool(np.isin(digits, _list_digits(spec)).all())


def count_inputs(spec: ObservationSpec) -> int:
    """Return the number of inputs. A lookup table has one for each possible observation."""
    if spec.is_table:
        return int(len(_list_digits(spec)) ** spec.sensor_count * (1 + spec.has_time))
    return len(list_features(spec))


def decode_table_row(spec: ObservationSpec, row: int) -> int:
    """Return the observation that `row` of a lookup table represents."""
    digits = _list_digits(spec)
    observation = 0
    for sensor in list_sensors(spec.sensor_count):
        row, digit_index = divmod(row, len(digits))
        observation |= digits[digit_index] << BITS_PER_SENSOR * sensor
    return observation + NIGHT_BIT * row


def map_input_indices(old: ObservationSpec, new: ObservationSpec) -> Integers:
    """Return the index under `new` of each input of `old`. `new` must include `old`'s features."""
    if not old.is_table:
        return np.array(list(map(list_features(new).index, list_features(old))))
    rows = np.arange(count_inputs(old))
    new_rows = 0
    digits = np.array(_list_digits(old))
    table = build_feature_index_table(new)
    for sensor in list_sensors(old.sensor_count):
        rows, digit_indices = np.divmod(rows, len(digits))
        new_rows += table.rows[sensor, digits[digit_indices]]
    return np.asarray(new_rows + rows * table.night_rows)


def get_input_name(spec: ObservationSpec, input_index: int) -> str:
    """Return the name of a network's feature, or of the observation of a lookup table's row."""
    if not spec.is_table:
        return list_features(spec)[input_index].name
    active_inputs = get_active_inputs(
        spec._replace(is_table=False), decode_table_row(spec, input_index)
    )
    features = [list_features(spec)[index] for index in active_inputs]
    description = ", ".join(feature.name for feature in features if feature.texture) or "all empty"
    return description + "".join(
        f", {feature.name}" for feature in features if feature in (DAY_FEATURE, NIGHT_FEATURE)
    )


class FeatureIndexTable(Struct):
    """An `ObservationSpec` as arrays of input indices, for compiled code."""

    felt: Integers = field(("i4", (6, DIGIT_COUNT)), default=NO_FEATURE)  # [sensor, digit]
    seen: Integers = field(("i4", (6, DIGIT_COUNT)), default=NO_FEATURE)
    time: Integers = field(("i4", 2), default=NO_FEATURE)  # [day, night]
    bias: int = field("i4", default=NO_FEATURE)
    # For a lookup table, the row index is a sum of entries of `rows` and `night_rows`:
    is_table: bool = field("?")
    rows: Integers = field(("i4", (6, DIGIT_COUNT)))
    night_rows: int = field("i4")


@cache
def build_feature_index_table(spec: ObservationSpec) -> Any:
    (table,) = FeatureIndexTable.create_records(is_table=spec.is_table)
    sensors = list_sensors(spec.sensor_count)
    features = list_features(spec)
    digits = _list_digits(spec)
    if spec.is_table:
        table.night_rows = len(digits) ** len(sensors) * spec.has_time
        for exponent, table_sensor in enumerate(sensors):
            table.rows[table_sensor, digits] = np.arange(len(digits)) * len(digits) ** exponent
        return table
    for input_index, (_, sensor, texture, is_far) in enumerate(features):
        if sensor in sensors and texture == Texture.EMPTY:  # a far digit implies an empty cell
            table.felt[sensor, [texture, *range(FAR_BIT, DIGIT_COUNT)]] = input_index
        elif sensor in sensors and texture:
            (table.seen if is_far else table.felt)[sensor, texture + FAR_BIT * is_far] = input_index
    table.bias = features.index(BIAS_FEATURE)
    if spec.has_time:
        table.time[:] = features.index(DAY_FEATURE), features.index(NIGHT_FEATURE)
    return table


@inlined
def _look_up_sensors(table: Integers, observation: int) -> tuple[int, ...]:
    return (
        table[0, get_digit(observation, 0)],
        table[1, get_digit(observation, 1)],
        table[2, get_digit(observation, 2)],
        table[3, get_digit(observation, 3)],
        table[4, get_digit(observation, 4)],
        table[5, get_digit(observation, 5)],
    )


@inlined
def encode_observation(table: FeatureIndexTable, observation: int) -> tuple[Any, ...]:
    """Return the active input indices, padded with `NO_FEATURE`.

    A lookup table is a network with exactly one active input: its row.
    """
    adjacent_inputs = _look_up_sensors(table.felt, observation)
    night = get_night_flag(observation)
    first_input: Any = adjacent_inputs[0]
    if table.is_table:
        first_input = np.int32(
            sum(_look_up_sensors(table.rows, observation)) + night * table.night_rows
        )
    far_inputs = move_gaps_to_end(_look_up_sensors(table.seen, observation))
    return (first_input, *adjacent_inputs[1:], table.bias, table.time[night], *far_inputs)


def get_active_inputs(spec: ObservationSpec, observation: int) -> tuple[int, ...]:
    active = encode_observation(build_feature_index_table(spec), int(observation))
    return tuple(int(input_index) for input_index in active if input_index != NO_FEATURE)


def build_input_vector(spec: ObservationSpec, observation: int) -> Floats:
    """Return `observation` as the binary feature vector s."""
    inputs = np.zeros(count_inputs(spec))
    inputs[list(get_active_inputs(spec, observation))] = 1
    return inputs
