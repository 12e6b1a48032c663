"""The reducts that can be reached from some known ones by swapping one attribute at a time.

A variable can stand in for a member of a reduct if it hits all of that member's private clauses. The result is a reduct
too unless another member, or a forced attribute, has lost its last private clause.

Reducts are told apart by a hash. A collision only leaves one of them for the solver to find.
"""

import numpy as np

from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import ALL, NONE, Pointer, Word, compiled, row
from satreduct.kernels.swapping import Swapping

SHARED, NEEDED, TRIAL = range(3)  # the rows of `Swapping.owned`


@compiled
def reach(cube: Swapping, reducts: Int64s, count: int, budget: int) -> int:
    """Add rows to the first `count` until none is new, or rows or budget are spent. Returns how many there are."""
    size, words, needed = reducts.shape[1], cube.hits.shape[1], row(cube.owned, NEEDED)
    for number in range(count):
        total = _hash(cube, row(reducts, number), size)
        _slot(cube, total)[0] = total
    number = 0
    while number < count and cube.work[0] < budget:
        members = row(reducts, number)
        total = _hash(cube, members, size)
        _hit_twice(cube, members, size, row(cube.owned, SHARED))
        for place in range(size):
            if not members[place]:
                break
            key = 0  # a word with a needed clause, which rules out most variables
            for w in range(words):
                needed[w] = row(cube.hits, members[place])[w] & ~row(cube.owned, SHARED)[w]
                key = w if needed[w] else key
            cube.work[0] += 2 * (len(cube.hits) + words)
            for variable in range(1, len(cube.hits)):
                if needed[key] & ~row(cube.hits, variable)[key]:
                    continue
                swapped = total - row(cube.hashes, members[place])[0] + row(cube.hashes, variable)[0]
                slot = _slot(cube, swapped)
                if slot[0] or not _covers(row(cube.hits, variable), needed, words):
                    continue
                if count == len(reducts):
                    return count
                for other in range(size):
                    row(reducts, count)[other] = variable if other == place else members[other]
                if _is_reduct(cube, row(reducts, count), size):
                    slot[0] = swapped
                    count += 1
        number += 1
    return count


@compiled
def _hash(cube: Swapping, members: Pointer, size: int) -> Word:
    total = NONE
    for place in range(size):
        total += row(cube.hashes, members[place])[0]
    return total


@compiled
def _slot(cube: Swapping, total: Word) -> Pointer:
    """The one that holds a hash, or else the empty one that would."""
    at = np.int64(total >> Word(32))
    while True:
        slot = row(cube.seen, at & len(cube.seen) - 1)
        if slot[0] == total or slot[0] == NONE:
            return slot
        at += 1


@compiled
def _covers(hits: Pointer, needed: Pointer, words: int) -> bool:
    w = 0
    while w < words and not needed[w] & ~hits[w]:
        w += 1
    return w == words


@compiled
def _hit_twice(cube: Swapping, members: Pointer, size: int, shared: Pointer) -> None:
    for w in range(cube.hits.shape[1]):
        once = twice = NONE
        for place in range(size):
            twice |= once & row(cube.hits, members[place])[w]
            once |= row(cube.hits, members[place])[w]
        shared[w] = twice


@compiled
def _is_reduct(cube: Swapping, members: Pointer, size: int) -> bool:
    """Whether a set that hits every open clause leaves every attribute a private clause, and is within the limits."""
    cube.work[0] += 20 + size * (cube.hits.shape[1] + cube.spares.shape[1])
    w = 0
    for number in range(len(cube.list_ends)):
        kept = NONE
        while w < cube.list_ends[number]:
            spared = ALL
            for place in range(size):
                spared &= row(cube.spares, members[place])[w]
            kept, w = kept | spared, w + 1
        if not kept:
            return False
    _hit_twice(cube, members, size, row(cube.owned, TRIAL))
    faults = 0
    for place in range(size):
        is_redundant = _covers(row(cube.owned, TRIAL), row(cube.hits, members[place]), cube.hits.shape[1])
        faults += members[place] > 0 and is_redundant
    for limit in range(len(cube.slack)):
        weight = 0
        for place in range(size):
            weight += row(cube.weights, limit)[members[place]]
        faults += weight > cube.slack[limit]
    return not faults
