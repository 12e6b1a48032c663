"""The threads that kernels run on."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
lazy from concurrent.futures import ThreadPoolExecutor

from satreduct.base.clock import on_this_stopwatch
from satreduct.errors import InputError, LimitError, Option

MAX_JOBS = 1024


def job_count(jobs: int | None) -> int:
    """`jobs`, checked, or else the number of cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs not in range(1, MAX_JOBS + 1):
        raise InputError(f"The number of jobs must be from 1 to {MAX_JOBS}, not {jobs!r}.")
    return int(jobs)


@cache
def executor(jobs: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(jobs, thread_name_prefix="satreduct")


@contextmanager
def starting() -> Iterator[None]:
    """Around handing work to an executor, which starts its threads then."""
    try:
        yield
    except RuntimeError as error:
        raise LimitError(f"The system refused another thread ({error}); try fewer ", Option("jobs"), ".") from None


def apply[Item, Result](function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> list[Result]:
    if jobs == 1 or len(items) < 2:
        return list(map(function, items))
    with starting():
        results = executor(jobs).map(on_this_stopwatch(function), items)
    return list(results)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=executor.cache_clear)  # a forked child inherits no threads
