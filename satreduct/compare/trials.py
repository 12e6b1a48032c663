"""What happens inside a run: a method answers on the whole table, and then again on each fold's training rows.

In a fold the cuts are found and the method is called on the training rows alone, so the rows that are classified had
no part in the choice of attributes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from satreduct.analysis.nearest import held_out_accuracy
from satreduct.base.clock import Clock, now
from satreduct.base.names import braced
from satreduct.base.sets import Integers
from satreduct.compare.isolation import Figures, WrongAnswer, expect, hand_in, seed_all, uncapped
from satreduct.compare.plugins import Selector, bound
from satreduct.errors import InputError
from satreduct.problem import Problem
from satreduct.rules.validation import stratified
from satreduct.solve.subject import Subject
from satreduct.table.binning import Binning, binned
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Dominance, Meaning
from satreduct.table.model import MISSING, Table


def posed(loaded: Loaded, meaning: Meaning) -> Problem:
    """With nothing worked out yet, so that each method pays for what it uses."""
    return Problem(loaded, Subject(loaded.under(meaning.missing), meaning), True, 0.0)


def is_classified(problem: Problem) -> bool:
    """Whether there is an accuracy to measure."""
    data = problem._subject.data
    return isinstance(data, Table) and bool(data.decision_names) and data.rows > 1


def answer(problem: Problem, function: Selector, seed: int, folds: int = 0) -> Figures:
    columns, seconds = _chosen(problem, function, seed)
    figures = {"seconds": seconds} | uncapped(partial(_judged, problem, columns))
    if folds and is_classified(problem):
        hand_in(figures)
        figures |= _held_out(problem, lambda fold: _chosen(fold, function, seed)[0], seed, folds)
    return figures


def with_everything(problem: Problem, seed: int, folds: int) -> Figures:
    return {"accuracy": _held_out(problem, lambda fold: list(range(len(fold.attributes))), seed, folds)["accuracy"]}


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
        "X": partial(_values, subject),
        "y": partial(_decisions, subject),
        "numeric": partial(_numeric, subject),
    }
    call = uncapped(partial(bound, function, offered))
    seed_all(seed)
    began = now()
    returned = call()
    returned = list(returned) if isinstance(returned, Iterator) else returned  # a generator works only now
    seconds = now() - began
    return _columns(problem, returned), seconds


def _table(subject: Subject) -> Table:
    if not isinstance(subject.data, Table):
        raise InputError("A set family has no values or decisions; the heuristic can ask only for its problem.")
    return subject.data


def _numeric(subject: Subject) -> Any:
    return np.array([domain.numeric for domain in _table(subject).domains], np.bool_)


def _values(subject: Subject) -> Any:
    """Numbers as they are, other values as codes from 0, and NaN where missing. Under dominance, more is better."""
    table, relation = _table(subject), subject.meaning.relation
    orders = relation.orders if isinstance(relation, Dominance) else [None] * len(table.names)
    values = np.empty(table.codes.shape)
    for column, codes, domain, order in zip(values, table.codes, table.domains, orders, strict=True):
        if domain.numeric and not (order and order.values):
            column[:] = domain.floats[codes] * (-1 if order and order.lower else 1)
        else:
            ranks = order.ranks(domain)[codes] if order else codes
            column[:] = np.where(ranks == MISSING, np.nan, ranks - 1.0)
    return np.ascontiguousarray(values.T)


def _decisions(subject: Subject) -> Integers:
    table, relation = _table(subject), subject.meaning.relation
    decisions = relation.ranked(table)[1] if isinstance(relation, Dominance) else table.decisions
    return np.unique(decisions, return_inverse=True)[1]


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


class _Fold(NamedTuple):
    training: Problem
    table: Table  # with all rows, in the bins that the training rows gave
    known: Integers
    held_out: Integers


def _held_out(problem: Problem, choose: Callable[[Problem], list[int]], seed: int, folds: int) -> Figures:
    subject, right, tested, chosen = problem._subject, 0.0, 0, []
    fold_of = stratified(_table(subject).decisions, folds, seed)
    for number in range(fold_of.max() + 1):
        fold = uncapped(partial(_fold, problem, fold_of == number))
        columns = choose(fold.training)
        accuracy, _, rows = uncapped(
            partial(held_out_accuracy, fold.table, subject.meaning, columns, fold.known, fold.held_out, seed, Clock())
        )
        right, tested = right + round(accuracy * rows), tested + rows
        chosen.append(braced(problem.attributes[column] for column in columns))
    return {"accuracy": right / tested, "fold_attributes": " ".join(chosen)}


def _fold(problem: Problem, is_held_out: Any) -> _Fold:
    loaded, subject = problem._loaded, problem._subject
    unbinned = loaded.unbinned or _table(subject)
    counted = np.flatnonzero(np.isin(unbinned.row_numbers, _table(subject).row_numbers))
    known = counted[~is_held_out]
    training = replace(unbinned.take(known), row_numbers=np.arange(1, len(known) + 1))
    cuts = fold_binning(loaded, subject).cuts(training)
    columns = {
        name: replace(column, indices=column.indices[known], cuts=cuts.get(name))
        for name, column in loaded.columns.items()
    }
    only_known = replace(
        loaded, data=binned(training, cuts), unbinned=training, cuts=cuts, columns=columns, pandas_source=None
    )
    return _Fold(posed(only_known, subject.meaning), binned(unbinned, cuts), known, counted[is_held_out])


def fold_binning(loaded: Loaded, subject: Subject) -> Binning:
    """The decision keeps its bins, which are the classes, and a relation keeps the columns that it measures."""
    table = _table(subject)
    measured = [name for name in table.names if name not in loaded.cuts] if subject.meaning.relation else []
    kept = {name: loaded.cuts.get(name) for name in (*table.decision_names, *measured)}
    return replace(loaded.binning, given={**loaded.binning.given, **kept})
