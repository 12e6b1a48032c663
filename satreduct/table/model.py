"""What a reader hands over: a table of coded columns, or a family of sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from satreduct.base.sets import Family, Flags, Integers

Criterion = Literal["positive", "generalized", "distribution", "pairwise", "keys"]
MissingRule = Literal["value", "any", "drop"]

MISSING = 0  # the code of a missing cell; present values count from 1


@dataclass(frozen=True, eq=False)
class Table:
    """Condition attributes and a decision, with equal values coded as equal integers."""

    names: tuple[str, ...]  # of the condition attributes, in column order
    numbers: tuple[int, ...]  # their 1-based columns in the source
    codes: Integers  # one row an attribute, one column a table row; of the narrowest unsigned type
    decision_names: tuple[str, ...]  # empty when there is no decision
    decisions: Integers  # one code a row for the tuple of decisions; all 1 when there is no decision
    row_numbers: Integers  # 1-based, among the data rows of the source
    lines: Integers | None = None  # 1-based line of each row in the file, where it has lines

    @property
    def rows(self) -> int:
        return len(self.decisions)

    @cached_property
    def incomplete(self) -> Flags:
        """Which attributes have a missing cell."""
        return self.codes.min(axis=1, initial=1) == MISSING

    def select(self, rows: Flags) -> Self:
        if rows.all():
            return self
        return replace(
            self,
            codes=np.compress(rows, self.codes, axis=1),
            decisions=self.decisions[rows],
            row_numbers=self.row_numbers[rows],
            lines=None if self.lines is None else self.lines[rows],
        )

    def under(self, missing: MissingRule) -> Self:
        """The rows that count: those with a decision and, under `drop`, with no missing cell."""
        counted = self.decisions != MISSING
        if missing == "drop":
            counted &= (self.codes[self.incomplete] != MISSING).all(axis=0)
        return self.select(counted)


@dataclass(frozen=True, eq=False)
class SetFamily:
    """Sets to be hit, given directly and not yet absorbed."""

    names: tuple[str, ...]
    numbers: tuple[int, ...]  # what the `dat` format calls each element
    sets: Family
