"""An enumerator is an engine together with what simplification set aside. It is all that a worker needs.

Every reduct is the union of one set from the engine, with twins put back, and one from each factor: a
component small enough to be listed beforehand. Some factors are multiplied into one `inner` block that joins
each batch. The `outer` ones are chosen by splitting cubes, so any point of a huge product is a list of cubes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import ALLOWED, FORCED, UNBOUNDED, Cubes, Engine, Filters, Step
from satreduct.hitting.simplify import Twins
from satreduct.hitting.tally import Tally
from satreduct.hitting.twins import Expansion


class Piece(NamedTuple):
    """What one task brings back."""

    tally: Tally
    rest: Cubes
    work: int
    seeds: Family  # what the engine listed, if it is still to be multiplied out
    rendered: list[Any]  # or else the output


@dataclass(frozen=True, eq=False)
class Enumerator:
    engine: Engine | None  # None when every clause is in a factor
    filters: Filters
    words: int
    twins: Twins = ()
    inner: Family | None = None
    outer: tuple[Family, ...] = ()
    listing: bool = False
    by_attribute: bool = False
    render: Callable[[Family], Any] | None = None
    most_rows: int = tuned.batch_words
    least_budget: int = 0  # below it, starting from a cube would outweigh the search
    _spreads: list[float] = field(default_factory=list)  # reducts a seed, lately; sizes tasks and nothing else

    @property
    def rows(self) -> int:
        """To a batch."""
        return max(1, min(self.most_rows, tuned.batch_words // self.words))

    @property
    def holds_gil(self) -> bool:
        """An engine says so if it runs in Python, and then gets processes in place of threads."""
        return getattr(self.engine, "holds_gil", False)

    def advance(self, cubes: Cubes, budget: int, batches: int = 1) -> Piece:
        """Search until about `budget` is spent or that many batches are full."""
        nothing = sets.empty(self.words)
        if self.outer:
            cubes = self._choose_outer(cubes)
        ready = int(np.append(sets.meets(cubes[:, ALLOWED], self._outer_attributes), True).argmax())
        if not ready:
            return Piece(Tally(), cubes, 100_000, nothing, [])
        itemised = self.listing or self.by_attribute or bool(self.twins)
        spread = (self._spreads or [self._widest_spread])[0] if self.listing else 1
        step = self._search(cubes[:ready], budget, max(1, int(batches * self.rows / spread)) if itemised else 0)
        step.rest[:, ALLOWED] |= self._inner_attributes
        rest = np.concatenate([step.rest, cubes[ready:]])
        detailed = self.by_attribute or self.twins
        tally = Tally.of(step.reducts, self.twins, self.by_attribute) if detailed else Tally.of_counts(step.by_size)
        tally = tally.times(self._inner_tally, self.filters.min_size, self.filters.max_size)
        work = step.work + 4 * step.reducts.size * bool(detailed)
        if not self.listing or not tally.total:
            return Piece(tally, rest, work, nothing, [])
        self._spreads[:] = [max(min(tally.total, 1 << 60) / len(step.reducts), spread / 4, self._inner_tally.total)]
        if self.render and tally.total <= 4 * batches * self.rows:
            return Piece(tally, rest, work, nothing, list(map(self.render, self.multiply(step.reducts))))
        return Piece(tally, rest, work, step.reducts, [])

    def multiply(self, seeds: Family) -> Iterator[Family]:
        """The reducts that seeds stand for, in batches. The order does not depend on how seeds were batched."""
        step = max(1, 2 * self.rows // (1 if self.inner is None else len(self.inner)))
        if self.twins:
            families = self._expansion.batches(seeds, step)
        else:
            families = (seeds[at : at + step] for at in range(0, len(seeds), step))
        return filter(len, map(self._with_inner, families))

    def _with_inner(self, family: Family) -> Family:
        if self.inner is not None:
            family = sets.unions(family, self.inner)
        if self.filters.min_size or (self.inner is not None and self.filters.max_size < 64 * self.words):
            sizes = sets.sizes(family)
            family = family[(sizes >= self.filters.min_size) & (sizes <= self.filters.max_size)]
        return family

    def _search(self, cubes: Cubes, budget: int, rows: int) -> Step:
        if self.engine:
            return self.engine.advance(cubes, budget, rows)
        rows = rows or len(cubes)
        seeds = cubes[:rows, FORCED]
        return Step(seeds, np.bincount(sets.sizes(seeds)).tolist(), cubes[rows:].copy(), 100 * len(seeds))

    def _choose_outer(self, cubes: Cubes) -> Cubes:
        """Split the front cubes, factor by factor, until the first has a set from each, or for a task's length."""
        later, allowed = [], sets.to_masks(cubes[0])[ALLOWED]
        for index, attributes in enumerate(self._outer_masks):
            if not attributes & allowed:
                continue
            # Near the end, neighbours that wait for the same factor go along, so that tasks are not tiny.
            front = cubes[: max(1, 512 // len(self.outer[index])) if index + 8 >= len(self.outer) else 1]
            count = int(np.append((front[:, ALLOWED] != front[0, ALLOWED]).any(axis=1), True).argmax())
            later.append(cubes[count:].copy())  # a view would keep the front alive
            forced = sets.unions(cubes[:count, FORCED], self.outer[index])
            sizes, (least, most) = sets.sizes(forced), self._sizes_after[index]
            forced = forced[(sizes + least <= self.filters.max_size) & (sizes + most >= self.filters.min_size)]
            cubes = np.stack([forced, sets.within(cubes[:1, ALLOWED], ~attributes).repeat(len(forced), axis=0)], axis=1)
            if not len(cubes) or len(later) == tuned.factors_a_task:
                break
        return np.concatenate([cubes, *reversed(later)]) if later else cubes

    @cached_property
    def _expansion(self) -> Expansion:
        return Expansion(self.twins, self.words)

    @cached_property
    def _widest_spread(self) -> int:
        return min(self.rows, self._inner_tally.total * prod(members.bit_count() for members in self.twins))

    @cached_property
    def _outer_masks(self) -> list[int]:
        return [sets.union(factor) for factor in self.outer]

    @cached_property
    def _outer_attributes(self) -> int:
        return sum(self._outer_masks)

    @cached_property
    def _sizes_after(self) -> sets.Integers:
        """For each outer factor, the fewest and the most attributes that can follow it."""
        ranges = np.array([(sizes.min(), sizes.max()) for sizes in map(sets.sizes, self.outer)])
        inner = self._inner_tally.sizes
        return ranges.sum(axis=0) - ranges.cumsum(axis=0) + (min(inner), UNBOUNDED if self.engine else max(inner))

    @cached_property
    def _inner_attributes(self) -> Family:
        return sets.from_masks([0 if self.inner is None else sets.union(self.inner)], self.words)

    @cached_property
    def _inner_tally(self) -> Tally:
        return Tally.of_counts([1]) if self.inner is None else Tally.of(self.inner)
