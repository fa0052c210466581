"""Archives as sites and students make them. No one file stops the class, or is overwritten."""

import io
import os
import tarfile
import zipfile

import pytest

from smarts import InputError, grade
from smarts.cli import main
from smarts.grading import discovery
from tests.support.homework import (
    DOWNLOADS,
    DOWNLOADS_HOMEWORK,
    HOMEWORK_TEXT,
    format_submission,
    write_files,
    write_zip,
)

AL_SUBMISSION = format_submission("Al", 2, 0.81)


def create_zip(files):
    return write_zip(io.BytesIO(), files).getvalue()


def create_tar(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def list_students(source):
    return [row.student for row in grade(DOWNLOADS_HOMEWORK, source).grades]


def test_a_directory_that_holds_the_classs_zip_is_graded(tmp_path):
    files = {
        f"s{n}_{n}_{n}_a.zip": create_zip({"a": format_submission(f"S{n}", 2, 0)})
        for n in range(120)
    }
    write_zip(tmp_path / "submissions.zip", files)
    assert len(list_students(tmp_path)) == 120


@pytest.mark.parametrize("mode", ["w:gz", "w"])
def test_a_tar_file_is_opened_as_the_class_or_as_a_students(tmp_path, mode):
    data = create_tar({"./é/a.toml": AL_SUBMISSION, "./é/._a.toml": "\0\5"}, mode)
    write_files(tmp_path, {"class.tgz": data})
    grades = grade(DOWNLOADS_HOMEWORK, tmp_path / "class.tgz")
    assert ([row.file for row in grades.grades], grades.left_out) == (["class.tgz/é/a.toml"], [])
    assert list_students(write_zip(tmp_path / "all.zip", {"al.tar.gz": data})) == ["Al"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_accents_survive_in_a_zip_that_lacks_the_utf8_flag(tmp_path, encoding):
    name = "José_1_assignsubmission_file/a.toml".encode(encoding)
    placeholder = "x" * len(name)
    write_files(
        tmp_path,
        {"all.zip": create_zip({placeholder: AL_SUBMISSION}).replace(placeholder.encode(), name)},
    )
    (row,) = grade(DOWNLOADS_HOMEWORK, tmp_path / "all.zip").grades
    assert row.origin.name == "José"


def test_large_student_zips_are_graded_and_those_past_a_limit_are_refused_alone(tmp_path):
    images = {f"{n}.png": bytes(190_000) for n in range(49)}
    files = {
        f"{n}.zip": create_zip(images | {"a": format_submission(f"S{n:02}", 2, 0)})
        for n in range(12)
    }
    files["film.zip"] = create_zip({"film.mp4": os.urandom(6_000_000), "a": AL_SUBMISSION})
    expected = {
        "many.zip": (create_zip(dict.fromkeys(map(str, range(501)), "")), "500 files"),
        "copies.zip": (
            create_zip(dict.fromkeys(map(str, range(21)), AL_SUBMISSION)),
            "20 hand-ins",
        ),
        "bomb.tgz": (create_tar({"a": " " * 51_000_000}), "50 MB"),
        "cut.tgz": (create_tar({"a": AL_SUBMISSION})[:40], "damaged"),
        "a.7z": (b"7z\xbc\xaf\x27\x1c", "Unpack it"),
    }
    files |= {name: data for name, (data, _) in expected.items()}
    grades = grade(DOWNLOADS_HOMEWORK, write_zip(tmp_path / "all.zip", files))
    assert len(grades.grades) == 13
    for name, (_, reason) in expected.items():
        assert reason in dict(grades.left_out)[name]


def test_a_download_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_FILE_COUNT", 7)
    with zipfile.ZipFile(DOWNLOADS / "canvas.zip") as archive:
        archive.extractall(tmp_path)
    for source in (tmp_path, DOWNLOADS / "canvas.zip"):
        with pytest.raises(InputError, match="more than 7 files"):
            grade(DOWNLOADS_HOMEWORK, source)


@pytest.mark.parametrize(
    "template", ["{}", "[{}]", "{{plants = {}}}", "{{a = {{b = [{}]}}}}", "[" * 200 + "]" * 200]
)
def test_a_huge_number_loses_only_its_questions_points(tmp_path, template):
    huge_number = template.format("0x" + "f" * 3600)
    files = {
        "a": format_submission("Al", 2, huge_number, huge_number, huge_number, huge_number),
        "hw.toml": HOMEWORK_TEXT,
    }
    grades = grade(write_files(tmp_path, files) / "hw.toml", tmp_path)
    grades.to_csv(tmp_path / "grades.csv")
    assert [row.total for row in grades.grades] == [1]


@pytest.mark.parametrize("target", ["in/a.toml", "in/b.zip", "in/notes.csv", "elsewhere.toml"])
def test_the_table_is_never_written_over_a_submission(tmp_path, target, capsys):
    files = {
        "in/a.toml": AL_SUBMISSION,
        "in/b.zip": create_zip({"a": AL_SUBMISSION}),
        "in/notes.csv": "x",
    }
    write_files(tmp_path, files | {"elsewhere.toml": AL_SUBMISSION})
    before = (tmp_path / target).read_bytes()
    command = ["grade", str(DOWNLOADS_HOMEWORK), str(tmp_path / "in"), "--out"]
    assert main([*command, str(tmp_path / target)]) == 2
    assert "among the hand-ins" in capsys.readouterr().err
    with pytest.raises(InputError, match="among the hand-ins"):
        grade(DOWNLOADS_HOMEWORK, tmp_path / "in").to_csv(tmp_path / target)
    assert (tmp_path / target).read_bytes() == before
    assert [main([*command, str(tmp_path / "in" / "grades.csv")]) for _ in range(2)] == [0, 0]


def test_control_characters_reach_neither_the_terminal_nor_the_table(tmp_path, capsys):
    files = {
        "in/a.toml": format_submission(r"Al\u001b[2J", 2),
        "in/b.toml": format_submission(r"Bo\u202e", r'"\u001b]0;x\u0007"', r'"\u009b2J"'),
        "in/c.toml": "student = \x1b[2J",
        "in/d.toml": format_submission(r"Bo\u202e", 2),
    }
    write_files(tmp_path, files)
    main(
        ["grade", str(DOWNLOADS_HOMEWORK), str(tmp_path / "in"), "--out", str(tmp_path / "out.csv")]
    )
    output = capsys.readouterr().out + (tmp_path / "out.csv").read_text("utf-8-sig")
    assert "Al?[2J" in output
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_any_line_end_gives_the_same_grade(tmp_path, line_end):
    write_files(tmp_path, {"a": f"version = 2\n{AL_SUBMISSION}".replace("\n", line_end)})
    assert [row.total for row in grade(DOWNLOADS_HOMEWORK, tmp_path).grades] == [3]
