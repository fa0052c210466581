"""`smarts run`, against the same world run from Python."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from smarts import InputError, Params, World
from smarts.cli import main
from smarts.simulation.loader import open_file
from tests.support.paths import ROOT, SAMPLES


def run_world(steps, **params):
    world = World(Params(**params), seed=7)
    world.step(steps)
    return world


def test_the_summary_labels_its_mean_strength_as_that_of_the_survivors(run_cli):
    world = run_world(5000, learning_rate=0.25)
    strengths = [critter.strength for critter in world.critters if critter.alive]
    assert 0 < len(strengths) < 10
    mean_strength = sum(strengths) / len(strengths)
    text = run_cli("run --seed 7 --set eta=0.25")
    assert f"survivors' mean strength {mean_strength:,.0f}\n" in text


def test_the_summary_reports_the_totals(run_cli):
    text = run_cli("run --seed 7 --set eta=0,04")
    world = run_world(5000, learning_rate=0.04)
    assert "seed 7, 5,000 steps" in text
    assert "η = 0.04" in text
    assert f"{world.alive} of 10 critters alive" in text
    early, late, total = re.search(r"^meals(.*)", text, re.MULTILINE)[1].split()
    assert float(early) < float(late)
    assert total == f"{world.totals.meals:,}"


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("--set learning_rate=0", "no critter is alive"),
        ("--set critters=0", "Stopped at step 0"),
        ("--set learning_rate=1 --set choice=random", "10 diverged"),
        ("--steps 0", "0 steps"),
    ],
)
def test_edge_cases_are_reported_and_give_strict_json(run_cli, options, expected_text):
    assert expected_text in run_cli(f"run --seed 7 {options}")
    assert not re.search("NaN|Infinity", run_cli(f"run --seed 7 --json {options}"))


def test_json_matches_the_python_api(run_cli):
    report = json.loads(run_cli("run --steps 1,000 --seed 7 --set plants=80 --json"))
    world, earlier = run_world(1000, plants=80), run_world(800, plants=80)
    assert (report["seed"], report["steps"], report["alive"]) == (7, 1000, 10)
    assert report["totals"] == world.totals._asdict()
    assert report["late"]["meals"] == (world.totals.meals - earlier.totals.meals) / 2000
    assert Params.from_dict(report["params"]) == world.params


def test_the_reported_seed_reproduces_the_run(run_cli):
    first = run_cli("run --steps 50 --json")
    assert run_cli(f"run --steps 50 --json --seed {json.loads(first)['seed']}") == first


def test_the_csv_curve_sums_to_the_totals(run_cli):
    run_cli("run --steps 3003 --seed 7 --csv curve.csv")
    rows = list(csv.DictReader(Path("curve.csv").read_text().splitlines()))
    totals = run_world(3003).totals
    assert rows[-1]["step"] == "3003"
    for name in ("meals", "bumps", "rests", "reinforcement"):
        total = sum(float(row[f"{name}_per_step"]) * int(row["critter_steps"]) for row in rows)
        assert total == pytest.approx(getattr(totals, name))


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        ("rnu", "Did you mean run?"),
        ("run --set lerning_rate=0.1", "Did you mean learning_rate?"),
        ("run --set learning_rate", "NAME=VALUE"),
        ("run --set learning_rate=nan", "from 0 to 1"),
        ("run --set bump_punishment=-20", "It is a cost"),
        ("run --set plants=400", "only 400 cells"),
        ("run --steps -1", "Steps must be"),
        ("run --seed abc", "Seed must be"),
        ("run --csv nowhere/curve.csv", "nowhere/curve.csv: its folder does not exist"),
    ],
)
def test_invalid_input_gives_a_one_line_error(run_cli, command_line, expected_text):
    [error_message] = run_cli(command_line, status=2).splitlines()
    assert expected_text in error_message


def test_help_lists_every_parameter(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "--help"])
    assert re.findall(r"^  (\w+)=", capsys.readouterr().out, re.MULTILINE) == list(
        Params.get_fields()
    )


def test_an_ascii_console_works_and_qt_is_not_imported():
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "smarts", "run", "--set", "eta=0.1"],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    assert "per critter-step" in process.stdout
    assert "numba" in process.stderr
    assert not re.search("PySide6|pyqtgraph", process.stderr)


@pytest.fixture
def saved_files(run_cli):
    shutil.copy(SAMPLES / "scenario-1.toml", "lab.toml")
    run_cli("run lab.toml --steps 30 --save a.smarts")


def test_a_resumed_run_equals_an_uninterrupted_run(run_cli, saved_files):
    resumed = run_cli("run a.smarts --steps 70 --json --save a.smarts")
    assert resumed == run_cli("run lab.toml --steps 100 --json")
    assert World.load("a.smarts").steps == 100


def test_set_and_seed_override_a_scenario_and_keep_its_map(run_cli, saved_files):
    run_cli("run lab.toml --steps 0 --seed 5 --set gamma=0.5 --set tables.eta=1 --save b.smarts")
    world, original = World.load("b.smarts"), World.load("lab.toml")
    assert (world.seed, world.note, world.cells.tolist()) == (
        5,
        original.note,
        original.cells.tolist(),
    )
    assert [(group.learning_rate, group.discount_rate) for group in world.groups] == [
        (0.1, 0.5),
        (1, 0.5),
    ]


def test_set_applies_to_a_saved_world_from_its_current_step(run_cli, saved_files):
    run_cli("run a.smarts --steps 5 --set gamma=0.5 --save b.smarts --weights w.csv")
    world = World.load("b.smarts")
    assert world.changes == ((30, "γ = 0.5"),)
    assert world.critters[0].last_step.discount_rate == 0.5
    assert Path("w.csv").read_text().startswith("critter,group,input,input_name,move,turn_60,")


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        ("missing.toml", "Cannot open missing.toml"),
        ("a.smarts --seed 5", "leave out --seed"),
        ("a.smarts --set width=8", "start a new world"),
        ("lab.toml --set plants=1", "map decides"),
        ("lab.toml --save lab.toml", "the file being read"),
        ("a.smarts --csv a.smarts", "the file being read"),
        ("a.smarts --save a.smarts --csv a.smarts", "two results"),
        ("lab.toml --csv b.csv --weights ./b.csv", "two results"),
    ],
)
def test_a_rejected_command_changes_no_file(run_cli, saved_files, command_line, expected_text):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert expected_text in run_cli(f"run {command_line}", status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_late_rates_exclude_the_steps_before_a_change(run_cli):
    run_cli("run --seed 7 --steps 5000 --save a.smarts")
    command_line = "run a.smarts --steps 1000 --set eating_reward=-50"
    assert "at step 5,000: eating reward = -50" in run_cli(command_line)
    late = json.loads(run_cli(f"{command_line} --json"))["late"]
    assert late["after_step"] == 5000
    assert late["reinforcement"] <= 0  # no reward is positive any more


def test_a_rate_that_every_group_overrides_is_rejected(run_cli):
    Path("a.toml").write_text('[[groups]]\nname = "A"\nlearning_rate = 0.1')
    assert "Set A.learning_rate instead" in run_cli("run a.toml --set eta=0.2", 2)
    assert "γ = 0.5" in run_cli("run a.toml --steps 1 --set gamma=0.5")


@pytest.mark.parametrize(("name", "text"), [("a.txt", "S.$"), ("a.toml.txt", 'maze = "cliff"')])
def test_a_maze_file_gives_an_error_that_names_the_maze_command(run_cli, name, text):
    Path(name).write_text(text)
    assert "smarts maze" in run_cli(f"run {name}", 2)
    assert "Greedy path" in run_cli(f"maze {name} --steps 1")


@pytest.mark.parametrize("scenario", ["", 'maze = "cliff"\n'])
@pytest.mark.parametrize("lesson_line", ["learning_rate = 0.5", 'plots = ["Mood"]', "speed = -1"])
def test_every_interface_gives_the_same_error_for_an_invalid_lesson(run_cli, scenario, lesson_line):
    texts = "".join(f'{key} = "a"\n' for key in ("title", "predict", "watch", "explain"))
    Path("a.toml").write_text(f"{scenario}[lesson]\n{texts}{lesson_line}")
    with pytest.raises(InputError) as caught:
        open_file("a.toml")
    for command in ("run", "maze", "sweep"):
        assert run_cli(f"{command} a.toml", 2) == f"smarts: {caught.value}\n"


def test_only_a_close_match_gets_a_suggestion(run_cli):
    assert "Choose from: width," in run_cli("run --set poison=10", 2)


def test_a_pipe_gets_utf_8_from_a_clone_that_is_not_installed(tmp_path):
    """Without `site`, nothing of an editable install is seen. The C locale has no η."""
    c_locale = {
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
        "PYTHONIOENCODING": "",
    }
    code = """if True:
        from smarts.cli import main
        main(["maze", "mangoes", "--set", "eta=0"])
    """
    process = subprocess.run(
        [sys.executable, "-S", "-c", code],
        cwd=ROOT,
        env=os.environ | c_locale | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
    )
    assert "With η = 0" in process.stdout.decode(), process.stderr


def test_a_closed_pipe_prints_no_error():
    command = [sys.executable, "-m", "smarts", "maze", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_summary_counts_berry_meals_only_if_there_are_berries(run_cli):
    text = run_cli("run --seed 7 --steps 500 --set berries=20")
    world = run_world(500, berries=20)
    assert re.search(rf"^berry meals .* {world.berry_meals}$", text, re.MULTILINE)
    assert "berry" not in run_cli("run --steps 500")
