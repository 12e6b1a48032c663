"""Joins tokens into text, sixteen bytes at a store."""

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import compiled, copy_pair, row


@compiled
def join(sequence: NDArray[np.int32], tokens: Family, starts: Int64s, lengths: Int64s, out: NDArray[np.uint8]) -> int:
    """Each token starts at a word of `tokens`. Returns the length of the text. May spoil 16 bytes after it."""
    text, end = row(out, 0), 0
    for at in range(len(sequence)):
        token = row(sequence, at)[0]
        words, length = row(tokens, row(starts, token)[0]), row(lengths, token)[0]
        copy_pair(text, end, words, 0)
        for done in range(16, length, 16):
            copy_pair(text, end + done, words, done >> 3)
        end += length
    return end
