"""Good hitting sets, quickly: the upper bounds of `minimum`."""

from random import Random

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family


class Greedy:
    def __init__(self, clauses: Family, costs: tuple[int, ...], clock: Clock) -> None:
        self.clock = clock
        self.attributes = list(sets.members(sets.union(clauses)))
        self.rows = {attribute: row for row, attribute in enumerate(self.attributes)}
        self.columns = sets.transposed(clauses, len(costs))[self.attributes]
        self.costs = np.array(costs, np.float64)[self.attributes].clip(min=0.01)  # so that a free one has a worth
        self.every_clause = np.bitwise_or.reduce(self.columns, axis=0)
        self.random = Random(0)
        self.work = 0

    def complete(self, chosen: int = 0, avoid: int = 0) -> int:
        """Add the attribute that hits the most open clauses for its cost until none is open, then shrink."""
        worth = 1 / self.costs
        worth[self._rows(avoid)] /= 1000
        still_open = self.every_clause & ~np.bitwise_or.reduce(self.columns[self._rows(chosen)], axis=0)
        while len(words := np.flatnonzero(still_open)):
            self.clock.check()
            self.work += 30_000 + 4 * len(words) * len(self.columns)
            best = int((sets.sizes(self.columns.take(words, axis=1) & still_open[words]) * worth).argmax())
            chosen |= 1 << self.attributes[best]
            still_open &= ~self.columns[best]
        return self.shrink(chosen)

    def shrink(self, chosen: int) -> int:
        """Drop redundant attributes, dearest first. Those in no clause are left alone."""
        while rows := self._rows(chosen):
            columns = self.columns[rows]
            self.clock.check()
            self.work += 30_000 + 8 * columns.size
            twice = np.bitwise_or.reduce(columns[1:] & np.bitwise_or.accumulate(columns)[:-1], axis=0)
            redundant = np.array(rows)[~(columns & ~twice).any(axis=1)]
            if not len(redundant):
                break
            chosen ^= 1 << self.attributes[redundant[self.costs[redundant].argmax()]]
        return chosen

    def neighbour(self, chosen: int) -> int:
        """Drop a few attributes at random and complete the set with others."""
        members = [attribute for attribute in sets.members(chosen) if attribute in self.rows]
        dropped = self.random.sample(members, min(len(members), self.random.randint(1, 4)))
        return self.complete(chosen & ~sets.mask_of(dropped), avoid=sets.mask_of(dropped[:1]))

    def _rows(self, mask: int) -> list[int]:
        return [self.rows[attribute] for attribute in sets.members(mask) if attribute in self.rows]
