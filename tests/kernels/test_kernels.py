"""Building and caching kernels, and the code for other processors."""

import os
import platform
import subprocess
import sys

import pytest

COUNT = """
from random import Random
from satreduct import Problem
random = Random(0)
problem = Problem.from_sets([random.sample(range(22), 5) for _ in range(60)])
assert set(problem.reducts(engine="search")) == set(problem.reducts(engine="sat"))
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


def test_a_kernel_is_compiled_once_and_again_if_damaged(tmp_path):
    """On the plainest processor, which takes the portable path where this one may have its own."""
    where = {"SATREDUCT_CACHE": str(tmp_path), "NUMBA_CPU_NAME": "generic"}
    assert "Compiling" in python(COUNT, **where).stderr
    assert "Compiling" not in python(COUNT, **where).stderr
    [cached] = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:-100])
    assert "Compiling" in python(COUNT, **where).stderr


def test_with_nowhere_to_cache(tmp_path):
    (tmp_path / "file").touch()
    assert "Compiling" in python(COUNT, SATREDUCT_CACHE=str(tmp_path / "file" / "cache")).stderr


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
