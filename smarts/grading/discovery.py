"""Finding the files in a course site's download: a directory or an archive, with more inside.

A file or an archive that is past a limit is refused alone, so that it cannot stop the class.
"""

import calendar
import gzip
import io
import itertools
import os
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from smarts.errors import InputError, replace_control_characters
from smarts.lessons.submission import MAX_SUBMISSION_BYTES, has_submission_keys
from smarts.storage.archive import RECORD_MEMBER, ZIP_ERRORS, is_archive, open_zip
from smarts.storage.files import PathLike, translate_file_errors

MAX_FILE_COUNT = 20_000  # in a directory, or in an archive on disk
MAX_BYTE_COUNT = 1_000_000_000  # decompressed from an archive on disk
MAX_NESTED_FILE_COUNT = 500  # in an archive within that, with any archives of its own
MAX_NESTED_BYTE_COUNT = 50_000_000
MAX_NESTED_SUBMISSION_COUNT = 20
MAX_ARCHIVE_DEPTH = 3
HEAD_BYTE_COUNT = 4096  # read from each file, to tell what it is

NOT_A_SUBMISSION = "it is not a hand-in"
ZIP_SIGNATURE = b"PK\x03\x04"
GZIP_SIGNATURE = b"\x1f\x8b"
UNSUPPORTED_SIGNATURES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh9", b"\x28\xb5\x2f\xfd")
DOCUMENT_MEMBERS = {"[Content_Types].xml", "mimetype"}  # an office document is a zip file too


class DiscoveredFile(NamedTuple):
    name: str  # its path within the download
    data: bytes = b""  # of a file that is no submission, only the first bytes
    error_message: str = ""  # why it cannot be a submission
    modified_time: float = 0


@dataclass
class _Budget:
    """The limits and the current usage for reading one archive."""

    max_file_count: int
    max_byte_count: int
    max_submission_count: int
    file_count: int = 0
    byte_count: int = 0
    submission_count: int = 0

    def record_usage(
        self, file_count: int = 0, byte_count: int = 0, submission_count: int = 0
    ) -> None:
        self.file_count += file_count
        self.byte_count += byte_count
        self.submission_count += submission_count
        if self.file_count > self.max_file_count:
            excess = f"{self.max_file_count:,} files"
        elif self.byte_count > self.max_byte_count:
            excess = f"{self.max_byte_count // 10**6:,} MB"
        elif self.submission_count > self.max_submission_count:
            excess = f"{self.max_submission_count:,} hand-ins"
        else:
            return
        raise InputError(f"it holds more than {excess}. Unpack it, and grade the folder")

    def read_file(self, file: IO[bytes] | gzip.GzipFile) -> bytes:
        data = file.read(max(0, self.max_byte_count - self.byte_count) + 1)
        self.record_usage(byte_count=len(data))
        return data


def find_files(source: PathLike) -> list[DiscoveredFile]:
    """Return the files in `source`, sorted by name."""
    with translate_file_errors(source, "read"):
        if Path(source).is_dir():
            paths = list(itertools.islice(_list_directory(Path(source)), MAX_FILE_COUNT + 1))
            if len(paths) > MAX_FILE_COUNT:
                raise InputError(
                    f"it has more than {MAX_FILE_COUNT:,} files. Choose only the hand-ins' folder"
                )
            files = [file for path in paths for file in _read_path(path, Path(source))]
        elif is_archive(source):
            with open_zip(source) as archive:
                files = list(_read_zip(archive, "", _create_budget(depth=0), depth=1))
        else:
            Path(source).stat()
            files = _read_path(Path(source), Path(source).parent)
    return sorted(file._replace(name=_normalize_name(file.name)) for file in files)


def _create_budget(depth: int) -> _Budget:
    if depth == 0:
        return _Budget(MAX_FILE_COUNT, MAX_BYTE_COUNT, MAX_FILE_COUNT)
    return _Budget(MAX_NESTED_FILE_COUNT, MAX_NESTED_BYTE_COUNT, MAX_NESTED_SUBMISSION_COUNT)


def _normalize_name(name: str) -> str:
    """Convert `name` to NFC, since macOS decomposes accents.

    A long name is truncated at the end, because its start identifies the submitter.
    """
    return replace_control_characters(unicodedata.normalize("NFC", name[:600]))


def _is_macos_metadata(name: str) -> bool:
    parts = name.split("/")
    return "__MACOSX" in parts or parts[-1].startswith("._") or parts[-1] == ".DS_Store"


def _list_directory(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory`, and each unreadable subdirectory, so it is reported."""
    errors: list[OSError] = []
    for parent, _, names in os.walk(directory, onerror=errors.append):
        for name in names:
            if not _is_macos_metadata(Path(parent, name).relative_to(directory).as_posix()):
                yield Path(parent, name)
    yield from (Path(error.filename) for error in errors)


def _read_path(path: Path, root: Path) -> list[DiscoveredFile]:
    name = path.relative_to(root).as_posix()
    try:
        if not path.is_file():
            return [DiscoveredFile(name, error_message="it is not a file that can be read")]
        with path.open("rb") as file:
            return _read_file(name, file, path.stat().st_mtime, _create_budget(depth=0), depth=0)
    except OSError as error:
        return [DiscoveredFile(name, error_message=f"it cannot be read: {error.strerror}")]


def _read_file(
    name: str, file: IO[bytes], modified_time: float, budget: _Budget, depth: int
) -> list[DiscoveredFile]:
    """Read `file`, which is nested in `depth` archives. `budget` is that of the innermost one."""
    head = file.read(HEAD_BYTE_COUNT)
    if head.startswith((ZIP_SIGNATURE, GZIP_SIGNATURE)) or head[257:262] == b"ustar":
        file.seek(0)
        if depth > 1:  # past the budget of a nested archive, that whole archive is refused
            return _read_archive(name, file, head, budget, depth)
        try:
            return _read_archive(name, file, head, _create_budget(depth), depth)
        except InputError as error:
            return [DiscoveredFile(name, error_message=str(error))]
    if not has_submission_keys(head):
        return [DiscoveredFile(name, head[:500], _describe_other_file(head))]
    data = head + file.read(MAX_SUBMISSION_BYTES)
    if len(data) > MAX_SUBMISSION_BYTES:
        message = f"it is larger than {MAX_SUBMISSION_BYTES // 1000} kB, the limit for a hand-in"
        return [DiscoveredFile(name, error_message=message)]
    budget.record_usage(byte_count=len(data), submission_count=1)
    return [DiscoveredFile(name, data, "", modified_time)]


def _describe_other_file(head: bytes) -> str:
    if head.startswith(UNSUPPORTED_SIGNATURES):
        return "it is an archive, but not a zip or a tar.gz file. Unpack it, and grade again"
    if re.search(rb"(?m)^\[(\[questions]|lesson)]", head):
        return f"{NOT_A_SUBMISSION}, but a homework's questions"
    return NOT_A_SUBMISSION if head.strip() else "it is empty"


def _read_archive(
    name: str, file: IO[bytes], head: bytes, budget: _Budget, depth: int
) -> list[DiscoveredFile]:
    if depth >= MAX_ARCHIVE_DEPTH:
        return [DiscoveredFile(name, error_message=f"it is an archive within {depth} others")]
    try:
        if head.startswith(ZIP_SIGNATURE):
            # Seeking in a member of an archive decompresses it again, so that is read only once.
            archive = zipfile.ZipFile(io.BytesIO(budget.read_file(file)) if depth else file)
            if RECORD_MEMBER in archive.namelist():
                return [DiscoveredFile(name, error_message="it is a saved run, not a hand-in")]
            if DOCUMENT_MEMBERS.intersection(archive.namelist()):
                return [DiscoveredFile(name, error_message=NOT_A_SUBMISSION)]
            files = list(_read_zip(archive, f"{name}/", budget, depth + 1))
        else:
            is_compressed = head.startswith(GZIP_SIGNATURE)
            data = budget.read_file(gzip.GzipFile(fileobj=file) if is_compressed else file)
            files = list(_read_tar(data, f"{name}/", budget, depth + 1))
    except InputError:
        raise
    except (*ZIP_ERRORS, tarfile.TarError):
        return [DiscoveredFile(name, error_message="it is a damaged archive")]
    return files or [DiscoveredFile(name, error_message="it is an empty archive")]


def _read_zip(
    archive: zipfile.ZipFile, prefix: str, budget: _Budget, depth: int
) -> Iterator[DiscoveredFile]:
    budget.record_usage(file_count=len(archive.infolist()))
    for member in archive.infolist():
        name = prefix + _get_member_name(member)
        if name.endswith("/") or _is_macos_metadata(name):
            continue
        try:
            # Other methods decompress a whole block at once, however large that comes out.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            modified_time = calendar.timegm(max(member.date_time, (1980, 1, 1, 0, 0, 0)))
            with archive.open(member) as file:
                yield from _read_file(name, file, modified_time, budget, depth)
        except InputError:
            raise
        except ZIP_ERRORS:
            message = "it cannot be unzipped: it is damaged, or has a password"
            yield DiscoveredFile(name, error_message=message)


def _get_member_name(member: zipfile.ZipInfo) -> str:
    """Return the name of `member`, decoded as UTF-8 if possible.

    macOS and some sites write UTF-8 without setting its flag, so zipfile decodes it as cp437.
    """
    name = member.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


def _read_tar(data: bytes, prefix: str, budget: _Budget, depth: int) -> Iterator[DiscoveredFile]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8") as archive:
        for member in archive:
            budget.record_usage(file_count=1)
            name = prefix + member.name.removeprefix("./")
            file = archive.extractfile(member) if member.isfile() else None
            if file and not _is_macos_metadata(name):
                yield from _read_file(name, file, member.mtime, budget, depth)
