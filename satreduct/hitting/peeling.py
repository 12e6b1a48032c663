"""Very many attributes in short clauses: a large cube is split into small ones before an engine sees it.

An engine copies its clauses at each level, and such a tree is thousands of levels deep. Peeling goes down it in one
pass over the clauses' members. It bars one attribute after another, and forces any that is left alone in a clause.
Each of those has a private clause for good, so the way down never fails. Each bar leaves a cube for later, in which
that attribute is forced. Where a bar forces so much that its cube is small at once, as in a dense graph, the roles
change: that cube comes first, and peeling goes on with the attribute forced.

A split depends on nothing but the cube, so the order of a listing still does not depend on where the work is cut.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import ALLOWED, Cubes, Engine, Filters, Step, cubes_of, pairs_of


def needs_peeling(clauses: Family, filters: Filters) -> bool:
    """Peeling knows no bounds, and would lose their pruning."""
    if min(len(clauses), 64 * clauses.shape[1]) <= 2 * tuned.peeled_attributes or filters.quotas:
        return False
    attributes = sets.union(clauses).bit_count()
    is_short = tuned.peeled_attributes * int(np.bitwise_count(clauses).sum()) <= attributes * len(clauses)
    return is_short and filters.max_size >= min(attributes, len(clauses))


class _Members(NamedTuple):
    """The members of all clauses, attribute after attribute."""

    attributes: Integers
    clauses: Integers
    starts: list[int]  # of each attribute's
    commonest_first: Integers


@dataclass(frozen=True, eq=False)
class Peeling:
    """An engine that gives another only small cubes."""

    engine: Engine
    members: _Members
    present: int
    clause_count: int

    @classmethod
    def around(cls, engine: Engine, clauses: Family) -> "Peeling":
        rows, attributes = sets.entries(clauses)
        order, degrees = np.argsort(attributes, kind="stable"), np.bincount(attributes, minlength=64 * clauses.shape[1])
        starts = [0, *np.cumsum(degrees).tolist()]
        members = _Members(attributes[order], rows[order], starts, np.argsort(-degrees, kind="stable"))
        return cls(engine, members, sets.union(clauses), len(clauses))

    @property
    def holds_gil(self) -> bool:
        return getattr(self.engine, "holds_gil", False)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        small = 0
        for cube in cubes:
            if (sets.to_masks(cube)[ALLOWED] & self.present).bit_count() > tuned.peeled_attributes:
                break
            small += 1
        if small:
            step = self.engine.advance(cubes[:small], budget, rows)
            return step._replace(rest=np.concatenate([step.rest, cubes[small:]]))
        parts = cubes_of(self._split(*pairs_of(cubes[:1])[0]), cubes.shape[2])
        work = tuned.peeling_member_work * len(self.members.clauses) + tuned.peeling_bar_work * len(parts)
        return Step(sets.empty(cubes.shape[2]), [], np.concatenate([parts, cubes[1:]]), work)

    def _split(self, forced: int, allowed: int) -> list[tuple[int, int]]:
        attributes, clauses, starts, commonest_first = self.members
        is_forced, is_free = self._flags(forced)[attributes], self._flags(allowed & ~forced)[attributes]
        hits, choices = self._sums(is_forced), self._sums(is_free)
        is_private = is_forced & (hits[clauses] == 1)
        if not (hits + choices).all() or self._mask(is_private) != forced & self.present:
            return []
        is_open = hits[clauses] == 0
        units = self._mask(is_free & is_open & (choices[clauses] == 1))
        free = self._mask(is_free & is_open) ^ units
        if units or free.bit_count() <= tuned.peeled_attributes:
            return [(forced | units, free)]

        # While a forced attribute could become redundant, only bars that help it are made, so a failure shows early.
        is_safe = self._flags(self._mask(is_private & (choices[clauses] == 0)))[attributes]
        unsafe = is_private & ~is_safe
        is_shield = np.zeros(self.clause_count, np.bool_)
        is_shield[clauses[unsafe][np.unique(attributes[unsafe], return_index=True)[1]]] = True
        wanted = self._flags(self._mask(is_shield[clauses]) & free or free)

        # A clause with two choices gives away the one that is not barred, by the sum of their numbers.
        sums = self._sums(is_free, attributes)
        choices[hits > 0] = 0
        first, last, left = [], [], free.bit_count()
        for attribute in commonest_first[wanted[commonest_first]].tolist():
            if left <= tuned.peeled_attributes:
                break
            if not free >> attribute & 1:
                continue
            own = clauses[starts[attribute] : starts[attribute + 1]]
            free, left = free ^ 1 << attribute, left - 1
            units = self._mask_of(sums[own[choices[own] == 2]] - attribute) & free
            if left - units.bit_count() <= tuned.peeled_attributes:
                first.append((forced | units, free ^ units))
                forced |= 1 << attribute
            else:
                last.append((forced | 1 << attribute, free))
                forced, free, left = forced | units, free ^ units, left - units.bit_count()
                choices[own] -= 1
                sums[own] -= attribute
        return [*first, (forced, free), *reversed(last)]

    def _flags(self, mask: int) -> Flags:
        attributes = len(self.members.commonest_first)
        return sets.unpack(sets.from_masks([mask], attributes // 64), attributes)[0]

    def _mask(self, members: Flags) -> int:
        """The attributes of some members."""
        return self._mask_of(self.members.attributes[members])

    def _mask_of(self, attributes: Integers) -> int:
        if len(attributes) <= 4:
            return sets.mask_of(attributes.tolist())
        flags = np.zeros((1, len(self.members.commonest_first)), np.bool_)
        flags[0, attributes] = True
        return sets.union(sets.pack(flags))

    def _sums(self, members: Flags, values: Integers | None = None) -> Integers:
        """For each clause, how many of some members it has, or the sum of their values."""
        weights = None if values is None else values[members]
        return np.bincount(self.members.clauses[members], weights, self.clause_count).astype(np.int64)
