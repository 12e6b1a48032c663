"""How large an input may be. Each limit is checked before the memory for it is taken."""

from typing import NamedTuple

from satreduct.errors import LimitError, Message, Option


class Limit(NamedTuple):
    most: int
    unit: str
    advice: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise LimitError(f"The input has more than {self.most:,} {self.unit}; ", self.advice, ".")


_SHRINK = "read a sample of the rows, or fewer columns"
_AS_CSV = "save the table alone as CSV"

BYTES = Limit(1 << 30, "bytes when unpacked", _SHRINK)
ROWS = Limit(20_000_000, "rows", "remove repeated rows, or read a sample")
COLUMNS = Limit(100_000, "columns", "keep fewer, or check that rows are not columns")
CELLS = Limit(250_000_000, "cells", _SHRINK)
SPELLINGS = Limit(20_000_000, "distinct values over all columns", "round or remove the continuous columns")
WORKBOOK_BYTES = Limit(1 << 29, "bytes in a workbook when unpacked", _AS_CSV)
SHEET_CELLS = Limit(10_000_000, "cells in a sheet, empty ones included", _AS_CSV)
FAMILY_BYTES = Limit(1 << 30, "bytes of sets at one bit a set and element", "split the family into its components")
CLASS_COUNTS = Limit(
    25_000_000, "pairs of a number and a decision to weigh for mdl", Message("use ", Option("discretize", "quantile:K"))
)


def check_shape(rows: int, columns: int) -> None:
    ROWS.check(rows)
    COLUMNS.check(columns)
    CELLS.check(rows * columns)
