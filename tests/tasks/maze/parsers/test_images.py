"""Mazes in images, each drawn here from a known maze."""

import io
import random
import re
import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from smarts import InputError, Maze, Tile
from smarts.tasks.maze.generator import labyrinth
from smarts.tasks.maze.loader import import_scenario
from smarts.tasks.maze.parsers.image import parse_image_grid

WALLS = labyrinth(21, 15, 4).tiles == Tile.WALL
WALLS[0, 1] = WALLS[-1, -2] = False


def draw_maze(wall=1, cell=1, margin=0):
    sizes = [np.resize([wall, cell], length) for length in WALLS.shape]
    pixels = (~WALLS).repeat(sizes[0], axis=0).repeat(sizes[1], axis=1)
    return ImageOps.expand(Image.fromarray(pixels).convert("RGB"), margin, "white")


def encode_image(image, image_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def scale_image(image, factor, method=Image.Resampling.BILINEAR):
    return image.resize((round(image.width * factor), round(image.height * factor)), method)


def draw_grid_lines(image, pitch, colour):
    drawing = ImageDraw.Draw(image)
    for offset in range(0, max(image.size), pitch):
        drawing.line((offset, 0, offset, image.height), colour)
        drawing.line((0, offset, image.width, offset), colour)
    return image


def encode_16_bit_png(samples, colour_type, transparent=None):
    """Return a PNG of `samples[y, x, channel]`. Pillow cannot write 16-bit colour."""
    height, width = samples.shape[:2]
    scanlines = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 16, colour_type, 0, 0, 0)]
    if transparent:
        chunks.append(b"tRNS" + np.array(transparent, ">u2").tobytes())
    chunks += [b"IDAT" + zlib.compress(scanlines), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@pytest.mark.parametrize(
    "data",
    [
        *(encode_image(draw_maze(), image_format) for image_format in ("PNG", "GIF", "BMP", "PPM")),
        encode_image(draw_maze(), "JPEG"),
        encode_image(draw_maze(2, 2).convert("1")),
        encode_image(draw_maze(10, 10, 7), "JPEG"),
        encode_image(scale_image(draw_maze(), 7.3, Image.Resampling.NEAREST)),
        encode_image(scale_image(draw_maze(10, 10, 20), 1.37)),
    ],
    ids=lambda data: f"{len(data)} bytes",
)
def test_squares_of_any_size(data, tmp_path):
    path = tmp_path / "maze.dat"
    path.write_bytes(data)
    plan = Maze.load(path).plan
    assert np.array_equal(plan.tiles == Tile.WALL, WALLS)
    assert (plan.start, plan.tiles[-1, -2]) == ((0, 1), Tile.GOAL)


@pytest.mark.parametrize("image_format", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    ("wall", "cell", "factor"), [(1, 9, 1), (2, 14, 1), (4, 8, 1), (2, 14, 1.45), (6, 30, 0.61)]
)
def test_thin_walls(wall, cell, factor, image_format):
    plan = import_scenario(
        encode_image(scale_image(draw_maze(wall, cell, 11), factor), image_format)
    ).plan
    assert np.array_equal(plan.thin_walls[:, :-1, 0], WALLS[1::2, 2:-1:2])
    assert np.array_equal(plan.thin_walls[:-1, :, 1], WALLS[2:-1:2, 1::2])
    assert (plan.start, plan.tiles[-1, -1]) == ((0, 0), Tile.GOAL)


def test_transparent_is_white_and_colours_need_a_legend():
    transparent_image = Image.new("RGBA", (21, 15))
    transparent_image.putalpha(ImageOps.invert(draw_maze().convert("L")))
    assert np.array_equal(
        import_scenario(encode_image(transparent_image)).plan.tiles == Tile.WALL, WALLS
    )
    image = draw_maze(2, 14)
    drawing = ImageDraw.Draw(image)
    drawing.ellipse((21, 21, 29, 29), "green")
    drawing.ellipse((53, 37, 61, 45), "red")
    with pytest.raises(InputError, match='--legend "red=MEANING,green=MEANING" '):
        import_scenario(encode_image(image))
    plan = import_scenario(encode_image(image), "green=start,red=goal").plan
    assert (plan.start, plan.tiles[2, 3]) == ((1, 1), Tile.GOAL)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (encode_image(Image.new("1", (5000, 10))), "5,000 × 10 pixels, and the limit is 4,096"),
        (b"P4 90000 90000 ", "limit of 4,096"),
        (encode_image(draw_maze(9, 9))[:120], "damaged"),
        (encode_image(Image.new("L", (9, 9))), "one shade"),
        (encode_image(Image.linear_gradient("L")), "black and white"),
        (encode_image(draw_maze(3, 20, 60).rotate(9, fillcolor="white")), "No grid"),
        (encode_image(draw_maze(12, 12).resize((378, 180), 0)), "stretched: .* 18 × 12 pixels"),
        (encode_image(draw_maze(8, 8).crop((2, 1, 166, 118))), "cropped .* 8 pixels"),
        (encode_image(draw_grid_lines(draw_maze(12, 12), 12, "black")), "has grid lines"),
        (encode_image(draw_maze(), "TIFF"), "TIFF.*PNG"),
        (b"%PDF-1.4", "PDF"),
        (b"\x01\x00\x08", "neither"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_error_message_names_the_cause(data, message, tmp_path):
    path = tmp_path / "maze.png"
    path.write_bytes(data)
    with pytest.raises(InputError, match=message):
        Maze.load(path)


@pytest.mark.parametrize(
    ("colour_type", "wall", "floor", "transparent"),
    [
        (0, [9000], [0], [0]),
        (0, [0], [3000], [3000]),
        (2, [9000] * 3, [0] * 3, [0] * 3),
        (2, [0] * 3, [3000] * 3, [3000] * 3),
        (4, [0, 0xFFFF], [0, 0], None),
        (6, [0, 0, 0, 0xFFFF], [0, 0, 0, 0], None),
    ],
)
def test_a_16_bit_png_keeps_its_transparency(colour_type, wall, floor, transparent):
    samples = np.where(WALLS[..., np.newaxis], wall, floor)
    plan = import_scenario(encode_16_bit_png(samples, colour_type, transparent)).plan
    assert np.array_equal(plan.tiles == Tile.WALL, WALLS)


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "WEBP"])
@pytest.mark.parametrize(
    "metadata",
    [
        {"exif": b"Exif\0\0not a TIFF header"},
        {"exif": b"Exif\0\0II*\0\xff\xff\xff\x7f"},
        {"exif": b"Exif\0\0II"},
        {"icc_profile": bytes(3_000_000)},
    ],
)
def test_invalid_or_large_metadata_is_ignored(image_format, metadata):
    plan = import_scenario(encode_image(draw_maze(8, 8), image_format, **metadata)).plan
    assert np.array_equal(plan.tiles == Tile.WALL, WALLS)


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6  # the viewer turns the picture clockwise
    data = encode_image(draw_maze(8, 8).transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)
    assert np.array_equal(import_scenario(data).plan.tiles == Tile.WALL, WALLS)


def distort_image(image, distortion, pitch, rng):
    if distortion == "stretch":
        size = list(image.size)
        axis = rng.randrange(2)
        size[axis] = round(size[axis] * rng.choice([1.5, 2, rng.uniform(0.7, 3)]))
        return image.resize(size, rng.choice([Image.Resampling.NEAREST, Image.Resampling.BILINEAR]))
    if distortion == "crop":
        return ImageOps.crop(image, tuple(rng.randrange(3) for _ in range(4)))
    if distortion == "grid lines":
        return draw_grid_lines(image, pitch, rng.choice(["black", "grey", "silver", "white"]))
    return image


@pytest.mark.parametrize("style", ["labyrinth", "obstacles", "thin walls"])
@pytest.mark.parametrize("distortion", ["none", "stretch", "crop", "grid lines"])
def test_distorted_image_is_parsed_correctly_or_rejected(style, distortion):
    for seed in range(40):
        rng = random.Random(seed)
        walls = (
            labyrinth(rng.randrange(11, 23, 2), rng.randrange(11, 23, 2), seed).tiles == Tile.WALL
        )
        wall_width = cell_width = pitch = rng.randint(4, 16)
        if style == "obstacles":
            walls = np.random.default_rng(seed).random(walls.shape) < 0.3
        elif style == "thin walls":
            wall_width = rng.randint(2, 4)
            cell_width += wall_width
            pitch = wall_width + cell_width
        heights, widths = (np.resize([wall_width, cell_width], count) for count in walls.shape)
        image = Image.fromarray((~walls).repeat(heights, 0).repeat(widths, 1)).convert("RGB")
        try:
            grid = parse_image_grid(encode_image(distort_image(image, distortion, pitch, rng)))
        except InputError as error:
            assert distortion != "none", seed
            assert re.search("stretched|cropped|grid lines", str(error)), seed  # noqa: PT017
            continue
        if style == "thin walls":
            assert grid.thin_walls is not None, seed
            assert np.array_equal(grid.thin_walls[:, :-1, 0], walls[1::2, 2:-1:2]), seed
            assert np.array_equal(grid.thin_walls[:-1, :, 1], walls[2:-1:2, 1::2]), seed
        else:
            assert np.array_equal(grid.match_symbols(["black"]), walls), seed


def test_corrupt_and_random_images_are_parsed_or_rejected():
    rng = random.Random(1)
    noise_rng = np.random.default_rng(1)
    for _ in range(100):
        data = bytearray(
            encode_image(draw_maze(1, 3), rng.choice(["PNG", "GIF", "BMP", "JPEG", "WEBP"]))
        )
        data[rng.randrange(len(data))] = rng.randrange(256)
        dots = Image.fromarray(noise_rng.random(noise_rng.integers(1, 7, 2)) < rng.random())
        for image_data in (bytes(data), encode_image(scale_image(dots, rng.uniform(1, 5)))):
            with suppress(InputError):
                import_scenario(image_data)
