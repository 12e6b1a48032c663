"""The methods of a comparison: the user's and the built-in ones, by name."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cloudpickle

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.baselines.heuristics import EVERY_METHOD, run_heuristic
from satreduct.compare.journal import fingerprint, source_fingerprint
from satreduct.compare.plugins import Selector, marked_in, name_of, taken, wishes
from satreduct.errors import InputError
from satreduct.problem import Problem

Plugin = str | os.PathLike[str] | Selector

MINIMUM, EVERYTHING = "minimum", "all attributes"  # the runs that the methods are measured against
EXACT = "exact"


class Method(NamedTuple):
    load: Callable[[], Selector]  # inside a run
    identity: str  # changes whenever the answers may
    optional: bool = False  # nobody asked for it by name, so it is left out if it does not apply to every table


def built_in(besides: Container[str] = (), among: Iterable[str] = EVERY_METHOD) -> dict[str, Selector]:
    """One whose name a plug-in has taken is called `builtin-NAME`."""
    functions = {name: _exact if name == EXACT else partial(_published, method=name) for name in among}
    return {f"builtin-{name}" if name in besides else name: function for name, function in functions.items()}


def _published(problem: Problem, method: str) -> Sequence[str]:
    return run_heuristic(problem._verifier, method, Clock())[0].attributes


def _exact(problem: Problem) -> Sequence[str]:
    return problem.minimum(jobs=1).attributes


def roster(plugins: Plugin | Iterable[Plugin], wanted: str | Iterable[str] | None) -> dict[str, Method]:
    """Those wanted, or else all but `exact`. A plug-in of which no function is named takes part whole."""
    listed = plugins if isinstance(plugins, Iterable) and not isinstance(plugins, str) else [plugins]
    offers = list(map(_offered_by, listed))
    known: dict[str, Method] = {}
    for name, method in (item for offer in offers for item in offer.items()):
        if name in known or name in (MINIMUM, EVERYTHING):
            raise taken(name)
        known[name] = method
    usual = built_in(known) if wanted is None else built_in(known, (*EVERY_METHOD, EXACT))
    known |= {name: Method(partial(_itself, usual[name]), name, wanted is None) for name in usual}
    if wanted is None:
        return known
    chosen = [name.replace("_", "-") for name in names.resolved([wanted] if isinstance(wanted, str) else wanted, known)]
    for name in chosen:
        if name not in known:
            raise names.unknown(name, list(known), "method")
    unnamed = [name for offer in offers if offer.keys().isdisjoint(chosen) for name in offer]
    if not unnamed + chosen:
        raise InputError("There is no method to compare.")
    return {name: known[name] for name in unnamed + chosen}


def _offered_by(plugin: Plugin) -> dict[str, Method]:
    if isinstance(plugin, str | os.PathLike):
        if not (functions := marked_in(Path(plugin))):
            raise InputError(
                f"The plug-in {names.quoted(str(plugin))} adds nothing; put @heuristic above its function."
            )
        path = Path(plugin).resolve()
        source = fingerprint(path, source_fingerprint(path.parent.glob("*.py")))
        return {name: Method(partial(_from_file, path, name), source) for name in functions}
    name, _ = name_of(plugin), wishes(plugin)
    try:
        pickled = cloudpickle.dumps(plugin)
    except Exception as error:
        raise InputError(f"The heuristic {name} cannot be sent to a process ({error}); put it in a file.") from None
    return {name: Method(partial(cloudpickle.loads, pickled), fingerprint(plugin, pickled))}


def _from_file(path: Path, name: str) -> Selector:
    return marked_in(path)[name]


def _itself(function: Selector) -> Selector:
    return function
