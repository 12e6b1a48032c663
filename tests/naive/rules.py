"""Minimal rules and covers, word for word and slow.

A table is a list of rows of numbers with None for a missing cell, and a list of classes. A rule is a pair: a tuple of
(column, operator, value), and (operator, class). The functions map each rule to its supporting and its matching rows.
"""

import operator
from fractions import Fraction
from itertools import combinations

HOLDS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}


def random_rows(random, attributes=None, rows=None):
    """Small, often inconsistent, often with missing cells and repeated rows."""
    attributes, rows = attributes or random.randint(1, 5), rows or random.randint(2, 18)
    values, gaps, classes = random.randint(2, 4), random.choice([0, 0, 0.1, 0.3]), random.randint(1, 4)
    cells = [
        [None if random.random() < gaps else random.randint(1, values) for _ in range(attributes)] for _ in range(rows)
    ]
    cells = [[1] * attributes, *cells, *random.choices(cells, k=random.randint(0, 4))]
    leaning = random.random() < 0.5
    return cells, [
        1 + ((row[0] or 0) + (row[-1] or 0)) // 3 if leaning and random.random() < 0.8 else random.randint(1, classes)
        for row in cells
    ]


def meets(row, conditions, wild):
    def holds(cell, comparison, value):
        if cell is None or value is None:
            return cell is value or (wild and cell is None)
        return HOLDS[comparison](cell, value)

    return all(holds(row[column], comparison, value) for column, comparison, value in conditions)


def rows_of(rule, rows, classes, wild):
    """Those that support the rule, and those that meet its conditions."""
    conditions, (comparison, concluded) = rule
    matching = frozenset(at for at, row in enumerate(rows) if meets(row, conditions, wild))
    return frozenset(at for at in matching if HOLDS[comparison](classes[at], concluded)), matching


def parts(conditions):
    return [part for size in range(len(conditions) + 1) for part in combinations(conditions, size)]


def _minimal(rows, classes, wild, confidence, comparisons, conclusion):
    """Of the rules that take their values from one row with the conclusion."""
    found, known = {}, {}

    def reaches(conditions):
        if conditions not in known:
            known[conditions] = rows_of((conditions, conclusion), rows, classes, wild)
        return Fraction(*map(len, known[conditions])) >= confidence

    for row, own in zip(rows, classes, strict=True):
        if HOLDS[conclusion[0]](own, conclusion[1]):
            whole = [(at, "=" if cell is None else comparisons[at], cell) for at, cell in enumerate(row)]
            for conditions in parts([condition for condition in whole if condition[2] is not None or not wild]):
                if reaches(conditions) and not any(map(reaches, parts(conditions)[:-1])):
                    found[conditions, conclusion] = known[conditions]
    return found


def minimal_rules(rows, classes, wild=False, confidence=1):
    equal = ["="] * len(rows[0])
    return {
        rule: counts
        for concluded in set(classes)
        for rule, counts in _minimal(rows, classes, wild, confidence, equal, ("=", concluded)).items()
    }


def dominance_rules(rows, classes, better, wild=False):
    """`better` has ">=", "<=" or "=" for each column."""
    worse = [{">=": "<=", "<=": ">=", "=": "="}[comparison] for comparison in better]
    found = {}
    for concluded in sorted(set(classes))[1:]:
        found |= _minimal(rows, classes, wild, 1, better, (">=", concluded))
    for concluded in sorted(set(classes))[:-1]:
        found |= _minimal(rows, classes, wild, 1, worse, ("<=", concluded))

    def surpasses(other, rule):
        values = {column: value for column, _, value in rule[0]}
        no_weaker = other[1][0] == rule[1][0] and HOLDS[rule[1][0]](other[1][1], rule[1][1])
        return no_weaker and all(part[0] in values and meets(values, [part], wild=False) for part in other[0])

    return {rule: found[rule] for rule in found if not any(surpasses(other, rule) for other in found if other != rule)}


def fewest(supports):
    """The size of a smallest cover."""
    everything, reached, size = frozenset().union(*supports), {frozenset()}, 0
    while everything not in reached:
        firsts = {rows: min(everything - rows) for rows in reached}
        reached = {rows | more for rows, first in firsts.items() for more in supports if first in more}
        size += 1
    return size
