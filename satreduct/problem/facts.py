"""What can be said of a problem, and written from it, without finding its reducts."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from satreduct.analysis import approximations, info
from satreduct.analysis.approximations import Approximations
from satreduct.analysis.info import Info
from satreduct.base import names, sets, threads
from satreduct.base.clock import Clock
from satreduct.base.files import Destination, refuse_overwriting, write_whole
from satreduct.base.sets import Family, Flags, Integers
from satreduct.output.export import EXPORTS, exported
from satreduct.problem.core import Core
from satreduct.solve.request import Listener, Names, mask_named, one_of
from satreduct.solve.source import source_for
from satreduct.table.source import FilePath

if TYPE_CHECKING:
    import pandas as pd


class Facts(Core):
    @cached_property
    def core(self) -> tuple[str, ...]:
        """The attributes that every reduct holds.

        >>> from satreduct import load
        >>> load("examples/monk-1.csv").core
        ('head', 'body', 'jacket')
        """
        return self._subject.names_of(self._source({}).core())

    def clauses(
        self, *, time_limit: float | None = None, jobs: int | None = None, progress: Listener | None = None
    ) -> Family:
        """The minimal discernibility set, packed as in `Run.batches`.

        >>> from satreduct import load
        >>> len(load("examples/tic-tac-toe.csv").clauses())
        36
        """
        return self._source(locals()).clauses()

    def unpack(self, family: Family) -> list[tuple[str, ...]]:
        """Packed sets as tuples of names.

        >>> from satreduct import Problem
        >>> problem = Problem.from_sets([["a"], ["a", "b"], ["b", "c"]])
        >>> problem.unpack(problem.clauses())
        [('a',), ('b', 'c')]
        """
        return sets.spelled(family, self.attributes)

    def positive_region(self, attributes: Names | None = None) -> list[int]:
        """The numbers, from 1, of the rows whose decision the attributes determine. By default, all attributes.

        >>> from satreduct import load
        >>> load([[0], [0], [1]], ["n", "y", "y"]).positive_region()
        [3]
        """
        return self._rows_in_region(attributes).tolist()

    def positive_mask(self, attributes: Names | None = None) -> Any:
        """The positive region as a flag for each row of the source: a Series for a pandas frame, and else an array.

        >>> from satreduct import load
        >>> load([[0], [0], [1]], ["n", "y", "y"]).positive_mask().tolist()
        [False, False, True]
        """
        return self._loaded.mask(self._rows_in_region(attributes))

    def dependency(self, attributes: Names | None = None) -> float:
        """The share of the rows that are in the positive region.

        >>> from satreduct import load
        >>> load("examples/monk-1.csv").dependency("jacket")
        0.25
        """
        return info.degree(self._region(attributes))

    def approximations(
        self, attributes: Names | None = None, *, time_limit: float | None = None, jobs: int | None = None
    ) -> Approximations:
        """The rows that surely belong to each class, and those that may. Under dominance, to each union of classes.

        >>> from satreduct import load
        >>> no, yes = load([[0], [0], [1]], ["n", "y", "y"]).approximations()
        >>> yes.decision, yes.lower, yes.upper
        ('y', [3], [1, 2, 3])
        """
        mask = self._mask(attributes)
        return approximations.with_rows(self._subject, mask, Clock(time_limit), threads.job_count(jobs))

    def info(
        self,
        *,
        attributes: Names | None = None,
        clauses: bool = False,
        matrix: bool = False,
        classes: bool = False,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Info:
        """How the input was read, its consistency and its core; and what the `info` command's options add.

        >>> from satreduct import load
        >>> load("examples/monk-1.csv").info().consistent
        True
        """
        source = source_for(self._subject, self._pose(locals()))
        subset = None if attributes is None else self._mask(attributes)
        return info.describe(self._loaded, source, subset, clauses=clauses, matrix=matrix, classes=classes)

    def export(
        self,
        destination: Destination,
        format: str = "cnf",
        *,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> None:
        """Write the minimal discernibility set for other solvers.

        >>> from io import BytesIO
        >>> from satreduct import Problem
        >>> Problem.from_sets([[1, 2], [1, 2, 3]]).export(written := BytesIO(), "dat")
        >>> written.getvalue()
        b'1 2\\n'
        """
        format, data = one_of(format, EXPORTS, "format"), self._subject.data
        refuse_overwriting(destination, self._inputs)
        write_whole(destination, exported(self._source(locals()).clauses(), format, data.names, data.numbers))

    def export_table(self, destination: Destination, keep: Names, *, bins: bool = False) -> None:
        """Write some attributes and the decision as CSV, with every row and its original values.

        >>> from io import BytesIO
        >>> from satreduct import load
        >>> load([[0, 5], [1, 6]], ["n", "y"]).export_table(written := BytesIO(), "a2")
        >>> written.getvalue().split()
        [b'a2,decision', b'5,n', b'6,y']
        """
        refuse_overwriting(destination, self._inputs)
        write_whole(destination, self._loaded.reduced_csv(self._columns(keep), bins))

    def to_frame(self, keep: Names | None = None, *, bins: bool = False) -> "pd.DataFrame":
        """The same as a pandas frame, with the source's index or its row labels. By default, all attributes.

        >>> from satreduct import load
        >>> load("examples/monk-1.csv").to_frame("head, jacket").shape
        (432, 3)
        """
        return self._loaded.reduced_frame(None if keep is None else self._columns(keep), bins)

    def save_cuts(self, path: FilePath) -> None:
        """Save the cuts of `discretize`, which `load(..., cuts=path)` applies to another table.

        >>> from tempfile import TemporaryDirectory
        >>> from satreduct import load
        >>> with TemporaryDirectory() as folder:
        ...     load([[0], [1], [8]], ["n", "n", "y"], discretize="uniform:2").save_cuts(f"{folder}/cuts.json")
        ...     later = load([[3], [5]], ["n", "y"], cuts=f"{folder}/cuts.json")
        >>> list(later.to_frame(bins=True)["a1"])
        ['a1 <= 4', 'a1 > 4']
        """
        refuse_overwriting(path, self._inputs)
        self._loaded.save_cuts(path)

    def _mask(self, attributes: Names | None) -> int:
        return self._subject.everything if attributes is None else mask_named(self.attributes, attributes)

    def _columns(self, keep: Names) -> list[str]:
        """Row labels may be among them."""
        return names.resolved([keep] if isinstance(keep, str | int) else keep, self._loaded.columns)

    def _region(self, attributes: Names | None) -> Flags:
        return info.region(self._subject, self._mask(attributes), Clock(), threads.job_count(None))

    def _rows_in_region(self, attributes: Names | None) -> Integers:
        return info.table_of(self._subject, "a positive region").row_numbers[self._region(attributes)]
