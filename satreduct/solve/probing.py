"""Estimates of what a search will find, from random probes of its tree.

A probe is Chen's stratified sampling. Cubes with as many forced and about as many allowed attributes make a
stratum. One cube, drawn by weight, stands for each stratum and is searched a little; what it leaves over
joins deeper strata with the stratum's whole weight. Each probe is unbiased, and varies far less than one of
Knuth's single paths. It needs nothing of an engine but `advance`, so it serves those that have no clauses.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

from satreduct.base import sets
from satreduct.base.clock import Clock, now
from satreduct.base.tunables import tuned
from satreduct.errors import TimeLimitError
from satreduct.hitting.engine import ALLOWED, FORCED, Cubes
from satreduct.hitting.enumerator import Enumerator, Piece
from satreduct.hitting.tally import Tally


class Probe(NamedTuple):
    tally: Tally
    work: int  # of the whole search
    spent: int


def probe(
    enumerator: Enumerator, cubes: Cubes, random: Random, clock: Clock, hear: Callable[[Piece, int], None] | None = None
) -> Probe:
    """`hear` is given each piece of search, and its weight."""
    enumerator = replace(enumerator, render=None, by_attribute=False)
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
        piece = enumerator.advance(cube, max(tuned.probe_step_work, enumerator.least_budget // 20))
        if hear:
            hear(piece, weight)
        sizes.update({size: weight * count for size, count in piece.tally.sizes.items()})
        cubes, work = piece.rest, work + weight * piece.work
        spent += piece.work + tuned.probe_step_work + 1000 * len(cubes)


class Gauge:
    """How many reducts a running enumerator will have found in the end. Takes a twentieth of the time at most."""

    def __init__(self, enumerator: Enumerator) -> None:
        self.enumerator, self.random, self.due = enumerator, Random(0), now() + tuned.first_gauge_seconds
        self.totals: list[int] = []

    @property
    def is_due(self) -> bool:
        return now() >= self.due

    def update(self, found: int, open_cubes: Cubes) -> None:
        began = now()
        with suppress(TimeLimitError):
            total = found + probe(self.enumerator, open_cubes, self.random, Clock(tuned.gauge_seconds)).tally.total
            self.totals = [*(earlier for earlier in self.totals[-7:] if earlier > found), total]
        self.due = now() + max(tuned.first_gauge_seconds, 20 * (now() - began))

    @property
    def total(self) -> int | None:
        return sum(self.totals) // len(self.totals) if self.totals else None

    def share(self, found: int) -> float | None:
        return min(found / max(found, self.total), 0.99) if self.total else None
