"""A name with no function is refused wherever it is given, and never runs as another rule."""

from pathlib import Path

import pytest

from smarts import Brain, Group, InputError, Maze, MazeParams, Params, World, sweep
from smarts.cli import main
from smarts.simulation.loader import open_file
from tests.support.archives import rewrite_archive
from tests.support.paths import SAMPLES

pytestmark = pytest.mark.parametrize("setting", ["update", "choice"])


@pytest.fixture(autouse=True)
def _working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "apply_values",
    [
        lambda values: Params(**values),
        lambda values: Group("A", **values),
        lambda values: MazeParams(**values),
        lambda values: Maze(**values),
        lambda values: Params().changed(values),
        lambda values: sweep({name: [value] for name, value in values.items()}, steps=1),
    ],
)
def test_from_python(setting, apply_values):
    with pytest.raises(InputError, match=r"one of .*double"):
        apply_values({setting: "double"})


@pytest.mark.parametrize("command", ["run --set", "maze --set", "sweep --set", "sweep --vary"])
def test_from_the_command_line(setting, command, capsys):
    assert main(f"{command} {setting}=double --steps 1 --save a.smarts".split()) == 2
    out, err = capsys.readouterr()
    assert (out, "double" in err, Path("a.smarts").exists()) == ("", True, False)


@pytest.mark.parametrize("before", ["", "[params]", '[[groups]]\nname = "A"', 'maze = "S.$"'])
def test_from_toml(setting, before):
    Path("a.toml").write_text(f'{before}\n{setting} = "double"\n')
    with pytest.raises(InputError, match=r"a\.toml.*one of .*double"):
        open_file("a.toml")


@pytest.mark.parametrize("sample", ["world-1", "world-2", "maze-1", "maze-2"])
def test_from_the_parameters_of_a_saved_run(setting, sample):
    with rewrite_archive(SAMPLES / f"{sample}.smarts", "a.smarts") as (record, _):
        record["params"][setting] = "double"
    with pytest.raises(InputError, match=r"a\.smarts.*one of .*double"):
        open_file("a.smarts")


def test_from_a_saved_critter(setting):
    with rewrite_archive(SAMPLES / "critter-2.critter", "a.critter") as (record, _):
        [group] = [item for item in record.values() if isinstance(item, dict) and setting in item]
        group[setting] = "double"
    with pytest.raises(InputError, match=r"a\.critter.*one of .*double"):
        Brain.load("a.critter")


def test_from_a_saved_experiment(setting):
    with rewrite_archive(SAMPLES / "maze-experiment-2.smarts", "a.smarts") as (record, _):
        record["vary"] = {setting: ["double"]}
    with pytest.raises(InputError, match=r"a\.smarts.*double"):
        open_file("a.smarts")


@pytest.mark.parametrize(("model_class", "sample"), [(World, "world-2"), (Maze, "maze-2")])
def test_from_the_last_step_of_a_saved_run(setting, model_class, sample):
    column = {"update": "update", "choice": "exploration"}[setting]
    with rewrite_archive(SAMPLES / f"{sample}.smarts", "a.smarts") as (record, members):
        record["columns"]["last"][column][members[f"last/{column}"][-1]] = "double"
    with pytest.raises(InputError, match=r"a\.smarts.*Unknown rule “double”"):
        model_class.load("a.smarts")
