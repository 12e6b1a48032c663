"""A report: its figures as attributes, its plots, and its page."""

from dataclasses import dataclass
from html import escape

from matplotlib.figure import Figure

from satreduct.base.figures import counted
from satreduct.base.files import Destination, write_whole
from satreduct.report import fonts
from satreduct.report.findings import Findings
from satreduct.report.page import Background, page
from satreduct.report.plots import plots


@dataclass(repr=False, eq=False, kw_only=True)
class Report(Findings):
    source: Background

    def figures(self) -> dict[str, Figure]:
        """New figures named `sizes`, `attributes` and `stand-ins`, less those with nothing to show."""
        return plots(self, fonts.by_matplotlib)

    def html(self) -> str:
        return page(self, self.source)

    def write(self, destination: Destination) -> None:
        """Write the page to a path or a binary stream."""
        write_whole(destination, [self.html().encode(errors="backslashreplace")])

    def __str__(self) -> str:
        total = ("" if self.exact else "at least ") + counted(self.count, "reduct")
        best = f"; best: {self.minimum.verdict}" if self.minimum and self.minimum.reducts else ""
        return f"{total}{best}; " + (f"PARTIAL (stopped: {', '.join(self.stopped)})" if self.stopped else "complete")

    def __repr__(self) -> str:
        return f"<Report: {self}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return f'<iframe sandbox style="width:100%;height:48em;border:0" srcdoc="{escape(self.html())}"></iframe>'
