"""Good hitting sets, quickly: the first upper bound of `minimum`, and the finish on each set that is proposed."""

import heapq
from functools import reduce
from itertools import accumulate
from operator import or_

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family


class Greedy:
    def __init__(self, clauses: Family, costs: tuple[int, ...], clock: Clock) -> None:
        self._costs, self._clock, self._every_clause = costs, clock, (1 << len(clauses)) - 1
        attributes = list(sets.members(sets.union(clauses)))
        columns = sets.to_masks(sets.transposed(clauses, len(costs))[attributes])
        self.hits = dict(zip(attributes, columns, strict=True))  # each attribute's clauses

    def complete(self, chosen: int) -> int:
        """Add the attribute that pays least for each open clause that it hits until none is open, then shrink."""
        still_open = self._every_clause & ~reduce(or_, (self.hits.get(one, 0) for one in sets.members(chosen)), 0)
        offers = [(0.0, attribute) for attribute in self.hits]  # prices only rise, so an old one is a lower bound
        while still_open:
            offered, attribute = heapq.heappop(offers)
            if not (gain := (self.hits[attribute] & still_open).bit_count()):
                continue
            if (price := self._costs[attribute] / gain) > offered:
                heapq.heappush(offers, (price, attribute))
            else:
                self._clock.check()
                chosen |= 1 << attribute
                still_open &= ~self.hits[attribute]
        return self.shrink(chosen)

    def shrink(self, chosen: int) -> int:
        """Drop redundant attributes, dearest first. Those in no clause are left alone."""
        members = sorted(filter(self.hits.__contains__, sets.members(chosen)), key=self._costs.__getitem__)
        hit_by_cheaper, hit_by_kept = list(accumulate(map(self.hits.__getitem__, members), or_, initial=0)), 0
        for place, attribute in reversed(list(enumerate(members))):
            if self.hits[attribute] & ~(hit_by_cheaper[place] | hit_by_kept):
                hit_by_kept |= self.hits[attribute]
            else:
                chosen ^= 1 << attribute
        return chosen
