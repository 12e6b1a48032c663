"""Splitting a cube into disjoint smaller ones, in plain Python, for the `sat` engine."""

from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from random import Random
from typing import Self

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters


@dataclass(slots=True)
class Meter:
    """The work spent on some cubes and all that came from them."""

    work: int = 0


@dataclass(slots=True)
class Cube:
    """A cube with what is left of the clauses in it."""

    filters: Filters
    meter: Meter
    forced: int
    allowed: int
    open: list[int]  # the clauses that no forced attribute hits
    private: list[list[int]]  # for each forced attribute that could still become redundant, the clauses only it hits
    shortest: int = 0  # of the open clauses

    @classmethod
    def of(cls, clauses: Family, filters: Filters, forced: int, allowed: int, meter: Meter) -> Self | None:
        """None if the cube plainly holds no reduct."""
        meter.work += 100_000 + 20 * clauses.size
        hits = sets.sizes(sets.within(clauses, forced))
        private: dict[int, list[int]] = {attribute: [] for attribute in sets.members(sets.union(clauses) & forced)}
        for clause in sets.to_masks(clauses[hits == 1]):
            private[(clause & forced).bit_length() - 1].append(clause & allowed)
        if not all(private.values()):
            return None
        still_open = sets.to_masks(clauses[hits == 0])
        return cls(filters, meter, forced, allowed, still_open, list(private.values()))._narrowed()

    def branch(self) -> list[int]:
        """One attribute, as a mask, for each child."""
        return [1 << attribute for attribute in sets.members(self.shortest)]

    def child_bounds(self, taken: int) -> tuple[int, int]:
        return self.forced | taken, self.allowed & ~(self.shortest & -taken)

    def child(self, taken: int) -> Self | None:
        private = [[clause for clause in clauses if not clause & taken] for clauses in self.private]
        private.append([clause for clause in self.open if clause & taken])
        still_open = [clause for clause in self.open if not clause & taken]
        return type(self)(self.filters, self.meter, *self.child_bounds(taken), still_open, private)._narrowed()

    def probe(self, random: Random, enough: int) -> int:
        """Knuth's estimate of the number of reducts, from one random path. It ends once it is wider than `enough`."""
        cube: Cube | None = self
        width, estimate = 1, 0
        while cube and cube.open:
            finishers = reduce(and_, cube.open)
            estimate += width * finishers.bit_count()
            branch = [taken for taken in cube.branch() if not taken & finishers]
            if not branch:
                break
            width *= len(branch)
            if width > enough:
                return width
            cube = cube.child(random.choice(branch))
        return estimate

    def _narrowed(self) -> Self | None:
        clauses_held = len(self.open) + sum(map(len, self.private)) + 8 * len(self.private) + 30
        self.meter.work += clauses_held * (tuned.sat_child_work + self.allowed.bit_length() // 16)
        allowed = self.allowed & reduce(or_, self.open, 0)
        for clauses in self.private:
            allowed &= ~reduce(and_, clauses)
        if self.forced.bit_count() + bool(self.open) > self.filters.max_size:
            return None
        for limit in self.filters.quotas:
            slack = limit.capacity - limit.weigh(self.forced | allowed if limit.is_floor else self.forced)
            if slack < 0:
                return None
            allowed &= ~sets.mask_of(a for a in sets.members(allowed) if limit.weights[a] > slack)
        self.allowed, self.open = allowed, [clause & allowed for clause in self.open]
        private = ([clause & allowed for clause in clauses] for clauses in self.private)
        self.private = [clauses for clauses in private if all(clauses)]
        self.shortest = min(self.open, key=int.bit_count, default=0)
        return self if all(self.open) else None
