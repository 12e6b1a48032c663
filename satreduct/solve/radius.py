"""The source for a radius with no epsilon, where a set must tell every pair apart.

A failure is then one pair, which gives a short clause at once, so learning finds the minimum. A listing goes to the
compiled search if the pairs that matter can be held. On a taller table it goes to learning, and to the engines for any
test only if that runs out of work.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from satreduct.base import sets
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.distances import RadiusRefuter
from satreduct.hitting import plan
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import Filters, cubes_of
from satreduct.hitting.enumerator import Enumerator
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.hitting.simplify import Part
from satreduct.monotone.radius import RadiusSearch
from satreduct.solve.learning import Learner
from satreduct.solve.monotone import MonotoneSource


class RadiusSource(MonotoneSource):
    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        if (found := self._learned(filters, wanted)) is None:
            return super().listing(filters, wanted)
        return plan.listed(found, "learning")

    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        if (found := self._learned(self.request.filters)) is not None:
            return [Solved(Part(found[:0]), found)], "learning"
        whole = self._plan(self.request.filters)
        return [whole], whole.engine

    def minimise(self, bounds: Bounds) -> None:
        if self.request.engines.name == "auto" and bounds.filters.only_downward:
            learner = self._new_learner(math.inf)
            self._offer_some(learner, bounds)
            learner.minimise(bounds, self.request.jobs)
        if not bounds.settled:
            super().minimise(bounds)

    def _offer_some(self, learner: Learner, bounds: Bounds) -> None:
        """A greedy reduct for a stopped run to show. Learning another teaches many clauses at once."""
        exclude = bounds.filters.exclude
        learner.offer_near(self._refuter.greedy(self.subject.everything & ~exclude, bounds.costs), bounds)
        learner.test.budget = tuned.first_reduct_work
        found = learner.reducts(Filters(exclude=exclude), wanted=1)
        learner.test.budget = math.inf
        for reduct in [] if found is None else sets.to_masks(found):
            bounds.offer(reduct)

    def _plan(self, filters: Filters) -> Plan:
        if self._searched_pairs is None:
            return super()._plan(filters)
        self.clock.enter("search")
        words, everything = sets.words_for(len(self.subject.data.names)), self.subject.everything
        free = everything & ~filters.include & ~filters.exclude
        root = [] if filters.include & filters.exclude else [(filters.include, free)]
        engine = RadiusSearch.over(self._refuter.relation, self._searched_pairs, filters)
        return Plan(Enumerator(engine, filters, words), cubes_of(root, words), everything, "search")

    def _learned(self, filters: Filters, wanted: int | None = None) -> Family | None:
        if self.request.engines.name != "auto" or self._searched_pairs is not None:
            return None
        return self._new_learner(tuned.radius_learning_work).reducts(filters, wanted)

    @cached_property
    def _searched_pairs(self) -> Integers | None:
        if self.request.engines.name == "sat" or len(self.subject.data.names) > tuned.knapsack_attributes:
            return None
        self._refuter.budget = math.inf
        return self._refuter.decisive_pairs(tuned.radius_sifting_work)

    def _new_learner(self, budget: float) -> Learner:
        self._refuter.budget = budget
        nothing = sets.empty(sets.words_for(len(self.subject.data.names)))
        return Learner(self._refuter, nothing, self.request.engines, self.clock)

    @cached_property
    def _refuter(self) -> RadiusRefuter:
        jobs = self.request.jobs
        return RadiusRefuter(self.subject.comparison.excused(self.clock, jobs), self.clock, jobs=jobs)
