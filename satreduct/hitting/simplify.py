"""Simplification: the core is set aside, components are solved apart, and twins are searched as one."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.hitting.engine import Cubes, Filters, cubes_of
from satreduct.hitting.layout import is_sparse

Twins = tuple[int, ...]  # a mask for each class; its lowest attribute represents the others


def representative(twin_class: int) -> int:
    return twin_class & -twin_class


def by_representative(twins: Twins) -> dict[int, int]:
    """Each class, under the attribute that represents it."""
    return {representative(members).bit_length() - 1: members for members in twins}


def core_of(clauses: Family) -> int:
    return sets.union(clauses[sets.sizes(clauses) == 1])


def twins_of(clauses: Family, apart: int = 0) -> Twins:
    """The classes of attributes that occur in exactly the same clauses, leaving out those of `apart`."""
    present = sets.union(clauses) & ~apart
    if (stride := len(clauses) // (tuned.twin_sample * present.bit_count() + 1)) > 2:
        present = sum(_alike(clauses[::stride], present))  # a sample tells most attributes apart, and often all
    return _alike(clauses, present) if present else ()


def _alike(clauses: Family, present: int) -> Twins:
    columns = _rows_by_attribute(clauses) if is_sparse(clauses) else sets.transposed(clauses, present.bit_length())
    classes: dict[bytes, list[int]] = {}
    for attribute in sets.members(present):
        classes.setdefault(columns[attribute].tobytes(), []).append(attribute)
    return tuple(sets.mask_of(members) for members in classes.values() if len(members) > 1)


def _rows_by_attribute(clauses: Family) -> list[Integers]:
    rows, attributes = sets.entries(clauses)
    narrow = attributes.astype(np.min_scalar_type(64 * clauses.shape[1]))  # for NumPy's radix sort
    rows = rows[np.argsort(narrow, kind="stable")]
    ends = np.cumsum(np.bincount(attributes, minlength=64 * clauses.shape[1])).tolist()
    return [rows[start:end] for start, end in pairwise([0, *ends])]


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the clauses, with the cube to search them in."""

    clauses: Family
    forced: int = 0
    twins: Twins = ()
    limited: bool = True  # only one part answers for the group and cost limits

    def share_of(self, filters: Filters) -> Filters:
        return filters if self.limited else replace(filters, quotas=())

    @property
    def attributes(self) -> int:
        return sets.union(self.clauses) | sum(self.twins)

    @property
    def root(self) -> Cubes:
        return cubes_of([(self.forced, sets.union(self.clauses) & ~self.forced)], self.clauses.shape[1])

    def merging(self, twins: Twins) -> Self:
        others = sum(members ^ representative(members) for members in twins)
        return replace(self, clauses=sets.within(self.clauses, ~others), twins=twins)

    def merging_twins(self, filters: Filters) -> Self:
        return self.merging(twins_of(self.clauses, apart=self.forced | filters.weighed))

    @property
    def merging_pays(self) -> bool:
        """Putting twins back is about as dear as searching, so merging them pays only if it removes many attributes."""
        removed, attributes = sum(members.bit_count() - 1 for members in self.twins), self.attributes.bit_count()
        return 16 * removed >= attributes * min(sets.words_for(attributes), 6)

    def for_searching(self, filters: Filters) -> Self:
        merged = self.merging_twins(filters)
        return merged if merged.merging_pays else self


def whole(clauses: Family, filters: Filters) -> Part | None:
    """The clauses outside the core, which is forced with the included attributes. None if no reduct can qualify."""
    if filters.exclude:
        clauses = sets.canonical(sets.within(clauses, ~filters.exclude))
    if len(clauses) and not clauses[0].any():
        return None
    core = core_of(clauses)
    part = Part(clauses[~sets.meets(clauses, core)] if core else clauses, core | filters.include)
    return None if part.forced & ~core & ~part.attributes else part


def without_dominated(part: Part, clock: Clock) -> Part:
    """Drops each attribute whose clauses another also hits. That keeps one smallest reduct, and not the others."""
    present = list(sets.members(sets.union(part.clauses)))
    if len(present) <= 64 or len(part.clauses) > 64 * len(present):
        return part  # one word is searched as fast whatever it holds, and among so many clauses none dominates
    missed = ~sets.transposed(part.clauses, present[-1] + 1)[present]
    owners = dict(zip(reversed(sets.to_masks(missed)), reversed(present), strict=True))
    kept = sets.mask_of(owners[column] for column in sets.to_masks(minimal_sets(missed, clock)))
    return Part(sets.canonical(sets.within(part.clauses, kept)), part.forced)


def components(part: Part, filters: Filters, clock: Clock) -> list[Part]:
    """Parts that share no attribute, smallest first. The last carries the core, and all that a quota weighs."""
    if _plainly_connected(part.clauses):
        return [part]
    firsts = sets.first_attributes(part.clauses)
    leaders = _leaders(part.clauses, firsts)
    clock.check()
    rank = np.bincount(leaders)[leaders] * len(leaders) + leaders
    rank[np.isin(leaders, leaders[list(sets.members(filters.weighed))])] = rank.max() + 1
    order = np.argsort(rank[firsts], kind="stable")
    *others, last = np.split(part.clauses[order], np.flatnonzero(np.diff(rank[firsts[order]])) + 1)
    parts, forced = [], part.forced
    for clauses in others:
        own = forced and forced & sets.union(clauses)
        parts.append(Part(clauses, own, limited=False))
        forced ^= own
    return [*parts, Part(last, forced)]


def _plainly_connected(clauses: Family) -> bool:
    everything, reached = sets.union(clauses), sets.union(clauses[-1:])
    if everything.bit_count() <= tuned.few_attributes:
        return True
    for _ in range(3):
        if reached != everything:
            reached = sets.union(clauses.compress(sets.meets(clauses, reached), axis=0))
    return reached == everything


def _leaders(clauses: Family, firsts: Integers) -> Integers:
    """For each attribute, the lowest of its component. A round hooks leaders to lower ones and shortens paths."""
    # Clauses with the same first attribute are connected, so their union can stand for them.
    order = np.argsort(firsts, kind="stable")
    centres, starts = np.unique(firsts[order], return_index=True)
    stars = clauses[order] if len(centres) == len(clauses) else np.bitwise_or.reduceat(clauses[order], starts)
    star_numbers, tips = sets.entries(stars)
    ends, leaders = np.stack([centres[star_numbers], tips]), np.arange(64 * clauses.shape[1])
    while (ends[0] != ends[1]).any():
        np.minimum.at(leaders, ends.max(axis=0), ends.min(axis=0))
        while (leaders[leaders] != leaders).any():
            leaders = leaders[leaders]
        ends = leaders[ends]
    return leaders
