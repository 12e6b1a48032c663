"""The records that `kernels.partitions` shares with its callers. This module does not import Numba."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family

Int64s = NDArray[np.int64]

CHILDREN = 32  # of a node; one more cube holds all the others
SIEVE_WORDS = 128  # of one bit a pair


class Disorder(IntEnum):
    """What a group of rows that agree on some attributes takes off their quality. Splitting never adds to it."""

    MIXED_ROWS = 0  # all its rows, if it has two decisions
    WIDENED_ROWS = 1  # the rows that have fewer possible decisions under all attributes than it has
    MIXED_PAIRS = 2  # its pairs with different decisions
    PAIRS = 3  # all its pairs
    ENTROPY = 4  # of its decisions, in bits, times its rows
    GINI = 5  # the impurity of its decisions, times its rows
    MINORITY = 6  # the rows that do not have its commonest decision


class PackedRows(NamedTuple):
    """A table's distinct rows, sorted by label. A real disorder is a whole number of 1 / `scale`."""

    disorder: int
    planes: Int64s  # [word, row]: the codes of several attributes side by side
    fields: Int64s  # [attribute]: its word, its lowest bit there, and the mask of its code once shifted down
    labels: Int64s
    possible: Family  # [label]: its decisions, under WIDENED_ROWS; the labels with most come first
    logs: Int64s  # [n]: n log n, under ENTROPY
    scale: int
    pair_disorder: int  # the least that two rows with different labels add to a group; 0 where it counts pairs


WORD, SHIFT, MASK = range(3)


class Threshold(NamedTuple):
    allowed: int  # the most disorder that a sufficient set leaves
    max_size: int
    minimal: int  # 0 where any sufficient set will do
    testing: int  # 1 to search nothing, and only count the cubes that suffice with all that they allow
    core: Family  # one set: attributes known to be in every sufficient set
    weights: Int64s  # one row a quota, one column an attribute
    capacities: Int64s


class Levels(NamedTuple):
    """The partitions on the way to the latest node, and the memory in which they are made."""

    entries: NDArray[np.int32]  # [ENTRY_FIELDS * level + field, position]; the last level is a spare
    lengths: Int64s
    settled: Int64s  # the disorder inside merged entries, which no attribute of the scope can remove
    chosen: Family  # what each level is split by
    scopes: Family  # the attributes on which its entries still stand for their rows
    buffers: Int64s  # [buffer, position]
    tallies: Int64s  # [code]: four numbers about the latest part with that code
    slots: Int64s  # a hash table of positions
    masks: Int64s  # [word]: the fields of some attributes
    counters: Int64s


ROW, WEIGHT, GROUP, RUN = range(4)  # the last two are where an entry's group starts, and its label within that
ENTRY_FIELDS = 4
KEYS, PARTS, LEADERS, PLACES = range(4)
BUFFERS = 4
CLAUSES, REDUCTS, TOP, EPOCH, WORK, PENDING, LISTED = range(7)  # the first two are also the kinds of `Path.latest`
COUNTERS = 7


class Path(NamedTuple):
    """The memory of the search itself."""

    pending: Family  # a stack of cubes, each as two sets
    sets: Family  # a few, indexed by the constants below
    candidates: Int64s
    left: Int64s  # the disorder that each candidate leaves
    alike: NDArray[np.uint64]  # for each candidate, the sieve's pairs that it does not tell apart
    slack: Int64s  # the capacity left under each quota
    memory: Family  # sets that were tested, each followed by its verdict
    latest: Family  # [kind, word, place]: rings of the latest clauses and reducts; an unused place has every bit
    by_size: Int64s
    listed: Family  # no rows when only counting


FORCED, FREE, TRIED, FOUND, OUTSIDE = range(5)
SETS = 5
