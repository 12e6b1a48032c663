import random

import pytest

from satreduct.base import sets
from satreduct.errors import InputError
from satreduct.table.load import from_sets


def members(loaded):
    family = loaded.data
    return [{family.numbers[at] for at in sets.members(mask)} for mask in sets.to_masks(family.sets)]


@pytest.mark.parametrize("largest", [1, 63, 64, 255, 256, 70_000, 10**18 - 1])
def test_dat_against_a_plain_parser(read, largest):
    chance = random.Random(largest)
    pool = [0, largest, *(chance.randint(0, largest) for _ in range(200))]
    family = [chance.choices(pool, k=chance.randint(1, 20)) for _ in range(2000)]
    text = "".join(" ".join(map(str, each)) + chance.choice(["\n", " \n", "\r\n", "\n\n"]) for each in family)
    loaded = read(text.rstrip(), sets=True)
    assert members(loaded) == list(map(set, family))
    assert loaded.data.names == tuple(map(str, sorted(set().union(*family))))


@pytest.mark.parametrize(("text", "expected"), [("", []), ("\n", [set()]), ("\n0 1\n\n", [{0, 1}])])
def test_blank_lines(read, text, expected):
    assert members(read(text, sets=True)) == expected


def test_hgr(read):
    loaded = read("c about / p hs 4 2 / 1 2 / c more /  / 3 2\n")
    assert (members(loaded), loaded.data.numbers) == ([{1, 2}, {2, 3}], (1, 2, 3, 4))
    assert loaded.preview() == [["set"], ["{1, 2}"], ["{2, 3}"]]
    assert members(read("c about / p hs 2 2 / 1 / c more / \n")) == [{1}, set()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 / 3 -4", 'Line 2 has "-4"'),
        ("1.5", 'Line 1 has "1.5"'),
        ("1 / " + "9" * 19, "Line 2"),
        ("p hs 2 1 / c x / 1 3", "Line 3 has vertex 3"),
        ("p hs 2 1 / 0", "Line 2 has vertex 0"),
        ("p hs 2 2 / 1 2\n", "declares 2 sets, but 1 follow"),
        ("p hs 2 / 1", "Line 1 should read"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, sets=True)


def test_table_options_are_not_passed_over(read):
    with pytest.raises(InputError, match="ignore applies to tables"):
        read("1 2", sets=True, ignore=["1"])


def test_sets_in_memory():
    loaded = from_sets(iter([{"a10", "a2"}, [], ("b", "a2")]))
    assert (loaded.data.names, members(loaded)) == (("a2", "a10", "b"), [{1, 2}, set(), {1, 3}])
    assert members(from_sets([{10, 0}, {9}])) == [{0, 10}, {9}]
    assert members(from_sets([])) == []


@pytest.mark.parametrize("family", [[1, 2], [[1.5]], [[1, "1"]], [[[1]]]])
def test_refused_sets(family):
    with pytest.raises(InputError):
        from_sets(family)
