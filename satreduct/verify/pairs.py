"""Which pairs of rows must be told apart: the criteria, as their definitions state them.

Let d(x) be the decision of row x, and D(x) the decisions of the rows that no attribute tells from x. Then x must be
told from y when

    positive        D(x) has one member and d(y) differs from it
    generalized     d(y) is not in D(x)
    distribution    their groups of identical rows have different decision shares
    pairwise        d(x) differs from d(y)
    keys            always

and a pair counts when that holds either way round and some attribute does tell its rows apart. Under the missing
rule `any`, a missing cell tells nothing apart, so "not told apart" is no longer transitive and the attributes with
missing cells must be compared pair by pair. The other attributes still sort the rows into blocks first.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers, mask_of, members, pack, words_for
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.model import MISSING, Criterion, MissingRule, Table
from satreduct.verify.partitions import Indices, partition, rival_pairs


class Pairs:
    """The distinct rows of a table, in order of first appearance, and what a criterion asks of each pair of them."""

    def __init__(self, table: Table, criterion: Criterion, missing: MissingRule, clock: Clock) -> None:
        if (criterion, missing) == ("distribution", "any"):
            raise InputError('The criterion "distribution" is not defined when missing values match anything.')
        self.criterion = criterion
        self.everything = (1 << len(table.names)) - 1
        self.wild = mask_of(np.flatnonzero(table.incomplete)) if missing == "any" else 0
        """The attributes with a cell that matches anything."""

        groups = partition(table.rows, table.codes)
        decisions = np.zeros_like(groups) if criterion == "keys" else table.decisions.astype(np.int64)
        kinds = partition(table.rows, [groups, decisions])
        firsts = np.full(kinds.max(initial=-1) + 1, table.rows)
        np.minimum.at(firsts, kinds, np.arange(table.rows))
        self.rows = np.sort(firsts)
        """Where each distinct row first stands in the table."""
        self.of_row = np.argsort(np.argsort(firsts))[kinds]
        """Which distinct row each row of the table is."""
        self.repeats = np.bincount(self.of_row)
        self.codes = np.take(table.codes, self.rows, axis=1)
        self.groups, self.decisions = groups[self.rows], decisions[self.rows]
        self.classes = int(decisions.max(initial=0)) + 1

        self.sides = self.groups if criterion == "keys" else self.decisions
        """Rows on one side need never be told apart."""
        self.possible = self._possible_decisions(clock)
        """D(x) for every x: `group * classes + decision` for each of its members, sorted."""
        self.certain = np.bincount(self.possible // self.classes)[self.groups] == 1
        """Whether D(x) has one member."""
        if criterion == "distribution":
            self.sides = self.labels

    def _possible_decisions(self, clock: Clock) -> Indices:
        found = np.sort(self.groups * self.classes + self.decisions)
        if self.wild and self.criterion in ("positive", "generalized"):
            for xs, ys in self._alike(self.everything, clock):
                found = np.union1d(found, np.concatenate([self._entry(xs, ys), self._entry(ys, xs)]))
        return found

    def _entry(self, xs: Integers, ys: Integers) -> Indices:
        """What `possible` holds if d(y) is in D(x)."""
        return self.groups[xs] * self.classes + self.decisions[ys]

    def _allows(self, xs: Integers, ys: Integers) -> Flags:
        entries = self._entry(xs, ys)
        return self.possible.take(np.searchsorted(self.possible, entries), mode="clip") == entries

    def required(self, xs: Integers, ys: Integers) -> Flags:
        """Whether the criterion asks to tell each x from its y, or that y from x."""
        required = self.sides[xs] != self.sides[ys]
        if self.criterion in ("positive", "generalized") and not self.consistent:
            doubtful = np.flatnonzero(~(self.certain[xs] | self.certain[ys]))
            if self.criterion == "generalized":
                xs, ys = xs[doubtful], ys[doubtful]
                doubtful = doubtful[self._allows(xs, ys) & self._allows(ys, xs)]
            required[doubtful] = False
        return required

    @cached_property
    def consistent(self) -> bool:
        return bool(self.certain.all())

    @cached_property
    def labels(self) -> Indices:
        """One label a row: two groups hold a required pair exactly when their labels differ. Needs `wild == 0`."""
        if self.criterion in ("pairwise", "keys"):
            return np.where(self.certain, self.sides, self.classes + self.groups)
        labels = np.where(self.certain, self.decisions, self.classes)
        if self.criterion != "positive":
            groups: defaultdict[int, list[int]] = defaultdict(list)
            for row in np.flatnonzero(~self.certain).tolist():
                groups[int(self.groups[row])].append(row)
            known: dict[frozenset[tuple[int, int]], int] = {}
            for rows in groups.values():
                counts = self.repeats[rows].tolist() if self.criterion == "distribution" else [1] * len(rows)
                divisor = math.gcd(*counts)
                shares = frozenset(zip(self.decisions[rows].tolist(), (n // divisor for n in counts), strict=True))
                labels[rows] = self.classes + known.setdefault(shares, len(known))
        return labels

    def clauses(self, xs: Integers, ys: Integers) -> Family:
        """The attributes that tell each x from its y."""
        return pack(self._differ(self.codes[:, xs], self.codes[:, ys]).T)

    def _differ(self, cells: Integers, others: Integers) -> Flags:
        differ = cells != others
        return differ & (cells != MISSING) & (others != MISSING) if self.wild else differ

    def blocks(self, attributes: int) -> Indices:
        return partition(len(self.rows), (self.codes[attribute] for attribute in members(attributes)))

    def untold(self, attributes: int, clock: Clock) -> Iterator[tuple[Indices, Indices]]:
        """The pairs that count and that `attributes` fail to tell apart, in batches that are never empty."""
        for xs, ys in self._alike(attributes, clock):
            counted = self.required(xs, ys)
            if self.wild:
                counted[self._agreeing(members(self.everything & ~attributes), xs, ys)] = False
            elif not self.consistent:
                counted &= self.groups[xs] != self.groups[ys]
            if counted.any():
                yield xs[counted], ys[counted]

    def _alike(self, attributes: int, clock: Clock) -> Iterator[tuple[Indices, Indices]]:
        """The pairs from different sides that `attributes` do not tell apart."""
        batch = max(1, tuned.pair_batch_words // words_for(len(self.codes)))
        for xs, ys in rival_pairs(self.blocks(attributes & ~self.wild), self.sides, batch, clock):
            if attributes & self.wild:
                agreeing = self._agreeing(members(attributes & self.wild), xs, ys)
                xs, ys = xs[agreeing], ys[agreeing]
            yield xs, ys

    def _agreeing(self, attributes: Iterable[int], xs: Indices, ys: Indices) -> Indices:
        """The positions of the pairs that none of the attributes tells apart."""
        left = np.arange(len(xs))
        for attribute in attributes:
            if not len(left):
                break
            column = self.codes[attribute]
            left = left[~self._differ(column[xs[left]], column[ys[left]])]
        return left
