"""The smallest or cheapest reducts, or the best bounds when the work is stopped."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from satreduct.base import names
from satreduct.base.files import Destination, refuse_overwriting, write_whole
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.hitting.minimum import Bounds
from satreduct.parallel.state import Status
from satreduct.solve.achieved import Achieved
from satreduct.solve.listing import Run
from satreduct.solve.request import mask_named
from satreduct.solve.results import plain
from satreduct.solve.source import Source

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Minimum(Tabular):
    """`size` and `cost` are the first reduct's, or None without one. No reduct costs less than `lower_bound`."""

    size: int | None
    cost: Decimal | None
    reducts: list[tuple[str, ...]]
    optimal: bool
    lower_bound: Decimal | None  # None where it is proved that there is no reduct
    status: Status  # of the proof, and of the list if all were asked for
    count: int  # of the reducts held or written
    terms: dict[str, Any] = field(repr=False)
    quality: Achieved | None = None  # of the first reduct, where sufficient is not simply as good as all attributes

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    @property
    def verdict(self) -> str:
        if self.cost is None:
            return (
                "there is no such reduct" if self.optimal else f"none found; lower bound {self.lower_bound}, not proved"
            )
        best = f"size {self.size}" + (f", cost {self.cost}" if self.cost != self.size else "")
        if not self.optimal:
            return f"{best}; lower bound {self.lower_bound}, not proved"
        return f"{best}, proved optimal" + (
            "; the list is incomplete" if self.status in ("time limit", "interrupted") else ""
        )

    def to_dict(self) -> dict[str, Any]:
        facts = {name: value for name, value in plain(self).items() if name != "quality"}
        return facts | {"complete": self.complete} | ({"quality": self.quality.to_dict()} if self.quality else {})

    @property
    def closing_lines(self) -> list[str]:
        """The verdict, and the quality in words if there is one."""
        return [self.verdict, *([f"{names.braced(self.reducts[0])} {self.quality}"] if self.quality else [])]

    @property
    def attributes(self) -> list[str]:
        """The first reduct as a list, so that `frame[best.attributes]` selects its columns."""
        if not self.reducts:
            raise InputError(f"There are no attributes to give: {self.verdict}.")
        return list(self.reducts[0])

    def to_frame(self) -> "DataFrame":
        """A row a reduct, and a Boolean column for each attribute that one of them holds."""
        used = list(dict.fromkeys(name for reduct in self.reducts for name in reduct))
        return frame([[name in reduct for name in used] for reduct in map(set, self.reducts)], columns=used)

    def _shown(self) -> tuple[str, "DataFrame"]:
        return self.verdict, frame({"reduct": list(map(names.braced, self.reducts))})

    def __str__(self) -> str:
        return "\n".join([*map(names.braced, self.reducts), *self.closing_lines])

    def __repr__(self) -> str:
        return f"<Minimum: {self.verdict}; {self.count:,} listed>"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a minimum, with what was known by then."""

    def __init__(self, best: Minimum) -> None:
        self.best = best


def minimum(
    source: Source,
    every: bool = False,
    improved: Callable[[Minimum], None] | None = None,
    output: Destination | None = None,
) -> Minimum:
    request, terms = source.request, source.subject.terms
    refuse_overwriting(output, request.inputs)

    def result(bounds: Bounds, status: Status = "unfinished") -> Minimum:
        lower = request.in_decimal(bounds.lower)
        if bounds.best is None:
            return Minimum(None, None, [], bounds.settled, None if bounds.settled else lower, status, 0, terms)
        reduct = source.subject.names_of(bounds.best)
        return Minimum(len(reduct), request.in_decimal(bounds.upper), [reduct], bounds.settled, lower, status, 1, terms)

    bounds = Bounds(request.filters, request.costs, (lambda bounds: improved(result(bounds))) if improved else None)
    reducts: list[tuple[str, ...]] = []
    status: Status = "complete"
    run = None
    try:
        source.minimise(bounds)
        if every and bounds.best is not None:
            narrowed = replace(
                request, filters=bounds.tightly_within(bounds.upper), time_limit=source.clock.seconds_left
            )
            run = Run(source.subject, narrowed, limit=None, by_size=False)
            _hold(run, reducts) if output is None else run.write(output)
            status = run.status
    except TimeLimitError:
        status = "time limit"
    except KeyboardInterrupt:
        status = "interrupted"
    found = result(bounds, status)
    if reducts:
        found = replace(found, reducts=reducts, size=len(reducts[0]), count=len(reducts))
    elif output is not None and run and run.count:
        found = replace(found, count=run.count)
    elif output is not None:
        write_whole(output, [f"{names.braced(reduct)}\n".encode() for reduct in found.reducts])
    if found.reducts:
        with suppress(TimeLimitError):
            first = mask_named(source.subject.data.names, found.reducts[0])
            found = replace(found, quality=source.achieved(first))
    if status == "interrupted":
        raise Interrupted(found)
    return found


def _hold(run: Run, reducts: list[tuple[str, ...]]) -> None:
    held = 0
    for reduct in run:
        reducts.append(reduct)
        held += 8 + len(reduct)
        if held > tuned.max_optima_words:
            raise LimitError("The optimal reducts are too many to hold; stream them as text, or count them.")
