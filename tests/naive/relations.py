"""Tolerance, radius and dominance, word for word, on the values themselves and in exact fractions."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, product

import numpy as np

import satreduct

GRADES = ["poor", "fair", "good", "top"]
CRITERIA = {
    "equality": ["positive", "generalized", "pairwise", "keys"],
    "tolerance": ["positive", "generalized", "pairwise", "keys"],
    "radius": ["positive", "generalized", "pairwise", "keys"],
    "dominance": ["positive", "pairwise"],
}


@dataclass(eq=False)
class Case:
    columns: dict  # name: cells as text, with None for missing; the last is "decision"
    options: dict  # as `load` takes them

    def from_file(self, folder):
        lines = [list(self.columns), *zip(*self.columns.values(), strict=True)]
        (folder / "case.csv").write_text("".join(",".join(cell or "?" for cell in line) + "\n" for line in lines))
        return satreduct.load(folder / "case.csv", decision="decision", header=True, **self.options)

    def from_arrays(self):
        def value(cell):
            return cell if cell is None or cell.isalpha() else float(cell)

        *conditions, decisions = ([value(cell) for cell in cells] for cells in self.columns.values())
        cells = np.array(conditions, object).T
        return satreduct.Problem.from_arrays(cells, decisions, names=self.names, **self.options)

    @cached_property
    def names(self):
        return list(self.columns)[:-1]

    @cached_property
    def rows(self):
        """The positions of those that count."""
        dropping = self.options["missing"] == "drop"
        lines = enumerate(zip(*self.columns.values(), strict=True))
        return [at for at, line in lines if not (dropping and None in line)]

    def decision(self, row):
        return row if self.options["criterion"] == "keys" else self.worth("decision", row)

    def worth(self, name, row):
        """Higher is better, where the column has an order."""
        cell = self.columns[name][row]
        if name in self.options.get("order", ()):
            cell = GRADES.index(cell)
        elif cell.isalpha():
            return cell
        return -Fraction(cell) if name in self.options.get("lower", ()) else Fraction(cell)

    @cached_property
    def ranges(self):
        numbers = {
            name: [Fraction(cells[row]) for row in self.rows if cells[row] and not cells[row].isalpha()]
            for name, cells in self.columns.items()
        }
        return {name: max(each) - min(each) for name, each in numbers.items() if each}

    @cached_property
    def term(self):
        return cache(self._term)

    def _term(self, name, x, y):
        """True if the attribute tells x from y, or else what it adds to their squared distance."""
        cells, options = self.columns[name], self.options
        if cells[x] is None or cells[y] is None:
            return options["missing"] != "any" and cells[x] != cells[y]
        ours, theirs = self.worth(name, x), self.worth(name, y)
        if isinstance(ours, str) or ours == theirs:
            return ours != theirs
        if "radius" in options:
            return ((ours - theirs) / self.ranges[name]) ** 2
        if "tolerance" in options:
            share, amounts = options["tolerance"]
            return abs(ours - theirs) > Fraction(amounts.get(name, Fraction(share) * self.ranges[name]))
        return ours < theirs or "dominance" not in options

    def tells(self, subset, x, y):
        terms = [self.term(name, x, y) for name in subset]
        return any(term is True for term in terms) or sum(terms) > Fraction(self.options.get("radius", 0)) ** 2

    @cached_property
    def pairs(self):
        """Those with different decisions, the worse row first."""
        return [(x, y) for x, y in product(self.rows, repeat=2) if self.decision(x) < self.decision(y)]

    def possible(self, subset):
        """For each row, its decision and those of the rows that it is in an untold pair with."""
        possible = {row: {self.decision(row)} for row in self.rows}
        for x, y in self.pairs:
            if not self.tells(subset, x, y):
                possible[x].add(self.decision(y))
                possible[y].add(self.decision(x))
        return possible

    def region(self, subset):
        return [row for row, decisions in self.possible(subset).items() if len(decisions) == 1]

    @cached_property
    def full(self):
        return self.possible(self.names)

    def quality(self, subset):
        if self.options["criterion"] == "positive":
            return len(self.region(subset))
        if self.options["criterion"] == "generalized":
            return sum(decisions == self.full[row] for row, decisions in self.possible(subset).items())
        return sum(self.tells(subset, x, y) for x, y in self.pairs)

    @cached_property
    def sufficient(self):
        needed = (1 - Fraction(self.options.get("epsilon", 0))) * self.quality(self.names)
        return {subset for subset in self.subsets if self.quality(subset) >= needed}

    @property
    def subsets(self):
        return [frozenset(subset) for size in range(len(self.names) + 1) for subset in combinations(self.names, size)]

    def reducts(self):
        return {one for one in self.sufficient if not any(one - {name} in self.sufficient for name in one)}


def random_case(random, relation, rows=None, attributes=None, epsilon=False):
    """Tenths in no order, so that gaps fall exactly on a tolerance or a radius; with text, constants and gaps."""
    rows, gaps = rows or random.randint(2, 12), random.choice([0, 0, 0.15])
    kinds = ["tenths", *random.choices(["tenths", "tenths", "large", "text", "constant"], k=attributes or 4)]
    values = {
        "tenths": [str(tenths / 10) for tenths in range(-3, 8)],
        "large": [str(10**14 + step) for step in range(0, 11, 2)],
        "text": GRADES,
        "constant": ["7"],
    }
    columns = {}
    for number, kind in enumerate(kinds, 1):
        cells = random.choices(values[kind], k=rows)
        columns[f"a{number}"] = cells[:1] + [None if random.random() < gaps else cell for cell in cells[1:]]
    repeated = [*range(rows), *random.choices(range(rows), k=random.randint(0, 3))]
    columns = {name: [cells[row] for row in repeated] for name, cells in columns.items()}
    columns["decision"] = random.choices(["30", "10", "20"][: random.randint(2, 3)], k=len(repeated))
    options = {"criterion": random.choice(CRITERIA[relation]), "missing": random.choice(["value", "any", "drop"])}
    if epsilon:
        options["epsilon"] = random.choice(["0.1", "0.25", "0.5"])
    if relation == "equality":
        options["missing"] = "any"
    elif relation == "tolerance":
        amounts = {"a1": random.choice(["0", "0.1", "0.3"])} if random.random() < 0.5 else {}
        options["tolerance"] = [random.choice(["0.1", "0.2", "0.25", "0.5"]), amounts]
    elif relation == "radius":
        options["radius"] = random.choice(["0", "0.1", "0.2", "0.5", "1"])
    else:
        texts = [name for name, kind in zip(columns, kinds, strict=False) if kind == "text"]
        order = {name: GRADES for name in texts if random.random() < 0.6}
        lower = [name for name in columns if (name in order or name not in texts) and random.random() < 0.3]
        options |= {"dominance": True, "order": order, "lower": lower}
    return Case(columns, options)
