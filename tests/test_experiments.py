"""The studies run in a bare clone, show what goes wrong as that, and resume."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the studies need Linux")

ROOT = Path(__file__).parent.parent
TABLE = "a,b,c,d,class\n0,0,0,0,x\n1,1,0,0,y\n0,0,1,1,y\n"  # the reducts are ac, ad, bc and bd


class Bench:
    """A folder with one table, a plugin and the results."""

    def __init__(self, folder):
        self.tables, self.out, self.plugin = folder / "tables", folder / "out", folder / "plugin.py"
        self.tables.mkdir()
        (self.tables / "small.csv").write_text(TABLE)

    def define(self, source):
        self.plugin.write_text("import time\nfrom experiments import heuristic, method\n" + dedent(source))

    def start(self, *arguments):
        plugin = ["--plugin", self.plugin] if self.plugin.exists() else []
        command = [sys.executable, "-m", "experiments", *arguments, "--out", self.out, *plugin]
        bare = {name: value for name, value in os.environ.items() if name != "SATREDUCT_DATA"}
        return subprocess.Popen(command, cwd=ROOT, env=bare, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, *arguments, status=0):
        with self.start(*arguments) as command:
            self.page, self.log = command.communicate()
        assert command.returncode == status, self.log

    def runs(self, study):
        with (self.out / f"{study}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def statuses(self, study):
        return {run["method"]: run["status"] for run in self.runs(study)}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_quick_studies_need_no_data(bench):
    studies = ["engines", "heuristics"]
    bench.run("engines", "--quick", "--methods", "search,sat,tree")
    bench.run("heuristics", "--quick")
    for study in studies:
        assert {run["status"] for run in bench.runs(study)} == {"ok"}
        assert json.loads((bench.out / f"{study}.json").read_text())["versions"]["numpy"]
    assert "<svg" in (bench.out / "engines.svg").read_text()
    assert "never returns a redundant set | holds |" in bench.page


def test_the_other_kinds_of_study_run(bench):
    studies = ["binary-tree", "auto", "verifier"]
    bench.run(",".join(studies), bench.tables, "--quick")
    for study in studies:
        assert {run["status"] for run in bench.runs(study)} == {"ok"}


def test_ablations_find_what_they_patch(bench):
    bench.run("ablations", "--quick", "--methods", "cubes,twins,components")
    assert {run["status"] for run in bench.runs("ablations")} == {"ok"}


def test_each_fault_is_shown_as_what_it_is(bench):
    bench.define("""
        @method
        def right(problem): return [(4, 2), (3, 2), (4, 1), (3, 1)]
        @method
        def short(problem): return [(1, 3), (1, 4), (2, 3)]
        @method
        def swapped(problem): return [(1, 3), (1, 4), (2, 3), (3, 4)]
        @method
        def slow(problem): time.sleep(60)
        @method
        def greedy(problem): return [b"x" * (400 << 20), time.sleep(60)]
        @method
        def broken(problem): return 1 / 0
    """)
    expected = {"sat": "ok", "right": "ok", "short": "wrong answer", "swapped": "wrong answer"}
    expected |= {"slow": "time-out", "greedy": "out of memory", "broken": "failed"}
    limits = "--time-limit", "1.5", "--memory", "300", "--repeats", "2"
    bench.run("engines", bench.tables, "--methods", ",".join(expected), *limits, status=1)
    assert bench.statuses("engines") == expected | {"clauses": "ok"}
    assert "| wrong answer | wrong answer | time-out | out of memory | failed |" in bench.page
    methods = [run["method"] for run in bench.runs("engines")]
    assert (methods.count("right"), methods.count("slow")) == (2, 1)


def test_heuristics_are_verified_and_names_stay_text(bench):
    bench.define("""
        @heuristic
        def everything(problem): return problem.attributes
        @heuristic
        def too_few(problem): return ["a"]
    """)
    (bench.tables / "small.csv").rename(bench.tables / "=a|<b>.csv")
    (bench.tables / "empty.csv").write_text("")
    bench.run("heuristics", bench.tables, "--methods", "everything,too-few", status=1)
    assert r"| =a\|\<b\> | 2 | 4 r | wrong answer |" in bench.page
    assert "| empty | minimum | refused |" in bench.page
    assert bench.runs("heuristics")[0]["table"] == "'=a|<b>"


def test_the_page_shows_every_repeat(bench):
    bench.define("""
        @heuristic
        def greedy(problem, seed): return ["a", "c", "b", "d"][: 2 + seed]
    """)
    bench.run("heuristics", bench.tables, "--methods", "greedy,builtin-greedy", "--repeats", "3")
    assert "| small | 2 | 3.0 ± 1.0 r | 2.0 ± 0.0 |" in bench.page
    assert "Seeds 0 to 2." in bench.page


def test_the_documented_plugins_work(bench):
    page = (ROOT / "docs" / "experiments.md").read_text(encoding="utf-8")
    bench.define("".join(re.findall(r"(?s)```python\n(.*?)```", page)))
    bench.run("heuristics", bench.tables, "--methods", "backward")
    assert bench.statuses("heuristics") == {"minimum": "ok", "backward": "ok"}
    bench.run("engines", bench.tables, "--quick", "--methods", "sat,berge")
    assert bench.statuses("engines") == {"clauses": "ok", "sat": "ok", "berge": "ok"}


def test_a_study_resumes_but_keeps_no_stale_run(bench, tmp_path):
    def fresh_runs(*options):
        bench.run(*study, *options)
        return [line.split()[2].rstrip(":") for line in bench.log.splitlines() if line.endswith(": ok")]

    source = f"""
        import os
        @heuristic
        def waits(problem):
            while not os.path.exists({str(tmp_path / "go")!r}):
                time.sleep(0.01)
            return ["a", "c"]
    """
    bench.define(source)
    study = "heuristics", bench.tables, "--methods", "matrix-core,waits"
    with bench.start(*study) as command:
        next(line for line in command.stderr if "matrix-core: ok" in line)
        command.send_signal(signal.SIGINT)
        assert command.wait() == 130
    (tmp_path / "go").touch()
    assert fresh_runs() == ["waits"]
    assert bench.statuses("heuristics") == {"minimum": "ok", "matrix-core": "ok", "waits": "ok"}
    bench.define(source.replace('"c"]', '"d"]'))
    assert fresh_runs() == ["waits"]
    assert fresh_runs("--memory", "999") == ["minimum", "matrix-core", "waits"]
    (bench.tables / "small.csv").write_text(TABLE + "1,1,1,1,y\n")
    assert fresh_runs() == ["minimum", "matrix-core", "waits"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["engine", "--quick"], 'did you mean "engines"'),
        (["engines"], "Give a folder"),
        (["engines", "--quick", "--methods", "serch"], 'did you mean "search"'),
        (["engines", "--quick", "--time-limit", "0"], "must be at least"),
    ],
)
def test_bad_input_gives_one_sentence(bench, arguments, message):
    bench.run(*arguments, status=2)
    [line] = bench.log.splitlines()
    assert message in line
