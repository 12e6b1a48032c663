"""A table as a format spells it, before anything is decided about what its cells mean.

A column keeps each spelling once, so all later work is done per spelling and not per cell.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Flags, Integers

Kind = Literal["undeclared", "nominal", "numeric"]
Role = Literal["condition", "decision", "ignored"]
Preference = Literal["gain", "cost", "none"]

MISSING_MARKS = ("?", "")
_MADE_UP_NAME = re.compile(r"Unnamed: [0-9.]+|\.\.\.[0-9]+")  # by pandas and by readr, for a column that had none
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\u200b\u2060\ufeff")


def tidy(text: str) -> str:
    """The text without blanks around it, and with one form for each accented letter and for the space."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.strip()


def narrowed(indices: Integers, most: int) -> Integers:
    return indices.astype(np.min_scalar_type(most), copy=False)


def numbering() -> dict[Any, int]:
    """A dictionary that gives each new key the next number, from 0."""
    return defaultdict(count().__next__)


def numbered(cells: Sequence[Hashable], numbers: dict[Any, int]) -> Integers:
    return narrowed(np.fromiter(map(numbers.__getitem__, cells), np.uint32, len(cells)), len(numbers))


@dataclass(frozen=True, eq=False)
class Spelled(Sequence[str]):
    """The texts of an array of numbers, made on demand: measurements have millions, and few are ever read."""

    array: NDArray[Any]
    spell: Callable[[Any], str] = str

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        return map(self.spell, self.array)

    def __getitem__(self, at: Any) -> Any:
        return replace(self, array=self.array[at]) if isinstance(at, slice) else self.spell(self.array[at])


@dataclass(frozen=True)
class Heading:
    """What a file declares about a column."""

    name: str = ""
    kind: Kind = "undeclared"
    role: Role = "condition"
    domain: tuple[str, ...] = ()  # the values allowed, where they are listed
    ordered: bool = False  # `domain` ascends
    preference: Preference | None = None  # "gain" if higher is better, "cost" if lower is, "none" if neither
    unnamed: bool = False  # the header had no name for it, so `name` is made up

    @classmethod
    def in_header(cls, cell: str, number: int) -> Self:
        """The heading of the column with this 1-based number, from its cell of the header."""
        return cls(cell or f"column {number}", unnamed=not cell or bool(_MADE_UP_NAME.fullmatch(cell)))


@dataclass(frozen=True, eq=False)
class Column:
    spellings: Sequence[str]  # tidy, and each in use; tidying may have made two of them equal
    indices: Integers  # into `spellings`, one a row

    @classmethod
    def of[Cell: Hashable](cls, cells: Sequence[Cell], spell: Callable[[Cell], str]) -> Self:
        numbers = numbering()
        indices = numbered(cells, numbers)
        return cls(list(map(spell, numbers)), indices)

    def cell(self, row: int) -> str:
        return self.spellings[self.indices[row]]

    def cells(self) -> list[str]:
        return list(map(list(self.spellings).__getitem__, self.indices.tolist()))

    def respelled(self, spell: Callable[[str], str]) -> Self:
        return replace(self, spellings=list(map(spell, self.spellings)))

    def holds(self, spelling: str) -> Flags:
        return np.array([each == spelling for each in self.spellings], np.bool_)[self.indices]

    @classmethod
    def using(cls, spellings: Sequence[str], indices: Integers) -> Self:
        """The column of these indices, without the spellings that none of them refers to."""
        used = np.bincount(indices) > 0
        kept = [spellings[index] for index in np.flatnonzero(used).tolist()]
        return cls(kept, narrowed(np.cumsum(used) - 1, len(kept))[indices])

    def under(self, spelling: str) -> Self:
        """The column with one more cell on top."""
        indices = np.insert(narrowed(self.indices, len(self.spellings) + 1) + 1, 0, 0)
        return type(self)([spelling, *self.spellings], indices)


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Column]
    lines: Integers | None = None  # 1-based, of each row in its file or sheet
    headings: Sequence[Heading] = ()
    marks: Sequence[str] = MISSING_MARKS
    decimal: str | None = None  # the mark, where the reader itself spelled fractions that were stored as numbers
    facts: dict[str, Any] = field(default_factory=dict)  # what the reader decided
    notes: Sequence[str] = ()  # those decisions that every run should mention
    row_labels: Sequence[str] | None = None  # one a row, where they come apart from the columns, as a frame's index

    @property
    def rows(self) -> int:
        return len(self.columns[0].indices) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    def noting(self, *notes: str, **facts: Any) -> Self:
        return replace(self, notes=[*self.notes, *notes], facts=self.facts | facts)

    def place(self, rows: Flags) -> str:
        """Where the first of these rows is, in the user's terms."""
        row = int(rows.argmax())
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def rows_of(self, cells: Iterable[str]) -> Flags | None:
        """The rows spelled exactly so, if there are any."""
        found = np.ones(self.rows, np.bool_)
        for column, cell in zip(self.columns, cells, strict=False):
            if cell not in column.spellings or not (found := found & column.holds(cell)).any():
                return None
        return found

    def without_empty_rows(self) -> Self:
        empty = self.rows_of([""] * len(self.columns))
        return self if empty is None else self.without(empty)

    def without(self, rows: Flags) -> Self:
        columns = [Column.using(column.spellings, column.indices[~rows]) for column in self.columns]
        return replace(self, columns=columns, lines=None if self.lines is None else self.lines[~rows])


Row = tuple[int, Sequence[str]]  # a line number and tidy cells, not all empty


def default_names(columns: int) -> list[str]:
    return [f"a{number}" for number in range(1, columns + 1)]
