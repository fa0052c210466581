import io
import sys

import numpy as np
import pytest

import smarts.envs
from smarts import Params, Texture, World
from smarts.envs import render_ansi, render_rgb


@pytest.fixture
def world():
    world = World(Params(width=4, height=4, critters=0, plants=0, rocks=0), seed=0)
    world.paint([(0, 1)], Texture.PLANT)
    world.paint([(1, 3)], Texture.ROCK)
    world.add_critter((2, 2), heading=1)
    world.add_critter((3, 0), heading=3)
    world.add_critter((0, 0)).remove()
    return world


def crop_cell(frame, row, column):
    """Return the pixels of a cell in the frame of a 4 × 4 world."""
    height = len(frame) // 4
    width = render_rgb.MAX_CELL_PIXELS
    left = column * width + row % 2 * width // 2
    return frame[row * height : (row + 1) * height, left : left + width]


def find_pixels(pixels, colour):
    return np.argwhere((pixels == colour).all(axis=-1))


def test_a_world_as_text(world):
    assert (
        render_ansi.render_world(world, agent_index=0) == ". * . .\n . . . #\n. . ⇘ .\n ← . . .\n"
    )


def test_each_sprite_is_drawn_only_in_its_cell(world):
    frame = render_rgb.render_world(world, agent_index=0)
    for colour, cells in [
        (render_rgb.PLANT, [(0, 1)]),
        (render_rgb.ROCK, [(1, 3)]),
        (render_rgb.GOLD, [(2, 2)]),
        (render_rgb.CRITTER_COLOURS["red"], [(2, 2), (3, 0)]),
    ]:
        assert [
            cell for cell in np.ndindex(4, 4) if len(find_pixels(crop_cell(frame, *cell), colour))
        ] == cells


@pytest.mark.parametrize("heading", range(6))
def test_a_critter_points_at_the_cell_ahead(world, heading):
    world.critters[0].turn_to(heading)
    cell = crop_cell(render_rgb.render_world(world), 2, 2)
    offsets = (
        find_pixels(cell, render_rgb.CRITTER_COLOURS["red"]) + 0.5 - np.array(cell.shape[:2]) / 2
    )
    extents = [
        (offsets @ (np.sin(angle), np.cos(angle))).max() for angle in np.arange(6) * np.pi / 3
    ]
    assert np.argmax(extents) == heading


def test_berries_and_night_are_shown():
    params = Params(width=4, height=4, critters=0, plants=0, rocks=0, day_length=2)
    world = World(params, seed=0)
    world.paint([(1, 1)], Texture.BERRY)
    world.add_critter((3, 3))
    for time, ground in (("day", render_rgb.GROUND), ("night", render_rgb.NIGHT_GROUND)):
        lines = render_ansi.render_world(world).splitlines()
        frame = render_rgb.render_world(world)
        assert (lines[1], lines[4:]) == (" . % . .", [time])
        cells = [
            cell
            for cell in np.ndindex(4, 4)
            if len(find_pixels(crop_cell(frame, *cell), render_rgb.BERRY))
        ]
        assert cells == [(1, 1)]
        assert tuple(crop_cell(frame, 0, 0)[12, 14]) == ground
        for _ in range(2):
            world.critters[0].drive(6)
            world.step()


def test_optional_inputs_have_their_documented_indices():
    env = smarts.envs.CritterEnv(critters=1, plants=0, rocks=0, berries=1, day_length=1, sight=3)
    env.reset(seed=0)
    env.world.paint(np.ndindex(20, 20), Texture.EMPTY)
    env.world.critters[0].move_to((4, 4))
    env.world.critters[0].turn_to(0)
    env.world.paint([(4, 3), (4, 7)], Texture.BERRY)
    inputs = env.step(6)[0]
    behind = 25 + 3
    night = 25 + 6 + 1
    far_ahead = 25 + 6 + 2 + 3
    assert env.observation_space.shape == inputs.shape == (25 + 6 + 2 + 24,)
    assert np.flatnonzero(inputs).tolist() == [0, 4, 8, 16, 20, 24, behind, night, far_ahead]


def test_a_large_world_has_smaller_cells():
    env = smarts.envs.CritterEnv(width=500, height=4, render_mode="rgb_array")
    env.reset()
    assert env.render().shape == (12, 2002, 3)


def test_a_maze_shows_the_agent_where_it_is():
    ansi_env, rgb_env = (
        smarts.envs.MazeEnv("mango", render_mode=mode) for mode in ("ansi", "rgb_array")
    )
    for env in (ansi_env, rgb_env):
        env.reset()
        env.step(1)
    assert ansi_env.render() == "H . S @ $\n"
    half = render_rgb.MAX_CELL_PIXELS // 2
    centres = [tuple(pixel) for pixel in rgb_env.render()[half, half :: 2 * half]]
    ground = render_rgb.GROUND
    agent = render_rgb.CRITTER_COLOURS["blue"]
    assert centres == [render_rgb.HOLE, ground, ground, agent, render_rgb.GOLD]


def test_human_rendering_writes_utf_8_to_a_cp1252_pipe(monkeypatch):
    pytest.importorskip("pettingzoo")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    pipe = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "cp1252"))
    smarts.envs.env(render_mode="human").reset(seed=1)
    sys.stdout.flush()
    assert sum(map(pipe.getvalue().decode().count, "→↘↙←↖↗")) == 10
