"""Which engine takes some clauses.

`auto` gives `sat` one bounded try, which spares a small job the kernel. If that does not finish, its results are
dropped and `search` starts afresh. The try is bounded by counted work, so the choice never varies.
"""

from dataclasses import dataclass, replace

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Engine, Filters, Step
from satreduct.hitting.peeling import with_peeling
from satreduct.hitting.sat import SOLVERS, Sat
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part


@dataclass(frozen=True)
class Engines:
    name: str = "auto"
    solver: str = SOLVERS[0]

    @property
    def for_large(self) -> str:
        return "sat" if self.name == "sat" else "search"

    @property
    def for_small(self) -> str:
        return "search" if self.name == "search" else "sat"

    def make(self, name: str, clauses: Family, filters: Filters) -> Engine:
        if name == "search" and len(clauses):
            return with_peeling(clauses, filters, lambda: Search(clauses, filters), may_replace=True)
        return with_peeling(clauses, filters, lambda: Sat(clauses, filters, self.solver), may_replace=False)

    def trial(self, part: Part, filters: Filters) -> Step | None:
        """All of a part's reducts, if they come cheaply."""
        own = replace(part.share_of(filters), tight=False)
        if self.name != "auto":
            step = self.make(self.for_small, part.clauses, own).advance(part.root, tuned.trial_work, tuned.factor_sets)
        elif _is_long(part.clauses):
            return None
        else:
            engine = Sat(part.clauses, own, self.solver, patience=tuned.sat_trial_work)
            step = engine.advance(part.root, 0, tuned.factor_sets)
        return None if len(step.rest) else step


def _is_long(clauses: Family) -> bool:
    return len(clauses) > tuned.trial_clauses or int(sets.sizes(clauses).sum()) > tuned.trial_literals
