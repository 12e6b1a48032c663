"""LEM2 (Grzymala-Busse, 1992): a few certain rules that cover each class's lower approximation, found greedily.

A rule takes the condition that most of the rows still to be covered meet, of those the one that fewest rows meet in
all, and then the first. It narrows those rows and goes on until it is certain, and then drops each condition that it
can spare. Last, each rule goes whose rows the others cover. The rules are minimal, but need not be the fewest.
"""

from collections.abc import Iterable
from functools import cache, reduce
from operator import and_

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags, Integers
from satreduct.table.model import MISSING

Pair = tuple[int, int]  # an attribute and a code


def lem2(codes: Integers, concept: Flags, wild: bool, clock: Clock) -> list[tuple[list[Pair], int]]:
    """Each rule's conditions, and the mask of the rows that support it. With `wild`, a missing cell meets them all."""
    everything, outside = (1 << len(concept)) - 1, _mask(~concept)

    @cache
    def block(pair: Pair) -> int:
        column = codes[pair[0]]
        return _mask((column == pair[1]) | (wild & (column == MISSING)))

    def meeting(pairs: Iterable[Pair]) -> int:
        return reduce(and_, map(block, pairs), everything)

    def is_certain(row: int) -> bool:
        clock.check()
        return not outside & meeting(pair for pair in enumerate(codes[:, row].tolist()) if pair[1] or not wild)

    goal = np.array([row for row in np.flatnonzero(concept).tolist() if is_certain(row)], np.int64)
    rules: list[tuple[list[Pair], int]] = []
    while len(goal):
        pairs: list[Pair] = []
        rows = goal
        while meeting(pairs) & outside:
            clock.check()
            pairs.append(min(_commonest(codes[:, rows], pairs, wild), key=lambda pair: block(pair).bit_count()))
            rows = rows[codes[pairs[-1][0], rows] == pairs[-1][1]]
        for pair in list(pairs):
            if not meeting(other for other in pairs if other != pair) & outside:
                pairs.remove(pair)
        rules.append((sorted(pairs), meeting(pairs)))
        goal = goal[~_flags(meeting(pairs), len(concept))[goal]]
    return _without_spare(rules, len(concept), clock)


def _commonest(codes: Integers, taken: list[Pair], wild: bool) -> list[Pair]:
    """The conditions on other attributes that most of these rows have."""
    width = int(codes.max()) + 1
    counts = np.bincount((codes + width * np.arange(len(codes))[:, None]).ravel(), minlength=width * len(codes))
    counts = counts.reshape(len(codes), width)
    counts[[attribute for attribute, _ in taken]] = 0
    if wild:
        counts[:, MISSING] = 0
    return [(attribute, code) for attribute, code in np.argwhere(counts == counts.max()).tolist()]


def _without_spare(rules: list[tuple[list[Pair], int]], rows: int, clock: Clock) -> list[tuple[list[Pair], int]]:
    covering, kept = sum((_flags(mask, rows) for _, mask in rules), np.zeros(rows, np.int64)), []
    for pairs, mask in rules:
        clock.check()
        own = _flags(mask, rows)
        if (covering[own] > 1).all():
            covering -= own
        else:
            kept.append((pairs, mask))
    return kept


def _mask(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _flags(mask: int, rows: int) -> Flags:
    octets = np.frombuffer(mask.to_bytes(-(-rows // 8), "little"), np.uint8)
    return np.unpackbits(octets, count=rows, bitorder="little").view(np.bool_)
