"""Puts components together as a plan: an enumerator, and the cubes that it starts from."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.decompose import Solved, decompose
from satreduct.hitting.engine import ALLOWED, Cubes, Filters, cubes_of
from satreduct.hitting.enumerator import Enumerator
from satreduct.hitting.simplify import Part


class Plan(NamedTuple):
    enumerator: Enumerator
    cubes: Cubes
    attributes: int  # those that the enumerator's engine searches, twins included
    engine: str

    def for_listing(self) -> Plan:
        return self._replace(enumerator=replace(self.enumerator, listing=True))


def searching(part: Part, filters: Filters, engines: Engines, reserved: int = 0) -> Plan:
    """`reserved` attributes of the size bound go to other parts."""
    own = replace(part.share_of(filters), max_size=filters.max_size - reserved)
    engine = engines.make(engines.for_large, part.clauses, own)
    least_budget = min(tuned.entering_work * part.clauses.size, tuned.longest_task_work)
    enumerator = Enumerator(engine, filters, part.clauses.shape[1], part.twins, least_budget=least_budget)
    return Plan(enumerator, part.root, part.attributes, engines.for_large)


def listed(family: Family, engine: str) -> Plan:
    """A plan that only hands out reducts already in hand."""
    words = family.shape[1]
    enumerator = Enumerator(None, Filters(), words, inner=sets.in_reading_order(family), listing=True)
    return Plan(enumerator, cubes_of([(0, sets.union(family))] if len(family) else [], words), 0, engine)


def listing(clauses: Family, filters: Filters, engines: Engines, clock: Clock) -> Plan:
    """Small components become factors. Large ones are searched together, since their product cannot be streamed."""
    factors, large, words = [], [], clauses.shape[1]
    for component in decompose(clauses, filters, engines, clock):
        clock.check()
        if isinstance(component, Part):
            large.append(component)
        elif not len(component.seeds):
            return listed(component.seeds, engines.for_small)
        elif component.part.twins and component.tally().total > tuned.factor_sets:
            large.append(component.part)
        else:
            factors.append(_factor(component))
    inner, outer = _multiplied(factors)
    clock.check()
    if large:
        plan = searching(_joined(large), filters, engines, 0 if inner is None else int(sets.sizes(inner).min()))
    else:
        plan = Plan(Enumerator(None, filters, words), cubes_of([(0, 0)], words), 0, engines.for_small)
    plan.cubes[:, ALLOWED] |= sets.from_masks([reduce(or_, map(sets.union, factors), 0)], words)
    return plan._replace(enumerator=replace(plan.enumerator, inner=inner, outer=outer, listing=True))


def _factor(solved: Solved) -> Family:
    batches = Enumerator(None, Filters(), solved.seeds.shape[1], solved.part.twins).multiply(solved.seeds)
    return sets.in_reading_order(np.concatenate(list(batches)))


def _joined(parts: list[Part]) -> Part:
    clauses = np.concatenate([part.clauses for part in parts])
    return Part(
        clauses[np.argsort(sets.sizes(clauses), kind="stable")],
        forced=sum(part.forced for part in parts),
        twins=tuple(members for part in parts for members in part.twins),
        limited=parts[-1].limited,
    )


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
