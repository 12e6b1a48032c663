"""The question whose answer is a page."""

from typing import TYPE_CHECKING, Any

from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.errors import needing_extra
from satreduct.problem.core import Core
from satreduct.solve.request import Costs, Groups, Listener, Names, Number

if TYPE_CHECKING:
    from satreduct.report.result import Report


class Reporting(Core):
    def report(
        self,
        *,
        title: str | None = None,
        max_size: int | None = None,
        include: Names = (),
        exclude: Names = (),
        at_most: Groups = (),
        at_least: Groups = (),
        costs: Costs | None = None,
        default_cost: Number | None = None,
        max_cost: Number | None = None,
        engine: str = "auto",
        solver: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        progress: Listener | None = None,
    ) -> "Report":
        """The figures, plots and page of the `report` command. Its parts share the time limit, 30 s unless given.

        The other options are those of `reducts`.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).report().count
        2
        """
        request = self._pose(locals())
        with needing_extra("report", "A report needs Matplotlib and Jinja2"):
            from satreduct.report.findings import gather
            from satreduct.report.page import Background
            from satreduct.report.result import Report

        found = gather(self._subject, self._verifier, request, self._read_seconds)
        source = Background(
            title, self.summary, self._notes(Clock(tuned.closing_seconds)), self._loaded, self._subject, request
        )
        return Report(**vars(found), source=source)
