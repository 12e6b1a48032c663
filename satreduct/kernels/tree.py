"""The records that `kernels.search` shares with its caller. This module does not import Numba."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s

PADDING = 2 * LANES  # places after each list: a vector of half words
NARROW = 32  # attributes to a half word
SPLIT_CHILDREN = 32  # a stopped search gives this many children of a level a cube each, for other workers to take
PAIRING_CHOICES = 256  # open clauses that a search of wide clauses copies out by row
SWEPT_NODES = 2048  # nodes in one sweep
MOST_AT_ONCE = 4096  # reducts that one sweep may list


class Hypergraph(NamedTuple):
    """What the search runs on. Its attributes are numbered densely; cubes and results use the labels."""

    words: int
    first_label: int  # where the labels of the attributes begin in `Stack.labels`
    attributes: int
    longest: int  # attributes of a clause
    clauses: Family  # by plane, shortest first, then a vector of padding
    occupied: Family  # for each vector of clauses, the words in which it has members, modulo 64
    max_size: int
    minimal: int  # 0 where the bounds admit only optimal sets, which are minimal untested
    swept: int  # these two are `tuned.swept_clauses` and `tuned.swept_long_clauses`
    swept_long: int
    weights: Int64s  # one row a limit, one column a label: a set's weights add up to at most the capacity
    capacities: Int64s


class Stack(NamedTuple):
    """The search's memory. From `levels` on, each has one row a level."""

    planes: NDArray[np.unsignedinteger[Any]]  # word `w` of the clause at place `p` is planes[w, p]; then a spare plane
    halves: NDArray[np.uint32]  # one plane, for the levels that are narrowed to half words
    labels: Int64s  # for attributes that are numbered in `w` words, they begin at `64 * w`
    rows: Family  # scratch: a few clauses and a spare, padded to whole vectors
    queue: NDArray[np.uint32]  # of `kernels.sweep`
    levels: Int64s  # indexed by the constants below
    chosen: Family  # by label; kept up only in a listing
    branch: Family  # the attributes whose children are still to visit
    free: Family  # the candidates, less those of the children visited
    taken: Family  # what the latest child added
    slack: Int64s  # the capacity left under each limit


# Where a level's lists begin and end, its words (0 for half words), its children left, and its chosen set's size.
START, TOP, WIDTH, CHILDREN, SIZE = range(5)


class Results(NamedTuple):
    by_size: Int64s
    listed: Family  # no rows when only counting
    cubes: Family  # the open part of the cube in which the search stopped
    totals: Int64s  # indexed by the constants below

    @classmethod
    def empty(cls, words: int, listed: int, cubes: int) -> Results:
        return cls(
            np.zeros(64 * words + 2, np.int64),
            np.empty((listed, words), np.uint64),
            np.empty((cubes, 2, words), np.uint64),
            np.zeros(WANTED + 1, np.int64),
        )


LISTED, OPENED, WORK, WANTED = range(4)  # the last is the places that a cube needs, if the stack has too few
