"""Binning as a step of its own, and new rows in a table's codes."""

import random

import numpy as np
import pandas as pd
import pytest

import satreduct
from satreduct.errors import InputError
from satreduct.table.binning import binned
from satreduct.table.load import ReadOptions, encoded, from_arrays, load

TABLE = "age,dose,d / 10,0.5,n / 20,1.5,n / 30,2.5,y / 40,3.5,y / ?,9.5,y"


def texts(table):
    """The rows, with ! for a value that the domain lacks."""
    columns = zip((*table.domains, table.decision_domain), (*table.codes, table.decisions), strict=True)
    cells = (["!" if code == domain.unseen else domain.text(code) for code in codes] for domain, codes in columns)
    return ["|".join(row) for row in zip(*cells, strict=True)]


def test_mdl_keeps_codes_that_matter_only_together():
    assert satreduct.load("examples/monk-1.csv", discretize="mdl").minimum().size == 3
    cells = [[a, b] for a in range(4) for b in range(4)] * 3
    loaded = from_arrays(cells, [a == b for a, b in cells], options=ReadOptions(discretize="mdl"))
    assert not loaded.cuts


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_table_gets_the_cuts_of_its_single_columns(seed):
    chance, options = np.random.default_rng(seed), ReadOptions(discretize="mdl")
    y = np.where(chance.random(30) < 0.1, np.nan, chance.integers(2 + seed % 2, size=30))
    X = np.nan_to_num(y)[:, None] * chance.integers(3, size=100) + chance.integers(4, size=(30, 100))
    X = np.where(chance.random(X.shape) < 0.1, np.nan, X) / chance.choice([1, 1, 1, 2], 100)
    alone = [from_arrays(column[:, None], y, options=options).cuts.get("a1") for column in X.T]
    wide = from_arrays(X, y, options=options)
    assert [wide.cuts.get(name) for name in wide.data.names] == alone
    assert None in alone
    assert any(alone)


def test_public_tables(data):
    monks, hepatitis = (
        satreduct.load(data / f"tables/{name}.csv", discretize="mdl") for name in ("monks-1", "hepatitis")
    )
    assert list(monks.reducts()) == [("a1", "a2", "a5")]
    assert not {"AGE", "ALK_PHOSPHATE", "SGOT"}.intersection(name for each in hepatitis.reducts() for name in each)


def test_one_bin_tells_no_rows_apart_but_its_gaps_are_still_dropped(read):
    loaded = read(TABLE, cuts={"age": []})
    assert loaded.data.codes[0].tolist() == [1] * 5
    assert loaded.data.take([4, 0, 3]).under("drop").row_numbers.tolist() == [1, 4]
    assert "In one bin, which tells no rows apart: age." in loaded.notes


def test_own_cuts_mix_with_found_ones(read, tmp_path):
    (tmp_path / "own.json").write_text('{"age": [35, 15.0]}')
    for cuts in {"age": (35, "15")}, {1: np.array([15, 35])}, tmp_path / "own.json":
        loaded = read(TABLE, cuts=cuts, discretize="uniform:2")
        assert loaded.facts["cuts"] == {"age": [15, 35], "dose": [5]}
        assert "Bins: age <= 15, 15 < age <= 35, age > 35; dose <= 5, dose > 5." in loaded.notes
    assert read(TABLE, cuts={"age": None}, discretize="uniform:2").facts["cuts"] == {"dose": [5]}


def test_mdl_sees_the_decision_in_its_own_bins():
    x = np.arange(40) / 3
    loaded = from_arrays(x[:, None], x, options=ReadOptions(discretize="mdl", cuts={"decision": 4.1}))
    assert loaded.facts["cuts"]["a1"] == pytest.approx([25 / 6])


@pytest.mark.parametrize("method", ["mdl", "quantile:3", "uniform:3"])
@pytest.mark.parametrize("seed", range(5))
def test_a_fold_is_binned_as_if_it_were_read_alone(method, seed):
    chance, options = np.random.default_rng(seed), ReadOptions(discretize=method)
    X = np.where(chance.random((90, 3)) < 0.1, np.nan, chance.normal(size=(90, 3)).round(1))
    y, train = X[:, 0] > 0, chance.integers(60, size=60)
    whole, alone = from_arrays(X, y, options=options), from_arrays(X[train], y[train], options=options)
    cuts = whole.binning.cuts(whole.unbinned.take(train))
    assert cuts == alone.cuts
    held_out = binned(whole.unbinned.take(range(60, 90)), cuts)
    assert held_out.codes.tolist() == encoded(alone.data, X[60:]).codes.tolist()


def test_text_among_numbers_stops_binning(read):
    content = "x,d / " + " / ".join(f"{at / 4},n" for at in range(9)) + " / n.d.,y"
    with pytest.raises(InputError, match=r'"n.d." \(line 11\).*na="n.d."'):
        read(content, discretize="uniform:2")
    assert read(content, discretize="uniform:2", na="n.d.").facts["cuts"] == {"x": [1]}
    assert not read(content, discretize="uniform:2", na="?").cuts


def test_new_rows_are_read_as_the_table_was(read, tmp_path):
    table = read("w,n,b,t,d / 1,1.5,1,2024-01-05,n / many,20,5,soon,y / NA,3,9,soon,y", cuts={"b": 4}).data
    (tmp_path / "new.csv").write_text("id,d,t,b,n,w\np,y,5 Jan 2024,4,2e1,1.0\nq,z,x,4.01,7,NA\nr,?,?,NA,few,2\n")
    new = encoded(table, tmp_path / "new.csv")
    assert texts(new) == ["1|20|b <= 4|2024-01-05|y", "NA|!|b > 4|!|!", "!|!|?|?|?"]
    assert new.named_rows(1) == "row q (line 3)"
    frame = pd.DataFrame({"n": [1.5, 99], "w": [1, 2], "b": [-5, 500], "t": "soon"})
    assert texts(encoded(table, frame)) == ["1|1.5|b <= 4|soon|?", "!|!|b > 4|soon|?"]
    with pytest.raises(InputError, match="lack the columns w, t"):
        encoded(table, frame[["n", "b"]])
    with pytest.raises(InputError, match="have 2 columns"):
        encoded(table, [[1, 2]])


def test_a_new_spelling_is_a_doubt(read):
    table = read("sky,d / sunny,n / rain,y").data
    with pytest.raises(InputError, match=r'"Sunny" \(row 1\), and the table has "sunny"'):
        encoded(table, [["Sunny"]])
    for spellings, cell in ("merge", "sunny|?"), ("distinct", "!|?"):
        assert texts(encoded(table, [["Sunny"]], ReadOptions(spellings=spellings))) == [cell]


def test_new_numbers_match_exactly():
    big = 2**53
    table = from_arrays(np.array([[big], [big + 1], [5]]), list("nyy")).data
    assert encoded(table, np.array([[big + 1], [big + 2], [big], [4]])).codes.tolist() == [[3, 4, 2, 4]]
    table = from_arrays(np.array([[0.1], [0.3]]), list("ny")).data
    assert encoded(table, [["0.10"], ["0.10000000000000000001"]]).codes.tolist() == [[1, 3]]
    assert encoded(table, np.array([[0.3]], np.float32)).codes.tolist() == [[2]]


@pytest.mark.parametrize("seed", range(10))
def test_a_table_encodes_its_own_rows(seed):
    chance = random.Random(seed)
    pools = [["a", "b", None], [1, 2.5, -3, None], ["1", "x", "NA"], range(300), [None], [0, 1], ["p", "q", None]]
    frame = pd.DataFrame({f"c{at}": chance.choices(pool, k=400) for at, pool in enumerate(pools)})
    options = ReadOptions(decision=["c5", "c6"], discretize=chance.choice([None, "mdl", "quantile:4"]))
    table = load(frame, options).data
    again = encoded(table, frame[frame.columns[::-1]], options)
    assert (again.codes.tolist(), again.decisions.tolist()) == (table.codes.tolist(), table.decisions.tolist())
