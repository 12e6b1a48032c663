"""ISF, the format of ROSE and jMAF: sections that each start with two stars."""

import re
from dataclasses import replace

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table.formats.body import read_declared
from satreduct.table.formats.dialect import BLANKS_OR_COMMAS, Dialect
from satreduct.table.grid import Grid, Heading, Kind, Preference, Role, tidy
from satreduct.table.source import Text

_DIALECT = Dialect(BLANKS_OR_COMMAS)
_ATTRIBUTE = re.compile(r"([+-]?)([^:]+):\s*(?:\[(.*)\]|\((\w+)\))(.*)")
_PREFERENCES: dict[str, Preference] = {"gain": "gain", "cost": "cost", "none": "none"}


def read_isf(text: Text) -> Grid:
    headings: list[Heading] = []
    decisions: set[str] = set()
    preferences: dict[str, Preference] = {}
    section = ""
    for line, rest in text.without_comments("#%").lines():
        if line.startswith("**"):
            if (section := line[2:].strip().upper()) == "EXAMPLES":
                break
        elif line and section == "ATTRIBUTES":
            if match := _ATTRIBUTE.fullmatch(line):
                headings.append(_heading(match, rest.line - 1))
            elif match := re.fullmatch(r"(?i)decision\s*:(.*)", line):
                decisions.update(map(tidy, match[1].split(",")))
            else:
                raise InputError(f'Line {rest.line - 1} should be like "name: [a, b]" or "name: (continuous)".')
        elif line and section == "PREFERENCES":
            name, _, direction = map(tidy, line.rpartition(":"))
            if direction.lower() not in _PREFERENCES or all(name != heading.name for heading in headings):
                raise InputError(
                    f"Line {rest.line - 1} should be a declared attribute, a colon and gain, cost or none."
                )
            preferences[name] = _PREFERENCES[direction.lower()]
    else:
        raise InputError("The file has no **EXAMPLES line.")
    if strangers := decisions - {heading.name for heading in headings}:
        raise InputError(f"The decision {quoted(min(strangers))} is not a declared attribute.")
    headings = [replace(heading, role="decision") if heading.name in decisions else heading for heading in headings]
    headings = [_preferring(heading, preferences.get(heading.name)) for heading in headings]
    if end := re.compile(rb"\n[ \t]*\*\*END\s*\Z", re.IGNORECASE).search(rest.data, rest.start - 1):
        rest = replace(rest, data=rest.data[: end.start() + 1])
    return read_declared(rest, _DIALECT, headings).noting(format="isf")


def _heading(match: re.Match[str], line: int) -> Heading:
    sign, name, values, declared, remark = match.groups("")
    declared = declared.lower()
    kind: Kind = "numeric" if declared in ("continuous", "integer") else "nominal"
    role: Role = "ignored" if sign == "-" or declared == "omit" or "description" in remark else "condition"
    return Heading(tidy(name), kind, "decision" if "decision" in remark else role, tuple(_DIALECT.split(values, line)))


def _preferring(heading: Heading, preference: Preference | None) -> Heading:
    """A list of values is an order only where the attribute has a preference."""
    return replace(heading, preference=preference, ordered=preference in ("gain", "cost") and bool(heading.domain))
