"""The records that `kernels.swaps` shares with its caller. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s

TWICE, THRICE, SHARED = range(3)  # the rows of `Swapping.counts`
REDUCTS, BLOCKS, WORK = range(3)  # the places of `Reached.totals`


class Swapping(NamedTuple):
    """A cube of the `sat` engine. Its sets leave out the forced attributes."""

    clauses: Family  # the open ones, shortest first
    hits: Family  # [attribute, word]: the open clauses that it hits
    spares: Family  # [attribute, word]: the private clauses that it does not hit
    list_ends: Int64s  # the word of `spares` at which each private list ends
    max_size: int
    weights: Int64s  # [limit, attribute]
    slack: Int64s
    hashes: Family  # of each attribute; a set's is their sum
    members: Int64s  # scratch: the attributes of a reduct
    choices: Family  # scratch: for each of them, those that could stand in for it
    counts: Family  # scratch: the open clauses that a reduct hits twice, and three times, and that a stem hits twice


class Reached(NamedTuple):
    reducts: Family
    is_blocked: NDArray[np.uint8]  # for each reduct
    blocks: Family  # sets for the solver to rule out with their supersets
    slots: NDArray[np.int32]  # a hash table of the reducts' rows, counted from 1; its length is a power of two
    stems: Family  # as long: the hash of the latest stem that fell on each place
    totals: Int64s
