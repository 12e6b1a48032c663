import json

import pytest

from satreduct.errors import InputError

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
