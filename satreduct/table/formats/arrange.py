"""From a table as it was stored to one with a row for each object and a column for its decision.

Expression tables come with a row for each gene and a column for each sample, and with the classes in a second file.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import listed, quoted
from satreduct.errors import InputError, Option
from satreduct.table import limits
from satreduct.table.grid import Column, Grid, Heading, Spelled, default_names, tidy
from satreduct.table.notation import number_readings
from satreduct.table.options import ReadOptions

_GLANCE = 50  # spellings that show whether a column holds words or numbers
_FEW_VALUES = 20  # a column of no more costs little as text
_GAPS = ("", "?", "NA")
_NUMBER_SIGNS = re.compile(r"[-+.0-9eE]*")
_DECIMAL_POINT = re.compile(r"0\.[0-9]*|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")  # as no mark for thousands stands


def arranged(grid: Grid, options: ReadOptions) -> Grid:
    if not grid.rows:
        return grid
    if options.transpose:
        grid = transposed(grid)
        grid = grid if options.decimal == "," or options.na else _with_floats(grid)
    else:
        check_orientation(grid.names, grid.row_labels or grid.columns[0].spellings, options)
    if options.labels is None:
        return grid
    from satreduct.table.formats.labels import with_labels

    return with_labels(grid, options)


def check_orientation(header: Sequence[str], first_column: Collection[str], options: ReadOptions) -> None:
    """Stop if the decision is named where a table with attributes as rows would have it."""
    for name in (tidy(str(wanted)) for wanted in options.decision):
        if name in header:
            starts_row = name == header[0] and 2 * len(set(header[1:])) <= len(header) > 3
        else:
            starts_row = not name.isdecimal() and name not in default_names(len(header)) and name in first_column
        if starts_row:
            advice = "if the rows are the attributes, pass "
            raise InputError(f"{quoted(name)} is the first cell of a row; {advice}", Option("transpose", True), ".")


def transposed(grid: Grid) -> Grid:
    """The table whose attributes are the rows of `grid`, and whose objects are its columns."""
    limits.check_shape(len(grid.columns), grid.rows)
    if grid.row_labels is not None:
        names, start = list(grid.row_labels), 0
    elif _names_rows(grid):
        names, start = grid.columns[0].cells(), 1
    else:
        names, start = default_names(grid.rows), 0
    _refuse_repeats(names, grid)
    kept = [at for at in range(start, len(grid.columns)) if grid.headings[at].role != "ignored"]
    if not kept:
        raise InputError("With ", Option("transpose", True), ", the table needs a column for each object.")
    remarks = []
    while _is_annotation(grid.columns[kept[0]], grid.columns[kept[-1]]):
        remarks.append(grid.headings[kept.pop(0)].name)
    columns, numeric = _turned([grid.columns[at] for at in kept])
    headings = [
        Heading(name or f"row {at}", "numeric" if numeric else "undeclared") for at, name in enumerate(names, 1)
    ]
    labels = [grid.headings[at].name for at in kept] if grid.facts.get("header", True) else None
    notes = [f"Transposed: {len(columns):,} rows are the attributes, and {len(kept):,} columns the objects."]
    notes += [f"Left out, as words about the attributes: {listed(remarks)}."] if remarks else []
    turned = replace(grid, columns=columns, headings=headings, lines=None, row_labels=labels)
    return turned.noting(*notes, transposed=True)


def _names_rows(grid: Grid) -> bool:
    """Whether the first column holds names. Genes may go by numbers, but by whole ones that differ."""
    heading, spellings = grid.headings[0], grid.columns[0].spellings
    words = (text for text in spellings if text not in (*grid.marks, "NA") and not number_readings(text))
    if heading.unnamed or any(words):
        return True
    # A frame with no header has 0 for its first name.
    headed = grid.facts.get("header", True) and heading.name not in ("0", "a1")
    return headed and len(spellings) == grid.rows and all(map(str.isdecimal, spellings))


def _refuse_repeats(names: Sequence[str], grid: Grid) -> None:
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        places = np.array(names, object) == repeated[0]
        first = grid.place(places)
        places[places.argmax()] = False
        more = f", and {len(repeated) - 1:,} more names recur" if len(repeated) > 1 else ""
        where = f"{first} and {grid.place(places)}"
        raise InputError(f"The attribute {quoted(repeated[0])} is on both {where}{more}; rename or merge such rows.")


def _is_annotation(column: Column, last: Column) -> bool:
    """Whether the column has words, such as descriptions of genes, where the last one has numbers."""
    ours, theirs = (
        [bool(number_readings(each.cell(row))) for row in range(min(_GLANCE, len(each.indices)))]
        for each in (column, last)
    )
    worded = any(text not in _GAPS for text in column.spellings)
    return worded and sum(theirs) > max(2, len(theirs) / 2) and 10 * sum(ours) < sum(theirs)


def _turned(columns: Sequence[Column]) -> tuple[list[Column], bool]:
    """A column for each row, and whether all hold numbers that were never text."""
    typed = [column.spellings for column in columns if isinstance(column.spellings, Spelled)]
    if len(typed) == len(columns) and len({each.array.dtype for each in typed}) == 1:
        numbers = np.column_stack([each.array[column.indices] for each, column in zip(typed, columns, strict=True)])
        return [Column.of_numbers(row, typed[0].spell) for row in numbers], True
    cells: NDArray[Any] = np.empty((len(columns[0].indices), len(columns)), object)
    for at, column in enumerate(columns):
        cells[:, at] = np.array(list(column.spellings), object)[column.indices]
    return [Column.of(row.tolist(), str) for row in cells], False


def _with_floats(grid: Grid) -> Grid:
    """The same table with measurements as floats, which are coded several times faster than their texts."""
    columns = [
        _as_floats(column) if isinstance(column.spellings, list) and len(column.spellings) > _FEW_VALUES else column
        for column in grid.columns
    ]
    gaps = any(new is not old and "NA" in old.spellings for new, old in zip(columns, grid.columns, strict=True))
    return replace(grid, columns=columns).noting(*["NA among measurements is missing."] * gaps)


def _as_floats(column: Column) -> Column:
    """The column as it is unless floats tell the same cells apart, and its decimal mark is beyond doubt."""
    texts = column.spellings
    gaps = [texts.index(gap) for gap in _GAPS if gap in texts]
    texts = ["0" if text in _GAPS else text for text in texts] if gaps else texts
    joined = "".join(texts)
    if not _NUMBER_SIGNS.fullmatch(joined) or ("." in joined and not any(map(_DECIMAL_POINT.fullmatch, texts))):
        return column
    try:
        numbers = np.array(list(map(float, texts)))
    except ValueError:
        return column
    if np.abs(numbers).max() >= 1e15:
        return column
    numbers[gaps] = np.nan
    typed = Column.of_numbers(numbers.astype(np.int64) if joined.isdecimal() and not gaps else numbers, _spelled)
    if len(typed.spellings) < len(texts) - len(gaps[1:]):
        return column
    return Column(typed.spellings, typed.indices[column.indices])


def _spelled(number: float) -> str:
    return "" if np.isnan(number) else str(number)
