"""A cheapest reduct under a test, proved, by closing the gap between two bounds.

Four methods take turns by counted work:
- A search for a set that costs little more than the lower bound either finds one or raises that bound.
- A search for anything cheaper than the best so far improves on it, and proves it when it runs out.
- A walk takes a few attributes out of a good set, and searches for others to put in.
- Learning takes the cheapest set that meets the clauses known, which is a lower bound, until that set suffices. It wins
  where reducts are long, since the searches must then pass through too many shorter sets.
Whichever of learning and the search last raised the lower bound gets most of the work.
"""

from collections.abc import Callable
from random import Random

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import cubes_of
from satreduct.hitting.minimum import Bounds, Sweep
from satreduct.monotone.choice import Apparatus

Learning = Callable[[int], int | None]  # given some work, returns what it spent, or None if it can do no more


def minimise(method: Apparatus, bounds: Bounds, learning: Learning, jobs: int) -> None:
    """Work until the bounds are settled."""
    judge = method.judge
    usable = judge.everything & ~bounds.filters.exclude
    if judge.suffices(usable):
        _Contest(method, bounds, usable, jobs).run(learning)
    bounds.raise_to(bounds.upper)


class _Contest:
    def __init__(self, method: Apparatus, bounds: Bounds, usable: int, jobs: int) -> None:
        self.judge, self.bounds, self.usable = method.judge, bounds, usable
        self.work = self.improved_at = self.walk_owed = 0
        self.walker = self._offer(usable)
        self.forced = method.core | bounds.filters.include
        self.root = method.root(bounds.filters, method.core)
        self.engine = method.engine(bounds.filters, method.core, steady=True)
        self.quick_engine = method.quick_engine
        self.solver_only = method.name == "sat"  # its sweeps are only learning by other means, so learning leads
        self.jobs = 1 if self.engine.holds_gil else jobs
        self.rising, self.falling, self.rising_to = Sweep(self.root), Sweep(self.root), -1
        self.random = Random(0)

    def run(self, learning: Learning | None) -> None:
        bounds = self.bounds
        bounds.raise_to(bounds.cost(self.forced) if len(self.root) else bounds.upper)
        owed, learning_leads = -tuned.trial_work, self.solver_only
        while not bounds.settled:
            self.judge.clock.report()
            lower = bounds.lower
            if learning and owed > 0:
                spent = learning(owed)
                learning, work = (None, 0) if spent is None else (learning, spent)
                owed -= work
                learning_leads = learning_leads or bounds.lower > lower
            else:
                work = self._search()
                learning_leads = learning_leads and (self.solver_only or bounds.lower == lower)
                owed += self._learning_share(work, learning_leads)
            self._walk_along(work)

    def _learning_share(self, work: int, leads: bool) -> int:
        if leads:
            return work * tuned.learning_leader_share
        narrow = self.bounds.by_size and self.bounds.upper - self.bounds.lower <= tuned.narrow_gap
        return work // tuned.learning_leader_share // (tuned.learning_leader_share if narrow else 1)

    def _walk_along(self, work: int) -> None:
        self.work += work
        gaining = self.work < tuned.walk_share * self.improved_at + tuned.linking_work
        self.walk_owed += work // tuned.walk_share // (1 if gaining else tuned.walk_share)
        while self.walk_owed > 0 and not self.bounds.settled:
            self.walk_owed -= self._walk()

    def _offer(self, sufficient: int) -> int:
        """Shrink a set to a reduct, dearest first and the included attributes last."""
        costs, include = self.bounds.costs, self.bounds.filters.include
        order = sorted(sets.members(sufficient), key=lambda attribute: (include >> attribute & 1, -costs[attribute]))
        reduct = self.judge.shrink(sufficient, order)
        if self.bounds.cost(reduct) < self.bounds.upper:
            self.improved_at = self.work
        self.bounds.offer(reduct)
        return reduct

    def _search(self) -> int:
        bounds = self.bounds
        if not bounds.lower <= self.rising_to < bounds.upper:
            self.rising.strands = [self.root]
            self.rising_to = bounds.lower + (0 if bounds.by_size else (bounds.upper - 1 - bounds.lower) // 3)
        rises = self.rising_to == bounds.upper - 1 or self.rising.work < tuned.rising_share * self.falling.work
        sweep, cost = (self.rising, self.rising_to) if rises else (self.falling, bounds.upper - 1)
        before, engine = sweep.work, self.engine.asking(bounds.tightly_within(cost))
        for found in sorted(sweep.advance(engine, tuned.strand_work, self.judge.clock, self.jobs), key=bounds.cost):
            if bounds.cost(found) < bounds.upper:
                self.walker = self._offer(found)
        if not sweep.strands:
            bounds.raise_to(cost + 1)
        return sweep.work - before

    def _walk(self) -> int:
        """One step. Returns its work."""
        judge, bounds = self.judge, self.bounds
        judge.clock.check()
        members = list(sets.members(self.walker & ~self.forced))
        dropped = self.random.sample(members, min(len(members), self.random.randint(1, tuned.walk_drops)))
        kept, barred = self.forced | self.walker & ~sets.mask_of(dropped), sets.mask_of(dropped[:1])
        # Now and then a dearer set is taken, to get away from one that nothing near improves.
        cost = max(bounds.cost(self.walker), bounds.upper + bounds.cost(barred) * (self.random.random() < 0.05))
        engine = self.quick_engine(bounds.tightly_within(cost))
        step = engine.advance(cubes_of([(kept, self.usable & ~kept & ~barred)], judge.words), 0, 1)
        work, allowed = step.work, step.work + max(tuned.walk_step_work, tuned.walk_drops * step.work)
        while len(step.rest) and not len(step.reducts) and work < allowed:
            judge.clock.check()
            step = engine.advance(step.rest, min(allowed - work, tuned.task_work), 1)
            work += step.work
        before = judge.work
        if len(step.reducts):
            self.walker = self._offer(min(sets.to_masks(step.reducts), key=bounds.cost))
        return work + judge.work - before + tuned.walk_step_work // 10
