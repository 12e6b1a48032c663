"""Whether some of a rule's conditions reach the confidence without the others.

Below confidence 1 that is not monotone: a part can reach it although every part between it and the rule fails. So all
parts are tried, by adding conditions in order. Adding never wins support, and the rows against the rule that meet all
the conditions still to come will stay. Where those are too many, the branch ends.
"""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES
from satreduct.kernels.lanes import ALL, NONE, Pointer, compiled, load, row, store
from satreduct.kernels.rowsets import count_among, end_of, more_among, sift
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, MATCHED, SIZE, SUPPORT, Goal, Trial

TRIAL_WORK = 20  # a part's fixed cost, in words


@compiled
def allowance(goal: Goal, support: int) -> int:
    """How many rows may be against a rule with this support."""
    return support * goal.exceptions // goal.supporters if goal.exceptions else 0


@compiled
def sufficient_part(goal: Goal, meeting: Family, chosen: Pointer, size: int, trial: Trial) -> tuple[int, int]:
    """The size of a proper part that reaches the confidence, or 0, and the work. `trial.picks` gives its places."""
    lists, starts, picks, allowances = trial.lists, row(trial.starts, 0), row(trial.picks, 0), row(trial.allowances, 0)
    for at in range(0, meeting.shape[1], LANES):
        store(row(trial.suffixes, size), at, ALL)
        for place in range(size - 1, -1, -1):
            rows = load(row(trial.suffixes, place + 1), at) & load(row(meeting, chosen[place]), at)
            store(row(trial.suffixes, place), at, rows)
    level, work = 0, size * meeting.shape[1]
    starts[0], picks[0], allowances[0] = 0, -1, allowance(goal, goal.last - goal.first)
    while level >= 0:
        place, against = picks[level] + 1, end_of(lists, starts[level])
        exhausted = place == size or level + 1 == size
        if exhausted or more_among(lists, against, row(trial.suffixes, place), NONE, allowances[level]):
            level -= 1
            continue
        picks[level], passing, top = place, row(meeting, chosen[place]), end_of(lists, against)
        allowed = allowance(goal, count_among(lists, starts[level], passing))
        if not more_among(lists, against, passing, NONE, allowed):
            return level + 1, work
        sift(lists, against, passing, NONE, sift(lists, starts[level], passing, NONE, top))
        work += TRIAL_WORK + 2 * (top - starts[level])
        level += 1
        starts[level], picks[level], allowances[level] = top, place, allowed
    return 0, work


@compiled
def record(goal: Goal, numbers: Pointer, chosen: Pointer, size: int, counts: tuple[int, int], rule: Pointer) -> None:
    """Write a rule, given how many rows support it and how many are against it."""
    rule[CONCLUSION], rule[SUPPORT], rule[MATCHED], rule[SIZE] = goal.conclusion, counts[0], counts[0] + counts[1], size
    for placed in range(size):
        number, at = numbers[chosen[placed]], CONDITIONS + placed
        while at > CONDITIONS and rule[at - 1] > number:
            rule[at] = rule[at - 1]
            at -= 1
        rule[at] = number
