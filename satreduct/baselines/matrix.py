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
from satreduct.base.sets import Family, Integers, degrees, meets, sizes, unpack
from satreduct.base.tunables import tuned
from satreduct.baselines.pairs import every_clause
from satreduct.errors import InputError
from satreduct.table.model import SetFamily, Table
from satreduct.verify.criteria import Criterion, Excused
from satreduct.verify.partitions import Indices, partition, rivals
from satreduct.verify.verdicts import Verifier


def column_sums(rows: Family, attributes: int, weights: Integers | None = None) -> Indices:
    if weights is None or weights.max(initial=1) == 1:
        return degrees(rows)[:attributes]
    flags = unpack(rows, attributes)
    # Floats are quicker here, and exact: no count of pairs comes near 2**53.
    return (weights.astype(np.float64) @ flags).astype(np.int64)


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

    def all_rows(self) -> Iterator[tuple[Family, Indices]]:
        return self.rows(0)

    def sums(self, chosen: int) -> Indices:
        return _scanned_sums(self, chosen, len(self._family.names))


class PairMatrix:
    def __init__(self, criterion: Criterion, clock: Clock) -> None:
        self.criterion, self._clock = criterion, clock

    def rows(self, chosen: int) -> Iterator[tuple[Family, Indices]]:
        """The rows that `chosen` leaves uncovered, and how many pairs each stands for when repeated rows count."""
        repeats = self.criterion.rows.repeats
        for xs, ys in self.criterion.untold(chosen, self._clock):
            yield self.criterion.relation.clauses(xs, ys), repeats[xs] * repeats[ys]

    def all_rows(self) -> Iterator[tuple[Family, Indices]]:
        """As `rows(0)`, but equal rows may come as one, with their pairs added up."""
        if self.criterion.relation.partitions and len(self.criterion.rows.codes) <= 64:
            return every_clause(self.criterion, self._clock)
        return self.rows(0)

    def sums(self, chosen: int) -> Indices:
        """How many uncovered rows hold each attribute."""
        attributes = len(self.criterion.rows.codes)
        if not self.criterion.relation.partitions:
            return _scanned_sums(self, chosen, attributes)
        blocks = self.criterion.rows.blocks(chosen, self._clock)
        sums = self._parted(np.arange(len(blocks)), blocks, self.criterion.sides)
        for rows, tags, sides in self._excused:
            sums -= self._parted(rows, partition(len(rows), [blocks[rows], tags]), sides)
        return sums

    def _parted(self, rows: Indices, blocks: Indices, sides: Indices) -> Indices:
        """For each attribute, how many pairs of rivals it takes out of their blocks."""
        before = rivals(blocks, sides)
        live = before > 0
        after = [left.sum(axis=1) for left in self._rivals_left(rows[live], blocks[live], sides[live])]
        return (before.sum() - np.concatenate(after)) // 2

    def _rivals_left(self, rows: Indices, blocks: Indices, sides: Indices) -> Iterator[Indices]:
        """For each attribute, some at a time: how many rivals each of the rows keeps if that attribute is added."""
        codes = self.criterion.rows.codes
        step = max(1, tuned.matrix_batch_cells // max(1, len(rows)))
        for at in range(0, len(codes), step):
            self._clock.check()
            cells = codes[at : at + step].take(rows, axis=1)
            yield rivals(partition(cells.shape, [np.arange(len(cells))[:, None], blocks, cells]), sides)

    @cached_property
    def _excused(self) -> list[Excused]:
        return self.criterion.excused()


Matrix = GivenMatrix | PairMatrix


def matrix_of(verifier: Verifier, clock: Clock) -> Matrix:
    if isinstance(verifier.data, SetFamily):
        return GivenMatrix(verifier.data, clock)
    if not isinstance(verifier.data, Table):
        raise InputError("This method needs a table or a family of sets.")
    criterion = verifier.criterion(clock)
    if not (criterion.of_pairs and criterion.relation.gives_clauses):
        cause = "this relation" if criterion.of_pairs else f'the criterion "{verifier.meaning.criterion}"'
        raise InputError(
            f'This method needs a discernibility matrix, which {cause} does not have; "greedy" needs none.'
        )
    return PairMatrix(criterion, clock)


def _scanned_sums(matrix: Matrix, chosen: int, attributes: int) -> Indices:
    return sum((column_sums(rows, attributes) for rows, _ in matrix.rows(chosen)), np.zeros(attributes, np.int64))
