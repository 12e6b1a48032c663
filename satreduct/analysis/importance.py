"""Which attributes matter: their Shapley values for the information on the decision, and their part in reducts."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from math import isfinite
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.analysis.gains import Gains, gains_of
from satreduct.base import names, sets, threads
from satreduct.base.clock import Clock
from satreduct.base.figures import aligned, counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.hitting.minimum import Bounds
from satreduct.kernels.gain_arguments import Floats
from satreduct.solve.achieved import percent
from satreduct.solve.counting import count
from satreduct.solve.monotone import quality_of
from satreduct.solve.request import Request
from satreduct.solve.source import source_for
from satreduct.solve.subject import Subject
from satreduct.table.model import Table

if TYPE_CHECKING:
    from pandas import DataFrame

HEAD = 10  # attributes whose order must settle
APART = 3  # standard errors between two neighbours whose order is settled
TIED = 0.01  # of the greatest importance; with a smaller error, neighbours that are not apart are as good as tied
TASKS = 16  # to a round; fixed, so that the orders do not depend on the number of jobs
QUICKER = 5  # times, in the work and the time of a quick version
ROUGH_WORK, ROUGH_ROWS, ROUGH_ORDERS = 5_000_000, 2000, 64


@dataclass(frozen=True)
class Ranked:
    """One attribute. A figure that there was no time for is None."""

    name: str
    importance: float  # in bits
    error: float  # the standard error of sampling orders; it says nothing of how another sample of rows would differ
    significance: float | None  # the quality lost without it, as a share of the most that there could be
    core: bool | None
    share_of_smallest: float | None


@dataclass(frozen=True)
class Importance(Tabular):
    """The attributes, best first. `settled` says that more orders would not reorder the first ten, ties apart."""

    attributes: list[Ranked]
    orders: int
    settled: bool
    complete: bool  # or else the time limit cut it short
    smallest_size: int | None
    smallest_count: int | None
    terms: dict[str, Any] = field(repr=False)

    @property
    def verdict(self) -> str:
        settled = "has settled" if self.settled else "has not settled, so mind the errors"
        sampled = (
            f"in bits above chance, from {counted(self.orders, 'random order')}; the head of the ranking {settled}"
        )
        if self.smallest_count is None:
            return f"{sampled}; the smallest reducts were not counted in time"
        return f"{sampled}; {counted(self.smallest_count, 'smallest reduct')}, of size {self.smallest_size}"

    def to_dict(self) -> dict[str, Any]:
        figures = "orders", "settled", "complete", "smallest_size", "smallest_count"
        ranking = {"attributes": list(map(asdict, self.attributes))}
        return ranking | {name: getattr(self, name) for name in figures} | self.terms

    def to_frame(self) -> "DataFrame":
        """A row an attribute."""
        return frame(list(map(asdict, self.attributes)), columns=list(Ranked.__annotations__)).set_index("name")

    def _shown(self) -> tuple[str, "DataFrame"]:
        return f"Importance {self.verdict}", self.to_frame()

    def __str__(self) -> str:
        lines = [["attribute", "importance", "error", "significance", "core", "of the smallest reducts"]]
        for one in self.attributes:
            sampled = f"{one.importance:z9.6f}", f"{one.error:.6f}"
            core = {True: "yes", False: "no", None: "?"}[one.core]
            lines.append(
                [names.shown(one.name), *sampled, _share(one.significance), core, _share(one.share_of_smallest)]
            )
        return "\n".join(aligned(lines))

    def __repr__(self) -> str:
        return f"<Importance: {names.listed([one.name for one in self.attributes], 5)}>"


def _share(share: float | None) -> str:
    if share is None:
        return "?"
    return f"{100 * share:.2g}%" if share < 0.001 else percent(share)


def labelled_table(subject: Subject, question: str) -> Table:
    if not isinstance(subject.data, Table) or not subject.data.decision_names:
        raise InputError(f"{question} is about a table's decision, and there is none here.")
    return subject.data


def importance(
    subject: Subject,
    request: Request,
    seed: int = 0,
    top: int | None = None,
    orders: int | None = None,
    quick: bool = False,
) -> Importance:
    """With `orders`, it samples that many. `quick` does a fifth of the work, in two or three seconds."""
    table, clock = labelled_table(subject, "Importance"), request.start()
    haste, core, losses = QUICKER if quick else 1, None, None
    with suppress(TimeLimitError, LimitError):
        core, losses = _core_and_losses(subject, _within(request, clock.seconds_left / 3))
    values = ShapleyValues(subject, clock, request.jobs, seed)
    values.sample(min(tuned.importance_work // haste, tuned.importance_cell_work * table.codes.size), orders)
    size = total = shares = None
    with suppress(TimeLimitError, LimitError):
        seconds = min(clock.seconds_left, tuned.counting_smallest_seconds / haste)
        size, total, shares = _smallest(subject, _within(request, seconds))
    means, errors = values.means, values.errors
    ranking = [
        Ranked(
            name=table.names[attribute],
            importance=float(means[attribute]),
            error=float(errors[attribute]),
            significance=None if losses is None else losses.get(attribute, 0.0),
            core=None if core is None else bool(core >> attribute & 1),
            share_of_smallest=None if shares is None else shares[table.names[attribute]],
        )
        for attribute in values.ranking[:top].tolist()
    ]
    complete = values.complete and core is not None
    return Importance(ranking, values.orders, values.settled, complete, size, total, subject.terms)


def rough_importances(subject: Subject) -> Floats:
    """In column order, from a few orders on a sample of the rows: a matter of milliseconds."""
    table, random, clock = labelled_table(subject, "Importance"), np.random.default_rng(0), Clock()
    if not table.names:
        return np.zeros(0)
    if table.rows > ROUGH_ROWS:
        subject = Subject(table.take(random.choice(table.rows, ROUGH_ROWS, replace=False)), subject.meaning)
    gains = gains_of(subject.comparison, clock)
    first, work = gains.draw(1, random, clock.check)
    more, _ = gains.draw(min(ROUGH_ORDERS, ROUGH_WORK // work), random, clock.check)
    return np.concatenate([first, more]).mean(axis=0)


class ShapleyValues:
    """The running means of the gains, and their errors."""

    def __init__(self, subject: Subject, clock: Clock, jobs: int, seed: int) -> None:
        self._subject, self._clock, self._jobs, self._seed = subject, clock, jobs, seed
        self._sums, self._squares = np.zeros((2, len(subject.data.names)))
        self.orders, self.work, self.complete = 0, 0, True

    @property
    def means(self) -> Floats:
        # So that rounding errors break no tie, and no zero has a sign.
        return (self._sums / self.orders).round(12) + 0.0

    @property
    def errors(self) -> Floats:
        variances = (self._squares - self._sums**2 / self.orders).clip(min=0) / (self.orders - 1)
        return np.sqrt(variances / self.orders)

    @property
    def ranking(self) -> sets.Integers:
        return np.argsort(-self.means, kind="stable")

    @property
    def settled(self) -> bool:
        head = self.ranking[: HEAD + 1]
        means, errors = self.means[head], self.errors[head]
        doubts = np.hypot(errors[:-1], errors[1:])
        return bool(((-np.diff(means) >= APART * doubts) | (doubts <= TIED * means.max(initial=0))).all())

    def sample(self, most_work: int, orders: int | None = None) -> None:
        """So many orders, or else until the head has settled or the work is spent."""
        if not len(self._sums):
            self.orders = orders or 2
            return
        self._clock.enter("importance")
        gains, each = gains_of(self._subject.comparison, self._clock), 1
        least_orders = min(tuned.least_orders, TASKS << len(self._sums))  # few attributes have few subsets
        while self.complete:
            counts = (
                np.full(TASKS, each)
                if orders is None
                else np.clip(orders - self.orders - each * np.arange(TASKS), 0, each)
            )
            self._round(gains, counts[counts > 0].tolist())
            enough = self.orders >= least_orders or 4 * self.work >= most_work
            if self.orders == orders or (orders is None and (self.work >= most_work or (enough and self.settled))):
                return
            task_work = min(tuned.task_work, most_work // TASKS)
            each = max(1, min(task_work * self.orders // self.work, least_orders // TASKS))
            with suppress(TimeLimitError):
                self._clock.report(share=self.orders / orders if orders else self.work / most_work)

    def _round(self, gains: Gains, counts: list[int]) -> None:
        abandoned, first = Event(), self.orders

        def check() -> None:
            if abandoned.is_set() or self._clock.expired:
                raise TimeLimitError

        def draw(task: int) -> tuple[Floats, int] | None:
            with suppress(TimeLimitError):
                return gains.draw(counts[task], np.random.default_rng([self._seed, first, task]), check)
            return None

        try:
            drawn = threads.apply(draw, range(len(counts)), self._jobs)
        finally:
            abandoned.set()  # after Ctrl-C, the workers stop too
        for rows, work in filter(None, drawn):
            self._sums += rows.sum(axis=0)
            self._squares += np.square(rows).sum(axis=0)
            self.orders, self.work = self.orders + len(rows), self.work + work
        self.complete = None not in drawn
        if self.orders < 2:
            self._clock.check()


def _within(request: Request, seconds: float) -> Request:
    return replace(request, time_limit=seconds if isfinite(seconds) else None)


def _core_and_losses(subject: Subject, request: Request) -> tuple[int, dict[int, float]]:
    """Only an attribute in the core of the exact reducts takes any quality with it."""
    epsilon = subject.meaning.epsilon
    exact = Subject(subject.data, replace(subject.meaning, epsilon=Fraction(0))) if epsilon else subject
    source = source_for(exact, request)
    if not (exact_core := source.core()):
        return 0, {}
    test, core, losses = quality_of(subject, source.clock, request.jobs), 0, {}
    for attribute in sets.members(exact_core):
        source.clock.check()
        quality = test.quality(subject.everything ^ 1 << attribute)
        losses[attribute] = (test.full - quality) / test.total
        core |= (quality < test.needed) << attribute
    return core if epsilon else exact_core, losses


def _smallest(subject: Subject, request: Request) -> tuple[int, int, dict[str, float]]:
    """Their size and number, and the share of them that holds each attribute."""
    source, bounds = source_for(subject, request), Bounds(request.filters, request.costs)
    source.minimise(bounds)
    narrowed = replace(request, filters=bounds.tightly_within(bounds.upper), time_limit=source.clock.seconds_left)
    found = count(source_for(subject, narrowed), by_attribute=True)
    if found.by_attribute is None:
        raise TimeLimitError
    return bounds.upper, found.count, {name: holding / found.count for name, holding in found.by_attribute.items()}
