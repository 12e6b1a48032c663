"""Fills the page's template. Jinja escapes every value but the plots, whose text Matplotlib has escaped."""

import re
import warnings
from dataclasses import dataclass
from decimal import Decimal
from io import StringIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import style

import satreduct
from satreduct.analysis.info import in_words
from satreduct.base import names, sets
from satreduct.base.figures import counted
from satreduct.baselines.heuristics import METHODS
from satreduct.hitting.engine import UNBOUNDED
from satreduct.report import fonts
from satreduct.report.findings import LEADERS, Findings
from satreduct.report.plots import PARTIAL, number, percent, plots
from satreduct.solve.request import Request
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
from satreduct.table.model import Table

# Text stays text, so that the browser's fonts draw it; the salt makes the same report the same bytes.
SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "satreduct"}


@dataclass(frozen=True, repr=False)
class Background:
    """What was read and asked."""

    title: str | None
    summary: str
    notes: list[str]
    loaded: Loaded
    subject: Subject
    request: Request

    def reading(self) -> list[tuple[str, str]]:
        """What was decided about the file."""
        return in_words(self.loaded.facts)

    def filters(self) -> list[str]:
        filters, costs = self.request.filters, self.request.costs

        def listed(mask: int) -> str:
            return names.braced(self.subject.names_of(mask))

        told = [f"at most {counted(filters.max_size, 'attribute')}"] if filters.max_size < UNBOUNDED else []
        told += [
            f"{word} of {listed(mask)}" for word, mask in (("all", filters.include), ("none", filters.exclude)) if mask
        ]
        for limit in filters.quotas:
            if limit.weights is costs:
                told.append(f"a cost of at most {self.request.in_decimal(limit.capacity)}")
            else:
                group = sets.mask_of(attribute for attribute, weight in enumerate(limit.weights) if weight)
                told.append(f"at {'least' if limit.is_floor else 'most'} {abs(limit.capacity)} of {listed(group)}")
        return told

    def cost(self, mask: int) -> Decimal:
        return self.request.cost_of(mask)

    def cell(self, name: str, row: int) -> str:
        """The value that the search saw, which is the bin if the column was binned."""
        column = self.loaded.columns[name]
        return column.bins[column.indices[row - 1]]


def page(found: Findings, source: Background) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "name": names.shown,
        "plain": names.printable,
        "counted": counted,
        "number": number,
        "percent": percent,
    }
    data = source.subject.data
    return templates.get_template("page.html").render(
        found=found,
        source=source,
        data=data,
        is_table=isinstance(data, Table),
        plots=_drawings(found),
        methods=METHODS,
        leaders=LEADERS,
        partial=PARTIAL,
        version=satreduct.__version__,
    )


def _drawings(found: Findings) -> dict[str, str]:
    drawings = {}
    with style.context(["default", SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure in plots(found, fonts.by_browser).items():
            svg = StringIO()
            figure.savefig(
                svg, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
            )
            # Without the XML prologue, and the names of groups, which repeat from one figure to the next.
            drawings[name] = re.sub(r'(?s)\A.*?(?=<svg)|(?<=<g) id="[\w.]+"', "", svg.getvalue())
    return drawings
