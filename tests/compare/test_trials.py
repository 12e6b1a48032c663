"""What a heuristic is given, and what is made of its answer. These run in this process."""

from types import SimpleNamespace

import numpy as np
import pytest

import satreduct
from satreduct import InputError
from satreduct.compare import accuracy, entries, isolation, trials
from satreduct.compare.methods import roster

MIXED = "size,colour,price,class / 1.5,red,7,b / ?,blue,9,a / -2,?,8,b / 4,red,9,?"


@pytest.fixture(autouse=True)
def _unwatched(monkeypatch):
    monkeypatch.setattr(isolation, "_watcher", SimpleNamespace(send=lambda _: None), raising=False)


def given(problem):
    seen = {}
    trials.answer(problem, lambda X, y, numeric, seed: seen.update(X=X, y=y, numeric=numeric, seed=seed) or [], 7)
    return SimpleNamespace(**seen)


def test_the_arrays_hold_the_rows_that_count(table_file):
    seen = given(satreduct.load(table_file(MIXED)))
    np.testing.assert_array_equal(seen.X[:, [0, 2]], [[1.5, 7], [np.nan, 9], [-2, 8]])
    assert {*seen.X[:2, 1]} == {0, 1}
    assert np.isnan(seen.X[2, 1])
    assert (seen.numeric.tolist(), seen.seed) == ([True, False, True], 7)
    assert seen.y[0] == seen.y[2] == 1 - seen.y[1]


def test_under_dominance_more_is_better(table_file):
    path = table_file("price,size,class / 7,s,bad / 3,l,good / 5,m,bad")
    seen = given(satreduct.load(path, dominance=True, lower="price", order=["size=s,m,l", "class=good,bad"]))
    assert (seen.X.tolist(), seen.y.tolist()) == ([[-7, 0], [-3, 2], [-5, 1]], [1, 0, 1])


@pytest.mark.parametrize(
    "returned", [["price", "size"], {0, 2}, np.array([2, 0]), np.array([True, False, True]), iter(["size", "price"])]
)
def test_names_columns_and_masks_are_one_answer(table_file, returned):
    assert trials.answer(satreduct.load(table_file(MIXED)), lambda p: returned, 0)["attributes"] == "{size, price}"


@pytest.mark.parametrize("returned", [None, 2, [3], [-1], [1, 0, 1], [True], ["class"], [0.0], {"size": 0}, np.eye(3)])
def test_anything_else_is_a_wrong_answer(table_file, returned):
    with pytest.raises(isolation.WrongAnswer):
        trials.answer(satreduct.load(table_file(MIXED)), lambda problem: returned, 0)


def test_a_fold_is_binned_and_reduced_without_its_held_out_rows():
    values = np.arange(40.0) ** 2 + 0.5
    problem = satreduct.load(np.c_[values, np.arange(40) % 2], values > 300, discretize="quantile:3")
    seen = []

    def spy(problem, X):
        frame = problem.to_frame()
        alone = satreduct.load(frame, discretize="quantile:3")
        assert problem._loaded.cuts == alone._loaded.cuts
        np.testing.assert_array_equal(X, given(alone).X)
        assert len(problem.positive_mask()) == len(X)
        seen.append(set(frame.iloc[:, 0]))
        return [0]

    trials.answer(problem, spy, 0, accuracy.Testing(4))
    whole, *folds = seen
    assert sorted(value for fold in folds for value in whole - fold) == values.tolist()


def test_selection_from_noise_earns_no_accuracy():
    random = np.random.default_rng(0)
    problem = satreduct.load(random.integers(0, 2, (60, 1500)), np.arange(60) % 2)

    def agreeing(X, y):
        return np.argsort(-(y == X.T).mean(axis=1))[:30]

    peeked = agreeing(given(problem).X, given(problem).y)
    assert trials.answer(problem, lambda X: peeked, 0, accuracy.Testing(5))["accuracy"] > 0.8
    assert trials.answer(problem, agreeing, 0, accuracy.Testing(5))["accuracy"] < 0.65


@pytest.mark.parametrize("classifier", ["knn", "tree", "svm"])
def test_a_classifier_takes_numbers_text_and_gaps(table_file, classifier):
    rows = [f"{row % 2 * 100 + row / 7:.2f},{'pq'[row % 2]},{row // 2 % 2},{'ab'[row % 2]}" for row in range(40)]
    problem = satreduct.load(table_file(" / ".join(["n,text,noise,class", *rows, "?,?,?,a"])))

    def score(*columns):
        return trials.answer(problem, lambda X: columns, 0, accuracy.Testing(2, classifier))["accuracy"]

    assert min(score(0), score(1), score(0, 1)) >= 40 / 41
    assert max(score(2), score()) < 0.65


def test_a_list_gives_each_table_its_options(table_file, tmp_path):
    table_file(MIXED)
    listing = """
        epsilon = 0.1
        missing = "any"
        [[table]]
        file = "table.csv"
        [[table]]
        file = "table.csv"
        name = "loose"
        epsilon = 0.3
        tolerance = {size = 0.5}
        ignore = ["colour"]
    """
    (tmp_path / "tables.toml").write_text(listing, encoding="utf-8-sig")
    plain, loose = (problems := entries.problems(tmp_path / "tables.toml", {"epsilon": 0.2}, None)).values()
    assert list(problems) == ["table", "loose"]
    assert plain._subject.terms == {"criterion": "positive", "missing": "any", "epsilon": 0.2}
    assert (loose._subject.terms["epsilon"], loose.attributes) == (0.3, ("size", "price"))


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ('[[table]]\nfile = "table.csv"\nepsilom = 0.1', 'did you mean "epsilon"'),
        ('[zoo]\nfile = "table.csv"', r"under \[\[table\]\]"),
        ("[[table]]\nfile = table.csv", "Cannot read .* line 2"),
        ('[[table]]\nfile = "absent.csv"', 'Table "absent"'),
    ],
)
def test_a_bad_list_says_what_is_wrong(table_file, tmp_path, listing, message):
    table_file(MIXED)
    (tmp_path / "tables.toml").write_text(listing)
    with pytest.raises(InputError, match=message):
        entries.problems(tmp_path / "tables.toml", {}, None)


def test_folders_and_patterns_name_their_tables(table_file, tmp_path):
    for name in "a.csv", "a.txt", "b.csv", "README.md":
        table_file(MIXED, name)
    assert list(entries.problems(tmp_path, {}, None)) == ["a.csv", "a.txt", "b"]
    assert list(entries.problems(tmp_path / "*.csv", {}, None)) == ["a", "b"]
    with pytest.raises(InputError, match="taken for tables"):
        entries.problems(tmp_path, {}, tmp_path)


def test_a_table_is_known_by_all_that_a_method_sees(table_file):
    def identity(rows=MIXED, **options):
        return entries.identity(satreduct.load(table_file(rows), **options))

    others = [identity(MIXED.replace("1.5", "1.6")), identity(epsilon=0.1), identity(radius=0.1), identity(radius=0.2)]
    others += identity(missing="drop"), identity(discretize="uniform:2"), identity(ignore="price")
    assert identity() == identity() not in others
    assert len(set(others)) == len(others)


def test_a_plugin_keeps_its_name_and_is_never_ignored():
    def neighbourhood(X): ...

    assert list(roster([neighbourhood], ["builtin-neighbourhood"])) == ["neighbourhood", "builtin-neighbourhood"]
    assert list(roster([neighbourhood], ["exact,neighbourhood"])) == ["exact", "neighbourhood"]


def test_a_heuristic_may_name_types_that_it_never_imports(table_file):
    def typed(problem: Unimported) -> Unimported:  # noqa: F821
        return ["size", "price"]

    assert trials.answer(satreduct.load(table_file(MIXED)), typed, 0)["attributes"] == "{size, price}"
