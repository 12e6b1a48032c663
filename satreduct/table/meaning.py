"""What "sufficient" means for a table, as plain data. The engines and the verifier each act on it in their own way.

`discern.options` makes a `Meaning` from what the user asks. It speaks of a table's columns and values and never of its
rows, so it also serves any table that was resampled from that one.
"""

from dataclasses import dataclass
from fractions import Fraction

from satreduct.table.model import MissingRule


@dataclass(frozen=True)
class Tolerance:
    """An attribute tells two rows apart when their numbers differ by more than its amount."""

    amounts: tuple[Fraction | None, ...]  # one an attribute, in its own unit; None compares by equality


@dataclass(frozen=True)
class Radius:
    """Some attributes tell two rows apart when the sum of (difference / range) ** 2 exceeds the radius squared."""

    radius: Fraction
    ranges: tuple[Fraction | None, ...]  # one an attribute; None compares by equality, and is so for a constant too


@dataclass(frozen=True)
class Order:
    """Which values of a column are better."""

    lower: bool = False  # the first value is the best, and not the last
    values: tuple[str, ...] = ()  # as the column's domain writes them; empty where the domain's own order holds


@dataclass(frozen=True)
class Dominance:
    """An attribute tells a row from one with a better decision when the row is worse on it."""

    orders: tuple[Order | None, ...]  # one an attribute; None compares by equality
    decision: Order


@dataclass(frozen=True)
class Meaning:
    criterion: str = "positive"
    missing: MissingRule = "value"
    epsilon: Fraction = Fraction(0)
    relation: Tolerance | Radius | Dominance | None = None  # None is equality
