"""The records that `kernels.boxes` shares with its callers. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.kernels.arguments import Int64s

Float32s = NDArray[np.float32]

FAN = 32  # children to a node, all tested at once
MOST_LEVELS = 8


class Tree(NamedTuple):
    """Points in nested boxes. Child `j` of a level's node `i` is number `FAN * i + j` of the next, or of the points."""

    corners: Float32s  # [node, axis, child]: the least coordinate of the child's points
    starts: Int64s  # the first node of each level, from the root's down


class Queries(NamedTuple):
    bounds: Float32s  # [query, axis]
    axes: Int64s  # those that count
    reach: Float32s  # one number
    most: int  # points wanted for each query


FOUND, TESTED = range(2)  # the totals: pairs written, and nodes tested
