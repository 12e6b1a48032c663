"""Counting along an order, against brute force and against recurrences."""

from collections import Counter
from math import comb
from random import Random

import naive
import pytest

from satreduct import Problem
from satreduct.base.tunables import tuned
from satreduct.hitting import ordering


def grid(rows, columns):
    across = [((row, column - 1), (row, column)) for row in range(rows) for column in range(1, columns)]
    down = [((row - 1, column), (row, column)) for row in range(1, rows) for column in range(columns)]
    return [[f"{row}-{column}" for row, column in edge] for edge in across + down]


@pytest.fixture
def always():
    tuned.change(trial_clauses=0, plain_sets=0, few_attributes=0)
    tuned.change(frontier_least_work=0, frontier_state_work=0, frontier_width=100, frontier_literals=100)


@pytest.mark.usefixtures("always")
@pytest.mark.parametrize("seed", range(60))
def test_counts_equal_brute_force(seed):
    random = Random(seed)
    family = [random.sample("abcdefghi", random.choice([2, 2, 3, 4])) for _ in range(random.randint(3, 12))]
    family = [[*one, "twin"] if "a" in one else one for one in family] + [["core"], ["x", "y"]]
    every = naive.hitting_sets(family)
    names = sorted({name for one in family for name in one})
    include, exclude = ([random.choice(names[::-1][3:])] if random.random() < 0.3 else [] for _ in range(2))
    exclude = [name for name in exclude if name not in (*include, "core")]
    max_size = random.choice([None, len(random.choice(sorted(map(sorted, every))))])
    wanted = [one for one in every if one >= set(include) and not one & set(exclude) and len(one) <= (max_size or 99)]
    found = Problem.from_sets(family).count(include=include, exclude=exclude, max_size=max_size, by_attribute=True)
    assert found.sizes == Counter(map(len, wanted))
    assert +Counter(found.by_attribute) == Counter(name for one in wanted for name in one)
    assert found.engine == "frontier" or exclude


@pytest.mark.usefixtures("always")
@pytest.mark.parametrize("seed", range(40))
def test_any_order_forks_rightly(seed, monkeypatch):
    """A random order parts sparse clauses into many groups, with needs that span them."""
    random = Random(seed)
    monkeypatch.setattr(ordering, "_candidates", lambda clauses: [sorted(set().union(*clauses), key=shuffled.index)])
    shuffled = random.sample(range(64), 64)
    family = [[new, *random.sample(range(new), min(new, random.choice([1, 1, 2])))] for new in range(1, 17)]
    family = [[*one, 20] if 5 in one else one for one in family]
    how = {"by_attribute": True, "max_size": random.choice([None, 8])}
    found, searched = (Problem.from_sets(family).count(engine=engine, **how) for engine in ("auto", "search"))
    assert (found.engine, found.sizes, found.by_attribute) == ("frontier", searched.sizes, searched.by_attribute)


def test_a_path_of_a_thousand_by_size():
    """The attributes left out of a reduct are two or three apart, and at most one from each end."""
    found = Problem.from_sets(grid(1, 1000)).count()
    assert found.sizes == {1000 - out: comb(out + 1, 1001 - 2 * out) for out in range(334, 501)}


def test_shuffled_grids_and_trees_find_an_order():
    random = Random(0)
    edges, tree = grid(4, 14), [[str(child // 2), str(child)] for child in range(2, 2048)]
    random.shuffle(edges)
    found = Problem.from_sets(edges).count(by_attribute=True)
    searched = Problem.from_sets(edges).count(by_attribute=True, engine="search")
    assert (found.sizes, found.by_attribute) == (searched.sizes, searched.by_attribute)
    assert Problem.from_sets(grid(4, 40)).count().engine == "frontier"
    inside, covered, free = 1, 0, 1  # a root that is left out; needs none left out above; has no child left out
    for _ in range(10):
        inside, covered, free = (covered + free) ** 2, (inside + covered) ** 2 - covered**2, covered**2
    assert Problem.from_sets(tree).count().count == inside + covered
