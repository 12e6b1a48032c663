"""The reducts that can be reached from some known ones by swapping one attribute at a time, found without a solver.

A variable can stand in for a member of a reduct if it hits all of that member's private clauses. The result is a reduct
too unless another member, or a forced attribute, has lost its last private clause. Each round tests all swaps of all
the newest reducts in a few array operations.

A set is a row of variables, padded with 0, which hits nothing. Sets are told apart by a hash. A collision only leaves a
reduct for the solver to find.
"""

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family, Flags, Integers
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Encoding

ROUND_WORK = 150_000
HASH_SHIFT = 24  # low bits of a hash that are given up; enough to number the swaps of a round
TESTS_AT_ONCE = 1 << 16  # of a variable against a member's private clauses, to stay in the cache


class Neighbours:
    def __init__(self, cube: Cube, encoding: Encoding) -> None:
        self.work = 0
        self._hits = _columns([[*dict.fromkeys(cube.open)]], encoding)[0]
        self._private_hits, self._private_starts = _columns([[*set(clauses)] for clauses in cube.private], encoding)
        self._every_private = np.bitwise_or.reduce(self._private_hits, axis=1)
        self._hashes = _scrambled(np.arange(len(encoding.attributes) + 1, dtype=np.uint64))
        self._seen = np.zeros(1, np.uint64)
        self._limits = [
            (np.array([0, *(limit.weights[a] for a in encoding.attributes)]), limit.capacity - limit.weigh(cube.forced))
            for limit in cube.filters.quotas
        ]

    def reached_from(self, reducts: list[list[int]], most: int) -> Integers:
        """New reducts, until there are no more or about `most`."""
        size = max(map(len, reducts))
        newest = np.array([reduct + [0] * (size - len(reduct)) for reduct in reducts]).T
        self._unseen(self._hashes[newest].sum(axis=0))
        step, found = max(1, TESTS_AT_ONCE // (size * len(self._hashes))), [newest[:, :0]]
        owned = self._owned(newest)
        while newest.size and sum(some.shape[1] for some in found) < most:
            swapped = self._swaps(newest[:, :step], owned[:, :, :step])
            their_owned = self._owned(swapped)
            good = (their_owned.any(axis=0) | (swapped == 0)).all(axis=0) & self._is_admitted(swapped)
            found.append(swapped[:, good])
            newest = np.concatenate([newest[:, step:], found[-1]], axis=1)
            owned = np.concatenate([owned[:, :, step:], their_owned[:, :, good]], axis=2)
            self.work += ROUND_WORK + 4 * (their_owned.size + swapped.shape[1] * size * len(self._private_hits))
        return np.concatenate(found, axis=1).T

    def _owned(self, members: Integers) -> Family:
        """By word, place and set, the open clauses that only the member in that place hits."""
        hits = self._hits.take(members, axis=1)
        once, twice = np.zeros_like(hits[:, 0]), np.zeros_like(hits[:, 0])
        for place in range(len(members)):
            twice |= once & hits[:, place]
            once |= hits[:, place]
        return hits & ~twice[:, None]

    def _swaps(self, members: Integers, owned: Family) -> Integers:
        """The unseen sets that hit every clause, by place and set."""
        places, numbers = np.nonzero(members)
        needed = owned[:, places, numbers]
        missed = ~self._hits[0, :, None] & needed[0]
        for hits, clauses in zip(self._hits[1:], needed[1:], strict=True):
            missed |= ~hits[:, None] & clauses
        self.work += missed.size * (2 + len(needed))
        stand_ins, which = np.divmod(np.flatnonzero(missed == 0), len(places))
        stems = self._hashes[members].sum(axis=0)[numbers] - self._hashes[members[places, numbers]]
        new = self._unseen(stems[which] + self._hashes[stand_ins])
        swapped = members.take(numbers[which[new]], axis=1)
        swapped[places[which[new]], np.arange(len(new))] = stand_ins[new]
        return swapped

    def _unseen(self, hashes: Family) -> Integers:
        """Where each new hash is. They count as seen from now on."""
        self.work += 40 * len(hashes) + 2 * len(self._seen)
        # With its position in the low bits, a plain sort does for an `argsort`.
        low = np.uint64((1 << HASH_SHIFT) - 1)
        ranked = np.sort(hashes & ~low | np.arange(len(hashes), dtype=np.uint64))
        keys = ranked & ~low
        is_first = np.append(True, keys[1:] != keys[:-1])
        ranked, keys = ranked[is_first], keys[is_first]
        is_new = self._seen[np.searchsorted(self._seen, keys, "right") - 1] != keys
        self._seen = np.sort(np.concatenate([self._seen, keys[is_new]]), kind="stable")
        return (ranked[is_new] & low).astype(np.int64)

    def _is_admitted(self, members: Integers) -> Flags:
        admitted = np.ones(members.shape[1], np.bool_)
        if len(self._private_starts):
            lost = np.bitwise_or.reduce(self._private_hits.take(members, axis=1), axis=1)
            keeps = lost != self._every_private[:, None]
            for start, end in zip(self._private_starts, [*self._private_starts[1:], len(keeps)], strict=True):
                admitted &= keeps[start:end].any(axis=0)
        for weights, slack in self._limits:
            admitted &= weights[members].sum(axis=0) <= slack
        return admitted


def _columns(lists: list[list[int]], encoding: Encoding) -> tuple[Family, list[int]]:
    """By word and variable, the clauses that it hits; and the word at which each list starts."""
    layout: list[int] = []
    starts = []
    for clauses in lists:
        starts.append(len(layout) // 64)
        layout += clauses + [0] * (-len(clauses) % 64)
    attributes = encoding.attributes[-1] + 1
    columns = sets.transposed(sets.from_masks(layout, sets.words_for(attributes)), attributes)[encoding.attributes]
    return np.ascontiguousarray(np.concatenate([np.zeros_like(columns[:1]), columns]).T), starts


def _scrambled(numbers: Family) -> Family:
    """As SplitMix64 does it. Zero stays zero."""
    numbers = numbers * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(multiplier)
    return numbers ^ numbers >> np.uint64(31)
