"""The binary-tree paper's three tables, and whether each of its claims holds."""

from collections.abc import Callable, Iterator
from functools import partial

from experiments.enumerators import Digest, engine
from experiments.isolation import Figures, uncapped
from experiments.lab import Lab, study
from experiments.record import Run
from experiments.tables import Table
from experiments.timing import timed
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.baselines.expansion import expansion
from satreduct.baselines.matrix import matrix_of
from satreduct.baselines.tree import red_hbs
from satreduct.verify.verdicts import Verifier

SMALL, LARGE = ["zoo", "monks-1", "tic-tac-toe", "kr-vs-kp"], ["soybean-small", "mushroom"]
WALKS = {"guided": red_hbs, "unguided": partial(red_hbs, guided=False), "expansion": expansion}

Runs = dict[str, Run]


def absorption(table: Table) -> Figures:
    """Before absorption there is a clause for each pair of rows. The engines' reducts serve to check the walks."""
    problem, count, length = table.load(), 0, 0
    for clauses, pairs in matrix_of(Verifier(*table.subject()), Clock()).rows(0):
        count, length = count + int(pairs.sum()), length + int(pairs @ sets.sizes(clauses))
    kept, digest = problem.clauses(), Digest(problem.attributes)
    for batch in engine(problem):
        digest.add(batch)
    after = {"clauses_after": len(kept), "length_after": int(sets.sizes(kept).sum())}
    return digest.figures() | {"clauses_before": count, "length_before": length} | after


def walk(table: Table, name: str) -> Figures:
    problem = uncapped(table.load)
    outcome, seconds = timed(partial(WALKS[name], problem.clauses(), Clock()))
    digest = Digest(problem.attributes)
    digest.add(outcome.reducts)
    return digest.figures() | {"seconds": seconds, "paths": outcome.paths, "peak_storage": outcome.peak_storage}


@study("binary-tree", "The binary-tree paper's three tables", seconds=10, repeats=3)
def binary_tree(lab: Lab) -> None:
    tables = lab.tables()
    papers = [table for name in SMALL + LARGE for table in tables if table.name == name]
    results = {}
    for table in papers if lab.as_published and len(papers) == len(SMALL + LARGE) else tables:
        works = {"absorption": partial(absorption, table)} | {name: partial(walk, table, name) for name in WALKS}
        results[table.name] = lab.compare(table.name, works)

    def rows(*columns: str) -> Iterator[list[object]]:
        for name, runs in results.items():
            yield [name, *(runs[method].shown(figure) for method, figure in map(str.split, columns))]

    page = lab.page
    page.table(
        "Table 1: absorption",
        ["Table", "Clauses before", "Their length", "Clauses after", "Their length"],
        rows(*(f"absorption {what}_{when}" for when in ("before", "after") for what in ("clauses", "length"))),
    )
    page.table(
        "Table 2: guided against unguided",
        ["Table", "Paths, guided", "Paths, unguided", "Guided (ms)", "Unguided (ms)", "Ratio"],
        (
            [*row, *_times(runs["guided"], runs["unguided"])]
            for row, runs in zip(rows("guided paths", "unguided paths"), results.values(), strict=True)
        ),
    )
    page.say("A time is that of the walk alone, in Python: the median over the processes of the best of three walks.")
    page.table(
        "Table 3: most candidates held at once",
        ["Table", "Reducts", "`tree`", "`expansion`"],
        rows("guided count", "guided peak_storage", "expansion peak_storage"),
    )
    finished = {name: runs for name, runs in results.items() if all(run.ok for run in runs.values())}
    page.table("The paper's claims", ["Claim", "Verdict", "Evidence"], _claims(finished))
    page.say(
        "The paper gives no figure for much, little or many: the thresholds in brackets are ours. The evidence is "
        "the ratio that the claim names, or milliseconds. "
        f"The paper's small trees are those of {', '.join(SMALL)}; its large ones, of {' and '.join(LARGE)}. "
        "Any other table's tree counts as large if it has more paths than reducts."
    )


def _times(guided: Run, unguided: Run) -> list[object]:
    ratio = guided["seconds"] / unguided["seconds"] if guided.ok and unguided.ok else ""
    return [*(1000 * run["seconds"] if run.ok else run.status for run in (guided, unguided)), ratio]


def _claims(results: dict[str, Runs]) -> Iterator[list[str]]:
    def is_large(name: str, guided: Run) -> bool:
        return name in LARGE or (name not in SMALL and guided["paths"] > guided["count"])

    def share(figure: str, other: str) -> Callable[[Runs], float]:
        return lambda runs: runs["guided"][figure] / max(runs[other][figure], 1e-12)

    def kept(runs: Runs) -> float:
        return runs["absorption"]["length_after"] / max(runs["absorption"]["length_before"], 1)

    def slower(runs: Runs) -> float:
        return 1000 * max(runs["guided"]["seconds"], runs["unguided"]["seconds"])

    large = {name: runs for name, runs in results.items() if is_large(name, runs["guided"])}
    small = {name: runs for name, runs in results.items() if name not in large}
    paths, seconds, storage = (
        share("paths", "unguided"),
        share("seconds", "unguided"),
        share("peak_storage", "expansion"),
    )
    for claim, scope, measure, holds in (
        ("1. Absorption saves much space (under a tenth of the length is kept)", results, kept, lambda x: x < 0.1),
        ("2. Small trees: guidance changes the paths little (by less than half)", small, paths, lambda x: 0.5 < x < 2),
        ("2. Small trees: both walks take under 1 ms (ours run in Python)", small, slower, lambda x: x < 1),
        ("2. Large trees: guidance saves many paths (more than half)", large, paths, lambda x: x < 0.5),
        ("2. Large trees: the guided walk takes under a tenth of the time", large, seconds, lambda x: x < 0.1),
        ("3. Small trees: tree holds as much as expansion", small, storage, lambda x: x == 1),
        ("3. Large trees: tree holds less than expansion", large, storage, lambda x: x < 1),
    ):
        values = {name: measure(runs) for name, runs in scope.items()}
        against = [name for name, value in values.items() if not holds(value)]
        verdict = f"fails on {', '.join(against)}" if against else "holds" if values else "not tested"
        yield [claim, verdict, ", ".join(f"{name} {value:.2g}" for name, value in values.items())]
