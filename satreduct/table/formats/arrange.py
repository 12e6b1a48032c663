"""From a table as it was stored to one with a row for each object and a column for its decision.

Expression tables come with a row for each gene and a column for each sample, and with the classes in a second file.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from satreduct.base.names import listed, quoted
from satreduct.errors import InputError, Option
from satreduct.table import limits
from satreduct.table.formats.turning import GAPS, turned
from satreduct.table.grid import Column, Grid, Heading, default_names, tidy
from satreduct.table.notation import number_readings
from satreduct.table.options import ReadOptions
lazy from satreduct.table.formats.labels import with_labels

_GLANCE = 50  # spellings that show whether a column holds words or numbers


def arranged(grid: Grid, options: ReadOptions) -> Grid:
    if not grid.rows:
        return grid
    if options.transpose:
        grid = transposed(grid, options)
    else:
        check_orientation(grid.names, grid.row_labels or grid.columns[0].spellings, options)
    if options.labels is None:
        return grid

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


def transposed(grid: Grid, options: ReadOptions) -> Grid:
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
    columns = turned([grid.columns[at] for at in kept], options.decimal != "," and not options.na)
    headings = [Heading(name or f"row {at}") for at, name in enumerate(names, 1)]
    labels = [grid.headings[at].name for at in kept] if grid.facts.get("header", True) else None
    notes = [f"Transposed: {len(columns):,} rows are the attributes, and {len(kept):,} columns the objects."]
    notes += [f"Left out, as words about the attributes: {listed(remarks)}."] if remarks else []
    grid = replace(grid, columns=columns, headings=headings, lines=None, row_labels=labels)
    return grid.noting(*notes, transposed=True)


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
    worded = any(text not in GAPS for text in column.spellings)
    return worded and sum(theirs) > max(2, len(theirs) / 2) and 10 * sum(ours) < sum(theirs)
