"""A damaged or full cache costs a recompile, and nothing else."""

from types import SimpleNamespace

import pytest

from smarts._jit import dispatcher
from smarts._jit.cache import CompileCache
from tests.support.disk_full import simulate_full_disk


def double_number(number):
    return 2 * number


def test_only_whole_code_is_loaded(tmp_path, monkeypatch):
    def is_loaded_from_disk():
        function = dispatcher.compiled(double_number)
        assert function(21) == 42
        return bool(function._dispatcher.stats.cache_hits)

    monkeypatch.setattr(dispatcher, "get_cache_directory", lambda: tmp_path)
    monkeypatch.setattr(dispatcher, "check_cache_coverage", lambda _: None)
    with simulate_full_disk():
        assert not is_loaded_from_disk()
    assert not dispatcher.compiled(double_number).is_cached
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]
    (path,) = tmp_path.glob("*.nbc")
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]


def test_shipped_code_is_used_by_its_own_engine_and_no_other(tmp_path, monkeypatch):
    def call_compiled(function, key, cache):
        monkeypatch.setattr(dispatcher, "get_cache_directory", lambda: tmp_path / cache / key)
        return dispatcher.compiled(function)(21)

    def triple_number(number):
        return 3 * number

    triple_number.__name__ = double_number.__name__
    monkeypatch.setattr(dispatcher, "check_cache_coverage", lambda _: None)
    monkeypatch.setattr(dispatcher, "SHIPPED_CODE_DIRECTORY", tmp_path / "shipped")
    assert call_compiled(double_number, "old", "shipped") == 42
    assert call_compiled(triple_number, "old", "user") == 42, (
        "under the old key, the shipped code runs"
    )
    assert not (tmp_path / "user").exists()
    assert call_compiled(triple_number, "new", "user") == 63
    assert [path.name for path in dispatcher.SHIPPED_CODE_DIRECTORY.iterdir()] == ["old"]


def test_a_bundle_without_its_sources_has_no_key(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatcher, "PACKAGE", tmp_path)
    with pytest.raises(RuntimeError, match="source files are missing"):
        dispatcher.get_cache_directory.__wrapped__()


def test_code_is_named_by_processor_but_not_by_the_version_of_macos():
    def get_file_name(*target):
        return CompileCache([], "f")._get_file_name((), SimpleNamespace(magic_tuple=lambda: target))

    built = get_file_name("x86_64-apple-darwin23.6.0", "x86-64-v2", "")
    assert built == get_file_name("x86_64-apple-darwin25.0.0", "x86-64-v2", "")
    assert built != get_file_name("x86_64-apple-darwin23.6.0", "x86-64-v3", "")
