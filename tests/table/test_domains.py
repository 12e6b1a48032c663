"""A table keeps its values and their order, and can be resampled."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from satreduct.errors import InputError
from satreduct.table.domain import Domain
from satreduct.table.load import ReadOptions, from_arrays, load
from satreduct.table.model import Table


def test_codes_ascend_with_the_numbers_from_every_source(read):
    cells = [30, 10, None, 20.5, 10]
    sources = [
        read("a,d / 30,n / 10,n / ?,y / 20.5,y / 1e1,y"),
        from_arrays([[cell] for cell in cells], list("nnyyy")),
        from_arrays(np.array([cells], np.float32).T, list("nnyyy")),
        load(pd.DataFrame({"a": cells, "d": list("nnyyy")})),
    ]
    for loaded in sources:
        table = pickle.loads(pickle.dumps(loaded)).data
        assert table.codes.tolist() == [[3, 1, 0, 2, 1]]
        assert list(map(Decimal, table.domains[0].numbers)) == [10, 20.5, 30]
        np.testing.assert_array_equal(table.domains[0].floats, [np.nan, 10, 20.5, 30])
        assert [table.domains[0].value(code) for code in range(4)] == [None, 10, 20.5, 30]


def test_numbers_that_floats_confuse_keep_their_order(read):
    table = read("a,d / 9007199254740993,n / 9007199254740992,y / 0.10000000000000000001,n / 0.1,y / .10,y").data
    assert table.codes.tolist() == [[4, 3, 2, 1, 1]]
    values = [table.domains[0].value(code) for code in (1, 2, 4)]
    assert values == [0.1, "0.10000000000000000001", 9007199254740993]


def test_a_narrow_float_is_its_shortest_decimal():
    assert from_arrays(np.array([[0.3]], np.float32), ["y"]).data.domains[0].floats[1] == 0.3


def test_doubtful_sizes_stop_only_what_needs_them(read):
    content = "a;d / 1,234;n / 999;y / 5;y"
    with pytest.raises(InputError, match="decimal or for thousands"):
        read(content).data.domains[0].number(1)
    with pytest.raises(InputError, match="decimal or for thousands"):
        read(content, discretize="uniform:2")
    assert read(content, decimal=",").data.codes.tolist() == [[1, 3, 2]]


def test_a_declared_order_is_that_of_the_codes():
    sizes = pd.Categorical(["l", "s", None, "m"], ["xs", "s", "m", "l"], ordered=True)
    table = load(pd.DataFrame({"size": sizes, "plain": list("lsmm"), "d": sizes[::-1]})).data
    assert (table.codes[0].tolist(), table.decisions.tolist()) == ([3, 1, 0, 2], [2, 0, 1, 3])
    assert list(table.domains[0].texts) == ["s", "m", "l"]
    assert [domain.ordered for domain in (*table.domains, table.decision_domain)] == [True, False, True]


@pytest.mark.parametrize(
    ("code", "comparison", "text", "conditions"),
    [
        (1, "=", "x <= 1.5", [("<=", 1.5)]),
        (2, "=", "1.5 < x <= 40", [(">", 1.5), ("<=", 40)]),
        (2, ">=", "x > 1.5", [(">", 1.5)]),
        (2, "<=", "x <= 40", [("<=", 40)]),
        (3, "<=", "x != ?", [("!=", None)]),
        (0, "=", "x = ?", [("=", None)]),
    ],
)
def test_a_bin_as_a_condition(code, comparison, text, conditions):
    domain = Domain.of_bins("x", (Decimal("1.50"), Decimal(40)))
    assert domain.worded("x", code, comparison) == text
    assert domain.conditions("x", code, comparison) == [("x", *each) for each in conditions]


def test_text_that_could_be_misread_is_quoted():
    domain = Domain(["a, b", "?", "\x1b"])
    assert [domain.worded("=x", code) for code in (1, 2, 3)] == ['"=x" = "a, b"', '"=x" = "?"', r'"=x" = "\u001b"']


def test_several_decisions(read):
    table = read("a,d,e / 0,n,2 / 1,y,1 / 2,?,1 / 3,n,2", decision=["d", "e"]).data
    assert list(map(table.decision_domain.text, table.decisions)) == ["n, 2", "y, 1", "?", "n, 2"]
    parts = table.decision_parts(table.decisions[1])
    assert [domain.worded(name, code) for name, domain, code in parts] == ["d = y", "e = 1"]


def test_rows_are_taken_with_repeats_and_keep_their_names(read):
    table = read("id,a,d / p,5,n / 7,6,y / r,7,y").data
    taken = table.take([2, 1, 2])
    assert (taken.codes.tolist(), taken.decisions.tolist()) == ([[3, 2, 3]], [2, 2, 2])
    assert (taken.row_numbers.tolist(), taken.domains) == ([3, 2, 3], table.domains)
    assert taken.named_rows(0, 1) == 'rows r and "7" (lines 4 and 3)'
    assert from_arrays([[0], [1]], [0, 1]).data.take([1]).named_rows(0) == "row 2"
    assert table.take([]).rows == 0
    for method, wrong in (table.select, np.array([2, 1, 2])), (table.take, np.ones(3, bool)):
        with pytest.raises(TypeError):
            method(wrong)


def test_bare_codes_stand_for_themselves():
    table = Table(("a",), (1,), np.array([[3, 0, 1]]), ("d",), np.array([1, 2, 2]), np.arange(1, 4))
    assert (table.domains[0].number(3), table.decision_domain.count) == (3, 2)


def test_binned_numbers_from_an_array_pickle():
    loaded = from_arrays(np.array([[0.5], [1.5], [4]]), list("nny"), options=ReadOptions(discretize="uniform:2"))
    assert pickle.loads(pickle.dumps(loaded)).columns["a1"].bins[2] == "a1 > 2.25"
