import subprocess
import sys
import time
from contextlib import suppress

import pytest

from satreduct.base.files import write_whole
from satreduct.errors import InputError

PARENT = """
import os, sys, time
from loky import ProcessPoolExecutor
from satreduct.base import files, orphans

def hold(path):
    sys.held = files.Target(path)

pool = ProcessPoolExecutor(1, initializer=orphans.die_with, initargs=(os.getpid(),))
pool.submit(hold, sys.argv[1]).result()
pool.submit(time.sleep, 600)
print(flush=True)
sys.stdin.read()
"""


def test_a_worker_dies_with_its_killed_parent(tmp_path):
    """The worker holds a lock, which shows on any system whether it lives."""
    out, pipe = tmp_path / "out", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", PARENT, out], stdin=pipe, stdout=pipe, stderr=pipe) as parent:
        assert parent.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            write_whole(out, [])
        parent.kill()
    for _ in range(600):
        with suppress(InputError):
            write_whole(out, [])
            return
        time.sleep(0.05)
    pytest.fail("The worker lives on.")
