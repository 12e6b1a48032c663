"""The methods that give one set, and how one is judged."""

from collections.abc import Callable, Iterable
from functools import partial

from experiments.enumerators import register
from experiments.isolation import Figures, expect, peak_megabytes, uncapped
from experiments.tables import Table
from experiments.timing import timed
from satreduct import Problem
from satreduct.base.names import braced
from satreduct.baselines.heuristics import METHODS

Heuristic = Callable[[Problem], Iterable[str]]


def _built_in(problem: Problem, name: str) -> Iterable[str]:
    return problem.heuristic(name).attributes


HEURISTICS: dict[str, Heuristic] = {name: partial(_built_in, name=name) for name in METHODS}


def heuristic(function: Heuristic) -> Heuristic:
    """Adds a function that takes a problem and returns the names of the attributes that it keeps."""
    return register(HEURISTICS, function)


def judged(table: Table, function: Heuristic) -> Figures:
    problem = uncapped(table.load)
    chosen, seconds = timed(lambda: function(problem), runs=1)
    expect(isinstance(chosen, Iterable), f"It returned {chosen!r} and not the names of attributes.")
    return {"seconds": seconds, "megabytes": peak_megabytes()} | _verified(problem, chosen)


def smallest(table: Table, seconds: float) -> Figures:
    """A stopped search still gives its bounds."""

    def search() -> Figures:
        problem = table.load()
        best = problem.minimum(jobs=1, time_limit=seconds)
        found = _verified(problem, best.reducts[0]) if best.reducts else {}
        expect(found.get("verdict") != "redundant", "The minimum is redundant.")
        return found | {"proved": best.optimal and bool(found), "lower_bound": int(best.lower_bound or 0)}

    return uncapped(search)


def _verified(problem: Problem, chosen: Iterable[str]) -> Figures:
    chosen = [chosen] if isinstance(chosen, str) else list(chosen)
    strangers = [name for name in chosen if name not in problem.attributes]
    expect(not strangers, f"It returned {strangers[:3]!r}, which are not among the names in problem.attributes.")
    checked = uncapped(lambda: problem.verify(chosen))
    expect(checked.verdict != "insufficient", str(checked).splitlines()[0][:200])
    return {"size": len(checked.attributes), "verdict": checked.verdict, "attributes": braced(checked.attributes)}
