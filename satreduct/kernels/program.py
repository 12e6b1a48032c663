"""The records that the kernels for a cheapest hitting set share with their caller. It does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family, Flags
from satreduct.kernels.arguments import Int64s

Numbers = NDArray[np.uint32]
Int32s = NDArray[np.int32]
Floats = NDArray[np.float64]

FREE, TAKEN, BARRED = range(3)  # the states of an attribute
SEARCHING, FINISHED, OUT_OF_ROOM = range(3)  # and of the branching

# The columns of `Tree.levels`.
OFFSET, STRIDE, ROWS, COLUMNS = range(4)  # where its tableau lies, and its shape; with no rows it has none yet
OPEN, FIXED, CONSTRAINTS = range(4, 7)  # how much it has of `Tree.open`, of `Tree.fixed` and of the constraints
PAID, BOUND = range(7, 9)  # the cost of what it has taken, and one that nothing below it undercuts
PIVOTS, ROUNDS = range(9, 11)  # of the simplex method and of cuts, at its present node
BRANCH = 11  # the attribute that the next level takes
NEW = -1  # in `ROUNDS`, for a node that is yet to be simplified

# The rows of `Tree.reals`, which have a place for each attribute.
VALUE = 0  # in the fractional solution
REDUCED = 1  # its cost, less the multipliers of its constraints
PULL = 2  # its open clauses, of which the short ones count for more
SLACK = 3  # the surplus of each source of a cut
UNCUT = 4  # one number: the fractional cost before the latest cuts

# The rows of `Tree.counts`, likewise.
PLACE = 0  # its row in the tableau, or the negative of its column
WORTH = 1  # what it would cost to hit its open clauses without it
SUM = 2  # its factor in a cut that is being made
ORDER, RANK = 3, 4  # the fractional attributes, those nearest a half first; and each attribute's place among them
SOURCE = 5  # the constraints that cuts are made from

# The places of `totals`: of both records, of `Tree`, and of `Walk`.
WORK, UPPER = range(2)
DEPTH, NODES, CREDIT = range(2, 5)
CHOSEN, UNHIT, STEPS, SPENT = range(2, 6)


class Lists(NamedTuple):
    """List `i` is `members[starts[i] : starts[i + 1]]`."""

    starts: Int64s
    members: Numbers


class Program(NamedTuple):
    """Constraints that each ask a sum of multiples of attributes to reach a need: clauses, then quotas, then cuts.

    The attributes are numbered from the cheapest up, and a clause lists them in order.
    """

    costs: Int64s
    starts: Int64s
    members: Numbers
    factors: Int32s
    needs: Int64s
    clauses: int
    quotas: int
    neighbours: Family  # of each attribute, those that make a clause of two with it; it may have no rows


class Tree(NamedTuple):
    """The path from the root to the present node. A variable is an attribute, or past those a constraint's surplus."""

    levels: Int64s
    cells: Floats  # the levels' tableaus, end to end
    basic: Int32s  # [level, row]: its variable
    nonbasic: Int32s  # [level, column]: its variable
    lengths: Floats  # of the rows that are being pivoted on, or 0 where that is not known
    open: Numbers  # the clauses; those that a level has not hit come first
    surplus: Floats  # of each open clause
    fixed: Numbers  # the attributes that are not free, in the order of fixing
    states: NDArray[np.uint8]
    reals: Floats
    counts: Int64s
    parities: Family  # scratch for cuts
    best: Flags  # the attributes of the last set that lowered `totals[UPPER]`
    totals: Int64s


class Walk(NamedTuple):
    """The state of the local search."""

    chosen: Numbers  # the first `totals[CHOSEN]` are the present set
    scores: Int64s  # of each attribute, the weight of the clauses that it alone hits, or that it would be first to hit
    moved: Int64s  # the step at which it last came or went
    unhit: Numbers  # the first `totals[UNHIT]` are the clauses that the set misses
    clauses: Int64s  # [clause, field]
    best: Flags  # the attributes of the last set that lowered `totals[UPPER]`
    totals: Int64s


WEIGHT, HITS, HITTERS, UNHIT_AT = range(4)  # of a clause; `HITTERS` is their exclusive or, which names a lone one
