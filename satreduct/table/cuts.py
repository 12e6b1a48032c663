"""Cuts that the user gives, in a file or a mapping, and the file that saves them. docs/tables.md has its format."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from os import PathLike
from typing import Any

from satreduct.base.files import Destination, write_whole
from satreduct.base.names import quoted
from satreduct.errors import InputError, Option
from satreduct.table.domain import Cuts, written
from satreduct.table.grid import tidy
from satreduct.table.notation import FINITE_NUMBER
from satreduct.table.source import FilePath, read_text

_FORMAT = "satreduct-cuts"


def save_cuts(cuts: Mapping[str, Cuts], destination: Destination) -> None:
    texts = {name: list(map(written, each)) for name, each in cuts.items()}  # a JSON reader may round numbers
    content = json.dumps({"format": _FORMAT, "version": 1, "cuts": texts}, indent=2) + "\n"
    write_whole(destination, [content.encode()])


def given_cuts(given: FilePath | Mapping[Any, Any]) -> dict[str, Cuts | None]:
    """The cuts of each column that is named, or None for one that is to stay as it is."""
    mapping = _read(given) if isinstance(given, str | PathLike) else given
    return {tidy(str(name)): _checked(str(name), cuts) for name, cuts in mapping.items()}


def _read(path: FilePath) -> Mapping[str, Any]:
    text = read_text(path)
    try:
        content = json.loads(text, parse_float=Decimal, parse_int=Decimal)
    except ValueError, ArithmeticError, RecursionError:
        content = None
    if isinstance(content, dict):
        if content.get("format") != _FORMAT:
            return content
        if content.get("version") == 1 and isinstance(content.get("cuts"), dict):
            return dict(content["cuts"])
    raise InputError(
        Option("cuts"),
        f' needs JSON such as {{"age": [40, 65]}} or saved cuts in format version 1; {quoted(str(path))} is neither.',
    )


def _checked(name: str, cuts: Any) -> Cuts | None:
    if cuts is None:
        return None
    several = isinstance(cuts, Iterable) and not isinstance(cuts, str | bytes | Mapping)
    texts = [str(cut).strip() for cut in (cuts if several else [cuts])]
    for text in texts:
        if not FINITE_NUMBER.fullmatch(text):
            raise InputError(Option("cuts"), f" takes finite numbers, but has {quoted(text[:40])} for {quoted(name)}.")
    return tuple(sorted(set(map(Decimal, texts))))
