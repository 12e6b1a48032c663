"""Closes the gap between the two bounds on a cheapest reduct. No one method wins everywhere, so five take turns.

- The search is the favourite where reducts are short. It seeks one no larger than the lower bound, which either finds
  the optimum or raises that bound by one, and anything cheaper than the best so far. It alone heeds every filter.
- Branch and cut is the favourite elsewhere.
- A local search lowers the upper bound early, which lets both prune.
- MaxSAT raises the lower bound, and wins where that takes many small cores. It goes first on a small job, which then
  links no kernel.
- HiGHS serves where a dense tableau would be too large. It joins last, since it is slow to load.

The others get a small share of the favourite's work, unless they have the better bound or are likely to finish first.
"""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.bounds import Bounds
from satreduct.hitting.branching import Branching
from satreduct.hitting.engine import Cubes, Engine, Step
from satreduct.hitting.greedy import Greedy
from satreduct.hitting.relaxation import Relaxation
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part, without_dominated
from satreduct.hitting.turns import Contender, Turn, Turns
lazy from satreduct.hitting.covering import turns
lazy from satreduct.hitting.maxsat import cheapest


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


class _Over(Exception):
    """Unwinds out of the MaxSAT solver."""


class Contest:
    def __init__(self, part: Part, bounds: Bounds, clock: Clock, jobs: int) -> None:
        self.part, self.bounds, self.clock, self.jobs = part, bounds, clock, jobs
        self.greedy = Greedy(part.clauses, bounds.costs, clock)
        self.core = part.forced & ~sets.union(part.clauses)
        first = self.greedy.complete(self.core)
        bounds.offer(first)
        bounds.raise_to(bounds.cost(part.forced) if len(part.clauses) else bounds.upper)
        self.depth = (first & ~self.core).bit_count()  # about the size of the optimum, less the core

    @cached_property
    def suits_the_search(self) -> bool:
        """Its nodes are the quicker by far, above all among many clauses, but it has hardly a bound to prune with."""
        clauses, attributes, by_size = self.part.clauses, len(self.greedy.hits), self.bounds.by_size
        if by_size and attributes <= 64 and len(clauses) >= tuned.narrow_clauses * attributes:
            return True
        if len(clauses) >= tuned.crowded_clauses * attributes:
            return self.depth <= tuned.deep_reduct * (2 if by_size else 1)
        children = int(np.median(sets.sizes(clauses)))
        return by_size and self.depth <= tuned.deep_reduct and children ** max(0, self.depth - 3) <= tuned.shallow_nodes

    def run(self, budget: float = math.inf) -> int:
        """Start all methods afresh, and go on until the bounds are settled or the budget is spent. Returns the work."""
        self.work, self.budget = 0, budget
        is_small = (
            len(self.part.clauses) <= tuned.maxsat_first_clauses
            and len(self.greedy.hits) <= tuned.maxsat_first_attributes
        )
        wait = tuned.search_first_work if self.suits_the_search else 0
        self.walk = Contender(self._walk_turns(), wait)
        self.branching = Contender(self._branching_turns(), wait)
        self.search = Contender(self._search_turns(), 0 if self.suits_the_search else tuned.late_work)
        self.maxsat = Contender(None, -tuned.maxsat_first_work if is_small else wait + tuned.first_turn_work)
        self.highs = Contender(self._highs_turns(), tuned.highs_wait_work)
        self.contenders = [self.walk, self.branching, self.search, self.maxsat, self.highs]
        self.favourite = self.search if self.suits_the_search else self.branching
        try:
            with suppress(_Over):
                self._let_others_go()
                self._run_maxsat()
                self._let_others_go()
        finally:
            for contender in self.contenders:
                if contender.turns:
                    contender.turns.close()
        return self.work

    def _run_maxsat(self) -> None:
        """Its optimum may be no reduct, or break a limit that it was not told."""
        optimum = cheapest(self.part, self.bounds.filters, self.bounds.costs, self._pause)
        self._hear(self.maxsat, Turn(self.bounds.upper if optimum is None else self.bounds.cost(optimum), optimum, 0))
        self.contenders.remove(self.maxsat)

    def _pause(self, lower: int, work: int) -> None:
        self._hear(self.maxsat, Turn(lower, None, work))
        self._let_others_go()

    def _let_others_go(self) -> None:
        """Until it is MaxSAT's turn."""
        while not self.bounds.settled and self.work < self.budget:
            contender = min(self.contenders, key=lambda one: one.due)
            if contender.turns is None:
                return
            if turn := next(contender.turns, None):
                self._hear(contender, turn)
            else:
                self._retire(contender)
        raise _Over

    def _retire(self, contender: Contender) -> None:
        """It has run out of room, or has done what it can without all of the filters."""
        self.contenders.remove(contender)
        if contender is self.favourite:
            self.favourite = self.highs if self.highs in self.contenders else self.search
            self.favourite.due = contender.due

    def _hear(self, contender: Contender, turn: Turn) -> None:
        if turn.proposal is not None:
            self.bounds.offer(self.greedy.complete(turn.proposal | self.core))
        self.bounds.raise_to(turn.lower)
        self.work += turn.work
        contender.note(turn)
        contender.due += turn.work / self._share(contender)
        if not self.bounds.settled:
            self.clock.report()

    def _share(self, contender: Contender) -> float:
        """Of the favourite's work."""
        favourite = self.favourite
        if contender is favourite or contender.due < 0:
            return 1
        if contender is self.walk:
            return 1 / tuned.walking_share
        if contender in (self.maxsat, self.highs) and self._is_on_course(contender):
            return tuned.leader_share
        if contender.lower > favourite.lower and contender.lower >= self.bounds.lower:
            return 1 / tuned.leader_share if contender is self.search else 1
        return 1 / tuned.trailing_share

    def _is_on_course(self, solver: Contender) -> bool:
        """Whether it is likely to finish before the favourite, which must still have far to go."""
        bounds, favourite = self.bounds, self.favourite
        gap, spent = bounds.upper - favourite.lower, bounds.upper - bounds.cost(self.core)
        if gap * self.depth <= tuned.near_attributes * spent:
            return False
        patience = min(tuned.late_work + favourite.work, favourite.work_to_reach(bounds.upper))
        return solver.work < tuned.solver_trial_work or solver.work_to_reach(bounds.upper) < patience

    @cached_property
    def _relaxation(self) -> Relaxation:
        return Relaxation(self.part, self.bounds, self.depth)

    def _walk_turns(self) -> Turns:
        yield from self._relaxation.turns(Branching.walk)

    def _branching_turns(self) -> Turns:
        columns = len(self.greedy.hits)
        rows = min(len(self.part.clauses), columns, tuned.rows_an_attribute * self.depth)
        if rows * columns <= tuned.tableau_cells:
            yield from self._relaxation.turns(Branching.branch_and_cut)

    def _highs_turns(self) -> Turns:
        if sets.sizes(self.part.clauses).sum() <= tuned.highs_literals:
            yield from turns(self.part, self.bounds.filters, self.bounds.costs, self.clock)

    def _search_turns(self) -> Turns:
        """One sweep seeks any reduct no larger than the lower bound, and another anything cheaper than the best."""
        bounds, part = self.bounds, self.part
        if bounds.by_size and bounds.only_cost_counts and part.clauses.size <= tuned.domination_words:
            part = without_dominated(part, self.clock)
        root, search = part.root, Search(part.clauses, bounds.filters)
        rising, falling, rising_to = Sweep(root), Sweep(root), -1
        budget = max(tuned.strand_work, min(50 * part.clauses.size, tuned.longest_task_work))
        while True:
            rises = bounds.by_size and (
                bounds.lower + 1 == bounds.upper or rising.work <= 4 * falling.work + tuned.first_turn_work
            )
            sweep, cost = (rising, bounds.lower) if rises else (falling, bounds.upper - 1)
            if rises and rising_to != cost:
                rising.strands, rising_to = [root], cost
            # A set found without the test for minimality shrinks to a reduct that downward filters still admit.
            before, engine = sweep.work, search.asking(bounds.tightly_within(cost))
            for found in sweep.advance(engine, budget, self.clock, self.jobs):
                bounds.offer(self.greedy.shrink(found))
            yield Turn(0 if sweep.strands else cost + 1, None, sweep.work - before)
