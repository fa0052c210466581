"""Renders worlds and mazes as pixel arrays, for the render mode `rgb_array`.

Each cell type is drawn once, as a cached sprite. A frame is assembled by indexing the sprites.
"""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from smarts._jit import Integers
from smarts.simulation.base import Cell
from smarts.tasks.critters.cell_types import Texture
from smarts.tasks.critters.params import COLOURS
from smarts.tasks.critters.world import World
from smarts.tasks.maze.layout import Plan, Tile

type Pixels = NDArray[np.uint8]  # [..., y, x, RGB]
type Colour = tuple[int, int, int]
type Polygon = list[tuple[float, float]]  # (x, y) from a cell's centre in cell widths; y is down
type Layer = tuple[Polygon, Colour]

GROUND = (251, 250, 243)
GRID_LINE = (227, 224, 208)
NIGHT_GROUND = (198, 203, 221)
NIGHT_GRID_LINE = (180, 184, 194)
PLANT = (53, 163, 102)
ROCK = (134, 141, 154)
BERRY = (75, 29, 110)
WALL = (93, 102, 117)
HOLE = (28, 36, 48)
GOLD = (247, 201, 72)
CRITTER_COLOURS = {
    "red": (214, 67, 43),
    "blue": (36, 99, 201),
    "orange": (194, 111, 0),
    "purple": (132, 70, 199),
    "teal": (11, 135, 145),
    "pink": (204, 61, 139),
    "brown": (134, 89, 45),
    "grey": (88, 97, 112),
}
REWARD_COLOURS = (CRITTER_COLOURS["red"], ROCK, PLANT)  # negative, zero, positive

MAX_CELL_PIXELS = 28
MAX_FRAME_PIXELS = 2048  # cells shrink, down to 2 pixels, to keep each side within about this
SUPERSAMPLING = 8  # `ImageDraw` does not antialias, so sprites are drawn this many times larger
ROW_HEIGHT = math.sqrt(3) / 2  # of hexagons of width 1

# The maze sprites are those of `Tile`, then these. Custom cells have 3 shapes in 3 colours.
START_SPRITE, JUMP_TARGET_SPRITE, FIRST_CUSTOM_SPRITE = range(len(Tile), len(Tile) + 3)
MAZE_SPRITE_COUNT = FIRST_CUSTOM_SPRITE + 3 * len(REWARD_COLOURS)


def render_world(world: World, agent_index: int | None = None) -> Pixels:
    """Return a frame of `world`, with critter `agent_index` on a gold disc."""
    bodies = world.state.bodies
    group_colours = np.array([COLOURS.index(group.colour or "red") for group in world.groups])
    styles = 2 * group_colours[bodies["group"]] + (np.arange(len(bodies)) == agent_index)
    critter_sprites = len(Texture) + 6 * styles + bodies["heading"]
    is_alive = bodies["alive"]
    sprite_indices = world.cells.astype(np.intp)
    sprite_indices[bodies["row"][is_alive], bodies["column"][is_alive]] = critter_sprites[is_alive]

    size = _compute_cell_size(sprite_indices)
    rows = _assemble_rows(_build_world_sprites(size, world.night), sprite_indices)
    ground = NIGHT_GROUND if world.night else GROUND
    frame = np.full((*rows.shape[:2], rows.shape[2] + size // 2, 3), ground, np.uint8)
    frame[0::2, :, : -size // 2] = rows[0::2]
    frame[1::2, :, size // 2 :] = rows[1::2]
    return frame.reshape(-1, *frame.shape[2:])


def render_maze(plan: Plan, agent_cell: Cell) -> Pixels:
    sprite_indices = plan.tiles.astype(np.intp)
    sprite_indices[plan.marks != ""] = JUMP_TARGET_SPRITE
    for symbol, (reward, is_terminal, jump) in plan.used_custom_cells.items():
        if reward is not None or is_terminal or jump:
            shape_index = 1 if is_terminal else 2 if jump else 0
            colour_index = int(np.sign(reward or 0)) + 1
            sprite_index = FIRST_CUSTOM_SPRITE + len(REWARD_COLOURS) * shape_index + colour_index
            sprite_indices[plan.marks == symbol] = sprite_index
    sprite_indices[plan.start] = START_SPRITE
    sprite_indices[agent_cell] += MAZE_SPRITE_COUNT
    size = _compute_cell_size(sprite_indices)
    rows = _assemble_rows(_build_maze_sprites(size), sprite_indices)
    frame = rows.reshape(-1, *rows.shape[2:])
    _draw_thin_walls(frame, plan.thin_walls[..., 0], size)
    _draw_thin_walls(frame.swapaxes(0, 1), plan.thin_walls[..., 1].T, size)
    return frame


def _draw_thin_walls(frame: Pixels, has_right_wall: NDArray[np.bool_], size: int) -> None:
    walls = has_right_wall[:, :-1].repeat(size, axis=0)
    for offset in range(-max(1, size // 14), size // 14):
        frame[:, size + offset :: size][:, : walls.shape[1]][walls] = WALL


def _compute_cell_size(sprite_indices: Integers) -> int:
    """Return a cell's width in pixels. It is even, so that a row can shift by half a cell."""
    size = min(MAX_CELL_PIXELS, MAX_FRAME_PIXELS // int(max(sprite_indices.shape)))
    return 2 * max(1, size // 2)


def _assemble_rows(sprites: Pixels, sprite_indices: Integers) -> Pixels:
    """Return the pixels of each row of cells, as [row, y, x, RGB]."""
    cells = sprites[sprite_indices]
    return cells.swapaxes(1, 2).reshape(len(sprite_indices), sprites.shape[1], -1, 3)


@cache
def _build_world_sprites(size: int, night: bool) -> Pixels:
    """Return a sprite for each `Texture`, then for each [colour, is the agent, heading]."""
    ground = NIGHT_GROUND if night else GROUND
    grid_line = NIGHT_GRID_LINE if night else GRID_LINE
    background = [
        (_make_regular_polygon(6, 0.525), grid_line),
        (_make_regular_polygon(6, 0.475), ground),
    ]
    angles = np.linspace(0, 2 * math.pi, 60, endpoint=False)
    radii = 0.26 + 0.1 * np.cos(5 * angles)
    leaves = list(zip(radii * np.sin(angles), -radii * np.cos(angles), strict=True))
    right_of_rock = [(0.18, -0.28), (0.34, -0.12), (0.34, 0.28)]
    rock = right_of_rock + [(-x, y) for x, y in reversed(right_of_rock)]
    berry_centres = [(-0.175, -0.12), (0.175, -0.12), (0, 0.185)]
    texture_layers = {
        Texture.PLANT: [(leaves, PLANT)],
        Texture.ROCK: [(rock, ROCK)],
        Texture.BERRY: [(_make_circle(0.16, x, y), BERRY) for x, y in berry_centres],
    }
    sprites = [background + texture_layers.get(texture, []) for texture in Texture]
    dart = [(0.48, 0), (-0.28, 0.244), (-0.16, 0), (-0.28, -0.244)]
    darts = [_rotate_polygon(dart, heading * math.pi / 3) for heading in range(6)]
    for colour in COLOURS:
        for highlight in ([], [(_make_circle(0.43), GOLD)]):
            sprites += [
                [*background, *highlight, (shape, CRITTER_COLOURS[colour])] for shape in darts
            ]
    return _draw_sprites(sprites, size, round(size * ROW_HEIGHT), ground)


@cache
def _build_maze_sprites(size: int) -> Pixels:
    """Return the `MAZE_SPRITE_COUNT` cell sprites, then the same with the agent on top."""
    red, blue, purple = (CRITTER_COLOURS[name] for name in ("red", "blue", "purple"))
    background = [(_make_square(0.5), GRID_LINE), (_make_square(0.47), GROUND)]
    stripes = [
        ([(x + 0.5, -0.5), (x + 0.6, -0.5), (x - 0.4, 0.5), (x - 0.5, 0.5)], red)
        for x in np.arange(-1, 1, 0.25).tolist()
    ]
    layers_by_index: dict[int, list[Layer]] = {
        Tile.FLOOR: [],
        Tile.WALL: [(_make_square(0.5), WALL)],
        Tile.CLIFF: stripes,
        Tile.GOAL: [(_make_circle(0.42), GOLD)],
        Tile.HOLE: [(_make_circle(0.42), HOLE)],
        START_SPRITE: [(_make_circle(0.42), blue), (_make_circle(0.34), GROUND)],
        JUMP_TARGET_SPRITE: [(_make_diamond(0.45), purple), (_make_diamond(0.35), GROUND)],
    }
    cell_layers = [layers_by_index[index] for index in range(FIRST_CUSTOM_SPRITE)]
    for shape in _make_circle(0.34), _make_square(0.38), _make_diamond(0.47):  # reward, end, jump
        cell_layers += [[(shape, colour)] for colour in REWARD_COLOURS]
    sprites = [background + layers for layers in cell_layers]
    sprites += [[*layers, (_make_circle(0.28), blue)] for layers in sprites]
    return _draw_sprites(sprites, size, size, GROUND)


def _make_circle(radius: float, x: float = 0, y: float = 0) -> Polygon:
    return [(x + dx, y + dy) for dx, dy in _make_regular_polygon(32, radius)]


def _make_square(half_width: float) -> Polygon:
    return _make_regular_polygon(4, half_width)


def _make_diamond(radius: float) -> Polygon:
    return [(radius, 0), (0, radius), (-radius, 0), (0, -radius)]


def _make_regular_polygon(side_count: int, apothem: float) -> Polygon:
    """Return a regular polygon with a vertical side at x = `apothem`."""
    radius = apothem / math.cos(math.pi / side_count)
    angles = [(2 * index + 1) * math.pi / side_count for index in range(side_count)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def _rotate_polygon(polygon: Polygon, angle: float) -> Polygon:
    """Return `polygon` rotated clockwise by `angle` radians."""
    cos, sin = math.cos(angle), math.sin(angle)
    return [(x * cos - y * sin, x * sin + y * cos) for x, y in polygon]


def _draw_sprites(
    sprites: Iterable[list[Layer]], width: int, height: int, ground: Colour
) -> Pixels:
    """Draw each list of layers, bottom first, on `ground`. Return [sprite, y, x, RGB]."""
    scale = SUPERSAMPLING * width
    centre_x, centre_y = scale / 2, SUPERSAMPLING * height / 2
    images = []
    for layers in sprites:
        image = Image.new("RGB", (scale, SUPERSAMPLING * height), ground)
        draw = ImageDraw.Draw(image)
        for polygon, colour in layers:
            draw.polygon([(centre_x + scale * x, centre_y + scale * y) for x, y in polygon], colour)
        images.append(np.asarray(image.reduce(SUPERSAMPLING)))
    return np.array(images)
