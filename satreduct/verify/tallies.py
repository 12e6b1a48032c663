"""The groups that sets of attributes make of the rows, counted by kind of row, for many sets at once.

A row's cells on a set are the digits of one number, and its kind is the last digit. Sorted, these numbers put each
group together, and each kind together within it. Floats hold whole numbers of 53 bits exactly, so one matrix product
gives the numbers of a whole batch. Nothing is hashed. A group with one kind of row loses no quality under any
criterion, so only the mixed groups are reported.
"""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers, from_masks, members, unpack, words_for
from satreduct.base.tunables import tuned
from satreduct.verify.partitions import Indices, checked, partition, rivals


class Mixed(NamedTuple):
    """The mixed groups of some sets. A *cell* is the rows of one kind in one group."""

    counts: Indices  # of each cell's rows
    kinds: Indices  # of each cell
    starts: Indices  # each group's first cell
    owners: Indices  # each group's set
    sets: int

    def summed(self, of_cells: Integers) -> Indices:
        """For each group."""
        return np.add.reduceat(of_cells, self.starts)

    def spread(self, of_groups: Integers) -> Indices:
        """For each cell."""
        return np.repeat(of_groups, self.widths)

    @property
    def sizes(self) -> Indices:
        return self.summed(self.counts)

    @property
    def widths(self) -> Indices:
        """How many cells each group has."""
        return np.diff(self.starts, append=len(self.counts))


class Tallies:
    def __init__(self, codes: Integers, kinds: Indices) -> None:
        self._codes, self._kinds = codes, kinds
        self._kind_bits = int(kinds.max(initial=0)).bit_length()
        self._bases = codes.max(axis=1, initial=0) + 1.0

    def mixed(self, masks: Sequence[int], clock: Clock) -> Iterator[Mixed]:
        """For all the sets in order, a batch at a time."""
        common = reduce(operator.and_, masks) if len(masks) >= tuned.tally_sifting_sets else 0
        rows, lead = None, self._kinds
        if common:
            blocks = self._blocks(common, clock)
            rows = np.flatnonzero(rivals(blocks, self._kinds))
            lead = partition(len(rows), [blocks[rows]]) << self._kind_bits | self._kinds[rows]
        step = min(max(1, tuned.hashed_cells // max(1, len(lead), len(self._codes) // 4)), tuned.tallied_sets)
        for at in checked(range(0, len(masks), step), clock):
            yield self._tallied(self._keys([mask ^ common for mask in masks[at : at + step]], rows, lead, clock))

    def _blocks(self, mask: int, clock: Clock) -> Indices:
        return partition(len(self._kinds), checked((self._codes[attribute] for attribute in members(mask)), clock))

    def _keys(self, masks: Sequence[int], rows: Indices | None, lead: Indices, clock: Clock) -> Integers:
        """For each set and row, the number whose digits are the row's cells and then its `lead`."""
        chosen = unpack(from_masks(masks, words_for(len(self._codes))), len(self._codes))
        used = np.flatnonzero(chosen.any(axis=0))
        chosen = chosen[:, used]
        room = 1 << max(int(lead.max(initial=0)).bit_length(), self._kind_bits)
        bases = np.where(chosen, self._bases[used], 1.0)
        with np.errstate(over="ignore"):
            spans = np.cumprod(np.insert(bases, 0, room, axis=1), axis=1)
        fits = spans[:, -1] < 2**53
        places = np.where(chosen & fits[:, None], spans[:, :-1], 0)
        needed = places.any(axis=0)
        codes = self._codes[used[needed]]
        keys = places[:, needed] @ (codes if rows is None else codes.take(rows, axis=1)).astype(np.float64)
        keys += lead
        whole: Integers = keys.astype(np.uint32 if spans[:, -1].max() < 2**32 else np.int64)
        for at in np.flatnonzero(~fits).tolist():
            blocks = self._blocks(masks[at], clock)
            whole[at] += room * (blocks if rows is None else blocks[rows])
        return whole

    def _tallied(self, keys: Integers) -> Mixed:
        sets, rows = keys.shape
        keys.sort(axis=1)
        opens_cell = np.ones(keys.shape, np.bool_)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=opens_cell[:, 1:])
        firsts = np.flatnonzero(opens_cell)
        cells = keys.ravel().take(firsts)
        continues = np.zeros(len(cells) + 1, np.bool_)  # whether a cell is in the group of the one before it
        continues[1:-1] = (cells[1:] ^ cells[:-1]) >> self._kind_bits == 0
        continues[np.searchsorted(firsts, np.arange(sets) * rows)] = False
        kept = np.flatnonzero(continues[:-1] | continues[1:])
        counts = np.append(firsts, keys.size)[kept + 1] - firsts[kept]
        starts = np.flatnonzero(~continues[kept])
        kinds = cells[kept].astype(np.int64) & (1 << self._kind_bits) - 1
        return Mixed(counts, kinds, starts, firsts[kept[starts]] // max(1, rows), sets)
