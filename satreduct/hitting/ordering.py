"""Orders of the attributes in which few clauses are under way at once, for `hitting.frontier`.

Once some attributes are decided, the others may fall into groups that share no clause. So an order is a tree: below
each attribute come the groups that it leaves apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned

Clause = Sequence[int]


class Order(NamedTuple):
    """A tree, with each subtree in consecutive places: its root, and then its groups from the smallest."""

    attributes: list[int]  # by place, like the next two
    ends: list[int]  # of the subtree
    widths: list[int]  # about the binary logarithm of the states with which the subtree begins
    clauses: list[tuple[int, ...]]  # as rising places

    @property
    def cost(self) -> int:
        """What lies off the main chain counts twice, since its counts must be multiplied into the others."""
        return sum(1 << width + (end < len(self.ends)) for width, end in zip(self.widths, self.ends, strict=True))


def narrowest(clauses: Sequence[Clause], clock: Clock) -> Order | None:
    """None if every order that is tried is too wide somewhere."""
    best = None
    for attributes in _candidates(clauses):
        clock.check()
        order = _as_a_tree(clauses, attributes)
        if max(order.widths) <= 1:
            return order
        if max(order.widths) <= tuned.frontier_width and (best is None or order.cost < best.cost):
            best = order
    return best


def _candidates(clauses: Sequence[Clause]) -> Iterator[list[int]]:
    """The columns' own order, two that sweep across a grid, and one that suits what is nearly a tree."""
    holding: dict[int, list[int]] = defaultdict(list)
    for number, clause in enumerate(clauses):
        for attribute in clause:
            holding[attribute].append(number)
    yield sorted(holding)
    far_end = _sweeping(clauses, holding, clauses[0][0], deep=False)[-1]
    for deep in False, True:
        yield _sweeping(clauses, holding, far_end, deep)
    yield _leaves_last(clauses, holding)


def _sweeping(clauses: Sequence[Clause], holding: dict[int, list[int]], first: int, deep: bool) -> list[int]:
    """Next comes the neighbour that begins fewest clauses and ends most. A tie goes to the newest if `deep`."""
    growth = {attribute: len(numbers) for attribute, numbers in holding.items()}  # of the attributes still to place
    unplaced = list(map(len, clauses))
    ages, order = count(0, -1 if deep else 1), []
    for start in first, *holding:
        waiting = [(0, 0, start)]
        while waiting:
            attribute = heappop(waiting)[-1]
            if growth.pop(attribute, None) is None:
                continue
            order.append(attribute)
            for number in holding[attribute]:
                unplaced[number] -= 1
                gain = (unplaced[number] == len(clauses[number]) - 1) + (unplaced[number] == 1)
                for other in clauses[number] if gain else ():
                    if other in growth:
                        growth[other] -= gain
                        heappush(waiting, (growth[other], next(ages), other))
    return order


def _leaves_last(clauses: Sequence[Clause], holding: dict[int, list[int]]) -> list[int]:
    """Last comes the attribute with fewest neighbours, and those then count as each other's."""
    around = {attribute: set().union(*(clauses[n] for n in numbers)) for attribute, numbers in holding.items()}
    waiting, last = [(len(others), attribute) for attribute, others in around.items()], []
    heapify(waiting)
    while waiting and waiting[0][0] <= tuned.frontier_width:
        degree, attribute = heappop(waiting)
        if degree != len(around.get(attribute, ())):
            continue
        last.append(attribute)
        others = around.pop(attribute) - {attribute}
        for other in others:
            around[other] |= others
            around[other].remove(attribute)
            heappush(waiting, (len(around[other]), other))
    return [*around, *reversed(last)]


def _as_a_tree(clauses: Sequence[Clause], attributes: list[int]) -> Order:
    numbers = {attribute: number for number, attribute in enumerate(attributes)}
    numbered = [tuple(sorted(map(numbers.__getitem__, clause))) for clause in clauses]
    parents, sizes, widths = _subtrees(numbered, len(attributes))
    # Each takes the last places that its parent has left, so the largest group comes last.
    places, room = [0] * len(attributes), {-1: len(attributes)}
    for number in sorted(range(len(attributes)), key=sizes.__getitem__, reverse=True):
        room[number] = room[parents[number]]
        places[number] = room[parents[number]] = room[number] - sizes[number]
    by_place = sorted(range(len(attributes)), key=places.__getitem__)
    return Order(
        attributes=[attributes[number] for number in by_place],
        ends=[places[number] + sizes[number] for number in by_place],
        widths=[widths[number] for number in by_place],
        clauses=[tuple(map(places.__getitem__, clause)) for clause in numbered],
    )


def _subtrees(clauses: list[tuple[int, ...]], attributes: int) -> tuple[list[int], list[int], list[int]]:
    """For each of attributes that are decided in rising order: its parent or -1, its subtree's size, and its width."""
    met, tails = [0] * attributes, [0] * attributes
    begun: dict[tuple[int, ...], int] = {}  # for each tail, the first attribute after which it is under way
    for clause in clauses:
        for at, earlier in enumerate(clause[:-1], 1):
            met[clause[-1]] |= 1 << earlier
            begun[clause[at:]] = min(earlier, begun.get(clause[at:], earlier))
    for tail, earlier in begun.items():
        tails[tail[0]] += 1
        tails[earlier] -= 1
    parents, sizes, widths = [-1] * attributes, [1] * attributes, [0] * attributes
    for attribute in reversed(range(attributes)):
        earlier = met.pop()
        # A tail about doubles the states. An earlier attribute multiplies them by five or six, whatever its tails.
        widths[attribute] = min(tails[attribute], 5 * earlier.bit_count() // 2)
        if earlier:
            parent = parents[attribute] = earlier.bit_length() - 1
            met[parent] |= earlier ^ 1 << parent
            tails[parent] += tails[attribute]
            sizes[parent] += sizes[attribute]
    return parents, sizes, widths
