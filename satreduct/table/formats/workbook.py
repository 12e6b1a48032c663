"""Excel and OpenDocument workbooks. A row's line is its number in the sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import python_calamine as calamine

from satreduct.base.names import quoted
from satreduct.errors import InputError, Message, Option, SatreductError
from satreduct.table import limits
from satreduct.table.formats.declarations import find_declaration
from satreduct.table.formats.layout import SAMPLE_ROWS, count_titles, with_headings
from satreduct.table.grid import Column, Grid, Row, tidy
from satreduct.table.options import ReadOptions, position
from satreduct.table.source import reason

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})([0-9]{1,10})["'][^<>]*+(?<!/)>""")
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]{1,7})([0-9]{1,10})"(?: s="[0-9]+")?><f>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>')
_ODS_TAG = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)(?=[\s/>])([^<>]*+)")
_ODS_COUNT = re.compile(rb"""number-(\w+-\w+)=["']([0-9]{1,18})""")

Merged = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, as 0-based row and column


class _OdsSheet(NamedTuple):
    area: int
    merged: list[Merged]


@contextmanager
def _opened(data: bytes) -> Iterator[tuple[calamine.CalamineWorkbook, list[_OdsSheet]]]:
    try:
        ods = _survey(data) if data.startswith(b"PK") else []
        yield calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)), ods
    except SatreductError, MemoryError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a damaged archive fails in many ways, and a Rust panic is no Exception
        raise InputError(f"The file cannot be read as an Excel or OpenDocument workbook: {reason(error)}.") from None


def read_sheets(data: bytes) -> dict[str, list[Row]]:
    """The rows of each sheet, by its name."""
    sheets: dict[str, list[Row]] = {}
    with _opened(data) as (book, _):
        for each in book.sheets_metadata:
            if each.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                cells = ([_unwrapped(_spelled(cell, None)) for cell in row] for row in _stored(sheet))
                top = sheet.start[0] if sheet.start else 0
                sheets[each.name] = [(line, row) for line, row in enumerate(cells, top + 1) if any(row)]
    return sheets


def read_workbook(data: bytes, options: ReadOptions) -> Grid:
    with _opened(data) as (book, ods):
        sheet = _chosen(book, options.sheet, load_merged_cells=not ods)
        stored = _stored(sheet)
        cells = [[_spelled(cell, options.decimal) for cell in row] for row in stored]
        number = book.sheet_names.index(sheet.name)
        merged = ods[number].merged if ods else sheet.merged_cell_ranges
        uncomputed = _uncomputed(data, number)
    top, left = sheet.start or (0, 0)
    rows = [(line, row) for line, row in enumerate(cells, top + 1) if line > (options.skip_rows or 0) and any(row)]
    if not rows:
        raise InputError(f"Sheet {quoted(sheet.name)} is empty.")
    titles = count_titles(rows[:SAMPLE_ROWS], options)
    first = rows[titles]
    if declaration := find_declaration(rows[:SAMPLE_ROWS], titles, options, tabbed=True):
        below = [row for row in rows if row[0] > declaration.line]
    else:
        below = rows[titles + 1 :]
    ignored = {left + at for at, name in enumerate(first[1]) if _unwrapped(name) in options.ignore}
    for letters, line in uncomputed:
        if line > first[0] and _column_number(letters) - 1 not in ignored:
            cell = f"Cell {letters.decode()}{line}"
            raise InputError(f"{cell} has a formula that was never computed; open and save the file in a spreadsheet.")
    for (row, column), (last_row, last_column) in merged:
        if row >= first[0] - (options.header is False):
            _fill(cells, range(row - top, last_row - top + 1), range(column - left, last_column - left + 1))
    columns = [Column.of(column, str) for column in zip(*(row for _, row in below), strict=True)]
    fractions = any(isinstance(cell, float) and not cell.is_integer() for row in stored for cell in row)
    body = Grid(columns, np.array([line for line, _ in below], np.int64), decimal="." if fractions else None)
    body = body.noting(format="workbook", sheet=sheet.name)
    if len(book.sheet_names) > 1 and options.sheet is None:
        read = f"Read sheet {quoted(sheet.name)} of {len(book.sheet_names)}; "
        body = body.noting(Message(read, Option("sheet"), " chooses another."))
    if declaration:
        return declaration.above(body)
    if options.header is not False:
        first = first[0], list(map(_unwrapped, first[1]))
    return with_headings(body, first, rows[:titles], options)


def _chosen(book: calamine.CalamineWorkbook, wanted: str | int | None, **loading: bool) -> calamine.CalamineSheet:
    """The sheet asked for, or else the first visible one that can hold a table."""
    for each in book.sheets_metadata if wanted is None else ():
        if each.visible == calamine.SheetVisibleEnum.Visible and each.typ == calamine.SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(each.name, **loading)
            if min(sheet.height, sheet.width) > 1:
                return sheet
    at = position(1 if wanted is None else wanted, list(map(tidy, book.sheet_names)), "sheet")
    return book.get_sheet_by_index(at, **loading)


def _stored(sheet: calamine.CalamineSheet) -> list[list[Any]]:
    limits.SHEET_CELLS.check(sheet.height * sheet.width)
    return sheet.to_python(preserve_errors=True)


def _uncomputed(data: bytes, sheet: int) -> list[tuple[bytes, int]]:
    """The column letters and line of each formula that a program wrote with no result, which would read as missing."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        member = f"xl/worksheets/sheet{sheet + 1}.xml"
        xml = archive.read(member) if member in archive.namelist() else b""
    return [(cell[1], int(cell[2])) for cell in _UNCOMPUTED.finditer(xml)] if b"</f>" in xml else []


def _unwrapped(heading: str) -> str:
    """A line break only fits a heading to its column, and nobody can type it in an option."""
    return " ".join(map(str.strip, heading.splitlines()))


def _spelled(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows and compares 15 digits, so =0.1+0.2 is 0.3 there.
        shown = cell if cell.is_integer() else float(f"{cell:.15g}")
        return repr(shown).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(cell, bool):
        return str(cell).upper()
    return tidy(cell.value if isinstance(cell, calamine.CellError) else str(cell))


def _fill(cells: list[list[str]], rows: range, columns: range) -> None:
    """Give each cell of a merged range the value that the sheet shows across it."""
    if 0 <= rows.start < len(cells) and 0 <= columns.start < len(cells[0]):
        for row in cells[rows.start : rows.stop]:
            for column in columns[: len(row) - columns.start]:
                row[column] = cells[rows.start][columns.start]


def _survey(data: bytes) -> list[_OdsSheet]:
    """Check the sizes in an archive, and return its sheets if it is OpenDocument.

    Calamine holds a sheet as one dense block, and aborts the process if that does not fit in memory.
    """
    ods: list[_OdsSheet] = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.WORKBOOK_BYTES.check(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as file:
                content = file.read(member.file_size + 1)  # fails if the stated size is false
            if member.filename == "content.xml":
                ods = list(_ods_sheets(content))
            limits.SHEET_CELLS.check(_xlsx_area(content) + sum(sheet.area for sheet in ods))
    return ods


def _xlsx_area(xml: bytes) -> int:
    height, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    return height * max(map(_column_number, letters), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_sheets(xml: bytes) -> Iterator[_OdsSheet]:
    """Each sheet's area up to its last filled cell, and the merged ranges, which Calamine does not give."""
    for table in re.split(rb"<table:table(?=[\s/>])", xml)[1:]:
        height = width = row = column = 0
        merged = []
        for tag in _ODS_TAG.finditer(table):
            counts = {name: int(count) for name, count in _ODS_COUNT.findall(tag[2])}
            if tag[1] == b"table-row":
                row, column = row + counts.get(b"rows-repeated", 1), 0
                continue
            if b"rows-spanned" in counts or b"columns-spanned" in counts:
                last = row - 2 + counts.get(b"rows-spanned", 1), column - 1 + counts.get(b"columns-spanned", 1)
                merged.append(((row - 1, column), last))
            column += counts.get(b"columns-repeated", 1)
            if b"value" in tag[2]:
                height, width = row, max(width, column)
        yield _OdsSheet(height * width, merged)
