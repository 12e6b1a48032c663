"""What all the plots share: a bare frame that is narrow enough for a phone, and names that fit beside it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from satreduct.base import names
from satreduct.report.fonts import width

WIDTH = 4.8  # inches
BLUE, NAVY, AMBER, GRID = "#4a84c4", "#17375e", "#b45309", "#e4e8ee"
LABEL_EMS = 13

Lettering = Callable[[str], dict[str, Any]]  # from a label to the properties of the text that draws it


def blank(height: float) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    axes = figure.add_subplot(axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color("#aab3c0")
    axes.tick_params(length=0, pad=5)
    return figure, axes


def name_ticks(axis: Any, attributes: Sequence[str], lettering: Lettering, **placing: Any) -> None:
    lettered = [lettering(names.shown(name)) for name in attributes]
    axis.set_ticks(range(len(attributes)))
    labels = _distinct([_clipped(properties.pop("text")) for properties in lettered])
    for text, properties in zip(axis.set_ticklabels(labels, parse_math=False, usetex=False), lettered, strict=True):
        text.set(**properties, **placing)


def _clipped(label: str) -> str:
    """Long names tend to differ at either end, so the middle goes."""

    def fitting(characters: Iterable[str], ems: float) -> int:
        return sum(total <= ems for total in accumulate(map(width, characters)))

    if fitting(label, LABEL_EMS) == len(label):
        return label
    half = (LABEL_EMS - 1) / 2
    return f"{label[: fitting(label, half)]}…{label[-fitting(reversed(label), half) :]}"


def _distinct(labels: list[str]) -> list[str]:
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} ({labels[: at + 1].count(label)})" for at, label in enumerate(labels)
    ]
