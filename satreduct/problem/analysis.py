"""The questions about which attributes matter, and whether a reduct is more than chance."""

from satreduct.errors import InputError, Option
from satreduct.problem.core import Core
from satreduct.solve.request import Listener, whole_number
from satreduct.table.model import Table
lazy from satreduct.analysis.importance import Importance, importance
lazy from satreduct.analysis.stability import Stability, stability

_FEWEST_ROWS = 20  # in a smaller table, categories too may all differ


class Analyses(Core):
    def importance(
        self,
        *,
        top: int | None = None,
        orders: int | None = None,
        seed: int = 0,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Importance:
        """The attributes, best first, by their Shapley value for the information on the decision, less that of chance.

        Parameters
        ----------
        top
            Give only the first so many.
        orders
            Sample so many random orders of the attributes. By default it stops when the head of the ranking has
            settled, or after a few seconds' worth of work.
        seed, time_limit, jobs, progress
            Of the orders; seconds; cores, by default all; a function that hears each `Progress`.

        Examples
        --------
        >>> problem = Problem.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]] * 9, list("nyny") * 9, names=["a", "b"])
        >>> [(one.name, round(one.importance), one.core) for one in problem.importance().attributes]
        [('b', 1, True), ('a', 0, False)]
        """
        request = self._pose(locals())
        self._refuse_raw_measurements()

        top = None if top is None else whole_number(top, "The number of attributes")
        if orders is not None and whole_number(orders, "The number of orders") < 2:
            raise InputError("A standard error needs at least 2 orders.")
        return importance(self._subject, request, whole_number(seed, "The seed"), top, orders)

    def stability(
        self,
        *,
        folds: int | None = None,
        shuffles: int = 100,
        seed: int = 0,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Stability:
        """Whether a smallest reduct survives resampling, and beats those of shuffled labels; true if it beats them.

        Parameters
        ----------
        folds
            Stratified, 10 by default. Each is held out in turn, while the other rows are binned and reduced.
        shuffles
            Of the decision, for the p-value. Either number may be 0.
        seed, time_limit, jobs, progress
            Of the folds and shuffles; seconds for all the searches, 120 unless given; as for `importance`.

        Examples
        --------
        >>> cells = [[n % 2, n % 3, n % 5] for n in range(30)]
        >>> problem = Problem.from_arrays(cells, list("ny") * 15, names=["a", "b", "c"])
        >>> found = problem.stability(folds=3, shuffles=20)
        >>> found.selected, found.verdict
        ({'a': 3}, 'shuffled labels give a reduct this small in 0 of 20 tries, so it is unlikely to be chance')
        """
        request = self._request(locals())

        folds = None if folds is None else whole_number(folds, "The number of folds")
        shuffles = whole_number(shuffles, "The number of shuffles")
        return stability(self._subject, self._loaded, request, whole_number(seed, "The seed"), folds, shuffles)

    def _refuse_raw_measurements(self) -> None:
        """A column whose values all differ tells just what its shuffles do, so a ranking of such columns is noise."""
        raw, table = self._loaded.facts.get("identifiers", ()), self._subject.data
        if not isinstance(table, Table) or self._subject.meaning.relation is not None:
            return
        if 2 * len(raw) > len(self.attributes) and table.rows >= _FEWEST_ROWS:
            raise InputError(
                "Most attributes differ in nearly every row, so as they are they cannot be ranked; pass ",
                Option("discretize", "mdl"),
                " to bin them, or ",
                Option("tolerance", 0.1),
                " to take close numbers as alike.",
            )
