"""What the `sat` engine does with a model: shrink it, judge it, and find its neighbours."""

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from operator import or_

import numpy as np

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Encoding
from satreduct.hitting.neighbours import Neighbours


class Models:
    """Collects a cube's reducts. A variable's hits are a mask over the open clauses, then the private lists."""

    def __init__(self, cube: Cube, encoding: Encoding, swapping: bool) -> None:
        layout = list(dict.fromkeys(cube.open))
        self.formula = [encoding.literals(clause) for clause in layout]
        self.forced, self.work = cube.forced, tuned.sat_clause_work * len(layout)
        self.reducts: list[int] = []
        self._latest: list[list[int]] = []  # reducts from the solver whose neighbours are still to be found
        self._neighbours = Neighbours(cube, encoding) if swapping else None
        self.bits = [0, *(1 << attribute for attribute in encoding.attributes)]
        self.costs = [limit for limit in cube.filters.quotas if max(limit.weights) > 1]
        # A zero bit follows each private list. Adding one to a list that is all hit carries into that bit.
        self.open, self.firsts, self.guards = (1 << len(layout)) - 1, 0, 0
        for clauses in cube.private:
            self.firsts |= 1 << len(layout)
            layout += *set(clauses), 0
            self.guards |= 1 << len(layout) - 1
        attributes = cube.allowed.bit_length()
        columns = sets.transposed(sets.from_masks(layout, sets.words_for(attributes)), attributes)
        every_hit = [0, *sets.to_masks(columns[encoding.attributes])]
        self.private_hits = [hits & ~self.open for hits in every_hit]
        self.open_hits = [hits & self.open for hits in every_hit]

    def blocking(self, model: list[int]) -> list[list[int]]:
        """Clauses that rule out a model and, now and then, the neighbours of the latest reducts."""
        self.work += tuned.sat_model_work
        chosen = [literal for literal in model[: len(self.bits) - 1] if literal > 0]
        open_hits = self.open_hits
        once = twice = 0
        for variable in chosen:
            twice |= once & open_hits[variable]
            once |= open_hits[variable]
        for variable in chosen:
            if open_hits[variable] | twice == twice:
                chosen = self._least(chosen, self._hits_all)
                break
        if self._spoils(chosen):
            return [[-variable for variable in self._to_blame(chosen)]]
        self.reducts.append(self._mask(chosen))
        self._latest.append(chosen)
        blocked = [[-variable for variable in chosen]]
        if self._neighbours and len(self._latest) >= tuned.sat_seed_models:
            blocked += self._block_neighbours(self._neighbours)
        return blocked

    def _block_neighbours(self, neighbours: Neighbours) -> list[list[int]]:
        found, work = neighbours.reached_from(self._latest)
        self.work += work + tuned.sat_clause_work * len(found)
        self._latest = []
        self.reducts += np.array(self.bits, object)[found].sum(axis=1, initial=self.forced).tolist()
        sizes = np.count_nonzero(found, axis=1)
        return [clause for size in np.unique(sizes) for clause in (-found[sizes == size, :size]).tolist()]

    def _mask(self, chosen: list[int]) -> int:
        return sum(map(self.bits.__getitem__, chosen), self.forced)

    def _hits_all(self, chosen: list[int]) -> bool:
        return reduce(or_, map(self.open_hits.__getitem__, chosen), 0) == self.open

    def _spoils(self, chosen: list[int]) -> bool:
        if reduce(or_, map(self.private_hits.__getitem__, chosen), 0) + self.firsts & self.guards:
            return True
        return bool(self.costs) and any(limit.weigh(self._mask(chosen)) > limit.capacity for limit in self.costs)

    def _to_blame(self, chosen: list[int]) -> list[int]:
        """As `_least(chosen, self._spoils)`, in one pass where there are no costs."""
        if self.costs:
            return self._least(chosen, self._spoils)
        earlier, blamed, lost = [0, *accumulate(map(self.private_hits.__getitem__, chosen), or_)], [], 0
        for place in range(len(chosen) - 1, -1, -1):
            if not (earlier[place] | lost) + self.firsts & self.guards:
                blamed.append(chosen[place])
                lost |= self.private_hits[chosen[place]]
        return blamed

    def _least(self, chosen: list[int], holds: Callable[[list[int]], bool]) -> list[int]:
        """A minimal part of `chosen` for which a monotone test still holds."""
        self.work += 100 * len(chosen) ** 2
        for variable in chosen:
            if holds(fewer := [other for other in chosen if other != variable]):
                chosen = fewer
        return chosen
