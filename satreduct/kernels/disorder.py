"""The records that `kernels.partitions` shares with its callers. This module does not import Numba."""

from enum import IntEnum


class Disorder(IntEnum):
    """What a group of rows that agree on some attributes takes off their quality. Splitting a group never adds to it."""

    MIXED_ROWS = 0  # all its rows, if it has two decisions
    WIDENED_ROWS = 1  # the rows that have fewer possible decisions under all attributes than it has
    MIXED_PAIRS = 2  # its pairs with different decisions
    PAIRS = 3  # all its pairs
    ENTROPY = 4  # of its decisions, in bits, times its rows
    GINI = 5  # the impurity of its decisions, times its rows
    MINORITY = 6  # the rows that do not have its commonest decision
