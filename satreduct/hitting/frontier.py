"""Counting without listing, for clauses that lie along a narrow order of the attributes, as paths, grids and trees do.

The attributes are decided one by one. All that the future needs to know of a clause is its tail: its attributes that
are still undecided. So a partial set comes down to a state:

- the tails of the clauses that it has not hit, each of which must be hit;
- for each chosen attribute that could still become redundant, a need: the tails of its private clauses, one of which
  must not be hit.

Partial sets in one state have the same completions, and along a narrow order there are few states. They make a layered
graph with a path for each reduct, which `hitting.paths` counts.

Where a group of attributes shares no tail with the rest, the two are counted apart and multiplied. Only a need can
span both. It is met in the one or in the other, less the ways in which it is met in both.

Tails are numbered by their first attribute. A set of them is then a mask whose lowest bits concern the next attribute.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters
from satreduct.hitting.ordering import Clause, Order, narrowest
from satreduct.hitting.paths import DEAD, Decision, Fork, Layer, Paths
from satreduct.hitting.simplify import Part, by_representative

State = tuple[int, frozenset[int]]


class _Turn(NamedTuple):
    """The tails that begin with one attribute. Their masks are shifted past those of the attributes before it."""

    attribute: int
    fresh: int  # those that are whole clauses
    shortened: list[int]  # for each, the tail that it becomes, as a mask at the next turn; 0 if it ends here


class _TooWide(Exception):
    """The states look like more work than a search."""


def paths_of(part: Part, filters: Filters, clock: Clock) -> Paths | None:
    """None as soon as it looks like more work than a search."""
    present = sets.union(part.clauses)
    # Sparse clauses have about 2 ** (n / 3) reducts on n attributes, and a search spends some 20 units on each.
    budget = min(20 << min(present.bit_count() // 3, filters.max_size), tuned.frontier_most_work)
    sizes, most = sets.sizes(part.clauses), tuned.frontier_literals * present.bit_count()
    is_sparse = sizes.sum() <= most and (sizes**2).sum() <= tuned.frontier_literals * most  # tails are held whole
    if budget < tuned.frontier_least_work or not is_sparse or not present or part.share_of(filters).quotas:
        return None
    if not (order := narrowest(_spelled(part.clauses), clock)):
        return None
    try:
        layers = _Layering(part, order, budget, clock).layers(0, len(order.attributes), [(0, frozenset())])
    except _TooWide:
        return None
    return Paths(layers, part.forced & ~present, filters.max_size, clock)


def _spelled(clauses: Family) -> list[Clause]:
    rows, attributes = sets.entries(clauses)
    members = attributes.tolist()
    return [members[start:end] for start, end in pairwise(accumulate(np.bincount(rows).tolist(), initial=0))]


@dataclass
class _Layering:
    part: Part
    order: Order
    budget: int
    clock: Clock

    def __post_init__(self) -> None:
        self.classes = by_representative(self.part.twins)
        self.turns = _turns(self.order)
        self.first_tails = [0, *accumulate(len(turn.shortened) for turn in self.turns)]
        self.widths_ahead = Counter(self.order.widths)

    def layers(self, place: int, end: int, states: list[State]) -> list[Layer]:
        """Of some whole subtrees. A side is never the largest of them, so the recursion is shallow."""
        layers: list[Layer] = []
        while place < end:
            if (after := self.order.ends[place]) < end:
                tails = self.first_tails[after] - self.first_tails[place]
                self._charge(place, sum(3 ** len(_spanning(needs, tails)) for _, needs in states))
                terms, side, states = _fork(tails, states)
                layers.append(Fork(self.layers(place, after, side), terms))
                place = after
            else:
                self._charge(place, len(states))
                self.widths_ahead[self.order.widths[place]] -= 1
                turn = self.turns[place]
                without, taking, states = _decide(turn, states, is_forced=bool(self.part.forced >> turn.attribute & 1))
                layers.append(Decision(self.classes.get(turn.attribute, 1 << turn.attribute), without, taking))
                place += 1
        return layers

    def _charge(self, place: int, states: int) -> None:
        """Expects as many states wherever the order is as wide again."""
        self.clock.check()
        as_wide = sum(count for width, count in self.widths_ahead.items() if width >= self.order.widths[place])
        if states * tuned.frontier_state_work * max(as_wide, tuned.frontier_foresight) > self.budget:
            raise _TooWide
        self.budget -= states * tuned.frontier_state_work


def _turns(order: Order) -> list[_Turn]:
    tails = sorted({clause[start:] for clause in order.clauses for start in range(len(clause))})
    numbers, whole = {tail: number for number, tail in enumerate(tails)}, set(order.clauses)
    starts = accumulate(Counter(tail[0] for tail in tails).values(), initial=0)
    return [
        _Turn(
            attribute,
            sets.mask_of(number - start for number in range(start, end) if tails[number] in whole),
            [1 << numbers[tail[1:]] - end if tail[1:] else 0 for tail in tails[start:end]],
        )
        for attribute, (start, end) in zip(order.attributes, pairwise(starts), strict=True)
    ]


def _spanning(needs: frozenset[int], tails: int) -> list[int]:
    return [need for need in needs if need >> tails and need & (1 << tails) - 1]


def _fork(tails: int, states: list[State]) -> tuple[list[list[tuple[int, int, int]]], list[State], list[State]]:
    """Each state as a fork's terms, then the states of the side, which has the first tails, and those after it."""
    low, terms = (1 << tails) - 1, []
    sides: dict[State, int] = {}
    laters: dict[State, int] = {}
    for unhit, needs in states:
        own = frozenset([need for need in needs if need <= low])
        cases = [(1, own, frozenset([need >> tails for need in needs if not need & low]))]
        for need in _spanning(needs, tails):
            here, after = {need & low}, {need >> tails}
            met_here = [(sign, side | here, later) for sign, side, later in cases]
            met_in_both = [(-sign, side, later | after) for sign, side, later in met_here]
            cases = [*met_here, *met_in_both, *((sign, side, later | after) for sign, side, later in cases)]
        terms.append(
            [
                (sign, _number(sides, (unhit & low, side)), _number(laters, (unhit >> tails, later)))
                for sign, side, later in cases
            ]
        )
    return terms, list(sides), list(laters)


def _number(numbers: dict[State, int], state: State) -> int:
    return numbers.setdefault(state, len(numbers))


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
        return DEAD if 0 in needs else _number(numbers, (unhit, needs))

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
