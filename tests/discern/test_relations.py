"""Tolerance, radius and dominance against the definitions, by NumPy and by the kernels."""

import copy
import pickle
from random import Random

import asking
import naive
import numpy as np
import pytest
from naive.relations import CRITERIA, random_case

from satreduct import Problem
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.discern.distances import RadiusRefuter
from satreduct.discern.refute import Refuter
from satreduct.discern.scan import scan
from satreduct.discern.searching import Searches
from satreduct.discern.sufficiency import PairTest

WITH_CLAUSES = ["equality", "tolerance", "dominance"]
AS_IF_LARGE = {"small_scan_cells": 0, "pairs_a_search": 0, "few_pairs": 2, "boxed_queries": 5, "bitmap_queries": 5}


@pytest.fixture(params=["small", "large"])
def size(request):
    """Small tables take the paths of large ones."""
    if request.param == "large":
        tuned.change(**AS_IF_LARGE)


def cases(relation, count, **shape):
    random = Random(relation)
    return [random_case(random, relation, **shape) for _ in range(count)]


def named(problem, mask):
    return frozenset(problem.attributes[at] for at in sets.members(mask))


@pytest.mark.parametrize("relation", CRITERIA)
def test_reducts_from_files_and_arrays(relation, size, tmp_path):
    for case in cases(relation, 30):
        for problem in case.from_file(tmp_path), case.from_arrays():
            assert sorted(map(sorted, problem.reducts())) == sorted(map(sorted, case.reducts())), case
            assert problem.positive_region() == [row + 1 for row in case.region(case.names)]
        assert set(problem.core) == frozenset.intersection(*case.reducts())
        assert case.from_arrays().minimum().cost == min(map(len, case.reducts()))


@pytest.mark.parametrize("relation", WITH_CLAUSES)
def test_the_scan_and_the_refuter(relation):
    tuned.change(**AS_IF_LARGE)
    for case in cases(relation, 30):
        problem = case.from_arrays()
        rows, everything = problem._subject.rows(Clock()), sets.from_masks(range(32), 1)
        expected = [named(problem, mask) in case.sufficient for mask in range(32)]
        sufficient, learned = Refuter(rows, Clock()).test(everything)
        assert sufficient.tolist() == expected
        for clauses in learned, scan(rows, sets.empty(1), Clock(), 2):
            assert (~sets.disjoint(clauses, everything).any(axis=0)).tolist() == expected


def test_each_failure_under_a_radius_gives_a_true_clause(size):
    for case in cases("radius", 40):
        problem, everything = case.from_arrays(), sets.from_masks(range(32), 1)
        sufficient, clauses = RadiusRefuter(problem._subject.rows(Clock()), Clock()).test(everything)
        assert sufficient.tolist() == [named(problem, mask) in case.sufficient for mask in range(32)]
        assert (~sets.disjoint(clauses, everything).any(axis=0)).tolist() == sufficient.tolist()


@pytest.mark.parametrize("relation", CRITERIA)
def test_quality(relation, size):
    for case in cases(relation, 15, epsilon=True, attributes=3):
        problem = case.from_arrays()
        test = PairTest(problem._subject.data, problem._subject.meaning, Clock())
        exact = copy.copy(test)
        exact.needed = exact.full
        exact = pickle.loads(pickle.dumps(exact))
        for mask in range(16):
            quality = case.quality(named(problem, mask))
            assert test.quality(mask) == quality
            assert test.suffices(mask) == (named(problem, mask) in case.sufficient)
            assert exact.suffices(mask) == (quality == case.quality(case.names))


@pytest.mark.parametrize("relation", CRITERIA)
def test_approximations(relation, size):
    for case in cases(relation, 20):
        if case.options["criterion"] == "keys":
            continue
        subset, sign = case.names[1:], -1 if "decision" in case.options.get("lower", ()) else 1
        found, decisions = case.from_arrays().approximations(subset), {case.decision(row) for row in case.rows}
        assert len(found) == (2 * len(decisions) - 2 if relation == "dominance" else len(decisions))
        for one in found:
            level = sign * float(one.decision)
            inside = {None: level.__eq__, "at least": level.__le__, "at most": level.__ge__}[one.union]
            members = {row for row in case.rows if inside(float(case.decision(row)))}
            alike = [(x, y) for x in case.rows for y in case.rows if not case.tells(subset, x, y)]
            if one.union == "at most":
                alike = [(y, x) for x, y in alike]
            assert one.rows == sorted(row + 1 for row in members)
            assert one.upper == sorted({x + 1 for x, y in alike if y in members})
            assert one.lower == sorted({y + 1 for y in members} - {y + 1 for x, y in alike if x not in members})


@pytest.mark.parametrize("criterion", ["positive", "generalized", "pairwise"])
@pytest.mark.parametrize("relation", [{"tolerance": 0.15}, {"radius": 0.25}, {"dominance": True}, {}])
def test_bitmaps_and_a_tree_find_what_all_pairs_show(relation, criterion, monkeypatch):
    if "dominance" in relation and criterion == "generalized":
        return
    random = np.random.default_rng(0)
    cells = random.integers(0, 40 if relation else 5, (1100, 6)).astype(float)
    decisions = (cells[:, :3].sum(axis=1) // (cells.max() * 0.75) + (random.random(1100) < 0.01)).astype(int)
    cells[random.random(cells.shape) < 0.01] = np.nan

    def answers():
        problem = Problem.from_arrays(cells, decisions, criterion=criterion, missing="any", **relation)
        return problem.positive_region(), problem.positive_region("a1,a2,a3"), problem.core, set(problem.reducts())

    tuned.change(small_scan_cells=10**12)
    expected = answers()
    assert 0 < len(expected[0]) < len(cells)
    tuned.change(small_scan_cells=0, pairs_a_search=0, boxed_queries=100, boxed_attributes=5, searched_labels=3)
    tuned.change(boxing_work=0, boxed_cell_work=0, boxed_slice_work=2000, linking_work=10**12)
    tuned.change(bitmap_queries=100, bitmap_bytes=0)
    monkeypatch.setattr(Searches, "_tree_repays", lambda *_: True)  # so that they take turns
    assert answers() == expected


@pytest.mark.parametrize("missing", ["value", "any"])
@pytest.mark.parametrize("relation", [{"tolerance": 0.02}, {"radius": 0.03}, {"dominance": True}])
def test_the_rows_that_a_set_confuses_on_many_blocks(relation, missing):
    """The values are skewed, and far more than the buckets. Some rows are checked against all the others."""
    random = np.random.default_rng(0)
    cells = random.exponential(size=(40_000, 5)).clip(0.5).round(3)
    decisions = (cells[:, :3].sum(axis=1) + random.normal(0, 0.05, len(cells))).clip(2, 4).astype(int)
    cells[random.random(cells.shape) < 0.0002] = np.nan
    subject = Problem.from_arrays(cells, decisions, missing=missing, **relation)._subject
    neighbours, (rows, _) = subject.comparison.neighbours(Clock()), subject.comparison.distinct(Clock())
    confused, everyone = neighbours.confused_by(0b01111), np.arange(len(rows.labels))
    for row in [*np.flatnonzero(confused)[:: len(confused) // 10], *np.flatnonzero(~confused)[:: len(confused) // 40]]:
        rivals = everyone[rows.labels != rows.labels[row]]
        lower = rows.labels[rivals] < rows.labels[row]
        pairs = np.where(lower, rivals, row), np.where(lower, row, rivals)
        assert rows.relation.alike(*pairs, 0b01111).any() == confused[row]
    neighbours.asked_often, weights = True, random.integers(1, 4, len(confused))
    whole = weights[confused].sum()
    assert 0 < whole < weights.sum()
    assert neighbours.confused_weight(0b01111, weights, whole) == whole
    assert whole // 2 < neighbours.confused_weight(0b01111, weights, whole // 2) <= whole


def test_a_pair_that_floats_take_for_alike_is_not_counted():
    tuned.change(**AS_IF_LARGE)
    problem = Problem.from_arrays([[0, 0], [0.1000000001, 1], [1, 1]], list("nyy"), radius=0.1, epsilon=0.1)
    assert PairTest(problem._subject.data, problem._subject.meaning, Clock()).quality(0b01) == 3


@pytest.mark.parametrize("relation", CRITERIA)
def test_a_test_may_end_once_enough_have_passed(relation):
    tuned.change(**AS_IF_LARGE | {"welcome_work": -1, "few_pairs": 0})
    for case in cases(relation, 20):
        problem, everything = case.from_arrays(), sets.from_masks(range(32), 1)
        refuter = (RadiusRefuter if relation == "radius" else Refuter)(problem._subject.rows(Clock()), Clock())
        passed, clauses = refuter.test(everything, enough=1)
        sufficient = np.array([named(problem, mask) in case.sufficient for mask in range(32)])
        assert passed.any()
        assert sufficient[passed].all()
        assert not sets.disjoint(clauses, everything[sufficient]).any()


@pytest.mark.parametrize("relation", ["tolerance", "dominance"])
@pytest.mark.parametrize("attributes", [63, 70, 130])
def test_the_scan_of_wide_windows(relation, attributes):
    (case,) = cases(relation, 1, rows=30, attributes=attributes)
    case.options |= {"missing": "any", "criterion": "pairwise"}
    rows = case.from_arrays()._subject.rows(Clock())
    nothing = sets.empty(sets.words_for(attributes + 1))
    expected = scan(rows, nothing, Clock(), 1)
    tuned.change(small_scan_cells=0)
    assert len(expected) > 20
    assert np.array_equal(scan(rows, nothing, Clock(), 1), expected)


@pytest.mark.parametrize("engine", ["auto", "search", "sat"])
def test_every_question_under_a_radius(engine):
    """Tasks are cut after every node, and with no grid a pair at the very radius is in doubt."""
    tuned.change(task_work=1, finest_grid=0)
    random = Random(engine)
    for case in cases("radius", 12, attributes=6):
        everything = frozenset(case.names)
        clauses = naive.minimal(everything - one for one in case.subsets if one not in case.sufficient)
        filters = asking.random_filters(random, clauses, case.names)
        asking.check_every_question(case.from_arrays(), clauses, filters, engine=engine, jobs=1)


def test_a_radius_lists_in_one_order_however_it_is_cut():
    random = np.random.default_rng(0)
    cells, decisions = random.integers(0, 11, (40, 12)), random.integers(0, 2, 40)
    problem = Problem.from_arrays(cells, decisions, radius=0.5)
    whole = list(problem.reducts(jobs=1))
    assert len(whole) > 100
    tuned.change(task_work=2000, radius_sifting_work=0, finest_grid=0)
    problem = Problem.from_arrays(cells, decisions, radius=0.5)
    cut = list(problem.reducts(jobs=2))
    assert cut == list(problem.reducts(jobs=1))
    assert set(cut) == set(whole)
    tuned.change(knapsack_attributes=0)
    learned = problem.reducts()
    assert sorted(learned) == sorted(whole)
    assert learned.engine == "learning"


@pytest.mark.parametrize("work", [5 * 10**6, 10**12])
@pytest.mark.parametrize("filters", [{}, {"include": "a3"}, {"exclude": "a1", "at_least": [(1, "a2,a4")]}])
def test_early_reducts_and_the_rest_are_all(work, filters):
    random = np.random.default_rng(0)
    problem = Problem.from_arrays(random.integers(0, 4, (60, 12)), random.integers(0, 2, 60))
    expected = sorted(problem.reducts(**filters))
    tuned.change(small_scan_cells=0, patient_work=0, first_reduct_work=work)
    source = problem._source(filters)
    batches = list(source.early(source.request.filters))
    assert (batches[-1][1] is None) == (work == 10**12)
    assert sorted(problem.reducts(**filters)) == expected


def test_the_greedy_set_under_a_radius_suffices():
    for case in cases("radius", 20):
        problem = case.from_arrays()
        chosen = RadiusRefuter(problem._subject.rows(Clock()), Clock()).greedy(31, (1, 2, 0, 1, 3))
        assert named(problem, chosen) in case.sufficient


def test_the_greedy_set_under_a_radius_takes_what_parts_the_classes():
    cells, decisions = np.random.default_rng(0).random((60, 20)), np.arange(60) % 2
    cells[:, 17] += 3 * decisions
    rows = Problem.from_arrays(cells, decisions, radius=0.3)._subject.rows(Clock())
    assert RadiusRefuter(rows, Clock()).greedy((1 << 20) - 1, (1,) * 20) == 1 << 17


@pytest.mark.parametrize("pair_cells", [600, 6000])
def test_pairs_that_are_sifted_in_batches_give_the_same_reducts(pair_cells):
    random = np.random.default_rng(0)
    cells, decisions = random.integers(0, 11, (80, 10)), random.integers(0, 2, 80)
    expected = sorted(Problem.from_arrays(cells, decisions, radius=0.4).reducts(engine="sat"))
    tuned.change(pair_cells=pair_cells, summed_cells=100)
    assert len(expected) > 10
    assert sorted(Problem.from_arrays(cells, decisions, radius=0.4).reducts()) == expected
