"""Reads a price list: a name and a number on each line of a text file, or in each row of a workbook's sheet."""

import logging
import re
from collections.abc import Collection, Sequence

from satreduct.base import names
from satreduct.errors import InputError
from satreduct.table.formats import WORKBOOK_MAGIC
from satreduct.table.grid import tidy
from satreduct.table.source import FilePath, as_utf8, read_bytes

_CURRENCY = "(?:[$€£¥₹]|USD|EUR|GBP|CHF|PLN|CNY|JPY|INR)"
# Remarks may follow in cells of their own, but no second number, which could be the cost as well.
_ENTRY = rf"""(?P<name>.+?) \s* (?:%s) (?P<before>{_CURRENCY}?) [ ]? (?P<cost>%s) [ ]? (?P<after>{_CURRENCY}?) "?
    (?: [ ]* [,;\t] [ ]* (?: "? (?!{_CURRENCY}[ ]?\d) [^\W\d] (?: [^,;\t] | ,[ ] )* )? )*+"""
_POINT = re.compile(_ENTRY % (r'[,;:=|\s] \s* "?', r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"), re.VERBOSE)
# A decimal comma is taken only where a comma is not the separator.
_COMMA = re.compile(_ENTRY % (r'[;:=|\s] \s* "? | ,\s*"', r"\d+,\d+"), re.VERBOSE)


def read_costs(path: FilePath, attributes: Sequence[str], aside: Collection[str] = ()) -> dict[str, str]:
    """The costs of `attributes`. The list may also price the columns that were set `aside`."""
    known, data = dict.fromkeys([*attributes, *aside]), read_bytes(path)
    lines = _sheet(data, known) if data.startswith(WORKBOOK_MAGIC) else as_utf8(data)[0].decode().splitlines()
    costs = _costs(list(map(tidy, lines)), known)
    if unpriced := [name for name in attributes if name not in costs]:
        logging.getLogger("satreduct").warning(f"No cost is given for {names.listed(unpriced)}, so each costs 1.")
    return {name: costs[name] for name in attributes if name in costs}


def _sheet(data: bytes, known: Collection[str]) -> list[str]:
    """The lines of the one sheet that prices an attribute, so that the table's own workbook will do."""
    from satreduct.table.formats.workbook import sheets_as_text

    priced = {
        sheet: lines
        for sheet, lines in sheets_as_text(data)
        if any(line.partition("\t")[0] in known and _entry(line, known) for line in lines)
    }
    if len(priced) != 1:
        found = f"the sheets {names.listed(list(priced))} do" if priced else "none does"
        raise InputError(f"One sheet of the costs must have an attribute and then its cost in each row, but {found}.")
    return priced.popitem()[1]


def _costs(lines: Sequence[str], known: Collection[str]) -> dict[str, str]:
    costs: dict[str, str] = {}
    currencies = set()
    for number, line in enumerate(lines, 1):
        where = f"Line {number} of the costs"
        name, match = _entry(line, known) or (_unquoted(re.split(r"[,;:=|\t]", line)[0].strip(), known), None)
        if match is None:
            if line.strip(",; \t") and (costs or name in known):
                raise InputError(f"{where}, {names.quoted(line)}, is not a name and one number.")
        elif name not in known:
            if costs or not _is_dated_title(line, lines[number:], known):
                raise InputError(f"{where}: {names.unknown(name, list(known))}")
        elif name in costs:
            raise InputError(f"{where} names {names.quoted(name)} a second time.")
        elif re.fullmatch(r"[1-9]\d{0,2},\d{3}", match["cost"]):
            raise InputError(f"{where}: {match['cost']} has two readings; write it without the comma.")
        else:
            costs[name] = match["cost"]
            currencies |= {match["before"], match["after"]} - {""}
    if not costs:
        raise InputError("The costs file has no line with a name and one number.")
    if len(currencies) > 1:
        raise InputError(f"The costs mix {' and '.join(sorted(currencies))}; write them all in one currency.")
    if any("," in cost for cost in costs.values()) and any("." in cost for cost in costs.values()):
        raise InputError("The costs mix commas and points, so one may mark thousands; write them all one way.")
    return {name: cost.replace(",", ".") for name, cost in costs.items()}


def _entry(line: str, known: Collection[str]) -> tuple[str, re.Match[str]] | None:
    """The reading that names an attribute, or else any."""
    matches = filter(None, (pattern.fullmatch(line) for pattern in (_COMMA, _POINT)))
    entries = [(_unquoted(match["name"], known), match) for match in matches]
    return max(entries, key=lambda entry: entry[0] in known, default=None)


def _is_dated_title(line: str, below: Sequence[str], known: Collection[str]) -> bool:
    """The header below "Prices 2026" tells it from a misspelt name with its cost."""
    following = next((each for each in below if each.strip(",;")), "")
    return bool(re.search(r" 20\d\d[,;]*$", line) and following) and not _entry(following, known)


def _unquoted(cell: str, known: Collection[str]) -> str:
    quoted = cell not in known and len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
