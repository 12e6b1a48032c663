"""Building, keeping and linking kernels. The smallest function that is compiled, `lanes.bit`, stands for them all."""

import os
import platform
import shutil
import subprocess
import sys

import pytest

from satreduct import kernels
from satreduct.errors import SatreductError
from satreduct.kernels import linker, processors, store
from satreduct.kernels.processors import Processor, processor

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX permissions")
BIT = "lanes.bit", (("integer",),)
CALL = "from satreduct import kernels; assert kernels.call('lanes.bit', 5) == 32"

FORK = """
import os, subprocess, threading
from satreduct import kernels

def communicate(child, *arguments, real=subprocess.Popen.communicate):
    compiling.set()
    forked.wait()
    return real(child, *arguments)

subprocess.Popen.communicate = communicate
compiling, forked = threading.Event(), threading.Event()
first = threading.Thread(target=kernels.call, args=("lanes.bit", 1))
first.start()
compiling.wait()
child = os.fork()
forked.set()
if not child:
    import signal
    signal.alarm(600)
    os._exit(kernels.call("lanes.bit", 5))
first.join()
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 32
"""

CROSS_COMPILE = """
import sys
from satreduct import Problem
from satreduct.kernels import build, linker

def report(name, signature):
    print(int.from_bytes(build.object_code(name, signature, sys.argv[1])[18:20], "little"))
    sys.exit()

linker.link = report
Problem.from_sets([[1, 2], [2, 3]]).count(engine="search")
"""


def python(code, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SATREDUCT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "PREBUILT", tmp_path / "prebuilt")
    return tmp_path / "cache"


def kept(code, target=None):
    name = store.file_name(*BIT, target or processor())
    store.keep(name, code)
    return store.folder() / name


def test_a_kernel_is_compiled_once_whatever_python_prints(cache, tmp_path):
    noise = "import atexit, os; print('hello'); os.write(1, b'no end of line'); atexit.register(print, 'bye')"
    (tmp_path / "sitecustomize.py").write_text(noise)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    first, second = python(CALL, PYTHONPATH=path), python(CALL, PYTHONPATH=path)
    assert "hello" in first.stdout
    assert ("Compiling" in first.stderr, "Compiling" in second.stderr) == (True, False)


def test_a_compiler_that_gives_no_code(cache, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os.write(1, b'hello'); os._exit(0)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SatreductError, match="did not compile"):
        linker.link(*BIT)
    assert not cache.exists()


def test_with_nowhere_to_cache(tmp_path):
    (tmp_path / "file").touch()
    assert "Compiling" in python(CALL, SATREDUCT_CACHE=str(tmp_path / "file" / "cache")).stderr


def test_a_damaged_or_renamed_file_is_not_run(cache):
    file = kept(b"code")
    assert store.find(*BIT, processor()) == b"code"
    file.write_bytes(file.read_bytes()[:-1])
    assert store.find(*BIT, processor()) is None
    kept(b"other code", Processor("other", "")).replace(file)
    assert store.find(*BIT, processor()) is None


@posix
@pytest.mark.parametrize("mode", [0o775, 0o757, 0o1777])
def test_a_cache_that_others_can_write_is_not_trusted(cache, mode, caplog):
    file = kept(b"code")
    file.chmod(mode)
    assert store.find(*BIT, processor()) is None
    kept(b"new code")
    assert store.find(*BIT, processor()) == b"new code"
    cache.chmod(mode)
    assert store.find(*BIT, processor()) is None
    assert not kept(b"code", Processor("other", "")).exists()
    linker._announce()
    assert "other users can write" in caplog.text


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_of_another_user_is_not_trusted(cache):
    os.chown(kept(b"code"), 4321, -1)
    assert store.find(*BIT, processor()) is None


@posix
def test_the_cache_is_trusted_whatever_the_umask(cache):
    before = os.umask(0)
    try:
        kept(b"code")
    finally:
        os.umask(before)
    assert store.find(*BIT, processor()) == b"code"


@pytest.mark.skipif(len(processors.usual()) < 2, reason="needs the levels of x86-64")
def test_prebuilt_code_serves_the_processors_of_its_level(cache):
    avx2, avx512 = processors.usual()
    kept(b"for AVX2", avx2)
    shutil.move(cache, store.PREBUILT)
    zen = Processor("znver3", f"{avx2.features},+sha,-avx512f")
    assert store.find(*BIT, zen) == b"for AVX2"
    assert store.find(*BIT, zen._replace(features=zen.features.replace("+bmi2", "-bmi2"))) is None
    assert store.find(*BIT, Processor("znver4", avx512.features)) is None  # it would run, but slower than it could
    kept(b"for Zen", zen)
    assert store.find(*BIT, zen) == b"for Zen"


@posix
def test_a_fork_during_a_compile(cache):
    python(FORK)


def test_a_linked_kernel_is_used_again(monkeypatch):
    assert kernels.call("lanes.bit", 5) == 32
    monkeypatch.delattr(linker, "link")
    assert kernels.call("lanes.bit", 6) == 64


@pytest.mark.skipif(platform.system() != "Linux", reason="reads an ELF header")
@pytest.mark.parametrize(
    ("triple", "name", "features", "machine"),
    [
        ("aarch64-unknown-linux-gnu", "generic", "", 183),
        ("x86_64-unknown-linux-gnu", "icelake-server", "+avx2,+avx512f", 62),
    ],
)
def test_the_search_compiles_for_other_processors(triple, name, features, machine):
    assert int(python(CROSS_COMPILE, triple, NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=features).stdout) == machine
