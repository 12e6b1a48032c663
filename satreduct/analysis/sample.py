"""Reducts drawn at random.

If all can be listed quickly, each gets a random key and the lowest keys win, which is exactly uniform. Otherwise each
component gives a pool of weighted reducts, whole or from a survey, and a draw takes one from each pool by weight.
"""

from contextlib import closing
from math import inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from satreduct.analysis.chosen import Choice, Choosing, Chosen
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.decompose import Solved
from satreduct.hitting.simplify import Twins
from satreduct.hitting.weighted import Floats, Weighted, with_any_twins
from satreduct.parallel.pools import Hardware
from satreduct.parallel.schedule import Schedule
from satreduct.solve.request import Request
from satreduct.solve.source import Source, source_for
from satreduct.solve.subject import Subject
from satreduct.solve.survey import Survey, survey_of, unabsorbed_survey

SURPLUS = 10  # times the sample, that a pool should hold and be worth
DRAWING_ROUNDS = 8  # each makes up for the repeats of the last


class Sample(Chosen):
    """After a pass, `effective_size` is the number of uniform draws that would give attributes' shares as precisely."""

    _latest: _Draw

    def __init__(self, subject: Subject, request: Request, wanted: int, seed: int) -> None:
        self._wanted, self._seed = wanted, seed
        super().__init__(subject, request)

    @property
    def uniform(self) -> bool:
        """Whether every reduct had exactly the same chance."""
        return self._latest.pools_worth == inf

    @property
    def effective_size(self) -> int:
        return max(round(self.count / (1 + self.count / self._latest.pools_worth)), min(self.count, 1))

    @property
    def verdict(self) -> str:
        drawn = "all that there are" if self.complete else f"drawn {'' if self.uniform else 'near '}uniformly"
        return f"{drawn}; effective sample size {self.effective_size:,}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Sample, (self._subject, self._request, self._wanted, self._seed)

    def _new_stream(self) -> _Draw:
        return _Draw(source_for(self._subject, self._request), self._wanted, self._seed)


class _Pool(NamedTuple):
    by_size: dict[int, Weighted]
    twins: Twins = ()

    @property
    def logs(self) -> Floats:
        """Of the reducts of each size, from 0."""
        logs = np.full(max(self.by_size, default=0) + 1, -inf)
        logs[list(self.by_size)] = [part.log_total for part in self.by_size.values()]
        return logs


class _Draw(Choice):
    def __init__(self, source: Source, wanted: int, seed: int) -> None:
        super().__init__(source, wanted)
        self._random, self.pools_worth = np.random.default_rng(seed), inf
        self._words = sets.words_for(len(source.subject.data.names))

    def choose(self) -> Choosing:
        survey = unabsorbed_survey(self.source, self._random)
        listed = None if survey else self._from_listing(tuned.sample_listing_work)
        if listed is None:
            drawn = self._from_pools([self._pool_of(survey)] if survey else self._pools())
            if len(drawn) == self.wanted:
                yield drawn
                return False
            # The reducts are too few for the sample, or too rare for the probes.
            listed, self.pools_worth = self._from_listing(inf), inf
        assert listed is not None
        yield listed[: self.wanted]
        return len(listed) <= self.wanted

    def _from_listing(self, budget: float) -> Family | None:
        """One more than is wanted, if there are so many. It keeps to one job, whose counted work never varies."""
        plan, clock = self.source.listing(self.source.request.filters), self.source.clock
        self.engine, kept = plan.engine, self.wanted + 1
        family, keys, highest, work = sets.empty(self._words), np.empty(0), 1.0, 0
        random = self._random.spawn(1)[0]
        with closing(iter(Schedule(plan.enumerator, plan.cubes, Hardware(jobs=1)))) as pieces:
            for piece in pieces:
                if (work := work + piece.work + tuned.keying_work * self._words * piece.tally.total) > budget:
                    return None
                for batch in plan.enumerator.multiply(piece.seeds):
                    clock.check()
                    drawn = random.random(len(batch))
                    family, keys = (
                        np.concatenate([family, batch[drawn < highest]]),
                        np.append(keys, drawn[drawn < highest]),
                    )
                    if len(keys) > 2 * kept:
                        lowest = np.argpartition(keys, kept)[:kept]
                        family, keys, highest = family[lowest], keys[lowest], keys[lowest].max()
                clock.report()
        return family[np.argsort(keys)[:kept]]

    def _pools(self) -> list[_Pool]:
        components, _ = self.source.components()
        budget = tuned.probing_work // max(1, sum(not isinstance(one, Solved) for one in components))
        return [
            _Pool(Weighted.of_seeds(one.seeds, one.part.twins).by_size(), one.part.twins)
            if isinstance(one, Solved)
            else self._pool_of(survey_of(one, components, self.source, budget, self._random))
            for one in components
        ]

    def _pool_of(self, survey: Survey) -> _Pool:
        def enough() -> bool:
            held = sum(len(one.logs) for one in survey.probes)
            if survey.work < survey.budget * (1 + self.wanted / 1000) and 0 < held < SURPLUS * self.wanted:
                return False
            due = len(survey.probes) % tuned.least_probes == 0  # since weighing the pool takes a pass over it
            return survey.stops(due and survey.effective_size >= SURPLUS * self.wanted)

        survey.extend(enough)
        self.pools_worth = 1 / (1 / self.pools_worth + 1 / min(survey.effective_size, 1e18))
        return _Pool(survey.pooled.by_size())

    def _from_pools(self, pools: list[_Pool]) -> Family:
        """Distinct reducts, or none if the pools stand for too few."""
        clock = Clock(self.source.clock.seconds_left + tuned.closing_seconds)  # a survey may have used up the time
        room = min(self.source.request.filters.max_size, sum(len(pool.logs) - 1 for pool in pools))
        fitting = [np.zeros(room + 1)]  # for the last so many pools, the log of their unions within each size
        for pool in reversed(pools):
            clock.check()
            fitting.append(np.logaddexp.reduce(_options(pool.logs, fitting[-1], np.arange(room + 1)), axis=1))
        drawn = sets.empty(self._words)
        for _ in range(DRAWING_ROUNDS if fitting[-1][room] > log(2 * self.wanted + 1) else 0):
            more, left = np.zeros((self.wanted, self._words), np.uint64), np.full(self.wanted, room)
            for pool, later in zip(pools, fitting[-2::-1], strict=True):
                clock.check()
                # Adding Gumbel noise to logarithms and taking the greatest draws in proportion.
                options = _options(pool.logs, later, left)
                sizes = (options + self._random.gumbel(size=options.shape)).argmax(axis=1)
                more |= _drawn(pool, sizes, self._words, self._random)
                left -= sizes
            drawn = np.concatenate([drawn, more])
            drawn = drawn[np.sort(np.unique(drawn, return_index=True, axis=0)[1])[: self.wanted]]
            if len(drawn) == self.wanted:
                break
        return drawn


def _options(logs: Floats, later: Floats, rooms: sets.Integers) -> Floats:
    """[room, size]: the log of the ways to take a set of that size from one pool, and fit the later pools in too."""
    left = rooms[:, None] - np.arange(len(logs))
    return np.where(left >= 0, logs + later[left.clip(min=0)], -inf)


def _drawn(pool: _Pool, sizes: sets.Integers, words: int, random: Generator) -> Family:
    seeds = np.empty((len(sizes), words), np.uint64)
    for size, part in pool.by_size.items():
        takers = np.flatnonzero(sizes == size)
        seeds[takers] = random.choice(part.family, len(takers), p=np.exp(part.logs - part.log_total))
    return with_any_twins(seeds, pool.twins, random)
