"""A report: its figures as attributes, its plots, and its page."""

from dataclasses import asdict, dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from satreduct.base.figures import counted
from satreduct.base.files import Destination, refuse_overwriting, write_whole
from satreduct.base.frames import Tabular, frame
from satreduct.report import fonts
from satreduct.report.background import Background
from satreduct.report.findings import Findings
from satreduct.report.page import page
from satreduct.report.plots import plots
from satreduct.solve.results import json_value

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(repr=False, eq=False, kw_only=True)
class Report(Findings, Tabular):
    source: Background

    def figures(self) -> dict[str, Figure]:
        """New figures: `sizes`, `attributes`, `stand-ins`, `importance` and `trade-off`, less those that are empty."""
        return plots(self, fonts.by_matplotlib)

    def html(self, *, flags: bool = False) -> str:
        """The page. Its advice names Python's keywords or, with `flags`, the command's options."""
        return page(self, self.source, flags)

    def write(self, destination: Destination, *, flags: bool = False) -> None:
        """Write the page to a path or a binary stream."""
        refuse_overwriting(destination, self.source.inputs)
        write_whole(destination, [self.html(flags=flags).encode(errors="backslashreplace")])

    def to_dict(self) -> dict[str, Any]:
        facts = {name: _plain(value) for name, value in vars(self).items() if name not in ("source", "_account")}
        facts["time_limit"] = None if self.time_limit == float("inf") else self.time_limit
        facts["stand_ins"] = {name: asdict(entry) for name, entry in self.stand_ins.items()}
        facts["heuristics"] = {method: answer.to_dict(trace=False) for method, answer in self.heuristics.items()}
        return facts | {"complete": self.complete} | self.source.terms

    def to_frame(self) -> "DataFrame":
        """A row an attribute, the most important first, and a column for each figure that is known."""
        columns: dict[str, dict[str, Any]] = {}
        order = list(self.source.attributes)
        if self.importance:
            order = [one.name for one in self.importance.attributes]
            columns["importance"] = {one.name: one.importance for one in self.importance.attributes}
            columns["error"] = {one.name: one.error for one in self.importance.attributes}
        if self.core is not None:
            columns["core"] = dict.fromkeys(order, False) | dict.fromkeys(self.core, True)
        if self.exact:
            columns["reducts"] = self.by_attribute
        if self.costs:
            columns["cost"] = self.costs
        cells = {title: [figures[name] for name in order] for title, figures in columns.items()}
        return frame(cells, index=order).rename_axis("attribute")

    def __str__(self) -> str:
        total = ("" if self.exact else "at least ") + counted(self.count, "reduct")
        if self.withheld:
            total = "no reducts are shown, since those of the default criterion could mislead"
        best = f"; best: {self.minimum.verdict}" if self.minimum and self.minimum.reducts else ""
        return f"{total}{best}; " + (f"PARTIAL (stopped: {', '.join(self.stopped)})" if self.stopped else "complete")

    def __repr__(self) -> str:
        return f"<Report: {self}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return f'<iframe sandbox style="width:100%;height:48em;border:0" srcdoc="{escape(self.html())}"></iframe>'


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else json_value(value)
