"""A cheapest reduct, proved, by closing the gap between two bounds. Size is the cost where all cost one.

No one method wins, so five take turns by counted work:
- MaxSAT raises the lower bound, and ends with an optimum. It wins on sparse clauses with small cores.
- A search for any reduct no larger than the lower bound either finds the optimum or raises the bound by one.
- A search for anything cheaper than the best so far improves on it, and proves it when it runs out.
- A greedy walk lowers the upper bound early.
- HiGHS moves both bounds. It joins late, since it is slow to load.
Whichever of MaxSAT and the search has the higher bound gets most of their work. Where the optimum is long and the
attributes are many, which is beyond any search, HiGHS gets several times as much; elsewhere it gets a fraction.
"""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Engine, Filters, Quota, Step
from satreduct.hitting.greedy import Greedy
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part, components, whole, without_dominated
from satreduct.hitting.small import hitting_sets


@dataclass
class Bounds:
    """What is known so far. It stays true whenever the work stops."""

    filters: Filters
    costs: tuple[int, ...]
    listener: Callable[["Bounds"], None] | None = None
    best: int | None = None
    lower: int = 0
    upper: int = field(init=False)  # the best reduct's cost, or more than any could have

    def __post_init__(self) -> None:
        self.upper = sum(self.costs) + 1

    def cost(self, mask: int) -> int:
        return sum(self.costs[attribute] for attribute in sets.members(mask))

    @cached_property
    def by_size(self) -> bool:
        return set(self.costs) <= {1}

    @property
    def settled(self) -> bool:
        return self.lower >= self.upper

    def offer(self, reduct: int) -> None:
        family = sets.from_masks([reduct], sets.words_for(len(self.costs)))
        if self.cost(reduct) < self.upper and self.filters.admits(family)[0]:
            self.best, self.upper = reduct, self.cost(reduct)
            self._tell()

    def raise_to(self, lower: int) -> None:
        if min(lower, self.upper) > self.lower:
            self.lower = min(lower, self.upper)
            self._tell()

    def within(self, cost: int) -> Filters:
        """The filters for reducts that cost no more."""
        fitting = sum(total <= cost for total in accumulate(sorted(self.costs)))
        limits = self.filters.quotas + ((Quota(self.costs, cost),) if not self.by_size else ())
        return replace(self.filters, max_size=min(self.filters.max_size, fitting), quotas=limits)

    def tightly_within(self, cost: int) -> Filters:
        """As `within`, less the test for minimality where filters allow. At the optimal cost, that gives the optima."""
        return replace(self.within(cost), tight=self.filters.only_downward and all(self.costs))

    def _tell(self) -> None:
        if self.listener:
            self.listener(self)


def minimise(clauses: Family, bounds: Bounds, clock: Clock, jobs: int) -> int:
    """Work until the bounds are settled. Returns how much work that was."""
    part, work = whole(clauses, bounds.filters), 0
    if part and not (bounds.filters.include or bounds.filters.quotas):
        if bounds.by_size or bounds.filters.max_size >= len(bounds.costs):
            part = _without_tiny_components(part, bounds, clock)
        if bounds.by_size and part.clauses.size <= tuned.domination_words:
            part = without_dominated(part, clock)
    if part and not len(part.clauses):
        bounds.offer(part.forced)
    elif part:
        contest = _Contest(part, bounds, clock, jobs)
        with suppress(_Settled), closing(contest.highs):
            contest.run()
        work = contest.work + contest.highs_work
    bounds.raise_to(bounds.upper)
    return work


def _without_tiny_components(part: Part, bounds: Bounds, clock: Clock) -> Part:
    """Each that plain Python can solve is replaced by its optimum, which is forced like the core."""
    parts = components(part, bounds.filters, clock)
    if len(parts) == 1:
        return part
    forced, left = part.forced, [part.clauses[:0]]
    for one in parts:
        clock.check()
        few = len(one.clauses) <= tuned.plain_sets
        if few and (reducts := hitting_sets(sets.to_masks(one.clauses), tuned.plain_sets)):
            forced |= min(reducts, key=bounds.cost)
        else:
            left.append(one.clauses)
    clauses = np.concatenate(left)
    return Part(clauses[np.argsort(sets.sizes(clauses), kind="stable")], forced)


class _Settled(Exception):
    """Unwinds out of the MaxSAT solver."""


class Sweep:
    """A search cut into strands, which threads can take."""

    def __init__(self, root: Cubes) -> None:
        self.strands = [root]
        self.work = 0

    def advance(self, engine: Engine, budget: int, clock: Clock, jobs: int, rows: int = 1) -> list[int]:
        def step(cubes: Cubes) -> Step:
            clock.check()
            return engine.advance(cubes, budget, rows)

        steps = threads.apply(step, self.strands, jobs)
        self.work += sum(step.work for step in steps) + 200_000
        self.strands = [step.rest for step in steps if len(step.rest)]
        while 0 < len(self.strands) < min(tuned.strands, self.work // budget):
            self.strands.sort(key=len)
            if len(self.strands[-1]) < 2:
                break
            self.strands[-1:] = self.strands[-1][::2], self.strands[-1][1::2]
        return sets.to_masks(np.concatenate([step.reducts for step in steps]))


class _Contest:
    def __init__(self, part: Part, bounds: Bounds, clock: Clock, jobs: int) -> None:
        self.part, self.bounds, self.clock, self.jobs = part, bounds, clock, jobs
        self.greedy = Greedy(part.clauses, bounds.costs, clock)
        self.core = part.forced & ~sets.union(part.clauses)
        self.walker = self.greedy.complete(self.core)
        self.by_size = bounds.by_size
        self.rising, self.falling = Sweep(part.root), Sweep(part.root)
        self.search: Search | None = None
        self.search_work = self.solver_work = self.highs_work = self.search_bound = 0
        deep = (self.walker & ~self.core).bit_count() > tuned.deep_reduct
        self.highs_leads = deep and len(self.greedy.attributes) > 64
        self.highs = self._highs_turns()
        head_start = 5 * tuned.first_turn_work
        self.owed = -head_start if deep or len(part.clauses) <= tuned.maxsat_first_clauses else head_start  # the search

    @property
    def work(self) -> int:
        """Of all but HiGHS."""
        return self.search_work + self.solver_work + self.greedy.work

    def run(self) -> None:
        self.bounds.offer(self.walker)
        self.bounds.raise_to(self.bounds.cost(self.part.forced))
        self._pause(0, 0)
        from satreduct.hitting.maxsat import cheapest

        optimum = cheapest(self.part, self.bounds.filters, self.bounds.costs, self._pause)
        if optimum is not None:
            self.bounds.offer(self.greedy.shrink(optimum))
            self.bounds.raise_to(self.bounds.cost(optimum))
            while not self.bounds.settled:  # the optimum is no reduct, or breaks a quota that MaxSAT was not told
                self._take_turn()

    def _pause(self, lower: int, work: int) -> None:
        """MaxSAT has this bound after so much more work. The others catch up."""
        self.clock.check()
        self.bounds.raise_to(lower)
        self.solver_work += work
        if self.search_bound > lower:
            self.owed += work * 2 * tuned.leader_share
        else:
            self.owed += work // 4 if self.by_size or self.highs_leads else work
        self._serve_highs()
        while self.owed > 0 and not self.bounds.settled:
            self.owed -= self._take_turn()
            self._serve_highs()
        if self.bounds.settled:
            raise _Settled

    def _serve_highs(self) -> None:
        late = self.work - tuned.highs_wait_work
        due = (
            late * tuned.leader_share if self.highs_leads else (late - 10 * tuned.highs_wait_work) // tuned.leader_share
        )
        while self.highs_work < due and not self.bounds.settled and (work := next(self.highs, 0)):
            self.highs_work += work

    def _highs_turns(self) -> Generator[int, None, None]:
        if sets.sizes(self.part.clauses).sum() > tuned.highs_literals:
            return
        from satreduct.hitting.covering import turns

        with closing(turns(self.part, self.bounds.filters, self.bounds.costs, self.clock)) as program:
            for lower, proposal, work in program:
                if proposal is not None and sets.meets(self.part.clauses, proposal).all():
                    self.bounds.offer(self.greedy.shrink(proposal | self.core))
                self.bounds.raise_to(lower)
                self.clock.report()
                yield work

    def _take_turn(self) -> int:
        bounds = self.bounds
        self.clock.report()
        self.search = self.search or Search(self.part.clauses, bounds.filters)
        rises = self.by_size and (
            bounds.lower + 1 == bounds.upper or self.rising.work <= 4 * self.falling.work + tuned.first_turn_work
        )
        sweep, cost = (self.rising, bounds.lower) if rises else (self.falling, bounds.upper - 1)
        if rises and self.search_bound != cost:
            sweep.strands, self.search_bound = [self.part.root], cost
        # A set found without the test for minimality shrinks to a reduct that downward filters still admit.
        engine = self.search.asking(bounds.tightly_within(cost))
        before = sweep.work
        for found in sweep.advance(engine, max(tuned.strand_work, 50 * self.part.clauses.size), self.clock, self.jobs):
            bounds.offer(self.greedy.shrink(found))
        if not sweep.strands:
            bounds.raise_to(cost + 1 if cost < bounds.filters.max_size or not self.by_size else bounds.upper)
            sweep.strands, self.search_bound = [self.part.root], bounds.lower
        self.search_work += sweep.work - before
        self._walk()
        return sweep.work - before

    def _walk(self) -> None:
        while self.greedy.work < self.search_work // 8 and not self.bounds.settled:
            self.clock.check()
            step = self.greedy.neighbour(self.walker)
            if self.bounds.cost(step) <= self.bounds.cost(self.walker) or self.greedy.random.random() < 0.02:
                self.walker = step
                self.bounds.offer(step)
