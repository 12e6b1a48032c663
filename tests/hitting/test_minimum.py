"""Each method behind `minimum` on its own, and all together, against brute force and against one another."""

from itertools import combinations, islice
from random import Random

import numpy as np
import pytest
from asking import check_minimum, hard_family, random_filters

from satreduct import Problem
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting import covering
from satreduct.hitting.bounds import Bounds
from satreduct.hitting.branching import Branching
from satreduct.hitting.engine import UNBOUNDED, Filters, Quota
from satreduct.hitting.greedy import Greedy
from satreduct.hitting.reducing import reduced
from satreduct.hitting.relaxation import Relaxation
from satreduct.hitting.simplify import Part, whole

WIDTH = 14
SUBSETS = np.arange(1 << WIDTH, dtype=np.uint64)[:, None]
HOLDS = sets.unpack(SUBSETS, WIDTH).astype(np.int64)


def random_clauses(random, width, count):
    sizes = random.choice([[2], [2], [3], [2, 3], [2, 3, 4, 6], [5]])
    masks = (sets.mask_of(random.sample(range(width), random.choice(sizes))) for _ in range(count))
    return sets.canonical(sets.from_masks(masks, sets.words_for(width)))


def random_costs(random, width):
    """Among them some that floats cannot tell apart, and some of very different scales."""
    choices = [[1], [1], range(1, 101), range(4), [6, 9, 15], range(10**17, 10**17 + 3), [1, 10**6, 10**12]]
    return tuple(random.choices(random.choice(choices), k=width))


def cheapest(clauses, costs, filters):
    hitting = ~sets.disjoint(clauses, SUBSETS).any(axis=0) & filters.admits(SUBSETS)
    return int((HOLDS[hitting] @ np.array(costs)).min(initial=sum(costs) + 1))


def after_branching(part, costs, filters):
    """The bounds, and whether every set that was proposed hit every clause."""
    bounds, all_hit = Bounds(filters, costs), True
    for lower, proposal, _ in Relaxation(part, bounds, 1).turns(Branching.branch_and_cut):
        if proposal is not None and sets.meets(part.clauses, proposal).all():
            bounds.offer(proposal)
        elif proposal is not None:
            all_hit = False
        bounds.raise_to(lower)
    return bounds, all_hit


@pytest.mark.parametrize("turn_work", [1, 10**6])
def test_branching_finds_and_proves_the_cheapest(turn_work):
    tuned.change(strand_work=turn_work)
    random = Random(turn_work)
    for _ in range(150):
        clauses, costs = random_clauses(random, WIDTH, random.randint(1, 60)), random_costs(random, WIDTH)
        groups = [Quota(tuple(random.choices([0, 1], k=WIDTH)), random.randint(1, 5)) for _ in range(2)]
        quotas = tuple(quota for quota in [*groups, Quota(costs, sum(costs) // 2)] if random.random() < 0.2)
        include = random.choice([0, 0, 0, 5])
        filters = Filters(random.choice([UNBOUNDED, UNBOUNDED, 4, 8]), include=include, quotas=quotas)
        bounds, all_hit = after_branching(Part(clauses, include), costs, filters)
        assert all_hit
        assert bounds.lower == bounds.upper == cheapest(clauses, costs, filters)


@pytest.mark.parametrize(
    "shortage",
    [
        {"branching_levels": 2},
        {"tableau_cells": 250},
        {"listed_literals": 40, "relaxed_literals": 1, "relaxed_clauses": 1},
        {"cut_fractions": 3},
        {"cut_literals": 0},
    ],
    ids=str,
)
def test_short_of_room_its_bounds_still_hold(shortage):
    tuned.change(**shortage)
    random = Random(0)
    for _ in range(40):
        clauses, costs = random_clauses(random, WIDTH, 50), random_costs(random, WIDTH)
        bounds, _ = after_branching(Part(clauses), costs, Filters())
        assert bounds.lower <= cheapest(clauses, costs, Filters()) <= bounds.upper


def test_clauses_that_are_held_back_join_when_they_are_missed():
    tuned.change(relaxed_literals=1, relaxed_clauses=1)
    random, missed = Random(0), 0
    for _ in range(40):
        clauses, costs = random_clauses(random, WIDTH, 50), random_costs(random, WIDTH)
        bounds, all_hit = after_branching(Part(clauses), costs, Filters())
        assert bounds.lower == bounds.upper == cheapest(clauses, costs, Filters())
        missed += not all_hit
    assert missed > 30


@pytest.mark.parametrize("seed", range(12))
def test_branching_agrees_with_highs_where_cuts_matter(seed):
    random = Random(seed)
    width, count, size = [(80, 200, 2), (30, 170, 2), (36, 80, 3)][seed % 3]
    clauses = Problem.from_sets(hard_family(random, width, count, size)).clauses()
    costs = tuple(random.randint(10, 14) if seed % 2 else 1 for _ in range(width))
    *_, expected = covering.turns(Part(clauses), Filters(), costs, Clock())
    bounds, _ = after_branching(Part(clauses), costs, Filters())
    assert bounds.lower == bounds.upper == expected.lower


def test_the_local_search_reaches_the_cheapest():
    random = Random(0)
    for _ in range(40):
        clauses, costs = random_clauses(random, WIDTH, 40), tuple(random.choices(range(1, 9), k=WIDTH))
        bounds = Bounds(Filters(), costs)
        for turn in islice(Branching(Part(clauses), bounds).walk(), 3):
            if turn.proposal is not None:
                assert sets.meets(clauses, turn.proposal).all()
                bounds.offer(turn.proposal)
        assert bounds.upper == cheapest(clauses, costs, Filters())


def test_reducing_keeps_a_cheapest_set_and_minimal_sets_stay_minimal():
    random, shrunk = Random(0), 0
    for _ in range(400):
        clauses, costs = random_clauses(random, WIDTH, random.randint(3, 30)), random_costs(random, WIDTH)
        part = reduced(whole(clauses, Filters()), costs, Clock())
        paid = Bounds(Filters(), costs).cost(part.forced)
        assert paid + cheapest(part.clauses, costs, Filters()) == cheapest(clauses, costs, Filters())
        reduct = Greedy(part.clauses, costs, Clock()).complete(part.forced)
        assert sets.meets(clauses, reduct).all()
        assert not any(sets.meets(clauses, reduct ^ 1 << one).all() for one in sets.members(reduct))
        shrunk += len(part.clauses) < len(clauses)
    assert shrunk > 200


@pytest.mark.parametrize("room", [0, 1 << 16])
def test_with_the_branching_as_favourite_every_filter_holds(room):
    """With no room for a tableau, HiGHS takes its place."""
    tuned.change(maxsat_first_clauses=0, deep_reduct=0, tableau_cells=room, few_attributes=0, plain_sets=0)
    random = Random(room)
    for _ in range(100 if room else 30):
        family = hard_family(random, 7, 9, random.choice([2, 3])) + random.sample(
            list(combinations(range(7, 12), 2)), 6
        )
        problem = Problem.from_sets(family)
        clauses = set(map(frozenset, problem.unpack(problem.clauses())))
        check_minimum(problem, clauses, random_filters(random, clauses, problem.attributes))


def test_components_are_proved_apart():
    tuned.change(component_work=1)
    random = Random(0)
    blocks = [
        [[100 * block + one for one in clause] for clause in hard_family(random, 24, 70, 3)] for block in range(8)
    ]
    problem, heard = Problem.from_sets(clause for block in blocks for clause in block), []
    least = sum(min(Problem.from_sets(block).count().sizes) for block in blocks)
    best = problem.minimum(improved=heard.append)
    assert (best.size, best.optimal) == (least, True)
    assert all(known.lower_bound <= least <= known.size for known in heard)
    assert problem.minimum(max_size=least).size == least
    assert problem.minimum(max_size=least - 1).verdict == "there is no such reduct"


def test_the_first_of_equal_columns_is_chosen():
    assert Problem.from_sets(map(list, ["abc", "de", "fgh"])).minimum().reducts[0] == ("a", "d", "f")
