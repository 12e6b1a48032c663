"""What a verdict points at, so that a reader can confirm it by eye."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from satreduct.base.names import braced
from satreduct.base.sets import members


def names_of(names: Sequence[str], mask: int) -> tuple[str, ...]:
    return tuple([names[attribute] for attribute in members(mask)])


@dataclass(frozen=True)
class RowPair:
    """Two rows that must be told apart, and all the attributes that do so."""

    rows: tuple[int, int]  # 1-based, among the data rows
    lines: tuple[int, int] | None  # in the file, where it has lines
    attributes: tuple[str, ...]
    mask: int = field(repr=False)

    @cached_property
    def _place(self) -> str:
        lines = f" (lines {self.lines[0]} and {self.lines[1]})" if self.lines else ""
        return f"rows {self.rows[0]} and {self.rows[1]}{lines}"

    @cached_property
    def service(self) -> str:
        """What an attribute does for this clause."""
        return f"tells apart {self._place}"

    def __str__(self) -> str:
        return f"{self._place} are not told apart; any of {braced(self.attributes)} would do it"

    def origin(self) -> dict[str, Any]:
        return {"rows": list(self.rows), "lines": list(self.lines) if self.lines else None}

    def to_dict(self) -> dict[str, Any]:
        return self.origin() | {"attributes": list(self.attributes)}


@dataclass(frozen=True)
class GivenSet:
    """One set of a family that was given directly."""

    number: int  # 1-based
    attributes: tuple[str, ...]
    mask: int = field(repr=False)

    @cached_property
    def service(self) -> str:
        """What an attribute does for this clause."""
        return f"hits set {self.number}, {braced(self.attributes)}"

    def __str__(self) -> str:
        return f"set {self.number}, {braced(self.attributes)}, is not hit"

    def origin(self) -> dict[str, Any]:
        return {"set": self.number}

    def to_dict(self) -> dict[str, Any]:
        return self.origin() | {"attributes": list(self.attributes)}


Clause = RowPair | GivenSet


@dataclass(frozen=True)
class Surplus:
    """The attributes that can go, each on its own, and a reduct that is left when enough of them have gone."""

    removable: tuple[str, ...]
    reduct: tuple[str, ...]

    def __str__(self) -> str:
        return f"any one of {braced(self.removable)} can go; {braced(self.reduct)} is a reduct inside it"

    def to_dict(self) -> dict[str, Any]:
        return {"removable": list(self.removable), "reduct": list(self.reduct)}
