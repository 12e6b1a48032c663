"""Approximate reducts: beside a plain search and PyroUCC, hard minima, tall tables, and solver against search."""

import csv
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import satreduct
from experiments.benchmark import Lines, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct import Problem


class Question(NamedTuple):
    table: str
    criterion: str
    epsilon: str
    max_size: int | None = None
    options: tuple[tuple[str, Any], ...] = ()

    def __str__(self) -> str:
        extras = [f"{option} {value}" for option, value in self.options]
        extras += [f"size at most {self.max_size}"] if self.max_size else []
        return ", ".join([self.table, f"{self.criterion} {self.epsilon}", *extras])


def each(table: str, *criteria: str) -> list[Question]:
    return [Question(table, *criterion.split()) for criterion in criteria]


USUAL = "positive 0.05", "majority 0.02", "pairwise 0.01", "distribution 0.05"
KNOWN = [
    *each("primary-tumor", "pairwise 0.01", "keys 0.01"),
    *each("credit-g", *USUAL),
    *each("mushroom", *USUAL, "keys 0.01"),
    *each("spect", *USUAL),
    *each("letter", "keys 0.01", "majority 0.05"),
    *each("adult", "majority 0.02"),
    *each("flags", "majority 0.05"),
    Question("dermatology", "majority", "0.05", 5),
    Question("promoters", "majority", "0.05", 4),
    Question("gene-colon", "majority", "0.1", 2),
    Question("student-mat", "majority", "0.05", 6),
    Question("splice", "majority", "0.1", 4),
]
UNSEEN = [
    Question("soybean-large", "gini", "0.2", 5),
    Question("kr-vs-kp", "majority", "0.06", 4),
    Question("sponge", "positive", "0.05", 5),
    Question("satimage", "distribution", "0.05", 3),
    Question("cylinder-bands", "pairwise", "0.001", 5),
    Question("sleep", "majority", "0.02", 3),
    Question("ionosphere", "majority", "0.02"),
]
KEYS = [
    Question(name, "keys", epsilon)
    for name in ("lymphography", "mushroom", "credit-g", "letter")
    for epsilon in ("0.01", "0.001")
]
MINIMA = [
    Question(name, "majority", epsilon)
    for name in ("adult", "gene-colon", "splice", "connect-4")
    for epsilon in ("0.01", "0.05")
]
ANY, RADIUS = (("missing", "any"),), (("radius", "0.15"),)
CONTESTED = [
    *each("monks-1", "majority 0.05"),
    *each("zoo", "majority 0.05"),
    *each("lymphography", "gini 0.05"),
    *each("primary-tumor", "positive 0.05"),
    *each("kr-vs-kp", "majority 0.001", "majority 0.01"),
    *each("mushroom", "majority 0.02"),
    *each("soybean-large", "majority 0.01"),
    *each("audiology", "majority 0.02"),
    *each("coil2000", "majority 0.001"),
    Question("vote", "positive", "0.05", options=ANY),
    Question("hepatitis", "positive", "0.05", options=ANY),
    Question("wine", "positive", "0", options=RADIUS),
]


def posed(table: Table, question: Question) -> Problem:
    """Under `keys` the last column is set aside."""
    options = dict(question.options) | {"criterion": question.criterion, "epsilon": question.epsilon}
    if question.criterion == "keys":
        options["ignore"] = len(satreduct.load(table.path, criterion="keys").attributes)
    return replace(table, options=table.options | options).load()


def coded(table: Table) -> np.ndarray:
    """A row for each of the table's, with the decision last."""
    data, _ = table.subject()
    return np.vstack([data.codes, data.decisions]).T


def race(lab: Lab, title: str, questions: list[Question], measure: Callable[..., Lines], ratio: bool = False) -> None:
    tables = {table.name: table for table in lab.tables(list(dict.fromkeys(question.table for question in questions)))}
    if lab.quick:
        questions = [questions[0]._replace(table=name) for name in list(tables)[-1:]]
    cases = {str(one): partial(measure, tables[one.table], one) for one in questions if one.table in tables}
    tabulate(lab, title, cases, ratio)


def beside_plain_search(table: Table, question: Question) -> Lines:
    rows, epsilon, problem = coded(table), Fraction(question.epsilon), posed(table, question)
    np.savetxt("coded", rows, "%d", header=f"{len(rows)} {rows.shape[1] - 1}", comments="")
    command = (
        f"exec approximate {question.criterion} {epsilon.numerator} {epsilon.denominator} {question.max_size or ''}"
    )
    theirs = process(["sh", "-c", f"{command} < coded"], runs=1)
    ours, seconds = timed(lambda: problem.count(max_size=question.max_size, jobs=1), runs=2)
    sizes = dict(map(int, pair.split(":")) for pair in theirs.output.split()[1:])
    expect(sizes == ours.sizes, f"The plain search has {sizes} and satreduct {ours.sizes}.")
    yield {"Reducts": ours.count, "Plain search (s)": theirs.seconds, "satreduct (s)": seconds}


def alone(table: Table, question: Question) -> Lines:
    found, seconds = timed(lambda: posed(table, question).count(jobs=1), runs=1)
    yield {"Reducts": found.count, "satreduct (s)": seconds}


@study("approximate", "Counting approximate reducts beside a plain search in C++", 300, needs="approximate")
def approximate(lab: Lab) -> None:
    race(lab, "With known answers", KNOWN, beside_plain_search, ratio=True)
    race(lab, "On tables that the search was not tuned on", UNSEEN, beside_plain_search, ratio=True)
    race(lab, "Where the plain search takes over 100 s", each("dermatology", "majority 0.05"), alone)


def beside_pyro(table: Table, question: Question) -> Lines:
    """PyroUCC rounds its errors, so its sets are not quite the minimal ones."""
    import desbordante

    rows = np.unique(coded(table)[:, :-1], axis=0)
    np.savetxt("distinct.csv", rows, "%d", ",", header=",".join(f"a{n}" for n in range(rows.shape[1])), comments="")
    pyro = desbordante.ucc.algorithms.PyroUCC()
    pyro.load_data(table=("distinct.csv", ",", True))
    _, theirs = timed(lambda: pyro.execute(error=float(question.epsilon), threads=1), runs=1)
    problem = satreduct.load("distinct.csv", criterion="keys", epsilon=question.epsilon)
    ours, seconds = timed(lambda: list(problem.reducts(jobs=1)))
    yield {"Keys": len(ours), "PyroUCC's": len(pyro.get_uccs()), "PyroUCC (s)": theirs, "satreduct (s)": seconds}


@study("approximate-keys", "Listing approximate keys beside PyroUCC, without repeated rows", 100, needs="desbordante")
def keys(lab: Lab) -> None:
    race(lab, "Results", KEYS, beside_pyro, ratio=True)


def smallest(table: Table, question: Question) -> Lines:
    best, seconds = timed(lambda: posed(table, question).minimum(time_limit=60), runs=1)
    yield {"Answer": best.verdict, "Seconds": seconds}


@study("approximate-minima", "Smallest approximate reducts, from the file on all cores", 120, one_core=False)
def minima(lab: Lab) -> None:
    race(lab, "Results", MINIMA, smallest)


def tall(rows: int, values: int, seed: int) -> Lines:
    """Three of 16 attributes decide, and three others are noisy copies of them. A tenth of the decisions are random."""
    random = np.random.default_rng(seed)
    cells = random.integers(0, values, (rows, 16))
    cells[:, 3:6] = np.where(random.random((rows, 3)) < 0.01, cells[:, 3:6], cells[:, :3])
    decisions = np.where(random.random(rows) < 0.1, random.integers(0, 3, rows), cells[:, :3].sum(axis=1) % 3)
    path = Path("tall.csv")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [[*(f"a{n}" for n in range(16)), "d"], *np.column_stack([cells, decisions]).tolist()]
        )
    problem = satreduct.load(path, criterion="majority", epsilon="0.1")
    found, seconds = timed(lambda: problem.count(max_size=4, jobs=1), runs=2)
    options = "--criterion=majority", "--epsilon=0.1", "--max-size=4", "--jobs=1"
    whole = process([*COMMAND, "count", path, *options], runs=1)
    yield {"Reducts": found.count, "Count (s)": seconds, "Command (s)": whole.seconds, "Peak (MB)": whole.megabytes}


@study("approximate-rows", "Counting approximate reducts as a generated table grows", 300)
def rows(lab: Lab) -> None:
    shapes = [(1000, 2)] if lab.quick else [(height, values) for values in (2, 5) for height in (100_000, 1_000_000)]
    cases = {f"{height:,} rows, {values} values": partial(tall, height, values, lab.seed) for height, values in shapes}
    tabulate(lab, "Results", cases)


def both_engines(table: Table, question: Question, cap: float = 2) -> Lines:
    problem = posed(table, question)
    for task, figure in (problem.count, "count"), (problem.minimum, "size"):
        line, answers = {"Task": task.__name__}, set()
        for engine in "sat", "search":
            ask = partial(task, engine=engine, max_size=question.max_size, jobs=1, time_limit=cap)
            result, seconds = timed(ask, runs=1)
            if seconds < cap / 10:  # the first run imported the engine
                result, seconds = timed(ask, runs=1)
            line[f"{engine} (s)"] = seconds if result.complete else "time-out"
            answers |= {getattr(result, figure)} if result.complete else set()
        expect(len(answers) < 2, f"The engines disagree: {answers}.")
        yield line | {"Answer": next(iter(answers), "")}


@study("approximate-engines", "The solver against the search, where there is only a test", 60)
def engines(lab: Lab) -> None:
    race(lab, "Results", CONTESTED, both_engines)
