"""What a study writes: a page of Markdown, a CSV file of its runs, and the record of how they were made."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from experiments import plots
from experiments.isolation import forked
from experiments.record import Run, machine, versions
from satreduct.base.files import write_together
from satreduct.compare.isolation import OK, REFUSED, Caps
from satreduct.compare.markup import csv_text, markdown, markdown_table

DRAWING = Caps(60, 4000)

text = cell = markdown  # for a name or a figure in a study's own Markdown


class Page:
    def __init__(self, folder: Path, name: str, title: str) -> None:
        self._folder, self._name, self._blocks = folder, name, [f"## {title}"]

    def say(self, paragraph: str) -> None:
        """In Markdown."""
        self._blocks.append(paragraph)

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """The title and header are Markdown. Cells are text."""
        if rows := list(rows):
            self._blocks += f"### {title}", markdown_table(header, rows)

    def plot(self, caption: str, panels: list[plots.Panel]) -> None:
        if not find_spec("matplotlib"):
            self.say("There is no plot without Matplotlib: `pip install matplotlib`.")
        elif panels := [panel for panel in panels if any(panel.lines.values())]:
            # In a process of its own, so that later runs do not start with Matplotlib in memory.
            drawn = forked(partial(plots.draw, self._folder / f"{self._name}.svg", panels), DRAWING)
            self.say(f"![{caption}]({self._name}.svg)" if drawn.status == OK else f"No plot: {text(drawn.note)}")

    def write(self, runs: list[Run], caps: Caps, seed: int, repeats: int) -> Path:
        # A method's time-out is a result, and stands in the tables.
        explained = [run for run in runs if run.note or (not run.ok and run.method in ("", "clauses", "slice"))]
        notes = dict.fromkeys((run.table, run.method, run.status, run.note) for run in explained)
        self.table("Left out or gone wrong", ["Table", "Step", "Outcome", "Why"], notes)
        if any(run.status == REFUSED and "=" in run.note for run in runs):
            self.say("A study takes options for reading through `--read`, as in `--read header=true`.")
        software = ", ".join(f"{name} {version}" for name, version in versions().items())
        last = max((run.seed for run in runs), default=seed)
        seeds = f"Seeds {seed} to {last}" if last > seed else f"Seed {seed}"
        self.say(f"Caps: {caps.seconds:g} s and {caps.megabytes:,} MB a run. {seeds}. {text(machine())}. {software}.")
        about = {"machine": machine(), "versions": versions(), "caps": caps._asdict(), "seed": seed, "repeats": repeats}
        records = [run.record(figures) for run in runs for figures in run.figures.get("lines", [run.figures])]
        files = {"md": "\n\n".join(self._blocks) + "\n", "json": json.dumps(about, indent=2) + "\n"}
        files["csv"] = csv_text(records)
        write_together(self._folder, {f"{self._name}.{end}": [files[end].encode(errors="replace")] for end in files})
        return self._folder / f"{self._name}.md"
