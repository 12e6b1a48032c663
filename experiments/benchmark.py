"""A benchmark is a study with one run for each table, in which the contenders are timed side by side."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import satreduct
from experiments.isolation import Figures
from experiments.lab import Lab, study
from experiments.record import Run

SECONDS = 1800

Lines = Iterator[Figures]  # of the benchmark's table, each by its column headings


def benchmark(
    name: str,
    summary: str,
    tables: Sequence[str] | dict[str, Sequence[str]],
    *,
    ratio: bool = False,
    one_core: bool = False,
    needs: str | None = None,
    quick: dict[str, Any] | None = None,
) -> Callable[..., Any]:
    """Makes a study of a function from a table to its lines.

    `tables` are names, or sections of names by title. With `ratio`, each line ends with the peer's seconds and ours.
    `needs` is a program or a package, and `quick` holds the arguments that cut the work down for --quick.
    """

    def add(measure: Callable[..., Lines]) -> Callable[..., Lines]:
        @study(name, summary, SECONDS, one_core=one_core, needs=needs)
        def conduct(lab: Lab) -> None:
            work = partial(measure, **quick) if lab.quick and quick else measure
            sections = tables if isinstance(tables, dict) and lab.as_published else {"Results": list(tables)}
            for title, names in sections.items():
                chosen = lab.tables(names)[-1 if lab.quick and not lab.settings.folder else 0 :]
                tabulate(lab, title, {table.name: partial(work, table) for table in chosen}, ratio)

        return measure

    return add


def tabulate(lab: Lab, title: str, cases: dict[str, Callable[[], Lines]], ratio: bool = False) -> None:
    runs = [run for name, work in cases.items() for run in lab.repeated(name, {"": partial(_collect, work, ratio)})]
    header = list(dict.fromkeys(column for run in runs if run.ok for line in run["lines"] for column in line))
    header = header or ["Outcome"]
    rows = [[run.table, *(line.get(column, "") for column in header)] for run in runs for line in _lines(run, header)]
    if ratio and len(ratios := [row[-1] for row in rows if isinstance(row[-1], float)]) > 1:
        label = "Geometric mean" + f" of {len(ratios)}" * (len(ratios) < len(rows))
        rows.append([label, *[""] * (len(header) - 1), geometric_mean(ratios)])
    lab.page.table(title, ["Instance", *header], rows)


def _lines(run: Run, header: list[str]) -> list[Figures]:
    return run["lines"] if run.ok else [{header[0]: run.status}]


def within_scratch[Result](work: Callable[[], Result]) -> Result:
    os.chdir(tempfile.gettempdir())  # the run's own, so a benchmark may write files by any name
    # The commands must run the code that the results name, whether or not that is installed.
    os.environ["PYTHONPATH"] = str(Path(satreduct.__file__).parent.parent)
    return work()


def _collect(work: Callable[[], Lines], ratio: bool) -> Figures:
    lines = within_scratch(lambda: list(work()))
    for line in lines if ratio else ():
        *_, theirs, ours = line.values()
        line["Ratio"] = theirs / ours
    return {"lines": lines}
