"""Numbers and dates in the ways people write them.

Some spellings can be read under two conventions: 1,234 and 01/02/2024. So each spelling gets its
readings, one for each convention that allows it. A spelling with a single reading proves its convention
for the column. Without proof the user is asked, but only if the answer changes which cells are equal.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import islice

from satreduct.errors import Message, Option

# What both `float` and `Decimal` read. A longer exponent is more likely part of an identifier.
FINITE_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
PLAIN_NUMBER = re.compile(FINITE_NUMBER.pattern + "|[+-]?[iI]nf(?:inity)?")
_POINT_OR_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,'\u2019 \u2009])(?:[0-9]{2,3}\1)*[0-9]{3}(?![0-9])")
_UNITS = "$€£¥₹%"
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789+-.,"}
_TO_ASCII = _FULL_WIDTH | {ord("\N{MINUS SIGN}"): "-"}
_NUMBER_SIGNS = re.compile(r"[-+0-9.,'\u2019 \u2009eE]+|[+-]?[iI]nf(?:inity)?")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:letters]: at for at, name in enumerate(_MONTHS.split(), 1) for letters in (3, 4, 9)}
_DATE = re.compile(
    r"(\d{1,4}|[a-z]{3,9}\.?)([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:\2|[,.]) ?(\d{1,4})"
    r"(?:(?:T|,? )(\d{1,2})(:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?) ?(?:([ap])m|(Z|[+-]\d\d:?\d\d))?)?",
    re.ASCII | re.IGNORECASE,
)


class Doubt(Exception):
    """Spellings that cannot be taken as they stand. Whoever knows their column and lines makes the message."""

    def __init__(self, spellings: Sequence[str], explanation: str) -> None:
        self.spellings, self.explanation = spellings, explanation


def number_readings(text: str) -> dict[str, str]:
    """For each decimal mark under which the text is a number, its plain spelling."""
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if not _NUMBER_SIGNS.fullmatch(text):
        return {}
    grouped = _GROUPED.match(text)
    readings = {}
    for mark, other in (".,", ",."):
        whole, rest = "", text
        if grouped and grouped[1] != mark:
            whole, rest = grouped[0].replace(grouped[1], ""), text[grouped.end() :]
        if other not in rest and PLAIN_NUMBER.fullmatch(plain := whole + rest.replace(mark, ".")):
            readings[mark] = plain
    return readings


def date_readings(text: str) -> dict[str, datetime]:
    """For each order of day and month under which the text is a date, that date."""
    if not (match := _DATE.fullmatch(text)):
        return {}
    first, separator, second, year, hour, minutes, half, zone = match.groups()
    first, second = first.lower().rstrip("."), second.lower()
    orders = {"dmy": (first, second), "mdy": (second, first)}
    if len(first) == 4 and first.isdigit():
        year, orders = first, dict.fromkeys(orders, (year, second))
    elif first.isalpha() or second.isalpha():
        orders = dict.fromkeys(orders, orders["mdy" if first.isalpha() else "dmy"])
    elif separator == " " or (separator != "/" and len(year) < 4):
        return {}  # 1.2.10 is as likely a version
    elif separator == ".":
        orders["mdy"] = orders["dmy"]
    if len(year) == 2:
        year = ("20" if year < "69" else "19") + year
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour or 0)
    readings = {}
    for order, (day, month) in orders.items():
        with suppress(ValueError):
            date = f"{year}-{_MONTH_NUMBERS.get(month, month):0>2}-{day:0>2}"
            readings[order] = datetime.fromisoformat(f"{date}T{hours:02}{minutes or ':00'}{zone or ''}")
    return readings


def proven[Value: Hashable](readings: Iterable[dict[str, Value]]) -> str | None:
    """The convention that some spelling needs, unless another spelling needs the other one."""
    needed = {convention for reading in readings if len(reading) == 1 for convention in reading}
    return needed.pop() if len(needed) == 1 else None


def _under[Value: Hashable](convention: str, readings: Iterable[dict[str, Value]]) -> list[Value | None]:
    """Each spelling read under the convention, or else in the only way that it can be."""
    return [reading.get(convention, next(iter(reading.values()))) if reading else None for reading in readings]


def _doubtful[Value: Hashable](texts: Sequence[str], readings: Sequence[dict[str, Value]]) -> list[str]:
    """The first text with two different readings, if there is one."""
    both = (text for text, reading in zip(texts, readings, strict=True) if reading and len(set(reading.values())) > 1)
    return list(islice(both, 1))


def _equalities(texts: Sequence[str], values: Iterable[Hashable]) -> list[int]:
    """For each spelling, the first one of the same value."""
    firsts: dict[Hashable, int] = {}
    return [firsts.setdefault(texts[at] if value is None else value, at) for at, value in enumerate(values)]


def shared_unit(texts: Sequence[str]) -> tuple[str, str]:
    """The currency or percent sign that stands before, or after, every one of the texts."""
    for unit in _UNITS:
        if texts and all(text.removeprefix("-").startswith(unit) for text in texts):
            return unit, ""
        if texts and all(text.endswith(unit) for text in texts):
            return "", unit
    return "", ""


def read_numbers(
    texts: Sequence[str], mark: str | None, table_mark: Callable[[], str | None], ordered: bool
) -> Sequence[str | None]:
    """The plain spelling of each text that is a number. `ordered` says that their sizes matter too."""
    all_plain = all(map(PLAIN_NUMBER.fullmatch, texts))
    if all_plain and mark != ",":
        dotted = [text for text in texts if "." in text]
        if mark or not dotted or not all(map(_POINT_OR_THOUSANDS.fullmatch, dotted)):
            return texts
    unit = "".join(shared_unit(texts))
    bare = [text.replace(unit, "", 1).strip() for text in texts] if unit else texts
    readings = list(map(number_readings, bare))
    if mark:
        return [reading.get(mark) for reading in readings]
    if not (doubtful := _doubtful(texts, readings)):
        return _under(".", readings)
    if mark := proven(readings) or table_mark():
        return _under(mark, readings)
    point, comma = (_equalities(texts, (plain and Decimal(plain) for plain in _under(m, readings))) for m in ".,")
    if all_plain:  # 1.000 is one, unless 1000 stands beside it
        matters = any(point[at] != point[first] for at, first in enumerate(comma))
    else:
        matters = point != comma or (ordered and all(readings))
    if matters:
        choice = Message(Option("decimal", "."), " or ", Option("decimal", ","))
        raise Doubt(doubtful, Message("whose mark may be decimal or for thousands; pass ", choice))
    return _under(".", readings)


def read_dates(texts: Sequence[str], order: str | None) -> list[datetime | None]:
    readings = list(map(date_readings, texts))
    if order := order or proven(readings):
        return _under(order, readings)
    doubtful, dates = _doubtful(texts, readings), _under("dmy", readings)
    if doubtful and _equalities(texts, dates) != _equalities(texts, _under("mdy", readings)):
        choice = Message(Option("dates", "dmy"), " or ", Option("dates", "mdy"))
        raise Doubt(doubtful, Message("whose day may come first or second; pass ", choice))
    return dates
