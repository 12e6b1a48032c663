"""From what the user asks to a `Meaning`, with every refusal on the way and the words that report it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property
from typing import Any, get_args

import numpy as np

from satreduct.base import names
from satreduct.base.names import listed, quoted, shown
from satreduct.base.sets import Integers
from satreduct.discern.criteria import CRITERIA, Criterion, criterion_of
from satreduct.errors import InputError, Message, Option
from satreduct.table.domain import MISSING, Domain
from satreduct.table.meaning import BY_EQUALITY, Dominance, Meaning, Order, Radius, Tolerance, as_decimal
from satreduct.table.model import MissingRule, SetFamily, Table

Number = str | int | float | Decimal
Tolerances = Number | Mapping[str, Number] | Sequence[Number | Mapping[str, Number]]
Orders = str | Mapping[str, Iterable[Any]] | Sequence[str]

MISSING_WORDS = {
    "value": "a missing cell counts as a value",
    "any": "a missing cell matches anything",
    "drop": "rows with a missing cell are left out",
}
FARTHEST_EXPONENT = 300  # of ten; sums of such numbers still fit a float
NOTED_COLUMNS = 100


@dataclass(frozen=True)
class MeaningOptions:
    """Each field is the option of that name, in Python's form or as typed. What needs no table is checked at once."""

    criterion: str | None = None
    missing: MissingRule = "value"
    epsilon: Number | None = None
    tolerance: Tolerances | None = None
    radius: Number | None = None
    dominance: bool = False
    lower: str | Iterable[str] | None = None
    order: Orders | None = None

    def __post_init__(self) -> None:
        if self.missing not in get_args(MissingRule):
            raise _not_among(self.missing, get_args(MissingRule), "missing rule")
        if self.criterion not in (None, *CRITERIA):
            raise _not_among(self.criterion, list(CRITERIA), "criterion")
        if self._epsilon >= 1:
            raise InputError(Option("epsilon"), f" must be at least 0 and below 1, not {self.epsilon}.")
        if len(relations := list(map(Option, self._relations))) > 1:
            raise InputError(relations[0], " and ", relations[1], " are two ways to compare rows; pass one of them.")
        for name in "lower", "order":
            if _items(getattr(self, name)) and not self.dominance:
                raise InputError(Option(name), " states a preference, which only ", Option("dominance"), " uses.")
        self._check_criterion()

    @property
    def has_decision(self) -> bool:
        return self._criterion.has_decision

    @property
    def names_a_relation(self) -> bool:
        """Whether the values' sizes or order will count."""
        return bool(self._relations)

    def chosen_for(self, data: Table | SetFamily) -> bool:
        """Whether the user chose a criterion or a relation. Missing cells that match anything are a relation."""
        wild = self.missing == "any" and isinstance(data, Table) and bool(data.incomplete.any())
        return self.criterion is not None or wild or self.names_a_relation

    def resolve(self, data: Table | SetFamily) -> Meaning:
        """Ranges are those of the rows that count under the missing rule."""
        relation = None
        if isinstance(data, SetFamily):
            for name in (*self._relations, *["epsilon"] * bool(self._epsilon)):
                raise InputError("A set family has no rows, so ", Option(name), " does not apply to it.")
            if not self._criterion.by_pairs:
                raise InputError(f"A set family has no rows, so the {self.criterion} criterion does not apply to it.")
        elif self._relations:
            (resolver,) = self._relations.values()
            relation = resolver(data.under(self.missing))
        return Meaning(self._criterion.name, self.missing, self._epsilon, relation)

    @property
    def _criterion(self) -> Criterion:
        return CRITERIA[self.criterion or Meaning.criterion]

    @property
    def _epsilon(self) -> Fraction:
        return Fraction(0) if self.epsilon is None else _amount(self.epsilon, "epsilon")

    @property
    def _relations(self) -> dict[str, Callable[[Table], Tolerance | Radius | Dominance]]:
        """Those that were asked for, each with the way to resolve it."""
        relations: dict[str, Callable[[Table], Tolerance | Radius | Dominance]] = {}
        if _items(self.tolerance):
            relations["tolerance"] = self._tolerance
        if self.radius is not None:
            _amount(self.radius, "radius")
            relations["radius"] = self._radius
        if not isinstance(self.dominance, bool | np.bool_ | None):
            raise InputError(Option("dominance"), f" is true or false, not {self.dominance!r}.")
        if self.dominance:
            relations["dominance"] = self._dominance
        return relations

    def _check_criterion(self) -> None:
        criterion = self._criterion
        if self.dominance and not criterion.directed:
            choices = " or ".join(name for name, other in CRITERIA.items() if other.directed)
            raise InputError(
                f"The {criterion.name} criterion is not defined under ", Option("dominance"), f"; choose {choices}."
            )
        loose = [*map(Option, self._relations), *[Option("missing", "any")] * (self.missing == "any")]
        if loose and criterion.needs_groups:
            raise InputError(
                f"The {criterion.name} criterion needs groups of identical rows, so it is not defined under ",
                loose[0],
                ".",
            )

    def _tolerance(self, table: Table) -> Tolerance:
        shares, amounts = set(), dict[int, Fraction]()
        for item in _items(self.tolerance):
            if not (isinstance(item, tuple) or "=" in str(item)):
                shares.add(_amount(item, "tolerance"))
                continue
            name, given = item if isinstance(item, tuple) else item.rsplit("=", 1)
            at, amount = _measured_column(table, name), _amount(given, "tolerance")
            if amounts.setdefault(at, amount) != amount:
                raise InputError(f"Column {quoted(table.names[at])} is given two tolerances.")
        if len(shares) > 1:
            raise InputError(Option("tolerance"), " takes one share for all columns; name a column for another.")
        for share in shares:
            if share >= 1:
                raise InputError(
                    "A tolerance with no column is a share of each range, so it must be below 1; for an amount, "
                    f"name the column, as in {(table.names or ['age'])[0]}={as_decimal(share)}."
                )
            binned = [name for name, domain in zip(table.names, table.domains, strict=True) if domain.cuts is not None]
            if binned and not any(domain.numeric for domain in table.domains):
                raise _both_binned(binned[0])
            ranges = _ranges(table, "tolerance")
            amounts = {at: share * extent for at, extent in ranges.items()} | amounts
        return Tolerance(tuple(map(amounts.get, range(len(table.names)))))

    def _radius(self, table: Table) -> Radius:
        ranges = _ranges(table, "radius")
        return Radius(_amount(self.radius, "radius"), tuple(ranges.get(at) or None for at in range(len(table.names))))

    def _dominance(self, table: Table) -> Dominance:
        if len(table.decision_names) != 1:
            raise InputError(Option("dominance"), " needs one decision, since several together have no order.")
        columns = [*table.names, *table.decision_names]
        lower = {_position(name, columns) for name in names.resolved(_items(_plain(self.lower)), columns)}
        stated: dict[int, list[Any]] = {}
        for item in _items(self.order):
            name, values = _named_values(item, columns)
            if stated.setdefault(_position(name, columns), values) != values:
                raise InputError(f"Column {quoted(name)} is given two orders.")
        domains, codes = (*table.domains, table.decision_domain), (*table.codes, table.decisions)
        *orders, decision = (
            _Column(*column).order(stated.get(at), at in lower)
            for at, column in enumerate(zip(columns, domains, codes, strict=True))
        )
        if decision is None:
            raise _unordered("The decision", _Column(columns[-1], domains[-1], codes[-1]))
        return Dominance(tuple(orders), decision)


def in_words(meaning: Meaning) -> str:
    """For the summary line."""
    words = [f"criterion {meaning.criterion} (keeps {criterion_of(meaning).keeps})"]
    if meaning.epsilon:
        words.append(f"epsilon {as_decimal(meaning.epsilon):g}")
    if isinstance(meaning.relation, Radius):
        words.append(f"radius {as_decimal(meaning.relation.radius):g}")
    elif meaning.relation:
        words.append(f"by {meaning.relation.name}")
    return ", ".join([*words, MISSING_WORDS[meaning.missing]])


def notes(meaning: Meaning, table: Table) -> list[str]:
    """How each column is compared, and which declared preferences went unused."""
    lines: list[str] = []
    by_words: dict[str, list[str]] = {}
    for name, words in meaning.columns(table).items():
        by_words.setdefault(words, []).append(name)
    if isinstance(meaning.relation, Dominance):
        lines += (f"{_sentence(words)}: {listed(columns, NOTED_COLUMNS)}." for words, columns in by_words.items())
        return lines
    if isinstance(meaning.relation, Tolerance):
        amounts = zip(table.names, meaning.relation.amounts, strict=True)
        each = [f"{shown(name)} {as_decimal(amount):g}" for name, amount in amounts if amount is not None]
        more = f" and {len(each) - NOTED_COLUMNS:,} more" * (len(each) > NOTED_COLUMNS)
        lines.append(f"Numbers are alike within these tolerances: {', '.join(each[:NOTED_COLUMNS])}{more}.")
    if BY_EQUALITY in by_words:
        lines.append(f"{_sentence(BY_EQUALITY)}: {listed(by_words[BY_EQUALITY], NOTED_COLUMNS)}.")
    domains = zip((*table.names, *table.decision_names), (*table.domains, table.decision_domain), strict=False)
    if declared := [name for name, domain in domains if domain.preference in ("gain", "cost") or domain.declared_order]:
        unused = f"The order declared for {listed(declared)} was not used; "
        lines.append(Message(unused, Option("dominance", True), " would use it."))
    return lines


@dataclass(frozen=True, eq=False)
class _Column:
    name: str
    domain: Domain
    cells: Integers

    @cached_property
    def texts(self) -> list[str]:
        """Of the values that occur."""
        return [self.domain.text(code) for code in np.unique(self.cells).tolist() if code != MISSING]

    def order(self, stated: list[Any] | None, lower: bool) -> Order | None:
        if stated is not None:
            return Order(lower, self._placed(stated))
        if self.domain.ordered and (lower or self.domain.preference != "none"):
            return Order(lower or self.domain.preference == "cost")
        if lower:
            raise _unordered("Column", self)
        return None

    def _placed(self, stated: list[Any]) -> tuple[str, ...]:
        """The stated values as the domain writes them, since 1 and 1.0 are one number."""
        values = [str(value).strip() for value in stated]
        if self.domain.numeric:
            texts = dict(zip(map(Decimal, self.domain.numbers), self.domain.texts, strict=True))
            values = [value if (number := _decimal(value)) is None else texts.get(number, value) for value in values]
        for value, count in Counter(values).items():
            if count > 1:
                raise InputError(f"The order of {quoted(self.name)} lists {quoted(value)} twice.")
        if strangers := sorted(set(self.texts).difference(values)):
            raise InputError(
                f"Column {quoted(self.name)} holds {listed(strangers)}, which ", Option("order"), " does not list."
            )
        return tuple(values)


def _unordered(what: str, column: _Column) -> InputError:
    return InputError(
        f"{what} {quoted(column.name)} has no order; pass ",
        Option("order", f"{column.name}=low,mid,high"),
        f" with its values ({listed(column.texts)}) from lowest to highest.",
    )


def _items(given: Any) -> list[Any]:
    """An option that may be repeated, as a list. A mapping, or a pandas Series, gives its pairs."""
    if hasattr(given, "items"):
        return list(given.items())
    given = _plain(given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [] if given is None else [given]
    if isinstance(given, Iterator):
        raise InputError("An option that takes several values needs a list of them, not an iterator.")
    return [item for each in given for item in _items(each)]


def _plain(given: Any) -> Any:
    """An array or a Series as its plain values."""
    return given.tolist() if hasattr(given, "tolist") else given


def _named_values(item: Any, columns: Sequence[str]) -> tuple[str, list[Any]]:
    """One order, from a mapping's pair or from `name=low,mid,high`. Names and values may hold `=` themselves."""
    name, values = item if isinstance(item, tuple) else str(item).partition("=")[::2]
    if isinstance(item, str):
        name = max((column for column in columns if item.startswith(f"{column}=")), key=len, default=name)
        values = item[len(name) + 1 :]
    if isinstance(values, str):
        values = names.split(values)
    if isinstance(values, set | frozenset) or not isinstance(values, Iterable) or not (values := list(values)):
        example = Option("order", f"{name}=low,mid,high")
        raise InputError("An order lists a column's values from lowest to highest, as in ", example, ".")
    return str(name), values


def _position(name: Any, columns: Sequence[str]) -> int:
    for text in str(name), str(name).strip():
        if text in columns:
            return columns.index(text)
    raise names.unknown(str(name), columns)


def _measured_column(table: Table, name: Any) -> int:
    if str(name).strip() in table.decision_names:
        raise InputError(f"The decision {quoted(str(name))} is compared for equality and takes no tolerance.")
    at = _position(name, table.names)
    if table.domains[at].cuts is not None:
        raise _both_binned(table.names[at])
    if not table.domains[at].numeric:
        raise InputError(f"Column {quoted(table.names[at])} does not hold numbers, so it cannot have a tolerance.")
    _range(table, at)  # which refuses an infinite number
    return at


def _both_binned(name: str) -> InputError:
    return InputError(
        f"Column {quoted(name)} is both binned and given a tolerance; "
        "bin only some columns, and give the others the tolerance."
    )


def _ranges(table: Table, option: str) -> dict[int, Fraction]:
    """Of each numeric attribute."""
    ranges = {at: _range(table, at) for at, domain in enumerate(table.domains) if domain.numeric}
    if not ranges:
        binned = " once they are binned" * any(domain.cuts is not None for domain in table.domains)
        raise InputError(Option(option), f" compares numbers, and no attribute holds any{binned}.")
    return ranges


def _range(table: Table, attribute: int) -> Fraction:
    cells, domain = table.codes[attribute], table.domains[attribute]
    highest = int(cells.max(initial=MISSING))
    if highest == MISSING:
        return Fraction(0)
    ends = domain.number(int(cells.min(where=cells != MISSING, initial=highest))), domain.number(highest)
    for number in ends:
        if not _measurable(number):
            raise InputError(
                f"Column {quoted(table.names[attribute])} holds {number}, from which no distance can be measured; "
                "if it means missing, pass ",
                Option("na"),
                ".",
            )
    return Fraction(ends[1]) - Fraction(ends[0])


def _amount(given: Any, option: str) -> Fraction:
    """A decimal that is not negative, exactly as it is written: the float 0.1 is a tenth."""
    number = as_decimal(given) if isinstance(given, Fraction) else _decimal(str(given))
    if number is None or not _measurable(number) or number < 0:
        limits = "at least 0 and below 1" if option == "epsilon" else "zero or more"
        raise InputError(Option(option), f" takes a number such as 0.05, {limits}, not {quoted(str(given))}.")
    return Fraction(number)


def _decimal(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return None if number.is_nan() else number


def _measurable(number: Decimal) -> bool:
    return number.is_finite() and abs(number.adjusted()) <= FARTHEST_EXPONENT


def _not_among(choice: Any, choices: Sequence[str], kind: str) -> InputError:
    return InputError(f"There is no {kind} {quoted(str(choice))}; choose from {', '.join(choices)}.")


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:]
