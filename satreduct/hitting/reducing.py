"""Rules that shrink short clauses while keeping one cheapest hitting set, though not every one.

- An attribute that is alone in a clause is taken.
- A clause that contains another is dropped.
- An attribute is dropped if another that costs no more is in all of its clauses.
- Say that all of an attribute's clauses are pairs, and that one partner, which costs no more, also pairs with all the
  others. That partner is taken: a set without it holds the attribute and all those others, and can swap the two.

Each rule makes work for the others, and on clauses with local structure they leave only small components.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.simplify import Part


def reduced(part: Part, costs: tuple[int, ...], clock: Clock) -> Part:
    """What it takes joins the forced attributes, which must be in no clause."""
    fewer = min(len(part.clauses), sets.union(part.clauses).bit_count())
    if sets.sizes(part.clauses).sum() > min(tuned.reduced_degree * fewer, tuned.reduced_literals):
        return part
    reducer = _Reducer(part, costs)
    while reducer.changed:
        clock.check()
        reducer.revisit()
    left = sorted(filter(None, reducer.members), key=len)
    rows = np.repeat(np.arange(len(left)), list(map(len, left)))
    attributes = np.fromiter(chain.from_iterable(left), np.uint64)
    clauses = np.zeros((len(left), part.clauses.shape[1]), np.uint64)
    np.bitwise_or.at(clauses, (rows, attributes >> 6), 1 << (attributes & 63))
    clock.check()
    return Part(clauses, part.forced | reducer.taken)


class _Reducer:
    def __init__(self, part: Part, costs: tuple[int, ...]) -> None:
        self.costs, self.taken = costs, 0
        self.members: list[set[int]] = [set() for _ in range(len(part.clauses))]  # empty once the clause is gone
        self.holders: list[set[int]] = [set() for _ in costs]
        for clause, attribute in zip(*(numbers.tolist() for numbers in sets.entries(part.clauses)), strict=True):
            self.members[clause].add(attribute)
            self.holders[attribute].add(clause)
        self.changed = set(range(len(costs)))  # the attributes that lost a clause

    def revisit(self) -> None:
        """From the last column back, so that the first of equally good ones stays."""
        attributes, self.changed = sorted(self.changed, reverse=True), set()
        for attribute in attributes:
            if not self.holders[attribute]:
                continue
            clauses = [self.members[clause] for clause in self.holders[attribute]]
            if self._rivals(attribute, set.intersection(*clauses)):
                self._drop(attribute)
            elif max(map(len, clauses)) == 2:
                self._take_a_partner(attribute, set.union(*clauses))

    def _rivals(self, attribute: int, others: set[int]) -> list[int]:
        """Those that cost no more."""
        return [other for other in others if other != attribute and self.costs[other] <= self.costs[attribute]]

    def _take_a_partner(self, attribute: int, around: set[int]) -> None:
        for partner in sorted(self._rivals(attribute, around)):
            if all(self._are_paired(partner, other) for other in around if other not in (attribute, partner)):
                self._take(partner)
                return

    def _are_paired(self, one: int, other: int) -> bool:
        return any(len(self.members[clause]) == 2 for clause in self.holders[one] & self.holders[other])

    def _take(self, attribute: int) -> None:
        self.taken |= 1 << attribute
        self._close(self.holders[attribute])

    def _drop(self, attribute: int) -> None:
        shortened, self.holders[attribute] = sorted(self.holders[attribute]), set()
        for clause in shortened:
            self.members[clause].remove(attribute)
        for clause in shortened:
            if len(members := self.members[clause]) == 1:
                self._take(min(members))
            elif members:
                self.changed |= members
                self._close(set.intersection(*map(self.holders.__getitem__, members)) - {clause})

    def _close(self, clauses: Iterable[int]) -> None:
        for clause in list(clauses):
            members, self.members[clause] = self.members[clause], set()
            self.changed |= members
            for attribute in members:
                self.holders[attribute].remove(clause)
