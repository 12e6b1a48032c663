"""The records that `rules` shares with its kernels. This module does not import Numba.

A set of rows is a bitset, padded with zeros to whole vectors. A rule is a row of a 32-bit matrix: the columns named
below, then the numbers of its conditions in ascending order, then zeros.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s

Records = NDArray[np.int32]
CONCLUSION, SUPPORT, MATCHED, SIZE, CONDITIONS = range(5)


class Slices(NamedTuple):
    """A table's codes, as one set of rows for each bit. Code 0 is a missing cell."""

    rows: int
    planes: Family  # each attribute's, lowest bit first
    starts: Int64s  # where each attribute's planes begin
    missing: Family  # one set an attribute
    ordered: Int64s  # 1 where a higher code meets a condition too
    wild: int  # 1 if a missing cell meets every condition
    offsets: Int64s  # a condition's number is its attribute's offset plus its code


class Goal(NamedTuple):
    """Which rules are wanted for one conclusion. The rows from `first` up to `last` have it; the others are against."""

    conclusion: int
    first: int
    last: int
    min_support: int
    max_size: int
    supporters: int  # for so many rows that support a rule,
    exceptions: int  # so many may be against it


class Comparisons(NamedTuple):
    """Room to compare one row with all others."""

    same: Family  # one set an attribute: the rows with the same code
    meeting: Family  # likewise: the rows that meet the row's condition
    spare: Family  # three sets
    owners: Int64s  # one an attribute: the row for which those sets were made, or -1
    numbers: Int64s  # likewise: the number of that row's condition
    members: Int64s  # a list of attributes


class Posed(NamedTuple):
    """Some rows' clauses, one row after the other."""

    rows: Int64s
    ends: Int64s  # of each row's clauses; the first entry is 0
    forced: Family  # for each row, attributes that every rule of its own holds
    clauses: Family
    enough: int  # clauses, after which no further row is begun
    state: Int64s  # indexed by the constants below


NEXT_ROW, ROWS_POSED, CLAUSES_POSED, MID_ROW = range(4)


class Conditions(NamedTuple):
    """Conditions, and the rows that they let through."""

    numbers: Int64s
    meeting: Family
    holding: Family  # those that meet it by its very value, and not by a better one or a missing cell


class Trial(NamedTuple):
    """Room to try the parts of a rule. From `starts` on, each has one entry a level."""

    lists: Family  # begins with the conclusion's rows and those against it
    suffixes: Family  # the rows that meet the rule's conditions from each one on
    starts: Int64s
    picks: Int64s
    allowances: Int64s


class Growth(NamedTuple):
    """The memory of `kernels.growth`. From `starts` on, each has one row a level."""

    lists: Family
    state: Int64s  # indexed by the constants below
    starts: Int64s  # where each level's lists begin
    chosen: Int64s
    candidates: NDArray[np.int32]
    counts: Int64s  # of the candidates
    branches: Int64s  # how many of the first candidates have a child
    positions: Int64s  # of the next child among them


LEVEL, FOUND, ROOM, STRIPE, STRIPES = range(5)  # ROOM is the length of the lists that the next node needs
