"""Generated families of short clauses, whose minimal hitting sets are long."""

from itertools import combinations, product
from random import Random

Clauses = list[tuple[int, ...]]


def random_sets(attributes: int, size: int, density: float) -> Clauses:
    """Each set of `size` attributes with that probability. Size 2 makes a random graph."""
    random = Random(attributes)
    return [clause for clause in combinations(range(attributes), size) if random.random() < density]


def bipartite(side: int, density: float) -> Clauses:
    random = Random(side)
    return [pair for pair in product(range(side), range(side, 2 * side)) if random.random() < density]


def tree(attributes: int) -> Clauses:
    """Each attribute hangs from an earlier one, drawn at random."""
    random = Random(attributes)
    return [(random.randrange(child), child) for child in range(1, attributes)]


def grid(rows: int, columns: int) -> Clauses:
    """One row makes a path."""
    across = [(cell, cell + 1) for cell in range(rows * columns) if (cell + 1) % columns]
    return [*across, *((cell, cell + columns) for cell in range((rows - 1) * columns))]


def threshold(attributes: int) -> Clauses:
    return [(low, high) for high in range(2, attributes + 1, 2) for low in range(1, high)]


def matching(attributes: int) -> Clauses:
    return [(first, first + 1) for first in range(0, attributes, 2)]


def self_dual_fano(copies: int) -> Clauses:
    """Murakami and Uno's SDFP family on `7 * copies + 2` attributes, which is its own dual."""
    lines = [tuple(sorted((start + step) % 7 for step in (0, 1, 3))) for start in range(7)]
    planes = [[tuple(7 * copy + point for point in line) for line in lines] for copy in range(copies)]
    left, right = 7 * copies, 7 * copies + 1
    one_line = [(*line, left) for plane in planes for line in plane]
    return [(left, right), *one_line, *((*sum(choice, ()), right) for choice in product(*planes))]
