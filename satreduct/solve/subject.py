"""What a problem is about."""

from functools import cached_property
from typing import Any

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import minimal_sets
from satreduct.discern.comparison import Comparison
from satreduct.discern.rows import Rows
from satreduct.discern.scan import scan, scan_work
from satreduct.solve.learning import learn_or_scan
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily, Table
from satreduct.table.oracle import Oracle


class Subject:
    """Data, and what sufficient means for it. What is worked out from them is kept, out of sight."""

    def __init__(self, data: Table | SetFamily | Oracle, meaning: Meaning) -> None:
        self.data, self.meaning = data, meaning
        self.criterion, self.missing = meaning.criterion, meaning.missing
        self._clauses: Family | None = None
        self._region: Flags | None = None

    @property
    def everything(self) -> int:
        return (1 << len(self.data.names)) - 1

    @property
    def terms(self) -> dict[str, Any]:
        """What every result says of the meaning, as JSON values."""
        return self.meaning.to_dict()

    def names_of(self, mask: int) -> tuple[str, ...]:
        return tuple(self.data.names[attribute] for attribute in sets.members(mask))

    @cached_property
    def comparison(self) -> Comparison:
        assert isinstance(self.data, Table)
        return Comparison(self.data, self.meaning)

    def rows(self, clock: Clock, jobs: int = 1) -> Rows:
        return self.comparison.rows(clock, jobs)

    def region(self, clock: Clock, jobs: int = 1) -> Flags:
        """The positive region of all attributes."""
        if self._region is None:
            self._region = self.comparison.region(clock, jobs)
        return self._region

    def clauses(self, clock: Clock, jobs: int, learned: Family | None = None) -> Family:
        """The minimal discernibility set. `learned` are some of its table's clauses, from learning that gave up."""
        if self._clauses is None:
            if isinstance(self.data, SetFamily):
                self._clauses = minimal_sets(self.data.sets, clock, jobs)
            else:
                self._clauses = _of_rows(self.rows(clock, jobs), learned, clock, jobs)
            self._clauses.flags.writeable = False
        return self._clauses


def _of_rows(rows: Rows, learned: Family | None, clock: Clock, jobs: int) -> Family:
    # Learning on graded attributes needs a kernel too, so it cannot save what a short scan costs.
    if learned is None and rows.relation.graded.any() and scan_work(rows) < tuned.linking_work:
        learned = sets.empty(sets.words_for(len(rows.codes)))
    return learn_or_scan(rows, clock, jobs) if learned is None else scan(rows, learned, clock, jobs)
