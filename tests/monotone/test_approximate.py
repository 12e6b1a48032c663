"""Approximate reducts from every engine, against the definitions."""

import csv
import json
import pickle
from collections import Counter
from fractions import Fraction
from random import Random

import asking
import pytest
from approximating import RULES, noisy_table, problem_of, random_table
from naive import qualities

import satreduct
from satreduct import Problem
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import CRITERIA
from satreduct.errors import InputError
from satreduct.hitting.engine import Filters, cubes_of
from satreduct.monotone.judge import Judge
from satreduct.monotone.plain import PlainSearch
from satreduct.monotone.quality import GroupQuality
from satreduct.monotone.sat import ProposingSat
from satreduct.monotone.search import PartitionSearch

EPSILONS = ["0.05", "0.1", "0.125", "0.2", "0.25", "0.5", "0.75"]  # round shares, which small tables often hit exactly


def listed(engine, attributes, budget=10**15, rows=10**5):
    cubes, found = cubes_of([(0, (1 << attributes) - 1)], sets.words_for(attributes)), []
    while len(cubes):
        step = engine.advance(cubes, budget, rows)
        cubes = step.rest
        found += sets.to_masks(step.reducts)
    return found


@pytest.mark.parametrize("engine", ["sat", "search"])
@pytest.mark.parametrize(("criterion", "missing"), RULES)
def test_every_question_agrees_with_brute_force(criterion, missing, engine):
    random = Random(f"{criterion} {missing} {engine}")
    for _ in range(12):
        table = random_table(random, criterion, rows=random.randint(1, 20))
        epsilon = random.choice(EPSILONS + ["0"] * 3 * (criterion == "majority"))
        passing = qualities.sufficient(qualities.qualities(table, criterion, missing), criterion, epsilon)
        clauses = qualities.clauses(table.names, passing)
        problem = problem_of(table, criterion=criterion, missing=missing, epsilon=epsilon)
        filters = asking.random_filters(random, clauses, table.names)
        if "costs" in filters:
            filters["costs"][random.choice(table.names)] = "0"
        asking.check_every_question(problem, clauses, filters, engine=engine)
        assert problem.verify_all(list(problem.reducts(engine=engine)), complete=True)
        assert set(problem.core) == {name for clause in clauses if len(clause) == 1 for name in clause}


@pytest.mark.parametrize("criterion", qualities.CRITERIA)
def test_the_kernel_agrees_with_numpy_where_rows_merge_and_levels_run_out(criterion):
    tuned.change(level_entries=1)
    for seed, (rows, values, max_size) in enumerate([(400, 2, 9), (120, 3, 9), (150, 4, 4), (60, 250, 3)]):
        table = noisy_table(rows, 9, values, seed)
        quality = GroupQuality(table, CRITERIA[criterion].disorder, Fraction(1, 6), Clock())
        filters = Filters(max_size=max_size)
        expected = listed(PlainSearch(Judge(quality, 9, Clock()), filters), 9)
        assert sorted(listed(PartitionSearch(quality, filters), 9)) == sorted(expected)
        assert expected or max_size < 9


@pytest.mark.parametrize("criterion", ["majority", "pairwise"])
def test_a_wide_table(criterion):
    quality = GroupQuality(noisy_table(14, 70, 4), CRITERIA[criterion].disorder, Fraction(1, 10), Clock())
    pairs = [mask for a in range(70) for b in range(a + 1) if quality.suffices(mask := 1 << a | 1 << b)]
    found = listed(PartitionSearch(quality, Filters(max_size=3)), 70)
    minimal = [mask for mask in pairs if mask.bit_count() == 1 or not any(1 << a in pairs for a in sets.members(mask))]
    assert minimal
    assert sorted(mask for mask in found if mask.bit_count() < 3) == sorted(minimal)
    assert found == listed(PartitionSearch(quality, Filters(max_size=3)), 70, budget=20_000)
    judge, some = Judge(quality, 70, Clock()), Random(0)
    for mask in (sets.mask_of(some.sample(range(70), 3)) for _ in range(300)):
        assert (mask in found) == (judge.suffices(mask) and judge.is_minimal(mask))


@pytest.mark.parametrize("max_size", [5, 10])
@pytest.mark.parametrize("kind", [PartitionSearch, PlainSearch, ProposingSat])
def test_the_order_depends_on_neither_the_budget_nor_the_process(kind, max_size):
    quality = GroupQuality(noisy_table(50, 10), CRITERIA["gini"].disorder, Fraction(1, 5), Clock())
    engine = kind(quality if kind is PartitionSearch else Judge(quality, 10, Clock()), Filters(max_size=max_size))
    whole = listed(engine, 10)
    assert len(whole) > 50
    tuned.change(trial_work=1_000_000)
    assert listed(pickle.loads(pickle.dumps(engine)), 10, budget=1, rows=1) == whole


def test_a_quality_exactly_at_the_threshold_suffices():
    cells, decisions = [[0, 0]] * 6 + [[1, 0]] + [[1, 1]] * 3, list("nnnnnnnyyy")
    for engine in "sat", "search":
        for epsilon, expected in ("0.0999", {("b",)}), ("0.1", {("a",), ("b",)}), ("0.3", {()}):
            problem = Problem.from_arrays(cells, decisions, names=["a", "b"], criterion="majority", epsilon=epsilon)
            assert set(problem.reducts(engine=engine)) == expected


@pytest.mark.parametrize("engine", ["sat", "search"])
def test_a_real_quality_at_the_threshold_suffices(engine):
    cells = [[a, b] for a in range(3) for b in range(3)] * 7  # either attribute gives half of log 9
    problem = Problem.from_arrays(cells, list(range(9)) * 7, criterion="distribution", epsilon="0.5")
    assert problem.count(engine=engine).sizes == {1: 2}


@pytest.mark.parametrize("engine", ["sat", "search"])
def test_jobs_give_the_same_bytes_and_the_same_minimum(engine):
    tuned.change(task_work=20_000, strand_work=20_000)
    problem = problem_of(noisy_table(60, 10), criterion="majority", epsilon="0.1")
    assert list(problem.reducts(engine=engine, jobs=2)) == list(problem.reducts(engine=engine, jobs=1))
    assert problem.minimum(engine=engine, jobs=2) == problem.minimum(engine=engine, jobs=1)


def test_stopped_runs_resume_from_their_checkpoints(tmp_path):
    class Stop(Exception):
        pass

    def stop_soon(progress):
        if progress.reducts > 100 and (tmp_path / "saved").exists():
            raise Stop

    tuned.change(task_work=50_000, checkpoint_seconds=0, report_seconds=0)
    table = noisy_table(80, 15)
    problem, how = problem_of(table, criterion="majority", epsilon="0.1"), {"checkpoint": tmp_path / "saved"}
    with pytest.raises(Stop):
        problem.count(progress=stop_soon, jobs=1, **how)
    with pytest.raises(InputError, match="another table or question"):
        problem_of(table, criterion="majority", epsilon="0.2").count(**how)
    assert problem.count(**how).sizes == problem.count().sizes
    with pytest.raises(Stop):
        problem.reducts(progress=stop_soon, jobs=1).write(tmp_path / "resumed", **how)
    problem.reducts().write(tmp_path / "resumed", **how)
    problem.reducts().write(tmp_path / "whole")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("priced", [False, True])
def test_both_bounds_hold_at_every_moment(priced):
    tuned.change(linking_work=1, strand_work=20_000)  # so that learning takes its turns
    problem, heard = problem_of(noisy_table(150, 13), criterion="gini", epsilon="0.05"), []
    costs = {name: number % 5 for number, name in enumerate(problem.attributes)} if priced else None
    best = problem.minimum(costs=costs, improved=heard.append)
    assert best.optimal
    assert best.cost == min(sum(costs[name] if costs else 1 for name in reduct) for reduct in problem.reducts())
    assert len(heard) > 2
    assert all(known.lower_bound <= best.cost <= (known.cost or best.cost) for known in heard)


def test_a_minimum_states_its_quality(run, table_file):
    path = table_file("a,b,d / 0,0,n / 0,0,n / 0,1,y / 1,0,y / 1,1,y / 1,1,y / 0,0,n / 0,0,y")
    status, out, err = run("minimum", path, "--criterion", "majority", "--epsilon", "0.2")
    assert (status, out in ("{a}\n", "{b}\n")) == (0, True)
    assert "classifies 75.0% of the rows by majority; all attributes 87.5%" in err
    facts = json.loads(run("minimum", path, "--criterion", "majority", "--epsilon", "0.2", "--json")[1])
    assert (facts["quality"]["share"], facts["quality"]["all_attributes"]) == (0.75, 0.875)


def test_what_needs_clauses_is_refused(tmp_path):
    problem = problem_of(noisy_table(20, 4), criterion="positive", epsilon="0.1")
    with pytest.raises(InputError, match="an epsilon"):
        problem.export(tmp_path / "out.cnf")
    with pytest.raises(InputError, match="an epsilon"):
        problem.count(engine="tree")


def test_the_public_counts(data):
    """Less the two that take seconds, which the benchmark checks."""
    with (data / "approximate.tsv").open(encoding="utf-8") as file:
        known = [row for row in csv.DictReader(file, delimiter="\t") if row["table"] not in ("flags", "splice")]
    for row in known:
        path = next((data / "tables").glob(f"{row['table']}.csv*"))
        aside = {"ignore": len(satreduct.load(path, criterion="keys").attributes)} if row["criterion"] == "keys" else {}
        problem = satreduct.load(path, criterion=row["criterion"], epsilon=row["epsilon"], **aside)
        expected = Counter(dict(map(int, pair.split(":")) for pair in row["sizes"].split()))
        for engine in ["auto", "sat"] if int(row["reducts"]) < 10 and not row["max_size"] else ["auto"]:
            assert problem.count(max_size=int(row["max_size"] or 10_000), engine=engine).sizes == expected, row
