"""Other programs' text formats, each generated here from a known maze."""

import json
import random
import re
import shlex
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import InputError, Maze, Plan, Tile
from smarts.cli import main
from smarts.tasks.maze.layout import CustomCell
from smarts.tasks.maze.parsers import parse_maze_text
from smarts.tasks.maze.scenario import MazeScenario

ROWS = ["S.##.", "#.#.#", "#...$"]
DIGITS = [[int(char == "#") for char in row] for row in ROWS]
OPTIONS = {"legend": "1=wall,0=floor", "start": (0, 0), "goal": (2, 4)}


def parse_rows(text, **options):
    return Maze.from_text(text, **options).plan.to_compact_text().split()


def format_rows(symbols, delimiter="", rows=ROWS):
    table = dict(zip("S.#$", symbols, strict=True))
    return "\n".join(delimiter.join(table[char] for char in row) for row in rows)


def format_cells(symbols):
    return [row.split("/") for row in format_rows(symbols, "/").split("\n")]


@pytest.mark.parametrize(
    "text",
    [
        format_rows("A #B"),
        format_rows("A █B"),
        format_rows("P %."),
        format_rows("AOXB"),
        format_rows("SOXG", " "),
        format_rows("S.#E"),
        format_rows("S⬜⬛G"),
        *(format_rows("S.#G", delimiter) for delimiter in (",", ", ", ";", "\t")),
        format_rows(["S", "", "#", "G"], "\t"),
        format_rows(['"S"', '"."', '"#"', '"G"'], ","),
        format_rows(["start", "floor", "wall", "goal"], ","),
        format_rows(["START", "FLOOR", "wall", "Goal"], ","),
        "My maze,,,,\n,,,,\n" + format_rows(["start", "floor", "wall", "goal"], ",") + "\n,,,,\n",
        format_rows(["start", "free", "wall", "goal"], ",").replace("\n", ",\n") + ",",
        "My maze,,,,\n,,,,\n" + format_rows("S.#G", ",") + "\n,,,,\n",
        ",0,1,2,3,4\n0,S,.,#,#,.\n1,#,.,#,.,#\n2,#,.,.,.,G",
        "Level two\n\n" + format_rows("A #B") + "\n\nFind the way from A to B.",
        "3 5\n" + format_rows("S.#E"),
        f"grid = {format_cells('S #G')}  # a comment",
        json.dumps({"name": "one", "grid": format_cells("S.#G")}, indent=1),
        str(np.array(format_cells("S.#G"))),
        repr(np.array(format_cells("S.#G"), "S1")),
        "\n".join(map(str, format_cells("S.#G"))),
        f"[{', '.join(f'list({row!r})' for row in ROWS)}]",
        f"[{ROWS}]\nPath: [(0, 0), (0, 1)]",
        str(format_rows("P %.").split("\n")),
        "|S| |#|#| |\n|-|-|-|-|-|\n|#| |#| |#|\n|#| | | |G|",
        f'level = """\n{format_rows("A #B")}\n"""',
    ],
)
def test_known_symbols_need_no_options(text):
    assert parse_rows(text) == parse_rows("\ufeff" + text.replace("\n", "\r\n") + "\r\n") == ROWS


@pytest.mark.parametrize(
    "text",
    [
        *(format_rows("0010", delimiter) for delimiter in ("", " ", ",", "\t")),
        format_rows("0010", ",").replace("\n", ",\n"),
        format_rows([f"{digit:.18e}" for digit in (0, 0, 1, 0)], " "),
        "3 5\n" + format_rows("0010", " "),
        str(DIGITS).replace("], ", "],  # a [row]\n #\n"),
        str(np.array(DIGITS)),
        repr(np.array(DIGITS, np.float32)),
        f"import numpy as np\nmaze = np.array({DIGITS}, dtype=int)\nstart = (0, 0)",
        str(tuple(map(tuple, DIGITS))),
        "int m[3][5] = " + str(DIGITS).replace("[", "{").replace("]", "}") + ";",
        "M = [" + format_rows("0010", " ").replace("\n", ";\n") + "];",
    ],
)
def test_digits_need_a_legend(text):
    with pytest.raises(InputError, match='--legend "0=MEANING,1=MEANING" '):
        Maze.from_text(text)
    assert parse_rows(text, **OPTIONS) == ROWS


def test_options_override_the_default_meanings():
    assert parse_rows(format_rows("a-wg"), legend={"w": "wall", "-": "floor", "a": "start"}) == ROWS
    assert parse_rows(format_rows("SCWG"), legend="W=wall, C=floor") == ROWS
    assert parse_rows("S..$", start=(0, 1), goal="0,2") == [".S$."]
    moving_ai_text = "type octile\nheight 3\nwidth 5\nmap\n" + format_rows("S.TG")
    assert parse_rows(moving_ai_text, start=(0, 0), goal=(2, 4)) == ROWS


@pytest.mark.parametrize("text", ["_ _ 10\nS # -2.5", "[[' ', ' ', +10], ['S', '#', -2.5]]"])
def test_numbers_are_exits_that_pay_on_leaving(text):
    maze = Maze.from_text(text, discount_rate=0.5)
    assert (maze.params.pays, maze.shortest_length) == ("leaving", 3)
    assert maze.solve().tolist() == [[2.5, 5, 10], [1.25, 0, -2.5]]


BERKELEY_WALLS = "-9  _  4\n-9  _  #\n-9  S  #\n"


def compute_berkeley_values(rows, discount_rate, slip):
    """Run value iteration under CS188's rules: a move into a wall or off the grid stays put."""
    values = {cell: 0.0 for cell, symbol in np.ndenumerate(rows) if symbol != "#"}

    def get_next_value(cell, down, right):
        return values.get((cell[0] + down, cell[1] + right), values[cell])

    for _ in range(300):
        for cell in values:
            if rows[cell] not in "_S":
                values[cell] = float(rows[cell])
                continue
            values[cell] = discount_rate * max(
                (1 - slip) * get_next_value(cell, down, right)
                + slip / 2 * get_next_value(cell, right, down)
                + slip / 2 * get_next_value(cell, -right, -down)
                for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0))
            )
    return values


@pytest.mark.parametrize("seed", range(12))
def test_berkeley_grids_have_berkeley_values(seed):
    rng = np.random.default_rng(seed)
    shape = [(3, 4), (5, 1), (1, 5)][seed % 3]
    rows = rng.choice(["_", "_", "#", "-9", "4", "-100"], shape)
    rows.flat[:3] = "S", "_", "10"
    expected = compute_berkeley_values(rows, 0.9, 0.2)
    for text in ("\n".join(map("  ".join, rows)), str(rows.tolist())):
        values = Maze.from_text(text, discount_rate=0.9, slip=0.2).solve()
        assert {cell: values[cell] for cell in expected} == pytest.approx(expected, abs=1e-6)


def test_the_command_applies_berkeley_rules(tmp_path, capsys):
    path = tmp_path / "grid.txt"
    path.write_text(BERKELEY_WALLS)
    assert main(["maze", str(path), "--set", "gamma=0.9", "--set", "slip=0.2", "--solve"]) == 0
    assert "0.829" in capsys.readouterr().out


@pytest.mark.parametrize(
    "text",
    [
        "  -30\n    S\n   30\n",
        "My grid\r\n\r\n-30\r\nS\r\n+30\r\n",
        "[[-30], ['S'], [30]]",
        "-30,\nS,\n30,\n",
        '"-30"\n"S"\n"30"\n',
        "| -30 |\n| S |\n| 30 |",
        "+-----+\n| -30 |\n+-----+\n|  S  |\n+-----+\n|  30 |\n+-----+",
    ],
)
def test_a_berkeley_grid_of_one_column(text):
    assert Maze.from_text(text).solve().tolist() == [[-30], [24], [30]]


def test_a_pacman_ghost_is_floor():
    text = "%%%%%%%%%\n%P G    %\n%%%%%%% %\n%.      %\n%%%%%%%%%\n"
    assert Maze.from_text(text).shortest_length == 14
    assert Maze.from_text(text, legend="%=wall,P=start").shortest_length == 14


def complete_hint(message, meanings):
    """Return the legend in `message`, with each placeholder filled in from `meanings`."""
    legend = shlex.split(re.search(r"--legend (.*) \(in Python", message)[1])[0]
    return re.sub("(.)=MEANING", lambda match: f"{match[1]}={meanings[match[1]]}", legend)


def test_the_hint_for_a_starred_path_gives_the_maze():
    text = "#######\nS***# #\n###*# #\n#  ***E\n#######\n"
    with pytest.raises(InputError) as error:
        Maze.from_text(text)
    legend = complete_hint(str(error.value), {"*": "floor", "S": "start", "E": "goal"})
    assert Maze.from_text(text, legend=legend).shortest_length == 8


@pytest.mark.parametrize("delimiter", ["", ","])
def test_a_completed_hint_gives_the_maze_whatever_its_symbols(delimiter):
    rng = random.Random(1)
    for _ in range(100):
        symbols = [*rng.sample("SG$CHFEABPXO.-*%01", 3), "?"]  # no alphabet has "?"
        rng.shuffle(symbols)
        meanings = dict(zip(symbols, ["start", "floor", "wall", "goal"], strict=True))
        known_symbol = rng.choice([symbol for symbol in symbols if symbol != "?"])
        text = format_rows(symbols, delimiter)
        with pytest.raises(InputError) as error:
            Maze.from_text(text, legend={known_symbol: meanings[known_symbol]})
        assert parse_rows(text, legend=complete_hint(str(error.value), meanings)) == ROWS


THIN_WALL_DRAWINGS = [
    "+---+---+---+\n| S     |   |\n+---+   +   +\n| G         |\n+---+---+---+",
    "Mouse\n\no---o---o---o\n| S     |   |\no---o   o   o\n| G         |\no---o---o---o\n",
    "+--+--+--+\n|S    |  |\n+--+  +  +\n|G       |\n+--+--+--+",
    "+-+-+-+\n|S  | |\n+-+ + +\n|G    |\n+-+-+-+",
    "+  +--+--+\n|     |  |\n+--+  +  +\n         |\n+--+--+--+",
    "   +--+--+\n|S    |  |\n+--+  +  +\n|G       |\n+--+--+--+",
    "+--+--+--+\nS     |  |\n+--+  +  +\n|        |\n+G +--+--+",
    "┌───────┬───┐\n│ S     │   │\n├───╴   ╵   │\n│ G         │\n└───────────┘",
    "╶───┬─┐\n╶─╴ ╵ │\n╶─────┘",
    "   ____\n|__ | |\n _____|",
]


@pytest.mark.parametrize("text", THIN_WALL_DRAWINGS)
def test_walls_between_cells(text):
    maze = Maze.from_text(text)
    assert (maze.plan.tiles.shape, maze.plan.start, maze.shortest_length) == ((2, 3), (0, 0), 3)
    assert np.argwhere(maze.plan.thin_walls).tolist() == [[0, 0, 1], [0, 1, 0]]


def test_a_full_table_has_no_walls_and_rooms_are_still_blocks():
    assert parse_rows("┌───┬───┐\n│ S │ # │\n├───┼───┤\n│   │ G │\n└───┴───┘") == ["S#", ".$"]
    rooms = "+---+---+\n|S  |   |\n|       |\n|   |  $|\n+---+---+"
    assert parse_rows(rooms) == ["#" * 9, "#S..#...#", "#.......#", "#...#..$#", "#" * 9]


@pytest.mark.parametrize("seed", range(16))
def test_thin_walls_round_trip(seed):
    rng = np.random.default_rng(seed)
    shape = [(1, 5), (5, 1), (2, 2), (4, 6)][seed % 4]
    tiles = rng.choice([0, 0, 0, Tile.WALL, Tile.HOLE, Tile.CLIFF], shape)
    thin_walls = rng.random((*shape, 2)) < 0.4
    tiles[0, 0] = 0
    tiles[-1, -1] = 0
    thin_walls[0, 0] = True
    thin_walls[-1, -2:] = False
    thin_walls[-2:, -1] = False
    marks = np.full(shape, "")
    custom_cells = {mark: CustomCell(2.0, True) for mark in "o7=,"}
    marks[-1, -1] = "o7=,"[seed // 4]
    plan = Plan(tiles, (0, 0), marks, custom_cells, thin_walls)
    assert (
        MazeScenario.from_dict(MazeScenario.from_plan(plan).as_dict()).plan.to_compact_text()
        == plan.to_compact_text()
    )
    unmarked_plan = Plan(tiles, (0, 0), thin_walls=thin_walls)
    assert (
        parse_maze_text(
            f"{unmarked_plan.format_drawing()}No path yet.", needs_goal=False
        ).to_compact_text()
        == unmarked_plan.to_compact_text()
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("%%%%%\n%P..%\n%%%%%", {}, "no goal.*--goal ROW,COLUMN"),
        (format_rows("SCWG"), {}, "C=MEANING,G=MEANING,S=MEANING,W=MEANING"),
        ("S\n    10", {}, "line 2"),
        ("start,floor\nlava,goal", {}, "There is “lava”"),
        ("-30\n\nS\n30", {}, "Line 2 is empty"),
        ("A #\n# # B", {}, "could be floor"),
        ("S,,1\n1,,1", {}, "“1”.*not clear"),
        ("0,1\n0,1,0", {}, "line 2 has 3 cells"),
        ("[[0, 1], [0]]", {}, "has 1 cell"),
        ("[[0, 1],\n [0, 0]", {}, "never closed"),
        ("[[0, 1], [0, 0]] * 3", {}, "code"),
        ("[[0] * 4 for _ in range(3)]", {}, "code|not clear"),
        (str(np.zeros((50, 50), int)), {}, "left out"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..", {}, "says 3 rows"),
        (
            THIN_WALL_DRAWINGS[0].replace("+---+   +", "+-- +   +"),
            {},
            "part of a wall at line 3, column 2",
        ),
        (
            THIN_WALL_DRAWINGS[0].replace("+---+   +   +", "+---+  +    +"),
            {},
            "evenly spaced, at line 3",
        ),
        (THIN_WALL_DRAWINGS[0] + "\n0,1,0", {}, "Line 6 is outside"),
        ("+ " + "- " * 60 + "x", {}, "“x”"),
        (f"{THIN_WALL_DRAWINGS[0]}\n\n{THIN_WALL_DRAWINGS[0]}", {}, "Line 6 is empty"),
        ("n/a,0\n1,0\n0,0", {}, "“n/a” at row 0, column 0"),
        ("[[-0.04, -0.04, 1], [-0.04, None, -1]]", {}, "-0.04=MEANING.*None=MEANING"),
        ('\t""', {}, "There is"),
        ("type octile\nheight 1\nwidth 2\nmap ..", {}, "."),
        ("Dear all, here is the maze.", {}, "no maze"),
        ('slip = 0.2\nmaze = """\nS.$\n"""', {}, r"\.toml"),
        ("S.$", {"legend": "1:wall"}, "written as in"),
        ("S.$", {"legend": ".=flor"}, "Did you mean floor"),
        ("SC$", {"legend": "c=floor"}, "maze has “C”"),
        ("S.$", {"legend": ".=exit"}, "An exit is a number"),
        ("S.$", {"start": (3, 0)}, "rows are 0 to 0"),
        ("S.$", {"goal": 5}, "a row and a column"),
        ("S.$#", {"goal": (0, 3)}, "in a wall"),
    ],
)
def test_error_message_names_the_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        Maze.from_text(text, **options)


def test_commands_accept_import_options(tmp_path, capsys):
    path = tmp_path / "dashes.txt"
    path.write_text(format_rows("--w-"))
    options = ["--legend", "-=floor,w=wall", "--start", "0,0", "--goal", "2,4"]
    assert main(["maze", str(path)]) == 2
    assert '--legend "-=MEANING,w=MEANING"' in capsys.readouterr().err
    assert main(["maze", str(path), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["shortest_length"] == 6
    assert (
        main(["sweep", str(path), "--steps", "9", "--repeats", "1", "--workers", "1", *options])
        == 0
    )
    assert main(["maze", "cliff-walk", *options]) == main(["sweep", *options]) == 2


@settings(max_examples=300, deadline=None)
@given(st.integers(0, 10**9))
def test_corrupt_text_is_parsed_or_rejected(seed):
    rng = random.Random(seed)
    samples = [
        *THIN_WALL_DRAWINGS,
        str(DIGITS),
        str(format_cells("S #G")),
        format_rows("S_#5", rng.choice(",\t |")),
    ]
    text = list(rng.choice(samples))
    for _ in range(rng.randint(1, 4)):
        index = rng.randrange(len(text) + 1)
        text[index : index + rng.choice([0, 1, 1, 9])] = rng.choices(
            "+-|_ \n\n\t,;[]('\"#S0o│─┼\0\ud800=", k=rng.randint(0, 2)
        )
    with suppress(InputError):
        parse_maze_text("".join(text))
