"""The records of `kernels.descents`. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s

# A node is a cube with two more sets: the attributes that its children take, and one of the reducts that it finishes.
FORCED, ALLOWED, BRANCH, REDUCT = range(4)
# What is measured of a node. The last four only hint at the size of its subtree.
FINISHERS, CHILDREN, OPEN, CANDIDATES, LENGTH, NEED, FRAILTY, THREAT = range(8)
FACTS = 8


class Incidence(NamedTuple):
    clauses: Family  # shortest first, and repeated to fill whole vectors of `columns`
    columns: Family  # for each attribute, the clauses that hold it
    searched: Family  # the attributes that are in any clause
    commonest: Int64s  # those attributes, in the order in which children take them


class Nodes(NamedTuple):
    sets: Family  # [node, one of the four above, word]
    facts: NDArray[np.float64]  # [node, fact]


class Lists(NamedTuple):
    """Room for one node."""

    chosen: Int64s
    places: Int64s  # of the words that hold any open clause, and of those that hold any private one
    words: Family  # those words
    spare: Family  # two sets, or two vectors
