"""Splitting a cube into disjoint smaller ones, in plain Python, for the `sat` engine."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_
from random import Random
from typing import Self

from satreduct.base import sets
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters


@dataclass(slots=True)
class Meter:
    """The work spent on some cubes and all that came from them."""

    work: int = 0


@dataclass
class Cube:
    """A cube with what is left of the clauses in it. Once narrowed, it is the same however it was come by."""

    filters: Filters
    meter: Meter
    forced: int
    allowed: int
    open: list[int]  # the clauses that no forced attribute hits
    private: list[list[int]]  # for each forced attribute that could still become redundant, the clauses only it hits

    @classmethod
    def of(cls, clauses: Family, filters: Filters, forced: int, allowed: int, meter: Meter) -> Self:
        meter.work += 100_000 + 20 * clauses.size
        hits = sets.sizes(sets.within(clauses, forced))
        private: dict[int, list[int]] = {attribute: [] for attribute in sets.members(sets.union(clauses) & forced)}
        for clause in sets.to_masks(clauses[hits == 1]):
            private[(clause & forced).bit_length() - 1].append(clause & allowed)
        return cls(filters, meter, forced, allowed, sets.to_masks(clauses[hits == 0]), list(private.values()))

    @cached_property
    def shortest(self) -> int:
        return min(self.open, key=int.bit_count, default=0)

    @cached_property
    def distinct_open(self) -> list[int]:
        return _distinct(self.open)

    @cached_property
    def distinct_private(self) -> list[list[int]]:
        return list(map(_distinct, self.private))

    def holds(self, family: Family) -> Flags:
        forced, fixed = sets.from_masks([self.forced], family.shape[1]), sets.within(family, ~self.allowed)
        return sets.sizes(fixed ^ forced) == 0

    def halves(self) -> list[Self]:
        """With and without that attribute of the shortest clause which hits the most."""
        sample = self.open[:: 1 + len(self.open) // tuned.sat_branching_clauses]
        self.meter.work += 50_000 + tuned.sat_child_work * (len(sample) + len(self.open))
        degrees = sets.degrees(sets.from_masks(sample, sets.words_for(self.allowed.bit_length()))).tolist()
        taken = 1 << max(sets.members(self.shortest), key=degrees.__getitem__)
        without = type(self)(self.filters, self.meter, self.forced, self.allowed ^ taken, self.open, self.private)
        return [self._taking(taken, barred=0), without]

    def probe(self, random: Random, enough: int) -> int:
        """Knuth's estimate of the number of reducts, from one random path. It ends once it is wider than `enough`."""
        cube: Cube | None = self
        width, estimate = 1, 0
        while cube and cube.open:
            finishers = reduce(and_, cube.open)
            estimate += width * finishers.bit_count()
            branch = list(sets.members(cube.shortest & ~finishers))
            width *= len(branch)
            if not 0 < width <= enough:
                return max(width, estimate)
            taken = 1 << random.choice(branch)
            cube = cube._taking(taken, barred=cube.shortest & -taken).narrowed()
        return estimate + width if cube else estimate

    def narrowed(self) -> Self | None:
        """With what must be taken forced, and what cannot be taken barred. None if it plainly holds no reduct."""
        forced, allowed, still_open, private = self.forced, self.allowed, self.open, self.private
        while all(private) and forced.bit_count() + bool(still_open) <= self.filters.max_size:
            clauses_held = len(still_open) + sum(map(len, private)) + 8 * len(private) + 30
            self.meter.work += clauses_held * (tuned.sat_child_work + allowed.bit_length() // 16)
            allowed &= reduce(or_, still_open, 0)
            for clauses in private:
                allowed &= ~reduce(and_, clauses)
            for limit in self.filters.quotas:
                slack = limit.capacity - limit.weigh(forced | allowed if limit.is_floor else forced)
                if slack < 0:
                    return None
                allowed &= ~sets.mask_of(a for a in sets.members(allowed) if limit.weights[a] > slack)
            still_open = [clause & allowed for clause in still_open]
            private = [*filter(all, ([clause & allowed for clause in clauses] for clauses in private))]
            cube = type(self)(self.filters, self.meter, forced, allowed, still_open, private)
            if not still_open or cube.shortest.bit_count() > 1:
                return cube
            if not cube.shortest:
                return None
            # An attribute that is alone in a clause has that as a private one for good.
            alone = reduce(or_, [clause for clause in still_open if clause.bit_count() == 1])
            forced, allowed = forced | alone, allowed ^ alone
            still_open, *private = _missing(alone, [still_open, *private])
        return None

    def _taking(self, taken: int, barred: int) -> Self:
        still_open, *private = _missing(taken, [self.open, *self.private])
        private.append([clause for clause in self.open if clause & taken])
        allowed = self.allowed & ~taken & ~barred
        return type(self)(self.filters, self.meter, self.forced | taken, allowed, still_open, private)


def _missing(taken: int, lists: list[list[int]]) -> list[list[int]]:
    return [[clause for clause in clauses if not clause & taken] for clauses in lists]


def _distinct(clauses: list[int]) -> list[int]:
    """Shortest first."""
    return sorted(dict.fromkeys(clauses), key=int.bit_count)
