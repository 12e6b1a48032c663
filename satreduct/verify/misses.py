"""The one question behind every verdict: is this set of attributes insufficient, and what shows it?

For a family of sets the answer is a few operations on bit columns. Under a threshold it is the set's quality. For a
user's own test it is what that says.

Otherwise it is a pair of rows that must be told apart and that are alike on the set. Where rows fall into groups, each
row's cells on the set are hashed, and the hashes sorted: rows that agree end up side by side, so one pass finds a pair
or shows that there is none, in time near linear in the rows. A hash can only bring rows together, never part them, so
"none" is exact. A pair is compared cell by cell before it is believed. Other relations defeat hashing. Then, and after
a false collision, the criterion looks among the rows' neighbours.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, from_masks, mask_of, members, to_masks, transposed, unpack, words_for
from satreduct.base.tunables import tuned
from satreduct.table.model import SetFamily
from satreduct.table.oracle import Oracle
from satreduct.verify.criteria import Criterion
from satreduct.verify.partitions import Indices, RowPairs, checked
from satreduct.verify.quality import Quality, Yardstick
from satreduct.verify.searches import SharedSearches
from satreduct.verify.witnesses import GivenSet, Miss, Rejection, RowPair, Shortfall, names_of


class Misses(ABC):
    reusable = True
    """Whether what one set misses can stand as the witness for another."""
    explains = False
    """Whether `explained` adds anything."""

    @abstractmethod
    def find(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        """For each set, what shows that it is insufficient, or None if it suffices."""

    def reducts_inside(self, removable: dict[int, list[int]], clock: Clock) -> dict[int, int]:
        """What is left of each sufficient set when its removable attributes go, last first, while they still can.

        A run of attributes is tried at once and halved if it cannot go, so thousands cost few questions.
        """
        left = {mask: mask for mask in removable}
        runs = {mask: [attributes] for mask, attributes in removable.items()}
        while trials := [(mask, stack.pop()) for mask, stack in runs.items() if stack]:
            rests = [left[mask] & ~mask_of(run) for mask, run in trials]
            for (mask, run), rest, miss in zip(trials, rests, self.find(rests, clock), strict=True):
                if miss is None:
                    left[mask] = rest
                elif len(run) > 1:
                    runs[mask] += [run[: len(run) // 2], run[len(run) // 2 :]]
        return left

    def clause_of(self, numbers: Sequence[int]) -> RowPair | GivenSet | None:
        """The clause of the rows or the set with these numbers, if they give one."""
        return None

    def explained(self, miss: Miss, mask: int, needed: int | None = None) -> Miss:
        """As the witness that a set is insufficient, or that it would be without one of its attributes."""
        return miss

    def quality(self, mask: int, clock: Clock) -> Quality | None:
        """Where the verdict rests on one."""
        return None


def _lowest(bits: int) -> int | None:
    return (bits & -bits).bit_length() - 1 if bits else None


class _BitColumns:
    """For each attribute, one bit a clause."""

    def __init__(self, clauses: Family, attributes: int) -> None:
        self._columns = to_masks(transposed(clauses, attributes))
        self._all = (1 << len(clauses)) - 1

    def first_missed(self, masks: Sequence[int], clock: Clock, done: int = 0, hit: int = 0) -> Iterator[int | None]:
        """Sets in a row tend to be alike, so what they share is applied once, and then each half goes on from that."""
        if len(masks) > 4:
            common, half = reduce(operator.and_, masks), len(masks) // 2
            hit = self._hit(common ^ done, hit)
            yield from self.first_missed(masks[:half], clock, common, hit)
            yield from self.first_missed(masks[half:], clock, common, hit)
        else:
            for mask in checked(masks, clock):
                yield _lowest(self._all ^ self._hit(mask ^ done, hit))

    def pruned(self, mask: int, removable: Sequence[int], clock: Clock) -> int:
        """A set that hits all clauses, less each removable attribute that can still go, last first."""
        hit_before = [self._hit(mask ^ mask_of(removable), 0)]
        for attribute in checked(removable[:-1], clock):
            hit_before.append(hit_before[-1] | self._columns[attribute])
        hit_after = 0
        for attribute in checked(reversed(removable), clock):
            if hit_before.pop() | hit_after == self._all:
                mask ^= 1 << attribute
            else:
                hit_after |= self._columns[attribute]
        return mask

    def _hit(self, mask: int, hit: int) -> int:
        for attribute in members(mask):
            hit |= self._columns[attribute]
        return hit


class FamilyMisses(Misses):
    def __init__(self, family: SetFamily) -> None:
        self._family = family
        self._columns = _BitColumns(family.sets, len(family.names))

    def find(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        return [None if at is None else self.clause_of([at + 1]) for at in self._columns.first_missed(masks, clock)]

    def reducts_inside(self, removable: dict[int, list[int]], clock: Clock) -> dict[int, int]:
        return {mask: self._columns.pruned(mask, attributes, clock) for mask, attributes in removable.items()}

    def clause_of(self, numbers: Sequence[int]) -> GivenSet | None:
        if len(numbers) != 1 or not 1 <= numbers[0] <= len(self._family.sets):
            return None
        [mask] = to_masks(self._family.sets[[numbers[0] - 1]])
        return GivenSet(numbers[0], names_of(self._family.names, mask), mask)


class OracleMisses(Misses):
    def __init__(self, oracle: Oracle) -> None:
        self._oracle, self._everything = oracle, (1 << len(oracle.names)) - 1

    def find(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        suffices = self._oracle.suffices
        return [None if suffices(mask) else Rejection(self._everything ^ mask) for mask in checked(masks, clock)]


class QualityMisses(Misses):
    """The reducts of a list have many parts in common, so qualities are kept."""

    reusable = False

    def __init__(self, criterion: Criterion, yardstick: Yardstick) -> None:
        self._criterion, self._yardstick = criterion, yardstick
        self._known: dict[int, float] = {}
        self._most = tuned.remembered_quality_words // words_for(len(criterion.rows.codes))

    def find(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        stick, least, everything = self._yardstick, self._yardstick.least, self._criterion.rows.everything
        return [
            None if value >= least else Shortfall(Quality(value, stick), everything ^ mask)
            for mask, value in zip(masks, self._values(masks, clock), strict=True)
        ]

    def quality(self, mask: int, clock: Clock) -> Quality:
        return Quality(self._known[mask] if mask in self._known else self._values([mask], clock)[0], self._yardstick)

    def _values(self, masks: Sequence[int], clock: Clock) -> list[float]:
        if len(self._known) > self._most:
            self._known = {}
        known = self._known
        if new := [mask for mask in dict.fromkeys(masks) if mask not in known]:
            known.update(zip(new, self._criterion.qualities(new, clock), strict=True))
        return [known[mask] for mask in masks]


class PairMisses(Misses):
    def __init__(self, criterion: Criterion, clock: Clock) -> None:
        self._criterion, self._relation, self._rows = criterion, criterion.relation, criterion.rows
        self._table = self._rows.table
        self.explains = self._relation.shows_values
        self._explained: dict[tuple[tuple[int, int], int], RowPair] = {}
        attributes = len(self._table.names)
        self._held: list[RowPairs] = []
        small = len(self._rows) ** 2 // 2 * max(attributes, 32) <= tuned.held_matrix_cells
        if small and self._relation.gives_clauses and not self._relation.partitions:
            self._held = list(criterion.untold(0, clock))
        self._searches = SharedSearches(criterion)
        self._factors = np.random.default_rng(0).integers(2**64, size=attributes, dtype=np.uint64)

    def find(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        if self._held:
            xs, ys, columns = self._matrix
            return [
                None if at is None else self._witnesses(xs[[at]], ys[[at]])[0]
                for at in columns.first_missed(masks, clock)
            ]
        if masks and not self._relation.partitions and len(self._rows) >= tuned.pooled_rows:
            untold = self._searches.untold(masks, clock)
            return [self._shown_by(mask, untold[mask]) for mask in masks]
        if not self._relation.partitions or len(self._rows) < 2:
            return [self._walk(mask, clock) for mask in masks]
        step = max(1, tuned.hashed_cells // max(len(self._rows), len(self._table.names) // 16))
        return [found for at in range(0, len(masks), step) for found in self._hash(masks[at : at + step], clock)]

    def clause_of(self, numbers: Sequence[int]) -> RowPair | None:
        """Both rows must count, and it must be possible and required to tell them apart."""
        places = [place for number in numbers for place in np.flatnonzero(self._table.row_numbers == number)]
        if not (len(numbers) == len(places) == 2 and self._relation.gives_clauses):
            return None
        xs, ys = np.array(sorted(self._rows.of_place[places], key=self._criterion.sides.__getitem__))[:, None]
        [clause] = self._witnesses(xs, ys)
        return clause if clause.mask and self._criterion.required(xs, ys)[0] else None

    def explained(self, miss: Miss, mask: int, needed: int | None = None) -> Miss:
        assert isinstance(miss, RowPair)
        if needed is None:
            return replace(miss, account=self._relation.why_alike(mask, *miss.pair))
        if (known := self._explained.get((miss.pair, needed))) is None:
            known = replace(miss, account=self._relation.why_parted(needed, mask ^ 1 << needed, *miss.pair))
            if miss.each_suffices and len(self._explained) < 64 * tuned.remembered_clauses:
                self._explained[miss.pair, needed] = known
        return known

    @cached_property
    def _matrix(self) -> tuple[Indices, Indices, _BitColumns]:
        xs, ys = np.concatenate(self._held, axis=1)
        return xs, ys, _BitColumns(self._relation.clauses(xs, ys), len(self._table.names))

    def _walk(self, mask: int, clock: Clock) -> RowPair | None:
        clock.check()
        return self._shown_by(mask, self._criterion.first_untold(mask, clock))

    def _shown_by(self, mask: int, untold: RowPairs | None) -> RowPair | None:
        if untold is None:
            return None
        xs, ys = (rows[:1] for rows in untold)
        if self._relation.gives_clauses:
            return self._witnesses(xs, ys)[0]
        x, y = int(xs[0]), int(ys[0])
        return self._witness(x, y, self._relation.clause_beyond(mask, x, y))

    def _hash(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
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

        found: list[Miss | None] = [None] * len(masks)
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
        return list(map(self._witness, xs.tolist(), ys.tolist(), to_masks(self._relation.clauses(xs, ys)), strict=True))

    def _witness(self, x: int, y: int, clause: int) -> RowPair:
        table = self._table
        first, second = sorted((self._rows.places.item(x), self._rows.places.item(y)))
        return RowPair(
            rows=(table.row_numbers.item(first), table.row_numbers.item(second)),
            lines=None if table.lines is None else (table.lines.item(first), table.lines.item(second)),
            labels=None if table.row_labels is None else (table.row_labels[first], table.row_labels[second]),
            attributes=names_of(table.names, clause),
            mask=clause,
            place=table.named_rows(first, second),
            pair=(x, y),
            each_suffices=self._relation.gives_clauses,
        )
