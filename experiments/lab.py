"""What a study works with: its tables, its methods, capped runs that resume, and the page that it fills."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from experiments import enumerators, tables
from experiments.enumerators import Method
from experiments.isolation import DISPUTED, forked
from experiments.page import Page
from experiments.record import Run, machine, versions
from experiments.tables import Table
from satreduct import InputError
from satreduct.base.names import shown, unknown
from satreduct.compare.isolation import WRONG, Caps, Ended, Figures
from satreduct.compare.journal import Journal, fingerprint
from satreduct.compare.plugins import Selector

SHORT_RUN = 0.1  # of the time cap; longer runs are not repeated unless --repeats asks
CLAUSE_PATIENCE = 4  # times the time cap, for building a table's clauses
MOST_REDUCTS_A_SECOND = 50_000_000
QUICK_SHAPES = ((12, 8, 3), (30, 12, 3), (40, 14, 2))


@dataclass(frozen=True)
class Settings:
    """What the command line asked for. None leaves the choice to the study."""

    folder: Path | None
    out: Path
    quick: bool
    time_limit: float | None
    memory: int
    repeats: int | None
    seed: int
    tables: list[str] | None
    methods: list[str] | None
    read: dict[str, Any]
    heuristics: dict[str, Selector]  # of the plug-ins


@dataclass(frozen=True)
class Study:
    name: str
    summary: str
    conduct: Callable[["Lab"], None]
    seconds: float
    repeats: int
    one_core: bool


STUDIES: dict[str, Study] = {}


def study(
    name: str, summary: str, seconds: float, repeats: int = 1, one_core: bool = True, needs: str | None = None
) -> Callable[..., Any]:
    """`needs` is a program or a package."""

    def add(conduct: Callable[[Lab], None]) -> Callable[[Lab], None]:
        def if_installed(lab: Lab) -> None:
            if needs and not (shutil.which(needs) or find_spec(needs)):
                lab.page.say(f"`{needs}` is not installed, so there is nothing to compare with.")
            else:
                conduct(lab)

        STUDIES[name] = Study(name, summary, if_installed, seconds, repeats, one_core)
        return conduct

    return add


class Lab:
    def __init__(self, study: Study, settings: Settings) -> None:
        self.study, self.settings, self.quick, self.seed = study, settings, settings.quick, settings.seed
        self.caps = Caps(settings.time_limit or study.seconds, settings.memory)
        self.repeats = settings.repeats or (1 if self.quick else study.repeats)
        self.inputs = settings.out / "inputs"
        self.inputs.mkdir(parents=True, exist_ok=True)
        self.page = Page(settings.out, study.name, study.summary)
        self.runs: list[Run] = []
        self._journal = Journal(self.inputs / "journal")

    @property
    def as_published(self) -> bool:
        """Whether the study picks its own tables."""
        return not (self.quick or self.settings.tables)

    def tables(self, names: Sequence[str] | None = None) -> list[Table]:
        """Those of --tables, or else those named, or else all of the folder. One that is absent is reported."""
        folder, read = self.settings.folder, self.settings.read
        if folder is None and not self.quick:
            raise InputError("Give a folder of tables, set SATREDUCT_DATA, or pass --quick for generated tables.")
        if folder is None:
            return [tables.random_table(self.inputs, self.seed, *shape) for shape in QUICK_SHAPES]
        found = tables.in_folder(folder / "tables" if (folder / "tables").is_dir() else folder, read)
        known = tables.in_folder(folder / "hypergraphs", {"sets": True}) | found
        if not known:
            raise InputError(f"There are no tables in {shown(str(folder))}.")
        for name in set(self.settings.tables or ()) - known.keys():
            raise unknown(name, list(known), "table")
        wanted = self.settings.tables or (None if self.quick else names) or found
        self.runs += [Run(name, "", self.seed, "not in the folder") for name in wanted if name not in known]
        return [known[name] for name in wanted if name in known]

    def methods(self, known: dict[str, Any], usual: Iterable[str] | None = None) -> dict[str, Any]:
        for name in set(self.settings.methods or ()) - known.keys():
            raise unknown(name, list(known), "method")
        return {name: known[name] for name in self.settings.methods or usual or known}

    def once(
        self, table: str, method: str, work: Callable[[], Figures], repeat: int = 0, caps: Caps | None = None
    ) -> Run:
        seed, caps = self.seed + repeat, caps or self.caps
        key = fingerprint(self.study.name, table, method, work, seed, caps, self.study.one_core, versions(), machine())

        def run() -> Ended:
            with tempfile.TemporaryDirectory() as scratch:
                return forked(partial(_within, scratch, work), caps, seed, self.study.one_core)

        outcome, fresh = self._journal.outcome(key, run)
        if fresh:
            progress = " ".join(filter(None, [shown(table), shown(method)]))
            print(f"{self.study.name}: {progress}: {outcome.status} {outcome.note}".rstrip(), file=sys.stderr)
        self.runs.append(Run(table, method, seed, outcome.status, outcome.note, dict(outcome.figures)))
        return self.runs[-1]

    def repeated(self, table: str, works: dict[str, Callable[[], Figures]]) -> list[Run]:
        """The methods take turns, so that a busy moment does not fall on one alone."""
        runs: list[Run] = []
        due = list(works)
        for repeat in range(self.repeats):
            latest = [self.once(table, name, works[name], repeat) for name in due]
            short = self.caps.seconds * (1 if self.settings.repeats else SHORT_RUN)
            due = [run.method for run in latest if run.ok and run.figures.get("seconds", 0) <= short]
            runs += latest
        return runs

    def compare(self, table: str, works: dict[str, Callable[[], Figures]]) -> dict[str, Run]:
        """Each method's typical run, after all answers have been checked against each other."""
        runs = self.repeated(table, works)
        for figure in "count", "digest":
            _vote([run for run in runs if run.ok and figure in run.figures], figure)
        return typical(runs)

    def made(self, table: Table, step: str, write: Callable[..., Figures], suffix: str) -> tuple[Run, Path]:
        """A file that `write(table, path)` derives from a table, once."""
        path = self.inputs / f"{fingerprint(table, write, versions())}{suffix}"
        work, caps = partial(_write, write, table, str(path)), self.caps._replace(seconds=self.patience)
        run = self.once(table.name, step, work, caps=caps)
        if run.ok and not path.exists():
            run.status, run.note, _ = forked(work, caps)
        return run, path

    @property
    def patience(self) -> float:
        return max(CLAUSE_PATIENCE * self.caps.seconds, 10)

    def race(
        self, table: Table, methods: dict[str, Method], listing: bool = True, set_up: dict[str, Any] | None = None
    ) -> dict[str, Run]:
        """All methods on the same clauses, some after a function of `set_up`. Empty if the table is left out."""
        built, path = self.made(table, "clauses", enumerators.write_clauses, ".dat")
        if built.ok and not (built["clauses"] and built["estimate"]):
            built.status, built.note = "left out", "There is nothing to search."
        elif built.ok and listing and built["estimate"] > MOST_REDUCTS_A_SECOND * max(self.caps.seconds, 1):
            built.status, built.note = "left out", f"About {built['estimate']:.0e} reducts, too many to list."
        if not built.ok:
            return {}
        measure = partial(
            enumerators.from_clauses, replace(table, path=path, options={"sets": True}), self.caps.seconds
        )
        return self.compare(
            table.name, {name: partial(measure, methods[name], (set_up or {}).get(name)) for name in methods}
        )


def typical(runs: list[Run]) -> dict[str, Run]:
    """For each method, a run that went wrong if there is one, and else that of the median time."""
    chosen = {}
    for method in dict.fromkeys(run.method for run in runs):
        own = sorted((run for run in runs if run.method == method), key=lambda run: run.figures.get("seconds", 0))
        chosen[method] = next((run for run in own if not run.ok), own[(len(own) - 1) // 2])
    return chosen


def _vote(runs: list[Run], figure: str) -> None:
    """The answer of the most methods stands. If there is no such answer, none does."""
    votes = Counter(answer for _, answer in {(run.method, run[figure]) for run in runs})
    for run in runs:
        backing = votes[run[figure]]
        rival, opposition = max(
            ((a, n) for a, n in votes.items() if a != run[figure]), key=lambda v: v[1], default=(0, 0)
        )
        run.figures[f"{figure}_confirmed_by"] = backing - 1
        if opposition >= backing:
            run.status = WRONG if max(votes.values()) > backing else DISPUTED
            run.note = f"Its {figure} is {run[figure]}, against {rival} from {opposition} of the methods."


def _within(folder: str, work: Callable[[], Figures]) -> Figures:
    """Temporary files go where they are removed even if the run is killed."""
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    return work()


def _write(write: Callable[..., Figures], table: Table, path: str) -> Figures:
    return write(table, Path(path))
