"""Stopwatches for use inside a run: for a function, and for a whole process."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

from satreduct.base.clock import now

COMMAND = [sys.executable, "-m", "satreduct"]
PATIENCE = 8  # seconds, after which nothing is tried again

# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss >> 10, status, file=sys.stderr)
"""


def timed[Result](work: Callable[[], Result], runs: int = 3) -> tuple[Result, float]:
    """The result, and the seconds of the quickest run. Linking kernels is not counted."""
    seconds: list[float] = []
    while len(seconds) < runs and sum(seconds) < PATIENCE:
        began = now()
        result = work()
        seconds.append(now() - began)
    return result, min(seconds)


class Process(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int
    output: str


def process(command: Sequence[object], runs: int = 3, statuses: Sequence[int] = (0,)) -> Process:
    """The quickest of a few runs of a command, with Python's bytecode cache in use."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    arguments = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    results: list[Process] = []
    began = perf_counter()
    while len(results) < runs and perf_counter() - began < PATIENCE:
        done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=True)
        complaint, seconds, cpu_seconds, megabytes, status = f"-\n{done.stderr}".rsplit(maxsplit=4)
        if os.waitstatus_to_exitcode(int(status)) not in statuses:
            raise ChildProcessError(complaint.splitlines()[-1])
        results.append(Process(float(seconds), float(cpu_seconds), int(megabytes), done.stdout))
    return min(results)
