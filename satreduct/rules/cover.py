"""The fewest rules that support every row that any rule supports.

That is a smallest hitting set, with a clause for each row and an attribute for each rule, so `hitting.minimum` proves
it. Classes share no row and are covered apart. Of the rules that stream by, only those are kept whose rows no other
rule includes, since one that does can always stand in.
"""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.errors import LimitError, Option, TimeLimitError
from satreduct.hitting.engine import Filters
from satreduct.hitting.minimum import Bounds, minimise
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, Records
from satreduct.parallel.state import Status
from satreduct.rules import records
from satreduct.rules.finding import Finder
from satreduct.rules.layout import Aim, Layout
from satreduct.rules.listing import RuleSet
from satreduct.rules.slices import meeting
from satreduct.solve.request import Request

LISTING_SHARE = 0.6  # of the time limit; if that is not enough, the rest goes to drawing rules for a cover


class Cover(RuleSet):
    """No cover has fewer rules than `lower_bound`. These support `explained` rows, and `optimal` says it is proved."""

    lower_bound: int
    explained: int
    proof: Status

    @property
    def optimal(self) -> bool:
        return self.lower_bound == len(self)

    @property
    def verdict(self) -> str:
        ending = "proved the fewest" if self.optimal else f"lower bound {self.lower_bound:,}, not proved"
        return f"{counted(len(self), 'rule')} for {counted(self.explained, 'row')}, {ending}"

    def __bool__(self) -> bool:
        return self.optimal

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {name: getattr(self, name) for name in ("optimal", "lower_bound", "explained")}


def smallest_cover(layout: Layout, request: Request, terms: dict[str, Any]) -> Cover:
    """Stopped by the time limit, or by Ctrl-C once the rules are listed, it gives the best so far."""
    clock = request.start()
    clock.enter("rules")
    proof: Status = "complete"
    try:
        listing = Clock(clock.seconds_left * LISTING_SHARE, clock.progress)
        listing.enter("rules")
        pools = _pools(layout.aims)
        by_conclusion = {conclusion: pool for pool in pools for conclusion in pool.aims}
        for rules, _ in Finder(layout, request.engines, listing, request.jobs).all(len):
            by_conclusion[rules[0, CONCLUSION]].add(rules, listing)
        for pool in pools:
            pool.thin(listing)
    except TimeLimitError:
        pools, proof = _drawn(layout, request, clock), "time limit"
    pools = sorted((pool for pool in pools if len(pool.rules)), key=lambda pool: pool.rows.size)
    bounds = [pool.greedily() for pool in pools]
    try:
        for place, (pool, known) in enumerate(zip(pools, bounds, strict=True) if proof == "complete" else ()):
            with suppress(TimeLimitError):
                pool.minimise(known, Clock(clock.seconds_left / (len(pools) - place), clock.progress), request.jobs)
    except KeyboardInterrupt:
        proof = "interrupted"
    chosen = [pool.rules[list(sets.members(known.best or 0))] for pool, known in zip(pools, bounds, strict=True)]
    found = Cover(layout.vocabulary, records.strongest_first(records.joined(chosen)), terms)
    found.lower_bound = sum(known.lower for known in bounds)
    found.explained = sum(pool.explained for pool in pools)
    found.proof = "complete" if found.optimal else "interrupted" if proof == "interrupted" else "time limit"
    return found


class _Pool:
    """Rules that compete for the same rows, and the rows that each supports."""

    def __init__(self, aims: Sequence[Aim]) -> None:
        self.aims = {aim.goal.conclusion: aim for aim in aims}
        self.positions = np.unique(np.concatenate([aim.positions for aim in aims]))
        self.rules, self.rows = records.blank(0, 0), sets.empty(sets.words_for(len(self.positions)))
        self.waiting: list[Records] = []

    @property
    def explained(self) -> int:
        return sets.union(self.rows).bit_count()

    def add(self, rules: Records, clock: Clock) -> None:
        """Rules of one conclusion."""
        self.waiting.append(rules)
        if sum(map(len, self.waiting)) * self.rows.shape[1] > max(tuned.cover_pool_words, self.rows.size):
            self.thin(clock)

    def take_waiting(self, clock: Clock) -> None:
        step = max(1, tuned.cover_pool_words // (64 * self.rows.shape[1]))
        batches = [rules[at : at + step] for rules in self.waiting for at in range(0, len(rules), step)]
        rows = [self.rows]
        for rules in batches:
            clock.check()
            rows.append(self._supporters(rules))
        self.rules, self.rows, self.waiting = records.joined([self.rules, *batches]), np.concatenate(rows), []

    def thin(self, clock: Clock) -> None:
        """Keep the largest sets of rows, each with the strongest rule that supports it."""
        self.take_waiting(clock)
        order = records.by_strength(self.rules)
        distinct, firsts = np.unique(_keys(self.rows[order]), return_index=True)
        largest = ~minimal_sets(~self.rows[order[firsts]], clock)
        kept = order[np.sort(firsts[np.searchsorted(distinct, _keys(largest))])]
        self.rules, self.rows = self.rules[kept], self.rows[kept]
        if self.rows.nbytes + self.rules.nbytes > tuned.max_rule_bytes:
            raise LimitError(
                "The rules are too many to choose a cover from; pass ",
                *(Option("min_support"), ", ", Option("max_size"), " or ", Option("time_limit"), "."),
            )

    def greedily(self) -> Bounds:
        """A first cover: each time the rule that supports the most rows that are left."""
        masks, left, chosen = sets.to_masks(self.rows), sets.union(self.rows), []
        gains = sorted(zip((-sets.sizes(self.rows)).tolist(), range(len(masks)), strict=True))
        while left:
            promised, index = heapq.heappop(gains)
            if (gain := (masks[index] & left).bit_count()) == -promised:
                chosen.append(index)
                left &= ~masks[index]
            elif gain:
                heapq.heappush(gains, (-gain, index))
        bounds = Bounds(Filters(), (1,) * len(masks))
        bounds.offer(sets.mask_of(chosen))
        bounds.raise_to(1)
        return bounds

    def minimise(self, bounds: Bounds, clock: Clock, jobs: int) -> None:
        clock.enter("search")
        if not bounds.settled:
            clauses = sets.transposed(self.rows, len(self.positions))
            minimise(minimal_sets(clauses[clauses.any(axis=1)], clock), bounds, clock, jobs)

    def _supporters(self, rules: Records) -> Family:
        aim = self.aims[rules[0, CONCLUSION]]
        first, last, start = aim.goal.first, aim.goal.last, aim.goal.first // 64
        words = slice(start, -(-last // 64))
        numbers, places = np.unique(np.pad(rules[:, CONDITIONS:], ((0, 0), (1, 0))), return_inverse=True)
        passing = np.concatenate([aim.supporters, meeting(aim.side.slices, numbers[1:])])[:, words]
        rows = np.bitwise_and.reduce(passing[places.reshape(len(rules), -1).T], axis=0)
        flags = np.zeros((len(rules), len(self.positions)), np.bool_)
        own = sets.unpack(rows, last - 64 * start)[:, first - 64 * start :]
        flags[:, slice(None) if len(self.aims) == 1 else np.searchsorted(self.positions, aim.positions)] = own
        return sets.pack(flags)


def _pools(aims: list[Aim]) -> list[_Pool]:
    """Under dominance a row has several conclusions, so all compete."""
    return [_Pool(aims)] if aims and aims[0].stronger is not None else [_Pool([aim]) for aim in aims]


def _drawn(layout: Layout, request: Request, clock: Clock) -> list[_Pool]:
    """Pools with a rule drawn from each row, where those are sure to support all that any rule does."""
    pools = _pools(layout.aims)
    if any(aim.stronger is not None for aim in layout.aims):
        raise TimeLimitError("The time limit passed before there was a cover.")
    finder, rows = Finder(layout, request.engines, clock, request.jobs), layout.aims[0].side.slices.rows
    rules = finder.drawn(np.ones(rows, np.bool_), max(1, tuned.cover_draws // rows), seed=0)
    for pool, aim in zip(pools, layout.aims, strict=True):
        pool.waiting.append(rules[rules[:, CONCLUSION] == aim.goal.conclusion])
        pool.take_waiting(clock)
        if pool.explained < aim.rows and not aim.is_unbounded:
            raise TimeLimitError("The time limit passed before there was a cover.")
    return pools


def _keys(family: Family) -> Any:
    """Each set as one value that sorts."""
    return np.ascontiguousarray(family).view(f"S{8 * family.shape[1]}").ravel()
