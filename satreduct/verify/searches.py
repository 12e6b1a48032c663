"""Searches for neighbours that serve several sets, for tables so tall that each search takes seconds.

The pairs that a set leaves untold are among those that any part of it leaves. The sets behind one verdict differ in
one attribute each, so half of them have much in common. If that common part leaves few pairs, they are listed once and
held, and those sets are tried on them alone. If it leaves many, that shows early, and the sets are halved again.
The first few pairs are tried at once, since most insufficient sets need no more.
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

    def untold(self, masks: Sequence[int], clock: Clock) -> dict[int, RowPairs | None]:
        """For each set, some pairs that count and that it fails to tell apart."""
        answers: dict[int, RowPairs | None] = {}
        groups = [list(dict.fromkeys(masks))]
        while groups:
            group = groups.pop()
            answers |= self._answered(group, clock)
            left = [mask for mask in group if mask not in answers]
            if len(left) == len(group):
                groups += left[len(left) // 2 :], left[: len(left) // 2]
            elif left:
                groups.append(left)
        return answers

    def _answered(self, masks: list[int], clock: Clock) -> dict[int, RowPairs | None]:
        """What one search settles. That is something, at least, for a single set."""
        common = reduce(operator.and_, masks)
        for part, held in self._held:
            if part & common == part:
                return {mask: self._among(held, mask, clock) for mask in masks}
        if len(masks) == 1:
            found = self._criterion.first_untold(common, clock)
            if found is None:
                self._held.append((common, []))
            return {common: found}
        if not common:
            return {}
        neighbours = self._criterion.neighbours.pairs(common, clock)
        first, has_ended = _taken(neighbours, tuned.early_pairs)
        held = list(self._criterion.counted(common, checked(first, clock)))
        if not has_ended:
            if early := {mask: pairs for mask in masks if (pairs := self._among(held, mask, clock))}:
                return dict(early)
            others, has_ended = _taken(neighbours, tuned.pooled_pairs)
            if not has_ended:
                return {}
            held += self._criterion.counted(common, checked(others, clock))
        self._held.append((common, held))
        return self._answered(masks, clock)

    def _among(self, held: list[RowPairs], mask: int, clock: Clock) -> RowPairs | None:
        for xs, ys in checked(held, clock):
            if len(alike := self._criterion.relation.alike(mask, xs, ys)):
                return xs[alike], ys[alike]
        return None


def _taken(neighbours: Iterator[RowPairs], most: int) -> tuple[list[RowPairs], bool]:
    """The next batches, until they have more than so many pairs, and whether they ended before that."""
    batches: list[RowPairs] = []
    count = 0
    for xs, ys in neighbours:
        count += len(xs)
        if batches and len(batches[-1][0]) < tuned.early_pairs:  # many small batches would cost more than their pairs
            xs, ys = np.concatenate([batches.pop(), (xs, ys)], axis=1)
        batches.append((xs, ys))
        if count > most:
            return batches, False
    return batches, True
