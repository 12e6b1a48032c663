"""What `kernels.branching` works out exactly at a node: the attributes that it can fix, its sets, and its bound."""

from satreduct.kernels.lanes import Pointer, compiled, row
from satreduct.kernels.program import (
    BARRED,
    COLUMNS,
    FIXED,
    FREE,
    OPEN,
    PAID,
    PULL,
    REDUCED,
    TAKEN,
    UPPER,
    VALUE,
    WORK,
    WORTH,
    Program,
    Tree,
)
from satreduct.kernels.simplex import line

PASSES = 16  # of simplification; on a long chain each would gain only a link
PRICELESS = 1 << 61  # more than all costs together
ROUNDING = 1e-9  # of the terms' magnitude; more than adding millions of floats can be out by


@compiled
def fix(program: Program, tree: Tree, level: Pointer, attribute: int, state: int) -> None:
    row(tree.states, 0)[attribute] = state
    row(tree.reals, VALUE)[attribute] = state == TAKEN
    row(tree.fixed, 0)[level[FIXED]] = attribute
    level[FIXED] += 1
    if state == TAKEN:
        level[PAID] += row(program.costs, 0)[attribute]


@compiled
def simplify(program: Program, tree: Tree, level: Pointer) -> bool:
    """Returns whether the node may still hold a cheaper set.

    An attribute is barred if it is too dear, or if the cheapest attributes of its open clauses together cost no more.
    """
    worth, pull = row(tree.counts, WORTH), row(tree.reals, PULL)
    for _ in range(PASSES):
        fixed = level[FIXED]
        for attribute in range(len(tree.states)):
            worth[attribute], pull[attribute] = 0, 0.0
        if not _sort_out_clauses(program, tree, level) or level[PAID] >= tree.totals[UPPER]:
            return False
        changed, room = level[FIXED] > fixed, tree.totals[UPPER] - level[PAID]
        for attribute in range(len(tree.states)):
            cost = program.costs[attribute]
            is_needless = not pull[attribute] or (worth[attribute] <= cost and not program.quotas)
            if tree.states[attribute] == FREE and (is_needless or cost >= room):
                fix(program, tree, level, attribute, BARRED)
                changed |= pull[attribute] > 0
        tree.totals[WORK] += 4 * len(tree.states)
        if not changed:
            break
    return True


@compiled
def _sort_out_clauses(program: Program, tree: Tree, level: Pointer) -> bool:
    """Close those that are hit, take an attribute that is alone in one, and add the others to `WORTH` and `PULL`.

    Returns whether each can still be hit.
    """
    states, members, starts = row(tree.states, 0), row(program.members, 0), row(program.starts, 0)
    worth, pull, opened, place = row(tree.counts, WORTH), row(tree.reals, PULL), row(tree.open, 0), 0
    while place < level[OPEN]:
        clause = opened[place]
        begin, end = starts[clause], starts[clause + 1]
        free = seen = cheapest = 0
        for at in range(end - 1, begin - 1, -1):
            state = states[members[at]]
            seen |= state
            free += state == FREE
            cheapest = at if state == FREE else cheapest
        tree.totals[WORK] += 8 + 3 * (end - begin) // 2
        if not seen & TAKEN:
            if not free:
                return False
            if free > 1:
                price, share = program.costs[members[cheapest]], 1 / (free * free)
                for at in range(cheapest, end):
                    worth[members[at]] = min(worth[members[at]] + price, PRICELESS)
                    pull[members[at]] += share
                worth[members[cheapest]] = PRICELESS
                place += 1
                continue
            fix(program, tree, level, members[cheapest], TAKEN)
        level[OPEN] -= 1
        opened[place], opened[level[OPEN]] = opened[level[OPEN]], clause
    return True


@compiled
def round_off(program: Program, tree: Tree, level: Pointer) -> None:
    """Keep the attributes whose values pass a half, if they make a cheaper hitting set within the quotas."""
    values, cost = row(tree.reals, VALUE), 0
    for attribute in range(len(tree.states)):
        cost += program.costs[attribute] * (values[attribute] > 0.5)
    if cost >= tree.totals[UPPER]:
        return
    for place in range(level[OPEN] + program.quotas):
        constraint, total = tree.open[place] if place < level[OPEN] else program.clauses + place - level[OPEN], 0
        for at in range(program.starts[constraint], program.starts[constraint + 1]):
            total += program.factors[at] * (values[program.members[at]] > 0.5)
        if total < program.needs[constraint]:
            return
    tree.totals[UPPER] = cost
    for attribute in range(len(tree.states)):
        tree.best[attribute] = values[attribute] > 0.5


@compiled
def certain_bound(program: Program, tree: Tree, depth: int) -> float:
    """A cost that every set below the node exceeds, if it is positive. Sets `REDUCED`.

    A set that meets the constraints costs at least their needs times any multipliers that are not negative, plus its
    attributes' reduced costs. That is added up afresh from the constraints, so the tableau's errors cannot enter.
    """
    level, nonbasic, attributes = row(tree.levels, depth), row(tree.nonbasic, depth), len(tree.states)
    reduced, members, factors = row(tree.reals, REDUCED), row(program.members, 0), row(program.factors, 0)
    for attribute in range(attributes):
        reduced[attribute] = program.costs[attribute]
    bound, magnitude = 0.0, float(level[PAID])
    for column in range(1, level[COLUMNS]):
        constraint, multiplier = nonbasic[column] - attributes, line(tree, level, 0)[column]
        if constraint >= 0 and multiplier > 0:
            begin, end, need = program.starts[constraint], program.starts[constraint + 1], program.needs[constraint]
            bound += multiplier * need
            magnitude += multiplier * (abs(need) + max(need, 1) * (end - begin))  # no factor is larger
            for at in range(begin, end):
                reduced[members[at]] -= multiplier * factors[at]
            tree.totals[WORK] += 10 + end - begin
    for attribute in range(attributes):
        state = tree.states[attribute]
        if state == TAKEN or (state == FREE and reduced[attribute] < 0):
            bound += reduced[attribute]
    tree.totals[WORK] += 8 * attributes
    return bound - ROUNDING * magnitude
