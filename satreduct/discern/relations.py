"""The relations: which attributes tell a row x from a row y, in that direction.

Equality is the plain case. Tolerance and dominance give each value a window of the values that it is not told from,
and since codes follow the order of the values, a window is a first and a last code. Numbers are compared only once, to
find those windows. Under a radius no attribute decides alone, so there are no clauses but only a test of a set.

In every relation a missing cell either is a value of its own or, in the attributes called wild, matches anything.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property, partial
from math import lcm
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.table.domain import MISSING, Domain
from satreduct.table.meaning import Dominance, Meaning, Radius, Tolerance, as_decimal
from satreduct.table.model import Table

Floats = NDArray[np.floating[Any]]
Places = NDArray[Any]  # codes, wherever the relation gives clauses

SUMS = Context(prec=2000, rounding=ROUND_FLOOR)  # exact for any two numbers that floats can approach


@dataclass(frozen=True, eq=False)
class Relation:
    """Equality, and what the other relations share with it."""

    codes: Integers  # one row an attribute
    wild: Flags  # the attributes in which a missing cell matches anything
    graded: Flags  # the attributes in which different values may be alike
    directed: bool  # x may be told from y by other attributes than y from x

    @cached_property
    def partitions(self) -> bool:
        """Whether rows are alike just when their codes are equal."""
        return not (self.wild.any() or self.graded.any() or self.directed)

    @property
    def everything(self) -> int:
        return (1 << len(self.codes)) - 1

    @cached_property
    def cells(self) -> Integers:
        """One row a table row."""
        cells, step = np.empty(self.codes.shape[::-1], self.codes.dtype), 1024  # turned over within the cache
        for at in range(0, len(cells), step):
            cells[at : at + step] = self.codes[:, at : at + step].T
        return cells

    def take(self, rows: Integers) -> Self:
        return replace(self, codes=self.codes.take(rows, axis=1))

    def differences(self, left: Integers, right: Integers) -> Family:
        """For each pair, the attributes that tell its left row from its right one."""
        ours, theirs = self._cells_of(left), self._cells_of(right)
        differ = self._differ(ours, theirs)
        if self.wild.any():
            differ &= ((ours != MISSING) & (theirs != MISSING)) | ~self.wild
        return sets.pack(differ)

    def alike(self, left: Integers, right: Integers, attributes: int) -> Flags:
        """For each pair, whether these attributes fail to tell its left row from its right one."""
        return _missed(self.differences(left, right), attributes)

    def held(self, left: Integers, right: Integers) -> Callable[[int], Flags]:
        """`alike` for these pairs, made ready to be asked of many sets."""
        return partial(_missed, self.differences(left, right))

    def windows(self, cells: Integers) -> tuple[Integers, Integers]:
        """For each cell of some rows, the first and the last code that it is not told from, unless one is wild."""
        return cells, cells

    def places(self, attribute: int) -> tuple[Places, Places, Places]:
        """Each row's place on a line, and the two ends of the stretch that it is alike to.

        Alike rows lie outside these stretches by no more than `reach`, as a sum of squares over the attributes.
        """
        return self.codes[attribute], self.codes[attribute], self.codes[attribute]

    @property
    def reach(self) -> float:
        return 0.0

    def _differ(self, ours: Integers, theirs: Integers) -> Flags:
        return ours != theirs

    def _cells_of(self, rows: Integers) -> Integers:
        if "cells" in vars(self) or len(rows) > self.codes.shape[1] // 16:  # or too few to turn the table over for
            return self.cells.take(rows, axis=0)
        return self.codes.take(rows, axis=1).T


@dataclass(frozen=True, eq=False)
class Windows(Relation):
    """An attribute tells x from y when y's code lies outside the window of x's."""

    starts: Integers  # where each attribute's codes begin in the two below
    firsts: Integers
    lasts: Integers

    def windows(self, cells: Integers) -> tuple[Integers, Integers]:
        entries = cells + self.starts
        return self.firsts.take(entries), self.lasts.take(entries)

    def places(self, attribute: int) -> tuple[Integers, Integers, Integers]:
        codes, start = self.codes[attribute], self.starts[attribute]
        return codes, self.firsts[start:].take(codes), self.lasts[start:].take(codes)

    def _differ(self, ours: Integers, theirs: Integers) -> Flags:
        firsts, lasts = self.windows(ours)
        return (theirs < firsts) | (theirs > lasts)


@dataclass(frozen=True, eq=False)
class Distances(Relation):
    """Some attributes tell two rows apart when their terms, the squares of their distances, add up past the radius'.

    Floats settle nearly every pair, and fractions those that floats leave in doubt.
    """

    stated: Radius
    domains: tuple[Domain, ...]
    starts: Integers  # where each attribute's codes begin in `positions`
    positions: Floats  # from 0 to 1; values that tell rows apart outright lie farther apart than the radius

    @property
    def reach(self) -> float:
        return self.limits(np.float32)[1]

    def limits(self, kind: type[np.floating[Any]]) -> tuple[float, float]:
        """A sum of terms in such floats is surely within the radius up to the first, and outside it past the second."""
        radius = _bounded(self.stated.radius, len(self.codes))
        error = max(2 * float(np.finfo(kind).eps), 1e-10) * (len(self.codes) + 8) * (1 + radius)
        if self._grid and 8 * (radius + error) * error * self._grid**2 < 1:  # no sum is near the halfway mark
            within = int((min(self.stated.radius, Fraction(len(self.codes))) * self._grid) ** 2)
            halfway = (within + 0.5) / self._grid**2
            return halfway, halfway
        return max(radius - error, 0) ** 2, (radius + error) ** 2

    @cached_property
    def _grid(self) -> int | None:
        """How many steps a range has, if all numbers lie on a few. Such tables have many pairs at the very radius."""
        steps = 1
        for domain, extent in zip(self.domains, self.stated.ranges, strict=True):
            if extent is None:
                continue
            if domain.count > tuned.finest_grid or not (np.abs(domain.floats[1:]) < 1e15).all():
                return None
            for code in range(2, domain.count + 1):
                share = Fraction(SUMS.subtract(domain.number(code), domain.number(1))) / extent
                if (steps := lcm(steps, share.denominator)) > tuned.finest_grid:
                    return None
        return steps

    def terms(self, left: Integers, right: Integers, attributes: Sequence[int] | slice = slice(None)) -> Floats:
        """[pair, attribute]. A term is 0 only if it is so exactly."""
        ours, theirs = self._cells_of(left)[:, attributes], self._cells_of(right)[:, attributes]
        starts = self.starts[attributes]
        terms = np.square(self.positions.take(ours + starts) - self.positions.take(theirs + starts))
        terms.clip(1e-30, (len(self.codes) + 1) ** 2, out=terms)
        terms *= (ours != theirs) & (((ours != MISSING) & (theirs != MISSING)) | ~self.wild[attributes])
        return terms

    def differences(self, left: Integers, right: Integers) -> Family:
        raise TypeError("Under a radius a pair has no clause.")

    def alike(self, left: Integers, right: Integers, attributes: int) -> Flags:
        sums = self.terms(left, right, list(sets.members(attributes))).sum(axis=1)
        return self._settled(sums, left, right, attributes, self._exactly_alike)

    def held(self, left: Integers, right: Integers) -> Callable[[int], Flags]:
        return partial(self._alike_by, np.ascontiguousarray(self.terms(left, right).T, np.float32), left, right)

    def places(self, attribute: int) -> tuple[Floats, Floats, Floats]:
        places = self.positions[self.starts[attribute] :].take(self.codes[attribute])
        return places, places, places

    def _alike_by(self, terms: Floats, left: Integers, right: Integers, attributes: int) -> Flags:
        return self._settled(terms[list(sets.members(attributes))].sum(axis=0), left, right, attributes, self.alike)

    def _settled(
        self, sums: Floats, left: Integers, right: Integers, attributes: int, closer_look: Callable[..., Flags]
    ) -> Flags:
        inside, outside = self.limits(sums.dtype.type)
        alike = sums <= outside
        if len(doubtful := np.flatnonzero(alike & (sums > inside))):
            alike[doubtful] = closer_look(left[doubtful], right[doubtful], attributes)
        return alike

    def _exactly_alike(self, left: Integers, right: Integers, attributes: int) -> Flags:
        """Of pairs that no attribute tells apart outright. Sums are whole numbers over one denominator."""
        sums, denominator = np.zeros(len(left), object), 1
        for attribute in sets.members(attributes):
            if (extent := self.stated.ranges[attribute]) is None:
                continue
            ours, theirs, domain = self.codes[attribute, left], self.codes[attribute, right], self.domains[attribute]
            measured = np.flatnonzero((ours != MISSING) & (theirs != MISSING))
            codes, entries = np.unique(np.stack([ours[measured], theirs[measured]]), return_inverse=True)
            shares = [Fraction(domain.number(code)) / extent for code in codes.tolist()]
            common = lcm(denominator, *(share.denominator for share in shares))
            wholes = np.array([int(share * common) for share in shares], object)[entries.reshape(2, -1)]
            sums *= (common // denominator) ** 2
            sums[measured] += (wholes[0] - wholes[1]) ** 2
            denominator = common
        return (sums <= int((self.stated.radius * denominator) ** 2)).astype(np.bool_)


def equality(codes: Integers) -> Relation:
    none = np.zeros(len(codes), np.bool_)
    return Relation(codes, wild=none, graded=none, directed=False)


def relation_of(table: Table, meaning: Meaning, clock: Clock) -> Relation:
    wild = table.incomplete & (meaning.missing == "any")
    match meaning.relation:
        case Tolerance():
            return _tolerance(table, meaning.relation, wild, clock)
        case Radius():
            return _radius(table, meaning.relation, wild, clock)
        case Dominance():
            return _dominance(table, meaning.relation, wild)
    return replace(equality(table.codes), wild=wild)


def decisions_of(table: Table, meaning: Meaning) -> Integers:
    """Under a relation with a direction, a row is told from those with a higher one."""
    if isinstance(meaning.relation, Dominance):
        return meaning.relation.decision.ranks(table.decision_domain).take(table.decisions)
    return table.decisions


def gives_clauses(meaning: Meaning) -> bool:
    return not isinstance(meaning.relation, Radius)


def _missed(clauses: Family, attributes: int) -> Flags:
    if clauses.shape[1] == 1:
        return clauses[:, 0] & np.uint64(attributes) == 0
    return ~sets.meets(clauses, attributes)


def _starts(tables: Sequence[Any]) -> Integers:
    return np.cumsum([0, *map(len, tables)])[:-1]


def _windows(codes: Integers, wild: Flags, ends: list[tuple[Integers, Integers]], directed: bool) -> Windows:
    """`ends` holds each attribute's first and last codes."""
    graded = np.array([(first != last).any() for first, last in ends], np.bool_)
    firsts, lasts = (np.concatenate([[0], *(pair[end] for pair in ends)])[1:].astype(codes.dtype) for end in (0, 1))
    return Windows(codes, wild, graded, directed, _starts([first for first, _ in ends]), firsts, lasts)


def _dominance(table: Table, dominance: Dominance, wild: Flags) -> Windows:
    """A row is not told from one that it is at least as good as."""
    codes, _ = dominance.ranked(table)
    ends = []
    for highest, order in zip(codes.max(axis=1, initial=0).tolist(), dominance.orders, strict=True):
        ranks = np.arange(highest + 1)
        ends.append((ranks.clip(max=1) if order else ranks, ranks))
    return _windows(codes, wild, ends, directed=True)


def _tolerance(table: Table, tolerance: Tolerance, wild: Flags, clock: Clock) -> Windows:
    """Values with the same window share a code, so that more rows are identical and codes have fewer bits."""
    codes, ends = table.codes.copy(), list[tuple[Integers, Integers]]()
    for cells, domain, amount in zip(codes, table.domains, tolerance.amounts, strict=True):
        clock.check()
        if not amount:
            ends.append((np.arange(int(cells.max(initial=0)) + 1),) * 2)
            continue
        present = _present(cells)
        lasts = _last_within(domain, present, amount, clock)
        firsts = np.searchsorted(lasts, np.arange(len(lasts)))
        leads = np.diff(firsts + lasts, prepend=-1) > 0
        merged: Integers = np.cumsum(leads)
        if (merged[firsts] == merged[lasts]).all():  # a partition, but a coarser one than that of the table's codes
            leads[:], merged = True, np.arange(1, len(lasts) + 1)
        recoded = np.zeros(domain.count + 1, codes.dtype)
        recoded[present] = merged
        cells[:] = recoded.take(cells)
        ends.append((np.insert(merged[firsts[leads]], 0, MISSING), np.insert(merged[lasts[leads]], 0, MISSING)))
    return _windows(codes, wild, ends, directed=False)


def _present(cells: Integers) -> Integers:
    return np.flatnonzero(np.bincount(cells, minlength=1)[1:]) + 1


def _last_within(domain: Domain, codes: Integers, amount: Fraction, clock: Clock) -> Integers:
    """For each of some ascending codes, the position of the last whose number exceeds its own by at most the amount."""
    numbers = domain.floats.take(codes)
    ends, error = numbers + float(amount), (np.abs(numbers) + float(amount)) * 1e-15 + 1e-300
    surely, possibly = np.searchsorted(numbers, ends - error), np.searchsorted(numbers, ends + error, side="right")
    exact_amount = as_decimal(amount)
    for count, at in enumerate(np.flatnonzero(surely < possibly).tolist()):
        if not count % 4096:
            clock.check()
        end = SUMS.add(domain.number(codes[at]), exact_amount)
        surely[at] = bisect_right(codes, end, surely[at], possibly[at], key=domain.number)
    return surely - 1


def _radius(table: Table, radius: Radius, wild: Flags, clock: Clock) -> Distances:
    apart, tables = _bounded(radius.radius, len(table.names)) + 1, []
    for cells, domain, extent in zip(table.codes, table.domains, radius.ranges, strict=True):
        clock.check()
        positions = apart * np.arange(-1.0, domain.count)
        if extent is not None and len(present := _present(cells)):
            positions[present] = _scaled(domain, present, extent)
        tables.append(positions)
    graded = np.array([extent is not None for extent in radius.ranges], np.bool_)
    return Distances(table.codes, wild, graded, False, radius, table.domains, _starts(tables), np.concatenate(tables))


def _scaled(domain: Domain, codes: Integers, extent: Fraction) -> Floats:
    """From 0 for the first code, in shares of the extent, and right to ten decimals."""
    numbers = domain.floats.take(codes)
    if max(abs(numbers[0]), abs(numbers[-1])) < 100_000 * float(extent):
        return (numbers - numbers[0]) / float(extent)
    lowest = domain.number(codes[0])
    return np.array([float(SUMS.subtract(domain.number(code), lowest)) for code in codes.tolist()]) / float(extent)


def _bounded(radius: Fraction, attributes: int) -> float:
    """No distance reaches a larger radius, and floats would lose by it."""
    return float(min(radius, Fraction(attributes)))
