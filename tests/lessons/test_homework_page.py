"""The examples in docs/homework.md work together as it says."""

import csv
import hashlib
import re
import shlex
from pathlib import Path

from smarts.cli import main
from tests.support.paths import ROOT

PAGE = (ROOT / "docs" / "homework.md").read_text("utf-8")


def extract_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_example_submission_is_graded_by_the_commands_and_the_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    homework, submission = extract_code_blocks("toml")
    Path("week1.toml").write_text(homework, "utf-8")
    Path("hand-ins").mkdir()
    Path("hand-ins/ada.toml").write_text(submission, "utf-8")
    for line in "".join(extract_code_blocks("sh")).splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0
    (row,) = csv.DictReader(Path("grades.csv").read_text("utf-8").splitlines())
    assert [row[f"q{number}_points"] for number in range(1, 6)] == ["1", "1", "0", "2", ""]
    digest = hashlib.sha256(b"1 ada lovelace").hexdigest()
    assert int(row["seed"]) == int(digest[:16], 16) % 10**9
    namespace = {}
    exec("".join(extract_code_blocks("python")), namespace)
    assert namespace["totals"] == {"Ada Lovelace": 4}
