import json
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest

from satreduct.errors import InputError
from satreduct.table.load import ReadOptions, load

TABLE = "a,1,c,d / 0,0,0,n / 1,?,0,y / 0,1,1,y / 0,0,0,?"


@pytest.mark.parametrize(
    ("options", "names", "numbers", "decision"),
    [
        ({}, "a1c", (1, 2, 3), "d"),
        ({"decision": ["a"]}, "1cd", (2, 3, 4), "a"),
        ({"decision": ["1"]}, "acd", (1, 3, 4), "1"),
        ({"decision": ["3", 4, "c"]}, "a1", (1, 2), "cd"),
        ({"ignore": ["a", "d"]}, "1", (2,), "c"),
        ({"keys": True}, "a1cd", (1, 2, 3, 4), ""),
        ({"keys": True, "decision": ["d"], "ignore": [3]}, "a1", (1, 2), ""),
    ],
)
def test_conditions_and_decision(read, options, names, numbers, decision):
    table = read(TABLE, **options).data
    assert (table.names, table.numbers, table.decision_names) == (tuple(names), numbers, tuple(decision))


def test_a_tuple_of_decisions_is_missing_if_any_part_is(read, pattern):
    assert pattern(read(TABLE + " / 0,0,0,n / 0,0,0,y", decision=["1", "d"]))["1+d"] == "a?b?ac"


def test_keys_count_every_row(read):
    assert read(TABLE, keys=True, decision=["d"]).data.decisions.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "ac"}, 'no column "ac"'),
        ({"decision": ["D"]}, 'did you mean "d"'),
        ({"ignore": [5]}, "numbered from 1 to 4"),
        ({"ignore": [0]}, "numbered from 1 to 4"),
        ({"decision": ["d"], "ignore": ["d"]}, "both decision and ignore"),
        ({"ignore": ["a", "1", "c"]}, "No condition column"),
    ],
)
def test_refusals(read, options, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, **options)


def test_facts_are_json(read):
    facts = read(TABLE, ignore=["c"], na=["-"], discretize="uniform:2", discretize_columns=["a"]).facts
    assert json.loads(json.dumps(facts, allow_nan=False)) == facts
    assert (facts["delimiter"], facts["encoding"], facts["ignored"]) == ("comma", "utf-8", ["c"])
    assert (facts["missing_marks"], facts["numeric"], facts["cuts"]) == (["?", "", "-"], ["a", "1"], {"a": [0.5]})


FRAME = pd.DataFrame({f"c{at}": [0, 1, 1, at % 2] for at in range(8)})


@pytest.mark.parametrize("kind", [pd.Series, pl.Series, np.array, list])
def test_decisions_of_rows_are_not_taken_for_column_numbers(kind):
    with pytest.raises(InputError, match="a value for each row"):
        load(FRAME, ReadOptions(decision=kind([1, 7, 2, 3])))
    assert load(FRAME, y=kind([1, 7, 2, 3])).data.decisions.tolist() == [1, 4, 2, 3]
    assert load(FRAME, ReadOptions(decision=FRAME.columns[:4])).data.names == ("c4", "c5", "c6", "c7")


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0, 1, 0, 1], {"decision": "c1"}, "decision does not go with y"),
        ([0, 1, 0, 1], {"ignore": "decision"}, "ignore removes the decision"),
        (FRAME.c1, {}, '"c1" of X is y itself'),
        (FRAME[["c2", "c1"]], {}, "of X is y itself"),
        ("c1", {}, 'pass decision="c1"'),
        (None, {"header": False}, "header applies to files"),
        (None, {"skip_rows": 0}, "skip_rows applies to files"),
    ],
)
def test_the_target_is_never_a_feature_and_no_option_is_lost(y, options, message):
    with pytest.raises(InputError, match=message):
        load(FRAME, ReadOptions(**options), y)


@pytest.mark.parametrize("name", [field.name for field in fields(ReadOptions)])
@pytest.mark.parametrize("wrong", [object(), [[1]], b"x", np.eye(2)])
def test_every_option_refuses_a_wrong_type(name, wrong):
    with pytest.raises(InputError, match=f"^{name} takes"):
        ReadOptions(**{name: wrong})


@pytest.mark.parametrize("options", [{"discretize": True}, {"header": "no"}, {"ignore": [True]}, {"skip_rows": True}])
def test_switches_and_values_are_not_confused(options):
    with pytest.raises(InputError, match=" takes "):
        ReadOptions(**options)


@pytest.mark.parametrize("missing", ["any", "drop"])
def test_a_mark_that_may_mean_missing_is_asked_about(read, missing):
    content = "a,d / p,n / *,y / q,y"
    with pytest.raises(InputError, match=r'"\*" \(line 3\).*na="\*"'):
        read(content).under(missing)
    with pytest.raises(InputError, match='na="-"'):
        read("a,d / 1,n / 2,n / 3,n / 4,n / 5,n / -,y").under(missing)
    assert read(content, na="*").under(missing).rows == {"any": 3, "drop": 2}[missing]
    assert read(content).under("value").rows == read(content, na="?").under(missing).rows == 3
    assert read("a,d / *,n / **,y / ***,y").under(missing).rows == 3
