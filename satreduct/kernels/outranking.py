"""Drops the dominance rules for which another has conditions no stronger and a conclusion no weaker.

No condition of a row's reduct can go, so such a rule has the same attributes. Either the conditions as they are give a
stronger conclusion, or they can be weakened to the values of another row, a rival. A row against the conclusion that
meets one rival's conditions rules out every rival whose conditions it meets, so few rivals have to be tried.
"""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import ALL, compiled, load, row, spread, store
from satreduct.kernels.rowsets import Vector, code_of, first_row, having, meeting, reaching, span, words_around
from satreduct.kernels.rule_arguments import CONDITIONS, SIZE, SUPPORT, Comparisons, Goal, Records, Slices


@compiled
def strike(slices: Slices, goal: Goal, stronger: int, room: Comparisons, rules: Records) -> int:
    """Set their support to 0. The rows before `stronger` have a stronger conclusion."""
    members, codes, offsets = row(room.members, 0), row(room.numbers, 0), row(slices.offsets, 0)
    for index in range(len(rules)):
        rule, attribute = row(rules, index), 0
        size = rule[SIZE]
        for place in range(size):
            while offsets[attribute + 1] <= rule[CONDITIONS + place]:
                attribute += 1
            members[place], codes[place] = attribute, rule[CONDITIONS + place] - offsets[attribute]
        if _first_meeting(slices, room, size, stronger, goal.last) < 0 or _weakens(slices, goal, room, size):
            rule[SUPPORT] = 0
    return 0


@compiled
def _weakens(slices: Slices, goal: Goal, room: Comparisons, size: int) -> bool:
    rivals, end = row(room.spare, 1), words_around(0, goal.last)[1]
    for w in range(end):
        rivals[w] = span(0, goal.last, w)
    for at in range(0, end, LANES):
        same = spread(ALL)
        for place in range(size):
            same = same & having(slices, row(room.members, place)[0], row(room.numbers, place)[0], at)
        store(rivals, at, load(rivals, at) & (same ^ ALL) & _no_stronger(slices, room, size, at))
    while True:
        rival = first_row(rivals, 0, end)
        if rival < 0:
            return False
        _take_codes(slices, room, size, rival)
        against = _first_meeting(slices, room, size, goal.last, slices.rows)
        if against < 0:
            return True
        _take_codes(slices, room, size, against)
        for at in range(0, end, LANES):
            store(rivals, at, load(rivals, at) & (_no_stronger(slices, room, size, at) ^ ALL))


@compiled
def _take_codes(slices: Slices, room: Comparisons, size: int, table_row: int) -> None:
    for place in range(size):
        row(room.numbers, place)[0] = code_of(slices, row(room.members, place)[0], table_row)


@compiled
def _first_meeting(slices: Slices, room: Comparisons, size: int, first: int, last: int) -> int:
    """The first row from `first` up to `last` that meets the conditions, or -1."""
    words, (start, end) = row(room.spare, 0), words_around(first, last)
    for at in range(start, end, LANES):
        for w in range(at, at + LANES):
            words[w] = span(first, last, w)
        rows = load(words, at)
        for place in range(size):
            rows = rows & meeting(slices, row(room.members, place)[0], row(room.numbers, place)[0], at)
        store(words, at, rows)
        found = first_row(words, at, at + LANES)
        if found >= 0:
            return found
    return -1


@compiled
def _no_stronger(slices: Slices, room: Comparisons, size: int, at: int) -> Vector:
    """The rows whose own conditions a row with these codes meets."""
    rows = spread(ALL)
    for place in range(size):
        attribute, code = row(room.members, place)[0], row(room.numbers, place)[0]
        if code and row(slices.ordered, attribute)[0]:
            rows = rows & ((reaching(slices, attribute, code + 1, at) | load(row(slices.missing, attribute), at)) ^ ALL)
        elif code or not slices.wild:
            rows = rows & having(slices, attribute, code, at)
    return rows
