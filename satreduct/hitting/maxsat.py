"""The cheapest hitting set as MaxSAT: the clauses are hard, and "not this attribute" is soft, at its cost.

PySAT's RC2 raises a lower bound with each unsatisfiable core. It is run in slices, and between them the
caller hears the bound and may do other work, or raise an exception to end the run. A long list of clauses is
given a part at a time, shortest first: an optimum of some clauses that hits all of them is an optimum of all.
"""

from collections.abc import Callable
from typing import Any

from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.encoding import Encoding
from satreduct.hitting.engine import Filters
from satreduct.hitting.simplify import Part

SOLVER = "minisat22"  # Glucose looks at its budget only when it restarts, which can be seconds apart

Pause = Callable[[int, int], None]  # hears a lower bound, and the work done since the last call


class _Sliced:
    oracle: Any
    cost: int
    pause: Pause

    def _call_oracle(self, assumptions: list[int], expect_interrupt: bool = False) -> bool:
        while True:
            before = self.oracle.accum_stats()
            self.oracle.conf_budget(tuned.maxsat_slice_conflicts)
            self.oracle.prop_budget(tuned.maxsat_slice_propagations)
            answer = self.oracle.solve_limited(assumptions, expect_interrupt=True)
            spent = {name: value - before[name] for name, value in self.oracle.accum_stats().items()}
            self.pause(self.cost, 100_000 + 20_000 * spent["conflicts"] + 50 * spent["propagations"])
            if answer is not None:
                return answer


class _Unweighted(_Sliced, RC2): ...  # type: ignore[misc]


class _Weighted(_Sliced, RC2Stratified): ...  # type: ignore[misc]


def cheapest(part: Part, filters: Filters, costs: tuple[int, ...], pause: Pause) -> int | None:
    """A cheapest hitting set that holds the forced attributes and meets the group limits; None if there is none.

    It need not be minimal where attributes are forced or a limit sets a floor.
    """
    clauses = part.clauses[~sets.meets(part.clauses, part.forced)]
    encoding = Encoding(sets.union(part.clauses) & ~part.forced)
    hard = list(encoding.counting(filters.quotas, part.forced))
    if not all(hard):
        return None
    forced_cost = sum(costs[attribute] for attribute in sets.members(part.forced))
    variables = [encoding.variables.get(attribute, 0) for attribute in range(len(costs))]
    missed, first = clauses, int((sets.sizes(clauses).cumsum() <= tuned.maxsat_first_literals).sum()) + 1
    while True:
        hard += map(list, sets.spelled(missed[: max(first, len(hard))], variables))
        formula = WCNF()
        formula.nv, formula.hard = encoding.top, list(hard)
        for attribute, variable in encoding.variables.items():
            if costs[attribute]:  # PySAT takes a weight of 0 for a hard clause
                formula.append([-variable], weight=costs[attribute])
        method = _Weighted if len(set(formula.wght)) > 1 else _Unweighted
        with method(formula, solver=SOLVER) as rc2:
            rc2.pause = lambda bound, work: pause(forced_cost + bound, work)
            model = rc2.compute()
        if model is None:
            return None
        chosen = sets.mask_of(a for a, literal in zip(encoding.attributes, model, strict=False) if literal > 0)
        missed = clauses[~sets.meets(clauses, chosen)]
        if not len(missed):
            return chosen | part.forced
