"""Tests candidate sets on the table, and turns the rows they fail to tell apart into clauses.

Candidates are sorted so that neighbours share attributes, and halved again and again. The rows are split
once by what a run of candidates has in common, which usually leaves few of them for the halves to split.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import chain, islice
from operator import or_
from random import Random

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.neighbours import Neighbours
from satreduct.discern.rows import Groups, Rows


class OverBudget(Exception):
    """Testing has cost more than it was allowed to."""


class Budgeted:
    def __init__(self, clock: Clock, budget: float) -> None:
        self.clock, self.budget, self.work = clock, budget, 0
        self._lacking, self._begun = math.inf, 0

    def _begin(self, enough: float) -> None:
        """A test of candidates, which may end once so many have passed."""
        self._lacking, self._begun = enough, self.work

    @property
    def _has_enough(self) -> bool:
        """A candidate that passes costs most. While that is little, more of them are welcome."""
        return self._lacking <= 0 and self.work - self._begun > tuned.welcome_work

    def spend(self, work: int) -> None:
        self.clock.check()
        self.work += work
        self.budget -= work
        if self.budget < 0:
            raise OverBudget


class Refuter(Budgeted):
    def __init__(self, rows: Rows, clock: Clock, budget: float = math.inf, jobs: int = 1) -> None:
        super().__init__(clock, budget)
        self.rows, self.random, self._neighbours = rows, Random(0), Neighbours(rows, clock, jobs)

    def test(self, candidates: Family, enough: float = math.inf) -> tuple[Flags, Family]:
        """Which candidates are sufficient, and clauses of which each of the others misses one, until `enough` pass."""
        self._begin(enough)
        flags = sets.unpack(candidates, len(self.rows.codes))
        commonest = np.argsort(flags.sum(axis=0), kind="stable")
        order = np.lexsort(sets.pack(flags[:, commonest]).T)
        candidates, alive = candidates[order], np.ones(len(candidates), np.bool_)
        found = [candidates[:0]]
        for clauses in self._refute(self.rows.everyone, 0, candidates, alive):
            alive &= ~sets.disjoint(clauses, candidates).any(axis=0)
            self.spend(len(clauses) * candidates.size)
            found.append(clauses)
        return alive[np.argsort(order)], np.concatenate(found)

    def core(self) -> int:
        """The attributes that alone tell some pair apart: those of each half, among rows alike in the other."""
        core, pending = 0, [(self.rows.everyone, 0, 0, len(self.rows.codes))]
        while pending:
            groups, other_half, low, high = pending.pop()
            groups, sought = self._split(groups, other_half), (1 << high) - (1 << low)
            if high - low == 1 and self.rows.relation.partitions:
                core |= sought if len(groups.rows) else 0
            elif self._few_pairs(groups):
                core |= _alone(self._clauses(groups))
            elif sought & ~core:
                if self.rows.relation.graded.any() or high - low == 1:  # the groups do not show which rows are alike
                    others = self.rows.relation.everything ^ sought
                    missed = next(filter(len, self._missed_by(groups, others)), None)
                    if missed is None:
                        continue
                    core |= _alone([missed])
                if high - low > 1:
                    middle = (low + high) // 2
                    lower_half = (1 << middle) - (1 << low)
                    pending += (groups, sought ^ lower_half, low, middle), (groups, lower_half, middle, high)
        return core

    def _split(self, groups: Groups, attributes: int) -> Groups:
        if not (attributes := attributes & self._ungraded):
            return groups
        self.spend(60_000 + len(groups.rows) * (12 + min(attributes.bit_count(), 16)) + 1000 * attributes.bit_count())
        return self.rows.split(groups, attributes, self.clock)

    @cached_property
    def _ungraded(self) -> int:
        return sets.to_masks(sets.pack(~self.rows.relation.graded[None]))[0]

    def _few_pairs(self, groups: Groups) -> bool:
        return len(groups.rows) <= tuned.few_pairs and self.rows.pair_count(groups) <= tuned.few_pairs

    def _clauses(self, groups: Groups) -> Iterator[Family]:
        if len(groups.rows):
            for clauses in self.rows.clauses(groups, tuned.sampled_pairs):
                self.spend(100_000 + len(clauses) * (len(self.rows.codes) + 50))
                yield clauses

    def _missed_by(self, groups: Groups, attributes: int) -> Iterator[Family]:
        """Clauses of the groups' pairs that the attributes miss: not all of them, but some if there are any."""
        neighbours, counted = self._neighbours, self._neighbours.work
        if neighbours.are_few(groups):
            yield from (clauses[~sets.meets(clauses, attributes)] for clauses in self._clauses(groups))
            return
        for left, right in neighbours.witnesses(groups, attributes):
            self.spend(neighbours.work - counted)
            counted = neighbours.work
            yield self.rows.clauses_of(left, right)

    def _refute(self, groups: Groups, used: int, run: Family, alive: Flags) -> Iterator[Family]:
        """`alive` is a view, which the caller updates after each yield."""
        alive &= not self._has_enough
        left = run[alive]
        if not len(left):
            return
        shared = sets.to_masks(np.bitwise_and.reduce(left, axis=0, keepdims=True))[0]
        groups = self._split(groups, shared & ~used)
        if len(left) == 1 or self._few_pairs(groups):
            exact = len(left) > 1 or self.rows.relation.partitions
            found = self._clauses(groups) if exact else self._missed_by(groups, shared)
            for clauses in chain(self._short_clauses(groups, shared), found):
                yield from self._missed(sets.canonical(clauses), run, alive)
                if not alive.any():
                    return
            self._lacking -= int(alive.sum())
        else:
            half = int(np.flatnonzero(alive)[len(left) // 2])
            yield from self._refute(groups, shared, run[:half], alive[:half])
            yield from self._refute(groups, shared, run[half:], alive[half:])

    def _short_clauses(self, groups: Groups, used: int) -> Iterator[Family]:
        """Of the rows that stay together longest as more attributes are added. A short clause teaches more."""
        if len(groups.rows) < tuned.shortening_rows or self.rows.relation.graded.any():
            return
        others = list(sets.members((1 << len(self.rows.codes)) - 1 & ~used))
        self.random.shuffle(others)
        while others and len(groups.rows) > tuned.few_pairs:
            parts, others = self._split(groups, sets.mask_of(others[:4])), others[4:]
            if not 0 < len(parts.rows) < len(groups.rows):
                break
            groups = parts
        yield from islice(self._clauses(groups), 1)

    def _missed(self, clauses: Family, run: Family, alive: Flags) -> Iterator[Family]:
        """The shortest clauses that some living candidate misses, until none does."""
        while len(clauses) and alive.any():
            living = run[alive]
            step = max(tuned.clauses_a_failure, (1 << 16) // living.size)
            self.spend(10_000 + min(step, len(clauses)) * living.size)
            missed = np.flatnonzero(sets.disjoint(clauses[:step], living).any(axis=1))[: tuned.clauses_a_failure]
            if len(missed):
                yield clauses[missed]
            clauses = clauses[missed[-1] + 1 if len(missed) else step :]


def _alone(batches: Iterable[Family]) -> int:
    """The attributes that are a clause by themselves."""
    return reduce(or_, (sets.union(clauses[sets.sizes(clauses) == 1]) for clauses in batches), 0)
