"""Separation of a maze's rows from the titles, captions and shell prompts around them."""

import re
from collections import Counter

from smarts.tasks.maze.parsers.lines import UNKNOWN_SYMBOL, SourceLine

RULE = re.compile(r"={3,}|~{3,}|`{3,}")  # a title's underline, or a Markdown code fence
SIZE = re.compile(r"\s*(\d{1,4})\s*[ ,x×]\s*(\d{1,4})\s*")
COMMON_SYMBOLS = set("01ABCFGHOSWX#$%*+-.@_|")  # in the rows of other programs' mazes


# Captions around a drawing in native symbols.


def strip_captions(lines: list[SourceLine]) -> list[SourceLine]:
    """Return `lines` from the first row to the last, without titles, prompts or empty lines."""
    widths = {len(line.text) for line in lines if line.is_native}
    row_indices = [
        index for index, line in enumerate(lines) if line.text and not _is_prose(line, widths)
    ]
    if len(row_indices) > 1 and _is_underline(lines, row_indices[0]):
        del row_indices[0]
    if len(row_indices) > 1 and widths != {1} and _is_prompt(lines, row_indices[-1]):
        del row_indices[-1]
    if not row_indices:
        return lines
    first, last = row_indices[0], row_indices[-1]
    if not (lines[first].is_wall and lines[last].is_wall):  # there may be rows of spaces
        while first > 0 and is_floor_row(lines[first - 1], lines[first]):
            first -= 1
        while last + 1 < len(lines) and is_floor_row(lines[last + 1], lines[last]):
            last += 1
    return lines[first : last + 1]


def _is_prose(line: SourceLine, widths: set[int]) -> bool:
    """Return True only if `line` is certainly not a row.

    A doubtful line counts as a row, so that its unknown symbols are reported.
    """
    if line.is_native:
        return False
    symbols = "".join(line.text.split())
    if RULE.fullmatch(symbols):
        return True
    unknown_symbols = UNKNOWN_SYMBOL.findall(symbols[:200])
    unknown_fraction = len(unknown_symbols) / len(symbols[:200])
    if len(set(unknown_symbols)) < 2 or unknown_fraction <= 0.25 or _contains_row(line, widths):
        return False
    words = [word for word in re.findall(r"[^\W\d]+", line.raw_text[:200]) if len(set(word)) > 2]
    if _is_foreign_row(line, widths):
        return False
    if len(line.text) in widths:
        has_prose_style = " " in line.text.strip() or any(word.istitle() for word in words)
        return bool(words) and has_prose_style and unknown_fraction > 0.5
    similar_widths = {len(line.text) - 1, len(line.text) + 1} & widths
    return any(word.istitle() or word.islower() for word in words) or not similar_widths


def _is_foreign_row(line: SourceLine, widths: set[int]) -> bool:
    """Return True if `line` has about a row's cell count, with other symbols or delimiters."""
    if SIZE.fullmatch(line.raw_text) and not re.fullmatch(r"[01\W]+", line.raw_text):
        return False
    counts = widths | {(width + 1) // 2 for width in widths}
    cells = re.split(r"\s*[,;]\s*|\s+", line.raw_text.strip().rstrip(",;"))
    if len(cells) > 1 and all(re.fullmatch(r"[-+]?[\d.]+|.?", cell) for cell in cells):
        return len(cells) > 2 or len(cells) in counts
    packed = "".join(cells)
    return set(packed.upper()) <= COMMON_SYMBOLS and any(
        abs(len(packed) - count) < 2 for count in counts
    )


def _contains_row(line: SourceLine, widths: set[int]) -> bool:
    """Return True if `line` is a row with a trailing comment, or a leading label or quote."""
    pieces = re.split(r"""[\s"',:=]+""", line.text)
    pieces += [line.text[:width].rstrip() for width in widths if line.text[width:].startswith(" ")]
    whole_rows = (piece for piece in pieces if len(piece) in widths and len(piece.strip()) > 2)
    return not all(map(UNKNOWN_SYMBOL.search, whole_rows))


def _is_underline(lines: list[SourceLine], index: int) -> bool:
    """Return True if `lines[index]` is dashes under a title that, unlike a border, do not recur."""
    dashes = lines[index].raw_text.strip()
    under_title = index > 0 and bool(lines[index - 1].text) and set(dashes) == {"-"}
    return under_title and all(line.raw_text.strip() != dashes for line in lines[index + 1 :])


def _is_prompt(lines: list[SourceLine], index: int) -> bool:
    """Return True if `lines[index]` is a shell prompt.

    A lone $ is a goal if it adjoins the maze and follows no command, or if there is no other goal.
    """
    above = lines[index - 1]
    is_after_command = any(
        line.text.lstrip().startswith("$ ") and not line.is_native for line in lines
    )
    is_detached = not above.is_native or (above.is_wall and len(above.text) > 2)
    has_other_goal = any("$" in line.text and line.is_native for line in lines[:index])
    return (
        lines[index].raw_text.strip() == "$"
        and (is_detached or is_after_command)
        and has_other_goal
    )


def is_floor_row(line: SourceLine, other_row: SourceLine) -> bool:
    """Return True if `line` is all spaces and as long as `other_row`."""
    return not line.text and line.length == other_row.length


# Captions around a grid in any symbols.


def has_words(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:200].upper())
    return any(len(set(word)) > 2 and not set(word) <= COMMON_SYMBOLS for word in words)


def is_caption(line: SourceLine) -> bool:
    """Return True if `line` can be skipped next to a maze that has a frame."""
    text = line.raw_text.strip()
    return not text or has_words(text) or bool(re.fullmatch(r"[-=~`'\"]{3,}|\$", text))


def extract_body(lines: list[SourceLine]) -> list[SourceLine]:
    """Return `lines` from the first row to the last, including rows that contain words."""
    lines = [line for line in lines if not re.fullmatch(r'\s*(```\w*|sep=.|"")\s*', line.raw_text)]
    wordless_rows = [line.raw_text for line in lines if line.text and not has_words(line.raw_text)]
    symbols = set("".join(row[:200] for row in wordless_rows))
    width_counts = Counter(len(row.rstrip()) for row in wordless_rows)
    width = width_counts.most_common(1)[0][0] if wordless_rows else 0

    def is_row(line: SourceLine) -> bool:
        text = line.raw_text
        if not (line.text and wordless_rows and has_words(text)):
            return bool(line.text) or "\t" in text
        for delimiter in ",;\t":
            if text.count(delimiter) == wordless_rows[0].count(delimiter) > 0:
                return sum(bool(cell.strip()) for cell in text.split(delimiter)) > 1 or (
                    " " not in text.strip() and not text.split(delimiter)[0].istitle()
                )
        if len(text.split()) == len(wordless_rows[0].split()) > 2 and symbols >= set(
            text.split()[1]
        ):
            return True
        if len(text.rstrip()) == width and " " not in text.strip() and not text.istitle():
            return True
        pieces = [text[:width], *re.split(r"""[\s"',:=]+""", text)]
        return any(
            len(piece) == width and sum(char in symbols for char in piece) > 0.6 * width
            for piece in pieces
        )

    row_indices = [index for index, line in enumerate(lines) if is_row(line)]
    if (
        len(row_indices) > 1
        and row_indices[0]
        and RULE.fullmatch(lines[row_indices[0]].raw_text.strip())
    ):
        del row_indices[0]
    if (
        len(row_indices) > 1
        and len(lines[row_indices[0]].text) != width
        and _is_underline(lines, row_indices[0])
    ):
        del row_indices[0]
    body = lines[row_indices[0] : row_indices[-1] + 1] if row_indices else lines
    return body[1:] if len(body) > 2 and _is_size_header(body[0], body[1:]) else body


def _is_size_header(line: SourceLine, rows: list[SourceLine]) -> bool:
    """Return True if `line` gives the number of `rows`, as in programming contests."""
    is_numbers = SIZE.fullmatch(line.raw_text) or re.fullmatch(r"\s*[2-9]\d?\s*", line.raw_text)
    is_short = len(line.text.strip()) < len(rows[0].text.strip())
    return bool(is_numbers) and is_short and str(len(rows)) in re.findall(r"\d+", line.raw_text)
