"""Each class's lower and upper approximation, as users read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from satreduct.base.clock import Clock
from satreduct.base.figures import aligned
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import shown
from satreduct.discern.approximations import Approximated, approximations
from satreduct.errors import InputError
from satreduct.solve.subject import Subject
from satreduct.table.model import Table

if TYPE_CHECKING:
    import pandas as pd

UNIONS = {">=": "at least", "<=": "at most"}


@dataclass(frozen=True)
class Approximation:
    """Rows are given by their numbers, from 1."""

    decision: str
    union: str | None  # under dominance, "at least" or "at most"
    rows: list[int]
    lower: list[int]
    upper: list[int]

    @property
    def accuracy(self) -> float:
        return len(self.lower) / len(self.upper)


@dataclass(frozen=True, repr=False)
class Approximations(Tabular):
    classes: list[Approximation]
    terms: dict[str, Any]

    def __iter__(self) -> Iterator[Approximation]:
        return iter(self.classes)

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, at: int) -> Approximation:
        return self.classes[at]

    def __repr__(self) -> str:
        return "\n".join(tabulated(self.to_dict()["classes"]))

    def to_dict(self) -> dict[str, Any]:
        """With counts in place of the rows."""
        entries = [_entry(one.decision, one.union, len(one.rows), len(one.lower), len(one.upper)) for one in self]
        return {"classes": entries} | self.terms

    def _shown(self) -> tuple[str, "pd.DataFrame"]:
        return "Lower and upper approximations", self.to_frame()

    def to_frame(self) -> "pd.DataFrame":
        return frame(self.to_dict()["classes"])


def with_rows(subject: Subject, attributes: int, clock: Clock, jobs: int) -> Approximations:
    numbers = _table(subject).row_numbers
    classes = [
        Approximation(*_named(subject, one), *(numbers[flags].tolist() for flags in _parts(one)))
        for one in approximations(subject.comparison, attributes, clock, jobs)
    ]
    return Approximations(classes, subject.terms)


def counted(subject: Subject, attributes: int, clock: Clock, jobs: int) -> list[dict[str, Any]]:
    _table(subject)
    found = approximations(subject.comparison, attributes, clock, jobs)
    return [_entry(*_named(subject, one), *(int(flags.sum()) for flags in _parts(one))) for one in found]


def tabulated(entries: list[dict[str, Any]]) -> list[str]:
    lines = [["decision", "rows", "lower", "upper", "accuracy"]]
    for entry in entries:
        title = f"{entry.get('union', '')} {shown(entry['decision'])}".lstrip()
        lines.append([title, *(f"{entry[key]:,}" for key in ("rows", "lower", "upper")), f"{entry['accuracy']:.3f}"])
    return aligned(lines)


def _table(subject: Subject) -> Table:
    if not (isinstance(subject.data, Table) and subject.data.decision_names):
        raise InputError("There is no decision, and so there are no classes to approximate.")
    return subject.data


def _named(subject: Subject, one: Approximated) -> tuple[str, str | None]:
    return _table(subject).decision_domain.text(one.decision), UNIONS.get(one.operator)


def _parts(one: Approximated) -> tuple[Any, Any, Any]:
    return one.members, one.lower, one.upper


def _entry(decision: str, union: str | None, rows: int, lower: int, upper: int) -> dict[str, Any]:
    named = {"decision": decision} | ({"union": union} if union else {})
    return named | {"rows": rows, "lower": lower, "upper": upper, "accuracy": lower / upper}
