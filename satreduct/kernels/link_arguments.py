"""The records that the kernels of peeling share with their caller. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s


class Links(NamedTuple):
    """Clauses as each of their attributes sees them.

    A clause is its owner, a tip, which is the highest of the others, and a stem, which is the rest. One link stands for
    all clauses with the same owner and stem whose tips lie in one word. So in a graph it is a word of neighbours.
    """

    records: NDArray[np.int32]  # a row a link, indexed by the constants below
    tips: Family  # one word a link
    stems: NDArray[np.int32]  # the members of some clauses. A stem is a range of them, less any owner within it.


OWNER, WORD, FIRST, END = range(4)


class Linked(NamedTuple):
    """What peeling runs on."""

    links: Links  # by owner, and then by lead, which is the first member of the stem
    starts: Int64s  # of each owner's
    skips: NDArray[np.int32]  # for each link, the next with another lead
    present: Family  # the attributes of all clauses
    units: Family  # those that are a clause alone, and so have no link
    max_size: int
    handed: int  # a node with so few free attributes is left for another engine
    looks: int  # links looked at to choose a pivot


class Nodes(NamedTuple):
    """Peeling's stack, with a row a node. What is neither forced nor free is barred."""

    forced: Family
    free: Family
    unsafe: Family  # forced, and not yet sure of a private clause
