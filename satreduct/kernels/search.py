"""The hitting-set search: Murakami and Uno's MMCS tree, on lists of packed clauses.

A node has chosen some attributes and may add its candidates. It holds the list of open clauses, which no
chosen attribute hits, and for each chosen attribute the list of its private clauses, which that attribute
alone hits. The chosen set can grow into a minimal hitting set only while no private list is empty.

- A candidate in every clause of a private list would empty it, so it is struck out. No child then needs
  a test for minimality.
- A private list with a clause that holds no candidate can never become empty, so it is dropped. Striking
  out the candidates that are in no open clause lets more lists go.
- A candidate in every open clause finishes a minimal hitting set, so the last level is never visited.
- The node branches on the open clause with the fewest candidates. Each child takes one of them and may
  not add those of the children before it, so the subtrees are disjoint.
- With no private list and disjoint open clauses, every choice is minimal, so a count takes their product.
- A subtree with few candidates is searched in half words; see `kernels.narrowing`.

A node depends only on its chosen set and its candidates, which make a cube. Stopping writes the stack out
as cubes, and searching those continues the same tree in the same order, wherever the stop fell. That
holds for a node with some children done too: its branch has lost as many candidates as any clause, so it is
chosen again.
"""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import (
    LISTED,
    NARROW,
    OPENED,
    PADDING,
    SPLIT_CHILDREN,
    WORK,
    Hypergraph,
    Results,
    Stack,
)
from satreduct.kernels.lanes import (
    NONE,
    ONE,
    Pointer,
    bit,
    compiled,
    lowest,
    popcount,
    row,
)
from satreduct.kernels.limits import afford, outgrows, strike_unpaired, within_limits
from satreduct.kernels.lists import after, cardinality, gather, join, keep, keep_private, meet
from satreduct.kernels.narrowing import narrow, narrow_view

NO_ATTRIBUTE = -1
NODE_WORK = 32  # a node's fixed cost, in clause words
MOST_FACTORS = 6  # more open clauses than this are seldom disjoint
BRANCH_CHOICES = 1024  # a branch is chosen among this many open clauses; the short ones come first


@compiled
def explore(graph: Hypergraph, cubes: Family, budget: int, stack: Stack, results: Results) -> int:
    """Search the cubes in order until the budget or some memory is spent. Returns how many it began."""
    for index in range(len(cubes)):
        if index and _must_stop(graph, budget, results):
            return index
        if not _enter(graph, cubes[index], stack, results):
            continue
        if index == 0:  # entering a deep cube is dear, and must leave time to get somewhere
            budget = max(budget, 4 * results.totals[WORK])
        if not _descend(graph, stack, budget, results):
            return index + 1
    return len(cubes)


@compiled
def _descend(graph: Hypergraph, stack: Stack, budget: int, results: Results) -> bool:
    """Search the tree below level 0. If it has to stop, it writes what is left as cubes and returns False."""
    narrow_graph, narrow_stack = narrow_view(graph, stack)
    depth, attribute = 0, NO_ATTRIBUTE
    while True:
        depth = _unfinished(graph, stack, depth + _visit(graph, stack, depth, attribute, results), 0)
        while depth and cardinality(graph, row(stack.free, depth)) <= NARROW:
            narrow(graph, stack, depth)
            wide = depth - 1
            while depth > wide and _may_go_on(graph, stack, depth, budget, results):
                attribute = _next_child(narrow_graph, narrow_stack, depth)
                depth += _visit(narrow_graph, narrow_stack, depth, attribute, results)
                depth = _unfinished(narrow_graph, narrow_stack, depth, wide)
            if depth > wide:
                _write_cubes(narrow_graph, narrow_stack, depth, wide, results)
                _write_cubes(graph, stack, wide, 0, results)
                return False
            depth = _unfinished(graph, stack, depth, 0)
        if depth == 0:
            return True
        if not _may_go_on(graph, stack, depth, budget, results):
            _write_cubes(graph, stack, depth, 0, results)
            return False
        attribute = _next_child(graph, stack, depth)


@compiled
def _unfinished(graph: Hypergraph, stack: Stack, depth: int, floor: int) -> int:
    """The deepest level that has a child left, or else `floor`."""
    while depth > floor and cardinality(graph, row(stack.branch, depth)) == 0:
        depth -= 1
    return depth


@compiled
def _may_go_on(graph: Hypergraph, stack: Stack, depth: int, budget: int, results: Results) -> bool:
    start, top = row(stack.starts, depth)[0], row(stack.starts, depth)[1]
    return not _must_stop(graph, budget, results) and 2 * top - start + 4 * PADDING <= stack.planes.shape[1]


@compiled
def _must_stop(graph: Hypergraph, budget: int, results: Results) -> bool:
    full = 0 < len(results.listed) < results.totals[LISTED] + len(graph.labels)
    return full or results.totals[WORK] >= budget


@compiled
def _next_child(graph: Hypergraph, stack: Stack, depth: int) -> int:
    """Take the next attribute off a branch that has one, and put that child's candidates one level down."""
    branch, free, candidates = row(stack.branch, depth), row(stack.free, depth), row(stack.free, depth + 1)
    w = 0
    while branch[w] == NONE:
        w += 1
    attribute = 64 * w + lowest(branch[w])
    branch[w] ^= bit(attribute)
    free[w] ^= bit(attribute)
    for w in range(graph.words):
        candidates[w] = free[w]
    return attribute


@compiled
def _visit(graph: Hypergraph, stack: Stack, depth: int, attribute: int, results: Results) -> bool:
    """Visit the child that adds `attribute`. If it has children of its own, it is now level `depth + 1`."""
    ends, starts, candidates = row(stack.planes, 0), row(stack.starts, depth), row(stack.free, depth + 1)
    opened, top = starts[0], starts[1]
    adds = attribute != NO_ATTRIBUTE
    plane, taken = (row(stack.planes, attribute >> 6), bit(attribute)) if adds else (ends, NONE)
    chosen = row(stack.chosen, depth + 1)
    size = 0
    for w in range(stack.chosen.shape[1]):
        chosen[w] = row(stack.chosen, depth)[w]
        size += popcount(chosen[w])
    if adds:
        label = row(graph.labels, attribute)[0]
        chosen[label >> 6] |= bit(label)
        size += 1
    room = graph.max_size - size
    results.totals[WORK] += NODE_WORK * graph.words
    if room < 1 or (len(graph.capacities) and not afford(graph, stack, depth, attribute)):
        return False

    finishers = row(stack.branch, depth + 1)
    for w in range(graph.words):
        finishers[w] = meet(stack, opened, w, plane, taken, NONE, candidates[w])
    if room == 1:
        for w in range(graph.words):
            candidates[w] = finishers[w]

    if graph.minimal:
        for w in range(graph.words):
            left = candidates[w]
            if adds:
                left ^= meet(stack, opened, w, plane, taken, taken, left)
            private = after(ends, opened)
            while private < top:
                left ^= meet(stack, private, w, plane, taken, NONE, left)
                private = after(ends, private)
            candidates[w] = left

    for w in range(graph.words):
        finishers[w] &= candidates[w]
        candidates[w] ^= finishers[w]
    _report(graph, stack, depth + 1, size + 1, results)
    if cardinality(graph, candidates) < 2:
        return False

    end = keep(graph, stack, opened, plane, taken, NONE, top)
    results.totals[WORK] += (int(ends[opened]) - opened) * graph.words
    if not _choose_branch(graph, stack, depth + 1) or outgrows(graph, stack, depth + 1, room):
        return False
    if room == 2 and not strike_unpaired(graph, stack, depth + 1, results):
        return False

    if graph.minimal:
        for w in range(graph.words):
            candidates[w] = join(stack, top, w, candidates[w])
        if adds:
            end = keep_private(graph, stack, opened, plane, taken, taken, candidates, end)
        private = after(ends, opened)
        while private < top:
            end = keep_private(graph, stack, private, plane, taken, NONE, candidates, end)
            private = after(ends, private)
        results.totals[WORK] += (top - opened) * graph.words
        if end == after(ends, top) and _multiply(graph, stack, depth + 1, size, results):
            return False
    starts[2] = end
    return True


@compiled
def _multiply(graph: Hypergraph, stack: Stack, depth: int, size: int, results: Results) -> bool:
    """Count a level that has no private list, if its open clauses share no candidate. Did it?"""
    start, candidates = row(stack.starts, depth)[0] + 1, row(stack.free, depth)[0]
    clauses = int(row(stack.planes, 0)[start - 1]) - start
    counting = graph.words == 1 and not len(results.listed) and not len(graph.capacities)
    if not counting or clauses > min(MOST_FACTORS, graph.max_size - size):
        return False
    ways, places = 1, 0
    for at in range(start, start + clauses):
        choices = popcount(row(stack.planes, 0)[at] & candidates)
        ways, places = ways * choices, places + choices
    if places == popcount(candidates):
        row(results.by_size, size + clauses)[0] += ways
    return places == popcount(candidates)


@compiled
def _choose_branch(graph: Hypergraph, stack: Stack, depth: int) -> bool:
    """Set the level's branch to the candidates of the first open clause that has fewest. Are there any?"""
    candidates, start = row(stack.free, depth), row(stack.starts, depth)[0]
    best = 1 << 62
    for at in range(start + 1, min(int(row(stack.planes, 0)[start]), start + BRANCH_CHOICES)):
        size = 0
        for w in range(graph.words):
            size += popcount(row(stack.planes, w)[at] & candidates[w])
        best = min(best, size << 32 | at)
    for w in range(graph.words):
        row(stack.branch, depth)[w] = row(stack.planes, w)[best & 0xFFFFFFFF] & candidates[w]
    return best >> 32 > 0


@compiled
def _report(graph: Hypergraph, stack: Stack, depth: int, size: int, results: Results) -> None:
    """Count, and list if asked, the level's chosen set with each finisher. Those are where its branch will be."""
    finishers = row(stack.branch, depth)
    if len(graph.capacities):
        within_limits(graph, stack, depth, finishers)
    row(results.by_size, size)[0] += cardinality(graph, finishers)
    if len(results.listed):
        for w in range(graph.words):
            left = finishers[w]
            while left:
                label = row(graph.labels, 64 * w + lowest(left))[0]
                _list(stack, depth, results)[label >> 6] |= bit(label)
                left &= left - ONE


@compiled
def _list(stack: Stack, depth: int, results: Results) -> Pointer:
    listed = row(results.listed, results.totals[LISTED])
    results.totals[LISTED] += 1
    for w in range(stack.chosen.shape[1]):
        listed[w] = row(stack.chosen, depth)[w]
    return listed


@compiled
def _enter(graph: Hypergraph, cube: Family, stack: Stack, results: Results) -> bool:
    """Make level 0 from a cube. Returns whether there is a tree to search."""
    forced, candidates = row(stack.branch, 0), row(stack.free, 1)
    for w in range(graph.words):
        forced[w] = candidates[w] = NONE
    for attribute in range(len(graph.labels)):
        label = graph.labels[attribute]
        if cube[0, label >> 6] & bit(label):
            forced[attribute >> 6] |= bit(attribute)
        elif cube[1, label >> 6] & bit(label):
            candidates[attribute >> 6] |= bit(attribute)
    size = 0
    for limit in range(len(graph.capacities)):
        stack.slack[0, limit] = graph.capacities[limit]
    for w in range(cube.shape[1]):
        left = stack.chosen[0, w] = cube[0, w]
        size += popcount(left)
        while left:
            for limit in range(len(graph.capacities)):
                stack.slack[0, limit] -= graph.weights[limit, 64 * w + lowest(left)]
            left &= left - ONE

    results.totals[WORK] += 4 * len(graph.labels) + graph.clauses.size * (1 + cardinality(graph, forced) // 2)
    stack.starts[0] = 0
    end = gather(graph, stack, forced, NO_ATTRIBUTE, 0)
    for attribute in range(len(graph.labels)):
        if graph.minimal and forced[attribute >> 6] & bit(attribute):
            start, end = end, gather(graph, stack, forced, attribute, end)
            if end == start + 1 + PADDING:
                return False
    stack.starts[1] = end
    if stack.planes[0, 0] > ONE:
        return True
    for limit in range(len(graph.capacities)):
        if stack.slack[0, limit] < 0:
            return False
    if size <= graph.max_size:
        results.by_size[size] += 1
        if len(results.listed):
            _list(stack, 0, results)
    return False


@compiled
def _write_cubes(graph: Hypergraph, stack: Stack, depth: int, floor: int, results: Results) -> None:
    """Write what is left of each level as cubes, in the order of the search: some children, then all the others."""
    for level in range(depth, floor, -1):
        for child in range(SPLIT_CHILDREN + 1):
            if cardinality(graph, row(stack.branch, level)) == 0:
                break
            taken = _next_child(graph, stack, level) if child < SPLIT_CHILDREN else NO_ATTRIBUTE
            cube = results.cubes[results.totals[OPENED]]
            results.totals[OPENED] += 1
            for w in range(cube.shape[1]):
                cube[0, w], cube[1, w] = stack.chosen[level, w], NONE
            for attribute in range(len(graph.labels)):
                label = graph.labels[attribute]
                if attribute == taken:
                    cube[0, label >> 6] |= bit(label)
                elif stack.free[level, attribute >> 6] & bit(attribute):
                    cube[1, label >> 6] |= bit(label)
