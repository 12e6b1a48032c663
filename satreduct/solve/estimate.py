"""Estimates of what a search will find, from random probes of its tree.

A probe is Chen's stratified sampling. Cubes with as many forced and about as many allowed attributes make a
stratum. One cube, drawn by weight, stands for each stratum and is searched a little; what it leaves over
joins deeper strata with the stratum's whole weight. Each probe is unbiased, and varies far less than one of
Knuth's single paths.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod
from random import Random
from statistics import variance
from typing import Any, NamedTuple

from satreduct.base import sets
from satreduct.base.clock import Clock, now
from satreduct.base.tunables import tuned
from satreduct.errors import TimeLimitError
from satreduct.hitting.engine import ALLOWED, FORCED, Cubes
from satreduct.hitting.job import Job
from satreduct.hitting.plan import Engines, Plan, searching
from satreduct.hitting.simplify import components, whole
from satreduct.hitting.tally import Tally
from satreduct.solve.source import Source

STANDARD_ERRORS = 2.5  # wider than a normal 95% interval, since probes are skewed


class Probe(NamedTuple):
    tally: Tally
    work: int  # of the whole search
    spent: int


def probe(job: Job, cubes: Cubes, random: Random, clock: Clock) -> Probe:
    job = replace(job, render=None, by_attribute=False)
    band = int(sets.sizes(cubes[:, ALLOWED]).max(initial=0)) // tuned.probe_bands + 1
    strata: dict[int, tuple[int, Cubes]] = {}
    sizes: Counter[int] = Counter()
    weight, work, spent = 1, 0, 0
    while True:
        keys = sets.sizes(cubes[:, FORCED]) * 2 * tuned.probe_bands - sets.sizes(cubes[:, ALLOWED]) // band
        for index, key in enumerate(keys.tolist()):
            total, drawn = strata.get(key, (0, cubes))
            total += weight
            strata[key] = total, cubes[index : index + 1] if random.random() < weight / total else drawn
        if not strata:
            return Probe(Tally(sizes), work, spent)
        clock.check()
        weight, cube = strata.pop(min(strata))
        piece = job.advance(cube, max(tuned.probe_step_work, job.least_budget // 20))
        sizes.update({size: weight * count for size, count in piece.tally.sizes.items()})
        cubes, work = piece.rest, work + weight * piece.work
        spent += piece.work + tuned.probe_step_work + 1000 * len(cubes)


@dataclass(frozen=True)
class Estimate:
    """An estimate and never a count. `low` and `high` are meant to hold the true count 19 times in 20."""

    estimate: int
    low: int
    high: int
    listing_seconds: float  # on one job
    output_bytes: int
    probes: int

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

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
    product = Tally.of_counts([1])
    for sample in samples:
        product = product.times(sample.tally, 0, source.request.filters.max_size)
    draws = prod(sample.probes for sample in samples)
    mean, attributes = product.total // draws, sum(size * count for size, count in product.sizes.items()) // draws
    spread = STANDARD_ERRORS * sum(sample.variance for sample in samples) ** 0.5
    low, high = int(mean * Fraction(max(0, 1 - spread))), int(mean * Fraction(1 + spread + spread**2))
    size = int(mean * Fraction(line_bytes[0]) + attributes * Fraction(line_bytes[1]))
    # A listing searches its large components together, at about the slowest one's time for a reduct.
    large = [one for one in samples if one.tally.total > tuned.factor_sets * one.probes]
    searched = prod(Fraction(one.tally.total, one.probes) for one in large)
    seconds = max((searched * one.seconds * one.probes / one.tally.total for one in large), default=Fraction(0))
    seconds = max(seconds, sum(one.seconds for one in samples)) + Fraction(size, tuned.written_bytes_a_second)
    return Estimate(mean, low, high, float(min(seconds, Fraction(10**300))), size, sum(one.probes for one in samples))


def _samples(source: Source, random: Random) -> list[_Sample]:
    filters, clock, engines = source.request.filters, source.clock, Engines()
    if source.in_hand is not None:
        return [_Sample(Tally.of(source.in_hand))]
    everything = whole(source.clauses(), filters)
    if everything is None:
        return [_Sample(Tally())]
    samples, hard = [], []
    for part in components(everything, filters):
        clock.check()
        part = part.for_searching(filters)
        if step := engines.trial(part, filters):
            samples.append(_Sample(Tally.of(step.reducts, part.twins)))
        else:
            hard.append(searching(part, filters, engines))
    return samples + [_sample(plan, tuned.probing_work // len(hard), random, clock) for plan in hard]


def _sample(plan: Plan, budget: int, random: Random, clock: Clock) -> _Sample:
    began, trial = now(), plan.job.advance(plan.cubes, budget // 20, batches=4)
    seconds = Fraction(now() - began)
    if not len(trial.rest):
        return _Sample(trial.tally, seconds=seconds)
    probes: list[Probe] = []
    summed = Tally()
    while len(probes) < tuned.least_probes or sum(one.spent for one in probes) < budget:
        clock.report()
        probes.append(probe(plan.job, trial.rest, random, clock))
        probes[-1].tally.add(trial.tally)
        summed.add(probes[-1].tally)
        if (
            len(probes) == tuned.least_probes
            and sum(one.work for one in probes) < tuned.least_probes * tuned.cheap_search_share * budget
        ):
            began, rest = now(), plan.job.advance(trial.rest, budget, batches=32)
            if not len(rest.rest):
                rest.tally.add(trial.tally)
                return _Sample(rest.tally, seconds=seconds + Fraction(now() - began))
    shares = [len(probes) * one.tally.total / max(1, summed.total) for one in probes]
    seconds *= 1 + Fraction(sum(one.work for one in probes), len(probes) * trial.work)
    return _Sample(summed, len(probes), variance(shares) / len(probes), seconds)


class Gauge:
    """How many reducts a running job will have found in the end. Takes a twentieth of the time at most."""

    FIRST_SECONDS, PROBE_SECONDS = 0.5, 0.4

    def __init__(self, job: Job) -> None:
        self.job, self.random, self.due = job, Random(0), now() + self.FIRST_SECONDS
        self.totals: list[int] = []

    @property
    def is_due(self) -> bool:
        return now() >= self.due

    def update(self, found: int, open_cubes: Cubes) -> None:
        began = now()
        with suppress(TimeLimitError):
            total = found + probe(self.job, open_cubes, self.random, Clock(self.PROBE_SECONDS)).tally.total
            self.totals = [*(earlier for earlier in self.totals[-7:] if earlier > found), total]
        self.due = now() + max(self.FIRST_SECONDS, 20 * (now() - began))

    @property
    def total(self) -> int | None:
        return sum(self.totals) // len(self.totals) if self.totals else None

    def share(self, found: int) -> float | None:
        return min(found / max(found, self.total), 0.99) if self.total else None
