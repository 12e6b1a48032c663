"""Short clauses and long reducts beside SHD, and counts of what has structure. SHD is taken from PATH."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import satreduct
from experiments.benchmark import SECONDS, Lines, tabulate
from experiments.families import Clauses, bipartite, grid, matching, random_sets, self_dual_fano, threshold, tree
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.studies.enumeration import counting
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed

Family = Callable[[], Clauses]


def _random(kind: str, members: int, *shapes: tuple[int, float]) -> dict[str, Family]:
    return {f"{kind}, {size} at {density}": partial(random_sets, size, members, density) for size, density in shapes}


GENERATED: dict[str, Family] = {
    **_random("graph", 2, (60, 0.07), (80, 0.15), (150, 0.35), (200, 0.5), (400, 0.75), (600, 0.9)),
    **_random("triples", 3, (42, 0.005), (40, 0.02), (40, 0.1), (50, 0.3), (70, 0.6), (100, 0.9)),
    "path of 61": partial(grid, 1, 61),
    "7 x 8 grid": partial(grid, 7, 8),
    "threshold graph, 200": partial(threshold, 200),
    "threshold graph, 800": partial(threshold, 800),
    "SDFP30": partial(self_dual_fano, 4),
    "SDFP37": partial(self_dual_fano, 5),
    "matching, 40": partial(matching, 40),
}
UNTUNED: dict[str, Family] = {
    **_random("graph", 2, (55, 0.12), (90, 0.4), (320, 0.85), (500, 0.99)),
    **_random("triples", 3, (36, 0.04), (56, 0.5), (90, 0.85), (75, 0.99)),
    **_random("quadruples", 4, (26, 0.1), (40, 0.9)),
    "bipartite, 2 x 120 at 0.85": partial(bipartite, 120, 0.85),
    "6 x 9 grid": partial(grid, 6, 9),
    "threshold graph, 500": partial(threshold, 500),
}
PUBLISHED = ["SDFP23", "ac_130k", "ac_150k", "ac_200k"]
STRUCTURED: dict[str, Family] = {
    "path of 1,000": partial(grid, 1, 1000),
    "6 x 100 grid": partial(grid, 6, 100),
    "10 x 30 grid": partial(grid, 10, 30),
    "random tree of 1,000": partial(tree, 1000),
}
LONG_PATHS: dict[str, Family] = {f"path of {size:,}": partial(grid, 1, size) for size in (5001, 20_001)}


def written(family: Family) -> Table:
    path = Path("family.dat")
    path.write_text("".join(" ".join(map(str, clause)) + "\n" for clause in family()))
    return Table(path.stem, path, {"sets": True})


def by_size(table: Table) -> Lines:
    found, seconds = timed(lambda: satreduct.load(table.path, sets=True).count(jobs=1))
    expect(found.complete, "The count is not complete.")
    yield {"Reducts": f"{found.count:.3g}", "Sizes": len(found.sizes), "Seconds": seconds}


def first_reduct(table: Table) -> Lines:
    run = process([*COMMAND, "enumerate", *table.arguments, "--limit", 1])
    yield {"Whole process (s)": run.seconds, "Peak memory (MB)": run.megabytes}


def _cases(lab: Lab, measure: Callable[[Table], Lines], families: dict[str, Family]) -> dict[str, Callable[[], Lines]]:
    def measured(family: Family) -> Lines:
        return measure(written(family))

    return {name: partial(measured, families[name]) for name in list(families)[: 1 if lab.quick else None]}


@study("short-clauses", "Short clauses and long reducts beside SHD", SECONDS, one_core=True, needs="shd")
def short_clauses(lab: Lab) -> None:
    published = {table.name: partial(counting, table) for table in lab.tables(PUBLISHED)} if lab.as_published else {}
    tabulate(lab, "Results", _cases(lab, counting, GENERATED) | published, ratio=True)
    if lab.as_published:
        tabulate(lab, "Families that played no part in tuning", _cases(lab, counting, UNTUNED), ratio=True)


@study("structure", "Exact counts of paths, grids and trees, and the first reduct of a long path", SECONDS)
def structure(lab: Lab) -> None:
    tabulate(lab, "Counts by size", _cases(lab, by_size, STRUCTURED))
    tabulate(lab, "A first reduct", _cases(lab, first_reduct, LONG_PATHS))
