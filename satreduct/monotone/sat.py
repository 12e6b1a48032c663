"""The `sat` engine for a test: PySAT proposes a set, and the test judges it.

A sufficient set is shrunk to a reduct, which is blocked with its supersets. An insufficient one is grown until nothing
more fits, and what lies outside it becomes a clause. When no model is left, every set is settled one way or the other.

Each cube gets a fresh solver, with what the judge knows that bears on it. A cube that takes too long is split on its
first free attribute, and nothing is lost, since the judge keeps both kinds of sets. A cube's reducts are handed over in
the order that splitting would give them, so the order depends neither on where the splits fell nor on what was known.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
lazy from pysat.solvers import Solver

from satreduct.base import sets, threads
from satreduct.base.tunables import tuned
from satreduct.hitting.encoding import Costs, Encoding
from satreduct.hitting.engine import Cubes, Filters, Quota, Step, cubes_of, pairs_of
from satreduct.hitting.models import solving_flags
from satreduct.hitting.sat import SOLVERS, needs_another_thread
from satreduct.monotone.judge import Judge
from satreduct.monotone.plain import affordable, step_of


@dataclass(frozen=True, eq=False)
class ProposingSat:
    judge: Judge
    filters: Filters
    solver: str = SOLVERS[0]
    holds_gil: ClassVar[bool] = True

    def asking(self, filters: Filters) -> Self:
        return replace(self, filters=filters)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        judge, before, found = self.judge, self.judge.work, list[int]()
        halves: list[tuple[int, int]] = []
        begun = 0
        while begun < len(cubes) and not halves:
            forced, allowed = pairs_of(cubes[begun : begun + 1])[0]
            begun += 1
            judge.work += tuned.test_cube_work
            free = affordable(self.filters, forced, allowed)
            if free is None or not judge.suffices(forced | free):
                pass
            elif judge.suffices(forced):
                found += [forced] if self.filters.tight or judge.is_minimal(forced) else []
            elif (reducts := self._solve(forced, free, min(budget, tuned.sat_cube_work))) is None:
                first = free & -free
                halves = [(forced | first, free ^ first), (forced, free ^ first)]
            else:
                found += sorted(reducts, key=lambda reduct: list(sets.members(reduct & free)))
            if judge.work - before >= budget or 0 < rows <= len(found):
                break
        rest = np.concatenate([cubes_of(halves, judge.words), cubes[begun:]])
        return step_of(found, self.filters, rows, rest, judge.work - before)

    def _solve(self, forced: int, free: int, budget: int) -> set[int] | None:
        """The cube's reducts, or None if it should be split."""
        if needs_another_thread(self.solver):
            return threads.executor(1).submit(self._solve, forced, free, budget).result()

        judge, encoding = self.judge, Encoding(free)
        clauses = dict.fromkeys(clause & free for clause in judge.clauses.masks if not clause & forced)
        reducts = {reduct for reduct in judge.reducts.masks if not reduct & ~(forced | free)}
        judge.work += tuned.known_set_work * (len(judge.clauses.masks) + len(judge.reducts.masks))
        if len(reducts) > tuned.sat_cube_reducts:
            return None
        judge.work += tuned.sat_clause_work * (len(clauses) + len(reducts))
        quotas = list(self.filters.quotas)
        if (forced | free).bit_count() > self.filters.max_size:
            quotas.append(Quota((1,) * judge.attributes, self.filters.max_size))
        with Solver(name=self.solver) as solver:
            solver.append_formula(map(encoding.literals, [free, *clauses]))
            solver.append_formula(_not_all(encoding, reduct & free) for reduct in sorted(reducts))
            solver.append_formula(encoding.counting(quotas, forced))
            solver.set_phases([-variable for variable in encoding.variables.values()])
            settled = self._settle(solver, encoding, forced, reducts, judge.work + max(budget, tuned.trial_work))
        return {reduct for reduct in reducts if reduct & forced == forced} if settled else None

    def _settle(self, solver: Any, encoding: Encoding, forced: int, reducts: set[int], until: int) -> bool:
        """Add to the reducts until no model is left, or the judge's work reaches a limit. Was it the first?"""
        judge, free = self.judge, sets.mask_of(encoding.attributes)
        outside = list(sets.members(judge.everything & ~forced & ~free & ~self.filters.exclude))
        flags, costs = solving_flags(self.solver), Costs(encoding, self.filters.quotas, forced)
        solving = 0
        while judge.work < until:
            solver.conf_budget(tuned.sat_call_conflicts)
            satisfiable, spent = solver.solve_limited(**flags), solver.accum_stats()
            solved, solving = (
                solving,
                tuned.test_conflict_work * spent["conflicts"] + tuned.test_propagation_work * spent["propagations"],
            )
            judge.work += tuned.sat_model_work + solving - solved
            if satisfiable is False:
                return True
            if satisfiable is None:
                continue
            variables = [literal for literal in solver.get_model()[: len(encoding.attributes)] if literal > 0]
            chosen = [encoding.attributes[variable - 1] for variable in variables]
            proposal = forced | sets.mask_of(chosen)
            if excess := costs.excess(variables):
                solver.add_clause([-variable for variable in excess])
            elif judge.suffices(proposal):
                reduct = judge.shrink(proposal, [*chosen, *sets.members(forced)])
                reducts.add(reduct)
                solver.add_clause(_not_all(encoding, reduct & free))
            else:
                clause = judge.refute(proposal, [*sets.members(free & ~proposal), *outside])
                solver.add_clause(encoding.literals(clause & free))
        return False


def _not_all(encoding: Encoding, mask: int) -> list[int]:
    return [-variable for variable in encoding.literals(mask)]
