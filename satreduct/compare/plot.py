"""Sizes and accuracies by table, as SVG for the page and PDF for LaTeX."""

import warnings
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from satreduct.compare.markup import plain
from satreduct.compare.scores import Board, Spread
from satreduct.report.fonts import by_browser, by_matplotlib

MARKERS = "osD^v<>pP*X"
LONGEST_LABEL = 32
STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "satreduct", "pdf.fonttype": 42, "font.size": 9}
STYLE |= {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False}

Lettering = Callable[[str], dict[str, Any]]


def drawn(board: Board, format: str) -> bytes:
    picture = BytesIO()
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _figure(board, by_browser if format == "svg" else by_matplotlib)
        figure.savefig(picture, format=format, metadata={"Date" if format == "svg" else "CreationDate": None})
    return picture.getvalue()


def _figure(board: Board, lettering: Lettering) -> Figure:
    def lettered(name: str) -> dict[str, Any]:
        label = plain(name)
        return lettering(label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…")

    figures = ["size", *["accuracy"] * bool(board.entrants("accuracy"))]
    height = 1.2 + len(board.tables) * (0.16 + 0.05 * len(board.methods))
    figure = Figure((7.5, height), layout="constrained")
    panels = figure.subplots(1, len(figures), sharey=True, squeeze=False)[0]
    for axes, shown in zip(panels, figures, strict=True):
        _panel(axes, board, shown)
    panels[0].set_yticks(range(len(board.tables)), [""] * len(board.tables))
    labels = list(map(lettered, board.tables))
    for text, properties in zip(panels[0].set_yticklabels([each["text"] for each in labels]), labels, strict=True):
        text.set(**properties)
    panels[0].set_ylim(len(board.tables) - 0.5, -0.5)
    keys = [Line2D([], [], linestyle="", **_look(at)) for at in range(len(board.methods))]
    legend = figure.legend(keys, ["method"] * len(keys), loc="outside upper center", ncols=4, frameon=False)
    for text, method in zip(legend.get_texts(), board.methods, strict=True):
        text.set(**lettered(method))
    return figure


def _look(at: int) -> dict[str, Any]:
    return {"color": f"C{at % 10}", "marker": MARKERS[at % len(MARKERS)], "markersize": 4.5}


def _panel(axes: Axes, board: Board, figure: str) -> None:
    scale = 100 if figure == "accuracy" else 1
    offsets = np.linspace(-0.4, 0.4, len(board.methods) + 2)[1:-1]
    for row, table in enumerate(board.tables):
        if row % 2:
            axes.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
        for mark in _references(board, table, figure):
            axes.vlines(scale * mark, row - 0.45, row + 0.45, color="black", linewidth=1, zorder=1)
        for at, method in enumerate(board.methods):
            score = board.score(table, method)
            if spread := score.spread(figure):
                look = _look(at)
                if figure == "size" and score.verdicts["insufficient"]:
                    look["markerfacecolor"] = "white"
                place, bar = (scale * spread.mean, row + offsets[at]), scale * (spread.deviation or 0)
                axes.errorbar(*place, xerr=bar or None, linewidth=1, **look)
    axes.set_xlabel("held-out accuracy (%); line: all attributes" if scale > 1 else "attributes kept; line: optimum")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(left=False)
    axes.grid(axis="x", color="0.9")
    axes.set_axisbelow(True)


def _references(board: Board, table: str, figure: str) -> set[float]:
    if figure == "size":
        return {bound for bound in board.optimum(table) if bound is not None}
    return {baseline.mean} if isinstance(baseline := board.baseline(table), Spread) else set()
