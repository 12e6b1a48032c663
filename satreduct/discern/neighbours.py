"""The pairs of rows that a set of attributes fails to tell apart, where the relation need not partition them."""

from collections.abc import Iterator

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags, Integers
from satreduct.discern.rows import PossibleDecisions, Rows
from satreduct.errors import LimitError, Option

MAX_POSSIBLE_CELLS = 1 << 30


class Neighbours:
    """A row's rivals are the rows with another label that it is alike to."""

    def __init__(self, rows: Rows, clock: Clock, jobs: int = 1, confused: Flags | None = None) -> None:
        self.rows, self.clock, self.jobs, self.known_confused = rows, clock, jobs, confused

    @property
    def confused(self) -> Flags:
        """The rows that have a rival under all attributes."""
        if self.known_confused is None:
            self.known_confused = self.confused_by(self.rows.relation.everything)
        return self.known_confused

    def confused_by(self, attributes: int) -> Flags:
        confused = np.zeros(len(self.rows.labels), np.bool_)
        if self.rows.relation.partitions:
            confused[self.rows.split(self.rows.everyone, attributes, self.clock).rows] = True
            return confused
        for left, right in self.pairs(attributes):
            confused[left] = confused[right] = True
        return confused

    def possible_decisions(self, attributes: int) -> PossibleDecisions:
        """Each row's own label, and those of its rivals."""
        labels = self.rows.labels
        confused = self.confused if attributes == self.rows.relation.everything else self.confused_by(attributes)
        shape = int(confused.sum()) + 1, int(labels.max(initial=0)) + 1
        if shape[0] * shape[1] > MAX_POSSIBLE_CELLS:
            raise LimitError(
                "There are too many decisions to hold the possible ones of each row; try ",
                Option("criterion", "pairwise"),
                ".",
            )
        entries, flags = np.cumsum(confused) * confused, np.zeros(shape, np.bool_)
        flags[entries[confused], labels[confused]] = True
        for left, right in self.pairs(attributes):
            flags[entries[left], labels[right]] = flags[entries[right], labels[left]] = True
        return PossibleDecisions(entries, flags)

    def pairs(self, attributes: int) -> Iterator[tuple[Integers, Integers]]:
        for left, right in self.rows.pairs(self.rows.split(self.rows.everyone, attributes, self.clock)):
            self.clock.check()
            alike = self.rows.relation.alike(left, right, attributes)
            yield left[alike], right[alike]
