"""The records that callers and kernels share. This module does not import Numba."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family

Int64s = NDArray[np.int64]

LANES = 8  # words to a vector
PADDING = 2 * LANES  # places after each of the search's lists: a vector of half words
NARROW = 32  # attributes to a half word
SPLIT_CHILDREN = 32  # a stopped search gives this many children of a level a cube each, for other workers to take
PAIRING_CHOICES = 256  # open clauses that a search of wide clauses copies out by row


class Fixed(int):
    """An argument that is compiled in, so that loops over it unroll. Each value costs one compilation."""


def width(words: int) -> int:
    return Fixed(words) if words <= 2 else words


class Hypergraph(NamedTuple):
    """What the search runs on. Its attributes are numbered densely; cubes and results use the labels."""

    words: int
    clauses: Family  # shortest first
    labels: Int64s
    max_size: int
    minimal: int  # 0 where the bounds admit only optimal sets, which are minimal untested
    weights: Int64s  # one row a limit, one column a label: a set's weights add up to at most the capacity
    capacities: Int64s


class Stack(NamedTuple):
    """The search's memory. From `starts` on, each has one row a level."""

    planes: NDArray[np.unsignedinteger[Any]]  # word `w` of the clause at position `p` is planes[w, p]
    narrow_planes: NDArray[np.uint32]  # one plane, for the levels that `kernels.narrowing` has renumbered
    narrow_labels: Int64s
    rows: Family  # a few clauses and a spare, padded with zeros to whole vectors
    starts: Int64s  # where each level's lists begin in `planes`
    chosen: Family  # by label
    branch: Family  # the attributes whose children are still to visit
    free: Family  # the candidates, less those of the children visited
    slack: Int64s  # the capacity left under each limit


class Results(NamedTuple):
    by_size: Int64s
    listed: Family  # no rows when only counting
    cubes: Family  # the open part of the cube in which the search stopped
    totals: Int64s  # indexed by the constants below


LISTED, OPENED, WORK = range(3)


BLOCK = 64 * LANES  # clauses to a block of the subset index: one bit each in a vector


class SubsetIndex(NamedTuple):
    """Clauses laid out for the question "is one of them inside this set?". `kernels.subsets` explains it."""

    words: int
    folded: int  # a signature is the union of this many first words
    commonest: Int64s  # the bits of a signature, those that rule out most first
    shortest: Family  # a few clauses that absorb most
    clauses: Family  # BLOCK a block
    blocks: Family  # [block, signature bit]: the clauses that have the bit
    summary: Family  # [run of BLOCK blocks, signature bit]: the blocks whose clauses all have it


class Pairs(NamedTuple):
    """A table's rows, sorted by label, as the pair scan reads them."""

    planes: Family  # [word * bits + b]: for each row, bit `b` of the codes of that word's attributes
    present: Family  # [word]: for each row, the attributes that can tell it apart; no rows if all can
    partners: Int64s  # for each row, the first row with a later label
    labels: Int64s
    conflicts: NDArray[np.uint8]  # which labels must be told apart; no rows if all that differ


class Spelling(NamedTuple):
    """The bytes of a line of output: the opening, each attribute's token, and the closing over the last separator."""

    tokens: Family  # one row an attribute, then the opening and the closing; padded to whole pairs of words
    lengths: Int64s
    separator: int  # its length
