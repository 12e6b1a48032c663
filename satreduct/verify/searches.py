"""Searches for neighbours that serve several sets, for tables so tall that each search takes seconds.

The pairs that a set leaves untold are among those that any part of it leaves. The sets behind one verdict differ in
one attribute each, so half of them have much in common. If that common part leaves few pairs, they are listed once and
held, and those sets are tried on them alone. If it leaves many, that shows early, and the sets are halved again.
"""

import operator
from collections import deque
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.verify.criteria import Criterion
from satreduct.verify.partitions import RowPairs, checked


class SharedSearches:
    def __init__(self, criterion: Criterion) -> None:
        self._criterion = criterion
        # Sets, each with all the pairs that it leaves.
        self._held: deque[tuple[int, list[RowPairs]]] = deque(maxlen=tuned.kept_pair_lists)

    def untold(self, masks: Sequence[int], clock: Clock) -> Iterator[RowPairs | None]:
        """For each set, some pairs that count and that it fails to tell apart."""
        common = reduce(operator.and_, masks)
        held = next((pairs for part, pairs in self._held if part & common == part), None)
        if held is None and common and len(masks) > 1:
            held = self._listed(common, clock)
        if held is not None:
            yield from (self._among(held, mask, clock) for mask in masks)
        elif len(masks) > 1:
            yield from self.untold(masks[: len(masks) // 2], clock)
            yield from self.untold(masks[len(masks) // 2 :], clock)
        else:
            found = self._criterion.first_untold(common, clock)
            if found is None:
                self._held.append((common, []))
            yield found

    def _listed(self, attributes: int, clock: Clock) -> list[RowPairs] | None:
        neighbours, count = [], 0
        for xs, ys in self._criterion.neighbours.pairs(attributes, clock):
            neighbours.append((xs, ys))
            count += len(xs)
            if count > tuned.pooled_pairs:
                return None
        if count <= tuned.pair_batch_words and neighbours:  # many small batches would cost more than their pairs
            neighbours = [tuple(np.concatenate(neighbours, axis=1))]
        pairs = list(self._criterion.counted(attributes, checked(neighbours, clock)))
        self._held.append((attributes, pairs))
        return pairs

    def _among(self, held: list[RowPairs], mask: int, clock: Clock) -> RowPairs | None:
        for xs, ys in checked(held, clock):
            if len(alike := self._criterion.relation.alike(mask, xs, ys)):
                return xs[alike], ys[alike]
        return None
