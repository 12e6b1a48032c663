"""Runs as forks of the harness, watched as `satreduct.compare.isolation` watches any run. Linux only.

A fork starts in milliseconds. The harness itself therefore reads no table, links no kernel and starts no thread: every
run begins from the same small process.
"""

import os
import re
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from satreduct.compare import isolation
from satreduct.compare.isolation import OUT_OF_MEMORY, TIME_OUT, Caps, Ended, Figures, Work, expect, uncapped

__all__ = ["DISPUTED", "OUT_OF_MEMORY", "TIME_OUT", "Figures", "expect", "forked", "peak_megabytes", "uncapped"]

DISPUTED = "disputed"


def peak_megabytes() -> int:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) >> 10


def forked(work: Work, caps: Caps, seed: int = 0, one_core: bool = False) -> Ended:
    def fork(target, arguments):
        return get_context("fork").Process(target=target, args=arguments)

    return isolation.isolated(partial(_measured, work, caps, one_core), caps, seed, fork)


def _measured(work: Work, caps: Caps, one_core: bool) -> Figures:
    if one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    figures = work()
    if peak_megabytes() > caps.megabytes:  # between two looks of the watcher
        raise MemoryError
    return figures
