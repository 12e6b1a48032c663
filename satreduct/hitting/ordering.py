"""Orders of the attributes in which few clauses are under way at once, for `hitting.frontier`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

Clause = Sequence[int]


def orders(clauses: Sequence[Clause]) -> Iterator[list[int]]:
    """The columns' own order, a broad one that suits grids, and a deep one that suits trees."""
    holding: dict[int, list[int]] = defaultdict(list)
    for number, clause in enumerate(clauses):
        for attribute in clause:
            holding[attribute].append(number)
    yield sorted(holding)
    far_end = _greedy(clauses, holding, clauses[0][0], deep=False)[-1]
    for deep in False, True:
        yield _greedy(clauses, holding, far_end, deep)


def _greedy(clauses: Sequence[Clause], holding: dict[int, list[int]], first: int, deep: bool) -> list[int]:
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
