"""The scikit-learn selector."""

import pickle
import re
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes, load_wine
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import satreduct
from satreduct import InputError, TimeLimitError
from satreduct.baselines.heuristics import METHODS
from satreduct.sklearn import ReductSelector, RuleClassifier
from satreduct.solve.clauses import ClauseSource

ROOT = Path(__file__).parent.parent
T = pd.DataFrame({"a": [0, 1, 0], "b": [0, 1, 1], "c": [0, 0, 1]}), ["n", "y", "y"]
WINE = load_wine(return_X_y=True, as_frame=True)
SONAR = "tables/sonar.csv"
HALVES = np.arange(60) // 30

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def table(text):
    header, *rows = (row.split(",") for row in text.split(" / "))
    frame = pd.DataFrame(rows, columns=header)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def reduct(X, y, **parameters):
    return ReductSelector(**parameters).fit(X, y).reduct_


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"method": "quickreduct", "discretize": "quantile:3", "bins": True},
        {"criterion": "keys", "discretize": None},
        {"tolerance": 0.1},
    ],
)
def test_scikit_learns_checks(parameters):
    warnings.simplefilter("ignore")  # the checks fit noise
    selector = ReductSelector(**parameters)
    estimator_checks.check_estimator(selector)
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ):
        check("ReductSelector", selector)


def test_the_answer_and_its_proof():
    selector = ReductSelector().fit(*table("a,b,c,d / 0,0,0,n / 1,0,0,y / 0,1,1,y"))
    assert selector.reduct_ in (("a", "b"), ("a", "c"))
    assert (selector.core_, selector.optimal_, selector.cost_, selector.lower_bound_) == (("a",), True, 2, 2)
    assert tuple(selector.get_feature_names_out()) == selector.reduct_


def test_columns_are_never_applied_by_position():
    selector = pickle.loads(pickle.dumps(ReductSelector().fit(*T)))
    assert selector.transform(T[0]).tolist() == [[0], [1], [1]]
    with pytest.raises(ValueError, match="same order"):
        selector.transform(T[0][["c", "a", "b"]])


def test_criteria_and_missing_rules():
    X, y = table(
        "a,b,c,e,d / 0,0,0,0,0 / 1,0,0,0,1 / 1,0,0,0,2 / 1,1,0,0,0 / 1,1,0,0,1 / 1,1,1,0,0 / 1,1,1,0,1 / 1,1,1,0,1"
        " / 1,1,1,1,0 / 1,1,1,1,1 / 1,1,1,1,1"
    )
    criteria = {"positive": "a", "generalized": "ab", "distribution": "abc", "pairwise": "abce"}
    assert {criterion: "".join(reduct(X, y, criterion=criterion)) for criterion in criteria} == criteria
    X, y, rules = [[np.nan, 0], [1, 1]], [0, 1], {"value": ("x0",), "any": ("x1",), "drop": ()}
    warnings.filterwarnings("ignore", "The reduct is empty")
    assert {rule: reduct(X, y, missing=rule, costs=[1, 2]) for rule in rules} == rules
    assert reduct([[0, 0], [0, 1]], None, criterion="keys") == ("x1",)


@pytest.mark.parametrize("y", [["n", "y", None], [0, 1, np.nan], pd.array([0, 1, None]), pl.Series(["n", "y", None])])
def test_a_row_without_a_class_is_left_out(y):
    assert reduct([[0, 0], [1, 0], [0, 1]], y) == ("x0",)


@pytest.mark.parametrize("method", METHODS)
def test_heuristics(method):
    selector = ReductSelector(method).fit(*WINE)
    found = satreduct.Problem.from_arrays(*WINE, discretize="mdl").heuristic(method)
    assert (selector.reduct_, selector.verdict_, selector.optimal_) == (found.attributes, found.verdict, False)


@pytest.mark.parametrize(
    ("columns", "costs"),
    [
        ("abc", {"b": 2.5}),
        ("abc", {1: 3}),
        ("abc", np.array([0.1, 0.3, 0.1])),
        ("abc", pd.Series({"c": 1, "b": 5})),
        ([2, 0, 1], {0: 3}),
        ([" a", "b ", "decision"], {"b ": 3}),
    ],
)
def test_costs(columns, costs):
    X = T[0].set_axis(list(columns), axis=1)
    selector = ReductSelector(costs=costs).fit(X, T[1])
    assert (selector.get_support().tolist(), selector.optimal_) == ([True, False, True], True)
    assert selector.reduct_ == tuple(selector.get_feature_names_out())


def test_computed_costs():
    costs = 1 / np.sqrt(np.arange(2, 15)) * np.logspace(-2, 2, 13)
    selector = ReductSelector(costs=costs).fit(*WINE)
    assert selector.optimal_
    assert selector.cost_ == pytest.approx(costs[selector.support_].sum())


INPUTS = {
    "list": lambda X: X.to_numpy().tolist(),
    "objects": lambda X: X.to_numpy(object),
    "strings": lambda X: X.to_numpy().astype(str),
    "float32": lambda X: X.to_numpy(np.float32),
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "integer names": lambda X: X.set_axis(range(100, 113), axis=1),
    "nullable": lambda X: X.convert_dtypes(),
    "pandas on arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "pandas sparse": lambda X: X.astype(pd.SparseDtype(float, 0)),
    "polars": pl.from_pandas,
}


@pytest.mark.parametrize("convert", INPUTS.values(), ids=INPUTS)
def test_kinds_of_input_agree(convert):
    X, y = WINE
    expected, selector = ReductSelector().fit(X, y), ReductSelector().fit(convert(X), y)
    assert list(selector.cuts_.values()) == list(expected.cuts_.values())
    selected = selector.transform(convert(X))
    selected = selected.toarray() if sparse.issparse(selected) else selected.astype(float)
    np.testing.assert_allclose(selected, X.loc[:, expected.support_], rtol=1e-6)


def test_an_arrow_table():
    assert reduct(pa.table(T[0]), T[1]) in (("b",), ("x1",))  # older releases of scikit-learn do not see its names


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_frame_of_every_type(convert):
    columns = {
        "text": pd.array(["x", None]),
        "category": pd.Categorical(["Sunny", "sunny"]),
        "nullable": pd.array([1, None]),
        "flag": [True, False],
        "day": pd.to_datetime(["2024-01-05", None]),
        "y": [0.5, np.nan],
    }
    # Each row differs from the first in one column, so every one is needed.
    rows = np.eye(7, dtype=int)[:, 1:]
    X = pd.DataFrame({name: pd.Series(cells).array[rows[:, at]] for at, (name, cells) in enumerate(columns.items())})
    X, y = convert(X.assign(constant="k")), pd.Series([0] + [1] * 6, name="y")
    selector = ReductSelector().fit(X, y)
    assert selector.core_ == tuple(columns)
    assert selector.transform(X).shape == (7, 6)
    assert selector.set_output(transform=type(X).__module__.split(".")[0]).transform(X).equals(X[list(columns)])


def test_unselected_columns_do_not_change_the_type_of_the_output():
    X = pd.DataFrame({"day": pd.Timestamp(0), "mixed": ["a", 1, "a", 1], "n": pd.array([1, 1, None, None])})
    selected = ReductSelector().fit_transform(X, [0, 0, 1, 1])
    assert selected.dtype == float
    np.testing.assert_array_equal(selected.ravel(), [1, 1, np.nan, np.nan])


def test_what_is_binned():
    rows = np.arange(60)
    X = pd.DataFrame(
        {"twenty": rows // 3, "more": rows * 21 // 60, "codes": rows // 15 * 1.0, "fractions": rows // 15 / 2}
    ).assign(category=pd.Categorical(rows // 2))
    assert list(ReductSelector().fit(X, HALVES).cuts_) == ["twenty", "more", "codes", "fractions"]
    assert list(ReductSelector(max_categories=20).fit(X, HALVES).cuts_) == ["more", "fractions"]
    assert ReductSelector(max_categories=21).fit(X, HALVES).cuts_ == {"fractions": [0.75]}
    assert ReductSelector(discretize=None).fit(X, HALVES).cuts_ == {}


def test_transform_learns_nothing():
    X = np.arange(0.0, 120, 2)[:, None]
    selector = ReductSelector().fit(X, HALVES)
    assert selector.transform(X + 1000).tolist() == (X + 1000).tolist()
    assert selector.cuts_ == {"x0": [59]}


@pytest.mark.parametrize("name", ["wine", "sonar"])
def test_the_default_is_no_identifier(name, request):
    frame = WINE[0].assign(y=WINE[1]) if name == "wine" else pd.read_csv(request.getfixturevalue("data") / SONAR)
    X, y = frame.iloc[:, :-1].assign(noise=np.random.default_rng(0).permutation(len(frame))), frame.iloc[:, -1]
    selector = ReductSelector().fit(X, y)
    assert len(selector.reduct_) >= 4
    assert "noise" not in selector.reduct_
    with pytest.warns(UserWarning, match="different in nearly every row"):
        assert len(reduct(X, y, discretize=None)) == 1


@pytest.mark.parametrize("identifier", [list("pqrs"), pd.date_range("2024-01-01", periods=4), [1, 2, 3, 4]])
def test_a_selected_identifier_is_pointed_out(identifier):
    with pytest.warns(UserWarning, match=r"nearly every row: \{i\}"):
        reduct(pd.DataFrame({"i": identifier, "a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}), list("nyyn"))


@pytest.mark.parametrize(
    ("X", "y", "why"),
    [
        ([[0, 0], [1, 1]], ["y", "y"], "no two rows"),
        ([[0, 0]], ["y"], "no two rows"),
        (np.arange(60)[:, None] / 7, np.arange(60) % 2, 'mdl finds no cut.*discretize="quantile:4"'),
    ],
)
def test_an_empty_reduct(X, y, why):
    for each in X, pd.DataFrame(X):
        with pytest.warns(UserWarning, match=why):
            selector = ReductSelector().fit(each, y)
        with pytest.warns(UserWarning, match="No features were selected"):
            assert selector.transform(each).shape == (len(y), 0)
        assert selector.optimal_


def test_classes_may_be_floats_but_not_continuous():
    X, y = WINE
    assert reduct(X, y / 2) == reduct(X, y.to_frame()) == reduct(X, y.astype("category")) == reduct(X, y)
    assert reduct(T[0], [0.5, 1.5, 1.5]) == ("b",)
    whole = load_diabetes(return_X_y=True)
    for features, target in (X, X.alcohol), (X, X.alcohol.astype(object)), (X[:9], X.alcohol[:9]), whole:
        with pytest.raises(ValueError, match="y looks continuous"):
            reduct(features, target)


def test_the_default_criterion_does_not_ignore_most_rows():
    rows = 495 * ["pos,r,sick", "neg,r,well"] + 5 * ["pos,r,well"] + 4 * ["neg,r,sick"] + ["neg,l,well"]
    X, y = table(" / ".join(["test,hand,d", *rows]))
    selector = ReductSelector().fit(X, y)
    assert "test" in selector.reduct_
    assert (selector.criterion_, ReductSelector().fit(*T).criterion_) == ("pairwise", "positive")
    assert reduct(X, y, criterion="positive") == ("hand",)
    with pytest.warns(UserWarning, match="quickreduct ignores most rows"):
        reduct(X, y, method="quickreduct")
    assert "test" in reduct(X, y, method="greedy")


def test_row_labels_are_not_selected():
    X, y = table("PatientID,a,b,d / p,0,0,n / q,0,1,y / r,1,0,y / s,1,1,n")
    selector = ReductSelector(costs=[1, 2, 3]).fit(X, y)
    assert (selector.reduct_, selector.row_labels_, selector.cost_) == (("a", "b"), ("PatientID",), 5)
    assert selector.transform(X).tolist() == X[["a", "b"]].to_numpy().tolist()
    for parameters in {"use": "PatientID"}, {"use": [0]}, {"include": [0]}:
        with pytest.warns(UserWarning, match="nearly every row"):
            assert reduct(X, y, **parameters) == ("PatientID",)


def test_include_and_own_cuts():
    assert reduct(*T, include=["a"]) == reduct(*T, include=2, max_size=2) == ("a", "c")
    cuts = ReductSelector(cuts={"alcohol": [13], 1: 2.5}).fit(*WINE).cuts_
    assert cuts == ReductSelector().fit(*WINE).cuts_ | {"alcohol": [13], "malic_acid": [2.5]}


@pytest.mark.parametrize("convert", [pd.DataFrame, *INPUTS.values()], ids=["pandas", *INPUTS])
def test_the_output_can_be_bins(convert):
    X, y = WINE
    selector = ReductSelector(bins=True).fit(convert(X), y)
    new = (X + 0.0011).mask(np.eye(*X.shape, dtype=bool))
    expected = [
        np.where(new.iloc[:, at].isna(), np.nan, np.searchsorted(cuts, new.iloc[:, at]))
        for at, cuts in enumerate(selector.cuts_.values())
        if selector.support_[at]
    ]
    np.testing.assert_array_equal(selector.transform(convert(new)).astype(float).T, expected)


def test_bins_beside_text_in_a_pipeline(data):
    frame = pd.read_csv(data / "tables/hepatitis.csv")
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    encoder = OneHotEncoder(handle_unknown="ignore")
    pipeline = make_pipeline(ReductSelector(bins=True), encoder, DecisionTreeClassifier(random_state=0))
    GridSearchCV(pipeline, {}, error_score="raise").fit(X, y)
    assert max(map(len, pipeline.fit(X, y)[1].categories_)) <= 4


@pytest.mark.parametrize(
    "parameters",
    [
        {"tolerance": 0.2},
        {"radius": 0.15},
        {"dominance": True, "lower": ["alcohol", "flavanoids"]},
        {"epsilon": 0.1, "discretize": "mdl"},
        {"criterion": "majority", "epsilon": 0.05, "discretize": "mdl"},
        {"criterion": "gini", "discretize": "quantile:3"},
    ],
)
def test_the_question_is_that_of_load(parameters):
    X, y = WINE[0].iloc[::2, :8], WINE[1][::2]
    selector, problem = ReductSelector(**parameters).fit(X, y), satreduct.load(X, y, **parameters)
    assert problem.verify(selector.reduct_)
    assert (selector.cost_, selector.core_) == (problem.minimum().size, problem.core)
    assert bool(selector.cuts_) == ("discretize" in parameters)


def test_only_columns_without_a_tolerance_are_binned():
    selector = ReductSelector(tolerance={"alcohol": 0.5, 1: 0.3}).fit(*WINE)
    assert list(selector.cuts_) == list(WINE[0].columns[2:])
    with pytest.raises(ValueError, match="both binned and given a tolerance"):
        ReductSelector(tolerance={"alcohol": 0.5}, cuts={"alcohol": 13}).fit(*WINE)


def test_a_heuristic_that_stops_short_selects_nothing():
    assert ReductSelector("neighbourhood", radius=0.15).fit(*WINE).verdict_ in ("reduct", "redundant")
    with pytest.raises(InputError, match="stops before"):
        reduct([[0, 0], [0, 1], [1, 0], [1, 1]], list("nyyn"), method="neighbourhood", radius=0.15)


def test_orders_name_columns_and_y():
    X, y = table("size,decision,d / s,1,bad / m,2,good / l,3,good")
    order = {0: ["s", "m", "l"], "y": ["bad", "good"]}
    assert reduct(X, y, dominance=True, order=order, lower="decision") == ("size",)
    assert reduct(X, y, dominance=True, order=order, lower=["decision", "y"]) == ("decision",)


def test_spellings():
    X, y = table("sky,b,d / Sunny,0,n / sunny,1,y")
    assert reduct(X, y, spellings="merge", costs=[1, 2]) == ("b",)
    assert reduct(X, y, spellings="distinct", costs=[1, 2]) == ("sky",)


@pytest.mark.parametrize(
    ("X", "parameters", "message"),
    [
        ([["Sunny"], ["sunny"], ["x"]], {}, '"Sunny" .* "sunny" .* spellings="merge" or spellings="distinct"'),
        ([["1,000"], ["1000"], ["2"]], {}, 'decimal="." or decimal=","'),
        ([["05/01/2024"], ["2024-01-05"], ["x"]], {}, 'dates="dmy" or dates="mdy"'),
        (T[0], {"criterion": "distribution", "missing": "any"}, 'under missing="any"'),
        (T[0], {"discretize": "bins"}, "^discretize takes mdl"),
        ([[0.1], [0.2], [0.3]], {"criterion": "keys"}, 'discretize="mdl" needs a decision'),
        ([[np.nan]] * 3, {"missing": "drop"}, "No row is left"),
        (T[0].a, {}, "2-dimensional"),
        (T[0][[]], {}, "no columns"),
        (T[0], {"costs": {"z": 1}}, "costs names 'z'"),
        (T[0], {"costs": {3: 1}}, "costs names 3"),
        (T[0], {"costs": [1, 2]}, "each of the 3 columns"),
        (T[0], {"costs": [1, -1, 1]}, "cost"),
        (T[0], {"include": ["a", "b"]}, "No reduct meets include"),
        (T[0], {"max_size": 0}, "No reduct meets max_size"),
        (T[0], {"include": "a", "method": "quickreduct"}, "takes no include"),
        (T[0], {"use": ["z"]}, "use names 'z'"),
        (T[0], {"cuts": 3}, "cuts takes a path or a mapping"),
        (T[0], {"costs": [1, 1, 1], "method": "quickreduct"}, "takes no costs"),
        (T[0], {"method": "best"}, "'method' parameter"),
    ],
)
def test_errors_name_parameters_and_no_flags(X, parameters, message):
    with pytest.raises(ValueError, match=message) as caught:
        reduct(X, T[1], **parameters)
    assert "--" not in str(caught.value)


def test_a_failed_fit_leaves_no_stale_selection():
    selector = ReductSelector().fit(*T)
    with pytest.raises(InputError):
        selector.fit(WINE[0], WINE[0].alcohol)
    with pytest.raises(NotFittedError):
        selector.get_support()


@pytest.mark.parametrize("method", ["minimum", "quickreduct"])
def test_the_time_passes_before_any_reduct(method):
    with pytest.raises(TimeLimitError, match="time_limit"):
        reduct(*WINE, method=method, time_limit=1e-9)


@pytest.mark.parametrize("stop", [TimeLimitError, KeyboardInterrupt])
def test_the_search_stops_before_the_proof(stop, monkeypatch):
    def minimise(_, bounds):
        bounds.offer(0b101)
        bounds.raise_to(1)
        raise stop

    monkeypatch.setattr(ClauseSource, "minimise", minimise)
    if stop is KeyboardInterrupt:
        with pytest.raises(KeyboardInterrupt):
            reduct(*T)
        return
    with pytest.warns(ConvergenceWarning, match="size 2; lower bound 1"):
        selector = ReductSelector().fit(*T)
    assert (selector.reduct_, selector.optimal_, selector.lower_bound_) == (("a", "c"), False, 1)


def test_a_grid_search_over_strings():
    frame = pd.read_csv(ROOT / "examples/monk-1.csv", dtype=str).sample(frac=1, random_state=0)
    pipeline = make_pipeline(ReductSelector(), OneHotEncoder(), DecisionTreeClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"reductselector__method": ["minimum", "matrix-core"]}, cv=3, error_score="raise")
    search.fit(frame.iloc[:, :-1], frame.iloc[:, -1])
    assert search.best_score_ == 1
    assert search.best_estimator_[0].get_support(indices=True).tolist() == [0, 1, 4]


def test_a_missing_extra_gives_the_install_command():
    code = "import sys; sys.modules['sklearn'] = None; import satreduct.sklearn"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[sklearn]"' in result.stderr.splitlines()[-1]


def test_the_example(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--repeats", "1", str(ROOT / "examples/monk-1.csv")])
    runpy.run_path(str(ROOT / "examples/select_features.py"), run_name="__main__")
    assert re.search(r"monk-1 \| 6 \| 3\.0 \| tree \| [\d.]+ \| 100\.0 ", capsys.readouterr().out)


def test_the_estimators_pair_rows_by_position():
    X, y = pd.DataFrame({"a": list("xxyy"), "b": list("xyxy")}), pd.Series(list("nnpp"), index=[0, 2, 1, 3])
    assert ReductSelector().fit(X, y).reduct_ == ("a",)
    assert RuleClassifier().fit(X, y).predict(X).tolist() == list("nnpp")
