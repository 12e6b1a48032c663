"""What every engine is asked, and what it answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base import sets
from satreduct.base.sets import Family, Flags

UNBOUNDED = 1 << 40

# Cubes have the shape (count, 2, words): for each, the forced attributes and those that may be added.
# All others are barred. A cube stands for the reducts that lie between the two.
Cubes = Family
FORCED, ALLOWED = 0, 1


def cubes_of(pairs: list[tuple[int, int]], words: int) -> Cubes:
    return sets.from_masks([mask for pair in pairs for mask in pair], words).reshape(-1, 2, words)


def pairs_of(cubes: Cubes) -> list[tuple[int, int]]:
    return list(zip(sets.to_masks(cubes[:, FORCED]), sets.to_masks(cubes[:, ALLOWED]), strict=True))


class Quota(NamedTuple):
    """A reduct's weights add up to at most `capacity`. They are all >= 0, or all <= 0 for "at least"."""

    weights: tuple[int, ...]  # one an attribute
    capacity: int

    @property
    def is_floor(self) -> bool:
        return min(self.weights, default=0) < 0

    def weigh(self, mask: int) -> int:
        return sum(self.weights[attribute] for attribute in sets.members(mask))


@dataclass(frozen=True)
class Filters:
    """Which of the reducts are wanted."""

    max_size: int = UNBOUNDED
    min_size: int = 0
    include: int = 0
    exclude: int = 0
    quotas: tuple[Quota, ...] = ()
    tight: bool = False  # the bounds admit only optimal sets, so all are minimal

    @property
    def downward(self) -> Self:
        """The filters that admit every subset of what they admit. Only they may prune while clauses are missing."""
        ceilings = tuple(limit for limit in self.quotas if not limit.is_floor)
        return replace(self, min_size=0, include=0, quotas=ceilings, tight=False)

    @cached_property
    def weighed(self) -> int:
        """The attributes that some quota counts."""
        return sets.mask_of(a for limit in self.quotas for a, weight in enumerate(limit.weights) if weight)

    @property
    def weights(self) -> NDArray[np.int64]:
        """A row for each quota, as the kernels take them; one empty row if there is none."""
        return np.array([quota.weights for quota in self.quotas] or [()], np.int64)

    @property
    def capacities(self) -> NDArray[np.int64]:
        return np.array([quota.capacity for quota in self.quotas], np.int64)

    @property
    def only_downward(self) -> bool:
        return not (self.min_size or self.include or any(limit.is_floor for limit in self.quotas))

    def admits(self, family: Family) -> Flags:
        sizes = sets.sizes(family)
        admitted = (self.min_size <= sizes) & (sizes <= self.max_size) & ~sets.meets(family, self.exclude)
        admitted &= sets.sizes(sets.within(family, self.include)) == self.include.bit_count()
        for weights, capacity in self.quotas:
            admitted &= sets.unpack(family, len(weights)) @ np.array(weights, np.int64) <= capacity
        return admitted


class Step(NamedTuple):
    """The outcome of a bounded piece of search."""

    reducts: Family  # none when only counted
    by_size: list[int]
    rest: Cubes  # what is left of the cubes, in order
    work: int  # in units of roughly a nanosecond, but counted, and so the same on every run


class Engine(Protocol):
    """Searches cubes for the minimal hitting sets of its clauses, within its filters' size bound and quotas.

    Forced attributes that are in none of its clauses are carried along and count towards the bounds.
    The order of the reducts never depends on `budget` or `rows`, so work can be cut anywhere.
    """

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        """Search until about `budget` is spent or `rows` reducts are listed; with no `rows`, only count."""


class LaidOut(ABC):
    """A compiled search whose layout serves any filters."""

    def asking(self, filters: Filters) -> Self:
        """The same search under other bounds."""
        other = object.__new__(type(self))  # `copy` would go through `__reduce__`, and lay all out again
        vars(other).update(vars(self))
        other._ask(filters)
        return other

    @abstractmethod
    def _ask(self, filters: Filters) -> None:
        """Set all that depends on the filters."""
