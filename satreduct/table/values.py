"""Which spellings of a column are missing, and which are one value."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import quoted
from satreduct.base.sets import Integers
from satreduct.errors import InputError, Message, Option
from satreduct.table.domain import MISSING, Domain, Picked
from satreduct.table.grid import Grid, Heading, Spelled, narrowed, tidy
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

_ONE_OR_TWO = Message(
    "which may be one value or two; pass ", Option("spellings", "merge"), " or ", Option("spellings", "distinct")
)
_PADDING = re.compile(r"(?<![^+-])(?<![eE][+-])0+(?=[0-9])")


@dataclass(frozen=True, eq=False)
class Values:
    """The meaning of a column's spellings."""

    codes: Integers  # one a spelling
    texts: Sequence[str]  # one a spelling: how to write it so that it reads back as the same value
    domain: Domain
    words_missing: Sequence[str] = ()  # those of NO_NUMBER that were read as missing
    decimal_comma: bool = False
    stray: str | None = None  # the first of a few words that keep a column of many numbers from being numeric

    @property
    def count(self) -> int:
        return self.domain.count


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
            return _as_declared(_typed(column.spellings.array), column.spellings, heading)
        key = (heading.kind, heading.domain, *column.spellings) if len(column.spellings) < 10 else at
        if key not in self._known:
            with self._explaining(at):
                self._known[key] = self._interpret(at)
        return _as_declared(self._known[key], column.spellings, heading)

    def numbers(self, at: int) -> Values:
        """The column as numbers, whatever else it holds. Other text gets the domain's code `unseen`."""
        spellings = self.grid.columns[at].spellings
        if isinstance(spellings, Spelled) and not self.options.na:
            return _typed(spellings.array)
        present = [text for text in self._present(spellings) if text not in NO_NUMBER]
        with self._explaining(at):
            plain, doubt = self._numbers(present, at)
        numbers = list(filter(None, plain))
        codes, firsts = _number_codes(numbers)
        domain = Domain(Picked(numbers, firsts), Picked(numbers, firsts), doubt=doubt)
        ranks = iter(codes)
        codes = [next(ranks) if number else domain.unseen for number in plain]
        return Values(*_spread(spellings, present, codes, present), domain)

    def codes_among(self, at: int, domain: Domain) -> Integers:
        """The code of each spelling in another table's domain of texts."""
        spellings = self.grid.columns[at].spellings
        present = self._present(spellings)
        known = dict(zip(domain.texts, count(1)))
        if strangers := [text for text in present if text not in known]:
            with self._explaining(at):
                known |= self._respelled(strangers, known)
        return _spread(spellings, present, [known.get(text, domain.unseen) for text in present], present)[0]

    def _respelled(self, strangers: list[str], known: dict[str, int]) -> dict[str, int]:
        """The codes of those strangers that are known values in another spelling."""
        texts = [*known, *strangers]
        dates = read_dates(texts, self.options.dates)
        numbers = read_numbers(texts, self.options.decimal, lambda: self._table_mark, ordered=False)
        keys = [date or _loosely(text, number) for text, date, number in zip(texts, dates, numbers, strict=True)]
        firsts = dict(zip(reversed(keys[: len(known)]), reversed(known), strict=True))
        codes = {}
        for text, key in zip(strangers, keys[len(known) :], strict=True):
            if key in firsts and isinstance(key, str) and self.options.spellings is None:
                raise Doubt([text], Message(f"and the table has {quoted(firsts[key])}, ", _ONE_OR_TWO))
            if key in firsts and (self.options.spellings != "distinct" or isinstance(key, datetime)):
                codes[text] = known[firsts[key]]
        return codes

    @contextmanager
    def _explaining(self, at: int) -> Iterator[None]:
        try:
            yield
        except Doubt as doubt:
            raise InputError(self._explained(doubt, at)) from None

    def _explained(self, doubt: Doubt, at: int) -> Message:
        column, name = self.grid.columns[at], self.grid.headings[at].name
        found = (f"{quoted(text)} ({self.grid.place(column.holds(text))})" for text in doubt.spellings)
        return Message(f"Column {quoted(name)} has {' and '.join(found)}, ", doubt.explanation, ".")

    def _interpret(self, at: int) -> Values:
        spellings, heading = self.grid.columns[at].spellings, self.grid.headings[at]
        present = self._present(spellings)
        if heading.kind == "nominal" and _keeps_to_domain(present, heading) and self.options.spellings != "merge":
            # Numbers are labels here; but only a list of values vouches for both Sunny and sunny.
            if not heading.domain and self.options.spellings is None:
                _refuse_clash(present, present, [_loosely(text, None) for text in present])
            return _coded(spellings, present, present, present)
        candidates = [text for text in present if text not in NO_NUMBER]
        plain, doubt = self._numbers(candidates, at)
        if heading.kind == "numeric" and None in plain:
            advice = Message("but is declared numeric; if that means missing, pass ", Option("na"))
            raise Doubt([candidates[plain.index(None)]], advice)
        if candidates and None not in plain:
            values = self._numeric(spellings, candidates, list(filter(None, plain)), heading)
            if doubt and values.domain.numeric:
                return replace(values, domain=replace(values.domain, doubt=doubt))
            return values
        return self._textual(spellings, present, dict(zip(candidates, plain, strict=True)))

    def _numbers(self, texts: list[str], at: int) -> tuple[Sequence[str | None], Message | None]:
        """The plain spellings, and any doubt that touches only their sizes: it waits until those are needed."""
        mark = self.options.decimal if self.grid.headings[at].kind != "numeric" else "."
        try:
            return read_numbers(texts, mark, lambda: self._table_mark, ordered=True), None
        except Doubt as doubt:
            return read_numbers(texts, mark, lambda: self._table_mark, ordered=False), self._explained(doubt, at)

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
        codes, firsts = _number_codes(plain)
        keys: Sequence[Hashable] = codes
        if self.options.spellings == "merge" or heading.kind == "numeric":
            plain = [_PADDING.sub("", number) for number in plain] if len(firsts) < len(plain) else plain
        elif len(firsts) < len(plain):  # zeros in front may belong to a code, as in 01 and 1
            padded = [(code, *_PADDING.findall(number)) for code, number in zip(codes, plain, strict=True)]
            if self.options.spellings is None:
                _refuse_clash(present, padded, codes)
            elif len(set(padded)) > len(firsts):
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
        domain = Domain(Picked(texts, firsts), Picked(plain, firsts))
        return Values(*_spread(spellings, present, codes, texts), domain, words, comma)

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
        few_words = (len(words) == 1 and len(numbers) > 5) or 0 < 10 * len(words) <= len(numbers)
        return _coded(spellings, present, keys, texts, words[0] if few_words else None)


def all_numbers(texts: Sequence[str]) -> bool:
    """Whether there is a number among the texts, and nothing else but words for a missing one."""
    numbers = [text for text in texts if text not in NO_NUMBER]
    return bool(numbers) and all(PLAIN_NUMBER.fullmatch(text) or number_readings(text) for text in numbers)


def as_spelled(spellings: Sequence[str]) -> Values:
    """Each spelling is a value, as those of row labels are."""
    return Values(np.arange(1, len(spellings) + 1), spellings, Domain(spellings))


def _typed(array: NDArray[Any]) -> Values:
    """Numbers that were never text leave nothing to interpret. They are distinct and ascend, with NaN last."""
    present = len(array) - int(np.isnan(array[-1]))
    codes = np.arange(1, len(array) + 1, dtype=np.min_scalar_type(len(array)))
    codes[present:] = MISSING
    numbers = Spelled(array[:present])
    return Values(codes, Spelled(array, _number_text), Domain(numbers, numbers))


def _number_text(number: Any) -> str:
    return "?" if np.isnan(number) else str(number)


def _keeps_to_domain(present: list[str], heading: Heading) -> bool:
    """False if the column respells declared numbers, as KEEL files do with 1.0 for 1; any other stranger is wrong."""
    domain = set(heading.domain or present)
    strangers = [text for text in present if text not in domain]
    numbers = {Decimal(text) for text in domain if PLAIN_NUMBER.fullmatch(text)} if strangers else ()
    for text in strangers:
        if not (PLAIN_NUMBER.fullmatch(text) and Decimal(text) in numbers):
            raise Doubt(
                [text], Message("which is not among its declared values; if it means missing, pass ", Option("na"))
            )
    return not strangers


def _number_codes(plain: list[str]) -> tuple[list[int], Integers]:
    """The code of each number, by size, and for each code the position of its first spelling."""
    keys = np.fromiter(map(float, plain), np.float64, len(plain))
    order = keys.argsort()
    codes = np.empty(len(plain), np.intp)
    ascending = keys[order]
    if (ascending[1:] != ascending[:-1]).all():
        codes[order] = np.arange(1, len(plain) + 1)
        return codes.tolist(), narrowed(order, len(plain))
    exact = list(map(Decimal, plain))  # numbers that differ as floats differ; the converse needs exact ones
    firsts = dict(zip(reversed(exact), range(len(plain) - 1, -1, -1), strict=True))
    distinct = dict.fromkeys(sorted(map(exact.__getitem__, order.tolist())))  # quick, as they are nearly sorted
    ranks = {number: code for code, number in enumerate(distinct, 1)}
    return list(map(ranks.__getitem__, exact)), narrowed(np.array(list(map(firsts.__getitem__, ranks))), len(plain))


def _as_declared(values: Values, spellings: Sequence[str], heading: Heading) -> Values:
    """With the preference that the source declares, and coded in its declared order, if it has one."""
    if heading.preference:
        values = replace(values, domain=replace(values.domain, preference=heading.preference))
    if not (heading.ordered and heading.domain) or values.domain.numeric:
        return values
    ranks = {_label(text): rank for rank, text in enumerate(heading.domain)}
    ranks |= {text: rank for rank, text in enumerate(heading.domain)}
    spelled = dict(zip(values.codes.tolist(), spellings, strict=True))
    texts = (spelled[code] for code in range(1, values.count + 1))
    order = np.argsort([ranks[text if text in ranks else _label(text)] for text in texts])
    recoded = np.insert(order.argsort() + 1, 0, MISSING).astype(values.codes.dtype)
    domain = replace(values.domain, texts=Picked(values.domain.texts, order), declared_order=True)
    return replace(values, codes=recoded[values.codes], domain=domain)


def _label(text: str) -> Hashable:
    return Decimal(text) if PLAIN_NUMBER.fullmatch(text) else text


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
            raise Doubt([texts[first], texts[at]], _ONE_OR_TWO)


def _coded(
    spellings: Sequence[str], present: list[str], keys: Sequence[Hashable], texts: list[str], stray: str | None = None
) -> Values:
    """Values with no order, coded as they first appear."""
    seen: dict[Hashable, int] = {}
    codes = [seen.setdefault(key, len(seen) + 1) for key in keys]
    distinct = texts
    if len(seen) < len(texts):
        firsts = dict(zip(reversed(codes), reversed(texts), strict=True))
        distinct = [firsts[code] for code in range(1, len(seen) + 1)]
    return Values(*_spread(spellings, present, codes, texts), Domain(distinct), stray=stray)


def _spread(
    spellings: Sequence[str], present: list[str], codes: list[int], texts: list[str]
) -> tuple[Integers, list[str]]:
    """The code and the text of every spelling, from those of the present ones."""
    if len(present) < len(spellings):
        codes = list(map(dict(zip(present, codes, strict=True)).get, spellings, repeat(MISSING)))
        texts = list(map(dict(zip(present, texts, strict=True)).get, spellings, repeat("?")))
    return narrowed(np.array(codes), max(codes)), texts
