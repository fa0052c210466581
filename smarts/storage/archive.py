"""The archive format: a zip of one JSON record and raw arrays. Reading executes no code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from smarts._jit import Records, Struct
from smarts._jit.records import Column
from smarts.errors import InputError, make_unknown_name_error, quote_value
from smarts.storage.files import PathLike, check_size, translate_file_errors, write_atomically

VERSION = 3
RECORD_MEMBER = "smarts.json"
MAX_ARCHIVE_BYTES = 400_000_000
MAX_RECORD_BYTES = 8_000_000
MAX_COMPRESSED_BYTES = 4_000_000  # per array; compressing a larger one would take seconds
MAX_ZIP_DIRECTORY_BYTES = 1_000_000  # of the zip's central directory
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OverflowError,
    RuntimeError,
    ValueError,
    OSError,
)

type Shape = tuple[int, ...]
# Arrays by name, each with its declaration. They are views, used for both writing and reading.
type Columns = dict[str, tuple[NDArray[Any], Column]]
# The record, the arrays and the tables.
type ArchiveContents = tuple[dict[str, Any], dict[str, NDArray[Any]], dict[str, Columns]]


def make_corruption_error(part: str) -> InputError:
    return InputError(f"it is damaged ({part})")


def get_struct_columns(
    struct: type[Struct], records: Records, **bounds: tuple[float, float] | None
) -> Columns:
    """Return a column for each field of `struct`, except those that `bounds` maps to None."""
    columns: Columns = {}
    for name, column in struct.get_columns().items():
        column_bounds = bounds.get(name, column.bounds)
        if column_bounds:
            column = column._replace(bounds=column_bounds)
            saved_name = column.saved_as or name
            part_names = [f"{saved_name}.{part}" for part in column.parts]
            parts = split_into_columns(records[name], part_names, declaration=column)
            columns |= parts or {saved_name: (records[name], column)}
    return columns


def split_into_columns(
    array: NDArray[Any],
    names: Iterable[str],
    axis: int = -1,
    declaration: Column = Column(),  # noqa: B008
) -> Columns:
    """Return a column for each index of `array` along `axis`, named by `names`."""
    return {
        name: (np.moveaxis(array, axis, 0)[index], declaration) for index, name in enumerate(names)
    }


def write_archive(
    path: PathLike,
    kind: str,
    record: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
    **tables: Columns,
) -> None:
    columns = {
        table: {name: list(column.names) for name, (_, column) in table_columns.items()}
        for table, table_columns in tables.items()
    }
    for table, table_columns in tables.items():
        arrays = {
            **arrays,
            **{f"{table}/{name}": values for name, (values, _) in table_columns.items()},
        }
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        full_record = {
            "format": "smarts",
            "version": VERSION,
            "kind": kind,
            **record,
            "columns": columns,
        }
        archive.writestr(
            zipfile.ZipInfo(RECORD_MEMBER), json.dumps(full_record, indent=1, allow_nan=False)
        )
        for name, array in arrays.items():
            raw_bytes = (
                np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view("u1")
            )
            method = (
                zipfile.ZIP_DEFLATED
                if raw_bytes.size < MAX_COMPRESSED_BYTES
                else zipfile.ZIP_STORED
            )
            archive.writestr(zipfile.ZipInfo(name), raw_bytes.data, method, compresslevel=1)


class Archive:
    """An open archive. It validates all that it reads, since compiled code checks no bounds."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        if RECORD_MEMBER not in members.namelist():
            raise InputError("it is not a SMARTS file")
        try:
            self.record = json.loads(self._read_member(RECORD_MEMBER, range(MAX_RECORD_BYTES)))
        except (ValueError, RecursionError) as error:
            raise make_corruption_error(RECORD_MEMBER) from error
        if not isinstance(self.record, dict) or self.record.get("format") != "smarts":
            raise InputError("it is not a SMARTS file")
        self.version = self.get_count("version", 10**6)
        if self.version > VERSION:
            raise InputError(
                f"it was saved by a newer SMARTS (format {self.version}; this one reads "
                f"{VERSION}). Update SMARTS to open it"
            )
        self.kind = self.get_value("kind", str)
        self.derived: dict[str, Callable[[Shape], NDArray[Any]]] = {}  # set by `migrations`

    def get_value[Value](self, name: str, value_type: type[Value]) -> Value:
        value = self.record.get(name)
        if type(value) is not value_type:
            raise make_corruption_error(name)
        return value

    def get_count(self, name: str, max_value: int) -> int:
        value = self.get_value(name, int)
        if not 0 <= value <= max_value:
            raise make_corruption_error(name)
        return value

    def read_array(
        self, name: str, dtype: DTypeLike, shape: Shape, within: tuple[float, float] | None = None
    ) -> NDArray[Any]:
        """Return the read-only array `name`, which must have `shape` and values `within` bounds."""
        is_flag = np.dtype(dtype).kind == "b"
        low, high = (0, 1) if is_flag else within or Column().bounds
        if name in self.derived:
            with np.errstate(all="ignore"):  # invalid results are rejected below
                array = self.derived[name](shape)
        else:
            array = self.read_unchecked_array(name, "u1" if is_flag else dtype, shape)
        if array.size and not low <= array.min().item() <= array.max().item() <= high:
            raise make_corruption_error(name)
        return array.astype(dtype, copy=False)

    def read_unchecked_array(self, name: str, dtype: DTypeLike, shape: Shape) -> NDArray[Any]:
        stored = np.dtype(dtype).newbyteorder("<")
        size = math.prod(shape) * stored.itemsize
        return np.frombuffer(self._read_member(name, range(size, size + 1)), stored).reshape(shape)

    def list_columns(self, table: str) -> dict[str, Any]:
        """Return the stored columns of `table`, each with the names of its enumeration codes."""
        columns = self.get_value("columns", dict).get(table)
        if not isinstance(columns, dict):
            raise make_corruption_error(table)
        return columns

    def read_tables(self, **tables: Columns) -> None:
        """Read each column of `tables` in place. One that the file lacks is left unchanged.

        An older file may lack columns, and a newer one have more. A table that does both has had a
        column renamed, whose values would be lost silently, so it is refused.
        """
        for table, columns in tables.items():
            stored_columns = self.list_columns(table)
            unknown_names = stored_columns.keys() - columns.keys()
            missing_names = columns.keys() - stored_columns.keys()
            if unknown_names and missing_names:
                raise InputError(
                    f"its table {table} has the unknown column {quote_value(min(unknown_names))}, "
                    f"and lacks {quote_value(min(missing_names))}"
                )
            for name, (values, column) in columns.items():
                if name in stored_columns:
                    values[...] = self._read_column(
                        f"{table}/{name}", values, column, stored_columns[name]
                    )

    def _read_column(
        self, member: str, template: NDArray[Any], column: Column, names: Any
    ) -> NDArray[Any]:
        if not column.names:
            return self.read_array(member, template.dtype, template.shape, column.bounds)
        if not isinstance(names, list):
            raise make_corruption_error(member)
        stored_codes = self.read_array(member, template.dtype, template.shape, (0, len(names) - 1))
        code_mapping = [column.names.index(name) if name in column.names else -1 for name in names]
        codes = np.array(code_mapping, int)[stored_codes]
        if (codes < 0).any():
            raise make_unknown_name_error(
                "rule", str(names[stored_codes[codes.argmin()]]), column.names
            )
        return np.asarray(codes)

    def _read_member(self, name: str, sizes: range) -> bytes:
        try:
            info = self._members.getinfo(name)
            is_supported = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if is_supported and info.file_size in sizes:
                with self._members.open(info) as member:
                    data = member.read(info.file_size)
                    if len(data) == info.file_size:
                        return data
        except ZIP_ERRORS as error:
            raise make_corruption_error(name) from error
        raise make_corruption_error(name)


class _SizeLimitedReader(io.BufferedReader):
    """Rejects large reads, since zipfile would spend minutes parsing millions of members."""

    max_read_bytes: float = MAX_ZIP_DIRECTORY_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > self.max_read_bytes:
            raise zipfile.BadZipFile
        return super().read(size)


@contextmanager
def open_archive(path: PathLike) -> Iterator[Archive]:
    with translate_file_errors(path, "open"):
        check_size(path, MAX_ARCHIVE_BYTES)
        with open_zip(path) as members:
            yield Archive(members)


@contextmanager
def open_zip(path: PathLike) -> Iterator[zipfile.ZipFile]:
    with _SizeLimitedReader(io.FileIO(path)) as file:
        try:
            members = zipfile.ZipFile(file)
        except ZIP_ERRORS as error:
            if is_archive(path):
                raise make_corruption_error("it may have been cut short") from error
            raise InputError("it is not a SMARTS file") from error
        file.max_read_bytes = math.inf
        yield members


def is_archive(path: PathLike) -> bool:
    """Return True if `path` starts with the zip signature.

    Return False if it cannot be read, and leave that error for the caller's reader to report.
    """
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(4) == b"PK\x03\x04"
    return False
