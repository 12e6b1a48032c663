"""Counting without listing, for clauses that lie along a narrow order of the attributes, as paths and grids do.

The attributes are decided one by one. All that the future needs to know of a clause is its tail: its attributes that
are still undecided. So a partial set comes down to a state:

- the tails of the clauses that it has not hit, each of which must be hit;
- for each chosen attribute that could still become redundant, the tails of its private clauses, one of which must not.

Partial sets in one state have the same completions, and along a narrow order there are few states. They make a layered
graph with a path for each reduct. Paths are counted by size as polynomials, each packed into one integer with a field
of bits for each size. With fields of no bits, the same sums give plain totals.

Tails are numbered by their first attribute. A set of them is then a mask whose lowest bits concern the next attribute.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import UNBOUNDED, Filters
from satreduct.hitting.ordering import Clause, orders
from satreduct.hitting.simplify import Part, by_representative
from satreduct.hitting.tally import Sizes, Tally

State = tuple[int, frozenset[int]]
DEAD = -1  # in place of a state's number; lists of ways end with a zero for it


class _Turn(NamedTuple):
    """The tails that begin with one attribute. Their masks are shifted past those of the attributes before it."""

    attribute: int
    fresh: int  # those that are whole clauses
    shortened: list[int]  # for each, the tail that it becomes, as a mask at the next turn; 0 if it ends here


class _Layer(NamedTuple):
    """For each state before an attribute, the state that follows if it is left out and if it is taken."""

    twins: int  # the attribute and any that it stands for
    without: list[int]
    taking: list[int]


@dataclass(frozen=True)
class Paths:
    """A part's reducts, as the paths through the layers."""

    layers: list[_Layer]
    core: int  # the forced attributes that are in no clause
    max_size: int
    clock: Clock

    def tally(self, by_attribute: bool) -> Tally:
        """With no bound on size, each attribute's reducts are all put under size 0, which is far quicker."""
        sizes_matter = self.max_size < UNBOUNDED
        field = max(1, self._back(self.layers, [1, 0], 0)[0].bit_length())
        tally = Tally(self._unpacked(self._back(self.layers, [1, 0], field)[0], field))
        if by_attribute and tally.sizes:
            tally.containing = {attribute: tally.sizes.copy() for attribute in sets.members(self.core)}
            for layer, ways in zip(self.layers, self._taking(field if sizes_matter else 0), strict=True):
                for attribute in sets.members(layer.twins):
                    tally.containing[attribute] = self._unpacked(ways, field) if sizes_matter else Counter({0: ways})
        return tally

    def _back(self, layers: list[_Layer], ways: list[int], field: int) -> list[int]:
        """From the ways to finish each state after some layers, those of the states before them."""
        for twins, without, taking in reversed(layers):
            self.clock.check()
            chosen = ways if twins.bit_count() == 1 else [one * twins.bit_count() for one in ways]
            ways = [ways[out] + (chosen[taken] << field) for out, taken in zip(without, taking, strict=True)] + [0]
        return ways

    def _completions(self, layers: list[_Layer], ways: list[int], field: int) -> Iterator[list[int]]:
        """The ways to finish after each layer, first to last. Halving spares holding them all."""
        if half := len(layers) // 2:
            yield from self._completions(layers[:half], self._back(layers[half:], ways, field), field)
            yield from self._completions(layers[half:], ways, field)
        else:
            yield ways

    def _taking(self, field: int) -> Iterator[int]:
        """For each layer, the paths that take one given attribute of its twins."""
        reached = [1, 0]
        for layer, completions in zip(self.layers, self._completions(self.layers, [1, 0], field), strict=True):
            left_out, taken = [0] * len(completions), [0] * len(completions)
            for ways, without, taking in zip(reached, layer.without, layer.taking, strict=False):
                left_out[without] += ways
                taken[taking] += ways << field
            total = 0
            for ways, completion in zip(taken, completions, strict=True):
                total += ways * completion
                if field:
                    self.clock.check()
            yield total
            reached = [out + layer.twins.bit_count() * ways for out, ways in zip(left_out, taken, strict=True)]

    def _unpacked(self, ways: int, field: int) -> Sizes:
        digits = f"{ways:b}"
        counts = (int(digits[max(0, end - field) : end], 2) for end in range(len(digits), 0, -field))
        by_size = enumerate(counts, self.core.bit_count())
        return Counter({size: count for size, count in by_size if count and size <= self.max_size})


def paths_of(part: Part, filters: Filters, clock: Clock) -> Paths | None:
    """None as soon as it looks like more work than a search."""
    present = sets.union(part.clauses)
    # Sparse clauses have about 2 ** (n / 3) reducts on n attributes, and a search spends some 20 units on each.
    budget = min(20 << min(present.bit_count() // 3, filters.max_size), tuned.frontier_most_work)
    sizes, most = sets.sizes(part.clauses), tuned.frontier_literals * present.bit_count()
    is_sparse = sizes.sum() <= most and (sizes**2).sum() <= tuned.frontier_literals * most  # tails are held whole
    if budget < tuned.frontier_least_work or not is_sparse or not present or part.share_of(filters).quotas:
        return None
    turns = _narrowest(_spelled(part.clauses), clock)
    if turns is None:
        return None
    classes = by_representative(part.twins)
    states: list[State] = [(0, frozenset())]
    layers: list[_Layer] = []
    for turn in turns:
        clock.check()
        if len(states) * tuned.frontier_state_work * max(len(turns) - len(layers), tuned.frontier_foresight) > budget:
            return None
        budget -= len(states) * tuned.frontier_state_work
        without, taking, states = _decide(turn, states, is_forced=bool(part.forced >> turn.attribute & 1))
        layers.append(_Layer(classes.get(turn.attribute, 1 << turn.attribute), without, taking))
    return Paths(layers, part.forced & ~present, filters.max_size, clock)


def _spelled(clauses: Family) -> list[Clause]:
    rows, attributes = sets.entries(clauses)
    members = attributes.tolist()
    return [members[start:end] for start, end in pairwise(accumulate(np.bincount(rows).tolist(), initial=0))]


def _narrowest(clauses: list[Clause], clock: Clock) -> list[_Turn] | None:
    best, least = None, 0
    for order in orders(clauses):
        clock.check()
        places = {attribute: place for place, attribute in enumerate(order)}
        placed = [tuple(sorted(map(places.__getitem__, clause))) for clause in clauses]
        widths = _widths(placed, len(order))
        if widths and (best is None or sum(1 << width for width in widths) < least):
            best, least = (order, placed), sum(1 << width for width in widths)
    return best and _turns(*best)


def _widths(clauses: list[tuple[int, ...]], places: int) -> list[int] | None:
    """How many tails can be under way after each place, unless that is ever too many."""
    begun: list[list[tuple[int, ...]]] = [[] for _ in range(places)]
    for clause in clauses:
        begun[clause[0]].append(clause)
    widths, tails = [], set[tuple[int, ...]]()
    for place, fresh in enumerate(begun):
        tails = {tail[tail[0] == place :] for tail in (*tails, *fresh)} - {()}
        if len(tails) > tuned.frontier_clauses:
            return None
        widths.append(len(tails))
    return widths


def _turns(order: list[int], clauses: list[tuple[int, ...]]) -> list[_Turn]:
    tails = sorted({clause[start:] for clause in clauses for start in range(len(clause))})
    numbers, whole = {tail: number for number, tail in enumerate(tails)}, set(clauses)
    starts = accumulate(Counter(tail[0] for tail in tails).values(), initial=0)
    return [
        _Turn(
            attribute,
            sets.mask_of(number - start for number in range(start, end) if tails[number] in whole),
            [1 << numbers[tail[1:]] - end if tail[1:] else 0 for tail in tails[start:end]],
        )
        for attribute, (start, end) in zip(order, pairwise(starts), strict=True)
    ]


def _decide(turn: _Turn, states: list[State], is_forced: bool) -> tuple[list[int], list[int], list[State]]:
    """The successors of each state, without the attribute and with it, as numbers in the list of new states."""
    shift = len(turn.shortened)
    here = (1 << shift) - 1
    ending = sets.mask_of(number for number, tail in enumerate(turn.shortened) if not tail)
    numbers: dict[State, int] = {}

    @cache
    def shortened(tails: int) -> int:
        return sum(turn.shortened[number] for number in sets.members(tails))

    def number_of(unhit: int, privates: list[int]) -> int:
        needs = frozenset([private & ~unhit for private in privates])  # a tail that must be hit cannot stay private
        return DEAD if 0 in needs else numbers.setdefault((unhit, needs), len(numbers))

    without, taking = [], []
    for unhit, privates in states:
        unhit |= turn.fresh
        own = unhit & here
        if is_forced or own & ending:
            without.append(DEAD)
        else:
            unsafe = [private >> shift | shortened(private & here) for private in privates if not private & ending]
            without.append(number_of(unhit >> shift | shortened(own), unsafe))
        unsafe = [private >> shift for private in privates]
        taking.append(number_of(unhit >> shift, unsafe if own & ending else [*unsafe, shortened(own)]))
    return without, taking, list(numbers)
