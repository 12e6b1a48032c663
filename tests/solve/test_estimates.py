import json
import pickle
from random import Random

import numpy as np
import pytest
from asking import admitted, hard_family, random_family, random_filters

import satreduct
from satreduct import Problem
from satreduct.base.tunables import tuned
from satreduct.hitting.weighted import select, whole
from satreduct.solve import estimate, survey


@pytest.fixture
def only_probes(monkeypatch):
    monkeypatch.setattr(estimate._Search, "finishes", lambda *_: False)
    tuned.change(probing_work=200_000_000)


@pytest.fixture(scope="module")
def family():
    return Problem.from_sets([*hard_family(Random(0), 36, 70, 9), [50, 51, 52]])


def test_each_item_is_selected_as_often_as_its_chance():
    random, counts, seen = np.random.default_rng(0), np.array([2.0, 5, 1, 30]), np.zeros((4, 30))
    for _ in range(4000):
        kinds, numbers, chances = select(np.log([50, 3, 2, 1]), counts, 12, random)
        assert len({*zip(kinds, numbers, strict=True)}) == 12
        seen[kinds, numbers] += np.exp(-chances) / 4000
    assert seen == pytest.approx((np.arange(30) < counts[:, None]) * 1.0, abs=0.12)
    assert whole(1000 * np.log(10)) // 10**990 == pytest.approx(10**10)


@pytest.mark.usefixtures("only_probes")
@pytest.mark.parametrize("seed", range(40))
def test_a_walk_as_wide_as_the_tree_is_exact(seed, monkeypatch):
    monkeypatch.setattr(survey, "GUIDING_WALKS", 1)
    tuned.change(least_probes=2, probing_work=10**10)
    random = Random(seed)
    problem, clauses = random_family(random, random.choice([12, 70, 200]))
    filters = random_filters(random, clauses, problem.attributes)
    source = problem._source({"engine": "search", **filters})
    reducts = admitted(clauses, filters)
    if not reducts or {"at_most", "at_least", "max_cost"} & filters.keys():  # one finisher stands for all, by chance
        tuned.change(probing_work=100_000_000, least_probes=60)
    found = estimate.estimate(source, seed, (0, 0))
    assert found.estimate == pytest.approx(
        len(reducts), rel=0.35 * (tuned.least_probes > 2), abs=tuned.least_probes // 60
    )
    assert found.sizes.keys() == set(map(len, reducts))


@pytest.mark.usefixtures("only_probes")
def test_estimates_by_size_and_attribute(family, tmp_path):
    true, guess = family.count(by_attribute=True), family.estimate(seed=1, by_attribute=True, jobs=1)
    assert guess.low < true.count < guess.high < 1.2 * true.count
    for size, count in true.sizes.items():
        assert guess.sizes.get(size, 0) == pytest.approx(count, abs=0.03 * true.count)
    assert guess.by_attribute == pytest.approx(true.by_attribute, abs=0.04 * true.count)
    assert guess == family.estimate(seed=1, by_attribute=True, jobs=3)
    assert guess.estimate != family.estimate(seed=2).estimate
    family.reducts().write(tmp_path / "all")
    assert guess.output_bytes == pytest.approx((tmp_path / "all").stat().st_size, rel=0.1)
    assert pickle.loads(pickle.dumps(guess)) == guess


@pytest.mark.usefixtures("only_probes")
@pytest.mark.parametrize(
    "filters", [{"max_size": 9}, {"include": "3", "exclude": "4"}, {"at_most": [(1, range(9))], "at_least": [(1, [9])]}]
)
def test_filters(family, filters):
    guess, true = family.estimate(**filters), family.count(**filters).count
    assert true / 1.5 < guess.low <= true <= guess.high < 1.5 * true


@pytest.mark.usefixtures("only_probes")
def test_the_interval_holds_on_most_seeds(family):
    tuned.change(probing_work=60_000_000, most_walkers=100)
    true, guesses = family.count().count, [family.estimate(seed=seed, jobs=1) for seed in range(30)]
    assert all(0 < guess.low < guess.high for guess in guesses)
    assert sum(guess.low <= true <= guess.high for guess in guesses) >= 27


@pytest.mark.usefixtures("only_probes")
def test_too_few_probes_give_no_interval(family):
    tuned.change(probing_work=1)
    guess = family.estimate()
    assert (guess.low, guess.high) == (None, None)
    assert guess.estimate
    assert "no interval" in str(guess)
    assert "95%" not in str(guess)


@pytest.mark.usefixtures("only_probes")
def test_probes_that_meet_nothing_do_not_say_there_is_nothing(family):
    guess = family.estimate(max_size=4)
    assert (guess.estimate, guess.high) == (0, None)
    assert str(guess).startswith("no estimate")


@pytest.mark.usefixtures("only_probes")
def test_clauses_need_not_be_absorbed(monkeypatch):
    random = np.random.default_rng(0)
    problem = Problem.from_arrays(random.integers(3, size=(80, 24)), random.integers(2, size=80))
    true = problem.count(exclude="a2").count
    tuned.change(unabsorbed_work=0)
    monkeypatch.setattr(survey, "FEW_REDUCTS", 1)
    monkeypatch.setattr(problem._subject, "clauses", None)
    assert problem.estimate(exclude="a2").estimate == pytest.approx(true, rel=0.1)
    assert all(map(problem.verify, problem.sample(20)))


@pytest.mark.usefixtures("only_probes")
def test_approximate_reducts():
    random = np.random.default_rng(0)
    cells, decisions = random.integers(3, size=(80, 20)), random.integers(2, size=80)
    problem = Problem.from_arrays(cells, decisions, criterion="majority", epsilon=0.05)
    tuned.change(probing_work=600_000_000)
    assert problem.estimate().estimate == pytest.approx(problem.count().count, rel=0.15)


def test_a_cheap_estimate_is_exact(family):
    guess, true = family.estimate(by_attribute=True), family.count(by_attribute=True)
    assert guess.low == guess.estimate == guess.high == true.count
    assert (guess.sizes, guess.by_attribute) == (true.sizes, true.by_attribute)


def test_estimates_of_components_and_of_nothing():
    family = hard_family(Random(0), 26, 40, 6)
    copies = Problem.from_sets([[a + 26 * copy for a in one] for one in family for copy in range(4)])
    assert copies.estimate().estimate == Problem.from_sets(family).count().count ** 4
    assert copies.estimate(max_size=3).high == copies.estimate(exclude=family[0]).high == 0
    assert Problem.from_sets([[2 * n, 2 * n + 1] for n in range(1100)]).estimate().estimate == 2**1100


def test_the_command(run, table_file):
    path = table_file("a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y")
    found = satreduct.load(path).estimate(by_attribute=True)
    status, out, _ = run("count", path, "--estimate", "--by-attribute", "--json")
    assert (status, json.loads(out)) == (0, json.loads(json.dumps(found.to_dict())))
    assert found.to_frame()["reducts"].to_dict() == {"a": 1, "b": 1, "c": 1}


def test_a_finished_search_is_called_a_count():
    lines = str(Problem.from_sets([{"a", "b"}, {"b", "c"}]).estimate()).splitlines()
    assert lines[0].startswith("2 reducts, counted exactly")
    assert lines[2:] == ["size 1: 1", "size 2: 1"]
