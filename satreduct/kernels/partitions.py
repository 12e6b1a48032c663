"""The search for the minimal sets that leave little enough disorder, over partitions of the rows.

A node is a cube: it has forced some attributes, which do not suffice, and may add its candidates.

- Each candidate is weighed on the node's partition. One that splits no group is dropped. One that suffices is reported
  if the set is minimal, and is then dropped too, since no minimal set holds that one and more.
- The others are sorted, least disorder first. Each child takes one and may add only those after it. Late children so
  have few and weak candidates, and the first that cannot suffice with all of them ends the list.
- A set is minimal if it fails without each attribute. That is tested from the partition made before the attribute was
  added, and ends as soon as the disorder is too much. Verdicts are remembered, since neighbours ask for the same.
- Pairs told apart have diminishing returns, so under a size bound the best gains must add up to what is missing.
  For the other kinds of disorder, `kernels.sieve` serves the last two levels.

What a node reports, and the order of its children, depend on its cube alone. The partitions and the verdicts are only
a cache, which outlives the call: stopping hands back the stack of cubes, and going on with them costs next to nothing.
"""

import numpy as np

from satreduct.base.sets import Family
from satreduct.kernels.disorder import (
    CHILDREN,
    FORCED,
    FOUND,
    FREE,
    KEYS,
    LISTED,
    MASK,
    PENDING,
    SHIFT,
    TOP,
    TRIED,
    WORD,
    WORK,
    Goal,
    Levels,
    PackedRows,
    Tree,
)
from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, bit, compiled, lowest, popcount, row
from satreduct.kernels.levels import (
    MIXED_PAIRS,
    MIXER,
    PAIRS,
    gather,
    merge,
    move_up,
    spend,
    split,
    stays_within,
    weigh,
)
from satreduct.kernels.sieve import build, together

NO_LIMIT = 1 << 62
NO_ATTRIBUTE = -1
FAILS, SUFFICES = Word(1), Word(2)
MERGED_GROUP = 6  # entries a group, on average, from which merging repays its pass
SIEVED_CANDIDATES = 4  # fewer are weighed in the time it takes to build the sieve
SIEVE_MARGIN = 7  # pairs for each that may stay together, for each attribute to come


@compiled
def explore(table: PackedRows, goal: Goal, cubes: Family, budget: int, levels: Levels, tree: Tree) -> int:
    """Search the cubes in order until the budget or some memory is spent. Returns how many it began."""
    counters, words = row(levels.counters, 0), cubes.shape[2]
    counters[WORK] = counters[PENDING] = counters[LISTED] = begun = 0
    while counters[PENDING] or begun < len(cubes):
        given = not counters[PENDING]
        if given:
            cube, begun = row(cubes, begun), begun + 1
        else:
            counters[PENDING] -= 1
            cube = row(tree.pending, counters[PENDING])
        for w in range(2 * words):
            row(tree.sets, FORCED)[w] = cube[w]
        _visit(table, goal, levels, tree, given)
        full = 0 < len(tree.listed) < counters[LISTED] + len(table.fields) + 1
        if full or counters[WORK] >= budget or counters[PENDING] + CHILDREN >= len(tree.pending):
            break
    return begun


@compiled
def _visit(table: PackedRows, goal: Goal, levels: Levels, tree: Tree, given: bool) -> None:
    """Only a cube that is `given` by the caller can have forced attributes that suffice."""
    forced, words = row(tree.sets, FORCED), tree.sets.shape[1]
    spend(levels, 60 + 10 * words)
    count, room = _list_candidates(goal, tree)
    if room < 0:
        return
    level = _descend(table, levels, tree, room > 2 and not goal.testing)
    for w in range(words):
        row(tree.sets, TRIED)[w] = forced[w] | (row(tree.sets, FREE)[w] if goal.testing else NONE)
    finished = given and _suffices(table, goal, levels, tree, level, row(tree.sets, TRIED))
    if finished:
        row(tree.candidates, 0)[0], count = NO_ATTRIBUTE, 1
    elif room == 0 or goal.testing:
        return

    sieved = table.pair_disorder > 0 and room <= 2
    spare, sieve_words = goal.allowed // max(table.pair_disorder, 1), 0
    if sieved and count >= SIEVED_CANDIDATES:
        wanted = (spare + 1) * SIEVE_MARGIN * (SIEVE_MARGIN if room == 2 else 1)
        sieve_words = build(table, levels, tree, level, count, spare, wanted)
    # Only an order needs the disorder of a candidate that fails.
    enough = goal.allowed - row(levels.settled, level)[0]
    limit = enough if sieved or room == 1 else NO_LIMIT
    candidates, left, length = row(tree.candidates, 0), row(tree.left, 0), row(levels.lengths, level)[0]
    gathered, varying, finishers = -1, 0, 0
    for index in range(count):
        left[index] = enough if finished else enough + 1
        if finished or together(tree, sieve_words, index, index) > spare:
            continue
        field = row(table.fields, candidates[index])
        if field[WORD] != gathered:
            gathered, varying = field[WORD], gather(table, levels, level, field[WORD])
        if not varying >> field[SHIFT] & field[MASK]:
            left[index] = NO_LIMIT
            continue
        codes = row(levels.buffers, KEYS), field[SHIFT], field[MASK]
        left[index] = weigh(table, levels, level, 0, length, codes, limit)
        if goal.minimal and room > 1:
            _remember(tree, _with(tree, TRIED, forced, candidates[index]), left[index] <= enough)

    for index in range(count):
        if left[index] <= enough:
            _report(table, goal, levels, tree, level, candidates[index])
            left[index], finishers = NO_LIMIT, finishers + 1
    if room < 2 or finished:
        return
    for w in range(words):
        row(tree.sets, FREE)[w] = NONE
    for index in range(count):
        if left[index] != NO_LIMIT:
            row(tree.sets, FREE)[candidates[index] >> 6] |= bit(candidates[index])
    bottom = row(levels.counters, PENDING)[0]
    if sieved:
        _pair_candidates(levels, tree, count, sieve_words, spare)
    else:
        _branch(table, goal, levels, tree, level, count, room, finishers == 0)
    _reverse(levels, tree, bottom)


@compiled
def _list_candidates(goal: Goal, tree: Tree) -> tuple[int, int]:
    """Those that the quotas can pay for, and how many may still be added; below 0 if no set can meet the filters."""
    forced, free, candidates = row(tree.sets, FORCED), row(tree.sets, FREE), row(tree.candidates, 0)
    count, room = 0, goal.max_size
    for w in range(tree.sets.shape[1]):
        room -= popcount(forced[w])
        left = free[w] & ~forced[w]
        while left:
            candidates[count] = 64 * w + lowest(left)
            count, left = count + 1, left & left - ONE
    for quota in range(len(goal.capacities)):
        weights, slack = row(goal.weights, quota), row(goal.capacities, quota)[0]
        for w in range(tree.sets.shape[1]):
            left = forced[w]
            while left:
                slack, left = slack - weights[64 * w + lowest(left)], left & left - ONE
        row(tree.slack, quota)[0] = slack
        kept, cheapest, reachable = 0, NO_LIMIT, slack
        for index in range(count):
            weight = weights[candidates[index]]
            if weight <= max(slack, 0):
                candidates[kept] = candidates[index]
                kept, cheapest, reachable = kept + 1, min(cheapest, weight), reachable - min(weight, 0)
        count = kept
        if reachable < 0:
            return 0, -1
        if cheapest > 0:
            room = min(room, slack // cheapest)
    return count, room


@compiled
def _descend(table: PackedRows, levels: Levels, tree: Tree, merging: bool) -> int:
    """Make the top level the cube's partition, from the deepest level that it can be made from. Returns the top."""
    forced, free, words = row(tree.sets, FORCED), row(tree.sets, FREE), tree.sets.shape[1]
    level = row(levels.counters, TOP)[0]
    while level:
        outside = NONE
        for w in range(words):
            outside |= row(levels.chosen, level)[w] & ~forced[w] | (forced[w] | free[w]) & ~row(levels.scopes, level)[w]
        if not outside:
            break
        level -= 1
    for word in range(words):
        missing = forced[word] & ~row(levels.chosen, level)[word]
        while missing:
            attribute, missing = 64 * word + lowest(missing), missing & missing - ONE
            parts = split(table, levels, level, attribute)
            if level + 2 == len(levels.lengths):
                move_up(levels, level)
            else:
                level += 1
                for w in range(words):
                    row(levels.chosen, level)[w] = row(levels.chosen, level - 1)[w]
                    row(levels.scopes, level)[w] = row(levels.scopes, level - 1)[w]
            row(levels.chosen, level)[word] |= bit(attribute)
            if merging and row(levels.lengths, level)[0] > MERGED_GROUP * parts:
                for w in range(words):
                    row(levels.scopes, level)[w] = forced[w] | free[w]
                merge(table, levels, level)
    row(levels.counters, TOP)[0] = level
    return level


@compiled
def _branch(
    table: PackedRows, goal: Goal, levels: Levels, tree: Tree, level: int, count: int, room: int, intact: bool
) -> None:
    """Push the children that may hold a sufficient set. A node that is `intact` still has all that it was given."""
    forced, free, tried = row(tree.sets, FORCED), row(tree.sets, FREE), row(tree.sets, TRIED)
    candidates, left = row(tree.candidates, 0), row(tree.left, 0)
    ordered = min(count, CHILDREN + 1)
    for place in range(ordered):
        best = place
        for index in range(place + 1, count):
            if left[index] < left[best] or (left[index] == left[best] and candidates[index] < candidates[best]):
                best = index
        left[place], left[best] = left[best], left[place]
        candidates[place], candidates[best] = candidates[best], candidates[place]
    spend(levels, ordered * count)
    before, diminishing = 0, room < count and (table.disorder == PAIRS or table.disorder == MIXED_PAIRS)
    if diminishing:
        before = weigh(
            table, levels, level, 0, row(levels.lengths, level)[0], (row(levels.buffers, KEYS), 0, 0), NO_LIMIT
        )

    for child in range(ordered):
        if left[child] == NO_LIMIT or child + 1 == count or (child + 1 < ordered and left[child + 1] == NO_LIMIT):
            return
        if diminishing:
            least = before + row(levels.settled, level)[0]
            for index in range(child, child + room):
                least -= max(0, before - left[min(index, ordered - 1)])
            if least > goal.allowed:
                return
        for w in range(tree.sets.shape[1]):
            tried[w] = forced[w] | free[w]
        if (child or not intact) and not _suffices(table, goal, levels, tree, level, tried):
            return
        _push(levels, tree, candidates[child] if child < CHILDREN else NO_ATTRIBUTE)


@compiled
def _pair_candidates(levels: Levels, tree: Tree, count: int, sieve_words: int, spare: int) -> None:
    """With room for two, push each candidate with only those partners that pass the sieve."""
    candidates, left, words = row(tree.candidates, 0), row(tree.left, 0), tree.sets.shape[1]
    for first in range(min(count - 1, CHILDREN)):
        if left[first] == NO_LIMIT:
            continue
        cube, partners = _push(levels, tree, candidates[first]), 0
        for w in range(words):
            cube[words + w] = NONE
        for second in range(first + 1, count):
            if together(tree, sieve_words, first, second) <= spare and left[second] != NO_LIMIT:
                cube[words + (candidates[second] >> 6)] |= bit(candidates[second])
                partners += 1
        row(levels.counters, PENDING)[0] -= partners == 0
        spend(levels, (count - first) * (3 + sieve_words // 2))
    if count - 1 > CHILDREN:
        _push(levels, tree, NO_ATTRIBUTE)


@compiled
def _push(levels: Levels, tree: Tree, attribute: int) -> Pointer:
    """The child that takes a free attribute, which is then free no more, or with none the cube of all later ones."""
    cube, words = row(tree.pending, row(levels.counters, PENDING)[0]), tree.sets.shape[1]
    row(levels.counters, PENDING)[0] += 1
    if attribute != NO_ATTRIBUTE:
        row(tree.sets, FREE)[attribute >> 6] ^= bit(attribute)
    for w in range(2 * words):
        cube[w] = row(tree.sets, FORCED)[w]
    if attribute != NO_ATTRIBUTE:
        cube[attribute >> 6] |= bit(attribute)
    return cube


@compiled
def _reverse(levels: Levels, tree: Tree, bottom: int) -> None:
    """Bring the first child to the top of the stack."""
    top = row(levels.counters, PENDING)[0] - 1
    for index in range((top + 1 - bottom) // 2):
        lower, upper = row(tree.pending, bottom + index), row(tree.pending, top - index)
        for w in range(2 * tree.sets.shape[1]):
            lower[w], upper[w] = upper[w], lower[w]


@compiled
def _report(table: PackedRows, goal: Goal, levels: Levels, tree: Tree, level: int, attribute: int) -> None:
    """Count, and list if asked, the forced attributes with one more, if they meet the quotas and are minimal."""
    for quota in range(len(goal.capacities)):
        weight = 0 if attribute == NO_ATTRIBUTE else row(goal.weights, quota)[attribute]
        if weight > row(tree.slack, quota)[0]:
            return
    found, words = _with(tree, FOUND, row(tree.sets, FORCED), attribute), tree.sets.shape[1]
    # The latest attributes are the weakest and have the shortest partitions, so they are tried first.
    for before in range(level - 1 if goal.minimal else -1, -1, -1):
        for w in range(words):
            added = row(levels.chosen, before + 1)[w] & ~row(levels.chosen, before)[w] & ~row(goal.core, 0)[w]
            while added:
                without = _with(tree, TRIED, found, 64 * w + lowest(added))
                if _suffices(table, goal, levels, tree, before, without):
                    return
                added &= added - ONE
    size = 0
    for w in range(words):
        size += popcount(found[w])
    row(tree.by_size, size)[0] += 1
    if len(tree.listed):
        for w in range(words):
            row(tree.listed, row(levels.counters, LISTED)[0])[w] = found[w]
        row(levels.counters, LISTED)[0] += 1


@compiled
def _with(tree: Tree, place: int, attributes: Pointer, changed: int) -> Pointer:
    """A copy of a set, with one attribute put in or taken out."""
    copy = row(tree.sets, place)
    for w in range(tree.sets.shape[1]):
        copy[w] = attributes[w]
    if changed != NO_ATTRIBUTE:
        copy[changed >> 6] ^= bit(changed)
    return copy


@compiled
def _suffices(table: PackedRows, goal: Goal, levels: Levels, tree: Tree, level: int, attributes: Pointer) -> bool:
    """Tested from a level that is split by some of the attributes and has all of them in its scope."""
    known, words = _memory_of(tree, attributes), tree.sets.shape[1]
    different = NONE
    for w in range(words):
        different |= known[w] ^ attributes[w]
    spend(levels, 30 + 2 * words)
    if known[words] and not different:
        return bool(known[words] == SUFFICES)
    verdict = stays_within(table, levels, level, attributes, goal.allowed)
    _remember(tree, attributes, verdict)
    return verdict


@compiled
def _remember(tree: Tree, attributes: Pointer, verdict: bool) -> None:
    known, words = _memory_of(tree, attributes), tree.sets.shape[1]
    for w in range(words):
        known[w] = attributes[w]
    known[words] = SUFFICES if verdict else FAILS


@compiled
def _memory_of(tree: Tree, attributes: Pointer) -> Pointer:
    """The one place where a set can be remembered. A later set takes it over."""
    mixed = NONE
    for w in range(tree.sets.shape[1]):
        mixed = (mixed ^ mixed >> Word(32) ^ attributes[w]) * MIXER
    return row(tree.memory, np.int64((mixed >> Word(32)) * Word(len(tree.memory)) >> Word(32)))
