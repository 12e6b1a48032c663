"""Decides how much of a table's clauses a question needs, and how to get them.

A small table's pairs are simply compared. Otherwise learning goes first, with a budget of counted work set
by what the pair scan would cost, and the scan takes over if that runs out. A request about some of the
reducts gets a larger budget, because learning then also saves the absorption.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.discern.criteria import labelled, positive_region
from satreduct.discern.refute import OverBudget
from satreduct.discern.rows import Rows
from satreduct.discern.scan import absorption_work, is_small, scan, scan_work
from satreduct.hitting import plan
from satreduct.hitting.engine import UNBOUNDED, Filters
from satreduct.hitting.minimum import Bounds, minimise
from satreduct.hitting.plan import Engines, Plan
from satreduct.solve.learning import Learner
from satreduct.solve.request import BASELINES, Request
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily, Table


class Subject:
    """A problem's data, and what has been worked out from it. That never depends on the question."""

    def __init__(self, data: Table | SetFamily, meaning: Meaning) -> None:
        self.data, self.meaning = data, meaning
        self.criterion, self.missing = meaning.criterion, meaning.missing
        self.clauses: Family | None = None
        self._rows: Rows | None = None

    def names_of(self, mask: int) -> tuple[str, ...]:
        return tuple(self.data.names[attribute] for attribute in sets.members(mask))

    def why_empty(self) -> list[str]:
        """Why the empty set is the only reduct, or why there is none, once a question has shown it."""
        if self.clauses is None or (len(self.clauses) and self.clauses[0].any()):
            return []
        if isinstance(self.data, SetFamily):
            return [
                "The family holds the empty set, which nothing can hit." if len(self.clauses) else "There are no sets."
            ]
        if self.criterion == "positive" and self.data.rows:
            everything = (1 << len(self.data.names)) - 1
            if not positive_region(self.data, self.meaning, everything, Clock()).any():
                return ["The positive region is empty, so the empty set preserves it; try --criterion pairwise."]
        return ["No two rows both must and can be told apart, so the empty set is the only reduct."]

    def rows(self, clock: Clock) -> Rows:
        assert isinstance(self.data, Table)
        self._rows = self._rows or labelled(self.data, self.meaning, clock)
        return self._rows


def source_for(subject: Subject, request: Request) -> "Source":
    return Source(subject, request)


class Source:
    """Lives for one run of one question."""

    def __init__(self, subject: Subject, request: Request) -> None:
        self.subject, self.request, self.clock = subject, request, request.start()
        self.statistics: dict[str, int] = {}
        self.clock.enter("clauses")

    def clauses(self) -> Family:
        """The whole minimal discernibility set."""
        subject, jobs = self.subject, self.request.jobs
        if subject.clauses is None:
            self.clock.enter("clauses")
            if isinstance(subject.data, SetFamily):
                subject.clauses = minimal_sets(subject.data.sets, self.clock, jobs)
            else:
                subject.clauses = self._learn_or_scan()
            subject.clauses.flags.writeable = False
        self.clock.enter("search")
        return subject.clauses

    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        """`filters` is the question's or a narrower one. With `wanted`, the plan may hold only that many reducts."""
        found = self.in_hand
        if found is None and wanted and self._learns:
            found = self._partial_learner.reducts(filters, wanted)
        if found is None:
            return plan.listing(self.clauses(), filters, self.request.engines, self.clock)
        self.clock.enter("search")
        return plan.listed(found[filters.admits(found)], self.engine_in_hand)

    @cached_property
    def in_hand(self) -> Family | None:
        """Every reduct of the question, if the way to them is one that ends up holding them all."""
        filters = self.request.filters
        if self.request.engines.name in BASELINES:
            reducts = self._baseline()
            return reducts[filters.admits(reducts)]
        if self._learns and filters.downward != Filters(exclude=filters.exclude):
            return self._partial_learner.reducts(filters)
        return None

    @property
    def counts_from_clauses(self) -> bool:
        """A count has no order, so it may use clauses that an earlier question left. A listing may not."""
        return self.subject.clauses is not None and self.request.engines.name not in BASELINES

    @property
    def engine_in_hand(self) -> str:
        return "learning" if self.request.engines.name == "auto" else self.request.engines.name

    def minimise(self, bounds: Bounds) -> None:
        if self.request.engines.name in BASELINES:
            assert self.in_hand is not None
            for reduct in sorted(sets.to_masks(self.in_hand), key=bounds.cost)[:1]:
                bounds.offer(reduct)
            bounds.raise_to(bounds.upper)
        elif self._learns:
            with suppress(OverBudget):
                self._minimise_by_learning(bounds)
        if not bounds.settled:
            minimise(self.clauses(), bounds, self.clock, self.request.jobs)

    @cached_property
    def _learns(self) -> bool:
        return isinstance(self.subject.data, Table) and not is_small(self.subject.rows(self.clock))

    @cached_property
    def _partial_learner(self) -> Learner:
        return self._new_partial_learner()

    def _new_partial_learner(self) -> Learner:
        rows = self.subject.rows(self.clock)
        absorption = absorption_work(rows, self.clock)
        return Learner(rows, self.request.engines, tuned.linking_work + scan_work(rows) + absorption, self.clock)

    def _learn_or_scan(self) -> Family:
        rows = self.subject.rows(self.clock)
        known = sets.empty(sets.words_for(len(rows.codes)))
        if self._learns:
            learner = Learner(rows, Engines().in_any_order(), tuned.linking_work + scan_work(rows) // 2, self.clock)
            if learner.reducts(Filters()) is not None:
                return learner.clauses
            known = learner.clauses
        return scan(rows, known, self.clock, self.request.jobs)

    def _minimise_by_learning(self, bounds: Bounds) -> None:
        """An optimum of the known clauses is a lower bound, and the answer if it is sufficient."""
        # First something to show for a stopped run: any reduct, or failing that one that passes the filters.
        relaxed, learner = bounds.filters.downward, self._new_partial_learner()
        allowance = learner.refuter.budget
        for filters in Filters(exclude=relaxed.exclude), replace(bounds.filters, max_size=UNBOUNDED):
            if bounds.best is None:
                learner.refuter.budget = allowance + tuned.first_reduct_work
                some = learner.reducts(filters, wanted=16)
                if some is None and filters.only_downward and not filters.quotas:
                    raise OverBudget  # the scan is then the cheaper way even to one reduct
                for reduct in sorted(sets.to_masks(some) if some is not None else (), key=bounds.cost):
                    bounds.offer(reduct)
        learner.refuter.budget = allowance
        words = learner.clauses.shape[1]
        while not bounds.settled:
            partial = Bounds(relaxed, bounds.costs, lambda known: bounds.raise_to(known.lower), lower=bounds.lower)
            work = minimise(learner.clauses, partial, self.clock, self.request.jobs)
            if partial.best is None:
                bounds.raise_to(bounds.upper)
                return
            if len(learner.test(sets.from_masks([partial.best], words))):
                bounds.offer(partial.best)
                return
            learner.refuter.spend(work)
            # Many more candidates of that cost teach more clauses than a round for each would.
            if max(bounds.costs) == 1 and partial.upper <= tuned.deep_reduct:
                others, _ = learner.candidates(partial.within(partial.upper), 1024)
                for reduct in sets.to_masks(learner.test(others)):
                    bounds.offer(reduct)

    def _baseline(self) -> Family:
        from satreduct.baselines.expansion import expansion
        from satreduct.baselines.tree import red_hbs

        name, clauses = self.request.engines.name, self.clauses()
        outcome = (
            expansion(clauses, self.clock) if name == "expansion" else red_hbs(clauses, self.clock, name == "tree")
        )
        self.statistics = {"paths": outcome.paths, "peak_storage": outcome.peak_storage}
        return outcome.reducts
