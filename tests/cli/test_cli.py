"""The commands, as users call them."""

import csv
import gzip
import io
import json
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from asking import hard_family
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF

from satreduct.base import sets
from satreduct.base.figures import counted
from satreduct.hitting import search
from satreduct.output import formats

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = [sys.executable, "-m", "satreduct"]
T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes and terminals")


@pytest.fixture
def endless(table_file):
    return table_file(" / ".join(" ".join(map(str, one)) for one in hard_family(Random(0), 60, 300, 10)), "endless.dat")


@pytest.mark.parametrize(("name", "count"), [("tic-tac-toe", 9), ("monk-1", 1), ("scan-vector", 4)])
def test_examples(run, name, count):
    status, out, err = run("enumerate", EXAMPLES / f"{name}.csv")
    assert (status, len(out.splitlines())) == (0, count)
    assert all(part in err for part in ("criterion positive", "counts as a value", "header", ", complete; engine"))


def test_examples_follow_from_their_rules():
    for name, rows in runpy.run_path(str(EXAMPLES / "generate.py"))["TABLES"].items():
        assert (EXAMPLES / name).read_text().splitlines() == list(rows())


@pytest.mark.parametrize(
    ("format", "listed", "empty"),
    [
        ("text", "{b}\n{a, c}\n", "{}\n"),
        ("jsonl", '["b"]\n["a", "c"]\n', "[]\n"),
        ("csv", "a,b,c\n0,1,0\n1,0,1\n", "a\n0\n"),
        ("dat", "2\n1 3\n", "\n"),
    ],
)
def test_formats(run, table_file, format, listed, empty):
    assert run("enumerate", table_file(T), "--format", format)[:2] == (0, listed)
    assert run("enumerate", table_file("a,d / 0,y / 1,y"), "--format", format)[:2] == (0, empty)


@pytest.mark.parametrize("format", ["text", "jsonl", "dat"])
def test_the_kernel_spells_as_python_does(format):
    random, names = Random(0), [f"näme{'x' * (number % 40)}{number}" for number in range(130)]
    family = sets.from_masks([0, *(random.getrandbits(130) & random.getrandbits(130) for _ in range(9000))], 3)
    render = formats.format_named(format, names, range(1, 131))
    assert bytes(render(family)) == b"".join(render(family[at : at + 50]) for at in range(0, len(family), 50))


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("format", formats.FORMATS)
def test_awkward_names_survive(run, tmp_path, monkeypatch, format):
    names = ["a,b", 'say "x"', "{c}", "=1+1", "two\nlines", "[red]<b>", "\x1b[31m", "größe", "-1", "@x", "7"]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*names, "d"], ["x"] * 11 + ["n"], ["y"] * 11 + ["y"]])
    _, out, _ = run("enumerate", tmp_path / "t.csv", "--format", format)
    (tmp_path / "list").write_text(out, encoding="utf-8", newline="")
    status, verdicts, _ = run("verify", tmp_path / "t.csv", "--candidates", tmp_path / "list", "--complete", "--json")
    assert (status, [result["attributes"] for result in json.loads(verdicts)["results"]]) == (0, [[n] for n in names])
    assert "\x1b" not in run("info", tmp_path / "t.csv", "--clauses", "--matrix")[1]
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(terminal := Terminal()))
    run("enumerate", tmp_path / "t.csv", "--format", format)
    assert b"\x1b" not in terminal.getvalue() != b""
    assert not any(cell.lstrip().startswith(("=", "@")) for row in csv.reader(io.StringIO(out)) for cell in row)


def test_json(run, table_file):
    def asked(*arguments):
        return json.loads(run(*arguments, table_file(T), "--json")[1])

    count = asked("count", "--by-attribute")
    assert (count["count"], count["sizes"], count["complete"]) == (2, {"1": 1, "2": 1}, True)
    assert (count["criterion"], count["missing"], count["by_attribute"]) == (
        "positive",
        "value",
        dict.fromkeys("abc", 1),
    )
    assert set(count["seconds"]) == {"read", "clauses", "search"}
    assert (
        asked("minimum").items()
        >= {"size": 1, "cost": 1, "reducts": [["b"]], "optimal": True, "lower_bound": 1}.items()
    )
    assert asked("info").items() >= {"rows": 3, "attributes": ["a", "b", "c"], "decision": "d", "core": []}.items()
    assert asked("heuristic", "--method", "quickreduct").items() >= {"attributes": ["b"], "verdict": "reduct"}.items()
    assert asked("count", "--estimate").items() >= {"estimate": 2, "low": 2, "high": 2}.items()
    assert "count" not in asked("count", "--estimate")


def test_filters(run, table_file):
    table, costs = table_file(T), table_file("name,cost / a,1 / b,2.5 / c,1", "costs.csv")
    assert run("enumerate", table, "--at-most", "0:a,c")[1] == run("enumerate", table, "--max-size", 1)[1] == "{b}\n"
    for options in ["--at-least", "2:a,b,c"], ["--costs", costs, "--max-cost", "2.4"], ["--include", "a,c"]:
        assert run("enumerate", table, *options)[1] == "{a, c}\n"
    assert run("minimum", table, "--costs", costs)[:2] == (0, "{a, c}\n")


def test_a_forgotten_price_stops_the_run_unless_there_is_a_default(run, table_file):
    table, costs = table_file(T), table_file("name,cost / b,2.5 / c,0", "costs.csv")
    status, out, err = run("minimum", table, "--costs", costs)
    assert (status, out, "--default-cost" in err) == (2, "", True)
    assert run("minimum", table, "--costs", costs, "--default-cost", 2)[1] == "{a, c}\n"
    assert run("minimum", table, "--costs", costs, "--default-cost", 3)[1] == "{b}\n"


def test_verify(run, table_file, tmp_path):
    table = table_file(T)
    status, out, _ = run("verify", table, "--candidate", "a")
    assert status == 1
    assert "rows 1 and 3 (lines 2 and 4)" in out
    status, out, _ = run("verify", table, "--candidate", "a,c", "--optimal")
    assert status == 1
    assert "{b} is better by 1" in out
    assert run("verify", table, "--candidate", "b", "--optimal")[0] == 0
    assert run("verify", table, "--candidate", "b", "--certificate", tmp_path / "proof")[0] == 1
    assert run("verify", table, "--candidate", "b", "--candidate", "a,c", "--certificate", tmp_path / "proof")[0] == 0
    assert run("verify", table, "--check", tmp_path / "proof")[0] == 0
    assert run("verify", table_file(f"{T} / 0,0,1,y"), "--check", tmp_path / "proof")[0] == 1


def test_export(run, table_file):
    table = table_file(T)
    assert sorted(CNF(from_string=run("export", table)[1]).clauses) == [[1, 2], [2, 3]]
    assert RC2(WCNF(from_string=run("export", table, "--format", "wcnf")[1])).compute() == [-1, 2, -3]
    for format in "dat", "hgr":
        family = table_file(run("export", table, "--format", format)[1], f"family.{format}")
        assert run("enumerate", family, "--sets")[1] == "{2}\n{1, 3}\n"
    assert run("export", table, "--keep", "b")[1] == "b,d\n0,n\n1,y\n1,y\n"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda rows: rows[1:], "misses the reduct"),
        (lambda rows: np.concatenate([rows, rows | 2]), "which is"),
        (lambda rows: rows.repeat(2, 0), "more than once"),
    ],
)
def test_crosscheck_catches_a_faulty_engine(run, monkeypatch, fault, message):
    assert run("crosscheck", EXAMPLES / "scan-vector.csv")[0] == 0
    advance = search.Search.advance

    def faulty(*arguments):
        step = advance(*arguments)
        return step._replace(reducts=fault(step.reducts))

    monkeypatch.setattr(search.Search, "advance", faulty)
    status, out, _ = run("crosscheck", EXAMPLES / "scan-vector.csv", "--json")
    [culprit] = [entry for entry in json.loads(out)["results"] if entry["outcome"] == "disagrees"]
    assert (status, culprit["method"]) == (1, "search")
    assert message in culprit["difference"]


def test_crosscheck_does_not_count_a_stopped_engine(run, endless):
    status, out, _ = run("crosscheck", endless, "--sets", "--time-limit", 0.05)
    assert status == 3
    assert "out of time" in out
    assert "agrees" not in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["enumerate", "absent.csv"],
        ["enumerate", "table.csv", "--decision", "z"],
        ["enumerate", "table.csv", "--solver", "kissat"],
        ["enumerate", "table.csv", "--format", "xml"],
        ["enumerate", "table.csv", "--limit", "many"],
        ["enumerate", "table.csv", "--at-most", "a,b"],
        ["enumerate", "table.csv", "--criterion", "distribution", "--missing", "any"],
        ["enumerate", "table.csv", "--checkpoint", "out"],
        ["enumerate", "table.csv", "--checkpoint", "table.csv"],
        ["enumerate", "ragged.csv"],
        ["enumerate", "empty.csv"],
        ["export", "table.csv", "--keep", "z"],
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(run, table_file, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    files = [
        table_file(T),
        table_file(T + " / 1,1", "ragged.csv"),
        table_file("", "empty.csv"),
        table_file("old", "out"),
    ]
    before = [file.read_bytes() for file in files]
    status, out, err = run(*arguments, "-o", "out")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert [file.read_bytes() for file in files] == before


def test_the_input_is_never_the_output(run, table_file):
    assert run("enumerate", table_file(T), "-o", table_file(T))[0] == 2
    assert run("enumerate", table_file(T, "out.partial"), "-o", table_file(T, "out"))[0] == 2


def test_options_that_would_be_lost_are_refused(run, table_file):
    assert run("verify", "-", "--candidates", "-")[0] == 2
    assert run("verify", table_file(T), "--candidate", "b", "--costs", table_file("b,2", "costs"))[0] == 2


def test_every_minimum_streams(run, table_file):
    family = table_file(" / ".join(f"{2 * n} {2 * n + 1}" for n in range(40)), "pairs.dat")
    assert run("minimum", family, "--sets")[0] == run("enumerate", family, "--sets", "--limit", 1)[0] == 0  # imports
    status, out, err = run("minimum", family, "--sets", "--all", "--time-limit", 0.5)
    assert (status, "the list is incomplete" in err) == (3, True)
    assert f"{counted(out.count('}'), 'reduct')}: size 40" in err


def test_a_stopped_run_does_not_look_complete(run, endless, table_file):
    out = table_file("old", "out")
    status, _, err = run("enumerate", endless, "--sets", "--time-limit", 0.3, "-o", out)
    assert (status, out.read_text(), "INCOMPLETE" in err) == (3, "old\n", True)
    assert Path(f"{out}.partial").read_text().endswith("}\n")
    status, text, _ = run("count", endless, "--sets", "--time-limit", 0.3)
    assert (status, text.split()[:2]) == (3, ["at", "least"])
    assert run("enumerate", endless, "--sets", "--limit", 7, "-o", out)[0] == 0
    assert len(out.read_text().splitlines()) == 7


def test_an_unproved_minimum_says_so(run, table_file):
    family = table_file(" / ".join(" ".join(map(str, one)) for one in hard_family(Random(0), 300, 3000, 4)), "hard.dat")
    status, out, err = run("minimum", family, "--sets", "--time-limit", 1, "--json")
    best = json.loads(out)
    assert (status, best["optimal"], "not proved" in err, "best so far" in err) == (3, False, True, True)
    assert 0 < best["lower_bound"] < best["size"]
    assert run("verify", family, "--sets", "--candidate", ",".join(best["reducts"][0]))[0] == 0


def test_a_small_job_from_gzipped_standard_input_loads_nothing_heavy():
    rows = gzip.compress((EXAMPLES / "tic-tac-toe.csv").read_bytes())
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "enumerate", "-"], input=rows, capture_output=True
    )
    imported = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert len(done.stdout.splitlines()) == 9
    assert b"numpy" in imported
    assert not imported & {b"numba", b"llvmlite", b"pandas", b"networkx", b"rich"}


@pytest.mark.parametrize(
    "how", [["--engine", "search"], ["--engine", "sat"], ["--engine", "sat", "--solver", "cadical195"]]
)
@pytest.mark.parametrize("ending", [pytest.param("interrupt", marks=posix), "closed pipe"])
def test_ending_early(endless, how, ending):
    arguments = [*COMMAND, "enumerate", endless, "--sets", *how]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as child:
        assert child.stdout.read(100_000)
        if ending == "interrupt":
            os.killpg(child.pid, signal.SIGINT)
        else:
            child.stdout.close()
        err = child.communicate(timeout=60)[1].decode()
    assert "Traceback" not in err
    assert (child.returncode, "INCOMPLETE" in err) == ((130, True) if ending == "interrupt" else (141, False))


@posix
def test_a_device_is_written_and_not_replaced(table_file):
    done = subprocess.run([*COMMAND, "enumerate", table_file(T), "-o", "/dev/stdout"], capture_output=True)
    assert done.stdout == b"{b}\n{a, c}\n"


@posix
def test_progress_shows_only_on_a_terminal(endless):
    arguments = [*COMMAND, "count", endless, "--sets", "--time-limit", "2"]
    assert b"\x1b" not in subprocess.run(arguments, capture_output=True).stderr
    screen, terminal = os.openpty()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b"INCOMPLETE" not in shown:
            shown += os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert b"/s" in shown


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_arrow_reserves_no_addresses_under_a_cap():
    code = (
        "import contextlib, satreduct.__main__\n"
        "with contextlib.suppress(SystemExit): satreduct.__main__.main()\n"
        "import pyarrow; print(pyarrow.default_memory_pool().backend_name)"
    )
    capped = ["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", sys.executable, "-c", code, "--version"]
    assert subprocess.run(capped, capture_output=True, text=True, check=True).stdout.split()[-1] == "system"
