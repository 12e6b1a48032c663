"""A list that comes beside a table, such as its prices or its classes, as rows of cells.

Such a list may be two lines long, with remarks in some rows and not in others, so its shape says little about its
delimiter or its header. But the names that it should hold are known, and its reader picks the reading that shows them.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from typing import NamedTuple

from satreduct.errors import InputError, Option
from satreduct.table.formats import is_parquet, is_workbook
from satreduct.table.formats.delimited import after_sep_line, dialect_of
from satreduct.table.formats.dialect import BLANKS, Dialect
from satreduct.table.formats.layout import SAMPLE_ROWS
from satreduct.table.grid import Row
from satreduct.table.source import FilePath, Text, as_utf8, read_bytes
lazy from satreduct.table.formats.frames import read_parquet
lazy from satreduct.table.formats.workbook import read_sheets

_DELIMITERS = "\t;,|:=" + BLANKS  # those that are less often part of a cell come first


class Listing(NamedTuple):
    """One way to read a file: a sheet, or its text under one delimiter."""

    sample: list[Row]  # the first rows
    rows: Callable[[], Iterable[Row]]
    sheet: str | None = None
    delimiter: str | None = None


def read_listings(path: FilePath) -> list[Listing]:
    data = read_bytes(path)
    if is_workbook(data):
        return [Listing(rows[:SAMPLE_ROWS], rows.copy, sheet) for sheet, rows in read_sheets(data).items()]
    if is_parquet(data):
        grid = read_parquet(data)
        rows: list[Row] = [(1, grid.names), *zip(count(2), zip(*(each.cells() for each in grid.columns), strict=True))]
        return [Listing(rows[:SAMPLE_ROWS], rows.copy)]
    text, declared = after_sep_line(Text.of(as_utf8(data)[0]))
    listings = []
    for delimiter in declared or [each for each in _DELIMITERS if each.encode() in text.data] or ",":
        dialect = dialect_of(text, delimiter)
        sample = list(islice(_rows(text, dialect, lenient=True), SAMPLE_ROWS))
        listings.append(Listing(sample, partial(_rows, text, dialect), delimiter=delimiter))
    return listings


def _rows(text: Text, dialect: Dialect, lenient: bool = False) -> Iterator[Row]:
    return ((record.line, dialect.spell_row(record.cells)) for record in dialect.records(text, lenient))


@contextmanager
def about(option: str) -> Iterator[None]:
    """Around the reading of a list, so that an error is not taken for one in the table."""
    try:
        yield
    except InputError as error:
        raise InputError(Option(option), ": ", error.message) from None
