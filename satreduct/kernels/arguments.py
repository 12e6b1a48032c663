"""The records that callers and kernels share. This module does not import Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family

Int64s = NDArray[np.int64]

LANES = 8  # words to a vector


class Fixed(int):
    """An argument that is compiled in, so that loops over it unroll. Each value costs one compilation."""


def width(words: int) -> int:
    return Fixed(words) if words <= 2 else words


class Spelling(NamedTuple):
    """The bytes of a line of output: the opening, each attribute's token, and the closing over the last separator."""

    tokens: (
        Family  # a row an attribute, or 256 an octet, then the opening and the closing; padded to whole pairs of words
    )
    lengths: Int64s
    separator: int  # its length
    octets: int  # of a set, or 0 where the tokens are those of single attributes
