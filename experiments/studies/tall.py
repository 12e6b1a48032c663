"""Tall and wide tables. HPIValid comes from the package `desbordante`, if that is installed."""

import json
from functools import partial
from pathlib import Path

import numpy as np

import satreduct
from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.realistic import realistic_table
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.discern.comparison import Comparison
from satreduct.discern.scan import scan

SCAN_SECONDS = 30


def hpivalid(path: Path) -> set[frozenset[int]]:
    import desbordante

    algorithm = desbordante.ucc.algorithms.HPIValid()
    algorithm.load_data(table=(str(path), ",", True))
    algorithm.execute()
    return {frozenset(key.indices) for key in algorithm.get_uccs()}


def our_keys(path: Path) -> set[frozenset[int]]:
    batches = satreduct.load(path, criterion="keys").reducts(jobs=1).batches()
    return {frozenset(sets.members(key)) for batch in batches for key in sets.to_masks(batch)}


@benchmark(
    "keys",
    "Keys beside HPIValid, reading included",
    ["connect-4", "fars", "kddcup99-10pct"],
    ratio=True,
    one_core=True,
    needs="desbordante",
)
def keys(table: Table) -> Lines:
    path = Path("distinct.csv")  # HPIValid finds no key when a row repeats
    path.write_bytes(b"".join(dict.fromkeys(table.plain_bytes().splitlines(keepends=True))))
    (expected, theirs), (found, ours) = timed(partial(hpivalid, path)), timed(partial(our_keys, path))
    expect(found == expected, f"HPIValid and satreduct differ on {len(found ^ expected)} keys.")
    yield {"Keys": len(found), "HPIValid (s)": theirs, "satreduct (s)": ours}


@benchmark(
    "learning",
    "Learning beside the pair scan",
    ["connect-4", "sleep", "fars", "kddcup99-10pct"],
    ratio=True,
    one_core=True,
)
def learning(table: Table) -> Lines:
    runs = [table.load().count(jobs=1).seconds for _ in range(3)]
    subject = table.subject()
    nothing = sets.empty(sets.words_for(len(subject[0].names)))
    yield {
        "Reading (s)": min(run["read"] for run in runs),
        "Pair scan (s)": timed(lambda: scan(Comparison(*subject).rows(Clock()), nothing, Clock(), 1), runs=1)[1],
        "Learning and search (s)": min(run["clauses"] + run["search"] for run in runs),
    }


def plant(path: Path, rows: int, seed: int) -> None:
    """Forty columns whose reducts are one column from each of three pairs, with two more columns: 8 in all.

    The decision is a sum of five hidden digits. Three of them appear twice, under different codes. The other
    columns are noise, and a few near copies of rows make sure that no amount of noise stands in for a digit.
    """
    random = np.random.default_rng(seed)
    digits, noise = random.integers(0, 10, (rows, 5)), random.integers(0, 10, (rows, 32))
    for digit, row in enumerate(random.choice(rows - 1, 5, replace=False)):
        digits[row + 1], noise[row + 1] = digits[row], noise[row]
        digits[row + 1, digit] = (digits[row, digit] + 1) % 10
    cells = np.column_stack([digits, 9 - digits[:, :3], noise, digits.sum(axis=1) % 10])
    text = np.full((rows, 82), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = cells + ord("0"), ord("\n")
    path.write_bytes(",".join([*(f"a{number}" for number in range(1, 41)), "d\n"]).encode() + text.tobytes())


def find_planted(rows: int, seed: int) -> Lines:
    plant(Path("planted.csv"), rows, seed)
    run = process([*COMMAND, "count", "planted.csv", "--json"])
    answer = json.loads(run.output)
    expect(answer["sizes"] == {"5": 8}, f"The sizes are {answer['sizes']}.")
    yield {
        "Reading, clauses and search (s)": sum(answer["seconds"].values()),
        "Whole process (s)": run.seconds,
        "Peak memory (MB)": run.megabytes,
    }


@study("planted", "Planted reducts in 40 columns", SECONDS, one_core=False)
def planted(lab: Lab) -> None:
    heights = [5000] if lab.quick else [100_000, 1_000_000]
    tabulate(lab, "Results", {f"{rows:,} rows": partial(find_planted, rows, lab.seed) for rows in heights})


def wait_for_reducts(seed: int, kind: str, shape: tuple[int, int]) -> Lines:
    table = realistic_table(Path(), seed, kind, shape)
    problem, reading = timed(table.load, runs=1)
    _, first = timed(lambda: next(iter(problem.reducts(jobs=1))), runs=1)
    try:
        scanning: object = timed(partial(table.load().clauses, jobs=1, time_limit=SCAN_SECONDS), runs=1)[1]
    except satreduct.TimeLimitError:
        scanning = f"over {SCAN_SECONDS}"
    yield {"Reading (s)": reading, "First reduct (s)": first, "All clauses (s)": scanning}


@study("first-reducts", "The wait for a tall table's first reduct, in a listing of all", SECONDS)
def first_reducts(lab: Lab) -> None:
    tables = {"survey": (300, 12)} if lab.quick else {"survey": (200_000, 48), "records": (300_000, 40)}
    cases = {f"{kind}, {shape[0]:,} x {shape[1]}": (lab.seed, kind, shape) for kind, shape in tables.items()}
    tabulate(lab, "Results", {name: partial(wait_for_reducts, *recipe) for name, recipe in cases.items()})


@benchmark(
    "wide", "Wide tables, seconds for the whole process", ["gene-leukemia", "dbworld-bodies", "cnae-9", "optdigits"]
)
def wide(table: Table) -> Lines:
    questions = "enumerate --limit 1000", "enumerate --max-size 2", "export"
    yield {
        f"`{asked}`": process([*COMMAND, *asked.split(), *table.arguments, "-o", "out"]).seconds for asked in questions
    }
