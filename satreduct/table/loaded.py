"""What loading gives: the data, an account of how it was read, and the way back to its cells."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.files import Destination
from satreduct.base.names import braced, unknown
from satreduct.base.sets import Integers
from satreduct.errors import InputError, Message, Option
from satreduct.table.account import chance_notes
from satreduct.table.binning import Binning
from satreduct.table.cuts import save_cuts
from satreduct.table.domain import Cuts
from satreduct.table.model import MissingRule, SetFamily, Table
from satreduct.table.options import ReadOptions
from satreduct.table.reduced import SourceColumn, csv_blocks

if TYPE_CHECKING:
    import pandas as pd

_PREVIEW_ROWS = 5


class PandasSource(NamedTuple):
    """The frame that was read. Results give back its own index, column labels and types."""

    frame: Any
    positions: Mapping[str, int]  # of its columns, by our names


@dataclass(frozen=True, eq=False, repr=False)
class Loaded:
    data: Table | SetFamily  # with every row, and binned
    facts: dict[str, Any]  # all that was decided, as JSON values
    notes: list[str]  # what the summary of every run should say
    columns: Mapping[str, SourceColumn] = field(default_factory=dict)  # in use or row labels, in source order
    cuts: Mapping[str, Cuts] = field(default_factory=dict)
    unbinned: Table | None = None
    binning: Binning = field(default_factory=Binning)  # how `data` came from `unbinned`
    options: ReadOptions = field(default_factory=ReadOptions)
    label_names: tuple[str, ...] = ()  # of the columns that were set aside as row labels
    doubtful_mark: Message | None = None  # about a value that may mean missing
    doubtful_text: Message | None = None  # about text that keeps a column from being numeric
    pandas_source: PandasSource | None = None

    def under(self, missing: MissingRule, *, measured: bool = False) -> Table | SetFamily:
        """The data that count, unless a doubt matters. `measured` says that a relation needs the sizes of numbers."""
        if self.doubtful_mark and missing != "value":
            raise InputError(self.doubtful_mark)
        if self.doubtful_text and measured:
            raise InputError(self.doubtful_text)
        return self.data.under(missing) if isinstance(self.data, Table) else self.data

    def cautions(self, measured: Container[str] = ()) -> list[str]:
        """Notes on attributes with too many values, apart from those that a relation measures or orders."""
        if not isinstance(self.data, Table) or self.options.keys:
            return []
        identifiers, many_valued = (
            {name: self.columns[name].values.count for name in self.facts.get(fact, ()) if name not in measured}
            for fact in ("identifiers", "many_valued")
        )
        return list(chance_notes(identifiers, many_valued, self.data.rows))

    def preview(self) -> list[list[str]]:
        """A header and the first rows."""
        if isinstance(self.data, SetFamily):
            names, masks = self.data.names, sets.to_masks(self.data.sets[:_PREVIEW_ROWS])
            return [["set"], *([braced(names[at] for at in sets.members(mask))] for mask in masks)]
        cells = ([each.texts[at] for at in each.indices[:_PREVIEW_ROWS].tolist()] for each in self.columns.values())
        return [list(self.columns), *map(list, zip(*cells, strict=True))]

    def save_cuts(self, destination: Destination) -> None:
        if not self.cuts:
            raise InputError("No column was binned, so there are no cuts to save; pass ", Option("discretize"), ".")
        save_cuts(self.cuts, destination)

    def reduced_csv(self, keep: Iterable[str], bins: bool = False) -> Iterator[bytes]:
        """The kept conditions or row labels in column order and then the decision, as blocks of UTF-8."""
        return csv_blocks(self._kept(keep), bins)

    def reduced_frame(self, keep: Iterable[str] | None = None, bins: bool = False) -> "pd.DataFrame":
        """The same columns, or with None all conditions, in a frame that has the source's index or row labels."""
        import pandas as pd

        frame, positions = self.pandas_source or PandasSource(None, {})
        labels, cells = [], []
        for column in self._kept(self.data.names if keep is None else keep):
            at = positions.get(column.name)
            labels.append(column.name if at is None else frame.columns[at])
            as_given = at is not None and not (bins and column.cuts is not None)
            cells.append(frame.iloc[:, at].array if as_given else column.for_pandas(bins))
        return pd.DataFrame(dict(enumerate(cells))).set_axis(labels, axis=1).set_axis(self._index())

    def mask(self, row_numbers: Integers) -> Any:
        """Which of the source's rows have these numbers: a Series for a pandas source, and else an array."""
        flags = np.zeros(self._table("rows").rows, np.bool_)
        flags[np.asarray(row_numbers, np.intp) - 1] = True
        if not self.pandas_source:
            return flags
        import pandas as pd

        return pd.Series(flags, self.pandas_source.frame.index)

    def _index(self) -> Any:
        import pandas as pd

        table = self._table("rows")
        if self.pandas_source:
            return self.pandas_source.frame.index
        return pd.RangeIndex(table.rows) if table.row_labels is None else pd.Index(list(table.row_labels))

    def _table(self, wanted: str) -> Table:
        if isinstance(self.data, SetFamily):
            raise InputError(f"A set family has no {wanted}.")
        return self.data

    def _kept(self, keep: Iterable[str]) -> list[SourceColumn]:
        table, kept = self._table("columns to keep"), set(keep)
        if strangers := kept.difference(self.columns):
            raise unknown(min(strangers), table.names)
        names = [name for name in self.columns if name in kept and name not in table.decision_names]
        if not names and not table.decision_names:
            raise InputError(Option("keep"), " names no column, and there is no decision.")
        return [self.columns[name] for name in (*names, *table.decision_names)]
