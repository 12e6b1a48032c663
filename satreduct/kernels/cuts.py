"""Cuts: constraints that every hitting set below a node meets, and that its fractional solution does not.

- Of attributes that make clauses of two with one another, a clique, all but one are needed.
- Half the sum of some constraints may be rounded up on both sides. That gains a half if their needs add up to an odd
  number, and loses half of their surpluses and of each value whose factor is odd. So sums with even factors are sought,
  by Gaussian elimination modulo 2 over the constraints that have least surplus. Odd cycles are the simplest case.

Floats only guide the choice. The cuts themselves are worked out in integers.
"""

import numpy as np

from satreduct.kernels.lanes import ALL, NONE, ONE, Pointer, bit, compiled, lowest, row
from satreduct.kernels.program import (
    COLUMNS,
    CONSTRAINTS,
    FREE,
    OPEN,
    ORDER,
    RANK,
    SLACK,
    SOURCE,
    SUM,
    TAKEN,
    VALUE,
    WORK,
    Program,
    Tree,
)

WHOLE = 1e-4  # by which a value may miss 0 or 1
MOST_NEED = 1000  # of a cut, which keeps its factors small
MOST_LOSS = 0.8  # of a sum; at 1 it would not cut at all
LEAST_DEPTH = 0.12  # the distance from the fractional solution at which a cut repays its row
BANDS, BAND = 3, 0.15  # constraints join the elimination in so many bands of surplus, each so wide
MANY_CLIQUES = 10  # so many are enough for a round
ROUND_CUTS = 20  # in one round, and one more for every four fractional attributes
MOST_WORK = 50_000_000  # of one elimination, so that Ctrl-C is answered


@compiled
def add_cuts(program: Program, tree: Tree, depth: int) -> None:
    """Append some to the level's constraints."""
    level, fractions = row(tree.levels, depth), _rank_fractions(tree)
    first = level[CONSTRAINTS]
    if len(program.neighbours):
        _add_cliques(program, tree, level, fractions)
    if level[CONSTRAINTS] - first < MANY_CLIQUES:
        _add_halves(program, tree, depth, fractions, first + ROUND_CUTS + fractions // 4)


@compiled
def _doubt(value: float) -> float:
    return min(value, abs(1 - value))


@compiled
def _rank_fractions(tree: Tree) -> int:
    """Returns how many there are, or as many as the elimination has room for."""
    values, order, ranks = row(tree.reals, VALUE), row(tree.counts, ORDER), row(tree.counts, RANK)
    fractions = 0
    for attribute in range(len(tree.states)):
        ranks[attribute] = -1
        if WHOLE < values[attribute] < 1 - WHOLE and fractions + 2 < len(tree.parities):
            at = fractions
            while at and _doubt(values[order[at - 1]]) < _doubt(values[attribute]):
                order[at], at = order[at - 1], at - 1
            order[at], fractions = attribute, fractions + 1
    for rank in range(fractions):
        ranks[order[rank]] = rank
    tree.totals[WORK] += 3 * len(tree.states) + fractions * fractions // 4
    return fractions


@compiled
def _fits_a_cut(program: Program, level: Pointer) -> bool:
    count = level[CONSTRAINTS]
    return count < len(program.needs) and program.starts[count] + len(program.costs) <= len(program.members)


@compiled
def _close(program: Program, level: Pointer, end: int, need: int) -> None:
    """Make a constraint of the members that were written past the last one."""
    program.needs[level[CONSTRAINTS]] = need
    level[CONSTRAINTS] += 1
    program.starts[level[CONSTRAINTS]] = end


@compiled
def _add_cliques(program: Program, tree: Tree, level: Pointer, fractions: int) -> None:
    """From each fractional attribute that is in none yet, grow a clique by the neighbours of least value."""
    values, words = row(tree.reals, VALUE), program.neighbours.shape[1]
    common, used = row(tree.parities, 0), row(tree.parities, 1)
    for w in range(words):
        used[w] = NONE
    for rank in range(fractions):
        member = row(tree.counts, ORDER)[rank]
        if used[member >> 6] & bit(member) or not _fits_a_cut(program, level):
            continue
        begin = end = program.starts[level[CONSTRAINTS]]
        missing = 0.0
        for w in range(words):
            common[w] = ALL
        while member >= 0:
            program.members[end], program.factors[end] = member, 1
            end, missing = end + 1, missing + 1 - values[member]
            neighbours, member, least = row(program.neighbours, member), -1, 2.0
            for w in range(words):
                left = common[w] = common[w] & neighbours[w]
                while left:
                    other = 64 * w + lowest(left)
                    left &= left - ONE
                    tree.totals[WORK] += 4
                    if values[other] < least and row(tree.states, 0)[other] == FREE:
                        member, least = other, values[other]
            tree.totals[WORK] += 4 * words
        if missing > 1 + LEAST_DEPTH:
            for at in range(begin, end):
                used[program.members[at] >> 6] |= bit(program.members[at])
            _close(program, level, end, end - begin - 1)


@compiled
def _add_halves(program: Program, tree: Tree, depth: int, fractions: int, enough: int) -> None:
    """A sum is two rows of bits: its odd fractions by rank and then whether its need is odd; and its sources.

    `Tree.parities` holds the sum that each rank leads, then the one at hand, and last the ranks that lead one.
    """
    level, words, kept = row(tree.levels, depth), (fractions >> 6) + 1, 0
    total, leading = row(tree.parities, fractions), row(tree.parities, fractions + 1)
    budget = tree.totals[WORK] + MOST_WORK
    for w in range(words):
        leading[w] = NONE
    for band in range(BANDS):
        for at in range(1, level[COLUMNS] + level[OPEN]):  # the cuts that bind, then the clauses
            if at < level[COLUMNS]:
                constraint, surplus = row(tree.nonbasic, depth)[at] - len(tree.states), 0.0
                if constraint < program.clauses + program.quotas:
                    continue
            else:
                constraint, surplus = np.int64(tree.open[at - level[COLUMNS]]), tree.surplus[at - level[COLUMNS]]
            if int(max(surplus, 0.0) / BAND + 1 - WHOLE) != band:
                continue
            row(tree.counts, SOURCE)[kept], row(tree.reals, SLACK)[kept] = constraint, surplus
            _spell_parities(program, tree, constraint, fractions, total)
            total[words + (kept >> 6)] = bit(kept)
            lead = _eliminate(tree, total, leading, words)
            if total[fractions >> 6] & bit(fractions) and _loses_little(tree, total, fractions):
                _halve(program, tree, level, total, words)
            if level[CONSTRAINTS] >= enough or tree.totals[WORK] > budget:
                return
            if lead < fractions:
                for w in range(2 * words):
                    row(tree.parities, lead)[w] = total[w]
                leading[lead >> 6] |= bit(lead)
                kept += 1


@compiled
def _spell_parities(program: Program, tree: Tree, constraint: int, fractions: int, total: Pointer) -> None:
    for w in range(2 * (fractions >> 6) + 2):
        total[w] = NONE
    need = program.needs[constraint]
    for at in range(program.starts[constraint], program.starts[constraint + 1]):
        if row(program.factors, 0)[at] & 1:
            attribute = row(program.members, 0)[at]
            need += row(tree.reals, VALUE)[attribute] > 0.5
            rank = row(tree.counts, RANK)[attribute]
            if rank >= 0:
                total[rank >> 6] ^= bit(rank)
    if need & 1:
        total[fractions >> 6] ^= bit(fractions)
    tree.totals[WORK] += 40 + 3 * (program.starts[constraint + 1] - program.starts[constraint])


@compiled
def _eliminate(tree: Tree, total: Pointer, leading: Pointer, words: int) -> int:
    """Add the sums that make its leading ranks even. Returns the first rank that stays odd."""
    lead = 64 * words
    for w in range(words):
        while total[w] & leading[w]:
            other = row(tree.parities, 64 * w + lowest(total[w] & leading[w]))
            for later in range(w, 2 * words):
                total[later] ^= other[later]
            tree.totals[WORK] += 6 + words
        if total[w]:
            lead = min(lead, 64 * w + lowest(total[w]))
    tree.totals[WORK] += 6 * words
    return lead


@compiled
def _loses_little(tree: Tree, total: Pointer, fractions: int) -> bool:
    words, loss = (fractions >> 6) + 1, 0.0
    for w in range(2 * words):
        left = total[w]
        while left and loss < MOST_LOSS:
            place = 64 * w + lowest(left)
            left &= left - ONE
            if w >= words:
                loss += row(tree.reals, SLACK)[place - 64 * words]
            elif place < fractions:
                loss += _doubt(row(tree.reals, VALUE)[row(tree.counts, ORDER)[place]])
    return loss < MOST_LOSS


@compiled
def _halve(program: Program, tree: Tree, level: Pointer, total: Pointer, words: int) -> None:
    """Append half the sum of some sources, if it cuts deep enough."""
    if not _fits_a_cut(program, level):
        return
    sums, values, need = row(tree.counts, SUM), row(tree.reals, VALUE), 0
    members, factors = row(program.members, 0), row(program.factors, 0)
    begin = end = program.starts[level[CONSTRAINTS]]
    for w in range(words):
        left = total[words + w]
        while left:
            constraint = row(tree.counts, SOURCE)[64 * w + lowest(left)]
            left &= left - ONE
            need += program.needs[constraint]
            for at in range(program.starts[constraint], program.starts[constraint + 1]):
                attribute = members[at]
                if tree.states[attribute] == FREE:
                    if not sums[attribute]:
                        members[end], end = attribute, end + 1
                    sums[attribute] += factors[at]
                elif tree.states[attribute] == TAKEN:
                    need -= factors[at]
            tree.totals[WORK] += 10 + 4 * (program.starts[constraint + 1] - program.starts[constraint])
    for at in range(begin, end):
        if sums[members[at]] & 1 and values[members[at]] > 0.5:  # no attribute is taken twice, so both sides may lose 1
            sums[members[at]] -= 1
            need -= 1
    need = (need + 1) >> 1
    shortfall, squares, kept = float(need), 0.0, begin
    for at in range(begin, end):
        attribute = members[at]
        factor, sums[attribute] = min((sums[attribute] + 1) >> 1, need), 0
        if factor > 0:
            members[kept], factors[kept], kept = attribute, factor, kept + 1
            shortfall, squares = shortfall - factor * values[attribute], squares + factor * factor
    if shortfall > 0 and need <= MOST_NEED and shortfall * shortfall > LEAST_DEPTH * LEAST_DEPTH * squares:
        _close(program, level, kept, need)
