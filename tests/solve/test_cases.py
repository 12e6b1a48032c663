"""Small inputs with known answers, most of them faults met in other tools."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

import satreduct
from satreduct import InputError, Problem
from satreduct.base.tunables import tuned
from satreduct.solve.tables import TableSource

T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
CRITERIA = (
    "a,b,c,e,d / 0,0,0,0,0 / 1,0,0,0,1 / 1,0,0,0,2 / 1,1,0,0,0 / 1,1,0,0,1 / 1,1,1,0,0 / 1,1,1,0,1 / 1,1,1,0,1"
    " / 1,1,1,1,0 / 1,1,1,1,1 / 1,1,1,1,1"
)
NO_REGION = "a,d / 0,x / 0,y / 1,x / 1,y"
GAP = "a,b,d / ?,0,n / 1,1,y"
TWINS = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,0,1,y"
PAIRS = [[2 * pair, 2 * pair + 1] for pair in range(100)]


@pytest.fixture
def load(table_file):
    return lambda rows, **options: satreduct.load(table_file(rows), **options)


def spelled(reducts):
    return sorted(map("".join, reducts))


@pytest.mark.parametrize("engine", ["auto", "sat", "search", "tree", "expansion"])
@pytest.mark.parametrize(
    ("rows", "options", "filters", "expected"),
    [
        (T, {}, {}, ["ac", "b"]),
        ("a,b,d / 0,0,n / 1,1,y", {}, {}, ["a", "b"]),
        ("a,b,c,d / 0,0,0,n / 1,0,0,y / 0,1,1,y", {}, {}, ["ab", "ac"]),
        ("a,b,d / 0,0,y / 1,1,y", {}, {}, [""]),
        ("a,b,d / 0,0,y", {}, {}, [""]),
        (NO_REGION, {}, {}, [""]),
        (NO_REGION, {"criterion": "pairwise"}, {}, ["a"]),
        (CRITERIA, {}, {}, ["a"]),
        (CRITERIA, {"criterion": "generalized"}, {}, ["ab"]),
        (CRITERIA, {"criterion": "distribution"}, {}, ["abc"]),
        (CRITERIA, {"criterion": "pairwise"}, {}, ["abce"]),
        (GAP, {}, {}, ["a", "b"]),
        (GAP, {"missing": "any"}, {}, ["b"]),
        (GAP, {"missing": "drop"}, {}, [""]),
        ("a,b,d / 0,0,n / 1,0,y / 0,1,?", {}, {}, ["a"]),
        ("i,a,b,d / 1,0,0,n / 2,0,1,y / 3,1,0,y / 4,1,1,n", {}, {}, ["ab", "i"]),
        ("a,b,d / 1,x,n / 2,x,y / 3,x,n", {}, {}, ["a"]),
        ("d,a,b / n,0,0 / y,0,1 / n,1,0", {"decision": "d"}, {}, ["b"]),
        (T, {}, {"exclude": ["a", "b"]}, []),
        (T, {"ignore": ["a", "b"]}, {}, ["c"]),
        (TWINS, {}, {}, ["ac", "bc"]),
        (TWINS, {}, {"include": "a, b"}, []),
    ],
)
def test_answers(load, rows, options, filters, expected, engine):
    assert spelled(load(rows, **{"criterion": "positive"} | options).reducts(engine=engine, **filters)) == expected


def test_the_core_is_not_taken_from_one_reduct(load):
    assert load(T).core == ()


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (NO_REGION, "The positive region is empty"),
        ("a,b,d / 0,0,n / 1,0,y / 0,1,?", "1 row left out for a missing decision"),
        ("i,a,b,d / 1,0,0,n / 2,0,1,y / 3,1,0,y / 4,1,1,n", "i differs in every row"),
    ],
)
def test_notes_explain_an_odd_answer(load, rows, note):
    table = load(rows, criterion="positive")
    table.count()
    assert note in " ".join(table.notes)


@pytest.mark.parametrize("engine", ["sat", "search"])
def test_word_boundaries(load, engine):
    names = [f"a rather long name for condition {number}" for number in range(1, 821)]
    other = ["1" if number in (64, 65, 820) else "0" for number in range(1, 821)]
    table = load(" / ".join(map(",".join, [[*names, "d"], ["0"] * 820 + ["n"], [*other, "y"]])))
    assert sorted(table.reducts(engine=engine)) == [(names[63],), (names[64],), (names[819],)]


def test_a_filter_meets_learning(load, monkeypatch):
    tuned.change(small_scan_cells=-1)
    assert spelled(load(T).reducts(include="a")) == spelled(load(T).reducts(include="a", limit=5)) == ["ac"]


def test_cheapest_is_not_smallest():
    family = Problem.from_sets([["a", "b"], ["a", "c"]])
    assert spelled(family.minimum().reducts) == ["a"]
    assert spelled(family.minimum(costs={"a": 10, "b": 1, "c": 1}).reducts) == ["bc"]


def test_costs_add_exactly():
    family, costs = Problem.from_sets([["a", "b"], ["a", "c"]]), {"a": 0.3, "b": 0.1, "c": 0.2}
    best = family.minimum(costs=costs, all=True)
    assert (best.cost, spelled(best.reducts)) == (Decimal("0.3"), ["a", "bc"])
    assert family.count(costs=costs, max_cost=0.3).count == 2


def test_minimal_is_not_minimum():
    family = Problem.from_sets([["a", "b"], ["a", "c"], ["a", "d"]])
    assert spelled(family.reducts(max_size=2)) == ["a"]
    assert spelled(family.reducts(max_size=3)) == ["a", "bcd"]


def test_vertex_zero():
    assert spelled(Problem.from_sets([[0, 1]]).reducts()) == ["0", "1"]


def test_no_hitting_set_is_not_the_empty_one():
    assert list(Problem.from_sets([[1], []]).reducts()) == []
    assert Problem.from_sets([[1], []]).minimum().size is None
    assert list(Problem.from_sets([]).reducts()) == [()]
    assert Problem.from_sets([]).minimum().size == 0


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
def test_too_many_to_list(engine):
    family = Problem.from_sets(PAIRS)
    assert family.count(engine=engine).sizes == {100: 2**100}
    assert len(set(family.reducts(limit=5, by_size=True, engine=engine))) == 5
    run = family.reducts(time_limit=0.5, engine=engine)
    batches = [batch[-1:] for batch in run.batches()]
    assert (run.complete, run.status) == (False, "time limit")
    assert family.verify_all(family.unpack(batches[0]) + family.unpack(batches[-1])).passed


def test_a_floor_that_no_reduct_reaches():
    assert list(Problem.from_sets(PAIRS).reducts(at_least=[(3, [0, 1, 2, 3])])) == []


def test_deep_searches_and_long_products():
    assert len(set(Problem.from_sets([[n, n + 1] for n in range(1500)]).reducts(limit=5))) == 5
    assert len(set(Problem.from_sets([[2 * n, 2 * n + 1] for n in range(1500)]).reducts(limit=5))) == 5


def test_too_many_optima_to_hold(monkeypatch):
    tuned.change(max_optima_words=10_000)
    with pytest.raises(satreduct.LimitError):
        Problem.from_sets(PAIRS).minimum(all=True)


def test_a_size_bound_uses_the_components():
    triangles = [[3 * n + a, 3 * n + b] for n in range(60) for a, b in ((0, 1), (1, 2), (0, 2))]
    assert list(Problem.from_sets(triangles).reducts(max_size=119)) == []
    assert Problem.from_sets(triangles).minimum().size == 120


def test_twins_beyond_a_machine_word():
    path = [[*range(50 * n, 50 * n + 100)] for n in range(40)]
    covers = Problem.from_sets([[n, n + 1] for n in range(40)]).count().sizes
    assert Problem.from_sets(path).count().sizes == {size: count * 50**size for size, count in covers.items()}
    assert len(set(Problem.from_sets(path).reducts(limit=1000))) == 1000


def test_a_bad_candidate_hides_no_gap(load):
    found = load(T).verify_all([["b"], ["a"]], complete=True)
    assert [verdict.verdict for verdict in found.verdicts] == ["reduct", "insufficient"]
    assert (found.completeness.missing, found.passed) == (("a", "c"), False)


@pytest.mark.parametrize("seed", range(8))
def test_a_question_does_not_spoil_the_next(seed):
    tuned.change(small_scan_cells=-1, seed_pairs=1, first_candidates=1)
    cells = np.random.default_rng(seed).integers(3, size=(40, 10))

    def fresh():
        return Problem.from_arrays(cells[:, 1:], cells[:, 0])

    def answer(problem, filters):
        run = problem.reducts(**filters)
        return list(run), run.engine, problem.count(**filters).sizes, problem.minimum(**filters).reducts, problem.notes

    questions, reused = [{"max_size": 5}, {"max_size": 6, "exclude": "a1"}, {}, {"max_size": 5}], fresh()
    with ThreadPoolExecutor(1) as worker:
        answers = [worker.submit(answer, reused, filters).result() for filters in questions]
    assert answers == [answer(fresh(), filters) for filters in questions]
    assert answers[0][1] == answers[-1][1] == "learning"


def test_a_run_that_is_left_early_is_not_complete(load):
    run = load(T).reducts()
    assert next(iter(run)) == ("b",)
    assert not run.complete


@pytest.mark.parametrize(
    ("asking", "message"),
    [
        ({"include": "z"}, "no attribute"),
        ({"solver": "kissat"}, "no solver"),
        ({"engine": "fast"}, "no engine"),
        ({"max_sise": 3}, "max_size"),
        ({"max_size": -1}, "whole number"),
        ({"limit": 1.5}, "whole number"),
        ({"jobs": 0}, "jobs"),
        ({"time_limit": float("nan")}, "time limit"),
        ({"costs": {"a": -1}}, "zero or more"),
        ({"costs": {"a": "x"}}, "decimal number"),
        ({"max_cost": 3}, "needs costs"),
        ({"at_most": (1, ["a"])}, "list of pairs"),
        ({"costs": [1, 2]}, "mapping"),
        ({"jobs": "2"}, "jobs"),
        ({"time_limit": "3"}, "time limit"),
        ({"at_most": [(1, [])]}, "at least one"),
    ],
)
def test_bad_questions(load, asking, message):
    with pytest.raises(InputError, match=message):
        load(T).reducts(**asking)


def test_a_verification_that_the_time_limit_leaves_open_has_not_failed(load, monkeypatch):
    def out_of_time(*_):
        raise satreduct.TimeLimitError

    monkeypatch.setattr(TableSource, "minimise", out_of_time)
    found = load(T).verify_all([["b"]], optimal=True)
    assert (found.passed, found.undecided, repr(found)) == (False, True, "<Verification of 1: undecided>")
    assert "not proved optimal" in str(found)
