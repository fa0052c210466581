"""Mazes in black and white images: square cells of any size, or thin walls between cells."""

import io
import warnings
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, PngImagePlugin

from smarts.errors import InputError
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS
from smarts.tasks.maze.parsers.grid import Mask, SymbolGrid
from smarts.tasks.maze.parsers.grid_detection import Lattice, fit_lattice
from smarts.tasks.maze.parsers.scale import check_grid_lines, check_scale
from smarts.tasks.maze.parsers.walls import add_thin_walls

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "PPM")
MAX_SIDE_PIXELS = 4096
COLOURS = ("white", "black", "red", "yellow", "green", "cyan", "blue", "purple")
WHITE, BLACK, RED = range(3)
type Colours = NDArray[np.uint8]  # [y, x]: indices into COLOURS

# Pillow rejects a PNG whose ICC profile or compressed text exceeds this; its default is 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def check_image_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PIXELS:
        raise InputError(
            f"The picture is {width:,} × {height:,} pixels, and the limit is "
            f"{MAX_SIDE_PIXELS:,} × {MAX_SIDE_PIXELS:,}."
        )


def parse_image_grid(data: bytes) -> SymbolGrid:
    image = _decode_image(data)
    uncropped = _classify_colours(image)
    colours = _crop_margin(uncropped)
    dark = colours == BLACK
    check_grid_lines(dark)
    lattice = fit_lattice(dark)
    check_scale(dark, lattice)
    if lattice:
        return _sample_cells(colours, lattice)
    greys = np.asarray(image.convert("L"))[uncropped < RED]
    if max(colours.shape) > MAX_MAZE_SIDE_CELLS + 2 or _is_blurred(greys) or _has_no_detail(dark):
        raise InputError(
            f"No grid of up to {MAX_MAZE_SIDE_CELLS:,} × {MAX_MAZE_SIDE_CELLS:,} cells fits the "
            "picture. Its "
            "walls must be level or upright, evenly spaced, sharp, and with no grid lines, "
            "writing or arrows."
        )
    if _has_periodic_duplicates(colours) or _has_periodic_duplicates(colours.T):
        raise InputError(
            "The picture looks stretched or resized: its cells are one or two pixels wide by "
            "turns. Use it at its original size, or enlarge that by a whole number."
        )
    return SymbolGrid(COLOURS, colours, "picture", extent="the picture")


def _is_blurred(greys: NDArray[np.uint8]) -> bool:
    """Return True if over 2% of `greys` are mid-tones, and those are of several levels."""
    quarter = np.ptp(greys) / 4
    mid_tones = greys[(greys > greys.min() + quarter) & (greys < greys.max() - quarter)]
    return len(mid_tones) > 0.02 * len(greys) and len(np.unique(mid_tones)) > 1


def _has_periodic_duplicates(colours: Colours) -> bool:
    """Return True if rows are duplicated at regular intervals, as by a scale factor below 2."""
    duplicate_rows = np.flatnonzero((colours[1:] == colours[:-1]).all(axis=1))
    gaps = np.diff(duplicate_rows)
    if len(gaps) < 2 or gaps.min() < 2 or np.ptp(gaps) > 1:
        return False
    return bool(max(duplicate_rows[0], len(colours) - 2 - duplicate_rows[-1]) <= gaps.max())


def _decode_image(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=FORMATS)
            check_image_size(*image.size)  # before any are decoded
            return _flatten_image(image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(
            f"The picture is past the limit of {MAX_SIDE_PIXELS:,} × {MAX_SIDE_PIXELS:,} pixels."
        ) from error
    except Exception as error:  # Pillow's decoders raise many exception types
        raise InputError("The picture is damaged, or cut short.") from error


def _flatten_image(image: ImageFile.ImageFile) -> Image.Image:
    """Return the image upright, as 8-bit RGB, with transparent pixels white."""
    transparency = image.info.get("transparency")
    if transparency and image.tile[0].args == "RGB;16B":  # Pillow keeps only the high bytes
        image.info["transparency"] = tuple(level >> 8 for level in transparency)
    image.load()
    with suppress(Exception):  # invalid EXIF raises many types, and does not affect the pixels
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
        levels = np.array(image, np.float32)
        levels[levels == transparency] = 0xFFFF
        levels *= 255 / max(float(levels.max()), 1)
        return Image.fromarray(levels.astype(np.uint8)).convert("RGB")
    background = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(background, image.convert("RGBA")).convert("RGB")


def _classify_colours(image: Image.Image) -> Colours:
    grey = np.asarray(image.convert("L"))
    (red, green, blue) = map(np.asarray, image.split())
    is_saturated = (
        np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue) > 90
    )
    if (
        not (~is_saturated & (grey < 128)).any() or is_saturated.mean() > 0.4
    ):  # the colour is that of the walls or the floor
        is_saturated[:] = False
    grey_levels = grey[~is_saturated]
    low = int(grey_levels.min())
    high = int(grey_levels.max())
    if high - low < 40:
        raise InputError("The picture is all of one shade, so it shows no maze.")
    third = (high - low) / 3
    if ((grey_levels > low + third) & (grey_levels < high - third)).mean() > 0.2:
        raise InputError(
            "The picture has many shades. A maze must be black and white, with no grid lines."
        )
    colours = (grey < (low + high) / 2).astype(np.uint8)
    if is_saturated.any():
        hues = np.asarray(image.convert("HSV").getchannel("H"))[is_saturated]
        colours[is_saturated] = RED + np.round(hues / (255 / 6)).astype(np.uint8) % 6
    return colours


def _crop_margin(colours: Colours) -> Colours:
    """Crop the white margin around an outer wall. Without an outer wall, the margin is floor."""
    dark = colours == BLACK
    dark_rows = np.flatnonzero(dark.any(axis=1))
    dark_columns = np.flatnonzero(dark.any(axis=0))
    box = np.s_[dark_rows[0] : dark_rows[-1] + 1, dark_columns[0] : dark_columns[-1] + 1]
    cropped = dark[box]
    border = np.concatenate([cropped[:2].any(0), cropped[-2:].any(0), *cropped[:, [0, -1]].T])
    return colours[box] if border.mean() > 0.65 and not cropped[1:-1, 1:-1].all() else colours


def _has_no_detail(dark: Mask) -> bool:
    """Return True if almost no gap is one pixel wide, so that a pixel cannot be a cell."""
    narrow_gap_count = (dark[:, :-2] & ~dark[:, 1:-1] & dark[:, 2:]).sum()
    narrow_gap_count += (dark[:-2] & ~dark[1:-1] & dark[2:]).sum()
    return bool(max(dark.shape) > 100 and narrow_gap_count < 0.002 * dark.size)


def _sample_cells(colours: Colours, lattice: Lattice) -> SymbolGrid:
    """Give each cell its majority of black or white, unless its centre pixel is coloured."""
    ys = ((lattice.y_bounds[:-1] + lattice.y_bounds[1:]) / 2).astype(int)
    xs = ((lattice.x_bounds[:-1] + lattice.x_bounds[1:]) / 2).astype(int)
    centre_colours = colours[np.ix_(ys, xs)]
    codes = np.where(centre_colours >= RED, centre_colours, lattice.dark).astype(np.uint8)
    if not lattice.has_thin_walls:
        return SymbolGrid(COLOURS, codes, "picture", extent="the picture")
    grid = SymbolGrid(COLOURS, codes[1::2, 1::2], "picture", extent="the picture")
    return add_thin_walls(grid, lattice.dark[::2, 1::2], lattice.dark[1::2, ::2])
