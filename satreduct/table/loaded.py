"""What loading gives: the data, an account of how it was read, and the way back to its cells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from satreduct.base import sets
from satreduct.base.names import braced, unknown
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.table.cells import csv_cell, csv_line
from satreduct.table.discretize import Cuts, save_cuts
from satreduct.table.model import SetFamily, Table
from satreduct.table.notation import FINITE_NUMBER
from satreduct.table.source import FilePath

_PREVIEW_ROWS = 5
_CELLS_A_BLOCK = 1 << 18


@dataclass(frozen=True, eq=False)
class SourceColumn:
    indices: Integers  # one a row, into both lists of texts
    texts: Sequence[str]
    bins: Sequence[str]  # the same as `texts` unless the column was binned


@dataclass(frozen=True, eq=False)
class Loaded:
    data: Table | SetFamily
    facts: dict[str, Any]  # all that was decided, as JSON values
    notes: list[str]  # what the summary of every run should say
    columns: Mapping[str, SourceColumn] = field(default_factory=dict, repr=False)  # those in use, in source order
    cuts: Mapping[str, Cuts] = field(default_factory=dict, repr=False)

    def preview(self) -> list[list[str]]:
        """A header and the first rows."""
        if isinstance(self.data, SetFamily):
            names, masks = self.data.names, sets.to_masks(self.data.sets[:_PREVIEW_ROWS])
            return [["set"], *([braced(names[at] for at in sets.members(mask))] for mask in masks)]
        cells = ([each.texts[at] for at in each.indices[:_PREVIEW_ROWS].tolist()] for each in self.columns.values())
        return [list(self.columns), *map(list, zip(*cells, strict=True))]

    def save_cuts(self, path: FilePath) -> None:
        if not self.cuts:
            raise InputError("No column was binned, so there are no cuts to save; pass --discretize.")
        save_cuts(self.cuts, path)

    def reduced_csv(self, keep: Sequence[str], bins: bool = False) -> Iterator[bytes]:
        """The kept conditions in column order and then the decision, as blocks of UTF-8."""
        if isinstance(self.data, SetFamily):
            raise InputError("A set family has no columns for --keep to write.")
        kept = set(keep)
        if strangers := kept.difference(self.data.names):
            raise unknown(min(strangers), self.data.names)
        names = [*filter(kept.__contains__, self.data.names), *self.data.decision_names]
        if not names:
            raise InputError("--keep names no column, and there is no decision to write.")
        return _csv_blocks({name: self.columns[name] for name in names}, bins, self.data.rows)


def _csv_blocks(columns: Mapping[str, SourceColumn], bins: bool, rows: int) -> Iterator[bytes]:
    yield csv_line(columns).encode(errors="replace")
    endings = [","] * (len(columns) - 1) + ["\n"]
    written = [
        (np.array([_written(text) + ending for text in (each.bins if bins else each.texts)], object), each.indices)
        for each, ending in zip(columns.values(), endings, strict=True)
    ]
    step = max(1, _CELLS_A_BLOCK // len(columns))
    for start in range(0, rows, step):
        block = np.column_stack([cells[indices[start : start + step]] for cells, indices in written])
        yield "".join(block.ravel().tolist()).encode(errors="replace")


def _written(text: str) -> str:
    return text if FINITE_NUMBER.fullmatch(text) else csv_cell(text)
