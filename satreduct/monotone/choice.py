"""Which engine takes a test.

Partitions go to the compiled search, unless testing every set that the size bound admits would cost less than linking
it. Any other test costs the same whoever asks, so it goes to `sat`, which asks least.
"""

from functools import cached_property
from typing import Protocol, Self

from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import Cubes, Engine, Filters, cubes_of
from satreduct.monotone.judge import Judge
from satreduct.monotone.plain import PlainSearch
from satreduct.monotone.quality import GroupQuality, Test
from satreduct.monotone.sat import ProposingSat
from satreduct.monotone.search import PartitionJudge, PartitionSearch


class TestEngine(Engine, Protocol):
    @property
    def holds_gil(self) -> bool: ...

    def asking(self, filters: Filters) -> Self:
        """The same engine under other bounds."""


class Apparatus:
    """A test, with the judge and the engine that serve it."""

    def __init__(self, test: Test, attributes: int, engines: Engines, max_size: int, clock: Clock) -> None:
        self.name, self._solver = engines.name, engines.solver
        if self.name == "auto":
            self.name = "search" if isinstance(test, GroupQuality) and not _is_tiny(test, max_size) else "sat"
        self.partitions = test if isinstance(test, GroupQuality) and self.name == "search" else None
        self.judge = PartitionJudge(self.partitions, clock) if self.partitions else Judge(test, attributes, clock)

    @cached_property
    def core(self) -> int:
        return self.judge.core()

    def root(self, filters: Filters, core: int) -> Cubes:
        """The one cube that holds every set with the core that the filters include and exclude, or none."""
        forced = core | filters.include
        free = self.judge.everything & ~forced & ~filters.exclude
        return cubes_of([] if forced & filters.exclude else [(forced, free)], self.judge.words)

    def engine(self, filters: Filters, core: int, steady: bool = False) -> TestEngine:
        """`steady` asks that its work be the same on any thread."""
        if self.partitions:
            return PartitionSearch(self.partitions, filters, core, steady)
        if self.name == "search":
            return PlainSearch(self.judge, filters)
        return ProposingSat(self.judge, filters, self._solver)

    def quick_engine(self, filters: Filters) -> TestEngine:
        """For many short searches on the judge's own thread. It shares what the judge knows, and starts no solver."""
        if isinstance(self.judge, PartitionJudge):
            return self.judge.search.asking(filters)
        return PlainSearch(self.judge, filters)


def _is_tiny(test: GroupQuality, max_size: int) -> bool:
    attributes = len(test.rows.fields)
    sets_of_size, tests = 1, 2 * attributes
    for size in range(1, min(attributes, max_size) + 1):
        sets_of_size = sets_of_size * (attributes - size + 1) // size
        tests += sets_of_size
        if tests * test.test_work > tuned.linking_work:
            return False
    return tests * test.test_work <= tuned.linking_work
