"""Solvers against tree search: on a folder of tables, and on generated tables that vary in one way."""

from collections.abc import Iterator, Sequence
from math import inf
from statistics import geometric_mean, median_high

from experiments.enumerators import METHODS, OTHER_SOLVERS
from experiments.isolation import OUT_OF_MEMORY, TIME_OUT
from experiments.lab import Lab, study
from experiments.page import cell, text
from experiments.plots import Panel
from experiments.record import Run
from experiments.tables import random_table

BASE = {"rows": 60, "attributes": 20, "values": 3, "inconsistency": 0}
SWEEPS = {
    "rows": (10, 30, 100, 300, 1000),
    "attributes": (8, 14, 20, 26, 32),
    "values": (2, 3, 5, 10, 30),
    "inconsistency": (0, 0.25, 0.5, 0.75, 0.95),
}
EASY_SECONDS = 0.1
WHAT_IS_TIMED = (
    "Every method gets the same minimal clauses and one core. Our engines list packed sets, and Hitman (in its best "
    "mode, `sat` with `mgh`) lists of names; reading the clauses, importing the solvers, linking kernels and hashing "
    "the answer are not timed. SHD only counts, and its time is that of its whole process, reading included. "
    "Each time is that of a first call in a fresh process, as the median of the repeats. "
    "A `?` marks an answer that no other method could confirm."
)

Runs = dict[str, Run]


def seconds(run: Run) -> object:
    return f"{cell(run['seconds'])} ?" if run.ok and not run["count_confirmed_by"] else run.shown("seconds")


def reducts(runs: Runs) -> object:
    return next((run["count"] for run in runs.values() if run.ok), "")


def fastest(runs: Runs) -> str:
    return min((name for name in runs if runs[name].ok), key=lambda name: runs[name]["seconds"], default="")


@study("engines", "Solvers against tree search", seconds=5, repeats=3)
def engines(lab: Lab) -> None:
    methods, page = lab.methods(METHODS), lab.page
    results = {table.name: runs for table in lab.tables() if (runs := lab.race(table, methods))}
    if not results:
        return
    page.say(f"{len(results)} tables. {WHAT_IS_TIMED}")
    yardstick = "search" if "search" in methods else next(iter(methods))
    header = ["Method", "Finished", "Time-outs", "Out of memory", "Other faults", "Fastest on"]
    header += [f"Time over {text(yardstick)}'s"]
    page.table("Total time", header, (_totals(name, list(results.values()), yardstick) for name in methods))
    page.say("The last column is a geometric mean over the tables that both finished, which flatters a slow method.")
    solved = {name: sorted(runs[name]["seconds"] for runs in results.values() if runs[name].ok) for name in methods}
    lines = {name: list(enumerate(times, 1)) for name, times in solved.items()}
    page.plot("Cactus plot", [Panel("tables finished", "seconds allowed for each", lines, cap=lab.caps.seconds)])
    header = ["Method", "First reduct (s), median", "Worst", "Longest delay (s), median", "Worst"]
    header += ["Peak memory (MB), median", "Worst"]
    by_method = ([name, *_spread([runs[name] for runs in results.values()], lab.caps.seconds)] for name in methods)
    page.table("Delay and memory", header, by_method)
    page.say(
        "A run that timed out counts with what it had shown by then, but SHD's do not count. Memory is that of the "
        "whole process, Python and the kernels' linker included. SHD buffers its output, so its first reduct is an "
        "upper bound and its delays are not seen; its memory has a floor, that of the small process that starts it."
    )
    hard = {name: runs for name, runs in results.items() if len(results) <= 12 or not all(map(_is_easy, runs.values()))}
    solvers = [name for name in methods if name in OTHER_SOLVERS]
    for title, columns in (
        ("Seconds by table", [name for name in methods if name not in solvers]),
        ("Seconds by SAT solver", ["sat"] * ("sat" in methods) + solvers if solvers else []),
    ):
        rows = [[name, reducts(runs), *(seconds(runs[method]) for method in columns)] for name, runs in hard.items()]
        rows.sort(key=lambda row: row[1] or inf)
        page.table(title, ["Table", "Reducts", *map(text, columns)], rows if columns else [])
    if easy := len(results) - len(hard):
        page.say(f"Every method finishes the other {easy} tables in under {EASY_SECONDS} s each.")


def _is_easy(run: Run) -> bool:
    return run.ok and run["seconds"] < EASY_SECONDS


def _totals(name: str, results: list[Runs], yardstick: str) -> list[object]:
    statuses = [runs[name].status for runs in results]
    counts = [statuses.count(status) for status in ("ok", TIME_OUT, OUT_OF_MEMORY)]
    ratios = [
        runs[name]["seconds"] / runs[yardstick]["seconds"] for runs in results if runs[name].ok and runs[yardstick].ok
    ]
    wins = sum(fastest(runs) == name for runs in results)
    return [name, *counts, len(statuses) - sum(counts), wins, geometric_mean(ratios) if ratios else ""]


def _spread(runs: Sequence[Run], cap: float) -> Iterator[object]:
    """A run that had to be ended from outside was giving no reducts, so its waits count as beyond the cap."""
    watched = any("delay" in run.figures for run in runs)
    silent = [inf for run in runs if watched and run.status == TIME_OUT and not run.figures]
    for figure, unseen in ("first", silent), ("delay", silent), ("megabytes", []):
        values = [run[figure] for run in runs if figure in run.figures] + unseen
        for value in (median_high(values), max(values)) if values else ("", ""):
            yield f"over {cap:g}" if value == inf else value


@study("sweeps", "Where each method wins, as a random table changes in one way", seconds=2, repeats=3)
def sweeps(lab: Lab) -> None:
    methods = lab.methods(METHODS, [name for name in METHODS if name not in ("auto", *OTHER_SOLVERS)])
    base, cap = BASE | ({"rows": 15, "attributes": 10} if lab.quick else {}), lab.caps.seconds
    lab.page.say(
        f"Each point is one table. It has two classes and, but for the one thing that changes, {base['rows']} rows and "
        f"{base['attributes']} attributes of {base['values']} uniform values. Inconsistency is the share of rows that "
        f"have a copy in the other class. {WHAT_IS_TIMED} In the plot, a point on the dotted line did not finish."
    )
    rows, panels = [], []
    for axis, steps in SWEEPS.items():
        steps = steps[:2] if lab.quick else steps
        tables = {step: random_table(lab.inputs, lab.seed, **base | {axis: step}) for step in steps}
        results = {step: runs for step, table in tables.items() if (runs := lab.race(table, methods))}
        for step, runs in results.items():
            rows.append([f"{axis} {step}", reducts(runs), *map(seconds, runs.values()), fastest(runs)])
        lines = {
            name: [(step, runs[name]["seconds"] if runs[name].ok else cap) for step, runs in results.items()]
            for name in methods
        }
        panels.append(Panel(axis, "seconds", lines, log_x=axis in ("rows", "values"), cap=cap, ticks=steps))
    lab.page.plot("Seconds as the table changes", panels)
    lab.page.table("Seconds", ["Table", "Reducts", *map(text, methods), "Fastest"], rows)
