"""What the `sat` engine does with a model: shrink it, judge it, and find its neighbours."""

from collections.abc import Callable
from functools import reduce
from operator import or_

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Encoding


class Models:
    """Collects a cube's reducts. A variable's hits are a mask over the open clauses, then the private lists."""

    def __init__(self, cube: Cube, encoding: Encoding) -> None:
        layout = sorted(dict.fromkeys(cube.open), key=int.bit_count, reverse=True)
        self.formula = [encoding.literals(clause) for clause in layout]
        self.forced, self.work = cube.forced, tuned.sat_clause_work * len(layout)
        self.reducts: dict[int, None] = {}  # in the order found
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
        """Clauses that rule out a model, and the new reducts near it."""
        self.work += tuned.sat_model_work
        chosen = [literal for literal in model[: len(self.bits) - 1] if literal > 0]
        owned = self._owned(chosen)
        if not all(owned):
            chosen = self._least(chosen, self._hits_all)
            owned = self._owned(chosen)
        # The variable with the fewest private clauses has the most stand-ins.
        needed = min(owned, key=int.bit_count)
        stem = chosen.copy()
        del stem[owned.index(needed)]
        blocked = self._completions(stem, needed)
        if self._mask(chosen) not in self.reducts:
            blocked.append([-variable for variable in self._least(chosen, self._spoils)])
        return blocked

    def _completions(self, stem: list[int], needed: int) -> list[list[int]]:
        """Collect and block the reducts that add one variable to `stem`, which misses the `needed` clauses."""
        open_hits, private_hits, bits, reducts = self.open_hits, self.private_hits, self.bits, self.reducts
        mask, owned, blocked = self._mask(stem), self._owned(stem), []
        lost, negated = reduce(or_, map(private_hits.__getitem__, stem), 0), [-variable for variable in stem]
        for variable in self.formula[needed.bit_length() - 1]:  # the shortest of them
            hits, reduct = open_hits[variable], mask | bits[variable]
            if hits & needed != needed or (lost | private_hits[variable]) + self.firsts & self.guards:
                continue
            for own in owned:
                if hits & own == own:
                    break
            else:
                if reduct not in reducts and not (self.costs and self._is_too_dear(reduct)):
                    reducts[reduct] = None
                    blocked.append([*negated, -variable])
        self.work += tuned.sat_clause_work * len(blocked)
        return blocked

    def _owned(self, chosen: list[int]) -> list[int]:
        """For each variable, the open clauses that it alone hits."""
        every_hit = [*map(self.open_hits.__getitem__, chosen)]
        once = twice = 0
        for hits in every_hit:
            twice |= once & hits
            once |= hits
        once ^= twice
        return [hits & once for hits in every_hit]

    def _mask(self, chosen: list[int]) -> int:
        return sum(map(self.bits.__getitem__, chosen), self.forced)

    def _hits_all(self, chosen: list[int]) -> bool:
        return reduce(or_, map(self.open_hits.__getitem__, chosen), 0) == self.open

    def _spoils(self, chosen: list[int]) -> bool:
        if reduce(or_, map(self.private_hits.__getitem__, chosen), 0) + self.firsts & self.guards:
            return True
        return bool(self.costs) and self._is_too_dear(self._mask(chosen))

    def _is_too_dear(self, mask: int) -> bool:
        return any(limit.weigh(mask) > limit.capacity for limit in self.costs)

    def _least(self, chosen: list[int], holds: Callable[[list[int]], bool]) -> list[int]:
        """A minimal part of `chosen` for which a monotone test still holds."""
        self.work += 100 * len(chosen) ** 2
        for variable in chosen:
            if holds(fewer := [other for other in chosen if other != variable]):
                chosen = fewer
        return chosen
