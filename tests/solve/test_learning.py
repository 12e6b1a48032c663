from random import Random

import numpy as np
import pytest
from asking import check_minimum, random_case, random_filters

from satreduct import Problem
from satreduct.base.tunables import tuned
from satreduct.solve import tables
from satreduct.solve.clauses import ClauseSource
from satreduct.solve.learning import Learner


def check_minima(random):
    for _ in range(60):
        problem, clauses = random_case(random, rows=40, attributes=9)
        check_minimum(problem, clauses, random_filters(random, clauses, problem.attributes))


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_that_learns_within_one_search(seed, monkeypatch):
    tuned.change(small_scan_cells=-1, seed_pairs=1, clauses_a_failure=1, welcome_work=0, first_candidates=1)
    tuned.change(sweeping_clauses=0, spare_candidates=4, linking_work=10**12)
    random, sweeps, sweep = Random(seed), [], Learner._sweep
    monkeypatch.setattr(Learner, "_sweep", lambda *arguments: sweeps.append(sweep(*arguments)) or sweeps[-1])
    monkeypatch.setattr(tables, "_offer_any", lambda *_: None)  # which would teach nearly every clause
    check_minima(random)
    assert None in sweeps


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_whose_searches_are_cut_short(seed, monkeypatch):
    tuned.change(small_scan_cells=-1, seed_pairs=1, clauses_a_failure=1, linking_work=10**12)
    tuned.change(learning_patience_work=1, reduced_literals=0, plain_sets=0, deep_reduct=2)
    random, mended, offer_near = Random(seed), [], Learner.offer_near
    monkeypatch.setattr(Learner, "offer_near", lambda *arguments: mended.append(offer_near(*arguments)))
    check_minima(random)
    assert mended


def test_learning_gives_way_to_the_scan_within_a_search_that_cannot_end(monkeypatch):
    """Sparse rows have long reducts, and no one could prove a minimum even of their first clauses."""

    class Scanning(Exception):
        pass

    def scan(*_):
        raise Scanning

    monkeypatch.setattr(ClauseSource, "minimise", scan)
    random = np.random.default_rng(0)
    problem = Problem.from_arrays(
        random.random((500, 300)) < 0.9 / np.arange(4, 304) ** 0.7, random.integers(0, 4, 500)
    )
    with pytest.raises(Scanning):
        problem.minimum(time_limit=60, jobs=1)
