"""The `sat` engine: the minimal models of the CNF, enumerated with PySAT and blocking clauses.

Each model is shrunk to a minimal one, and the clause "not all of these" then blocks it with its supersets. A call of
the solver is dear, so the reducts that lie a few swaps from its models are found without it (`kernels.swaps`) and
blocked too. Only the solver decides that nothing is left.

A solver slows down as blocking clauses pile up, so a cube that random probes show to be large is split, and
each small cube gets a fresh solver. A minimal model of a cube is a reduct only if every forced attribute keeps
a private clause and the costs allow it. If not, the part of the model that is to blame is blocked instead.
"""

import sys
import threading
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube, Meter
from satreduct.hitting.encoding import Encoding
from satreduct.hitting.engine import UNBOUNDED, Cubes, Filters, Quota, Step, cubes_of, pairs_of
from satreduct.hitting.models import Models

SOLVERS = ("minisat-gh", "minisat22", "glucose4", "glucose42", "cadical153", "cadical195")


def needs_another_thread(solver: str) -> bool:
    """On the main thread CaDiCaL takes Ctrl-C for itself and is unusable afterwards."""
    return solver.startswith("cadical") and threading.current_thread() is threading.main_thread()


def solving_flags(solver: str) -> dict[str, bool]:
    """Without them PySAT would put a signal handler of its own around every call."""
    return {} if solver.startswith("cadical") else {"expect_interrupt": True}


@dataclass(frozen=True, eq=False)
class Sat:
    clauses: Family
    filters: Filters
    solver: str = SOLVERS[0]
    patience: int = UNBOUNDED  # work after which a cube is split, if that is sooner than usual

    holds_gil: ClassVar = True

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        words, meter = self.clauses.shape[1], Meter()
        found: list[int] = []
        waiting: list[tuple[Cube, int]] = []  # cubes that were split, each with the attribute of a child; last first
        begun = 0
        while waiting or begun < len(cubes):
            if begun and (meter.work >= budget or 0 < rows <= len(found)):
                break
            if waiting:
                cube = Cube.child(*waiting.pop())
            else:
                cube = Cube.of(self.clauses, self.filters, *pairs_of(cubes[begun : begun + 1])[0], meter)
                begun += 1
            if cube is None:
                continue
            reducts = self._solve(cube)
            if reducts is None:
                waiting += ((cube, taken) for taken in reversed(cube.branch()))
            else:
                found += reducts
        children = [cube.child_bounds(taken) for cube, taken in reversed(waiting)]
        family = sets.from_masks(found, words)
        if self.filters.quotas:
            family = family[Filters(quotas=self.filters.quotas).admits(family)]
        rest = np.concatenate([cubes_of(children, words), cubes[begun:]])
        return Step(family if rows else family[:0], np.bincount(sets.sizes(family)).tolist(), rest, meter.work)

    def _solve(self, cube: Cube) -> list[int] | None:
        """The cube's reducts, or None if it should be split."""
        if not cube.open:
            return [cube.forced]
        if len(cube.open) > tuned.sat_cube_clauses or sum(map(int.bit_count, cube.open)) > tuned.sat_cube_literals:
            return None
        random = Random(0)
        most = tuned.sat_probes * min(tuned.sat_cube_reducts, self.patience // tuned.sat_model_work)
        total = 0
        for _ in range(tuned.sat_probes):
            total += cube.probe(random, most)
            if total > most:
                return None
        swapping = total >= tuned.sat_probes * tuned.sat_swapping_reducts
        if needs_another_thread(self.solver):
            return threads.executor(1).submit(self._enumerate, cube, swapping).result()
        return self._enumerate(cube, swapping)

    def _enumerate(self, cube: Cube, swapping: bool) -> list[int] | None:
        from pysat.solvers import Solver

        # On Windows minisat-gh's path varies most, and with it the counted work.
        name = "minisat22" if (self.solver, sys.platform) == ("minisat-gh", "win32") else self.solver
        encoding = Encoding(cube.allowed)
        models = Models(cube, encoding, swapping)
        with Solver(name=name, bootstrap_with=models.formula) as solver:
            if cube.forced.bit_count() + min(len(cube.open), len(encoding.attributes)) > self.filters.max_size:
                every = Quota((1,) * 64 * self.clauses.shape[1], self.filters.max_size)
                solver.append_formula(encoding.counting([every], cube.forced))
            if self.filters.quotas:
                solver.append_formula(encoding.counting(self.filters.quotas, cube.forced))
            solver.set_phases([-variable for variable in encoding.variables.values()])
            if name == "minisat-gh":
                solver.start_mode(warm=True)
            finished = self._block_all(solver.solver, models)
            cube.meter.work += _spent(solver, models)
        # On Windows MiniSat's order of models varies from run to run.
        return sorted(models.reducts) if finished else None

    def _block_all(self, solver: Any, models: Models) -> bool:
        """Returns whether no model is left, or else it gave up."""
        flags = solving_flags(self.solver)
        for calls in range(tuned.sat_cube_models):
            if calls % 16 == 0 and _spent(solver, models) > min(tuned.sat_cube_work, self.patience):
                break
            solver.conf_budget(tuned.sat_call_conflicts)
            satisfiable = solver.solve_limited(**flags)
            if not satisfiable:
                return satisfiable is not None
            for clause in models.blocking(solver.get_model()):
                solver.add_clause(clause)
        return False


def _spent(solver: Any, models: Models) -> int:
    figures = solver.accum_stats()
    return int(models.work + 20 * figures["propagations"] + 2000 * figures["conflicts"])
