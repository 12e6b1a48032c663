"""Verdicts on rules, from the table alone. A set of rows is a Python integer."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import quoted, shown
from satreduct.base.sets import Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError, Option
from satreduct.table.meaning import Dominance, Meaning
from satreduct.table.model import MISSING, Table
from satreduct.verify.rule_files import Claim, Reader, StatedCondition

if TYPE_CHECKING:
    import pandas as pd

ROUNDED = 0.01  # a stated confidence may be off by less than this

_Kind = Literal["minimal", "redundant", "contradicted", "unsupported", "misreported"]


class RuleVerdict(NamedTuple):
    line: int
    rule: str
    verdict: _Kind
    support: int
    confidence: float | None  # None where no row meets the conditions
    coverage: float | None
    row: int | None  # the number of a row against the rule
    removable: list[str]  # attributes whose conditions can go together
    evidence: str

    def __str__(self) -> str:
        figures = f"support {self.support}" + f", confidence {self.confidence or 0:.4g}" * bool(self.support)
        return f"line {self.line}: {self.rule}: {self.verdict} ({figures})" + f"; {self.evidence}" * bool(self.evidence)


@dataclass(frozen=True)
class RuleAudit(Tabular):
    """True when every rule is minimal and its stated figures are right."""

    verdicts: list[RuleVerdict]
    skipped: int  # lines that hold no rule
    terms: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        return all(one.verdict == "minimal" for one in self.verdicts)

    @property
    def summary(self) -> str:
        kinds = Counter(one.verdict for one in self.verdicts).most_common()
        figures = f"{counted(len(self.verdicts), 'rule')}: " + ", ".join(f"{count:,} {kind}" for kind, count in kinds)
        return figures + f"; {counted(self.skipped, 'line')} with no rule passed over" * bool(self.skipped)

    def text(self, faults: bool = False) -> str:
        """With `faults`, only the rules that are not minimal."""
        return "\n".join(str(one) for one in self.verdicts if not faults or one.verdict != "minimal")

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<RuleAudit: {self.summary}>"

    def to_dict(self) -> dict[str, Any]:
        verdicts = [one._asdict() for one in self.verdicts]
        return {"valid": bool(self), "rules": verdicts, "skipped": self.skipped} | self.terms

    def to_frame(self) -> "pd.DataFrame":
        return frame(self.verdicts, columns=RuleVerdict._fields)

    def _shown(self) -> tuple[str, "pd.DataFrame"]:
        return self.summary, self.to_frame()


def audit(table: Table, meaning: Meaning, lines: Iterable[str], min_confidence: Fraction, clock: Clock) -> RuleAudit:
    """The table is unbinned, since rules state their own cuts."""
    reader = Reader(table)
    judge, verdicts = _Judge(reader, meaning, min_confidence, clock), []
    for claim in reader.claims(lines):
        clock.check()
        verdicts.append(judge.verdict(claim))
        if len(verdicts) > tuned.max_verdicts:
            raise LimitError(f"At most {tuned.max_verdicts:,} rules are checked at once; split the file.")
    if not verdicts:
        raise InputError("No line holds a rule such as IF a = 1 AND b = 2 THEN class = x.")
    return RuleAudit(verdicts, reader.skipped, meaning.to_dict())


class _Judge:
    def __init__(self, reader: Reader, meaning: Meaning, min_confidence: Fraction, clock: Clock) -> None:
        self.reader, self.table, self.least, self.clock = reader, reader.table, min_confidence, clock
        self.wild, self.everything = meaning.missing == "any", (1 << self.table.rows) - 1
        self.columns: dict[str, Integers] = dict(zip(self.table.names, self.table.codes, strict=True))
        self.columns |= {name: codes for name, _, codes in self.table.decision_parts(self.table.decisions)}
        self.listed: dict[str, tuple[str, ...]] = {}  # orders that the user gave
        if isinstance(relation := meaning.relation, Dominance):
            orders = zip(self.columns, (*relation.orders, relation.decision), strict=False)
            self.listed = {name: order.values for name, order in orders if order and order.values}
        self.passing = lru_cache((1 << 30) // (self.table.rows + 1000))(self._passing)

    def verdict(self, claim: Claim) -> RuleVerdict:
        by_column: dict[str, int] = {}  # the two ends of an interval are one condition
        try:
            for test in claim.conditions:
                by_column[test.column] = by_column.get(test.column, self.everything) & self.passing(test)
            concluded = reduce(and_, map(self.passing, claim.conclusion), self.everything)
        except InputError as error:
            raise InputError(f"Line {claim.line} of the rules: ", error.message) from None
        fitting = reduce(and_, by_column.values(), self.everything)
        support, against = (fitting & concluded).bit_count(), fitting & ~concluded
        confidence = support / fitting.bit_count() if fitting else None
        position = (against & -against).bit_length() - 1
        removable: list[str] = []
        kind: _Kind
        if not fitting:
            kind, evidence = "unsupported", self._why_none(claim)
        elif not self._reaches(fitting, concluded):
            decision = shown(self.table.decision_domain.text(int(self.table.decisions[position])))
            kind = "contradicted"
            evidence = f"{self.table.named_rows(position)} meets the conditions and has {decision}"
        elif (kept := self._sufficient_part(list(by_column.values()), concluded)) is not None:
            removable = [column for at, column in enumerate(by_column) if at not in kept]
            kind, evidence = "redundant", f"{' and '.join(map(shown, removable))} can go"
        elif claim.support not in (None, support):
            kind, evidence = "misreported", f"it states support {claim.support}"
        elif claim.confidence is not None and not abs(claim.confidence - (confidence or 0)) < ROUNDED:
            kind, evidence = "misreported", f"it states confidence {claim.confidence:.4g}"
        else:
            kind, evidence = "minimal", ""
        rule = f"IF {_worded(claim.conditions) or 'TRUE'} THEN {_worded(claim.conclusion)}"
        coverage = support / concluded.bit_count() if concluded else None
        row = int(self.table.row_numbers[position]) if against else None
        return RuleVerdict(claim.line, rule, kind, support, confidence, coverage, row, removable, evidence)

    def _reaches(self, fitting: int, concluded: int) -> bool:
        return (fitting & concluded).bit_count() * self.least.denominator >= fitting.bit_count() * self.least.numerator

    def _sufficient_part(self, conditions: Sequence[int], concluded: int) -> tuple[int, ...] | None:
        """The places of some conditions that reach the confidence without the others.

        Adding conditions to a part wins no support, and leaves at least the rows against that meet all the later ones.
        """
        later = [*accumulate(reversed(conditions), and_, initial=self.everything)][::-1]
        waiting: list[tuple[tuple[int, ...], int]] = [((), self.everything)]
        while waiting:
            self.clock.check()
            part, fitting = waiting.pop()
            if len(part) < len(conditions) and self._reaches(fitting, concluded):
                return part
            for at in range(part[-1] + 1 if part else 0, len(conditions)):
                if not self._reaches(fitting & (concluded | later[at]), concluded):
                    break
                waiting.append(((*part, at), fitting & conditions[at]))
        return None

    def _why_none(self, claim: Claim) -> str:
        unmet = [test for test in claim.conditions if not self.passing(test)]
        return f"no row has {_worded(unmet[:1])}" if unmet else "no row meets all the conditions"

    def _passing(self, test: StatedCondition) -> int:
        passes = self._passing_codes(test)
        if self.wild and test.column not in self.table.decision_names:
            passes[MISSING] = True
        return int.from_bytes(np.packbits(passes[self.columns[test.column]], bitorder="little").tobytes(), "little")

    def _passing_codes(self, test: StatedCondition) -> Flags:
        column, operator, value = test
        codes = np.arange(self.reader.domains[column].count + 1)
        if operator in ("=", "!="):
            equal = codes == (MISSING if value is None else self.reader.code(column, value) or -1)
            return equal if operator == "=" else ~equal & (codes != MISSING)
        places, below, up_to = self._places(column, str(value))
        passes = {"<": places <= below, "<=": places <= up_to, ">": places > up_to, ">=": places > below}
        return passes[operator] & (places > 0)

    def _places(self, column: str, value: str) -> tuple[Integers, int, int]:
        """Each code's place in the column's order, from 1, and how many places are below the value, and up to it."""
        domain, code = self.reader.domains[column], self.reader.code(column, value)
        if listed := self.listed.get(column):
            places = {text: place for place, text in enumerate(listed, 1)}
            if place := places.get(domain.text(code) if code else value):
                return np.array([0, *(places.get(text, 0) for text in domain.texts)]), place - 1, place
        elif code and domain.ordered:
            return np.arange(domain.count + 1), code - 1, code
        elif domain.numeric:
            try:
                bounds = (side(domain.numbers, Decimal(value), key=Decimal) for side in (bisect_left, bisect_right))
                return np.arange(domain.count + 1), next(bounds), next(bounds)
            except InvalidOperation:
                raise InputError(f"{quoted(column)} holds numbers, and {quoted(value[:80])} is none.") from None
        raise InputError(
            f"{quoted(column)} has no order that holds {quoted(value[:80])}; give one with ",
            Option("dominance"),
            " and ",
            Option("order"),
            ".",
        )


def _worded(tests: Iterable[StatedCondition]) -> str:
    return " AND ".join(f"{shown(column)} {operator} {_value(value)}" for column, operator, value in tests)


def _value(value: str | None) -> str:
    if value is None:
        return "?"
    return value if value.removeprefix("-").replace(".", "").isdecimal() else shown(value)
