"""The lines of a source text, each also translated to the native symbols."""

import re
from typing import NamedTuple

from smarts.errors import InputError, quote_value
from smarts.tasks.maze.layout import MAX_MAZE_SIDE_CELLS

DASHES = (
    "\u00ad\u058a\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\u2e3a\u2e3b\ufe58\ufe63\uff0d"
)
SPACES = "\u00a0\u2007\u202f"
SYMBOL_VARIANTS = {
    "#": f"+-|{DASHES}",
    ".": "Ff",
    "S": "s",
    "$": "Gg",
    "H": "h",
    "C": "c",
    " ": SPACES,
}
CANONICAL_SYMBOLS = {
    ord(char): symbol for symbol, chars in SYMBOL_VARIANTS.items() for char in chars
}
SYMBOL_HELP = "# for a wall, a space or . for floor, S for the start, $ for a goal, H or C"
MAX_LINE_COUNT = 3 * MAX_MAZE_SIDE_CELLS  # allows for empty lines and captions

UNKNOWN_SYMBOL = re.compile(r"[^ .S#C$H]")
SETTING = re.compile(r"\s*\w+\s*=")


class SourceLine(NamedTuple):
    number: int
    raw_text: str
    text: str  # in canonical symbols, with the indent but no trailing spaces
    length: int  # including trailing spaces
    column_offset: int  # from an index in `text` to an index in the source line
    is_native: bool  # `text` is not empty, and has only native symbols

    @classmethod
    def from_raw_text(
        cls, number: int, raw_text: str, translation: dict[int, str], column_offset: int = 0
    ) -> SourceLine:
        translated = raw_text.translate(translation)
        body = translated.lstrip(" \t")
        translated = translated.removesuffix(body).expandtabs() + body
        text = translated.rstrip()
        column_offset += len(raw_text) - len(translated)
        return cls(
            number,
            raw_text,
            text,
            len(translated),
            column_offset,
            bool(text) and not UNKNOWN_SYMBOL.search(text),
        )

    @property
    def symbols(self) -> str:
        """The characters of `raw_text`, aligned with `text`."""
        indent = len(self.text) - len(self.text.lstrip(" "))
        end = len(self.raw_text) - (self.length - len(self.text))
        return " " * indent + self.raw_text[end - (len(self.text) - indent) : end]

    @property
    def is_wall(self) -> bool:
        return bool(re.fullmatch(r"##+|#( #)+", self.text.lstrip()))

    def format_location(self, index: int) -> str:
        return f"line {self.number}, column {max(index + self.column_offset, 0) + 1}"


def split_source_lines(text: str, translation: dict[int, str]) -> list[SourceLine]:
    text = text.removeprefix("\ufeff")
    for space in SPACES:
        text = text.replace(space, " ")
    raw_lines = text.splitlines()
    if len(raw_lines) > MAX_LINE_COUNT:
        raise InputError(
            f"There are {len(raw_lines):,} lines, and the limit for a maze is "
            f"{MAX_MAZE_SIDE_CELLS:,} × {MAX_MAZE_SIDE_CELLS:,} cells."
        )
    lines = [
        SourceLine.from_raw_text(number, line, translation)
        for number, line in enumerate(raw_lines, 1)
    ]
    if not any(line.text for line in lines):
        raise InputError(f"There is no maze here. Draw one with {SYMBOL_HELP}.")
    return lines


def find_unknown_symbol_error(lines: list[SourceLine]) -> InputError | None:
    """Return the error for the first non-native character in `lines`, or None."""
    for line in lines:
        match = None if line.is_native else UNKNOWN_SYMBOL.search(line.text)
        if match:
            description = "a tab" if match[0] == "\t" else quote_value(match[0])
            hint = f"Use {SYMBOL_HELP}."
            if SETTING.match(line.raw_text):
                hint += " If this is a scenario, its name must end in .toml."
            elif line in (lines[0], lines[-1]) and len(set(UNKNOWN_SYMBOL.findall(line.text))) > 1:
                hint += " If that line is a title or a caption, remove it."
            location = line.format_location(match.start())
            return InputError(f"There is {description} at {location}. {hint}")
    return None
