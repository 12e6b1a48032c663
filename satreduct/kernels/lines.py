"""Spells sets as lines of text, sixteen bytes at a store."""

from satreduct.base.sets import Family, Integers
from satreduct.kernels.arguments import Spelling
from satreduct.kernels.lanes import ONE, Pointer, compiled, copy_pair, lowest, row


@compiled
def spell(family: Family, spelling: Spelling, out: Integers) -> int:
    """Returns the length of the text. May spoil 16 bytes after it."""
    text, end, closing = row(out, 0), 0, len(spelling.lengths) - 1
    for at in range(len(family)):
        start = end = _append(spelling, closing - 1, text, end)
        for w in range(family.shape[1]):
            left = row(family, at)[w]
            while left:
                end = _append(spelling, 64 * w + lowest(left), text, end)
                left &= left - ONE
        end = _append(spelling, closing, text, max(start, end - spelling.separator))
    return end


@compiled
def _append(spelling: Spelling, token: int, text: Pointer, end: int) -> int:
    length = row(spelling.lengths, token)[0]
    copy_pair(text, end, row(spelling.tokens, token), 0)
    for done in range(16, length, 16):
        copy_pair(text, end + done, row(spelling.tokens, token), done >> 3)
    return end + length
