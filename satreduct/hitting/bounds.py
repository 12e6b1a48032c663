"""The best reduct so far, and a cost that none undercuts. Size is the cost where all cost one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from satreduct.base import sets
from satreduct.hitting.engine import Filters, Quota


@dataclass
class Bounds:
    """What is known so far. It stays true whenever the work stops."""

    filters: Filters
    costs: tuple[int, ...]
    listener: Callable[[Bounds], None] | None = None
    best: int | None = None
    lower: int = 0
    upper: int = field(init=False)  # the best reduct's cost, or more than any could have

    def __post_init__(self) -> None:
        self.upper = sum(self.costs) + 1

    def cost(self, mask: int) -> int:
        return sum(self.costs[attribute] for attribute in sets.members(mask))

    @cached_property
    def by_size(self) -> bool:
        return set(self.costs) <= {1}

    @property
    def settled(self) -> bool:
        return self.lower >= self.upper

    @property
    def only_cost_counts(self) -> bool:
        """Whether the filters admit any reduct of the attributes that they allow, if only it is cheap enough."""
        filters = self.filters
        counts_size = not self.by_size and filters.max_size < len(self.costs)
        counts_groups = any(quota.weights != self.costs for quota in filters.quotas)
        return filters.only_downward and not (counts_size or counts_groups)

    @property
    def too_dear(self) -> int:
        """The least cost at which a reduct would be no better, or would break a limit on the cost itself."""
        limits = [quota.capacity for quota in self.filters.quotas if quota.weights == self.costs]
        return min(self.upper - 1, self.filters.max_size if self.by_size else self.upper, *limits) + 1

    def offer(self, reduct: int) -> None:
        family = sets.from_masks([reduct], sets.words_for(len(self.costs)))
        if self.cost(reduct) < self.upper and self.filters.admits(family)[0]:
            self.best, self.upper = reduct, self.cost(reduct)
            self._tell()

    def raise_to(self, lower: int) -> None:
        lower = lower if lower < self.too_dear else self.upper
        if lower > self.lower:
            self.lower = lower
            self._tell()

    def within(self, cost: int) -> Filters:
        """The filters for reducts that cost no more."""
        fitting = sum(total <= cost for total in accumulate(sorted(self.costs)))
        limits = self.filters.quotas + ((Quota(self.costs, cost),) if not self.by_size else ())
        return replace(self.filters, max_size=min(self.filters.max_size, fitting), quotas=limits)

    def tightly_within(self, cost: int) -> Filters:
        """As `within`, less the test for minimality where filters allow. At the optimal cost, that gives the optima."""
        return replace(self.within(cost), tight=self.filters.only_downward and all(self.costs))

    def _tell(self) -> None:
        if self.listener:
            self.listener(self)
