"""How many reducts there are, about, and what listing them would take."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from random import Random
from statistics import variance
from typing import TYPE_CHECKING, Any, NamedTuple

from satreduct.base.clock import Clock, now
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.hitting.decompose import Solved
from satreduct.hitting.plan import Plan
from satreduct.hitting.tally import Tally, product
from satreduct.solve.probing import Probe, probe
from satreduct.solve.results import plain
from satreduct.solve.source import Source

if TYPE_CHECKING:
    from pandas import DataFrame

STANDARD_ERRORS = 2.5  # wider than a normal 95% interval, since probes are skewed


@dataclass(frozen=True)
class Estimate(Tabular):
    """An estimate and never a count. `low` and `high` are meant to hold the true count 19 times in 20."""

    estimate: int
    low: int
    high: int
    listing_seconds: float  # on one job
    output_bytes: int
    probes: int
    terms: dict[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return plain(self)

    def to_frame(self) -> "DataFrame":
        return frame([self.to_dict()])

    def __str__(self) -> str:
        from satreduct.base.figures import duration, rounded, volume

        return (
            f"estimate, not a count: about {rounded(self.estimate)} reducts "
            f"(95% interval {rounded(self.low)} to {rounded(self.high)}, from {self.probes} probes)\n"
            f"listing them would take about {duration(self.listing_seconds)} on one job "
            f"and fill {volume(self.output_bytes)}"
        )


class _Sample(NamedTuple):
    """What is known of one component."""

    tally: Tally  # summed over the probes
    probes: int = 1
    variance: float = 0  # of their mean, as a share of its square
    seconds: Fraction = Fraction(0)  # of the whole search


def estimate(source: Source, seed: int, line_bytes: tuple[float, float]) -> Estimate:
    """`line_bytes` are the bytes of output for a reduct and for each of its attributes."""
    samples = _samples(source, Random(seed))
    sizes = product([sample.tally for sample in samples], source.request.filters.max_size, source.clock)
    draws = prod(sample.probes for sample in samples)
    mean, attributes = sizes.total() // draws, sum(size * count for size, count in sizes.items()) // draws
    spread = STANDARD_ERRORS * sum(sample.variance for sample in samples) ** 0.5
    low, high = int(mean * Fraction(max(0, 1 - spread))), int(mean * Fraction(1 + spread + spread**2))
    size = int(mean * Fraction(line_bytes[0]) + attributes * Fraction(line_bytes[1]))
    # A listing searches its large components together, at about the slowest one's time for a reduct.
    large = [one for one in samples if one.tally.total > tuned.factor_sets * one.probes]
    searched = prod(Fraction(one.tally.total, one.probes) for one in large)
    seconds = max((searched * one.seconds * one.probes / one.tally.total for one in large), default=Fraction(0))
    seconds = max(seconds, sum(one.seconds for one in samples)) + Fraction(size, tuned.written_bytes_a_second)
    return Estimate(
        mean,
        low,
        high,
        float(min(seconds, Fraction(10**300))),
        size,
        sum(one.probes for one in samples),
        source.subject.terms,
    )


def _samples(source: Source, random: Random) -> list[_Sample]:
    components, _ = source.components()
    plans = [one for one in components if isinstance(one, Plan)]
    solved = [_Sample(one.tally()) for one in components if isinstance(one, Solved)]
    return solved + [_sample(plan, tuned.probing_work // len(plans), random, source.clock) for plan in plans]


def _sample(plan: Plan, budget: int, random: Random, clock: Clock) -> _Sample:
    began, trial = now(), plan.enumerator.advance(plan.cubes, budget // 20, batches=4)
    seconds = Fraction(now() - began)
    if not len(trial.rest):
        return _Sample(trial.tally, seconds=seconds)
    probes: list[Probe] = []
    summed = Tally()
    while len(probes) < tuned.least_probes or sum(one.spent for one in probes) < budget:
        clock.report()
        probes.append(probe(plan.enumerator, trial.rest, random, clock))
        probes[-1].tally.add(trial.tally)
        summed.add(probes[-1].tally)
        if (
            len(probes) == tuned.least_probes
            and sum(one.work for one in probes) < tuned.least_probes * tuned.cheap_search_share * budget
        ):
            began, rest = now(), plan.enumerator.advance(trial.rest, budget, batches=32)
            if not len(rest.rest):
                rest.tally.add(trial.tally)
                return _Sample(rest.tally, seconds=seconds + Fraction(now() - began))
    shares = [len(probes) * one.tally.total / max(1, summed.total) for one in probes]
    seconds *= 1 + Fraction(sum(one.work for one in probes), len(probes) * trial.work)
    return _Sample(summed, len(probes), variance(shares) / len(probes), seconds)
