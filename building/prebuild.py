"""Compiles the usual kernels into the kernel cache, which the hook then packs into the wheel.

A kernel is compiled for the types of its arguments, which only its caller knows. So there is no list of them: a few
tiny questions are asked, with the thresholds lowered so that they take the paths of large ones, and whatever they
call is compiled for this machine. The same variants are then compiled for the usual processors while time remains.
"""

import io
import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from satreduct import Problem, kernels
from satreduct.base import threads
from satreduct.base.tunables import tuned
from satreduct.kernels import linker, processors

SECONDS = 30  # after which nothing more is begun for other processors
MOST_COMPILERS = 6  # at once; each takes half a gigabyte
WIDTHS = (150, 100, 20)  # attributes: three words or more, two, and one
ALWAYS_KERNELS = {"kernel_rows": 0, "small_scan_cells": 0, "numpy_absorption_work": 0, "spelling_kernel_sets": 0}


def table(attributes: int, values: int = 3, rows: int = 40, **options: object) -> Problem:
    random = np.random.default_rng(0)
    return Problem.from_arrays(random.integers(values, size=(rows, attributes)), np.arange(rows) % 2, **options)


def list_some(attributes: int) -> None:
    table(attributes).reducts(engine="search", limit=100, jobs=1).write(io.BytesIO())


def scan_pairs(attributes: int) -> object:
    return table(attributes).clauses(jobs=1)


def find_core(values: int) -> object:
    return table(6, values, rows=2 * values + 40).core


QUESTIONS: list[Callable[[], object]] = [
    *(partial(list_some, attributes) for attributes in WIDTHS),
    *(partial(scan_pairs, attributes) for attributes in WIDTHS),
    *(partial(find_core, values) for values in (3, 400)),  # codes of one byte and of two
]


def main() -> int:
    deadline = time.monotonic() + float(os.environ.get("SATREDUCT_PREBUILD_SECONDS", SECONDS))

    def compile_in_time(variant: kernels.Variant, level: processors.Processor) -> None:
        if time.monotonic() < deadline:
            linker.compile_and_keep(*variant, level)

    logging.disable(logging.WARNING)
    tuned.change(**ALWAYS_KERNELS)
    with ThreadPoolExecutor(min(threads.job_count(None), MOST_COMPILERS)) as pool:
        failures = [task.exception() for task in [pool.submit(question) for question in QUESTIONS]]
        tasks = [pool.submit(compile_in_time, one, level) for level in processors.usual() for one in kernels.linked]
        failures += [task.exception() for task in tasks]
    for failure in filter(None, failures):
        print(f"{type(failure).__name__}: {failure}", file=sys.stderr)
    return any(failures)


if __name__ == "__main__":
    sys.exit(main())
