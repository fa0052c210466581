"""View model of the network diagrams: their data and their input rows."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from smarts._jit import Floats
from smarts.tasks.critters.brain import Brain
from smarts.tasks.critters.cell_types import CELL_SPECS
from smarts.tasks.critters.features import Feature, ObservationSpec, decode_table_row, list_features
from smarts.tasks.critters.observation import SENSOR_NAMES, Situation, list_sensors
from smarts.tasks.critters.params import Group

# A table displays as many rows as the default network has inputs.
DEFAULT_ROW_COUNT = len(list_features(ObservationSpec()))


class InputRow(NamedTuple):
    unit: int
    name: str
    heading: str = ""  # set on the first row of a block
    is_absent: bool = False


@dataclass(frozen=True, eq=False)
class NetworkDiagram:
    """A brain, its forward pass in `situation`, and the update that followed."""

    brain: Brain
    situation: Situation | None = None
    inputs: Floats | None = None
    q_values: Floats | None = None
    hidden: Floats | None = None
    action: int | None = None
    target: float | None = None
    is_updated: bool = False

    @property
    def group(self) -> Group:
        return self.brain.group

    @property
    def max_abs_q(self) -> float:
        q_values = [] if self.q_values is None else self.q_values.tolist()
        return max(map(abs, [*q_values, self.target or 0.0]))

    @cached_property
    def active_inputs(self) -> set[int]:
        """The indices of the nonzero inputs."""
        return set() if self.inputs is None else set(self.inputs.nonzero()[0].tolist())


def build_input_rows(diagram: NetworkDiagram) -> list[InputRow]:
    spec = diagram.group.observation_spec
    return _build_table_rows(diagram) if spec.is_table else _build_network_rows(spec)


def format_short_name(feature: Feature) -> str:
    """Return the name of `feature` without the name of its sensor."""
    if feature.texture is None:
        return feature.name
    name = feature.texture.name.lower()
    return f"far {name}" if feature.is_far else name


@cache
def _build_network_rows(spec: ObservationSpec) -> list[InputRow]:
    """Build a block of rows per sensor, and one block for the features of no sensor."""
    rows = []
    for sensor, heading in (*enumerate(SENSOR_NAMES), (None, " ")):
        block = [pair for pair in enumerate(list_features(spec)) if pair[1].sensor == sensor]
        is_absent = sensor is not None and sensor not in list_sensors(spec.sensor_count)
        for index, (unit, feature) in enumerate(block):
            if is_absent:
                name = "(no sensor)" if index == 1 else ""
            else:
                name = format_short_name(feature)
            rows.append(InputRow(unit, name, heading if index == 0 else "", is_absent))
    return rows


def _build_table_rows(diagram: NetworkDiagram) -> list[InputRow]:
    """Build a window of table rows around the active one."""
    row_count = diagram.group.shape.input_count
    spec = diagram.group.observation_spec
    current = 0 if diagram.inputs is None else int(diagram.inputs.argmax())
    first = max(0, min(current - DEFAULT_ROW_COUNT // 2, row_count - DEFAULT_ROW_COUNT))
    units = range(first, min(first + DEFAULT_ROW_COUNT, row_count))
    return [build_table_row(spec, unit) for unit in units]


def build_table_row(spec: ObservationSpec, unit: int) -> InputRow:
    return InputRow(unit, _format_row_code(spec, unit), f"row {unit}")


def _format_row_code(spec: ObservationSpec, row: int) -> str:
    """Encode `row` as a letter per sensor: upper case if adjacent, lower case if far."""
    felt, seen, night = Situation.from_observation(decode_table_row(spec, row))
    letters = [
        CELL_SPECS[seen[sensor]].letters[0].lower()
        if seen[sensor]
        else CELL_SPECS[felt[sensor]].letters[0]
        for sensor in list_sensors(spec.sensor_count)
    ]
    code = "".join(letters).replace(".", "·")
    if spec.has_time:
        code += "N" if night else "D"
    return code


def format_row_legend(spec: ObservationSpec) -> str:
    letters = "P plant, R rock, C critter"
    if spec.has_berries:
        letters += ", B berry"
    legend = f"Rows read clockwise from ahead: {letters}, ·\u00a0empty."
    if spec.has_sight:
        legend += " Small letters are far off."
    if spec.has_time:
        legend += " Last is D day or N night."
    return legend
