"""All pairs (x, y) with `left[x] <= right[y]` under each of some inequalities, without visiting the other pairs.

The ys are split as in a k-d tree, and the xs go down it together: an x stops where some inequality fails for the
largest y below. That prunes well in few dimensions and hardly at all in many, so the leaves are large and are searched
by bits. Sorted by one inequality, the ys that an x reaches are a suffix. A table of the suffixes, each a row of bits,
thus settles an x against a whole leaf with one look-up for each inequality. Even where nothing is pruned, a pair then
costs a small fraction of a nanosecond.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers, pack, words_for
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
        for left, right in checked(inequalities, clock):
            if len(xs) and not (reaching := left.take(xs) <= right.take(ys).max()).all():
                xs = xs[reaching]
        if len(xs) and len(ys) > tuned.leaf_rows:
            stack += [(xs, part) for part in _split(inequalities[: tuned.split_candidates], xs, ys)]
        elif len(xs):
            yield xs, ys


def _split(inequalities: Sequence[Inequality], xs: Indices, ys: Indices) -> list[Indices]:
    """The ys in two parts, of which the first is out of reach for as many pairs as a sample can show."""
    some_xs, some_ys = (
        rows[np.linspace(0, len(rows) - 1, tuned.split_sample_rows).astype(np.int64)] for rows in (xs, ys)
    )
    lefts = np.array([left[some_xs] for left, _ in inequalities])[:, None]
    rights = np.array([right[some_ys] for _, right in inequalities])
    below = (rights[:, None] <= rights[:, :, None]).sum(axis=2)
    spared = below * (lefts > rights[:, :, None]).sum(axis=2)
    # A sliver would cost a leaf and spare little.
    spared[(below < tuned.split_sample_rows // 8) | (below == tuned.split_sample_rows)] = 0
    best, at = np.unravel_index(spared.argmax(), spared.shape)
    if not spared[best, at]:
        middle = -(-len(ys) // (2 * tuned.leaf_rows)) * tuned.leaf_rows
        return [ys[:middle], ys[middle:]]
    low = inequalities[best].right.take(ys) <= rights[best, at]
    return [ys[low], ys[~low]]


class Leaf:
    """Some ys, against which about `visitors` xs will be tried."""

    def __init__(self, inequalities: Sequence[Inequality], ys: Indices, visitors: int, clock: Clock) -> None:
        self._inequalities, self._ys, self._visitors, self._clock = inequalities, ys, visitors, clock
        self._tables: dict[int, _Suffixes] = {}

    def reached(self, xs: Indices) -> tuple[Indices, Family]:
        """The positions of the xs that may reach a y under all inequalities, and the ys that each does reach."""
        alive, bits = np.arange(len(xs)), pack(np.ones((1, len(self._ys)), np.bool_)).repeat(len(xs), axis=0)
        applied = 0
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
            applied += 1
            if applied % 4 == 0 and not (met := bits.any(axis=1)).all():
                alive, xs, bits = alive[met], xs[met], bits[met]
                if not len(xs):
                    break
        return alive, bits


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
