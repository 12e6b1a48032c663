"""Jobs, Dask and checkpoints."""

import filecmp
import json
import os
import random
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table, random_sets
from experiments.timing import COMMAND, process, timed


@benchmark("jobs", "Two jobs beside two processes", ["satimage", "win12800"])
def jobs(table: Table) -> Lines:
    def searched(jobs: int) -> float:
        counted = process([*COMMAND, "count", *table.arguments, "--jobs", jobs, "--json"], runs=1)
        return json.loads(counted.output)["seconds"]["search"]

    def throughput_of_two(run: Callable[[], float]) -> float:
        with ThreadPoolExecutor(2) as pool:
            return sum(1 / future.result() for future in [pool.submit(run), pool.submit(run)])

    def listed(jobs: int) -> float:
        problem = table.load()
        problem.clauses()
        return timed(lambda: problem.reducts(jobs=jobs).write(os.devnull), runs=1)[1]

    apart = max(throughput_of_two(partial(searched, 1)) for _ in range(3))
    together = min(searched(2) for _ in range(3))
    yield {
        "Two one-job counts at once (s)": 2 / apart,
        "One two-job count (s)": together,
        "Share of their throughput": f"{1 / together / apart:.0%}",
        "Listing, one job (s)": min(listed(1) for _ in range(3)),
        "Two jobs (s)": min(listed(2) for _ in range(3)),
    }


def on_cluster(table: Table) -> Lines:
    counting = [*COMMAND, "count", *table.arguments, "--jobs", 2]
    threads, cluster = process(counting), process([*counting, "--scheduler", "local"])
    expect(threads.output == cluster.output, "Threads and Dask give different counts.")
    times = {"Two threads (s)": threads.seconds, "Two local workers (s)": cluster.seconds}
    yield {"Reducts": threads.output.split()[0]} | times | {"Ratio": cluster.seconds / threads.seconds}


@study("dask", "Dask beside threads, whole process", SECONDS, one_core=False, needs="distributed")
def dask(lab: Lab) -> None:
    """On random sets: every public table is counted too soon, or never."""
    table = random_sets(lab.inputs, lab.seed, 150, 10, 30 if lab.quick else 52)
    tabulate(lab, "Results", {table.name: partial(on_cluster, table)})


@benchmark("coil2000", "A long count beside its estimate, whole process", ["coil2000"])
def coil2000(table: Table) -> Lines:
    guess, counted = (process([*COMMAND, "count", *table.arguments, "--json", *how]) for how in (["--estimate"], []))
    yield {
        "Reducts": json.loads(counted.output)["count"],
        "Counting (s)": counted.seconds,
        "Estimate": json.loads(guess.output)["estimate"],
        "Estimating (s)": guess.seconds,
    }


def checkpointed(table: Table, rounds: int) -> Lines:
    """A family of sets is counted, and a table is listed."""
    asked = ["count"] if table.options.get("sets") else ["enumerate", "-o", "out"]
    plain = [*COMMAND, *asked, *table.arguments, "--jobs", 1]
    runs = [[process([*plain, *how], runs=1).seconds for how in ([], ["--checkpoint", "state"])] for _ in range(rounds)]
    without, saved = map(median, zip(*runs, strict=True))
    yield {"Command": asked[0], "Without (s)": without, "With (s)": saved, "Cost (%)": 100 * (saved / without - 1)}


@study("checkpoints", "The cost of a checkpoint, median of 7", SECONDS, one_core=False)
def checkpoints(lab: Lab) -> None:
    tables = [*lab.tables(["satimage"])[:1], random_sets(lab.inputs, lab.seed, 150, 10, 30 if lab.quick else 43)]
    tabulate(lab, "Results", {table.name: partial(checkpointed, table, 1 if lab.quick else 7) for table in tables})


@benchmark("kills", "A listing that is killed and resumed", ["win12800"], quick={"wanted": 3})
def kills(table: Table, wanted: int = 50) -> Lines:
    killed = finished = resumed = 0
    listing = [*COMMAND, "enumerate", *table.arguments, "--format", "dat", "-o"]
    seconds = process([*listing, "unbroken", "--jobs", 1], runs=1).seconds
    while killed < wanted or Path("state").exists() or not finished:
        again = [*listing, "out", "--checkpoint", "state", "--jobs", random.randint(1, 3)]
        resumed += Path("state").exists()
        patience = random.uniform(min(0.2, seconds / 2), 0.75 * seconds) if killed < wanted else None
        try:
            subprocess.run(list(map(str, again)), timeout=patience, check=True, capture_output=True)
        except subprocess.TimeoutExpired:  # which kills with SIGKILL
            killed += 1
            continue
        expect(filecmp.cmp("unbroken", "out", shallow=False), "A resumed listing differs from an unbroken one.")
        Path("out").unlink()
        finished += 1
    yield {"Kills": killed, "Resumptions": resumed, "Files finished, all identical": finished}
