"""The distinct rows of a table. Everything else in the verifier numbers rows as this does."""

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import members
from satreduct.table.model import Table
from satreduct.verify.partitions import Indices, checked, partition


class DistinctRows:
    """Each kind of row once, in order of first appearance."""

    def __init__(self, table: Table, with_decision: bool, clock: Clock) -> None:
        self.table = table
        self.everything = (1 << len(table.names)) - 1
        groups = partition(table.rows, checked(table.codes, clock))
        decisions = table.decisions.astype(np.int64) if with_decision else np.zeros_like(groups)
        kinds = partition(table.rows, [groups, decisions])
        firsts = np.full(kinds.max(initial=-1) + 1, table.rows)
        np.minimum.at(firsts, kinds, np.arange(table.rows))
        self.places = np.sort(firsts)
        """Where each distinct row first stands in the table."""
        self.of_place = np.argsort(np.argsort(firsts))[kinds]
        """Which distinct row each row of the table is."""
        self.repeats = np.bincount(self.of_place)
        self.codes = np.take(table.codes, self.places, axis=1)
        self.groups, self.decisions = groups[self.places], decisions[self.places]

    def __len__(self) -> int:
        return len(self.places)

    def blocks(self, attributes: int, clock: Clock) -> Indices:
        """A number for each row, equal where the rows are equal on the attributes."""
        return partition(len(self), checked((self.codes[attribute] for attribute in members(attributes)), clock))
