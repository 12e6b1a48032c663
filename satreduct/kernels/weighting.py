"""A local search for cheap hitting sets, in which clauses that stay unhit gain weight.

The present set always costs less than the best one known, and so it misses some clauses. A step picks one of those at
random and takes its attribute that hits most weight for its cost. It then drops those that lose least weight for
theirs, until the set is cheap enough again. The growing weights push it out of any place where it would be stuck.
"""

import numpy as np

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import ONE, Word, compiled, lowest, row
from satreduct.kernels.program import (
    CHOSEN,
    HITS,
    HITTERS,
    SPENT,
    STEPS,
    UNHIT,
    UNHIT_AT,
    UPPER,
    WEIGHT,
    WORK,
    Lists,
    Walk,
)

REST = 3  # steps, at most, before an attribute that was dropped may come back


@compiled
def list_out(columns: Family, clauses: Lists, holders: Lists) -> int:
    """Fill both kinds of list from each attribute's set of clauses. `clauses.starts` must hold their ends."""
    end = len(holders.members)
    for attribute in range(len(columns) - 1, -1, -1):
        holders.starts[attribute + 1] = end
        for w in range(columns.shape[1]):
            left = row(columns, attribute)[w]
            while left:
                clause = 64 * w + lowest(left)
                left &= left - ONE
                end -= 1
                row(holders.members, 0)[end] = clause
                row(clauses.starts, clause)[0] -= 1
                row(clauses.members, 0)[row(clauses.starts, clause)[0]] = attribute
    return 0


@compiled
def wander(costs: Int64s, clauses: Lists, holders: Lists, walk: Walk, budget: int) -> int:
    totals, newest, dropped = walk.totals, -1, False
    while totals[WORK] < budget and totals[UPPER] > 0:
        if not totals[UNHIT] and totals[SPENT] < totals[UPPER]:
            _keep(walk)
        if totals[SPENT] >= totals[UPPER]:
            attribute, sign, dropped = _drop_weakest(costs, walk, newest), -1, True
        else:
            if dropped:
                _weigh(clauses, walk)
            totals[STEPS] += 1
            attribute, sign, dropped = _strongest(costs, clauses, walk), 1, False
            newest = walk.chosen[totals[CHOSEN]] = attribute
        _move(clauses, holders, walk, attribute, sign)
        totals[CHOSEN] += sign
        totals[SPENT] += sign * costs[attribute]
    return 0


@compiled
def _keep(walk: Walk) -> None:
    walk.totals[UPPER] = walk.totals[SPENT]
    for attribute in range(len(walk.best)):
        walk.best[attribute] = False
    for place in range(walk.totals[CHOSEN]):
        walk.best[walk.chosen[place]] = True


@compiled
def _is_ahead(costs: Int64s, walk: Walk, one: int, other: int, sign: int) -> bool:
    """Whether `one` has the higher score for its cost, or with a negative sign the lower. Age breaks a tie."""
    scores, moved, prices = row(walk.scores, 0), row(walk.moved, 0), row(costs, 0)
    lead = sign * (scores[one] * (prices[other] + 1e-3) - scores[other] * (prices[one] + 1e-3))
    return lead > 0 or (lead == 0 and moved[one] < moved[other])


@compiled
def _drop_weakest(costs: Int64s, walk: Walk, spared: int) -> int:
    chosen, count = row(walk.chosen, 0), walk.totals[CHOSEN]
    weakest = 1 if chosen[0] == spared and count > 1 else 0
    for place in range(weakest + 1, count):
        if chosen[place] != spared and _is_ahead(costs, walk, chosen[place], chosen[weakest], -1):
            weakest = place
    attribute, chosen[weakest] = chosen[weakest], chosen[count - 1]
    walk.totals[WORK] += 2 * count
    return attribute


@compiled
def _strongest(costs: Int64s, clauses: Lists, walk: Walk) -> int:
    """In a random unhit clause."""
    steps = walk.totals[STEPS]
    mixed = Word(steps) * Word(0x9E3779B97F4A7C15)
    chance = np.int64((mixed ^ mixed >> Word(31)) * Word(0xBF58476D1CE4E5B9) >> Word(32))
    clause, rested = walk.unhit[chance * walk.totals[UNHIT] >> 32], steps - 2 - chance % REST
    begin, end, strongest = clauses.starts[clause], clauses.starts[clause + 1], -1
    for at in range(begin, end):
        attribute = row(clauses.members, 0)[at]
        if walk.moved[attribute] <= rested and (strongest < 0 or _is_ahead(costs, walk, attribute, strongest, 1)):
            strongest = attribute
    walk.totals[WORK] += 50 + 3 * (end - begin)
    return strongest if strongest >= 0 else clauses.members[begin + chance % (end - begin)]


@compiled
def _move(clauses: Lists, holders: Lists, walk: Walk, attribute: int, sign: int) -> None:
    """Take an attribute, or with a negative sign drop it. Its own score stays as it is."""
    scores, unhit, totals = row(walk.scores, 0), row(walk.unhit, 0), row(walk.totals, 0)
    own = scores[attribute]
    for at in range(holders.starts[attribute], holders.starts[attribute + 1]):
        clause = row(holders.members, 0)[at]
        fields = row(walk.clauses, clause)
        others = fields[HITS] - (sign < 0)
        other = fields[HITTERS] ^ (attribute if sign < 0 else 0)
        fields[HITS] += sign
        fields[HITTERS] ^= attribute
        if others == 1:
            scores[other] -= sign * fields[WEIGHT]
        elif not others:
            _add_to_members(clauses, walk, clause, -sign * fields[WEIGHT])
            if sign > 0:
                last = unhit[fields[UNHIT_AT]] = unhit[totals[UNHIT] - 1]
                row(walk.clauses, last)[UNHIT_AT] = fields[UNHIT_AT]
            else:
                unhit[totals[UNHIT]], fields[UNHIT_AT] = clause, totals[UNHIT]
            totals[UNHIT] -= sign
    scores[attribute], walk.moved[attribute] = own, totals[STEPS]
    totals[WORK] += 30 + 5 * (holders.starts[attribute + 1] - holders.starts[attribute])


@compiled
def _weigh(clauses: Lists, walk: Walk) -> None:
    for place in range(walk.totals[UNHIT]):
        row(walk.clauses, walk.unhit[place])[WEIGHT] += 1
        _add_to_members(clauses, walk, walk.unhit[place], 1)


@compiled
def _add_to_members(clauses: Lists, walk: Walk, clause: int, weight: int) -> None:
    begin, end = row(clauses.starts, clause)[0], row(clauses.starts, clause)[1]
    for at in range(begin, end):
        row(walk.scores, 0)[row(clauses.members, 0)[at]] += weight
    walk.totals[WORK] += 10 + (end - begin) // 2
