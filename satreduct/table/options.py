"""What the user says about an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Literal

from satreduct.base.names import quoted, unknown
from satreduct.errors import InputError
from satreduct.table.grid import tidy

_CHOICES = {"spellings": ("merge", "distinct"), "decimal": (".", ","), "dates": ("dmy", "mdy")}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line flag of the same name; None leaves the matter to the file.

    A column or a sheet is given by its name or, failing that, its 1-based number.
    """

    decision: Sequence[str | int] = ()
    ignore: Sequence[str | int] = ()
    use: Sequence[str | int] = ()
    transpose: bool = False
    labels: str | PathLike[str] | None = None
    keys: bool = False  # there is no decision: `decision` only sets columns aside
    header: bool | None = None
    sets: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    na: Sequence[str] = ()
    spellings: Literal["merge", "distinct"] | None = None
    decimal: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    discretize: str | None = None
    discretize_columns: Sequence[str | int] = ()
    max_categories: int = 0  # a column of no more whole numbers than this is not binned; there is no such flag
    cuts: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        for name in ("decision", "ignore", "na", "discretize_columns"):
            # A lone string is a sequence too, of letters that might each name a column.
            if isinstance(given := getattr(self, name), str | int):
                object.__setattr__(self, name, (given,))
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name} takes {' or '.join(map(quoted, choices))}, not {quoted(str(given))}.")
        if self.skip_rows is not None and not (isinstance(self.skip_rows, Integral) and self.skip_rows >= 0):
            raise InputError("--skip-rows takes a whole number and cannot be negative.")
        if self.discretize is not None and self.cuts is not None:
            raise InputError("--discretize finds cuts and --cuts applies saved ones; pass only one of them.")
        if self.discretize_columns and self.discretize is None:
            raise InputError("--discretize-column needs --discretize to name the method.")

    @property
    def binning(self) -> bool:
        return self.discretize is not None or self.cuts is not None


def position(wanted: str | int, names: Sequence[str], kind: str = "column") -> int:
    """The 0-based position of a name, or of a 1-based number."""
    text = tidy(str(wanted))
    if text in names:
        return names.index(text)
    if not (text.isdecimal() and len(text) < 10):
        raise unknown(text, names, kind)
    if not 1 <= int(text) <= len(names):
        raise InputError(f"There is no {kind} {text}; they are numbered from 1 to {len(names)}.")
    return int(text) - 1
