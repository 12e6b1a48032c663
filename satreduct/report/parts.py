"""One time limit for all the parts of a report.

Each part may use a share of the time that is left when it starts. So none can starve those after it, and what it
does not need passes on. A glance is a part that also has a cap of its own, since a command exists to do it in full.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from satreduct.base.clock import Clock
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.report.findings import Findings
from satreduct.solve.request import Request

OUT_OF_TIME = "The time limit stopped this part."
TOO_SLOW = "It takes longer than the few seconds that a report gives it."


class Parts:
    """Notes in the findings why a part did not finish."""

    def __init__(self, found: Findings, clock: Clock) -> None:
        self._found, self._clock = found, clock

    def share(self, request: Request, share: float) -> Request:
        return replace(request, time_limit=share * self._clock.seconds_left)

    @contextmanager
    def part(self, name: str, request: Request, share: float) -> Iterator[Request]:
        try:
            yield self.share(request, share)
        except TimeLimitError:
            self._found.stopped[name] = OUT_OF_TIME
        except LimitError as error:
            self._found.stopped[name] = error.message

    @contextmanager
    def glance(self, name: str, request: Request, share: float, cap: float) -> Iterator[Request]:
        seconds = share * self._clock.seconds_left
        try:
            yield replace(request, time_limit=min(seconds, cap))
        except TimeLimitError:
            if seconds < cap:
                self._found.stopped[name] = OUT_OF_TIME
            else:
                self._found.omitted[name] = TOO_SLOW
        except (InputError, LimitError) as error:
            self._found.omitted[name] = error.message


def raise_if_stopped(status: str) -> None:
    """For results that carry their ending, and do not raise it."""
    if status == "time limit":
        raise TimeLimitError
    if status == "interrupted":
        raise KeyboardInterrupt
