"""Cross-validation, new rows, and the scikit-learn classifier."""

import pickle
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import satreduct
from satreduct import InputError, LimitError, Problem
from satreduct.base.tunables import tuned
from satreduct.rules.validation import stratified
from satreduct.sklearn import RuleClassifier


@parametrize_with_checks([RuleClassifier(draws=300)])
def test_it_is_an_estimator(estimator, check):
    check(estimator)


def noisy_frame(rows=90):
    random = Random(0)
    size = [round(random.uniform(0, 10), 2) for _ in range(rows)]
    colour = [random.choice(["red", "blue", "green", None]) for _ in range(rows)]
    kind = [
        random.choice("abc") if random.random() < 0.15 else "a" if c == "red" else "b" if s > 4 else "c"
        for s, c in zip(size, colour, strict=True)
    ]
    return pd.DataFrame({"size": size, "colour": colour, "kind": kind})


@pytest.mark.parametrize("binning", [{}, {"discretize": "quantile:3"}])
def test_each_fold_learns_from_its_own_rows_alone(binning):
    frame = noisy_frame()
    asked = {"draws": "all", "min_confidence": 0.7}
    found = satreduct.load(frame, **binning).classify(folds=3, seed=4, **asked)
    folds, predicted = stratified(pd.factorize(frame.kind)[0], 3, 4), pd.Series("", frame.index)
    for fold in range(3):
        train, test = frame[folds != fold], frame[folds == fold]
        assert abs(test.kind.value_counts() - frame.kind.value_counts() / 3).max() < 1
        model = RuleClassifier(**asked, **binning).fit(train[["size", "colour"]], train.kind)
        predicted[test.index] = model.predict(test[["size", "colour"]])
        assert found.fold_rules[fold] == len(model.rules_)
    confusion = pd.crosstab(frame.kind, predicted).loc[found.classes, found.classes]
    assert found.confusion == found.to_frame().to_numpy().tolist() == confusion.to_numpy().tolist()
    assert found.accuracy == pytest.approx((predicted == frame.kind).mean())
    assert found.balanced_accuracy == pytest.approx((predicted == frame.kind).groupby(frame.kind).mean().mean())


def test_less_sure_rules_vote_only_where_no_surer_one_fits():
    rows = [["a", "p"]] * 9 + [["b", "p"]] * 12 + [["a", "q"]]
    classes = ["x"] * 8 + ["y"] * 12 + ["x", "z"]
    model = RuleClassifier().fit(rows, classes)
    assert model.predict([["a", "p"], ["b", "p"], ["a", "q"], ["b", "q"]]).tolist() == ["x", "y", "z", "z"]
    certain = RuleClassifier(min_confidence=1).fit(rows, classes)
    assert (certain.predict([["a", "p"]]).tolist(), certain.explain([["a", "p"]])) == (["y"], [None])


def test_labels_keep_their_type_and_a_missing_one_leaves_its_row_out():
    X = pd.DataFrame({"a": ["u", "v", "w", "w"]})
    for labels in [True, False, False, False], [30, 4, 4, 4], ["b", None, "a", "a"], [2.0, np.nan, 1.0, 1.0]:
        model = RuleClassifier().fit(X, pd.Series(labels))
        assert model.predict(X[:1]).tolist() == labels[:1]
        assert model.classes_[model.predict_proba(X[:1]).argmax()] == labels[0]
        assert len(model.classes_) == 2


def test_it_pickles_and_does_not_depend_on_jobs():
    tuned.change(least_task_draws=10, vote_cells=1)
    frame = noisy_frame(700)
    X, y = frame[["size", "colour"]], frame.kind
    model, other = (RuleClassifier(draws=500, n_jobs=jobs).fit(X, y) for jobs in (1, 3))
    assert str(model.rules_) == str(other.rules_)
    probabilities = pickle.loads(pickle.dumps(model)).predict_proba(X)
    assert (probabilities[600:] == model.predict_proba(X[600:])).all()


def test_the_defaults_finish_among_more_rules_than_can_be_listed():
    cells = np.random.default_rng(0).integers(0, 2, (400, 200))
    classes = cells[:, 7] & cells[:, 150]
    assert RuleClassifier().fit(cells[:300], classes[:300]).score(cells[300:], classes[300:]) > 0.9
    tuned.change(max_rule_bytes=10_000)
    with pytest.raises(LimitError, match="draws"):
        RuleClassifier(draws="all").fit(cells, classes)


@pytest.mark.parametrize(
    ("loading", "asking", "message"),
    [
        ({}, {"folds": 1}, "from 2"),
        ({}, {"folds": 5}, "number of rows, 4"),
        ({}, {"folds": 2, "apply": [[1]]}, "not both"),
        ({}, {"draws": 0}, "draws"),
        ({}, {"seed": -1}, "seed"),
        ({"dominance": True}, {}, "dominance"),
    ],
)
def test_refusals(loading, asking, message):
    with pytest.raises(InputError, match=message):
        Problem.from_arrays([[1], [2], [1], [2]], [1, 2, 1, 2], **loading).classify(**asking)
