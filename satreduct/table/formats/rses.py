"""The formats of the Warsaw rough-set tools: RSES `.tab`, and Rseslib's header with its data."""

from dataclasses import replace
from decimal import ROUND_DOWN

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table.formats.body import read_declared
from satreduct.table.formats.declarations import with_decimals
from satreduct.table.formats.dialect import BLANKS_OR_COMMAS, Dialect
from satreduct.table.grid import MISSING_MARKS, Grid, Heading, Role, tidy
from satreduct.table.source import Text

_DIALECT = Dialect(BLANKS_OR_COMMAS, "\"'")
_TRAITS = ("conditional", "decision", "text", "skip", "numeric", "nominal")


def read_rses(text: Text) -> Grid:
    headings: list[Heading] = []
    decimals: dict[int, int] = {}
    attributes = ""
    for line, rest in text.without_comments("#$%").lines():
        words = _DIALECT.split(line, rest.line - 1)
        match [word.lower() for word in words]:
            case [_, "symbolic" | "numeric" as kind, *more] if attributes:
                if kind == "numeric" and more and more[0].isdecimal() and len(more[0]) < 4:
                    decimals[len(headings)] = int(more[0])
                headings.append(Heading(words[0], "numeric" if kind == "numeric" else "nominal"))
            case ["attributes", attributes]:
                pass
            case ["objects", objects]:
                break
            case [] | ["table", *_]:
                pass
            case _:
                raise InputError(f'Line {rest.line - 1} should be a name and "symbolic" or "numeric", or OBJECTS.')
    else:
        raise InputError("The file has no OBJECTS line.")
    grid = _without_final_dots(read_declared(rest, _DIALECT, headings))
    for what, declared, found in (("ATTRIBUTES", attributes, len(headings)), ("OBJECTS", objects, grid.rows)):
        if declared.lstrip("0") != str(found).lstrip("0"):
            raise InputError(f"The {what} line declares {quoted(declared)}, but {found} follow.")
    marks = {text for column in grid.columns for text in column.spellings if text.upper() in ("MISSING", "NULL")}
    grid = replace(grid, marks=(*MISSING_MARKS, *sorted(marks)))
    return with_decimals(grid, decimals, ROUND_DOWN).noting(format="rses")


def read_rseslib(text: Text, header: Text | None = None) -> Grid:
    """The header is a file of its own, or stands between \\beginheader and \\endheader above the rows."""
    body = text.without_comments("#")
    headings: list[Heading] = []
    marks = list(MISSING_MARKS)
    for line, rest in (header.without_comments("#") if header else body).lines():
        name, *words = line.partition("{")[0].replace(",", " ").split() or [""]
        if name.startswith("\\e"):
            body = body if header else rest
            break
        if name.lower() == "missing_value":
            marks += words
        elif name and not name.startswith("\\b"):
            headings.append(_rseslib_heading(name, words, rest.line - 1))
    else:
        if not header:
            raise InputError("The file has no \\endheader line.")
    notes = ["The columns are as the .hdr file beside the data declares."] if header else []
    grid = _without_final_dots(read_declared(body, _DIALECT, headings))
    return replace(grid, marks=marks).noting(*notes, format="rseslib")


def _without_final_dots(grid: Grid) -> Grid:
    """Each row may end in a dot, as in the files of C4.5."""
    if not (grid.columns and all(text.endswith(".") for text in grid.columns[-1].spellings)):
        return grid
    *others, last = grid.columns
    return replace(grid, columns=[*others, last.respelled(lambda text: text[:-1].rstrip())])


def _rseslib_heading(name: str, words: list[str], line: int) -> Heading:
    """Each word may be cut short, as in "age c, nu"."""
    meant = [[trait for trait in _TRAITS if trait.startswith(word.lower())] for word in words]
    if not meant or any(len(traits) != 1 for traits in meant):
        raise InputError(f'Line {line} of the header should be like "name conditional, nominal".')
    traits = {trait for (trait,) in meant}
    role: Role = "ignored" if traits & {"text", "skip"} else "decision" if "decision" in traits else "condition"
    return Heading(tidy(name), "numeric" if "numeric" in traits else "nominal", role)
