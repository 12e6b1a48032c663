"""Every command, format, criterion and missing rule, beside the cost of reading the input and writing the output."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import satreduct
from experiments.benchmark import SECONDS, Lines, tabulate
from experiments.lab import Lab, study
from experiments.tables import Table, random_table
from experiments.timing import COMMAND, process, timed
from satreduct.baselines.heuristics import METHODS
from satreduct.discern.criteria import CRITERIA
from satreduct.output.formats import FORMATS

HELD_OUT = 2000  # added to the seed, so that no other study draws these tables
TIME_LIMIT = 20
OUT = Path("out")

Call = Callable[[satreduct.Problem], object]


def shuffled(table: Table, seed: int) -> Path:
    """Rows and attributes in random order, with one cell in a thousand missing."""
    header, *rows = csv.reader(table.plain_bytes().decode().splitlines())
    random, cells = np.random.default_rng(seed), np.array(rows, object)
    cells[:, :-1][random.random(cells[:, :-1].shape) < 0.001] = "?"
    columns = [*random.permutation(len(header) - 1), len(header) - 1]
    with open("shuffled.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(np.vstack([np.array(header, object), random.permutation(cells)])[:, columns])
    return Path("shuffled.csv")


def paths(names: tuple[str, ...], bound: dict[str, int]) -> Iterator[tuple[list[object], dict[str, str], Call]]:
    """Each as a command, and as the options and the call that do the same in Python."""
    running: dict[str, Any] = {"jobs": 1, "time_limit": TIME_LIMIT}
    asking, flags = running | bound, [f"--max-size={size}" for size in bound.values()]

    def count(problem: satreduct.Problem, **how: Any) -> None:
        if not problem.count(**how, **asking).complete:
            raise satreduct.TimeLimitError

    def write(problem: satreduct.Problem, form: str = "text", **how: Any) -> None:
        run = problem.reducts(**(running if "limit" in how else asking), **how)
        run.write(OUT, form)
        if run.status == "time limit":
            raise satreduct.TimeLimitError

    def minimum(problem: satreduct.Problem) -> None:
        if not problem.minimum(**running).optimal:
            raise satreduct.TimeLimitError

    yield ["info"], {}, lambda problem: problem.info(**running)
    for criterion in CRITERIA:
        yield ["count", *flags], {"criterion": criterion}, count
    for rule in "any", "drop":
        yield ["count", *flags], {"missing": rule}, count
    yield ["count", "--by-attribute", *flags], {}, partial(count, by_attribute=True)
    yield ["count", "--estimate", *flags], {}, lambda problem: problem.estimate(**asking)
    for form in FORMATS:
        yield ["enumerate", f"--format={form}", *flags], {}, partial(write, form=form)
    yield ["enumerate", "--by-size", *flags], {}, partial(write, by_size=True)
    yield ["enumerate", "--limit=100"], {}, partial(write, limit=100)
    yield ["minimum"], {}, minimum
    yield ["export"], {}, lambda problem: problem.export(OUT, **running)
    for method in METHODS:
        yield ["heuristic", f"--method={method}"], {}, lambda p, m=method: p.heuristic(m, time_limit=TIME_LIMIT)
    yield ["verify", "--candidates=all.txt"], {}, lambda problem: problem.verify(names)
    yield ["report", *flags], {}, lambda problem: problem.report(**asking).write(OUT)
    yield ["(iterating tuples)"], {}, lambda problem: deque(problem.reducts(**asking), 0)


def measure(table: Table, seed: int, bound: dict[str, int]) -> Lines:
    def in_python(options: dict[str, str], call: Call) -> object:
        return call(satreduct.load(path, **options))

    def line(label: str, work: Callable[[], object], command: list[object]) -> dict[str, object]:
        OUT.write_bytes(b"")
        try:
            _, seconds = timed(work, runs=1)
        except satreduct.TimeLimitError:
            return {"Path": label, "Python (s)": "time-out"}
        seconds = min(seconds, timed(work, runs=1)[1]) if seconds < 1 else seconds  # the first pays for imports
        floor = reading + timed(partial(Path("copy").write_bytes, OUT.read_bytes()), runs=1)[1]
        # The verdict on all attributes is "redundant" and a report may be partial, which are no failures here.
        whole = {"Command (s)": process(command, runs=1, statuses=(0, 1, 3)).seconds} if command else {}
        return {
            "Path": label,
            "Python (s)": seconds,
            "Reading and writing (s)": floor,
            "Ratio": seconds / floor,
        } | whole

    path = shuffled(table, seed)
    problem, reading = timed(partial(satreduct.load, path))
    Path("all.txt").write_text(", ".join(problem.attributes))
    for (verb, *flags), options, call in paths(problem.attributes, bound):
        flags += [f"--{name}={value}" for name, value in options.items()]
        extra = ["-o", OUT] * (verb in ("enumerate", "export", "report")) + [f"--time-limit={TIME_LIMIT}"]
        command = [] if "(" in verb else [*COMMAND, verb, path, *flags, *extra]
        yield line(" ".join([verb, *flags]), partial(in_python, options, call), command)
    yield line("(selector)", selecting(path), [])


def selecting(path: Path) -> Callable[[], object]:
    from pyarrow.csv import ConvertOptions, read_csv

    from satreduct.sklearn import ReductSelector

    frame = read_csv(path, convert_options=ConvertOptions(null_values=["?"], strings_can_be_null=True)).to_pandas()
    return partial(ReductSelector(time_limit=TIME_LIMIT).fit, frame.iloc[:, :-1], frame.iloc[:, -1])


@study("paths", "Every path, on shuffled and generated tables", SECONDS)
def every_path(lab: Lab) -> None:
    seed = lab.seed + HELD_OUT
    cases: list[tuple[Table, dict[str, int]]] = []
    if lab.settings.folder or lab.quick:
        cases += [(table, {}) for table in lab.tables(["lymphography", "student-mat", "connect-4"])]
    if lab.as_published:
        cases += [(random_table(lab.inputs, seed, 150, 48, 4), {})]
        cases += [(random_table(lab.inputs, seed, 200_000, 16, 6), {})]
        cases += [(random_table(lab.inputs, seed, 60, 10_000, 3), {"max_size": 2})]
    tabulate(lab, "Results", {table.name: partial(measure, table, seed, bound) for table, bound in cases})


def across_a_word(table: Table) -> Lines:
    problem = table.load()
    found, counting = timed(lambda: problem.count(jobs=1).count)
    works = {"Listing": lambda: problem.reducts(jobs=1).write(OUT), "Tuples": lambda: deque(problem.reducts(jobs=1), 0)}
    seconds = {"Counting": counting} | {name: timed(work)[1] for name, work in works.items()}
    yield {"Reducts": found} | {f"{name} (ns a reduct)": 1e9 * spent / found for name, spent in seconds.items()}


@study("widths", "The step from one word of attributes to two", SECONDS)
def widths(lab: Lab) -> None:
    tables = [random_table(lab.inputs, lab.seed, 10 if lab.quick else 80, width, 5) for width in (64, 65)]
    tabulate(lab, "Results", {table.name: partial(across_a_word, table) for table in tables})
