"""Which spellings of a column are missing, and which are one value."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import quoted
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.table.grid import Grid, Heading, Spelled, narrowed, tidy
from satreduct.table.model import MISSING
from satreduct.table.notation import (
    PLAIN_NUMBER,
    Doubt,
    number_readings,
    proven,
    read_dates,
    read_numbers,
    shared_unit,
)
from satreduct.table.options import ReadOptions

# Missing among numbers, and values like any other among words.
NO_NUMBER = frozenset(
    {"NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "None", "null", "Null", "NULL"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)

_PADDING = re.compile(r"(?<![^+-])(?<![eE][+-])0+(?=[0-9])")


@dataclass(frozen=True, eq=False)
class Values:
    """The meaning of a column's spellings."""

    codes: Integers  # one a spelling
    texts: Sequence[str]  # one a spelling: how to write it so that it reads back as the same value
    numbers: Sequence[str] | None = None  # if numeric, the plain spelling of each code; ascending when binning
    words_missing: Sequence[str] = ()  # those of NO_NUMBER that were read as missing
    decimal_comma: bool = False
    stray: str | None = None  # the one word that keeps a column of many numbers from being numeric

    @cached_property
    def count(self) -> int:
        return int(self.codes.max(initial=0))


@dataclass(eq=False)
class Interpreter:
    grid: Grid
    options: ReadOptions
    _known: dict[Hashable, Values] = field(default_factory=dict)  # wide tables repeat a few sets of spellings

    @cached_property
    def marks(self) -> list[str]:
        return list(dict.fromkeys([*self.grid.marks, *(tidy(str(mark)) for mark in self.options.na)]))

    def values(self, at: int) -> Values:
        column, heading = self.grid.columns[at], self.grid.headings[at]
        if isinstance(column.spellings, Spelled) and not self.options.na:
            return _typed(column.spellings.array)
        key = (heading.kind, heading.domain, *column.spellings) if len(column.spellings) < 10 else at
        if key not in self._known:
            try:
                self._known[key] = self._interpret(column.spellings, heading)
            except Doubt as doubt:
                found = (f"{quoted(text)} ({self.grid.place(column.holds(text))})" for text in doubt.spellings)
                message = f"Column {quoted(heading.name)} has {' and '.join(found)}, {doubt.explanation}."
                raise InputError(message) from None
        return self._known[key]

    def _interpret(self, spellings: Sequence[str], heading: Heading) -> Values:
        present = self._present(spellings)
        if heading.kind == "nominal" and _keeps_to_domain(present, heading) and self.options.spellings != "merge":
            # Numbers are labels here; but only a list of values vouches for both Sunny and sunny.
            if not heading.domain and self.options.spellings is None:
                _refuse_clash(present, present, [_loosely(text, None) for text in present])
            return _coded(spellings, present, present, present)
        candidates = [text for text in present if text not in NO_NUMBER]
        plain = read_numbers(
            candidates,
            self.options.decimal if heading.kind != "numeric" else ".",
            lambda: self._table_mark,
            ordered=self.options.binning,
        )
        if heading.kind == "numeric" and None in plain:
            raise Doubt([candidates[plain.index(None)]], "but is declared numeric; if that means missing, pass --na")
        if candidates and None not in plain:
            return self._numeric(spellings, candidates, list(filter(None, plain)), heading)
        return self._textual(spellings, present, dict(zip(candidates, plain, strict=True)))

    def _present(self, spellings: Sequence[str]) -> list[str]:
        present = dict.fromkeys(spellings)
        for mark in self.marks:
            present.pop(mark, None)
        if numbers := {Decimal(mark) for mark in self.marks if PLAIN_NUMBER.fullmatch(mark)}:  # -999 is -999.0 too
            return [text for text in present if not (PLAIN_NUMBER.fullmatch(text) and Decimal(text) in numbers)]
        return list(present)

    @cached_property
    def _table_mark(self) -> str | None:
        """The decimal mark that the table's numeric columns prove."""
        if self.grid.decimal:
            return self.grid.decimal
        columns = (self._present(column.spellings) for column in self.grid.columns)
        return proven(number_readings(text) for texts in columns if all_numbers(texts) for text in texts)

    def _numeric(self, spellings: Sequence[str], present: list[str], plain: list[str], heading: Heading) -> Values:
        codes, numbers = _number_codes(plain, self.options.binning)
        keys: Sequence[Hashable] = codes
        if self.options.spellings == "merge" or heading.kind == "numeric":
            plain = [_PADDING.sub("", number) for number in plain] if len(numbers) < len(plain) else plain
        elif len(numbers) < len(plain):  # zeros in front may belong to a code, as in 01 and 1
            padded = [(code, *_PADDING.findall(number)) for code, number in zip(codes, plain, strict=True)]
            if self.options.spellings is None:
                _refuse_clash(present, padded, codes)
            elif len(set(padded)) > len(numbers):
                keys = padded
        texts, comma = plain, False
        if plain != present:
            before, after = shared_unit(present)
            texts = [before + number + after for number in plain]
            comma = any(
                "." in number and text.rfind(",") > text.rfind(".") for text, number in zip(present, plain, strict=True)
            )
        words = sorted(NO_NUMBER.intersection(spellings).difference(self.marks))
        if keys is not codes or heading.kind == "nominal":
            return replace(_coded(spellings, present, keys, texts), words_missing=words, decimal_comma=comma)
        return Values(*_spread(spellings, present, codes, texts), numbers, words, comma)

    def _textual(self, spellings: Sequence[str], present: list[str], numbers: dict[str, str | None]) -> Values:
        dates = read_dates(present, self.options.dates)
        keys: list[Hashable] = [date or text for text, date in zip(present, dates, strict=True)]
        if self.options.spellings != "distinct":
            loose = [date or _loosely(text, numbers.get(text)) for text, date in zip(present, dates, strict=True)]
            if self.options.spellings is None:
                _refuse_clash(present, keys, loose)
            keys = loose
        first: dict[Hashable, str] = {}
        texts = [first.setdefault(key, text) for key, text in zip(keys, present, strict=True)]
        words = [text for text, number in numbers.items() if number is None]
        return _coded(spellings, present, keys, texts, words[0] if len(words) == 1 and len(numbers) > 5 else None)


def all_numbers(texts: Sequence[str]) -> bool:
    """Whether there is a number among the texts, and nothing else but words for a missing one."""
    numbers = [text for text in texts if text not in NO_NUMBER]
    return bool(numbers) and all(PLAIN_NUMBER.fullmatch(text) or number_readings(text) for text in numbers)


def _typed(array: NDArray[Any]) -> Values:
    """Numbers that were never text leave nothing to interpret. They are distinct and ascend, with NaN last."""
    present = len(array) - int(np.isnan(array[-1]))
    codes = np.arange(1, len(array) + 1, dtype=np.min_scalar_type(len(array)))
    codes[present:] = MISSING
    texts = Spelled(array, lambda number: "?" if np.isnan(number) else str(number))
    return Values(codes, texts, Spelled(array[:present]))


def _keeps_to_domain(present: list[str], heading: Heading) -> bool:
    """False if the column respells declared numbers, as KEEL files do with 1.0 for 1; any other stranger is wrong."""
    domain = set(heading.domain or present)
    strangers = [text for text in present if text not in domain]
    numbers = {Decimal(text) for text in domain if PLAIN_NUMBER.fullmatch(text)} if strangers else ()
    for text in strangers:
        if not (PLAIN_NUMBER.fullmatch(text) and Decimal(text) in numbers):
            raise Doubt([text], "which is not among its declared values; if it means missing, pass --na")
    return not strangers


def _number_codes(plain: list[str], ordered: bool) -> tuple[list[int], list[str]]:
    """The code of each number, by size or else by first appearance, and one spelling for each code."""
    keys: list[Any] = list(map(float, plain))
    if len(set(keys)) < len(keys):  # numbers that differ as floats differ; the converse needs exact ones
        keys = list(map(Decimal, plain))
    spelled = dict(zip(keys, plain, strict=True))
    codes = dict(zip(sorted(spelled) if ordered else spelled, count(1)))
    return list(map(codes.__getitem__, keys)), list(map(spelled.__getitem__, codes))


def _loosely(text: str, number: str | None) -> Hashable:
    """A key that overlooks case, spacing, the width of letters, a full stop at the end and an hour's zero."""
    if number:
        return Decimal(number)
    if text[2:3] == ":":
        text = text.removeprefix("0")
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\0", " ").split()).removesuffix(".")


def _refuse_clash(texts: Sequence[str], strict: Sequence[Hashable], loose: Sequence[Hashable]) -> None:
    """Stop at two texts that are one value by the loose keys and two by the strict ones."""
    firsts: dict[Hashable, int] = {}
    for at, key in enumerate(loose):
        if strict[first := firsts.setdefault(key, at)] != strict[at]:
            advice = "which may be one value or two; pass --spellings merge or --spellings distinct"
            raise Doubt([texts[first], texts[at]], advice)


def _coded(
    spellings: Sequence[str], present: list[str], keys: Sequence[Hashable], texts: list[str], stray: str | None = None
) -> Values:
    """Values with no order, coded as they first appear."""
    seen: dict[Hashable, int] = {}
    codes = [seen.setdefault(key, len(seen) + 1) for key in keys]
    return Values(*_spread(spellings, present, codes, texts), stray=stray)


def _spread(
    spellings: Sequence[str], present: list[str], codes: list[int], texts: list[str]
) -> tuple[Integers, list[str]]:
    """The code and the text of every spelling, from those of the present ones."""
    if len(present) < len(spellings):
        codes = list(map(dict(zip(present, codes, strict=True)).get, spellings, repeat(MISSING)))
        texts = list(map(dict(zip(present, texts, strict=True)).get, spellings, repeat("?")))
    return narrowed(np.array(codes), max(codes)), texts
