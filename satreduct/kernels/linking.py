"""Makes the links of `kernels.peeling` from packed clauses, merging them through a hash table."""

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, bit, compiled, lowest, row
from satreduct.kernels.link_arguments import END, FIRST, OWNER, WORD, Links

GOLDEN_RATIO = Word(0x9E37_79B9_7F4A_7C15)


@compiled
def link(clauses: Family, slots: NDArray[np.int32], links: Links) -> int:
    """Returns how many links there are. `slots` is a power of two of zeros, and `links` has room for every member."""
    stems, count, first = row(links.stems, 0), 0, 0
    for number in range(len(clauses)):
        end, whole, before = first, NONE, count
        for w in range(clauses.shape[1]):
            left = row(clauses, number)[w]
            while left:
                stems[end] = 64 * w + lowest(left)
                whole += _scattered(stems[end])
                end, left = end + 1, left & left - ONE
        for at in range(first, end if end - first > 1 else first):
            tip_at, record = end - 1 - (at == end - 1), row(links.records, count)
            tip = stems[tip_at]
            record[OWNER], record[WORD] = stems[at], tip >> 6
            record[FIRST], record[END] = first + (at == first), tip_at - (first < at == tip_at - 1)
            row(links.tips, count)[0] = NONE
            key = _scattered(whole - _scattered(tip) + Word(record[OWNER] << 24 | record[WORD]))
            merged = _first_alike(slots, links, count, key)
            row(links.tips, merged)[0] |= bit(tip)
            count += merged == count
        if count > before:  # or else no link needs these members
            first = end
    return count


@compiled
def _scattered(number: int | Word) -> Word:
    product = (Word(number) + ONE) * GOLDEN_RATIO
    product = (product ^ product >> Word(32)) * GOLDEN_RATIO
    return product ^ product >> Word(32)


@compiled
def _first_alike(slots: NDArray[np.int32], links: Links, new: int, key: Word) -> int:
    """The link with the same owner, word and stem as a new one, which is entered if it is the first."""
    while True:
        slot = row(slots, key & Word(len(slots) - 1))
        if not slot[0]:
            slot[0] = new + 1
        if _are_alike(row(links.stems, 0), row(links.records, slot[0] - 1), row(links.records, new)):
            return slot[0] - 1
        key += ONE


@compiled
def _are_alike(stems: Pointer, one: Pointer, other: Pointer) -> bool:
    if one[OWNER] != other[OWNER] or one[WORD] != other[WORD] or one[END] - one[FIRST] != other[END] - other[FIRST]:
        return False
    differences = 0
    for step in range(one[END] - one[FIRST]):
        differences |= stems[one[FIRST] + step] ^ stems[other[FIRST] + step]
    return not differences
