"""Learning clauses from counterexamples, so that a tall table's pairs are never all visited.

Take minimal hitting sets of the clauses known so far and test them on the table. One that passes is a true
reduct: it is sufficient, and each subset misses a true clause. One that fails yields clauses it misses.
When all pass, the known clauses have the table's reducts, and so they are its minimal discernibility set.

Each round starts the search again, and only downward filters prune it. An attribute that is forced now
might owe its place to a clause that is not known yet.
"""

import math
from contextlib import suppress
from typing import Protocol

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.discern.refute import OverBudget, Refuter
from satreduct.discern.rows import Rows
from satreduct.discern.scan import scan, scan_work
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import Filters
from satreduct.hitting.greedy import Greedy
from satreduct.hitting.minimum import Bounds, Sweep, minimise
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import whole


class SetTest(Protocol):
    """A monotone test of sets, which explains each failure."""

    budget: float  # the work that is left, to it and its learner together

    def test(self, candidates: Family, enough: float = math.inf) -> tuple[Flags, Family]:
        """Which candidates are sufficient, and true clauses of which each of the others misses at least one.

        Once `enough` have passed, the rest may count as failed and teach nothing.
        """

    def spend(self, work: int) -> None:
        """Raises `OverBudget` once the budget is gone."""


class Learner:
    def __init__(self, test: SetTest, known: Family, engines: Engines, clock: Clock) -> None:
        """`known` are true clauses to start from, and may be none."""
        self.test, self.engines, self.clock = test, engines, clock
        self.clauses = minimal_sets(known, clock)
        self._confirmed: set[int] = set()
        self._patience: float = tuned.learning_patience_work  # with one search for an optimum of the known clauses

    def sufficient(self, candidates: Family, enough: float = math.inf) -> Family:
        """The candidates that pass, or at least `enough` of them. Those that fail become clauses."""
        passed, clauses = self.test.test(candidates, enough)
        if len(clauses):
            self.clauses = minimal_sets(np.concatenate([self.clauses, clauses]), self.clock)
        return candidates[passed]

    def reducts(self, filters: Filters, wanted: int | None = None) -> Family | None:
        """All that the filters admit, or at least `wanted` of them. None once the budget is spent."""
        with suppress(OverBudget):
            return self._reducts(filters, wanted)
        return None

    def _reducts(self, filters: Filters, wanted: int | None) -> Family | None:
        words, batch, known = self.clauses.shape[1], tuned.first_candidates, 0
        lacking = wanted or math.inf
        while len(self._confirmed) * words <= tuned.learned_words:
            self.clock.report()
            candidates, exhausted = self.candidates(filters.downward, known + batch)
            masks = sets.to_masks(candidates)
            fresh = [mask for mask in masks if mask not in self._confirmed][:batch]
            self._confirmed.update(sets.to_masks(self.sufficient(sets.from_masks(fresh, words), lacking)))
            reducts = candidates[np.array([mask in self._confirmed for mask in masks], np.bool_)]
            admitted = reducts[filters.admits(reducts)]
            if (exhausted and len(reducts) == len(candidates)) or (wanted and len(admitted) >= wanted):
                return admitted
            known, batch = len(reducts), min(2 * batch, tuned.most_candidates)
            if wanted:
                batch, lacking = min(batch, 2 * wanted + known + tuned.spare_candidates), wanted - len(admitted)
        return None

    def minimise(self, bounds: Bounds, jobs: int) -> None:
        """An optimum of the known clauses is a lower bound, and the answer if it is sufficient.

        Only downward filters shape it, so under others the bounds may be left unsettled.
        """
        relaxed, words = bounds.filters.downward, self.clauses.shape[1]
        while not bounds.settled:
            partial = Bounds(relaxed, bounds.costs, lambda known: bounds.raise_to(known.lower), lower=bounds.lower)
            work = minimise(self.clauses, partial, self.clock, jobs, self._patience)
            is_short = bounds.by_size and partial.upper <= tuned.deep_reduct
            if not partial.settled:
                # Its best set mostly teaches as much as the optimum would, but a sweep needs the proof.
                known = self.clauses
                if partial.best is not None:
                    self.offer_near(partial.best, bounds)
                if self.clauses is known or is_short:
                    self._patience *= tuned.patience_growth
                self.test.spend(work)
                continue
            if partial.best is None:
                bounds.raise_to(bounds.upper)
                return
            if len(self.sufficient(sets.from_masks([partial.best], words))):
                bounds.offer(partial.best)
                return
            self.test.spend(work)
            if not is_short:
                continue
            if len(self.clauses) < tuned.sweeping_clauses:
                # Many more candidates of that size teach more clauses than a round for each would.
                others, _ = self.candidates(partial.within(partial.upper), tuned.spare_candidates)
                for reduct in sets.to_masks(self.sufficient(others, enough=1)):
                    bounds.offer(reduct)
            elif (found := self._sweep(partial.tightly_within(partial.upper), jobs)) is None:
                bounds.raise_to(partial.upper + 1)
            else:
                bounds.offer(found)
                return

    def offer_near(self, chosen: int, bounds: Bounds) -> None:
        """Grow a set greedily until it suffices, shrink it to a reduct, and offer that."""
        words = self.clauses.shape[1]
        while not len(self.sufficient(sets.from_masks([chosen], words))):
            self.test.spend(tuned.round_work + tuned.entering_work * self.clauses.size)
            if (part := whole(self.clauses, Filters(exclude=bounds.filters.exclude))) is None:
                return
            chosen |= part.forced | Greedy(part.clauses, bounds.costs, self.clock).complete(chosen)
        for attribute in sorted(sets.members(chosen), key=bounds.costs.__getitem__)[::-1]:
            fewer = chosen ^ 1 << attribute
            if sets.meets(self.clauses, fewer).all() and len(self.sufficient(sets.from_masks([fewer], words))):
                chosen = fewer
        bounds.offer(chosen)

    def _sweep(self, filters: Filters, jobs: int) -> int | None:
        """A sufficient set of the smallest size that the known clauses allow, if there is one.

        The search never starts again. More clauses only take candidates away, so its cubes stay true while it learns.
        """
        part = whole(self.clauses, filters)
        if part is None:
            return None
        self.test.budget = math.inf  # from here the pair scan could only give the same search longer lists
        sweep, engine, learned = Sweep(part.root), Search(self.clauses, filters), [self.clauses[:0]]
        while sweep.strands:
            self.clock.report()
            found = sweep.advance(engine, tuned.longest_task_work, self.clock, jobs, tuned.spare_candidates // 4)
            candidates = sets.from_masks(found, self.clauses.shape[1])
            for clauses in learned:
                candidates = candidates[~sets.disjoint(clauses, candidates).any(axis=0)]
            passed, clauses = self.test.test(candidates, enough=1)
            if passed.any():
                return sets.to_masks(candidates[passed])[0]
            learned.append(clauses)
            if 8 * sum(map(len, learned)) > len(self.clauses) or not sweep.strands:
                self.clauses = minimal_sets(np.concatenate([self.clauses, *learned]), self.clock, jobs)
                engine, learned = Search(self.clauses, filters), learned[:1]
        return None

    def candidates(self, filters: Filters, count: int) -> tuple[Family, bool]:
        """About the first `count` minimal hitting sets of the known clauses, and whether those are all."""
        part = whole(self.clauses, filters)
        if part is None:
            return self.clauses[:0], True
        self.test.spend(tuned.round_work + tuned.entering_work * self.clauses.size)
        if self.engines.name == "auto" and (step := self.engines.trial(part, filters)):
            self.test.spend(step.work)
            return step.reducts, True
        engine, cubes = self.engines.make(self.engines.for_large, part.clauses, filters), part.root
        found = [self.clauses[:0]]
        while len(cubes) and (left := count - sum(map(len, found))) > 0:
            step = engine.advance(cubes, tuned.task_work, left)
            self.test.spend(step.work + tuned.candidate_work * step.reducts.size)
            found.append(step.reducts)
            cubes = step.rest
        return np.concatenate(found), not len(cubes)


def learner_of(rows: Rows, engines: Engines, budget: int, clock: Clock, jobs: int) -> Learner:
    """One that tests on the rows, and starts from their core and a sample of their pairs."""
    refuter, known = Refuter(rows, clock, budget, jobs), rows.sample(tuned.seed_pairs)
    with suppress(OverBudget):
        core = sets.from_masks((1 << attribute for attribute in sets.members(refuter.core())), known.shape[1])
        known = np.concatenate([known, core])
    if engines.name == "auto" and len(rows.labels) >= tuned.kernel_rows:
        engines = Engines("search")  # such a table links a kernel anyway
    return Learner(refuter, known, engines, clock)


def learn_or_scan(rows: Rows, clock: Clock, jobs: int) -> Family:
    """The minimal discernibility set. Learning may spend half of what the scan would cost, which then takes over."""
    known = sets.empty(sets.words_for(len(rows.codes)))
    if not rows.is_small:
        learner = learner_of(rows, Engines(), tuned.linking_work + scan_work(rows) // 2, clock, jobs)
        if learner.reducts(Filters()) is not None:
            return learner.clauses
        known = learner.clauses
    return scan(rows, known, clock, jobs)
