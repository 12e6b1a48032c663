"""Time limits, time spent per phase, and progress reports for one question."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from time import perf_counter

from satreduct.base.tunables import tuned
from satreduct.errors import InputError, TimeLimitError

_paused = 0.0
_paused_at = math.inf


def now() -> float:
    """Seconds on a clock that stands still while kernels compile and load."""
    return min(perf_counter(), _paused_at) - _paused


@contextmanager
def paused() -> Iterator[None]:
    global _paused, _paused_at
    _paused_at = perf_counter()
    try:
        yield
    finally:
        _paused, _paused_at = _paused + perf_counter() - _paused_at, math.inf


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
        self.progress = progress
        self.seconds = {"clauses": 0.0, "search": 0.0}
        self._phase, self._since = "", now()
        self._deadline = now() + (math.inf if time_limit is None else time_limit)
        self._next_report = -math.inf
        self._first: tuple[float, int, float] | None = None

    def enter(self, phase: str) -> None:
        """Book the time so far to the phase that ends."""
        if self._phase:
            self.seconds[self._phase] += now() - self._since
        self._phase, self._since, self._first, self._next_report = phase, now(), None, -math.inf

    @property
    def expired(self) -> bool:
        return now() > self._deadline

    @property
    def seconds_left(self) -> float:
        """As a time limit for what follows."""
        return max(self._deadline - now(), 1e-9)

    def check(self) -> None:
        if self.expired:
            raise TimeLimitError("The time limit passed before there was an answer.")

    def report(self, reducts: int = 0, share: float | None = None, *, last: bool = False) -> None:
        if self.progress and (last or now() >= self._next_report):
            self._next_report = now() + tuned.report_seconds
            # Rates count from the first report, since a resumed run does not start from nothing.
            self._first = self._first or (now(), reducts, share or 0.0)
            began, reducts_before, share_before = self._first
            elapsed = now() - began
            rate = min(reducts - reducts_before, 10**300) / elapsed if elapsed > 0 else 0.0
            left = None
            if share and reducts and rate:
                left = min(reducts, 10**300) * (1 - share) / share / rate
            elif share and share > share_before:
                left = elapsed * (1 - share) / (share - share_before)
            self.progress(Progress(self._phase, reducts, rate, share, left))
        if not last:
            self.check()
