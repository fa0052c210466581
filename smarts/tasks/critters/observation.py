"""A critter's observation, packed into one integer with a hexadecimal digit for each sensor.

A digit is the adjacent texture, or `FAR_BIT` plus the first texture seen beyond an empty cell.
`NIGHT_BIT`, above the digits, is set at night.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from smarts._jit import inlined
from smarts.errors import InputError, quote_value
from smarts.tasks.critters.cell_types import CELL_SPECS, Texture

SENSOR_NAMES = ("ahead", "front right", "back right", "behind", "back left", "front left")
SENSORS_FRONT_TO_BACK = (0, 1, 5, 2, 4, 3)
FAR_BIT = 8
BITS_PER_SENSOR = 4
DIGIT_COUNT = 1 << BITS_PER_SENSOR
NIGHT_BIT = DIGIT_COUNT**6
ALL_EMPTY = (Texture.EMPTY,) * 6


def list_sensors(count: int | None) -> list[int]:
    """Return the sorted indices of the `count` frontmost sensors, or of all six for None."""
    return sorted(SENSORS_FRONT_TO_BACK[:count])


@inlined
def get_digit(observation: int, sensor: int) -> int:
    return observation >> BITS_PER_SENSOR * sensor & DIGIT_COUNT - 1


@inlined
def get_adjacent_texture(observation: int, sensor: int) -> int:
    """Return the texture of the cell next to `sensor`."""
    digit = get_digit(observation, sensor)
    return digit if digit < FAR_BIT else 0


@inlined
def get_night_flag(observation: int) -> int:
    """Return 1 at night, and 0 by day."""
    return observation >> 6 * BITS_PER_SENSOR


@inlined
def rotate_digits(digits: int, digit_count: int) -> int:
    return (digits | digits << 6 * BITS_PER_SENSOR) >> BITS_PER_SENSOR * digit_count & NIGHT_BIT - 1


@inlined
def rotate_observation(observation: int, sixths: int) -> int:
    """Return the observation after a clockwise turn of `sixths` × 60°."""
    return rotate_digits(observation & NIGHT_BIT - 1, sixths) | observation & NIGHT_BIT


class Situation(NamedTuple):
    """An unpacked observation. Both sequences run clockwise from ahead."""

    textures: Sequence[Any]
    seen: Sequence[Any] = ALL_EMPTY  # applies where the adjacent cell is empty
    night: bool = False

    @classmethod
    def from_observation(cls, observation: int) -> Self:
        digits = [get_digit(int(observation), sensor) for sensor in range(6)]
        textures = tuple(Texture(digit if digit < FAR_BIT else 0) for digit in digits)
        seen = tuple(Texture(max(0, digit - FAR_BIT)) for digit in digits)
        return cls(textures, seen, bool(get_night_flag(observation)))

    def to_observation(self) -> int:
        """Validate and pack the fields. An entry of `seen` behind an occupied cell is ignored."""
        for name, values in (("textures", self.textures), ("seen", self.seen)):
            if len(values) != 6 or not all(value in list(CELL_SPECS) for value in values):
                legend = ", ".join(
                    f"{texture.value} ({texture.name.lower()})" for texture in CELL_SPECS
                )
                raise InputError(
                    f"{name} must be six textures, each one of {legend}; got {quote_value(values)}."
                )
        observation = NIGHT_BIT if self.night else 0
        for sensor, (adjacent, far) in enumerate(zip(self.textures, self.seen, strict=True)):
            digit = FAR_BIT + far if far and not adjacent else adjacent
            observation += int(digit) << BITS_PER_SENSOR * sensor
        return observation
