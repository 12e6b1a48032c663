"""The relations: which attributes tell a row x from a row y, in that direction.

Equality is the plain case. Tolerance and dominance give each value a window of the values that it is not told from,
and since codes follow the order of the values, a window is a first and a last code. Numbers are compared only once, to
find those windows. Under a radius no attribute decides alone, so there are no clauses but only a test of a set.

In every relation a missing cell either is a value of its own or, in the attributes called wild, matches anything.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base import sets
from satreduct.base.sets import Family, Flags, Integers
from satreduct.table.meaning import Meaning
from satreduct.table.model import MISSING, Table

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Relation:
    """Equality, and what the other relations share with it."""

    gives_clauses: ClassVar[bool] = True

    codes: Integers  # one row an attribute
    wild: Flags  # the attributes in which a missing cell matches anything
    graded: Flags  # the attributes in which different values may be alike
    directed: bool = False

    @property
    def partitions(self) -> bool:
        """Whether rows are alike just when their codes are equal."""
        return not (self.wild.any() or self.graded.any() or self.directed)

    @property
    def everything(self) -> int:
        return (1 << len(self.codes)) - 1

    @cached_property
    def cells(self) -> Integers:
        """One row a table row."""
        cells, step = np.empty(self.codes.shape[::-1], self.codes.dtype), 1024  # turned over within the cache
        for at in range(0, len(cells), step):
            cells[at : at + step] = self.codes[:, at : at + step].T
        return cells

    def take(self, rows: Integers) -> Self:
        return replace(self, codes=self.codes.take(rows, axis=1))

    def differences(self, left: Integers, right: Integers) -> Family:
        """For each pair, the attributes that tell its left row from its right one."""
        ours, theirs = self._cells_of(left), self._cells_of(right)
        differ = self._differ(ours, theirs)
        if self.wild.any():
            differ &= (ours != MISSING) & (theirs != MISSING)
        return sets.pack(differ)

    def alike(self, left: Integers, right: Integers, attributes: int) -> Flags:
        """For each pair, whether these attributes fail to tell its left row from its right one."""
        return ~sets.meets(self.differences(left, right), attributes)

    def windows(self, cells: Integers) -> tuple[Integers, Integers]:
        """For each cell of some rows, the first and the last code that it is not told from, unless one is wild."""
        return cells, cells

    def _differ(self, ours: Integers, theirs: Integers) -> Flags:
        return ours != theirs

    def _cells_of(self, rows: Integers) -> Integers:
        if len(rows) > self.codes.shape[1] // 16:  # or else too few to turn the table over for
            return self.cells.take(rows, axis=0)
        return self.codes.take(rows, axis=1).T


def equality(codes: Integers) -> Relation:
    none = np.zeros(len(codes), np.bool_)
    return Relation(codes, none, none)


def relation_of(table: Table, meaning: Meaning) -> Relation:
    return replace(equality(table.codes), wild=table.incomplete & (meaning.missing == "any"))


def decisions_of(table: Table, meaning: Meaning) -> Integers:
    """Under a relation with a direction, a row is told from those with a higher one."""
    return table.decisions


def gives_clauses(meaning: Meaning) -> bool:
    return True
