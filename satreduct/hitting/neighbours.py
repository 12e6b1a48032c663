"""Lays out a cube of the `sat` engine for `kernels.swaps`, which finds reducts near those that the solver gave."""

from itertools import accumulate

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Encoding
from satreduct.kernels.swapping import Swapping

SLOTS = 1 << 15  # of the hash table, of which half are used at most


class Neighbours:
    def __init__(self, cube: Cube, encoding: Encoding) -> None:
        self._room = SLOTS // 2
        hits = _hits(list(dict.fromkeys(cube.open)), encoding)
        lists = [[*clauses, *[0] * (-len(clauses) % 64)] for clauses in map(set, cube.private)]
        private_hits = _hits([clause for clauses in lists for clause in clauses], encoding)
        limits = cube.filters.quotas
        weights = [[0, *(limit.weights[attribute] for attribute in encoding.attributes)] for limit in limits]
        self._cube = Swapping(
            hits=hits,
            spares=np.bitwise_or.reduce(private_hits, axis=0) & ~private_hits,
            list_ends=np.array([*accumulate(len(clauses) // 64 for clauses in lists)], np.int64),
            weights=np.array(weights or [[]], np.int64),
            slack=np.array([limit.capacity - limit.weigh(cube.forced) for limit in limits], np.int64),
            hashes=_scrambled(np.arange(len(hits), dtype=np.uint64)),
            seen=np.zeros(SLOTS, np.uint64),
            owned=np.empty((3, hits.shape[1]), np.uint64),
            work=np.zeros(1, np.int64),
        )

    def reached_from(self, known: list[list[int]]) -> tuple[Integers, int]:
        """New reducts, as rows of variables padded with 0, and the work. Every other reduct must pass through here."""
        size = max(map(len, known))
        if len(known) > self._room:
            self._room = 0
            return np.zeros((0, size), np.int64), 0
        reducts = np.empty((self._room, size), np.int64)
        reducts[: len(known)] = [reduct + [0] * (size - len(reduct)) for reduct in known]
        self._cube.work[0] = 0
        count = kernels.call("swaps.reach", self._cube, reducts, len(known), tuned.sat_cube_work)
        self._room -= count
        return reducts[len(known) : count], int(self._cube.work[0])


def _hits(clauses: list[int], encoding: Encoding) -> Family:
    """For 0 and for each variable, the clauses that it hits."""
    attributes = encoding.attributes[-1] + 2  # one more, which is in no clause
    columns = sets.transposed(sets.from_masks(clauses, sets.words_for(attributes)), attributes)
    return columns[[attributes - 1, *encoding.attributes]]


def _scrambled(numbers: Family) -> Family:
    """As SplitMix64 does it. Zero stays zero."""
    numbers = numbers * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(multiplier)
    return numbers ^ numbers >> np.uint64(31)
