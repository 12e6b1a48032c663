"""A user's heuristics: how they are marked and found, and what they may ask for."""

import inspect
import runpy
import sys
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from satreduct.base.names import quoted
from satreduct.errors import InputError, SatreductError
lazy from satreduct.compare.isolation import described

Selector = Callable[..., Any]  # gives the attributes that it keeps

OFFERED = ("problem", "X", "y", "numeric", "seed")

_marked: list[Selector] = []


def heuristic[Marked: Selector](function: Marked) -> Marked:
    """Mark a function of a plug-in as a heuristic. It returns names, 0-based columns or a Boolean mask.

    By the names of its parameters it asks for any of `problem`; `X`, a row of floats for each table row; `y`, the
    decisions as integers; `numeric`, which columns of `X` are numbers and not codes; and `seed`.

    >>> @heuristic
    ... def varied(X):
    ...     return X.std(axis=0) > 0
    """
    wishes(function)
    _marked.append(function)
    return function


def name_of(function: Selector) -> str:
    if not callable(function) or not getattr(function, "__name__", ""):
        raise InputError("A heuristic must be a function with a name; write it with def, under a bare @heuristic.")
    return function.__name__.replace("_", "-")


def wishes(function: Selector) -> dict[str, str]:
    """What each parameter gets. A lone one of any other name gets the problem."""
    if not callable(function):
        name_of(function)
    parameters = _parameters(function).values()
    wished = {each.name: each.name for each in parameters if each.name in OFFERED}
    for at, each in enumerate(parameters):
        if each.name in wished or each.default is not each.empty or each.kind == each.VAR_KEYWORD:
            continue
        if at == 0 and not wished.keys() & {"problem", "X", "y"}:
            wished = {each.name: "problem"} | wished
        elif each.kind != each.VAR_POSITIONAL:
            raise InputError(
                f"The heuristic {name_of(function)} asks for {quoted(each.name)}; name its parameters from "
                f"{', '.join(OFFERED)}, or give this one a default."
            )
    return wished


def bound(function: Selector, offered: dict[str, Callable[[], Any]]) -> Callable[[], Any]:
    """The call, with only those arguments worked out that the function asks for."""
    parameters = _parameters(function)
    named = {name: offered[wish]() for name, wish in wishes(function).items()}
    by_place = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_POSITIONAL)
    placed = [named.pop(name) for name in list(named) if parameters[name].kind in by_place]
    return lambda: function(*placed, **named)


def _parameters(function: Selector) -> Mapping[str, inspect.Parameter]:
    """Their annotations may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def marked_in(path: Path) -> dict[str, Selector]:
    """Run a plug-in, and give its heuristics by name."""
    if not path.is_file():
        raise InputError(f"There is no file {quoted(str(path))}.")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    before = len(_marked)
    try:
        with redirect_stdout(sys.stderr):
            defined = runpy.run_path(str(path.resolve()))
    except SatreductError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"The plug-in {quoted(str(path))} did not load: {described(error)}.") from None
    imported = [old for old in _marked[:before] if any(old is value for value in defined.values())]
    return by_name([*imported, *_marked[before:]])


def by_name(functions: Iterable[Selector]) -> dict[str, Selector]:
    named: dict[str, Selector] = {}
    for function in functions:
        if named.setdefault(name := name_of(function), function) is not function:
            raise taken(name)
    return named


def taken(name: str) -> InputError:
    return InputError(f"The name {name} is taken; give the function another.")
