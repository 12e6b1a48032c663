"""Which pairs of rows must be told apart: the criteria, as their definitions state them.

Let d(x) be the decision of row x, and D(x) the decisions of the rows that no attribute tells from x. Each criterion
says when x must be told from y. A pair *counts* when that holds either way round and some attribute does tell its
rows apart.

To add a criterion, write a subclass and enter it in `_CRITERIA`.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags, words_for
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table
from satreduct.verify.partitions import Indices, RowPairs, partition, rival_pairs
from satreduct.verify.relations import Relation, relation_of
from satreduct.verify.rows import DistinctRows


class Excused(NamedTuple):
    """The pairs of these rows that have the same tag and different sides. A row may occur under several tags."""

    rows: Indices
    tags: Indices
    sides: Indices


class Criterion:
    has_decision: ClassVar[bool] = True
    needs_groups: ClassVar[bool] = False

    def __init__(self, relation: Relation, clock: Clock) -> None:
        self.relation, self.rows = relation, relation.rows
        self.decisions = relation.decisions
        self.classes = int(self.decisions.max(initial=0)) + 1
        self.certain = np.bincount(self.rows.groups)[self.rows.groups] == 1
        """Whether D(x) has one member. A criterion that asks this of rows in no groups must find it in `_prepare`."""
        self.sides = self.decisions
        """Rows on one side need never be told apart. In a pair, x is on the lower side."""
        self._prepare(clock)

    def _prepare(self, clock: Clock) -> None:
        """Whatever else the criterion must know of the table."""

    def required(self, xs: Indices, ys: Indices) -> Flags:
        """Whether the criterion asks to tell each x from its y, or that y from x."""
        return self.sides[xs] != self.sides[ys]

    @cached_property
    def labels(self) -> Indices:
        """Where the rows are in groups: two groups hold a required pair exactly when their rows' labels differ."""
        return np.where(self.certain, self.sides, self.classes + self.rows.groups)

    def excused(self) -> list[Excused]:
        """Where the rows are in groups: the pairs from different sides that are not required, each once."""
        return []

    def untold(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """The pairs that count and that `attributes` fail to tell apart, in batches that are never empty."""
        for xs, ys in self._alike(attributes, clock):
            counted = self.required(xs, ys)
            if not self.relation.partitions:
                counted[self.relation.alike(self.rows.everything & ~attributes, xs, ys)] = False
            elif not self._consistent:
                counted &= self.rows.groups[xs] != self.rows.groups[ys]
            if counted.any():
                yield xs[counted], ys[counted]

    @cached_property
    def _consistent(self) -> bool:
        return bool(self.certain.all())

    def _alike(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """The pairs from different sides that `attributes` do not tell apart."""
        batch = max(1, tuned.pair_batch_words // words_for(len(self.rows.codes)))
        loose = attributes & self.relation.loose
        for xs, ys in rival_pairs(self.rows.blocks(attributes ^ loose, clock), self.sides, batch, clock):
            if loose:
                alike = self.relation.alike(loose, xs, ys)
                xs, ys = xs[alike], ys[alike]
            yield xs, ys

    def _labels_by_shares(self, weights: Indices, clock: Clock) -> Indices:
        """Equal where two rows' groups give each decision the same share of their weight."""
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for row in np.flatnonzero(~self.certain).tolist():
            groups[int(self.rows.groups[row])].append(row)
        labels = self.decisions.copy()
        known: dict[frozenset[tuple[int, int]], int] = {}
        for rows in groups.values():
            clock.check()
            counts = weights[rows].tolist()
            divisor = math.gcd(*counts)
            shares = frozenset(zip(self.decisions[rows].tolist(), (n // divisor for n in counts), strict=True))
            labels[rows] = self.classes + known.setdefault(shares, len(known))
        return labels


class Pairwise(Criterion):
    """x must be told from y when d(x) differs from d(y)."""


class Keys(Pairwise):
    """x must always be told from y."""

    has_decision = False

    def _prepare(self, clock: Clock) -> None:
        self.sides = self.rows.groups


class Positive(Criterion):
    """x must be told from y when D(x) has one member and d(y) differs from it."""

    def _prepare(self, clock: Clock) -> None:
        if not self.relation.partitions:
            for xs, ys in self._alike(self.rows.everything, clock):
                self.certain[xs] = self.certain[ys] = False

    def required(self, xs: Indices, ys: Indices) -> Flags:
        required = super().required(xs, ys)
        return required if self._consistent else required & (self.certain[xs] | self.certain[ys])

    @cached_property
    def labels(self) -> Indices:
        return np.where(self.certain, self.decisions, self.classes)

    def excused(self) -> list[Excused]:
        """Two rows outside the positive region."""
        doubtful = np.flatnonzero(~self.certain)
        return [Excused(doubtful, np.zeros_like(doubtful), self.sides[doubtful])]


class Generalized(Criterion):
    """x must be told from y when d(y) is not in D(x)."""

    def _prepare(self, clock: Clock) -> None:
        everyone = np.arange(len(self.rows))
        self._possible = np.sort(self._entries(everyone, everyone))
        if self.relation.partitions:
            self.labels = self._labels_by_shares(np.ones_like(everyone), clock)
        else:
            for xs, ys in self._alike(self.rows.everything, clock):
                self._possible = np.union1d(self._possible, [self._entries(xs, ys), self._entries(ys, xs)])
            self.certain = np.bincount(self._possible // self.classes)[self.rows.groups] == 1

    def required(self, xs: Indices, ys: Indices) -> Flags:
        required = super().required(xs, ys)
        if not self._consistent:
            doubtful = np.flatnonzero(~(self.certain[xs] | self.certain[ys]))
            xs, ys = xs[doubtful], ys[doubtful]
            required[doubtful[self._allows(xs, ys) & self._allows(ys, xs)]] = False
        return required

    def excused(self) -> list[Excused]:
        """Two rows of which each allows the other's decision: x is tagged with {d(x), e} for each e in D(x)."""
        doubtful = np.flatnonzero(~self.certain)
        owners, options = np.divmod(self._possible, self.classes)
        starts, ends = (np.searchsorted(owners, self.rows.groups[doubtful], side) for side in ("left", "right"))
        counts = ends - starts
        rows = np.repeat(doubtful, counts)
        own, other = self.sides[rows], options[np.arange(len(rows)) + np.repeat(ends - np.cumsum(counts), counts)]
        return [Excused(rows, partition(len(rows), [np.minimum(own, other), np.maximum(own, other)]), own)]

    def _entries(self, xs: Indices, ys: Indices) -> Indices:
        """What the sorted `_possible` holds if d(y) is in D(x)."""
        return self.rows.groups[xs] * self.classes + self.decisions[ys]

    def _allows(self, xs: Indices, ys: Indices) -> Flags:
        entries = self._entries(xs, ys)
        return self._possible.take(np.searchsorted(self._possible, entries), mode="clip") == entries


class Distribution(Criterion):
    """x must be told from y when their groups of identical rows have different decision shares."""

    needs_groups = True

    def _prepare(self, clock: Clock) -> None:
        self.sides = self.labels = self._labels_by_shares(self.rows.repeats, clock)


_CRITERIA: dict[str, type[Criterion]] = {
    "positive": Positive,
    "generalized": Generalized,
    "distribution": Distribution,
    "pairwise": Pairwise,
    "keys": Keys,
}


def criterion_of(table: Table, meaning: Meaning, clock: Clock) -> Criterion:
    kind = _CRITERIA[meaning.criterion]
    if kind.needs_groups and (meaning.missing == "any" or meaning.relation):
        raise InputError(f'The criterion "{meaning.criterion}" is defined only where cells are compared for equality.')
    return kind(relation_of(DistinctRows(table, kind.has_decision, clock), meaning, clock), clock)
