"""Scenario files, both typed by users and written by the app."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from smarts import Group, InputError, Params, World
from smarts.tasks.critters.scenario import WorldScenario
from tests.support.paths import ROOT
from tests.support.worlds import MIXED, capture_full_state

SAMPLE = ROOT / "tests/samples/scenario-1.toml"
MAP = 'map = """\nC.P.\n.R..\n....\n....\n"""\n'


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("scenarios") / "lab.toml"


def load_from_text(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return World.load(path)


def test_the_sample_of_format_1_loads_completely():
    world = World.load(SAMPLE)
    table_group = Group("Tables", 1, memory="table", sensors=2, choice="epsilon", epsilon=0.25)
    groups = [Group("Nets", 2, update="sarsa"), table_group]
    assert world.params == Params(
        width=6, height=4, plants=5, rocks=2, learning_rate=0.1, eating_reward=40, groups=groups
    )
    assert (world.seed, world.note) == (11, 'Two "kinds" of memory.\nWatch γ.')
    assert ["".join(map(str, row)) for row in world.cells] == [
        "301020",
        "010003",
        "002100",
        "103001",
    ]
    placements = [
        (critter.position, critter.heading, critter.group.name) for critter in world.critters
    ]
    assert placements == [((0, 0), 0, "Nets"), ((1, 5), 3, "Tables"), ((3, 2), 5, "Nets")]


def test_the_example_in_the_docs_runs(path):
    page = (ROOT / "docs/scenarios.md").read_text("utf-8")
    text, *_ = re.findall(r"```toml\n(.*?)```", page, re.S)
    world = load_from_text(path, text)
    assert [(group.name, group.count) for group in world.groups] == [("Network", 2), ("Table", 2)]
    assert world.step(200) == 200


@pytest.mark.parametrize(
    "create_world", [World, lambda: World(MIXED, 2**63 - 1), lambda: World.load(SAMPLE)]
)
def test_a_written_scenario_gives_the_same_run(path, create_world):
    world = create_world()
    world.step(50)
    world.scenario.save(path)
    loaded = World.load(path)
    loaded.step(50)
    assert capture_full_state(loaded) == capture_full_state(world)


def test_an_edited_world_is_written_as_it_is_now(path):
    world = World(MIXED, 1)
    world.step(50)
    world.critters[0].remove()
    world.add_critter(group="Dim")
    world.scenario.save(path)
    loaded = World.load(path)
    assert loaded.cells.tolist() == world.cells.tolist()
    actual, expected = (
        sorted(
            (critter.position, critter.heading, critter.group.name)
            for critter in compared_world.critters
            if critter.alive
        )
        for compared_world in (loaded, world)
    )
    assert actual == expected


@settings(max_examples=40)
@given(st.text("\"'\\\n\r\t\0\x1b\x7f\u2028 a#γ🐛"))
@example('a\r\nC:\\new\\\n""""')
@example("a\x1bb\x7f")
def test_any_note_round_trips(path, note):
    World(note=note).scenario.save(path)
    assert World.load(path).note == note.strip()


@pytest.mark.parametrize("note", ["a" * 10_001, "\ud800"], ids=["long", "half a character"])
def test_a_note_that_could_not_be_read_back_is_not_written(path, note):
    with pytest.raises(InputError, match=r"Cannot write .*lab\.toml"):
        WorldScenario(params=Params(), note=note).save(path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffseed = 1\r\nlearning_rate = 0.1\r\n",
        'Seed = "1"\nLearning-Rate = "0,1"',
        "seed = 1\n[params]\neta = 1e-1",
    ],
)
def test_alternative_spellings_are_equivalent(path, text):
    world = load_from_text(path, text)
    assert (world.seed, world.params) == (1, Params(learning_rate=0.1))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("seed = 1".encode("utf-16"), "not UTF-8"),
        ("version = 3", "newer SMARTS"),
        ("sed = 1", "Unknown key “sed”. Did you mean seed?"),
        ("seed = -1", "Seed must be"),
        ("seed = 1\nseed = 2", "line 2, “seed = 2”, is not valid TOML. That name is given twice"),
        ("seed = 1\nSeed = 2", "seed is given twice"),
        ("eta = 0.1\nlearning_rate = 0.2", "learning_rate is given twice"),
        ("plants = 1\n[params]\nplants = 2", "plants is given twice"),
        ("params = 1", "headed [params]"),
        ("note = “Hello”", "straight quotes"),
        ("seed =\xa01", "no-break space"),
        ("eta = 0,1", "a zero and a point"),
        ("eta = .1", "a zero and a point"),
        ("frozen = True", "small letters"),
        ("memory = table", "Put words in quotes"),
        ("Week 3\nseed = 1", "title or comment with #"),
        ('note = """Hello', "closing quote"),
        ('["line 99"]\n["line 99"]', "line 2,"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="nested"),
        ("note = 3", "note must be text"),
        ("[groups]\ncount = 1", "double brackets"),
        ("[[groups]]\nplants = 1", "move it above the first [[groups]]"),
        ("[[groups]]\nsensor = 1", "Did you mean sensors?"),
        ('[[groups]]\nname = "A"\n[[groups]]\nname = "a"', "Two groups"),
        ("critters = 3\n[[groups]]\ncount = 2", "add up to 2"),
        ("headings = [1]", "go with a map"),
        ('map = ""', "map is empty"),
        (MAP.replace("R", "x"), "Row 2 of the map has “x” in cell 2"),
        (MAP.replace("R", ""), "Row 2 of the map has 3 cells"),
        (MAP.replace("R", "2"), "group 2, which is not defined"),
        (MAP.replace(".R..", ".R..\n...."), "Height must be an even"),
        (MAP + "headings = [6]", "from 0 (east) to 5"),
        (MAP + "headings = [1, 1]", "more headings"),
        (MAP + "width = 5", "on the map it is 4"),
        (MAP + "[[groups]]\ncount = 2", "on the map it is 1"),
    ],
)
def test_an_invalid_scenario_is_rejected_with_its_cause(path, text, expected_message):
    with pytest.raises(
        InputError, match=rf"Cannot open .*lab\.toml: .*{re.escape(expected_message)}"
    ):
        load_from_text(path, text)
