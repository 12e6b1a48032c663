"""The source for a table, which learns only the clauses that the request needs.

A small table's pairs are simply compared. On a large one, a request for some of the reducts goes to learning first,
with a budget of counted work set by what the pair scan and its absorption would cost. If that runs out, all the clauses
are built after all. A request for every reduct starts the same way if the scan would keep it waiting.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import TooManyClauses
from satreduct.discern.refute import OverBudget, Refuter
from satreduct.discern.rows import Rows
from satreduct.discern.scan import absorption_work, scan_work
from satreduct.errors import Option
from satreduct.hitting import plan
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import UNBOUNDED, Filters, Quota
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.hitting.simplify import Part
from satreduct.solve.clauses import ClauseSource
from satreduct.solve.learning import Learner, learner_of


class TableSource(ClauseSource):
    _latest: Learner | None = None

    def clauses(self) -> Family:
        learner = self._latest
        given_up = learner.clauses if learner and learner.test.budget < 0 else None
        self.clock.enter("clauses")
        with _advising(" Leave some attributes out with ", Option("ignore"), "."):
            self.subject.clauses(self.clock, self.request.jobs, given_up)
        return super().clauses()

    def early(self, filters: Filters) -> Iterator[tuple[Family, Filters | None]]:
        """Every reduct within a few attributes, and then within one more at a time, for as long as learning pays."""
        if self.request.engines.name != "auto" or _is_bounded(filters) or not self._learns:
            return
        if (scanning := scan_work(self._rows)) < tuned.patient_work:
            return
        learner, everything = self._new_learner(), self.subject.everything
        learner.test.budget = tuned.first_reduct_work + scanning // 2
        first = learner.reducts(Filters(exclude=filters.exclude), wanted=1)
        if first is None or not len(first):
            return
        usable, covered = everything & ~filters.exclude, 0
        seed = min(sets.to_masks(first), key=int.bit_count) | filters.include & usable
        for added in seed, *(1 << attribute for attribute in sets.members(usable & ~seed)):
            covered |= added
            found = learner.reducts(replace(filters, exclude=everything & ~covered))
            if found is None:
                return
            fresh = found if added == seed else found[sets.meets(found, added)]
            rest = None if covered == usable else _reaching_outside(filters, covered, everything.bit_length())
            yield sets.in_reading_order(fresh), rest

    def core(self) -> int:
        rows = self._rows
        if rows.relation.partitions or not rows.is_small:
            budget = math.inf if rows.relation.partitions else self._scanning_work
            with suppress(OverBudget):
                return Refuter(rows, self.clock, budget, self.request.jobs).core()
        return super().core()

    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        found = self._learned
        if found is None and wanted and self._learns:
            found = self._learner.reducts(filters, wanted)
        if found is None:
            with _advising(" Ask for fewer reducts with ", Option("max_size"), " or ", Option("limit"), "."):
                return super().listing(filters)
        self.clock.enter("search")
        return plan.listed(found[filters.admits(found)], self._learning_engine)

    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        if self._learned is None:
            with _advising(" Count only the short reducts with ", Option("max_size"), "."):
                return super().components()
        return [Solved(Part(self._learned[:0]), self._learned)], self._learning_engine

    def minimise(self, bounds: Bounds) -> None:
        """Several searches for a minimum share what is learned, and its budget."""
        if self._learns and (learner := self._learner).test.budget >= 0:
            with suppress(OverBudget):
                if bounds.lower < bounds.filters.max_size:  # or else any reduct that passes ends the search
                    _offer_any(learner, bounds)
                learner.minimise(bounds, self.request.jobs)
        if not bounds.settled:
            super().minimise(bounds)

    @property
    def _rows(self) -> Rows:
        return self.subject.rows(self.clock, self.request.jobs)

    @cached_property
    def _learns(self) -> bool:
        return not self._rows.is_small

    @cached_property
    def _learned(self) -> Family | None:
        """Every reduct of a bounded request, if learning finds them within its budget."""
        filters = self.request.filters
        return self._learner.reducts(filters) if _is_bounded(filters) and self._learns else None

    @property
    def _learning_engine(self) -> str:
        return "learning" if self.request.engines.name == "auto" else self.request.engines.name

    @cached_property
    def _learner(self) -> Learner:
        return self._new_learner()

    @cached_property
    def _scanning_work(self) -> int:
        return tuned.linking_work + scan_work(self._rows) + absorption_work(self._rows, self.clock)

    def _new_learner(self) -> Learner:
        self._latest = learner_of(self._rows, self.request.engines, self._scanning_work, self.clock, self.request.jobs)
        return self._latest


def _is_bounded(filters: Filters) -> bool:
    return filters.downward != Filters(exclude=filters.exclude)


def _reaching_outside(filters: Filters, covered: int, attributes: int) -> Filters:
    """The filters, for the sets that have an attribute which is not covered."""
    some_other = Quota(tuple((covered >> attribute & 1) - 1 for attribute in range(attributes)), -1)
    return replace(filters, quotas=(*filters.quotas, some_other))


@contextmanager
def _advising(*advice: str | Option) -> Iterator[None]:
    """Around work that needs all the clauses: what the user can do if they are too many."""
    try:
        yield
    except TooManyClauses as error:
        raise TooManyClauses(error.message, *advice) from None


def _offer_any(learner: Learner, bounds: Bounds) -> None:
    """Something to show for a stopped run: any reduct or, failing that, one that passes the filters."""
    allowance = learner.test.budget
    for filters in Filters(exclude=bounds.filters.exclude), replace(bounds.filters, max_size=UNBOUNDED):
        if bounds.best is not None:
            break
        learner.test.budget = allowance + tuned.first_reduct_work
        some = learner.reducts(filters, wanted=1)
        if some is None:
            raise OverBudget  # the scan is then the cheaper way even to one reduct
        for reduct in sorted(sets.to_masks(some), key=bounds.cost):
            bounds.offer(reduct)
    learner.test.budget = allowance
