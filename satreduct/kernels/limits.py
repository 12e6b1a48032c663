"""How size, cost and group limits prune the search. A limit with negative weights sets a floor."""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    Word,
    bit,
    compiled,
    equal,
    flagged,
    load,
    lowest,
    row,
    spread,
    store,
)
from satreduct.kernels.lists import cardinality, end_of, label_of, meet
from satreduct.kernels.tree import PAIRING_CHOICES, START, WORK, Hypergraph, Results, Stack

PACKING_CHOICES = 512


@compiled
def _weight(graph: Hypergraph, stack: Stack, limit: int, attribute: int) -> int:
    return row(graph.weights, limit)[label_of(graph, stack, attribute)]


@compiled
def _weigh(graph: Hypergraph, stack: Stack, limit: int, w: int, attributes: Word) -> int:
    total = 0
    while attributes:
        total += _weight(graph, stack, limit, 64 * w + lowest(attributes))
        attributes &= attributes - ONE
    return total


@compiled
def afford(graph: Hypergraph, stack: Stack, depth: int) -> bool:
    """Charge a child for what it takes and strike out the candidates it cannot pay for. Can it meet every limit?"""
    candidates = row(stack.free, depth + 1)
    for limit in range(len(graph.capacities)):
        slack = row(stack.slack, depth)[limit]
        for w in range(graph.words):
            slack -= _weigh(graph, stack, limit, w, row(stack.taken, depth)[w])
        row(stack.slack, depth + 1)[limit] = slack
        for w in range(graph.words):
            left = candidates[w]
            while left:
                weight = _weight(graph, stack, limit, 64 * w + lowest(left))
                if weight < 0:
                    slack -= weight
                elif weight > max(slack, 0):
                    candidates[w] ^= bit(lowest(left))
                left &= left - ONE
        if slack < 0:
            return False
    return True


@compiled
def is_within_limits(graph: Hypergraph, stack: Stack, depth: int, w: int, added: Word) -> bool:
    """Whether the level's chosen set meets every limit, with some more attributes of word `w`."""
    unmet = 0
    for limit in range(len(graph.capacities)):
        unmet += _weigh(graph, stack, limit, w, added) > row(stack.slack, depth)[limit]
    return not unmet


@compiled
def outgrows(graph: Hypergraph, stack: Stack, depth: int, room: int) -> bool:
    """Whether open clauses that share no candidate, and so need one attribute each, break a limit."""
    start = row(stack.levels, depth)[START] + 1
    end = min(end_of(row(stack.planes, 0), start - 1), start + PACKING_CHOICES)
    if room < 3 or (room >= min(end - start, graph.attributes // 2, 32 * graph.words) and len(graph.capacities) == 0):
        return False
    candidates, used, needs = row(stack.free, depth), row(stack.free, depth + 1), row(stack.slack, depth + 1)
    for w in range(graph.words):
        used[w] = NONE
    for limit in range(len(graph.capacities)):
        needs[limit] = 0
    for at in range(start, end):
        shared = NONE
        for w in range(graph.words):
            shared |= row(stack.planes, w)[at] & used[w]
        if shared:
            continue
        room -= 1
        for w in range(graph.words):
            used[w] |= row(stack.planes, w)[at] & candidates[w]
        for limit in range(len(graph.capacities)):
            needs[limit] += max(0, _cheapest(graph, stack, at, candidates, limit))
            if needs[limit] > max(0, row(stack.slack, depth)[limit]):
                return True
    return room < 0


@compiled
def _cheapest(graph: Hypergraph, stack: Stack, at: int, candidates: Pointer, limit: int) -> int:
    cheapest = 1 << 62
    for w in range(graph.words):
        left = row(stack.planes, w)[at] & candidates[w]
        while left:
            cheapest = min(cheapest, _weight(graph, stack, limit, 64 * w + lowest(left)))
            left &= left - ONE
    return cheapest


@compiled
def strike_unpaired(graph: Hypergraph, stack: Stack, depth: int, results: Results) -> bool:
    """With room for two, strike out the branch's attributes that no candidate can finish. Are any left?"""
    start, branch, candidates = row(stack.levels, depth)[START], row(stack.branch, depth), row(stack.free, depth)
    count = min(end_of(row(stack.planes, 0), start) - start - 1, PAIRING_CHOICES)
    wide = graph.words > 2
    if wide:  # a vector then does better across one clause than across the list
        for w in range(graph.words):
            for at in range(count):
                row(stack.rows, at)[w] = row(stack.planes, w)[start + 1 + at]
    results.totals[WORK] += cardinality(graph, branch) * (16 + 2 * graph.words)
    for w in range(graph.words):
        left, plane = branch[w], row(stack.planes, w)
        while left:
            taken = bit(lowest(left))
            left ^= taken
            partners = NONE
            if wide:
                partners = _partners(graph, stack, plane, start + 1, count, taken, candidates)
            else:
                for word in range(graph.words):
                    partners |= meet(stack, start, word, plane, taken, NONE, candidates[word])
            if not partners:
                branch[w] ^= taken
                candidates[w] ^= taken
    return cardinality(graph, branch) > 0


@compiled
def _partners(
    graph: Hypergraph, stack: Stack, plane: Pointer, first: int, count: int, taken: Word, candidates: Pointer
) -> Word:
    """Zero if no candidate is in all of `Stack.rows` that lack `taken`."""
    shared = row(stack.rows, PAIRING_CHOICES)
    store(shared, (graph.words - 1) & -LANES, NONE)
    for w in range(graph.words):
        shared[w] = candidates[w]
    for window in range(0, count, 64):
        lacking = NONE
        for at in range(window, min(window + 64, count), LANES):
            lacking |= flagged(equal(load(plane, first + at) & taken, NONE)) << Word(at - window)
        while lacking:
            clause, anything = row(stack.rows, window + lowest(lacking)), spread(NONE)
            lacking &= lacking - ONE
            for w in range(0, graph.words, LANES):
                both = load(shared, w) & load(clause, w)
                store(shared, w, both)
                anything = anything | both
            if flagged(equal(anything, NONE)) == (1 << LANES) - 1:
                return NONE
    return ALL
