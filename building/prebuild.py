"""Compiles the usual kernels into the kernel cache, which the hook then packs into the wheel.

A kernel is compiled for the types of its arguments, which only its caller knows. So there is no list of them: tiny
questions are asked, with the thresholds lowered so that they take the paths of large ones, and whatever they call is
compiled for this machine. Plain reducts always get their kernels. While time remains, so do the other features, and
then the same variants are compiled for the usual processors.
"""

import io
import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from satreduct import Problem, kernels
from satreduct.base import threads
from satreduct.base.tunables import tuned
from satreduct.kernels import linker, processors

Task = Callable[[], object]

SECONDS = 45  # after which nothing optional is begun
MOST_COMPILERS = 6  # at once; each takes half a gigabyte
WIDTHS = (150, 100, 50)  # attributes: three words or more, two, and one
THRESHOLDS = (
    "sat_swapping_reducts",
    *("kernel_rows", "small_scan_cells", "numpy_absorption_work", "pairs_a_search"),
    *("tree_search_work", "boxing_work", "boxed_cell_work"),
    *("plain_twin_sets", "spelling_kernel_sets", "joining_kernel_tokens"),
    *("sample_listing_work", "most_walkers"),
)


def table(attributes: int = 6, values: int = 3, rows: int = 40, **meaning: Any) -> Problem:
    cells = np.random.default_rng(0).integers(values, size=(rows, attributes))
    return Problem.from_arrays(cells, np.arange(rows) % 2, **meaning)


def list_some(problem: Problem) -> None:
    problem.reducts(engine="search", limit=100, jobs=1).write(io.BytesIO())


# The slowest to compile come first, so that the cores finish together.
PLAIN_REDUCTS: list[Task] = [
    lambda: list_some(table(WIDTHS[-1])),  # one variant of the search serves every width
    *(lambda width=width: table(width).clauses(jobs=1) for width in WIDTHS),
    lambda: table().core,
    lambda: table(values=400, rows=800).core,  # codes of two bytes
    lambda: list_some(Problem.from_sets([range(start, start + 4) for start in range(0, 20, 4)])),  # twins
    *(lambda width=width: list_some(table(width)) for width in WIDTHS),
]
# Those that most users need come first.
OTHER_FEATURES: list[Task] = [
    lambda: Problem.from_sets([at, (at + step) % 99] for at in range(99) for step in (1, 9)).minimum(jobs=1),
    lambda: table(12).count(engine="sat", jobs=1),
    lambda: list_some(Problem.from_sets(combinations(range(50), 2))),  # peeling
    lambda: table().rules(jobs=1).write(io.BytesIO()),
    lambda: table(criterion="majority", epsilon=0.1).count(engine="search", jobs=1),
    lambda: table().rules(min_support=2, jobs=1).tally(),
    lambda: table(values=50, rows=400, tolerance=0.2).positive_region(),
    lambda: table(values=50, rows=400, tolerance=0.2, epsilon=0.1).core,
    lambda: table(values=50, radius=0.2).count(engine="search", jobs=1),
    lambda: table().importance(orders=2, jobs=1),
    lambda: table(tolerance=0.6).importance(orders=2, jobs=1),
    lambda: table().classify(folds=2, draws=10, jobs=1),
    lambda: table(dominance=True).rules(jobs=1).tally(),
    lambda: list(table(50).sample(1, engine="search", jobs=1)),
    lambda: table(values=400, rows=800).importance(orders=2, jobs=1),
]


def lower_thresholds() -> None:
    tuned.change(**dict.fromkeys(THRESHOLDS, 0), bitmap_queries=64)


def main() -> int:
    deadline = time.monotonic() + float(os.environ.get("SATREDUCT_PREBUILD_SECONDS", SECONDS))

    def if_time_remains(task: Task) -> None:
        if time.monotonic() < deadline:
            task()

    logging.disable(logging.WARNING)
    lower_thresholds()
    failures = _failures_of([*PLAIN_REDUCTS, *(partial(if_time_remains, task) for task in OTHER_FEATURES)])
    others = [partial(linker.compile_and_keep, *one, level) for level in processors.usual() for one in kernels.linked]
    failures += _failures_of([partial(if_time_remains, task) for task in others])
    for failure in failures:
        print(f"{type(failure).__name__}: {failure}", file=sys.stderr)
    return bool(failures)


def _failures_of(tasks: list[Task]) -> list[BaseException]:
    with ThreadPoolExecutor(min(threads.job_count(None), MOST_COMPILERS)) as pool:
        futures = [pool.submit(task) for task in tasks]
    return [failure for future in futures if (failure := future.exception())]


if __name__ == "__main__":
    sys.exit(main())
