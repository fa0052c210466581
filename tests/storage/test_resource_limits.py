"""Files that would take minutes to parse are rejected before parsing."""

import zipfile

import pytest

from smarts import InputError
from smarts.storage.archive import open_archive
from smarts.storage.toml_io import parse_toml


@pytest.mark.parametrize(
    ("text", "cause"),
    [('"a".' * 60 + "a = 1", "50 dots"), (f"a = [{'1,' * 400_000}]", "outside quotes")],
    ids=["dots", "values"],
)
def test_overly_complex_toml_is_rejected(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_toml(text)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_strings_and_comments_do_not_count_towards_the_limits(quote):
    row = ".P" * 60
    assert parse_toml(f"# it's {row}\nmap = {quote}{row}{quote}") == {"map": row}


def test_a_zip_with_a_huge_central_directory_is_rejected(tmp_path):
    path = tmp_path / "many.smarts"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("smarts.json", '{"format": "smarts", "version": 1, "kind": "world"}')
        for number in range(20):
            archive.writestr(f"{number:060000}", "")
    with pytest.raises(InputError, match="damaged"), open_archive(path):
        pass
