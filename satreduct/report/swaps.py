"""Which attributes stand in for each other.

`b` stands in for `a` in a reduct when putting `b` in the place of `a` gives another reduct that passes the filters.
Without `a`, some clauses are missed and each other member is alone in hitting some. So `b` must be in all the
missed clauses, or the new set is insufficient, and not in all of any member's own, or that member is redundant.
Where there are no clauses, the whole list of reducts is looked through instead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters


@dataclass(frozen=True)
class StandIns:
    """Of the `reducts` examined that hold an attribute, in how many each other attribute can take its place."""

    reducts: int
    swaps: dict[str, int]  # most first


def affordable(sample: Family, clauses: Family) -> Family:
    return sample[: max(tuned.least_swap_sample, tuned.swap_work // max(1, clauses.size))]


def by_clauses(
    reducts: Family, replaced: Sequence[int], clauses: Family, filters: Filters, names: Sequence[str], clock: Clock
) -> dict[str, StandIns]:
    columns, wanted = sets.transposed(clauses, len(names)), sets.mask_of(replaced)
    swaps = {attribute: np.zeros(len(names), np.int64) for attribute in replaced}
    for reduct in sets.to_masks(reducts[sets.meets(reducts, wanted)]):
        clock.check()
        for attribute, others in _replacements(reduct, wanted, clauses, columns):
            found = np.flatnonzero(sets.unpack(others, len(names)))
            if filters != Filters():
                swapped = (reduct ^ 1 << attribute | 1 << other for other in found.tolist())
                found = found[filters.admits(sets.from_masks(swapped, clauses.shape[1]))]
            swaps[attribute][found] += 1
    return _named(swaps, reducts, names)


def among(reducts: Family, replaced: Sequence[int], names: Sequence[str]) -> dict[str, StandIns]:
    """From every reduct. Two members stand in for each other where the rest of their reducts is the same."""
    completing = defaultdict(list)
    for reduct in sets.to_masks(reducts):
        for attribute in sets.members(reduct):
            completing[reduct ^ 1 << attribute].append(attribute)
    swaps = {attribute: np.zeros(len(names), np.int64) for attribute in replaced}
    for members in completing.values():
        for attribute in swaps.keys() & members if len(members) > 1 else ():
            swaps[attribute][[other for other in members if other != attribute]] += 1
    return _named(swaps, reducts, names)


def _named(swaps: Mapping[int, Integers], reducts: Family, names: Sequence[str]) -> dict[str, StandIns]:
    holding, named = sets.degrees(reducts), {}
    for attribute, counts in swaps.items():
        others = Counter({names[other]: int(counts[other]) for other in np.flatnonzero(counts).tolist()})
        named[names[attribute]] = StandIns(int(holding[attribute]), dict(others.most_common()))
    return named


def _replacements(reduct: int, wanted: int, clauses: Family, columns: Family) -> Iterator[tuple[int, Family]]:
    """Each wanted member that can be replaced, with the one set of all that could replace it."""
    members = list(sets.members(reduct))
    hit = sets.unpack(columns[members], len(clauses))
    hits = hit.sum(axis=0, dtype=np.int32)
    close = np.flatnonzero(hits <= 2)  # the others are hit twice whichever member goes
    clauses, hit, hits = clauses[close], hit[:, close], hits[close]
    for place, attribute in enumerate(members):
        if wanted >> attribute & 1:
            left = hits - hit[place]
            others = sets.within(np.bitwise_and.reduce(clauses[left == 0], keepdims=True), ~reduct)
            if others.any():
                owners, own = np.nonzero(np.delete(hit, place, axis=0) & (left == 1))
                starts = np.flatnonzero(np.diff(owners, prepend=-1))
                yield attribute, others & ~np.bitwise_or.reduce(np.bitwise_and.reduceat(clauses[own], starts))
