"""Counting and listing beside SHD, `sat` beside Hitman, and start-up. SHD is taken from PATH."""

import runpy
import sys
from functools import partial
from pathlib import Path
from time import perf_counter

import satreduct
from experiments import enumerators
from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed

TABLES = ["dermatology", "lung-cancer", "promoters", "student-mat", "student-por", "satimage", "audiology"]
INSTANCES = [*TABLES, "win3200", "win6400", "win12800", "p8_1000", "dualmatching28"]
UNTUNED = ["cylinder-bands", "sponge", "flags", "win1600", "p98_4000", "ac_130k"]
RATE_SECONDS = 30
TIMED_OUT = 124  # the status of `timeout`


def clause_file(table: Table) -> Path:
    """A hypergraph as it is, or a table's minimal discernibility set."""
    if table.options.get("sets") and table.path.suffix == ".dat":
        return table.path
    table.load().export("clauses.dat", "dat")
    return Path("clauses.dat")


def shd(*files: object) -> tuple[int, float]:
    """Its count, and its seconds in the faster of its two modes."""
    first = process(["shd", "D", *files])
    stopped = ["timeout", first.seconds] * (first.seconds > 1)  # the other mode can take a hundred times as long
    fastest = min(first, process([*stopped, "shd", "0", *files], statuses=(0, TIMED_OUT)))
    return int(fastest.output.split()[0]), fastest.seconds


@benchmark(
    "counting",
    "Counting beside SHD, from a file of clauses",
    {"The headline instances": INSTANCES, "Instances that played no part in tuning": UNTUNED},
    ratio=True,
    one_core=True,
    needs="shd",
)
def counting(table: Table) -> Lines:
    path = clause_file(table)
    expected, theirs = shd(path)
    found, ours = timed(lambda: satreduct.load(path, sets=True).count(jobs=1).count, runs=5)
    expect(found == expected, f"SHD counts {expected} and satreduct {found}.")
    yield {"Reducts": found, "SHD (s)": theirs, "satreduct (s)": ours}


def beside_kernel(source: Path, table: Table) -> Lines:
    kernel, path = runpy.run_path(str(source)), clause_file(table)
    problem = satreduct.load(path, sets=True)
    kernel["count"](kernel["read"](path))  # compiles it
    _, theirs = timed(partial(kernel["count"], kernel["read"](path)))
    yield {"Kernel (s)": theirs, "satreduct (s)": timed(partial(problem.count, jobs=1))[1]}


@study("probe", "Counting beside a bare one-word kernel", SECONDS)
def probe(lab: Lab) -> None:
    source = Path(lab.settings.folder or "", "..", "probes", "word_search.py").resolve()
    if not (lab.settings.folder and source.exists()):
        lab.page.say("There is no `probes/word_search.py` beside the folder, so there is nothing to compare with.")
        return
    tables = lab.tables([*TABLES[:-1], "p8_1000", "dualmatching28"])
    tabulate(lab, "Results", {table.name: partial(beside_kernel, source, table) for table in tables}, ratio=True)


@benchmark(
    "listing",
    "Listing to a file beside SHD, whole process",
    ["lung-cancer", "promoters"],
    ratio=True,
    one_core=True,
    needs="shd",
)
def listing(table: Table) -> Lines:
    expected, theirs = shd(clause_file(table), "theirs")
    ours = process([*COMMAND, "enumerate", *table.arguments, "--format", "dat", "-o", "ours", "--jobs", 1])
    with Path("ours").open("rb") as lines:
        expect((found := sum(1 for _ in lines)) == expected, f"SHD lists {expected} and satreduct {found}.")
    yield {"Peak memory (MB)": ours.megabytes, "SHD from clauses (s)": theirs, "satreduct from CSV (s)": ours.seconds}


@benchmark("sat", f"`sat` beside Hitman, for at most {RATE_SECONDS} s", ["dermatology", "lung-cancer"], one_core=True)
def sat(table: Table) -> Lines:
    def hitman() -> int:
        deadline, found = perf_counter() + RATE_SECONDS, 0
        for _ in enumerators.hitman(problem):
            found += 1
            if perf_counter() > deadline:
                break
        return found

    import pysat.examples.hitman  # noqa: F401  (so that neither side pays for it)

    problem = table.load()
    theirs, slow = timed(hitman, runs=1)
    run = problem.reducts(engine="sat", jobs=1, time_limit=RATE_SECONDS)
    ours, quick = timed(lambda: sum(map(len, run.batches())), runs=1)
    expect(ours == theirs or slow > RATE_SECONDS or not run.complete, f"Hitman lists {theirs} and satreduct {ours}.")
    yield {
        "Hitman: reducts": theirs,
        "Hitman (s)": slow,
        "`sat`: reducts": ours,
        "`sat` (s)": quick,
        "Ratio of rates": ours / quick / (theirs / slow),
    }


@benchmark("startup", "Start-up, in CPU seconds", ["zoo"], quick={"runs": 1})
def startup(table: Table, runs: int = 15) -> Lines:
    commands = [sys.executable, "-c", "import numpy"], [*COMMAND, "enumerate", *table.arguments]
    numpy, ours = (process(command, runs).cpu_seconds for command in commands)
    yield {"`import numpy`": numpy, "`enumerate`": ours, "Ratio": ours / numpy}


@benchmark(
    "interfaces", "Seconds by engine and interface", ["zoo", "soybean-large-307", "cylinder-bands", "student-por"]
)
def interfaces(table: Table) -> Lines:
    command = [*COMMAND, "enumerate", *table.arguments, "-o", "out", "--jobs", 1, "--engine"]
    seconds = {f"Command, `{engine}`": process([*command, engine]).seconds for engine in ("auto", "sat", "search")}
    yield seconds | {"Python, to a list of tuples": timed(lambda: len(list(table.load().reducts(jobs=1))))[1]}
