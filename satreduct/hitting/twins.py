"""From sets in which a representative stands for its class of twins, to all the sets that they stand for."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.simplify import Twins, representative
from satreduct.hitting.tally import Tally


class Expansion:
    def __init__(self, twins: Twins, words: int) -> None:
        self._twins = tuple(sorted(twins, key=representative))
        self._representatives = sum(map(representative, twins))
        self._made = 0
        self._following = np.arange(64 * words, dtype=np.int64)
        for members in map(list, map(sets.members, twins)):
            self._following[members] = members[1:] + members[:1]

    def batches(self, seeds: Family, rows: int) -> Iterator[Family]:
        """Of at most `rows` sets, in an order that does not depend on how the seeds were batched."""
        words = seeds.shape[1]
        if self._are_few(seeds):
            family = sets.from_masks((one for seed in sets.to_masks(seeds) for one in self._of(seed)), words)
            yield from (family[at : at + rows] for at in range(0, len(family), rows))
            return
        seeds, classes = np.ascontiguousarray(seeds), sets.from_masks([self._representatives, 0], words)
        wheels, place = np.empty(len(self._twins), np.int64), np.array([0, -1], np.int64)
        while place[0] < len(seeds):
            out = np.empty((rows, words), np.uint64)
            yield out[: kernels.call("twins.expand", seeds, classes, self._following, wheels, place, out)]

    def _are_few(self, seeds: Family) -> bool:
        """Whether all the sets so far, these included, are too few to link a kernel for."""
        if self._made <= tuned.plain_twin_sets:
            self._made += Tally.of(seeds, self._twins).total
        return self._made <= tuned.plain_twin_sets

    def _of(self, seed: int) -> Iterator[int]:
        choices = ([1 << twin for twin in sets.members(members)] for members in self._twins if members & seed)
        return (sum(chosen, seed & ~self._representatives) for chosen in product(*choices))
