"""The plots, as Matplotlib figures that belong to no pyplot state."""

from collections.abc import Container
from itertools import islice

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from satreduct.analysis.importance import Importance
from satreduct.base.figures import rounded
from satreduct.report.canvas import AMBER, BLUE, GRID, NAVY, Lettering, blank, name_ticks
from satreduct.report.findings import LEADERS, Findings
from satreduct.solve.tradeoff import Tradeoff

RANKED = 15  # attributes in the plot of importance
WHISKER = 2  # standard errors
MAP_SIDE = 12
BAR_CELLS = 50  # the digits that fit across the histogram


def plots(found: Findings, lettering: Lettering, without: Container[str] = ()) -> dict[str, Figure]:
    """Those that have something to show."""
    drawn = {}
    if found.count and found.exact and "sizes" not in without:
        drawn["sizes"] = _sizes(found)
    if any(found.by_attribute.values()) and "attributes" not in without:
        drawn["attributes"] = _attributes(found, lettering)
    if replaced := _mapped(found):
        drawn["stand-ins"] = _stand_ins(found, replaced, lettering)
    if found.importance and any(one.importance > 0 for one in found.importance.attributes):
        drawn["importance"] = _importance(found.importance, found.core or (), lettering)
    if found.tradeoff and len(found.tradeoff.sizes) > 2:
        drawn["trade-off"] = _tradeoff(found.tradeoff)
    return drawn


def _importance(ranking: Importance, core: Container[str], lettering: Lettering) -> Figure:
    head = ranking.attributes[:RANKED]
    figure, axes = blank(0.8 + 0.23 * len(head))
    axes.barh(
        range(len(head)),
        [one.importance for one in head],
        xerr=[WHISKER * one.error for one in head],
        color=[NAVY if one.name in core else BLUE for one in head],
        height=0.72,
        error_kw={"ecolor": AMBER, "elinewidth": 1.4},
    )
    name_ticks(axes.yaxis, [one.name for one in head], lettering)
    axes.set(xlabel="Importance, in bits above chance", ylim=(len(head) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.ticklabel_format(axis="x", style="plain")
    axes.grid(axis="x", color=GRID)
    return figure


def _tradeoff(curve: Tradeoff) -> Figure:
    assert curve.full_quality is not None
    figure, axes = blank(3.2)
    axes.plot([one.size for one in curve.sizes], [one.quality for one in curve.sizes], color=BLUE, linewidth=1.5)
    for proved, label, face in (True, "proved best", BLUE), (False, "best found", "white"):
        if points := [(one.size, one.quality) for one in curve.sizes if one.proved == proved]:
            axes.plot(*zip(*points, strict=True), "o", color=BLUE, markerfacecolor=face, markersize=5, label=label)
    axes.axhline(curve.full_quality, color=NAVY, linewidth=1, linestyle=":", label="all attributes", zorder=1)
    if epsilon := curve.terms.get("epsilon"):
        needed = (1 - epsilon) * curve.full_quality
        axes.axhline(needed, color=AMBER, linewidth=1, linestyle="--", label=f"needed at epsilon {epsilon:g}", zorder=1)
    axes.set(xlabel="Attributes", ylabel=f"Quality, by criterion {curve.terms['criterion']}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    axes.legend(loc="lower right", frameon=False, fontsize=9)
    axes.grid(axis="y", color=GRID)
    return figure


def _sizes(found: Findings) -> Figure:
    figure, axes = blank(3)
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
    figure, axes = blank(0.9 + 0.21 * len(leaders))
    shares = [count / found.count for count in leaders.values()]
    colours = [NAVY if name in (found.core or ()) else BLUE for name in leaders]
    bars = axes.barh(range(len(leaders)), shares, color=colours, height=0.72)
    axes.bar_label(bars, list(map(percent, shares)), padding=3, fontsize=9)
    name_ticks(axes.yaxis, list(leaders), lettering)
    axes.set(xlabel="Share of the reducts (not a ranking)", xlim=(0, 1.18 * shares[0]), ylim=(len(leaders) - 0.4, -0.6))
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
    figure, axes = blank(2.3 + 0.23 * len(rows))
    edges, shades = np.arange(len(rows) + 1) - 0.5, LinearSegmentedColormap.from_list("", ["#f3f6fa", BLUE, NAVY])
    cells = np.ma.masked_where(np.eye(len(rows), dtype=bool), shares)
    axes.pcolormesh(edges, edges, cells, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), share in np.ndenumerate(shares):
        if share:
            colour = "white" if share > 0.45 else NAVY
            axes.text(column, row, percent(share)[:-1], ha="center", va="center", fontsize=8, color=colour)
    name_ticks(axes.yaxis, replaced, lettering)
    name_ticks(axes.xaxis, replaced, lettering, rotation=90, ha="right", va="center", rotation_mode="anchor")
    axes.set(ylabel="Of the reducts with…", xlabel="…% in which this can replace it")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


def number(count: int) -> str:
    """In full where it fits."""
    return f"{count:,}" if count < 10**12 else rounded(count)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
