"""The question whose answer is a page."""

from typing import TYPE_CHECKING, Any

from satreduct.base.clock import now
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
        request, began = self._pose(locals()), now()
        with needing_extra("report", "A report needs Matplotlib and Jinja2"):
            from satreduct.report.background import background
            from satreduct.report.gathering import Gathering
            from satreduct.report.result import Report

        spent = self._read_seconds + now() - began
        found = Gathering(self._loaded, self._subject, self._verifier, request, spent).run(self._chosen)
        return Report(**vars(found), source=background(title, self._loaded, self._subject, request, found.best))
