"""The record that `kernels.swaps` shares with its caller. This module does not import Numba."""

from typing import NamedTuple

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s


class Swapping(NamedTuple):
    """A cube of the `sat` engine, by variable. Variable 0 hits nothing, and pads a set."""

    hits: Family  # [variable, word]: the open clauses that it hits
    spares: Family  # [variable, word]: the private clauses that it does not hit
    list_ends: Int64s  # the word of `spares` at which each private list ends
    weights: Int64s  # [limit, variable]
    slack: Int64s
    hashes: Family  # of each variable; a set's is their sum
    seen: Family  # a hash table of the reducts so far, with a power of two of slots
    owned: Family  # scratch: three rows of open clauses
    work: Int64s  # one counter
