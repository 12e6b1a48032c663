import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from satreduct.errors import InputError
from satreduct.table.load import ReadOptions, from_arrays, load

BIG = 2**53
DAY = datetime.date(2024, 1, 5)
COLUMNS = {
    "text": (["NA", "x ", "x", None], "abb?"),
    "big": ([BIG, BIG + 1, None, BIG], "ab?a"),
    "real": ([0.0, -0.0, float("nan"), None], "aa??"),
    "grouped": ([1.001, 1001.0, 1.001, 2.0], "abac"),
    "flag": ([True, False, None, True], "ab?a"),
    "day": ([DAY, None, DAY, DAY.replace(day=6)], "a?ab"),
    "exact": ([Decimal("1.0"), Decimal("1.00"), Decimal("2"), None], "aab?"),
    "nothing": ([None] * 4, "????"),
    "d": (["n", "y", "?", "y"], "ab?b"),
}
CELLS = {name: cells for name, (cells, _) in COLUMNS.items()}
EXPECTED = {name: expected for name, (_, expected) in COLUMNS.items()}
FRAMES = {
    "pandas objects": lambda: pd.DataFrame(CELLS, dtype=object),
    "pandas nullable": lambda: pd.DataFrame({name: pd.array(cells) for name, cells in CELLS.items()}),
    "pandas on arrow": lambda: pa.table(CELLS).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.DataFrame(CELLS),
    "arrow": lambda: pa.table(CELLS),
    "arrow in slices": lambda: pa.concat_tables([pa.table(CELLS)[:1], pa.table(CELLS)[1:]]),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_frames(pattern, make):
    assert pattern(load(make())) == EXPECTED


def test_parquet(pattern, tmp_path):
    parquet.write_table(pa.table(CELLS), tmp_path / "t", row_group_size=2)
    assert pattern(load(tmp_path / "t")) == EXPECTED
    pd.DataFrame({"a": ["1", "1.0"], "d": [0, 1]}, index=["p", "q"]).to_parquet(tmp_path / "t")
    assert pattern(load(tmp_path / "t")) == {"a": "aa", "d": "ab"}
    (tmp_path / "t").write_bytes((tmp_path / "t").read_bytes()[:-9])
    with pytest.raises(InputError, match="Parquet"):
        load(tmp_path / "t")


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, pl.from_pandas])
def test_categories_and_narrow_types(pattern, convert):
    frame = pd.DataFrame(
        {
            "label": pd.Categorical(["01", "1", None, "A", "a"], ["unused", "1", "01", "a", "A"]),
            "single": np.array([0.1, 0.2, 0.1, np.nan, 0.2], np.float32),
            "instant": pd.to_datetime([1, 2, 1, None, 2]),
        }
    )
    loaded = load(convert(frame))
    assert pattern(loaded) == {"label": "ab?cd", "single": "aba?b", "instant": "aba?b"}
    assert loaded.preview()[1][1] == "0.1"


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"a": ["Sunny", "sunny"], "d": [0, 1]}), r'"sunny" \(row 2\)'),
        (pd.DataFrame([[0, 0, 0]], columns=["a", "a", "d"]), "Columns 1 and 2"),
        (pd.DataFrame({"a": [[1], [2]], "d": [0, 1]}), "holds a list"),
        (pa.table({"a": [[1], [2]], "d": [0, 1]}), 'Column "a" has the type'),
        (pd.DataFrame({"a": [], "d": []}), "no rows"),
        (pl.DataFrame({"a": [], "d": []}), "no rows"),
        (pd.Series([1, 2]), "not a table|A Series cannot"),
        ([[0, 1]], "y is needed"),
    ],
)
def test_refused_frames(frame, message):
    with pytest.raises(InputError, match=message):
        load(frame)


@pytest.mark.parametrize(
    "X",
    [
        [[BIG, 0.5], [BIG + 1, None], [BIG, 0.5]],
        np.array([[0, 0.5], [1, np.nan], [0, 0.5]]),
        np.array([["x", "1"], ["z", "?"], ["x", "1.0"]]),
        np.ma.masked_equal([[0, 1], [1, 9], [0, 1]], 9),
        pd.DataFrame({"a1": [0, 1, 0], "a2": [1, None, 1]}),
    ],
)
def test_arrays(pattern, X):
    assert pattern(from_arrays(X, ["n", "y", None])) == {"a1": "aba", "a2": "a?a", "decision": "ab?"}


def test_array_names_and_decisions(pattern):
    assert pattern(from_arrays([[0], [1]], [0, 0], ["decision"])) == {"decision": "ab", "_decision": "aa"}
    assert pattern(from_arrays([[0], [1]], [[0, 0], [0, 1]])) == {"a1": "ab", "decision1+decision2": "ab"}
    for y in (None, [0, 1]):
        assert pattern(from_arrays([[0], [1]], y, None, ReadOptions(keys=True))) == {"a1": "ab"}


@pytest.mark.parametrize(
    ("X", "y", "names", "message"),
    [
        ([[0, 1], [0]], [0, 1], None, "same number of cells"),
        ([[0], [1]], [0], None, "each of the 2 rows"),
        ([[0], [1]], None, None, "y is needed"),
        ([[0], [1]], [0, 1], ["a", "b"], "2 names for 1"),
        (np.zeros((0, 2)), [], None, "no rows"),
    ],
)
def test_refused_arrays(X, y, names, message):
    with pytest.raises(InputError, match=message):
        from_arrays(X, y, names)


@pytest.mark.parametrize("convert", [np.asarray, pd.DataFrame, pl.DataFrame, lambda X: X.astype(object)])
@pytest.mark.parametrize("options", [{}, {"discretize": "mdl"}, {"discretize": "uniform:3"}, {"na": "0.5"}])
@pytest.mark.parametrize("shape", [(300, 3), (20, 30)])
def test_typed_numbers_read_as_their_spellings_do(pattern, convert, options, shape):
    random = np.random.default_rng(0)
    X = random.choice([np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-7, 1e22, *np.arange(10) / 4], shape)
    y, names = X[:, 0] > 1, [f"x{at}" for at in range(shape[1])]
    typed, spelled = (from_arrays(each, y, names, ReadOptions(**options)) for each in (convert(X), X.astype(str)))
    assert (pattern(typed), typed.cuts) == (pattern(spelled), spelled.cuts)
    written = (b"".join(each.reduced_csv(names, bins=True)).replace(b"-0.0", b"0.0") for each in (typed, spelled))
    assert len(set(written)) == 1


def test_objects_that_python_holds_equal(pattern):
    X = np.array([[1, {"a": 1, "b": 2}], [True, {"b": 2, "a": 1}], [1, {"a": 2}]], object)
    assert pattern(from_arrays(X, [0, 0, 0])) == {"a1": "aba", "a2": "aab", "decision": "aaa"}


def test_row_labels_in_another_order_are_refused():
    X, y = pd.DataFrame({"a": [0, 1, 1]}), pd.Series([0, 1, 1])
    with pytest.raises(InputError, match="same row labels in different orders"):
        from_arrays(X, y[::-1])
    assert from_arrays(X, y.set_axis([7, 8, 9])).data.decisions.tolist() == [1, 2, 2]
