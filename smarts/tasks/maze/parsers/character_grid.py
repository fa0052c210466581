"""Grids with one character per cell, either adjacent or separated by spaces."""

import re
from dataclasses import replace

import numpy as np

from smarts.errors import InputError
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS, make_maze_size_error
from smarts.tasks.maze.parsers.grid import SymbolGrid
from smarts.tasks.maze.parsers.header_detection import is_floor_row
from smarts.tasks.maze.parsers.lines import UNKNOWN_SYMBOL, SourceLine
from smarts.tasks.maze.parsers.symbol_tables import BLOCKS


def read_foreign_grid(lines: list[SourceLine]) -> SymbolGrid:
    """Read a grid whose symbols are not in the native alphabet."""
    return _merge_double_blocks(
        read_packed_grid(list(map(_replace_unknown_symbols, lines)), is_foreign=True)
    )


def _merge_double_blocks(grid: SymbolGrid) -> SymbolGrid:
    """Merge column pairs if the blocks are printed two per cell, to make the cells square."""
    is_wall = grid.match_symbols(["█", "▓"])
    is_blank = grid.match_symbols([" "])
    if is_wall.shape[1] % 2 or not is_wall.any() or (is_wall[:, ::2] != is_wall[:, 1::2]).any():
        return grid
    left = grid.codes[:, ::2]
    right = grid.codes[:, 1::2]
    if not ((left == right) | is_blank[:, ::2] | is_blank[:, 1::2]).all():
        return grid
    codes = np.where(is_blank[:, ::2], right, left)
    return replace(
        grid, codes=codes, format_location=lambda cell: grid.format_location((cell[0], 2 * cell[1]))
    )


def read_packed_grid(lines: list[SourceLine], is_foreign: bool = False) -> SymbolGrid:
    content_lines = [line for line in lines if line.text]
    indent = min(len(line.text) - len(line.text.lstrip()) for line in content_lines)
    has_border = (
        len(content_lines) > 2
        and content_lines[0].is_wall
        and content_lines[0].text.strip() == content_lines[-1].text.strip()
    )
    if is_foreign and not has_border:  # a spaced grid with no blank cells went to `read_columns`
        pitch = 1
        spaced_lines = [line for line in content_lines if " " in line.text[indent:]]
        if spaced_lines and not any(line.text[indent + 1 :: 2].strip() for line in content_lines):
            raise make_ambiguous_space_error(
                spaced_lines[0].format_location(spaced_lines[0].text.index(" ", indent))
            )
    else:
        pitch = _detect_pitch(content_lines, indent, has_border)
    return SymbolGrid.from_rows(_split_rows(lines, indent, pitch, has_border), indent, pitch)


def _replace_unknown_symbols(line: SourceLine) -> SourceLine:
    """Replace each unknown symbol with a native one, so that the spacing can be detected."""
    substitutions = {
        ord(char): "#" if char in f"{BLOCKS}%@*XW" else "H"
        for char in set(line.text)
        if UNKNOWN_SYMBOL.match(char)
    }
    return line._replace(text=line.text.translate(substitutions))


def make_ambiguous_space_error(location: str) -> InputError:
    return InputError(
        f"The space at {location} could be floor, or a gap between cells. "
        "Write the floor as dots, or leave the gaps out."
    )


# Pitch detection.


def _count_symbol_pairs(rows: list[str]) -> tuple[int, int, int]:
    """Count the adjacent pairs of symbols, those one space apart, and those of dots one apart."""
    chars = np.frombuffer("\n\n".join([*rows, ""]).encode(), np.uint8)
    is_symbol = chars > ord(" ")
    is_dot = chars == ord(".")
    is_space = chars == ord(" ")
    adjacent = is_symbol[:-1] & is_symbol[1:]
    spaced, spaced_dots = (mask[:-2] & is_space[1:-1] & mask[2:] for mask in (is_symbol, is_dot))
    return int(adjacent.sum()), int(spaced.sum()), int(spaced_dots.sum())


def _detect_pitch(lines: list[SourceLine], indent: int, has_border: bool) -> int:
    """Return 1 if each character is a cell, or 2 if the cells are separated by spaces."""
    rows = [line.text[indent:] for line in lines]
    if has_border and "##" in rows[0]:
        adjacent_count, spaced_count, spaced_dot_count = _count_symbol_pairs(
            [row[1:-1] for row in rows[1:-1]]
        )
        if not adjacent_count and (spaced_dot_count or spaced_count > 3):
            raise InputError(
                f"The cells look spaced out, but the border on line {lines[0].number} is not. "
                "Space it out too or, if the spaces are floor, write them as dots."
            )
        return 1

    adjacent_count, spaced_count, spaced_dot_count = _count_symbol_pairs(rows)
    is_spaced = (
        has_border or spaced_dot_count > adjacent_count or spaced_count > max(2, 5 * adjacent_count)
    )
    for line, row in zip(lines, rows, strict=True):
        misaligned = re.search(r"\S", row[1::2]) if is_spaced else None
        if misaligned:
            raise InputError(
                "The maze is spaced out, a cell to every two characters, but at "
                f"{line.format_location(indent + 1 + 2 * misaligned.start())} there is a mark "
                "between two "
                "cells. Line the marks up in columns."
            )
    if is_spaced:
        return 2
    if adjacent_count or not any(" " in row for row in rows):
        return 1

    # No symbols are adjacent, but few are one space apart either, so the evidence is weak.
    is_aligned = not any(row[1::2].strip() for row in rows)
    if is_aligned and spaced_count and not any(" " in row[::2] for row in rows):
        return 2
    if is_aligned or any(re.search(r"\. +\.", row) for row in rows):
        line = next(line for line, row in zip(lines, rows, strict=True) if " " in row)
        raise make_ambiguous_space_error(line.format_location(line.text.index(" ", indent)))
    return 1


# Row splitting.


def _split_rows(
    lines: list[SourceLine], indent: int, pitch: int, has_border: bool
) -> dict[SourceLine, str]:
    """Return each line's symbols, padded to a common width."""
    rows = {line: line.text[indent::pitch] for line in lines}
    content_lines = [line for line in lines if line.text]
    has_dots = any("." in row for row in rows.values())
    # If spaces are floor, trailing ones have often been stripped.
    is_ragged = not has_border and any(
        " " in (row.strip() if has_dots else row) for row in rows.values()
    )
    if not has_border and len({line.length for line in content_lines}) == 1:
        is_ragged |= len({len(line.text) for line in content_lines}) > 1
    width = max(map(len, rows.values())) if is_ragged else len(rows[content_lines[0]])
    if max(width, len(content_lines)) > MAX_MAZE_SIDE_CELLS + 2:
        raise make_maze_size_error(len(content_lines), width)
    if is_ragged and min(line.length for line in content_lines) > indent + pitch * width:
        raise InputError(
            "Every row ends in spaces, "
            f"as at {content_lines[0].format_location(indent + pitch * width)}. "
            "Remove them or, if they are floor, write dots."
        )

    is_double_spaced = len(content_lines) > 2 and not any(line.raw_text for line in lines[1::2])
    for line in lines:
        if line.text:
            if not is_ragged and len(rows[line]) != width:
                raise InputError(
                    f"Line {line.number} has {len(rows[line]):,} cells, "
                    f"but the first row has {width:,}."
                )
        elif not has_border and is_floor_row(line, content_lines[0]):
            continue
        elif is_double_spaced or not is_ragged:
            del rows[line]
        else:
            raise InputError(
                f"Line {line.number} is empty. Remove it or, if it is a row of floor, write dots."
            )
    return {line: line.symbols[indent::pitch].ljust(width) for line in rows}
