"""Time limits, time spent per phase, and progress reports for one question."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from time import perf_counter
from typing import Any

from satreduct.base.tunables import tuned
from satreduct.errors import InputError, TimeLimitError


class _Stopwatch:
    """Stands still while kernels compile and load. A thread has its own, which it shares with its workers."""

    def __init__(self) -> None:
        self.lost, self.stopped_at = 0.0, math.inf
        self.pauses: list[None] = []

    def now(self) -> float:
        return min(perf_counter(), self.stopped_at) - self.lost


class _Local(threading.local):
    def __init__(self) -> None:
        self.stopwatch = _Stopwatch()


_local = _Local()


def now() -> float:
    """Seconds on this thread's stopwatch."""
    return _local.stopwatch.now()


@contextmanager
def paused() -> Iterator[None]:
    stopwatch = _local.stopwatch
    stopwatch.pauses.append(None)
    stopwatch.stopped_at = min(stopwatch.stopped_at, perf_counter())
    try:
        yield
    finally:
        stopwatch.pauses.pop()
        if not stopwatch.pauses:
            stopwatch.lost, stopwatch.stopped_at = perf_counter() - stopwatch.now(), math.inf


def on_this_stopwatch[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """The function for a worker to run, so that its compiling stops this thread's time and no other's."""
    stopwatch = _local.stopwatch

    def run(*arguments: Any) -> Result:
        _local.stopwatch = stopwatch
        return function(*arguments)

    return run


@dataclass(frozen=True)
class Progress:
    """One report to a `progress` callback. `share` and `seconds_left` are estimates, or None while unknown."""

    phase: str
    reducts: int
    rate: float
    share: float | None
    seconds_left: float | None


class Clock:
    """Long loops call `check` or `report` at least a few times a second."""

    def __init__(self, time_limit: float | None = None, progress: Callable[[Progress], None] | None = None) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
            raise InputError(f"The time limit must be a positive number of seconds, not {time_limit!r}.")
        self.progress, self._now = progress, _local.stopwatch.now
        self.seconds = {"clauses": 0.0, "search": 0.0}
        self._phase, self._since = "", self._now()
        self._deadline = self._now() + (math.inf if time_limit is None else time_limit)
        self._next_report = -math.inf
        self._first: tuple[float, int, float] | None = None

    def enter(self, phase: str) -> None:
        """Book the time so far to the phase that ends."""
        if self._phase:
            self.seconds[self._phase] += self._now() - self._since
        self._phase, self._since, self._first, self._next_report = phase, self._now(), None, -math.inf

    @property
    def expired(self) -> bool:
        return self._now() > self._deadline

    @property
    def seconds_left(self) -> float:
        """As a time limit for what follows."""
        return max(self._deadline - self._now(), 1e-9)

    def check(self) -> None:
        if self.expired:
            raise TimeLimitError("The time limit passed before there was an answer.")

    def report(self, reducts: int = 0, share: float | None = None, *, last: bool = False) -> None:
        if self.progress and (last or self._now() >= self._next_report):
            self._next_report = self._now() + tuned.report_seconds
            # Rates count from the first report, since a resumed run does not start from nothing.
            self._first = self._first or (self._now(), reducts, share or 0.0)
            began, reducts_before, share_before = self._first
            elapsed = self._now() - began
            rate = min(reducts - reducts_before, 10**300) / elapsed if elapsed > 0 else 0.0
            left = None
            if share and reducts and rate:
                left = min(reducts, 10**300) * (1 - share) / share / rate
            elif share and share > share_before:
                left = elapsed * (1 - share) / (share - share_before)
            self.progress(Progress(self._phase, reducts, rate, share, left))
        if not last:
            self.check()
