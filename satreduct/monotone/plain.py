"""The `search` engine for a test that is no matter of partitions: the same tree, with nothing but the test to guide it.

A node tests each candidate with its forced attributes. One that suffices is reported if the set is minimal, and is then
dropped. The first that is left is taken by one child and barred from the other, which lives only if it suffices with
all that it may still add.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Filters, Step, cubes_of, pairs_of
from satreduct.monotone.judge import Judge


@dataclass(frozen=True, eq=False)
class PlainSearch:
    judge: Judge
    filters: Filters
    holds_gil: ClassVar[bool] = True

    def asking(self, filters: Filters) -> Self:
        return replace(self, filters=filters)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        judge, before, found = self.judge, self.judge.work, list[int]()
        pending = [(forced, free, False) for forced, free in reversed(pairs_of(cubes))]
        while pending:
            forced, allowed, finishers_gone = pending.pop()
            judge.work += tuned.plain_node_work
            free = affordable(self.filters, forced, allowed)
            if free is not None and judge.suffices(forced | free):
                if not finishers_gone:
                    free = self._finish(forced, free, found)
                if free & free - 1 and forced.bit_count() + 2 <= self.filters.max_size:
                    first = free & -free
                    pending += (forced, free ^ first, True), (forced | first, free ^ first, False)
            if judge.work - before >= budget or 0 < rows <= len(found):
                break
        rest = cubes_of([(forced, free) for forced, free, _ in reversed(pending)], judge.words)
        return step_of(found, self.filters, rows, rest, judge.work - before)

    def _finish(self, forced: int, free: int, found: list[int]) -> int:
        """Report the reducts that need at most one more attribute. Returns the candidates that are left."""
        judge = self.judge
        if judge.suffices(forced):
            sufficient, free = [forced], 0
        else:
            sufficient = [forced | 1 << one for one in sets.members(free) if judge.suffices(forced | 1 << one)]
        for mask in sufficient:
            free &= ~mask
            if self.filters.tight or judge.is_minimal(mask):
                found.append(mask)
        return free


def affordable(filters: Filters, forced: int, free: int) -> int | None:
    """The free attributes that the size bound and the quotas leave, or None if no set of the cube can meet them."""
    if forced.bit_count() > filters.max_size:
        return None
    free = free & ~forced if forced.bit_count() < filters.max_size else 0
    for quota in filters.quotas:
        slack = quota.capacity - quota.weigh(forced | free if quota.is_floor else forced)
        if slack < 0:
            return None
        free &= ~sets.mask_of(attribute for attribute in sets.members(free) if quota.weights[attribute] > slack)
    return free


def step_of(found: list[int], filters: Filters, rows: int, rest: Cubes, work: int) -> Step:
    """With those of the sets that are within the size bound and the quotas."""
    family = sets.from_masks(found, rest.shape[2])
    family = family[Filters(max_size=filters.max_size, quotas=filters.quotas).admits(family)]
    return Step(family if rows else family[:0], np.bincount(sets.sizes(family)).tolist(), rest, work)
