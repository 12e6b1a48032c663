"""What the codes of a column stand for: their texts, their numbers, their order and their bins."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from math import isfinite
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import shown
from satreduct.base.sets import Integers
from satreduct.errors import InputError, Message
from satreduct.table.grid import Preference, Spelled

MISSING = 0  # the code of a missing cell; present values count from 1

Cuts = tuple[Decimal, ...]  # ascending. A bin holds the numbers above one cut and up to the next.
Comparison = Literal["=", ">=", "<="]
Plain = str | int | float | None  # a value as JSON holds it


class Condition(NamedTuple):
    attribute: str
    operator: str  # a `Comparison`, ">" at the low end of a bin, or "!=" for any present cell
    value: Plain


@dataclass(frozen=True, eq=False)
class Picked(Sequence[str]):
    """Some of many texts, looked up on demand."""

    texts: Sequence[str]
    positions: Integers

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[str]:
        return map(self.texts.__getitem__, self.positions.tolist())

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice | np.ndarray):
            return replace(self, positions=self.positions[at])
        return self.texts[self.positions[at]]


@dataclass(frozen=True, eq=False)
class Domain:
    """The values of a column. Code `c` stands for `texts[c - 1]`, and need not occur in a table's rows.

    >>> Domain(["almond", "foul"]).worded("odor", 2)
    'odor = foul'
    >>> oldpeak = Domain.of_bins("oldpeak", (Decimal("1.7"), Decimal("2.4")))
    >>> [oldpeak.worded("oldpeak", code) for code in (1, 2, 3)]
    ['oldpeak <= 1.7', '1.7 < oldpeak <= 2.4', 'oldpeak > 2.4']
    >>> [list(condition) for condition in oldpeak.conditions("oldpeak", 2)]
    [['oldpeak', '>', 1.7], ['oldpeak', '<=', 2.4]]
    """

    texts: Sequence[str]
    plain_numbers: Sequence[str] | None = None  # read them as `numbers`
    declared_order: bool = False  # the codes follow an order that the source lists
    preference: Preference | None = None  # as the source declares: higher codes are better ("gain") or worse ("cost")
    cuts: Cuts | None = None  # if the codes are bins
    parts: tuple[tuple[Domain, Integers], ...] = ()  # of several decisions: each one's domain, and its code by ours
    doubt: Message | None = None  # why the sizes of the numbers are unsure, though it is clear which are equal

    @classmethod
    def of_bins(cls, name: str, cuts: Cuts, preference: Preference | None = None) -> Self:
        """The text of a bin is its condition on the column of this name."""
        return cls(
            Spelled(np.arange(1, len(cuts) + 2), partial(_bin_text, name, cuts)), preference=preference, cuts=cuts
        )

    @classmethod
    def counting(cls, most: int) -> Self:
        """Each code stands for itself."""
        numbers = Spelled(np.arange(1, most + 1))
        return cls(numbers, numbers)

    @property
    def count(self) -> int:
        return len(self.texts)

    @property
    def unseen(self) -> int:
        """The code of every value of a new row that is not in the domain."""
        return self.count + 1

    @property
    def numeric(self) -> bool:
        """Bins are not numeric, but they are ordered."""
        return self.plain_numbers is not None

    @property
    def numbers(self) -> Sequence[str]:
        """The ascending numbers of the codes from 1, exactly, as `Decimal` reads them. They may be infinite."""
        if self.doubt:
            raise InputError(self.doubt)
        return self.plain_numbers or ()

    @property
    def ordered(self) -> bool:
        """Whether a higher code is a higher value."""
        return bool(self.numbers) or self.declared_order or self.cuts is not None

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        """The float nearest to each code's number, indexed by the code itself, with NaN for `MISSING`."""
        numbers = self.numbers
        # A narrow float stands for its shortest decimal, which widening it would not give.
        if isinstance(numbers, Spelled) and (numbers.array.dtype.kind != "f" or numbers.array.itemsize == 8):
            return np.concatenate([[np.nan], numbers.array], dtype=np.float64)
        return np.array([np.nan, *map(float, numbers)])

    def count_up_to(self, bound: Decimal) -> int:
        """How many of the numbers are at most this. Floats, where they are at hand, leave only a tie to decide."""
        numbers = self.numbers
        low, high = 0, len(numbers)
        if isinstance(numbers, Spelled) and numbers.array.dtype == np.float64:
            low = int(numbers.array.searchsorted(float(bound)))
            high = low + bool(low < high and numbers.array[low] == float(bound))
        return bisect_right(numbers, bound, low, high, key=Decimal)

    def number(self, code: int) -> Decimal:
        return Decimal(self.numbers[code - 1])

    def text(self, code: int) -> str:
        return "?" if code == MISSING else self.texts[code - 1]

    def value(self, code: int) -> Plain:
        """None if missing, a number if JSON can hold it exactly, and else the text."""
        if code == MISSING:
            return None
        return _plain(self.number(code)) if self.numeric and not self.doubt else self.texts[code - 1]

    def conditions(self, name: str, code: int, comparison: Comparison = "=") -> list[Condition]:
        """What a cell meets if its code compares so with this one. A bin gives one condition for each finite end."""
        if self.cuts is None or code == MISSING:
            return [Condition(name, comparison, self.value(code))]
        if self._asks_only_presence(code, comparison):
            return [Condition(name, "!=", None)]
        ends = zip((">", "<="), _ends(self.cuts, code, comparison), strict=True)
        return [Condition(name, operator, _plain(cut)) for operator, cut in ends if cut is not None]

    def worded(self, name: str, code: int, comparison: Comparison = "=") -> str:
        """The same as `conditions`, for people. Names and texts are quoted where they could be misread."""
        if code == MISSING:
            return f"{shown(name)} = ?"
        if self._asks_only_presence(code, comparison):
            return f"{shown(name)} != ?"
        if self.cuts is not None:
            return _bin_text(name, self.cuts, code, comparison)
        text = self.text(code)
        safe = text if self.numeric else '"?"' if text == "?" else shown(text)
        return f"{shown(name)} {comparison} {safe}"

    def _asks_only_presence(self, code: int, comparison: Comparison) -> bool:
        """At least the lowest bin, or at most the highest: only a missing cell fails that."""
        return self.cuts is not None and comparison != "=" and _ends(self.cuts, code, comparison) == (None, None)


def _ends(cuts: Cuts, code: int, comparison: Comparison) -> tuple[Decimal | None, Decimal | None]:
    """The cuts around a bin, or around it and all bins above or below."""
    low = cuts[code - 2] if code > 1 and comparison != "<=" else None
    high = cuts[code - 1] if code <= len(cuts) and comparison != ">=" else None
    return low, high


def _bin_text(name: str, cuts: Cuts, code: int, comparison: Comparison = "=") -> str:
    name, (low, high) = shown(name), _ends(cuts, code, comparison)
    if low is None:
        return f"any {name}" if high is None else f"{name} <= {written(high)}"
    return f"{name} > {written(low)}" if high is None else f"{written(low)} < {name} <= {written(high)}"


def written(number: Decimal) -> str:
    text = str(number)
    return text.rstrip("0").rstrip(".") if "." in text and "E" not in text else text


def _plain(number: Decimal) -> Plain:
    nearest = float(number)
    if not isfinite(nearest):
        return str(number)
    if number == int(number):
        return int(number)
    return nearest if Decimal(repr(nearest)) == number else str(number)


def looked_up(lookup: Integers, indices: Integers) -> Integers:
    """`lookup[indices]`. Bytes are translated several times faster than NumPy indexes them."""
    if lookup.dtype == indices.dtype == np.uint8 and len(lookup) <= 256:
        return np.frombuffer(
            bytearray(np.ascontiguousarray(indices).data).translate(lookup.tobytes().ljust(256)), np.uint8
        )
    return lookup.take(indices)


def joined(columns: Sequence[tuple[Domain, Integers]], rows: int) -> tuple[Domain, Integers]:
    """One column for the tuples of these, in which a tuple is missing if any part is."""
    if len(columns) == 1:
        return columns[0]
    if not columns:
        return Domain([""]), np.ones(rows, np.uint8)
    whole = np.logical_and.reduce([codes != MISSING for _, codes in columns])
    ranks = firsts = np.zeros(int(whole.sum()), np.int64)
    for domain, codes in columns:
        _, firsts, ranks = np.unique(ranks * (domain.unseen + 1) + codes[whole], return_index=True, return_inverse=True)
    parts = tuple((domain, np.insert(codes[whole][firsts], 0, MISSING)) for domain, codes in columns)
    tuples = np.zeros(rows, np.min_scalar_type(len(firsts)))
    tuples[whole] = ranks + 1
    texts = Spelled(np.arange(1, len(firsts) + 1), partial(_tuple_text, parts))
    return Domain(texts, parts=parts), tuples


def _tuple_text(parts: tuple[tuple[Domain, Integers], ...], code: int) -> str:
    return ", ".join(domain.text(codes[code]) for domain, codes in parts)
