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
- That leaves the last child no choice in this clause, nor often in others. It takes every attribute that is alone in
  an open clause, in one step. None of them needs a private list, since that clause stays its own.
- With no private list and disjoint open clauses, every choice is minimal, so a count takes their product.
- Clauses shrink with the candidates (`kernels.narrowing`), and the last levels go by in batches (`kernels.sweep`).

A node depends only on its chosen set and its candidates, which make a cube. Stopping writes the stack out
as cubes, and searching those continues the same tree in the same order, wherever the stop fell. That
holds for a node with some children done too: its branch has lost as many candidates as any clause, so it is
chosen again. Only a branch too long for a sweep is left whole like that, since a sweep has its own order.
"""

from satreduct.base.sets import Family
from satreduct.kernels.entry import enter
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    Pointer,
    Word,
    add_places,
    bit,
    compiled,
    lanes_of,
    least,
    load,
    lowest,
    popcount,
    popcounts,
    row,
)
from satreduct.kernels.limits import afford, outgrows, strike_unpaired
from satreduct.kernels.lists import (
    add_labels,
    add_units,
    after,
    cardinality,
    close,
    end_of,
    join,
    keep,
    keep_private,
    mark_hits,
    meet,
)
from satreduct.kernels.narrowing import HALF, in_halves, in_width, narrow
from satreduct.kernels.results import extend_chosen, report_chosen, report_finishers
from satreduct.kernels.sweep import sweep
from satreduct.kernels.tree import (
    CHILDREN,
    LISTED,
    MOST_AT_ONCE,
    NARROW,
    OPENED,
    PADDING,
    SIZE,
    SPLIT_CHILDREN,
    START,
    TOP,
    WANTED,
    WIDTH,
    WORK,
    Hypergraph,
    Results,
    Stack,
)

NODE_WORK = 32  # a node's fixed cost, in clause words
MOST_FACTORS = 6  # more open clauses than this are seldom disjoint
CHOICE_BITS = 10
BRANCH_CHOICES = 1 << CHOICE_BITS  # a branch is chosen among this many open clauses; the short ones come first


@compiled
def explore(graph: Hypergraph, cubes: Family, budget: int, stack: Stack, results: Results) -> int:
    """Search the cubes in order until the budget or some memory is spent. Returns how many it began."""
    for index in range(len(cubes)):
        if index and _must_stop(graph, budget, results):
            return index
        if not enter(graph, stack, row(cubes, index), results):
            if results.totals[WANTED]:
                return index
            continue
        if index == 0:  # entering a cube is dear, and must leave time to get somewhere
            budget = max(budget, 4 * results.totals[WORK])
        depth = _descend(graph, stack, budget, results)
        if depth:
            _write_stack(graph, stack, depth, results)
            return index + 1
    return len(cubes)


@compiled
def _descend(graph: Hypergraph, stack: Stack, budget: int, results: Results) -> int:
    """Search the tree below level 0. Returns the depth at which it had to stop, or 0."""
    depth = 0
    while True:
        # The usual widths are compiled apart, so that their loops over words unroll.
        width = row(stack.levels, depth)[WIDTH]
        if width == HALF:
            deeper = _visit(in_width(graph, HALF), in_halves(stack), depth, results)
        else:
            if width == 1:
                deeper = _visit(in_width(graph, 1), stack, depth, results)
            elif width == 2:
                deeper = _visit(in_width(graph, 2), stack, depth, results)
            else:
                deeper = _visit(in_width(graph, width), stack, depth, results)
            if deeper:
                narrow(in_width(graph, width), stack, depth + 1)
        if deeper:
            depth += 1
            level, half_graph, half_stack = row(stack.levels, depth), in_width(graph, HALF), in_halves(stack)
            if level[WIDTH] == HALF and _suits_a_sweep(half_graph, half_stack, depth):
                sweep(half_graph, half_stack, depth, results)
        while depth and not row(stack.levels, depth)[CHILDREN]:
            depth -= 1
        if not depth or _must_stop(graph, budget, results) or _is_full(stack, depth):
            return depth


@compiled
def _is_full(stack: Stack, depth: int) -> bool:
    level = row(stack.levels, depth)
    return 2 * level[TOP] - level[START] + 4 * PADDING > stack.planes.shape[1] or depth + 3 > len(stack.levels)


@compiled
def _must_stop(graph: Hypergraph, budget: int, results: Results) -> bool:
    full = 0 < len(results.listed) < results.totals[LISTED] + graph.longest + MOST_AT_ONCE
    return full or results.totals[WORK] >= budget


@compiled
def _suits_a_sweep(graph: Hypergraph, stack: Stack, depth: int) -> bool:
    """Whether the subtree of a level in half words is likely to be shallow. A long branch means long clauses."""
    level, candidates = row(stack.levels, depth), popcount(row(stack.free, depth)[0])
    clauses = end_of(row(stack.planes, 0), level[START]) - level[START] - 1
    is_shallow = (clauses - graph.swept) * candidates <= graph.swept_long * level[CHILDREN]
    return is_shallow and graph.max_size - level[SIZE] > 2 and not len(graph.capacities)


@compiled
def _next_child(graph: Hypergraph, stack: Stack, depth: int) -> tuple[int, bool]:
    """Take the next attribute off a level's branch, and set what that child takes and its candidates.

    Returns the attribute, and whether it has rivals: other attributes of the branch among those candidates.
    """
    level, branch, free = row(stack.levels, depth), row(stack.branch, depth), row(stack.free, depth)
    taken, candidates = row(stack.taken, depth), row(stack.free, depth + 1)
    first = 0
    while first + 1 < graph.words and branch[first] == NONE:
        first += 1
    attribute = 64 * first + lowest(branch[first])
    branch[first] ^= bit(attribute)
    level[CHILDREN] -= 1
    has_rivals = level[CHILDREN] > 0
    for w in range(graph.words):
        taken[w] = bit(attribute) if w == first else NONE
    if not has_rivals:
        add_units(graph, stack, level[START], free, taken)
    for w in range(graph.words):
        candidates[w] = free[w] = free[w] & ~taken[w]
    return attribute, has_rivals


@compiled
def _visit(graph: Hypergraph, stack: Stack, depth: int, results: Results) -> bool:
    """Visit a level's next child. If it has children of its own, it is now the next level.

    Level 0 has one child, which takes nothing.
    """
    level, child, ends = row(stack.levels, depth), row(stack.levels, depth + 1), row(stack.planes, 0)
    opened, top, candidates = level[START], level[TOP], row(stack.free, depth + 1)
    attribute, has_rivals = _next_child(graph, stack, depth) if depth else (0, False)
    added = cardinality(graph, row(stack.taken, depth))
    size = level[SIZE] + added
    room = graph.max_size - size
    results.totals[WORK] += (NODE_WORK + ((top - opened) >> 3)) * graph.words
    if room < 0 or (len(graph.capacities) and not afford(graph, stack, depth)):
        return False
    if len(results.listed):
        extend_chosen(graph, stack, depth)

    # The child leaves a clause unhit if `plane & taken` is zero there.
    word = attribute >> 6 if graph.words > 1 else 0
    plane, taken = row(stack.planes, word), row(stack.taken, depth)[word]
    if graph.words > 1 and added > popcount(taken):
        plane, taken = mark_hits(graph, stack, opened, top, row(stack.taken, depth)), ALL
    if added > 1 and _hits_all(stack, opened, plane, taken, attribute):
        private = after(ends, opened)
        while private < top and not _hits_all(stack, private, plane, taken, attribute):
            private = after(ends, private)
        if private == top:
            report_chosen(graph, stack, depth + 1, size, results)
        return False
    if room == 0:
        return False

    finishers = row(stack.branch, depth + 1)
    for w in range(graph.words):
        finished = meet(stack, opened, w, plane, taken, NONE, candidates[w])
        left = finished if room == 1 else candidates[w]
        if graph.minimal:
            if has_rivals:
                left ^= meet(stack, opened, w, plane, taken, taken, left)
            private = after(ends, opened)
            while private < top:
                left ^= meet(stack, private, w, plane, taken, NONE, left)
                private = after(ends, private)
        finishers[w], candidates[w] = left & finished, left & ~finished
    report_finishers(graph, stack, depth + 1, size, results)
    if cardinality(graph, candidates) < 2:
        return False

    end = keep(graph, stack, opened, plane, taken, top)
    if not depth:  # nothing is taken, so some padding came along
        end = top + end_of(ends, opened) - opened
    end = close(graph, stack, top, end)
    results.totals[WORK] += (end_of(ends, opened) - opened) * graph.words
    if graph.minimal:
        for w in range(graph.words):
            candidates[w] = join(stack, opened, w, plane, taken, candidates[w])
    child[START] = top
    if not _choose_branch(graph, stack, depth + 1) or outgrows(graph, stack, depth + 1, room):
        return False
    if room == 2 and not strike_unpaired(graph, stack, depth + 1, results):
        return False

    if graph.minimal:
        if has_rivals:
            end = keep_private(graph, stack, opened, plane, taken, taken, candidates, end)
        private = after(ends, opened)
        while private < top:
            end = keep_private(graph, stack, private, plane, taken, NONE, candidates, end)
            private = after(ends, private)
        results.totals[WORK] += (top - opened) * graph.words
        if end == after(ends, top) and _multiply(graph, stack, depth + 1, size, results):
            return False
    child[TOP], child[WIDTH], child[SIZE] = end, level[WIDTH], size
    child[CHILDREN] = cardinality(graph, row(stack.branch, depth + 1))
    return True


@compiled
def _hits_all(stack: Stack, start: int, plane: Pointer, taken: Word, attribute: int) -> bool:
    """Whether a child that takes `attribute` and others hits all of a list. A clause that it misses lacks that one."""
    return meet(stack, start, attribute >> 6, plane, taken, NONE, bit(attribute)) != NONE


@compiled
def _multiply(graph: Hypergraph, stack: Stack, depth: int, size: int, results: Results) -> bool:
    """Count a level that has no private list, if its open clauses share no candidate. Did it?"""
    start, candidates = row(stack.levels, depth)[START] + 1, row(stack.free, depth)[0]
    clauses = end_of(row(stack.planes, 0), start - 1) - start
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
    candidates, ends, start = row(stack.free, depth), row(stack.planes, 0), row(stack.levels, depth)[START]
    place, count, best = 0, min(end_of(ends, start) - start - 1, BRANCH_CHOICES), 1 << 62
    while True:
        sizes = popcounts(load(ends, start + 1 + place) & candidates[0])
        for w in range(1, graph.words):
            sizes = sizes + popcounts(load(row(stack.planes, w), start + 1 + place) & candidates[w])
        best = min(best, least(add_places(sizes << Word(CHOICE_BITS), place)))
        place += lanes_of(ends)
        if place >= count:
            break
    for w in range(graph.words):
        row(stack.branch, depth)[w] = row(stack.planes, w)[start + 1 + (best & BRANCH_CHOICES - 1)] & candidates[w]
    return best >= BRANCH_CHOICES


@compiled
def _write_stack(graph: Hypergraph, stack: Stack, deepest: int, results: Results) -> None:
    """Write what is left of the levels as cubes, in the order of the search."""
    for depth in range(deepest):
        extend_chosen(in_width(graph, row(stack.levels, depth)[WIDTH]), stack, depth)
    for depth in range(deepest, 0, -1):
        level = row(stack.levels, depth)
        view, last_split = in_width(graph, level[WIDTH]), level[CHILDREN] - SPLIT_CHILDREN
        while level[CHILDREN] > (last_split if last_split > NARROW else 0):
            if level[WIDTH] == HALF:
                _next_child(view, in_halves(stack), depth)
            else:
                _next_child(view, stack, depth)
            extend_chosen(view, stack, depth)
            _write_cube(view, stack, depth + 1, results)
        if level[CHILDREN]:
            _write_cube(view, stack, depth, results)


@compiled
def _write_cube(graph: Hypergraph, stack: Stack, depth: int, results: Results) -> None:
    words, cube = stack.chosen.shape[1], results.cubes[results.totals[OPENED]]
    results.totals[OPENED] += 1
    for w in range(words):
        row(cube, 0)[w], row(cube, 1)[w] = row(stack.chosen, depth)[w], NONE
    add_labels(graph, stack, row(stack.free, depth), row(cube, 1))
