"""The criteria, as their definitions state them: which pairs of rows must be told apart, and how good a set is.

Let d(x) be the decision of row x, and D(x) the decisions of the rows that no attribute tells from x. A criterion says
when x must be told from y. A pair *counts* when that holds either way round and all attributes together do tell its
rows apart. A set reaches the quality of all attributes exactly when it tells apart every pair that counts.

A quality is stated as what is lost from the highest that any table of these rows could have. Where rows fall into
groups, only groups with several kinds of row lose anything; under other relations, only rows with a neighbour do.

To add a criterion, write a subclass and enter it in `_CRITERIA`.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table
from satreduct.verify.neighbours import Neighbours
from satreduct.verify.partitions import Indices, RowPairs, distinct, partition, rivals
from satreduct.verify.relations import Relation, relation_of
from satreduct.verify.rows import DistinctRows
from satreduct.verify.tallies import Mixed, Tallies


class Excused(NamedTuple):
    """The pairs of these rows that have the same tag and different sides. A row may occur under several tags."""

    rows: Indices
    tags: Indices
    sides: Indices


class Criterion:
    phrase: ClassVar[str]  # what a set does, with {} for its share of `whole`
    unit: ClassVar[str] = "rows"
    has_decision: ClassVar[bool] = True
    needs_groups: ClassVar[bool] = False
    of_pairs: ClassVar[bool] = True  # whether it says which pairs must be told apart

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
        return self.counted(attributes, self.neighbours.pairs(attributes, clock))

    def first_untold(self, attributes: int, clock: Clock) -> RowPairs | None:
        """Some of the same pairs. This does not wade through the many that may be alike and not count."""
        return next(self.counted(attributes, self._suspects(attributes, clock)), None)

    def _suspects(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """Neighbours, among them a pair that counts if there is one."""
        return self.neighbours.that_others_tell(attributes, clock)

    def counted(self, attributes: int, neighbours: Iterator[RowPairs]) -> Iterator[RowPairs]:
        """Of some pairs that are alike on the attributes, those that count."""
        for xs, ys in neighbours:
            counted = self.required(xs, ys)
            if self.relation.partitions:
                counted &= self.rows.groups[xs] != self.rows.groups[ys]
            else:
                others = self.rows.everything ^ attributes if self.relation.gives_clauses else self.rows.everything
                counted[self.relation.alike(others, xs, ys)] = False
            if counted.any():
                yield xs[counted], ys[counted]

    @property
    def whole(self) -> float:
        """The quality that would be 100%."""
        return self._ceiling

    @cached_property
    def _ceiling(self) -> float:
        """The quality of a set that loses nothing."""
        return self.rows.table.rows

    def qualities(self, masks: Sequence[int], clock: Clock) -> list[float]:
        if not self.relation.partitions:
            return [self._ceiling - self._lost_to_neighbours(mask, clock) for mask in masks]
        losses = (loss for mixed in self._tallies.mixed(masks, clock) for loss in self._losses(mixed))
        return [max(self._ceiling - loss, 0 * loss) for loss in losses]

    def _losses(self, mixed: Mixed) -> list[float]:
        lost = self._lost_in(mixed)
        totals = np.zeros(mixed.sets, lost.dtype)
        firsts = np.flatnonzero(np.diff(mixed.owners, prepend=-1))
        totals[mixed.owners[firsts]] = np.add.reduceat(lost, firsts)
        return totals.tolist()

    def _lost_in(self, mixed: Mixed) -> NDArray[Any]:
        """The quality that each mixed group loses."""
        raise NotImplementedError

    def _lost_to_neighbours(self, attributes: int, clock: Clock) -> int:
        """The quality that a set loses where the rows are in no groups. Not asked if the criterion needs them."""
        raise NotImplementedError

    @property
    def _kinds(self) -> Indices:
        """What a group counts its rows by."""
        return self.decisions

    @cached_property
    def _tallies(self) -> Tallies:
        return Tallies(self.rows.table.codes, self._kinds[self.rows.of_place])

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.relation, self.sides)

    @cached_property
    def _consistent(self) -> bool:
        return bool(self.certain.all())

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
    """x must be told from y when d(x) differs from d(y). The quality is the number of such pairs told apart."""

    phrase = "tells apart {} of the pairs of rows with different decisions"
    unit = "pairs"

    @property
    def _kinds(self) -> Indices:
        return self.sides

    @cached_property
    def _ceiling(self) -> int:
        sides = self.sides[self.rows.of_place]
        return int(rivals(np.zeros_like(sides), sides).sum()) // 2

    def _lost_in(self, mixed: Mixed) -> Indices:
        return (mixed.sizes**2 - mixed.summed(mixed.counts**2)) // 2

    def _lost_to_neighbours(self, attributes: int, clock: Clock) -> int:
        return self.neighbours.count(attributes, clock)


class Keys(Pairwise):
    """x must always be told from y. The quality is the number of pairs told apart."""

    phrase = "tells apart {} of the pairs of rows"
    has_decision = False

    def _prepare(self, clock: Clock) -> None:
        self.sides = self.rows.groups

    @property
    def whole(self) -> int:
        return math.comb(self.rows.table.rows, 2)


class Positive(Criterion):
    """x must be told from y when D(x) has one member and d(y) differs from it.

    The quality is the size of the positive region: the rows that are told from all with another decision.
    """

    phrase = "puts {} of the rows in the positive region"

    def _prepare(self, clock: Clock) -> None:
        if not self.relation.partitions:
            self.certain = ~self.neighbours.having_any(self.rows.everything, clock)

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

    def _suspects(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        if attributes != self.rows.everything:
            yield from self.neighbours.between(attributes, self.certain, np.ones_like(self.certain), clock)
            yield from self.neighbours.between(attributes, ~self.certain, self.certain, clock)

    def _lost_in(self, mixed: Mixed) -> Indices:
        return mixed.sizes

    def _lost_to_neighbours(self, attributes: int, clock: Clock) -> int:
        outside = ~self.certain if attributes == self.rows.everything else self.neighbours.having_any(attributes, clock)
        return int(self.rows.repeats[outside].sum())


class Generalized(Criterion):
    """x must be told from y when d(y) is not in D(x). The quality is the number of rows that keep their D(x).

    Fewer attributes can only add possible decisions, so a row keeps them when it has no more.
    """

    phrase = "keeps the possible decisions of {} of the rows"

    def _prepare(self, clock: Clock) -> None:
        self._possible = self._possible_under(self.rows.everything, clock)
        self._options = self._options_in(self._possible)
        self.certain = self._options == 1
        if self.relation.partitions:
            self.labels = self._labels_by_shares(np.ones_like(self._options), clock)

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

    def _suspects(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        for rows, partners in self.neighbours.of_each_side(attributes, clock):
            swapped = self.sides[rows] > self.sides[partners]
            yield np.where(swapped, partners, rows), np.where(swapped, rows, partners)

    @property
    def _kinds(self) -> Indices:
        return self._options * self.classes + self.decisions

    def _lost_in(self, mixed: Mixed) -> Indices:
        options, decisions = np.divmod(mixed.kinds, self.classes)
        groups = mixed.spread(np.arange(len(mixed.starts)))
        now = np.bincount(distinct(groups * self.classes + decisions) // self.classes)
        return mixed.summed(mixed.counts * (now[groups] > options))

    def _lost_to_neighbours(self, attributes: int, clock: Clock) -> int:
        now = self._options_in(self._possible_under(attributes, clock))
        return int(self.rows.repeats[now > self._options].sum())

    def _possible_under(self, attributes: int, clock: Clock) -> Indices:
        """The sorted entries of every row's possible decisions. Rows in groups are asked for all attributes only."""
        everyone = np.arange(len(self.rows))
        found, pending = [distinct(self._entries(everyone, everyone))], 0
        for rows, partners in () if self.relation.partitions else self.neighbours.of_each_side(attributes, clock):
            found.append(self._entries(rows, partners))
            pending += len(rows)
            if pending > max(len(found[0]), tuned.pair_batch_words):
                found, pending = [_merged(found)], 0
        return _merged(found)

    def _options_in(self, possible: Indices) -> Indices:
        """How many possible decisions each row has."""
        return np.bincount(possible // self.classes)[self.rows.groups]

    def _entries(self, xs: Indices, ys: Indices) -> Indices:
        """What `_possible` holds if d(y) is in D(x)."""
        return self.rows.groups[xs] * self.classes + self.decisions[ys]

    def _allows(self, xs: Indices, ys: Indices) -> Flags:
        entries = self._entries(xs, ys)
        return self._possible.take(np.searchsorted(self._possible, entries), mode="clip") == entries


def _merged(entries: list[Indices]) -> Indices:
    merged = distinct(np.concatenate(entries))
    if len(entries) > 1 and len(merged) > tuned.max_verified_decisions:
        raise LimitError(f"The rows have over {tuned.max_verified_decisions:,} possible decisions in all.")
    return merged


class Distribution(Criterion):
    """x must be told from y when their groups of identical rows have different decision shares.

    The quality is the mutual information of the groups with the decision.
    """

    phrase = "removes {} of the decision's entropy"
    unit = "bits"
    needs_groups = True

    def _prepare(self, clock: Clock) -> None:
        self.sides = self.labels = self._labels_by_shares(self.rows.repeats, clock)

    @cached_property
    def _ceiling(self) -> float:
        [all_rows] = self._tallies.mixed([0], Clock())
        return self._losses(all_rows)[0]

    def _lost_in(self, mixed: Mixed) -> NDArray[np.float64]:
        bits = mixed.counts * np.log2(mixed.spread(mixed.sizes) / mixed.counts)
        return np.add.reduceat(bits, mixed.starts) / self.rows.table.rows


class Gini(Distribution):
    """The same pairs count. The quality is the fall in the decision's Gini impurity."""

    phrase = "removes {} of the decision's Gini impurity"
    unit = "impurity"

    def _lost_in(self, mixed: Mixed) -> NDArray[np.float64]:
        sizes = mixed.sizes
        return (sizes**2 - mixed.summed(mixed.counts**2)) / (sizes * self.rows.table.rows)


class Majority(Criterion):
    """The quality is the number of rows that have their group's commonest decision. It is no matter of pairs."""

    phrase = "classifies {} of the rows by majority"
    needs_groups = True
    of_pairs = False

    def _lost_in(self, mixed: Mixed) -> Indices:
        return mixed.sizes - np.maximum.reduceat(mixed.counts, mixed.starts)


_CRITERIA: dict[str, type[Criterion]] = {
    "positive": Positive,
    "generalized": Generalized,
    "distribution": Distribution,
    "pairwise": Pairwise,
    "keys": Keys,
    "gini": Gini,
    "majority": Majority,
}


def criterion_of(table: Table, meaning: Meaning, clock: Clock) -> Criterion:
    kind = _CRITERIA[meaning.criterion]
    if kind.needs_groups and (meaning.missing == "any" or meaning.relation):
        raise InputError(f'The criterion "{meaning.criterion}" is defined only where cells are compared for equality.')
    return kind(relation_of(DistinctRows(table, kind.has_decision, clock), meaning, clock), clock)
