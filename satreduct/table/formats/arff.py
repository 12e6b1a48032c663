"""Weka's ARFF, dense or sparse, and KEEL, which adds ranges, `@inputs` and `@outputs` to it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.formats.body import ragged, read_declared
from satreduct.table.formats.dialect import BLANKS_OR_COMMAS, Dialect
from satreduct.table.grid import MISSING_MARKS, Column, Grid, Heading, Role, numbered, numbering
from satreduct.table.source import Text

_DIALECT = Dialect(",", "'\"", backslashes=True, literal=True)
_NAMES = replace(_DIALECT, literal=False)
_QUOTED = r"""'(?>[^'\\\n]|\\.)*+'|"(?>[^"\\\n]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"(?>(?<![^\s,{{])(?:{_QUOTED})|[^%\n]|(?<=[^\s,'\"}}])%)*+".encode())
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]++)\s*+(?:\{{(.*)\}}|([a-zA-Z]+).*)")
_SPARSE_ROW = re.compile(rb"\n[ \t]*\{")
_ENTRY = rf"\s*+([0-9]{{1,9}})\s++((?:{_QUOTED})\s*+|[^,'\"}}][^,}}]*+)"


def read_arff(text: Text) -> Grid:
    headings: list[Heading] = []
    listed: dict[str, list[str]] = {}
    for line, rest in _without_comments(text).lines():
        keyword, argument = [*line.split(None, 1), "", ""][:2]
        keyword, number = keyword.lower(), rest.line - 1
        if keyword == "@data":
            break
        if keyword == "@attribute":
            headings.append(_heading(argument, number))
            limits.COLUMNS.check(len(headings))
        elif keyword in ("@input", "@inputs", "@output", "@outputs"):
            listed[keyword.rstrip("s")] = _names(argument, number, headings)
        elif keyword not in ("", "@relation"):
            raise InputError(f"Line {number} starts with {quoted(keyword[:30])} where @attribute or @data should be.")
    else:
        raise InputError("The file has no @data line.")
    if listed:
        headings = _with_roles(headings, listed.get("@input"), listed.get("@output"))
    sparse = headings and rest.data.find(b"{", rest.start) >= 0 and _SPARSE_ROW.search(rest.data, rest.start - 1)
    grid = _read_sparse(rest, headings) if sparse else read_declared(rest, _DIALECT, headings)
    columns = [
        _without_quotes(column) if heading.kind == "numeric" else column
        for heading, column in zip(headings, grid.columns, strict=False)
    ]
    return replace(grid, columns=columns, marks=(*MISSING_MARKS, "<null>")).noting(format="keel" if listed else "arff")


def _without_quotes(numbers: Column) -> Column:
    """Blanks within quotes count in a label, but not in a number."""
    return numbers.respelled(lambda text: text.strip("' ")) if "'" in "".join(numbers.spellings) else numbers


def _without_comments(text: Text) -> Text:
    """A comment starts with % outside quotes, unless that continues a word."""

    def kept(tail: re.Match[bytes]) -> bytes:
        before = _BEFORE_COMMENT.match(text.data, text.data.rfind(b"\n", 0, tail.start()) + 1)
        return text.data[tail.start() : before.end()] if before else b""

    if b"%" not in text.data:
        return text
    return Text(re.sub(rb"%[^\n]*", kept, text.data)).skip(text.line - 1)


def _heading(declaration: str, line: int) -> Heading:
    if not (match := _ATTRIBUTE.fullmatch(declaration)):
        raise InputError(f"Line {line} should give an attribute's name and then its type.")
    name, values, kind = _NAMES.spell(match[1].encode()), match[2], (match[3] or "").lower()
    if values is not None:
        dialect = _DIALECT if "," in values else replace(_DIALECT, delimiter=BLANKS_OR_COMMAS)
        domain = dialect.split(values, line)
        # A lone value may hold blanks, and blanks alone may part several.
        return Heading(name, "nominal", domain=(*domain, *([] if "," in values else [values.strip()])))
    if kind in ("numeric", "real", "integer"):
        return Heading(name, "numeric")
    if kind in ("string", "date"):
        return Heading(name, "nominal" if kind == "string" else "undeclared")
    raise InputError(f"Line {line} has the type {quoted(kind)}; only numeric, nominal, string and date can be read.")


def _names(argument: str, line: int, headings: Sequence[Heading]) -> list[str]:
    names, known = list(filter(None, _NAMES.split(argument, line))), {heading.name for heading in headings}
    if strangers := [name for name in names if name not in known]:
        raise InputError(f"Line {line} names {quoted(strangers[0])}, which is not a declared attribute.")
    return names


def _with_roles(headings: list[Heading], inputs: list[str] | None, outputs: list[str] | None) -> list[Heading]:
    """Either of KEEL's lists, if absent, is whatever the other leaves."""
    roles: dict[str, Role] = dict.fromkeys(inputs or (), "condition")
    roles.update(dict.fromkeys(outputs or (), "decision"))
    unlisted: Role = "condition" if inputs is None else "decision" if outputs is None else "ignored"
    return [replace(heading, role=roles.get(heading.name, unlisted)) for heading in headings]


def _read_sparse(text: Text, headings: Sequence[Heading]) -> Grid:
    """Rows such as {1 x, 4 y}. What a row leaves out is 0, or the first declared value."""
    whole_row, entries = re.compile(rf"\{{(?:{_ENTRY}(?>,{_ENTRY})*+)?\s*\}}"), re.compile(_ENTRY)
    lines, sizes, numbers = [], [], numbering()
    positions: list[int] = []
    cells: list[str] = []
    for line, rest in text.lines():
        if not line:
            continue
        lines.append(number := rest.line - 1)
        if not line.startswith("{"):
            dense = [cell.decode() for each in _DIALECT.records(Text(line.encode(), 0, number)) for cell in each.cells]
            if len(dense) != len(headings):
                raise ragged(number, len(dense), len(headings))
            row = dict(enumerate(dense))
        else:
            pairs = entries.findall(line) if (well_formed := whole_row.fullmatch(line)) else []
            row = {int(position): cell for position, cell in pairs}
            if not well_formed or len(row) < len(pairs) or max(row, default=0) >= len(headings):
                raise InputError(
                    f"Line {number} should be {{index value, ...}} with distinct indices below {len(headings)}."
                )
        positions += row
        cells += row.values()
        sizes.append(len(row))
    limits.check_shape(len(lines), len(headings))
    given = numbered(cells, numbers).astype(np.int64) + 1
    spellings = ["", *(_DIALECT.spell(cell.encode()) for cell in numbers)]
    matrix = np.zeros((len(headings), len(lines)), np.min_scalar_type(len(spellings)))
    matrix[np.array(positions, np.int64), np.repeat(np.arange(len(lines)), sizes)] = given
    columns = []
    for heading, indices in zip(headings, matrix, strict=True):
        spellings[0] = heading.domain[0] if heading.domain else "0"
        columns.append(Column.using(spellings, indices))
    return Grid(columns, np.array(lines), headings)
