"""A map of the initial contents of every cell."""

import dataclasses
import re
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from smarts._jit import Integers
from smarts.errors import InputError, quote_value, require_type
from smarts.tasks.critters.cell_types import CELL_SPECS, TEXTURE_BY_COUNT_PARAMETER, Texture
from smarts.tasks.critters.params import MAX_GROUPS, MAX_SIDE, Params
from smarts.tasks.critters.state import State

# A code is an index into `LETTERS`: the textures in order, with one critter code for each group.
FIRST_GROUP_CODE = Texture.CRITTER.value
LETTERS = "".join(spec.letters[0] for spec in CELL_SPECS.values()).replace("C", "12345678")
TEXTURE_BY_CODE = np.array(sorted([*CELL_SPECS, *[Texture.CRITTER] * (MAX_GROUPS - 1)]), np.uint8)
CODE_BY_TEXTURE = TEXTURE_BY_CODE.searchsorted(list(CELL_SPECS)).astype(np.uint8)
SYNONYMS = {
    ord(letter): LETTERS[CODE_BY_TEXTURE[texture]]
    for texture, spec in CELL_SPECS.items()
    for letter in spec.letters
}
LEGEND = (
    ". for empty, P for a plant, B for a berry, R for a rock, "
    "and C or a group's number for a critter"
)


@dataclass(frozen=True, eq=False)
class Layout:
    codes: NDArray[np.uint8]
    headings: tuple[int, ...] = ()  # of the first critters in reading order; the rest are random

    def __post_init__(self) -> None:
        codes = self.codes
        headings = self.headings
        if not (
            isinstance(codes, np.ndarray)
            and codes.dtype.kind in "iu"
            and codes.ndim == 2
            and codes.size
            and 0 <= codes.min() <= codes.max() < len(LETTERS)
        ):
            raise InputError(
                f"A map's codes must be a 2-D array of whole numbers from 0 to {len(LETTERS) - 1}."
            )
        if not isinstance(headings, list | tuple) or not all(
            type(heading) is int and 0 <= heading < 6 for heading in headings
        ):
            raise InputError("headings must be a list of numbers from 0 (east) to 5, clockwise.")
        if len(headings) > np.count_nonzero(TEXTURE_BY_CODE[codes] == Texture.CRITTER):
            raise InputError("There are more headings than there are critters on the map.")
        # A private copy in row-major order, which is how the engine indexes cells.
        object.__setattr__(self, "codes", np.array(codes, np.uint8, order="C"))
        object.__setattr__(self, "headings", tuple(headings))
        self.codes.flags.writeable = False

    @classmethod
    def parse(cls, text: str, headings: object = ()) -> Layout:
        """Parse a map from `text`. Whitespace in a row is ignored, so odd rows may be indented."""
        lines = require_type(text, str).splitlines()
        rows = ["".join(line.split()) for line in lines if line.strip()]
        if len(rows) > MAX_SIDE:
            raise InputError(f"The map has {len(rows):,} rows, and the limit is {MAX_SIDE:,}.")
        rows = [row.translate(SYNONYMS) for row in rows]
        for row_number, row in enumerate(rows, 1):
            if invalid_match := re.search(f"[^{LETTERS}]", row):
                raise InputError(
                    f"Row {row_number} of the map has {quote_value(invalid_match[0])} "
                    f"in cell {invalid_match.end()}. Use {LEGEND}."
                )
            if len(row) != len(rows[0]):
                raise InputError(
                    f"Row {row_number} of the map has {len(row)} cells, "
                    f"but row 1 has {len(rows[0])}."
                )
        if not rows:
            raise InputError(f"The map is empty. Draw it with {LEGEND}.")
        code_table = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
        codes = np.frombuffer("".join(rows).encode().translate(code_table), np.uint8)
        return cls(codes.reshape(len(rows), -1), cast(tuple[int, ...], headings))

    @classmethod
    def from_state(cls, state: State) -> Layout:
        """Return the current map, with each dead critter on its last cell or the next empty one."""
        bodies = state.bodies[~state.bodies["removed"]]
        codes = CODE_BY_TEXTURE[state.grid.cells]
        cell_indices = np.ravel_multi_index((bodies["row"], bodies["column"]), codes.shape)
        dead_indices = np.flatnonzero(~bodies["alive"])
        dead_indices = dead_indices[np.argsort(cell_indices[dead_indices], kind="stable")]
        cell_indices[dead_indices] = _assign_empty_cells(
            np.flatnonzero(codes == Texture.EMPTY), cell_indices[dead_indices]
        )
        codes.flat[cell_indices] = FIRST_GROUP_CODE + bodies["group"]
        return cls(codes, tuple(bodies["heading"][np.argsort(cell_indices)].tolist()))

    def __str__(self) -> str:
        letters = np.array(list(LETTERS))[self.codes].tolist()
        return "".join(
            f"{' ' if index % 2 else ''}{' '.join(row)}\n" for index, row in enumerate(letters)
        )

    def fit_params(self, params: Params) -> Params:
        """Return `params` with the map's size and counts."""
        code_counts = np.bincount(self.codes.ravel(), minlength=len(LETTERS)).tolist()
        group_counts = code_counts[FIRST_GROUP_CODE : FIRST_GROUP_CODE + MAX_GROUPS]
        if any(group_counts[len(params.all_groups) :]):
            last_group_number = np.flatnonzero(group_counts)[-1] + 1
            raise InputError(
                f"The map has a critter of group {last_group_number}, which is not defined."
            )
        groups = [
            group.changed({"count": count})
            for group, count in zip(params.groups, group_counts, strict=False)
        ]
        height, width = self.codes.shape
        map_values = {"width": width, "height": height}
        map_values |= {
            name: code_counts[CODE_BY_TEXTURE[texture]]
            for name, texture in TEXTURE_BY_COUNT_PARAMETER.items()
        }
        try:
            return dataclasses.replace(
                params, **map_values, critters=sum(group_counts), groups=groups
            )
        except InputError as error:
            raise InputError(f"The map does not fit: {error}") from error

    def is_compatible_with(self, params: Params) -> bool:
        try:
            return self.fit_params(params) == params
        except InputError:
            return False


def _assign_empty_cells(empties: Integers, requested: Integers) -> Integers:
    """Return a distinct cell of `empties` for each of `requested`, at or after it if possible.

    Both arguments are flat cell indices in ascending order.
    """
    if len(requested) > len(empties):
        raise InputError(
            f"The map has no room for {len(requested) - len(empties):,} of the critters that died. "
            "Erase some plants or rocks."
        )
    ranks = np.arange(len(requested))
    offsets = np.maximum.accumulate(np.searchsorted(empties, requested) - ranks)
    return empties[np.minimum(offsets, len(empties) - len(requested)) + ranks]
