"""The manual's examples run, its links resolve, and its tables agree with the code."""

import re
import shlex
from pathlib import Path

import pytest

import smarts
from smarts.cli import main
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def find_code_blocks(name, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", read_page(name), re.DOTALL)
    assert blocks
    return blocks


def read_prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", ["python.md", "maze-files.md", "tasks.md"])
def test_the_python_examples_run_in_order(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(block for block in find_code_blocks(name, "python") if "dask" not in block), {})


@pytest.mark.parametrize("name", ["commands.md", "tasks.md"])
def test_the_commands_run_in_order(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lab.toml").write_text('[[groups]]\nname = "Tables"\nmemory = "table"\ncount = 2')
    Path("mine.txt").write_text("S..$")
    for line in "".join(find_code_blocks(name, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if arguments[0] == "sweep":
            arguments += ["--repeats", "2"]  # a full sweep takes seconds
        assert (program, main(arguments)) == ("smarts", 0), line


def test_the_maze_scenarios_open(tmp_path):
    _, *mazes = find_code_blocks("scenarios.md", "toml")
    slips = []
    for text in mazes:
        path = tmp_path / "maze.toml"
        path.write_text(text, "utf-8")
        slips.append(smarts.Maze.load(path).params.slip)
    assert slips == [0.2, 1 / 5]


def test_the_task_scenario_opens(tmp_path):
    (text,) = find_code_blocks("tasks.md", "toml")
    (tmp_path / "task.toml").write_text(text, "utf-8")
    assert smarts.Task.load(tmp_path / "task.toml").params.drift == 0.01


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", read_prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    readme = read_prose(PAGES[0])
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name}) |" not in readme]


def test_the_parameter_table_matches_the_declarations():
    section = read_page("model.md").partition("\n## Parameters")[2].partition("\n#")[0]
    assert re.findall(r"^\| `.*", section, re.MULTILINE) == [
        f"| `{name}` | {field.format_value(getattr(smarts.Params(), name))} "
        f"| {field.accepted_values} | {field.help} |"
        for name, field in smarts.Params.get_fields().items()
    ]


def test_the_documented_names_match_the_exports():
    first_column = "".join(re.findall(r"^\| (`.*?) \|", read_page("python.md"), re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_column)) == sorted(smarts.__all__)
