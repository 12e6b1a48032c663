"""Sets drawn at random, each with the number of sets that it stands for. Numbers are kept as logarithms."""

from collections import Counter
from collections.abc import Iterable
from math import exp, log
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from satreduct.base import sets
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.hitting.simplify import Twins
from satreduct.hitting.tally import Tally

Floats = NDArray[np.float64]

SHARE_BITS = 50


class Weighted(NamedTuple):
    family: Family
    logs: Floats

    @classmethod
    def joined(cls, parts: Iterable[Self], words: int) -> Self:
        families, logs = zip((sets.empty(words), np.empty(0)), *parts, strict=True)
        return cls(np.concatenate(families), np.concatenate(logs))

    @classmethod
    def of_seeds(cls, seeds: Family, twins: Twins) -> Self:
        """Each stands for every way to put twins in place of its representatives."""
        logs = np.zeros(len(seeds))
        for members in twins:
            logs += sets.meets(seeds, members) * log(members.bit_count())
        return cls(seeds, logs)

    @property
    def log_total(self) -> float:
        return log_sum(self.logs)

    def by_size(self) -> dict[int, Self]:
        sizes = sets.sizes(self.family)
        return {size: self.only(sizes == size) for size in np.flatnonzero(np.bincount(sizes)).tolist()}

    def only(self, which: Integers | sets.Flags) -> Self:
        return type(self)(self.family[which], self.logs[which])

    def thinned(self, count: int, random: Generator) -> Self:
        """About so many of the sets, with the same total for each size."""
        parts, log_total = [], self.log_total
        for part in self.by_size().values():
            share = exp(part.log_total - log_total)
            kept, _, chances = select(part.logs, np.ones(len(part.logs)), 1 + int(count * share), random)
            parts.append(type(self)(part.family[kept], part.logs[kept] - chances))
        return self.joined(parts, self.family.shape[1])

    def shares(self) -> Floats:
        """Of the total, for each attribute that the words have room for."""
        weights, attributes = np.exp(self.logs - self.log_total), 64 * self.family.shape[1]
        shares, step = np.zeros(attributes), max(1, tuned.weighted_cells // attributes)
        for at in range(0, len(weights), step):
            shares += np.einsum("i,ij", weights[at : at + step], sets.unpack(self.family[at : at + step], attributes))
        return shares

    def tally(self, by_attribute: bool) -> Tally:
        """A size that was seen counts at least once."""
        tally = Tally()
        for size, part in self.by_size().items():
            count = tally.sizes[size] = max(1, whole(part.log_total))
            for attribute, share in enumerate(part.shares().tolist() if by_attribute else ()):
                if share:
                    holding = (count * round(share * 2**SHARE_BITS) >> SHARE_BITS - 1) + 1 >> 1  # rounded
                    tally.containing.setdefault(attribute, Counter())[size] = min(count, holding)
        return tally


def with_any_twins(seeds: Family, twins: Twins, random: Generator) -> Family:
    """Each representative gives way to one of its class, at random."""
    family = sets.within(seeds, ~sum(twins))
    for members in twins:
        holders = np.flatnonzero(sets.meets(seeds, members))
        chosen = random.choice(list(sets.members(members)), len(holders))
        family[holders, chosen >> 6] |= np.uint64(1) << (chosen & 63).astype(np.uint64)
    return family


def log_sum(logs: Floats) -> float:
    if not len(logs) or (most := float(logs.max())) == -np.inf:
        return -np.inf
    return most + log(np.exp(logs - most).sum())


def whole(logarithm: float) -> int:
    """The nearest whole number, however large."""
    shift = int(max(0, logarithm / log(2) - 60))
    return round(exp(logarithm - shift * log(2))) << shift


def select(scores: Floats, counts: Floats, wanted: int, random: Generator) -> tuple[Integers, Integers, Floats]:
    """Draw so many distinct items, of which kind `i` has `counts[i]`, with chances in proportion to exp(score).

    An item whose chance would pass 1 is taken for certain. The others are laid in a row and drawn at even steps from a
    random start. Returns each item's kind, its number within the kind, and the logarithm of its chance.
    """
    chances = np.ones(len(scores))
    if counts.sum() > wanted:
        shares, order = np.exp((scores - scores.max()).clip(min=-300)), np.argsort(-scores, kind="stable")
        left = wanted - (counts[order].cumsum() - counts[order])  # were all that come before certain
        factors = left / (counts * shares)[order[::-1]].cumsum()[::-1]
        chances = np.minimum(1, shares * factors[np.argmax(factors * shares[order] <= 1)])
    ends = np.cumsum(counts * chances)
    points = random.random() + np.arange(int(min(wanted, counts.sum())))
    kinds = np.searchsorted(ends, points, "right").clip(max=len(ends) - 1)
    numbers = counts[kinds] - np.ceil((ends[kinds] - points) / chances[kinds])
    return kinds, numbers.clip(0, counts[kinds] - 1).astype(np.int64), np.log(chances[kinds])
