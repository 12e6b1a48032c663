"""What a reader hands over: a table of coded columns, or a family of sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from satreduct.base.names import quoted, shown
from satreduct.base.sets import Family, Flags, Integers
from satreduct.table.domain import MISSING as MISSING
from satreduct.table.domain import Domain, Picked

MissingRule = Literal["value", "any", "drop"]

_UNSTATED = Domain(())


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
    domains: tuple[Domain, ...] = ()  # one an attribute. By default each code stands for itself, as a number.
    decision_domain: Domain = _UNSTATED  # the same
    row_labels: Picked | None = None  # one a row, if the source names its rows
    hidden_gaps: Flags | None = None  # the rows with a missing cell in a column of one bin, whose code does not show it

    def __post_init__(self) -> None:
        if not self.domains:
            highest = self.codes.max(axis=1, initial=0).tolist()
            object.__setattr__(self, "domains", tuple(map(Domain.counting, highest)))
        if self.decision_domain is _UNSTATED:
            object.__setattr__(self, "decision_domain", Domain.counting(int(self.decisions.max(initial=0))))

    @property
    def rows(self) -> int:
        return len(self.decisions)

    @cached_property
    def incomplete(self) -> Flags:
        """Which attributes have a missing cell."""
        return self.codes.min(axis=1, initial=1) == MISSING

    def decision_parts(self, codes: Any) -> list[tuple[str, Domain, Any]]:
        """The name and domain of each decision column, and its part of a decision's code or of an array of them."""
        parts = [(domain, lookup[codes]) for domain, lookup in self.decision_domain.parts]
        parts = parts or [(self.decision_domain, codes)]
        return [(name, *part) for name, part in zip(self.decision_names, parts, strict=False)]

    def named_rows(self, *positions: int) -> str:
        """Rows as a message names them: `row 3`, or `rows x1 and x4 (lines 2 and 5)`."""
        plural = "s" * (len(positions) > 1)
        text = f"row{plural} {_in_prose([self.row_name(at) for at in positions])}"
        if self.lines is None:
            return text
        return f"{text} (line{plural} {_in_prose([str(self.lines[at]) for at in positions])})"

    def row_name(self, position: int) -> str:
        """The row's label or else its number. A label is quoted where it could be taken for a number."""
        if self.row_labels is None:
            return str(self.row_numbers[position])
        label = self.row_labels[position]
        return quoted(label) if label.isdecimal() else shown(label)

    def take(self, positions: Integers | Sequence[int]) -> Self:
        """The rows at these 0-based positions, in that order and with any repeats. The domains stay whole."""
        rows = np.asarray(positions)
        if rows.dtype == np.bool_:
            raise TypeError("take needs positions; select takes flags.")
        rows = rows.astype(np.intp, copy=False)
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            decisions=self.decisions[rows],
            row_numbers=self.row_numbers[rows],
            lines=None if self.lines is None else self.lines[rows],
            row_labels=None if self.row_labels is None else self.row_labels[rows],
            hidden_gaps=None if self.hidden_gaps is None else self.hidden_gaps[rows],
        )

    def select(self, rows: Flags) -> Self:
        if rows.dtype != np.bool_:
            raise TypeError("select needs flags; take takes positions.")
        return self if rows.all() else self.take(np.flatnonzero(rows))

    def under(self, missing: MissingRule) -> Self:
        """The rows that count: those with a decision and, under `drop`, with no missing cell."""
        counted = self.decisions != MISSING
        if missing == "drop":
            counted &= (self.codes[self.incomplete] != MISSING).all(axis=0)
            if self.hidden_gaps is not None:
                counted &= ~self.hidden_gaps
        return self.select(counted)


@dataclass(frozen=True, eq=False)
class SetFamily:
    """Sets to be hit, given directly and not yet absorbed."""

    names: tuple[str, ...]
    numbers: tuple[int, ...]  # what the `dat` format calls each element
    sets: Family


def _in_prose(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
