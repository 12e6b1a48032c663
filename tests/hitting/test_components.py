"""Bounds and limits on a problem whose components are answered apart, some listed beforehand and some searched."""

from itertools import pairwise

import pytest
from asking import check_every_question

from satreduct import Problem
from satreduct.base.tunables import tuned

# Three paths. The first has two reducts, of sizes one and two; the others have four each.
CLAUSES = [set(edge) for path in ("abc", "defgh", "ijklm") for edge in pairwise(path)]


@pytest.mark.parametrize("engine", ["auto", "search"])
@pytest.mark.parametrize(
    "filters",
    [
        pytest.param({"max_size": 5}, id="room for only the smallest listed set"),
        pytest.param({"at_least": [(1, ["a"])]}, id="a floor in the listed component"),
        pytest.param({"at_least": [(1, ["d"])]}, id="a floor in one searched component"),
        pytest.param({"at_most": [(1, ["a", "d", "h"])]}, id="a ceiling across components"),
    ],
)
def test_filters(engine, filters, monkeypatch):
    tuned.change(few_attributes=0)
    tuned.change(factor_sets=3)
    check_every_question(Problem.from_sets(CLAUSES), CLAUSES, filters, engine=engine)
