"""`smarts sweep --save` checkpoints its finished runs, and resumes from the saved file."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from smarts import Results, sweep
from smarts.cli import main
from smarts.experiments import checkpoints, scheduler
from tests.support.paths import ROOT

SWEEP_ARGUMENTS = "cliff-walk --vary eta=0.1,0.5 --repeats 3 --steps 200 --seed 7 --workers 1"
# Blocks in run 4, and prints a line after the checkpoint that has runs 0 to 3.
BLOCKING_SWEEP = """
import sys, threading
from smarts import Results
from smarts.cli import main
from smarts.experiments import checkpoints, scheduler

def execute_or_block(runs, *arguments, execute_runs=scheduler.execute_runs):
    if runs[0].number == 4:
        threading.Event().wait(120)
    return execute_runs(runs, *arguments)

def save_and_report(results, path, save=Results.save):
    save(results, path)
    if results.done.sum() == 4:
        print("saved", flush=True)

checkpoints.MIN_INTERVAL_SECONDS = 0
scheduler.TURNS_PER_JOB = 1
scheduler.execute_runs = execute_or_block
Results.save = save_and_report
sys.exit(main())
"""


@pytest.fixture(autouse=True)
def working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def complete_results():
    return sweep({"eta": [0.1, 0.5]}, "cliff-walk", repeats=3, steps=200, seed=7)


@pytest.fixture
def executed_runs(monkeypatch):
    run_numbers = []

    def record_and_execute(runs, *arguments, execute_runs=scheduler.execute_runs):
        run_numbers.extend(run.number for run in runs)
        return execute_runs(runs, *arguments)

    monkeypatch.setattr(scheduler, "execute_runs", record_and_execute)
    return run_numbers


def test_a_killed_sweep_resumes_from_its_checkpoint(complete_results, executed_runs):
    arguments = ["sweep", *SWEEP_ARGUMENTS.split(), "--save", "a.smarts"]
    command = [sys.executable, "-c", BLOCKING_SWEEP, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first_line = process.stdout.readline()
        process.kill()
    assert first_line == "saved\n"
    expected_rows = complete_results.rows()
    assert Results.load("a.smarts").rows() == [row for row in expected_rows if row["run"] < 4]

    assert main(["sweep", "a.smarts", "--save", "a.smarts", "--curves", "actual.csv"]) == 0
    assert executed_runs == [4, 5]
    assert Results.load("a.smarts").rows() == expected_rows
    complete_results.curves_to_csv("expected.csv")
    assert Path("actual.csv").read_text() == Path("expected.csv").read_text()


@pytest.mark.parametrize("change", ["--seed 8", "--steps 99", "--set gamma=0.5", "--vary eta=0,1"])
def test_a_changed_experiment_does_not_resume(complete_results, executed_runs, capsys, change):
    complete_results.done[4:] = False
    complete_results.save("a.smarts")
    assert main(["sweep", "a.smarts", *change.split(), "--save", "a.smarts"]) == 2
    assert "it is the file being read" in capsys.readouterr().err
    assert main(["sweep", "a.smarts", *change.split()]) == 0
    assert sorted(executed_runs) == [0, 1, 2, 3, 4, 5]


def test_a_sweep_with_a_python_learner_resumes(executed_runs):
    learner_path = ROOT / "resources" / "learners" / "starter.py"
    arguments = ["--learner", str(learner_path), "--save", "a.smarts"]
    assert main(["sweep", "--repeats", "2", "--steps", "5", *arguments]) == 0
    results = Results.load("a.smarts")
    expected_rows = results.rows()
    results.done[1] = False
    results.save("a.smarts")
    assert main(["sweep", "a.smarts", *arguments]) == 0
    assert executed_runs == [0, 1, 1]
    assert Results.load("a.smarts").rows() == expected_rows


def test_a_failed_checkpoint_warns_once_and_is_retried(complete_results, monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(checkpoints, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    warnings = []
    path = Path("unmounted", "a.smarts")
    complete_results.done[:] = False
    checkpointer = checkpoints.Checkpointer(complete_results, path, warnings.append)
    complete_results.done[:2] = True
    for seconds in 10, 20:
        clock.seconds = seconds
        checkpointer.save_if_due()
    assert warnings == [f"checkpoint failed. Cannot write {path}: its folder does not exist."]

    path.parent.mkdir()
    checkpointer.save_if_due()
    assert not path.exists()  # the interval has not elapsed
    clock.seconds = 30
    checkpointer.save_if_due()
    assert len(Results.load(path).rows()) == 2
