"""What a problem is about."""

from typing import Any

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags
from satreduct.discern.absorb import minimal_sets
from satreduct.discern.criteria import labelled, positive_region
from satreduct.discern.rows import Rows
from satreduct.solve.learning import learn_or_scan
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily, Table


class Subject:
    """Data, and what sufficient means for it. What is worked out from them is kept, out of sight."""

    def __init__(self, data: Table | SetFamily, meaning: Meaning) -> None:
        self.data, self.meaning = data, meaning
        self.criterion, self.missing = meaning.criterion, meaning.missing
        self._clauses: Family | None = None
        self._rows: Rows | None = None
        self._region: Flags | None = None

    @property
    def everything(self) -> int:
        return (1 << len(self.data.names)) - 1

    @property
    def terms(self) -> dict[str, Any]:
        """What every result says of the meaning, as JSON values."""
        return {"criterion": self.criterion, "missing": self.missing}

    def names_of(self, mask: int) -> tuple[str, ...]:
        return tuple(self.data.names[attribute] for attribute in sets.members(mask))

    def rows(self, clock: Clock) -> Rows:
        assert isinstance(self.data, Table)
        self._rows = self._rows or labelled(self.data, self.meaning, clock)
        return self._rows

    def region(self, clock: Clock) -> Flags:
        """The positive region of all attributes."""
        assert isinstance(self.data, Table)
        if self._region is None:
            self._region = positive_region(self.data, self.meaning, self.everything, clock)
        return self._region

    def clauses(self, clock: Clock, jobs: int) -> Family:
        """The minimal discernibility set."""
        if self._clauses is None:
            if isinstance(self.data, SetFamily):
                self._clauses = minimal_sets(self.data.sets, clock, jobs)
            else:
                self._clauses = learn_or_scan(self.rows(clock), clock, jobs)
            self._clauses.flags.writeable = False
        return self._clauses
