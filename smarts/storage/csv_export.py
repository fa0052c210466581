"""CSV export that pandas, R and spreadsheets read with their default options."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smarts.errors import replace_control_characters
from smarts.storage.files import PathLike, write_atomically


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def write_csv(path: PathLike, table: Table) -> None:
    """Write `table` to `path`.

    Only non-ASCII content gets the BOM that Excel needs, since Python's csv module leaves a BOM in
    the first column name.
    """
    with write_atomically(path) as file:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_escape_formula, table.header))
        writer.writerows(map(_escape_formula, row) for row in table.rows)
        content = text.getvalue()
        file.write(content.encode("ascii" if content.isascii() else "utf-8-sig"))


def _escape_formula(value: object) -> object:
    """Prefix an apostrophe to text such as `=1+1`, which a spreadsheet would evaluate."""
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() else replace_control_characters(value, keep_whitespace=True)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text
