"""The conditions and conclusions that a table's rules can have, by number, and their wording."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from satreduct.base.sets import Integers
from satreduct.table.domain import Comparison, Condition
from satreduct.table.model import MISSING, Table


class Scale(NamedTuple):
    """How a column's conditions are numbered."""

    comparison: Comparison = "="
    codes: Integers | None = None  # the table's code for each of ours, where they differ


class Conclusion(NamedTuple):
    code: int
    comparison: Comparison
    rows: int  # that have it


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Condition 0 is no condition. Under dominance the attributes come twice: for "at least", then for "at most"."""

    columns: Table  # with no rows
    scales: tuple[Scale, ...]
    offsets: Integers  # the number of each scale's first condition, and one past the last
    conclusions: tuple[Conclusion, ...]

    def conditions(self, number: int) -> list[Condition]:
        """Two, for a bin with two ends."""
        attribute, code, comparison = self._parts(number)
        return self.columns.domains[attribute].conditions(self.columns.names[attribute], code, comparison)

    def worded(self, number: int) -> str:
        attribute, code, comparison = self._parts(number)
        return self.columns.domains[attribute].worded(self.columns.names[attribute], code, comparison)

    def conclusion_worded(self, number: int) -> str:
        code, comparison, _ = self.conclusions[number]
        parts = self.columns.decision_parts(code)
        return " AND ".join(domain.worded(name, int(part), comparison) for name, domain, part in parts)

    def conclusion_value(self, number: int) -> Any:
        """The class, a list for several decisions, or under dominance a list of name, operator and class."""
        code, comparison, _ = self.conclusions[number]
        values = [domain.value(int(part)) for _, domain, part in self.columns.decision_parts(code)]
        if comparison != "=":
            return [self.columns.decision_names[0], comparison, *values]
        return values if len(values) > 1 else values[0]

    def _parts(self, number: int) -> tuple[int, int, Comparison]:
        place = int(np.searchsorted(self.offsets, number, side="right")) - 1
        (comparison, codes), ours = self.scales[place], number - int(self.offsets[place])
        code = ours if codes is None else int(codes[ours])
        return place % len(self.columns.names), code, "=" if code == MISSING else comparison
