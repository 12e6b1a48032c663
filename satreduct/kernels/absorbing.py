"""The records that `kernels.subsets` shares with its callers. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s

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


class BitPlanes(NamedTuple):
    """Rows as the pair scan reads them. Plane `word * bits + b` has bit `b` of the codes of that word's attributes."""

    codes: Family  # [plane, row]. For a left row with windows, the complements of their first codes.
    lasts: Family  # the complements of the windows' last codes; no planes where there are no windows
    present: Family  # [word, row]: the attributes that can tell the row apart; no words if all can


class Pairing(NamedTuple):
    """Which left rows meet which right rows in the pair scan."""

    partners: Int64s  # for each left row, the first right row that it meets; it meets all that follow
    before: Int64s  # a step of the scan is one left row with one block of right rows: the steps before each block
    lefts: Int64s  # [LABEL or ENTRY, row]
    rights: Int64s
    excused: NDArray[np.uint8]  # [entry, label]: such a row does not ask about this label; no entries if all ask


LABEL, ENTRY = range(2)


class Grades(NamedTuple):
    """Codes, coarsened. A right row whose grade is outside a left row's window is surely told from it."""

    windows: NDArray[np.uint8]  # [left row, 2 * attribute]: the first grade, and next to it the one after the last
    rights: NDArray[np.uint8]  # [attribute, right row]


GRADES, UNGRADED = 63, 255  # the second is for a cell that matches anything


class Screen(NamedTuple):
    """A few clauses that absorb nearly every pair's."""

    attributes: Int64s  # those that occur
    members: Int64s  # clause after clause
    starts: Int64s
