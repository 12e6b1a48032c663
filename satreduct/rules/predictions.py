"""A class for each new row, with the strongest rule behind it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.files import Destination, write_whole
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.rules.listing import rule_maker
from satreduct.rules.voting import NO_RULE, Voter
from satreduct.table.cells import csv_cell
from satreduct.table.model import MISSING, Table
from satreduct.table.notation import FINITE_NUMBER

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = "row", "prediction", "rule"
UNEXPLAINED = "no rule fits; the commonest class"


@dataclass(frozen=True)
class Predictions(Tabular):
    """One entry a row in each list. A rule is None where none fits, and the class is then the commonest."""

    rows: list[int] | list[str]  # labels, or else numbers from 1
    classes: list[Any]
    rules: list[str | None]
    accuracy: float | None  # on the rows that came with a decision
    terms: dict[str, Any] = field(repr=False)

    @property
    def unexplained(self) -> int:
        return self.rules.count(None)

    @property
    def summary(self) -> str:
        scored = "" if self.accuracy is None else f"; accuracy {self.accuracy:.4f} against their own decisions"
        return f"{counted(len(self.rows), 'row')} classified, {self.unexplained:,} by no rule{scored}"

    def write(self, destination: Destination) -> None:
        """As CSV."""
        write_whole(destination, (block.encode(errors="replace") for block in self._csv()))

    def to_dict(self) -> dict[str, Any]:
        predictions = [dict(zip(COLUMNS, entry, strict=True)) for entry in self._entries()]
        return {"predictions": predictions, "unexplained": self.unexplained, "accuracy": self.accuracy} | self.terms

    def to_frame(self) -> "pd.DataFrame":
        return frame(list(self._entries()), columns=COLUMNS)

    def _shown(self) -> tuple[str, "pd.DataFrame"]:
        return self.summary, self.to_frame()

    def __str__(self) -> str:
        return "".join(self._csv()).removesuffix("\n")

    def __repr__(self) -> str:
        return f"<Predictions: {self.summary}>"

    def _entries(self, some: slice = slice(None)) -> Iterator[tuple[Any, Any, str | None]]:
        return zip(self.rows[some], self.classes[some], self.rules[some], strict=True)

    def _csv(self) -> Iterator[str]:
        endings = {
            rule: f",{_cell(value)},{csv_cell(rule or UNEXPLAINED)}\n"
            for rule, value in dict(zip(self.rules, self.classes, strict=True)).items()
        }
        yield ",".join(COLUMNS) + "\n"
        for start in range(0, len(self.rows), tuned.rule_batch):
            entries = self._entries(slice(start, start + tuned.rule_batch))
            yield "".join([_cell(row) + endings[rule] for row, _, rule in entries])


def _cell(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if FINITE_NUMBER.fullmatch(text) else csv_cell(text)


def predict(voter: Voter, table: Table, terms: dict[str, Any], clock: Clock) -> Predictions:
    votes, vocabulary = voter.vote(table, clock), voter.rules.vocabulary
    values = list(map(vocabulary.conclusion_value, range(len(vocabulary.conclusions))))
    rule = rule_maker(vocabulary)
    texts = {at: str(rule(voter.rules.records[at].tolist())) for at in set(votes.reasons.tolist()) - {NO_RULE}}
    decided = table.decisions != MISSING
    right = voter.classes[votes.winners] == table.decisions
    return Predictions(
        rows=table.row_numbers.tolist() if table.row_labels is None else list(table.row_labels),
        classes=list(map(values.__getitem__, votes.winners.tolist())),
        rules=list(map(texts.get, votes.reasons.tolist())),
        accuracy=float(np.mean(right[decided])) if decided.any() else None,
        terms=terms,
    )
