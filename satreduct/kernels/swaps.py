"""The reducts that can be reached from some known ones by swapping one attribute at a time, and clauses to block them.

A reduct less one member is a stem. The attributes that can complete it are those in every clause that it misses. Each
gives a reduct too unless another member, or a forced attribute, has lost its last private clause. All those reducts
lead back to the same stem, so stems are remembered by a hash. A collision only leaves a reduct for the solver to find.

A stem is closed if every attribute of its shortest missed clause completes it, or if the size bound allows only one
more. Then no other wanted reduct holds it, so one short clause, "not all of the stem", blocks the whole group.
"""

import numpy as np

from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, bit, compiled, lowest, popcount, row
from satreduct.kernels.swapping import BLOCKS, REDUCTS, SHARED, THRICE, TWICE, WORK, Reached, Swapping


@compiled
def reach(cube: Swapping, reached: Reached, first: int, budget: int) -> int:
    """Go on from the reducts from row `first`. Returns 1 if none is left to try, and 0 if room or budget ran out."""
    words, totals = reached.reducts.shape[1], row(reached.totals, 0)
    for number in range(first, totals[REDUCTS]):
        reduct = row(reached.reducts, number)
        _slot(reached, reduct, _hash(cube, _unpack(cube, reduct)))[0] = number + 1
    number = first
    while number < totals[REDUCTS]:
        if totals[WORK] > budget or totals[BLOCKS] == len(reached.blocks):
            return 0
        reduct = row(reached.reducts, number)
        size = _unpack(cube, reduct)
        totals[WORK] += size * (50 + 4 * cube.hits.shape[1] + 4 * words)
        closed = _find_choices(cube, size)
        if row(reached.is_blocked, number)[0]:
            closed = -1
        else:
            block = row(reached.blocks, totals[BLOCKS])
            totals[BLOCKS] += 1
            for w in range(words):
                block[w] = reduct[w]
            if closed >= 0:
                _flip(block, row(cube.members, closed)[0])
        total = _hash(cube, size)
        for place in range(size):
            stem = total - row(cube.hashes, row(cube.members, place)[0])[0]
            is_due = _is_new(reached, row(cube.choices, place), stem) or place == closed
            if is_due and not _complete(cube, reached, reduct, size, place, stem, place == closed):
                return 0
        number += 1
    return 1


@compiled
def _find_choices(cube: Swapping, size: int) -> int:
    """Fill in `counts` and `choices`. Returns the place of the member with the largest closed stem, or -1."""
    members, twice = row(cube.members, 0), row(cube.counts, TWICE)
    for w in range(cube.hits.shape[1]):
        one = two = three = NONE
        for place in range(size):
            hits = row(cube.hits, members[place])[w]
            one, two, three = one | hits, two | one & hits, three | two & hits
        twice[w], row(cube.counts, THRICE)[w] = two, three
    closed, most = -1, -1
    for place in range(size):
        member, hit, start = members[place], row(cube.hits, members[place]), 0
        while not hit[start] & ~twice[start]:
            start += 1
        shortest = row(cube.clauses, 64 * start + lowest(hit[start] & ~twice[start]))
        count, dropped = 0, NONE
        for w in range(cube.clauses.shape[1]):
            common = others = shortest[w] & ~(bit(member) if w == member >> 6 else NONE)
            block = start
            while common and block < cube.hits.shape[1]:
                private = hit[block] & ~twice[block]
                while private:
                    common &= row(cube.clauses, 64 * block + lowest(private))[w]
                    private &= private - ONE
                block += 1
            row(cube.choices, place)[w] = common
            count, dropped = count + popcount(common), dropped | common ^ others
        if count > most and (not dropped or size == cube.max_size):
            closed, most = place, count
    return closed


@compiled
def _is_new(reached: Reached, choices: Pointer, stem: Word) -> bool:
    """Whether a stem has choices and has not been tried, which it is about to be."""
    found = NONE
    for w in range(reached.reducts.shape[1]):
        found |= choices[w]
    if not found:
        return False
    latest = row(reached.stems, np.int64(stem >> Word(32)) & len(reached.stems) - 1)
    before, latest[0] = latest[0], stem | ONE
    return bool(before != latest[0])


@compiled
def _complete(
    cube: Swapping, reached: Reached, reduct: Pointer, size: int, place: int, stem: Word, is_blocked: bool
) -> bool:
    """Add the reducts that have another member at one place. Returns whether there was room."""
    members, choices, totals = row(cube.members, 0), row(cube.choices, place), row(reached.totals, 0)
    member, words = members[place], reached.reducts.shape[1]
    for w in range(cube.hits.shape[1]):
        twice = row(cube.counts, TWICE)[w] & ~row(cube.hits, member)[w]
        row(cube.counts, SHARED)[w] = twice | row(cube.counts, THRICE)[w]
    for w in range(words):
        left = choices[w]
        while left:
            if totals[REDUCTS] == len(reached.reducts):
                return False
            members[place], left = 64 * w + lowest(left), left & left - ONE
            swapped = row(reached.reducts, totals[REDUCTS])
            for other in range(words):
                swapped[other] = reduct[other]
            _flip(swapped, member)
            _flip(swapped, members[place])
            slot = _slot(reached, swapped, stem + row(cube.hashes, members[place])[0])
            totals[WORK] += 30 + 2 * words
            if not slot[0]:
                totals[WORK] += size * (2 + len(cube.list_ends))
                if _is_reduct(cube, size, place):
                    slot[0] = totals[REDUCTS] = totals[REDUCTS] + 1
            if slot[0] and is_blocked:
                row(reached.is_blocked, np.int64(slot[0]) - 1)[0] = 1
    members[place] = member
    return True


@compiled
def _is_reduct(cube: Swapping, size: int, newest: int) -> bool:
    """Whether a stem and the member that completes it leave each attribute a private clause, within the limits."""
    members, shared = row(cube.members, 0), row(cube.counts, SHARED)
    taken = row(cube.hits, members[newest])
    for place in range(size):
        kept, w = Word(place == newest), 0
        while not kept and w < cube.hits.shape[1]:
            kept, w = row(cube.hits, members[place])[w] & ~shared[w] & ~taken[w], w + 1
        if not kept:
            return False
    end = 0
    for number in range(len(cube.list_ends)):
        kept, w, end = NONE, end, cube.list_ends[number]
        while not kept and w < end:
            kept = ~NONE
            for place in range(size):
                kept &= row(cube.spares, members[place])[w]
            w += 1
        if not kept:
            return False
    for limit in range(len(cube.slack)):
        weight = 0
        for place in range(size):
            weight += row(cube.weights, limit)[members[place]]
        if weight > cube.slack[limit]:
            return False
    return True


@compiled
def _unpack(cube: Swapping, reduct: Pointer) -> int:
    """Fill in `members`, and return their number."""
    size = 0
    for w in range(cube.clauses.shape[1]):
        left = reduct[w]
        while left:
            row(cube.members, size)[0] = 64 * w + lowest(left)
            size, left = size + 1, left & left - ONE
    return size


@compiled
def _hash(cube: Swapping, size: int) -> Word:
    total = NONE
    for place in range(size):
        total += row(cube.hashes, row(cube.members, place)[0])[0]
    return total


@compiled
def _slot(reached: Reached, reduct: Pointer, total: Word) -> Pointer:
    """The one that names a reduct, or else the empty one that would."""
    at = np.int64(total >> Word(32))
    while True:
        slot = row(reached.slots, at & len(reached.slots) - 1)
        if not slot[0]:
            return slot
        named, differing = row(reached.reducts, np.int64(slot[0]) - 1), NONE
        for w in range(reached.reducts.shape[1]):
            differing |= named[w] ^ reduct[w]
        if not differing:
            return slot
        at += 1


@compiled
def _flip(words: Pointer, attribute: int) -> None:
    words[attribute >> 6] ^= bit(attribute)
