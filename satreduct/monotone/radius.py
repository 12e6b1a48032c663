"""The `search` engine under a radius, where every pair must stay apart. `kernels.knapsacks` explains the search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.relations import Distances
from satreduct.hitting.engine import ALLOWED, FORCED, Cubes, Filters, Step, cubes_of
from satreduct.kernels.nearness import BASE, DEPTH, LISTED, WORK, Descent, Knapsacks

LIMIT = 1 << 29  # what the radius squared is scaled to; a term is cut at twice that, and fits 32 bits


@dataclass(frozen=True, eq=False)
class RadiusSearch:
    sums: Knapsacks
    alike_by: Callable[[int], Flags]  # of the same pairs, exactly
    filters: Filters

    @classmethod
    def over(cls, relation: Distances, pairs: Integers, filters: Filters) -> Self:
        """A set must suffice just when it tells these pairs apart."""
        (inside, outside), attributes = relation.limits(np.float64), len(relation.codes)
        scale = LIMIT / outside
        by_pair = np.ceil((relation.terms(*pairs) * scale).clip(max=2 * LIMIT)).astype(np.int32, order="C")
        limits = int(inside * scale), LIMIT + attributes + 1
        sums = Knapsacks(np.ascontiguousarray(by_pair.T), by_pair, *limits, min(filters.max_size, attributes))
        return cls(sums, relation.held(*pairs), filters)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        attributes, words = len(self.sums.by_attribute), cubes.shape[2]
        forced, allowed = (sets.unpack(cubes[:, part], attributes) for part in (FORCED, ALLOWED))
        room = tuned.batch_words * 8 // attributes + 1
        listed, totals = np.zeros((min(rows or room, room), attributes + 1), np.uint8), np.zeros(4, np.int64)
        stack, flags = self._stack(), np.hstack([forced, allowed & ~forced]).view(np.uint8)
        begun = kernels.call("knapsacks.search", self.sums, flags, stack, listed, totals, max(budget, 1))
        found = listed[: totals[LISTED]].view(np.bool_)
        reducts = self._settled(sets.pack(found[:, :-1]), found[:, -1])
        if self.filters.quotas:
            reducts = reducts[Filters(quotas=self.filters.quotas).admits(reducts)]
        rest = np.concatenate([cubes_of(list(_open(stack, totals[BASE], totals[DEPTH])), words), cubes[begun:]])
        work = int(totals[WORK]) + tuned.doubtful_set_work * int(found[:, -1].sum())
        return Step(reducts if rows else reducts[:0], np.bincount(sets.sizes(reducts)).tolist(), rest, work)

    def _stack(self) -> Descent:
        attributes, pairs = self.sums.by_attribute.shape
        levels = attributes + 2
        starts, path, waiting = np.zeros((3, levels + 1), np.int64)
        free, children = np.empty((2, levels, attributes), np.int32)
        entries, failing = np.empty((3, levels * pairs + 1), np.int64), np.empty((2, pairs + levels), np.int64)
        return Descent(entries, starts, failing, path, free, children, waiting)

    def _settled(self, found: Family, doubtful: Flags) -> Family:
        reducts = ~doubtful
        reducts[doubtful] = list(map(self._is_reduct, sets.to_masks(found[doubtful])))
        return found[reducts]

    def _is_reduct(self, mask: int) -> bool:
        lesser = (mask ^ 1 << attribute for attribute in sets.members(mask))
        return not self.alike_by(mask).any() and all(self.alike_by(part).any() for part in lesser)


def _open(stack: Descent, base: int, depth: int) -> Iterator[tuple[int, int]]:
    """A cube for each child that is still to visit, in the order of the search."""
    for level in range(depth, base - 1, -1):
        chosen, free = sets.mask_of(stack.path[:level]), sets.to_masks(sets.pack(stack.free[level : level + 1] > 0))[0]
        for child in stack.children[level, : stack.waiting[level]][::-1].tolist():
            free ^= 1 << child
            yield chosen | 1 << child, free
