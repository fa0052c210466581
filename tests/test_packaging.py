"""The parts of a build that need no PyInstaller. A build also tries the bundle that it makes."""

import multiprocessing
import os
import platform
import runpy
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import numpy as np
import PySide6
import pytest
from numpy._core import _multiarray_umath
from PIL import Image

import smarts.cli
from tests.support.paths import ROOT


def load_script(name):
    return runpy.run_path(str(ROOT / "packaging" / f"{name}.py"))


def test_the_icons_have_a_transparent_background(tmp_path):
    load_script("icons")["write_icons"](ROOT / "resources" / "icon.svg", tmp_path)
    for name in "icon.ico", "icon.icns":
        with Image.open(tmp_path / name) as icon:
            pixels = icon.convert("RGBA").resize((64, 64))
        assert pixels.getpixel((1, 1))[3] == 0
        assert pixels.getpixel((32, 8)) == (0x24, 0x63, 0xC9, 255)


def test_licences_match_the_bundled_files():
    licences = dict(load_script("notices")["collect_licences"]([np.__file__, PySide6.__file__]))
    directories = {name.split("-")[0].lower() for name in licences if "/" in name}
    assert {"numpy", "pyside6_essentials", "python"} <= directories
    assert "pillow" not in directories
    assert any(b"NumPy Developers" in path.read_bytes() for path in licences.values())
    assert "LESSER GENERAL PUBLIC" in licences["LGPL-3.0.txt"].read_text("utf-8")


@pytest.fixture
def without_wheels(monkeypatch):
    """Listing every installed wheel's files takes about a second."""
    monkeypatch.setattr(metadata, "distributions", list)


@pytest.mark.usefixtures("without_wheels")
@pytest.mark.parametrize(
    ("file_name", "licence_name", "expected_text"),
    [
        ("libssl.so.3", "OpenSSL.txt", "Apache License"),
        ("libcrypto-3-x64.dll", "OpenSSL.txt", "Apache License"),
        ("libzstd.1.dylib", "Zstandard.txt", "For Zstandard software"),
        ("VCRUNTIME140_1.dll", "Visual-C++-runtime.txt", "MICROSOFT VISUAL C++"),
    ],
)
def test_a_runtime_library_ships_its_licence(tmp_path, file_name, licence_name, expected_text):
    licences = dict(load_script("notices")["collect_licences"]([tmp_path / file_name]))
    assert expected_text in licences[licence_name].read_text("utf-8")


@pytest.mark.usefixtures("without_wheels")
@pytest.mark.parametrize("file_name", ["libreadline.so.8", "libzmq.dll", "module.py", "font.ttf"])
def test_a_file_without_a_licence_fails_the_build(tmp_path, file_name):
    with pytest.raises(SystemExit, match=f"(?s)No licence is known.*{file_name}"):
        load_script("notices")["collect_licences"]([os.__file__, tmp_path / file_name])


@pytest.mark.usefixtures("without_wheels")
@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs dpkg")
def test_a_debian_library_ships_its_copyright_file():
    library_path = next(Path("/usr/lib").glob("*/libxkbcommon.so.0"))
    assert "libxkbcommon0/copyright" in dict(
        load_script("notices")["collect_licences"]([library_path])
    )


@pytest.mark.parametrize(
    ("machine", "cpu_features", "expected_processor"),
    [
        ("ARM64", {"X86_V2": True, "X86_V3": True}, "x86-64-v3"),  # x64 Python on Windows on ARM
        ("ARM64", {"X86_V2": True, "X86_V3": False}, "x86-64-v2"),
        ("AMD64", {"X86_V2": True, "X86_V3": True}, "x86-64-v3"),
        ("arm64", {"X86_V2": False, "X86_V3": False}, "generic"),
    ],
)
def test_the_launcher_selects_machine_code_then_calls_freeze_support(
    monkeypatch, machine, cpu_features, expected_processor
):
    calls = []
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(_multiarray_umath, "__cpu_features__", cpu_features)
    monkeypatch.setattr(multiprocessing, "freeze_support", lambda: calls.append(dict(os.environ)))
    monkeypatch.setattr(smarts.cli, "main", lambda: calls.append("main"))
    monkeypatch.setattr(sys, "exit", lambda status: None)
    runpy.run_path(str(ROOT / "packaging" / "launcher.py"), run_name="__main__")
    assert calls == [{"NUMBA_CPU_NAME": expected_processor, "NUMBA_CPU_FEATURES": ""}, "main"]


def test_release_notes_are_the_first_section_of_the_changelog():
    changelog = "# Changelog\n\n## 1.2.0\n\n- New.\n\n### Upgrading\n\nSteps.\n\n## 1.1.0\n\n- Old."
    notes = load_script("release_notes")["extract_release_notes"](changelog, "1.2.0", "v1.2.0")
    assert notes == "- New.\n\n### Upgrading\n\nSteps."


@pytest.mark.parametrize(
    ("changelog", "tag", "expected_message"),
    [
        ("## 1.2.0\n- New.", "v1.1.0", "Expected v1.2.0"),
        ("## 1.1.0\n- Old.", "v1.2.0", "headed '## 1.2.0'"),
        ("## 1.2.0\n\n## 1.1.0\n- Old.", "v1.2.0", "non-empty"),
    ],
)
def test_a_release_must_match_the_version(changelog, tag, expected_message):
    with pytest.raises(SystemExit, match=expected_message):
        load_script("release_notes")["extract_release_notes"](changelog, "1.2.0", tag)


def test_pyproject_lists_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    directories = {path.parent.relative_to(ROOT) for path in (ROOT / "smarts").rglob("*.py")}
    expected = {".".join(directory.parts) for directory in directories} | {"smarts.resources"}
    assert set(project["tool"]["setuptools"]["packages"]) == expected
