"""Mazes in text: parsed correctly, or rejected with the position of the error."""

import random

import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import MAPS
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import InputError
from smarts.tasks.maze.layout import Plan, Tile
from smarts.tasks.maze.maze import Maze
from smarts.tasks.maze.parsers import parse_maze_text

HEADERS = ["", "\n\n", "Maze\n", "# Week 3\n\n", "My maze\n-------\n", "$ ./qlearn \n\n", "```\n"]
FOOTERS = ["", "\n", "\n\n\n", "\n\n$\n", "\nGreedy path: 4 moves.\n", "\n```\n"]


def parse_rows(text):
    return parse_maze_text(text).to_compact_text().split()


def make_random_rows(rng, height, width):
    """Return random symbols, with an open path along the top and down the right side."""
    rows = [rng.choices("....###HC", k=width - 1) + list(".") for _ in range(height)]
    rows[0] = ["S", *"." * (width - 1)]
    rows[-1][-1] = "$"
    return ["".join(row) for row in rows]


def add_outer_wall(rows):
    return ["#" * (len(rows[0]) + 2), *(f"#{row}#" for row in rows), "#" * (len(rows[0]) + 2)]


@st.composite
def generate_drawing(draw, sides, floors):
    """Return a maze's rows, and their text in a random style."""
    rows = make_random_rows(random.Random(draw(st.integers(0, 999))), draw(sides), draw(sides))
    floor = draw(st.sampled_from(floors))
    dash = draw(st.sampled_from([None, *"#-‑—"]))
    lines = [row.replace(".", floor).replace("$", draw(st.sampled_from("$G"))) for row in rows]
    if draw(st.booleans()):  # a printed path
        lines = [rows[0], *(line[:-1] + "." for line in lines[1:-1]), lines[-1]]
    if draw(st.booleans()):
        lines[0] = "." + lines[0][1:]
    if dash:
        rows = add_outer_wall(rows)
        (corner, side) = "##" if dash == "#" else "+|"
        edge = corner + dash * len(lines[0]) + corner
        lines = [edge, *(side + line + side for line in lines), edge]
    if draw(st.booleans()):
        lines = [" ".join(line) + draw(st.sampled_from(["", " "])) for line in lines]
    indent = draw(st.sampled_from(["", " ", "    ", "\t"]))
    transform = draw(
        st.sampled_from([str, str.rstrip, str.lower, lambda s: s.replace(" ", "\xa0")])
    )
    body = "\n".join(transform(indent + line) for line in lines)
    text = draw(st.sampled_from(HEADERS)) + body + draw(st.sampled_from(FOOTERS))
    return rows, draw(st.sampled_from([text, "\ufeff" + text.replace("\n", "\r\n")]))


@settings(max_examples=250)
@given(generate_drawing(st.integers(2, 7), ".F") | generate_drawing(st.integers(8, 14), " "))
def test_every_style_round_trips(case):
    rows, text = case
    assert parse_rows(text) == rows


@pytest.mark.parametrize("name", MAPS)
def test_frozen_lake_maps(name):
    rows = MAPS[name]
    list_items = "".join(f'    "{row}",\n' for row in rows)
    call = f'gym.make("FrozenLake-v1", desc={rows})'
    for text in ("\n".join(rows), str(rows), f'"{name}": [\n{list_items}],', call):
        assert parse_rows(text) == [row.replace("F", ".").replace("G", "$") for row in rows]


def test_the_articles_figure_with_its_prompts():
    maze = Maze(seed=1)
    maze.train()
    figure = str(maze).replace("-", "‑").replace("\n", " \n")
    text = f"$ ./qlearn \n\n{figure}\n$\n    \n"
    assert parse_rows(text) == maze.plan.to_compact_text().split()
    lines = text.split("\n")
    lines[4] = lines[4][:18] + " #" + lines[4][20:]
    with pytest.raises(InputError, match="line 5, column 20 there is a mark between"):
        parse_maze_text("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("H.S.$", "H.S.$"),
        ("S $", "S$"),
        ("S\n.\n$", "S . $"),
        ("S  #\n  ##\n$", "S..# ..## $..."),
        ("S#$\n   ", "S#$ ..."),
        ("    \nS##$\n", ".... S##$"),
        ("S..\n\n.#.\n\n..$", "S.. .#. ..$"),
        ("From 'S' to 'G'\nS..\n..G", "S.. ..$"),
        ("Maze\n----\nSFFF\nHFFG", "S... H..$"),
        ("Maze\n====\nSFFF\nHFFG", "S... H..$"),
        ("Maze\n----\n|S$|\n----", "#### #S$# ####"),
        ("####\n#S$#\n####\n$", "#### #S$# ####"),
        ("$ cat a.txt\nS  #\n # $\n$ ", "S..# .#.$"),
        ("#####\n#S $#\n#####", "##### #S.$# #####"),
        ('rooms = [\n    "S.....",\n    "#### #",\n    "G.....",\n]', "S..... ####.# $....."),
        ("[' S ',  # don't\n '   ',\n '#G ']", ".S. ... #$."),
        ("['S', '.', 'G']", "S . $"),
        ('make("Lake", ["S.", ".G"], render_mode="human")', "S. .$"),
    ],
)
def test_small_cases(text, rows):
    assert parse_rows(text) == rows.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "no maze here"),
        ("Title\n\nS..\n.x$", "x.* at line 4, column 2"),
        ("Sxx.\n...$", "x.* at line 1, column 2"),
        ("S..$\n.xy.", "x.* at line 2, column 2"),
        ("\tS..\n\t.x$", "x.* at line 2, column 3"),
        ("S.\t.$", "a tab at line 1, column 3"),
        ("['SFF', 'FXF', 'FFG']", "X.* at line 1, column 11"),
        ("['SFF', 'FF', 'FFG']", "2 cells, but the first row has 3"),
        ("S . .\n. S $", "two starts, at line 1, column 1 and at line 2, column 3"),
        ("Title\nS..\n...", "no goal in lines 2 to 3"),
        ("#$#", "no floor"),
        ("  S#.\n  .H$", "goal at line 2, column 5 cannot .* start at line 1, column 3"),
        ("S..\n..\n..$", "Line 2 has 2 cells"),
        ("S..\n ...\n..$", "Line 2 has 4 cells"),
        ("#####\n  #S $#\n  #####", "Line 2 has 7 cells"),
        ("S . ..\n. . . $", "line 1, column 6 there is a mark between"),
        ("+-------+\n| S . . |\n| # # $ |\n+-------+", "border on line 1 is not"),
        ("S   $", "line 1, column 2 could be floor"),
        ("S  .  .\n#  #  $", "line 1, column 2 could be floor"),
        ("S ## \n  #$ ", "ends in spaces, as at line 1, column 5"),
        ("S ##\n\n#  $\n####", "Line 2 is empty"),
        ("S..$\n.HH.\nXOX.", "X.* at line 3, column 1"),
        ("XOAB\nS..$\n.HH.", "X.* at line 1, column 1"),
        ("S..$\n\n.HH.\n\n1201", "1.* at line 5, column 1"),
        ("S . . $\n. H H .\nXOX.", "X.* at line 3, column 1"),
        ("S..$\n.HH.\n0,1,0,1", "0.* at line 3, column 1"),
        ("S..$\n.HH.\nXOXO.", "X.* at line 3, column 1"),
        ("S...  <- begin here\n.##.\n...$", "<.* at line 1, column 7"),
        ("maze = '''S...\n.##.\n...$", "m.* at line 1, column 1"),
        ("['XOX', 'S..', '..G']", "X.* at line 1, column 3"),
        ("['S..', '..G', 'the end']", "t.* at line 1, column 17"),
        ("['S . .', '. . G']", "could be floor"),
        ("a = ['S.', '.G']\nb = ['..', '..']", "second list begins at line 2"),
    ],
)
def test_error_message_gives_the_position(text, message):
    with pytest.raises(InputError, match=message):
        parse_maze_text(text)


@given(st.text(" \n\t.#S$H-x'\",", max_size=30))
def test_any_text_is_rejected_or_round_trips(text):
    for candidate in (text, f"S${text}"):
        try:
            plan = parse_maze_text(candidate)
        except InputError:
            continue
        rows = plan.to_compact_text().split()
        assert parse_rows(plan.to_compact_text()) == rows
        assert parse_rows(plan.format_drawing()) in (rows, add_outer_wall(rows))


def test_maximum_size_is_parsed_and_larger_is_rejected():
    tiles = np.zeros((1000, 1000), np.uint8)
    tiles[-1, -1] = Tile.GOAL
    tiles[5, :-1] = Tile.WALL
    assert np.array_equal(
        parse_maze_text(Plan(tiles, (0, 0)).format_drawing()).tiles[1:-1, 1:-1], tiles
    )
    for text in ("S$" + "." * 999, "S\n$" + "\n." * 999, "S$" + "." * 10**6, "S$\n" * 10**5):
        with pytest.raises(InputError, match=r"limit .*1,000 × 1,000"):
            parse_maze_text(text)


@given(st.integers(0, 99), st.text("XO01@*.#", min_size=5, max_size=5), st.sampled_from([0, 3]))
def test_no_row_of_the_right_width_is_ever_dropped(seed, extra_row, index):
    rows = make_random_rows(random.Random(seed), 3, 5)
    rows.insert(index, extra_row)
    for text in ("\n".join(rows), "\n".join(map(" ".join, rows)), str(rows)):
        if set(extra_row) <= set(".#"):
            assert parse_rows(text) == rows
        else:
            with pytest.raises(InputError, match="There is “"):
                parse_maze_text(text)
