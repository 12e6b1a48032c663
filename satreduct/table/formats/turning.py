"""The rows of a table as columns.

An expression table has millions of distinct measurements, and interpreting each as text takes most of the time to read
it. So a row becomes floats, all rows in one pass, wherever floats tell exactly the same cells apart as its texts do.
"""

import re
from collections.abc import Sequence
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Flags
from satreduct.table.grid import Column, Spelled, narrowed

GAPS = ("", "?", "NA")  # among numbers

_FEW_VALUES = 20  # a row of no more costs little as text, and may hold codes
_EXACT = 1e15  # below it, a float holds a whole number exactly
_DECIMAL_POINT = re.compile(r"-?(?:0\.[0-9]+|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,}))")  # where no mark for thousands stands


def turned(columns: Sequence[Column], as_floats: bool) -> list[Column]:
    typed = [column.spellings for column in columns if isinstance(column.spellings, Spelled)]
    if len(typed) == len(columns) and len({each.array.dtype for each in typed}) == 1:
        return _Ranks(_matrix(columns, [each.array for each in typed])).columns()
    spellings = [list(column.spellings) for column in columns]
    cells = _matrix(columns, [np.array(each, object) for each in spellings])
    if not (as_floats and len(columns) > _FEW_VALUES and _points_are_decimal(spellings[-1])):
        return [Column.of(row.tolist(), str) for row in cells]
    numbers = _matrix(columns, [np.array(list(map(_float, each))) for each in spellings])
    ranks = _Ranks(numbers)
    exact = ~(np.abs(numbers) >= _EXACT).any(axis=1) & (ranks.counts > _FEW_VALUES) & ranks.ties_are_equal(cells)
    return [
        column if is_exact else Column.of(cells[at].tolist(), str)
        for at, (column, is_exact) in enumerate(zip(ranks.columns(), exact.tolist(), strict=True))
    ]


def _matrix(columns: Sequence[Column], values: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The table with these values for its spellings."""
    return np.column_stack([each[column.indices] for each, column in zip(values, columns, strict=True)])


def _points_are_decimal(texts: Sequence[str]) -> bool:
    joined = "".join(texts)
    return "," not in joined and ("." not in joined or any(map(_DECIMAL_POINT.fullmatch, texts)))


def _float(text: str) -> float:
    """NaN for a gap, and infinity for other text that is no plain number."""
    try:
        number = float(text)
    except ValueError:
        return nan if text in GAPS else inf
    return number if text[-1] <= "9" and "_" not in text else inf  # Python also reads nan and 1_000


def _spelled(number: float) -> str:
    return "" if np.isnan(number) else str(number)


class _Ranks:
    """The distinct numbers of each row of a matrix, ascending and with NaN last."""

    def __init__(self, numbers: NDArray[Any]) -> None:
        self.order = numbers.argsort(axis=1)
        self.ascending = np.take_along_axis(numbers, self.order, axis=1)
        self.is_first = np.ones(numbers.shape, np.bool_)
        self.is_first[:, 1:] = (self.ascending[:, 1:] != self.ascending[:, :-1]) & ~np.isnan(self.ascending[:, :-1])
        self.counts = self.is_first.sum(axis=1)

    def ties_are_equal(self, cells: NDArray[Any]) -> Flags:
        """For each row, whether its equal numbers come from equal cells."""
        rows, places = np.nonzero(~self.is_first)
        differ = cells[rows, self.order[rows, places]] != cells[rows, self.order[rows, places - 1]]
        return np.bincount(rows[differ], minlength=len(cells)) == 0

    def columns(self) -> list[Column]:
        width = self.order.shape[1]
        indices = np.empty(self.order.shape, np.min_scalar_type(width))
        np.put_along_axis(indices, self.order, narrowed(self.is_first.cumsum(axis=1) - 1, width), axis=1)
        whole = ((np.abs(self.ascending) < _EXACT) & (self.ascending == self.ascending.round())).all(axis=1)
        return [
            Column(Spelled(row[firsts].astype(np.int64) if is_whole else row[firsts], _spelled), places)
            for row, firsts, is_whole, places in zip(self.ascending, self.is_first, whole, indices, strict=True)
        ]
