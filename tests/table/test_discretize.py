import json
import random
from collections import Counter
from math import log2

import pytest

from satreduct.errors import InputError
from satreduct.table.load import ReadOptions, from_arrays

TABLE = "x,k,w,d / 1,0,p,n / 2,1,q,n / 3,0,r,n / 4,1,s,y / 5,0,t,y / 11,1,u,y / ?,0,v,y"


def naive_mdl(rows):
    """Fayyad and Irani's rule as printed, on sorted (number, class) rows."""

    def entropy(part):
        return -sum(n / len(part) * log2(n / len(part)) for n in Counter(label for _, label in part).values())

    def classes(part):
        return len({label for _, label in part})

    def after(at):
        return (at * entropy(rows[:at]) + (len(rows) - at) * entropy(rows[at:])) / len(rows)

    candidates = [at for at in range(1, len(rows)) if rows[at - 1][0] < rows[at][0]]
    if not candidates:
        return []
    at = min(candidates, key=lambda at: round(after(at), 9))
    left, right = rows[:at], rows[at:]
    delta = log2(3 ** classes(rows) - 2) - classes(rows) * entropy(rows)
    delta += classes(left) * entropy(left) + classes(right) * entropy(right)
    if entropy(rows) - after(at) <= (log2(len(rows) - 1) + delta) / len(rows):
        return []
    return [*naive_mdl(left), (left[-1][0] + right[0][0]) / 2, *naive_mdl(right)]


@pytest.mark.parametrize("seed", range(30))
def test_mdl_against_the_paper(seed):
    chance = random.Random(seed)
    numbers = [chance.randrange(30) for _ in range(chance.randint(10, 120))]
    labels = [int(number / 8 + chance.gauss(0, seed / 40)) % 3 for number in numbers]
    loaded = from_arrays(
        [[number] for number in numbers], labels, ["x"], ReadOptions(discretize="mdl", max_categories=0)
    )
    assert loaded.facts["cuts"] == {"x": naive_mdl(sorted(zip(numbers, labels, strict=True)))}


@pytest.mark.parametrize(
    ("method", "cuts", "bins"),
    [("mdl", [3.5], "aaabbb?"), ("quantile:3", [2.5, 4.5], "aabbcc?"), ("uniform:5", [3, 5, 7, 9], "aaabbc?")],
)
def test_only_numbers_with_more_values_than_bins_are_cut(read, pattern, method, cuts, bins):
    loaded = read(TABLE, discretize=method)
    assert loaded.facts["cuts"] == {"x": cuts}
    assert pattern(loaded) == pattern(read(TABLE)) | {"x": bins}
    assert f"Bins: x <= {cuts[0]}, " in " ".join(loaded.notes)


def test_named_columns_and_the_decision(read, pattern):
    assert list(read(TABLE, discretize="uniform:2", discretize_columns=["k"]).facts["cuts"]) == ["k"]
    assert read(TABLE, discretize="uniform:2", decision=["x"]).facts["cuts"] == {}
    assert pattern(read(TABLE, discretize="uniform:2", decision=["x"], discretize_columns=["x"]))["x"] == "aaaaab?"


@pytest.mark.parametrize("method", ["quantile:2", "uniform:2"])
def test_cuts_are_exact_and_finite(read, pattern, method):
    low = 2**70
    loaded = read(f"x,d / -inf,n / {low},n / {low + 1},y / inf,y", discretize=method)
    assert pattern(loaded)["x"] == "aabb"


def test_saved_cuts_apply_to_a_second_table(read, pattern, tmp_path):
    read(TABLE, discretize="quantile:3").save_cuts(tmp_path / "cuts.json")
    second = read("k,x,d / 0,-7,n / 0,2.5,n / 0,2.51,y / 0,99,y", cuts=tmp_path / "cuts.json")
    assert pattern(second)["x"] == "aabc"
    assert b"".join(second.reduced_csv(["x"])) == b"x,d\n-7,n\n2.5,n\n2.51,y\n99,y\n"
    assert b"".join(second.reduced_csv(["x"], bins=True)).splitlines()[2:4] == [b"x <= 2.5,n", b"2.5 < x <= 4.5,y"]
    for table, message in (("k,d / 0,n", "this table lacks"), ("x,d / low,n", "not numeric")):
        with pytest.raises(InputError, match=message):
            read(table, cuts=tmp_path / "cuts.json")


@pytest.mark.parametrize("cuts", ['"x"', '{"x": ["one"]}', '{"x": [true]}', '{"x": [NaN]}', '{"x": [[1]]}', "{"])
def test_damaged_cuts(read, tmp_path, cuts):
    (tmp_path / "cuts.json").write_text(f'{{"format": "satreduct-cuts", "version": 1, "cuts": {cuts}}}')
    with pytest.raises(InputError, match=r"format version 1|finite numbers"):
        read(TABLE, cuts=tmp_path / "cuts.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"discretize": "quantile"}, "quantile:K"),
        ({"discretize": "uniform:1"}, "from 2"),
        ({"discretize": "mdl", "keys": True}, "needs a decision"),
        ({"discretize": "mdl", "discretize_columns": ["w"]}, "not numeric"),
        ({"discretize_columns": ["x"]}, "needs discretize"),
        ({"discretize": "mdl", "discretize_columns": "x", "cuts": {"x": 1}}, "both cuts and discretize_columns"),
        ({"discretize": "mdl", "discretize_columns": "x", "decision": "x"}, "cannot bin the decision"),
        ({"discretize": {"x": [1]}}, "own cut-offs as cuts"),
        ({"cuts": {"X": 1}}, 'did you mean "x"'),
    ],
)
def test_refusals(read, options, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, **options)


def test_cuts_of_format_1_open_and_are_written_alike(read, tmp_path):
    stored = json.dumps({"format": "satreduct-cuts", "version": 1, "cuts": {"x": ["2.5"], "k": []}}, indent=2) + "\n"
    (tmp_path / "old.json").write_text(stored)
    loaded = read(TABLE, cuts=tmp_path / "old.json")
    assert loaded.facts["cuts"] == {"x": [2.5], "k": []}
    loaded.save_cuts(tmp_path / "new.json")
    assert (tmp_path / "new.json").read_text() == stored


def test_nothing_is_binned_unasked(read, pattern, tmp_path):
    assert pattern(read(TABLE))["x"] == "abcdef?"
    with pytest.raises(InputError, match="no cuts to save"):
        read(TABLE).save_cuts(tmp_path / "cuts.json")
