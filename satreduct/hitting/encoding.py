"""The CNF: variable `i + 1` says that the `i`th attribute is in the set, and a clause is its positive literals."""

from collections.abc import Iterable, Iterator

from satreduct.base import sets
from satreduct.hitting.engine import Quota


class Encoding:
    def __init__(self, attributes: int) -> None:
        self.attributes = list(sets.members(attributes))
        self.variables = {attribute: number for number, attribute in enumerate(self.attributes, 1)}
        self.top = len(self.attributes)

    def literals(self, mask: int) -> list[int]:
        return [self.variables[attribute] for attribute in sets.members(mask)]

    def counting(self, limits: Iterable[Quota], forced: int = 0) -> Iterator[list[int]]:
        """Sequential counters for the limits that count attributes. Weighted ones are left to the caller."""
        from pysat.card import CardEnc

        for limit in limits:
            if max(limit.weights, default=0) > 1:
                continue
            group = [self.variables[attribute] for attribute in self.attributes if limit.weights[attribute]]
            bound = limit.capacity - limit.weigh(forced)
            if limit.is_floor:  # at least k are in: at most all but k are out
                group, bound = [-variable for variable in group], len(group) + bound
            if bound < 0:
                yield []
            elif bound < len(group):
                counter = CardEnc.atmost(group, bound, top_id=self.top)
                self.top = max(self.top, counter.nv)
                yield from counter.clauses
