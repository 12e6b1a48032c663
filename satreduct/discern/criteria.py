"""The criteria: which pairs of rows must be told apart, and how good a set of attributes is.

Where the relation partitions the rows, a criterion labels each class of identical rows, and classes with different
labels must be told apart. A class with one decision is labelled by it, so the criteria differ only on mixed classes.

Elsewhere being alike is not transitive. Rows then keep their decisions as labels, and a criterion excuses some of the
pairs whose decisions differ.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from satreduct.base.sets import Integers
from satreduct.discern.neighbours import Neighbours
from satreduct.discern.relations import gives_clauses
from satreduct.discern.rows import Rows, run_starts
from satreduct.kernels.disorder import Disorder
from satreduct.table.meaning import Meaning


class MixedClasses(NamedTuple):
    """The rows of the classes that hold several decisions."""

    how_many: int
    classes: Integers  # one a row, below `how_many`
    decisions: Integers  # one a row

    def tallies(self) -> tuple[Integers, Integers, list[int]]:
        """Each class's decisions and their counts, one class after another, and where each class starts and ends."""
        radix = int(self.decisions.max()) + 1
        met, counts = np.unique(self.classes * radix + self.decisions, return_counts=True)
        return met % radix, counts, [*run_starts(met // radix).tolist(), len(met)]


def _all_alike(mixed: MixedClasses) -> Integers:
    return np.zeros(mixed.how_many, np.int64)


def _all_apart(mixed: MixedClasses) -> Integers:
    return np.arange(mixed.how_many)


def _by_decisions(mixed: MixedClasses) -> Integers:
    decisions, _, bounds = mixed.tallies()
    entries = decisions.tolist()
    return _numbered(tuple(entries[start:end]) for start, end in pairwise(bounds))


def _by_shares(mixed: MixedClasses) -> Integers:
    decisions, counts, bounds = mixed.tallies()
    shares = counts // np.repeat(np.gcd.reduceat(counts, bounds[:-1]), np.diff(bounds))
    entries = (shares * (int(decisions.max()) + 1) + decisions).tolist()
    return _numbered(tuple(entries[start:end]) for start, end in pairwise(bounds))


def _numbered(keys: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _excuse_none(neighbours: Neighbours) -> Rows:
    return neighbours.rows


def _excuse_confused_rows(neighbours: Neighbours) -> Rows:
    """A row that is alike to one with another decision asks for nothing."""
    return replace(neighbours.rows, idle=neighbours.confused)


def _excuse_possible_decisions(neighbours: Neighbours) -> Rows:
    """A row need not be told from the decisions of the rows that it is alike to."""
    possible = neighbours.possible_decisions(neighbours.rows.relation.everything)
    return replace(neighbours.rows, idle=possible.include_all(neighbours.rows.labels), excused=possible)


@dataclass(frozen=True)
class Criterion:
    name: str
    keeps: str  # what its reducts preserve
    disorder: Disorder  # what a group of alike rows takes off the quality
    achieves: str  # a quality in words, around its share of the most that there could be
    label: Callable[[MixedClasses], Integers] | None  # None if it is no matter of pairs
    excuse: Callable[[Neighbours], Rows] | None = None  # None if it needs groups
    directed: bool = False  # it is defined under a relation with a direction
    has_decision: bool = True  # or else each row is its own

    @property
    def by_pairs(self) -> bool:
        return self.label is not None

    @property
    def needs_groups(self) -> bool:
        return self.excuse is None


CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion(
            "positive",
            keeps="the positive region",
            disorder=Disorder.MIXED_ROWS,
            achieves="puts {} of the rows in the positive region",
            label=_all_alike,
            excuse=_excuse_confused_rows,
            directed=True,
        ),
        Criterion(
            "generalized",
            keeps="each row's possible decisions",
            disorder=Disorder.WIDENED_ROWS,
            achieves="keeps the possible decisions of {} of the rows",
            label=_by_decisions,
            excuse=_excuse_possible_decisions,
        ),
        Criterion(
            "distribution",
            keeps="the information on the decision",
            disorder=Disorder.ENTROPY,
            achieves="gives {} of the information in the decision",
            label=_by_shares,
        ),
        Criterion(
            "pairwise",
            keeps="rows with different decisions apart",
            disorder=Disorder.MIXED_PAIRS,
            achieves="tells apart {} of the pairs with different decisions",
            label=_all_apart,
            excuse=_excuse_none,
            directed=True,
        ),
        Criterion(
            "keys",
            keeps="all rows apart",
            disorder=Disorder.PAIRS,
            achieves="tells apart {} of the pairs of rows",
            label=_all_apart,
            excuse=_excuse_none,
            has_decision=False,
        ),
        Criterion(
            "majority",
            keeps="the accuracy of a majority vote",
            disorder=Disorder.MINORITY,
            achieves="classifies {} of the rows by majority",
            label=None,
        ),
        Criterion(
            "gini",
            keeps="the fall in Gini impurity",
            disorder=Disorder.GINI,
            achieves="removes {} of the Gini impurity",
            label=_by_shares,
        ),
    )
}
POSITIVE = CRITERIA["positive"]  # the default, and the only one that ignores some rows altogether


def criterion_of(meaning: Meaning) -> Criterion:
    return CRITERIA[meaning.criterion]


def has_clauses(meaning: Meaning) -> bool:
    """Whether a set is sufficient just when it meets the clause of every pair. Otherwise there is only a test."""
    return not meaning.epsilon and criterion_of(meaning).by_pairs and gives_clauses(meaning)
