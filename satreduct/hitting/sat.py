"""The `sat` engine: the minimal models of the CNF, enumerated with PySAT and blocking clauses.

Each model is shrunk to a minimal one, and the clause "not all of these" then blocks it with its supersets.
A solver slows down as blocking clauses pile up, so a cube that random probes show to be large is split, and
each small cube gets a fresh solver. A minimal model of a cube is a reduct only if every forced attribute keeps
a private clause and the costs allow it. If not, the part of the model that is to blame is blocked instead.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import or_
from random import Random
from typing import Any

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.hitting.encoding import Encoding
from satreduct.hitting.engine import Cubes, Filters, Quota, Step, cubes_of, pairs_of

SOLVERS = ("minisat-gh", "minisat22", "glucose4", "glucose42", "cadical153", "cadical195")


@dataclass(frozen=True, eq=False)
class Sat:
    clauses: Family
    filters: Filters
    solver: str = SOLVERS[0]

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        words = self.clauses.shape[1]
        found: list[int] = []
        children: list[tuple[int, int]] = []
        begun = work = 0
        while begun < len(cubes) and not children and not (begun and (work >= budget or 0 < rows <= len(found))):
            cube = Cube.of(self.clauses, self.filters, *pairs_of(cubes[begun : begun + 1])[0])
            begun += 1
            work += 100_000 + 20 * self.clauses.size
            if cube is None:
                continue
            work += tuned.sat_clause_work * len(cube.open)
            reducts = self._solve(cube)
            if reducts is None:
                children = list(map(cube.child_bounds, cube.branch()))
            else:
                found += reducts
                work += tuned.sat_model_work * len(reducts)
        family = sets.from_masks(found, words)
        if self.filters.quotas:
            family = family[Filters(quotas=self.filters.quotas).admits(family)]
        rest = np.concatenate([cubes_of(children, words), cubes[begun:]])
        return Step(family if rows else family[:0], np.bincount(sets.sizes(family)).tolist(), rest, work)

    def _solve(self, cube: Cube) -> list[int] | None:
        """The cube's reducts, or None if it should be split."""
        if not cube.open:
            return [cube.forced]
        if len(cube.open) > tuned.sat_cube_clauses or sum(map(int.bit_count, cube.open)) > tuned.sat_cube_literals:
            return None
        random = Random(0)
        totals = accumulate(cube.probe(random) for _ in range(tuned.sat_probes))
        if any(total > tuned.sat_probes * tuned.sat_cube_reducts for total in totals):
            return None
        if self.solver.startswith("cadical") and threading.current_thread() is threading.main_thread():
            # On the main thread CaDiCaL takes Ctrl-C for itself and is unusable afterwards.
            return threads.executor(1).submit(self._enumerate, cube).result()
        return self._enumerate(cube)

    def _enumerate(self, cube: Cube) -> list[int] | None:
        from pysat.solvers import Solver

        encoding = Encoding(cube.allowed)
        models = _Models(cube, encoding)
        with Solver(name=self.solver, bootstrap_with=models.formula) as solver:
            if cube.forced.bit_count() + min(len(cube.open), len(encoding.attributes)) > self.filters.max_size:
                every = Quota((1,) * 64 * self.clauses.shape[1], self.filters.max_size)
                solver.append_formula(encoding.counting([every], cube.forced))
            if self.filters.quotas:
                solver.append_formula(encoding.counting(self.filters.quotas, cube.forced))
            solver.set_phases([-variable for variable in encoding.variables.values()])
            if self.solver == "minisat-gh":
                solver.start_mode(warm=True)
            return self._block_all(solver.solver, models)

    def _block_all(self, solver: Any, models: "_Models") -> list[int] | None:
        found: list[int] = []
        # Without this flag PySAT would put a signal handler of its own around every call.
        flags = {} if self.solver.startswith("cadical") else {"expect_interrupt": True}
        for calls in range(tuned.sat_cube_models):
            if calls % 16 == 0:
                spent = solver.accum_stats()
                if models.work + 40 * spent["propagations"] + 5000 * spent["conflicts"] > tuned.sat_cube_work:
                    break
            solver.conf_budget(tuned.sat_call_conflicts)
            satisfiable = solver.solve_limited(**flags)
            if not satisfiable:
                return None if satisfiable is None else found
            chosen, reduct = models.shrink(solver.get_model())
            if reduct:
                found.append(reduct)
            solver.add_clause([-variable for variable in chosen])
        return None


class _Models:
    """Checks a cube's models. A variable's hits are a mask over the open clauses, then the private lists."""

    def __init__(self, cube: Cube, encoding: Encoding) -> None:
        self.forced, self.work = cube.forced, 0
        self.formula = [encoding.literals(clause) for clause in dict.fromkeys(cube.open)]
        self.bits = [0, *(1 << attribute for attribute in encoding.attributes)]
        self.costs = [limit for limit in cube.filters.quotas if max(limit.weights) > 1]
        # A zero bit follows each private list. Adding one to a list that is all hit carries into that bit.
        layout = list(dict.fromkeys(cube.open))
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

    def shrink(self, model: list[int]) -> tuple[list[int], int]:
        """The variables to block, and the reduct they make, or 0 if they are in none."""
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
            return self._least(chosen, self._spoils), 0
        return chosen, self._mask(chosen)

    def _mask(self, chosen: list[int]) -> int:
        return sum(map(self.bits.__getitem__, chosen), self.forced)

    def _hits_all(self, chosen: list[int]) -> bool:
        return reduce(or_, map(self.open_hits.__getitem__, chosen), 0) == self.open

    def _spoils(self, chosen: list[int]) -> bool:
        if reduce(or_, map(self.private_hits.__getitem__, chosen), 0) + self.firsts & self.guards:
            return True
        return bool(self.costs) and any(limit.weigh(self._mask(chosen)) > limit.capacity for limit in self.costs)

    def _least(self, chosen: list[int], holds: Callable[[list[int]], bool]) -> list[int]:
        """A minimal part of `chosen` for which a monotone test still holds."""
        self.work += 100 * len(chosen) ** 2
        for variable in chosen:
            if holds(fewer := [other for other in chosen if other != variable]):
                chosen = fewer
        return chosen
