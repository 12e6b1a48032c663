"""One suite for every engine: each question against brute force."""

from random import Random

import naive
import numpy as np
import pytest
from asking import check_every_question, hard_family, packed, random_case, random_family, random_filters

from satreduct import Problem
from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting import sat, simplify
from satreduct.hitting.engine import Filters
from satreduct.hitting.search import Search
from satreduct.solve.request import ENGINES


def check(make, seed, cases, **how):
    random = Random(seed)
    for _ in range(cases):
        problem, clauses = make(random)
        check_every_question(problem, clauses, random_filters(random, clauses, problem.attributes), **how)
        assert set(map(frozenset, problem.unpack(problem.clauses()))) == clauses


@pytest.fixture
def tiny_steps(monkeypatch):
    """Makes small problems take the paths of large ones: components, outer factors, split cubes and stops."""
    tuned.change(few_attributes=0)
    tuned.change(factor_sets=3)
    tuned.change(inner_sets=2)
    tuned.change(sat_cube_reducts=2)
    tuned.change(task_work=1)


@pytest.mark.parametrize("engine", ENGINES)
def test_tables(engine):
    check(random_case, 1, 150, engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("width", [12, 63, 64, 65, 128, 129])
def test_families(engine, width):
    check(lambda random: random_family(random, width), width, 25, engine=engine)


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.usefixtures("tiny_steps")
def test_simplified_and_stopped_often(engine, jobs):
    cases = 2 if (engine, jobs) == ("sat", 3) else 50  # each question then starts processes
    check(lambda random: random_family(random, random.choice([12, 70])), jobs, cases, engine=engine, jobs=jobs)


@pytest.mark.parametrize(("engine", "tips"), [("search", 0), ("search", 64), ("sat", 0)])
@pytest.mark.usefixtures("tiny_steps")
def test_peeled(engine, tips):
    tuned.change(peeled_attributes=1, peeled_clauses=0, peeled_size=64, peeled_tips=tips, twin_sample=0)
    check(lambda random: random_family(random, random.choice([12, 70])), tips, 40, engine=engine, jobs=1)


@pytest.mark.parametrize("solver", sat.SOLVERS)
def test_solvers(solver):
    check(random_family, 2, 30, engine="sat", solver=solver)
    problem = Problem.from_sets(hard_family(Random(0), 24, 30, 6))
    assert np.array_equal(
        packed(problem.reducts(engine="sat", solver=solver)), packed(problem.reducts(engine="search"))
    )


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
@pytest.mark.parametrize("budget", [0, 3_000_000, 10**12])
def test_learning(engine, budget, monkeypatch):
    """With no budget the scan does all; with a small one it takes over midway."""
    tuned.change(small_scan_cells=-1)
    tuned.change(linking_work=budget)
    tuned.change(seed_pairs=1)
    tuned.change(first_candidates=1)
    for name in "few_pairs", "sampled_pairs", "clauses_a_failure", "shortening_rows":
        tuned.change(**{name: 1})
    tuned.change(many_wild_rows=4)
    check(random_case, budget, 70, engine=engine)


def test_minimum_by_search_alone(monkeypatch):
    tuned.change(maxsat_first_clauses=0, reduced_degree=0, crowded_clauses=0, search_first_work=10**12)
    tuned.change(strand_work=1)
    check(random_family, 4, 150)


@pytest.mark.parametrize("seed", range(6))
def test_minimum_where_greedy_fails(seed, monkeypatch):
    random = Random(seed)
    problem = Problem.from_sets(hard_family(random, 26, 70, 4))
    costs = {name: random.randint(1, 30) if seed % 2 else 1 for name in problem.attributes}
    least = min(sum(map(costs.get, reduct)) for reduct in problem.reducts())
    assert problem.minimum(costs=costs).cost == least
    tuned.change(maxsat_first_clauses=0)
    tuned.change(strand_work=1000)
    assert problem.minimum(costs=costs, jobs=1) == problem.minimum(costs=costs, jobs=3)
    assert problem.minimum(costs=costs).cost == least


@pytest.mark.parametrize("width", [63, 64, 65, 127, 128, 129, 300])
def test_search_across_words(width):
    """Every attribute is in play and none has a twin, so the kernel really works at this width."""
    random = Random(width)
    family = [{a for a in range(width) if random.random() < 0.8} for _ in range(24)]
    problem = Problem.from_sets(family)
    columns = {a: frozenset(i for i, one in enumerate(family) if a in one) for a in range(width)}
    singles = {(str(a),) for a in columns if len(columns[a]) == 24}
    rest = [a for a in columns if len(columns[a]) < 24]
    pairs = {(str(a), str(b)) for a in rest for b in rest if a < b and len(columns[a] | columns[b]) == 24}
    assert set(problem.reducts(engine="search", max_size=2)) == singles | pairs
    if width < 70:
        assert np.array_equal(packed(problem.reducts(engine="search")), packed(problem.reducts(engine="sat", jobs=1)))


@pytest.mark.parametrize("width", [31, 32, 33, 40, 70, 140])
def test_search_narrows_to_half_words(width):
    """Candidates fall to 32 at many depths here, scattered over the words, with and without limits."""
    random = Random(width)
    problem = Problem.from_sets([range(width), *hard_family(random, width, 9 if width < 50 else 5, width // 3)])
    costs = {name: random.randint(1, 9) for name in problem.attributes}
    for filters in {"max_size": 3}, {"costs": costs, "max_cost": 9, "at_least": [(1, problem.attributes[::3])]}:
        found, expected = (packed(problem.reducts(engine=engine, jobs=1, **filters)) for engine in ("search", "sat"))
        assert len(found)
        assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("attributes", "count", "size"), [(20, 40, 5), (44, 16, 12), (90, 30, 88), (150, 12, 146), (16, 3000, 8)]
)
def test_search_order_is_the_same_wherever_it_stops(attributes, count, size):
    clauses = Problem.from_sets(hard_family(Random(count), attributes, count, size)).clauses()
    engine = Search(clauses, Filters())

    def listed(budget, rows):
        cubes, found = simplify.Part(clauses).root, []
        while len(cubes):
            step = engine.advance(cubes, budget, rows)
            cubes, found = step.rest, found + sets.to_masks(step.reducts)
        return found

    whole = listed(10**12, 10**6)
    assert len(whole) == len(set(whole)) > 100
    assert listed(1, 10**3) == listed(10**12, 1) == listed(5000, 50) == whole


def test_a_deep_search_outgrows_its_stack(monkeypatch):
    tuned.change(stack_words=0)
    family = [[2 * pair + (choice >> pair & 1) for pair in range(11)] for choice in range(1 << 11)]
    reducts = Problem.from_sets(family).reducts(engine="search")
    assert set(reducts) == {(str(2 * pair), str(2 * pair + 1)) for pair in range(11)}


def test_brute_force_itself():
    assert naive.hitting_sets(["ab", "bc"]) == {frozenset("b"), frozenset("ac")}
    assert naive.hitting_sets([]) == {frozenset()}
    assert naive.hitting_sets([""]) == set()
