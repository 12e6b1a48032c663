"""Tolerance, radius and dominance. No peer lists these reducts, so the yardsticks are equality and a plain program."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.discern.scan import scan

SHARE = 0.1
RELATIONS = {"tolerance": f"--tolerance={SHARE}", "radius": "--radius=0.15", "dominance": "--dominance"}


def under(table: Table, relation: str) -> Table:
    """Classes are ordered as their names sort."""
    data = table.load()._subject.data
    options: dict[str, dict[str, Any]] = {
        "equality": {"criterion": "positive"},
        "tolerance": {"tolerance": SHARE},
        "dominance": {"dominance": True, "order": {data.decision_names[0]: sorted(data.decision_domain.texts)}},
    }
    return replace(table, options=table.options | options[relation])


def scan_seconds_a_pair(table: Table, jobs: int) -> float:
    """Of every pair of distinct rows with different decisions."""
    subject = replace(table, options=table.options | {"criterion": "pairwise"}).load()._subject
    rows, nothing = subject.rows(Clock()), sets.empty(sets.words_for(len(subject.data.names)))
    return timed(partial(scan, rows, nothing, Clock(), jobs))[1] / rows.rival_count


@benchmark("windows", "The pair scan under each relation, in nanoseconds a pair", ["satimage", "letter"])
def windows(table: Table) -> Lines:
    for jobs in 1, 2:
        relations = "equality", "tolerance", "dominance"
        yield {"Jobs": jobs} | {name.title(): 1e9 * scan_seconds_a_pair(under(table, name), jobs) for name in relations}


def plainly(table: Table, relation: str) -> int:
    """Compare each row with all of another class in NumPy, absorb, and let SHD count. For numbers only."""
    import pandas as pd

    frame = pd.read_csv(table.path)
    cells, classes = frame.iloc[:, :-1].to_numpy(), np.unique(frame.iloc[:, -1].astype(str), return_inverse=True)[1]
    amounts, bits = SHARE * np.ptp(cells, axis=0), 1 << np.arange(cells.shape[1])
    found = [np.zeros(0, np.int64)]
    for own in np.unique(classes):
        others, signs = cells[classes != own], np.sign(classes[classes != own] - own)[:, None]
        for row in cells[classes == own]:
            told = np.abs(others - row) > amounts if relation == "tolerance" else (others - row) * signs > 0
            if (clauses := told @ bits).all():
                found.append(clauses)
            if len(found) > 256:
                found = [_absorbed(np.concatenate(found))]
    lines = (" ".join(map(str, sets.members(clause))) for clause in _absorbed(np.concatenate(found)).tolist())
    Path("clauses.dat").write_text("".join(f"{line}\n" for line in lines))
    return int(process(["shd", "0", "clauses.dat"], runs=1).output.split()[0])


def _absorbed(clauses: np.ndarray) -> np.ndarray:
    kept = []
    while len(clauses):
        kept.append(clauses[np.bitwise_count(clauses).argmin()])
        clauses = clauses[clauses & kept[-1] != kept[-1]]
    return np.array(kept, np.int64)


@benchmark(
    "plain-pairs",
    "Counting under a relation beside NumPy and SHD, reading included",
    ["satimage", "letter"],
    ratio=True,
    one_core=True,
    needs="shd",
)
def plain_pairs(table: Table) -> Lines:
    if not all(domain.numeric for domain in table.load()._subject.data.domains):
        return
    for relation in "tolerance", "dominance":
        expected, theirs = timed(partial(plainly, table, relation), runs=1)
        count, ours = timed(partial(_count, under(table, relation)))
        expect(count == expected, f"SHD has {expected} reducts and satreduct {count}.")
        yield {"Relation": relation, "NumPy and SHD (s)": theirs, "satreduct (s)": ours}


def _count(table: Table) -> int:
    return table.load().count(jobs=1).count


def write_measurements(path: Path, rows: int, seed: int) -> None:
    """Twelve uniform columns with three decimals, and three classes by the sum of the first four."""
    thousandths = np.random.default_rng(seed).integers(0, 1000, (rows, 12))
    text = np.tile(np.frombuffer(b"0.000," * 12 + b"0\n", np.uint8), (rows, 1))
    for place, unit in enumerate((100, 10, 1)):
        text[:, 2 + place : 72 : 6] += (thousandths // unit % 10).astype(np.uint8)
    text[:, -2] += np.digitize(thousandths[:, :4].sum(axis=1), [1700, 2300]).astype(np.uint8)
    path.write_bytes(",".join([*(f"a{number}" for number in range(1, 13)), "d\n"]).encode() + text.tobytes())


def smallest_and_verdict(path: Path, relation: str) -> Lines:
    asked = [path, RELATIONS[relation], "--json", "--time-limit=120"]
    found = process([*COMMAND, "minimum", *asked], runs=1)
    reduct = json.loads(found.output)["reducts"][0]
    judged = process([*COMMAND, "verify", *asked, "--candidate", "{" + ",".join(reduct) + "}"], runs=1)
    yield {
        "Smallest": len(reduct),
        "`minimum` (s)": found.seconds,
        "One verdict (s)": judged.seconds,
        "Peak memory (MB)": max(found.megabytes, judged.megabytes),
    }


def _generated(rows: int, seed: int, relation: str) -> Lines:
    write_measurements(Path("measured.csv"), rows, seed)
    return smallest_and_verdict(Path("measured.csv"), relation)


@study(
    "tall-relations", "A smallest reduct of a tall table under each relation, whole process", SECONDS, one_core=False
)
def tall_relations(lab: Lab) -> None:
    rows = 300 if lab.quick else 500_000
    cases = {f"{rows:,} rows, {name}": partial(_generated, rows, lab.seed, name) for name in RELATIONS}
    for table in lab.tables(["shuttle"]) if lab.as_published else ():
        cases |= {f"{table.name}, {name}": partial(smallest_and_verdict, table.path, name) for name in RELATIONS}
    tabulate(lab, "Results", cases)
