"""Which attributes stand in for each other.

`b` stands in for `a` in a reduct when putting `b` in the place of `a` gives another reduct that passes the filters.
Without `a`, some clauses are missed and each other member is alone in hitting some. So `b` must be in all the
missed clauses, or the new set is insufficient, and not in all of any member's own, or that member is redundant.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.hitting.engine import Filters

WORK = 200_000_000  # words of clauses read, which decides how much of a sample is examined
FEWEST_EXAMINED = 100


@dataclass(frozen=True)
class StandIns:
    """Of the `reducts` examined that hold an attribute, in how many each other attribute can take its place."""

    reducts: int
    swaps: dict[str, int]  # most first


def affordable(sample: Family, clauses: Family) -> Family:
    return sample[: max(FEWEST_EXAMINED, WORK // max(1, clauses.size))]


def stand_ins(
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
    holding = sets.degrees(reducts)
    return {
        names[attribute]: StandIns(
            int(holding[attribute]),
            dict(
                Counter({names[other]: int(counts[other]) for other in np.flatnonzero(counts).tolist()}).most_common()
            ),
        )
        for attribute, counts in swaps.items()
    }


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
