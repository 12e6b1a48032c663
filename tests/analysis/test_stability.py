import json
import pickle
from dataclasses import replace
from random import Random

import naive
import numpy as np
import pytest

import satreduct
from satreduct import Problem
from satreduct.analysis import stability
from satreduct.analysis.nearest import held_out_accuracy
from satreduct.base.clock import Clock
from satreduct.errors import InputError, TimeLimitError
from satreduct.table.binning import Binning
from satreduct.table.meaning import Meaning


def planted(rows=60, **options):
    cells = np.random.default_rng(0).integers(3, size=(rows, 9))
    return Problem.from_arrays(cells, (cells[:, 2] + cells[:, 6]) % 2, **options)


def test_a_true_rule_is_stable_and_no_chance():
    found = planted().stability(folds=5, shuffles=19)
    assert found.selected == {"a3": 5, "a7": 5}
    assert (found.overlap, found.accuracy, found.p_value, found.complete) == (1, 1, 0.05, True)
    assert found
    assert found.verdict.endswith("0 of 19 tries, so it is unlikely to be chance")
    assert planted().stability(folds=0, shuffles=3).verdict.endswith("too few tries to tell")


@pytest.mark.parametrize(
    ("shape", "options"),
    [((16, 10), {}), ((30, 3), {"criterion": "majority"}), ((24, 4), {"criterion": "positive"})],
    ids=["consistent", "majority", "inconsistent"],
)
def test_noise_is_seldom_called_significant(shape, options):
    """With four shuffles the least p-value is 0.2, which noise may reach one time in five."""
    p_values = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        problem = Problem.from_arrays(random.integers(2, size=shape), random.integers(2, size=shape[0]), **options)
        p_values.append(problem.stability(folds=0, shuffles=4, seed=seed, jobs=1).p_value)
    assert 0 < np.mean(np.array(p_values) <= 0.2) <= 0.3


def test_shuffles_are_judged_as_a_full_search_would():
    random = np.random.default_rng(3)
    cells, decisions = random.integers(3, size=(16, 8)), random.integers(2, size=16)
    found = Problem.from_arrays(cells, decisions).stability(folds=0, shuffles=30, seed=5)
    shuffles = (np.random.default_rng([5, number + 1]).permutation(decisions) for number in range(30))
    sizes = [Problem.from_arrays(cells, shuffled).minimum().size for shuffled in shuffles]
    assert 0 < found.as_good == sum(size <= found.size for size in sizes) < 30


def test_shuffles_that_fit_worse_are_not_as_good_for_having_no_reduct():
    numbers = np.random.default_rng(0).random((60, 3))
    found = Problem.from_arrays(numbers, numbers[:, 1] > 0.5, discretize="mdl").stability(folds=0, shuffles=19)
    assert (found.reduct, found.worse_fits, found.p_value) == (("a2",), 19, 0.05)


def test_each_fold_is_binned_without_its_held_out_rows(monkeypatch):
    numbers, seen, cuts = np.random.default_rng(0).random((40, 3)), [], Binning.cuts
    problem = Problem.from_arrays(numbers, numbers[:, 1] > 0.5, discretize="mdl")
    monkeypatch.setattr(Binning, "cuts", lambda self, table: seen.append(table.rows) or cuts(self, table))
    problem.stability(folds=4, shuffles=1)
    assert seen == [30, 30, 30, 30, 40]


def test_an_undecided_shuffle_counts_against_the_reduct(monkeypatch):
    def out_of_time(*_):
        raise TimeLimitError

    monkeypatch.setattr(stability._Trials, "_shuffled", out_of_time)
    found = planted().stability(folds=0, shuffles=30)
    assert (found.undecided, found.p_value, found.complete, bool(found)) == (30, 1, False, False)
    assert "leaves the question open" in found.verdict
    assert "may be chance" in replace(found, as_good=9, undecided=0).verdict


@pytest.mark.parametrize("missing", ["value", "any"])
def test_the_nearest_rows_vote(missing):
    for seed in range(30):
        table = naive.random_table(Random(seed), attributes=4, rows=20).under(missing)
        known, held_out, columns = np.arange(5, table.rows), np.arange(5), [0, 2, 3][: seed % 4]
        commonness, right = np.bincount(table.decisions[known]), 0
        for row in held_out:
            ours, theirs = table.codes[columns][:, [row]], table.codes[columns][:, known]
            distances = ((ours != theirs) & ((missing != "any") | (ours > 0) & (theirs > 0))).sum(axis=0)
            votes = np.bincount(table.decisions[known][distances == distances.min()], minlength=len(commonness))
            right += (100 * votes + commonness).argmax() == table.decisions[row]
        assert held_out_accuracy(table, Meaning(missing=missing), columns, known, held_out, 0, Clock())[0] == right / 5


def test_jobs_change_nothing():
    problem = planted(rows=14)
    assert problem.stability(shuffles=10, jobs=1) == problem.stability(shuffles=10, jobs=3)


@pytest.mark.parametrize("options", [{"folds": 1}, {"folds": 61}, {"shuffles": -1}, {"seed": -1}])
def test_bad_numbers(options):
    with pytest.raises(InputError, match="must be"):
        planted().stability(**options)


def test_the_command(run, table_file):
    path = table_file("a,b,d / " + " / ".join(["0,0,n", "0,1,y", "1,0,n", "1,1,y"] * 5))
    found = satreduct.load(path).stability(folds=3, shuffles=4)
    status, out, _ = run("stability", path, "--folds", 3, "--shuffles", 4, "--json")
    assert (status, json.loads(out)) == (0, found.to_dict())
    assert run("stability", path, "--folds", 3, "--shuffles", 4)[1] == f"{found}\n"
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.to_frame().loc["b", "share"] == 1
