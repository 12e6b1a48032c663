"""Which rules are asked for, checked."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import numpy as np

from satreduct.base import names, sets
from satreduct.errors import InputError, Option
from satreduct.hitting.engine import UNBOUNDED
from satreduct.solve.request import mask_named, one_of, whole_number
from satreduct.table.domain import Domain
from satreduct.table.meaning import Dominance, Meaning
from satreduct.table.model import Table

ENGINES = ("auto", "search", "sat")
FINEST_CONFIDENCE = 10**9  # a denominator; 0.6666666666666666 then means two thirds


@dataclass(frozen=True)
class RuleFilters:
    min_support: int = 1
    min_confidence: Fraction = Fraction(1)
    max_size: int = UNBOUNDED
    attributes: tuple[int, ...] | None = None  # all by default
    classes: frozenset[int] | None = None  # codes; all by default


def table_for_rules(data: object, meaning: Meaning) -> Table:
    if not isinstance(data, Table) or not data.decision_names:
        raise InputError("Rules need a table with a decision.")
    if meaning.relation is not None and not isinstance(meaning.relation, Dominance):
        raise InputError("Rules are not defined under a tolerance or radius; bin with ", Option("discretize"), ".")
    return data


def asked(table: Table, meaning: Meaning, options: Mapping[str, Any]) -> RuleFilters:
    """The question that some keywords make. Any others are left alone."""
    given = {option: value for option, value in options.items() if value is not None}
    question = RuleFilters(
        min_support=min(positive(given.get("min_support", 1), "The least support"), UNBOUNDED),
        min_confidence=least_confidence(given.get("min_confidence", 1)),
        max_size=min(whole_number(given.get("max_size", UNBOUNDED), "The largest size"), UNBOUNDED),
    )
    engine = one_of(given.get("engine", "auto"), ENGINES, "engine for rules")
    if question.min_confidence < 1 and meaning.relation is not None:
        raise InputError("Under dominance only certain rules are defined; leave out ", Option("min_confidence"), ".")
    if question.min_confidence < 1 and engine != "auto":
        raise InputError("Rules below confidence 1 are no hitting sets; leave out ", Option("engine"), ".")
    if "solver" in given and engine != "sat":
        raise InputError("For rules, ", Option("solver"), " goes with ", Option("engine", "sat"), ".")
    if "attributes" in given:
        question = replace(question, attributes=tuple(sets.members(mask_named(table.names, given["attributes"]))))
    if "class_" in given:
        wanted = given["class_"]
        wanted = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted
        question = replace(question, classes=frozenset(_class_code(table, one) for one in wanted))
    return question


def positive(value: Any, what: str) -> int:
    if not hasattr(value, "__index__") or value < 1:
        raise InputError(f"{what} must be a whole number, one or more, not {value!r}.")
    return int(value)


def least_confidence(value: Any) -> Fraction:
    with suppress(TypeError, ValueError, ZeroDivisionError):
        share = float(Fraction(value) if "/" in str(value) else value)
        if 0 < share <= 1:
            return max(Fraction(share).limit_denominator(FINEST_CONFIDENCE), Fraction(1, FINEST_CONFIDENCE))
    raise InputError(f"The least confidence must be above 0 and at most 1, not {names.quoted(str(value))}.")


def _class_code(table: Table, wanted: Any) -> int:
    domain = table.decision_domain
    text = ", ".join(map(str, wanted)) if isinstance(wanted, tuple) else str(wanted)
    codes = {domain.text(code): code for code in np.unique(table.decisions).tolist()}
    if text in codes:
        return codes[text]
    for code in codes.values():
        if _is_number(domain, code, text):
            return code
    raise names.unknown(text, list(codes), "class")


def _is_number(domain: Domain, code: int, text: str) -> bool:
    with suppress(InvalidOperation):
        return domain.numeric and domain.number(code) == Decimal(text)
    return False
