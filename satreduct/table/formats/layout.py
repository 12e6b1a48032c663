"""Where the table is among the rows of a text or a sheet: its title, its header and its empty columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table.grid import MISSING_MARKS, Column, Grid, Heading, default_names
from satreduct.table.notation import number_readings
from satreduct.table.options import ReadOptions
from satreduct.table.values import NO_NUMBER, all_numbers

SAMPLE_ROWS = 200

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|razem|итого|合计|总计|合計):?", re.IGNORECASE)
_RULE = re.compile(r":?--+:?|:-:?|-:|==+")

Row = tuple[int, Sequence[str]]  # a line number and tidy cells, not all empty


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def count_titles(rows: Sequence[Row], options: ReadOptions) -> int:
    """How many of the first rows stand above the table.

    A title stops short of the table's last column. Beyond that it fills at most half of the columns, is a
    comment, or has an empty line below it. Without a header, a row that could be data is never a title.
    """
    if options.skip_rows is not None:
        return 0
    extents = Counter(extent(cells) for _, cells in rows)
    width = max(extents, key=lambda each: (each > 1, extents[each], each))
    filled = max(sum(map(bool, cells)) for _, cells in rows if extent(cells) == width)
    titles = 0
    for at, (line, cells) in enumerate(rows[:-1]):
        reach, set_off = extent(cells), rows[at + 1][0] > line + 1
        comment = cells[0].startswith(("#", "%", "//")) and len(cells) != len(rows[-1][1]) and reach != width
        if options.header is False:
            title = comment or (len(cells) == 1 < width and not number_readings(cells[0]))
        else:
            sparse = 2 * sum(map(bool, cells)) <= filled
            title = comment or (reach < width and (sparse or (set_off and not _spaced(rows[at + 1 :]))))
        if not title:
            break
        titles += 1
    return titles


def _spaced(rows: Sequence[Row]) -> bool:
    """Whether the first two rows have an empty line between them, as all rows of some files do."""
    return len(rows) < 2 or rows[1][0] > rows[0][0] + 1


def with_headings(body: Grid, first: Row, titles: Sequence[Row], options: ReadOptions) -> Grid:
    """The table of `first`, which is its header or a row of data, and the rows below it."""
    line, cells = first
    columns = body.columns or [Column([], np.zeros(0, np.uint8))] * len(cells)
    cells = [*cells, *[""] * len(columns)][: len(columns)]
    used = [at for at, column in enumerate(columns) if cells[at] or any(column.spellings)]
    if options.header is False:  # an empty column between others still has its number
        used = list(range(used[0], used[-1] + 1))
    cells, grid = [cells[at] for at in used], replace(body, columns=[columns[at] for at in used])
    if titles:
        title = quoted(next(filter(None, titles[0][1]))[:40])
        grid = grid.noting(f"Skipped the title above line {line}, {title}; --skip-rows overrides that.")
    grid = grid.noting(skipped_rows=line - 1, header=options.header is not False)
    if options.header is False:
        return replace(
            grid,
            columns=[column.under(cell) for column, cell in zip(grid.columns, cells, strict=True)],
            lines=np.array([line]) if grid.lines is None else np.insert(grid.lines, 0, line),
            headings=list(map(Heading, default_names(len(cells)))),
        ).noting(f"There is no header: the columns are named a1 to a{len(cells)}.")
    if options.header is None and grid.rows:
        _check_header(grid, line, cells, options, bool(titles))
        _check_edges(grid, options)
    headings = [Heading.in_header(cell, number) for number, cell in enumerate(cells, 1)]
    where = "The first row" if line == 1 else f"Line {line}"
    return replace(grid, headings=headings).noting(f"{where} is the header.", header_line=line)


def _check_header(grid: Grid, line: int, cells: Sequence[str], options: ReadOptions, titled: bool) -> None:
    """Ask whether the first row is a header, if it looks like data."""
    marks = {*MISSING_MARKS, *options.na}
    like_data = 0
    for cell, column in zip(cells, grid.columns, strict=True):
        if cell in column.spellings:
            like_data += 1
        elif cell not in marks and all_numbers([text for text in column.spellings if text not in marks]):
            if not (number_readings(cell) or cell in NO_NUMBER):
                return
            like_data += 1
    if 2 * like_data <= len(cells):
        return
    repeats = grid.rows_of(cells)
    hint = "" if repeats is None else f" (it recurs on {grid.place(repeats)}: remove that if it is a second header)"
    also = ", and --skip-rows if what is above it is no title" if titled else ""
    raise InputError(
        f"Line {line} looks like data{hint}; pass --header if it names the columns or --no-header if not{also}."
    )


def _check_edges(grid: Grid, options: ReadOptions) -> None:
    """Ask about a rule or a row of units below the header, and about a row of totals at the end."""
    if grid.lines is None:
        return
    advice = "remove it, or pass --header to read every row below the header as data"
    marks = {*MISSING_MARKS, *NO_NUMBER, *options.na}
    first = [column.cell(0) for column in grid.columns]
    if all(map(_RULE.fullmatch, first)):
        raise InputError(f"Line {grid.lines[0]} looks like a rule under the header; {advice}.")
    if grid.rows < 3:
        return
    if not any(map(number_readings, first)):
        units = sum(
            cell not in marks
            and all_numbers([text for text in column.spellings if text != cell and text not in marks])
            and column.holds(cell).sum() == 1
            for cell, column in zip(first, grid.columns, strict=True)
        )
        if units > 1:
            raise InputError(f"Line {grid.lines[0]} has words above numbers, like a row of units; {advice}.")
    labelled = next(column for column in grid.columns if column.cell(-1))
    if _TOTAL.fullmatch(label := labelled.cell(-1)) and labelled.holds(label).sum() == 1:
        raise InputError(f"Line {grid.lines[-1]} starts with {quoted(label)}, like a row of totals; {advice}.")
