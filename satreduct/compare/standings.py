"""The result of a comparison, and its files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from satreduct.base.figures import counted
from satreduct.base.files import write_together
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import shown
from satreduct.compare import markup, sheets
from satreduct.compare.contest import Protocol
from satreduct.compare.isolation import FAILED, REFUSED, WRONG
from satreduct.compare.journal import Attempt
from satreduct.compare.markup import Sheet
from satreduct.compare.ranking import MeanRanks, rankings
from satreduct.compare.scores import Board
from satreduct.errors import Message
lazy from satreduct.compare.plot import drawn

if TYPE_CHECKING:
    from pandas import DataFrame

FILES = ("comparison.md", "comparison.csv", "runs.csv", "comparison.tex", "plot.svg", "plot.pdf")
PLOT_CAPTION = (
    "Sizes and accuracies by table. A bar is one standard deviation, a hollow mark an insufficient set, and two lines "
    "are the bounds of an optimum."
)


class About(NamedTuple):
    """A table, as it was read."""

    width: int
    summary: str
    notes: list[str]
    terms: dict[str, Any]


@dataclass(frozen=True, repr=False)
class Standings(Tabular):
    """It prints as Markdown, and is true unless a method raised an error or gave no set of attributes."""

    board: Board
    about: Mapping[str, About]
    left_out: Sequence[Attempt]  # built-in methods that do not apply to some table
    protocol: Protocol
    machine: str
    versions: Mapping[str, str]

    @cached_property
    def rankings(self) -> dict[str, MeanRanks]:
        """By "size", "accuracy" and "seconds"."""
        return rankings(self.board, {table: about.width for table, about in self.about.items()})

    @property
    def notes(self) -> list[str]:
        """What the command line would say about the tables."""
        return [Message(f"{shown(name)}: ", note) for name, about in self.about.items() for note in about.notes]

    def __bool__(self) -> bool:
        trials, methods = self.board.trials, self.board.methods
        refused = any(trial.status == REFUSED and trial.method in methods for trial in trials)
        return not (refused or any(trial.status in (FAILED, WRONG) for trial in trials))

    def __repr__(self) -> str:
        return f"<Standings: {self._title}>"

    def __str__(self) -> str:
        return self._markdown()

    def to_dict(self) -> dict[str, Any]:
        return {
            "tables": [
                {"table": name, "attributes": about.width, **self._optimum(name), "notes": about.notes, **about.terms}
                for name, about in self.about.items()
            ],
            "scores": self._scores(),
            "rankings": {figure: ranking.to_dict() for figure, ranking in self.rankings.items()},
            "runs": [trial.record() for trial in self.board.trials],
            "left_out": [trial.method for trial in self.left_out],
            **vars(self.protocol),
            "machine": self.machine,
            "versions": dict(self.versions),
        }

    def to_frame(self) -> "DataFrame":
        """A row for each table and method."""
        return frame(self._scores())

    def write(self, folder: str | os.PathLike[str]) -> None:
        """The page in Markdown and LaTeX, the figures as CSV, and the plot."""
        texts = (
            self._markdown(f"![{PLOT_CAPTION}](plot.svg)") + "\n",
            markup.csv_text(self._scores()),
            markup.csv_text([trial.record() for trial in self.board.trials]),
            markup.latex_document(self._sheets(), "plot.pdf", PLOT_CAPTION, f"{self._title}. {self._conditions}"),
        )
        contents = [text.encode(errors="replace") for text in texts]
        contents += drawn(self.board, "svg"), drawn(self.board, "pdf")
        write_together(folder, {name: [content] for name, content in zip(FILES, contents, strict=True)})

    def _shown(self) -> tuple[str, "DataFrame"]:
        sheet = sheets.summary(self.board)
        return f"{self._title}. {sheet.caption}", frame(sheet.rows, columns=sheet.header).set_index("Method")

    @property
    def _title(self) -> str:
        return f"{counted(len(self.board.methods), 'method')} on {counted(len(self.about), 'table')}"

    @property
    def _conditions(self) -> str:
        protocol, software = self.protocol, ", ".join(f"{name} {version}" for name, version in self.versions.items())
        seeds = f"Seeds {protocol.seed} to {protocol.seeds[-1]}" if protocol.repeats > 1 else f"Seed {protocol.seed}"
        return (
            f"{seeds}. Limits: {protocol.time_limit:g} s a call and {protocol.memory:,} MB. {self.machine}. {software}."
        )

    def _optimum(self, table: str) -> dict[str, Any]:
        optimum = self.board.optimum(table)
        bounds = {"lower_bound": optimum.lower, "upper_bound": optimum.upper}
        return {"optimum": optimum.lower if optimum.proved else None} | bounds

    def _scores(self) -> list[dict[str, Any]]:
        board, records = self.board, []
        for table in board.tables:
            baseline = board.baseline(table)
            shared = self._optimum(table) | {"accuracy_of_all_attributes": baseline and baseline.mean}
            records += [
                {"table": table, "method": name} | board.score(table, name).to_dict() | shared for name in board.methods
            ]
        return records

    def _sheets(self) -> list[Sheet]:
        board = self.board
        found = [sheets.summary(board), sheets.sizes(board), sheets.verdicts(board)]
        if any(map(board.baseline, board.tables)) or board.entrants("accuracy"):
            found.append(sheets.accuracies(board, self.protocol.folds, self.protocol.classifier))
        found.append(sheets.times(board))
        if self.rankings:
            found += sheets.ranks(board, self.rankings), sheets.pairs(self.rankings)
        return found

    def _markdown(self, *pictures: str) -> str:
        faults = sheets.faults(self.board, ((trial.table, trial.method, trial.note) for trial in self.left_out))
        read = Sheet("Tables", ["Table", "As read"], [[name, about.summary] for name, about in self.about.items()])
        first, *others = (markup.markdown_section(sheet) for sheet in (*self._sheets(), faults, read) if sheet.rows)
        return "\n\n".join([f"## {self._title}", first, *pictures, *others, markup.markdown(self._conditions)])
