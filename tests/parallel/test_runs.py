"""Jobs, Dask, checkpoints, progress and estimates."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path
from random import Random

import pytest
from asking import hard_family

from satreduct import InputError, Problem, SatreductError, TimeLimitError
from satreduct.base.files import Target
from satreduct.base.tunables import tuned
from satreduct.hitting.enumerator import Enumerator
from satreduct.parallel import checkpoint, pools

SAMPLES = Path(__file__).parent / "checkpoints"


def mixed_family():
    """A large component with twins, three small ones and a core: every part of a plan."""
    large = [[*one, *([30, 31] if 0 in one else [])] for one in hard_family(Random(1), 14, 16, 4)]
    return [*large, [40, 41], [41, 42], [50, 51, 52], [60, 61], [61, 62], [70]]


@pytest.fixture
def problem():
    return Problem.from_sets(mixed_family())


@pytest.fixture
def short_tasks(monkeypatch):
    tuned.change(factor_sets=5)
    tuned.change(inner_sets=3)
    tuned.change(batch_bytes=4000)
    tuned.change(sat_cube_reducts=10)
    tuned.change(task_work=500, sorted_words=0, swept_clauses=0, swept_long_clauses=0)


@pytest.fixture
def stop_after(monkeypatch):
    """Makes the time limit pass after that many pieces, whatever the clock says."""

    offer = checkpoint.Checkpoint.offer

    def run(pieces, action):
        offers = count()

        def stopping(self, state, target=None, **_):
            last = next(offers) >= pieces
            offer(self, state, target, now_or_never=last)
            if last:
                raise TimeLimitError

        with monkeypatch.context() as patch:
            patch.setattr(checkpoint.Checkpoint, "offer", stopping)
            return action()

    return run


def text(problem, **asking):
    stream = io.BytesIO()
    problem.reducts(**asking).write(stream)
    return stream.getvalue()


def write(problem, folder, **asking):
    run = problem.reducts(**asking)
    run.write(folder / "out", checkpoint=folder / "state")
    return run


@pytest.mark.usefixtures("short_tasks")
@pytest.mark.parametrize("asking", [{}, {"by_size": True}, {"max_size": 9}, {"limit": 700}])
def test_the_bytes_do_not_depend_on_jobs(problem, asking):
    assert len({text(problem, jobs=jobs, **asking) for jobs in (1, 2, 7)}) == 1


@pytest.mark.parametrize("engine", ["sat", "search"])
def test_several_jobs_start_a_pool_and_agree_with_one(monkeypatch, engine):
    tuned.change(task_work=500, sat_cube_reducts=50, swept_clauses=0, swept_long_clauses=0)
    asked, uses_threads = [], pools.Hardware.uses_threads
    monkeypatch.setattr(pools.Hardware, "uses_threads", lambda *both: asked.append(uses_threads(*both)) or asked[-1])
    family = Problem.from_sets(hard_family(Random(0), 22, 30, 6))
    alone = text(family, engine=engine, jobs=1)
    assert not asked
    assert text(family, engine=engine, jobs=2) == alone
    assert family.count(engine=engine, jobs=2).count == alone.count(b"\n") > 500
    assert asked == [engine == "search"] * 2


@pytest.mark.usefixtures("short_tasks")
def test_a_fault_on_a_helping_thread_ends_the_run(monkeypatch):
    def advance(*arguments, real=Enumerator.advance):
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError
        return real(*arguments)

    monkeypatch.setattr(Enumerator, "advance", advance)
    with pytest.raises(SatreductError, match="A worker failed"):
        text(Problem.from_sets(hard_family(Random(0), 22, 30, 6)), engine="search", jobs=2)


@pytest.mark.usefixtures("short_tasks")
def test_a_slow_reader_holds_the_workers_back(monkeypatch):
    tasks, advance = count(), Enumerator.advance
    monkeypatch.setattr(Enumerator, "advance", lambda *arguments: (next(tasks), advance(*arguments))[1])
    batches = Problem.from_sets(hard_family(Random(0), 60, 300, 10)).reducts(jobs=2).batches()
    for _ in range(50):
        next(batches)
    time.sleep(0.2)
    started = next(tasks)
    time.sleep(0.2)
    assert next(tasks) == started + 1


@pytest.mark.usefixtures("short_tasks")
@pytest.mark.parametrize(
    "asking",
    [{}, {"engine": "sat", "jobs": 1}, {"by_size": True}, {"limit": 900}, {"include": "1", "exclude": "2"}],
)
def test_a_listing_resumes_to_the_same_bytes(problem, tmp_path, stop_after, asking):
    random, stops = Random(0), 0
    while True:
        again = {"jobs": random.randint(1, 3)} | asking
        pieces = random.randint(2, 8) if stops else 1
        if stop_after(pieces, lambda again=again: write(problem, tmp_path, **again)).status != "time limit":
            break
        stops += 1
        with (tmp_path / "out.partial").open("ab") as output:
            output.write(b"written after the last checkpoint")
    assert stops
    assert (tmp_path / "out").read_bytes() == text(problem, **asking)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.usefixtures("short_tasks")
def test_a_count_resumes(problem, tmp_path, stop_after):
    def resume(jobs):
        return problem.count(by_attribute=True, checkpoint=tmp_path / "state", jobs=jobs, engine="search")

    random, stops = Random(0), 0
    while not (counted := stop_after(3, lambda: resume(random.randint(1, 3)))).complete:
        stops += 1
    assert stops
    assert counted == problem.count(by_attribute=True, engine="search")


@pytest.mark.usefixtures("short_tasks")
def test_a_full_disk_loses_nothing(problem, tmp_path, monkeypatch):
    expected, real = text(problem), Target.write

    def fill(self, data):
        if self.name == tmp_path / "out" and self.length > len(expected) // 2:
            real(self, data[:7])
            raise SatreductError("No space left on device")
        real(self, data)

    with monkeypatch.context() as patch:
        tuned.change(checkpoint_seconds=0)
        patch.setattr(Target, "write", fill)
        with pytest.raises(SatreductError):
            write(problem, tmp_path)
    assert (tmp_path / "state").exists()
    assert write(problem, tmp_path).complete
    assert (tmp_path / "out").read_bytes() == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_a_clear_error(problem):
    with pytest.raises(SatreductError, match="No space left"):
        problem.reducts().write("/dev/full")


@pytest.mark.usefixtures("short_tasks")
@pytest.mark.parametrize(
    "fault", ["table", "question", "edited", "cut", "later", "output edited", "output cut", "no output"]
)
def test_a_wrong_checkpoint_is_refused_and_nothing_is_overwritten(problem, tmp_path, stop_after, fault):
    stop_after(10, lambda: write(problem, tmp_path, jobs=1))
    state, output = tmp_path / "state", tmp_path / "out.partial"
    edits = {
        "edited": lambda: state.write_text(json.dumps(json.loads(state.read_text()) | {"written": 1})),
        "cut": lambda: state.write_bytes(state.read_bytes()[:-9]),
        "later": lambda: state.write_text(json.dumps({"format": checkpoint.FORMAT + 1})),
        "output edited": lambda: output.write_bytes(output.read_bytes().replace(b"1", b"2", 1)),
        "output cut": lambda: output.write_bytes(output.read_bytes()[:-1]),
        "no output": output.unlink,
    }
    edits.get(fault, lambda: None)()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    asked = Problem.from_sets(mixed_family()[1:]) if fault == "table" else problem
    with pytest.raises(InputError, match="checkpoint"):
        write(asked, tmp_path, max_size=9 if fault == "question" else None)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_stored_checkpoints_still_resume(problem, tmp_path):
    """The samples are format 1, made under another plan than today's. Never regenerate them."""
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "listing.txt").rename(tmp_path / "out.partial")
    problem.reducts().write(tmp_path / "out", checkpoint=tmp_path / "listing.json")
    assert (tmp_path / "out").read_bytes().startswith((SAMPLES / "listing.txt").read_bytes())
    assert sorted((tmp_path / "out").read_bytes().splitlines()) == sorted(text(problem).splitlines())
    assert problem.count(checkpoint=tmp_path / "count.json").sizes == problem.count().sizes


@pytest.mark.parametrize("changes", [{"sorted_words": 0}, {"sorted_words": 900}, {"sorting_work": 0}, {}])
def test_by_size_whether_or_not_one_search_serves(problem, changes):
    tuned.change(factor_sets=5, **changes)
    ordered = list(problem.reducts(by_size=True, engine="search"))
    assert sorted(ordered) == sorted(problem.reducts())
    assert ordered == sorted(ordered, key=len) == list(problem.reducts(by_size=True, engine="search", jobs=1))


def test_twins_come_back_in_one_order_with_and_without_the_kernel():
    family = [
        [*one, *(twin for a in one for twin in range(20 + 9 * a, 20 + 10 * a))]
        for one in hard_family(Random(2), 9, 8, 3)
    ]
    problem = Problem.from_sets(family)
    tuned.change(plain_twin_sets=10**6, batch_words=14)
    plainly = list(problem.reducts(engine="search"))
    tuned.change(plain_twin_sets=0)
    assert list(problem.reducts(engine="search")) == plainly
    assert len(set(plainly)) == problem.count().count > 500


KILLED = """
import sys, time
from random import Random
from asking import hard_family
from satreduct import Problem
from satreduct.base.tunables import tuned

jobs, fatal = map(int, sys.argv[1:])
tuned.change(checkpoint_seconds=0, report_seconds=0, task_work=20_000, batch_bytes=20_000)
problem, reports = Problem.from_sets(hard_family(Random(0), 32, 50, 7)), []

def hear(progress):
    reports.append(progress.reducts)
    time.sleep(0.01)  # for the saver, which keeps to a share of the time
    if progress.reducts > fatal:
        print(reports[0], flush=True)
        time.sleep(60)

problem.reducts(jobs=jobs, engine="search", progress=hear).write("out", checkpoint="state")
"""


def test_a_killed_run_resumes_from_its_checkpoint(tmp_path):
    problem, random = Problem.from_sets(hard_family(Random(0), 32, 50, 7)), Random(0)
    expected, saved = text(problem, engine="search"), 0
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    for share in (0.3, 0.6, 0.9):
        arguments = [sys.executable, "-c", KILLED, str(random.randint(1, 3)), str(int(share * expected.count(b"\n")))]
        with subprocess.Popen(arguments, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as child:
            first_report = int(child.stdout.readline())
            child.kill()
        assert child.returncode
        assert not (tmp_path / "out").exists()
        assert first_report >= saved
        before, saved = saved, json.loads((tmp_path / "state").read_text())["written"]
        assert saved > before
    assert write(problem, tmp_path, engine="search").complete
    assert (tmp_path / "out").read_bytes() == expected


@pytest.fixture(scope="module")
def client():
    pytest.importorskip("distributed")
    hardware = pools.Hardware(2, "local")
    yield hardware._connect()
    hardware.close()


def test_dask_gives_the_same_answers(client, problem):
    assert text(problem, scheduler=client, engine="search") == text(problem, engine="search")
    assert problem.count(scheduler=client.scheduler.address, engine="sat").sizes == problem.count().sizes


def test_a_failed_handshake_is_tried_again(client, problem, monkeypatch):
    real, tries = type(client), count()

    def busy_at_first(*arguments, **options):
        assert next(tries)
        return real(*arguments, **options)

    monkeypatch.setattr("distributed.Client", busy_at_first)
    assert problem.count(scheduler=client.scheduler.address, engine="sat").sizes == problem.count().sizes
    assert next(tries) >= 2


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_worker_costs_no_reduct(client, monkeypatch):
    tuned.change(cluster_task=1)
    family, killed = Problem.from_sets(hard_family(Random(0), 42, 70, 9)), []
    workers, expected = client.run(os.getpid), text(family)

    class Output(io.BytesIO):
        def write(self, data):
            if not killed and self.tell() > len(expected) // 4:
                killed.append(os.kill(min(workers.values()), signal.SIGKILL))
            return super().write(data)

    family.reducts(scheduler=client).write(output := Output())
    assert killed
    assert output.getvalue() == expected


def test_missing_dask_gives_the_install_command(problem, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SatreductError, match=r"pip install.*\[dask\]"):
        problem.count(scheduler="local", engine="search")


@pytest.mark.usefixtures("short_tasks")
def test_progress(problem, monkeypatch):
    tuned.change(report_seconds=0)
    tuned.change(first_gauge_seconds=0)
    for ask in (lambda **how: text(problem, **how), lambda **how: problem.count(engine="search", **how)):
        reports = []
        ask(progress=reports.append, jobs=1)
        found = [report.reducts for report in reports]
        assert found == sorted(found)
        assert (reports[-1].phase, reports[-1].reducts, reports[-1].share) == ("search", problem.count().count, 1)
        assert any(
            0 < report.share < 1 and report.rate > 0 and report.seconds_left > 0 for report in reports if report.share
        )


def test_a_listing_that_will_not_fit_is_warned_of(tmp_path, caplog, monkeypatch):
    tuned.change(first_gauge_seconds=0)
    pairs = Problem.from_sets([[2 * n, 2 * n + 1] for n in range(80)])
    pairs.reducts(limit=100_000).write(tmp_path / "out", "dat")
    assert not caplog.text.count("the disk has")

    def stop_once_warned(progress):
        if "the disk has" in caplog.text or progress.reducts > 5_000_000:
            raise TimeLimitError

    tuned.change(report_seconds=0, gauge_seconds=60)
    pairs.reducts(progress=stop_once_warned).write(tmp_path / "out", "dat")
    assert "the disk has" in caplog.text


@pytest.mark.usefixtures("short_tasks")
def test_two_passes_of_one_run_do_not_disturb_each_other(problem):
    run = problem.reducts(limit=2000)
    first = iter(run)
    head, second = next(first), list(run)
    assert [head, *first] == second


def test_two_runs_cannot_write_one_file(problem, tmp_path):
    with Target(tmp_path / "out") as first:
        first.write(b"first")
        with pytest.raises(InputError, match="Another run"):
            problem.reducts().write(tmp_path / "out")
        first.finish()
    assert (tmp_path / "out").read_bytes() == b"first"


def test_twins_do_not_hold_up_the_first_checkpoint(tmp_path, stop_after):
    tripled = [[3 * a + twin for a in one for twin in range(3)] for one in hard_family(Random(0), 26, 40, 6)]
    assert 0 < stop_after(0, lambda: write(Problem.from_sets(tripled), tmp_path, jobs=1)).count < 1_000_000


@pytest.mark.usefixtures("short_tasks")
@pytest.mark.parametrize("jobs", [1, 3])
def test_tasks_of_one_cube_change_nothing(problem, jobs):
    whole = text(problem, jobs=1)
    tuned.change(task_cube_words=0)
    assert text(problem, jobs=jobs) == whole
    assert problem.count(jobs=jobs).count == whole.count(b"\n")
