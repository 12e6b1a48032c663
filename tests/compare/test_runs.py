"""The command and the function from end to end, with a process for each run."""

import csv
import json
import pickle
import subprocess
import sys
import time
from textwrap import dedent

import psutil
import pytest

import satreduct
from satreduct.compare import compare

TABLE = "a,b,c,d,class / 0,0,0,0,x / 1,1,0,0,y / 0,0,1,1,y"  # the reducts are ac, ad, bc and bd


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(source):
        (tmp_path / "my.py").write_text("import os, time\nfrom satreduct.compare import heuristic\n" + dedent(source))
        return tmp_path / "my.py"

    return write


def test_the_command_writes_its_files_and_resumes(run, plugin, table_file, tmp_path):
    source = """
        print("loading")
        @heuristic
        def growing(X, y, seed):
            print("thinking")
            return [0, 2, 1][: 2 + seed]
    """
    command = "compare", table_file(TABLE), "--plugin", plugin(source), "--methods", "greedy", "--folds", 0
    status, page, log = run(*command, "--repeats", 2)
    assert status == 0, log
    assert "| table | 2 | 2.5 ± 0.7 r | 2.0 ± 0.0 |" in page
    assert "| table | 1 reduct, 1 redundant | reduct |" in page
    with (tmp_path / "comparison" / "comparison.csv").open(encoding="utf-8") as file:
        assert [(row["method"], row["size"], row["optimum"]) for row in csv.DictReader(file)] == [
            ("growing", "2.5", "2"),
            ("greedy", "2.0", "2"),
        ]
    assert (tmp_path / "comparison" / "plot.pdf").read_bytes().startswith(b"%PDF")

    plugin(source.replace("[0, 2, 1]", "[0, 1, 2]"))
    status, printed, log = run(*command, "--json")
    assert [line for line in log.splitlines() if ", seed " in line] == ["table, growing, seed 0: size 2, insufficient"]
    assert status == 0  # an insufficient set is a result, and it ranks last
    assert json.loads(printed)["rankings"]["size"]["mean_ranks"] == {"growing": 2, "greedy": 1}


def test_each_fault_is_shown_as_what_it_is(plugin, table_file):
    source = """
        @heuristic
        def slow(problem): time.sleep(600)
        @heuristic
        def hungry(problem): return [b"x" * (700 << 20), time.sleep(600)]
        @heuristic
        def broken(X): return X.reshape(5)
        @heuristic
        def dying(problem): os._exit(3)
        @heuristic
        def fussy(y): return [0, 2] if len(y) == 3 else ["e"]
    """
    path, tables = plugin(source), table_file(TABLE)
    stopped = compare(tables, path, methods="slow", time_limit=0.5, folds=0, repeats=2)
    assert [trial.status for trial in stopped.board.trials[1:]] == ["time-out"]
    assert stopped
    standings = compare(tables, path, methods="hungry,broken,dying,fussy", memory=600, folds=2)
    outcomes = {trial.method: trial for trial in standings.board.trials}
    assert outcomes["hungry"].status == "out of memory"
    assert outcomes["broken"].note.endswith("(my.py, line 9)")
    assert (outcomes["dying"].status, outcomes["dying"].note) == ("failed", "The process died.")
    assert "| table | 2 | out of memory | failed | failed | 2 |" in str(standings)
    assert "| table | fussy | wrong answer in a fold |" in str(standings)
    assert not standings


def test_a_function_is_seeded_down_to_its_sets():
    def lucky(problem):
        import random

        import numpy as np

        names = list(set(problem.attributes))
        return names[:3] + random.sample(names, 3) + np.random.choice(names, 3).tolist()

    problems = {"wide": satreduct.Problem.from_sets([[f"a{number}" for number in range(40)]])}
    both = compare(problems, lucky, methods="lucky", repeats=2)
    again = compare(problems, lucky, methods="lucky", seed=1)
    first, second = (trial["attributes"] for trial in both.board.trials[1:])
    assert first != second == again.board.trials[1]["attributes"]
    assert pickle.loads(pickle.dumps(both)).to_dict() == json.loads(json.dumps(both.to_dict()))
    assert "lucky" in both._repr_html_()


def test_a_built_in_method_that_does_not_apply_is_left_out(table_file, monkeypatch):
    from satreduct.compare import methods

    usual = methods.built_in(among=["quickreduct", "greedy"])
    monkeypatch.setattr(methods, "built_in", lambda _: usual)
    standings = compare(table_file(TABLE), options={"criterion": "gini"}, folds=0)
    assert standings.board.methods == ["greedy"]
    assert "| table | quickreduct | left out |" in str(standings)


def test_a_killed_comparison_leaves_no_run_behind(plugin, table_file, tmp_path):
    source = """
        @heuristic
        def waits(problem):
            open(f"{os.getpid()}.pid", "w").close()
            time.sleep(600)
    """
    command = [sys.executable, "-m", "satreduct", "compare", table_file(TABLE), "--plugin", plugin(source)]
    with subprocess.Popen([*command, "--folds", "0"], stderr=subprocess.DEVNULL) as parent:
        while not (marks := list(tmp_path.glob("*.pid"))):
            assert parent.poll() is None
            time.sleep(0.05)
        child = psutil.Process(int(marks[0].stem))
        parent.kill()
    for _ in range(600):
        try:
            if not child.is_running() or child.status() == psutil.STATUS_ZOMBIE:
                break
        except psutil.NoSuchProcess:
            break
        time.sleep(0.1)
    else:
        pytest.fail("The run outlived the comparison.")
    assert len(list((tmp_path / "comparison" / "journal").iterdir())) == 1  # the optimum is kept


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("def f(problem): ...", [], "adds nothing"),
        ("import nothing_here", [], "did not load: ModuleNotFoundError"),
        ("raise SystemExit(1)", [], "did not load: SystemExit"),
        ("@heuristic\ndef f(X, labels): ...", [], 'asks for "labels"'),
        ("@heuristic\ndef minimum(X): ...", [], "is taken"),
        ("@heuristic('name')\ndef f(X): ...", [], "bare @heuristic"),
        (None, ["--methods", "gredy"], 'did you mean "greedy"'),
        (None, ["--folds", 1], "2 or more"),
        (None, ["--classifier", "forest"], "choose from nearest"),
        (None, ["--classifier", "svm", "--folds", 0], "nothing to classify"),
        (None, ["--repeats", 0], "1 or more"),
        (None, ["--time-limit", 0], "positive number"),
        (None, ["--decision", "klass"], 'Table "table": There is no column "klass"'),
        (None, ["table.csv", "table.csv"], "Two tables are called"),
        (None, ["-o", "table.csv"], "choose another --output"),
    ],
)
def test_bad_input_gives_one_sentence_before_any_run(run, plugin, table_file, source, arguments, message):
    plugged = ["--plugin", plugin(source)] if source else []
    status, page, log = run("compare", table_file(TABLE).name, *plugged, *arguments)
    [line] = log.splitlines()
    assert (status, page) == (2, "")
    assert message in line
