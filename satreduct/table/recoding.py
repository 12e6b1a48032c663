"""New rows in the codes of a table, so that what was learned from the table can be applied to them.

The table's domains say what each column is, whatever the new rows look like by themselves: 1 stays a label if the
table has it beside words, and NA stays a value. The work is done once a spelling, and for arrays of numbers by NumPy.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from satreduct.base.names import listed
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.table.binning import bin_codes
from satreduct.table.coding import check, row_labels
from satreduct.table.domain import MISSING, Domain, joined, looked_up
from satreduct.table.grid import Grid, Spelled, narrowed
from satreduct.table.model import Table
from satreduct.table.options import ReadOptions
from satreduct.table.row_labels import names_the_rows
from satreduct.table.values import Interpreter

_EXACT_WHOLE = 2**53  # floats hold every whole number up to here


def recoded(table: Table, grid: Grid, options: ReadOptions, by_position: bool) -> Table:
    check(grid)
    interpreter = Interpreter(grid, options)
    found = {} if by_position else {name: at for at, name in enumerate(grid.names)}
    conditions = _by_position(table, grid) if by_position else _by_name(table, found)
    codes = np.empty((len(conditions), grid.rows), np.min_scalar_type(max(each.unseen for each in table.domains)))
    for row, domain, at in zip(codes, table.domains, conditions, strict=True):
        row[:] = 1 if domain.cuts == () else _column(interpreter, at, domain)
    decision = [found[name] for name in table.decision_names if name in found]
    taken = {*conditions, *decision}
    labels = [at for at in range(len(grid.columns)) if at not in taken and names_the_rows(grid, at)]
    return replace(
        table,
        codes=codes,
        decisions=_decisions(table, interpreter, decision),
        row_numbers=np.arange(1, grid.rows + 1),
        lines=grid.lines,
        row_labels=row_labels(grid, labels),
        hidden_gaps=None,
    )


def _by_name(table: Table, found: dict[str, int]) -> list[int]:
    if absent := [name for name in table.names if name not in found]:
        raise InputError(f"The new rows lack the column{'s' * (len(absent) > 1)} {listed(absent)}.")
    return [found[name] for name in table.names]


def _by_position(table: Table, grid: Grid) -> list[int]:
    """The columns are the attributes, or those of the table's source."""
    width, attributes = len(grid.columns), len(table.names)
    if width == attributes:
        return list(range(width))
    if width < table.numbers[-1]:
        raise InputError(f"The new rows have {width:,} columns, and the table has {attributes:,} attributes.")
    return [number - 1 for number in table.numbers]


def _decisions(table: Table, interpreter: Interpreter, columns: Sequence[int]) -> Integers:
    rows, ours = interpreter.grid.rows, table.decision_domain
    if len(columns) < len(table.decision_names):
        return np.full(rows, MISSING, np.uint8)
    domains = [domain for domain, _ in ours.parts] or [ours]
    parts = [(domain, _column(interpreter, at, domain)) for domain, at in zip(domains, columns, strict=False)]
    theirs, codes = joined(parts, rows)
    if not ours.parts:
        return codes
    known = {parts: code for code, parts in enumerate(_tuples(ours))}
    return narrowed(np.array([known.get(parts, ours.unseen) for parts in _tuples(theirs)]), ours.unseen)[codes]


def _tuples(domain: Domain) -> list[tuple[int, ...]]:
    return list(zip(*(codes.tolist() for _, codes in domain.parts), strict=True))


def _column(interpreter: Interpreter, at: int, domain: Domain) -> Integers:
    if domain.cuts is None and (domain.doubt or not domain.numeric):
        lookup = interpreter.codes_among(at, domain)
    else:
        values = interpreter.numbers(at)
        ours = _same_numbers(values.domain, domain) if domain.cuts is None else bin_codes(values.domain, domain.cuts)
        lookup = np.append(ours, domain.unseen)[values.codes]
    return looked_up(narrowed(lookup, domain.unseen), interpreter.grid.columns[at].indices)


def _same_numbers(new: Domain, domain: Domain) -> Integers:
    """The code in `domain` of each code of `new`, `MISSING` included."""
    floats = domain.floats
    nearest = np.minimum(np.searchsorted(floats[1:], new.floats) + 1, domain.count)
    codes = np.where(floats[nearest] == new.floats, nearest, domain.unseen)
    codes[MISSING] = MISSING
    if _floats_are_exact(new) and _floats_are_exact(domain):
        return codes
    numbers, new_numbers = domain.numbers, new.numbers
    for code in np.flatnonzero(floats[nearest] == new.floats).tolist():
        text, first = new_numbers[code - 1], int(nearest[code]) - 1
        if text != numbers[first] and (number := Decimal(text)) != Decimal(numbers[first]):
            at = bisect_left(numbers, number, first, key=Decimal)
            codes[code] = at + 1 if at < len(numbers) and Decimal(numbers[at]) == number else domain.unseen
    return codes


def _floats_are_exact(domain: Domain) -> bool:
    """Whether each number is the shortest decimal of its float, so that equal floats are equal numbers."""
    if not isinstance(domain.numbers, Spelled):
        return False
    return domain.numbers.array.dtype.kind == "f" or bool((np.abs(domain.floats[1:]) < _EXACT_WHOLE).all())
