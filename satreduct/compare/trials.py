"""What happens inside a run: a method is called, and its answer is read and judged."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from satreduct.base.clock import now
from satreduct.base.names import braced
from satreduct.compare import arrays
from satreduct.compare.accuracy import Testing, cross_validated
from satreduct.compare.isolation import Figures, WrongAnswer, expect, hand_in, seed_all, uncapped
from satreduct.compare.plugins import Selector, bound
from satreduct.problem import Problem
from satreduct.table.model import Table


def answer(problem: Problem, function: Selector, seed: int, testing: Testing | None = None) -> Figures:
    columns, seconds = _chosen(problem, function, seed)
    figures = {"seconds": seconds} | uncapped(partial(_judged, problem, columns))
    if testing:
        hand_in(figures)
        figures |= cross_validated(problem, lambda fold: _chosen(fold, function, seed)[0], seed, testing)
    return figures


def with_everything(problem: Problem, seed: int, testing: Testing) -> Figures:
    everything = list(range(len(problem.attributes)))
    return {"accuracy": cross_validated(problem, lambda _: everything, seed, testing)["accuracy"]}


def smallest(problem: Problem, seconds: float) -> Figures:
    """A stopped search still gives its bounds."""
    best = uncapped(lambda: problem.minimum(jobs=1, time_limit=seconds))
    found = uncapped(lambda: _judged(problem, _columns(problem, best.reducts[0]))) if best.reducts else {}
    expect(found.get("verdict", "reduct") == "reduct", f"The minimum is {found.get('verdict')}.")
    return found | {"proved": best.optimal and bool(found), "lower_bound": int(best.lower_bound or 0)}


def _chosen(problem: Problem, function: Selector, seed: int) -> tuple[list[int], float]:
    """The columns that the method keeps, and the seconds of its call."""
    subject = problem._subject
    offered: dict[str, Callable[[], Any]] = {"problem": lambda: problem, "seed": lambda: seed}
    offered |= {
        "X": partial(arrays.values, subject),
        "y": partial(arrays.decisions, subject),
        "numeric": partial(arrays.numeric, subject),
    }
    call = uncapped(partial(bound, function, offered))
    seed_all(seed)
    began = now()
    returned = call()
    returned = list(returned) if isinstance(returned, Iterator) else returned  # a generator works only now
    seconds = now() - began
    return _columns(problem, returned), seconds


def _columns(problem: Problem, returned: Any) -> list[int]:
    """From names, 0-based columns or a Boolean mask."""
    known = {name: column for column, name in enumerate(problem.attributes)}
    returned = [returned] if isinstance(returned, str) else returned
    if not isinstance(returned, Iterable) or getattr(returned, "ndim", 1) != 1:
        raise WrongAnswer(f"It returned {returned!r:.60} and not names, columns or a Boolean mask.")
    items = list(returned)
    expect(not isinstance(returned, Mapping), "It returned a mapping; return a list of the attributes that it keeps.")
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        expect(len(items) == len(known), f"It returned a mask of {len(items)} for {len(known)} attributes.")
        return np.flatnonzero(items).tolist()
    if all(isinstance(item, Integral) for item in items):
        columns = sorted(map(int, items))
        expect(len(set(columns)) == len(columns), "It returned a column twice; a mask must be Boolean, not 0 and 1.")
        if strays := [column for column in columns if not 0 <= column < len(known)]:
            raise WrongAnswer(f"It returned column {strays[0]}, but the columns count from 0 to {len(known) - 1}.")
        return columns
    if strangers := [item for item in items if not (isinstance(item, str) and item in known)]:
        raise WrongAnswer(f"It returned {strangers[:3]!r:.100}, which are not among the names in problem.attributes.")
    return sorted({known[name] for name in items})


def _judged(problem: Problem, columns: list[int]) -> Figures:
    kept = [problem.attributes[column] for column in columns]
    figures: Figures = {"size": len(kept), "verdict": problem.verify(kept).verdict}
    if isinstance(problem._subject.data, Table):
        figures["quality"] = problem.quality(kept).share
    return figures | {"attributes": braced(kept)}
