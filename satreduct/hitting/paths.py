"""Counts the paths through the layers that `hitting.frontier` makes, each of which is a reduct.

Paths are counted by size as polynomials, each packed into one integer with a field of bits for each size. With fields
of no bits, the same sums give plain totals. A list of ways has such an integer for each state, and then a zero.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.hitting.engine import UNBOUNDED
from satreduct.hitting.tally import Sizes, Tally

Ways = list[int]
DEAD = -1  # in place of a state's number, so that it picks the closing zero
ONE_STATE = [1, 0]  # the ways at the start and at the end


class Decision(NamedTuple):
    """For each state before an attribute, the state that follows if it is left out and if it is taken."""

    twins: int  # the attribute and any that it stands for
    without: list[int]
    taking: list[int]


class Fork(NamedTuple):
    """A group of attributes that shares no clause with the later ones. Each state is a signed sum of products."""

    side: list[Layer]
    terms: list[list[tuple[int, int, int]]]  # for each state: a sign, a state of the side, and a state after it


Layer = Decision | Fork


@dataclass(frozen=True)
class Paths:
    layers: list[Layer]
    core: int  # the forced attributes that are in no clause
    max_size: int
    clock: Clock

    def tally(self, by_attribute: bool) -> Tally:
        """With no bound on size, each attribute's reducts are all put under size 0, which is far quicker."""
        sizes_matter = self.max_size < UNBOUNDED
        field = max(1, self._back(self.layers, ONE_STATE, 0)[0].bit_length())
        tally = Tally(self._unpacked(self._back(self.layers, ONE_STATE, field)[0], field))
        if by_attribute and tally.sizes:
            tally.containing = {attribute: tally.sizes.copy() for attribute in sets.members(self.core)}
            for twins, ways in self._taking(self.layers, ONE_STATE, field if sizes_matter else 0):
                for attribute in sets.members(twins):
                    tally.containing[attribute] = self._unpacked(ways, field) if sizes_matter else Counter({0: ways})
        return tally

    def _back(self, layers: list[Layer], ways: Ways, field: int) -> Ways:
        """From the ways to finish each state after some layers, those of the states before them."""
        for layer in reversed(layers):
            self.clock.check()
            if isinstance(layer, Fork):
                ways = self._joined(layer, self._back(layer.side, ONE_STATE, field), ways)
            else:
                twins, without, taking = layer
                chosen = ways if twins.bit_count() == 1 else [one * twins.bit_count() for one in ways]
                ways = [ways[out] + (chosen[taken] << field) for out, taken in zip(without, taking, strict=True)] + [0]
        return ways

    def _joined(self, fork: Fork, side: Ways, later: Ways) -> Ways:
        @cache
        def both(here: int, after: int) -> int:
            return self._times(side[here], later[after])

        return [sum(sign * both(here, after) for sign, here, after in terms) for terms in fork.terms] + [0]

    def _completions(self, layers: list[Layer], ways: Ways, field: int) -> Iterator[Ways]:
        """The ways to finish after each layer, first to last. Halving spares holding them all."""
        if half := len(layers) // 2:
            yield from self._completions(layers[:half], self._back(layers[half:], ways, field), field)
            yield from self._completions(layers[half:], ways, field)
        else:
            yield ways

    def _taking(self, layers: list[Layer], reached: Ways, field: int) -> Iterator[tuple[int, int]]:
        """Each class of twins, and the paths that take a given one of them. `reached` counts all outside the layers."""
        for layer, completions in zip(layers, self._completions(layers, ONE_STATE, field), strict=True):
            following = [0] * len(completions)
            if isinstance(layer, Fork):
                side = self._back(layer.side, ONE_STATE, field)
                around = [0] * len(side)
                for ways, terms in zip(reached, layer.terms, strict=False):
                    for sign, here, after in terms:
                        around[here] += self._times(sign * ways, completions[after])
                        following[after] += self._times(sign * ways, side[here])
                yield from self._taking(layer.side, around, field)
            else:
                taken = [0] * len(completions)
                for ways, without, taking in zip(reached, layer.without, layer.taking, strict=False):
                    following[without] += ways
                    taken[taking] += ways << field
                yield layer.twins, sum(map(self._times, taken, completions, strict=False))
                following = [out + layer.twins.bit_count() * ways for out, ways in zip(following, taken, strict=True)]
            reached = following

    def _times(self, one: int, other: int) -> int:
        """Long polynomials take long to multiply."""
        self.clock.check()
        return one * other

    def _unpacked(self, ways: int, field: int) -> Sizes:
        digits = f"{ways:b}"
        counts = (int(digits[max(0, end - field) : end], 2) for end in range(len(digits), 0, -field))
        by_size = enumerate(counts, self.core.bit_count())
        return Counter({size: count for size, count in by_size if count and size <= self.max_size})
