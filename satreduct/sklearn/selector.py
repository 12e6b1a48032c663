"""A scikit-learn feature selector that keeps the columns of one reduct."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing, check_array
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from satreduct.analysis.importance import rough_importances
from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.sets import Flags
from satreduct.baselines.heuristics import EVERY_METHOD
from satreduct.discern.criteria import CRITERIA
from satreduct.errors import InputError, TimeLimitError
from satreduct.kernels.gain_arguments import Floats
from satreduct.problem import Problem
from satreduct.sklearn.columns import Columns
from satreduct.sklearn.shared import (
    CONSTRAINTS,
    checked,
    feature_names,
    in_estimator_terms,
    refuse_continuous,
    relabelled,
    warn,
)
from satreduct.solve import optimum
from satreduct.table.cuts import given_cuts
from satreduct.table.formats.frames import decision_name
from satreduct.table.load import ReadOptions, encoded
from satreduct.table.model import MISSING, MissingRule, Table

_CHANCY = {"identifiers": "different in nearly every row", "many_valued": "with many values that may fit y by chance"}
_OUT_OF_TIME = "time_limit passed before any reduct was found; raise it, or set it to None."


class ReductSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select a smallest or cheapest set of features that tells the classes apart as well as all features do.

    Continuous columns are binned to choose among them, and a column that only names the rows is never selected.
    Parameters name a column by its label or 0-based position.

    Parameters
    ----------
    method : str, default="minimum"
        "minimum", or a heuristic such as "quickreduct" or "matrix-core".
    costs : mapping or array-like, default=None
        For "minimum": a cost for each column, or for some. The others cost 1.
    include : list, default=None
        For "minimum": choose among the reducts that hold these columns.
    max_size : int, default=None
        For "minimum": choose among the reducts of at most this many columns.
    criterion : str, default=None
        What the selected features must preserve: "positive", "generalized", "distribution", "pairwise", "majority",
        "gini", or "keys", which needs no `y`. None is "positive", or "pairwise" if that would ignore most rows.
    epsilon : float, default=None
        The share of the criterion's quality that may be lost, for fewer features on noisy data.
    missing : {"value", "any", "drop"}, default="value"
        A missing cell is a value of its own, matches every value, or leaves its row out.
    tolerance : float or mapping, default=None
        Numbers this close are alike: a share of every numeric column's range, or an amount for each of some columns.
    radius : float, default=None
        Rows are alike within this Euclidean distance, with each numeric column scaled to 0..1.
    dominance : bool, default=False
        Numbers, ordered categoricals and `y` are ordered, and higher is better.
    lower : list, default=None
        Under `dominance`, the columns in which lower is better. "y" names the target.
    order : mapping, default=None
        Under `dominance`, the values of text columns, or of "y", from lowest to highest.
    discretize : "auto", "mdl", "quantile:K", "uniform:K" or None, default="auto"
        How to bin numeric columns. "auto" is "mdl" for those that no tolerance, radius or dominance compares.
    max_categories : int, default=None
        A column of at most this many distinct whole numbers is never binned. By default one of at most 20 is left
        as it is only where "mdl" finds no cut.
    cuts : mapping or path, default=None
        Your own cut-offs for some columns, such as {"age": [40, 65]}. None leaves a column unbinned.
    bins : bool, default=False
        Whether `transform` gives a binned column as the numbers of its bins, from 0, and not as its values.
    use : list, default=None
        Columns to consider although they look like row labels.
    na : list, default=None
        More values that mean missing.
    spellings : {"merge", "distinct"}, default=None
        Whether "Sunny" and "sunny" are one value. By default, such a pair is an error.
    decimal : {".", ","}, default=None
        The decimal mark of numbers given as text, where they do not show it.
    dates : {"dmy", "mdy"}, default=None
        The order of dates given as text, where they do not show it.
    time_limit : float or None, default=60
        Seconds, after reading and binning. Then the best reduct so far is selected, with a `ConvergenceWarning`.
    n_jobs : int, default=None
        Threads; -1 means all cores. The selection does not depend on it.

    Attributes
    ----------
    support_ : ndarray of bool
        Which features are selected.
    reduct_, core_, row_labels_ : tuple of str
        The names of the selected features, of those that every reduct holds, and of those that only name the rows.
        Unnamed ones are "x0", "x1" and on.
    feature_importances_ : ndarray of float
        Each feature's Shapley value for the information on `y`, in bits above chance, or else 0. It is a quick, rough
        version of `Problem.importance`, which also finds features that matter only together. All 0 under "keys".
    optimal_ : bool
        Whether it is proved that no reduct is smaller, or with `costs` cheaper.
    cost_, lower_bound_ : float
        The selection's cost or size, and what every reduct is known to reach.
    verdict_ : str
        "reduct", or "redundant" if a heuristic keeps a needless feature.
    criterion_ : str
        The criterion that was used.
    dependency_ : float
        The share of the training rows whose class all the features determine, after binning.
    cuts_ : dict of str to list of float
        The cuts of each binned feature.
    n_features_in_, feature_names_in_
        As in every scikit-learn estimator.

    Examples
    --------
    >>> ReductSelector().fit([[0, 0, 0], [1, 1, 0], [0, 1, 1]], ["n", "y", "y"]).reduct_
    ('x1',)
    """

    core_: tuple[str, ...]
    cost_: float
    lower_bound_: float

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "method": [StrOptions({"minimum", *EVERY_METHOD})],
        "max_size": [Interval(Integral, 0, None, closed="left"), None],
        "criterion": [StrOptions(set(CRITERIA)), None],
        "epsilon": [Interval(Real, 0, 1, closed="left"), None],
        "radius": [Interval(Real, 0, None, closed="left"), None],
        "dominance": ["boolean"],
        "bins": ["boolean"],
        **CONSTRAINTS,
    }

    def __init__(
        self,
        method: str = "minimum",
        *,
        costs: Any = None,
        include: Any = None,
        max_size: int | None = None,
        criterion: str | None = None,
        epsilon: float | None = None,
        missing: MissingRule = "value",
        tolerance: Any = None,
        radius: float | None = None,
        dominance: bool = False,
        lower: Any = None,
        order: Any = None,
        discretize: str | None = "auto",
        max_categories: int | None = None,
        cuts: Any = None,
        bins: bool = False,
        use: Any = None,
        na: Any = None,
        spellings: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        time_limit: float | None = 60,
        n_jobs: int | None = None,
    ) -> None:
        self.method, self.costs, self.include, self.max_size = method, costs, include, max_size
        self.criterion, self.epsilon, self.missing = criterion, epsilon, missing
        self.tolerance, self.radius = tolerance, radius
        self.dominance, self.lower, self.order = dominance, lower, order
        self.discretize, self.max_categories, self.cuts, self.bins = discretize, max_categories, cuts, bins
        self.use, self.na, self.spellings, self.decimal, self.dates = use, na, spellings, decimal, dates
        self.time_limit, self.n_jobs = time_limit, n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the cuts and choose the features. Rows whose `y` is missing are left out."""
        self._validate_params()
        self.__dict__.pop("support_", None)  # a fit that fails must not leave the last selection with the new names
        for parameter in "costs", "include", "max_size":
            if getattr(self, parameter) is not None and self.method != "minimum":
                raise InputError(f'The heuristic {self.method} takes no {parameter}; use method="minimum".')
        with in_estimator_terms():
            X = checked(self, X, y)
            if self.criterion != "keys":
                refuse_continuous(y)
            columns = Columns(X, feature_names(self))
            try:
                problem, chosen = self._choose(X, y, columns)
            except TimeLimitError:
                raise TimeLimitError(_OUT_OF_TIME) from None
        loaded = problem._loaded
        features = dict(zip(columns.names, feature_names(self), strict=True))
        self.reduct_, self.core_, self.row_labels_ = (
            tuple(features[name] for name in each) for each in (chosen, self.core_, loaded.label_names)
        )
        self.cuts_ = {features[name]: cuts for name, cuts in loaded.facts["cuts"].items() if name in features}
        self.criterion_, self.optimal_ = problem.criterion, self.cost_ == self.lower_bound_
        self._binned = _binned_part(problem, chosen)
        self._reading = ReadOptions(na=loaded.options.na, decimal=self.decimal)
        self.feature_importances_ = _importances(problem, columns)
        self.support_ = np.isin(columns.names, chosen)
        for fact, why in _CHANCY.items():
            chancy = [features[name] for name in self._by_equality(chosen, columns) if name in loaded.facts[fact]]
            if chancy and self.criterion != "keys":
                warn(f"Selected, but {why}: {names.braced(chancy)}. Drop or bin them.")
        if not chosen:
            warn(f"The reduct is empty, so no feature is selected: {self._why_empty()}.")
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of `X`, with their original values or, under `bins`, the numbers of their bins."""
        check_is_fitted(self)
        if not hasattr(X, "columns"):
            return self._with_bins(super().transform(X))
        # Selecting comes first: as one array, a frame's columns would lose their types to those left out.
        validate_data(self, X, reset=False, skip_check_array=True)
        if not self.support_.any():
            return self._transform(np.empty(X.shape, bool))  # for its warning
        selected = self._with_bins(_safe_indexing(X, self.support_, axis=1))
        if type(X).__module__.partition(".")[0] == _get_output_config("transform", self)["dense"]:
            return selected
        if hasattr(X, "iloc") and all(dtype.kind in "biuf" for dtype in selected.dtypes):
            return check_array(selected, dtype=None, accept_sparse=True, ensure_all_finite=False)  # NA becomes NaN
        return np.asarray(selected)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.target_tags.required = self.criterion != "keys"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    @property
    def _measures_all(self) -> bool:
        """Whether a relation compares every numeric column."""
        share = self.tolerance is not None and not hasattr(self.tolerance, "items")
        return share or self.radius is not None or self.dominance

    def _by_equality(self, chosen: tuple[str, ...], columns: Columns) -> list[str]:
        measured = chosen if self._measures_all else columns.mapped("tolerance", self.tolerance) or ()
        return [name for name in chosen if name not in measured]

    def _choose(self, X: Any, y: Any, columns: Columns) -> tuple[Problem, tuple[str, ...]]:
        options = self._binning(columns) | self._meaning(columns)
        options["use"] = columns.listed("use", self.use) + columns.listed("include", self.include)
        options |= {"na": self.na, "spellings": self.spellings, "decimal": self.decimal, "dates": self.dates}

        def posed(criterion: str) -> Problem:
            return Problem.from_arrays(X, relabelled(X, y), names=columns.names, criterion=criterion, **options)

        problem = posed(self.criterion or "positive")
        clock, jobs = Clock(self.time_limit), effective_n_jobs(self.n_jobs)
        chosen = self.criterion or self.tolerance is not None or self._measures_all  # a relation is as good as one
        if not chosen and problem._subject.region(clock).mean() < 0.5:
            if self.method == "quickreduct":  # it has no other criterion, and scikit-learn's checks forbid stopping
                warn('quickreduct ignores most rows, as they are outside the positive region; try method="greedy".')
            else:
                problem = posed("pairwise")
        info = problem.info(time_limit=clock.seconds_left, jobs=jobs)
        self.core_, self.dependency_ = tuple(info.core), info.dependency
        if self.method == "minimum":
            return problem, self._minimise(problem, columns, time_limit=clock.seconds_left, jobs=jobs)
        found = problem.heuristic(self.method, time_limit=clock.seconds_left)
        if found.verdict == "insufficient":
            raise InputError(f'The heuristic {self.method} stops before its features suffice; use method="minimum".')
        self.verdict_, self.cost_, self.lower_bound_ = (
            found.verdict,
            float(len(found.attributes)),
            float(len(info.core)),
        )
        return problem, found.attributes

    def _binning(self, columns: Columns) -> dict[str, Any]:
        discretize, cuts = self.discretize, columns.mapped("cuts", self.cuts)
        if discretize == "auto":
            discretize = None if self._measures_all else "mdl"
        if hasattr(self.tolerance, "items"):
            own = given_cuts(ReadOptions(cuts=cuts).cuts or {})
            cuts = dict.fromkeys(columns.mapped("tolerance", self.tolerance)) | own
        return {"discretize": discretize, "cuts": cuts, "max_categories": discretize and self.max_categories}

    def _meaning(self, columns: Columns) -> dict[str, Any]:
        decision = decision_name(columns.names)
        return {
            "missing": self.missing,
            "epsilon": self.epsilon,
            "tolerance": columns.mapped("tolerance", self.tolerance),
            "radius": self.radius,
            "dominance": self.dominance,
            "lower": columns.listed("lower", self.lower, decision),
            "order": columns.mapped("order", self.order, decision),
        }

    def _minimise(self, problem: Problem, columns: Columns, **running: Any) -> tuple[str, ...]:
        costs = {name: _summable(cost) for name, cost in columns.costs(self.costs).items()}
        for name in problem._loaded.label_names:
            costs.pop(name, None)
        filters = {"include": columns.listed("include", self.include), "max_size": self.max_size}
        best = optimum.minimum(problem._source({"costs": costs, **filters, **running}))  # which lets Ctrl-C through
        if best.cost is None and best.optimal:
            given = " and ".join(name for name in filters if getattr(self, name) is not None)
            raise InputError(f"No reduct meets {given}; ask for less, or allow a loss with epsilon.")
        if best.cost is None or best.lower_bound is None:
            raise TimeLimitError
        if not best.optimal:
            warn(f"time_limit passed before the proof: {best.verdict}.", ConvergenceWarning)
        self.cost_, self.lower_bound_, self.verdict_ = float(best.cost), float(best.lower_bound), "reduct"
        return best.reducts[0]

    def _with_bins(self, selected: Any) -> Any:
        if not (self.bins and self._binned.names):
            return selected
        selected = selected.toarray() if hasattr(selected, "toarray") else selected
        positions = [number - 1 for number in self._binned.numbers]
        with in_estimator_terms():
            codes = encoded(
                self._binned, _safe_indexing(selected, positions, axis=1), self._reading, by_position=True
            ).codes
        unseen = np.array([[domain.unseen] for domain in self._binned.domains])  # text where numbers were
        return _replaced(selected, positions, np.where((codes == MISSING) | (codes == unseen), np.nan, codes - 1.0))

    def _why_empty(self) -> str:
        if self.cuts_ and not any(self.cuts_.values()) and self.discretize in ("auto", "mdl"):
            return 'mdl finds no cut that says anything about y; try discretize="quantile:4"'
        if not self.dependency_ and self.criterion_ == "positive":
            return 'the features determine the class of no row; try criterion="pairwise"'
        return "no two rows both must and can be told apart"


def _importances(problem: Problem, columns: Columns) -> Floats:
    found = {}
    if CRITERIA[problem.criterion].has_decision:
        found = dict(zip(problem.attributes, rough_importances(problem._subject).clip(min=0), strict=True))
    return np.array([found.get(name, 0.0) for name in columns.names])


def _binned_part(problem: Problem, chosen: tuple[str, ...]) -> Table:
    """The chosen attributes that are binned, numbered by their places among the chosen, and no rows."""
    table = problem._subject.data
    assert isinstance(table, Table)
    domains = dict(zip(table.names, table.domains, strict=True))
    numbers = {name: number for number, name in enumerate(chosen, 1) if domains[name].cuts is not None}
    none = np.zeros(0, np.uint8)
    codes = none.reshape(len(numbers), 0)
    return Table(
        tuple(numbers), tuple(numbers.values()), codes, (), none, none, domains=tuple(domains[name] for name in numbers)
    )


def _replaced(cells: Any, positions: list[int], columns: Any) -> Any:
    """A frame or an array with other columns at these positions."""
    if hasattr(cells, "iloc"):
        cells = cells.copy()
        for at, column in zip(positions, columns, strict=True):
            cells.isetitem(at, column)
        return cells
    if hasattr(cells, "with_columns"):
        return cells.with_columns(**{cells.columns[at]: column for at, column in zip(positions, columns, strict=True)})
    cells = np.asarray(cells)
    cells = cells.astype({"f": cells.dtype, "i": float, "u": float}.get(cells.dtype.kind, object))
    cells[:, positions] = columns.T
    return cells


def _summable(cost: Any) -> Any:
    """Costs are added exactly, and computed floats have too many digits for that."""
    return f"{cost:.10g}" if isinstance(cost, float) else cost
