"""The definitions, word for word and slow. Everything else is tested against them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np

from satreduct.table.model import Table

CRITERIA = ["positive", "generalized", "distribution", "pairwise", "keys"]
RULES = [(c, m) for c in CRITERIA for m in ["value", "any", "drop"] if (c, m) != ("distribution", "any")]


def table_of(rows, decisions):
    """A table from codes, where 0 is missing."""
    codes = np.array(rows, np.uint8).T.copy()
    numbers = tuple(range(1, len(codes) + 1))
    names = tuple(f"a{number}" for number in numbers)
    return Table(names, numbers, codes, ("d",), np.array(decisions), np.arange(1, len(rows) + 1))


def random_table(random, attributes=None, rows=None):
    """Small, often inconsistent, often with missing cells and twin columns."""
    attributes, rows = attributes or random.randint(1, 7), rows or random.randint(1, 14)
    values, gaps = random.randint(2, 3), random.choice([0, 0, 0.1, 0.3])
    columns = []
    for _ in range(attributes):
        fresh = [0 if random.random() < gaps else random.randint(1, values) for _ in range(rows)]
        columns.append(random.choice(columns) if columns and random.random() < 0.15 else fresh)
    cells = list(zip(*columns, strict=True))
    cells += random.choices(cells, k=random.randint(0, 4))
    classes = random.randint(2, 3)
    return table_of(cells, [0 if random.random() < gaps / 3 else random.randint(1, classes) for _ in cells])


def pair_clauses(table, criterion, missing):
    """{(row number, row number): clause} for every pair that must be told apart and can be."""
    rows = [
        (int(number), tuple(cells), int(decision))
        for number, cells, decision in zip(table.row_numbers, table.codes.T.tolist(), table.decisions, strict=True)
        if decision and (missing != "drop" or all(cells))
    ]

    def differ(x, y):
        cells = enumerate(zip(x[1], y[1], strict=True))
        return frozenset(a for a, (u, v) in cells if u != v and (missing != "any" or (u and v)))

    seen = {x: Counter(y[2] for y in rows if not differ(x, y)) for x in rows}
    shares = {x: {d: Fraction(n, counts.total()) for d, n in counts.items()} for x, counts in seen.items()}
    must = {
        "positive": lambda x, y: len(seen[x]) == 1 and y[2] not in seen[x],
        "generalized": lambda x, y: y[2] not in seen[x],
        "distribution": lambda x, y: shares[x] != shares[y],
        "pairwise": lambda x, y: x[2] != y[2],
        "keys": lambda x, y: True,
    }[criterion]
    return {(x[0], y[0]): differ(x, y) for x, y in combinations(rows, 2) if (must(x, y) or must(y, x)) and differ(x, y)}


def minimal(family):
    family = set(map(frozenset, family))
    return {one for one in family if not any(other < one for other in family)}


def hitting_sets(clauses):
    """The minimal hitting sets, by trying every subset of the attributes that occur."""
    clauses = set(map(frozenset, clauses))
    attributes = sorted(set().union(*clauses))
    subsets = (frozenset(s) for size in range(len(attributes) + 1) for s in combinations(attributes, size))
    hitting = {subset for subset in subsets if all(subset & clause for clause in clauses)}
    return {subset for subset in hitting if not any(subset - {a} in hitting for a in subset)}


def reducts(table, criterion, missing):
    return hitting_sets(pair_clauses(table, criterion, missing).values())
