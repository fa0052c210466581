"""Thin walls drawn between cells: with + - |, micromouse posts, box drawing, or _ and |."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from smarts.errors import InputError, quote_value
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, make_maze_size_error
from smarts.tasks.maze.parsers.grid import NUMBER, Mask, SymbolGrid, check_size, find_true_cells
from smarts.tasks.maze.parsers.header_detection import is_caption
from smarts.tasks.maze.parsers.lines import DASHES, SourceLine
from smarts.tasks.maze.parsers.walls import add_thin_walls

type Canvas = NDArray[np.str_]
BOX_CHARACTER_NAMES = {
    chr(code_point): unicodedata.name(chr(code_point)) for code_point in range(0x2500, 0x2580)
}


def _select_box_characters(*words: str) -> str:
    return "".join(char for char, name in BOX_CHARACTER_NAMES.items() if {*words} & {*name.split()})


DOWN = _select_box_characters("DOWN", "VERTICAL")
UP = _select_box_characters("UP", "VERTICAL")
RIGHT = _select_box_characters("RIGHT", "HORIZONTAL")
LEFT = _select_box_characters("LEFT", "HORIZONTAL")
VERTICAL = f"|{DOWN}{UP}"
HORIZONTAL = f"-={DASHES}{RIGHT}{LEFT}"
_WALL_CHARACTERS = re.escape(f"{HORIZONTAL}{VERTICAL}")
POST_LINE = re.compile(rf"\s*+([+o.*])(?>[-={DASHES} ]|\1|(?<= )[^\s|#](?= ))+\1\s*")
BOX_LINE = re.compile(r"\s*[\u2500-\u257f].*")
UNDERSCORE_LINE = re.compile(r"[ .]*+_[_ .]*+")
MAX_LINE_LENGTH = 8 * MAX_MAZE_SIDE_CELLS


def read_edge_walls(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read a maze of thin walls. Return None for any other format."""
    top_index = next((index for index, line in enumerate(lines) if _is_top_border(line)), None)
    if top_index is None or not all(map(is_caption, lines[:top_index])):
        return None
    frame_indices = [index for index, line in enumerate(lines) if _is_framed(line)]
    body = lines[top_index : frame_indices[-1] + 1]
    trailing_lines = lines[frame_indices[-1] + 1 :]
    if not any(line.raw_text.strip() for line in body[1::2]):  # double-spaced
        body = body[::2]
    if len(body) < 2:
        return None
    if UNDERSCORE_LINE.fullmatch(body[0].raw_text):
        grid = _read_underscore_drawing(body)
    elif BOX_LINE.fullmatch(body[0].raw_text):
        grid = _read_box_drawing(body)
    else:
        grid = _read_post_drawing(body)
    if grid:
        for line in trailing_lines:
            if not is_caption(line):
                raise InputError(f"Line {line.number} is outside the maze's walls. Remove it.")
    return grid


def _is_top_border(line: SourceLine) -> bool:
    text = line.raw_text
    has_posts = POST_LINE.fullmatch(text) and re.search(f"[-={DASHES}]", text)
    return bool(has_posts or BOX_LINE.fullmatch(text) or UNDERSCORE_LINE.fullmatch(text))


def _is_framed(line: SourceLine) -> bool:
    text = line.raw_text.strip()
    return _is_top_border(line) or (
        not is_caption(line) and bool(re.search(f"[+_{_WALL_CHARACTERS}]", text))
    )


def _build_canvas(lines: list[SourceLine]) -> tuple[Canvas, int]:
    """Return the characters as [line, column], and the indent that was removed."""
    rows = [line.symbols for line in lines]
    indent = min(len(row) - len(row.lstrip()) for row in rows if row)
    width = max(map(len, rows)) - indent
    if width > MAX_LINE_LENGTH:
        raise make_maze_size_error(len(rows) // 2, width // 4)
    canvas = np.array([row[indent:].ljust(width) for row in rows], f"U{width}")
    return canvas.view("U1").reshape(len(rows), width), indent


def _match_characters(canvas: Canvas, chars: str) -> Mask:
    return np.isin(canvas.view(np.uint32), list(map(ord, chars)), kind="table")


def _compute_pitch(mask: Mask | np.bool_) -> int:
    return int(np.gcd.reduce(np.flatnonzero(mask)))


def _read_post_drawing(lines: list[SourceLine]) -> SymbolGrid | None:
    post = lines[0].raw_text.lstrip()[0]
    if len(lines) < 3 or (
        len(lines) > 3 and not any(post in line.raw_text for line in lines[1:-1])
    ):
        return None
    canvas, indent = _build_canvas(lines)
    posts = canvas == post
    posts = posts[:, : np.flatnonzero(posts[[0, -1]].any(axis=0))[-1] + 1]
    is_post_row = posts[:, 0] | posts[:, -1]
    x_pitch = _compute_pitch(posts[is_post_row].any(axis=0))
    y_pitch = _compute_pitch(is_post_row)
    if x_pitch < 2 or y_pitch < 2:
        _check_post_spacing(lines, posts, indent)
        return None
    corners = posts[::y_pitch, ::x_pitch]
    if corners.shape == (2, 2) or (y_pitch > 2 and min(corners.shape) < 3):
        return None
    # With a post at every corner and space between posts, it cannot be a grid of blocks.
    is_unambiguous = (
        x_pitch > 2 and y_pitch == 2 and min(corners.shape) > 2 and corners.mean() > 0.7
    )
    try:
        return _read_lattice(lines, canvas, indent, x_pitch, y_pitch, post)
    except InputError:
        if is_unambiguous or post != "+" or max(corners.shape) > MAX_MAZE_SIDE_CELLS + 3:
            raise
        return None


def _check_post_spacing(lines: list[SourceLine], posts: Mask, indent: int) -> None:
    """Reject thin walls with a misplaced post, which would otherwise be read as blocks."""
    counts = posts[::2].sum(axis=1)
    gaps = np.diff(np.flatnonzero(posts[0]))
    if len(counts) > 2 and len(gaps) > 1 and gaps.min() > 2 and counts.min() == counts.max():
        misplaced = find_true_cells(posts[::2] != posts[0], 1)
        row, column = misplaced[0] if misplaced else (0, int(gaps[0]))
        location = lines[2 * row].format_location(indent + column)
        raise InputError(f"The posts are not evenly spaced, at {location}.")


def _read_box_drawing(lines: list[SourceLine]) -> SymbolGrid | None:
    canvas, indent = _build_canvas(lines)
    x_pitch = _compute_pitch(_match_characters(canvas, VERTICAL).any(axis=0))
    y_pitch = _compute_pitch(_match_characters(canvas, RIGHT + LEFT).any(axis=1))
    if not (x_pitch and y_pitch) or (x_pitch, y_pitch) == (canvas.shape[1] - 1, len(canvas) - 1):
        return None  # only a frame
    if y_pitch > 1 and x_pitch > 1:
        return _read_lattice(lines, canvas, indent, x_pitch, y_pitch, "")
    if not _match_characters(canvas, f" {VERTICAL}{HORIZONTAL}").all():
        return None  # symbols cannot fit between the lines, so the lines are cells
    # Each character is a corner, whose arms are the walls.
    corners = np.ascontiguousarray(canvas[::y_pitch, ::x_pitch])
    horizontal_walls = (
        _match_characters(corners, RIGHT)[:, :-1] & _match_characters(corners, LEFT)[:, 1:]
    )
    vertical_walls = _match_characters(corners, DOWN)[:-1] & _match_characters(corners, UP)[1:]
    check_size(len(vertical_walls), horizontal_walls.shape[1])
    blank = np.zeros((len(vertical_walls), horizontal_walls.shape[1]), np.uint8)
    return add_thin_walls(SymbolGrid((" ",), blank, "ruled"), horizontal_walls, vertical_walls)


def _read_lattice(
    lines: list[SourceLine], canvas: Canvas, indent: int, x_pitch: int, y_pitch: int, post: str
) -> SymbolGrid:
    def make_error(description: str, y: int, x: int) -> InputError:
        return InputError(f"There is {description} at {lines[y].format_location(indent + x)}.")

    height = (len(canvas) - 1) // y_pitch
    width = (canvas.shape[1] - 1) // x_pitch
    check_size(height, width)
    for y in np.flatnonzero((canvas == " ").all(axis=1))[:1]:
        raise InputError(f"Line {lines[y].number} is empty. Give one maze, with no empty lines.")
    is_outside = canvas != " "
    is_outside[: height * y_pitch + 1, : width * x_pitch + 1] = False
    for y, x in find_true_cells(is_outside, 1):
        raise make_error("a mark outside the walls", y, x)

    def split_cells(
        array: NDArray[np.generic], extra_rows: int, extra_columns: int
    ) -> NDArray[np.generic]:
        """Reshape `array` to [row, line in the row, column, character in the column]."""
        array = np.pad(
            array[: height * y_pitch + 1, : width * x_pitch + 1],
            ((0, y_pitch - 1), (0, x_pitch - 1)),
        )
        return array.reshape(height + 1, y_pitch, width + 1, x_pitch)[
            : height + extra_rows, :, : width + extra_columns
        ]

    is_horizontal = _match_characters(canvas, HORIZONTAL)
    is_vertical = _match_characters(canvas, VERTICAL)
    dashes = split_cells(is_horizontal, 1, 0)[:, 0, :, 1:]
    bars = split_cells(is_vertical, 0, 1)[:, 1:, :, 0]
    horizontal_walls = np.asarray(dashes.any(axis=2))
    vertical_walls = np.asarray(bars.any(axis=1))
    is_asymmetric = ~(dashes == dashes[..., ::-1]).all(axis=2)
    for row, column in find_true_cells(horizontal_walls & is_asymmetric, 1):
        raise make_error("part of a wall", row * y_pitch, column * x_pitch + 1)
    for row, column in find_true_cells(vertical_walls & ~bars.all(axis=1), 1):
        raise make_error("part of a wall", row * y_pitch + 1, column * x_pitch)

    # A symbol in a gap of the outer wall belongs to the adjacent cell. A dot may be a path.
    canvas = canvas.copy()
    is_misplaced = ~(is_horizontal | is_vertical | _match_characters(canvas, f" .{post}"))
    is_interior_line = np.arange(len(canvas)) % y_pitch > 0
    is_interior_column = np.arange(canvas.shape[1]) % x_pitch > 0
    is_misplaced[np.ix_(is_interior_line, is_interior_column)] = False
    for y, x in find_true_cells(is_misplaced, 9):
        row = min(y // y_pitch, height - 1)
        column = min(x // x_pitch, width - 1)
        top = row * y_pitch + 1
        left = column * x_pitch + 1
        cell_interior = canvas[top : top + y_pitch - 1, left : left + x_pitch - 1]
        if (y % (height * y_pitch) and x % (width * x_pitch)) or (cell_interior != " ").any():
            raise make_error(f"{quote_value(canvas[y, x])} between two cells", y, x)
        cell_interior[0, 0] = canvas[y, x]

    interiors = split_cells(canvas.view(np.uint32), 0, 0)[:, 1:, :, 1:].transpose(0, 2, 1, 3)
    cell_length = (y_pitch - 1) * (x_pitch - 1)
    cell_texts = (
        np.ascontiguousarray(interiors)
        .reshape(height, width, cell_length)
        .view(f"U{cell_length}")[..., 0]
    )
    symbols = {text: _parse_cell_symbol(text) for text in set(cell_texts.ravel().tolist())}
    invalid_texts = [text for text, symbol in symbols.items() if symbol is None]
    for row, column in find_true_cells(np.isin(cell_texts, invalid_texts), 1):
        raise make_error(
            "more than one symbol in the cell", row * y_pitch + 1, column * x_pitch + 1
        )
    grid = SymbolGrid.from_cells(
        [[symbols[text] or "" for text in row] for row in cell_texts.tolist()], "ruled"
    )

    def format_location(cell: tuple[int, int]) -> str:
        return lines[cell[0] * y_pitch + y_pitch // 2].format_location(
            indent + cell[1] * x_pitch + x_pitch // 2
        )

    grid = replace(grid, format_location=format_location)
    if horizontal_walls.all() and vertical_walls.all():  # a table
        return grid
    return add_thin_walls(grid, horizontal_walls, vertical_walls)


def _parse_cell_symbol(text: str) -> str | None:
    """Return the one symbol in a cell's `text`, or None if it has several or is a wall."""
    text = text.strip()
    if text in ("-", "|"):
        return None
    if NUMBER.fullmatch(text) or (text.isalpha() and text.upper().strip("SFHGC")):
        return text
    return text[:1] if len(set(text)) < 2 else None


def _read_underscore_drawing(lines: list[SourceLine]) -> SymbolGrid | None:
    """Read a maze with one line per row, in which an underscore is a cell's south wall."""
    canvas, indent = _build_canvas(lines)
    bars = canvas == "|"
    underscores = canvas == "_"
    if not (bars[1:, 0].any() and underscores[-1].any()):
        return None
    span = _compute_pitch(bars.any(axis=0))
    if span <= 1:
        return None
    width = int(np.flatnonzero(bars.any(axis=0))[-1])
    if (canvas[:, width + 1 :] != " ").any():
        return None
    for x_pitch in (pitch for pitch in (4, 3, 2) if span % pitch == 0):
        interiors = canvas[:, :width].reshape(len(canvas), -1, x_pitch)[..., 1:]
        horizontal_walls = (interiors == "_").any(axis=2)
        if not (horizontal_walls & (interiors == " ").any(axis=2)).any():
            break
    else:
        return None
    check_size(len(canvas) - 1, width // x_pitch)
    rows = [["".join(cell).strip("_ ") for cell in row] for row in interiors[1:].tolist()]
    horizontal_walls[-1] |= np.array(rows[-1]) != ""  # a symbol hides the underscore
    grid = replace(
        SymbolGrid.from_cells(rows, "ruled"),
        format_location=lambda cell: lines[cell[0] + 1].format_location(
            indent + cell[1] * x_pitch + 1
        ),
    )
    return add_thin_walls(grid, horizontal_walls, bars[1:, : width + 1 : x_pitch])
