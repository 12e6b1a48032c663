"""Estimates against true counts, and against each other where there is no count."""

import csv
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base.figures import rounded
from satreduct.base.tunables import tuned

MANY_REDUCTS = 100_000
OTHER_COUNTS = {"optdigits": 230_526_150, "win6400": 1_277_933, "win12800": 4_587_967}


def estimated(table: Table, known: int | None) -> Lines:
    tuned.change(cheap_search_share=0)  # or most of these would simply be counted
    problem = table.load()
    true = known or problem.count().count
    runs = [timed(partial(problem.estimate, seed=seed), runs=1) for seed in range(10)]
    errors = [abs(run.estimate / true - 1) for run, _ in runs]
    listing = median(run.listing_seconds for run, _ in runs)
    yield {
        "Reducts": true,
        "Median error": f"{median(errors):.1%}",
        "Worst error": f"{max(errors):.1%}",
        "Interval held, of 10": sum(run.low is not None and run.low <= true <= run.high for run, _ in runs),
        "Seconds": median(seconds for _, seconds in runs),
        "Listing time, estimated (s)": listing,
        "Measured (s)": timed(partial(problem.reducts(jobs=1).write, os.devnull), runs=2)[1] if listing < 60 else "",
    }


@study("estimates", "Estimates against true counts, ten seeds each", SECONDS, one_core=False)
def estimates(lab: Lab) -> None:
    """On the largest counts of the folder's expected.tsv. Without that file, each table is counted first."""
    answers = Path(lab.settings.folder or "", "expected.tsv")
    if not (lab.as_published and answers.exists()):
        tabulate(lab, "Results", {table.name: partial(estimated, table, None) for table in lab.tables()})
        return
    rows = csv.DictReader(answers.read_text().splitlines(), delimiter="\t")
    known = [(row["table"], row["missing"], int(row["reducts"])) for row in rows if int(row["reducts"]) > MANY_REDUCTS]
    cases = {}
    for name, missing, true in [*known, *((name, "value", true) for name, true in OTHER_COUNTS.items())]:
        for table in lab.tables([name]):
            read = replace(table, options=table.options | {"missing": missing})
            cases[name + f", {missing}" * (missing != "value")] = partial(estimated, read, true)
    tabulate(lab, "Results", cases)


@benchmark(
    "hard-estimates",
    "Estimates of tables that cannot be counted, whole process",
    ["splice", "cnae-9", "gene-colon", "arrhythmia"],
    quick={"seeds": 2},
)
def hard_estimates(table: Table, seeds: int = 10) -> Lines:
    command = [*COMMAND, "count", *table.arguments, "--estimate", "--json", "--seed"]
    runs = [process([*command, seed], runs=1) for seed in range(seeds)]
    found = [json.loads(run.output) for run in runs]
    yield {
        "Least": rounded(min(one["estimate"] for one in found)),
        "Greatest": rounded(max(one["estimate"] for one in found)),
        "With an interval": sum(one["low"] is not None for one in found),
        "Slowest (s)": max(run.seconds for run in runs),
    }
