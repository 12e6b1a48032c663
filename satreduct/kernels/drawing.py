"""Draws minimal rules at random, where all of them would be too many.

A rule starts from a row. Of a few of its conditions, picked at random, it takes the one that raises the confidence
most surely, and so on until the confidence is reached. Then it is cut down to a minimal rule. Strong rules are drawn
most often, yet every row is explained if it can be.
"""

import numpy as np

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.lanes import NONE, Word, compiled, row, store
from satreduct.kernels.rowsets import code_of, count_among, end_of, meeting, sift
from satreduct.kernels.rule_arguments import Comparisons, Goal, Records, Slices, Trial
from satreduct.kernels.trials import allowance, record, sufficient_part

# Knuth's linear congruential generator. Only its high bits are used.
MULTIPLIER, INCREMENT = Word(6364136223846793005), Word(1442695040888963407)


@compiled
def draw(
    slices: Slices, goal: Goal, bases: Int64s, seeds: Family, tries: int, room: Comparisons, trial: Trial, out: Records
) -> int:
    """Draw a rule from each of these rows, with a seed for each. Returns how many were written."""
    chosen, found = row(room.members, 0), 0
    for index in range(len(bases)):
        size = _grow(slices, goal, row(bases, index)[0], row(seeds, index)[0], tries, room, trial)
        part = size
        while part:
            size, part = part, sufficient_part(goal, room.meeting, chosen, part, trial)[0]
            for place in range(part):
                picked = row(trial.picks, place)[0]
                chosen[place], chosen[picked] = chosen[picked], chosen[place]
        if 0 < size <= goal.max_size:
            rows = row(trial.suffixes, 0)
            counts = count_among(trial.lists, 0, rows), count_among(trial.lists, end_of(trial.lists, 0), rows)
            record(goal, row(room.numbers, 0), chosen, size, counts, row(out, found))
            found += 1
    return found


@compiled
def _grow(slices: Slices, goal: Goal, base: int, random: Word, tries: int, room: Comparisons, trial: Trial) -> int:
    """Move attributes to the front of the members until they reach the confidence. Returns how many, or 0."""
    lists, members = trial.lists, row(room.members, 0)
    supporters, size, usable = 0, 0, len(room.members)
    support, exceptions = goal.last - goal.first, slices.rows - goal.last + goal.first
    while exceptions > allowance(goal, support):
        against = end_of(lists, supporters)
        best, best_gain, best_counts, tried, gaining = -1, -np.inf, (0, 0), size, 0
        while tried < usable and gaining < tries:
            random = random * MULTIPLIER + INCREMENT
            picked = tried + np.int64((random >> Word(32)) * Word(usable - tried) >> Word(32))
            members[tried], members[picked] = members[picked], members[tried]
            _compare(slices, members[tried], base, room)
            passing = row(room.meeting, members[tried])
            counts = count_among(lists, supporters, passing), count_among(lists, against, passing)
            if counts[0] < goal.min_support or counts[1] == exceptions:
                usable -= 1
                members[tried], members[usable] = members[usable], members[tried]
                continue
            matched = counts[0] + counts[1]
            gain = (counts[0] / matched - support / (support + exceptions)) * np.sqrt(counts[0])
            if gain > best_gain:
                best, best_gain, best_counts = tried, gain, counts
            tried, gaining = tried + 1, gaining + (gain > 0)
        if best < 0:
            return 0
        members[size], members[best] = members[best], members[size]
        passing, top = row(room.meeting, members[size]), end_of(lists, against)
        sift(lists, against, passing, NONE, sift(lists, supporters, passing, NONE, top))
        supporters, size, (support, exceptions) = top, size + 1, best_counts
    return size


@compiled
def _compare(slices: Slices, attribute: int, base: int, room: Comparisons) -> None:
    code = code_of(slices, attribute, base)
    number = row(slices.offsets, attribute)[0] + code
    if row(room.numbers, attribute)[0] != number:
        row(room.numbers, attribute)[0] = number
        for at in range(0, room.meeting.shape[1], LANES):
            store(row(room.meeting, attribute), at, meeting(slices, attribute, code, at))
