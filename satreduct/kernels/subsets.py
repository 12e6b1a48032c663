"""Absorption: which sets contain a clause of an index? And the pair scan, which asks that of every pair of rows.

A clause can be inside a set only if its 64-bit signature avoids every bit that the set's signature lacks.
The index stores signatures by column, so one vector operation for each lacking bit rules out a block of
clauses at once. Similar clauses share a block, and the same test on the bits common to each block rules
out most blocks unread. What is left is confirmed on the clause itself.

The scan first turns the question round. For a block of right rows, it tabulates which of them lie below each grade of
each attribute. Two entries then give the rows that an attribute surely tells from a left row, one bit each, and a few
operations the rows whose clause holds a known one. Only the pairs that pass this screen have their clause worked out.
"""

from typing import Any

from satreduct.base.sets import Family
from satreduct.kernels.absorbing import (
    BLOCK,
    ENTRY,
    GRADES,
    LABEL,
    UNGRADED,
    BitPlanes,
    Grades,
    Pairing,
    Screen,
    SubsetIndex,
)
from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    Word,
    bit,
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
LEAST_SCREENING = 40  # clauses
EVERY_LANE = Word((1 << LANES) - 1)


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
    screen: Screen,
    ours: BitPlanes,
    theirs: BitPlanes,
    grades: Grades,
    pairing: Pairing,
    first: int,
    last: int,
    scratch: Family,
    below: Family,
    kept: Family,
) -> int:
    """As `sift`, for the clauses of the steps `first` to `last`."""
    count, passed = 0, row(scratch, 4)
    for block in range(len(pairing.before) - 1):
        start, end = max(first, pairing.before[block]), min(last, pairing.before[block + 1])
        rights = min(BLOCK, pairing.rights.shape[1] - BLOCK * block)
        if start < end:
            _tabulate(screen, grades, BLOCK * block, rights, below)
        for left in range(start - pairing.before[block], end - pairing.before[block]):
            if not _past_screen(screen, row(grades.windows, left), below, passed):
                continue
            for word in range(max(0, pairing.partners[left] - BLOCK * block) >> 6, rights + 63 >> 6):
                waiting = passed[word]
                while waiting:
                    lane = lowest(waiting) & -LANES
                    right, lanes = BLOCK * block + 64 * word + lane, waiting >> Word(lane) & EVERY_LANE
                    waiting &= ~(EVERY_LANE << Word(lane))
                    if right < pairing.rights.shape[1]:
                        count = _sift_lanes(index, ours, left, theirs, right, lanes, pairing, scratch, kept, count)
    return count


@compiled
def _tabulate(screen: Screen, grades: Grades, first: int, rights: int, below: Family) -> None:
    """For each attribute and grade, a bit for each of a block's rows that has a lower one."""
    for attribute in screen.attributes:
        table, cells = row(below, attribute), row(grades.rights, attribute)
        for grade in range(GRADES + 1):
            store(table, LANES * grade, spread(NONE))
        for at in range(rights):
            if cells[first + at] != UNGRADED:
                table[LANES * (cells[first + at] + 1) + (at >> 6)] |= bit(at)
        for grade in range(1, GRADES + 1):
            store(table, LANES * grade, load(table, LANES * grade) | load(table, LANES * (grade - 1)))


@compiled
def _past_screen(screen: Screen, windows: Pointer, below: Family, passed: Pointer) -> bool:
    """Write a bit for each of the block's rows whose clause with a left row may hold none of the screen's. Any?"""
    told, members, starts = row(below, len(below) - 1), row(screen.members, 0), row(screen.starts, 0)
    for attribute in screen.attributes:
        table, first, after = row(below, attribute), windows[2 * attribute], windows[2 * attribute + 1]
        above = load(table, LANES * after) ^ load(table, LANES * GRADES)
        store(told, LANES * attribute, load(table, LANES * first) | above)
    absorbed = spread(NONE)
    for clause in range(len(screen.starts) - 1):
        holding = spread(ALL)
        for at in range(starts[clause], starts[clause + 1]):
            holding = holding & load(told, LANES * members[at])
        absorbed = absorbed | holding
        if clause & 3 == 3:
            open_words = flagged(equal(absorbed, ALL)) ^ EVERY_LANE
            if not open_words:
                return False
            if clause > LEAST_SCREENING and not open_words & open_words - ONE:
                break  # the few rows left cost less than the other clauses would
    store(passed, 0, absorbed ^ ALL)
    return True


@compiled
def _sift_lanes(
    index: SubsetIndex,
    ours: BitPlanes,
    left: int,
    theirs: BitPlanes,
    right: int,
    lanes: Word,
    pairing: Pairing,
    scratch: Family,
    kept: Family,
    count: int,
) -> int:
    """Sift the clauses of a left row with some of the right rows in one vector. Returns the new count."""
    differences, bits = row(scratch, 2), len(theirs.codes) // index.words
    for w in range(index.words):
        if len(ours.lasts):
            differ = _outside_windows(ours, left, theirs, right, w * bits, bits)
        else:
            differ = _unequal(ours, left, theirs, right, w * bits, bits)
        if len(ours.present):
            differ = differ & load(row(theirs.present, w), right) & row(ours.present, w)[left]
        store(differences, w * LANES, differ)
    lanes &= _past_shortest(index, differences)
    while lanes:
        lane = lowest(lanes)
        lanes &= lanes - ONE
        if not pairing.partners[left] <= right + lane < pairing.rights.shape[1]:
            continue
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
    absorbed = spread(NONE)
    for group in range(0, len(index.shortest), 4):
        for at in range(group, group + 4):
            outside = spread(NONE)
            for w in range(index.words):
                outside = outside | ((load(differences, w * LANES) ^ ALL) & row(index.shortest, at)[w])
            absorbed = absorbed | equal(outside, NONE)
        if flagged(absorbed) == EVERY_LANE:
            break
    return flagged(absorbed) ^ EVERY_LANE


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
