"""How good a set of attributes is, where the rows that agree on it form groups.

Every such quality is a constant less the disorder of the groups. Real disorders are rounded, group by group, to whole
numbers of a unit far below the rounding rule's, so that a sum does not depend on the order of its terms. This module
weighs one set at a time in NumPy, by sorting; `kernels.levels` arrives at the same numbers in its own way.
"""

from fractions import Fraction
from math import ceil, log2
from typing import Any, Protocol

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError
from satreduct.kernels.disorder import Disorder, Int64s, PackedRows
from satreduct.table.meaning import ROUNDING
from satreduct.table.model import Table


class Test(Protocol):
    """Says which sets suffice. Every set that holds a sufficient one does."""

    work: int  # counted so far

    def suffices(self, mask: int) -> bool: ...


class Quality(Test, Protocol):
    """A test that asks for a quality. A shallow copy may be given another `needed`."""

    needed: Any  # whole or real, as the quality is

    @property
    def full(self) -> float:
        """The quality of all attributes."""

    @property
    def total(self) -> float:
        """The most that any attributes could reach."""

    def quality(self, mask: int) -> float: ...


class GroupQuality:
    """A whole quality counts rows or pairs. A real one is a mean over the rows."""

    def __init__(self, table: Table, disorder: Disorder, epsilon: Fraction, clock: Clock) -> None:
        self.disorder, self.work = disorder, 0
        self.is_real = disorder in (Disorder.ENTROPY, Disorder.GINI)
        self.rows, self.weights = _distinct_rows(table, disorder, clock)
        self._fields = self.rows.fields.tolist()
        self._unit = self.rows.scale * table.rows if self.is_real else 1
        self._ceiling = table.rows if disorder in _COUNTING_ROWS else self.disorder_of(0)
        self.total = self._as_quality(0)
        self.full = self.quality((1 << len(table.names)) - 1)
        self.needed: float = (
            float(1 - epsilon) * self.full - ROUNDING if self.is_real else ceil((1 - epsilon) * Fraction(self.full))
        )

    @property
    def allowed(self) -> int:
        """The most disorder that a sufficient set leaves."""
        return self._ceiling - (ceil(self.needed * self._unit) if self.is_real else int(self.needed))

    @property
    def test_work(self) -> int:
        return tuned.group_test_work + tuned.group_sorting_work * self.rows.planes.size

    def suffices(self, mask: int) -> bool:
        return self.disorder_of(mask) <= self.allowed

    def quality(self, mask: int) -> float:
        return self._as_quality(self.disorder_of(mask))

    def _as_quality(self, disorder: int) -> float:
        return max(0, self._ceiling - disorder) / self._unit if self.is_real else self._ceiling - disorder

    def disorder_of(self, mask: int) -> int:
        self.work += self.test_work
        fields = {0: 0}
        for attribute in sets.members(mask):
            word, shift, code = self._fields[attribute]
            fields[word] = fields.get(word, 0) | code << shift
        keys = self.rows.planes.view(np.uint64)[list(fields)] & np.array([*fields.values()], np.uint64)[:, None]
        order, new_group = _grouped(keys)
        # The sort is stable, so each group is still in runs of one label.
        labels = self.rows.labels[order]
        runs = np.flatnonzero(new_group | _changes(labels[None]))
        counts, groups = np.add.reduceat(self.weights[order], runs), np.flatnonzero(new_group[runs])
        return int(self._weigh(labels[runs], counts, groups).sum())

    def _weigh(self, labels: Int64s, counts: Int64s, groups: Integers) -> Int64s:
        """The disorder of each group, from the label and the rows of each run and the first run of each group."""
        sizes = np.add.reduceat(counts, groups)
        match self.disorder:
            case Disorder.MINORITY:
                return sizes - np.maximum.reduceat(counts, groups)
            case Disorder.MIXED_ROWS:
                return sizes[sizes > counts[groups]]
            case Disorder.WIDENED_ROWS:  # only the first label, which has most decisions, can have all the group's
                possible = self.rows.possible[labels]
                kept = (np.bitwise_or.reduceat(possible, groups) == possible[groups]).all(axis=1)
                return sizes - counts[groups] * kept
            case Disorder.PAIRS:
                return sizes * (sizes - 1) // 2
            case Disorder.ENTROPY:
                return self.rows.logs[sizes] - np.add.reduceat(self.rows.logs[counts], groups)
        pairs = (sizes * sizes - np.add.reduceat(counts * counts, groups)) // 2
        return (2.0 * self.rows.scale * pairs / sizes).astype(np.int64) if self.is_real else pairs


_COUNTING_ROWS = Disorder.MIXED_ROWS, Disorder.WIDENED_ROWS, Disorder.MINORITY


def _distinct_rows(table: Table, disorder: Disorder, clock: Clock) -> tuple[PackedRows, Int64s]:
    """With how often each occurs."""
    planes, fields = _packed(table.codes, clock)
    labels, possible = table.decisions.astype(np.int64) * (disorder != Disorder.PAIRS), sets.empty(1)
    if disorder == Disorder.WIDENED_ROWS:
        labels, possible = _possible_decisions(planes, labels)
    order, distinct = _grouped(np.vstack([planes, labels]))
    clock.check()
    starts = np.flatnonzero(distinct)
    scale, logs = 1, np.zeros(1, np.int64)
    if disorder in (Disorder.ENTROPY, Disorder.GINI):
        scale = 1 << 61 - ceil(table.rows * log2(table.rows + 1)).bit_length()
    if disorder == Disorder.ENTROPY:
        counts = np.arange(table.rows + 1)
        logs = np.rint(counts * np.log2(np.maximum(counts, 1)) * scale).astype(np.int64)
    pair_disorder = {Disorder.PAIRS: 0, Disorder.MIXED_PAIRS: 0, Disorder.MIXED_ROWS: 2, Disorder.ENTROPY: 2}
    firsts = order[starts]
    rows = PackedRows(
        disorder=int(disorder),
        planes=planes.take(firsts, axis=1),
        fields=fields,
        labels=labels[firsts],
        possible=possible,
        logs=logs,
        scale=scale,
        pair_disorder=scale * pair_disorder.get(disorder, 1),
    )
    return rows, np.diff(starts, append=table.rows)


def _packed(codes: Integers, clock: Clock) -> tuple[Int64s, Int64s]:
    """Each row's codes in as few words as they fit, and where each attribute lies."""
    planes, fields, used = [np.zeros(codes.shape[1], np.uint64)], [], 0
    for column, least, most in zip(codes, codes.min(axis=1), codes.max(axis=1), strict=True):
        bits = int(most - least).bit_length()
        if used + bits > 64:
            clock.check()
            planes.append(np.zeros_like(planes[0]))
            used = 0
        planes[-1] |= (column - least).astype(np.uint64) << np.uint64(used % 64)
        fields.append((len(planes) - 1, used % 64, (1 << bits) - 1))
        used += bits
    return np.array(planes).view(np.int64), np.array(fields, np.int64).reshape(-1, 3)


def _possible_decisions(planes: Int64s, decisions: Int64s) -> tuple[Int64s, Family]:
    """Labels for the rows' sets of possible decisions, and those sets, the largest first."""
    order, new_class = _grouped(planes)
    classes = np.empty(len(order), np.int64)
    classes[order] = np.cumsum(new_class) - 1
    count, words = int(new_class.sum()), sets.words_for(int(decisions.max()) + 1)
    if count * words > tuned.max_possible_words:
        raise LimitError("The decision has too many values to keep each row's possible ones; try another criterion.")
    possible = np.zeros((count, words), np.uint64)
    np.bitwise_or.at(possible, (classes, decisions >> 6), np.uint64(1) << (decisions & 63).astype(np.uint64))
    order, new_set = _grouped(np.vstack([possible.view(np.int64).T, -sets.sizes(possible)]))
    labels = np.empty(count, np.int64)
    labels[order] = np.cumsum(new_set) - 1
    return labels[classes], possible[order[new_set]]


def _grouped(keys: Integers) -> tuple[Integers, Flags]:
    """A stable order of the columns, by the last row first, and where in it they change."""
    order = np.lexsort(keys)
    return order, _changes(keys.take(order, axis=1))


def _changes(keys: Integers) -> Flags:
    changes = np.ones(keys.shape[1], np.bool_)
    changes[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
    return changes
