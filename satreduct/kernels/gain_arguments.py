"""The records of `kernels.gains` and `kernels.neighbourhoods`. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Integers
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.nearness import Float32s

Floats = NDArray[np.float64]


class Columns(NamedTuple):
    """A table's distinct rows, sorted by label."""

    codes: Integers
    radices: Int64s  # for each attribute, its number and one more than its highest code
    labels: Int64s
    repeats: Int64s  # the rows of the table that each stands for


class Chance(NamedTuple):
    """What shuffled columns would give, at some numbers of rows called knots."""

    logs: Floats  # n log n, for each number of rows
    positions: Floats  # of each number of rows among the knots
    entropies: Floats  # [attribute, knot]: the mean entropy of so many of its cells


class Orders(NamedTuple):
    attributes: Int64s  # [order, level]
    weights: Floats  # [order, level]
    gains: Floats  # [order, attribute]


class Room(NamedTuple):
    place: Int64s  # indexed by the constants below
    groups: Int64s  # for even and for odd levels, the rows in mixed groups and their groups' numbers
    work: Int64s  # for splitting them
    repeats: Int64s  # of those rows
    runs: Int64s  # where each ends, and whether its group does
    counts: Int64s  # of each code, in a run and in a group
    shares: Floats  # the rows at each knot
    knots: Int64s  # those with a share
    entropy: Floats  # of the decision within the groups, times the rows


ORDER, LEVEL, NEXT, LIVE, RUNS, KNOTS = range(6)


FLOATS = 8  # in a vector; the attributes of the records below are padded to a multiple


class Stretches(NamedTuple):
    """[row, attribute]: a row is alike to one whose places lie outside its stretches by no more than the reach."""

    places: Float32s
    lows: Float32s
    highs: Float32s
    reach: Float32s  # one number, for the sum of the squares
    labels: Int64s
    directed: int  # 1 if a neighbour agrees whenever its label is no higher


class Centres(NamedTuple):
    """One order, and the rows whose neighbourhoods it is tried on."""

    rows: Int64s
    reversed: int  # 1 if a neighbour is a row that is alike to the centre, and not the other way round
    shuffle: Int64s  # of all rows
    order: Int64s
    levels: Int64s  # those that have a weight


class Tallies(NamedTuple):
    """Each has an entry for every attribute, and then another with its cells shuffled."""

    counts: NDArray[np.int32]  # a row for each centre, level, and whether the neighbours agree
    terms: Float32s
