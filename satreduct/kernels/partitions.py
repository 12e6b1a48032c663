"""The search for the minimal sets that leave little enough disorder, over partitions of the rows.

A node is a cube: it has forced some attributes, which do not suffice, and may add its candidates.

- Each candidate is weighed on the node's partition. One that splits no group is dropped. One that suffices is reported
  if the set is minimal, and is then dropped too, since no minimal set holds that one and more.
- The others are sorted, least disorder first. Each child takes one and may add only those after it. Late children so
  have few and weak candidates, and the list ends at the first that cannot suffice with all of them.
- A set is minimal if it fails without each attribute. That is tested from the partition made before the attribute was
  added. The weakest child goes first, so a set's subsets come before it, and `kernels.verdicts` mostly knows them.
  Under a tight size bound the strongest goes first, since only the strong ones hold anything.
- Pairs told apart have diminishing returns, so under a size bound the best gains must add up to what is missing.
  For the other kinds of disorder, `kernels.sieve` serves the last two levels.

What a node reports, and the order of its children, depend on its cube alone. The partitions and the verdicts are only
a cache, which outlives the call: stopping hands back the stack of cubes, and going on with them costs next to nothing.
"""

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
    Levels,
    PackedRows,
    Path,
    Threshold,
)
from satreduct.kernels.lanes import NONE, ONE, Pointer, bit, compiled, lowest, popcount, row
from satreduct.kernels.levels import (
    NO_ATTRIBUTE,
    called,
    gather,
    merge,
    move_up,
    spend,
    split,
    weigh,
)
from satreduct.kernels.sieve import build, together
from satreduct.kernels.verdicts import keep_failure, keep_success, remember, suffices

NO_LIMIT = 1 << 62
UNKNOWN, REFUTED, DROPPED = NO_LIMIT - 2, NO_LIMIT - 1, NO_LIMIT  # in place of the disorder that a candidate leaves
MERGED_GROUP = 4  # entries a group, on average, from which merging repays its pass


@compiled
def explore(table: PackedRows, goal: Threshold, cubes: Family, budget: int, levels: Levels, tree: Path) -> int:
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
def _visit(table: PackedRows, goal: Threshold, levels: Levels, tree: Path, given: bool) -> None:
    """Only a cube that is `given` by the caller can have forced attributes that suffice."""
    forced, free, words = row(tree.sets, FORCED), row(tree.sets, FREE), tree.sets.shape[1]
    candidates, left = row(tree.candidates, 0), row(tree.left, 0)
    spend(levels, 100 + 10 * words)
    count, room = _list_candidates(goal, tree)
    if room < 0:
        return
    sieved = table.pair_disorder > 0 and room <= 2
    unsplit = _descend(table, levels, tree, room > 2 and not goal.testing, sieved and not given)
    if given:
        for w in range(words):
            row(tree.sets, TRIED)[w] = forced[w] | (free[w] if goal.testing else NONE)
        if suffices(table, goal, levels, tree, row(levels.counters, TOP)[0], row(tree.sets, TRIED)):
            _report(table, goal, levels, tree, NO_ATTRIBUTE)
            return
    if room == 0 or goal.testing:
        return

    spare = goal.allowed // max(table.pair_disorder, 1)  # the sieve's pairs that a sufficient set may leave together
    sieve_words = build(table, levels, tree, unsplit, count, spare, room) if sieved else 0
    open_questions = 0
    for index in range(count):
        left[index] = REFUTED if together(tree, sieve_words, index, index) > spare else UNKNOWN
        open_questions += left[index] == UNKNOWN
    finishers = 0
    if open_questions:
        _descend(table, levels, tree, False, False)
        finishers = _weigh_candidates(table, goal, levels, tree, count, room, sieved)
    if room == 1:
        return

    for w in range(words):
        free[w] = NONE
    for index in range(count):
        if left[index] != DROPPED:
            free[candidates[index] >> 6] |= bit(candidates[index])
    bottom = row(levels.counters, PENDING)[0]
    if sieved:
        _pair_candidates(levels, tree, count, sieve_words, spare)
        if row(levels.counters, PENDING)[0] > bottom:
            _descend(table, levels, tree, False, False)
    else:
        _branch(table, goal, levels, tree, count, room, finishers == 0)
    if sieved or not goal.minimal or 2 * room < count:
        _reverse(levels, tree, bottom)


@compiled
def _weigh_candidates(
    table: PackedRows, goal: Threshold, levels: Levels, tree: Path, count: int, room: int, sieved: bool
) -> int:
    """Report and drop those that suffice, and return how many. Only sorting needs the disorder of one that fails."""
    candidates, left, level = row(tree.candidates, 0), row(tree.left, 0), row(levels.counters, TOP)[0]
    enough = goal.allowed - row(levels.settled, level)[0]
    limit = enough if sieved or room == 1 else NO_LIMIT
    gathered, varying, finishers = -1, 0, 0
    for index in range(count):
        if left[index] == REFUTED:
            continue
        field = row(table.fields, candidates[index])
        if field[WORD] != gathered:
            gathered, varying = field[WORD], gather(table, levels, level, field[WORD])
        if not varying >> field[SHIFT] & field[MASK]:
            left[index] = DROPPED
            continue
        codes = row(levels.buffers, KEYS), field[SHIFT], field[MASK]
        left[index] = weigh(table, levels, level, 0, row(levels.lengths, level)[0], codes, limit)
        if goal.minimal and room > 1:
            remember(tree, _with(tree, TRIED, row(tree.sets, FORCED), candidates[index]), left[index] <= enough)
    for index in range(count):
        if left[index] <= enough:
            _report(table, goal, levels, tree, candidates[index])
            left[index], finishers = DROPPED, finishers + 1
    return finishers


@compiled
def _list_candidates(goal: Threshold, tree: Path) -> tuple[int, int]:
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


@called
def _descend(table: PackedRows, levels: Levels, tree: Path, merging: bool, lazy: bool) -> int:
    """Make the top level the cube's partition, from the deepest level that it can be made from.

    If `lazy`, it leaves out the last split, which the sieve may make needless, and returns that attribute.
    """
    forced, free, words = row(tree.sets, FORCED), row(tree.sets, FREE), tree.sets.shape[1]
    level = row(levels.counters, TOP)[0]
    while level:
        outside = NONE
        for w in range(words):
            outside |= row(levels.chosen, level)[w] & ~forced[w] | (forced[w] | free[w]) & ~row(levels.scopes, level)[w]
        if not outside:
            break
        level -= 1
    splits = 0
    for w in range(words):
        splits += popcount(forced[w] & ~row(levels.chosen, level)[w])
    unsplit = NO_ATTRIBUTE
    for word in range(words):
        missing = forced[word] & ~row(levels.chosen, level)[word]
        while missing:
            attribute, missing = 64 * word + lowest(missing), missing & missing - ONE
            splits -= 1
            if lazy and not splits:
                unsplit = attribute
                break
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
    return unsplit


@compiled
def _branch(
    table: PackedRows, goal: Threshold, levels: Levels, tree: Path, count: int, room: int, intact: bool
) -> None:
    """Push the children that may hold a sufficient set. A node that is `intact` still has all that it was given."""
    forced, free, tried = row(tree.sets, FORCED), row(tree.sets, FREE), row(tree.sets, TRIED)
    candidates, level = row(tree.candidates, 0), row(levels.counters, TOP)[0]
    ordered = _sort_candidates(levels, tree, count)
    most = min(ordered - 1, CHILDREN + 1)  # the last alone is known to fail
    if room < ordered and table.pair_disorder == 0:
        most = _within_gains(table, goal, levels, tree, ordered, most, room)
    least = min(int(intact), most)
    while least < most:
        child = (least + most) // 2
        for w in range(tree.sets.shape[1]):
            tried[w] = forced[w] | free[w]
        for index in range(child):
            tried[candidates[index] >> 6] ^= bit(candidates[index])
        if suffices(table, goal, levels, tree, level, tried):
            least = child + 1
        else:
            keep_failure(levels, tree, tried)
            most = child
    for child in range(least):
        _push(levels, tree, candidates[child] if child < CHILDREN else NO_ATTRIBUTE)


@compiled
def _sort_candidates(levels: Levels, tree: Path, count: int) -> int:
    """Bring the best to the front, by disorder and then by attribute, as far as children go. Returns how many."""
    candidates, left = row(tree.candidates, 0), row(tree.left, 0)
    for place in range(min(count, CHILDREN + 2)):
        best = place
        for index in range(place + 1, count):
            if left[index] < left[best] or (left[index] == left[best] and candidates[index] < candidates[best]):
                best = index
        spend(levels, 2 * (count - place))
        if left[best] == DROPPED:
            return place
        left[place], left[best] = left[best], left[place]
        candidates[place], candidates[best] = candidates[best], candidates[place]
    return min(count, CHILDREN + 2)


@compiled
def _within_gains(
    table: PackedRows, goal: Threshold, levels: Levels, tree: Path, ordered: int, most: int, room: int
) -> int:
    """How many children could tell enough pairs apart, if no two of their best candidates told the same pair apart."""
    left, level = row(tree.left, 0), row(levels.counters, TOP)[0]
    now = weigh(table, levels, level, 0, row(levels.lengths, level)[0], (row(levels.buffers, KEYS), 0, 0), NO_LIMIT)
    for child in range(most):
        least = now + row(levels.settled, level)[0]
        for index in range(child, child + room):
            least -= now - left[min(index, ordered - 1)]
        if least > goal.allowed:
            return child
    return most


@compiled
def _pair_candidates(levels: Levels, tree: Path, count: int, sieve_words: int, spare: int) -> None:
    """With room for two, push each candidate with only those partners that pass the sieve."""
    candidates, left, words = row(tree.candidates, 0), row(tree.left, 0), tree.sets.shape[1]
    for first in range(min(count - 1, CHILDREN)):
        if left[first] == DROPPED:
            continue
        cube, partners = _push(levels, tree, candidates[first]), 0
        for w in range(words):
            cube[words + w] = NONE
        for second in range(first + 1, count):
            if together(tree, sieve_words, first, second) <= spare and left[second] != DROPPED:
                cube[words + (candidates[second] >> 6)] |= bit(candidates[second])
                partners += 1
        row(levels.counters, PENDING)[0] -= partners == 0
        spend(levels, (count - first) * (3 + sieve_words // 2))
    if count - 1 > CHILDREN:
        _push(levels, tree, NO_ATTRIBUTE)


@compiled
def _push(levels: Levels, tree: Path, attribute: int) -> Pointer:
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
def _reverse(levels: Levels, tree: Path, bottom: int) -> None:
    """Bring the strongest child to the top of the stack."""
    top = row(levels.counters, PENDING)[0] - 1
    for index in range((top + 1 - bottom) // 2):
        lower, upper = row(tree.pending, bottom + index), row(tree.pending, top - index)
        for w in range(2 * tree.sets.shape[1]):
            lower[w], upper[w] = upper[w], lower[w]


@called
def _report(table: PackedRows, goal: Threshold, levels: Levels, tree: Path, attribute: int) -> None:
    """Count, and list if asked, the forced attributes with one more, if they meet the quotas and are minimal."""
    for quota in range(len(goal.capacities)):
        weight = 0 if attribute == NO_ATTRIBUTE else row(goal.weights, quota)[attribute]
        if weight > row(tree.slack, quota)[0]:
            return
    found, words = _with(tree, FOUND, row(tree.sets, FORCED), attribute), tree.sets.shape[1]
    # The latest attributes are the weakest and have the shortest partitions, so they are tried first.
    for before in range(row(levels.counters, TOP)[0] - 1 if goal.minimal else -1, -1, -1):
        for w in range(words):
            added = row(levels.chosen, before + 1)[w] & ~row(levels.chosen, before)[w] & ~row(goal.core, 0)[w]
            while added:
                without = _with(tree, TRIED, found, 64 * w + lowest(added))
                if suffices(table, goal, levels, tree, before, without):
                    return
                added &= added - ONE
    if goal.minimal:
        keep_success(levels, tree, found)
    size = 0
    for w in range(words):
        size += popcount(found[w])
    row(tree.by_size, size)[0] += 1
    if len(tree.listed):
        for w in range(words):
            row(tree.listed, row(levels.counters, LISTED)[0])[w] = found[w]
        row(levels.counters, LISTED)[0] += 1


@compiled
def _with(tree: Path, place: int, attributes: Pointer, changed: int) -> Pointer:
    """A copy of a set, with one attribute put in or taken out."""
    copy = row(tree.sets, place)
    for w in range(tree.sets.shape[1]):
        copy[w] = attributes[w]
    if changed != NO_ATTRIBUTE:
        copy[changed >> 6] ^= bit(changed)
    return copy
