"""Checks that reject an image that would be parsed with the wrong cell size.

A fine enough grid fits any image, down to one cell per pixel. So the fitted lattice is compared
with the image's bands: the strips between consecutive edges along one axis.
"""

import numpy as np

from smarts._jit import Floats
from smarts.errors import InputError
from smarts.tasks.maze.parsers.grid import Mask
from smarts.tasks.maze.parsers.grid_detection import Lattice, find_edges


def check_grid_lines(dark: Mask) -> None:
    """Raise InputError if thin lines of either colour cross the whole picture."""
    for is_line in (dark, ~dark):
        widths: list[int] = []
        gaps: list[int] = []
        for axis in (0, 1):
            is_full = is_line.all(axis=axis)
            runs = np.diff(np.flatnonzero(is_full[1:] != is_full[:-1])).tolist()
            widths += runs[int(is_full[0]) :: 2]
            gaps += runs[int(not is_full[0]) :: 2]
        if len(widths) > 3 and 2 * np.median(widths) <= min(gaps):
            raise InputError(
                "The picture has grid lines, which cannot be told from walls or corridors. "
                "Save it without them."
            )


def check_scale(dark: Mask, lattice: Lattice | None) -> None:
    """Raise InputError if the bands imply larger cells. `lattice=None` is one cell per pixel."""
    y_edges, x_edges = find_edges(dark)
    if not lattice and np.diff(dark).any(axis=0).sum() > 5 * len(x_edges):
        return  # the edges are not upright, so there are no bands to measure
    bands = [np.diff(x_edges), np.diff(y_edges)]
    if lattice:
        spans = [
            _count_cells(x_edges, lattice.x_bounds, lattice.has_thin_walls),
            _count_cells(y_edges, lattice.y_bounds, lattice.has_thin_walls),
        ]
    else:
        spans = bands
    # Whole pixels can add up to any band, and so can small cells that fit only roughly.
    is_exact = lattice and not any(
        (bounds % 1).any() for bounds in (lattice.x_bounds, lattice.y_bounds)
    )
    if is_exact:
        is_stretched = any(map(_has_common_factor, spans))
    else:
        is_stretched = any(len(axis) > 1 and axis.min() > 1 for axis in spans)
    # Cropping changes only the two outer bands of each axis.
    is_cropped = all(_has_common_factor(axis[1:-1]) for axis in spans)
    width, height = map(_estimate_cell_size, bands)
    if _has_thin_walls([axis[1:-1] for axis in bands]):
        pitch = lattice.x_bounds[2] if lattice and lattice.has_thin_walls else 0
        is_cropped |= min(width, height) > 1.5 * pitch
    if not (is_stretched or is_cropped):
        return
    if abs(width - height) > max(1, 0.1 * width):
        raise InputError(
            f"The picture looks stretched: its cells are about {width:.0f} × {height:.0f} pixels, "
            "and must be square. Save it in its original proportions."
        )
    raise InputError(
        f"The picture looks cropped or resized: its cells are about {width:.0f} pixels wide, "
        "but do not fill it evenly. Save the whole maze at its original size."
    )


def _count_cells(edges: Floats, bounds: Floats, is_thin: bool) -> Floats:
    """Return the number of cells in each band. A thin wall's two edges count as one."""
    indices = np.searchsorted((bounds[1:] + bounds[:-1]) / 2, edges)
    return np.diff(np.unique(indices // 2 if is_thin else indices)).astype(float)


def _has_common_factor(spans: Floats) -> bool:
    return len(spans) > 1 and bool(np.gcd.reduce(spans.round().astype(int)) > 1)


def _has_thin_walls(bands: list[Floats]) -> bool:
    """Return True if both axes alternate, with enough walls and cells to rule out chance."""
    if min(map(len, bands)) < 3 or not all(map(_is_alternating, bands)):
        return False
    wall_count = sum(np.count_nonzero(axis <= axis.min() + 1.5) for axis in bands)
    return bool(wall_count >= 3 and wall_count > 0.28 * sum(map(len, bands)))


def _is_alternating(bands: Floats) -> bool:
    """Return True if `bands` are thin walls between wider cells, most of which have one width."""
    is_wall = bands <= bands.min() + 1.5
    cells = bands[~is_wall]
    if not len(cells) or (is_wall[1:] & is_wall[:-1]).any():
        return False
    is_wider = cells.min() >= bands[is_wall].max() + 2
    return bool(is_wider and np.percentile(cells, 60) <= cells.min() + 1.5)


def _estimate_cell_size(bands: Floats) -> float:
    inner = bands[1:-1] if len(bands) > 3 else bands
    if _is_alternating(inner):
        inner = inner[inner > inner.min() + 1.5]
    return float(inner.min())
