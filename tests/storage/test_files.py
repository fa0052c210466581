"""Atomic file writes, and CSV export."""

import errno
import os
from contextlib import contextmanager

import pytest

from smarts import InputError
from smarts.simulation.loader import open_file
from smarts.storage.csv_export import Table, write_csv
from smarts.storage.files import check_writable, write_atomically


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "curve.csv"
    path.write_text("old")
    return path


def test_the_old_file_stays_until_the_new_one_is_complete(existing_path):
    with write_atomically(existing_path) as file:
        file.write(b"new")
        file.flush()
        assert existing_path.read_text() == "old"
    assert existing_path.read_text() == "new"
    assert list(existing_path.parent.iterdir()) == [existing_path]


def test_a_failed_write_names_the_file_and_keeps_the_old_one(existing_path):
    def generate_rows():
        yield [1]
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match=r"Cannot write .*curve.csv: No space left on device\."):
        write_csv(existing_path, Table(["step"], generate_rows()))
    assert existing_path.read_text() == "old"
    assert list(existing_path.parent.iterdir()) == [existing_path]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and Unix permissions")
def test_links_and_permissions_are_kept(existing_path):
    link = existing_path.with_name("link.csv")
    link.symlink_to(existing_path)
    existing_path.chmod(0o640)
    write_csv(link, Table(["new"], []))
    assert (link.is_symlink(), existing_path.read_text()) == (True, "new\n")
    assert existing_path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "expected_message"), [(".", "is a folder"), ("no/a.csv", "does not exist")]
)
def test_an_unwritable_path_is_rejected_in_advance(tmp_path, name, expected_message):
    with pytest.raises(InputError, match=expected_message):
        check_writable(tmp_path / name)


@pytest.mark.parametrize("name", ["a" * 300 + ".csv", "a" * 300 + "/a.csv"], ids=["file", "parent"])
def test_an_overlong_name_is_rejected_in_advance(tmp_path, name):
    with pytest.raises(InputError, match="too long" if os.name == "posix" else "Cannot write"):
        check_writable(tmp_path / name)
    assert not list(tmp_path.iterdir())


@contextmanager
def deny_access(directory):
    """Remove the permissions of `directory`, and drop root's privileges, which override them."""
    user_id = os.geteuid()
    directory.chmod(0)
    os.seteuid(user_id or 65534)
    try:
        yield
    finally:
        os.seteuid(user_id)
        directory.chmod(0o700)


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
@pytest.mark.parametrize("access_file", [check_writable, open_file])
@pytest.mark.parametrize("name", ["a.toml", "a.smarts"])
def test_a_forbidden_directory_is_reported_as_forbidden(tmp_path, access_file, name):
    path = tmp_path / "private" / "results" / name
    path.parent.mkdir(parents=True)
    path.write_text("old")
    with deny_access(tmp_path / "private"), pytest.raises(InputError, match="Permission denied"):
        access_file(path)


def test_checking_a_path_creates_no_file(existing_path):
    check_writable(existing_path)
    check_writable(existing_path.with_name("new.csv"))
    assert [path.read_text() for path in existing_path.parent.iterdir()] == ["old"]


def test_csv_keeps_every_digit_and_escapes_formulas(existing_path):
    write_csv(existing_path, Table(["group", "η"], [["a, b", -0.1 - 0.2], ["=1+1", None]]))
    assert (
        existing_path.read_bytes().decode()
        == '\ufeffgroup,η\n"a, b",-0.30000000000000004\n\'=1+1,\n'
    )


@pytest.mark.parametrize(
    ("name", "expected_prefix"), [("Pupils", b"group"), ("Schüler", b"\xef\xbb\xbfgroup")]
)
def test_csv_has_a_bom_only_where_excel_needs_one(existing_path, name, expected_prefix):
    write_csv(existing_path, Table(["group"], [["A"]] * 9999 + [[name]]))
    assert existing_path.read_bytes().startswith(expected_prefix)
    assert existing_path.read_text("utf-8-sig").split()[-1] == name
