"""One solver's dealings with one cube of the `sat` engine: its models are shrunk, judged and blocked.

A minimal model of the open clauses is a reduct only if every forced attribute keeps a private clause and the costs
allow it. If not, the part of the model that is to blame is blocked instead.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import accumulate, count
from operator import or_

lazy from pysat.solvers import Solver

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Costs, Encoding
from satreduct.hitting.engine import Quota


def solving_flags(solver: str) -> dict[str, bool]:
    """Without them PySAT would put a signal handler of its own around every call."""
    return {} if solver.startswith("cadical") else {"expect_interrupt": True}


class Models:
    def __init__(self, cube: Cube, words: int, solver: str) -> None:
        self._cube, self._words, self._encoding = cube, words, Encoding(cube.allowed)
        self._bits = [0, *(1 << attribute for attribute in self._encoding.attributes)]
        self._costs = Costs(self._encoding, cube.filters.quotas, cube.forced)
        self._solving_work = 0
        self.exhausted = False
        self._lay_out_hits()
        # On Windows minisat-gh's path varies most, and with it the counted work.
        self._start("minisat22" if (solver, sys.platform) == ("minisat-gh", "win32") else solver)

    def close(self) -> None:
        self._charge()
        self._owner.delete()

    def block(self, family: Family) -> None:
        """Rule out some sets of allowed attributes, with their supersets."""
        self._add(self._encoding.clauses(family, sign=-1))

    def reducts(self, until: int) -> Iterator[int]:
        """Those that are not blocked. Unless `exhausted` is then set, it gave up or the meter reached `until`."""
        solver, meter, variables = self._solver, self._cube.meter, len(self._bits) - 1
        for calls in count(1):
            solver.conf_budget(tuned.sat_call_conflicts)
            satisfiable = solver.solve_limited(**self._flags)
            if not satisfiable:
                self.exhausted = satisfiable is not None
                return
            meter.work += tuned.sat_model_work
            chosen = self._shrunk([literal for literal in solver.get_model()[:variables] if literal > 0])
            blamed = self._costs.excess(chosen) or self._spoilers(chosen)
            solver.add_clause([-variable for variable in blamed or chosen])
            if not blamed:
                yield sum(map(self._bits.__getitem__, chosen), self._cube.forced)
            if calls % 16 == 0:
                self._charge()
            if meter.work > until:
                return

    def _lay_out_hits(self) -> None:
        """For 0 and each variable, a mask over the open clauses, and one over the private lists that follow them."""
        layout = list(self._cube.distinct_open)
        # A zero bit follows each private list. Adding one to a list that is all hit carries into that bit.
        self._open, self._firsts, self._guards = (1 << len(layout)) - 1, 0, 0
        for clauses in self._cube.distinct_private:
            self._firsts |= 1 << len(layout)
            layout += *clauses, 0
            self._guards |= 1 << len(layout) - 1
        columns = sets.transposed(sets.from_masks(layout, self._words), self._cube.allowed.bit_length())
        every_hit = [0, *sets.to_masks(columns[self._encoding.attributes])]
        self._open_hits = [hits & self._open for hits in every_hit]
        self._private_hits = [hits & ~self._open for hits in every_hit]

    def _start(self, name: str) -> None:
        cube, encoding = self._cube, self._encoding
        self._owner, self._flags = Solver(name=name), solving_flags(name)
        self._solver = self._owner.solver
        self._add(encoding.clauses(sets.from_masks(cube.distinct_open, self._words)))
        quotas = list(cube.filters.quotas)
        if cube.forced.bit_count() + min(len(cube.distinct_open), len(encoding.attributes)) > cube.filters.max_size:
            quotas.append(Quota((1,) * 64 * self._words, cube.filters.max_size))
        if quotas:
            self._add(encoding.counting(quotas, cube.forced))
        self._solver.set_phases([-variable for variable in encoding.variables.values()])
        if name == "minisat-gh":
            self._solver.start_mode(warm=True)

    def _add(self, clauses: Iterable[list[int]]) -> None:
        added = list(map(self._solver.add_clause, clauses))
        self._cube.meter.work += tuned.sat_clause_work * len(added)

    def _charge(self) -> None:
        figures = self._solver.accum_stats()
        before, self._solving_work = self._solving_work, 20 * figures["propagations"] + 2000 * figures["conflicts"]
        self._cube.meter.work += self._solving_work - before

    def _shrunk(self, chosen: list[int]) -> list[int]:
        hits = self._open_hits
        once = twice = 0
        for variable in chosen:
            twice |= once & hits[variable]
            once |= hits[variable]
        for variable in chosen:
            if hits[variable] | twice == twice:
                return _fewest(chosen, hits, self._open.__eq__)
        return chosen

    def _spoilers(self, chosen: list[int]) -> list[int]:
        """A minimal part that leaves a forced attribute no private clause, or none."""
        if self._spoils(reduce(or_, map(self._private_hits.__getitem__, chosen))):
            return _fewest(chosen, self._private_hits, self._spoils)
        return []

    def _spoils(self, private_hits: int) -> int:
        return private_hits + self._firsts & self._guards


def _fewest(chosen: list[int], hits: list[int], holds: Callable[[int], object]) -> list[int]:
    """A minimal part of `chosen` for whose hits a monotone test still holds."""
    earlier, kept, kept_hits = [0, *accumulate(map(hits.__getitem__, chosen), or_)], [], 0
    for place in range(len(chosen) - 1, -1, -1):
        if not holds(earlier[place] | kept_hits):
            kept.append(chosen[place])
            kept_hits |= hits[chosen[place]]
    return kept
