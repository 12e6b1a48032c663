"""How the search counts and lists what it finds."""

from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, bit, compiled, lowest, row
from satreduct.kernels.limits import is_within_limits
from satreduct.kernels.lists import add_labels, cardinality, label_of
from satreduct.kernels.tree import LISTED, Hypergraph, Results, Stack


@compiled
def extend_chosen(graph: Hypergraph, stack: Stack, depth: int) -> None:
    """Spell out the chosen set of the level's latest child, one level down."""
    for w in range(stack.chosen.shape[1]):
        row(stack.chosen, depth + 1)[w] = row(stack.chosen, depth)[w]
    add_labels(graph, stack, row(stack.taken, depth), row(stack.chosen, depth + 1))


@compiled
def list_chosen(stack: Stack, depth: int, results: Results) -> Pointer:
    listed = row(results.listed, results.totals[LISTED])
    results.totals[LISTED] += 1
    for w in range(stack.chosen.shape[1]):
        listed[w] = row(stack.chosen, depth)[w]
    return listed


@compiled
def report_chosen(graph: Hypergraph, stack: Stack, depth: int, size: int, results: Results) -> None:
    """Count, and list if asked, the level's chosen set."""
    if size <= graph.max_size and is_within_limits(graph, stack, depth, 0, NONE):
        row(results.by_size, size)[0] += 1
        if len(results.listed):
            list_chosen(stack, depth, results)


@compiled
def report_finishers(graph: Hypergraph, stack: Stack, depth: int, size: int, results: Results) -> None:
    """The same for the chosen set with each finisher. Those are where the level's branch will be."""
    finishers = row(stack.branch, depth)
    if not (len(results.listed) or len(graph.capacities)):
        row(results.by_size, size + 1)[0] += cardinality(graph, finishers)
        return
    for w in range(graph.words):
        left = finishers[w]
        while left:
            if is_within_limits(graph, stack, depth, w, bit(lowest(left))):
                row(results.by_size, size + 1)[0] += 1
                if len(results.listed):
                    label = label_of(graph, stack, 64 * w + lowest(left))
                    list_chosen(stack, depth, results)[label >> 6] |= bit(label)
            left &= left - ONE


@compiled
def report_additions(
    graph: Hypergraph, stack: Stack, depth: int, added: Word, finishers: Word, results: Results
) -> None:
    """List the chosen set of a level in half words, with some more attributes and each of some finishers."""
    if finishers:
        row(stack.taken, depth)[0] = added
        extend_chosen(graph, stack, depth)
    while finishers:
        label = label_of(graph, stack, lowest(finishers))
        list_chosen(stack, depth + 1, results)[label >> 6] |= bit(label)
        finishers &= finishers - ONE
