"""Spells sets as lines of text, sixteen bytes at a store.

A wrongly guessed branch costs more than the copying. So sets that are not sparse are spelled an octet at a time, empty
or not, from the ready text of each of its values, and short tokens are copied as if they were of a usual length.
"""

import numpy as np

from satreduct.base.sets import Family, Integers
from satreduct.kernels.arguments import Spelling
from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, compiled, copy_pair, lowest, row


@compiled
def spell(family: Family, spelling: Spelling, usual: int, out: Integers) -> int:
    """Returns the length of the text. May spoil as many bytes after it as a row of the tokens has."""
    if spelling.tokens.shape[1] == 2:
        return _spell(family, spelling, 16, True, out)
    if spelling.tokens.shape[1] == 4:
        return _spell(family, spelling, 32, True, out)
    return _spell(family, spelling, usual, False, out)


@compiled
def _spell(family: Family, spelling: Spelling, usual: int, all_fit: bool, out: Integers) -> int:
    """It is compiled in three times, so that the loops vanish where all tokens are short."""
    text, end, closing = row(out, 0), 0, len(spelling.lengths) - 1
    for at in range(len(family)):
        words, bits = row(family, at), NONE
        start = end = _append(spelling, closing - 1, 0, False, text, end)
        for octet in range(spelling.octets):
            bits = bits >> Word(8) if octet & 7 else words[octet >> 3]
            end = _append(spelling, int(256 * octet + np.int64(bits & Word(255))), usual, all_fit, text, end)
        for w in range(0 if spelling.octets else family.shape[1]):
            left = words[w]
            while left:
                end = _append(spelling, 64 * w + lowest(left), usual, all_fit, text, end)
                left &= left - ONE
        end = _append(spelling, closing, 0, False, text, max(start, end - spelling.separator))
    return end


@compiled
def _append(spelling: Spelling, token: int, usual: int, all_fit: bool, text: Pointer, end: int) -> int:
    words, length, done = row(spelling.tokens, token), row(spelling.lengths, token)[0], 16
    copy_pair(text, end, words, 0)
    while done < (usual if all_fit else max(length, usual)):
        copy_pair(text, end + done, words, done >> 3)
        done += 16
    return end + length
