"""Simplification: the core is set aside, components are solved apart, and twins are searched as one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.hitting.engine import Filters

Twins = tuple[int, ...]  # a mask for each class; its lowest attribute stands in for the others


def representative(twin_class: int) -> int:
    return twin_class & -twin_class


def core_of(clauses: Family) -> int:
    return sets.union(clauses[sets.sizes(clauses) == 1])


def twins_of(clauses: Family, apart: int = 0) -> Twins:
    """The classes of attributes that occur in exactly the same clauses, leaving out those of `apart`."""
    present = sets.union(clauses) & ~apart
    columns = sets.transposed(clauses, present.bit_length())
    classes: dict[bytes, int] = {}
    for attribute in sets.members(present):
        column = columns[attribute].tobytes()
        classes[column] = classes.get(column, 0) | 1 << attribute
    return tuple(members for members in classes.values() if members.bit_count() > 1)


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


def components(part: Part, filters: Filters) -> list[Part]:
    """Parts that share no attribute, smallest first. The last carries the core, and all that a limit weighs."""
    groups, weighed = _connected(part.clauses), filters.weighed
    if tied := sum(group for group in groups if group & weighed):
        groups = [*(group for group in groups if not group & weighed), tied]
    if len(groups) < 2:
        return [part]
    owners = np.zeros(64 * part.clauses.shape[1], np.int64)
    for number, group in enumerate(groups):
        owners[list(sets.members(group))] = number
    owner = owners[sets.first_attributes(part.clauses)]
    families = np.split(part.clauses[np.argsort(owner, kind="stable")], np.cumsum(np.bincount(owner))[:-1])
    groups[-1] |= part.forced & ~sum(groups)
    return [
        Part(family, part.forced & group, limited=group == groups[-1])
        for family, group in zip(families, groups, strict=True)
    ]


def _connected(clauses: Family) -> list[int]:
    everything, reached = sets.union(clauses), sets.union(clauses[-1:])
    for _ in range(3):
        if reached == everything or everything.bit_count() <= tuned.few_attributes:
            return [everything]
        reached = sets.union(clauses[sets.meets(clauses, reached)])
    import networkx as nx

    # Clauses with the same first attribute are connected, so their union can stand for them.
    stars = np.zeros((everything.bit_length(), clauses.shape[1]), np.uint64)
    np.bitwise_or.at(stars, sets.first_attributes(clauses), clauses)
    graph = nx.Graph((first, other) for first, star in enumerate(sets.to_masks(stars)) for other in sets.members(star))
    return sorted(map(sets.mask_of, nx.connected_components(graph)), key=lambda group: (group.bit_count(), group))
