"""The symbol alphabets of SMARTS and of other programs' mazes."""

from collections.abc import Mapping
from typing import NamedTuple

from smarts.tasks.maze.parsers.grid import NUMBER, SymbolGrid
from smarts.tasks.maze.parsers.lines import DASHES

MEANINGS = ("wall", "floor", "start", "goal", "hole", "cliff", "exit")
BLOCKS = "█▓■⬛🧱" + "".join(map(chr, range(0x2500, 0x2580)))  # and box drawing


def _map_symbols(**symbols: str | list[str]) -> dict[str, str]:
    return {symbol: meaning for meaning, spellings in symbols.items() for symbol in spellings}


class Alphabet(NamedTuple):
    name: str
    meanings: Mapping[str, str]
    unique_meanings: Mapping[str, str] = {}  # for symbols that occur exactly once
    required_symbols: str = ""  # all must occur for the alphabet to match
    source_formats: tuple[str, ...] = ("packed", "separated", "ruled")
    has_exits: bool = False  # whether numbers are exits


NATIVE_ALPHABET = Alphabet(
    "SMARTS",
    _map_symbols(wall=f"#+-|{DASHES}", floor=" .Ff", start="Ss", goal="$Gg", hole="Hh", cliff="Cc"),
)
WORDS = _map_symbols(floor=[" ", "empty", "free", "open"]) | {
    meaning: meaning for meaning in MEANINGS[:-1]
}
WORDS |= {case(word): WORDS[word] for word in WORDS for case in (str.title, str.upper)}

# The first alphabet that defines every symbol is used.
ALPHABETS = (
    Alphabet("MovingAI", _map_symbols(wall="@OTW", floor=".GS"), source_formats=("movingai",)),
    Alphabet("picture", _map_symbols(wall=["black"], floor=["white"]), source_formats=("picture",)),
    # Before NATIVE_ALPHABET, because G is a ghost here and a goal there.
    Alphabet(
        "Pacman", _map_symbols(wall="%", floor=" .oG", start="P"), _map_symbols(goal="."), "%P"
    ),
    NATIVE_ALPHABET,
    Alphabet(
        "CS50", _map_symbols(wall=f"#{BLOCKS}", floor=" ."), _map_symbols(start="A", goal="B"), "AB"
    ),
    Alphabet(
        "X and O",
        _map_symbols(wall="X", floor="O"),
        _map_symbols(start="AS", goal="BGE"),
        required_symbols="XO",
    ),
    Alphabet(
        "blocks",
        _map_symbols(wall=f"#%{BLOCKS}", floor=" ._·□⬜", start="S", goal="$G", hole="H"),
        _map_symbols(goal="E"),
    ),
    Alphabet(
        "Berkeley",
        _map_symbols(wall="#", floor=" ._", start="S"),
        source_formats=("separated", "ruled"),
        has_exits=True,
    ),
    Alphabet("words", WORDS),
)

# The only symbols that keep their meaning in a grid that matches no alphabet.
UNAMBIGUOUS = _map_symbols(wall=["#", "black"], floor=[" ", "white"])


def _get_default_meanings(alphabet: Alphabet, counts: Mapping[str, int]) -> dict[str, str]:
    meanings = {
        symbol: alphabet.meanings[symbol] for symbol in counts if symbol in alphabet.meanings
    }
    meanings |= {
        symbol: meaning
        for symbol, meaning in alphabet.unique_meanings.items()
        if counts.get(symbol) == 1
    }
    numbers = {symbol: count for symbol, count in counts.items() if NUMBER.fullmatch(symbol)}
    may_be_walls = numbers.keys() <= {"0", "1"} and sum(numbers.values()) > 1
    may_be_floor = "floor" not in meanings.values() and (
        "0" in numbers or sum(numbers.values()) > 2
    )
    if alphabet.has_exits and not (may_be_walls or may_be_floor):
        meanings |= dict.fromkeys(numbers, "exit")
    return meanings


def detect_alphabet(
    grid: SymbolGrid, supplied_meanings: Mapping[str, str]
) -> tuple[Alphabet | None, dict[str, str]]:
    """Return the alphabet that defines all symbols not in `supplied_meanings`, and all meanings.

    If there is no such alphabet, return None and the meanings from the closest one.
    """
    partial_matches = []
    for alphabet in ALPHABETS:
        if (
            grid.source_format in alphabet.source_formats
            and set(alphabet.required_symbols) <= grid.counts.keys()
        ):
            defaults = _get_default_meanings(alphabet, grid.counts)
            meanings = {**defaults, **supplied_meanings}
            if any(
                meanings.get(symbol) != defaults.get(symbol) for symbol in alphabet.required_symbols
            ):
                continue  # the caller redefines a symbol that identifies this alphabet
            if meanings.keys() >= grid.counts.keys():
                return alphabet, meanings
            if not alphabet.required_symbols:
                partial_matches.append(meanings)
    return None, max(partial_matches, key=len)
