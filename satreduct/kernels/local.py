"""A row's clauses, and the support of the rules that their hitting sets make.

The minimal clauses of a row are the complements of the largest sets of its conditions that some row against it meets.
To find one, start from the rows against it and apply each condition that leaves any. The conditions passed over are the
clause. Every row that fails all of them is then accounted for, and the rest give the next clause. No pair of rows is
visited and nothing has to be absorbed.

A rule is reported by the first row that holds its values. So if an earlier row with the same conclusion differs on one
attribute alone, every rule that this row reports holds that attribute. Often the attributes so forced already make
one of them needless, and the row is passed over.
"""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.lanes import ALL, NONE, ONE, Pointer, bit, compiled, load, lowest, popcount, row, spread, store
from satreduct.kernels.rowsets import code_of, having, meeting, occupied, span, words_around
from satreduct.kernels.rule_arguments import (
    CLAUSES_POSED,
    CONCLUSION,
    CONDITIONS,
    MATCHED,
    MID_ROW,
    NEXT_ROW,
    ROWS_POSED,
    SIZE,
    SUPPORT,
    Comparisons,
    Goal,
    Posed,
    Records,
    Slices,
)


@compiled
def pose(slices: Slices, goal: Goal, last: int, budget: int, room: Comparisons, posed: Posed) -> int:
    """Go on through the rows up to `last`, until the budget is spent or `posed` is full. Returns the work."""
    state, work = row(posed.state, 0), 0
    start, end = words_around(0 if goal.first else goal.last, slices.rows if goal.last < slices.rows else goal.first)
    while work < budget:
        if state[MID_ROW]:
            state[MID_ROW] = _add_clause(room, start, end, posed)
            work += len(room.same) * (end - start + LANES) // 2
        elif state[NEXT_ROW] == last or state[ROWS_POSED] == len(posed.rows) or state[CLAUSES_POSED] >= posed.enough:
            break
        else:
            row(posed.rows, state[ROWS_POSED])[0] = state[NEXT_ROW]
            forced = row(posed.forced, state[ROWS_POSED])
            for w in range(posed.forced.shape[1]):
                forced[w] = NONE
            state[MID_ROW] = _begin(slices, goal, state[NEXT_ROW], start, end, room, forced)
            state[NEXT_ROW] += 1
            work += len(slices.planes) * slices.planes.shape[1] // 2
    return work


@compiled
def _begin(slices: Slices, goal: Goal, base: int, start: int, end: int, room: Comparisons, forced: Pointer) -> bool:
    """Compare a row with the others, and put those against it in the first spare set. Can it report a rule?"""
    attributes, members, rows = len(room.same), row(room.members, 0), row(room.spare, 0)
    earlier_start, earlier_end = words_around(goal.first, base)
    for attribute in range(attributes):
        code, members[attribute] = code_of(slices, attribute, base), attribute
        for at in range(earlier_start, earlier_end, LANES):
            store(row(room.same, attribute), at, having(slices, attribute, code, at))
        for at in range(start, end, LANES):
            store(row(room.meeting, attribute), at, meeting(slices, attribute, code, at))

    for w in range(earlier_start, earlier_end):
        rows[w] = span(goal.first, base, w)
    if _failing_one(room.same, attributes, earlier_start, earlier_end, room):
        return False
    size = 0
    for attribute in range(attributes):
        if _fails_any(room.same, attribute, earlier_start, earlier_end, room):
            forced[attribute >> 6] |= bit(attribute)
            members[size] = attribute
            size += 1

    for w in range(start, end):
        rows[w] = span(0, slices.rows, w) ^ span(goal.first, goal.last, w)
    _failing_one(room.meeting, size, start, end, room)
    needed = size <= goal.max_size
    for index in range(size):
        needed = needed and _fails_any(room.meeting, members[index], start, end, room)
    return needed


@compiled
def _failing_one(passing: Family, size: int, start: int, end: int, room: Comparisons) -> bool:
    """Put in the second spare set the rows of the first that fail at most one member. Does one fail none?"""
    flawless = spread(NONE)
    for at in range(start, end, LANES):
        none = at_most_one = load(row(room.spare, 0), at)
        for index in range(size):
            passed = load(row(passing, row(room.members, index)[0]), at)
            at_most_one = none | (at_most_one & passed)
            none = none & passed
        store(row(room.spare, 1), at, at_most_one)
        flawless = flawless | none
    return occupied(flawless) != NONE


@compiled
def _fails_any(passing: Family, attribute: int, start: int, end: int, room: Comparisons) -> bool:
    """Whether a row of the second spare set fails the attribute."""
    failing = spread(NONE)
    for at in range(start, end, LANES):
        failing = failing | (load(row(room.spare, 1), at) & (load(row(passing, attribute), at) ^ ALL))
    return occupied(failing) != NONE


@compiled
def _add_clause(room: Comparisons, start: int, end: int, posed: Posed) -> bool:
    """Add the row's next clause, or close the row if it has no more. Is it still open?"""
    state, members = row(posed.state, 0), row(room.members, 0)
    against, closest = row(room.spare, 0), row(room.spare, 1)
    while start < end and not occupied(load(against, start)):
        start += LANES
    if start >= end:
        _close(posed)
        return False

    size, low, high, source = 0, start, end, against
    for attribute in range(len(room.meeting)):
        passing, first = row(room.meeting, attribute), low
        while first < high and not occupied(load(source, first) & load(passing, first)):
            first += LANES
        if first == high:
            members[size] = attribute
            size += 1
            continue
        last = first
        for at in range(first, high, LANES):
            rows = load(source, at) & load(passing, at)
            store(closest, at, rows)
            last = at if occupied(rows) else last
        low, high, source = first, last + LANES, closest
    if size == 0:  # a row against it meets all its conditions
        state[CLAUSES_POSED] = row(posed.ends, state[ROWS_POSED])[0]
        return False

    for at in range(start, end, LANES):
        passing_some = spread(NONE)
        for index in range(size):
            passing_some = passing_some | load(row(room.meeting, members[index]), at)
        store(against, at, load(against, at) & passing_some)
    clause = row(posed.clauses, state[CLAUSES_POSED])
    state[CLAUSES_POSED] += 1
    for w in range(posed.clauses.shape[1]):
        clause[w] = NONE
    for index in range(size):
        clause[members[index] >> 6] |= bit(members[index])
    return True


@compiled
def _close(posed: Posed) -> None:
    """Keep the row, unless a forced attribute is in none of its clauses."""
    state = row(posed.state, 0)
    ends, unused = row(posed.ends, state[ROWS_POSED]), NONE
    for w in range(posed.clauses.shape[1]):
        left = row(posed.forced, state[ROWS_POSED])[w]
        for at in range(ends[0], state[CLAUSES_POSED]):
            left &= ~row(posed.clauses, at)[w]
        unused |= left
    if unused:
        state[CLAUSES_POSED] = ends[0]
    else:
        ends[1] = state[CLAUSES_POSED]
        state[ROWS_POSED] += 1


@compiled
def judge(slices: Slices, goal: Goal, reducts: Family, bases: Int64s, room: Comparisons, out: Records) -> int:
    """Write the rules of those reducts that no earlier row reports and enough rows support. Returns how many."""
    members, earlier, supporters = row(room.members, 0), row(room.spare, 0), row(room.spare, 1)
    start, end = words_around(goal.first, goal.last)
    for w in range(start, end):
        supporters[w] = span(goal.first, goal.last, w)
    found, base, earlier_end = 0, -1, 0
    for index in range(len(reducts)):
        if row(bases, index)[0] != base:
            base = row(bases, index)[0]
            earlier_end = words_around(goal.first, base)[1]
            for w in range(start, earlier_end):
                earlier[w] = span(goal.first, base, w)
        size = 0
        for w in range(reducts.shape[1]):
            left = row(reducts, index)[w]
            while left:
                members[size] = 64 * w + lowest(left)
                size += 1
                left &= left - ONE
        for attribute in room.members[:size]:
            if row(room.owners, attribute)[0] != base:
                _compare(slices, attribute, base, start, earlier_end, end, room)
        if _held(room, size, start, earlier_end):
            continue
        support = _support(room, size, start, end)
        if support >= goal.min_support:
            rule = row(out, found)
            rule[CONCLUSION], rule[SUPPORT], rule[MATCHED], rule[SIZE] = goal.conclusion, support, support, size
            for place in range(size):
                rule[CONDITIONS + place] = row(room.numbers, members[place])[0]
            found += 1
    return found


@compiled
def _compare(slices: Slices, attribute: int, base: int, start: int, middle: int, end: int, room: Comparisons) -> None:
    code = code_of(slices, attribute, base)
    row(room.owners, attribute)[0] = base
    row(room.numbers, attribute)[0] = row(slices.offsets, attribute)[0] + code
    for at in range(start, middle, LANES):
        store(row(room.same, attribute), at, having(slices, attribute, code, at))
    for at in range(start, end, LANES):
        store(row(room.meeting, attribute), at, meeting(slices, attribute, code, at))


@compiled
def _held(room: Comparisons, size: int, start: int, end: int) -> bool:
    """Whether an earlier row has the same codes on the members. Neighbours are often alike, so they come first."""
    for at in range(end - LANES, start - LANES, -LANES):
        rows = load(row(room.spare, 0), at)
        for index in range(size):
            rows = rows & load(row(room.same, row(room.members, index)[0]), at)
        if occupied(rows):
            return True
    return False


@compiled
def _support(room: Comparisons, size: int, start: int, end: int) -> int:
    support, words = 0, row(room.spare, 2)
    for at in range(start, end, LANES):
        rows = load(row(room.spare, 1), at)
        for index in range(size):
            rows = rows & load(row(room.meeting, row(room.members, index)[0]), at)
        if occupied(rows):
            store(words, 0, rows)
            for w in range(LANES):
                support += popcount(words[w])
    return support
