"""What a user gets without naming any option is right, or else the run stops and says why."""

import json
import pickle
import threading
from itertools import pairwise
from random import Random

import pytest
from asking import hard_family

import satreduct
from satreduct import InputError, Problem
from satreduct.base import clock
from satreduct.base.tunables import tuned

T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
COUNTS = {"pos,r,sick": 495, "pos,r,well": 5, "neg,r,well": 495, "neg,r,sick": 4, "neg,l,well": 1}
NOISY = " / ".join(["test,hand,d", *(row for row, count in COUNTS.items() for _ in range(count))])


@pytest.mark.parametrize(
    "command", ["minimum", "enumerate", "count", "export", "crosscheck", "verify --candidate hand"]
)
def test_a_default_that_would_ignore_most_rows_stops(run, table_file, command):
    status, out, err = run(*command.split(), table_file(NOISY))
    assert (status, out) == (2, "")
    assert "Only 1 of 1,000 rows" in err
    assert "--criterion majority" in err


def test_a_named_criterion_goes_on_and_counts_those_rows(run, table_file):
    table = table_file(NOISY)
    status, out, err = run("minimum", table, "--criterion", "positive")
    assert (status, out, "999 of 1,000 rows" in err) == (0, "{hand}\n", True)
    assert run("minimum", table, "--criterion", "pairwise")[1] == "{test, hand}\n"
    assert run("info", table)[0] == 0
    with pytest.raises(InputError, match='criterion="majority"'):
        satreduct.load(table).minimum()


def test_a_rule_for_missing_cells_names_no_relation_where_there_are_none(run, table_file):
    assert run("minimum", table_file(NOISY), "--missing", "any")[:2] == (2, "")
    assert run("minimum", table_file(NOISY + " / ?,r,well"), "--missing", "any")[0] == 0


def test_a_stored_list_that_names_the_row_labels_asks_for_use(run, table_file):
    table, stored = (
        table_file("U,a,b,d / x1,0,0,n / x2,0,1,y / x3,1,0,y / x4,1,1,n"),
        table_file("{U} / {a, b}", "old.txt"),
    )
    for arguments in ("verify", table, "--candidates", stored), ("count", table, "--include", "U"):
        status, _, err = run(*arguments)
        assert (status, "--use U" in err) == (2, True)
        assert run(*arguments, "--use", "U")[0] == 0


def test_python_does_not_write_over_the_table(table_file):
    problem = satreduct.load(table := table_file(T))
    for write in problem.reducts().write, lambda path: problem.minimum(output=path):
        with pytest.raises(InputError, match="overwrite"):
            write(table)
    assert satreduct.load(table).count().count == 2


def test_no_row_left_stops(run, table_file):
    status, _, err = run("minimum", table_file("a,b,d / ?,0,n / 1,?,y"), "--missing", "drop")
    assert (status, "every row has a missing cell" in err) == (2, True)


def test_a_stopped_count_ranks_no_attribute():
    family = Problem.from_sets(hard_family(Random(0), 200, 300, 40))
    stopped = family.count(by_attribute=True, time_limit=0.2)
    assert (stopped.complete, stopped.by_attribute) == (False, None)
    assert "with " not in str(stopped)


def test_no_method_takes_an_option_that_does_not_apply(table_file):
    problem = satreduct.load(table_file(T))
    methods = [name for name in dir(Problem) if not name.startswith("_") and callable(getattr(Problem, name))]
    assert {"clauses", "verify_all", "from_arrays"} < set(methods)
    for name in methods:
        with pytest.raises(InputError, match="excludes"):
            getattr(problem, name)(excludes="b")
    with pytest.raises(InputError, match="exclude"):
        problem.verify_all([["a", "c"]], optimal=True, exclude="b")


@pytest.mark.parametrize(
    ("command", "ask"),
    [
        ("count --by-attribute", lambda problem: problem.count(by_attribute=True)),
        ("count --estimate", lambda problem: problem.estimate()),
        ("minimum", lambda problem: problem.minimum()),
        ("info", lambda problem: problem.info()),
        ("heuristic --method quickreduct --trace", lambda problem: problem.heuristic("quickreduct")),
        ("verify --candidate a --optimal", lambda problem: problem.verify_all([["a"]], optimal=True)),
    ],
)
def test_a_result_is_its_json_and_pickles_and_is_a_frame(run, table_file, command, ask):
    result = ask(satreduct.load(table_file(T)))
    printed = json.loads(run(*command.split(), table_file(T), "--json")[1])
    for facts in result.to_dict(), pickle.loads(pickle.dumps(result)).to_dict():
        assert json.loads(json.dumps(facts)) | {"seconds": 0} == printed | {"seconds": 0}
    assert len(result.to_frame())
    assert "3 rows" in result._repr_html_()


def test_a_run_as_a_frame_and_in_a_notebook():
    run = Problem.from_sets([["<b>", "$x$"], ["$x$", "c"]]).reducts()
    assert "0 reducts" not in repr(run)
    assert "<b>," not in run._repr_html_()
    assert run.status == "not started"
    assert run.to_frame().to_dict("list") == {"$x$": [True, False], "<b>": [False, True], "c": [False, True]}
    tuned.change(max_frame_cells=5)
    with pytest.raises(satreduct.LimitError, match="limit"):
        run.to_frame()


def test_many_components_by_attribute_and_within_a_size():
    paths = [pair for start in range(0, 120, 3) for pair in pairwise(range(start, start + 3))]
    problem = Problem.from_sets(paths)
    assert set(problem.count(by_attribute=True).by_attribute.values()) == {2**39}
    bounded = problem.count(by_attribute=True, max_size=41)
    assert (bounded.sizes, bounded.by_attribute["0"], bounded.by_attribute["1"]) == ({40: 1, 41: 40}, 1, 40)


def test_a_compile_stops_only_the_time_of_its_own_question():
    began, ended = threading.Event(), threading.Event()

    def compiling():
        with clock.paused():
            began.set()
            ended.wait()

    for shares in False, True:
        began.clear(), ended.clear()
        worker = threading.Thread(target=clock.on_this_stopwatch(compiling) if shares else compiling)
        worker.start()
        began.wait()
        before = clock.now()
        ended.wait(0.02)
        assert (clock.now() == before) == shares
        ended.set()
        worker.join()


def test_help_groups_the_options(run):
    shown = run("minimum", "--help")[1]
    assert shown.index("Options:") < shown.index("--all") < shown.index("What a reduct") < shown.index("--criterion")
