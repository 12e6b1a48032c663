"""Absorption: which sets contain a clause of an index? And the pair scan, which asks that of every pair of rows.

A clause can be inside a set only if its 64-bit signature avoids every bit that the set's signature lacks.
The index stores signatures by column, so one vector operation for each lacking bit rules out a block of
clauses at once. Similar clauses share a block, and the same test on the bits common to each block rules
out most blocks unread. What is left is confirmed on the clause itself.
"""

from typing import Any

from satreduct.base.sets import Family
from satreduct.kernels.absorbing import BLOCK, ENTRY, LABEL, BitPlanes, Pairing, SubsetIndex
from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    Word,
    common,
    compiled,
    equal,
    flagged,
    load,
    lowest,
    row,
    spread,
    store,
)

COLUMNS_A_TEST = 8


@compiled
def sift(index: SubsetIndex, family: Family, scratch: Family, kept: Family) -> int:
    """Copy to `kept` the sets that contain no clause of the index. Returns how many."""
    count = 0
    for at in range(len(family)):
        for w in range(index.words):
            row(kept, count)[w] = row(family, at)[w]
        count += not _absorbed(index, row(kept, count), scratch)
    return count


@compiled
def scan(
    index: SubsetIndex,
    ours: BitPlanes,
    theirs: BitPlanes,
    pairing: Pairing,
    first: int,
    last: int,
    scratch: Family,
    kept: Family,
) -> int:
    """As `sift`, for the clauses of the left rows `first` to `last` with their partners."""
    count, rights, bits = 0, pairing.rights.shape[1], len(theirs.codes) // index.words
    differences = row(scratch, 2)
    for left in range(first, last):
        for right in range(pairing.partners[left], rights, LANES):
            for w in range(index.words):
                if len(ours.lasts):
                    differ = _outside_windows(ours, left, theirs, right, w * bits, bits)
                else:
                    differ = _unequal(ours, left, theirs, right, w * bits, bits)
                if len(ours.present):
                    differ = differ & load(row(theirs.present, w), right) & row(ours.present, w)[left]
                store(differences, w * LANES, differ)
            open_lanes = _past_shortest(index, differences)
            while open_lanes:
                lane = lowest(open_lanes)
                open_lanes &= open_lanes - ONE
                if right + lane >= rights:
                    break
                if len(pairing.excused) and _excused(pairing, left, right + lane):
                    continue
                clause, anything = row(kept, count), NONE
                for w in range(index.words):
                    clause[w] = differences[w * LANES + lane]
                    anything |= clause[w]
                count += anything != NONE and not _absorbed(index, clause, scratch)
    return count


@compiled
def _unequal(ours: BitPlanes, left: int, theirs: BitPlanes, right: int, lowest_plane: int, bits: int) -> Any:
    differ = spread(NONE)
    for plane in range(lowest_plane, lowest_plane + bits):
        differ = differ | (load(row(theirs.codes, plane), right) ^ row(ours.codes, plane)[left])
    return differ


@compiled
def _outside_windows(ours: BitPlanes, left: int, theirs: BitPlanes, right: int, lowest_plane: int, bits: int) -> Any:
    """Adding a complement subtracts, so the carry out of the highest bit compares a word's attributes all at once."""
    from_first, past_last = spread(ALL), spread(NONE)
    for plane in range(lowest_plane, lowest_plane + bits):
        codes = load(row(theirs.codes, plane), right)
        first, last = row(ours.codes, plane)[left], row(ours.lasts, plane)[left]
        from_first = (codes & first) | (from_first & (codes | first))
        past_last = (codes & last) | (past_last & (codes | last))
    return (from_first ^ ALL) | past_last


@compiled
def _excused(pairing: Pairing, left: int, right: int) -> bool:
    by_left = row(pairing.excused, row(pairing.lefts, ENTRY)[left])[row(pairing.rights, LABEL)[right]]
    by_right = row(pairing.excused, row(pairing.rights, ENTRY)[right])[row(pairing.lefts, LABEL)[left]]
    return bool(by_left & by_right)


@compiled
def _past_shortest(index: SubsetIndex, differences: Pointer) -> Word:
    """A bit for each lane that none of the shortest clauses absorbs."""
    absorbed, every_lane = spread(NONE), Word((1 << LANES) - 1)
    for group in range(0, len(index.shortest), 4):
        for at in range(group, group + 4):
            outside = spread(NONE)
            for w in range(index.words):
                outside = outside | ((load(differences, w * LANES) ^ ALL) & row(index.shortest, at)[w])
            absorbed = absorbed | equal(outside, NONE)
        if flagged(absorbed) == every_lane:
            break
    return flagged(absorbed) ^ every_lane


@compiled
def _absorbed(index: SubsetIndex, clause: Pointer, scratch: Family) -> bool:
    signature = NONE
    for w in range(index.folded):
        signature |= clause[w]
    blocks, members, lacking, count = row(scratch, 0), row(scratch, 1), row(scratch, 3), 0
    for position in index.commonest:
        lacking[count] = LANES * position
        count += int(~signature >> Word(position) & ONE)
    for at in range(count, count + COLUMNS_A_TEST):
        lacking[at] = lacking[0]
    for run in range(len(index.summary)):
        if not _avoiding(row(index.summary, run), lacking, count, blocks):
            continue
        for word in range(LANES):
            left = blocks[word]
            while left:
                block = run * BLOCK + 64 * word + lowest(left)
                left &= left - ONE
                if block >= len(index.blocks):
                    return False
                if _avoiding(row(index.blocks, block), lacking, count, members) and _confirm(
                    index, block, members, clause
                ):
                    return True
    return False


@compiled
def _avoiding(columns: Pointer, lacking: Pointer, count: int, out: Pointer) -> bool:
    """Write a bit for each entry that is in none of the `lacking` columns. Is there any?"""
    ruled_out = spread(NONE)
    for first in range(0, count, COLUMNS_A_TEST):
        for at in range(COLUMNS_A_TEST):
            ruled_out = ruled_out | load(columns, int(lacking[first + at]))
        if common(ruled_out) == ALL:
            return False
    store(out, 0, ruled_out ^ ALL)
    return True


@compiled
def _confirm(index: SubsetIndex, block: int, members: Pointer, clause: Pointer) -> bool:
    for word in range(LANES):
        left = members[word]
        while left:
            member = row(index.clauses, block * BLOCK + 64 * word + lowest(left))
            left &= left - ONE
            w = 0
            while w < index.words and member[w] & ~clause[w] == NONE:
                w += 1
            if w == index.words:
                return True
    return False
