"""What the estimators have in common: the checks of `X` and `y`, and errors that name their own parameters."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
from sklearn.utils import check_array
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from satreduct.errors import InputError, Option, SatreductError, worded
from satreduct.table.model import MissingRule

_MANY_CLASSES = 20
_PARAMETERS = {"jobs": "n_jobs"}

# Of the parameters that say how to read `X` and how long to work.
CONSTRAINTS: dict[str, list[Any]] = {
    "missing": [StrOptions(set(get_args(MissingRule)))],
    "discretize": [str, None],
    "max_categories": [Interval(Integral, 0, None, closed="left"), None],
    "spellings": [StrOptions({"merge", "distinct"}), None],
    "decimal": [StrOptions({".", ","}), None],
    "dates": [StrOptions({"dmy", "mdy"}), None],
    "time_limit": [Interval(Real, 0, None, closed="right"), None],
    "n_jobs": [Integral, None],
}


def checked(estimator: Any, X: Any, y: Any = "no_validation", *, reset: bool = True) -> Any:
    """`X` as the table reader takes it. With `reset`, as in `fit`, the estimator learns its columns."""
    if not hasattr(X, "columns") and not np.ma.isMaskedArray(X):
        X = check_array(X, dtype=None, accept_sparse=True, ensure_all_finite=False, estimator=estimator)
    validate_data(estimator, X, y, reset=reset, skip_check_array=True)
    if not X.shape[1]:
        raise InputError("X has no columns.")
    return X


def relabelled(X: Any, y: Any) -> Any:
    """`y` under the row labels of `X`, since scikit-learn pairs rows by position whatever their labels."""
    both_pandas = hasattr(X, "iloc") and hasattr(y, "iloc")
    return y.set_axis(X.index) if both_pandas and len(X) == len(y) else y


def feature_names(estimator: Any) -> list[str]:
    return list(getattr(estimator, "feature_names_in_", [f"x{at}" for at in range(estimator.n_features_in_)]))


@contextmanager
def in_estimator_terms() -> Iterator[None]:
    """Errors name the options of `satreduct.load`, of which an estimator has a few under other names."""
    try:
        yield
    except SatreductError as error:
        raise type(error)(worded(error.message, _as_parameter)) from None


def _as_parameter(option: Option) -> str:
    return option._replace(name=_PARAMETERS.get(option.name, option.name)).as_keyword()


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    warnings.warn(message, category, stacklevel=3)


def refuse_continuous(y: Any) -> None:
    """Labels such as 0.5 and 1.5 are classes if they are few and recur; whole numbers, unless many and rare."""
    values = np.asarray(y)
    if values.dtype == object and set(map(type, values.flat)) <= {int, float}:
        values = values.astype(float)
    if values.dtype.kind not in "iuf":
        return
    classes = np.unique(values[np.isfinite(values)])
    many, rows_each = len(classes) > _MANY_CLASSES, values.size / max(len(classes), 1)
    if (many and rows_each < 4) or ((classes % 1).any() and (many or (rows_each < 2 < len(classes)))):
        raise InputError(
            f"Unknown label type: y looks continuous, with {len(classes):,} distinct numbers in {len(values):,} rows. "
            "Reducts need classes: bin y, or pass its labels as strings."
        )
