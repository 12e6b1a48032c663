"""Of very many clauses, few decide the optimum, and the rest would only slow each step towards it.

So the branching and the local search are first given those that are hardest to hit: the clauses with few and dear
attributes. A bound for some clauses holds for all. When a set that they propose misses others, those join, and both
start again. The clauses grow by a fixed factor each time, so that happens only a few times.
"""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.bounds import Bounds
from satreduct.hitting.branching import Branching
from satreduct.hitting.simplify import Part
from satreduct.hitting.turns import Turns


class Relaxation:
    def __init__(self, part: Part, bounds: Bounds, depth: int) -> None:
        """`depth` is about the size of the optimum."""
        self._forced, self._bounds = part.forced, bounds
        clauses = part.clauses[~sets.meets(part.clauses, part.forced)]
        self._clause_size = max(1, int(sets.sizes(clauses).sum()) // max(1, len(clauses)))
        count = max(tuned.relaxed_literals // self._clause_size, tuned.relaxed_clauses * depth, 1)
        if tuned.relaxed_share * count > len(clauses):
            count = len(clauses)
        else:
            clauses = clauses[np.argsort(_ease(clauses, bounds.costs), kind="stable")]
        self._given, self._waiting = clauses[:count], clauses[count:]
        self._branching = Branching(Part(self._given, self._forced), bounds)

    def turns(self, method: Callable[[Branching], Turns]) -> Turns:
        branching = None
        while branching is not self._branching:
            branching = self._branching
            with closing(method(branching)) as turns:
                for turn in turns:
                    yield turn
                    if turn.proposal is not None:
                        self._learn_from(turn.proposal)
                    if branching is not self._branching:
                        break

    def _learn_from(self, proposal: int) -> None:
        is_hit = sets.meets(self._waiting, proposal)
        if is_hit.all() or len(self._given) * self._clause_size > tuned.listed_literals:
            return
        order, count = np.argsort(is_hit, kind="stable"), len(self._given) // tuned.relaxed_growth + 1
        self._given = np.concatenate([self._given, self._waiting[order[:count]]])
        self._waiting = self._waiting[np.sort(order[count:])]
        self._branching = Branching(Part(self._given, self._forced), self._bounds)


def _ease(clauses: Family, costs: tuple[int, ...]) -> sets.Integers:
    """Each clause's sum of its attributes' cheapness, looked up a byte at a time."""
    cheapness = np.zeros(64 * clauses.shape[1], np.int64)
    cheapness[: len(costs)] = (1 << 20) * min(filter(None, costs), default=1) / np.array(costs).clip(min=1)
    sums, octets = cheapness.reshape(-1, 8) @ sets.OCTET_BITS.T, np.ascontiguousarray(clauses).view(np.uint8)
    return sum(
        (table.take(column) for table, column in zip(sums, octets.T, strict=True)), np.zeros(len(clauses), np.int64)
    )
