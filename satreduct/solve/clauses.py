"""The source that takes the whole minimal discernibility set to the hitting-set engines."""

from collections.abc import Sequence
from functools import cached_property

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.errors import InputError
from satreduct.hitting import plan
from satreduct.hitting.decompose import Solved, decompose
from satreduct.hitting.engine import Filters
from satreduct.hitting.frontier import paths_of
from satreduct.hitting.minimum import Bounds, minimise
from satreduct.hitting.paths import Paths
from satreduct.hitting.plan import Plan
from satreduct.hitting.simplify import Part, core_of, whole
from satreduct.parallel.state import Remainder
from satreduct.solve.source import Source


class ClauseSource(Source):
    @cached_property
    def _decomposed(self) -> list[Solved | Part]:
        return decompose(self.clauses(), self.request.filters, self.request.engines, self.clock)

    def clauses(self) -> Family:
        self.clock.enter("clauses")
        clauses = self.subject.clauses(self.clock, self.request.jobs)
        self.clock.enter("search")
        return clauses

    def core(self) -> int:
        return core_of(self.clauses())

    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        return plan.listing(self.clauses(), filters, self.request.engines, self.clock)

    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        filters, engines = self.request.filters, self.request.engines
        found = self._decomposed
        planned: list[Solved | Plan] = []
        for one in found:
            self.clock.check()
            planned.append(one if isinstance(one, Solved) else plan.searching(one, filters, engines, len(found) - 1))
        return planned, engines.for_small

    def paths(self, component: int) -> Paths | None:
        """A quicker way to count one of the planned components, if `auto` finds one."""
        part = self._decomposed[component]
        if self.request.engines.name != "auto" or isinstance(part, Solved):
            return None
        return paths_of(part, self.request.filters, self.clock)

    def resumed(self, filters: Filters, remainder: Remainder, last: bool) -> Plan:
        everything = whole(self.clauses(), filters)
        if everything is None:
            raise InputError("The checkpoint has open cubes where there is no reduct; delete it to start again.")
        clauses = everything.clauses[sets.meets(everything.clauses, remainder.attributes)]
        part = Part(clauses, everything.forced, limited=last).merging(remainder.twins)
        return plan.searching(part, filters, self.request.engines)

    def minimise(self, bounds: Bounds) -> None:
        minimise(self.clauses(), bounds, self.clock, self.request.jobs)
