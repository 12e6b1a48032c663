"""The best quality for each number of attributes.

Greedy additions give a first set of each size. Then each size in turn is searched for a set that is any better, with
the threshold raised at every find, until none is left. Smaller sizes are settled by then, so no shorter set can pass.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context, Decimal
from typing import TYPE_CHECKING, Any

from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.figures import aligned
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import criterion_of
from satreduct.errors import InputError, Option, TimeLimitError
from satreduct.hitting.engine import Filters
from satreduct.hitting.minimum import Sweep
from satreduct.monotone.choice import Apparatus
from satreduct.monotone.plain import affordable
from satreduct.monotone.quality import Quality
from satreduct.monotone.search import PartitionSearch
from satreduct.parallel.state import Status
from satreduct.solve.achieved import Achieved, percent
from satreduct.solve.monotone import quality_of
from satreduct.solve.request import BASELINES, Request
from satreduct.solve.subject import Subject
from satreduct.table.meaning import ROUNDING
from satreduct.table.model import Table

if TYPE_CHECKING:
    from pandas import DataFrame

EPSILON_DIGITS = 3


@dataclass(frozen=True)
class Best:
    """The best set found with at most `size` attributes."""

    size: int
    attributes: tuple[str, ...]
    quality: float  # as a share of the most that any attributes could reach
    epsilon: Decimal  # at which the set is sufficient, rounded up
    proved: bool  # no set of that size is better
    sufficient: bool  # at the problem's own epsilon


@dataclass(frozen=True)
class Tradeoff(Tabular):
    """One entry a size, up to the first that more attributes would not improve."""

    sizes: list[Best]
    full_quality: float | None  # of all attributes; None if the time ran out before it was known
    status: Status
    achieves: str = field(repr=False)
    terms: dict[str, Any] = field(repr=False)

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    def to_dict(self) -> dict[str, Any]:
        sizes = [
            vars(best) | {"attributes": list(best.attributes), "epsilon": float(best.epsilon)} for best in self.sizes
        ]
        shown = {"sizes": sizes, "full_quality": self.full_quality, "status": self.status, "complete": self.complete}
        return shown | self.terms

    def to_frame(self) -> "DataFrame":
        return frame(self.to_dict()["sizes"], columns=list(Best.__annotations__)).set_index("size")

    def _shown(self) -> tuple[str, "DataFrame"]:
        return str(self).rpartition("\n")[2], self.to_frame()

    def __str__(self) -> str:
        if not self.sizes or self.full_quality is None:
            return "No set passes the filters." if self.complete else "Nothing was found before the stop."
        enough = next((best for best in self.sizes if best.sufficient), None) if "epsilon" in self.terms else None
        rows = [["size", "quality", "epsilon", "proved", "attributes"]]
        for best in self.sizes:
            attributes = names.braced(best.attributes) + (" (the first that suffices)" if best is enough else "")
            proved = "yes" if best.proved else "no"
            rows.append([str(best.size), percent(best.quality), f"{best.epsilon:f}", proved, attributes])
        legend = f"Quality q means that a set {self.achieves.format('q')}; all attributes {percent(self.full_quality)}."
        return "\n".join([*aligned(rows), legend])

    def __repr__(self) -> str:
        return f"<Tradeoff: {sum(best.proved for best in self.sizes)} of {len(self.sizes)} sizes proved>"


def tradeoff(subject: Subject, request: Request) -> Tradeoff:
    """Stopped by the time limit or Ctrl-C, it gives what it has, and its status says so."""
    if not isinstance(subject.data, Table):
        raise InputError("A trade-off needs a table, since only a table's attributes have a quality.")
    if request.engines.name in BASELINES:
        raise InputError(Option("engine", request.engines.name), " finds exact reducts only, and no trade-off.")
    if any(quota.is_floor for quota in request.filters.quotas):
        raise InputError("A trade-off cannot be combined with ", Option("at_least"), ".")
    if set(request.costs) - {1} and all(quota.weights != request.costs for quota in request.filters.quotas):
        raise InputError(
            "A trade-off goes by size, so it takes ", Option("costs"), " only with ", Option("max_cost"), "."
        )
    clock, criterion = request.start(), criterion_of(subject.meaning)
    clock.enter("search")
    curve: _Curve | None = None
    status: Status = "complete"
    try:
        curve = _Curve(quality_of(subject, clock, request.jobs), len(subject.data.names), request, clock)
        curve.prove()
    except TimeLimitError:
        status = "time limit"
    except KeyboardInterrupt:
        status = "interrupted"
    if curve is None:
        return Tradeoff([], None, status, criterion.achieves, subject.terms)
    test = curve.test
    sizes = [
        Best(
            size=size,
            attributes=subject.names_of(mask),
            quality=Achieved.of(test, criterion, quality).share,
            epsilon=_epsilon(quality, test.full),
            proved=size <= curve.proved,
            sufficient=bool(quality >= test.needed),
        )
        for size, quality, mask in curve.entries()
    ]
    return Tradeoff(sizes, Achieved.of(test, criterion, 0).full_share, status, criterion.achieves, subject.terms)


def _epsilon(quality: float, full: float) -> Decimal:
    if full - quality <= ROUNDING:
        return Decimal(0)
    lost = Decimal(full) - Decimal(quality) - (Decimal(ROUNDING) / 2 if isinstance(full, float) else 0)
    return Context(EPSILON_DIGITS, ROUND_CEILING).divide(lost, Decimal(full)).normalize()


class _Curve:
    def __init__(self, test: Quality, attributes: int, request: Request, clock: Clock) -> None:
        self.test, self.attributes, self.request, self.clock = test, attributes, request, clock
        self.filters = request.filters
        self.usable = (1 << attributes) - 1 & ~self.filters.exclude
        self.step = ROUNDING if isinstance(test.full, float) else 1  # the least gain that counts
        self.reachable = test.quality(self.usable)
        self.found: dict[int, tuple[float, int]] = {}  # by size, the best quality and its set
        self.proved = -1

    def entries(self) -> Iterator[tuple[int, float, int]]:
        """Each size with the best set that is no larger, up to the last size that gains."""
        top = max((quality for quality, _ in self.found.values()), default=0)
        for size in range(min(self.found, default=0), max(self.found, default=-1) + 1):
            quality, mask = self._best_within(size)
            yield size, quality, mask
            if quality + self.step > top:
                return

    def _best_within(self, size: int) -> tuple[float, int]:
        best = self.found[min(self.found)]
        for smaller in sorted(self.found):
            if smaller <= size and self.found[smaller][0] >= best[0] + self.step:
                best = self.found[smaller]
        return best

    def prove(self) -> None:
        include = self.filters.include
        if include & ~self.usable or affordable(self.filters, include, 0) is None:
            return
        self._offer(include)
        self.proved = include.bit_count()
        self._extend(include)
        for size in range(self.proved + 1, min(self.filters.max_size, self.usable.bit_count()) + 1):
            if self._best_within(self.proved)[0] + self.step > self.reachable:
                return
            before = self._best_within(size)
            self._improve(size)
            self.proved = size
            if self._best_within(size) != before:
                self._extend(self._best_within(size)[1])

    def _offer(self, mask: int) -> float:
        self.clock.check()
        quality, size = self.test.quality(mask), mask.bit_count()
        if size not in self.found or quality > self.found[size][0]:
            self.found[size] = quality, mask
        return quality

    def _method(self, test: Quality) -> Apparatus:
        return Apparatus(test, self.attributes, self.request.engines, self.filters.max_size, self.clock)

    def _extend(self, mask: int) -> None:
        """Add the best attribute again and again."""
        partitions = self._method(self.test).partitions
        search = partitions and PartitionSearch(partitions, Filters())
        while free := affordable(self.filters, mask, self.usable):
            if search:
                mask = search.best_addition(mask, free)
            else:
                mask = max([mask | 1 << attribute for attribute in sets.members(free)], key=self._offer)
            if self._offer(mask) + self.step > self.reachable:
                return

    def _improve(self, size: int) -> None:
        filters, raised = replace(self.filters, max_size=size, tight=True), None
        sweep = Sweep(self._method(self.test).root(filters, core=0))
        while sweep.strands and (needed := self._best_within(size)[0] + self.step) <= self.reachable:
            self.clock.report()
            if raised is None or raised.needed != needed:
                raised = copy(self.test)
                raised.needed = needed
                engine = self._method(raised).engine(filters, core=0, steady=True)
            for mask in sweep.advance(
                engine, tuned.strand_work, self.clock, 1 if engine.holds_gil else self.request.jobs
            ):
                self._offer(mask)
