"""The qualities of approximate reducts, word for word and slow."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import log2

REAL = ["distribution", "gini"]
BY_PAIRS = ["positive", "generalized", "pairwise", "keys"]
CRITERIA = [*BY_PAIRS, *REAL, "majority"]


def subsets(attributes):
    attributes = list(attributes)
    return [frozenset(subset) for size in range(len(attributes) + 1) for subset in combinations(attributes, size)]


def entropy(counts):
    return sum(count / counts.total() * log2(counts.total() / count) for count in counts.values())


def impurity(counts):
    return 1 - sum(Fraction(count, counts.total()) ** 2 for count in counts.values())


def qualities(table, criterion, missing="value"):
    """{set of names: its quality} for every set."""
    rows = [
        (cells, decision)
        for cells, decision in zip(table.codes.T.tolist(), table.decisions.tolist(), strict=True)
        if decision and (missing != "drop" or all(cells))
    ]

    def differ(x, y):
        return {a for a, u, v in zip(table.names, x, y, strict=True) if u != v and (missing != "any" or (u and v))}

    apart = [[differ(x, y) for y, _ in rows] for x, _ in rows]
    decisions = [decision for _, decision in rows]

    def seen(subset):
        """For each row, the decisions of the rows that the set cannot tell from it."""
        return [Counter(d for d, clause in zip(decisions, line, strict=True) if not clause & subset) for line in apart]

    finest = seen(set(table.names))

    def quality(subset):
        if criterion in ("pairwise", "keys"):
            pairs = combinations(range(len(rows)), 2)
            return sum(
                bool(apart[x][y] & subset) for x, y in pairs if criterion == "keys" or decisions[x] != decisions[y]
            )
        groups = seen(subset)
        if criterion == "positive":
            return sum(len(group) == 1 for group in groups)
        if criterion == "generalized":
            return sum(group.keys() == least.keys() for group, least in zip(groups, finest, strict=True))
        if criterion == "majority":
            return sum(Fraction(max(group.values()), group.total()) for group in groups)
        disorder = entropy if criterion == "distribution" else impurity
        return disorder(Counter(decisions)) - sum(map(disorder, groups)) / len(rows)

    return {subset: quality(subset) for subset in subsets(table.names)}


def sufficient(by_set, criterion, epsilon):
    needed = (1 - Fraction(epsilon)) * by_set[max(by_set, key=len)] - (1e-12 if criterion in REAL else 0)
    return {subset for subset, quality in by_set.items() if quality >= needed}


def clauses(names, passing):
    """What lies outside each largest insufficient set. A set suffices just if it meets them all."""
    failing = set(subsets(names)) - passing
    largest = [subset for subset in failing if not any(subset | {name} in failing for name in set(names) - subset)]
    return {frozenset(names) - subset for subset in largest}
