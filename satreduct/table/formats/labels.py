"""Decisions that come apart from their table, and are joined to its rows by name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from os import PathLike
from typing import Any, NamedTuple

from satreduct.base.names import listed, quoted
from satreduct.errors import InputError, Message, Option
from satreduct.table.formats.listings import Listing, about, read_listings
from satreduct.table.grid import Column, Grid, Heading, Row, tidy
from satreduct.table.options import ReadOptions
lazy from satreduct.table.formats.frames import read_mapping

_CLASS_NAME = re.compile(
    r"d|y|class(?:es)?|labels?|decision|target|outcome|diagnosis|phenotype|condition|group|(?:sub)?type|status",
    re.IGNORECASE,
)


class _Key(NamedTuple):
    """What may name the rows of the table."""

    names: list[str]
    column: int | None = None


class _Labels(NamedTuple):
    names: list[str]  # of rows
    headings: Sequence[Heading]
    columns: list[Column]


def with_labels(grid: Grid, options: ReadOptions) -> Grid:
    """The table with the decisions of `options.labels` as its last columns."""
    if options.keys:
        raise InputError(Option("labels"), " gives decisions, and ", Option("criterion", "keys"), " has none.")
    with about("labels"):
        key, labels = (_from_file if isinstance(options.labels, str | PathLike) else _from_mapping)(grid, options)
        order = _joined(key.names, labels.names)
    headings = [
        replace(heading, role="ignored") if at == key.column or heading.role == "decision" else heading
        for at, heading in enumerate(grid.headings)
    ]
    taken = set(grid.names)
    for heading in labels.headings:
        if heading.name in taken:
            raise InputError(f"The table and its labels both have a column {quoted(heading.name)}; rename one.")
        headings.append(replace(heading, role="decision"))
    columns = [*grid.columns, *(replace(column, indices=column.indices[order]) for column in labels.columns)]
    row_labels = grid.row_labels if key.column is None else key.names
    joined = replace(grid, columns=columns, headings=headings, row_labels=row_labels)
    return joined.noting(labels_joined_by=None if key.column is None else grid.names[key.column])


def _keys(grid: Grid, also: Sequence[str] = ()) -> list[_Key]:
    """The row labels, the first column, and the columns named `also`."""
    keys = [] if grid.row_labels is None else [_Key(list(grid.row_labels))]
    if not grid.facts.get("transposed"):
        keys += [_Key(grid.columns[at].cells(), at) for at, name in enumerate(grid.names) if not at or name in also]
    return keys


def _unmatched(grid: Grid, found: Sequence[str]) -> InputError:
    if not grid.facts.get("transposed") and len(set(grid.names).intersection(found)) > len(grid.names) / 2:
        return InputError(
            "They name the table's columns; if those are the objects, pass ", Option("transpose", True), "."
        )
    keys = _keys(grid)
    if not keys or len(set(keys[0].names)) < grid.rows:
        return InputError("They are joined to the table by the names of its objects, and it has none.")
    return InputError(
        f"None of them names a row of the table, such as {listed(keys[0].names[:3])}, beside its decision."
    )


def _joined(rows: Sequence[str], labelled: Sequence[str]) -> list[int]:
    """For each row, the position of its label."""
    for names, where in (rows, "rows of the table are named"), (labelled, "labels are given for"):
        if len(set(names)) < len(names):
            [(name, times)] = Counter(names).most_common(1)
            raise InputError(f"{times} {where} {quoted(name)}.")
    positions, known, faults = {name: at for at, name in enumerate(labelled)}, set(rows), []
    if without := [name for name in rows if name not in positions]:
        faults.append(f"There is no label for {listed(without, 5)}.")
    if strangers := [name for name in labelled if name not in known]:
        faults.append(f"The table has no row for {listed(strangers, 5)}.")
    if faults:
        raise InputError(" ".join(faults))
    return list(map(positions.__getitem__, rows))


def _from_mapping(grid: Grid, options: ReadOptions) -> tuple[_Key, _Labels]:
    given: Any = options.labels
    if not hasattr(given, "items") or hasattr(given, "columns"):
        raise InputError(f"Give a path, a Series or a mapping from rows to decisions, not a {type(given).__name__}.")
    read = read_mapping(given)
    heading, names = read.headings[0], list(read.row_labels or ())
    if heading.unnamed:
        heading = replace(heading, name="decision", unnamed=False)
    _check_wanted([heading.name], options)
    keys = _keys(grid, [str(getattr(getattr(given, "index", None), "name", ""))])
    if grid.row_labels is None and grid.facts.get("format") in ("frame", "arrays"):
        keys.insert(0, _Key(list(map(str, range(grid.rows)))))  # the default index
    known = set(names)
    fits = [(len(known.intersection(key.names)), key) for key in keys]
    shared, key = max(fits, key=itemgetter(0), default=(0, _Key([])))
    if not shared:
        raise _unmatched(grid, names)
    return key, _Labels(names, [heading], read.columns)


def _check_wanted(names: Sequence[str], options: ReadOptions) -> None:
    if options.decision and not any(tidy(str(wanted)) in names for wanted in options.decision):
        raise InputError(Option("decision"), f" must name one of their columns: {listed(names)}.")


def _from_file(grid: Grid, options: ReadOptions) -> tuple[_Key, _Labels]:
    listing, key, at = _best_reading(grid, read_listings(str(options.labels)))
    rows = list(listing.rows())
    width = max(len(cells) for _, cells in rows)
    known = set(key.names)
    start = next(number for number, (_, cells) in enumerate(rows) if cells[at:] and cells[at] in known)
    while start and _continues(rows[start - 1][1], rows[start:], at):
        start -= 1
    header = rows[start - 1][1] if start else ()
    if not at and len(header) == width - 1 and header[-1:] != [""]:  # R's write.table, or else a title
        header = ["", *header]
    table = list(zip(*([*cells, *[""] * (width - len(cells))] for _, cells in rows[start:]), strict=True))
    named = [*header, *[""] * width] if len(header) >= len(rows[start][1]) else [""] * width
    others = {number: named[number] for number in range(width) if number != at and any(table[number])}
    others = {number: name or f"label{number + 1}" for number, name in others.items()}
    if len(others) == 1 and named[min(others)] in ("", "0"):  # pandas heads a nameless Series with 0
        others[min(others)] = "decision"
    chosen = _decisions(others, options)
    columns = [Column.of(table[number], str) for number in chosen]
    return key, _Labels(list(table[at]), [Heading(others[number]) for number in chosen], columns)


def _best_reading(grid: Grid, listings: list[Listing]) -> tuple[Listing, _Key, int]:
    """The reading, the table's key and the list's column that have the most names in common."""
    if len(listings) > 1:  # the labels may be in the table's own workbook
        listings = [each for each in listings if each.sheet is None or each.sheet != grid.facts.get("sheet")]
    words = [cell for each in listings for _, cells in each.sample for cell in cells]
    tops = [cell for each in listings for _, cells in each.sample[:3] for cell in cells]
    fits = []
    for key in _keys(grid, tops):
        known = set(key.names)
        for listing in listings:
            pairs = {pair for _, cells in listing.sample if len(cells) > 1 for pair in enumerate(cells)}
            shared = Counter(at for at, cell in sorted(pairs) if cell in known)
            name = None if key.column is None else grid.names[key.column]
            fits += [((times, _headed(listing, at, name)), listing, key, at) for at, times in shared.items()]
    if not fits:
        raise _unmatched(grid, words)
    most, listing, key, at = max(fits, key=itemgetter(0))
    if len(sheets := list(dict.fromkeys(fit[1].sheet for fit in fits if fit[0] == most and fit[1].sheet))) > 1:
        raise InputError(f"The sheets {listed(sheets)} all name the table's rows; keep only one of them.")
    return listing, key, at


def _headed(listing: Listing, at: int, name: str | None) -> tuple[bool, bool]:
    """Numbers of rows may match as many names as the names do. But those have the table's heading, or at least one."""
    tops = ["".join(cells[at : at + 1]) for _, cells in listing.sample[:3] if len(cells) > 1]
    return name in tops, all(tops)


def _continues(cells: Sequence[str], below: Sequence[Row], at: int) -> bool:
    """Whether a row that names no object of the table is a label all the same, and no header."""
    first = below[0][1]
    if len(cells) != len(first) or not cells[at]:
        return False
    alike = re.sub("[0-9]+", "0", cells[at]) == re.sub("[0-9]+", "0", first[at])
    return alike or any(cell and cell == other for _, row in below for cell, other in zip(cells, row, strict=False))


def _decisions(columns: dict[int, str], options: ReadOptions) -> list[int]:
    """Of the columns beside the names, those that are asked for, or the only one, or the one named like a class."""
    if not columns:
        raise InputError("Each name needs its decision beside it.")
    _check_wanted(list(columns.values()), options)
    wanted = [tidy(str(each)) for each in options.decision]
    if asked := [at for at, name in columns.items() if name in wanted]:
        return asked
    likely = [at for at, name in columns.items() if len(columns) == 1 or _CLASS_NAME.fullmatch(name)]
    if len(likely) != 1:
        advice = Message("; name it with ", Option("decision"), ".")
        raise InputError(f"The decision may be any of {listed(list(columns.values()))}", advice)
    return likely
