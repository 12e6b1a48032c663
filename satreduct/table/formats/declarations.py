"""Header rows that declare types and roles, in text or in a sheet.

Orange has three rows of names, types and flags, or one of names such as `cD#name`. ROSETTA has names and types.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import zip_longest

from satreduct.base.names import listed
from satreduct.table.formats.layout import extent, is_counts
from satreduct.table.grid import MISSING_MARKS, Grid, Heading, Kind, Role, Row
from satreduct.table.notation import FINITE_NUMBER
from satreduct.table.options import ReadOptions

_DISCRETE, _CONTINUOUS, _STRING = {"d", "discrete"}, {"c", "continuous"}, {"s", "string", "text"}
_TYPES = _DISCRETE | _CONTINUOUS | _STRING | {"t", "time", "basket", ""}
_CLASS, _ASIDE = {"c", "class"}, {"m", "meta", "i", "ignore", "w", "weight"}
_WORDS = (_TYPES | _CLASS | _ASIDE) - {""}
_ORANGE_MARKS = (*MISSING_MARKS, "~", "NA", "nan", ".")
_PREFIXED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#([^\s_].*)", re.DOTALL)
_ROSETTA_TYPE = re.compile(r"string|integer|float(?:\(([0-9]{1,3})\))?", re.IGNORECASE)


@dataclass(frozen=True)
class Declaration:
    form: str
    note: str
    line: int  # its last one
    headings: Sequence[Heading]
    marks: Sequence[str]
    padded: bool = False  # a row may end early, and then lacks its last cells
    comments: str = ""  # the signs that start a comment among the rows
    decimals: Mapping[int, int] = field(default_factory=dict)  # how many the numbers keep, by column

    def above(self, body: Grid) -> Grid:
        """The table whose rows are `body`."""
        headings = [*self.headings, *(Heading.in_header("", at + 1) for at in range(len(body.columns)))]
        grid = with_decimals(replace(body, headings=headings, marks=self.marks), self.decimals, ROUND_HALF_UP)
        used = [at for at, column in enumerate(grid.columns) if not headings[at].unnamed or any(column.spellings)]
        grid = replace(grid, columns=[grid.columns[at] for at in used], headings=[headings[at] for at in used])
        return grid.noting(self.note, format=self.form)


def find_declaration(
    rows: Sequence[Row], titles: int, options: ReadOptions, tabbed: bool, suffix: str = ""
) -> Declaration | None:
    """What the first rows declare, if anything. An empty row of types or flags is not among them."""
    if options.header is False:
        return None
    return _orange_rows(rows[titles:], tabbed, suffix) or _rosetta(rows, titles) or _orange_names(rows[titles], suffix)


def with_decimals(grid: Grid, decimals: Mapping[int, int], rounding: str) -> Grid:
    """The table with no more decimals in each column than it declares, since its own tool sees no more."""
    columns, changed = list(grid.columns), []
    for at, places in decimals.items() if columns else ():
        excess = re.compile(rf"\.[0-9]{{{places}}}0*[1-9]|[eE]-")
        step, exact = Decimal(1).scaleb(-places), Context(prec=20_000, rounding=rounding)
        long = [text for text in filter(excess.search, columns[at].spellings) if FINITE_NUMBER.fullmatch(text)]
        if short := {text: format(exact.quantize(Decimal(text), step), "f") for text in long}:
            columns[at] = replace(columns[at], spellings=[short.get(text, text) for text in columns[at].spellings])
            changed.append(grid.headings[at].name)
    notes = [f"Kept only the decimals that the file declares in {listed(changed, 5)}."] if changed else []
    return replace(grid, columns=columns).noting(*notes)


def _rosetta(rows: Sequence[Row], titles: int) -> Declaration | None:
    top = [(line, cells[: extent(cells)]) for line, cells in rows[titles:] if not cells[0].startswith("%")][:3]
    if len(top) == 3 and is_counts(top[0][1], len(top[1][1])):
        del top[0]
    if len(top) < 2:
        return None
    (_, names), (line, types) = top[:2]
    found = [match for match in map(_ROSETTA_TYPE.fullmatch, types) if match]
    if not len(found) == len(types) == len(names):
        return None
    headings = [
        replace(Heading.in_header(name, number), kind="nominal" if declared.lower() == "string" else "numeric")
        for number, (name, declared) in enumerate(zip(names, types, strict=True), 1)
    ]
    decimals = {at: int(match[1]) for at, match in enumerate(found) if match[1]}
    note = f"Line {line} gives ROSETTA's types."
    return Declaration("rosetta", note, line, headings, (*MISSING_MARKS, "Undefined"), comments="%", decimals=decimals)


def _orange_rows(rows: Sequence[Row], tabbed: bool, suffix: str) -> Declaration | None:
    (line, names), *below = rows[:3]
    types: Sequence[str] = ()
    flags: Sequence[str] = ()
    if below and _are_types(below[0][1]):
        line, types = below.pop(0)
    if below and _are_flags(below[0][1], extent(names)):
        line, flags = below.pop(0)
    if not ((types and flags) or (len(rows) > 2 and rows[2][0] >= rows[0][0] + 3)):
        return None
    # Letters alone could be data, so they need tabs and either both rows or Orange's extension.
    words = _WORDS.intersection([*types, *flags])
    lettered = words and tabbed and ((types and flags) or suffix == ".tab")
    if not (lettered or any(len(word) > 1 for word in words) or (below and _lists_values(types, below[0][1]))):
        return None
    columns = list(zip_longest(names, types, flags, fillvalue=""))[: extent(names)]
    headings = [_orange_heading(number, *column) for number, column in enumerate(columns, 1)]
    note = "The first three lines are Orange's names, types and flags."
    return Declaration("orange", note, line, headings, _ORANGE_MARKS, padded=True)


def _orange_names(row: Row, suffix: str) -> Declaration | None:
    line, names = row[0], row[1][: extent(row[1])]
    found = list(map(_PREFIXED.fullmatch, names))
    # A capital alone, as in C#dev, may be part of a name.
    if not (all(found) or any(match and (suffix == ".tab" or not match[1].isupper()) for match in found)):
        return None
    headings = []
    for number, (match, cell) in enumerate(zip(found, names, strict=True), 1):
        prefix, name = match.groups() if match else ("", cell)
        headings.append(_orange_heading(number, name, prefix.strip("cmiw").lower(), prefix.strip("CDST")))
    note = "The letters before # in the names are Orange's flags and types."
    return Declaration("orange", note, line, headings, _ORANGE_MARKS, padded=True)


def _are_types(cells: Sequence[str]) -> bool:
    """A cell with blanks in it lists the values of a discrete column."""
    return all(cell in _TYPES or " " in cell for cell in cells)


def _lists_values(types: Sequence[str], row: Sequence[str]) -> bool:
    """Whether some of the types are lists, and those hold the cells of the row."""
    lists = [(_split(declared), cell) for declared, cell in zip(types, row, strict=False) if " " in declared]
    return any(cell in values for values, cell in lists) and all(
        cell in (*values, *_ORANGE_MARKS) for values, cell in lists
    )


def _are_flags(cells: Sequence[str], width: int) -> bool:
    """The flags of a plain feature are empty."""
    return all(_flags(cell) <= _CLASS | _ASIDE for cell in cells) and sum(bool(_flags(cell)) for cell in cells) < width


def _split(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell)]


def _flags(cell: str) -> set[str]:
    return {word for word in _split(cell) if "=" not in word}


def _orange_heading(number: int, name: str, declared: str, flagged: str) -> Heading:
    flags, domain = _flags(flagged), tuple(_split(declared)) if " " in declared else ()
    kind: Kind = "numeric" if declared in _CONTINUOUS else "undeclared"
    if declared in _DISCRETE or domain:
        kind = "nominal"
    role: Role = "ignored" if flags & _ASIDE or declared in _STRING else "condition"
    return replace(
        Heading.in_header(name, number), kind=kind, role="decision" if flags & _CLASS else role, domain=domain
    )
