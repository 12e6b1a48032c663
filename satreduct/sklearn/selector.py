"""A scikit-learn feature selector that keeps the columns of one reduct."""

from numbers import Integral
from typing import Any, ClassVar, Self, get_args

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing, check_array
from sklearn.utils._param_validation import StrOptions
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.sets import Flags
from satreduct.baselines.heuristics import METHODS
from satreduct.errors import InputError, TimeLimitError
from satreduct.problem import Problem
from satreduct.sklearn.shared import CONSTRAINTS, checked, feature_names, in_estimator_terms, refuse_continuous, warn
from satreduct.table.model import Criterion, MissingRule


class ReductSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Select a smallest or cheapest set of features that tells the classes apart as well as all features do.

    Continuous columns are binned to choose among them; `transform` returns their original values.

    Parameters
    ----------
    method : str, default="minimum"
        "minimum", or a heuristic: "quickreduct", "matrix-greedy", "matrix-tiebreak", "matrix-core", "scan-vector".
    costs : mapping or array-like, default=None
        For "minimum": a positive cost for each column, or for some by name or 0-based position. The others cost 1.
    criterion : {"positive", "generalized", "distribution", "pairwise", "keys"}, default="positive"
        What the selected features must preserve. "keys" tells all rows apart and needs no `y`.
    missing : {"value", "any", "drop"}, default="value"
        A missing cell is a value of its own, matches every value, or leaves its row out.
    discretize : "mdl", "quantile:K", "uniform:K" or None, default="mdl"
        How to bin the numeric columns that hold fractions or more than `max_categories` distinct values.
    max_categories : int, default=20
        A column of whole numbers with at most this many distinct values is not binned.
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
    reduct_, core_ : tuple of str
        The names of the selected features, and of those that every reduct holds. Unnamed ones are "x0", "x1" and on.
    optimal_ : bool
        Whether it is proved that no reduct is smaller, or with `costs` cheaper.
    cost_, lower_bound_ : float
        The selection's cost or size, and what every reduct is known to reach.
    verdict_ : str
        "reduct", or "redundant" if a heuristic keeps a needless feature.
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

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "method": [StrOptions({"minimum", *METHODS})],
        "criterion": [StrOptions(set(get_args(Criterion)))],
        **CONSTRAINTS,
    }

    def __init__(
        self,
        method: str = "minimum",
        *,
        costs: Any = None,
        criterion: Criterion = "positive",
        missing: MissingRule = "value",
        discretize: str | None = "mdl",
        max_categories: int = 20,
        spellings: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        time_limit: float | None = 60,
        n_jobs: int | None = None,
    ) -> None:
        self.method, self.costs, self.criterion, self.missing = method, costs, criterion, missing
        self.discretize, self.max_categories = discretize, max_categories
        self.spellings, self.decimal, self.dates = spellings, decimal, dates
        self.time_limit, self.n_jobs = time_limit, n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the cuts and choose the features. Rows whose `y` is missing are left out."""
        self._validate_params()
        self.__dict__.pop("support_", None)  # a fit that fails must not leave the last selection with the new names
        if self.costs is not None and self.method != "minimum":
            raise InputError(f'The heuristic {self.method} takes no costs; use method="minimum".')
        with in_estimator_terms():
            problem = self._problem(X, y)
            clock, jobs = Clock(self.time_limit), effective_n_jobs(self.n_jobs)
            costs = _costs_by_position(self.costs, list(X.columns) if hasattr(X, "iloc") else feature_names(self))
            # The reader tidies names, so its own are matched to the caller's by position.
            named = dict(zip(problem.attributes, feature_names(self), strict=True))
            info = problem.info(time_limit=clock.seconds_left, jobs=jobs)
            if not info.rows:
                raise InputError('No row is left: each lacks its y or, under missing="drop", a cell.')
            if self.method == "minimum":
                priced = {problem.attributes[at]: _summable(cost) for at, cost in costs.items()}
                chosen = self._minimise(problem, costs=priced, time_limit=clock.seconds_left, jobs=jobs)
            else:
                found = problem.heuristic(self.method, time_limit=clock.seconds_left)
                chosen, self.verdict_ = found.attributes, found.verdict
                self.cost_, self.lower_bound_ = float(len(chosen)), float(len(info.core))
        self.optimal_ = self.cost_ == self.lower_bound_
        self.support_ = np.isin(problem.attributes, chosen)
        self.reduct_, self.core_ = (tuple(named[name] for name in each) for each in (chosen, info.core))
        self.cuts_ = {named[name]: cuts for name, cuts in info.reading["cuts"].items()}
        self.dependency_ = info.dependency
        if identifiers := [named[name] for name in chosen if name in info.reading["identifiers"]]:
            warn(f"Selected, but different in nearly every row: {names.braced(identifiers)}. Drop or bin them.")
        if chancy := [named[name] for name in chosen if name in info.reading["many_valued"]]:
            warn(f"Selected, but with many values that may fit y by chance: {names.braced(chancy)}. Drop or bin them.")
        if not chosen:
            warn(f"The reduct is empty, so no feature is selected: {self._why_empty()}.")
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of `X`, with their original values."""
        check_is_fitted(self)
        if not hasattr(X, "columns"):
            return super().transform(X)
        # Selecting comes first: as one array, a frame's columns would lose their types to those left out.
        validate_data(self, X, reset=False, skip_check_array=True)
        if not self.support_.any():
            return self._transform(np.empty(X.shape, bool))  # for its warning
        selected = _safe_indexing(X, self.support_, axis=1)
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

    def _problem(self, X: Any, y: Any) -> Problem:
        X = checked(self, X, y)
        if self.criterion != "keys":
            refuse_continuous(y)
        return Problem.from_arrays(
            X,
            y,
            names=feature_names(self),
            criterion=self.criterion,
            missing=self.missing,
            discretize=self.discretize,
            max_categories=self.max_categories,
            spellings=self.spellings,
            decimal=self.decimal,
            dates=self.dates,
        )

    def _minimise(self, problem: Problem, **asking: Any) -> tuple[str, ...]:
        best = problem.minimum(**asking)
        if best.status == "interrupted":
            raise KeyboardInterrupt
        if best.cost is None or best.lower_bound is None:
            raise TimeLimitError("time_limit passed before any reduct was found; raise it, or set it to None.")
        if not best.optimal:
            warn(f"time_limit passed before the proof: {best.verdict}.", ConvergenceWarning)
        self.cost_, self.lower_bound_, self.verdict_ = float(best.cost), float(best.lower_bound), "reduct"
        return best.reducts[0]

    def _why_empty(self) -> str:
        if self.cuts_ and not any(self.cuts_.values()) and self.discretize == "mdl":
            return 'mdl finds no cut that says anything about y; try discretize="quantile:4"'
        if not self.dependency_ and self.criterion != "pairwise":
            return 'the features determine the class of no row; try criterion="pairwise"'
        return "no two rows both must and can be told apart"


def _costs_by_position(costs: Any, labels: list[Any]) -> dict[int, Any]:
    """An integer key is a position, unless the frame has integers for labels."""
    if costs is None:
        return {}
    if not hasattr(costs, "items"):
        if np.shape(costs) != (len(labels),):
            raise InputError(f"costs must be a mapping, or hold one cost for each of the {len(labels)} columns.")
        return dict(enumerate(costs))
    positions = {label: at for at, label in enumerate(labels)}
    if not any(isinstance(label, Integral) for label in labels):
        positions |= {at: at for at in range(len(labels))}
    for key in dict(costs).keys() - positions.keys():
        raise InputError(f"costs names {key!r}, which is no column of X.")
    return {positions[key]: cost for key, cost in costs.items()}


def _summable(cost: Any) -> Any:
    """Costs are added exactly, and computed floats have too many digits for that."""
    return f"{cost:.10g}" if isinstance(cost, float) else cost
