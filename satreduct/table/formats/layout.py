"""Where the table is among the rows of a text or a sheet: its title, its header and its empty columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satreduct.base.names import quoted
from satreduct.errors import InputError, Message, Option
from satreduct.table.formats.arrange import check_orientation
from satreduct.table.grid import MISSING_MARKS, Column, Grid, Heading, Row, default_names
from satreduct.table.notation import number_readings
from satreduct.table.options import ReadOptions
from satreduct.table.values import NO_NUMBER, all_numbers

SAMPLE_ROWS = 200

_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|razem|итого|合计|总计|合計):?", re.IGNORECASE)
_RULE = re.compile(r":?--+:?|:-:?|-:|==+")
_TYPE = re.compile(
    r"<?(?:str|string|text|chr|character|object|factor|fct|category|categorical|nominal|ordinal|symbolic|discrete|"
    r"bool|boolean|logical|lgl|binary|int|integer|float|double|dbl|real|num|number|numeric|continuous|date)[0-9]*>?",
    re.IGNORECASE,
)


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def count_titles(rows: Sequence[Row], options: ReadOptions, bare: bool = False) -> int:
    """How many of the first rows stand above the table. A `bare` one is expected to have no header.

    A title stops short of the table's last column. Beyond that it fills at most half of the columns, is a
    comment or a line of counts, or has an empty line below it. Without a header, a row that could be data is never
    a title.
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
        if options.header is False or (bare and options.header is None):
            title = comment or _is_no_data(cells, width)
        else:
            sparse = 2 * sum(map(bool, cells)) <= filled
            short = reach < width and (sparse or (set_off and not _spaced(rows[at + 1 :])))
            title = comment or short or (len(cells) < width and is_counts(cells, width))
        if not title:
            break
        titles += 1
    return titles


def is_counts(cells: Sequence[str], width: int) -> bool:
    """Whether the cells count the rows, the columns (with or without the decision) and perhaps the classes."""
    whole = len(cells) in (2, 3) and all(cell.isdecimal() for cell in cells)
    return (
        whole and not {str(width), str(width - 1)}.isdisjoint(cells[:2]) and "0" not in cells and "1" not in cells[:1]
    )


def _is_no_data(cells: Sequence[str], width: int) -> bool:
    lone_words = len(cells) == 1 and not number_readings(cells[0])
    return len(cells) < width and (lone_words or is_counts(cells, width))


def _spaced(rows: Sequence[Row]) -> bool:
    """Whether the first two rows have an empty line between them, as all rows of some files do."""
    return len(rows) < 2 or rows[1][0] > rows[0][0] + 1


def starts_with_names(grid: Grid) -> bool:
    """Whether the first row has no number, and no cell that recurs in its column."""
    tops = ((column, column.cell(0)) for column in grid.columns)
    return all(not number_readings(cell) and column.holds(cell).sum() == 1 for column, cell in tops)


def with_headings(body: Grid, first: Row, titles: Sequence[Row], options: ReadOptions, bare: bool = False) -> Grid:
    """The table of `first`, which is its header or a row of data, and the rows below it."""
    line, cells = first
    body = _without_footnotes(body) if options.header is None else body
    columns = body.columns or [Column([], np.zeros(0, np.uint8))] * len(cells)
    cells = [*cells, *[""] * len(columns)][: len(columns)]
    used = [at for at, column in enumerate(columns) if cells[at] or any(column.spellings)]
    header, asked = options.header, options.header is not None
    if header is None:
        below, top = replace(body, columns=[columns[at] for at in used]), [cells[at] for at in used]
        header = not below.rows or _FirstRow(below, line, top, options).is_header(titles, bare)
    if not header:  # an empty column between others still has its number
        used = list(range(used[0], used[-1] + 1))
    cells, grid = [cells[at] for at in used], replace(body, columns=[columns[at] for at in used])
    if titles:
        title = f"Skipped the title above line {line}, {quoted(' '.join(filter(None, titles[0][1]))[:40])}; "
        grid = grid.noting(Message(title, Option("skip_rows"), " overrides that."))
    grid = grid.noting(skipped_rows=line - 1, header=header)
    if header:
        if not asked and grid.rows:
            _check_edges(grid, cells, options)
        headings = [Heading.in_header(cell, number) for number, cell in enumerate(cells, 1)]
        where = "The first row" if line == 1 else f"Line {line}"
        return replace(grid, headings=headings).noting(f"{where} is the header.", header_line=line)
    grid = replace(
        grid,
        columns=[column.under(cell) for column, cell in zip(grid.columns, cells, strict=True)],
        lines=np.array([line]) if grid.lines is None else np.insert(grid.lines, 0, line),
        headings=list(map(Heading, default_names(len(cells)))),
    )
    if not asked:
        _check_totals(grid, Message("remove it, or pass ", Option("header", False), " to read every row as data"))
    return grid if options.transpose else grid.noting(f"There is no header: the columns are named a1 to a{len(cells)}.")


def _without_footnotes(body: Grid) -> Grid:
    """Words below the table and an empty line, one cell a row, would make a column of numbers one of text."""
    if body.lines is None or len(body.columns) < 3:
        return body
    start = body.rows
    while start > 1 and _is_remark([column.cell(start - 1) for column in body.columns]):
        start -= 1
    if start in (1, body.rows) or body.lines[start] - body.lines[start - 1] <= body.lines[1] - body.lines[0]:
        return body
    note = Message(f"Skipped the words below line {body.lines[start - 1]}; ", Option("header", True), " keeps them.")
    return body.without(np.arange(body.rows) >= start).noting(note)


def _is_remark(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) == 1 and not cells[-1] and not number_readings(filled[0])


class _FirstRow:
    """The evidence on whether a row names the columns below it."""

    def __init__(self, below: Grid, line: int, cells: Sequence[str], options: ReadOptions) -> None:
        self.below, self.line, self.cells, self.options = below, line, cells, options
        self.marks = {*MISSING_MARKS, *options.na}

    def is_header(self, titles: Sequence[Row], bare: bool) -> bool:
        """It is an error if the evidence leaves a doubt."""
        if self.options.transpose:
            return self._names_samples()
        check_orientation(self.cells, self.below.columns[0].spellings, self.options)
        if bare:
            return self._heads_bare_table()
        numbers, recurring = {}, 0
        for at, (cell, column) in enumerate(zip(self.cells, self.below.columns, strict=True)):
            if cell not in self.marks and self._is_numeric(column):
                if not (number_readings(cell) or cell in NO_NUMBER):
                    return True
                numbers[at] = cell
            else:
                recurring += cell in column.spellings
        classed = self._decision_recurs()
        numbered = any(all(cell == str(at + start) for at, cell in numbers.items()) for start in (0, 1))
        if classed and not numbered and all(_is_no_data(cells, len(self.cells)) for _, cells in titles):
            return False
        measured = any("." in cell for cell in numbers.values())
        if classed or measured or 2 * (len(numbers) + recurring) > len(self.cells):
            raise self._doubt("looks like data", bool(titles))
        return True

    def _is_numeric(self, column: Column) -> bool:
        return all_numbers([text for text in column.spellings if text not in self.marks])

    def _decision_recurs(self) -> bool:
        """Whether the row's decision is also that of another row, which is no second header."""
        width = len(self.cells)
        positions = {name: at for names in (range(1, width + 1), default_names(width)) for at, name in enumerate(names)}
        wanted = self.options.decision[0] if self.options.decision else width
        at = positions.get(int(wanted) if str(wanted).isdecimal() else wanted)
        if at is None or self.cells[at] in self.marks:
            return False
        repeats = self.below.rows_of(self.cells)
        return bool(self.below.columns[at].holds(self.cells[at]).sum() > (0 if repeats is None else repeats.sum()))

    def _heads_bare_table(self) -> bool:
        pairs = list(zip(self.cells, self.below.columns, strict=True))
        if any(cell in self.marks or number_readings(cell) or cell in column.spellings for cell, column in pairs):
            return False
        if any(cell not in NO_NUMBER and self._is_numeric(column) for cell, column in pairs):
            return True
        if any(4 * len(column.spellings) <= self.below.rows for column in self.below.columns):
            raise self._doubt("shares no cell with the rows below it")
        return False

    def _names_samples(self) -> bool:
        """Where rows are attributes, the first may be one too."""
        corner, *cells = self.cells
        if not corner or self.options.labels is not None:
            return True
        if len(set(cells)) < len(cells):
            # A repeated name above measurements must not pass for an attribute that tells nearly all apart.
            if len(set(cells)) > max(4, len(cells) // 2) and not all_numbers(cells):
                raise self._doubt("repeats a name, unless it is an attribute")
            return False
        if not all_numbers([cell for cell in cells if cell not in self.marks]):
            return corner not in self.options.decision
        if all(cell.isdecimal() for cell in cells):
            raise self._doubt("may number the objects or be an attribute")
        return False

    def _doubt(self, finding: str, titled: bool = False) -> InputError:
        if (repeats := self.below.rows_of(self.cells)) is not None:
            finding += f" (it recurs on {self.below.place(repeats)}: remove that if it is a second header)"
        also = Message(", and ", Option("skip_rows"), " if what is above it is no title") if titled else ""
        choice = Message(Option("header", True), " if it names the columns or ", Option("header", False), " if not")
        return InputError(f"Line {self.line} {finding}; pass ", choice, also, ".")


def _check_edges(grid: Grid, header: Sequence[str], options: ReadOptions) -> None:
    """Ask about a rule, types, units or more names below the header, and about a row of totals at the end."""
    if grid.lines is None:
        return
    advice = Message("remove it, or pass ", Option("header", True), " to read every row below the header as data")
    marks = {*MISSING_MARKS, *NO_NUMBER, *options.na}
    first = [column.cell(0) for column in grid.columns]
    for pattern, what in (_RULE, "a rule"), (_TYPE, "a row of types"):
        if all(map(pattern.fullmatch, first)):
            raise InputError(f"Line {grid.lines[0]} looks like {what} under the header; ", advice, ".")
    if grid.rows < 3:
        return
    if not options.transpose and not any(map(number_readings, first)):
        units = sum(
            cell not in marks
            and all_numbers([text for text in column.spellings if text != cell and text not in marks])
            and column.holds(cell).sum() == 1
            for cell, column in zip(first, grid.columns, strict=True)
        )
        if units > 1:
            raise InputError(f"Line {grid.lines[0]} has words above numbers, like a row of units; ", advice, ".")
    if not all(header[1:]) and all(first) and starts_with_names(grid):
        skip = Message("pass ", Option("skip_rows", int(grid.lines[0]) - 1), " if it does, or ", Option("header", True))
        raise InputError(f"Line {grid.lines[0]} may name the columns below a row of groups; ", skip, " if it is data.")
    _check_totals(grid, advice)


def _check_totals(grid: Grid, advice: Message) -> None:
    labelled = next(column for column in grid.columns if column.cell(-1))
    if grid.lines is not None and _TOTAL.fullmatch(label := labelled.cell(-1)) and labelled.holds(label).sum() == 1:
        raise InputError(f"Line {grid.lines[-1]} starts with {quoted(label)}, like a row of totals; ", advice, ".")
