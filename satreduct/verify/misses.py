"""The one question behind every verdict: is there a clause that this set of attributes misses?

For a family of sets the answer is a few operations on bit columns. For a table it is a pair of rows that must be told
apart and that agree on the set. Each row's cells on the set are hashed, and the hashes sorted: rows that agree end up
side by side, so one pass finds a pair or shows that there is none, in time near linear in the rows. A hash can only
bring rows together, never part them, so "none" is exact. A pair is compared cell by cell before it is believed.

Missing cells that match anything defeat hashing. Then, and after a false collision, the pairs are walked instead.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, from_masks, members, pack, to_masks, unpack, words_for
from satreduct.base.tunables import tuned
from satreduct.table.model import SetFamily
from satreduct.verify.criteria import Criterion
from satreduct.verify.partitions import Indices
from satreduct.verify.witnesses import Clause, GivenSet, RowPair, names_of


class _BitColumns:
    """For each attribute, one bit a clause."""

    def __init__(self, clauses: Family, attributes: int) -> None:
        self._columns = to_masks(pack(unpack(clauses, attributes).T))
        self._all = (1 << len(clauses)) - 1

    def first_missed(self, masks: Sequence[int], clock: Clock) -> Iterator[int | None]:
        for mask in masks:
            clock.check()
            hit = 0
            for attribute in members(mask):
                hit |= self._columns[attribute]
            yield next(members(self._all ^ hit), None)


class FamilyMisses:
    def __init__(self, family: SetFamily) -> None:
        self._family = family
        self._columns = _BitColumns(family.sets, len(family.names))

    def find(self, masks: Sequence[int], clock: Clock) -> list[Clause | None]:
        """For each mask, the first set that it does not hit."""
        return [None if at is None else self.clause_of([at + 1]) for at in self._columns.first_missed(masks, clock)]

    def clause_of(self, numbers: Sequence[int]) -> Clause | None:
        """The set with this one number, if there is such a set."""
        if len(numbers) != 1 or not 1 <= numbers[0] <= len(self._family.sets):
            return None
        [mask] = to_masks(self._family.sets[[numbers[0] - 1]])
        return GivenSet(numbers[0], names_of(self._family.names, mask), mask)


class TableMisses:
    def __init__(self, criterion: Criterion, clock: Clock) -> None:
        self._criterion, self._relation, self._rows = criterion, criterion.relation, criterion.rows
        self._table = self._rows.table
        attributes = len(self._table.names)
        self._held: list[tuple[Indices, Indices]] = []
        if not self._relation.partitions and len(self._rows) ** 2 // 2 * max(attributes, 32) <= tuned.held_matrix_cells:
            self._held = list(self._criterion.untold(0, clock))
        self._factors = np.random.default_rng(0).integers(2**64, size=attributes, dtype=np.uint64)

    def find(self, masks: Sequence[int], clock: Clock) -> list[Clause | None]:
        """For each mask, two rows that it must tell apart and does not."""
        if self._held:
            xs, ys, columns = self._matrix
            return [
                None if at is None else self._witnesses(xs[[at]], ys[[at]])[0]
                for at in columns.first_missed(masks, clock)
            ]
        if not self._relation.partitions or len(self._rows) < 2:
            return [self._walk(mask, clock) for mask in masks]
        step = max(1, tuned.hashed_cells // len(self._rows))
        return [found for at in range(0, len(masks), step) for found in self._hash(masks[at : at + step], clock)]

    def clause_of(self, numbers: Sequence[int]) -> Clause | None:
        """The clause of the two rows with these numbers, if both count and must be told apart."""
        rows = [row for number in numbers for row in np.flatnonzero(self._table.row_numbers == number)]
        if not len(numbers) == len(rows) == 2:
            return None
        xs, ys = self._rows.of_place[rows[:1]], self._rows.of_place[rows[1:]]
        [clause] = self._witnesses(xs, ys)
        return clause if clause.mask and self._criterion.required(xs, ys)[0] else None

    @cached_property
    def _matrix(self) -> tuple[Indices, Indices, _BitColumns]:
        xs, ys = np.concatenate(self._held, axis=1)
        return xs, ys, _BitColumns(self._relation.clauses(xs, ys), len(self._table.names))

    def _walk(self, mask: int, clock: Clock) -> Clause | None:
        clock.check()
        return next((self._witnesses(xs[:1], ys[:1])[0] for xs, ys in self._criterion.untold(mask, clock)), None)

    def _hash(self, masks: Sequence[int], clock: Clock) -> list[Clause | None]:
        attributes, rows = self._rows.codes.shape
        keys = self._hashes(unpack(from_masks(masks, words_for(attributes)), attributes), clock)
        # The low bits carry the row through the sort, which is many times faster than an argsort.
        low = np.uint64((1 << rows.bit_length()) - 1)
        keys &= ~low
        keys |= np.arange(rows, dtype=np.uint64)
        keys.sort(axis=1)
        keys = keys.ravel()
        neighbours = keys[1:] ^ keys[:-1] <= low
        neighbours[rows - 1 :: rows] = False  # one set's last row and the next one's first
        places = np.flatnonzero(neighbours)
        xs, ys = (keys[places] & low).view(np.int64), (keys[places + 1] & low).view(np.int64)
        clashes = np.flatnonzero(self._criterion.labels[xs] != self._criterion.labels[ys])
        failing, firsts = np.unique(places[clashes] // rows, return_index=True)

        found: list[Clause | None] = [None] * len(masks)
        suspects = self._witnesses(*self._required_among(xs[clashes[firsts]], ys[clashes[firsts]]))
        for at, suspect in zip(failing.tolist(), suspects, strict=True):
            found[at] = self._walk(masks[at], clock) if suspect.mask & masks[at] else suspect
        return found

    def _hashes(self, chosen: Flags, clock: Clock) -> Family:
        """For each set and row, the sum of the row's codes on the set, each times its attribute's random factor."""
        # Sets in one batch tend to be alike, so each is hashed as its difference from what most of them hold.
        common = 2 * chosen.sum(axis=0) > len(chosen)
        exceptions = (chosen != common).T
        shared = np.zeros(len(self._rows), np.uint64)
        keys = np.zeros((len(chosen), len(shared)), np.uint64)
        for attribute in np.flatnonzero(chosen.any(axis=0)).tolist():
            clock.check()
            term = self._rows.codes[attribute] * self._factors[attribute]
            if common[attribute]:
                shared += term
                term = -term
            keys[exceptions[attribute]] += term
        keys += shared
        return keys

    def _required_among(self, xs: Indices, ys: Indices) -> tuple[Indices, Indices]:
        """Labels speak of groups. Where one holds several decisions, pick the rows that the criterion does name."""
        groups = self._rows.groups
        for at in np.flatnonzero(~self._criterion.required(xs, ys)):
            one, other = (np.flatnonzero(groups == groups[row]) for row in (xs[at], ys[at]))
            # Under every criterion, exchanging one of the two rows is enough.
            lefts = np.concatenate([one, np.full_like(other, xs[at])])
            rights = np.concatenate([np.full_like(one, ys[at]), other])
            best = self._criterion.required(lefts, rights).argmax()
            xs[at], ys[at] = lefts[best], rights[best]
        return xs, ys

    def _witnesses(self, xs: Indices, ys: Indices) -> list[RowPair]:
        table = self._table
        rows = np.sort(self._rows.places[np.stack([xs, ys], axis=1)], axis=1)
        lines = [None] * len(rows) if table.lines is None else map(tuple, table.lines[rows].tolist())
        masks = to_masks(self._relation.clauses(xs, ys))
        return [
            RowPair(tuple(numbers), places, names_of(table.names, mask), mask)
            for numbers, places, mask in zip(table.row_numbers[rows].tolist(), lines, masks, strict=True)
        ]
