"""When an attribute tells two rows apart: the relations, as their definitions state them.

Every relation is stated in one way. In a pair (x, y), where x has the worse decision if decisions are ordered, each
cell stands for a span of codes, and an attribute tells x from y when their spans do not meet. Under equality a span
is the cell's own code. A missing cell has the code 0, which no other span reaches, so it is alike only to another;
under the missing rule `any` it spans all codes.

To add a relation, give a subclass its spans and enter it in `_RELATIONS`.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers, mask_of, members, pack
from satreduct.table.meaning import Meaning
from satreduct.table.model import MISSING
from satreduct.verify.partitions import Indices
from satreduct.verify.rows import DistinctRows

_MANY_PAIRS = 256  # pairs; fewer do not repay packing the table


class Spans(NamedTuple):
    """The lowest and the highest code that each cell stands for: one row an attribute, one column a distinct row."""

    low: Integers
    high: Integers


class Relation:
    def __init__(self, rows: DistinctRows, meaning: Meaning, clock: Clock) -> None:
        self.rows = rows
        self.decisions = rows.decisions
        """As numbers that rise with the decisions, if those are ordered."""
        self.of_x = self.of_y = Spans(rows.codes, rows.codes)
        self.loose = 0
        """The attributes that do not sort the rows into blocks of equal cells."""
        self._widen(meaning, clock)
        self._wild = mask_of(np.flatnonzero(rows.table.incomplete)) if meaning.missing == "any" else 0
        if self._wild:
            self.loose |= self._wild
            missing, top = rows.codes == MISSING, self.of_y.high.max(axis=1, keepdims=True)
            self.of_x, self.of_y = (Spans(low, np.where(missing, top, high)) for low, high in (self.of_x, self.of_y))

    def _widen(self, meaning: Meaning, clock: Clock) -> None:
        """Put the relation's own spans in place of the codes."""

    @property
    def partitions(self) -> bool:
        """Whether "not told apart" sorts the rows into groups."""
        return not self.loose

    def tells(self, attributes: int | slice, xs: Indices, ys: Indices) -> Flags:
        """Whether one attribute, given by its column, or each of a slice of them tells each x from its y."""
        (x_low, x_high), (y_low, y_high) = self.of_x, self.of_y
        above = x_low[attributes].take(xs, axis=-1) > y_high[attributes].take(ys, axis=-1)
        below = x_high[attributes].take(xs, axis=-1) < y_low[attributes].take(ys, axis=-1)
        return above | below

    def alike(self, attributes: int, xs: Indices, ys: Indices) -> Indices:
        """The positions of the pairs that the attributes do not tell apart."""
        left = np.arange(len(xs))
        for attribute in members(attributes):
            if not len(left):
                break
            left = left[~self.tells(attribute, xs[left], ys[left])]
        return left

    def clauses(self, xs: Indices, ys: Indices) -> Family:
        """The attributes that tell each x from its y."""
        return pack(self.tells(slice(None), xs, ys).T)


class Equal(Relation):
    def clauses(self, xs: Indices, ys: Indices) -> Family:
        """Many pairs are compared 64 attributes at a time: two cells differ if some bit of their codes does."""
        if len(xs) < _MANY_PAIRS:
            return super().clauses(xs, ys)
        first, *others = self._planes
        clauses = first.take(xs, axis=0) ^ first.take(ys, axis=0)
        for plane in others:
            clauses |= plane.take(xs, axis=0) ^ plane.take(ys, axis=0)
        if self._wild:
            clauses &= self._present.take(xs, axis=0) & self._present.take(ys, axis=0)
        return clauses

    @cached_property
    def _planes(self) -> list[Family]:
        codes = self.rows.codes
        return [pack((codes >> bit & 1).T > 0) for bit in range(int(codes.max(initial=1)).bit_length())]

    @cached_property
    def _present(self) -> Family:
        return pack(self.rows.codes.T != MISSING)


_RELATIONS: dict[type, type[Relation]] = {type(None): Equal}


def relation_of(rows: DistinctRows, meaning: Meaning, clock: Clock) -> Relation:
    return _RELATIONS[type(meaning.relation)](rows, meaning, clock)
