"""Learning clauses from counterexamples, so that a tall table's pairs are never all visited.

Take minimal hitting sets of the clauses known so far and test them on the table. One that passes is a true
reduct: it is sufficient, and each subset misses a true clause. One that fails yields clauses it misses.
When all pass, the known clauses have the table's reducts, and so they are its minimal discernibility set.

Each round starts the search again, and only downward filters prune it. An attribute that is forced now
might owe its place to a clause that is not known yet.
"""

from contextlib import suppress

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.discern.refute import OverBudget, Refuter
from satreduct.discern.rows import Rows
from satreduct.hitting.engine import Filters
from satreduct.hitting.plan import Engines, root
from satreduct.hitting.simplify import whole


class Learner:
    def __init__(self, rows: Rows, engines: Engines, budget: int, clock: Clock) -> None:
        small = engines.name != "auto" or len(rows.labels) < tuned.kernel_rows
        self.engines, self.clock = engines if small else Engines("search"), clock
        self.refuter = Refuter(rows, clock, budget)
        self.clauses = sets.empty(sets.words_for(len(rows.codes)))
        self._confirmed: set[int] = set()
        self._add(rows.sample(tuned.seed_pairs))
        with suppress(OverBudget):
            self._add(sets.from_masks((1 << a for a in sets.members(self.refuter.core())), self.clauses.shape[1]))

    def test(self, candidates: Family) -> Family:
        """The sufficient candidates. The others become clauses."""
        sufficient, clauses = self.refuter.test(candidates)
        self._add(clauses)
        return candidates[sufficient]

    def reducts(self, filters: Filters, wanted: int | None = None) -> Family | None:
        """All that the filters admits, or at least `wanted` of them. None once the budget is spent."""
        with suppress(OverBudget):
            return self._reducts(filters, wanted)
        return None

    def _reducts(self, filters: Filters, wanted: int | None) -> Family | None:
        words, batch, known = self.clauses.shape[1], tuned.first_candidates, 0
        while len(self._confirmed) * words <= tuned.learned_words:
            self.clock.report()
            candidates, exhausted = self.candidates(filters.downward, known + batch)
            masks = sets.to_masks(candidates)
            fresh = [mask for mask in masks if mask not in self._confirmed][:batch]
            self._confirmed.update(sets.to_masks(self.test(sets.from_masks(fresh, words))))
            reducts = candidates[np.array([mask in self._confirmed for mask in masks], np.bool_)]
            admitted = reducts[filters.admits(reducts)]
            if (exhausted and len(reducts) == len(candidates)) or (wanted and len(admitted) >= wanted):
                return admitted
            known, batch = (
                len(reducts),
                min(2 * batch, tuned.most_candidates, 2 * (wanted or tuned.most_candidates) + len(reducts) + 1024),
            )
        return None

    def candidates(self, filters: Filters, count: int) -> tuple[Family, bool]:
        """About the first `count` minimal hitting sets of the known clauses, and whether those are all."""
        part = whole(self.clauses, filters)
        if part is None:
            return self.clauses[:0], True
        self.refuter.spend(500_000 + 200 * self.clauses.size)
        if self.engines.name == "auto" and (step := self.engines.trial(part, filters)):
            self.refuter.spend(step.work)
            return step.reducts, True
        engine, cubes = self.engines.make(self.engines.for_large, part.clauses, filters), root(part)
        found = [self.clauses[:0]]
        while len(cubes) and (left := count - sum(map(len, found))) > 0:
            step = engine.advance(cubes, tuned.trial_work, left)
            self.refuter.spend(step.work + 300 * step.reducts.size)
            found.append(step.reducts)
            cubes = step.rest
        return np.concatenate(found), not len(cubes)

    def _add(self, clauses: Family) -> None:
        if len(clauses):
            self.clauses = minimal_sets(np.concatenate([self.clauses, clauses]), self.clock)
