"""What can be said of a problem, and written from it, without finding its reducts."""

from functools import cached_property
from typing import TYPE_CHECKING

from satreduct.analysis import info
from satreduct.analysis.info import Info
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.files import Destination, write_whole
from satreduct.base.sets import Family
from satreduct.output.export import EXPORTS, exported
from satreduct.problem.core import Core
from satreduct.solve.request import Listener, Names, mask_named, one_of
from satreduct.solve.source import source_for
from satreduct.table.source import FilePath

if TYPE_CHECKING:
    pass


class Facts(Core):
    @cached_property
    def core(self) -> tuple[str, ...]:
        """The attributes that every reduct holds."""
        return self._subject.names_of(self._source({}).core())

    def clauses(
        self,
        *,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Family:
        """The minimal discernibility set, packed as in `Run.batches`."""
        return self._source(locals()).clauses()

    def unpack(self, family: Family) -> list[tuple[str, ...]]:
        """Packed sets as tuples of names."""
        return sets.spelled(family, self.attributes)

    def positive_region(self, attributes: Names | None = None) -> list[int]:
        """The numbers, from 1, of the rows whose decision the attributes determine. By default, all attributes."""
        region = self._region(attributes)
        return info.table_of(self._subject, "a positive region").row_numbers[region].tolist()

    def dependency(self, attributes: Names | None = None) -> float:
        """The share of the rows that are in the positive region."""
        return info.degree(self._region(attributes))

    def info(
        self,
        *,
        attributes: Names | None = None,
        clauses: bool = False,
        matrix: bool = False,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Info:
        subset = None if attributes is None else mask_named(self.attributes, attributes)
        return info.describe(self._loaded, source_for(self._subject, self._pose(locals())), subset, clauses, matrix)

    def export(
        self,
        destination: Destination,
        format: str = "cnf",
        *,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> None:
        """Write the minimal discernibility set for other solvers."""
        format, data = one_of(format, EXPORTS, "format"), self._subject.data
        write_whole(destination, exported(self._source(locals()).clauses(), format, data.names, data.numbers))

    def export_table(self, destination: Destination, keep: Names, *, bins: bool = False) -> None:
        """Write some attributes and the decision as CSV, with every row and its original values."""
        write_whole(
            destination, self._loaded.reduced_csv(self._subject.names_of(mask_named(self.attributes, keep)), bins)
        )

    def save_cuts(self, path: FilePath) -> None:
        """Save the cuts of `discretize`, which `load(..., cuts=path)` applies to another table."""
        self._loaded.save_cuts(path)

    def _region(self, attributes: Names | None) -> sets.Flags:
        mask = mask_named(self.attributes, self.attributes if attributes is None else attributes)
        return info.region(self._subject, mask, Clock())
