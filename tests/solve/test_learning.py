from random import Random

import pytest
from asking import admitted, cost, random_case, random_filters

from satreduct.base.tunables import tuned
from satreduct.solve import tables
from satreduct.solve.learning import Learner


@pytest.mark.parametrize("seed", range(3))
def test_a_minimum_that_learns_within_one_search(seed, monkeypatch):
    tuned.change(small_scan_cells=-1, seed_pairs=1, clauses_a_failure=1, welcome_work=0, first_candidates=1)
    tuned.change(sweeping_clauses=0, spare_candidates=4, linking_work=10**12)
    random, sweeps, sweep = Random(seed), [], Learner._sweep
    monkeypatch.setattr(Learner, "_sweep", lambda *arguments: sweeps.append(sweep(*arguments)) or sweeps[-1])
    monkeypatch.setattr(tables, "_offer_any", lambda *_: None)  # which would teach nearly every clause
    for _ in range(60):
        problem, clauses = random_case(random, rows=40, attributes=9)
        filters = random_filters(random, clauses, problem.attributes)
        expected, best = admitted(clauses, filters), problem.minimum(**filters)
        assert best.cost == min((cost(reduct, filters) for reduct in expected), default=None)
        assert set(map(frozenset, best.reducts)) <= expected
    assert None in sweeps
