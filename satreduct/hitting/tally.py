"""Exact counts of reducts by size, as polynomials: independent parts multiply."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Self

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.simplify import Twins, by_representative, representative

Sizes = Counter[int]


@dataclass
class Tally:
    sizes: Sizes = field(default_factory=Counter)
    containing: dict[int, Sizes] = field(default_factory=dict)  # by attribute, where that is asked for

    @classmethod
    def of_counts(cls, by_size: Iterable[int]) -> Self:
        return cls(Counter({size: count for size, count in enumerate(by_size) if count}))

    @classmethod
    def of(cls, family: Family, twins: Twins = (), by_attribute: bool = False) -> Self:
        """Counts each set once for every way to replace its representatives by their twins."""
        if not twins and len(family) <= tuned.plain_sets:
            return cls._of_few(sets.to_masks(family), by_attribute)
        representatives: Counter[int] = Counter()
        for members in twins:
            representatives[members.bit_count()] |= representative(members)
        # Sets of one kind have the same size and as many representatives for classes of each size.
        traits = [sets.sizes(family), *(sets.sizes(sets.within(family, mask)) for mask in representatives.values())]
        kinds = traits[0]
        for trait in traits[1:]:
            kinds = kinds * (trait.max(initial=0) + 1) + trait
            if kinds.max(initial=0) > 1 << 16:
                kinds = np.unique(kinds, return_inverse=True)[1]
        counts = np.bincount(kinds)
        examples = np.zeros(len(counts), np.intp)
        examples[kinds] = np.arange(len(kinds))
        classes = by_representative(twins)
        tally = cls()
        for kind in np.flatnonzero(counts):
            size, *powers = (int(trait[examples[kind]]) for trait in traits)
            ways = prod(map(pow, representatives, powers, strict=False))
            tally.sizes[size] += ways * int(counts[kind])
            if by_attribute:
                degrees = sets.degrees(family[kinds == kind])
                for attribute in np.flatnonzero(degrees).tolist():
                    members = classes.get(attribute, 1 << attribute)
                    for member in sets.members(members):
                        share = ways * int(degrees[attribute]) // members.bit_count()
                        tally.containing.setdefault(member, Counter())[size] += share
        return tally

    @classmethod
    def _of_few(cls, reducts: list[int], by_attribute: bool) -> Self:
        tally = cls(Counter(map(int.bit_count, reducts)))
        for reduct in reducts if by_attribute else ():
            for attribute in sets.members(reduct):
                tally.containing.setdefault(attribute, Counter())[reduct.bit_count()] += 1
        return tally

    @property
    def total(self) -> int:
        return sum(self.sizes.values())

    def add(self, other: Self) -> None:
        self.sizes.update(other.sizes)
        for attribute, sizes in other.containing.items():
            self.containing.setdefault(attribute, Counter()).update(sizes)

    def times(self, other: Self, smallest: int, largest: int) -> Self:
        """The unions of a set of ours with one of theirs, which has other attributes, within a range of sizes."""
        containing = {a: _convolved(sizes, other.sizes, smallest, largest) for a, sizes in self.containing.items()}
        return type(self)(_convolved(self.sizes, other.sizes, smallest, largest), containing)


def product(tallies: Sequence[Tally], largest: int, clock: Clock) -> Sizes:
    """The unions of one set from each tally, by size."""
    return deque(_running_products(tallies, largest, clock), maxlen=1).pop()


def occurrences(tallies: Sequence[Tally], largest: int, clock: Clock) -> dict[int, int]:
    """How many of those unions hold each attribute."""
    if sum(max(tally.sizes, default=0) for tally in tallies) <= largest:  # then sizes do not matter
        total = prod(tally.total for tally in tallies)
        return {
            attribute: total // tally.total * sizes.total()
            for tally in tallies
            for attribute, sizes in tally.containing.items()
            if total
        }
    later = list(_running_products(tallies[:0:-1], largest, clock))
    counts: dict[int, int] = {}
    for tally, earlier in zip(tallies, _running_products(tallies, largest, clock), strict=False):
        others = _convolved(earlier, later.pop(), 0, largest)
        counts |= {a: _convolved(sizes, others, 0, largest).total() for a, sizes in tally.containing.items()}
    return counts


def _running_products(tallies: Sequence[Tally], largest: int, clock: Clock) -> Iterator[Sizes]:
    """Of none of the tallies, of the first, of the first two, and so on."""
    sizes = Counter({0: 1})
    for tally in tallies:
        yield sizes
        clock.check()
        sizes = _convolved(sizes, tally.sizes, 0, largest)
    yield sizes


def _convolved(ours: Sizes, theirs: Sizes, smallest: int, largest: int) -> Sizes:
    sizes: Sizes = Counter()
    for size, count in ours.items():
        for other_size, other_count in theirs.items():
            if smallest <= size + other_size <= largest:
                sizes[size + other_size] += count * other_count
    return sizes
