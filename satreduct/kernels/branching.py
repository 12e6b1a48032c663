"""Branch and cut: a cheapest hitting set, by a depth-first search whose bounds come from fractional ones.

A node has taken some attributes and barred others. It is simplified (`kernels.nodes`), and its parent's tableau is
pivoted to its own cheapest fractional solution (`kernels.simplex`). It is closed if that leaves no room for a set
cheaper than the best. Otherwise it bars the attributes whose reduced cost exceeds the room, and branches on one that is
dear, far from whole, and in many short clauses. The child that takes it gets the next level and a copy of the tableau.
The child that bars it comes second, and takes over its parent's level.

Cuts (`kernels.cuts`) close most of the gap where clauses are very short, and only cost time elsewhere. So they work on
credit: each round is charged for, and earns by the share of the gap that it closes.

All of the state is in the arrays, so the search can stop after any pivot and go on from there.
"""

from satreduct.kernels.cuts import WHOLE, add_cuts
from satreduct.kernels.lanes import compiled, row
from satreduct.kernels.nodes import PRICELESS, ROUNDING, certain_bound, fix, round_off, simplify
from satreduct.kernels.program import (
    BARRED,
    BOUND,
    BRANCH,
    COLUMNS,
    CONSTRAINTS,
    CREDIT,
    DEPTH,
    FINISHED,
    FIXED,
    FREE,
    NEW,
    NODES,
    OPEN,
    OUT_OF_ROOM,
    PIVOTS,
    PLACE,
    PULL,
    REDUCED,
    ROUNDS,
    ROWS,
    SEARCHING,
    TAKEN,
    UNCUT,
    UPPER,
    VALUE,
    WORK,
    Program,
    Tree,
)
from satreduct.kernels.simplex import (
    OPTIMAL,
    UNFINISHED,
    add_row,
    copy_down,
    drop_column,
    drop_fixed,
    length,
    line,
    optimise,
    read_solution,
    start,
)

ROOT_ROUNDS, ROOT_GAIN = 50, 0.01  # of cuts, at most; and the share of the gap that one must close for another
NODE_ROUNDS, NODE_GAIN = 3, 0.15
ROUND_PRICE = 32  # in credit, of which a node earns 1, and a round that closes `NODE_GAIN` its price
LEAST_VIOLATION = 0.05  # of a clause; less seldom repays a row


@compiled
def descend(program: Program, tree: Tree, budget: int) -> int:
    totals = tree.totals
    while totals[WORK] < budget:
        depth = totals[DEPTH]
        level = row(tree.levels, depth)
        if _work_on(program, tree, depth, budget):
            if not depth:
                return FINISHED
            following, state = row(tree.levels, depth - 1), BARRED
            for at in range(following[FIXED], level[FIXED]):
                tree.states[tree.fixed[at]] = FREE
            totals[DEPTH] -= 1
        elif level[BRANCH] >= 0:
            if not copy_down(tree, depth):
                return OUT_OF_ROOM
            following, state = row(tree.levels, depth + 1), TAKEN
            totals[DEPTH] += 1
        else:
            continue
        fix(program, tree, following, following[BRANCH], state)
        following[ROUNDS] = NEW
    return SEARCHING


@compiled
def _work_on(program: Program, tree: Tree, depth: int, budget: int) -> bool:
    """One round at the level's node, which may end by naming its branch. Returns whether the node is closed."""
    level, totals = row(tree.levels, depth), tree.totals
    level[BRANCH] = -1
    if level[ROUNDS] == NEW:
        level[ROUNDS] = level[PIVOTS] = 0
        totals[NODES] += 1
        totals[CREDIT] += 1
        if level[BOUND] >= totals[UPPER] or not simplify(program, tree, level):
            return True
        if level[ROWS]:
            drop_fixed(tree, depth)
        else:
            start(program, tree, depth)
    outcome = optimise(tree, depth, (totals[UPPER] - 1) * (1 + 1e-6) + 1e-3, budget)
    is_patient = level[PIVOTS] < 1000 + 100 * level[COLUMNS]  # or else rounding has it going in circles
    if outcome == OPTIMAL:
        read_solution(tree, depth)
        if is_patient and _add_violated(program, tree, depth):
            level[PIVOTS] += 1
            if totals[WORK] < budget:
                return False
            outcome = UNFINISHED  # the caller is about to hear the bound
    round_off(program, tree, level)
    bound = certain_bound(program, tree, depth)
    if bound > 0:
        level[BOUND] = max(level[BOUND], int(min(bound, PRICELESS)) + 1)
    if level[BOUND] >= totals[UPPER]:
        return True
    if outcome == UNFINISHED and is_patient:
        return False
    if outcome == OPTIMAL and is_patient:
        _bar_columns(program, tree, depth, totals[UPPER] * (1 + ROUNDING) - 1 - bound)
        if _cut(program, tree, depth):
            return False
    else:
        level[ROWS] = 0  # the tableau has gone wrong, so the children start their own
    level[BRANCH] = _choose_branch(program, tree, depth)
    return level[BRANCH] < 0


@compiled
def _add_violated(program: Program, tree: Tree, depth: int) -> bool:
    """Give rows to some of the most violated clauses, and to the violated quotas. Were there any?"""
    level, values = row(tree.levels, depth), row(tree.reals, VALUE)
    members, starts, surplus = row(program.members, 0), row(program.starts, 0), row(tree.surplus, 0)
    rows, worst, work = level[ROWS], 0.0, 0
    for place in range(level[OPEN]):
        clause, total = row(tree.open, 0)[place], -1.0
        for at in range(starts[clause], starts[clause + 1]):
            total += values[members[at]]
        surplus[place], worst = total, min(worst, total)
        work += 4 + (starts[clause + 1] - starts[clause]) // 2
    tree.totals[WORK] += work
    if worst < -LEAST_VIOLATION:
        for place in range(level[OPEN]):
            if surplus[place] < worst / 2 and level[ROWS] < rows + 16 + level[COLUMNS] // 4:
                add_row(program, tree, depth, tree.open[place])
    for quota in range(program.clauses, program.clauses + program.quotas):
        total = 0.0
        for at in range(starts[quota], starts[quota + 1]):
            total += program.factors[at] * values[members[at]]
        if total < program.needs[quota] - WHOLE:
            add_row(program, tree, depth, quota)
    return level[ROWS] > rows


@compiled
def _cut(program: Program, tree: Tree, depth: int) -> bool:
    """Add a round of cuts, if it is likely to pay. Were there any?"""
    level, totals, uncut = row(tree.levels, depth), tree.totals, row(tree.reals, UNCUT)
    cost, rows, first = line(tree, level, 0)[0], level[ROWS], level[CONSTRAINTS]
    gain = (cost - uncut[0]) / max(totals[UPPER] - 1 - uncut[0], WHOLE) if level[ROUNDS] else 1.0
    if totals[NODES] == 1:
        if level[ROUNDS] >= ROOT_ROUNDS or gain < ROOT_GAIN:
            return False
    else:
        if level[ROUNDS]:
            totals[CREDIT] += int(min(max(0.0, gain), 1.0) / NODE_GAIN * ROUND_PRICE)
        if level[ROUNDS] >= NODE_ROUNDS or gain < NODE_GAIN or totals[CREDIT] < 0:
            return False
        totals[CREDIT] -= ROUND_PRICE
    uncut[0] = cost
    level[ROUNDS] += 1
    add_cuts(program, tree, depth)
    for cut in range(first, level[CONSTRAINTS]):
        add_row(program, tree, depth, cut)
    return level[ROWS] > rows


@compiled
def _bar_columns(program: Program, tree: Tree, depth: int, room: float) -> None:
    """Those of the attributes whose reduced cost exceeds the room. The solution stays as it is."""
    level, nonbasic = row(tree.levels, depth), row(tree.nonbasic, depth)
    for column in range(level[COLUMNS] - 1, 0, -1):
        attribute = nonbasic[column]
        if attribute < len(tree.states) and row(tree.reals, REDUCED)[attribute] > room:
            fix(program, tree, level, attribute, BARRED)
            drop_column(tree, depth, column, 0.0)
            if nonbasic[column] < len(tree.states):
                row(tree.counts, PLACE)[nonbasic[column]] = -column


@compiled
def _choose_branch(program: Program, tree: Tree, depth: int) -> int:
    """-1 if no attribute is free. A short row means that the others cannot easily make up for a change."""
    level, branch, most = row(tree.levels, depth), -1, 0.0
    for attribute in range(len(tree.states)):
        if tree.states[attribute] == FREE:
            value, pull = row(tree.reals, VALUE)[attribute], row(tree.reals, PULL)[attribute]
            score = 0.0
            if level[ROWS] and WHOLE < value < 1 - WHOLE:
                score = value * (1 - value) * pull * pull * (program.costs[attribute] + WHOLE)
                score /= length(tree, level, row(tree.counts, PLACE)[attribute])
            if branch < 0 or score > most:
                branch, most = attribute, score
    return branch
