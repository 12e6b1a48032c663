import json
import pickle
from collections import Counter
from itertools import combinations, permutations
from math import comb, log2
from random import Random

import naive
import numpy as np
import pytest
from asking import problem_of
from naive import qualities, relations

import satreduct
from satreduct import Problem
from satreduct.analysis import gains
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.errors import InputError


def left(columns, decisions):
    """The entropy of the decision among rows that agree on the columns."""
    cells = list(zip(*columns, strict=True)) or [()] * len(decisions)
    return qualities.entropy(Counter(zip(cells, decisions, strict=True))) - qualities.entropy(Counter(cells))


def shapley(columns, entropy):
    """Over every subset and every shuffle."""
    values = []
    for at, column in enumerate(columns):
        others, shuffles, value = columns[:at] + columns[at + 1 :], set(permutations(column)), 0
        for size in range(len(columns)):
            for subset in combinations(others, size):
                chance = np.mean([entropy([*subset, shuffled]) for shuffled in shuffles])
                value += (chance - entropy([*subset, column])) / comb(len(others), size) / len(columns)
        values.append(value)
    return values


def assert_near(found, names, exact):
    for one in found.attributes:
        assert one.importance == pytest.approx(exact[names.index(one.name)], abs=4.5 * one.error + 1e-9)
        assert one.error < 0.03


@pytest.mark.parametrize("seed", range(12))
def test_values_are_those_of_every_subset_and_shuffle(seed):
    random = Random(seed)
    attributes = (1, 2, 3, 6)[seed % 4]  # six make a band of two levels
    columns = [tuple(random.choices(range(2 + seed % 2), k=6)) for _ in range(attributes)]
    decisions = random.choices("nym", k=6)
    tuned.change(task_work=(20_000_000, 3000)[seed % 3 == 0])  # so that the kernel also stops and resumes
    problem = Problem.from_arrays(np.array(columns).T, decisions)
    exact = shapley(columns, lambda some: left(some, decisions))
    assert_near(problem.importance(orders=1500, jobs=1), problem.attributes, exact)


@pytest.mark.parametrize("relation", ["tolerance", "radius", "dominance", "missing"])
def test_values_under_a_relation(relation):
    columns, decisions = [(0, 1, 2, 4, 4), (4, 0, 1, 1, 3), (0, 4, 0, 3, 4)], [1, 1, 2, 2, 3]
    options, alike = {
        "tolerance": ({"tolerance": 0.25}, lambda pairs: all(abs(u - v) <= 1 for u, v in pairs)),
        "radius": ({"radius": 0.5}, lambda pairs: sum((u - v) ** 2 for u, v in pairs) <= 4),
        "dominance": ({"dominance": True}, lambda pairs: all(u >= v for u, v in pairs)),
        "missing": ({"missing": "any", "na": "4"}, lambda pairs: all(u == v or 4 in (u, v) for u, v in pairs)),
    }[relation]

    def entropy(some):
        logs = []
        for step in 1, -1:
            for x in range(5):
                pairs = [(x, y)[::step] for y in range(5)]
                near = [(decisions[i], decisions[j]) for i, j in pairs if alike([(c[i], c[j]) for c in some])]
                agreeing = sum(d >= e if relation == "dominance" else d == e for d, e in near)
                logs.append(log2(len(near) / agreeing))
        return np.mean(logs)

    problem = Problem.from_arrays(np.array(columns).T, decisions, **options)
    assert_near(problem.importance(orders=500, jobs=1), problem.attributes, shapley(columns, entropy))


def test_chance_in_large_groups_is_that_of_shuffling():
    random = np.random.default_rng(0)
    cells, decisions = random.integers(300, size=3000), random.choice(3, 3000, p=[0.5, 0.3, 0.2])
    shuffled = [left([random.permutation(cells).tolist()], decisions.tolist()) for _ in range(100)]
    [found] = Problem.from_arrays(cells[:, None], decisions, criterion="distribution").importance(orders=2).attributes
    exact = np.mean(shuffled) - left([cells.tolist()], decisions.tolist())
    assert found.importance == pytest.approx(exact, abs=4 * np.std(shuffled) / 10)


def test_each_level_counts_once():
    weights = gains._random_orders(20_000, 40, np.random.default_rng(0)).weights
    assert (weights * np.arange(40, 0, -1)).mean(axis=0) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", range(15))
def test_significance_core_and_shares(seed):
    random = Random(seed)
    table, criterion = naive.random_table(random, attributes=4), random.choice(["positive", "majority", "pairwise"])
    table.decisions[table.decisions == 0] = 1
    epsilon, everything = random.choice(["0", "0.2"]), frozenset(table.names)
    cells = [[code or None for code in row] for row in table.codes.T.tolist()]
    problem = Problem.from_arrays(cells, table.decisions, criterion=criterion, epsilon=epsilon)
    by_set, found = qualities.qualities(table, criterion), problem.importance(orders=2)
    reducts = problem.minimum(all=True).reducts
    total = table.rows if criterion != "pairwise" else sum(d != e for d, e in combinations(table.decisions, 2))
    assert (found.smallest_size, found.smallest_count) == (len(reducts[0]), len(reducts))
    for one in found.attributes:
        assert one.significance == pytest.approx((by_set[everything] - by_set[everything - {one.name}]) / (total or 1))
        assert one.core == (one.name in problem.core)
        assert one.share_of_smallest == pytest.approx(np.mean([one.name in reduct for reduct in reducts]))


@pytest.mark.parametrize("relation", ["equality", "tolerance", "radius", "dominance"])
def test_awkward_tables_under_every_relation(relation):
    for seed in range(4):
        case = relations.random_case(Random(seed), relation, epsilon=seed % 2)
        if case.options["criterion"] != "keys":
            problem = case.from_arrays()
            found = problem.importance(orders=3, jobs=1).attributes
            assert {one.name for one in found if one.core} == set(problem.core)
            assert np.isfinite([one.importance for one in found]).all()
            assert len(problem.stability(folds=None, shuffles=2, jobs=1).folds) == min(10, len(case.rows)) * (
                len(case.rows) > 1
            )


def parity(true_columns, seed):
    random = np.random.default_rng(seed)
    cells = random.integers(8, size=(1000, 12))
    cells[:, -true_columns:] %= 2
    return Problem.from_arrays(cells, cells[:, -true_columns:].sum(axis=1) % 2 ^ (random.random(1000) < 0.05))


@pytest.mark.parametrize("size", [2, 3])
def test_a_parity_beats_noise_with_more_values(size):
    tuned.change(counting_smallest_seconds=0.01)
    problem = parity(size, 0)
    assert {one.name for one in problem.importance(top=size, orders=500).attributes} == set(problem.attributes[-size:])


def test_jobs_change_nothing_and_the_seed_does():
    tuned.change(importance_work=20_000_000)
    problem = problem_of(naive.random_table(Random(1), attributes=7, rows=40))
    assert problem.importance(jobs=1) == problem.importance(jobs=3) != problem.importance(jobs=1, seed=1)


def test_a_time_limit_gives_the_orders_so_far(monkeypatch):
    def expire_once_begun(progress):
        if progress.phase == "importance":
            monkeypatch.setattr(Clock, "expired", True)

    found = parity(2, 0).importance(orders=10**9, time_limit=600, progress=expire_once_begun)
    assert (found.complete, found.orders, found.smallest_count) == (False, 16, None)
    assert "?" in str(found)


def test_the_command(run, table_file):
    path = table_file("a,b,d / " + " / ".join(["0,0,n", "0,1,y", "1,0,n", "1,1,y"] * 5))
    found = satreduct.load(path).importance(top=1)
    status, out, _ = run("importance", path, "--top", 1, "--json")
    assert (status, json.loads(out)) == (0, found.to_dict())
    assert run("importance", path, "--top", 1)[1] == f"{found}\n"
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.to_frame().loc["b", "share_of_smallest"] == 1


@pytest.mark.parametrize("question", ["importance", "stability"])
def test_a_decision_is_needed(question):
    for problem in Problem.from_sets([[1, 2]]), Problem.from_arrays([[0], [1]], criterion="keys"):
        with pytest.raises(InputError, match="about a table's decision"):
            getattr(problem, question)()


def test_the_selector_ranks_its_features():
    from satreduct.sklearn import ReductSelector

    random = np.random.default_rng(0)
    cells = random.integers(3, size=(2500, 6))
    importances = ReductSelector().fit(cells, (cells[:, 4] > 0) & (cells[:, 1] < 2)).feature_importances_
    assert set(np.flatnonzero(importances > 0.01)) == {1, 4}
    assert importances.min() >= 0


def test_public_tables(data):
    tuned.change(counting_smallest_seconds=0.01)
    promoters, splice = (satreduct.load(data / "tables" / f"{name}.csv") for name in ("promoters", "splice"))
    assert {one.name for one in promoters.importance(top=4).attributes} == {"p-36", "p-35", "p-34", "p-12"}
    first = {one.name for one in splice.importance(top=6, orders=64).attributes}
    assert first == {f"attribute_{number}" for number in (28, 29, 30, 31, 32, 35)}
