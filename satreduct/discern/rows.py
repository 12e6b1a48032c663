"""Labelled rows, and the groups of them that a set of attributes cannot tell apart.

Rows with different labels must be told apart. A group is kept only while it holds two labels, so the work
of splitting falls as attributes are added. Keys are exact: codes are packed into one integer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.relations import Relation
from satreduct.table.model import MISSING


class Groups(NamedTuple):
    """Rows group by group, and by label within a group. Where missing matches anything, groups may overlap."""

    rows: Integers
    ids: Integers  # of each row's group, rising from 0

    @property
    def count(self) -> int:  # type: ignore[override]
        return int(self.ids[-1]) + 1 if len(self.ids) else 0

    def only(self, wanted: Flags) -> Groups:
        kept = wanted.take(self.ids)
        return Groups(self.rows[kept], (np.cumsum(wanted) - 1).take(self.ids[kept]))

    def followed_by(self, other: Groups) -> Groups:
        return Groups(np.concatenate([self.rows, other.rows]), np.concatenate([self.ids, other.ids + self.count]))


def run_starts(values: Integers) -> Integers:
    """Where each run of equal values starts."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return np.flatnonzero(starts)


@dataclass(frozen=True, eq=False)
class PossibleDecisions:
    """For each row that is alike to one with another label, the labels of all the rows that it is alike to."""

    entries: Integers  # one a row; 0 for the other rows
    flags: Flags  # [entry, label]

    def include(self, rows: Integers, labels: Integers) -> Flags:
        return self.flags[self.entries[rows], labels]

    def include_all(self, labels: Integers) -> Flags:
        """The rows for which every one of these labels is possible."""
        return np.take(self.flags.all(axis=1, where=np.bincount(labels) > 0), self.entries)


@dataclass(frozen=True, eq=False)
class Rows:
    """A row must be told from each row with a higher label, unless neither of the two asks for it."""

    relation: Relation
    labels: Integers
    idle: Flags | None = None  # the rows that ask for nothing
    excused: PossibleDecisions | None = None  # the labels that each row does not ask about

    @property
    def codes(self) -> Integers:
        return self.relation.codes

    @cached_property
    def everyone(self) -> Groups:
        order = np.argsort(self.labels, kind="stable")
        return self._mixed(order, np.zeros(min(1, len(order)), np.intp))

    @cached_property
    def rival_count(self) -> int:
        """The pairs with different labels."""
        return self.pair_count(self.everyone)

    @property
    def is_small(self) -> bool:
        """Whether NumPy compares all those pairs in less time than it takes to link a kernel."""
        cell_work = 3 if self.relation.graded.any() else 1
        return self.rival_count * (cell_work * len(self.codes) + 32) <= tuned.small_scan_cells

    @cached_property
    def radices(self) -> list[int]:
        return (self.codes.max(axis=1, initial=0).astype(np.int64) + 1).tolist()

    @cached_property
    def _ranks(self) -> list[int]:
        """Attributes that split best come first, and the wild ones last."""
        sample = np.sort(self.codes[:, :: len(self.labels) // 256 + 1], axis=1, kind="stable")
        alike = np.sum([(sample[:, gap:] == sample[:, :-gap]).sum(axis=1) for gap in (1, 8, 32, 96)], axis=0)
        return np.argsort(np.lexsort((alike, self.relation.wild))).tolist()

    def split(self, groups: Groups, attributes: int, clock: Clock, overlapping: bool = True) -> Groups:
        """Split the groups by a mask of attributes, so that rows which are alike on them stay together.

        A graded attribute is left unused, and so is a wild one where it would only add pairs or groups may not overlap.
        """
        wild, graded = self.relation.wild.tolist(), self.relation.graded.tolist()
        usable = (attribute for attribute in sets.members(attributes) if not graded[attribute])
        waiting = sorted(usable, key=self._ranks.__getitem__, reverse=True)
        groups = self._split_exactly(groups, [attribute for attribute in waiting if not wild[attribute]], clock)
        waiting, done = [attribute for attribute in waiting if wild[attribute] and overlapping], []
        while waiting and len(groups.rows):
            clock.check()
            if len(groups.rows) > tuned.many_wild_rows:
                # Groups that miss none of the cells can take all attributes at once.
                gappy = np.zeros(groups.count, np.bool_)
                gappy[groups.ids[sets.meets(self._gaps.take(groups.rows, axis=0), sets.mask_of(waiting))]] = True
                done.append(self._split_exactly(groups.only(~gappy), list(waiting), clock))
                groups = groups.only(gappy)
            groups = self._split_wild(groups, waiting.pop()) if len(groups.rows) else groups
        return reduce(Groups.followed_by, done, groups)

    def _split_exactly(self, groups: Groups, waiting: list[int], clock: Clock) -> Groups:
        while waiting and len(groups.rows):
            clock.check()
            columns = [waiting.pop()]
            room = (1 << 63 - len(groups.rows).bit_length()) // groups.count // self.radices[columns[0]]
            while waiting and (room := room // self.radices[waiting[-1]]):
                columns.append(waiting.pop())
            groups = (self._hash if len(self.labels) >= tuned.kernel_rows else self._sort)(groups, columns)
        return groups

    @cached_property
    def _gaps(self) -> Family:
        return sets.pack(self.relation.cells == MISSING)

    def _sort(self, groups: Groups, columns: list[int]) -> Groups:
        keys = groups.ids.copy()
        for attribute in columns:
            keys *= self.radices[attribute]
            keys += self.codes[attribute].take(groups.rows)
        return self._regroup(groups.rows, keys)

    def _hash(self, groups: Groups, columns: list[int]) -> Groups:
        radices = np.array([(attribute, self.radices[attribute]) for attribute in columns], np.int64)
        work, out = (np.empty((lines, len(groups.rows)), np.int64) for lines in (8, 2))
        kept = kernels.call("groups.split", self.codes, radices, self._wide_labels, *groups, work, out)
        return Groups(*out[:, :kept])

    @cached_property
    def _wide_labels(self) -> Integers:
        return self.labels.astype(np.int64, copy=False)

    def _split_wild(self, groups: Groups, attribute: int) -> Groups:
        """A row with a missing cell joins every part of its group."""
        codes, radix = self.codes[attribute].take(groups.rows), self.radices[attribute]
        keys, missing = groups.ids * radix + codes, codes == MISSING
        parts = np.sort(keys[~missing])
        parts = parts[run_starts(parts)]  # `np.unique` hashes, which takes several times as long
        bounds = np.searchsorted(parts, np.arange(groups.count + 1) * radix)
        joins = np.where(missing, np.diff(bounds)[groups.ids], 0)
        copies = np.maximum(joins, 1)
        if copies.sum() > min(8 * len(self.labels) + (1 << 16), 1 << 24):
            return groups
        sources = np.repeat(np.arange(len(keys)), copies)
        nth = np.arange(len(sources)) - (np.cumsum(copies) - copies)[sources]
        keys, joining = keys[sources], joins[sources] > 0
        keys[joining] = parts[(bounds[groups.ids[sources]] + nth)[joining]]
        split = self._regroup(groups.rows[sources], keys)
        return split if 16 * (len(sources) - len(missing)) < len(missing) else min(groups, split, key=self.pair_count)

    def _regroup(self, rows: Integers, keys: Integers) -> Groups:
        # A row's position rides in the low bits: a plain sort is then stable, and far faster than argsort.
        shift = len(rows).bit_length()
        if keys.max() >> 63 - shift:
            keys = np.unique(keys, return_inverse=True)[1]
        keys <<= shift
        keys |= np.arange(len(rows))
        keys.sort()
        return self._mixed(rows.take(keys & (1 << shift) - 1), run_starts(keys >> shift))

    def _mixed(self, rows: Integers, starts: Integers) -> Groups:
        lengths = np.diff(starts, append=len(rows))
        mixed = self.labels.take(rows.take(starts)) != self.labels.take(rows.take(starts + lengths - 1))
        kept = lengths[mixed]
        return Groups(rows[np.repeat(mixed, lengths)], np.repeat(np.arange(len(kept)), kept))

    def partners(self, groups: Groups) -> tuple[Integers, Integers]:
        """For each position, where the later labels of its group start, and how many rows they hold."""

        def run_ends(values: Integers) -> Integers:
            lengths = np.diff(run_starts(values), append=len(values))
            return np.repeat(np.cumsum(lengths), lengths)

        group_ends = run_ends(groups.ids)
        first = np.minimum(run_ends(self.labels[groups.rows]), group_ends)
        return first, group_ends - first

    def pair_count(self, groups: Groups) -> int:
        return int(self.partners(groups)[1].sum())

    def pairs(self, groups: Groups, at_once: int | None = None) -> Iterator[tuple[Integers, Integers]]:
        """Every pair in a group whose left label is the lower, in batches that are each an even sample of all."""
        first, counts = self.partners(groups)
        ends = np.cumsum(counts)
        total = int(counts.sum())
        stride = -(-total // min(at_once or tuned.pair_cells, tuned.pair_cells // (len(self.codes) + 32) + 1))
        for offset in range(stride):
            numbers = np.arange(offset, total, stride)
            at = np.searchsorted(ends, numbers, side="right") if stride > 1 else np.repeat(np.arange(len(ends)), counts)
            left, right = groups.rows[at], groups.rows[first[at] + numbers - ends[at] + counts[at]]
            yield left, right

    def asked(self, left: Integers, right: Integers) -> Flags:
        """Which of these pairs one of their rows asks for."""
        if self.excused is not None:
            return ~(self.excused.include(left, self.labels[right]) & self.excused.include(right, self.labels[left]))
        return np.ones(len(left), np.bool_) if self.idle is None else ~(self.idle[left] & self.idle[right])

    def needed(self, left: Integers, right: Integers) -> Flags:
        """Which of these pairs must be told apart and can be."""
        return self.asked(left, right) & ~self.relation.alike(left, right, self.relation.everything)

    def clauses_of(self, left: Integers, right: Integers) -> Family:
        """Of those pairs that must be told apart and can be."""
        asked = self.asked(left, right)
        differences = self.relation.differences(left[asked], right[asked])
        return differences[sets.sizes(differences) > 0]

    def clauses(self, groups: Groups, at_once: int | None = None) -> Iterator[Family]:
        for left, right in self.pairs(groups, at_once):
            yield self.clauses_of(left, right)

    def sample(self, pairs: int) -> Family:
        """The clauses of about that many pairs, spread over the table."""
        return next(self.clauses(self.everyone, pairs), sets.empty(sets.words_for(len(self.codes))))
