"""The methods that list all reducts, and how one is measured."""

import os
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import gettempdir
from time import perf_counter
from typing import Any

import numpy as np

from experiments.isolation import peak_megabytes
from experiments.tables import Table
from experiments.timing import process
from satreduct import Problem
from satreduct.base import sets
from satreduct.base.clock import now
from satreduct.compare.isolation import Figures, OutOfTime, WrongAnswer, uncapped
from satreduct.compare.plugins import name_of, taken
from satreduct.hitting.sat import SOLVERS

# Gives reducts, each a collection of names or a packed batch; or only their number; or figures of its own.
Method = Callable[[Problem], Iterable[Any] | int | Figures]

METHODS: dict[str, Method] = {}


def method(function: Method) -> Method:
    """Adds a function that takes a problem and yields its reducts, each as a collection of names."""
    if (name := name_of(function)) in METHODS:
        raise taken(name)
    METHODS[name] = function
    return function


def engine(problem: Problem, **asking: Any) -> Iterable[sets.Family]:
    return problem.reducts(jobs=1, **asking).batches()


def hitman(problem: Problem) -> Iterable[list[str]]:
    from pysat.examples.hitman import Hitman

    with Hitman(problem.unpack(problem.clauses()), htype="sat", solver="mgh") as solver:
        yield from solver.enumerate()


def shd(problem: Problem, mode: str) -> Figures:
    """It only counts, which spares it the cost of text. Its first reduct is timed in another run, which lists."""
    path = Path(gettempdir(), "clauses.dat")
    problem.export(path, "dat")
    first = uncapped(partial(_until_output, ["shd", mode, path, "/dev/stdout"]))
    whole = process(["shd", mode, path], runs=1)
    count = int(whole.output.split()[0])
    return {"count": count, "seconds": whole.seconds, "first": first, "megabytes": whole.megabytes}


def _until_output(command: list[Any]) -> float:
    began = perf_counter()
    with Popen(command, stdout=PIPE, stderr=DEVNULL) as child:
        os.read(child.stdout.fileno(), 1)
        child.kill()
        return perf_counter() - began


METHODS |= {name: partial(engine, engine=name) for name in ("auto", "search", "sat")}
OTHER_SOLVERS = [f"sat-{solver}" for solver in SOLVERS[1:]]
METHODS |= {name: partial(engine, engine="sat", solver=name.removeprefix("sat-")) for name in OTHER_SOLVERS}
METHODS |= {name: partial(engine, engine=name) for name in ("tree", "expansion")} | {"hitman": hitman}
if shutil.which("shd"):
    METHODS |= {"shd-rs": partial(shd, mode="0"), "shd-mmcs": partial(shd, mode="D")}


class Digest:
    """The number of sets and the sum of their hashes, which do not depend on order and do show a repeat."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.count, self._sum, self._words = 0, 0, sets.words_for(len(names))
        self._bits = {name: 1 << column for column, name in enumerate(names)}
        self._masks: list[int] = []

    def add(self, found: Any) -> None:
        if isinstance(found, np.ndarray) and found.ndim == 2:
            self.count += len(found)
            self._hash(found)
            return
        self.count += 1
        try:
            self._masks.append(sum(self._bits[str(name)] for name in set(found)))
        except KeyError as name:
            raise WrongAnswer(f"{name} is not among problem.attributes.") from None
        if len(self._masks) == 4096:
            self._flush()

    def figures(self) -> Figures:
        self._flush()
        return {"count": self.count, "digest": f"{self._sum % 2**64:016x}"}

    def _flush(self) -> None:
        self._hash(sets.from_masks(self._masks, self._words))
        self._masks.clear()

    def _hash(self, family: sets.Family) -> None:
        hashes = np.full(len(family), 0x9E3779B97F4A7C15, np.uint64)
        for word in family.T:
            hashes ^= word
            for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
                hashes ^= hashes >> 31
                hashes *= np.uint64(multiplier)
            hashes ^= hashes >> 31
        self._sum += int(hashes.sum())


def write_clauses(table: Table, path: Path) -> Figures:
    problem = table.load()
    problem.export(path, "dat")
    return {"clauses": len(problem.clauses()), "estimate": problem.estimate().estimate}


def from_clauses(clauses: Table, seconds: float, function: Method, set_up: Callable[[], None] | None) -> Figures:
    """Reading the clauses, importing the solvers and linking kernels are not timed."""

    def ready() -> Problem:
        import pysat.examples.hitman  # noqa: F401

        if set_up:
            set_up()
        problem = clauses.load()
        problem.clauses(jobs=1)
        return problem

    return _measure(uncapped(ready), function, seconds, now)


def from_table(table: Table, function: Method, seconds: float) -> Figures:
    """All that a fresh process pays once the table is read: clauses, imports and linking."""
    return _measure(uncapped(table.load), function, seconds, perf_counter)


def _measure(problem: Problem, function: Method, seconds: float, clock: Callable[[], float]) -> Figures:
    """Only the time inside the method counts, and not that of the digest."""
    digest, figures, total, longest = Digest(problem.attributes), {}, 0.0, 0.0
    began = resumed = clock()
    answer = function(problem)
    if isinstance(answer, Integral):
        answer = {"count": int(answer), "seconds": clock() - began, "megabytes": peak_megabytes()}
    if not isinstance(answer, dict):
        for found in answer:
            delay = clock() - resumed
            total, longest = total + delay, max(longest, delay)
            figures.setdefault("first", total)
            digest.add(found)
            if (resumed := clock()) > began + seconds:
                raise OutOfTime(figures | {"delay": longest, "listed": digest.count, "megabytes": peak_megabytes()})
        delay = clock() - resumed
        figures |= {"seconds": total + delay, "delay": max(longest, delay), "megabytes": peak_megabytes()}
        answer = digest.figures() | figures
    if answer["seconds"] > seconds:
        raise OutOfTime({key: value for key, value in answer.items() if key in ("first", "delay", "megabytes")})
    return answer
