"""The dual simplex method on a dense tableau that holds only what matters at one node.

Each row gives a basic variable, and row 0 the cost, as its value in column 0 plus multiples of the nonbasic variables,
which are at zero. A constraint gets a row only once it is violated, and loses it when it has room to spare. An
attribute loses its column when it is fixed. So a tableau shrinks with depth, and soon fits the fastest cache.

Nothing here needs to be exact: `kernels.nodes` takes only multipliers from it, and any multipliers give a true bound.
"""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.floats import combine, sum_of_squares
from satreduct.kernels.lanes import Pointer, compiled, row
from satreduct.kernels.program import (
    COLUMNS,
    FREE,
    OFFSET,
    PAID,
    PIVOTS,
    PLACE,
    ROWS,
    STRIDE,
    TAKEN,
    VALUE,
    WORK,
    Program,
    Tree,
)

OPTIMAL, TOO_DEAR, UNFINISHED = range(3)
PINNED = -1  # in place of a basic variable that was fixed, and must be zero from now on
FEASIBLE = 1e-7  # by which a variable may miss its bound
SPARE = 0.25  # the surplus at which a constraint loses its row
LEAST_PIVOT = 1e-6
TIE = 1e-8  # added to each reduced cost in the ratio test, so that the larger pivot wins a tie
JITTER = 1e-5  # the most that is taken off a cost, so that ties are few


@compiled
def line(tree: Tree, level: Pointer, number: int) -> Pointer:
    return row(tree.cells, level[OFFSET] + number * level[STRIDE])


@compiled
def length(tree: Tree, level: Pointer, number: int) -> float:
    """Of a row, squared."""
    tree.totals[WORK] += 10 + level[COLUMNS] // 8
    return 1 + sum_of_squares(line(tree, level, number), level[COLUMNS])


@compiled
def start(program: Program, tree: Tree, depth: int) -> None:
    """A tableau with no constraint."""
    level, nonbasic = row(tree.levels, depth), row(tree.nonbasic, depth)
    costs, columns = line(tree, level, 0), 1
    costs[0] = level[PAID]
    for attribute in range(len(program.costs)):
        if tree.states[attribute] == FREE:
            costs[columns] = max(0.0, program.costs[attribute] - JITTER * (attribute * 40503 & 0xFFFF) / 0x10000)
            nonbasic[columns] = attribute
            columns += 1
    level[ROWS], level[COLUMNS], level[STRIDE] = 1, columns, (columns + LANES - 1) & -LANES
    for column in range(columns, level[STRIDE]):
        costs[column] = 0.0


@compiled
def copy_down(tree: Tree, depth: int) -> bool:
    """Make the next level a copy of this one, if there is room."""
    if depth + 1 == len(tree.levels):
        return False
    level, child = row(tree.levels, depth), row(tree.levels, depth + 1)
    for field in range(tree.levels.shape[1]):
        child[field] = level[field]
    child[OFFSET] = level[OFFSET] + level[ROWS] * level[STRIDE]
    child[STRIDE] = (level[COLUMNS] + LANES - 1) & -LANES
    if child[OFFSET] + (level[ROWS] + 1) * child[STRIDE] > len(tree.cells):
        return False
    for number in range(level[ROWS]):
        source = line(tree, level, number)
        combine(line(tree, child, number), source, source, 0.0, level[COLUMNS])
        row(tree.basic, depth + 1)[number] = row(tree.basic, depth)[number]
    for column in range(level[COLUMNS]):
        row(tree.nonbasic, depth + 1)[column] = row(tree.nonbasic, depth)[column]
    tree.totals[WORK] += level[ROWS] * (8 + level[COLUMNS] // 2)
    return True


@compiled
def drop_fixed(tree: Tree, depth: int) -> None:
    """Bring the tableau up to date with the attributes' states."""
    level, basic, nonbasic = row(tree.levels, depth), row(tree.basic, depth), row(tree.nonbasic, depth)
    attributes, states = len(tree.states), row(tree.states, 0)
    for number in range(1, level[ROWS]):
        if 0 <= basic[number] < attributes and states[basic[number]] != FREE:
            line(tree, level, number)[0] -= states[basic[number]] == TAKEN
            basic[number] = PINNED
    for column in range(level[COLUMNS] - 1, 0, -1):
        if nonbasic[column] < attributes and states[nonbasic[column]] != FREE:
            drop_column(tree, depth, column, 1.0 if states[nonbasic[column]] == TAKEN else 0.0)


@compiled
def drop_column(tree: Tree, depth: int, column: int, value: float) -> None:
    level, nonbasic = row(tree.levels, depth), row(tree.nonbasic, depth)
    last = level[COLUMNS] = level[COLUMNS] - 1
    nonbasic[column] = nonbasic[last]
    for number in range(level[ROWS]):
        cells = line(tree, level, number)
        cells[0] += value * cells[column]
        cells[column] = cells[last]
        cells[last] = 0.0
    tree.totals[WORK] += 2 * level[ROWS]


@compiled
def read_solution(tree: Tree, depth: int) -> None:
    """Drop the rows of constraints with room to spare, and note each free attribute's value and place.

    A place is a row, or the negative of a column.
    """
    level, basic, nonbasic = row(tree.levels, depth), row(tree.basic, depth), row(tree.nonbasic, depth)
    attributes, values, places = len(tree.states), row(tree.reals, VALUE), row(tree.counts, PLACE)
    for number in range(level[ROWS] - 1, 0, -1):
        if basic[number] >= attributes and line(tree, level, number)[0] > SPARE:
            last = level[ROWS] = level[ROWS] - 1
            combine(line(tree, level, number), line(tree, level, last), line(tree, level, last), 0.0, level[COLUMNS])
            basic[number] = basic[last]
    for number in range(1, level[ROWS]):
        if 0 <= basic[number] < attributes:
            values[basic[number]], places[basic[number]] = line(tree, level, number)[0], number
    for column in range(1, level[COLUMNS]):
        if nonbasic[column] < attributes:
            values[nonbasic[column]], places[nonbasic[column]] = 0.0, -column
    tree.totals[WORK] += 5 * (level[ROWS] + level[COLUMNS])


@compiled
def add_row(program: Program, tree: Tree, depth: int, constraint: int) -> None:
    """If there is room. The solution must have been read."""
    level = row(tree.levels, depth)
    if level[ROWS] == tree.basic.shape[1] or level[OFFSET] + (level[ROWS] + 1) * level[STRIDE] > len(tree.cells):
        return
    cells = line(tree, level, level[ROWS])
    row(tree.basic, depth)[level[ROWS]] = len(tree.states) + constraint
    level[ROWS] += 1
    for column in range(level[STRIDE]):
        cells[column] = 0.0
    cells[0] = -program.needs[constraint]
    for at in range(program.starts[constraint], program.starts[constraint + 1]):
        attribute, factor = row(program.members, 0)[at], float(row(program.factors, 0)[at])
        place = row(tree.counts, PLACE)[attribute]
        if tree.states[attribute] != FREE:
            cells[0] += factor * row(tree.reals, VALUE)[attribute]
        elif place < 0:
            cells[-place] += factor
        else:
            combine(cells, cells, line(tree, level, place), factor, level[COLUMNS])
            tree.totals[WORK] += 10 + level[COLUMNS] // 4


@compiled
def optimise(tree: Tree, depth: int, ceiling: float, budget: int) -> int:
    """Pivot until every row is satisfied, the cost passes the ceiling, or the budget is spent."""
    level = row(tree.levels, depth)
    costs = line(tree, level, 0)
    for number in range(level[ROWS]):
        row(tree.lengths, 0)[number] = 0.0
    while costs[0] <= ceiling:
        leaving = _steepest_row(tree, depth)
        if not leaving:
            return OPTIMAL
        cells = line(tree, level, leaving)
        sign = 1.0 if cells[0] < 0 else -1.0
        entering, least = 0, 1e100
        for column in range(1, level[COLUMNS]):
            rate, price = sign * cells[column], max(costs[column], 0.0) + TIE
            if (rate - LEAST_PIVOT) * least > price:
                entering, least = column, price / (rate - LEAST_PIVOT)
        if not entering:  # the row cannot be satisfied, so its multiplier may grow without end
            combine(costs, costs, cells, 2 * (ceiling + 1 - costs[0]) / cells[0], level[COLUMNS])
            return TOO_DEAR
        _pivot(tree, depth, leaving, entering)
        if tree.totals[WORK] >= budget:
            return UNFINISHED
    return TOO_DEAR


@compiled
def _steepest_row(tree: Tree, depth: int) -> int:
    """The one whose violation is greatest for its length, or 0."""
    level, basic = row(tree.levels, depth), row(tree.basic, depth)
    lengths, steepest, most = row(tree.lengths, 0), 0, 0.0
    for number in range(1, level[ROWS]):
        cells = line(tree, level, number)
        if cells[0] < -FEASIBLE or (basic[number] == PINNED and cells[0] > FEASIBLE):
            if not lengths[number]:
                lengths[number] = length(tree, level, number)
            slope = cells[0] * cells[0] / lengths[number]
            if slope > most:
                steepest, most = number, slope
    return steepest


@compiled
def _pivot(tree: Tree, depth: int, leaving: int, entering: int) -> None:
    level, basic, nonbasic = row(tree.levels, depth), row(tree.basic, depth), row(tree.nonbasic, depth)
    solved, columns, costs = line(tree, level, leaving), level[COLUMNS], line(tree, level, 0)
    costs[entering] = max(costs[entering], 0.0)
    scale = -1 / solved[entering]
    solved[entering] = -1.0
    for column in range(columns):
        solved[column] *= scale
    row(tree.lengths, 0)[leaving], changed = 0.0, 0
    for number in range(level[ROWS]):
        cells = line(tree, level, number)
        factor = cells[entering]
        if number != leaving and abs(factor) > 1e-11:
            combine(cells, cells, solved, factor, columns)
            cells[entering] = factor * solved[entering]
            row(tree.lengths, 0)[number] = 0.0
            changed += 1
    basic[leaving], nonbasic[entering] = nonbasic[entering], basic[leaving]
    if nonbasic[entering] == PINNED:
        drop_column(tree, depth, entering, 0.0)
    level[PIVOTS] += 1
    tree.totals[WORK] += 50 + 2 * columns + 4 * level[ROWS] + changed * (4 + columns // 5)
