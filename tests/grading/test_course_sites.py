"""One row for each submitter, whatever names the students typed."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smarts import grade
from smarts.cli import main
from smarts.grading.course_sites import find_submitters
from tests.support.homework import DOWNLOADS, DOWNLOADS_HOMEWORK, format_submission, write_files

EXPECTED_TOTALS = {1001: 3, 1002: 3, 1003: 0, 1004: 3, 1005: 2, 1006: 1, 1007: 3, 1009: 2}
PATH_FORMATS = [
    "name{id}_{id}_9{id}_{file}",
    "LATE_anon_{id}_9{id}_{file}",
    "anon_{id}_9{id}_{file}",
    "A Name_{id}_assignsubmission_file/{file}",
    "Participant_{id}_assignsubmission_file_/{file}",
    "A Name_{id}_assignsubmission_file_{file}",
    "Week 1_{id}_attempt_2027-01-10-16-21-00_{file}",
    "{id}-6203 - A - Name - Jan 10, 2027 421 PM/{file}",
]


@pytest.mark.parametrize("site", ["canvas", "moodle", "blackboard", "brightspace"])
def test_each_sites_download_gives_a_row_for_each_submitter(site, tmp_path, capsys):
    output_path = tmp_path / "grades.csv"
    arguments = DOWNLOADS_HOMEWORK, DOWNLOADS / f"{site}.zip", "--out", output_path
    assert main(["grade", *map(str, arguments)]) == 0
    table = list(csv.DictReader(output_path.read_text("utf-8-sig").splitlines()))
    rows = {int(row["site_id"].removeprefix("user")): row for row in table}
    assert len(table) == len(rows)
    assert {number: int(row["total"]) for number, row in rows.items()} == EXPECTED_TOTALS
    assert "1001" in rows[1004]["notes"]
    assert "1004" in rows[1001]["notes"]
    assert [rows[number]["notes"] for number in (1005, 1006, 1009)] == ["", "", ""]
    assert "é" in rows[1009]["site_name"]
    late = [number for number, row in rows.items() if row["late"]]
    assert late == ([1005] if site == "canvas" else [])
    assert ("Late:\n  estudent (id 1005)" in capsys.readouterr().out) == (site == "canvas")
    if site in ("blackboard", "brightspace"):
        assert rows[1005]["submitted"] == "2027-01-13 16:21:00"


@pytest.mark.parametrize("path_format", [*PATH_FORMATS, "directory{id}/{file}"])
def test_a_blank_file_with_anothers_name_and_a_later_date_displaces_nobody(path_format, tmp_path):
    files = {
        path_format.format(id=101, file="a.toml"): format_submission("Al", 2, 0.81),
        path_format.format(id=102, file="a.toml"): format_submission(
            "Al", '""', '""', extra_lines="handed_in = 2099-01-01T00:00:00Z\n"
        ),
    }
    rows = grade(DOWNLOADS_HOMEWORK, write_files(tmp_path, files)).grades
    assert sorted(row.total for row in rows) == [0, 3]
    assert all("Same typed name as" in row.notes[0] for row in rows)


@settings(max_examples=200)
@given(st.sampled_from(PATH_FORMATS), st.sampled_from(PATH_FORMATS), st.booleans())
def test_a_file_name_cannot_claim_another_submitters_id(site_format, forged_format, is_in_zip):
    forged_name = forged_format.format(id=101, file="a.toml")
    file_name = f"mine.zip/{forged_name}" if is_in_zip else forged_name.replace("/", "_")
    victim_path = site_format.format(id=101, file="a.toml")
    forger_path = site_format.format(id=102, file=file_name)
    origins = find_submitters({victim_path: "al", forger_path: "bo"}, {})
    assert origins[victim_path][:2] != origins[forger_path][:2]


def test_the_sites_order_of_attempts_outranks_the_time_in_a_file(tmp_path):
    files = {
        "al_1_9_a.toml": format_submission(
            "Nickname", 2, 0.81, extra_lines="handed_in = 2099-01-01T00:00:00Z\n"
        ),
        "al_LATE_1_10_a.toml": format_submission("Al", 2, 0),
        "al_LATE_1_11_a.toml": "student = ",
        "bo_2_12_a.toml": format_submission("Bo", 2, 0),
    }
    row, _ = grade(DOWNLOADS_HOMEWORK, write_files(tmp_path, files)).grades
    assert (row.total, row.origin.is_late) == (1, True)
    assert row.notes == [
        "An earlier hand-in, al_1_9_a.toml, would get 3.",
        "Another file of theirs, al_LATE_1_11_a.toml, was not graded.",
    ]


@pytest.mark.parametrize(
    "path_format", ["week1_20270110_{}21_hw.toml", "week1_2027_01_all/{}.toml"]
)
def test_names_that_resemble_canvas_by_accident_merge_nobody(path_format, tmp_path):
    files = {path_format.format(n): format_submission(f"Student {n}", 2, 0.81) for n in range(3)}
    rows = grade(DOWNLOADS_HOMEWORK, write_files(tmp_path, files)).grades
    assert [row.origin for row in rows] == [None] * 3


def test_blackboard_names_may_hold_underscores_and_digits():
    paths = [f"hw_1_2_{name}_attempt_2027-01-10-16-21-00_a.toml" for name in ("a_li", "b_li")]
    origins = find_submitters(dict.fromkeys(paths, "li"), {})
    assert [origins[path].submitter_id for path in paths] == ["a_li", "b_li"]


@pytest.mark.parametrize(
    ("time", "expected"), [("121 PM", "13:21"), ("1205 AM", "00:05"), ("1205 PM", "12:05")]
)
def test_brightspace_times_are_on_a_24_hour_clock(time, expected):
    path = f"1-2 - Al - Oct 9, 2025 {time}/a.toml"
    assert find_submitters({path: "al"}, {})[path].submitted == f"2025-10-09 {expected}:00"
