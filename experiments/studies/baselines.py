"""What the heuristics and the verifier cost."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import satreduct
from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect, peak_megabytes
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base.clock import Clock
from satreduct.baselines.heuristics import METHODS, run_heuristic
from satreduct.verify.verdicts import Verdict, Verifier


def one_heuristic(table: Table, method: str) -> Lines:
    subject = table.subject()
    [answer], seconds = timed(partial(run_heuristic, Verifier(*subject), method, Clock()), runs=1)
    verdict = Verifier(*subject).verdict(answer.mask).verdict
    expect(verdict != "insufficient", "The set is insufficient.")
    yield {"Size": len(answer.attributes), "Verdict": verdict, "Seconds": seconds, "Peak memory (MB)": peak_megabytes()}


@study("heuristic-cost", "The time and memory of each heuristic", SECONDS, one_core=False)
def heuristic_cost(lab: Lab) -> None:
    tables, methods = lab.tables(["mushroom", "letter"]), lab.methods(dict.fromkeys(METHODS))
    cases = {f"{table.name}, {name}": partial(one_heuristic, table, name) for table in tables for name in methods}
    tabulate(lab, "Results", cases)


@benchmark("verifier", "Verifying one candidate beside reading the table", ["kddcup99-10pct"])
def verifier(table: Table) -> Lines:
    def judge(mask: int) -> Verdict:
        return Verifier(*subject).verdict(mask)

    subject, reading = timed(table.subject)
    reduct = run_heuristic(Verifier(*subject), "matrix-core", Clock())[0].mask
    for mask in reduct, reduct & reduct - 1, (1 << len(subject[0].names)) - 1:
        verdict, seconds = timed(partial(judge, mask))
        times = {"Verifying (s)": seconds, "Reading (s)": reading, "Ratio": seconds / reading}
        yield {"Attributes": mask.bit_count(), "Verdict": verdict.verdict} | times


@benchmark("long-list", "Verifying all reducts beside listing them, whole process", ["dermatology"])
def long_list(table: Table) -> Lines:
    listing = process(
        [*COMMAND, "enumerate", *table.arguments, "--engine", "sat", "--jobs", 1, "-o", "reducts"]
    ).seconds
    verifying = process([*COMMAND, "verify", *table.arguments, "--candidates", "reducts"]).seconds
    yield {"Listing with `sat` (s)": listing, "Verifying (s)": verifying, "Ratio": verifying / listing}


RELATIONS = {"tolerance 0.1": {"tolerance": 0.1}, "radius 0.15": {"radius": 0.15}, "dominance": {"dominance": True}}


def one_verdict(load: Callable[[], satreduct.Problem]) -> Lines:
    problem = load()
    verdict, seconds = timed(partial(problem.verify, problem.attributes), runs=1)
    yield {
        "Attributes": len(problem.attributes),
        "Verdict": verdict.verdict,
        "Seconds": seconds,
        "Peak memory (MB)": peak_megabytes(),
    }


def measured(rows: int, **relation: Any) -> satreduct.Problem:
    """Sixteen uniform numbers of four decimals, and three classes by the sum of the first six."""
    cells = np.random.default_rng(0).random((rows, 16)).round(4)
    return satreduct.load(cells, np.digitize(cells[:, :6].sum(axis=1), [2.5, 3.5]), **relation)


@study(
    "verifier-relations", "The verdict on all attributes of a tall table, under each relation", SECONDS, one_core=False
)
def verifier_relations(lab: Lab) -> None:
    rows = 2000 if lab.quick else 500_000
    loaders = {table.name: partial(satreduct.load, table.path, **table.options) for table in lab.tables(["shuttle"])}
    loaders[f"{rows:,} generated rows"] = partial(measured, rows)
    cases = {
        f"{name}, {words}": partial(one_verdict, partial(load, **relation))
        for name, load in loaders.items()
        for words, relation in RELATIONS.items()
    }
    tabulate(lab, "Results", cases)


@benchmark("certificate", "Writing and checking a certificate, whole process", ["dermatology"])
def certificate(table: Table) -> Lines:
    arguments = [*table.arguments, "--missing", "drop"]
    process([*COMMAND, "enumerate", *arguments, "-o", "reducts"])
    writing = process([*COMMAND, "verify", *arguments, "--candidates", "reducts", "--faults", "--certificate", "proof"])
    checking = process([*COMMAND, "verify", table.path, "--check", "proof"])
    yield {"Writing (s)": writing.seconds, "Checking (s)": checking.seconds}
