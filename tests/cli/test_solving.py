"""`smarts maze --solve`."""

import csv
import json
from pathlib import Path

import pytest


def test_the_output_matches_the_textbook_values_and_policy(run_cli):
    lines = run_cli("maze corners --solve random-policy --iterations 3").splitlines()
    assert lines[0].split() == ["$", "-2.438", "-2.938", "-3.000"]
    assert lines[5].split() == ["$", "←", "←", "↓←"]
    assert lines[-1] == "Random policy: 3 iterations. They have not settled yet."


def test_json_and_csv_have_every_value(run_cli):
    result = json.loads(run_cli("maze jumps --solve policy-iteration --json --csv v.csv"))
    assert result["settled"]
    assert result["values"][0] == pytest.approx([21.977, 24.419, 21.977, 19.419, 17.477], abs=1e-3)
    assert result["best_actions"][0][0] == ["east"]
    rows = list(csv.reader(Path("v.csv").read_text("utf-8").splitlines()))
    assert (len(rows), float(rows[2][2])) == (26, result["values"][0][1])
