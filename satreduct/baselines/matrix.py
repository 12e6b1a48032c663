"""The Boolean matrix of a table, never held: one 0/1 row for each pair of distinct rows that must be told apart.

The heuristics delete the matrix rows that their chosen attributes cover. What is left are the pairs inside the blocks
of the chosen attributes, so `rows` can produce them afresh, a batch at a time.

Column sums need no pairs at all. An attribute covers the pairs that stop sharing a block once it is chosen too, and
the pairs inside blocks can be counted from the blocks' sizes. That fails only where missing cells match anything,
since there are no blocks then.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers, meets, pack, sizes, unpack
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.model import MISSING, SetFamily
from satreduct.verify.misses import TableMisses
from satreduct.verify.pairs import Pairs
from satreduct.verify.partitions import Indices, partition, rivals
from satreduct.verify.verdicts import Verifier


def column_sums(rows: Family, attributes: int, weights: Integers | None = None) -> Indices:
    flags = unpack(rows, attributes)
    # Floats are quicker here, and exact: no count of pairs comes near 2**53.
    return ((np.ones(len(rows)) if weights is None else weights.astype(np.float64)) @ flags).astype(np.int64)


class GivenMatrix:
    """A family of sets is its own matrix."""

    def __init__(self, family: SetFamily, clock: Clock) -> None:
        if not sizes(family.sets).all():
            raise InputError("The family holds the empty set, so no heuristic can hit all of its sets.")
        self._family, self._clock = family, clock

    def rows(self, chosen: int) -> Iterator[tuple[Family, Indices]]:
        """The rows that `chosen` leaves uncovered, each standing for itself alone."""
        left = self._family.sets[~meets(self._family.sets, chosen)]
        step = max(1, tuned.matrix_batch_cells // 8 // left.shape[1])
        for at in range(0, len(left), step):
            self._clock.check()
            batch = left[at : at + step]
            yield batch, np.ones(len(batch), np.int64)

    def sums(self, chosen: int) -> Indices:
        return _scanned_sums(self, chosen, len(self._family.names))


class PairMatrix:
    def __init__(self, pairs: Pairs, clock: Clock) -> None:
        self.pairs, self._clock = pairs, clock

    def rows(self, chosen: int) -> Iterator[tuple[Family, Indices]]:
        """The rows that `chosen` leaves uncovered, and how many pairs each stands for when repeated rows count."""
        for xs, ys in self.pairs.untold(chosen, self._clock):
            yield self.clauses(xs, ys), self.pairs.repeats[xs] * self.pairs.repeats[ys]

    def clauses(self, xs: Indices, ys: Indices) -> Family:
        """The same as `Pairs.clauses`, 64 attributes at a time: two cells differ if some bit of their codes does."""
        first, *others = self._planes
        clauses = first.take(xs, axis=0) ^ first.take(ys, axis=0)
        for plane in others:
            clauses |= plane.take(xs, axis=0) ^ plane.take(ys, axis=0)
        if self.pairs.wild:
            clauses &= self._present.take(xs, axis=0) & self._present.take(ys, axis=0)
        return clauses

    def sums(self, chosen: int) -> Indices:
        """How many uncovered rows hold each attribute."""
        sums = np.zeros(len(self.pairs.codes), np.int64)
        if self.pairs.wild:
            return _scanned_sums(self, chosen, len(sums))
        blocks = self.pairs.blocks(chosen)
        for sign, rows, tags, sides in self._terms:
            tagged = partition(len(rows), [blocks[rows], tags])
            before = rivals(tagged, sides)
            live = before > 0
            after = [left.sum(axis=1) for left in self.rivals_left(rows[live], tagged[live], sides[live])]
            sums += sign * (before.sum() - np.concatenate(after)) // 2
        return sums

    def rivals_left(self, rows: Indices, blocks: Indices, sides: Indices) -> Iterator[Indices]:
        """For each attribute, some at a time: how many rivals each of the rows keeps if that attribute is added."""
        step = max(1, tuned.matrix_batch_cells // max(1, len(rows)))
        for at in range(0, len(self.pairs.codes), step):
            self._clock.check()
            cells = self.pairs.codes[at : at + step].take(rows, axis=1)
            yield rivals(partition(cells.shape, [np.arange(len(cells))[:, None], blocks, cells]), sides)

    @cached_property
    def _terms(self) -> list[tuple[int, Indices, Indices, Indices]]:
        """The required pairs as a signed sum of "pairs of these rows with the same tag and different sides"."""
        pairs = self.pairs
        everyone, doubtful = np.arange(len(pairs.rows)), np.flatnonzero(~pairs.certain)
        terms = [(1, everyone, np.zeros_like(everyone), pairs.sides)]
        if pairs.criterion == "positive":
            # Two rows outside the positive region need not be told apart.
            terms.append((-1, doubtful, np.zeros_like(doubtful), pairs.sides[doubtful]))
        elif pairs.criterion == "generalized":
            # Nor need x and y when each allows the other's decision: tag x with {d(x), e} for each e in D(x).
            owners, options = np.divmod(pairs.possible, pairs.classes)
            starts, ends = (np.searchsorted(owners, pairs.groups[doubtful], side) for side in ("left", "right"))
            counts = ends - starts
            rows = np.repeat(doubtful, counts)
            own, other = pairs.sides[rows], options[np.arange(len(rows)) + np.repeat(ends - np.cumsum(counts), counts)]
            terms.append((-1, rows, partition(len(rows), [np.minimum(own, other), np.maximum(own, other)]), own))
        return terms

    @cached_property
    def _planes(self) -> list[Family]:
        codes = self.pairs.codes
        return [pack((codes >> bit & 1).T > 0) for bit in range(int(codes.max(initial=1)).bit_length())]

    @cached_property
    def _present(self) -> Family:
        return pack(self.pairs.codes.T != MISSING)


Matrix = GivenMatrix | PairMatrix


def matrix_of(verifier: Verifier, clock: Clock) -> Matrix:
    if isinstance(verifier.data, SetFamily):
        return GivenMatrix(verifier.data, clock)
    misses = verifier.misses(clock)
    assert isinstance(misses, TableMisses)
    return PairMatrix(misses.pairs, clock)


def _scanned_sums(matrix: Matrix, chosen: int, attributes: int) -> Indices:
    return sum((column_sums(rows, attributes) for rows, _ in matrix.rows(chosen)), np.zeros(attributes, np.int64))
