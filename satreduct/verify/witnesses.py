"""What a verdict points at, so that a reader can confirm it by eye.

A `Miss` shows that a set is insufficient. Its `mask` is a clause that the set misses: attributes of which every
sufficient set holds one. Shown for a reduct less one attribute, it says why that attribute is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from satreduct.base.names import braced, shown
from satreduct.base.sets import members
from satreduct.table.domain import Plain
from satreduct.verify.quality import Quality


def names_of(names: Sequence[str], mask: int) -> tuple[str, ...]:
    return tuple([names[attribute] for attribute in members(mask)])


class Account(NamedTuple):
    """Why two rows are alike, or what parts them, where that takes more than seeing equal cells."""

    text: str
    values: dict[str, tuple[Plain, Plain]]  # each attribute's, in the order of the rows


@dataclass(frozen=True)
class RowPair:
    """Two rows that must be told apart, and the attributes of which it takes one to do so."""

    rows: tuple[int, int]  # 1-based, among the data rows
    lines: tuple[int, int] | None  # in the file, where it has lines
    labels: tuple[str, str] | None  # where the table names its rows
    attributes: tuple[str, ...]
    mask: int = field(repr=False)
    place: str = field(repr=False)  # the rows in words
    pair: tuple[int, int] = field(repr=False)  # as x and y among the distinct rows
    each_suffices: bool = field(repr=False)  # whether any one of the attributes tells the rows apart
    account: Account | None = field(default=None, hash=False, repr=False)

    def __str__(self) -> str:
        if self.each_suffices:
            text = f"{self.place} are not told apart; any of {braced(self.attributes)} would do it"
        else:
            text = f"{self.place} are not told apart; that takes at least one of {braced(self.attributes)}"
        return f"{text}\n  {self.account.text}" if self.account else text

    def need(self, name: str) -> str:
        if self.each_suffices:
            text = f"only {shown(name)} tells apart {self.place}"
        else:
            text = f"it takes {shown(name)} to tell apart {self.place}"
        return f"{text}: {self.account.text}" if self.account else text

    def origin(self) -> dict[str, Any]:
        origin: dict[str, Any] = {"rows": list(self.rows), "lines": list(self.lines) if self.lines else None}
        if self.labels:
            origin["labels"] = list(self.labels)
        if self.account:
            origin["values"] = {name: list(values) for name, values in self.account.values.items()}
            origin["reason"] = self.account.text
        return origin

    def to_dict(self) -> dict[str, Any]:
        return self.origin() | {"attributes": list(self.attributes)}


@dataclass(frozen=True)
class GivenSet:
    """One set of a family that was given directly."""

    number: int  # 1-based
    attributes: tuple[str, ...]
    mask: int = field(repr=False)

    def __str__(self) -> str:
        return f"set {self.number}, {braced(self.attributes)}, is not hit"

    def need(self, name: str) -> str:
        return f"only {shown(name)} hits set {self.number}, {braced(self.attributes)}"

    def origin(self) -> dict[str, Any]:
        return {"set": self.number}

    def to_dict(self) -> dict[str, Any]:
        return self.origin() | {"attributes": list(self.attributes)}


class Shortfall(NamedTuple):
    """The quality of a set, which is less than is needed."""

    quality: Quality
    mask: int  # all other attributes

    def __str__(self) -> str:
        return self.quality.against_need()

    def need(self, name: str) -> str:
        return f"without {shown(name)}: {self.quality.percent}"

    def origin(self) -> dict[str, Any]:
        return {"quality": self.quality.value, "share": self.quality.share}

    def to_dict(self) -> dict[str, Any]:
        return self.quality.to_dict()


class Rejection(NamedTuple):
    """A user's own test says that a set is insufficient."""

    mask: int  # all other attributes

    def __str__(self) -> str:
        return "the test rejects it"

    def need(self, name: str) -> str:
        return f"without {shown(name)} the test rejects it"

    def origin(self) -> dict[str, Any]:
        return {"sufficient": False}

    def to_dict(self) -> dict[str, Any]:
        return self.origin()


Miss = RowPair | GivenSet | Shortfall | Rejection


@dataclass(frozen=True)
class Surplus:
    """The attributes that can go, each on its own, and a reduct that is left when enough of them have gone."""

    removable: tuple[str, ...]
    reduct: tuple[str, ...]

    def __str__(self) -> str:
        return f"any one of {braced(self.removable)} can go; {braced(self.reduct)} is a reduct inside it"

    def to_dict(self) -> dict[str, Any]:
        return {"removable": list(self.removable), "reduct": list(self.reduct)}
