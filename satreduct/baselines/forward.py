"""The heuristics that start empty and add the attribute that gives the highest quality. Repeated rows all count.

They differ in the quality and in how they end. Where no single attribute helps, all tie, so a result that is not
pruned afterwards can be far from minimal.
"""

from functools import partial

from satreduct.base.clock import Clock
from satreduct.base.sets import members
from satreduct.baselines.steps import Ranking, Strategy
from satreduct.errors import InputError, Option
from satreduct.table.meaning import ROUNDING
from satreduct.table.model import Table
from satreduct.verify.criteria import Criterion, Positive
from satreduct.verify.verdicts import Verifier

REGION = "rows in the positive region"


def quickreduct(verifier: Verifier, clock: Clock) -> Strategy:
    """Chouchoulas and Shen, 2001, which most rough-set tools offer: the positive region, until it is large enough."""
    return Strategy(REGION, partial(_by_quality, _positive(verifier, "quickreduct", clock), clock))


def greedy(verifier: Verifier, clock: Clock) -> Strategy:
    """As in R's RoughSets and scikit-rough: any quality until it is enough, and then deletions, last added first."""
    criterion = _criterion(verifier, "greedy", clock)
    return Strategy(f"quality ({criterion.unit})", partial(_by_quality, criterion, clock), deletes=True)


def neighbourhood(verifier: Verifier, clock: Clock) -> Strategy:
    """Hu's forward search: the positive region, for as long as an attribute enlarges it. So it may end too soon."""
    criterion = _positive(verifier, "neighbourhood", clock)

    def rank(chosen: int) -> Ranking:
        ranking = _by_quality(criterion, clock, chosen)
        [region] = criterion.qualities([chosen], clock)
        return ranking if ranking.scores[ranking.tied[0]] > region else ranking._replace(tied=())

    return Strategy(REGION, rank)


def _criterion(verifier: Verifier, method: str, clock: Clock) -> Criterion:
    if not isinstance(verifier.data, Table):
        raise InputError(f"The method {method} needs a table, since it ranks attributes by their quality.")
    return verifier.criterion(clock)


def _positive(verifier: Verifier, method: str, clock: Clock) -> Criterion:
    if not isinstance(criterion := _criterion(verifier, method, clock), Positive):
        raise InputError(
            f'The method {method} is defined for the criterion "positive" only; ',
            Option("method", "greedy"),
            " serves all.",
        )
    return criterion


def _by_quality(criterion: Criterion, clock: Clock, chosen: int) -> Ranking:
    others = list(members(criterion.rows.everything & ~chosen))
    scores = dict(zip(others, criterion.qualities([chosen | 1 << other for other in others], clock), strict=True))
    best = max(scores.values())
    return Ranking(scores, [attribute for attribute, score in scores.items() if best - score <= ROUNDING])
