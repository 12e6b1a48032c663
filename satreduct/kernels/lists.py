"""The search's lists of clauses, read and written a vector at a time.

A level's lists follow each other in `Stack.planes`, the open list first. A list is one word that says where
it ends, its clauses, and a vector of all-ones clauses, which no step has to tell from real ones.
"""

from typing import Any

import numpy as np

from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    Word,
    bit,
    common,
    compiled,
    either,
    equal,
    first_lanes,
    flagged,
    lanes_of,
    load,
    lowest,
    popcount,
    row,
    store,
    store_where,
)
from satreduct.kernels.tree import PADDING, Hypergraph, Stack


@compiled
def end_of(ends: Pointer, start: int) -> Any:
    return np.int64(ends[start])  # `int` would leave it unsigned, and Numba compares that with a place as floats


@compiled
def after(ends: Pointer, start: int) -> int:
    return end_of(ends, start) + PADDING


@compiled
def cardinality(graph: Hypergraph, attributes: Pointer) -> int:
    size = 0
    for w in range(graph.words):
        size += popcount(attributes[w])
    return size


@compiled
def label_of(graph: Hypergraph, stack: Stack, attribute: int) -> int:
    return row(stack.labels, graph.first_label + attribute)[0]


@compiled
def add_labels(graph: Hypergraph, stack: Stack, attributes: Pointer, labels: Pointer) -> None:
    for w in range(graph.words):
        left = attributes[w]
        while left:
            label = label_of(graph, stack, 64 * w + lowest(left))
            labels[label >> 6] |= bit(label)
            left &= left - ONE


@compiled
def meet(stack: Stack, start: int, w: int, plane: Pointer, taken: Word, wanted: Word, shared: Word) -> Word:
    """The part of `shared` that is in word `w` of every clause of a list with `clause & taken == wanted`."""
    at, end = start + 1, end_of(row(stack.planes, 0), start)
    while True:
        others = equal(load(plane, at) & taken, wanted) ^ ALL
        shared &= common(load(row(stack.planes, w), at) | others)
        at += lanes_of(plane)
        if (at >= end) | (shared == NONE):
            return shared


@compiled
def join(stack: Stack, start: int, w: int, plane: Pointer, taken: Word, wanted: Word) -> Word:
    """The part of `wanted` that is in word `w` of some clause of a list with `clause & taken == 0`."""
    at, end, absent = start + 1, end_of(row(stack.planes, 0), start), wanted
    while True:
        flags = first_lanes(equal(load(plane, at) & taken, NONE), end - at)
        absent &= ~either(load(row(stack.planes, w), at) & flags)
        at += lanes_of(plane)
        if (at >= end) | (absent == NONE):
            return wanted ^ absent


@compiled
def add_units(graph: Hypergraph, stack: Stack, start: int, candidates: Pointer, units: Pointer) -> None:
    """Add each candidate that is the only one in some clause of a list."""
    ends = row(stack.planes, 0)
    for at in range(start + 1, end_of(ends, start), lanes_of(ends)):
        seen = load(ends, at) & candidates[0]
        more = seen & (seen - ONE)
        for w in range(1, graph.words):
            part = load(row(stack.planes, w), at) & candidates[w]
            more = more | (part & ((part - ONE) | (equal(seen, NONE) ^ ALL)))
            seen = seen | part
        alone = equal(more, NONE)
        if graph.words == 1 or flagged(alone):
            for w in range(graph.words):
                units[w] |= either(load(row(stack.planes, w), at) & alone) & candidates[w]


@compiled
def mark_hits(graph: Hypergraph, stack: Stack, start: int, top: int, attributes: Pointer) -> Pointer:
    """The spare plane, made zero for exactly those clauses that have none of the attributes."""
    hits = row(stack.planes, len(stack.planes) - 1)
    for at in range(start, top, lanes_of(hits)):
        some = load(row(stack.planes, 0), at) & attributes[0]
        for w in range(1, graph.words):
            some = some | (load(row(stack.planes, w), at) & attributes[w])
        store(hits, at, some)
    return hits


@compiled
def keep(graph: Hypergraph, stack: Stack, start: int, plane: Pointer, taken: Word, out: int) -> int:
    """Copy the clauses of a list with `clause & taken == 0` to a list at `out`. Returns its end, for `close`."""
    at, stop, end = start + 1, end_of(row(stack.planes, 0), start), out + 1
    while True:
        flags = equal(load(plane, at) & taken, NONE)
        first = end
        for w in range(graph.words):
            end = store_where(row(stack.planes, w), first, load(row(stack.planes, w), at), flags)
        at += lanes_of(plane)
        if at >= stop:
            return end


@compiled
def close(graph: Hypergraph, stack: Stack, start: int, end: int) -> int:
    """Finish a list. Returns what follows it."""
    row(stack.planes, 0)[start] = end
    for w in range(graph.words):
        store(row(stack.planes, w), end, ALL)
    return end + PADDING


@compiled
def keep_private(
    graph: Hypergraph,
    stack: Stack,
    start: int,
    plane: Pointer,
    taken: Word,
    wanted: Word,
    candidates: Pointer,
    out: int,
) -> int:
    """Make a list at `out` of a list's clauses with `clause & taken == wanted`. Returns what follows it.

    It makes none if one of them is out of every candidate's reach.
    """
    at, stop, end = start + 1, end_of(row(stack.planes, 0), start), out + 1
    while True:
        flags = equal(load(plane, at) & taken, wanted)
        first, reach = end, flags & NONE
        for w in range(graph.words):
            clauses = load(row(stack.planes, w), at)
            reach = reach | (clauses & candidates[w])
            end = store_where(row(stack.planes, w), first, clauses, flags)
        at += lanes_of(plane)
        safe = flagged(flags & equal(reach, NONE)) != NONE
        if (at >= stop) | safe:
            end = close(graph, stack, out, end)  # even if in vain, which is cheaper than a branch
            return out if safe else end
