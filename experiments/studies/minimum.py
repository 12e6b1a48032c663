"""Smallest and cheapest reducts: beside HiGHS and Hitman on the same clauses, and from the file for the hardest."""

import math
import os
import signal
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from random import Random

import numpy as np

from experiments.benchmark import Lines, benchmark, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table, random_sets
from experiments.timing import timed
from satreduct import Problem

Clauses = list[tuple[str, ...]]

PUBLIC = [
    "satimage",
    "promoters",
    "student-por",
    "gene-colon",
    "dbworld-bodies",
    "coil2000",
    "cnae-9",
    "pace_exact_096",
]
BINNED = ["sonar"]
COVERS = [(100, 8, 200), (240, 3, 60), (360, 2, 120), (400, 6, 60)]  # sets, their size, elements
UNSEEN_BINS = {"sonar": 3, "cylinder-bands": 2, "student-mat": 2, "satimage": 8, "gene-colon": 3}
WIDE_BINS = {"gene-leukemia": 2, "arrhythmia": 2}
ONLY_PRICED = ["arrhythmia"]  # no contender proves its smallest reduct in a minute
UNSEEN_COVERS = [
    (560, 2, 160),
    (1150, 2, 600),
    (1000, 2, 70),
    (350, 3, 100),
    (300, 4, 70),
    (150, 6, 250),
    (90, 15, 300),
]
LISTABLE = ["gene-leukemia", "arrhythmia", "gene-colon", "optdigits"]
UNLISTABLE = ["cnae-9", "dbworld-bodies", "splice"]
BRIEF = 0.25  # seconds; a fork's first run pays some milliseconds for copying pages, so a brief one is repeated


def highs(clauses: Clauses, costs: dict[str, int]) -> int:
    """The plain 0/1 covering program."""
    import highspy

    solver, columns, count = highspy.Highs(), {name: at for at, name in enumerate(costs)}, len(costs)
    solver.silent()
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.setOptionValue("threads", 1)
    solver.addVars(count, np.zeros(count), np.ones(count))
    solver.changeColsCost(count, np.arange(count), np.array(list(costs.values()), float))
    solver.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
    members, starts = [columns[name] for clause in clauses for name in clause], np.cumsum([0, *map(len, clauses[:-1])])
    bounds = np.ones(len(clauses)), np.full(len(clauses), np.inf)
    solver.addRows(len(clauses), *bounds, len(members), starts, members, np.ones(len(members)))
    solver.run()
    return round(solver.getInfo().objective_function_value)


def hitman(clauses: Clauses, costs: dict[str, int]) -> int:
    from pysat.examples.hitman import Hitman

    with Hitman(clauses, weights=costs, htype="sorted") as solver:
        return sum(map(costs.get, solver.get()))


def ours(clauses: Clauses, costs: dict[str, int]) -> int:
    return int(Problem.from_sets(clauses).minimum(costs=costs, jobs=1).cost)


def capped(work: Callable[[], int], cap: float) -> tuple[int | None, float]:
    """The answer and its seconds, from a fork that is killed at the cap, since Hitman cannot be stopped."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, max(cap, BRIEF))
        try:
            answer, seconds = timed(work, runs=1)
            signal.setitimer(signal.ITIMER_REAL, 0)
            os.write(writer, b"%d %f" % (answer, min(seconds, timed(work)[1]) if seconds < BRIEF else seconds))
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        told = pipe.read().split()
    os.waitpid(child, 0)
    return (int(told[0]), float(told[1])) if told else (None, cap)


def race(table: Table, priced: bool, cap: float) -> Lines:
    """A peer is stopped once it cannot be the better one, or is twenty times behind and has had five seconds."""
    import highspy  # noqa: F401 - no contender is timed while it loads
    import pysat.examples.hitman  # noqa: F401

    problem, random = table.load(), Random(0)
    clauses = problem.unpack(problem.clauses())
    costs = {name: random.randint(1, 100) if priced else 1 for name in sorted(set().union(*clauses))}
    Problem.from_sets(clauses).minimum(costs=costs, jobs=1, time_limit=0.3)  # links what it needs
    answer, seconds = capped(partial(ours, clauses, costs), cap)
    line, better = {"Optimum": answer or "unproved"}, min(cap, max(5, 20 * seconds))
    for name, peer in ("HiGHS", highs), ("Hitman", hitman):
        theirs, spent = capped(partial(peer, clauses, costs), better)
        expect(None in (answer, theirs) or answer == theirs, f"{name} has {theirs} and satreduct {answer}.")
        line[f"{name} (s)"] = f"over {spent:.3g}" if theirs is None else spent
        better = min(better, spent)
    yield line | {"The better, at least (s)": better, "satreduct (s)": seconds}


def race_all(lab: Lab, tables: list[Table]) -> None:
    for title, priced in ("Smallest", False), ("Cheapest, at random costs from 1 to 100", True):
        raced = [table for table in tables if priced or table.name not in ONLY_PRICED]
        cases = {table.name + ", priced" * priced: partial(race, table, priced, 60) for table in raced}
        tabulate(lab, title, cases, ratio=True)


@study("minimum", "A smallest and a cheapest reduct beside HiGHS and Hitman, from the same clauses", 600, one_core=True)
def minimum(lab: Lab) -> None:
    tables = lab.tables(PUBLIC)[-1 if lab.quick and not lab.settings.folder else 0 :]
    if lab.as_published:
        tables += [replace(table, options={"discretize": "quantile:2"}) for table in lab.tables(BINNED)]
        tables += [random_sets(lab.inputs, lab.seed, *shape) for shape in COVERS]
    race_all(lab, tables)


@study("minimum-unseen", "The same, on other shapes and seeds, and on clauses with local structure", 600, one_core=True)
def unseen(lab: Lab) -> None:
    random, folder = Random(lab.seed + 1), lab.inputs
    tables = [random_sets(folder, lab.seed + 1, 100, 3, 36, components=6)]
    if lab.as_published:
        tables += [random_sets(folder, lab.seed + 1, *shape) for shape in UNSEEN_COVERS]
        bins = UNSEEN_BINS | WIDE_BINS
        tables += [replace(one, options={"discretize": f"quantile:{bins[one.name]}"}) for one in lab.tables(list(bins))]
        points = [(random.random(), random.random()) for _ in range(900)]
        near = [(a, b) for a, b in combinations(range(900), 2) if math.dist(points[a], points[b]) < 0.05]
        cells = list(product(range(8), range(16)))
        around = [[at for at, other in enumerate(cells) if math.dist(cell, other) <= 1] for cell in cells]
        banded = [random.sample(range(start, start + 10), 3) for start in random.choices(range(290), k=600)]
        for name, family in ("near points", near), ("grid neighbourhoods", around), ("banded triples", banded):
            path = folder / f"{name}, seed {lab.seed}.dat"
            path.write_text("".join(" ".join(map(str, one)) + "\n" for one in family))
            tables.append(Table(name, path, {"sets": True}))
    race_all(lab, tables)


@benchmark("hard", "The hardest minima, from the file on all cores", LISTABLE + UNLISTABLE, quick={"time_limit": 5})
def hard(table: Table, time_limit: float = 600) -> Lines:
    best, seconds = timed(lambda: table.load().minimum(time_limit=time_limit), runs=1)
    line = {"Answer": best.verdict, "Seconds": seconds}
    if table.name not in UNLISTABLE:
        every, seconds = timed(lambda: table.load().minimum(time_limit=time_limit, all=True), runs=1)
        line |= {"With `--all`": len(every.reducts) if every.complete else "time-out", "Seconds for all": seconds}
    yield line
