"""The source for a request that has only a test of sets: epsilon, `majority`, a radius, or the user's own function."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import criterion_of, has_clauses
from satreduct.discern.refute import OverBudget
from satreduct.errors import InputError, Option
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import Filters
from satreduct.hitting.enumerator import Enumerator
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.kernels.disorder import Disorder
from satreduct.monotone.choice import Apparatus
from satreduct.monotone.judge import Refutations
from satreduct.monotone.minimum import Learning, minimise
from satreduct.monotone.quality import GroupQuality, Quality, Test
from satreduct.parallel.state import Remainder
from satreduct.solve.achieved import Achieved
from satreduct.solve.learning import Learner
from satreduct.solve.request import BASELINES, Request
from satreduct.solve.source import Source
from satreduct.solve.subject import Subject
from satreduct.solve.tables import TableSource
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table
from satreduct.table.oracle import Oracle
lazy from satreduct.discern.sufficiency import PairTest


def quality_of(subject: Subject, clock: Clock, jobs: int = 1) -> Quality:
    table, meaning = subject.data, subject.meaning
    assert isinstance(table, Table)
    if subject.comparison.relation.partitions:
        return GroupQuality(table, criterion_of(meaning).disorder, meaning.epsilon, clock)

    return PairTest(table, meaning, clock, jobs, subject.comparison)


class MonotoneSource(Source):
    def __init__(self, subject: Subject, request: Request) -> None:
        if request.engines.name in BASELINES:
            engine = Option("engine", request.engines.name)
            advice = Option("engine", "sat"), " or ", Option("engine", "search"), "."
            raise InputError(engine, f" needs clauses, and {_cause(subject)} gives none; pass ", *advice)
        if isinstance(subject.data, Oracle):
            if request.scheduler is not None:
                raise InputError(
                    Option("scheduler"), " cannot be used with a function, whose answers one process keeps."
                )
            request = replace(request, jobs=1)
        super().__init__(subject, request)

    def clauses(self) -> Family:
        raise InputError(f"There is no discernibility set, since {_cause(self.subject)} gives a test and no clauses.")

    def core(self) -> int:
        return self._exact.core() if self._exact else self._method.core

    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        return self._exact.listing(filters, wanted) if self._exact else self._plan(filters).for_listing()

    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        return self._exact.components() if self._exact else ([self._plan(self.request.filters)], self._method.name)

    def resumed(self, filters: Filters, remainder: Remainder, last: bool) -> Plan:
        return self._exact.resumed(filters, remainder, last) if self._exact else self._plan(filters)

    def minimise(self, bounds: Bounds) -> None:
        if self._exact:
            self._exact.minimise(bounds)
        else:
            minimise(self._method, bounds, self._learning(bounds), self.request.jobs)

    def achieved(self, mask: int) -> Achieved | None:
        if isinstance(self.subject.data, Oracle):
            return None
        return Achieved.of(self._quality, criterion_of(self.subject.meaning), self._quality.quality(mask))

    @cached_property
    def _quality(self) -> Quality:
        return quality_of(self.subject, self._lenient_clock, self.request.jobs)

    @cached_property
    def _lenient_clock(self) -> Clock:
        return Clock(self.clock.seconds_left + tuned.grace_seconds, self.clock.progress)

    @cached_property
    def _method(self) -> Apparatus:
        data, request = self.subject.data, self.request
        if isinstance(data, Oracle):
            data.spot_check(self._lenient_clock)
        test: Test = data if isinstance(data, Oracle) else self._quality
        self.clock.enter("search")
        self._lenient_clock.enter("search")
        return Apparatus(test, len(data.names), request.engines, request.filters.max_size, self._lenient_clock)

    @cached_property
    def _exact(self) -> Source | None:
        """The same request as a matter of clauses, where no row or pair may be lost after all. That is far faster."""
        meaning = self.subject.meaning
        if isinstance(self.subject.data, Oracle) or self._quality.needed != self._quality.full:
            return None
        exact = Meaning(meaning.criterion, meaning.missing, relation=meaning.relation)
        if criterion_of(meaning).disorder == Disorder.MINORITY and self._quality.full == self._quality.total:
            exact = replace(exact, criterion="positive")
        if not has_clauses(exact):
            return None
        source = TableSource(Subject(self.subject.data, exact), self.request)
        source.clock = self.clock
        return source

    def _plan(self, filters: Filters) -> Plan:
        method = self._method
        enumerator = Enumerator(method.engine(filters, method.core), filters, method.judge.words)
        return Plan(enumerator, method.root(filters, method.core), method.judge.everything, method.name)

    def _learning(self, bounds: Bounds) -> Learning:
        judge = self._method.judge
        test = Refutations(judge, judge.everything & ~bounds.filters.exclude)
        learner = Learner(test, sets.empty(judge.words), self.request.engines, self.clock)

        def learn(work: int) -> int | None:
            self.clock.report()
            test.budget = work
            try:
                learner.minimise(bounds, self.request.jobs)
            except OverBudget:
                return work - int(test.budget)
            return None

        return learn


def _cause(subject: Subject) -> str:
    if isinstance(subject.data, Oracle):
        return "a function"
    if subject.meaning.epsilon:
        return "an epsilon"
    return "a radius" if subject.meaning.relation else f"the criterion {subject.criterion}"
