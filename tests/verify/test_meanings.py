"""Verdicts under thresholds and relations."""

import json
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import naive
import numpy as np
import pytest
from naive.judged import CASES, Judge, random_case

import satreduct
from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of, members
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError
from satreduct.table.meaning import Dominance, Meaning, Order, Radius, Tolerance
from satreduct.table.oracle import Oracle
from satreduct.verify.complete import completeness
from satreduct.verify.verdicts import Verifier
from satreduct.verify.witnesses import RowPair

LARGE = {"held_square_words": 0, "held_matrix_cells": -1}
PATHS = [
    {},
    {"held_matrix_cells": -1},
    LARGE | {"pair_batch_words": 5, "hashed_cells": 20},
    LARGE | {"listed_pairs_a_row": 0, "leaf_rows": 4, "leaf_visitors": 3, "few_leaf_pairs": 2},
    LARGE | {"listed_pairs_a_row": 0, "leaf_rows": 7, "few_leaf_visitors": 0, "few_leaf_pairs": 0},
    LARGE | {"pooled_rows": 0, "pooled_pairs": 12, "early_pairs": 3},
]


def confirm_pair(judge, table, pair, attributes):
    """The rows must be told apart, the attributes fail to, and so does all that lies outside the clause."""
    rows = {table.row_numbers.tolist().index(number) for number in pair.rows}
    [(x, y)] = [one for one in judge.pairs() if set(one) == rows] or [tuple(rows)]
    assert judge.tells(judge.all, x, y)
    outside = judge.all - set(members(pair.mask))
    assert attributes <= outside
    assert not judge.tells(outside, x, y)
    assert not judge.suffices(outside)


@pytest.mark.parametrize(("criterion", "missing", "relation"), CASES)
def test_every_subset_of_random_tables(criterion, missing, relation):
    for seed in range(12):
        table, meaning = random_case(
            random.Random(f"{seed}{criterion}{missing}"), criterion, missing, relation, [0, "0.2"]
        )
        judge = Judge(table, meaning)
        subsets, reducts = judge.subsets(), judge.reducts()
        masks = list(map(mask_of, subsets))
        with tuned.changed(**PATHS[seed % len(PATHS)]):
            verifier = Verifier(table, meaning)
            qualities = [quality.value for quality in verifier.qualities(masks, Clock())]
            verdicts = list(verifier.verdicts(from_masks(masks, 1), Clock()))
            assert completeness(verifier, verdicts, Clock())[0]
        assert qualities == pytest.approx([float(judge.quality(subset)) for subset in subsets])
        for subset, verdict in zip(subsets, verdicts, strict=True):
            expected = "reduct" if subset in reducts else "redundant" if judge.suffices(subset) else "insufficient"
            assert verdict.verdict == expected
            witnesses = verdict.witness.items() if verdict else [(None, verdict.witness)]
            for name, witness in witnesses if expected != "redundant" else ():
                rest = subset - {table.names.index(name)} if name else subset
                if isinstance(witness, RowPair):
                    confirm_pair(judge, table, witness, rest)
                else:
                    assert witness.quality.value == pytest.approx(float(judge.quality(rest)))
            assert str(pickle.loads(pickle.dumps(verdict))) == str(verdict)
            assert json.loads(json.dumps(verdict.to_dict())) == verdict.to_dict()


@pytest.mark.parametrize(
    ("criterion", "relation"),
    [
        ("generalized", Tolerance((Fraction(1), Fraction(9), None, Fraction(3)))),
        ("keys", Radius(Fraction(1, 4), (Fraction(20),) * 4)),
        ("positive", Radius(Fraction(1, 10), (Fraction(20),) * 4)),
        ("pairwise", Dominance((Order(),) * 4, Order())),
    ],
)
def test_the_search_for_neighbours_agrees_with_the_squares_on_leaves_of_several_words(criterion, relation):
    draw = np.random.default_rng(0)
    table = naive.table_of(draw.integers(0, 20, (300, 4))[draw.integers(0, 300, 450)], draw.integers(1, 25, 450))

    def answers():
        verifier = Verifier(table, Meaning(criterion, "any", relation=relation))
        masks = list(range(16))
        return [q.value for q in verifier.qualities(masks, Clock())], [not m for m in verifier.missed(masks, Clock())]

    expected = answers()
    tuned.change(**LARGE, listed_pairs_a_row=0, leaf_rows=150, few_leaf_visitors=20, few_leaf_pairs=100)
    assert answers() == expected


@pytest.mark.parametrize("criterion", ["majority", "keys", "generalized"])
def test_qualities_are_exact_where_a_row_has_more_digits_than_a_float(criterion):
    draw = np.random.default_rng(0)
    rows = np.tile(draw.integers(1, 4, (3, 70)), (4, 1))
    rows[:, [0, 1, 68, 69]] = draw.integers(1, 3, (12, 4))
    table, meaning = naive.table_of(rows, draw.integers(1, 4, 12)), Meaning(criterion)
    judge = Judge(table, meaning)
    subsets = [judge.all - {a, b} for a in (0, 1, 2, 69) for b in (1, 68, 3)]
    for some in subsets, [*subsets, frozenset([0])], [frozenset([2, *range(30, 70)]), *(s - {2} for s in subsets)]:
        qualities = Verifier(table, meaning).qualities(list(map(mask_of, some)), Clock())
        assert [quality.value for quality in qualities] == list(map(judge.quality, some))


@pytest.mark.parametrize("offset", ["0", "1000000000000000000000"])
@pytest.mark.parametrize("options", [{"tolerance": "a=0.1"}, {"radius": "0.1"}])
def test_numbers_are_compared_exactly(table_file, offset, options):
    for third, alike in ("0.3", True), ("0.300000000000000000001", False):
        numbers = (
            f"{Decimal(offset) + 0:f}{text[1:]}" if text[0] == "0" else int(offset) + 1
            for text in ("0.0", "0.2", third, "1")
        )
        rows = " / ".join(f"{number},{decision}" for number, decision in zip(numbers, "nnyy", strict=True))
        assert satreduct.load(table_file(f"a,d / {rows}"), **options).quality().value == (2 if alike else 4)


MEASURED = "id,a,b,c,d / p,1.0,10,x,1 / q,1.1,30,x,2 / r,2.0,11,x,2 / s,3.0,50,y,3"


@pytest.mark.parametrize(
    ("options", "candidate", "lines"),
    [
        (
            {"tolerance": 0.1},
            "a,c",
            [
                "{a, c}: insufficient",
                "rows p and q (lines 2 and 3) are not told apart; any of {b} would do it",
                "their decisions are 1 and 2; a 1.0 and 1.1, within 0.2; c x and x",
            ],
        ),
        (
            {"tolerance": 0.1},
            "a,b",
            [
                "{a, b}: reduct",
                "only a tells apart rows p and r (lines 2 and 4): a 1.0 and 2.0, more than 0.2 apart",
                "only b tells apart rows p and q (lines 2 and 3): b 10 and 30, more than 4 apart",
            ],
        ),
        (
            {"radius": 0.2},
            "b",
            [
                "{b}: insufficient",
                "rows p and r (lines 2 and 4) are not told apart; that takes at least one of {a}",
                "their decisions are 1 and 2; their distance is 0.025, within the radius 0.2; b 10 and 11",
            ],
        ),
        (
            {"dominance": True},
            "c",
            [
                "{c}: insufficient",
                "rows p and q (lines 2 and 3) are not told apart; any of {a, b} would do it",
                "row p dominates row q but has the worse decision; their decisions are 1 and 2; c x and x",
            ],
        ),
        (
            {"criterion": "majority", "epsilon": 0.25},
            "c",
            [
                "{c}: reduct",
                "classifies 75.0% of the rows by majority; 75.0% is needed, all attributes 100.0%",
                "without c: 50.0%",
            ],
        ),
        (
            {"epsilon": 0.25},
            "c",
            [
                "{c}: insufficient",
                "puts 25.0% of the rows in the positive region; 75.0% is needed, all attributes 100.0%",
            ],
        ),
    ],
)
def test_witnesses_in_words(table_file, options, candidate, lines):
    assert str(satreduct.load(table_file(MEASURED), **options).verify(candidate)).split("\n  ") == lines


def test_witnesses_as_json(table_file):
    witness = satreduct.load(table_file(MEASURED), tolerance=0.1).verify("a").to_dict()["witness"]
    assert (witness["rows"], witness["labels"], witness["values"]) == ([1, 2], ["p", "q"], {"a": [1, 1.1]})
    witness = satreduct.load(table_file(MEASURED), epsilon=0.25).verify("c").to_dict()["witness"]
    assert (witness["quality"], witness["needed"], witness["all_attributes"], witness["share"]) == (1, 3, 4, 0.25)


def test_a_share_that_falls_short_never_reads_like_the_one_needed():
    table = naive.table_of([[1, 1]] * 9999 + [[1, 2]], [1] * 9999 + [2])
    assert "99.99% of the rows by majority; 100.00% is needed" in str(Verifier(table, Meaning("majority")).verdict(1))


def test_a_test_of_the_users_own():
    asked = []
    verifier = Verifier(Oracle(["a", "b", "c"], lambda some: asked.append(some) or len(some) > 1), Meaning())
    verdicts = list(verifier.verdicts(from_masks([0b011, 0b101, 0b001, 0b111], 1), Clock()))
    assert [verdict.verdict for verdict in verdicts] == ["reduct", "reduct", "insufficient", "redundant"]
    assert str(verdicts[0]).endswith("without b the test rejects it")
    assert completeness(verifier, verdicts, Clock())[0].missing == ("b", "c")
    assert len(asked) == len(set(asked))
    with pytest.raises(InputError, match="quality"):
        verifier.qualities([1], Clock())


def test_too_many_possible_decisions_are_refused():
    tuned.change(max_verified_decisions=8, pair_batch_words=1)
    with pytest.raises(LimitError, match="possible decisions"):
        Verifier(naive.table_of([[0]] * 9, range(1, 10)), Meaning("generalized", "any")).verdict(0)
