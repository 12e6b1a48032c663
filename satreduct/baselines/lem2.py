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
from satreduct.base.tunables import tuned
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

    goal = _Goal(codes, np.array([row for row in np.flatnonzero(concept).tolist() if is_certain(row)], np.int64))
    rules: list[tuple[list[Pair], int]] = []
    size = cache(lambda pair: block(pair).bit_count())
    while len(rows := goal.rows):
        pairs: list[Pair] = []
        against = outside
        while against:
            clock.check()
            rows, counts = goal.narrowed(rows, tuple(pairs))
            pairs.append(min(_commonest(counts, pairs, wild), key=size))
            against &= block(pairs[-1])
        for pair in list(pairs):
            if not meeting(other for other in pairs if other != pair) & outside:
                pairs.remove(pair)
        rules.append((sorted(pairs), meeting(pairs)))
        goal.cover(_flags(rules[-1][1], len(concept)))
    return _without_spare(rules, len(concept), clock)


class _Goal:
    """The rows still to be covered. One rule after another begins alike, so the counts of large parts are kept."""

    def __init__(self, codes: Integers, rows: Integers) -> None:
        self.rows, self._codes, self._width = rows, codes, int(codes.max(initial=0)) + 1
        self._covered = np.zeros(codes.shape[1], np.bool_)
        self._kept: dict[tuple[Pair, ...], tuple[Integers, Integers]] = {}

    def cover(self, rows: Flags) -> None:
        self._covered |= rows
        self.rows = self.rows[~rows[self.rows]]

    def narrowed(self, rows: Integers, pairs: tuple[Pair, ...]) -> tuple[Integers, Integers]:
        """From the rows that have all but the last of some values, those that have all; and their counts by value."""
        if pairs in self._kept:
            rows, counts = self._kept[pairs]
            if (gone := self._covered[rows]).any():
                rows, counts = rows[~gone], counts - self._counts(rows[gone])
        else:
            rows = rows[self._codes[pairs[-1][0]].take(rows) == pairs[-1][1]] if pairs else rows
            counts = self._counts(rows)
        self._kept.pop(pairs, None)
        if len(rows) > tuned.kept_goal_rows + self._width and len(self._kept) < tuned.kept_goals:
            self._kept[pairs] = rows, counts
        return rows, counts

    def _counts(self, rows: Integers) -> Integers:
        cells = self._codes.take(rows, axis=1) + self._width * np.arange(len(self._codes))[:, None]
        return np.bincount(cells.ravel(), minlength=self._width * len(self._codes)).reshape(-1, self._width)


def _commonest(counts: Integers, taken: list[Pair], wild: bool) -> list[Pair]:
    """The conditions on other attributes that most rows have."""
    counts = counts.copy()
    counts[[attribute for attribute, _ in taken]] = 0
    if wild:
        counts[:, MISSING] = 0
    return [divmod(cell, counts.shape[1]) for cell in np.flatnonzero(counts == counts.max()).tolist()]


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
