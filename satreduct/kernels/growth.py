"""Grows rules a condition at a time, for a least support or a confidence below 1, which clauses cannot express.

A node has chosen some conditions and may add its candidates. It holds lists of rows: the supporters; the rows against
the conclusion that are still let through; the supporters that hold the very values chosen, which a missing cell or a
better value does not; and for each chosen condition the rows against that it alone stops. Every rule is reached once,
whatever its support.

- A candidate that leaves too little support is struck out, and so is one that no supporter holds.
- A condition that alone stops no row against can go at no loss of confidence. So a candidate is struck out if it would
  be such a condition, or make one.
- A candidate that reaches the confidence finishes a rule, and no rule below can hold it. Under confidence 1 the rule
  is minimal only if `kernels.trials` finds no sufficient part.
- Candidates that together let too many rows through cannot finish a rule by themselves. They go last and get no child.
  Each child may add only the candidates after its own.
"""

from satreduct.kernels.lanes import ALL, NONE, compiled, row
from satreduct.kernels.rowsets import count_among, end_of, more_among, sift
from satreduct.kernels.rule_arguments import (
    FOUND,
    LEVEL,
    ROOM,
    STRIPE,
    STRIPES,
    Conditions,
    Goal,
    Growth,
    Records,
    Trial,
)
from satreduct.kernels.trials import allowance, record, sufficient_part

CANDIDATE_WORK = 16  # a candidate's fixed cost, in words


@compiled
def grow(conditions: Conditions, goal: Goal, budget: int, stack: Growth, trial: Trial, out: Records) -> int:
    """Go on until the budget is spent, `out` or the lists are full, or the level is 0. Returns the work.

    Level 0 stands above the root, which is its only child. Of the root's children, one in `STRIPES` is visited.
    """
    state, starts, positions = row(stack.state, 0), row(stack.starts, 0), row(stack.positions, 0)
    level, work = state[LEVEL], 0
    while work < budget and state[FOUND] + stack.counts[level] <= len(out):
        state[ROOM] = starts[level + 1] + 3 * (starts[level + 1] - starts[level] + 1)
        if state[ROOM] > len(stack.lists):
            break
        if level:
            _choose(conditions, stack, level)
        work += _visit(conditions, goal, stack, level + 1, trial, out)
        positions[level] += state[STRIPES] if level == 1 else 1
        level += 1
        positions[level] = state[STRIPE] if level == 1 else 0
        while level and positions[level] >= row(stack.branches, level)[0]:
            level -= 1
        if not level:
            break
    state[LEVEL] = level
    return work


@compiled
def _choose(conditions: Conditions, stack: Growth, level: int) -> None:
    """Make the lists of the level's next child."""
    lists, starts = stack.lists, row(stack.starts, level)
    condition = row(stack.candidates, level)[row(stack.positions, level)[0]]
    row(stack.chosen, level - 1)[0] = condition
    passing, against = row(conditions.meeting, condition), end_of(lists, starts[0])
    holders = end_of(lists, against)
    end = sift(lists, starts[0], passing, NONE, starts[1])
    end = sift(lists, against, passing, NONE, end)
    end = sift(lists, holders, row(conditions.holding, condition), NONE, end)
    end = sift(lists, against, passing, ALL, end)
    private = end_of(lists, holders)
    while private < starts[1]:
        end = sift(lists, private, passing, NONE, end)
        private = end_of(lists, private)
    starts[2] = end


@compiled
def _visit(conditions: Conditions, goal: Goal, stack: Growth, level: int, trial: Trial, out: Records) -> int:
    """Report the rules of `level` conditions that the level finishes, and set its candidates. Returns the work."""
    lists, state, chosen = stack.lists, row(stack.state, 0), row(stack.chosen, 0)
    supporters, top = row(stack.starts, level)[0], row(stack.starts, level)[1]
    against = end_of(lists, supporters)
    holders = end_of(lists, against)
    first, last = row(stack.positions, level - 1)[0] + 1, row(stack.counts, level - 1)[0]
    kept, most_allowed, work = 0, 0, top - supporters + (last - first) * (CANDIDATE_WORK + against - supporters)
    for at in range(first, last):
        condition = row(stack.candidates, level - 1)[at]
        passing = row(conditions.meeting, condition)
        support = count_among(lists, supporters, passing)
        if support < goal.min_support:
            continue
        allowed = allowance(goal, support)
        finishes = not more_among(lists, against, passing, NONE, allowed)
        useful = finishes or (level < goal.max_size and more_among(lists, against, passing, ALL, 0))
        useful = useful and more_among(lists, holders, row(conditions.holding, condition), NONE, 0)
        private = end_of(lists, holders)
        while useful and private < top:
            useful = more_among(lists, private, passing, NONE, 0)
            private = end_of(lists, private)
        work += holders - against
        if useful and not finishes:
            row(stack.candidates, level)[kept] = condition
            kept, most_allowed = kept + 1, max(most_allowed, allowed)
        elif useful and (level > 1 or state[STRIPE] == 0):
            chosen[level - 1] = condition
            part, spent = sufficient_part(goal, conditions.meeting, chosen, level, trial) if goal.exceptions else (0, 0)
            work += spent
            if not part:
                counts = support, count_among(lists, against, passing) if allowed else 0
                record(goal, row(conditions.numbers, 0), chosen, level, counts, row(out, state[FOUND]))
                state[FOUND] += 1
    row(stack.counts, level)[0] = kept
    row(stack.branches, level)[0] = _put_weak_last(conditions, stack, level, most_allowed)
    return work


@compiled
def _put_weak_last(conditions: Conditions, stack: Growth, level: int, allowed: int) -> int:
    """Move candidates to the end while they let too many rows through together. Returns how many stay in front."""
    candidates, front = row(stack.candidates, level), row(stack.counts, level)[0]
    through, top = end_of(stack.lists, row(stack.starts, level)[0]), row(stack.starts, level)[1]
    for at in range(front - 1, -1, -1):
        passing = row(conditions.meeting, candidates[at])
        if more_among(stack.lists, through, passing, NONE, allowed):
            sift(stack.lists, through, passing, NONE, top)
            through, front = top, front - 1
            candidates[at], candidates[front] = candidates[front], candidates[at]
    return front
