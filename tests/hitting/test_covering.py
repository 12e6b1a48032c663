import threading
from random import Random

import pytest
from asking import check_minimum, hard_family, random_filters

from satreduct import Problem
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.covering import turns
from satreduct.hitting.engine import Filters
from satreduct.hitting.simplify import whole


def last_turn(problem, costs):
    *_, last = turns(whole(problem.clauses(), Filters()), Filters(), costs, Clock())
    return last


@pytest.mark.parametrize("seed", range(6))
def test_its_bound_meets_the_optimum(seed):
    random = Random(seed)
    problem = Problem.from_sets([*hard_family(random, 20, 40, 3), [30]])
    costs = tuple(50 * random.randint(0, 30) for _ in problem.attributes)
    least = min(sum(costs[a] for a in sets.members(m)) for b in problem.reducts().batches() for m in sets.to_masks(b))
    last = last_turn(problem, costs)
    assert last.lower == sum(costs[attribute] for attribute in sets.members(last.proposal)) == least


def test_costs_that_floats_cannot_tell_apart_are_not_proved():
    problem = Problem.from_sets([[0, 1], [1, 2], [0, 2]])
    assert last_turn(problem, (10**17 + 1, 10**17, 10**17 + 2)).lower < 2 * 10**17
    tuned.change(highs_wait_work=-(10**12), reduced_degree=0)
    assert problem.minimum(costs={0: 10**17 + 1, 1: 10**17, 2: 10**17 + 2}).reducts == [("0", "1")]


@pytest.mark.parametrize("seed", range(40))
def test_going_first_it_keeps_to_every_filter(seed):
    tuned.change(highs_wait_work=-(10**12), reduced_degree=0)
    random = Random(seed)
    problem = Problem.from_sets(hard_family(random, 10, 14, 3))
    clauses = set(map(frozenset, problem.unpack(problem.clauses())))
    check_minimum(problem, clauses, random_filters(random, clauses, problem.attributes))


def test_a_stopped_minimum_leaves_no_thread():
    tuned.change(highs_wait_work=0)
    assert not Problem.from_sets(hard_family(Random(0), 300, 1200, 3)).minimum(time_limit=0.5).optimal
    for thread in threading.enumerate():
        if thread.name == "satreduct-highs":
            thread.join(20)
            assert not thread.is_alive()
