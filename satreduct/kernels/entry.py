"""Level 0 of the search is made from a cube, in a pass over the clauses and a quick look for each private list."""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Lanes,
    Pointer,
    bit,
    compiled,
    either,
    equal,
    first_lanes,
    flagged,
    load,
    lowest,
    popcount,
    row,
    spread,
    store,
    store_where,
)
from satreduct.kernels.lists import cardinality, close, label_of
from satreduct.kernels.results import report_chosen
from satreduct.kernels.tree import PADDING, SIZE, START, TOP, WANTED, WIDTH, WORK, Hypergraph, Results, Stack


@compiled
def enter(graph: Hypergraph, stack: Stack, cube: Pointer, results: Results) -> bool:
    """Returns whether there is a tree to search. `cube` has the words of the forced labels, then of the allowed."""
    level, words = row(stack.levels, 0), stack.chosen.shape[1]
    forced, candidates = row(stack.branch, 0), row(stack.free, 1)
    owners, safe = row(stack.free, 0), row(stack.branch, 1)
    for w in range(graph.words):
        forced[w] = candidates[w] = row(stack.taken, 0)[w] = NONE
    for attribute in range(graph.attributes):
        label = label_of(graph, stack, attribute)
        if cube[label >> 6] & bit(label):
            forced[attribute >> 6] |= bit(attribute)
        elif cube[words + (label >> 6)] & bit(label):
            candidates[attribute >> 6] |= bit(attribute)
    level[START] = level[SIZE] = 0
    level[WIDTH] = graph.words
    for limit in range(len(graph.capacities)):
        row(stack.slack, 0)[limit] = graph.capacities[limit]
    for w in range(words):
        left = row(stack.chosen, 0)[w] = cube[w]
        level[SIZE] += popcount(left)
        while left:
            for limit in range(len(graph.capacities)):
                row(stack.slack, 0)[limit] -= row(graph.weights, limit)[64 * w + lowest(left)]
            left &= left - ONE

    results.totals[WORK] += 4 * graph.attributes + 100
    end = close(graph, stack, 0, _sort_out(graph, stack, forced, candidates, owners, safe, results))
    for w in range(graph.words):
        if graph.minimal and owners[w] != forced[w]:
            return False
        owners[w] = owners[w] ^ safe[w] if graph.minimal else NONE
    if row(stack.planes, 0)[0] == ONE:
        report_chosen(graph, stack, 0, level[SIZE], results)
        return False
    places = 2 * (graph.clauses.shape[1] + (PADDING + 1) * (cardinality(graph, owners) + 4))
    if places > stack.planes.shape[1]:
        results.totals[WANTED] = places
        return False
    for w in range(graph.words):
        while owners[w]:
            end = _gather(graph, stack, 64 * w + lowest(owners[w]), end)
            results.totals[WORK] += graph.clauses.shape[1] // 4
            owners[w] &= owners[w] - ONE
    level[TOP] = end
    results.totals[WORK] += end * graph.words
    return True


@compiled
def _sort_out(
    graph: Hypergraph,
    stack: Stack,
    forced: Pointer,
    candidates: Pointer,
    owners: Pointer,
    safe: Pointer,
    results: Results,
) -> int:
    """Copy the open clauses to the first list and return its end. The spare plane flags the private clauses.

    Their forced attributes are put in `owners`, and in `safe` too if no candidate can take the clause away.
    """
    end, count = 1, graph.clauses.shape[1] - LANES
    owning, saved = row(stack.rows, 0), row(stack.rows, LANES)  # a vector for each word of those two
    for w in range(graph.words):
        store(owning, LANES * w, NONE)
        store(saved, LANES * w, NONE)
    for at in range(0, count, LANES):
        seen = more = reach = spread(NONE)
        left = occupied = row(graph.occupied, at // LANES)[0]
        while left:
            for w in range(lowest(left), graph.words, 64):
                clauses = load(row(graph.clauses, w), at)
                part = clauses & forced[w]
                more = more | (part & ((part - ONE) | (equal(seen, NONE) ^ ALL)))
                seen, reach = seen | part, reach | (clauses & candidates[w])
            left &= left - ONE
        results.totals[WORK] += LANES * popcount(occupied) * ((graph.words + 63) >> 6)
        opened, private = first_lanes(equal(seen, NONE), count - at), equal(more, NONE) & (equal(seen, NONE) ^ ALL)
        store(row(stack.planes, len(stack.planes) - 1), at, private)
        if flagged(opened):
            end = _copy(graph, stack, at, opened, end)
        left = occupied if flagged(private) else NONE
        while left:
            for w in range(lowest(left), graph.words, 64):
                part = load(row(graph.clauses, w), at) & forced[w] & private
                store(owning, LANES * w, load(owning, LANES * w) | part)
                store(saved, LANES * w, load(saved, LANES * w) | (part & equal(reach, NONE)))
            left &= left - ONE
    for w in range(graph.words):
        owners[w], safe[w] = either(load(owning, LANES * w)), either(load(saved, LANES * w))
    return end


@compiled
def _gather(graph: Hypergraph, stack: Stack, owner: int, out: int) -> int:
    """Make a list at `out` of a forced attribute's private clauses. Returns what follows it."""
    end, private = out + 1, row(stack.planes, len(stack.planes) - 1)
    for at in range(0, graph.clauses.shape[1] - LANES, LANES):
        if row(graph.occupied, at // LANES)[0] & bit(owner >> 6):
            flags = equal(load(row(graph.clauses, owner >> 6), at) & load(private, at) & bit(owner), bit(owner))
            if flagged(flags):
                end = _copy(graph, stack, at, flags, end)
    return close(graph, stack, out, end)


@compiled
def _copy(graph: Hypergraph, stack: Stack, at: int, flags: Lanes, out: int) -> int:
    end = out
    for w in range(graph.words):
        end = store_where(row(stack.planes, w), out, load(row(graph.clauses, w), at), flags)
    return end
