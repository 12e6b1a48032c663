"""Surveys of components with too many reducts to list: independent probes, each of which gives weighted reducts.

Estimates and samples are both read from them, and the spread between the probes says how far either can be trusted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf, log
from random import Random

import numpy as np
from numpy.random import Generator

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.scan import absorption_work
from satreduct.errors import TimeLimitError
from satreduct.hitting.engine import FORCED, UNBOUNDED
from satreduct.hitting.enumerator import Piece
from satreduct.hitting.plan import Plan
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part, whole
from satreduct.hitting.walks import Level, Tree
from satreduct.hitting.weighted import Floats, Weighted, log_sum, with_any_twins
from satreduct.solve.clauses import ClauseSource
from satreduct.solve.probing import probe
from satreduct.solve.source import Source
from satreduct.solve.tables import TableSource

PLANNED_WALKS = 24  # that the budget should pay for, beside those that fit the guide
GUIDING_WALKS, FIRST_WALKERS, LEAST_WALKERS = 3, 32, 8
TIMED_CUBES, TIMED_REDUCTS = 8, 100_000  # searched for the pace of a listing, and the reducts that each should hold
KEPT_REDUCTS = 4096  # of one probe
FEW_REDUCTS = 1_000_000  # so few are learned or counted exactly, even if their clauses are many


class Survey(ABC):
    def __init__(self, words: int, budget: int, random: Generator, clock: Clock) -> None:
        self.words, self.budget, self.random, self.clock = words, budget, random, clock
        self.probes: list[Weighted] = []
        self._totals: list[float] = []

    @property
    @abstractmethod
    def work(self) -> int:
        """Spent so far."""

    @abstractmethod
    def _probe(self) -> Weighted: ...

    @abstractmethod
    def log_search_work(self) -> float:
        """Of the work that a whole search would take, going by the probes so far."""

    def extend(self, enough: Callable[[], bool]) -> None:
        """Probe until there is enough. The time limit ends it quietly, once there is something to show."""
        try:
            while not enough():
                self.clock.report(share=min(0.99, self.work / self.budget))
                self.probes.append(self._probe().thinned(KEPT_REDUCTS, self.random))
                self._totals.append(self.probes[-1].log_total)
        except TimeLimitError:
            if self.log_total == -inf:
                raise

    def stops(self, precise: bool) -> bool:
        """Whether probing may end, since it is precise enough or has spent its budget."""
        if len(self.probes) < tuned.least_probes:
            return bool(self.probes) and self.work > 2 * self.budget
        return (precise and self.supported) or self.work >= self.budget

    @property
    def log_total(self) -> float:
        return log_sum(np.array(self._totals)) - log(max(1, len(self._totals)))

    @property
    def pooled(self) -> Weighted:
        family, logs = Weighted.joined(self.probes, self.words)
        return Weighted(family, logs - log(len(self.probes)))

    @property
    def variance(self) -> float:
        """Of the total, as a share of its square."""
        if len(self.probes) < 2 or self.log_total == -inf:
            return inf
        return float(self._ratios.var(ddof=1)) / len(self.probes)

    @property
    def supported(self) -> bool:
        """Where a few probes carry most of the total, larger ones are yet to come, and the variance is no guide."""
        return len(self.probes) >= tuned.least_probes and self.variance * len(self.probes) <= 1.5

    @property
    def effective_size(self) -> float:
        """How many independent uniform draws would give the attributes' shares as precisely as the probes do."""
        if self.variance == inf:
            return 1
        shares = np.array([one.shares() for one in self.probes])
        mean, count = self._ratios @ shares / len(self.probes), len(self.probes)
        spread = np.square(self._ratios[:, None] * (shares - mean)).sum() / (count * (count - 1))
        return max(1, float(mean @ (1 - mean) / spread)) if spread > 1e-18 else inf

    @property
    def _ratios(self) -> Floats:
        return np.exp(np.array(self._totals) - self.log_total)


class Walks(Survey):
    """Of clauses, by `hitting.walks`."""

    def __init__(self, part: Part, source: Source, budget: int, random: Generator) -> None:
        super().__init__(part.clauses.shape[1], budget, random, source.clock)
        self._filters = part.share_of(source.request.filters)
        self._tree = Tree(part.clauses, part.root, self._filters, source.clock, source.request.jobs)
        self._walkers, self._trail = FIRST_WALKERS, list[Level]()
        for _ in range(GUIDING_WALKS):
            self.clock.report(share=min(0.99, self.work / budget))
            before, self._trail = self.work, []
            self._tree.walk(self._walkers, random, self._trail)
            self._tree.learn(self._trail)
            affordable = self._walkers * budget // (PLANNED_WALKS * (self.work - before))
            self._walkers = max(LEAST_WALKERS, min(max(affordable, self._tree.least_population), tuned.most_walkers))

    @property
    def work(self) -> int:
        return self._tree.work

    def _probe(self) -> Weighted:
        return self._tree.walk(self._walkers, self.random)

    def log_search_work(self) -> float:
        work, reducts, clauses = 1, 1, self._tree.clauses
        for cube in self._tree.typical_cubes(self._trail, TIMED_REDUCTS, TIMED_CUBES, self.random):
            forced, allowed = sets.to_masks(cube)
            # A clause that is hit twice has no more to say.
            left = sets.within(clauses[sets.sizes(sets.within(clauses, forced)) < 2], forced | allowed)
            if len(left) and sets.sizes(left).all() and not self.clock.expired:
                step = Search(left, self._filters).advance(Part(left, forced).root, tuned.task_work, 0)
                work, reducts = work + step.work, reducts + sum(step.by_size)
        return self.log_total + log(work / reducts)


class Strata(Survey):
    """Of any engine, by `solve.probing`."""

    def __init__(self, plan: Plan, source: Source, budget: int, random: Generator) -> None:
        super().__init__(plan.enumerator.words, budget, random, source.clock)
        self._plan, self._spent, self._search_work = plan, 0, 0

    @property
    def work(self) -> int:
        return self._spent

    def _probe(self) -> Weighted:
        enumerator, found = replace(self._plan.enumerator, listing=True), []

        def hear(piece: Piece, weight: int) -> None:
            if len(piece.seeds):
                logs = Weighted.of_seeds(piece.seeds, enumerator.twins).logs + log(weight)
                found.append(Weighted(with_any_twins(piece.seeds, enumerator.twins, self.random), logs))

        done = probe(enumerator, self._plan.cubes, Random(int(self.random.integers(1 << 62))), self.clock, hear)
        self._spent, self._search_work = self._spent + done.spent, self._search_work + done.work
        return Weighted.joined(found, self.words)

    def log_search_work(self) -> float:
        return log(max(1, self._search_work // len(self.probes)))


def survey_of(plan: Plan, plans: Sequence[object], source: Source, budget: int, random: Generator) -> Survey:
    """`plans` are all the components, of which the last answers for the quotas."""
    if not isinstance(source, ClauseSource):
        return Strata(plan, source, budget // 3, random)  # on one job, so that it takes about as long
    everything = whole(source.clauses(), source.request.filters)
    assert everything
    clauses = everything.clauses[sets.meets(everything.clauses, plan.attributes)]
    if not len(clauses):
        return Strata(plan, source, budget, random)
    part = Part(clauses, sets.to_masks(plan.cubes[0])[FORCED], limited=plan is plans[-1])
    return Walks(part, source, budget, random)


def unabsorbed_survey(source: Source, random: Generator) -> Survey | None:
    """Of the clauses of all pairs, where absorbing them would take long and remove few, and the reducts are many."""
    filters, clock = source.request.filters, source.clock
    if not isinstance(source, TableSource) or filters.max_size < UNBOUNDED or filters.quotas:
        return None
    rows = source.subject.rows(clock, source.request.jobs)
    words = sets.words_for(len(rows.codes))
    if rows.rival_count * words > tuned.unabsorbed_words or absorption_work(rows, clock) < tuned.unabsorbed_work:
        return None
    batches: list[Family] = [sets.empty(words)]
    for batch in rows.clauses(rows.everyone):
        clock.report()
        batches.append(batch)
    part = whole(np.concatenate(batches), filters)
    if part is None or not len(part.clauses):
        return None
    clock.enter("search")
    survey = Walks(part, source, tuned.probing_work, random)
    survey.extend(lambda: bool(survey.probes))
    return survey if survey.log_total > log(FEW_REDUCTS) else None
