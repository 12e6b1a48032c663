"""The plots, as Matplotlib figures that belong to no pyplot state. They are narrow enough to read on a phone."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from satreduct.base import names
from satreduct.base.figures import rounded
from satreduct.report.findings import LEADERS, Findings
from satreduct.report.fonts import width

WIDTH = 4.8  # inches
BLUE, NAVY, AMBER, GRID = "#4a84c4", "#17375e", "#b45309", "#e4e8ee"
PARTIAL = "Partial, and not representative"
LABEL_EMS = 13
MAP_SIDE = 12
BAR_CELLS = 50  # the digits that fit across the histogram

Lettering = Callable[[str], dict[str, Any]]  # from a label to the properties of the text that draws it


def plots(found: Findings, lettering: Lettering) -> dict[str, Figure]:
    """Those that have something to show."""
    drawn = {}
    if found.count:
        drawn["sizes"] = _sizes(found)
    if any(found.by_attribute.values()):
        drawn["attributes"] = _attributes(found, lettering)
    if replaced := _mapped(found):
        drawn["stand-ins"] = _stand_ins(found, replaced, lettering)
    return drawn


def _sizes(found: Findings) -> Figure:
    figure, axes = _blank(3, partial=not found.exact)
    # Shares, since a count can be too large for a float.
    bars = axes.bar(list(found.sizes), [count / found.count for count in found.sizes.values()], color=BLUE)
    smallest, largest = min(found.sizes), max(found.sizes)
    labels = list(map(number, found.sizes.values()))
    if (largest - smallest + 1) * max(3, *map(len, labels)) <= BAR_CELLS:
        axes.bar_label(bars, labels, padding=2, fontsize=9)
        axes.set_xticks(range(smallest, largest + 1))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Attributes in the reduct", ylabel="Share of the reducts", xlim=(smallest - 0.9, largest + 0.9))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(y=0.1)
    axes.grid(axis="y", color=GRID)
    return figure


def _attributes(found: Findings, lettering: Lettering) -> Figure:
    leaders = {name: count for name, count in islice(found.by_attribute.items(), LEADERS) if count}
    figure, axes = _blank(0.9 + 0.21 * len(leaders), partial=not found.exact)
    shares = [count / found.count for count in leaders.values()]
    colours = [NAVY if name in (found.core or ()) else BLUE for name in leaders]
    bars = axes.barh(range(len(leaders)), shares, color=colours, height=0.72)
    axes.bar_label(bars, list(map(percent, shares)), padding=3, fontsize=9)
    _name_ticks(axes.yaxis, list(leaders), lettering)
    axes.set(xlabel="Share of the reducts", xlim=(0, 1.18 * shares[0]), ylim=(len(leaders) - 0.4, -0.6))
    axes.set_xticks([tick for tick in MaxNLocator(4).tick_values(0, shares[0]) if tick <= min(1, 1.18 * shares[0])])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", color=GRID)
    return figure


def _mapped(found: Findings) -> list[str]:
    """The attributes of the strongest swaps."""
    swaps = [
        (count, name, other)
        for name, entry in found.stand_ins.items()
        for other, count in entry.swaps.items()
        if other in found.stand_ins and found.stand_ins[other].reducts
    ]
    strongest = sorted(swaps, key=lambda swap: -swap[0])
    return list(dict.fromkeys(name for _, *pair in strongest for name in pair))[:MAP_SIDE]


def _stand_ins(found: Findings, replaced: list[str], lettering: Lettering) -> Figure:
    rows = [found.stand_ins[name] for name in replaced]
    shares = np.array([[row.swaps.get(other, 0) / row.reducts for other in replaced] for row in rows])
    figure, axes = _blank(2.3 + 0.23 * len(rows), partial="listing" in found.stopped)
    edges, shades = np.arange(len(rows) + 1) - 0.5, LinearSegmentedColormap.from_list("", ["#f3f6fa", BLUE, NAVY])
    cells = np.ma.masked_where(np.eye(len(rows), dtype=bool), shares)
    axes.pcolormesh(edges, edges, cells, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), share in np.ndenumerate(shares):
        if share:
            colour = "white" if share > 0.45 else NAVY
            axes.text(column, row, percent(share)[:-1], ha="center", va="center", fontsize=8, color=colour)
    _name_ticks(axes.yaxis, replaced, lettering)
    _name_ticks(axes.xaxis, replaced, lettering, rotation=90, ha="right", va="center", rotation_mode="anchor")
    axes.set(ylabel="Of the reducts with…", xlabel="…% in which this can replace it")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


def _blank(height: float, partial: bool) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height + 0.25 * partial), layout="constrained")
    axes = figure.add_subplot(axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color("#aab3c0")
    axes.tick_params(length=0, pad=5)
    if partial:  # in the figure, so that the warning travels with a copy of it
        figure.suptitle(PARTIAL, color=AMBER, fontsize=10, fontweight="bold")
    return figure, axes


def _name_ticks(axis: Any, attributes: Sequence[str], lettering: Lettering, **placing: Any) -> None:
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


def number(count: int) -> str:
    """In full where it fits."""
    return f"{count:,}" if count < 10**12 else rounded(count)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
