"""Sets of rows: those that meet a condition, a vector at a time, and lists of the words that are not zero.

A column is held as one bitset for each bit of its codes, so comparing 512 rows with a value takes an instruction a bit.

A list is a run of pairs: first where it ends, then each word's index with its bits. Lists follow each other.
"""

from typing import Any

import numpy as np

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    Word,
    bit,
    compiled,
    equal,
    flagged,
    load,
    lowest,
    popcount,
    row,
    spread,
    store,
)
from satreduct.kernels.rule_arguments import Slices

Vector = Any
VECTOR_ROWS = 64 * LANES


@compiled
def fill(slices: Slices, attributes: Int64s, codes: Int64s, out: Family) -> int:
    """Write the rows that meet each condition."""
    for index in range(len(out)):
        for at in range(0, out.shape[1], LANES):
            store(row(out, index), at, meeting(slices, row(attributes, index)[0], row(codes, index)[0], at))
    return 0


@compiled
def code_of(slices: Slices, attribute: int, table_row: int) -> int:
    starts, code = row(slices.starts, attribute), 0
    for plane in range(starts[0], starts[1]):
        code |= (row(slices.planes, plane)[table_row >> 6] & bit(table_row) != NONE) << (plane - starts[0])
    return code


@compiled
def having(slices: Slices, attribute: int, code: int, at: int) -> Vector:
    starts, rows = row(slices.starts, attribute), spread(ALL)
    for plane in range(starts[0], starts[1]):
        rows = rows & (load(row(slices.planes, plane), at) ^ Word((code & 1) - 1))
        code >>= 1
    return rows


@compiled
def reaching(slices: Slices, attribute: int, code: int, at: int) -> Vector:
    """The rows with this code or a higher one."""
    starts, rows = row(slices.starts, attribute), spread(ALL)
    for plane in range(starts[0], starts[1]):
        bits = load(row(slices.planes, plane), at)
        rows = rows & bits if code & 1 else rows | bits
        code >>= 1
    return rows


@compiled
def meeting(slices: Slices, attribute: int, code: int, at: int) -> Vector:
    if code and row(slices.ordered, attribute)[0]:
        rows = reaching(slices, attribute, code, at)
    else:
        rows = having(slices, attribute, code, at)
    if slices.wild:
        return rows | load(row(slices.missing, attribute), at) if code else spread(ALL)
    return rows


@compiled
def occupied(rows: Vector) -> Word:
    """A bit for each word that holds a row."""
    return flagged(equal(rows, NONE)) ^ Word((1 << LANES) - 1)


@compiled
def first_row(rows: Pointer, start: int, end: int) -> int:
    """The first row in these words, or -1."""
    for w in range(start, end):
        if rows[w]:
            return 64 * w + lowest(rows[w])
    return -1


@compiled
def words_around(first: int, last: int) -> tuple[int, int]:
    """The whole vectors that hold the rows from `first` up to `last`."""
    return first // VECTOR_ROWS * LANES, (last + VECTOR_ROWS - 1) // VECTOR_ROWS * LANES


@compiled
def span(first: int, last: int, w: int) -> Word:
    """Word `w` of the set of the rows from `first` up to `last`."""
    return _before(last, w) ^ _before(first, w)


@compiled
def _before(limit: int, w: int) -> Word:
    return ALL if w < limit >> 6 else bit(limit) - ONE if w == limit >> 6 else NONE


@compiled
def end_of(lists: Family, start: int) -> int:
    return np.int64(row(lists, start)[0])  # type: ignore[return-value]


@compiled
def sift(lists: Family, start: int, rows: Pointer, flip: Word, out: int) -> int:
    """Make a list at `out` of a list's rows that are among `rows`, or with `flip` that are not. Returns its end."""
    pairs, end = row(lists, 0), out + 1
    for at in range(start + 1, end_of(lists, start)):
        w = pairs[2 * at]
        bits = pairs[2 * at + 1] & (rows[w] ^ flip)
        pairs[2 * end], pairs[2 * end + 1] = w, bits
        end += bits != NONE
    pairs[2 * out] = end
    return end


@compiled
def count_among(lists: Family, start: int, rows: Pointer) -> int:
    pairs, count = row(lists, 0), 0
    for at in range(start + 1, end_of(lists, start)):
        count += popcount(pairs[2 * at + 1] & rows[pairs[2 * at]])
    return count


@compiled
def more_among(lists: Family, start: int, rows: Pointer, flip: Word, most: int) -> bool:
    """Whether `sift` would keep more than so many rows."""
    pairs = row(lists, 0)
    for at in range(start + 1, end_of(lists, start)):
        most -= popcount(pairs[2 * at + 1] & (rows[pairs[2 * at]] ^ flip))
        if most < 0:
            return True
    return False
