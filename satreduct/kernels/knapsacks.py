"""The minimal sets of attributes whose terms add up past a limit for every pair of rows: the reducts under a radius.

It is a depth-first search like that for hitting sets, with a sum for each pair in place of a flag. A node takes a pair
that its set still fails on, and sets aside the candidates whose terms together would not mend that. One of the others
is needed, so each is a child, and is barred from the children after it. Those that complete the set come first.

A node keeps only the pairs that would fail without their largest term. No other pair can show that an attribute is
needed, here or below, and a node with an attribute that no pair needs is dropped.

Terms are whole numbers, rounded up, so that a sum does not depend on the way to its node. A sum between the two limits
is in doubt. It never prunes, and a set that rests on it is marked for the caller to settle.
"""

from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import compiled, row
from satreduct.kernels.nearness import BASE, DEPTH, LISTED, WORK, Bytes, Descent, Knapsacks

PAIR, SUM, LARGEST = range(3)
NO, PERHAPS, SURELY = range(3)
WEIGHED_PAIRS = 16  # failing pairs among which a node looks for the one with fewest children


@compiled
def search(sums: Knapsacks, cubes: Bytes, stack: Descent, listed: Bytes, totals: Int64s, budget: int) -> int:
    """Returns how many cubes it began. What is left of the last is on the stack, from level BASE to DEPTH.

    Sets are rows of flags, and each listed one has a last flag that says whether it is in doubt.
    """
    attributes, pairs = sums.by_attribute.shape
    for pair in range(pairs):
        row(stack.entries, PAIR)[pair], row(stack.entries, SUM)[pair], row(stack.entries, LARGEST)[pair] = pair, 0, 0
    stack.starts[0], stack.starts[1] = 0, pairs
    begun, level, base = 0, -1, 0
    while totals[WORK] < budget and totals[LISTED] < len(listed):
        if level < base:
            if begun == len(cubes):
                break
            level = 0
            for attribute in range(attributes):
                if row(cubes, begun)[attribute]:
                    level = _descend(sums, stack, level, attribute, totals)
            for attribute in range(attributes):
                row(stack.free, level)[attribute] = row(cubes, begun)[attributes + attribute]
            begun, base = begun + 1, level
        elif stack.waiting[level]:
            stack.waiting[level] -= 1
            child = row(stack.children, level)[stack.waiting[level]]
            row(stack.free, level)[child] = 0
            for attribute in range(attributes):
                row(stack.free, level + 1)[attribute] = row(stack.free, level)[attribute]
            level = _descend(sums, stack, level, child, totals)
        else:
            level -= 1
            continue
        _visit(sums, stack, level, listed, totals)
    totals[BASE], totals[DEPTH] = base, level
    return begun


@compiled
def _descend(sums: Knapsacks, stack: Descent, level: int, attribute: int, totals: Int64s) -> int:
    pairs, so_far, largest = row(stack.entries, PAIR), row(stack.entries, SUM), row(stack.entries, LARGEST)
    terms, start, end = row(sums.by_attribute, attribute), stack.starts[level], stack.starts[level + 1]
    kept = end
    for at in range(start, end):
        pair, term = pairs[at], terms[pairs[at]]
        total, most = so_far[at] + term, max(largest[at], term)
        pairs[kept], so_far[kept], largest[kept] = pair, total, most
        kept += total - most <= sums.outside
    stack.path[level], stack.starts[level + 2] = attribute, kept
    totals[WORK] += 100 + 3 * (end - start)
    return level + 1


@compiled
def _visit(sums: Knapsacks, stack: Descent, level: int, listed: Bytes, totals: Int64s) -> None:
    """List the node's set if it may be a reduct, and note its children."""
    stack.waiting[level] = 0
    so_far, failing, count, least = row(stack.entries, SUM), row(stack.failing, 0), 0, sums.outside + 1
    for at in range(stack.starts[level], stack.starts[level + 1]):
        failing[count] = at
        count += so_far[at] <= sums.outside
        least = min(least, so_far[at])
    minimal = _all_needed(sums, stack, level) if level <= sums.max_size else NO
    if minimal == NO:
        return
    attributes = len(sums.by_attribute)
    if least > sums.inside:
        flags = row(listed, totals[LISTED])
        for at in range(level):
            flags[stack.path[at]] = 1
        flags[attributes] = count > 0 or minimal == PERHAPS
        totals[LISTED] += 1
    if count and level < sums.max_size:
        if least > sums.inside:
            children = _all_that_add(sums, stack, level, count)
        else:
            children = _needed_for(sums, stack, level, _hardest(sums, stack, level, count))
        stack.waiting[level] = _finishers_last(sums, stack, level, count, children)
        totals[WORK] += attributes * (10 + min(count, WEIGHED_PAIRS))


@compiled
def _all_needed(sums: Knapsacks, stack: Descent, level: int) -> int:
    """Whether each attribute of the set adds to some pair that would fail without it."""
    pairs, so_far, verdict = row(stack.entries, PAIR), row(stack.entries, SUM), SURELY
    for member in range(level):
        terms, needed = row(sums.by_attribute, stack.path[member]), NO
        for at in range(stack.starts[level], stack.starts[level + 1]):
            term = terms[pairs[at]]
            if so_far[at] - term <= sums.outside and term:
                needed = SURELY if so_far[at] - term <= sums.inside else PERHAPS
                if needed == SURELY:
                    break
        if needed == NO:
            return NO
        verdict = min(verdict, needed)
    return verdict


@compiled
def _hardest(sums: Knapsacks, stack: Descent, level: int, count: int) -> int:
    """A surely failing entry, to which few candidates would add much."""
    free, hardest, fewest, weighed = row(stack.free, level), 0, len(sums.by_attribute) + 1, 0
    for failing in range(count):
        at = row(stack.failing, 0)[failing]
        room, terms = sums.inside - row(stack.entries, SUM)[at], row(sums.by_pair, row(stack.entries, PAIR)[at])
        if room < 0:
            continue
        large = total = 0
        for attribute in range(len(sums.by_attribute)):
            term = terms[attribute] * free[attribute]
            large, total = large + (term > room >> 2), total + term
        if total <= room:
            return at  # nothing mends it
        if large < fewest:
            hardest, fewest = at, large
        weighed += 1
        if weighed == WEIGHED_PAIRS:
            break
    return hardest


@compiled
def _needed_for(sums: Knapsacks, stack: Descent, level: int, at: int) -> int:
    """Note the candidates, less those with the smallest terms that together leave the entry failing. How many?"""
    room, terms = sums.inside - row(stack.entries, SUM)[at], row(sums.by_pair, row(stack.entries, PAIR)[at])
    children, count = row(stack.children, level), 0
    for attribute in range(len(sums.by_attribute)):
        if row(stack.free, level)[attribute]:
            place, count = count, count + 1
            while place and terms[children[place - 1]] > terms[attribute]:
                children[place], place = children[place - 1], place - 1
            children[place] = attribute
    aside = 0
    while aside < count and terms[children[aside]] <= room:
        room, aside = room - terms[children[aside]], aside + 1
    for place in range(aside, count):
        children[place - aside] = children[place]
    return count - aside


@compiled
def _all_that_add(sums: Knapsacks, stack: Descent, level: int, count: int) -> int:
    """Where every failing entry is in doubt, note each candidate that adds to any. How many?"""
    children = 0
    for attribute in range(len(sums.by_attribute)):
        adds = False
        for failing in range(count * row(stack.free, level)[attribute]):
            adds |= row(sums.by_attribute, attribute)[row(stack.entries, PAIR)[row(stack.failing, 0)[failing]]] > 0
        row(stack.children, level)[children] = attribute
        children += adds
    return children


@compiled
def _finishers_last(sums: Knapsacks, stack: Descent, level: int, count: int, noted: int) -> int:
    """Children are taken from the end. At the size bound only the finishers stay. Returns how many children do."""
    pairs, so_far, failing = row(stack.entries, PAIR), row(stack.entries, SUM), row(stack.failing, 0)
    children, finishers, others, found = row(stack.children, level), row(stack.failing, 1), 0, 0
    for place in range(noted):
        child, mended = children[place], 0
        terms = row(sums.by_attribute, child)
        while mended < count and so_far[failing[mended]] + terms[pairs[failing[mended]]] > sums.inside:
            mended += 1
        if mended == count:
            finishers[found], found = child, found + 1
        elif level + 1 < sums.max_size:
            children[others], others = child, others + 1
    for place in range(found):
        children[others + place] = finishers[place]
    return others + found
