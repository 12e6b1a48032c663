"""Some of a source's columns, with every row and their original values or their bins: as CSV or for a frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.table.binning import bin_codes
from satreduct.table.cells import csv_cell, csv_line
from satreduct.table.domain import Cuts, Domain, Picked
from satreduct.table.grid import Spelled
from satreduct.table.notation import FINITE_NUMBER
from satreduct.table.values import Values


@dataclass(frozen=True, eq=False)
class SourceColumn:
    name: str
    indices: Integers  # one a row, into `texts` and `bins`
    values: Values
    cuts: Cuts | None = None

    @property
    def texts(self) -> Sequence[str]:
        return self.values.texts

    @cached_property
    def bins(self) -> Sequence[str]:
        """The same as `texts` unless the column was binned."""
        if self.cuts is None:
            return self.texts
        bins = Domain.of_bins(self.name, self.cuts).texts
        missing = "?" if self.cuts else bins[0]
        return Picked([missing, *bins], bin_codes(self.values.domain, self.cuts)[self.values.codes])

    def for_pandas(self, bins: bool) -> Any:
        """Numbers, truth values, texts or an ordered categorical, with pandas' own marks for missing cells."""
        import pandas as pd

        domain, codes = self.values.domain, self.values.codes[self.indices]
        if bins and self.cuts is not None:
            codes = bin_codes(domain, self.cuts)[codes] if self.cuts else np.ones_like(codes)
            domain = Domain.of_bins(self.name, self.cuts)
        if domain.numeric and not domain.doubt:
            return _numbers(domain, codes)
        if domain.declared_order or domain.cuts is not None:
            return pd.Categorical.from_codes(codes.astype(np.intp) - 1, pd.Index(list(domain.texts)), ordered=True)
        if domain.count <= 2 and {"True", "False"}.issuperset(domain.texts) and codes.all():
            return np.array([False, *(text == "True" for text in domain.texts)])[codes]
        return np.array([None, *domain.texts], object)[codes]


def _numbers(domain: Domain, codes: Integers) -> Any:
    import pandas as pd

    numbers = domain.numbers
    if isinstance(numbers, Spelled):
        return numbers.array[codes - 1] if codes.all() else domain.floats[codes]
    if not all(number.lstrip("+-").isdecimal() and len(number) < 100 for number in numbers):
        return domain.floats[codes]
    whole = pd.Series([0, *map(int, numbers)]).to_numpy()[codes]
    return whole if codes.all() else pd.Series(whole).convert_dtypes().mask(codes == 0).array


def csv_blocks(columns: Sequence[SourceColumn], bins: bool) -> Iterator[bytes]:
    yield csv_line(each.name for each in columns).encode(errors="replace")
    endings = [","] * (len(columns) - 1) + ["\n"]
    written = [
        (np.array([_written(text) + ending for text in (each.bins if bins else each.texts)], object), each.indices)
        for each, ending in zip(columns, endings, strict=True)
    ]
    step = max(1, tuned.written_cells // len(columns))
    for start in range(0, len(columns[0].indices), step):
        block = np.column_stack([cells[indices[start : start + step]] for cells, indices in written])
        yield "".join(block.ravel().tolist()).encode(errors="replace")


def _written(text: str) -> str:
    return text if FINITE_NUMBER.fullmatch(text) else csv_cell(text)
