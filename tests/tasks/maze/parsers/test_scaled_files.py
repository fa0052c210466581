"""Mazes that were scaled when they were written to a file."""

import numpy as np
import pytest
from PIL import Image

from smarts import InputError, Maze, Tile, labyrinth

PLAN = labyrinth(21, 21, seed=3)
ENDPOINTS = {"start": (1, 1), "goal": (19, 19)}


def write_scaled_image(path, scale):
    image = Image.fromarray(np.where(PLAN.tiles == Tile.WALL, 0, 255).astype(np.uint8))
    image.resize([round(21 * scale)] * 2, Image.Resampling.NEAREST).save(path)
    return path


@pytest.mark.parametrize("scale", [1, 2, 2.5, 3.5, 7.3])
def test_squares_of_any_size_are_cells(tmp_path, scale):
    assert np.array_equal(
        Maze.load(write_scaled_image(tmp_path / "a.png", scale), **ENDPOINTS).plan.tiles, PLAN.tiles
    )


@pytest.mark.parametrize("scale", [1.25, 1.5, 1.8])
def test_cells_of_one_or_two_pixels_are_rejected(tmp_path, scale):
    with pytest.raises(InputError, match="one or two pixels"):
        Maze.load(write_scaled_image(tmp_path / "a.png", scale), **ENDPOINTS)


def test_two_blocks_are_one_cell():
    text = PLAN.to_compact_text().translate(
        str.maketrans({"#": "██", ".": "  ", "S": "S ", "$": " G"})
    )
    assert np.array_equal(Maze.from_text(text).plan.tiles, PLAN.tiles)
