"""The source for the binary-tree paper's engines, which find all reducts at once and filter them afterwards."""

from collections.abc import Sequence
from functools import cached_property

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.baselines.expansion import expansion
from satreduct.baselines.tree import red_hbs
from satreduct.hitting import plan
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import Filters
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.hitting.simplify import Part
from satreduct.solve.clauses import ClauseSource


class TreeSource(ClauseSource):
    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        return plan.listed(self._admitted(filters), self.request.engines.name)

    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        reducts = self._admitted(self.request.filters)
        return [Solved(Part(reducts[:0]), reducts)], self.request.engines.name

    def minimise(self, bounds: Bounds) -> None:
        if reducts := sets.to_masks(self._admitted(bounds.filters)):
            bounds.offer(min(reducts, key=bounds.cost))
        bounds.raise_to(bounds.upper)

    def _admitted(self, filters: Filters) -> Family:
        return self._reducts[filters.admits(self._reducts)]

    @cached_property
    def _reducts(self) -> Family:
        name, clauses = self.request.engines.name, self.clauses()
        if name == "expansion":
            outcome = expansion(clauses, self.clock)
        else:
            outcome = red_hbs(clauses, self.clock, guided=name == "tree")
        self.statistics = {"paths": outcome.paths, "peak_storage": outcome.peak_storage}
        return outcome.reducts
