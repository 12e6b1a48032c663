"""Heuristics against the proved optimum, over many tables. docs/compare.md is the guide."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from satreduct.compare.plugins import heuristic
from satreduct.errors import needing_extra
lazy from satreduct.base.files import refuse_overwriting, write_together
lazy from satreduct.compare import contest, entries
lazy from satreduct.compare.entries import Tables
lazy from satreduct.compare.journal import Attempt, Journal, versions
lazy from satreduct.compare.methods import Plugin, roster
lazy from satreduct.compare.scores import Board
lazy from satreduct.compare.standings import FILES, About, Standings

__all__ = ["compare", "heuristic"]


def compare(
    tables: Tables,
    plugins: Plugin | Iterable[Plugin] = (),
    *,
    methods: str | Iterable[str] | None = None,
    options: Mapping[str, Any] | None = None,
    repeats: int = 1,
    folds: int = 5,
    classifier: str = "nearest",
    seed: int = 0,
    time_limit: float = 60,
    memory: int = 4000,
    output: str | os.PathLike[str] | None = None,
    on_run: Callable[[Attempt], None] | None = None,
) -> Standings:
    """Run heuristics on tables, each run in a process of its own, and set them beside the optimum and each other.

    `tables` are files, folders and TOML lists, which are read with the `options` of `load`; or a mapping from names to
    problems. `plugins` are functions, or files in which they are marked with `heuristic`. `methods` chooses among
    those and the built-in ones. The `classifier` of the held-out rows is "nearest", "knn", "tree" or "svm".
    `time_limit` is in seconds for one call of a method, and `memory` in MB. With `output`, a folder, the files are
    written there and a stopped comparison resumes. `on_run` hears of each run that is made.

    >>> def first_three(X):
    ...     return [0, 1, 2]
    >>> standings = compare("examples/monk-1.csv", first_three, methods="greedy", folds=0)
    >>> standings.to_frame()[["method", "size", "insufficient", "optimum"]]
            method  size  insufficient  optimum
    0  first-three   3.0             1        3
    1       greedy   3.0             0        3
    """
    with needing_extra("compare", "A comparison needs SciPy and Matplotlib"):
        import matplotlib  # noqa: F401
        import scipy  # noqa: F401

    protocol = contest.Protocol(repeats, folds, classifier, seed, time_limit, memory)
    entrants = roster(plugins, methods)
    problems, about = entries.problems(tables, options or {}, output), {}
    for name, problem in problems.items():
        summary, *notes = problem._account()
        about[name] = About(len(problem.attributes), summary, notes, problem._subject.terms)
    journal = Journal(None if output is None else Path(output, "journal"))
    if output is not None:
        for file in FILES:
            refuse_overwriting(Path(output, file), [path for each in problems.values() for path in each._inputs])
        write_together(output, {})  # a folder that cannot be made should not wait for the runs
    trials, left_out = contest.Contest(protocol, journal, on_run).hold(problems, entrants)
    board = Board(trials, [name for name in entrants if all(name != trial.method for trial in left_out)])
    standings = Standings(board, about, left_out, protocol, contest.machine(), versions(*contest.PACKAGES))
    if output is not None:
        standings.write(output)
    return standings
