"""A scikit-learn classifier whose minimal rules vote by their support."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from satreduct.base.clock import Clock
from satreduct.errors import InputError
from satreduct.problem import Problem
from satreduct.rules import voting
from satreduct.rules.predictions import predict
from satreduct.rules.question import table_for_rules
from satreduct.sklearn.shared import (
    CONSTRAINTS,
    checked,
    feature_names,
    in_estimator_terms,
    refuse_continuous,
    relabelled,
)
from satreduct.table.load import encoded
from satreduct.table.model import MissingRule, Table


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify by IF-THEN rules. Each rule that fits a row votes for its class with its support.

    `X` may hold text, numbers and missing cells. A value that `fit` did not see meets no condition, and a row that no
    rule fits gets the commonest class.

    Parameters
    ----------
    min_support : int, default=1
        The fewest training rows that must support a rule.
    min_confidence : float, default=None
        The share of the training rows it fits for which a rule must hold. By default it is 1, and is lowered by tenths
        only for the training rows that no rule fits.
    max_size : int, default=None
        The most conditions of a rule.
    draws : int or "all", default=10000
        How many times a minimal rule is drawn at random, which bounds the work. With "all", every one votes.
    missing : {"value", "any", "drop"}, default="value"
        A missing cell is a value of its own, meets every condition, or leaves its row out of `fit`.
    discretize, max_categories, spellings, decimal, dates
        How `X` is read and binned, as in `ReductSelector`. Here `max_categories` is 10.
    random_state : int, RandomState or None, default=0
        The seed of the draws.
    time_limit : float or None, default=None
        Seconds, after which `fit` raises `TimeLimitError`.
    n_jobs : int, default=None
        Threads; -1 means all cores. The rules do not depend on it.

    Attributes
    ----------
    rules_ : RuleSet
        The rules, strongest first. Print it, index it, or take `to_frame()`.
    classes_, n_features_in_, feature_names_in_
        As in every scikit-learn classifier.

    Examples
    --------
    >>> model = RuleClassifier().fit([["red", "s"], ["blue", "s"], ["blue", "l"]], ["no", "yes", "yes"])
    >>> print(model.rules_[0])
    IF x0 = blue THEN decision = yes  (support 2, confidence 1.00, coverage 1.00)
    >>> model.predict([["red", "m"]]).tolist()
    ['no']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "min_support": [Interval(Integral, 1, None, closed="left")],
        "min_confidence": [Interval(Real, 0, 1, closed="right"), None],
        "max_size": [Interval(Integral, 0, None, closed="left"), None],
        "draws": [Interval(Integral, 1, None, closed="left"), StrOptions({"all"})],
        "random_state": ["random_state"],
        **CONSTRAINTS,
    }

    def __init__(
        self,
        *,
        min_support: int = 1,
        min_confidence: float | None = None,
        max_size: int | None = None,
        draws: voting.Draws = voting.DRAWS,
        missing: MissingRule = "value",
        discretize: str | None = voting.DISCRETIZE,
        max_categories: int = voting.MAX_CATEGORIES,
        spellings: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        random_state: Any = 0,
        time_limit: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_support, self.min_confidence, self.max_size, self.draws = min_support, min_confidence, max_size, draws
        self.missing, self.discretize, self.max_categories = missing, discretize, max_categories
        self.spellings, self.decimal, self.dates = spellings, decimal, dates
        self.random_state, self.time_limit, self.n_jobs = random_state, time_limit, n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the cuts and the rules. Rows whose `y` is missing are left out."""
        self._validate_params()
        self.__dict__.pop("rules_", None)  # a fit that fails must not leave the last rules with the new names
        with in_estimator_terms():
            X, labels = checked(self, X, y), _labels(y)
            reading = {name: getattr(self, name) for name in ("missing", "discretize", "spellings", "decimal", "dates")}
            reading["max_categories"] = self.max_categories if self.discretize else None
            problem = Problem.from_arrays(X, relabelled(X, labels), names=feature_names(self), **reading)
            meaning = problem._subject.meaning
            table = table_for_rules(problem._subject.data, meaning)
            training = voting.training(table, meaning, self.get_params(), self._seed(), effective_n_jobs(self.n_jobs))
            self._voter = training.voter(table, meaning, Clock(self.time_limit))
        self._options = problem._loaded.options
        examples = table.row_numbers[np.unique(table.decisions, return_index=True)[1]] - 1
        own = labels.iloc[examples] if hasattr(labels, "iloc") else np.asarray(labels)[examples]
        self.classes_, self._places = np.unique(np.asarray(own), return_inverse=True)
        self.rules_ = self._voter.rules
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the most votes. A tie goes to the commoner class."""
        winners = self._vote(X).winners
        return self.classes_[self._places[winners]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the votes or, where no rule fits, of the training rows."""
        return self._vote(X).shares[:, np.argsort(self._places)]

    def explain(self, X: Any) -> list[str | None]:
        """For each row, the strongest rule behind its class, or None where no rule fits."""
        table = self._encoded(X)
        return predict(self._voter, table, {}, Clock()).rules

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _vote(self, X: Any) -> voting.Votes:
        table = self._encoded(X)
        return self._voter.vote(table, Clock())

    def _encoded(self, X: Any) -> Table:
        check_is_fitted(self)
        with in_estimator_terms():
            return encoded(self._voter.columns, checked(self, X, reset=False), self._options, by_position=True)


def _labels(y: Any) -> Any:
    """A pandas series keeps its type."""
    labels = y if hasattr(y, "iloc") and y.ndim == 1 else column_or_1d(y, warn=True)
    refuse_continuous(labels)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError("y holds infinity, which is no class.")
    return labels
