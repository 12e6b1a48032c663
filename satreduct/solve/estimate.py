"""How many reducts there are, about, and what listing them would take."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf, prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.figures import counted, duration, rounded, volume
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.hitting.decompose import Solved
from satreduct.hitting.plan import Plan
from satreduct.hitting.tally import Tally, occurrences, product
from satreduct.hitting.weighted import whole
from satreduct.solve.source import Source
from satreduct.solve.survey import Survey, survey_of, unabsorbed_survey

if TYPE_CHECKING:
    from pandas import DataFrame

STANDARD_ERRORS = 2.5  # wider than a normal 95% interval, since probes are skewed
TRIAL_PARTS = 120  # the search gets one such part of the probing work before any probe is made
FIRST_PROBES = 2  # before deciding whether to finish the search after all
WORK_A_SECOND = 10**9


@dataclass(frozen=True)
class Estimate(Tabular):
    """An estimate and never a count. `low` and `high` are meant to hold the true count 19 times in 20.

    They are None where the probes disagree too much to support an interval. The estimate is then more often too low.
    """

    estimate: int
    low: int | None
    high: int | None
    listing_seconds: float  # on one job
    output_bytes: int
    probes: int
    sizes: dict[int, int]  # a size with a tiny share of the reducts may be missed
    by_attribute: dict[str, int] | None
    exact: bool  # the search was short enough to finish
    terms: dict[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        holding = {} if self.by_attribute is None else {"by_attribute": self.by_attribute}
        return self._figures | {"sizes": self.sizes} | holding | self.terms

    @property
    def _figures(self) -> dict[str, Any]:
        figures = "estimate", "low", "high", "listing_seconds", "output_bytes", "probes"
        return {name: getattr(self, name) for name in figures}

    def to_frame(self) -> "DataFrame":
        """The reducts by attribute, where that was asked, and else one row of figures."""
        if self.by_attribute is None:
            return frame([self._figures | self.terms])
        return frame({"reducts": self.by_attribute}, dtype=object).rename_axis("attribute")

    def __str__(self) -> str:
        probes = counted(self.probes, "random trial")
        if self.low is None or self.high is None:
            if not self.estimate:
                return f"no estimate: {probes} met no reduct, though there may be some"
            support = f"no interval, since {probes} cannot support one; there may be far more"
        else:
            support = f"95% interval {rounded(self.low)} to {rounded(self.high)}, from {probes}"
        headline = f"estimate, not a count: about {rounded(self.estimate)} reducts ({support})"
        in_full = self.exact and self.estimate < 10**15  # a longer number reads better rounded
        if in_full:
            headline = f"{counted(self.estimate, 'reduct')}, counted exactly, as that was as quick as an estimate"
        listing = "about " * (self.listing_seconds >= 1) + duration(self.listing_seconds)
        lines = [
            headline,
            f"listing them would take {listing} on one job and fill {volume(self.output_bytes)}",
        ]
        figure = "{:,}".format if in_full else lambda count: f"about {rounded(count)}"
        lines += [f"size {size}: {figure(count)}" for size, count in self.sizes.items()]
        holding = (self.by_attribute or {}).items()
        return "\n".join(lines + [f"with {names.shown(name)}: {figure(count)}" for name, count in holding])


class _Known(NamedTuple):
    """What is known of one component."""

    tally: Tally
    work: int = 0  # of its whole search
    probes: int = 1
    variance: float = 0  # of its total, as a share of the square; infinite where that cannot be told
    exact: bool = True


def estimate(source: Source, seed: int, line_bytes: tuple[float, float], by_attribute: bool = False) -> Estimate:
    """`line_bytes` are the bytes of output for a reduct and for each of its attributes."""
    parts = _parts(source, np.random.default_rng(seed), by_attribute)
    tallies, largest = [part.tally for part in parts], source.request.filters.max_size
    closing = Clock(source.clock.seconds_left + tuned.closing_seconds)
    sizes = product(tallies, largest, closing)
    total, attributes = sizes.total(), sum(size * count for size, count in sizes.items())
    holding = None
    if by_attribute:
        counts = occurrences(tallies, largest, closing)
        named = [(name, counts.get(attribute, 0)) for attribute, name in enumerate(source.subject.data.names)]
        holding = dict(sorted(named, key=lambda entry: -entry[1]))
    octets = int(total * Fraction(line_bytes[0]) + attributes * Fraction(line_bytes[1]))
    seconds = Fraction(_listing_work(parts), WORK_A_SECOND) + Fraction(octets, tuned.written_bytes_a_second)
    low, high = _interval(total, parts)
    return Estimate(
        estimate=total,
        low=low,
        high=high,
        listing_seconds=float(min(seconds, Fraction(10**300))),
        output_bytes=octets,
        probes=sum(part.probes for part in parts),
        sizes=dict(sorted(sizes.items())),
        by_attribute=holding,
        exact=all(part.exact for part in parts),
        terms=source.subject.terms,
    )


def _interval(total: int, parts: list[_Known]) -> tuple[int, int] | tuple[None, None]:
    """As many times below the estimate as above it."""
    if any(not part.variance and not part.tally.total for part in parts):
        return 0, 0
    spread = STANDARD_ERRORS * sum(part.variance for part in parts) ** 0.5
    if spread == inf or (spread and not total):
        return None, None
    factor = Fraction(1 + spread + spread**2)
    return max(round(total / factor), min(total, 1)), round(total * factor)


def _listing_work(parts: list[_Known]) -> int:
    """A listing searches its large components together, at about the slowest one's pace."""
    large = [part for part in parts if part.tally.total > tuned.factor_sets]
    searched = prod(part.tally.total for part in large)
    return max([sum(part.work for part in parts), *(searched * part.work // part.tally.total for part in large)])


def _parts(source: Source, random: np.random.Generator, by_attribute: bool) -> list[_Known]:
    if survey := unabsorbed_survey(source, random):
        return [_surveyed(survey, by_attribute)]
    components, _ = source.components()
    parts = [_Known(one.tally(by_attribute)) for one in components if isinstance(one, Solved)]
    plans = [one for one in components if isinstance(one, Plan)]
    for plan in plans:
        budget, search = tuned.probing_work // len(plans), _Search(plan, by_attribute, source.clock)
        if not search.finishes(budget // TRIAL_PARTS):
            survey = survey_of(plan, components, source, budget, random)
            survey.extend(lambda: len(survey.probes) >= FIRST_PROBES)  # noqa: B023
            cheap = int(tuned.cheap_search_share * budget)
            if whole(survey.log_search_work()) >= cheap or not search.finishes(2 * cheap):
                parts.append(_surveyed(survey, by_attribute, search.tally))
                continue
        parts.append(_Known(search.tally, search.work))
    return parts


def _surveyed(survey: Survey, by_attribute: bool, found: Tally | None = None) -> _Known:
    """`found` are reducts that a search has met, which the probes may have missed."""
    survey.extend(lambda: survey.stops(survey.variance <= tuned.estimate_error**2))
    tally, variance = survey.pooled.tally(by_attribute), survey.variance if survey.supported else inf
    if found and found.total > tally.total:
        tally, variance = found, inf
    return _Known(tally, whole(survey.log_search_work()), len(survey.probes), variance, exact=False)


class _Search:
    """An exact count, for as long as it is worth trying."""

    def __init__(self, plan: Plan, by_attribute: bool, clock: Clock) -> None:
        self._enumerator, self._rest, self._clock = (
            replace(plan.enumerator, by_attribute=by_attribute),
            plan.cubes,
            clock,
        )
        self.tally, self.work = Tally(), 0

    def finishes(self, budget: int) -> bool:
        while len(self._rest) and self.work < budget:
            self._clock.report()
            step = min(budget - self.work, max(tuned.task_work, self._enumerator.least_budget))
            piece = self._enumerator.advance(self._rest, step, batches=4)
            self.tally.add(piece.tally)
            self._rest, self.work = piece.rest, self.work + piece.work
        return not len(self._rest)
