"""The whole matrix of a table of at most 64 attributes that are compared for equality, a rectangle of pairs at a time.

Two cells differ if some bit of their codes does, so the clauses of a rectangle take one pass for each bit of a code.
With few attributes there are fewer possible clauses than pairs, and each clause is given once, with its count.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers, pack
from satreduct.base.tunables import tuned
from satreduct.verify.criteria import Criterion
from satreduct.verify.partitions import Indices, checked, rival_pairs

Batches = Iterator[tuple[Family, Indices]]  # clauses, and how many pairs each stands for


def every_clause(criterion: Criterion, clock: Clock) -> Batches:
    attributes, rows = criterion.rows.codes.shape
    if 1 << attributes <= min(rows**2, tuned.tallied_clauses):
        return _tallied(criterion, clock)
    return _one_by_one(criterion, clock)


def _one_by_one(criterion: Criterion, clock: Clock) -> Batches:
    repeats, is_consistent = criterion.rows.repeats, criterion.certain.all()
    for xs, ys, clauses in _rectangles(criterion, clock):
        counted = clauses != 0
        if not is_consistent:
            counted &= criterion.required(xs.repeat(len(ys)), np.tile(ys, len(xs)))
        if counted.any():
            yield clauses[counted].astype(np.uint64)[:, None], np.outer(repeats[xs], repeats[ys]).ravel()[counted]


def _tallied(criterion: Criterion, clock: Clock) -> Batches:
    repeats = criterion.rows.repeats
    counts = np.zeros(1 << len(criterion.rows.codes), np.int64)
    for xs, ys, clauses in _rectangles(criterion, clock):
        np.add.at(counts, clauses, np.outer(repeats[xs], repeats[ys]).ravel())
    for rows, tags, sides in criterion.excused():
        for places in rival_pairs(tags, sides, tuned.pair_batch_words, clock):
            xs, ys = rows.take(places)
            np.subtract.at(counts, criterion.relation.clauses(xs, ys)[:, 0], repeats[xs] * repeats[ys])
    found = np.flatnonzero(counts[1:]) + 1
    for at in checked(range(0, len(found), tuned.pair_batch_words), clock):
        some = found[at : at + tuned.pair_batch_words]
        yield some.astype(np.uint64)[:, None], counts[some]


def _rectangles(criterion: Criterion, clock: Clock) -> Iterator[tuple[Indices, Indices, NDArray[Any]]]:
    """Some xs, some ys, and for each x and y in turn their clause, or 0 unless x is on a lower side."""
    order = np.argsort(criterion.sides, kind="stable")
    sides, planes = criterion.sides[order], _planes(criterion.rows.codes.take(order, axis=1))
    wide = max(1, min(len(order), tuned.rectangle_pairs // 16))
    tall = max(1, tuned.rectangle_pairs // wide)
    for top in range(0, len(order), tall):
        down = slice(top, top + tall)
        for left in checked(range(int(np.searchsorted(sides, sides[top], "right")), len(order), wide), clock):
            across = slice(left, left + wide)
            clauses = planes[0][down, None] ^ planes[0][across]
            for plane in planes[1:]:
                clauses |= plane[down, None] ^ plane[across]
            if sides[down][-1] >= sides[left]:
                clauses *= sides[down, None] < sides[across]
            yield order[down], order[across], clauses.ravel()


def _planes(codes: Integers) -> list[NDArray[Any]]:
    """For each bit of a code and each row, the attributes that have it, in the narrowest integers that hold them."""
    narrow = np.min_scalar_type((1 << len(codes)) - 1)
    bits = range(int(codes.max(initial=1)).bit_length())
    return [pack((codes >> bit & 1).T > 0)[:, 0].astype(narrow) for bit in bits]
