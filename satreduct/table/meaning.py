"""What "sufficient" means for a table, as plain data. The engines and the verifier each act on it in their own way.

`discern.options` makes a `Meaning` from what the user asks. It speaks of a table's columns and values and never of its
rows, so it also serves any table that was resampled from that one.
"""

import hashlib
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from satreduct.base.names import shown
from satreduct.base.sets import Integers
from satreduct.table.domain import Domain
from satreduct.table.model import MissingRule, SetFamily, Table

ROUNDING = 1e-12  # a real quality (a row's share of bits, or of impurity) this far below its threshold still reaches it
BY_EQUALITY = "compared for equality"


@dataclass(frozen=True)
class Tolerance:
    """An attribute tells two rows apart when their numbers differ by more than its amount."""

    name: ClassVar[str] = "tolerance"
    amounts: tuple[Fraction | None, ...]  # one an attribute, in its own unit; None compares by equality

    def columns(self, table: Table) -> dict[str, str]:
        return _measured(table, self.amounts, "alike within")

    def fingerprint(self, table: Table) -> list[Any]:
        return [_measures_digest(table, self.amounts)]


@dataclass(frozen=True)
class Radius:
    """Some attributes tell two rows apart when the sum of (difference / range) ** 2 exceeds the radius squared."""

    name: ClassVar[str] = "radius"
    radius: Fraction
    ranges: tuple[Fraction | None, ...]  # one an attribute; None compares by equality, and is so for a constant too

    def columns(self, table: Table) -> dict[str, str]:
        return _measured(table, self.ranges, "scaled by its range of")

    def fingerprint(self, table: Table) -> list[Any]:
        return [str(self.radius), _measures_digest(table, self.ranges)]


@dataclass(frozen=True)
class Order:
    """Which values of a column are better."""

    lower: bool = False  # the first value is the best, and not the last
    values: tuple[str, ...] = ()  # as the column's domain writes them; empty where the domain's own order holds

    def ranks(self, domain: Domain) -> Integers:
        """For each code, a rank from 1 for the worst value. It is 0 for a missing cell and a value with no place."""
        ranks = np.arange(domain.count + 1)
        if self.values:
            places = {value: place for place, value in enumerate(self.values, 1)}
            ranks[1:] = [places.get(text, 0) for text in domain.texts]
        if self.lower:
            ranks = np.where(ranks > 0, (len(self.values) or domain.count) + 1 - ranks, 0)
        return ranks.astype(np.min_scalar_type(ranks.max()))

    def __str__(self) -> str:
        if not self.values:
            return "lower is better" if self.lower else "higher is better"
        return "from worst to best " + " < ".join(map(shown, self.values[:: -1 if self.lower else 1]))


@dataclass(frozen=True)
class Dominance:
    """An attribute tells a row from one with a better decision when the row is worse on it."""

    name: ClassVar[str] = "dominance"
    orders: tuple[Order | None, ...]  # one an attribute; None compares by equality
    decision: Order

    def ranked(self, table: Table) -> tuple[Integers, Integers]:
        """The table's codes and decisions, with ranks in place of the codes of each ordered column."""
        most = max((len(order.values) for order in self.orders if order), default=0)
        codes = table.codes.astype(np.promote_types(table.codes.dtype, np.min_scalar_type(most)))
        for cells, order, domain in zip(codes, self.orders, table.domains, strict=True):
            if order and order != Order():
                cells[:] = order.ranks(domain).take(cells)
        return codes, self.decision.ranks(table.decision_domain).take(table.decisions)

    def columns(self, table: Table) -> dict[str, str]:
        orders = zip((*table.names, *table.decision_names), (*self.orders, self.decision), strict=True)
        return {name: str(order or BY_EQUALITY) for name, order in orders}

    def fingerprint(self, table: Table) -> list[Any]:
        codes, decisions = self.ranked(table)
        content = hashlib.sha256(bytes(order is None for order in self.orders))
        for ranks, order in zip((*codes, decisions), (*self.orders, self.decision), strict=True):
            if order:
                content.update(np.unique(ranks, return_inverse=True)[1].astype("<i8").data)
        return [content.hexdigest()]


@dataclass(frozen=True)
class Meaning:
    criterion: str = "positive"
    missing: MissingRule = "value"
    epsilon: Fraction = Fraction(0)
    relation: Tolerance | Radius | Dominance | None = None  # None is equality

    def columns(self, table: Table) -> dict[str, str]:
        """How each column is compared, in words. Nothing under equality."""
        return self.relation.columns(table) if self.relation else {}

    def to_dict(self) -> dict[str, Any]:
        """What every result says of it, as JSON values."""
        terms: dict[str, Any] = {"criterion": self.criterion, "missing": self.missing}
        if self.epsilon:
            terms["epsilon"] = float(self.epsilon)
        if self.relation:
            terms["relation"] = self.relation.name
        if isinstance(self.relation, Radius):
            terms["radius"] = float(self.relation.radius)
        return terms

    def fingerprint(self, data: Table | SetFamily) -> list[Any]:
        """What decides the answer besides the criterion, the missing rule and which cells are equal, as JSON values.

        It is empty for every question that a checkpoint or a certificate of format 1 can hold.
        """
        parts: list[Any] = [["epsilon", str(self.epsilon)]] if self.epsilon else []
        if self.relation and isinstance(data, Table):
            parts.append([self.relation.name, *self.relation.fingerprint(data)])
        return parts


def as_decimal(number: Fraction) -> Decimal:
    """Exactly, for a sum or product of decimals."""
    with localcontext(prec=number.numerator.bit_length() + number.denominator.bit_length() + 1):
        return Decimal(number.numerator) / number.denominator


def _measured(table: Table, measures: tuple[Fraction | None, ...], words: str) -> dict[str, str]:
    named = zip(table.names, measures, strict=True)
    return {name: BY_EQUALITY if size is None else f"{words} {as_decimal(size):g}" for name, size in named}


def _measures_digest(table: Table, measures: tuple[Fraction | None, ...]) -> str:
    """Of each measure and the numbers that it applies to."""
    content = hashlib.sha256(repr(list(map(str, measures))).encode())
    for cells, domain, measure in zip(table.codes, table.domains, measures, strict=True):
        if measure is not None:
            numbers = np.nan_to_num(domain.floats.take(cells)) + 0.0  # so that -0 is 0
            content.update(numbers.astype("<f8").data)
    return content.hexdigest()
