"""Finds what a report says, part by part, within one time limit.

Each part may use a share of the time that is left when it starts. So none can starve those after it, and what it
does not need passes on. The listing goes early because it leaves the clauses behind for the others.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from satreduct.analysis import info
from satreduct.analysis.heuristic import Heuristic, heuristic
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.baselines.heuristics import METHODS
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.simplify import core_of, twins_of
from satreduct.report.census import census
from satreduct.report.swaps import StandIns, affordable, stand_ins
from satreduct.solve.counting import count
from satreduct.solve.listing import Run
from satreduct.solve.optimum import Minimum, minimum
from satreduct.solve.request import Request, mask_named
from satreduct.solve.source import source_for
from satreduct.solve.subject import Subject
from satreduct.table.model import Table
from satreduct.verify.verdicts import Verdict, Verifier

TIME_LIMIT = 30.0
DRAWING_SECONDS = 2.0  # set aside for the plots and the page
BEST_COUNTED, BEST_SHOWN = 1000, 10
ROWS_SHOWN = 20
SCANNED_ROWS = 10_000
PARTIAL_SAMPLE = 300  # a larger sample of a stopped listing would be no more representative
LEADERS = 24  # the most frequent attributes, whose stand-ins are sought
OUT_OF_TIME = "The time limit stopped this part."


@dataclass(repr=False, eq=False)
class Findings:
    """A part that is named in `stopped` left its figures partial, or as they stand here."""

    time_limit: float
    costs: dict[str, Decimal] | None  # None where every attribute costs 1
    stopped: dict[str, str] = field(default_factory=dict)  # why, by part
    inconsistent_rows: int | None = None
    first_inconsistent: list[int] = field(default_factory=list)  # row numbers
    dependency: float | None = None
    core: tuple[str, ...] | None = None
    count: int = 0
    sizes: dict[int, int] = field(default_factory=dict)
    by_attribute: dict[str, int] = field(default_factory=dict)  # most frequent first
    exact: bool = False  # whether the last three cover every reduct
    minimum: Minimum | None = None
    best: list[Verdict] = field(default_factory=list)  # the first optimal reducts, or the best one found
    best_count: int = 0
    best_complete: bool = False  # whether that counts every optimal reduct
    twins: list[tuple[str, ...]] | None = None
    stand_ins: dict[str, StandIns] = field(default_factory=dict)
    examined: int = 0  # the reducts in which stand-ins were sought
    heuristics: dict[str, Heuristic] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)  # why a heuristic does not take this input

    @property
    def complete(self) -> bool:
        return not self.stopped


def gather(subject: Subject, verifier: Verifier, request: Request, read_seconds: float) -> Findings:
    return _Gathering(subject, verifier, request, read_seconds).run()


class _Gathering:
    def __init__(self, subject: Subject, verifier: Verifier, request: Request, read_seconds: float) -> None:
        self.subject, self.verifier, self.request, self.names = subject, verifier, request, subject.data.names
        limit = request.time_limit or TIME_LIMIT
        self.clock = Clock(max(limit - read_seconds - DRAWING_SECONDS, limit / 2))
        costs = {name: request.in_decimal(cost) for name, cost in zip(self.names, request.costs, strict=True)}
        self.found = Findings(limit, None if set(costs.values()) <= {1} else costs)
        self.nothing = sets.empty(sets.words_for(len(self.names)))
        self.sample = self.nothing

    def run(self) -> Findings:
        found = self.found
        if isinstance(self.subject.data, Table):
            with self._part("consistency", 1 / 3) as request:
                region = info.region(self.subject, self.verifier.everything, request.start())
                found.inconsistent_rows, found.dependency = int((~region).sum()), info.degree(region)
                found.first_inconsistent = self.subject.data.row_numbers[~region][:ROWS_SHOWN].tolist()
        with self._part("listing", 1 / 2) as request:
            self._list(request)
        if found.count and not found.exact:
            self._count(self._share(1 / 16))
        with self._part("core", 1 / 3) as request:
            found.core = self.subject.names_of(source_for(self.subject, request).core())
        with self._part("minimum", 1 / 2) as request:
            self._minimise(request)
        if found.minimum and found.minimum.reducts:
            self._witness(mask_named(self.names, found.minimum.reducts[0]), found.minimum.optimal)
        with self._part("stand-ins", 1 / 3) as request:
            self._swap(request)
        for method in METHODS:
            if method == "scan-vector" and isinstance(data := self.subject.data, Table) and data.rows > SCANNED_ROWS:
                found.declined[method] = "It compares every pair of rows, which would take too long here."
                continue
            with self._part(method, 1 / 5) as request:
                try:
                    found.heuristics[method] = heuristic(self.verifier, method, False, request.start())
                except (InputError, LimitError) as error:
                    found.declined[method] = str(error)
        return found

    def _share(self, share: float) -> Request:
        return replace(self.request, time_limit=share * self.clock.seconds_left)

    @contextmanager
    def _part(self, name: str, share: float) -> Iterator[Request]:
        try:
            yield self._share(share)
        except TimeLimitError:
            self.found.stopped[name] = OUT_OF_TIME
        except LimitError as error:
            self.found.stopped[name] = str(error)

    def _list(self, request: Request) -> None:
        run = Run(self.subject, request, limit=None, by_size=False)
        taken = census(run.batches(), len(self.names))
        self.sample = taken.sample if run.complete else taken.sample[:PARTIAL_SAMPLE]
        self._note_counts(taken.sizes, dict(zip(self.names, taken.occurrences, strict=True)), run.complete)
        _raise_if_stopped(run.status)

    def _count(self, request: Request) -> None:
        """Twins and components can make a count quick where a listing is endless."""
        counted = count(source_for(self.subject, request), True, None, 0)
        if counted.complete and counted.by_attribute:
            self._note_counts(counted.sizes, counted.by_attribute, True)

    def _note_counts(self, sizes: dict[int, int], by_attribute: dict[str, int], exact: bool) -> None:
        found = self.found
        found.count, found.sizes, found.exact = sum(sizes.values()), sizes, exact
        found.by_attribute = dict(sorted(by_attribute.items(), key=lambda entry: -entry[1]))

    def _minimise(self, request: Request) -> None:
        self.found.minimum = minimum(source_for(self.subject, request), False, None)
        _raise_if_stopped(self.found.minimum.status)

    def _witness(self, reduct: int, optimal: bool) -> None:
        found, best = self.found, sets.from_masks([reduct], self.nothing.shape[1])
        if optimal:
            with self._part("ties", 1 / 4) as request:
                bounds = Bounds(request.filters, request.costs)
                filters = bounds.tightly_within(bounds.cost(reduct))
                run = Run(self.subject, replace(request, filters=filters), BEST_COUNTED, by_size=False)
                ties = np.concatenate([self.nothing, *run.batches()])
                best, found.best_complete = sets.in_reading_order(ties) if len(ties) else best, run.complete
                _raise_if_stopped(run.status)
        found.best_count = len(best)
        with self._part("witnesses", 1 / 3) as request:
            for verdict in self.verifier.verdicts(best[:BEST_SHOWN], request.start()):
                found.best.append(verdict)

    def _swap(self, request: Request) -> None:
        found, filters = self.found, request.filters
        if not found.count and "listing" in found.stopped:
            raise TimeLimitError  # the clauses had more time than this, and did not finish
        source = source_for(self.subject, request)
        clauses = source.clauses()
        found.twins = list(map(self.subject.names_of, twins_of(clauses)))
        fixed = set(self.subject.names_of(core_of(clauses) | filters.include))
        leaders = [name for name, reducts in found.by_attribute.items() if reducts and name not in fixed][:LEADERS]
        examined, replaced = affordable(self.sample, clauses), list(map(self.names.index, leaders))
        found.stand_ins = stand_ins(examined, replaced, clauses, filters, self.names, source.clock)
        found.examined = len(examined)


def _raise_if_stopped(status: str) -> None:
    if status == "time limit":
        raise TimeLimitError
