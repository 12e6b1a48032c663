"""Which attributes stand in for each other.

`b` stands in for `a` in a reduct when putting `b` in the place of `a` gives another reduct that passes the filters.
Without `a`, some clauses are missed and each other member is alone in hitting some. So `b` must be in all the
missed clauses, or the new set is insufficient, and not in all of any member's own, or that member is redundant.
Where there are no clauses, the whole list of reducts is looked through instead.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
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
        members, replacements = _replacements(reduct, wanted, clauses, columns)
        found = sets.unpack(replacements, len(names))
        if filters != Filters():
            places, others = np.nonzero(found)
            pairs = zip(members[places].tolist(), others.tolist(), strict=True)
            swapped = sets.from_masks((reduct ^ 1 << one | 1 << other for one, other in pairs), clauses.shape[1])
            found[places, others] = filters.admits(swapped)
        for attribute, flags in zip(members.tolist(), found, strict=True):
            swaps[attribute] += flags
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


def _replacements(reduct: int, wanted: int, clauses: Family, columns: Family) -> tuple[Integers, Family]:
    """The wanted members, and for each the set of all that could replace it."""
    members = np.fromiter(sets.members(reduct), np.int64)
    hit = sets.unpack(columns[members], len(clauses))
    close = np.flatnonzero(hit.sum(axis=0, dtype=np.int32) <= 2)  # the others are hit twice whichever member goes
    clauses, hit = clauses[close], hit.take(close, axis=1)
    firsts, lasts = hit.argmax(axis=0), len(members) - 1 - hit[::-1].argmax(axis=0)
    places = np.flatnonzero([wanted >> attribute & 1 for attribute in members.tolist()])
    # In all the clauses that only a member hits; and in all that only it and a wanted one hit.
    own = np.full((len(members), clauses.shape[1]), ~np.uint64(0))
    np.bitwise_and.at(own, firsts[firsts == lasts], clauses[firsts == lasts])
    shared = np.tile(own, (len(places), 1, 1))
    leaving, at = np.nonzero(hit[places] & (firsts != lasts))
    np.bitwise_and.at(shared, (leaving, firsts[at] + lasts[at] - places[leaving]), clauses[at])
    shared[np.arange(len(places)), places] = 0
    return members[places], sets.within(own[places], ~reduct) & ~np.bitwise_or.reduce(shared, axis=1)
