"""All pairs (x, y) with `left[x] <= right[y]` under each of some inequalities, without visiting the other pairs.

The ys are split as in a k-d tree, and the xs go down it together: an x stops where some inequality fails for the
largest y below. That prunes well in few dimensions and hardly at all in many, so the leaves are large and are searched
by bits. Sorted by one inequality, the ys that an x reaches are a suffix. A table of the suffixes, each a row of bits,
thus settles an x against a whole leaf with one look-up for each inequality. Even where nothing is pruned, a pair then
costs a small fraction of a nanosecond. Once few pairs are left, they are compared one by one.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers, entries, pack, words_for
from satreduct.base.tunables import tuned
from satreduct.verify.partitions import Indices, RowPairs, checked


class Inequality(NamedTuple):
    """One number a row on each side, of one unsigned type."""

    left: Integers
    right: Integers

    def reversed(self) -> Self:
        """The same for pairs that are given as (y, x)."""
        top = max(self.left.max(), self.right.max())
        return type(self)(top - self.right, top - self.left)


def leaves(
    inequalities: Sequence[Inequality], xs: Indices, ys: Indices, settled: Flags | None, clock: Clock
) -> Iterator[RowPairs]:
    """Each leaf's ys, with the xs that may reach some of them. The caller may settle xs meanwhile, which drops them."""
    stack = [(xs, ys)] if len(ys) else []
    while stack:
        xs, ys = stack.pop()
        if settled is not None:
            xs = xs[~settled[xs]]
        if not len(xs):
            continue
        sample = _Sample.of(inequalities[: tuned.split_candidates], xs, ys)
        for left, right in checked(compress(inequalities, sample.may_prune()), clock):
            xs = xs[left.take(xs) <= right.take(ys).max()]
        clock.check()
        if len(xs) and len(ys) > tuned.leaf_rows:
            stack += [(xs, part) for part in _split(inequalities, xs, ys)]
        elif len(xs):
            yield xs, ys


class _Sample(NamedTuple):
    """For each inequality, the numbers of a few xs and, rising, of a few ys."""

    lefts: Integers
    rights: Integers

    @classmethod
    def of(cls, inequalities: Sequence[Inequality], xs: Indices, ys: Indices) -> Self:
        count = tuned.split_sample_rows
        some_xs, some_ys = (rows[np.arange(count) * len(rows) // count] for rows in (xs, ys))
        rights = np.sort([right.take(some_ys) for _, right in inequalities])
        return cls(np.array([left.take(some_xs) for left, _ in inequalities]), rights)

    def may_prune(self) -> Flags:
        """Which inequalities stop enough xs to repay a pass over all the rows."""
        return tuned.pruned_share * self.lefts.shape[1] <= (self.lefts > self.rights[:, -1:]).sum(axis=1)


def _split(inequalities: Sequence[Inequality], xs: Indices, ys: Indices) -> list[Indices]:
    """The ys in two parts, of which the first is out of reach for as many pairs as a sample can show."""
    lefts, rights = _Sample.of(inequalities[: tuned.split_candidates], xs, ys)
    step = max(1, tuned.split_sample_rows // 8)  # a thinner sliver would cost a leaf and spare little
    cuts = rights[:, step - 1 :: step, None]
    below = (rights[:, None] <= cuts).sum(axis=2)
    spared = below * (lefts[:, None] > cuts).sum(axis=2) * (below < tuned.split_sample_rows)
    best, at = divmod(int(spared.argmax()), spared.shape[1])
    if not spared[best, at]:
        middle = -(-len(ys) // (2 * tuned.leaf_rows)) * tuned.leaf_rows
        return [ys[:middle], ys[middle:]]
    low = inequalities[best].right.take(ys) <= cuts[best, at]
    return [ys[low], ys[~low]]


class Leaf:
    """Some ys, against which about `visitors` xs will be tried."""

    def __init__(self, inequalities: Sequence[Inequality], ys: Indices, visitors: int, clock: Clock) -> None:
        self._inequalities, self._ys, self._visitors, self._clock = inequalities, ys, visitors, clock
        self._tables: dict[int, _Suffixes] = {}

    def reached(self, xs: Indices) -> Family:
        """For each x, the ys that it reaches under all inequalities."""
        bits = pack(np.ones((1, len(self._ys)), np.bool_)).repeat(len(xs), axis=0)
        for number, (left, right) in enumerate(checked(self._inequalities, self._clock)):
            lefts, rights = left.take(xs), right.take(self._ys)
            if lefts.max(initial=0) <= rights.min():
                continue
            if len(xs) < tuned.few_leaf_visitors:
                bits &= pack(lefts[:, None] <= rights)
            else:
                table = self._tables.get(number) or _Suffixes(rights, self._visitors)
                if len(self._tables) < tuned.split_candidates:
                    self._tables[number] = table
                bits &= table.reached(lefts)
            few = tuned.few_leaf_pairs
            if np.count_nonzero(bits) <= few and np.bitwise_count(bits).sum() <= few:
                return self._one_by_one(xs, bits, self._inequalities[number + 1 :])
        return bits

    def _one_by_one(self, xs: Indices, bits: Family, inequalities: Sequence[Inequality]) -> Family:
        owners, places = entries(bits)
        pairs = np.stack([xs[owners], self._ys[places], owners, places])
        for left, right in checked(inequalities, self._clock):
            if not pairs.size:
                break
            pairs = pairs.compress(left.take(pairs[0]) <= right.take(pairs[1]), axis=1)
        _, _, owners, places = pairs
        bits[:] = 0
        np.bitwise_or.at(bits, (owners, places >> 6), np.uint64(1) << (places & 63).astype(np.uint64))
        return bits


class _Suffixes:
    def __init__(self, rights: Integers, visitors: int) -> None:
        order = np.argsort(rights, kind="stable")
        self._sorted = rights[order]
        self._bits = np.zeros((len(rights) + 1, words_for(len(rights))), np.uint64)
        np.bitwise_or.accumulate(_singles(len(rights)).take(order[::-1], axis=0), axis=0, out=self._bits[-2::-1])
        self._starts = None
        if self._sorted[-1] // 32 < visitors:  # listing the suffix of every value then beats a binary search
            edges = np.concatenate([[-1], self._sorted, [int(self._sorted[-1]) + 1]], dtype=np.int64)
            lengths = edges[1:] - edges[:-1]
            self._starts = np.repeat(np.arange(len(lengths), dtype=np.min_scalar_type(len(lengths))), lengths)

    def reached(self, lefts: Integers) -> Family:
        if self._starts is None:
            return self._bits.take(np.searchsorted(self._sorted, lefts), axis=0)
        return self._bits.take(self._starts.take(lefts, mode="clip"), axis=0)


@lru_cache(maxsize=1)
def _singles(count: int) -> Family:
    places = np.arange(count, dtype=np.uint64)
    singles = np.zeros((count, words_for(count)), np.uint64)
    singles[places, places >> 6] = 1 << (places & 63)
    return singles
