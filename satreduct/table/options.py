"""What the user says about an input."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal

import numpy as np

from satreduct.base.names import quoted, unknown
from satreduct.errors import InputError, Option
from satreduct.table.discretize import CutRule
from satreduct.table.grid import tidy

_CHOICES = {"spellings": ("merge", "distinct"), "decimal": (".", ","), "dates": ("dmy", "mdy")}
_SWITCH = (bool, np.bool_), "True or False"
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(["transpose", "keys", "header", "sets"], _SWITCH),
    **dict.fromkeys(["skip_rows", "max_categories"], ((Integral,), "a whole number")),
    "delimiter": ((str,), "a character or its name"),
    "encoding": ((str,), "the name of an encoding"),
    "sheet": ((str, Integral), "a name or a number"),
}
_COLUMNS = (str, Real), "names or numbers of columns"
_LISTS: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(["decision", "ignore", "use", "discretize_columns"], _COLUMNS),
    "na": ((str, Real, Decimal), "texts or numbers"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the option of the same name; None leaves the matter to the file.

    A column or a sheet is given by its name or, failing that, its 1-based number.
    """

    decision: Sequence[str | int] = ()
    ignore: Sequence[str | int] = ()
    use: Sequence[str | int] = ()
    transpose: bool = False
    labels: Any = None  # a path, a Series or a mapping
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
    max_categories: int | None = None  # a column of no more whole numbers is not binned; it has no flag
    cuts: str | PathLike[str] | Mapping[Any, Any] | None = None

    def __post_init__(self) -> None:
        if hasattr(self.decision, "to_frame") and not hasattr(self.decision, "get_loc"):  # a Series, not an Index
            raise given_as_rows()
        for name, (types, wanted) in _LISTS.items():
            object.__setattr__(self, name, _as_tuple(name, getattr(self, name), types, wanted))
        for name, (types, wanted) in _TYPES.items():
            if (given := getattr(self, name)) is not None:
                _check_type(name, given, types, wanted)
                if isinstance(given, Integral | np.bool_) and not isinstance(given, int):
                    object.__setattr__(self, name, np.array(given).item())
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) is not None and not (isinstance(given, str) and given in choices):
                raise _refusal(name, given, " or ".join(map(quoted, choices)))
        for name in ("skip_rows", "max_categories"):
            if (getattr(self, name) or 0) < 0:
                raise InputError(Option(name), " takes a whole number and cannot be negative.")
        for name, wanted in ("cuts", "a path or a mapping"), ("labels", "a path, a Series or a mapping"):
            given = getattr(self, name)
            if not (given is None or isinstance(given, str | PathLike) or hasattr(given, "items")):
                raise _refusal(name, given, wanted)
        if self.discretize is not None:
            CutRule.parse(self.discretize)
        for name, given in ("discretize_columns", self.discretize_columns), ("max_categories", self.max_categories):
            if given and self.discretize is None:
                raise InputError(Option(name), " needs ", Option("discretize"), " to name the method.")

    def refuse(self, names: Iterable[str], why: str) -> None:
        """Stop if one of these options was given, as it does not apply."""
        for name in names:
            given, default = getattr(self, name), getattr(ReadOptions, name)
            if given is not default and not (isinstance(given, tuple) and not given):
                raise InputError(Option(name), f" {why}.")


def given_as_rows() -> InputError:
    return InputError(
        Option("decision"), " names columns, but seems to hold a value for each row; in Python, pass those as y."
    )


def _as_tuple(name: str, given: Any, types: tuple[type, ...], wanted: str) -> tuple[Any, ...]:
    if given is None:
        return ()
    # A lone string is a sequence too, of letters that might each name a column.
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    items = tuple(given) if several and getattr(given, "ndim", 1) == 1 else (given,)
    for item in items:
        _check_type(name, item, types, wanted)
    return items


def _check_type(name: str, given: Any, types: tuple[type, ...], wanted: str) -> None:
    if not isinstance(given, types) or (isinstance(given, bool) and bool not in types):
        raise _refusal(name, given, wanted)


def _refusal(name: str, given: Any, wanted: str) -> InputError:
    plain = quoted(given) if isinstance(given, str) else str(given)
    found = plain if isinstance(given, str | Real) else f"a {type(given).__name__}"
    return InputError(Option(name), f" takes {wanted}, not {found}.")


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
