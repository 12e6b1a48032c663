"""A source is one request's way to the reducts. Listing, counting, estimating and minimising know nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from satreduct.base.sets import Family
from satreduct.discern.criteria import has_clauses
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import Filters
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.parallel.state import Remainder
from satreduct.solve.achieved import Achieved
from satreduct.solve.request import BASELINES, Request
from satreduct.solve.subject import Subject
from satreduct.table.meaning import Radius
from satreduct.table.model import SetFamily
from satreduct.table.oracle import Oracle

# Each builds on this module, and a run needs only one.
lazy from satreduct.solve.clauses import ClauseSource
lazy from satreduct.solve.monotone import MonotoneSource
lazy from satreduct.solve.radius import RadiusSource
lazy from satreduct.solve.tables import TableSource
lazy from satreduct.solve.trees import TreeSource


class Source(ABC):
    """Its clock starts when it is made. All work waits for a method, so that the time limit can stop it."""

    def __init__(self, subject: Subject, request: Request) -> None:
        self.subject, self.request, self.clock = subject, request, request.start()
        self.statistics: dict[str, int] = {}
        self.clock.enter("clauses")

    @abstractmethod
    def clauses(self) -> Family:
        """The minimal discernibility set."""

    @abstractmethod
    def core(self) -> int:
        """The attributes that every reduct holds, whatever the filters."""

    @abstractmethod
    def listing(self, filters: Filters, wanted: int | None = None) -> Plan:
        """`filters` are the request's or narrower. With `wanted`, the plan may hold only that many reducts."""

    def early(self, filters: Filters) -> Iterator[tuple[Family, Filters | None]]:
        """Reducts known long before a listing could start, each batch with the filters for all that is left."""
        return iter(())

    @abstractmethod
    def components(self) -> tuple[Sequence[Solved | Plan], str]:
        """Independent parts whose counts multiply to the request's, and the engine that did the solved ones."""

    @abstractmethod
    def resumed(self, filters: Filters, remainder: Remainder, last: bool) -> Plan:
        """A plan that is right for a checkpoint's cubes, whichever version cut them. It starts from its own root."""

    @abstractmethod
    def minimise(self, bounds: Bounds) -> None:
        """Work until the bounds are settled."""

    def achieved(self, mask: int) -> Achieved | None:
        """The quality of a reduct, where that is not simply the quality of all attributes."""
        return None


def source_for(subject: Subject, request: Request) -> Source:
    if isinstance(subject.meaning.relation, Radius) and not subject.meaning.epsilon:
        return RadiusSource(subject, request)
    if isinstance(subject.data, Oracle) or not has_clauses(subject.meaning):
        return MonotoneSource(subject, request)
    if request.engines.name in BASELINES:
        return TreeSource(subject, request)
    if isinstance(subject.data, SetFamily):
        return ClauseSource(subject, request)

    return TableSource(subject, request)
