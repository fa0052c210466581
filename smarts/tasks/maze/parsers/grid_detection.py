"""Detection of the regular lattice on which an image's black and white regions lie."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smarts._jit import Floats
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS
from smarts.tasks.maze.parsers.grid import Mask


class Lattice(NamedTuple):
    y_bounds: Floats  # the bounds of its bands, in pixels
    x_bounds: Floats
    dark: Mask  # [y band, x band]
    has_thin_walls: bool  # the bands alternate between walls and cells


def fit_lattice(dark: Mask) -> Lattice | None:
    """Return the coarsest lattice that fits `dark`, or None if only the pixel grid does."""
    wall_runs = _measure_runs(dark)
    wall_width = float(np.percentile(wall_runs, 15, method="lower"))
    min_run_width = _measure_finest_run(dark)
    y_edges, x_edges = find_edges(dark)
    # Runs are whole pixels, but a wall in a scaled image need not be.
    tolerance = 1 if wall_width > 1 else 0
    wall_width = float(wall_runs[np.abs(wall_runs - wall_width) <= tolerance].mean())
    for thickness in (wall_width, 0.0):
        has_thin_walls = bool(thickness)
        y_candidates = list(_iter_fitting_pitches(y_edges, thickness, min_run_width))
        for x_pitch, x_bounds in _iter_fitting_pitches(x_edges, thickness, min_run_width):
            for y_pitch, y_bounds in y_candidates:
                if abs(y_pitch - x_pitch) >= 0.1 * x_pitch:
                    continue  # the cells are not square
                regions = _classify_regions(dark, y_bounds, x_bounds, has_thin_walls)
                if regions is not None:
                    return Lattice(y_bounds, x_bounds, regions, has_thin_walls)
    return None


def find_edges(dark: Mask) -> tuple[Floats, Floats]:
    """Return the y and the x coordinates of the edges between black and white, with both ends."""
    min_run_width = _measure_finest_run(dark)
    return _find_x_edges(dark.T, min_run_width), _find_x_edges(dark, min_run_width)


def _measure_finest_run(dark: Mask) -> float:
    """Return the width of the narrowest wall or gap in pixels, ignoring noise."""
    wall_width = np.percentile(_measure_runs(dark), 15, method="lower")
    return float(min(wall_width, np.percentile(_measure_runs(~dark), 5, method="lower")))


def _measure_runs(mask: Mask) -> Floats:
    """Return the lengths of the runs of True in a sample of the rows and columns of `mask`."""
    lengths = []
    for oriented_mask in (mask, mask.T):
        boundaries = np.flatnonzero(
            np.diff(np.pad(oriented_mask[:: len(oriented_mask) // 200 + 1], ((0, 0), (1, 1))))
        )
        lengths.append(boundaries[1::2] - boundaries[::2])
    runs = np.concatenate(lengths).astype(float)
    return runs if len(runs) else np.ones(1)  # the sampled lines missed every run


def _find_x_edges(dark: Mask, min_run_width: float) -> Floats:
    """Return the x coordinates of the edges, and both ends. A blurred edge counts once."""
    counts = (dark[:, 1:] != dark[:, :-1]).sum(axis=0)
    columns = np.flatnonzero(counts >= max(1, min_run_width / 2))
    groups = np.cumsum(np.diff(columns, prepend=-9) > (min_run_width >= 3)) - 1
    weights = counts[columns]
    inner_edges = np.bincount(groups, weights * (columns + 1)) / np.bincount(groups, weights)
    return np.array([0, *inner_edges, dark.shape[1]], float)


def _iter_fitting_pitches(
    edges: Floats, wall_width: float, min_run_width: float
) -> Iterator[tuple[float, Floats]]:
    """Yield the first few pitches that have a bound at each of `edges`, with their bounds."""
    length = edges[-1] - wall_width
    yield_count = 0
    for cell_count in range(2 if wall_width else 1, MAX_MAZE_SIDE_CELLS + 3):
        pitch = length / cell_count
        # Fractional scaling gives squares that differ by a pixel, which are not thin walls.
        if (
            pitch
            < (
                max(2.4 * wall_width, 2 * wall_width + 1.5)
                if wall_width
                else max(2, min_run_width / 4)
            )
            or yield_count > 5
        ):
            return
        bounds = np.arange(cell_count + 1) * pitch
        bounds = np.add.outer(bounds, [0, wall_width]).ravel() if wall_width else bounds
        if len(bounds) < len(edges):
            continue
        nearest = np.searchsorted((bounds[1:] + bounds[:-1]) / 2, edges)
        tolerance = min(1.6, 0.2 * (pitch - wall_width)) if wall_width else min(1.6, 0.25 * pitch)
        tolerance = tolerance if wall_width or min_run_width > 1 else 0.01
        error = np.abs(bounds[nearest] - edges).max()
        if error <= tolerance and (
            np.diff(nearest).all() or (wall_width and pitch > 8 * wall_width)
        ):
            if not wall_width and _has_better_count(edges, cell_count, error):
                continue
            if wall_width and np.diff(nearest).all():
                bounds[nearest] = edges
                if np.diff(bounds)[1::2].min() <= np.diff(bounds)[::2].max():
                    continue  # a wall is as wide as a cell, so it is not a thin wall
            yield_count += 1
            yield pitch, bounds


def _has_better_count(edges: Floats, count: int, error: float) -> bool:
    """Return True if slightly more than `count` cells fit `edges` with under half the `error`."""
    pitches = edges[-1] / np.arange(count + 1, count + min(count // 5, 4) + 1)[:, np.newaxis]
    errors = np.abs(edges - pitches * np.round(edges / pitches)).max(axis=1)
    return bool((errors < error / 2).any())


def _classify_regions(
    dark: Mask, y_bounds: Floats, x_bounds: Floats, has_thin_walls: bool
) -> Mask | None:
    """Return which lattice regions are black, or None if any is partly black."""
    samples = dark
    for axis, bounds in enumerate((y_bounds, x_bounds)):
        widths = np.diff(bounds)
        points = bounds[:-1, np.newaxis] + np.outer(widths, (0.3, 0.5, 0.7))
        samples = samples.take(np.clip(points.astype(int), 0, dark.shape[axis] - 1).ravel(), axis)
    means = samples.reshape(len(y_bounds) - 1, 3, len(x_bounds) - 1, 3).mean(axis=(1, 3))
    is_mixed = (means > 0.34) & (means < 0.66)
    if has_thin_walls:
        is_mixed[::2, ::2] = False  # the corners do not matter
        if means[1::2, 1::2].mean() > 0.5 or min(means[0].mean(), means[:, 0].mean()) < 0.5:
            return None
    return None if is_mixed.any() else np.asarray(means > 0.5)
