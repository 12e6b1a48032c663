"""Attribute names at the edges: finding the one a user typed, and showing one safely."""

import json
import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
lazy from difflib import get_close_matches

from satreduct.errors import InputError, UnknownNameError

_PLAIN = re.compile(r"""[^\s,{}\[\]"'=+@#-]([^,{}"]*[^\s,{}"])?""")
_ITEM = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|[^,]*?)\s*(?:,|\Z)""", re.DOTALL)


def quoted(name: str) -> str:
    """The name as a JSON string, with everything that a terminal could act on escaped."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(name, ensure_ascii=False))


def printable(text: str) -> str:
    """Free text, such as a cell: as it is, or quoted where a terminal could act on it."""
    return text if text.isprintable() else quoted(text)


@lru_cache(maxsize=1 << 14)  # a long list shows the same names millions of times
def shown(name: str) -> str:
    """The name as it stands in `{a, b}`: bare, or quoted where it could be misread or run as a formula."""
    return name if name.isprintable() and _PLAIN.fullmatch(name) else quoted(name)


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(map(shown, names)) + "}"


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(map(shown, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def split(text: str) -> list[str]:
    """The names in `a, b` or `{a, b}`; the inverse of `braced`."""
    text = text.strip()
    if text.startswith("{") and text.endswith("}"):
        text = text[1:-1]
    try:
        return [json.loads(item) if item.startswith('"') else item for item in _ITEM.findall(text) if item]
    except ValueError:
        raise InputError(f"The quotes in {quoted(text)} do not enclose whole names.") from None


def resolved(given: Iterable[str | int], known: Container[str]) -> list[str]:
    """Each string is a name or, if it is not, a list such as `a, b`."""
    return [name for text in map(str, given) for name in ([text] if text in known else split(text))]


def unknown(name: str, known: Sequence[str], kind: str = "attribute") -> InputError:
    """The error for a name that is not among `known`, with the nearest one as a hint."""
    folded = {candidate.casefold(): candidate for candidate in known}
    as_a_word = [each for each in folded if name.casefold() in re.findall(r"[^\W_]+", each)]
    if nearest := get_close_matches(name.casefold(), folded, n=1, cutoff=0.5) or as_a_word:
        hint = f"did you mean {quoted(folded[nearest[0]])}?"
    else:
        hint = f"choose from {listed(known)}."
    error = UnknownNameError(f"There is no {kind} {quoted(name)}; {hint}")
    error.name = name
    return error
