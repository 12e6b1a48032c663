"""Reading rules, in any of our output formats or as other tools print them.

Tools agree on little but the order: conditions joined by AND or &, then THEN or an arrow, then a class and perhaps some
figures. So the table's names do the parsing. A joining word counts only before a name, and the class is the longest
start of the last part that the table knows.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import Any, NamedTuple

from satreduct.base.names import quoted, unknown
from satreduct.errors import InputError
from satreduct.table.domain import Domain
from satreduct.table.model import Table

_OPERATORS = {"==": "=", "=": "=", "is": "=", "in": "=", ",": "=", "≥": ">=", "≤": "<=", "≠": "!=", "<>": "!="}
_OPERATORS |= {"at_least": ">=", "at_most": "<=", ">=": ">=", "<=": "<=", "!=": "!=", ">": ">", "<": "<"}
_OPERATOR = r"\s*(==|>=|<=|!=|[=≥≤≠,]|<>(?=\s)|[<>])\s*|\s+(is|in|at_least|at_most)\s+"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_END = rf"\s*({_NUMBER}|[-+]?(?i:inf)|\*)\s*"
_INTERVAL = re.compile(rf"([(\[]){_END}(?:,|\.\.){_END}([)\]])")
_JOIN = r"(?:\s+(?i:and)\s+|\s*(?:&&?|∧)\s*)"
_START = re.compile(r"\s*(?:(?i:rule\s*)?\d+[.:)]\s+)?((?i:if)\s+)?")
_THEN = re.compile(r"\s+(?i:then)\s+|\s*(?:==?>|--?>|→|⇒)\s*")
_OUR_FIGURES = re.compile(r"\s+\(support (\d+), confidence ([\d.]+), coverage [\d.]+\)\s*$")
_FIGURES = re.compile(r"[\s;,]*(?:$|[\[(]|(?<=\s)[\d\s.,;%]+$)")
_CSV_HEADER = re.compile(r'"?if"?([,;\t])"?then"?')


class StatedCondition(NamedTuple):
    column: str
    operator: str  # =, !=, <, <=, > or >=
    value: str | None  # None is a missing cell


class Claim(NamedTuple):
    """A rule as a file states it."""

    line: int
    conditions: tuple[StatedCondition, ...]
    conclusion: tuple[StatedCondition, ...]
    support: int | None = None
    confidence: float | None = None


def _codes(domain: Domain) -> tuple[dict[str, int], dict[Decimal, int]]:
    texts = {text: code for code, text in enumerate(domain.texts, 1)}
    numbers = domain.numbers if domain.numeric and not domain.doubt else ()
    return texts, {Decimal(number): code for code, number in enumerate(numbers, 1)}


class Reader:
    def __init__(self, table: Table) -> None:
        self.table, self.skipped = table, 0  # lines that hold no rule, such as headings
        decisions = {name: domain for name, domain, _ in table.decision_parts(0)}
        self.domains = dict(zip(table.names, table.domains, strict=True)) | decisions
        self._spellings = {spelling: name for name in self.domains for spelling in (name, quoted(name))}
        name = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        self._join = re.compile(rf"{_JOIN}(?=\(?\s*(?:{_NUMBER}\s*<=?\s*)?(?:{name})(?:{_OPERATOR}|\())")
        self._between = re.compile(rf"({_NUMBER})\s*(<=?)\s*({name})\s*(<=?)\s*({_NUMBER})")
        self._comparison = re.compile(rf"({name})(?:(?:{_OPERATOR})(.+)|\((.+)\))")
        self._codes, self._tests, self._conclusion = cache(_codes), cache(self._parse_tests), cache(self._parse_class)

    def code(self, column: str, value: str) -> int | None:
        """Numbers are compared as numbers."""
        texts, numbers = self._codes(self.domains[column])
        with suppress(InvalidOperation, TypeError):
            return texts.get(value) or numbers.get(Decimal(value))
        return None

    def claims(self, lines: Iterable[str]) -> Iterator[Claim]:
        delimiter = None
        for number, line in enumerate(lines, 1):
            try:
                if header := _CSV_HEADER.match(line):
                    delimiter, columns = header[1], next(csv.reader([line], delimiter=header[1]))
                elif not line.strip(" \t\r,;"):
                    continue
                elif line.lstrip().startswith("{"):
                    yield self._from_json(number, json.loads(line, parse_float=str))
                elif delimiter:
                    cells = dict(zip(columns, next(csv.reader([line], delimiter=delimiter)), strict=True))
                    yield self._from_parts(number, cells["if"], cells["then"], cells)
                elif claim := self._from_text(number, line):
                    yield claim
                else:
                    self.skipped += 1
            except InputError as error:
                raise InputError(f"Line {number} of the rules: ", error.message) from None
            except ValueError, KeyError, TypeError, RecursionError, csv.Error:
                raise InputError(f"Line {number} of the rules is not a rule as `rules` writes them.") from None

    def _from_text(self, number: int, line: str) -> Claim | None:
        figures = {}
        if ours := _OUR_FIGURES.search(line):
            line, figures = line[: ours.start()], {"support": ours[1], "confidence": ours[2]}
        start = _START.match(line)
        assert start
        faults = []
        for then in _THEN.finditer(line, start.end()):  # a value may hold an arrow too
            try:
                return self._from_parts(number, line[start.end() : then.start()], line[then.end() :], figures)
            except InputError as fault:
                faults.append(fault)
        if faults or start[1]:
            raise faults[-1] if faults else InputError("It has no THEN.")
        return None

    def _from_parts(self, number: int, premise: str, conclusion: str, figures: dict[str, Any]) -> Claim:
        conditions = () if premise.strip().upper() in ("", "TRUE") else self._conjunction(premise)
        return self._claim(number, conditions, self._conclusion(conclusion.strip()), figures)

    def _conjunction(self, text: str) -> tuple[StatedCondition, ...]:
        parts = self._join.split(text)[:: self._join.groups + 1]
        return tuple(test for part in parts for test in self._tests(part))

    def _from_json(self, number: int, rule: Any) -> Claim:
        conditions = tuple(self._test(name, operator, _text(value)) for name, operator, value in rule["if"])
        then, names = rule["then"], self.table.decision_names
        if isinstance(then, list) and len(then) == 3 and then[0] in names and then[1] in _OPERATORS:
            return self._claim(number, conditions, (self._test(then[0], then[1], _text(then[2])),), rule)
        values = map(str, map(_text, then if isinstance(then, list) else [then]))
        conclusion = [
            (StatedCondition(name, "=", value),) if self.code(name, value) else self._conclusion(value)
            for name, value in zip(names, values, strict=True)
        ]
        return self._claim(number, conditions, sum(conclusion, ()), rule)

    def _claim(
        self,
        number: int,
        conditions: tuple[StatedCondition, ...],
        conclusion: tuple[StatedCondition, ...],
        figures: Any,
    ) -> Claim:
        for test in conditions:
            if test.column in self.table.decision_names:
                raise InputError(f"It has a condition on the decision, {quoted(test.column)}.")
        support, confidence = figures.get("support"), figures.get("confidence")
        support = None if support in (None, "") else int(support)
        confidence = None if confidence in (None, "") else float(str(confidence).replace(",", "."))
        return Claim(number, conditions, conclusion, support, confidence)

    def _parse_class(self, text: str) -> tuple[StatedCondition, ...]:
        """The longest start of the text that is a conclusion, with nothing but figures after it."""
        decision = quoted(self.table.decision_names[0])
        for end in range(min(len(text), 1000), 0, -1):
            if not _FIGURES.match(text, end):
                continue
            start = text[:end]
            unbraced = re.sub(r"\{\s*(.*?)\s*\}$", r"\1", start)
            for spelling in start, f"{start})", unbraced, f"{decision} {start}", f"{decision} = {start}":
                with suppress(InputError):
                    tests = self._conjunction(spelling)
                    if all(map(self._concludes, tests)):
                        return tests
        raise InputError(f"{quoted(text[:80])} names no single class of {decision}.")

    def _concludes(self, test: StatedCondition) -> bool:
        if test.column not in self.table.decision_names or test.value is None:
            return False
        is_bound = test.operator != "=" and re.fullmatch(_NUMBER, test.value)
        return bool(is_bound or self.code(test.column, test.value))

    def _parse_tests(self, text: str) -> tuple[StatedCondition, ...]:
        """One condition, which is two tests if it is an interval."""
        text = text.strip()
        for bare in text, text[1:-1].strip() if text[:1] + text[-1:] == "()" else "":
            if between := self._between.fullmatch(bare):
                name = self._spellings[between[3]]
                low = StatedCondition(name, between[2].replace("<", ">"), between[1])
                return low, StatedCondition(name, between[4], between[5])
            if comparison := self._comparison.fullmatch(bare):
                name, symbol, word, value, bracketed = comparison.groups()
                return self._compared(self._spellings[name], _OPERATORS[symbol or word or "="], value or bracketed)
        raise unknown(re.split(rf"{_OPERATOR}|\(", text.lstrip("( "))[0][:80], self.table.names)

    def _compared(self, name: str, operator: str, value: str) -> tuple[StatedCondition, ...]:
        if value == "?":
            return (StatedCondition(name, operator, None),)
        if value.startswith('"'):
            with suppress(ValueError):
                return (StatedCondition(name, operator, json.loads(value)),)
        if self.code(name, value):
            return (StatedCondition(name, operator, value),)
        if operator == "=" and self.domains[name].numeric and (interval := _INTERVAL.fullmatch(value)):
            opening, low, high, closing = interval.groups()
            ends = (
                StatedCondition(name, ">" if opening == "(" else ">=", low),
                StatedCondition(name, "<" if closing == ")" else "<=", high),
            )
            return tuple(end for end in ends if re.fullmatch(_NUMBER, str(end.value)))
        if stranger := re.search(rf"{_JOIN}\(?\s*(.+?)(?:{_OPERATOR}|\()", value):
            raise unknown(stranger[1][:80], self.table.names)
        return (StatedCondition(name, operator, value),)

    def _test(self, name: str, operator: str, value: str | None) -> StatedCondition:
        if name not in self.domains:
            raise unknown(name, self.table.names)
        return StatedCondition(name, _OPERATORS[operator], value)


def _text(value: Any) -> str | None:
    return None if value is None else str(value)
