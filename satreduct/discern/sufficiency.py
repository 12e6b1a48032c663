"""The quality of a set of attributes, and whether it suffices, where the relation does not partition the rows."""

import threading
from math import ceil
from typing import Any

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.discern.comparison import Comparison
from satreduct.discern.distances import RadiusRefuter
from satreduct.discern.relations import Distances
from satreduct.kernels.disorder import Disorder
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table


class PairTest:
    """A quality counts rows or pairs. A shallow copy may be given another `needed`, and threads may share one.

    It lives for one question, whose clock it checks. A pickled one goes on without a time limit.
    """

    def __init__(
        self, table: Table, meaning: Meaning, clock: Clock, jobs: int = 1, comparison: Comparison | None = None
    ) -> None:
        """`comparison` is that of the table and the meaning, if there is one whose work can be shared."""
        comparison = comparison or Comparison(table, meaning)
        self._table, self._meaning, self._disorder = table, meaning, comparison.criterion.disorder
        self._neighbours, self._weights = comparison.neighbours(clock, jobs), comparison.distinct(clock)[1].sizes
        self._neighbours.asked_often = True
        self._lock, self.work = threading.Lock(), 0
        rows, everything = self._neighbours.rows, comparison.relation.everything
        self._refuter = None
        if isinstance(rows.relation, Distances):
            self._refuter = RadiusRefuter(comparison.excused(clock, jobs), clock, jobs=jobs)
        if self._disorder == Disorder.WIDENED_ROWS:
            self._possible = self._possible_counts(everything)
        self.total = table.rows
        if self._disorder in (Disorder.MIXED_PAIRS, Disorder.PAIRS):
            self.total = _pairs_among(table.rows) - int(_pairs_among(np.bincount(comparison.decisions)).sum())
        self.full = self.total - self._loss(everything, self.total)
        self.needed = ceil((1 - meaning.epsilon) * self.full)

    def __copy__(self) -> PairTest:
        twin = object.__new__(PairTest)
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return PairTest, (self._table, self._meaning, Clock()), {"needed": self.needed}

    def quality(self, mask: int) -> int:
        return self.total - self._loss(mask, self.total)

    def suffices(self, mask: int) -> bool:
        if self._refuter and self.needed == self.full:
            with self._lock:
                before = self._refuter.work
                sufficient = self._refuter.suffices(mask)
                self.work += self._refuter.work - before
            return sufficient
        allowed = self.total - self.needed
        return self._loss(mask, allowed) <= allowed

    def _loss(self, mask: int, allowed: int) -> int:
        """The rows or pairs that the set fails on. It may stop counting once they are more than allowed."""
        with self._lock:
            before = self._neighbours.work
            loss = self._counted(mask, allowed)
            self.work += self._neighbours.work - before
        return loss

    def _counted(self, mask: int, allowed: int) -> int:
        neighbours, weights = self._neighbours, self._weights
        if self._disorder == Disorder.MIXED_ROWS:
            if mask == neighbours.rows.relation.everything:
                return int(weights[neighbours.confused].sum())
            return neighbours.confused_weight(mask, weights, allowed)
        if self._disorder == Disorder.WIDENED_ROWS:
            return int(weights[self._possible_counts(mask) > self._possible].sum())
        loss = int(_pairs_among(weights).sum()) if self._disorder == Disorder.PAIRS else 0
        for left, right in neighbours.pairs(mask):
            if (loss := loss + int(weights[left] @ weights[right])) > allowed:
                break
        return loss

    def _possible_counts(self, mask: int) -> Integers:
        possible = self._neighbours.possible_decisions(mask)
        return possible.flags.sum(axis=1)[possible.entries]


def _pairs_among(count: Any) -> Any:
    return count * (count - 1) // 2
