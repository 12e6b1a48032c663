"""The CNF: variable `i + 1` says that the `i`th attribute is in the set, and a clause is its positive literals."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np
lazy from pysat.card import CardEnc

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.hitting.engine import Quota


class Encoding:
    def __init__(self, attributes: int) -> None:
        self.attributes = list(sets.members(attributes))
        self.variables = {attribute: number for number, attribute in enumerate(self.attributes, 1)}
        self.top = len(self.attributes)

    def literals(self, mask: int) -> list[int]:
        return [self.variables[attribute] for attribute in sets.members(mask)]

    def clauses(self, family: Family, sign: int = 1) -> Iterator[list[int]]:
        """The literals of many sets. Negative ones say "not all of these"."""
        table = np.empty(self.attributes[-1] + 1, object)  # of Python's integers, which then need not be made anew
        table[self.attributes] = range(sign, sign * (len(self.attributes) + 1), sign)
        literals = table.take(sets.entries(family)[1]).tolist()
        ends = np.cumsum(sets.sizes(family)).tolist()
        return map(literals.__getitem__, map(slice, [0, *ends], ends, strict=False))

    def counting(self, limits: Iterable[Quota], forced: int = 0) -> Iterator[list[int]]:
        """Sequential counters for the limits that count attributes. Weighted ones are left to `Costs`."""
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


class Costs:
    """The limits that `Encoding.counting` leaves out. A model that breaks one is blocked when it turns up."""

    def __init__(self, encoding: Encoding, limits: Iterable[Quota], forced: int) -> None:
        self._limits = [
            (
                [0, *(limit.weights[attribute] for attribute in encoding.attributes)],
                limit.capacity - limit.weigh(forced),
            )
            for limit in limits
            if max(limit.weights, default=0) > 1
        ]

    def excess(self, chosen: list[int]) -> list[int]:
        """The fewest of some variables that break a limit, or none."""
        for weights, slack in self._limits:
            if sum(map(weights.__getitem__, chosen)) > slack:
                dearest = sorted(chosen, key=weights.__getitem__, reverse=True)
                totals = list(accumulate(map(weights.__getitem__, dearest)))
                return dearest[: bisect_right(totals, slack) + 1]
        return []
