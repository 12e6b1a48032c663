"""A cheapest reduct, proved. The clauses are shrunk and split if the filters allow, and each part has a contest."""

import math

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.bounds import Bounds
from satreduct.hitting.contest import Contest, Sweep
from satreduct.hitting.engine import Filters
from satreduct.hitting.reducing import reduced
from satreduct.hitting.simplify import Part, components, whole
from satreduct.hitting.small import hitting_sets

__all__ = ["Bounds", "Sweep", "minimise"]


def minimise(clauses: Family, bounds: Bounds, clock: Clock, jobs: int, budget: float = math.inf) -> int:
    """Work until the bounds are settled, or each part has spent the budget. Returns how much work that was."""
    work = 0
    if part := whole(clauses, bounds.filters):
        parts = components(reduced(part, bounds.costs, clock), Filters(), clock) if bounds.only_cost_counts else [part]
        if len(parts) > 1:
            work = _minimise_apart(parts, bounds, clock, jobs, budget)
        else:
            work = Contest(parts[0], bounds, clock, jobs).run(budget)
    if work < budget:
        bounds.raise_to(bounds.upper)
    return work


def _minimise_apart(parts: list[Part], bounds: Bounds, clock: Clock, jobs: int, budget: float) -> int:
    """Each component that plain Python can solve is forced like the core. The others have bounds of their own."""
    forced, hard = parts[-1].forced, []
    for part in parts:
        clock.check()
        few = len(part.clauses) <= tuned.plain_sets
        if few and (reducts := hitting_sets(sets.to_masks(part.clauses), tuned.plain_sets)):
            forced |= min(reducts, key=bounds.cost)
        else:
            hard.append(Part(part.clauses))
    shares = [Bounds(bounds.filters, bounds.costs) for _ in hard]
    contests = [Contest(part, share, clock, jobs) for part, share in zip(hard, shares, strict=True)]
    paid = bounds.cost(forced)

    def add_up(_: Bounds | None = None) -> None:
        if paid + sum(share.upper for share in shares) < bounds.upper:
            bounds.offer(forced | sum(share.best or 0 for share in shares))
        bounds.raise_to(paid + sum(share.lower for share in shares))

    add_up()
    for share in shares:
        share.listener = add_up
    work = 0
    # All get a little first, so that a hard one does not leave the others without bounds.
    for allowed in sorted({min(tuned.component_work, budget), budget}):
        for contest in contests:
            if not bounds.settled:
                work += contest.run(allowed)
    return work
