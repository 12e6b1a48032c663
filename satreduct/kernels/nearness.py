"""The records of `kernels.boxes`, `kernels.bitmaps` and `kernels.knapsacks`. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s

Bytes = NDArray[np.uint8]
Float32s = NDArray[np.float32]
Int32s = NDArray[np.int32]

FAN = 32  # children to a node, all tested at once
MOST_LEVELS = 8


class BoxTree(NamedTuple):
    """Points in nested boxes. Child `j` of a level's node `i` is number `FAN * i + j` of the next, or of the points."""

    corners: Float32s  # [node, axis, child]: the least coordinate of the child's points
    starts: Int64s  # the first node of each level, from the root's down


class Queries(NamedTuple):
    bounds: Float32s  # [query, axis]
    axes: Int64s  # those that count
    reach: Float32s  # one number
    most: int  # points wanted for each query


FOUND, TESTED, LOST = range(3)  # the totals: pairs written; nodes tested, or work done; weight taken

BLOCK_POINTS = 64 * LANES


class BucketSets(NamedTuple):
    """For each bucket of each attribute, the points that a query in it may find. From `buckets` on, a row a point."""

    points: Family  # [block, set and word]
    blocks: Family  # [64 blocks, set]: those that hold a point of the set
    starts: Int64s  # each attribute's first set
    buckets: Bytes
    places: Float32s
    lows: Float32s  # of its stretches, when it is the query
    highs: Float32s


class Askers(NamedTuple):
    """Points as queries. Each seeks among those from its first up to its last."""

    points: Int64s
    firsts: Int64s
    lasts: Int64s
    attributes: Int64s  # those that count
    reach: Float32s  # one number
    most: int  # points wanted for each query


class Losses(NamedTuple):
    rows: Int64s  # of the points
    weights: Int64s  # of the rows, or 0 once one is known to have a rival
    allowed: int


class Scratch(NamedTuple):
    sets: Int64s  # one for each attribute that counts
    words: Family  # one vector


class Knapsacks(NamedTuple):
    """A set suffices when, for every pair, its attributes' terms add up past the limit."""

    by_attribute: Int32s  # [attribute, pair]
    by_pair: Int32s  # the same, turned over
    inside: int  # a sum up to this is surely within the limit
    outside: int  # and one above this surely past it
    max_size: int


class Descent(NamedTuple):
    """The memory of the search over knapsacks. A level's set is the attributes on the path to it."""

    entries: Int64s  # [pair, sum or largest term; entry], level after level
    starts: Int64s  # of each level's entries
    failing: Int64s  # two lines of scratch
    path: Int64s
    free: Int32s  # [level, attribute]: the candidates, less the children visited
    children: Int32s  # [level]
    waiting: Int64s  # how many of each level's children are still to visit


LISTED, WORK, BASE, DEPTH = range(4)  # its totals
