"""The one writer: nothing is lost, whatever stands at the name and whoever else writes."""

import errno
import io
import os
import pickle
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from satreduct.base import locks
from satreduct.base.files import (
    Target,
    overwrites,
    refuse_overwriting,
    same_file,
    write_together,
    write_whole,
)
from satreduct.errors import InputError, WriteError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
PYTHON = [sys.executable, "-c"]
IMPORTS = "import sys; from satreduct.base.files import *\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def symlink(target, name):
    try:
        os.symlink(target, name)
    finally:
        if not os.path.islink(name):
            pytest.skip("needs symbolic links")


def failing():
    yield b"new"
    raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["out", "Größe 表.txt"])
def test_a_file_takes_its_name_when_it_is_whole(name):
    Path(name).write_bytes(b"old")
    Path(f"{name}.partial").write_bytes(b"left by a killed run")
    with Target(name) as target:
        target.write(b"new\n")
        assert contents() == {name: b"old", f"{name}.partial": b"new\n"}
        target.finish()
    assert contents() == {name: b"new\n"}


def test_an_interrupted_write_leaves_no_trace():
    Path("out").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_whole("out", failing())
    assert contents() == {"out": b"old"}


@posix
def test_a_full_disk_leaves_the_old_file():
    Path("out").write_bytes(b"old")
    code = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); write_whole('out', [bytes(99)])"
    done = subprocess.run([*PYTHON, IMPORTS + code], capture_output=True, text=True)
    assert "WriteError: Cannot write" in done.stderr
    assert contents() == {"out": b"old"}


@pytest.mark.parametrize("name", ["nowhere/out", ".", "", "file/out"])
def test_a_failed_write_has_its_own_error(name):
    Path("file").touch()
    with pytest.raises(WriteError, match=r"^Cannot write") as raised:
        write_whole(name, [b"new"])
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    assert contents() == {"file": b""}


@pytest.mark.parametrize("destination", [io.StringIO(), 3, None])
def test_what_is_no_destination(destination):
    with pytest.raises(InputError, match="a path or a binary stream"):
        write_whole(destination, [b"new"])


def test_a_read_only_file_is_not_replaced():
    Path("out").write_bytes(b"old")
    Path("out").chmod(0o444)
    if os.access("out", os.W_OK):
        pytest.skip("this user may write anything")
    with pytest.raises(WriteError, match="read-only"):
        write_whole("out", [b"new"])
    assert contents() == {"out": b"old"}


@posix
def test_a_private_file_stays_private_throughout():
    Path("out").touch(0o600)
    with Target("out") as target:
        assert target.partial.stat().st_mode & 0o777 == 0o600
        target.finish()
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_a_second_writer_is_refused_until_the_first_is_killed():
    code = "target = Target('out'); target.write(b'first'); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([*PYTHON, IMPORTS + code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            write_whole("out", [b"second"])
        assert contents() == {"out.partial": b"first"}
        first.kill()
    write_whole("out", [b"third"])
    assert contents() == {"out": b"third"}


@posix
def test_a_file_that_is_finished_while_another_run_opens_it(monkeypatch):
    import fcntl

    def finish_first(*arguments):
        with first:
            first.finish()
        flock(*arguments)

    first, flock = Target("out"), fcntl.flock
    first.write(b"first")
    monkeypatch.setattr(fcntl, "flock", finish_first)
    with pytest.raises(InputError, match="Another run"):
        write_whole("out", [b"second"])
    assert contents() == {"out": b"first"}


@pytest.mark.parametrize("link", [symlink, os.link])
def test_a_link_at_the_partial_name_is_not_followed(link):
    Path("precious").write_bytes(b"precious")
    link("precious", "out.partial")
    assert not locks.is_plain(Path("out.partial"))
    write_whole("out", [b"new"])
    assert contents() == {"precious": b"precious", "out": b"new"}


def test_a_dangling_link_at_the_partial_name_makes_no_file():
    symlink("elsewhere", "out.partial")
    write_whole("out", [b"new"])
    assert contents() == {"out": b"new"}


def test_a_link_that_the_user_names_is_written_through():
    symlink("real", "out")
    write_whole("out", [b"new"])
    assert (Path("out").is_symlink(), Path("real").read_bytes()) == (True, b"new")


@pytest.mark.parametrize("finished", [False, True])
def test_resuming_from_a_mark(finished):
    with Target("out", marked=True) as target:
        target.write(b"kept ")
        mark = target.mark()
        target.write(b"written after the mark")
        if finished:
            target.finish()
    with pytest.raises(InputError, match="not what the checkpoint describes"):
        Target("out", marked=True, resume=mark._replace(length=4))
    with Target("out", marked=True, resume=mark) as target:
        target.write(b"new")
        target.finish()
    assert contents() == {"out": b"kept new"}


@pytest.mark.parametrize("name", ["-", *(pytest.param(name, marks=posix) for name in ("/dev/stdout", "/dev/fd/1"))])
def test_standard_output_is_added_to(name):
    code = f"print(end='a', flush=True); write_whole({name!r}, [b'b']); print(end='c')"
    with open("log", "wb", buffering=0) as log:
        log.write(b"old ")
        subprocess.run([*PYTHON, IMPORTS + code], stdout=log, check=True)
    assert contents() == {"log": b"old abc"}


def test_standard_output_that_takes_only_text():
    with redirect_stdout(io.StringIO()) as printed:
        write_whole("-", ["Größe".encode()])
    assert (printed.getvalue(), contents()) == ("Größe", {})


def test_a_device_is_not_replaced():
    write_whole(os.devnull, [b"new"])
    assert (Path(os.devnull).read_bytes(), contents()) == (b"", {})
    with pytest.raises(InputError, match="ordinary file"):
        Target(os.devnull, marked=True)


def test_a_reader_that_went_away():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb", buffering=0) as pipe, pytest.raises(BrokenPipeError):
        write_whole(pipe, [b"new"])


def test_windows_has_another_error_for_that(monkeypatch):
    class ClosedPipe(io.BytesIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(BrokenPipeError):
        write_whole(ClosedPipe(), [b"new"])


def test_files_together_are_written_all_or_none():
    with pytest.raises(KeyboardInterrupt):
        write_together("folder", {"a": [b"new"], "b": failing()})
    assert contents() == {}
    write_together("folder", {"a": [b"1"], "b": [b"2"]})
    with pytest.raises(KeyboardInterrupt):
        write_together("folder", {"a": [b"new"], "b": failing()})
    with Target("folder/b"), pytest.raises(InputError, match="Another run"):
        write_together("folder", {"a": [b"new"], "b": [b"new"]})
    assert contents("folder") == {"a": b"1", "b": b"2", "b.partial": b""}


def test_files_together_follow_no_link():
    Path("precious").write_bytes(b"precious")
    symlink("precious", "a")
    write_together(".", {"a": [b"new"]})
    assert contents() == {"precious": b"precious", "a": b"new"}


def test_files_are_compared_and_not_their_names():
    for name in "data.csv", "other.csv", "out.partial":
        Path(name).touch()
    os.link("data.csv", "alias.csv")
    assert same_file("data.csv", "alias.csv")
    assert same_file("Data.csv", "data.csv") == Path("Data.csv").exists()
    assert same_file("new", Path("new").absolute())
    assert overwrites("out", "out.partial")
    assert not any([same_file("data.csv", "other.csv"), same_file("new", "newer"), same_file(os.devnull, os.devnull)])
    refuse_overwriting("other.csv", ["data.csv", None, {"a": 1}])
    with pytest.raises(InputError, match="would overwrite an input"):
        refuse_overwriting("alias.csv", ["other.csv", Path("data.csv")])


@posix
def test_an_input_that_is_redirected_is_known():
    Path("data.csv").touch()
    with open("data.csv") as data:
        code = "print(overwrites('data.csv', '-'), overwrites('-', '-'))"
        assert subprocess.check_output([*PYTHON, IMPORTS + code], stdin=data) == b"True False\n"
