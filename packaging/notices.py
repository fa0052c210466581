"""Finding the licence of everything that went into a bundle. A file without one fails the build."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
LICENCE_PATTERN = re.compile(r"licen[cs]e(?!ref)|copying|notice|\.spdx$", re.IGNORECASE)
QT_WHEELS = {"pyside6_essentials", "shiboken6"}  # they lack the LGPL, so we ship our copy
PROJECT_DIRECTORIES = [
    PACKAGING_DIRECTORY.parent / name for name in ("build", "packaging", "resources", "smarts")
]
DEBIAN_DOC_DIRECTORY = Path("/usr/share/doc")
DEBIAN_COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/[\w.-]*\w")

# The libraries that Python's distributions include, often without a licence file: the name of each
# one's text in licences/, and a pattern for its file name between any "lib" and the version.
# Every text is always shipped, since on Windows and macOS some of these are linked statically.
RUNTIME_LIBRARIES = {
    "bzip2.txt": "bz2",
    "Expat.txt": "expat",
    "GCC-runtime.txt": r"gcc_s|stdc\+\+",
    "ICU.txt": "icu(dt|in|uc)",
    "libffi.txt": "ffi",
    "liblzma.txt": "lzma",
    "mpdecimal.txt": "mpdec",
    "OpenSSL.txt": "crypto|ssl",
    "SQLite.txt": "sqlite",
    "Visual-C++-runtime.txt": r"(msvcp|vcruntime)140\w*",
    "zlib.txt": "z|zlib",
    "Zstandard.txt": "zstd",
}

Notice = tuple[str, Path]  # its name in the licences directory, and the file to copy


def collect_licences(sources: Iterable[str]) -> list[Notice]:
    """Return the licences for `sources`, the bundle's input files. Exit if any is unknown."""
    notices = {(path.name, path) for path in (PACKAGING_DIRECTORY / "licences").iterdir()}
    notices |= {("SMARTS.txt", PACKAGING_DIRECTORY.parent / "LICENSE"), _find_python_licence()}
    remaining_files = {Path(source).resolve() for source in sources}
    for wheel in metadata.distributions():
        wheel_files = {Path(file.locate()).resolve() for file in wheel.files or ()}
        if wheel.name != "smarts-critters" and remaining_files & wheel_files:
            notices.update(_list_wheel_licences(wheel))
            remaining_files -= wheel_files
    unlicensed_files = []
    for path in sorted(remaining_files):
        if any(map(path.is_relative_to, PROJECT_DIRECTORIES)) or _is_part_of_python(path):
            continue
        package = _find_debian_package(path)
        if package:
            notices.update(_list_debian_licences(package))
        elif not _is_runtime_library(path):
            unlicensed_files.append(str(path))
    if unlicensed_files:
        sys.exit(
            "No licence is known for these files in the bundle. Exclude them in smarts.spec, "
            "or add them to RUNTIME_LIBRARIES in notices.py:\n" + "\n".join(unlicensed_files)
        )
    for name, path in notices:
        if not path.is_file():
            sys.exit(f"The bundle needs the licence {name}, but {path} is missing.")
    return sorted(notices)


def _find_python_licence() -> Notice:
    directories = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    path = next(path for directory in directories for path in directory.glob("LICENSE*.txt"))
    return f"Python-{sysconfig.get_python_version()}/LICENSE.txt", path


def _is_part_of_python(path: Path) -> bool:
    """Return whether `path` is the interpreter's library or a module of the standard library."""
    if re.fullmatch(r"libpython3.*|python3\d*\.dll|Python", path.name):
        return True
    if path == Path(sys.base_prefix, "Resources", "Info.plist").resolve():  # of a macOS framework
        return True
    if path.suffix == ".pyd":  # their directory also holds other projects' DLLs
        return path.parent == Path(sys.base_prefix, "DLLs").resolve()
    standard_library = Path(sysconfig.get_path("stdlib")).resolve()
    return path.is_relative_to(standard_library) and "site-packages" not in path.parts


def _is_runtime_library(path: Path) -> bool:
    stems = [
        pattern
        for licence_name, pattern in RUNTIME_LIBRARIES.items()
        if (PACKAGING_DIRECTORY / "licences" / licence_name).is_file()
    ]
    file_name = rf"(lib)?({'|'.join(stems)})[-.\d]*(x64|arm64)?\.(dll|dylib|so[.\d]*)"
    return bool(re.fullmatch(file_name, path.name, re.IGNORECASE))


def _list_wheel_licences(wheel: metadata.Distribution) -> list[Notice]:
    directory = f"{wheel.name}-{wheel.version}"
    notices = [
        (f"{directory}/{'/'.join(file.parts[1:])}", Path(file.locate()))
        for file in wheel.files or ()
        if file.parts[0].endswith(".dist-info") and LICENCE_PATTERN.search(str(file))
    ]
    if not notices and wheel.name.lower().replace("-", "_") not in QT_WHEELS:
        sys.exit(f"{wheel.name} is in the bundle, but its wheel has no licence.")
    return notices or [(f"{directory}/README.txt", PACKAGING_DIRECTORY / "licences/README.txt")]


def _find_debian_package(path: Path) -> str | None:
    if not path.is_relative_to("/usr/lib"):
        return None
    # Some packages register their files under /lib, which is a link to /usr/lib.
    command = ["dpkg", "--search", path, Path("/", path.relative_to("/usr"))]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    return output.partition(":")[0] or None


def _list_debian_licences(package: str) -> Iterator[Notice]:
    """Yield the copyright file, and the shared licence texts that it cites instead of quoting."""
    copyright_path = DEBIAN_DOC_DIRECTORY / package / "copyright"
    if not copyright_path.is_file():
        sys.exit(f"{package} is in the bundle, but {copyright_path} is missing.")
    yield f"{package}/copyright", copyright_path
    for path in map(Path, DEBIAN_COMMON_LICENCE.findall(copyright_path.read_text("utf-8"))):
        yield f"{package}/{path.name}", path
