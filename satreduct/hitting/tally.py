"""Exact counts of reducts by size, as polynomials: independent parts multiply."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import prod
from typing import Self

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.hitting.simplify import Twins, representative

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
        """Counts each set once for every way to replace its stand-ins by their twins."""
        stand_ins: Counter[int] = Counter()
        for members in twins:
            stand_ins[members.bit_count()] |= representative(members)
        # Sets of one kind have the same size and as many stand-ins for classes of each size.
        traits = [sets.sizes(family), *(sets.sizes(sets.within(family, mask)) for mask in stand_ins.values())]
        kinds = traits[0]
        for trait in traits[1:]:
            kinds = kinds * (trait.max(initial=0) + 1) + trait
            if kinds.max(initial=0) > 1 << 16:
                kinds = np.unique(kinds, return_inverse=True)[1]
        counts = np.bincount(kinds)
        examples = np.zeros(len(counts), np.intp)
        examples[kinds] = np.arange(len(kinds))
        classes = {representative(members).bit_length() - 1: members for members in twins}
        tally = cls()
        for kind in np.flatnonzero(counts):
            size, *powers = (int(trait[examples[kind]]) for trait in traits)
            ways = prod(map(pow, stand_ins, powers))
            tally.sizes[size] += ways * int(counts[kind])
            if by_attribute:
                degrees = sets.degrees(family[kinds == kind])
                for attribute in np.flatnonzero(degrees).tolist():
                    members = classes.get(attribute, 1 << attribute)
                    for member in sets.members(members):
                        share = ways * int(degrees[attribute]) // members.bit_count()
                        tally.containing.setdefault(member, Counter())[size] += share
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

        def convolve(ours: Sizes, theirs: Sizes) -> Sizes:
            product: Sizes = Counter()
            for size, count in ours.items():
                for other_size, other_count in theirs.items():
                    if smallest <= size + other_size <= largest:
                        product[size + other_size] += count * other_count
            return product

        containing = {attribute: convolve(sizes, other.sizes) for attribute, sizes in self.containing.items()}
        containing |= {attribute: convolve(sizes, self.sizes) for attribute, sizes in other.containing.items()}
        return type(self)(convolve(self.sizes, other.sizes), containing)
