"""Held-out accuracy. In each fold the cuts are found and the method is called on the training rows alone, so the rows
that are classified had no part in the choice of attributes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.compose import make_column_transformer
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.neighbors import KNeighborsClassifier
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
lazy from sklearn.svm import SVC
lazy from sklearn.tree import DecisionTreeClassifier

from satreduct.analysis.nearest import fold_binning, held_out_accuracy
from satreduct.base.clock import Clock
from satreduct.base.names import braced
from satreduct.base.sets import Flags, Integers
from satreduct.compare import arrays
from satreduct.compare.isolation import Figures, uncapped
from satreduct.problem import Problem
from satreduct.rules.validation import stratified
from satreduct.solve.subject import Subject
from satreduct.table.binning import binned
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table

NEAREST, NEIGHBOURS = "nearest", 3
CLASSIFIERS = {
    NEAREST: "the nearest of those rows classify the others",
    "knn": f"the {NEIGHBOURS} nearest of those rows classify the others",
    "tree": "a CART decision tree classifies the others",
    "svm": "a support vector machine with an RBF kernel classifies the others",
}


class Testing(NamedTuple):
    folds: int
    classifier: str = NEAREST


class _Fold(NamedTuple):
    training: Problem
    table: Table  # with all rows, in the bins that the training rows gave
    known: Integers
    held_out: Integers


def posed(loaded: Loaded, meaning: Meaning) -> Problem:
    """With nothing worked out yet, so that each method pays for what it uses."""
    return Problem(loaded, Subject(loaded.under(meaning.missing), meaning), True, 0.0)


def has_classes(problem: Problem) -> bool:
    data = problem._subject.data
    return isinstance(data, Table) and bool(data.decision_names) and data.rows > 1


def cross_validated(problem: Problem, choose: Callable[[Problem], list[int]], seed: int, testing: Testing) -> Figures:
    """Only `choose` runs under the time cap."""
    fold_of = stratified(arrays.table_of(problem._subject).decisions, testing.folds, seed)
    right, tested, chosen = 0, 0, []
    for number in range(fold_of.max() + 1):
        fold = uncapped(partial(_fold, problem, fold_of == number))
        columns = choose(fold.training)
        accuracy, rows = uncapped(partial(_accuracy, fold, columns, testing.classifier, seed))
        right, tested = right + round(accuracy * rows), tested + rows
        chosen.append(braced(problem.attributes[column] for column in columns))
    return {"accuracy": right / tested, "fold_attributes": " ".join(chosen)}


def _fold(problem: Problem, is_held_out: Flags) -> _Fold:
    loaded, subject = problem._loaded, problem._subject
    unbinned = loaded.unbinned or arrays.table_of(subject)
    counted = np.flatnonzero(np.isin(unbinned.row_numbers, arrays.table_of(subject).row_numbers))
    known = counted[~is_held_out]
    training = replace(unbinned.take(known), row_numbers=np.arange(1, len(known) + 1))
    cuts = fold_binning(loaded, subject).cuts(training)
    columns = {
        name: replace(column, indices=column.indices[known], cuts=cuts.get(name))
        for name, column in loaded.columns.items()
    }
    only_known = replace(
        loaded, data=binned(training, cuts), unbinned=training, cuts=cuts, columns=columns, pandas_source=None
    )
    return _Fold(posed(only_known, subject.meaning), binned(unbinned, cuts), known, counted[is_held_out])


def _accuracy(fold: _Fold, columns: list[int], classifier: str, seed: int) -> tuple[float, int]:
    """With the number of rows that were classified."""
    table, meaning, known = fold.table, fold.training._subject.meaning, fold.known
    if classifier == NEAREST or not columns or np.ptp(table.decisions[known]) == 0:  # or there is nothing to fit
        accuracy, _, rows = held_out_accuracy(table, meaning, columns, known, fold.held_out, seed, Clock())
        return accuracy, rows
    X, y = arrays.values(Subject(table, meaning))[:, columns], table.decisions
    model = _model(classifier, np.array([table.domains[column].ordered for column in columns]), len(known), seed)
    return model.fit(X[known], y[known]).score(X[fold.held_out], y[fold.held_out]), len(fold.held_out)


def _model(classifier: str, ordered: Flags, rows: int, seed: int) -> Any:
    scaled = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), MinMaxScaler())
    encoded = make_column_transformer((scaled, ordered), (OneHotEncoder(handle_unknown="ignore"), ~ordered))
    models = {
        "knn": KNeighborsClassifier(min(NEIGHBOURS, rows)),
        "tree": DecisionTreeClassifier(random_state=seed),
        "svm": SVC(),
    }
    return make_pipeline(encoded, models[classifier])
