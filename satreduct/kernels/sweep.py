"""The subtree of a level with few open clauses is searched breadth first, with a node in each lane of a vector.

Near the leaves a visit does little work but guesses several branches wrong, and waits for the lists that it has just
copied. A sweep copies none. A node is only what it has taken since the level, and its candidates; each batch of nodes
reads the level's own lists and ignores the clauses that it hits. So all batches run the same loops.

A sweep that outgrows its queue reports nothing, and the level is searched as usual.
"""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Lanes,
    Pointer,
    Word,
    compiled,
    equal,
    first_lanes,
    flagged,
    load_short,
    load_spread,
    popcounts,
    row,
    smaller,
    store_where,
    total,
)
from satreduct.kernels.lists import after, end_of
from satreduct.kernels.results import report_additions
from satreduct.kernels.tree import (
    CHILDREN,
    MOST_AT_ONCE,
    SIZE,
    START,
    SWEPT_NODES,
    TOP,
    WORK,
    Hypergraph,
    Results,
    Stack,
)

STRIDE = 4  # clauses between two tests for the end of a list
TAKEN, CANDIDATES, FINISHERS, FOUND = range(4)  # the rows of the queue; the last is by depth


@compiled
def sweep(graph: Hypergraph, stack: Stack, depth: int, results: Results) -> None:
    """Report all below a level in half words and leave it no children, unless that is too much."""
    level, clauses, found = row(stack.levels, depth), row(stack.planes, 0), row(stack.queue, FOUND)
    opened, top = level[START], level[TOP]
    end, branch, free = 0, row(stack.branch, depth)[0], row(stack.free, depth)[0]
    while branch:
        first = branch & ~(branch - ONE)
        branch, free = branch ^ first, free ^ first
        row(stack.queue, TAKEN)[end], row(stack.queue, CANDIDATES)[end] = first, free
        end += 1
    start = added = every = 0
    while start < end:
        added += 1
        next_end, counts = end, load_short(clauses, 0) & NONE
        for at in range(start, end, LANES):
            taken = load_short(row(stack.queue, TAKEN), at)
            candidates = first_lanes(load_short(row(stack.queue, CANDIDATES), at), end - at)
            candidates = candidates & (_struck(clauses, opened, top, taken, added) ^ ALL)
            finishers = candidates & _meets(clauses, opened, taken, taken & NONE)
            counts = counts + popcounts(finishers)
            if len(results.listed):
                store_where(row(stack.queue, FINISHERS), at, finishers, equal(taken & NONE, NONE))
            candidates = candidates ^ finishers
            going_on = equal(candidates & (candidates - ONE), NONE) ^ ALL
            if level[SIZE] + added + 2 <= graph.max_size and flagged(going_on):
                branches = _branches(clauses, opened, taken, candidates) & going_on
                next_end = _queue_children(stack, taken, candidates, branches, next_end)
            results.totals[WORK] += 16 + (top - opened + (added + 4) * (end_of(clauses, opened) - opened)) // 4
            if next_end > SWEPT_NODES:
                return
        found[added] = total(counts)
        every += found[added]
        start, end = end, next_end
    if len(results.listed):
        if every > MOST_AT_ONCE:
            return
        for at in range(end):
            report_additions(
                graph, stack, depth, Word(row(stack.queue, TAKEN)[at]), Word(row(stack.queue, FINISHERS)[at]), results
            )
    for size in range(1, added + 1):
        row(results.by_size, level[SIZE] + size + 1)[0] += found[size]
    level[CHILDREN] = 0


@compiled
def _meets(clauses: Pointer, start: int, taken: Lanes, wanted: Lanes) -> Lanes:
    """For each node, what is in every clause of a list with `clause & taken == wanted`."""
    at, end, shared = start + 1, end_of(clauses, start), (taken & NONE) ^ ALL
    while True:
        for step in range(STRIDE):
            clause = load_spread(clauses, at + step)
            shared = shared & ((equal(taken & clause, wanted) ^ ALL) | clause)
        at += STRIDE
        if at >= end:
            return shared


@compiled
def _struck(clauses: Pointer, opened: int, top: int, taken: Lanes, added: int) -> Lanes:
    """What would take the last private clause from one of the level's attributes, or from one that a node added."""
    struck, private, owners = taken & NONE, after(clauses, opened), taken
    while private < top:
        struck = struck | _meets(clauses, private, taken, taken & NONE)
        private = after(clauses, private)
    for _ in range(added):
        others = owners & (owners - ONE)
        struck, owners = struck | _meets(clauses, opened, taken, owners ^ others), others
    return struck


@compiled
def _branches(clauses: Pointer, opened: int, taken: Lanes, candidates: Lanes) -> Lanes:
    """For each node, the candidates of the first open clause that has fewest."""
    fewest, branches = (taken & NONE) ^ ALL, taken & NONE
    for at in range(end_of(clauses, opened) - 1, opened, -1):
        clause = load_spread(clauses, at)
        sizes = popcounts(candidates & clause) | (equal(taken & clause, NONE) ^ ALL)
        fewest = smaller(fewest, sizes)
        branches = branches ^ ((branches ^ clause) & equal(sizes, fewest))
    return branches & candidates


@compiled
def _queue_children(stack: Stack, taken: Lanes, candidates: Lanes, branches: Lanes, end: int) -> int:
    while True:
        branching, others = equal(branches, NONE) ^ ALL, branches & (branches - ONE)
        first, branches = branches ^ others, others
        candidates = candidates ^ first
        store_where(row(stack.queue, TAKEN), end, taken | first, branching)
        end = store_where(row(stack.queue, CANDIDATES), end, candidates, branching)
        if not flagged(equal(branches, NONE) ^ ALL):
            return end
