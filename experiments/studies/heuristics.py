"""Heuristics against the proved minimum, and the Boolean-matrix paper's ranking of its three algorithms."""

from collections.abc import Iterator
from functools import partial
from statistics import mean

from experiments.isolation import peak_megabytes
from experiments.lab import Lab, study
from experiments.plots import Panel
from experiments.tables import Table
from satreduct.baselines.heuristics import METHODS
from satreduct.compare import sheets, trials
from satreduct.compare.isolation import REFUSED, Figures, expect, uncapped
from satreduct.compare.markup import markdown_section
from satreduct.compare.methods import MINIMUM, built_in
from satreduct.compare.plugins import Selector, taken
from satreduct.compare.scores import Board

ALGORITHMS = {1: "matrix-greedy", 2: "matrix-tiebreak", 3: "matrix-core"}


def judged(table: Table, function: Selector, seed: int) -> Figures:
    """Here an insufficient set is a fault, since these heuristics promise a sufficient one."""
    figures = trials.answer(uncapped(table.load), function, seed)
    expect(figures["verdict"] != "insufficient", f"{figures['attributes']}: insufficient"[-200:])
    return figures | {"megabytes": peak_megabytes()}


def smallest(table: Table, seconds: float) -> Figures:
    return trials.smallest(uncapped(table.load), seconds)


@study("heuristics", "Heuristics against the proved minimum", seconds=20)
def heuristics(lab: Lab) -> None:
    plugged = lab.settings.heuristics
    if MINIMUM in plugged:
        raise taken(MINIMUM)
    methods, runs = lab.methods(built_in(plugged, METHODS) | plugged), []
    for table in lab.tables():
        if (best := lab.once(table.name, MINIMUM, partial(smallest, table, lab.caps.seconds))).status == REFUSED:
            continue
        runs.append(best)
        due = list(methods)
        for repeat in range(lab.repeats):
            works = {name: partial(judged, table, methods[name], lab.seed + repeat) for name in due}
            runs += (latest := [lab.once(table.name, name, work, repeat) for name, work in works.items()])
            due = [run.method for run in latest if run.ok]
    if not runs:
        return
    board, page = Board(runs, methods), lab.page
    page.say(markdown_section(sheets.summary(board)))
    proved = [table for table in board.common() if board.optimum(table).proved]
    excess = {name: _excess(board, name, proved) for name in board.entrants()}
    page.plot("How close the heuristics come to the minimum", [_closeness(excess)])
    if methods.keys() >= set(ALGORITHMS.values()):
        page.table("The Boolean-matrix paper's claims", ["Claim", "Verdict", "Evidence"], _claims(board))
    page.say(markdown_section(sheets.sizes(board)))


def _excess(board: Board, method: str, proved: list[str]) -> list[int]:
    """Of each run, over the minimum."""
    return [run["size"] - board.optimum(table).lower for table in proved for run in board.score(table, method).trials]


def _closeness(excess: dict[str, list[int]]) -> Panel:
    steps = range(min(max((max(gaps) for gaps in excess.values() if gaps), default=0), 8) + 2)
    lines = {name: [(k, 100 * mean(gap <= k for gap in gaps)) for k in steps] for name, gaps in excess.items() if gaps}
    return Panel("attributes above the minimum, at most", "share of the runs (%)", lines, log_y=False)


def _claims(board: Board) -> Iterator[list[str]]:
    answers = {n: {t: board.score(t, name) for t in board.answered(name)} for n, name in ALGORITHMS.items()}
    for number, claimed in (1, True), (2, True), (3, False):
        redundant, tried = (
            sum("redundant" in score.verdicts for score in answers[number].values()),
            len(answers[number]),
        )
        claim = (
            f"Algorithm {number} ({ALGORITHMS[number]}) {'can return' if claimed else 'never returns'} a redundant set"
        )
        verdict = ("holds" if redundant else "not seen") if claimed else "fails" if redundant else "holds"
        yield [claim, verdict if tried else "not tested", f"redundant on {redundant} of {tried} tables"]
    for later, earlier in (2, 1), (3, 2), (3, 1):
        both = answers[earlier].keys() & answers[later].keys()
        gains = [answers[earlier][table].mean("size") - answers[later][table].mean("size") for table in both]
        wins, losses = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
        verdict = ("holds on balance" if losses else "holds") if wins > losses else "fails" if losses else "not seen"
        evidence = f"smaller on {wins}, larger on {losses}, the same on {gains.count(0)}"
        yield [f"Algorithm {later} gives smaller sets than algorithm {earlier}", verdict, evidence]
    optima = {table: board.optimum(table) for table in answers[3]}
    gaps = [answers[3][table].mean("size") - best.lower for table, best in optima.items() if best.proved]
    verdict = "fails" if any(gaps) else "holds" if gaps else "not tested"
    yield ["Algorithm 3 reaches the optimum, as in the paper's examples", verdict, f"on {gaps.count(0)} of {len(gaps)}"]
