"""Once a level's candidates fit into half as many words, or into a half word, its subtree is searched in those.

The candidates are numbered anew from zero, in the same order, and the level's clauses keep only their bits. The tree
stays the same, so it does not matter where or whether this happens.
"""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Word,
    bit,
    compiled,
    load,
    load_halves,
    lowest,
    popcount,
    row,
    squeeze,
    store,
)
from satreduct.kernels.lists import after, cardinality, end_of, label_of
from satreduct.kernels.tree import NARROW, PADDING, START, TOP, WIDTH, Hypergraph, Stack

HALF = 0  # the width of a level in half words


@compiled
def in_width(graph: Hypergraph, width: int) -> Hypergraph:
    """What the search takes in place of its own graph, on a level of that width."""
    return Hypergraph(max(1, width), 64 * width, *graph[2:])


@compiled
def in_halves(stack: Stack) -> Stack:
    return Stack(stack.halves, *stack[1:])


@compiled
def narrow(graph: Hypergraph, stack: Stack, depth: int) -> None:
    """Narrow a level that is in whole words, place for place, if it has few enough candidates."""
    level, free, branch = row(stack.levels, depth), row(stack.free, depth), row(stack.branch, depth)
    candidates = cardinality(graph, free)
    width = HALF if candidates <= NARROW else (candidates + 63) >> 6
    if 2 * width > graph.words:
        return
    count = 0
    for w in range(graph.words):
        left, children = free[w], branch[w]
        free[w] = branch[w] = NONE
        if left:
            _move_plane(stack, level[START], level[TOP], w, left, count)
        while left:
            row(stack.labels, 64 * width + count)[0] = label_of(graph, stack, 64 * w + lowest(left))
            free[count >> 6] |= bit(count)
            branch[count >> 6] |= (children >> Word(lowest(left)) & ONE) << Word(count & 63)
            left &= left - ONE
            count += 1
    level[WIDTH] = width
    ends, start = row(stack.planes, 0), level[START]
    while start < level[TOP]:
        for w in range(max(1, width)):
            store(row(stack.planes, w), end_of(ends, start), ALL)
        start = after(ends, start)
    if width == HALF:
        for at in range(level[START], level[TOP], PADDING):
            store(row(stack.halves, 0), at, load_halves(ends, at))
        start = level[START]
        while start < level[TOP]:
            start = store(row(stack.halves, 0), end_of(ends, start), ALL)


@compiled
def _move_plane(stack: Stack, start: int, top: int, w: int, candidates: Word, first: int) -> None:
    """Move the candidates of word `w` to the attributes from `first` on. It spoils the padding."""
    ends, source, target = row(stack.planes, 0), row(stack.planes, w), row(stack.planes, first >> 6)
    shift = first & 63
    while start < top:
        for at in range(start + 1, end_of(ends, start), LANES):
            moved = squeeze(load(source, at), candidates)
            store(target, at, (load(target, at) & bit(shift) - ONE) | moved << Word(shift))
            if shift + popcount(candidates) > 64:
                store(row(stack.planes, (first >> 6) + 1), at, moved >> Word(64 - shift))
        start = after(ends, start)
