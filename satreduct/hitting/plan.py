"""Chooses engines and puts the simplified parts together as jobs.

`auto` gives `sat` one bounded try, which spares a small job the kernel. If that does not finish, its results
are dropped and `search` starts afresh. The try is bounded by counted work, so the choice never varies.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Engine, Filters, Step, cubes_of
from satreduct.hitting.job import Job
from satreduct.hitting.sat import SOLVERS, Sat
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part, components, whole
from satreduct.hitting.tally import Tally


class Plan(NamedTuple):
    job: Job
    cubes: Cubes
    part: Part  # what the job's engine searches
    engine: str


@dataclass(frozen=True)
class Engines:
    name: str = "auto"
    solver: str = SOLVERS[0]

    @property
    def for_large(self) -> str:
        return "sat" if self.name == "sat" else "search"

    @property
    def for_small(self) -> str:
        return "search" if self.name == "search" else "sat"

    def make(self, name: str, clauses: Family, filters: Filters) -> Engine:
        return Search(clauses, filters) if name == "search" and len(clauses) else Sat(clauses, filters, self.solver)

    def trial(self, part: Part, filters: Filters) -> Step | None:
        """All of a part's reducts, if they come cheaply."""
        if self.name == "auto" and (
            len(part.clauses) > tuned.trial_clauses or sets.sizes(part.clauses).sum() > tuned.trial_literals
        ):
            return None
        engine = self.make(self.for_small, part.clauses, replace(part.share_of(filters), tight=False))
        step = engine.advance(root(part), tuned.trial_work, tuned.factor_sets)
        return None if len(step.rest) else step

    def in_any_order(self) -> "Engines":
        """For results whose order does not matter: once a kernel is linked, there is nothing left to spare."""
        return replace(self, name="search") if self.name == "auto" and kernels.in_use() else self


def root(part: Part) -> Cubes:
    return cubes_of([(part.forced, sets.union(part.clauses) & ~part.forced)], part.clauses.shape[1])


def searching(part: Part, filters: Filters, engines: Engines, reserved: int = 0) -> Plan:
    """`reserved` attributes of the size bound go to other parts."""
    own = replace(part.share_of(filters), max_size=filters.max_size - reserved)
    engine = engines.make(engines.for_large, part.clauses, own)
    job = Job(
        engine, filters, part.clauses.shape[1], part.twins, least_budget=min(200 * part.clauses.size, 200_000_000)
    )
    return Plan(job, root(part), part, engines.for_large)


def listed(family: Family, engine: str) -> Plan:
    """A plan that only hands out reducts already in hand."""
    words = family.shape[1]
    job = Job(None, Filters(), words, inner=sets.in_reading_order(family), listing=True)
    return Plan(job, cubes_of([(0, sets.union(family))][: len(family)], words), Part(family[:0]), engine)


def listing(clauses: Family, filters: Filters, engines: Engines, clock: Clock) -> Plan:
    everything = whole(clauses, filters)
    if everything is None:
        return listed(clauses[:0], engines.for_small)
    factors, large = [], []
    parts = components(everything, filters)
    for part in parts:
        clock.check()
        merged = part.merging_twins(filters)
        factor = None if part is parts[-1] and engines.name != "auto" else _factor(merged, filters, engines)
        if factor is None:
            large.append(merged if merged.merging_pays else part)
        elif not len(factor):
            return listed(factor, engines.for_small)
        else:
            factors.append(factor)
    inner, outer = _multiplied(factors)
    if large:
        # Large components are searched together, since streaming their product would hold one of them.
        joined = np.concatenate([part.clauses for part in large])
        twins = tuple(members for part in large for members in part.twins)
        forced = sum(part.forced for part in large)
        part = Part(joined[np.argsort(sets.sizes(joined), kind="stable")], forced, twins, large[-1].limited)
        plan = searching(part, filters, engines, reserved=0 if inner is None else int(sets.sizes(inner).min()))
    else:
        part = Part(clauses[:0])
        plan = Plan(Job(None, filters, clauses.shape[1]), root(part), part, engines.for_small)
    plan.cubes[0, 1] |= sets.from_masks([sum(map(sets.union, factors))], clauses.shape[1])[0]
    return plan._replace(job=replace(plan.job, inner=inner, outer=outer, listing=True))


def _factor(part: Part, filters: Filters, engines: Engines) -> Family | None:
    step = engines.trial(part, filters)
    if step is None or Tally.of(step.reducts, part.twins).total > tuned.factor_sets:
        return None
    batches = Job(None, Filters(), part.clauses.shape[1], part.twins).multiply(step.reducts)
    return sets.in_reading_order(np.concatenate([step.reducts[:0], *batches]))


def _multiplied(factors: list[Family]) -> tuple[Family | None, tuple[Family, ...]]:
    """The product of as many factors as fit, and the others."""
    inner, outer = None, []
    for factor in sorted(factors, key=len, reverse=True):
        if inner is None:
            inner = factor
        elif len(factor) == 1 or len(inner) * len(factor) <= tuned.inner_sets:
            inner = sets.unions(inner, factor)
        else:
            outer.append(factor)
    return None if inner is None else sets.in_reading_order(inner), tuple(outer)
