"""Generated tables of the kinds that users bring: related columns, a decision that some of them explain, and noise."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from experiments.tables import Table, write_lines

Cells = Any  # a matrix with a row for each row of the table, the decision last


class Kind(NamedTuple):
    cells: Callable[[Generator, int, int], Cells]
    usual: tuple[int, int]  # rows and attributes
    tenfold: tuple[int, int]


def _latent(random: Generator, rows: int, attributes: int, classes: int, noise: float) -> tuple[Cells, Cells]:
    """Standard normal columns that share four factors, and classes of equal size by a noisy score of the first five."""
    cells = random.normal(size=(rows, 4)) @ random.normal(0, 0.4, (4, attributes))
    cells += random.normal(size=cells.shape)
    cells /= cells.std(axis=0)
    score = cells[:, :5] @ np.linspace(1, 0.4, 5) + random.normal(0, noise, rows)
    return cells, np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)


def _levels(random: Generator, cells: Cells, most: int) -> Cells:
    """Each column in 2 to `most` levels of uneven frequency."""
    cuts = (np.sort(random.normal(0, 0.8, random.integers(1, most))) for _ in cells.T)
    return np.column_stack(list(map(np.searchsorted, cuts, cells.T, strict=True)))


def _survey(random: Generator, rows: int, attributes: int) -> Cells:
    """Answers in words, one in 500 missing."""
    cells, classes = _latent(random, rows, attributes, 3, 0.5)
    words = np.array(["never", "seldom", "at times", "often", "mostly", "always"])[_levels(random, cells, 6)]
    words[random.random(words.shape) < 0.002] = "?"
    return np.column_stack([words, np.array(["low", "middle", "high"])[classes]])


def _measurements(random: Generator, rows: int, attributes: int) -> Cells:
    cells, classes = _latent(random, rows, attributes, 3, 0.3)
    return np.column_stack([(50 + 10 * cells).round(2).astype(str), classes])


def _ratings(random: Generator, rows: int, attributes: int) -> Cells:
    """Marks from 1 to 7, and a verdict that mostly rises with them."""
    cells, classes = _latent(random, rows, attributes, 4, 0.3)
    return np.column_stack([(4 + 1.3 * cells).round().clip(1, 7).astype(int), classes])


def _records(random: Generator, rows: int, attributes: int) -> Cells:
    """Codes with few values, and every fourth column a skewed amount."""
    cells, classes = _latent(random, rows, attributes, 2, 0.2)
    codes = _levels(random, cells, 12)
    codes[:, ::4] = np.exp(2 + cells[:, ::4])
    return np.column_stack([codes, classes])


def _genes(random: Generator, rows: int, attributes: int) -> Cells:
    cells, classes = _latent(random, rows, attributes, 2, 0.3)
    return np.column_stack([(8 + cells).round(3).astype(str), np.array(["normal", "tumour"])[classes]])


def _words(random: Generator, rows: int, attributes: int) -> Cells:
    """Whether a text has a word. Most words are rare, and each topic favours some."""
    topics = random.integers(0, 4, rows)
    rates = 1.5 / np.arange(4, attributes + 4) ** 0.7 * np.where(random.random((4, attributes)) < 0.1, 4, 1)
    return np.column_stack([random.random((rows, attributes)) < rates[topics] / 2, topics])


KINDS = {
    "survey": Kind(_survey, (2000, 24), (20_000, 24)),
    "measurements": Kind(_measurements, (2000, 16), (20_000, 16)),
    "ratings": Kind(_ratings, (1000, 12), (10_000, 12)),
    "records": Kind(_records, (30_000, 20), (300_000, 20)),
    "genes": Kind(_genes, (100, 2000), (100, 20_000)),
    "words": Kind(_words, (500, 300), (500, 3000)),
}


def realistic_table(folder: Path, seed: int, kind: str, shape: tuple[int, int]) -> Table:
    """The rows are labelled. Genes are rows of their file, and their classes stand in a second one."""
    rows, attributes = shape
    path = folder / f"{kind} {rows}x{attributes}, seed {seed}.csv"
    labels = path.with_suffix(".labels.csv")
    if not path.exists():
        cells = KINDS[kind].cells(np.random.default_rng(seed), rows, attributes).tolist()
        lines = [["id", *(f"a{number + 1}" for number in range(attributes)), "class"]]
        lines += ([f"case {number + 1}", *row] for number, row in enumerate(cells))
        if kind == "genes":
            write_lines(labels, ([line[0], line[-1]] for line in lines))
            lines = list(map(list, zip(*lines, strict=True)))[:-1]
        write_lines(path.with_suffix(".partial"), lines)
        path.with_suffix(".partial").rename(path)
    return Table(kind, path, {"transpose": True, "labels": labels} if kind == "genes" else {})
