"""The inputs of a study: files in a folder, generated tables, and slices."""

import csv
import gzip
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import satreduct
from satreduct.base.names import split
from satreduct.compare import entries
from satreduct.table import model
from satreduct.table.load import ReadOptions, load
from satreduct.table.meaning import Meaning


@dataclass(frozen=True)
class Table:
    """A file with the way to read it. It may hold a family of sets."""

    name: str
    path: Path
    options: dict[str, Any] = field(default_factory=dict)

    def load(self) -> satreduct.Problem:
        return satreduct.load(self.path, **self.options)

    def subject(self) -> tuple[Any, Meaning]:
        """The coded data with its meaning, for what measures a part below `Problem`."""
        options = dict(self.options)
        criterion, missing = options.pop("criterion", "positive"), options.pop("missing", "value")
        data = load(self.path, ReadOptions(keys=criterion == "keys", **options)).data
        return data.under(missing) if isinstance(data, model.Table) else data, Meaning(criterion, missing)

    def plain_bytes(self) -> bytes:
        return gzip.decompress(self.path.read_bytes()) if self.path.suffix == ".gz" else self.path.read_bytes()

    @property
    def arguments(self) -> list[object]:
        """For the command line."""
        return [self.path, *flags(self.options)]


def flags(options: dict[str, Any]) -> list[str]:
    """Keywords of Python as options of the command."""
    words = []
    for option, value in options.items():
        flag = f"--{'no-' * (value is False)}{option.replace('_', '-')}"
        values = value if isinstance(value, list) else [value]
        words += [flag] if isinstance(value, bool) else [f"{flag}={each}" for each in values]
    return words


def in_folder(folder: Path, options: dict[str, Any]) -> dict[str, Table]:
    return {name: Table(name, path.resolve(), options) for name, path in entries.in_folder(folder).items()}


def random_table(
    folder: Path, seed: int, rows: int, attributes: int, values: int, inconsistency: float = 0, copies: int = 1
) -> Table:
    """Uniform cells and two classes.

    A share `inconsistency` of the rows come in pairs that differ only in class. Each column stands `copies` times.
    """
    random = np.random.default_rng(seed)
    cells, classes = random.integers(0, values, (rows, attributes)), random.integers(0, 2, rows)
    pairs = int(inconsistency * rows / 2)
    cells[pairs : 2 * pairs], classes[pairs : 2 * pairs] = cells[:pairs], 1 - classes[:pairs]
    header = [*(f"a{number + 1}" for number in range(attributes * copies)), "class"]
    name = f"random {rows}x{attributes}, {values} values"
    name += f", {inconsistency:.0%} inconsistent" * bool(pairs) + f", {copies} copies of each column" * (copies > 1)
    path = folder / f"{name}, seed {seed}.csv"
    write_lines(path, [header, *np.column_stack([np.tile(cells, copies), classes]).tolist()])
    return Table(name, path)


def random_sets(folder: Path, seed: int, count: int, size: int, elements: int, components: int = 1) -> Table:
    random = Random(seed)
    name = f"{count} sets of {size} from {elements}" + f", {components} components" * (components > 1)
    blocks = [range(block * elements, (block + 1) * elements) for block in range(components)]
    lines = (" ".join(map(str, random.sample(block, size))) + "\n" for block in blocks for _ in range(count))
    path = folder / f"{name}, seed {seed}.dat"
    path.write_text("".join(lines))
    return Table(name, path, {"sets": True})


def write_slice(table: Table, path: Path, seed: int, rows: int, attributes: int) -> dict[str, Any]:
    """Random rows and attributes of a table, in random order. It reads the table, so it belongs inside a run."""
    problem, random = table.load(), Random(seed)
    kept = random.sample(problem.attributes, min(attributes, len(problem.attributes)))
    problem.export_table(path, kept, bins="discretize" in table.options)
    with path.open(newline="", encoding="utf-8") as file:
        header, *body = csv.reader(file)
    chosen = random.sample(body, min(rows, len(body)))
    decisions = [column for column, name in enumerate(header) if name not in kept]
    columns = list(map(header.index, kept))
    lines = ([*(row[at] for at in columns), "/".join(row[at] for at in decisions)] for row in [header, *chosen])
    write_lines(path, lines)
    return {"rows": len(chosen), "attributes": len(kept)}


def write_lines(path: Path, lines: Iterable[list[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)


def option(text: str) -> tuple[str, Any]:
    """`skip-rows=1` as an argument of `satreduct.load`."""
    name, _, value = text.partition("=")
    name = name.replace("-", "_")
    if name in ("decision", "ignore", "na", "discretize_columns"):
        return name, split(value)
    if name == "skip_rows":
        with suppress(ValueError):
            return name, int(value)
    return name, {"": True, "true": True, "false": False}.get(value, value)
