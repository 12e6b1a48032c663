"""Importance and stability: their time on public tables, and their verdicts on tables whose truth is known."""

import json
from functools import partial

import numpy as np

from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process
from satreduct import Problem
from satreduct.base.tunables import tuned


@benchmark("importance", "Importance, whole process", ["promoters", "splice", "gene-leukemia", "kddcup99-10pct"])
def importance(table: Table) -> Lines:
    run = process([*COMMAND, "importance", *table.arguments, "--top", 6, "--json"], runs=1)
    found = json.loads(run.output)
    first = ", ".join(one["name"] for one in found["attributes"])
    yield {"First six": first, "Orders": found["orders"], "Settled": found["settled"], "Seconds": run.seconds}


@benchmark("stability", "Ten folds and 100 shuffles, whole process", ["gene-colon", "promoters"], quick={"shuffles": 3})
def stability(table: Table, shuffles: int = 100) -> Lines:
    run = process([*COMMAND, "stability", *table.arguments, "--shuffles", shuffles, "--json"], runs=1, statuses=(0, 3))
    found = json.loads(run.output)
    figures = "size", "overlap", "accuracy", "baseline", "p_value", "undecided"
    yield {name.replace("_", "-").capitalize(): found[name] for name in figures} | {"Seconds": run.seconds}


def parities(size: int, seeds: int, rows: int) -> Lines:
    """Among 30 columns, of which the others have eight values; 5% of the decisions are flipped."""
    tuned.change(counting_smallest_seconds=0.001)  # the ranking does not use them
    found = 0
    for random in map(np.random.default_rng, range(seeds)):
        cells, true = random.integers(8, size=(rows, 30)), random.choice(30, size, replace=False)
        cells[:, true] %= 2
        problem = Problem.from_arrays(cells, cells[:, true].sum(axis=1) % 2 ^ (random.random(rows) < 0.05))
        first = {one.name for one in problem.importance(top=size).attributes}
        found += first == {problem.attributes[column] for column in true}
    yield {"Tables": seeds, "True columns first": found}


def noise(tables: int) -> Lines:
    """Of 20 to 40 rows and 6 to 14 columns of two to four values, so that some are inconsistent; 39 shuffles each."""
    p_values = []
    for seed in range(tables):
        random = np.random.default_rng([1, seed])
        rows, columns, values = random.integers([20, 6, 2], [41, 15, 5])
        cells, decisions = random.integers(values, size=(rows, columns)), random.integers(2, size=rows)
        problem = Problem.from_arrays(cells, decisions, criterion="positive")
        p_values.append(problem.stability(folds=0, shuffles=39, seed=seed).p_value)
    yield {"Tables": tables, "p at most 0.05": sum(p <= 0.05 for p in p_values)}


@study("parities", "Planted parities, and the p-value on pure noise", SECONDS, one_core=False)
def planted(lab: Lab) -> None:
    seeds, rows, tables = (1, 50, 1) if lab.quick else (20, 3000, 200)
    tabulate(lab, "Importance", {f"parity of {size}": partial(parities, size, seeds, rows) for size in (2, 3)})
    tabulate(lab, "Stability", {"noise": partial(noise, tables)})
