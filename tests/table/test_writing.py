import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satreduct.errors import InputError
from satreduct.table.cells import csv_line, unguarded
from satreduct.table.load import ReadOptions, from_arrays, load


@given(st.lists(st.text("=+-@\t\r\n'\", a"), min_size=1))
def test_csv_line_is_safe_and_reads_back(cells):
    [parsed] = csv.reader(io.StringIO(csv_line(cells), newline=""))
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in parsed)
    assert list(map(unguarded, parsed)) == cells


@pytest.mark.parametrize(
    "name", ["a,b", 'say "x"', "{x}", "<b>", "=1+1", "-x", "'=x", "'x'", "two\nlines", "a;b", "#", "é"]
)
def test_awkward_text_reads_back(read, pattern, name):
    loaded = from_arrays([[name + "1", -1.5], [name + "2", None], [name + "2", 3]], list("nyy"), [name, "x"])
    again = read(b"".join(loaded.reduced_csv([name, "x"])))
    assert (pattern(again), again.preview()) == (pattern(loaded), loaded.preview())


def test_reduced_csv(read):
    loaded = read("d;a;b;c / n;-1,50;=x;0 / y;NA;Z;0 / y;1.000;z;0", decision=["d"], spellings="merge")
    assert b"".join(loaded.reduced_csv(["b", "a"])) == b'a,b,d\n-1.50,"\'=x",n\n?,Z,y\n1000,Z,y\n'
    assert b"".join(loaded.reduced_csv([])) == b"d\nn\ny\ny\n"
    with pytest.raises(InputError, match='no attribute "e"'):
        loaded.reduced_csv(["e"])


def test_a_reduced_frame_keeps_the_index_labels_and_types():
    X = pd.DataFrame({7: [1.5, None, 9], " b": [True, False, True], "c": pd.Categorical(list("ppq"))}, list("xxz"))
    loaded = load(X, ReadOptions(cuts={7: 5}), y=[True, False, True])
    pd.testing.assert_frame_equal(loaded.reduced_frame(), X.assign(decision=[True, False, True]))
    bins = loaded.reduced_frame(["7"], bins=True)[7]
    assert (bins.cat.codes.tolist(), list(bins.cat.categories)) == ([0, -1, 1], ["7 <= 5", "7 > 5"])
    pd.testing.assert_frame_equal(X[loaded.mask([2, 3])], X.iloc[1:])


def test_a_reduced_frame_from_a_file(read):
    loaded = read("id,a,b,c,e,d / p,1,0.5,9007199254740993,u,n / q,2,?,?,?,y")
    frame = loaded.reduced_frame()
    assert frame.index.tolist() == ["p", "q"]
    assert frame.astype(object).loc["p"].tolist() == [1, 0.5, 9007199254740993, "u", "n"]
    assert frame.loc["q"].isna().tolist() == [False, True, True, True, False]
    assert loaded.mask([2]).tolist() == [False, True]
