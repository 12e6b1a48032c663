"""Peeling finds a long reduct by what it leaves out: Bron and Kerbosch's method, widened from graphs to short clauses.

A node has barred some attributes and forced others; the rest are free. An attribute that is the last of a clause not to
be barred is forced, and it is safe, since that clause stays its own. A node with nothing free or unsafe is a reduct.

- A node has two children. The first bars a free attribute, and the second forces it, which leaves it unsafe.
- An unsafe attribute needs a clause whose other members are all barred. The pivot is the one with the fewest ways left
  to get that, and the node branches on one of those. With no way the node is dead, and with one it has no second child.
- While none is unsafe, the pivot is the free attribute with the fewest such ways, and the node branches on it. One that
  has no way is in no open clause, and is barred at once.

No clause is ever copied, and a step reads only the links of the attributes that it concerns. A node depends on nothing
but its forced and its free attributes, so the stack can be written out as cubes anywhere without changing the order.
"""

from satreduct.base.sets import Family
from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, bit, compiled, lowest, popcount, row
from satreduct.kernels.link_arguments import END, FIRST, WORD, Linked, Nodes
from satreduct.kernels.tree import LISTED, OPENED, SPLIT_CHILDREN, WORK, Results

NODE_WORK, WORD_WORK, LINK_WORK = 30, 4, 3
MANY = 1 << 62


@compiled
def peel(graph: Linked, cubes: Family, budget: int, nodes: Nodes, results: Results) -> int:
    """Search the cubes in order until the budget or some memory is spent. Returns how many it began."""
    for index in range(len(cubes)):
        if index and _must_stop(budget, results):
            return index
        height = int(_enter(graph, row(cubes, index), nodes, results))
        if index == 0:  # entering a cube is dear, and must leave time to get somewhere
            budget = max(budget, 4 * results.totals[WORK])
        while height and not _is_handed(graph, nodes, height - 1):
            height += _branch(graph, nodes, height - 1, results) - 1
            if height == len(nodes.free) or _must_stop(budget, results):
                break
        if height:
            _write_stack(graph, nodes, height, results)
            return index + 1
    return len(cubes)


@compiled
def _must_stop(budget: int, results: Results) -> bool:
    return 0 < len(results.listed) <= results.totals[LISTED] or results.totals[WORK] >= budget


@compiled
def _size(family: Family, depth: int) -> int:
    size = 0
    for w in range(family.shape[1]):
        size += popcount(row(family, depth)[w])
    return size


@compiled
def _is_handed(graph: Linked, nodes: Nodes, depth: int) -> bool:
    return graph.handed > 0 and _size(nodes.free, depth) <= graph.handed


@compiled
def _sets_of(nodes: Nodes, depth: int) -> tuple[Pointer, Pointer, Pointer]:
    return row(nodes.forced, depth), row(nodes.free, depth), row(nodes.unsafe, depth)


@compiled
def _holds(attributes: Pointer, attribute: int) -> Word:
    return attributes[attribute >> 6] >> Word(attribute & 63) & ONE


@compiled
def _enter(graph: Linked, cube: Pointer, nodes: Nodes, results: Results) -> bool:
    """Make the first node. Can it hit every clause? `cube` has the words of the forced, then of the allowed."""
    words, (forced, free, unsafe) = len(graph.present), _sets_of(nodes, 0)
    results.totals[WORK] += NODE_WORK + WORD_WORK * words
    for w in range(words):
        present, units = graph.present[w], graph.units[w]
        if units & ~(cube[w] | cube[words + w]):
            return False
        forced[w] = cube[w] | units
        free[w], unsafe[w] = cube[words + w] & present & ~forced[w], cube[w] & present & ~units
    for w in range(words):
        barred = graph.present[w] & ~(forced[w] | free[w])
        while barred:
            if not _bar(graph, nodes, 0, 64 * w + lowest(barred), results):
                return False
            barred &= barred - ONE
    return True


@compiled
def _branch(graph: Linked, nodes: Nodes, depth: int, results: Results) -> int:
    """Put a node's children in its place, the first on top, or report it. Returns how many it has."""
    words, (forced, free, unsafe) = len(graph.present), _sets_of(nodes, depth)
    results.totals[WORK] += NODE_WORK + WORD_WORK * words
    if graph.max_size < 64 * words and _size(nodes.forced, depth) > graph.max_size:
        return 0
    attribute, ways = _pivot(graph, nodes, depth, results)
    if ways == MANY:
        row(results.by_size, _size(nodes.forced, depth))[0] += 1
        if len(results.listed):
            for w in range(words):
                row(results.listed, results.totals[LISTED])[w] = forced[w]
            results.totals[LISTED] += 1
        return 0
    if ways:
        free[attribute >> 6] ^= bit(attribute)
        if ways > 1:
            _copy_up(nodes, depth)
            forced[attribute >> 6] |= bit(attribute)
            unsafe[attribute >> 6] |= bit(attribute)
        _bar(graph, nodes, depth + (ways > 1), attribute, results)
    return min(ways, 2)


@compiled
def _copy_up(nodes: Nodes, depth: int) -> None:
    (forced, free, unsafe), above = _sets_of(nodes, depth), _sets_of(nodes, depth + 1)
    for w in range(nodes.free.shape[1]):
        above[0][w], above[1][w], above[2][w] = forced[w], free[w], unsafe[w]


@compiled
def _pivot(graph: Linked, nodes: Nodes, depth: int, results: Results) -> tuple[int, int]:
    """The attribute to branch on, and the pivot's ways. A free one has one more: to be barred. MANY means no pivot."""
    forced, free, unsafe = _sets_of(nodes, depth)
    is_free = _size(nodes.unsafe, depth) == 0
    best, fewest, looked = 0, MANY, 0
    for w in range(len(graph.present)):
        left = free[w] if is_free else unsafe[w]
        while left and fewest > 1 and (looked < graph.looks or fewest == MANY):
            owner = 64 * w + lowest(left)
            left &= left - ONE
            way, ways, looks = _ways(graph, forced, free, owner, fewest)
            looked += looks
            if is_free and not ways:
                free[w] ^= bit(owner)
            elif ways < fewest:
                best, fewest = owner if is_free else way, ways
    results.totals[WORK] += LINK_WORK * looked
    return best, fewest + (is_free and fewest < MANY)


@compiled
def _ways(graph: Linked, forced: Pointer, free: Pointer, owner: int, enough: int) -> tuple[int, int, int]:
    """Count free attributes, one of which must be barred for the owner to be safe. Some may count twice.

    Returns one of them, their number or at least `enough`, and how many links that took.
    """
    stems, link, end = row(graph.links.stems, 0), row(graph.starts, owner)[0], row(graph.starts, owner)[1]
    way = ways = looks = 0
    while link < end and ways < enough:
        record, looks = row(graph.links.records, link), looks + 1
        at, in_stem = record[FIRST] + 0, -1
        while at < record[END] and (stems[at] == owner or not _holds(forced, stems[at])):
            in_stem = stems[at] if stems[at] != owner and _holds(free, stems[at]) else in_stem
            at += 1
        if at < record[END]:
            link = row(graph.skips, link)[0] if at == record[FIRST] else link + 1
            continue
        tips = row(graph.links.tips, link)[0] & ~forced[record[WORD]]
        if tips:
            way = in_stem if in_stem >= 0 else 64 * record[WORD] + lowest(tips)
        ways += min(popcount(tips), 1 if in_stem >= 0 else 64)
        link += 1
    return way, ways, looks


@compiled
def _bar(graph: Linked, nodes: Nodes, depth: int, owner: int, results: Results) -> bool:
    """Force what a barred attribute leaves alone in a clause, and make it safe. Does every clause keep a member?"""
    forced, free, unsafe = _sets_of(nodes, depth)
    stems, link, end = row(graph.links.stems, 0), row(graph.starts, owner)[0], row(graph.starts, owner)[1]
    looks = 0
    while link < end:
        record, looks = row(graph.links.records, link), looks + 1
        at, left, last = record[FIRST] + 0, 0, 0
        if at < record[END] and _holds(forced, stems[at]) > _holds(unsafe, stems[at]):
            link = row(graph.skips, link)[0]
            continue
        while at < record[END]:
            if _holds(forced, stems[at]) | _holds(free, stems[at]):
                left, last = left + 1, stems[at]
            at += 1
        w, alone = record[WORD], row(graph.links.tips, link)[0]
        has_barred_tip = alone & ~(forced[w] | free[w]) != NONE
        if left:
            w, alone = last >> 6, bit(last) if (left == 1) & has_barred_tip else NONE
        elif has_barred_tip:
            return False
        forced[w], free[w], unsafe[w] = forced[w] | alone, free[w] & ~alone, unsafe[w] & ~alone
        link += 1
    results.totals[WORK] += LINK_WORK * looks
    return True


@compiled
def _write_stack(graph: Linked, nodes: Nodes, height: int, results: Results) -> None:
    """Write the nodes as cubes, top first. The last holds most of the work, so it is split for other workers."""
    for depth in range(height - 1, 0, -1):
        _write_cube(nodes, depth, results)
    for _ in range(SPLIT_CHILDREN):
        if _size(nodes.free, 0) <= max(graph.handed, SPLIT_CHILDREN):
            break
        _copy_up(nodes, 0)
        if not 1 < _pivot(graph, nodes, 1, results)[1] < MANY or _branch(graph, nodes, 0, results) != 2:
            break
        _write_cube(nodes, 1, results)
    _write_cube(nodes, 0, results)


@compiled
def _write_cube(nodes: Nodes, depth: int, results: Results) -> None:
    words, cube = nodes.free.shape[1], row(results.cubes, results.totals[OPENED])
    results.totals[OPENED] += 1
    for w in range(words):
        cube[w], cube[words + w] = row(nodes.forced, depth)[w], row(nodes.free, depth)[w]
