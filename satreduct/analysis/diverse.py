"""Short reducts that overlap little.

A reduct's overlap is the most attributes that it shares with any earlier one, apart from those that all must hold. Each
earlier reduct is thus a quota, and the next reduct is a minimum under those quotas. The overlap that they allow starts
at 0, and rises by one whenever it is proved that no reduct is left, so it is always the least possible.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from satreduct.analysis.chosen import Choice, Choosing, Chosen
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters, Quota
from satreduct.hitting.minimum import Bounds
from satreduct.solve.request import Request
from satreduct.solve.source import Source, source_for
from satreduct.solve.subject import Subject


class Diverse(Chosen):
    """After a pass, `overlaps` has each reduct's overlap, and `complete` says that no other is within the bound."""

    _latest: _Spread

    def __init__(self, subject: Subject, request: Request, wanted: int, max_overlap: int | None) -> None:
        self._wanted, self._max_overlap = wanted, max_overlap
        super().__init__(subject, request)

    @property
    def overlaps(self) -> list[int]:
        return self._latest.overlaps

    @property
    def verdict(self) -> str:
        bound = "" if self._max_overlap is None else f" with an overlap of at most {self._max_overlap}"
        others = f"no more exist{bound}" if self.complete else "there may be more"
        if self.count < 2:
            return others
        shared = f"at most {counted(self.overlaps[-1], 'attribute')}" if self.overlaps[-1] else "nothing"
        return f"any two share {shared} outside the core; {others}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Diverse, (self._subject, self._request, self._wanted, self._max_overlap)

    def _new_stream(self) -> _Spread:
        return _Spread(source_for(self._subject, self._request), self._wanted, self._max_overlap)


class _Spread(Choice):
    def __init__(self, source: Source, wanted: int, max_overlap: int | None) -> None:
        super().__init__(source, wanted)
        self._max_overlap, self.overlaps = max_overlap, list[int]()
        self._patience = source.clock = _Patience(source.request.time_limit, source.request.progress)
        self._patience.enter("search")

    def choose(self) -> Choosing:
        source, earlier, overlap, lower = self.source, list[int](), 0, 0
        shared = source.core() | source.request.filters.include
        while len(earlier) < self.wanted:
            self._patience.found, self._patience.share = len(earlier), len(earlier) / self.wanted
            bounds = self._shortest(self._filters(earlier, overlap), lower)
            if bounds.best is not None:
                earlier.append(bounds.best & ~shared)
                self.overlaps.append(overlap)
                lower = bounds.lower  # the next has one more quota to meet
                yield sets.from_masks([bounds.best], sets.words_for(len(bounds.costs)))
                if not earlier[-1]:
                    return True
            elif overlap == self._max_overlap or all(overlap + 1 >= mask.bit_count() for mask in earlier):
                return True
            else:
                overlap, lower = overlap + 1, 0
        return False

    def _filters(self, earlier: list[int], overlap: int) -> Filters:
        """A reduct that holds all of another is that one, so each quota also leaves out at least one attribute."""
        filters, attributes = self.source.request.filters, range(len(self.source.subject.data.names))
        for mask in earlier:
            if capacity := min(overlap, mask.bit_count() - 1):
                quota = Quota(tuple(mask >> attribute & 1 for attribute in attributes), capacity)
                filters = replace(filters, quotas=(*filters.quotas, quota))
            else:
                filters = replace(filters, exclude=filters.exclude | mask)
        return filters

    def _shortest(self, filters: Filters, lower: int) -> Bounds:
        bounds = Bounds(filters, self.source.request.costs, lower=lower)
        self._patience.wait_for(bounds)
        with suppress(_Impatient):
            self.source.minimise(bounds)
        self._patience.wait_for(None)
        return bounds


class _Impatient(Exception):
    """The search has a reduct, and has long found none that is shorter."""


class _Patience(Clock):
    """Ends a search for a minimum by its turns, each of which reports once. So the answer does not depend on speed."""

    found, share = 0, 0.0
    _bounds: Bounds | None = None
    _best: int | None = None

    def wait_for(self, bounds: Bounds | None) -> None:
        self._bounds, self._best, self._turns = bounds, None, 0

    def report(self, reducts: int = 0, share: float | None = None, *, last: bool = False) -> None:
        super().report(reducts if last else self.found, share if last else self.share, last=last)
        # A report with a share comes from the pair scan, whose slices do follow the clock.
        if self._bounds and self._bounds.best is not None and share is None:
            self._turns = self._turns + 1 if self._bounds.best == self._best else 0
            self._best = self._bounds.best
            if self._turns >= tuned.diverse_turns:
                raise _Impatient
