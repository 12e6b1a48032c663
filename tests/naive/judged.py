"""Qualities under every relation, word for word and slow, for the tests of the verifier and the baselines."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import naive
from satreduct.table.meaning import Dominance, Meaning, Order, Radius, Tolerance

IN_GROUPS = ["distribution", "gini", "majority"]
CASES = [
    *((c, m, None) for c in [*naive.CRITERIA[:2], "pairwise", "keys"] for m in ["value", "any", "drop"]),
    *((c, "value", None) for c in IN_GROUPS),
    *(
        (c, m, r)
        for r in (Tolerance, Radius)
        for c in ["positive", "generalized", "pairwise", "keys"]
        for m in ["value", "any"]
    ),
    *((c, m, Dominance) for c in ["positive", "pairwise"] for m in ["value", "any"]),
    *(("positive", "drop", r) for r in (Tolerance, Radius, Dominance)),
]


def random_case(draw, criterion, missing, relation, epsilons=(0, Fraction(1, 10), Fraction(1, 4))):
    """Code c is the number c, so gaps and distances often are exactly what is allowed."""
    width, gaps, values = draw.randint(1, 4), draw.choice([0, 0.1, 0.3]), draw.choice([2, 3, 5])
    rows = [
        [0 if draw.random() < gaps else draw.randint(1, values) for _ in range(width)]
        for _ in range(draw.randint(1, 13))
    ]
    rows += draw.choices(rows, k=draw.randint(0, 3))
    table = naive.table_of(rows, [draw.randint(1, 3) for _ in rows]).under(missing)

    def each(*choices):
        return tuple(draw.choice(choices) for _ in range(width))

    if relation is Tolerance:
        relation = Tolerance(each(None, Fraction(0), Fraction(1), Fraction(3, 2), Fraction(2)))
    elif relation is Radius:
        relation = Radius(
            Fraction(draw.choice([0, 1, 2, 3, 5]), 10), each(None, Fraction(5), Fraction(10), Fraction(10))
        )
    elif relation is Dominance:
        shuffled = Order(draw.random() < 0.5, tuple(draw.sample("12345", 5)))
        orders = Order(), Order(lower=True), shuffled
        relation = Dominance(each(None, *orders), draw.choice(orders))
    return table, Meaning(criterion, missing, Fraction(draw.choice(epsilons)), relation)


class Judge:
    def __init__(self, table, meaning):
        self.meaning, self.relation = meaning, meaning.relation
        self.cells, self.decisions = table.codes.T.tolist(), table.decisions.tolist()
        self.rows, self.all = range(table.rows), frozenset(range(len(table.names)))
        self.quality = cache(self._quality)

    @staticmethod
    def rank(order, value):
        return (order.values.index(str(value)) if order.values else value) * (-1 if order.lower else 1)

    def tells(self, attributes, x, y):
        square = 0
        for a in attributes:
            u, v = self.cells[x][a], self.cells[y][a]
            if not (u and v):
                told = u != v and self.meaning.missing != "any"
            elif isinstance(self.relation, Tolerance) and self.relation.amounts[a] is not None:
                told = abs(u - v) > self.relation.amounts[a]
            elif isinstance(self.relation, Radius) and self.relation.ranges[a]:
                square += ((u - v) / self.relation.ranges[a]) ** 2
                told = square > self.relation.radius**2
            elif isinstance(self.relation, Dominance) and (order := self.relation.orders[a]):
                told = self.rank(order, u) < self.rank(order, v)
            else:
                told = u != v
            if told:
                return True
        return False

    def pairs(self):
        """Those that the criterion looks at, the worse row first."""
        d = self.decisions
        if isinstance(self.relation, Dominance):
            ranks = [self.rank(self.relation.decision, decision) for decision in d]
            return [(x, y) for x, y in permutations(self.rows, 2) if ranks[x] < ranks[y]]
        return [(x, y) for x, y in combinations(self.rows, 2) if d[x] != d[y] or self.meaning.criterion == "keys"]

    def seen(self, attributes, x):
        return Counter(self.decisions[y] for y in self.rows if not self.tells(attributes, x, y))

    def _quality(self, attributes):
        criterion, rows = self.meaning.criterion, self.rows
        if criterion == "positive":
            return len(rows) - len({row for pair in self.pairs() if not self.tells(attributes, *pair) for row in pair})
        if criterion in ("pairwise", "keys"):
            return sum(self.tells(attributes, x, y) for x, y in self.pairs())
        if criterion == "generalized":
            return sum(self.seen(attributes, x).keys() == self.seen(self.all, x).keys() for x in rows)
        groups = [self.seen(attributes, x) for x in rows]
        if criterion == "majority":
            return int(sum(Fraction(max(group.values()), group.total()) for group in groups))

        def disorder(group):
            shares = [Fraction(count, group.total()) for count in group.values()]
            return 1 - sum(p * p for p in shares) if criterion == "gini" else -sum(p * math.log2(p) for p in shares)

        return disorder(Counter(self.decisions)) - sum(map(disorder, groups)) / len(rows)

    def suffices(self, attributes):
        slack = 1e-10 if self.meaning.criterion == "distribution" else 0
        return self.quality(frozenset(attributes)) >= (1 - self.meaning.epsilon) * self.quality(self.all) - slack

    def subsets(self):
        return [frozenset(some) for size in range(len(self.all) + 1) for some in combinations(self.all, size)]

    def reducts(self):
        return naive.minimal(filter(self.suffices, self.subsets()))
