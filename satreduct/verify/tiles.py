"""Pairs of rows that are alike, some at a time: listed one by one, or as a rectangle of bits."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from satreduct.base.sets import Family, first_attributes, pack, sizes, unpack
from satreduct.base.tunables import tuned
from satreduct.verify.partitions import Indices, RowPairs


class Listed(NamedTuple):
    """So few that every question is answered with all of them."""

    xs: Indices
    ys: Indices

    def pairs(self) -> RowPairs:
        return self.xs, self.ys

    def involved(self) -> RowPairs:
        return self.pairs()

    def one_each(self) -> RowPairs:
        return self.pairs()

    def one_of_each_side(self, sides: Indices) -> Iterator[RowPairs]:
        yield self.pairs()

    def weight(self, repeats: Indices) -> int:
        return int(repeats[self.xs] @ repeats[self.ys])


class Packed(NamedTuple):
    xs: Indices
    ys: Indices
    bits: Family  # for each x, the positions of its partners among the ys
    under: Callable[[int, Indices], Family]  # the same bits for other attributes and some xs, by their spans alone

    def pairs(self) -> RowPairs:
        owners, words = np.nonzero(self.bits)
        filled, places = np.divmod(np.flatnonzero(unpack(self.bits[owners, words][:, None], 64)), 64)
        return self.xs[owners[filled]], self.ys[64 * words[filled] + places]

    def involved(self) -> RowPairs:
        """The xs and the ys that are in some pair."""
        met = unpack(np.bitwise_or.reduce(self.bits, axis=0, keepdims=True), len(self.ys))[0]
        return self.xs[self.bits.any(axis=1)], self.ys[met]

    def one_each(self) -> RowPairs:
        """At least one pair for each x that is in any."""
        met = self.bits.any(axis=1)
        words = (self.bits[met] != 0).argmax(axis=1)
        return self.xs[met], self.ys[64 * words + first_attributes(self.bits[met, words][:, None])]

    def one_of_each_side(self, sides: Indices) -> Iterator[RowPairs]:
        """At least one pair for each x and each side on which it has a partner."""
        present = np.unique(sides[self.ys])
        if len(present) > tuned.few_sides:
            yield self.pairs()
            return
        for side in pack(sides[self.ys] == present[:, None]):
            yield self._replace(bits=self.bits & side).one_each()

    def weight(self, repeats: Indices) -> int:
        """The number of pairs, when each row counts as often as it is repeated."""
        of_ys, total = repeats[self.ys], 0
        if of_ys.max() == 1 == repeats[self.xs].max(initial=1):
            return int(np.bitwise_count(self.bits).sum())
        for digit in range(int(of_ys.max()).bit_length()):
            total += int(sizes(self.bits & pack(of_ys[None] >> digit & 1 > 0)) @ repeats[self.xs]) << digit
        return total


Tile = Listed | Packed
