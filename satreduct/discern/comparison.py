"""A table's rows as a meaning compares them: the way into this package."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.discern.criteria import MixedClasses, criterion_of
from satreduct.discern.neighbours import Neighbours
from satreduct.discern.relations import Relation, decisions_of, equality, relation_of
from satreduct.discern.rows import Rows, run_starts
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table


class Classes(NamedTuple):
    """Rows that count as one."""

    firsts: Integers  # the first row of each class
    of_row: Integers

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.of_row, minlength=len(self.firsts))


class Comparison:
    """It keeps what it has worked out, so the positive region and the rows to tell apart share their work."""

    def __init__(self, table: Table, meaning: Meaning) -> None:
        self.table, self.meaning, self.criterion = table, meaning, criterion_of(meaning)
        self._relation: Relation | None = None
        self._classes: Classes | None = None
        self._distinct: tuple[Rows, Classes] | None = None
        self._confused: Flags | None = None
        self._rows: Rows | None = None

    def relabelled(self, table: Table, clock: Clock) -> Comparison:
        """For the same rows with other decisions. It shares what does not depend on those."""
        other = Comparison(table, self.meaning)
        other._relation, other._classes = self.related(clock), self.classes(clock)
        return other

    @property
    def relation(self) -> Relation:
        return self.related(Clock())

    def related(self, clock: Clock) -> Relation:
        self._relation = self._relation or relation_of(self.table, self.meaning, clock)
        return self._relation

    @cached_property
    def decisions(self) -> Integers:
        """With no decision, each row is its own."""
        return decisions_of(self.table, self.meaning) if self.criterion.has_decision else np.arange(self.table.rows)

    def rows(self, clock: Clock, jobs: int = 1) -> Rows:
        """One row for each class of the table's, labelled so that they say which pairs must be told apart."""
        if self._rows is None:
            self._rows = self._labelled(clock) if self.related(clock).partitions else self.excused(clock, jobs)
        return self._rows

    def excused(self, clock: Clock, jobs: int = 1) -> Rows:
        """The `distinct` rows, with the pairs marked that the criterion does not ask for."""
        assert self.criterion.excuse
        neighbours = self.neighbours(clock, jobs)
        rows = self.criterion.excuse(neighbours)
        self._confused = neighbours.known_confused
        return rows

    def region(self, clock: Clock, jobs: int = 1, attributes: int | None = None) -> Flags:
        """The rows that some attributes, or else all, tell from every row with another decision."""
        everything = attributes in (None, self.related(clock).everything)
        if self.relation.partitions and everything:
            classes = self.classes(clock)
            return ~self._mixed(classes)[classes.of_row]
        neighbours, (_, classes) = self.neighbours(clock, jobs), self.distinct(clock)
        if attributes is None or everything:
            confused = self._confused = neighbours.confused
        else:
            confused = neighbours.confused_by(attributes)
        return ~(confused | self._mixed(classes))[classes.of_row]

    def matrix(self, clock: Clock) -> Iterator[tuple[int, Integers, Family]]:
        """Each row of the table, the later ones that it must be told from and can be, and their clauses."""
        if self.criterion.needs_groups:
            rows, classes = self.rows(clock), self.classes(clock)
        else:  # labels would also ask for the pairs that follow from those asked for
            rows, classes = self.excused(clock), self.distinct(clock)[1]
        for row, ours in enumerate(classes.of_row):
            clock.check()
            theirs = classes.of_row[row + 1 :]
            lower = rows.labels[ours] < rows.labels[theirs]
            left, right = np.where(lower, ours, theirs), np.where(lower, theirs, ours)
            clauses = rows.relation.differences(left, right)
            listed = (rows.labels[left] != rows.labels[right]) & rows.asked(left, right) & (sets.sizes(clauses) > 0)
            yield row, row + 1 + np.flatnonzero(listed), clauses[listed]

    def neighbours(self, clock: Clock, jobs: int = 1) -> Neighbours:
        """Of the `distinct` rows."""
        return Neighbours(self.distinct(clock)[0], clock, jobs, self._confused)

    def classes(self, clock: Clock) -> Classes:
        """Of the rows with identical conditions."""
        self._classes = self._classes or _identical(self.related(clock).codes, clock)
        return self._classes

    def distinct(self, clock: Clock) -> tuple[Rows, Classes]:
        """The rows that differ in any cell, labelled by their decisions; and the rows that each stands for."""
        if self._distinct is None:
            classes = self.classes(clock)
            if self.criterion.has_decision and self._mixed(classes).any():
                keys = classes.of_row * (int(self.decisions.max()) + 1) + self.decisions
                classes = Classes(*np.unique(keys, return_index=True, return_inverse=True)[1:])
            self._distinct = self._one_of_each(classes), classes
        return self._distinct

    def _one_of_each(self, classes: Classes) -> Rows:
        unchanged = np.array_equal(classes.firsts, np.arange(self.table.rows))
        relation = self.relation if unchanged else self.relation.take(classes.firsts)
        return Rows(relation, self.decisions[classes.firsts].astype(np.int64))

    def _mixed(self, classes: Classes) -> Flags:
        """Which classes hold several decisions."""
        mixed = np.zeros(len(classes.firsts), np.bool_)
        mixed[classes.of_row[self.decisions != self.decisions[classes.firsts][classes.of_row]]] = True
        return mixed

    def _labelled(self, clock: Clock) -> Rows:
        assert self.criterion.label
        classes = self.classes(clock)
        rows, mixed = self._one_of_each(classes), self._mixed(classes)
        if not (self.criterion.has_decision and mixed.any()):
            return rows
        members = mixed[classes.of_row]
        numbers = (np.cumsum(mixed) - 1)[classes.of_row[members]]
        labels = rows.labels.copy()
        labels[mixed] = self.criterion.label(MixedClasses(int(mixed.sum()), numbers, self.decisions[members]))
        labels[mixed] += int(self.decisions.max()) + 1
        return replace(rows, labels=labels)


def _identical(codes: Integers, clock: Clock) -> Classes:
    positions = np.arange(codes.shape[1])
    rows = Rows(equality(codes), positions)
    groups = rows.split(rows.everyone, rows.relation.everything, clock)
    firsts = positions.copy()
    firsts[groups.rows] = groups.rows[run_starts(groups.ids)][groups.ids]
    leads = firsts == positions
    return Classes(np.flatnonzero(leads), (np.cumsum(leads) - 1)[firsts])
