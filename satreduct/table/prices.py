"""A price list: the name of an attribute and its cost in each row."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from satreduct.base.names import listed, quoted, unknown
from satreduct.errors import InputError, Option
from satreduct.table.formats.dialect import BLANKS
from satreduct.table.formats.listings import Listing, about, read_listings
from satreduct.table.grid import Row
from satreduct.table.notation import number_readings, proven
from satreduct.table.source import FilePath

_CURRENCY = re.compile("[$€£¥₹]|USD|EUR|GBP|CHF|PLN|CNY|JPY|INR")
_COST_NAME = re.compile(r"(?:cost|price)s?\b.*", re.IGNORECASE)


class _Price(NamedTuple):
    line: int
    text: str
    readings: dict[str, str]  # for each decimal mark that it may have


def read_costs(
    path: FilePath, attributes: Sequence[str], aside: Collection[str] = (), default_cost: object = None
) -> dict[str, str]:
    """The costs that the file gives of `attributes`: of all, unless there is a default for the caller to fill in.

    The list may also price the columns that were set `aside`.
    """
    known = dict.fromkeys([*attributes, *aside])
    with about("costs"):
        costs = _numbers(
            _prices(_best_reading(read_listings(path), known), known, may_be_blank=default_cost is not None)
        )
    if default_cost is None and (unpriced := [name for name in attributes if name not in costs]):
        advice = "; add each to the list, or pass "
        raise InputError(f"No cost is given for {listed(unpriced)}{advice}", Option("default_cost"), ".")
    return {name: costs[name] for name in attributes if name in costs}


def _readings(cell: str) -> dict[str, str]:
    return number_readings(_CURRENCY.sub("", cell, count=1).strip())


def _best_reading(listings: Sequence[Listing], known: Collection[str]) -> list[Row]:
    """The rows under the delimiter that prices the most attributes, or of the one sheet that prices any."""

    def fit(listing: Listing) -> tuple[int, int, int]:
        rows = [cells for _, cells in _regrouped(listing, listing.sample)]
        priced = [cells for cells in rows if len(cells) > 1 and any(map(_readings, cells))]
        # A header that names several attributes is that of the table itself.
        named = [sum(sum(cell in known for cell in cells) == 1 for cells in each) for each in (priced, rows)]
        return named[0], named[1], len(priced)

    sheets = [each for each in listings if each.sheet is not None and fit(each)[0] and not _is_table(each, known)]
    if len(sheets) > 1:
        raise InputError(f"The sheets {listed([str(each.sheet) for each in sheets])} all price attributes; keep one.")
    best = max(sheets or listings, key=fit, default=Listing([], list))
    return _regrouped(best, best.rows())


def _is_table(listing: Listing, known: Collection[str]) -> bool:
    return any(sum(cell in known for cell in cells) > 1 for _, cells in listing.sample)


def _regrouped(listing: Listing, rows: Iterable[Row]) -> list[Row]:
    """Where blanks part the cells, a name may be several words, and a cost is one and its currency."""
    if listing.delimiter != BLANKS:
        return list(rows)
    regrouped: list[Row] = []
    for line, words in rows:
        cut = -2 if len(words) > 2 and any(map(_CURRENCY.fullmatch, words[-2:])) else -1
        regrouped.append((line, [" ".join(words[:cut]), " ".join(words[cut:])] if len(words) > 1 else words))
    return regrouped


def _is_header(cells: Sequence[str], known: Collection[str]) -> bool:
    """Its first word may be an attribute too, as in "test, cost"."""
    return any(cell not in known and _COST_NAME.fullmatch(cell) for cell in cells) and not any(map(_readings, cells))


def _prices(rows: Sequence[Row], known: Collection[str], may_be_blank: bool) -> dict[str, _Price]:
    columns = Counter(at for _, cells in rows for at, cell in enumerate(cells) if cell in known)
    at = min(columns, key=lambda column: (-columns[column], column), default=0)
    width = max((len(cells) for _, cells in rows), default=0) + 1
    rows = [(line, [*cells, *[""] * (width - len(cells))]) for line, cells in rows]
    entries = (number for number, (_, cells) in enumerate(rows) if cells[at] in known and not _is_header(cells, known))
    start = next(entries, len(rows))
    while start and rows[start - 1][1][at] and _readings(rows[start - 1][1][at + 1]):  # a misspelt name is no title
        start -= 1
    if start == len(rows):
        raise InputError("No line has the name of an attribute and then its cost.")
    header = rows[start - 1][1] if start and any(rows[start - 1][1][at:]) else ()
    named = [column for column, name in enumerate(header) if column != at and _COST_NAME.fullmatch(name)]
    column = named[0] if len(named) == 1 else at + 1
    explained = {*range(at + 1), column, *(number for number, name in enumerate(header) if name and len(named) == 1)}
    prices: dict[str, _Price] = {}
    currencies: set[str] = set()
    for line, cells in rows[start:]:
        name, cost = cells[at], cells[column]
        remarks = [cell for number, cell in enumerate(cells) if number not in explained]
        # A second number could be the cost as well, or its decimals.
        doubtful = any(cell[:1].isdigit() or _readings(cell) for cell in remarks)
        if may_be_blank and name in known and not cost and not doubtful:
            continue
        if doubtful or not _readings(cost):
            raise InputError(f"Line {line}, {quoted(', '.join(filter(None, cells)))}, is not a name and one number.")
        if name not in known:
            raise InputError(f"Line {line}: ", unknown(name, list(known)).message)
        if name in prices:
            raise InputError(f"Line {line} names {quoted(name)} a second time.")
        prices[name] = _Price(line, cost, _readings(cost))
        currencies.update(_CURRENCY.findall(cost), filter(_CURRENCY.fullmatch, cells[at + 1 :]))
    if len(currencies) > 1:
        raise InputError(f"The list mixes {' and '.join(sorted(currencies))}; write it in one currency.")
    return prices


def _numbers(prices: dict[str, _Price]) -> dict[str, str]:
    """The plain spelling of each cost. A mark before three digits may be decimal or for thousands."""
    commas = any("," in price.text for price in prices.values())
    mark = proven(price.readings for price in prices.values()) if commas else "."
    for line, text, readings in prices.values():
        doubtful = len(set(map(Decimal, readings.values()))) > 1
        if doubtful and (mark is None or (mark == "," and "." in text)):
            raise InputError(f"Line {line}: {quoted(text)} has two readings; write it with no mark for thousands.")
    return {name: price.readings.get(mark or ".") or min(price.readings.values()) for name, price in prices.items()}
