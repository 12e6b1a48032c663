"""What is particular to the `sat` engine: neighbours, closed stems, and cubes that a solver gives up."""

from random import Random

import numpy as np
import pytest
from asking import check_every_question, hard_family, packed, random_family, random_filters

from satreduct import Problem
from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube, Meter
from satreduct.hitting.engine import Filters
from satreduct.hitting.neighbours import Known
from satreduct.hitting.sat import SOLVERS, Sat
from satreduct.hitting.simplify import Part


@pytest.fixture(autouse=True)
def eager_swaps():
    tuned.change(sat_swapping_reducts=0, sat_seed_models=1)


@pytest.mark.parametrize(
    "limits", [{}, {"sat_cube_blocks": 2}, {"sat_cube_words": 3}, {"sat_cube_work": 30_000}, {"sat_cube_clauses": 2}]
)
def test_against_brute_force_wherever_a_cube_is_given_up(limits):
    tuned.change(**limits)
    random = Random(5)
    for _ in range(25):
        problem, clauses = random_family(random, random.choice([12, 70]))
        filters = random_filters(random, clauses, problem.attributes)
        check_every_question(problem, clauses, filters, engine="sat", jobs=1)


@pytest.mark.parametrize("solver", [SOLVERS[0], SOLVERS[-1]])
@pytest.mark.parametrize(("attributes", "count", "size"), [(18, 150, 7), (24, 30, 2), (70, 9, 40)])
def test_against_the_search(attributes, count, size, solver):
    tuned.change(sat_cube_blocks=300)
    problem = Problem.from_sets(hard_family(Random(0), attributes, count, size))
    costs, typical = {name: 1 + int(name) % 9 for name in problem.attributes}, int(problem.minimum().cost) + 1
    floor = [(2, problem.attributes[::2])]
    for filters in {}, {"max_size": typical}, {"costs": costs, "max_cost": 5 * typical}, {"at_least": floor}:
        found = packed(problem.reducts(engine="sat", solver=solver, jobs=1, **filters))
        assert len(found) > 10
        assert np.array_equal(found, packed(problem.reducts(engine="search", jobs=1, **filters)))


def test_a_closed_stem_blocks_its_group_and_nothing_else():
    clauses = sets.from_masks([0b0000111, 0b1111000], 1)
    known = Known(Cube.of(clauses, Filters(), 0, 0b1111111, Meter()).narrowed(), 1)
    known.seeds.append(0b0001001)
    assert sorted(sets.to_masks(known.spread())) == [0b001, 0b010, 0b100]
    assert sorted(sets.to_masks(known.reducts())) == sorted(1 << a | 1 << b for a in range(3) for b in range(3, 7))


@pytest.mark.parametrize(("attributes", "count", "size"), [(20, 40, 5), (26, 45, 2)])
def test_the_order_is_the_same_wherever_it_stops(attributes, count, size):
    tuned.change(sat_cube_blocks=40)
    clauses = Problem.from_sets(hard_family(Random(count), attributes, count, size)).clauses()
    engine = Sat(clauses, Filters(), solver="glucose4")

    def listed(budget):
        cubes, found = Part(clauses).root, []
        while len(cubes):
            step = engine.advance(cubes, budget, 10**6)
            cubes, found = step.rest, found + sets.to_masks(step.reducts)
        return found

    whole = listed(10**12)
    assert len(whole) == len(set(whole)) > 100
    assert listed(1) == listed(3_000_000) == whole
