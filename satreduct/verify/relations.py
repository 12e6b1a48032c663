"""When an attribute tells two rows apart: the relations, as their definitions state them.

Every relation is stated in one way. In a pair (x, y), where x has the worse decision if decisions are ordered, each
cell stands for a span of codes, and an attribute tells x from y when their spans do not meet. Under equality a span
is the cell's own code. A missing cell has the code 0, which no other span reaches, so it is alike only to another;
under the missing rule `any` it spans all codes.

To add a relation, give a subclass its spans and enter it in `_RELATIONS`.
"""

from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.names import printable, shown
from satreduct.base.sets import Family, Flags, Integers, mask_of, members, pack
from satreduct.base.tunables import tuned
from satreduct.table.domain import MISSING, Domain
from satreduct.table.meaning import Dominance, Meaning, Order, Radius, Tolerance, as_decimal
from satreduct.table.model import Table
from satreduct.verify.measurements import Floats, reach, scaled
from satreduct.verify.partitions import Indices, checked, partition
from satreduct.verify.rows import DistinctRows
from satreduct.verify.witnesses import Account

_DOUBT = 1e-9  # a squared distance this close to the squared radius is worked out exactly


class Spans(NamedTuple):
    """The lowest and the highest code that each cell stands for: one row an attribute, one column a distinct row."""

    low: Integers
    high: Integers


class Relation:
    gives_clauses: ClassVar[bool] = True
    """Whether a set tells two rows apart only where one of its attributes does so alone. If not, see `near`."""
    shows_values: ClassVar[bool] = True
    """Whether a witness needs an `Account`."""
    option_names: ClassVar[tuple[str, ...]] = ()
    """The keys that `options` may give. A certificate can set no others."""

    def __init__(self, rows: DistinctRows, meaning: Meaning, clock: Clock) -> None:
        self.rows = rows
        self.decisions = rows.decisions
        """As numbers that rise with the decisions, if those are ordered."""
        self.of_x = self.of_y = Spans(rows.codes, rows.codes)
        self.loose = 0
        """The attributes that do not sort the rows into blocks of equal cells."""
        self._widen(meaning, clock)
        self._wild = mask_of(np.flatnonzero(rows.table.incomplete)) if meaning.missing == "any" else 0
        if self._wild:
            self.loose |= self._wild
            missing, top = rows.codes == MISSING, self.of_y.high.max(axis=1, keepdims=True)
            self.of_x, self.of_y = (Spans(low, np.where(missing, top, high)) for low, high in (self.of_x, self.of_y))

    def _widen(self, meaning: Meaning, clock: Clock) -> None:
        """Put the relation's own spans in place of the codes."""

    @staticmethod
    def options(stated: Any, table: Table) -> dict[str, Any]:
        """The options that state this relation on this table, in full and as JSON values."""
        return {}

    @property
    def partitions(self) -> bool:
        """Whether "not told apart" sorts the rows into groups."""
        return not self.loose

    def tells(self, attributes: int | slice, xs: Indices, ys: Indices) -> Flags:
        """Whether one attribute, given by its column, or each of a slice of them tells each x from its y."""
        (x_low, x_high), (y_low, y_high) = self.of_x, self.of_y
        above = x_low[attributes].take(xs, axis=-1) > y_high[attributes].take(ys, axis=-1)
        below = x_high[attributes].take(xs, axis=-1) < y_low[attributes].take(ys, axis=-1)
        return above | below

    def alike(self, attributes: int, xs: Indices, ys: Indices) -> Indices:
        """The positions of the pairs that the attributes do not tell apart."""
        left = np.arange(len(xs))
        for attribute in members(attributes):
            if not len(left):
                break
            left = left[~self.tells(attribute, xs[left], ys[left])]
        return left if self.gives_clauses else left[self.near(attributes, xs[left], ys[left])]

    def near(self, attributes: int, xs: Indices, ys: Indices) -> Flags:
        """Given that no attribute tells an x from its y alone, whether they fail to do so together."""
        return np.ones(len(xs), np.bool_)

    def near_among(self, attributes: int, xs: Indices, ys: Indices, given: Flags) -> Flags:
        """The same for a matrix that says which x and y are given."""
        return given

    def clauses(self, xs: Indices, ys: Indices) -> Family:
        """The attributes that tell each x from its y."""
        return pack(self.tells(slice(None), xs, ys).T)

    def clause_beyond(self, attributes: int, x: int, y: int) -> int:
        """Where pairs give no clauses by themselves: the attributes outside a larger set on which the two are alike."""
        return self.rows.everything & ~attributes

    def why_alike(self, attributes: int, x: int, y: int) -> Account:
        """The rows' values on the attributes, which do not tell them apart, and their decisions."""
        cells = [
            f"{self._cells(attribute, x, y)}{self._alike_by(attribute, x, y)}" for attribute in members(attributes)
        ]
        return self._account("; ".join([self._opening(attributes, x, y), *cells]), attributes, x, y)

    def why_parted(self, attribute: int, others: int, x: int, y: int) -> Account:
        """The rows' values on an attribute that tells them apart when it joins the others."""
        text = self._cells(attribute, x, y) + self._parted_by(attribute, others, x, y)
        return self._account(text, 1 << attribute, x, y)

    def _opening(self, attributes: int, x: int, y: int) -> str:
        table = self.rows.table
        if not self.decisions.any():
            return "they are alike"
        first, second = (printable(table.decision_domain.text(self.rows.decisions[row])) for row in sorted((x, y)))
        return f"their decisions are {first} and {second}"

    def _alike_by(self, attribute: int, x: int, y: int) -> str:
        return ""

    def _parted_by(self, attribute: int, others: int, x: int, y: int) -> str:
        return ""

    def _codes(self, attribute: int, x: int, y: int) -> list[int]:
        """In the order of the table, as a witness names the rows."""
        return [int(self.rows.codes[attribute, row]) for row in sorted((x, y))]

    def _measured(self, attribute: int, x: int, y: int) -> bool:
        return MISSING not in self._codes(attribute, x, y)

    def _cells(self, attribute: int, x: int, y: int) -> str:
        table = self.rows.table
        first, second = (printable(table.domains[attribute].text(code)) for code in self._codes(attribute, x, y))
        return f"{shown(table.names[attribute])} {first} and {second}"

    def _account(self, text: str, attributes: int, x: int, y: int) -> Account:
        table, values = self.rows.table, {}
        for attribute in members(attributes):
            first, second = map(table.domains[attribute].value, self._codes(attribute, x, y))
            values[table.names[attribute]] = first, second
        return Account(text, values)

    def _span_within(self, amounts: dict[int, Fraction], clock: Clock) -> None:
        """Let a cell of x span the numbers that differ from it by at most its attribute's amount."""
        codes, domains = self.rows.codes, self.rows.table.domains
        self.of_x = Spans(codes.copy(), codes.copy())
        for attribute, amount in checked(amounts.items(), clock):
            for ends, lookup in zip(self.of_x, reach(domains[attribute], amount, clock), strict=True):
                ends[attribute] = np.minimum(lookup[codes[attribute]], codes[attribute].max(initial=0))
        self.loose = mask_of(amounts)


class Equal(Relation):
    shows_values = False

    def clauses(self, xs: Indices, ys: Indices) -> Family:
        """Many pairs are compared 64 attributes at a time: two cells differ if some bit of their codes does."""
        if len(xs) < tuned.packing_pairs:
            return super().clauses(xs, ys)
        first, *others = self._planes
        clauses = first.take(xs, axis=0) ^ first.take(ys, axis=0)
        for plane in others:
            clauses |= plane.take(xs, axis=0) ^ plane.take(ys, axis=0)
        if self._wild:
            clauses &= self._present.take(xs, axis=0) & self._present.take(ys, axis=0)
        return clauses

    @cached_property
    def _planes(self) -> list[Family]:
        codes = self.rows.codes
        return [pack((codes >> bit & 1).T > 0) for bit in range(int(codes.max(initial=1)).bit_length())]

    @cached_property
    def _present(self) -> Family:
        return pack(self.rows.codes.T != MISSING)


class Tolerant(Relation):
    """An attribute tells two rows apart when their numbers differ by more than its tolerance."""

    option_names = ("tolerance",)

    def _widen(self, meaning: Meaning, clock: Clock) -> None:
        assert isinstance(meaning.relation, Tolerance)
        self._amounts = {at: amount for at, amount in enumerate(meaning.relation.amounts) if amount is not None}
        self._span_within(self._amounts, clock)

    @staticmethod
    def options(stated: Tolerance, table: Table) -> dict[str, Any]:
        amounts = zip(table.names, stated.amounts, strict=True)
        return {"tolerance": {name: str(as_decimal(amount)) for name, amount in amounts if amount is not None}}

    def _alike_by(self, attribute: int, x: int, y: int) -> str:
        tolerant = attribute in self._amounts and self._measured(attribute, x, y)
        return f", within {as_decimal(self._amounts[attribute]):g}" if tolerant else ""

    def _parted_by(self, attribute: int, others: int, x: int, y: int) -> str:
        tolerant = attribute in self._amounts and self._measured(attribute, x, y)
        return f", more than {as_decimal(self._amounts[attribute]):g} apart" if tolerant else ""


class WithinRadius(Relation):
    """A set tells two rows apart when an attribute without a range differs, or their distance exceeds the radius.

    The distance is Euclidean, over the attributes on which both have a number, each scaled by its range. A cell's span
    is the numbers that are not too far on that attribute alone.
    """

    gives_clauses = False
    option_names = ("radius",)

    def _widen(self, meaning: Meaning, clock: Clock) -> None:
        assert isinstance(meaning.relation, Radius)
        self._radius = meaning.relation.radius
        self._ranges = {at: extent for at, extent in enumerate(meaning.relation.ranges) if extent is not None}
        self._span_within({at: self._radius * extent for at, extent in self._ranges.items()}, clock)
        self._numeric = self.loose
        self._limit = float(min(self._radius**2, Fraction(len(self._ranges) + 1)))
        self._present = self.rows.codes != MISSING
        self._scaled = np.zeros(self.rows.codes.shape)
        for at, extent in checked(self._ranges.items(), clock):
            self._scaled[at] = scaled(self.rows.table.domains[at], self.rows.codes[at], extent, clock)

    @staticmethod
    def options(stated: Radius, table: Table) -> dict[str, Any]:
        return {"radius": str(as_decimal(stated.radius))}

    def near(self, attributes: int, xs: Indices, ys: Indices) -> Flags:
        squares = np.zeros(len(xs))
        for at in members(attributes & self._numeric):
            gaps = self._scaled[at].take(xs) - self._scaled[at].take(ys)
            squares += gaps * gaps * (self._present[at].take(xs) & self._present[at].take(ys))
        near = squares <= self._limit
        if len(doubtful := np.flatnonzero(np.abs(squares - self._limit) <= _DOUBT)):
            near[doubtful] = self._exactly_near(attributes, xs[doubtful], ys[doubtful])
        return near

    def near_among(self, attributes: int, xs: Indices, ys: Indices, given: Flags) -> Flags:
        """By a matrix product, since (u - v)² is u² - 2uv + v². A missing cell has 0 for its number and for its 1."""
        columns = np.array(list(members(attributes & self._numeric)), np.int64)[:, None]
        u, v = self._scaled[columns, xs], self._scaled[columns, ys]
        of_xs = np.concatenate([u * u, -2 * u, self._present[columns, xs]])
        of_ys = np.concatenate([self._present[columns, ys], v, v * v])
        squares = of_xs.T @ of_ys
        near = given & (squares <= self._limit + _DOUBT)
        if (doubtful := near & (squares >= self._limit - _DOUBT)).any():
            down, across = np.nonzero(doubtful)
            near[down, across] = self._exactly_near(attributes, xs[down], ys[across])
        return near

    def _exactly_near(self, attributes: int, xs: Indices, ys: Indices) -> Flags:
        """Whole numbers give many such pairs but few patterns of differing cells, so each pattern is summed once."""
        columns = list(members(attributes & self._numeric))
        of_xs, of_ys = self.rows.codes[columns].take(xs, axis=1), self.rows.codes[columns].take(ys, axis=1)
        differ = (of_xs != of_ys) & (of_xs != MISSING) & (of_ys != MISSING)
        patterns = partition(len(xs), [*(of_xs * differ), *(of_ys * differ)])
        examples = np.zeros(patterns.max() + 1, np.int64)
        examples[patterns] = np.arange(len(xs))
        squares = (self._exact_square(attributes, int(xs[at]), int(ys[at])) for at in examples)
        return np.array([square <= self._radius**2 for square in squares])[patterns]

    def _exact_square(self, attributes: int, x: int, y: int) -> Fraction:
        total = Fraction(0)
        for at in members(attributes & self._numeric):
            codes = self._codes(at, x, y)
            if codes[0] != codes[1] and MISSING not in codes:
                first, second = (Fraction(self.rows.table.domains[at].number(code)) for code in codes)
                total += ((first - second) / self._ranges[at]) ** 2
        return total

    def _squared_gaps(self, x: int, y: int) -> Floats:
        return (self._scaled[:, x] - self._scaled[:, y]) ** 2 * (self._present[:, x] & self._present[:, y])

    def clause_beyond(self, attributes: int, x: int, y: int) -> int:
        """The attributes on which the two are closest join for as long as they surely stay within the radius."""
        gaps = self._squared_gaps(x, y)
        gaps[self.tells(slice(None), np.array([x]), np.array([y]))[:, 0]] = np.inf
        chosen = list(members(attributes))
        room = self._limit - _DOUBT - gaps[chosen].sum()
        gaps[chosen] = 0
        order = np.argsort(gaps, kind="stable")
        joining = mask_of(order[np.cumsum(gaps[order]) <= room].tolist())
        return self.rows.everything & ~attributes & ~joining

    def _distances(self, x: int, y: int, *sets: int) -> list[str]:
        """With four digits, or as many as it takes to tell them from the radius."""
        gaps = self._squared_gaps(x, y).tolist()
        distances = [sum(gaps[at] for at in members(attributes)) ** 0.5 for attributes in sets]
        radius = self._limit**0.5
        return [f"{one:.4g}" if f"{one:.4g}" != f"{radius:.4g}" else f"{one:.13g}" for one in distances]

    def _opening(self, attributes: int, x: int, y: int) -> str:
        [distance] = self._distances(x, y, attributes)
        within = f"their distance is {distance}, within the radius {as_decimal(self._radius):g}"
        return f"{super()._opening(attributes, x, y)}; {within}"

    def _parted_by(self, attribute: int, others: int, x: int, y: int) -> str:
        if attribute not in self._ranges or not self._measured(attribute, x, y):
            return ""
        before, after = self._distances(x, y, others, others | 1 << attribute)
        return f"; their distance is {after} with it and {before} without"


class Dominating(Relation):
    """An ordered attribute tells x from a y with a better decision when x is worse on it.

    Codes become ranks, and a cell of x spans its own and all that are worse.
    """

    option_names = ("dominance", "lower", "order")

    def _widen(self, meaning: Meaning, clock: Clock) -> None:
        assert isinstance(meaning.relation, Dominance)
        table = self.rows.table
        self._orders = {at: order for at, order in enumerate(meaning.relation.orders) if order is not None}
        self.decisions = _ranks(table.decision_domain, meaning.relation.decision, self.rows.decisions)
        ranks, worst = self.rows.codes.copy(), self.rows.codes.copy()
        for attribute, order in checked(self._orders.items(), clock):
            ranks[attribute] = _ranks(table.domains[attribute], order, ranks[attribute])
            worst[attribute] = ranks[attribute] != MISSING
        self.of_x, self.of_y = Spans(worst, ranks), Spans(ranks, ranks)
        self.loose = mask_of(self._orders)

    @staticmethod
    def options(stated: Dominance, table: Table) -> dict[str, Any]:
        names, domains = (*table.names, *table.decision_names), (*table.domains, table.decision_domain)
        lower, listed = [], {}
        for name, domain, order in zip(names, domains, (*stated.orders, stated.decision), strict=True):
            if order and order.lower:
                lower.append(name)
            if order and (order.values or domain.declared_order):
                listed[name] = list(order.values or domain.texts)
        return {"dominance": True, "lower": lower, "order": listed}

    def _row_name(self, row: int) -> str:
        return self.rows.table.row_name(int(self.rows.places[row]))

    def _opening(self, attributes: int, x: int, y: int) -> str:
        dominates = f"row {self._row_name(x)} dominates row {self._row_name(y)} but has the worse decision"
        return f"{dominates}; {super()._opening(attributes, x, y)}"

    def _alike_by(self, attribute: int, x: int, y: int) -> str:
        return ", lower is better" if attribute in self._orders and self._orders[attribute].lower else ""

    def _parted_by(self, attribute: int, others: int, x: int, y: int) -> str:
        ordered = attribute in self._orders and self._measured(attribute, x, y)
        return f", worse in row {self._row_name(x)}, as is the decision" if ordered else ""


def _ranks(domain: Domain, order: Order, codes: Integers) -> Indices:
    """From 1 for the worst cell. A missing one stays 0."""
    present = np.flatnonzero(np.bincount(codes, minlength=1)[1:]) + 1
    if order.values:
        places = {value: place for place, value in enumerate(order.values)}
        present = np.array(sorted(present.tolist(), key=lambda code: places[domain.text(code)]), np.int64)
    ranks = np.zeros(domain.unseen + 1, np.int64)
    ranks[present[::-1] if order.lower else present] = np.arange(1, len(present) + 1)
    return ranks[codes]


_RELATIONS: dict[type, type[Relation]] = {
    type(None): Equal,
    Tolerance: Tolerant,
    Radius: WithinRadius,
    Dominance: Dominating,
}
RELATION_OPTIONS = {name: kind.option_names for kind in _RELATIONS.values() for name in kind.option_names}
"""Each option that states a relation, with all the options of that relation."""


def relation_of(rows: DistinctRows, meaning: Meaning, clock: Clock) -> Relation:
    return _RELATIONS[type(meaning.relation)](rows, meaning, clock)


def relation_options(table: Table, meaning: Meaning) -> dict[str, Any]:
    return _RELATIONS[type(meaning.relation)].options(meaning.relation, table)
