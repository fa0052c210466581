"""`find_key_lines` gives the line of each key, in TOML 1.0 and 1.1."""

import sys

import pytest

from smarts import InputError
from smarts.simulation.loader import open_file
from smarts.storage.toml_io import find_key_lines


def test_keys_in_a_multi_line_inline_table_belong_to_that_table():
    lines = [
        "groups = [",
        "  {",
        '    name = "a = {", # count = 1, }',
        "    senses = { sight = [1, 2],",
        "               smell = 2/3, },",
        "  },",
        "  {}, { count = 3 },",
        "]",
        "name = 'top level'",
    ]
    assert find_key_lines("\n".join(lines)) == {
        ("groups",): 1,
        ("groups", 0): 2,
        ("groups", 0, "name"): 3,
        ("groups", 0, "senses"): 4,
        ("groups", 0, "senses", "sight"): 4,
        ("groups", 0, "senses", "smell"): 5,
        ("groups", 1): 7,
        ("groups", 2): 7,
        ("groups", 2, "count"): 7,
        ("name",): 9,
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_headers_dotted_keys_and_multi_line_values(newline):
    lines = [
        "[lesson]",
        'text = """',
        "[[questions]]",
        'points = 1"""',
        "rows = [",
        "  [1]",
        "]",
        "[[questions]]",
        '"Learning rate".low = 0.5',
        "[[questions]]",
        "[questions.set]",
        "date = 2026-01-02T03:04:05",
    ]
    assert find_key_lines(newline.join(lines)) == {
        ("lesson",): 1,
        ("lesson", "text"): 2,
        ("lesson", "rows"): 5,
        ("questions",): 8,
        ("questions", 0): 8,
        ("questions", 0, "learning_rate"): 9,
        ("questions", 0, "learning_rate", "low"): 9,
        ("questions", 1): 10,
        ("questions", 1, "set"): 11,
        ("questions", 1, "set", "date"): 12,
    }


@pytest.mark.skipif(sys.version_info < (3, 15), reason="tomllib reads TOML 1.1 from Python 3.15")
def test_an_error_in_a_multi_line_inline_table_names_its_line(tmp_path):
    path = tmp_path / "lesson.toml"
    path.write_text('lesson = {\n  title = "A",\n  plots = ["unknown"],\n}\n')
    with pytest.raises(InputError, match=r"line 3: .*unknown"):
        open_file(path)
