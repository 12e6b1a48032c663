"""Fills the page's templates. Jinja escapes every value but the plots, whose text Matplotlib has escaped."""

import re
import warnings
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache
from io import StringIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import style

import satreduct
from satreduct.base import names
from satreduct.base.figures import counted
from satreduct.baselines.heuristics import EVERY_METHOD
from satreduct.errors import Option, worded
from satreduct.report import fonts, glances
from satreduct.report.background import Background
from satreduct.report.findings import LEADERS, Findings
from satreduct.report.plots import RANKED, WHISKER, number, percent, plots
from satreduct.solve import achieved

# Text stays text, so that the browser's fonts draw it; the salt makes the same report the same bytes.
SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "satreduct"}


def page(found: Findings, source: Background, flags: bool) -> str:
    """With `flags`, advice is in the terms of the command line, and else in Python's."""
    wording: Callable[[Option], str] = Option.as_flag if flags else Option.as_keyword

    def cost_of(attributes: Iterable[str]) -> Decimal:
        return sum((found.costs[name] if found.costs else Decimal(1) for name in attributes), Decimal(0))

    return (
        _templates()
        .get_template("page.html")
        .render(
            found=found,
            source=source,
            plots=_drawings(found, source),
            flags=flags,
            worded=lambda text: worded(text, wording),
            Option=Option,
            cost_of=cost_of,
        )
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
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
        "quality": achieved.percent,
        "sentence": lambda text: f"{text[:1].upper()}{text[1:]}.",
    }
    templates.globals |= {
        "methods": EVERY_METHOD,
        "leaders": LEADERS,
        "ranked": RANKED,
        "whisker": WHISKER,
        "rule_size": glances.RULE_SIZE,
        "ruled_classes": glances.RULED_CLASSES,
        "version": satreduct.__version__,
    }
    return templates


def _drawings(found: Findings, source: Background) -> dict[str, str]:
    # Where there is a decision, bars of frequency would be taken for a ranking. One size makes no histogram.
    without = ["attributes"] * bool(source.decisions) + ["sizes"] * (len(found.sizes) < 2)
    drawings = {}
    with style.context(["default", SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure in plots(found, fonts.by_browser, without).items():
            svg = StringIO()
            figure.savefig(
                svg, format="svg", transparent=True, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
            )
            # Without the XML prologue, and the names of groups, which repeat from one figure to the next.
            drawings[name] = re.sub(r'(?s)\A.*?(?=<svg)|(?<=<g) id="[\w.]+"', "", svg.getvalue())
    return drawings
