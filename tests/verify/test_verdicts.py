import random
from dataclasses import replace

import naive
import numpy as np
import pytest

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of, members, words_for
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, TimeLimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily
from satreduct.verify import misses
from satreduct.verify.partitions import partition
from satreduct.verify.verdicts import Verifier

T = replace(
    naive.table_of([[1, 1, 1], [2, 2, 1], [1, 2, 2]], [1, 2, 2]), names=("a", "b", "c"), lines=np.array([2, 3, 4])
)


def judge_every_subset(verifier, clauses, origin):
    """Compare each verdict and its witness with `clauses`, a map from origins to sets of columns."""
    names = verifier.data.names
    reducts = naive.hitting_sets(clauses.values())

    def columns(some):
        return frozenset(map(names.index, some))

    def clause_at(witness):
        assert columns(witness.attributes) == clauses[origin(witness)]
        return clauses[origin(witness)]

    masks = range(1 << len(names))
    for mask, verdict in zip(masks, verifier.verdicts(from_masks(masks, 1), Clock()), strict=True):
        chosen = frozenset(members(mask))
        assert (verdict.mask, columns(verdict.attributes)) == (mask, chosen)
        if chosen in reducts:
            assert verdict.verdict == "reduct"
            assert tuple(verdict.witness) == verdict.attributes
            assert all(clause_at(clause) & chosen == columns([name]) for name, clause in verdict.witness.items())
        elif inside := {reduct for reduct in reducts if reduct < chosen}:
            assert verdict.verdict == "redundant"
            assert columns(verdict.witness.reduct) in inside
            assert columns(verdict.witness.removable) == chosen - frozenset.intersection(*inside)
        else:
            assert verdict.verdict == "insufficient"
            assert not clause_at(verdict.witness) & chosen


def judge_random_tables(criterion, missing, count):
    for seed in range(count):
        table = naive.random_table(random.Random(seed))
        verifier = Verifier(table.under(missing), Meaning(criterion, missing))
        judge_every_subset(verifier, naive.pair_clauses(table, criterion, missing), lambda pair: pair.rows)


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_every_subset_of_random_tables(criterion, missing):
    judge_random_tables(criterion, missing, 25)


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_walking_pairs_in_tiny_batches_with_a_hash_that_always_collides(criterion, missing, monkeypatch):
    def useless(self, chosen, clock):
        return np.zeros((len(chosen), len(self._rows)), np.uint64)

    monkeypatch.setattr(misses.PairMisses, "_hashes", useless)
    tuned.change(held_matrix_cells=-1)
    tuned.change(pair_batch_words=7)
    tuned.change(remembered_clauses=2)
    judge_random_tables(criterion, missing, 10)


def test_every_subset_of_random_families():
    for seed in range(100):
        draw = random.Random(seed)
        masks = [draw.getrandbits(5) for _ in range(draw.randint(0, 8))]
        verifier = Verifier(
            SetFamily(tuple("abcde"), (1, 2, 3, 4, 5), from_masks(masks, 1)), Meaning("positive", "value")
        )
        sets = {number: frozenset(members(mask)) for number, mask in enumerate(masks, 1)}
        judge_every_subset(verifier, sets, lambda given: given.number)


def test_verdicts_as_printed():
    verifier = Verifier(T, Meaning("positive", "value"))
    assert [str(verifier.verdict(mask)).split("\n  ") for mask in (0b001, 0b011, 0b101)] == [
        ["{a}: insufficient", "rows 1 and 3 (lines 2 and 4) are not told apart; any of {b, c} would do it"],
        ["{a, b}: redundant", "any one of {a} can go; {b} is a reduct inside it"],
        [
            "{a, c}: reduct",
            "only a tells apart rows 1 and 2 (lines 2 and 3)",
            "only c tells apart rows 1 and 3 (lines 2 and 4)",
        ],
    ]


def test_witnesses_as_json():
    verifier = Verifier(T, Meaning("positive", "value"))
    assert verifier.verdict(0b001).to_dict() == {
        "attributes": ["a"],
        "verdict": "insufficient",
        "witness": {"rows": [1, 3], "lines": [2, 4], "attributes": ["b", "c"]},
    }
    assert verifier.verdict(0b011).to_dict()["witness"] == {"removable": ["a"], "reduct": ["b"]}
    assert verifier.verdict(0b101).to_dict()["witness"] == {
        "a": {"rows": [1, 2], "lines": [2, 3]},
        "c": {"rows": [1, 3], "lines": [2, 4]},
    }


def test_word_boundaries():
    differing = (63, 64, 819)
    table = naive.table_of([[1] * 820, [1 + (column in differing) for column in range(820)]], [1, 2])
    verifier = Verifier(table, Meaning("positive", "value"))
    singles = verifier.verdicts(from_masks((1 << column for column in range(820)), words_for(820)), Clock())
    assert [verdict.attributes for verdict in singles if verdict.verdict == "reduct"] == [("a64",), ("a65",), ("a820",)]
    assert verifier.verdict(mask_of(range(820))).witness.reduct == ("a64",)
    assert verifier.verdict(mask_of(range(64, 819))).witness.removable == table.names[65:819]


def test_a_table_with_no_attributes_has_the_empty_reduct():
    table = replace(T, names=(), numbers=(), codes=T.codes[:0])
    for criterion, missing in naive.RULES:
        assert Verifier(table, Meaning(criterion, missing)).verdict(0).verdict == "reduct"


def test_partitions_are_exact_past_64_bits():
    columns = np.random.default_rng(1).integers(0, 2, (200, 6), dtype=np.uint8).repeat(2, axis=1)
    columns[0, 1] ^= 1
    blocks = partition(12, columns)
    assert (blocks[::2] == blocks[1::2]).tolist() == [False] + [True] * 5
    assert len(set(blocks)) == 7


def test_distribution_is_refused_when_missing_matches_anything():
    with pytest.raises(InputError, match="distribution"):
        Verifier(T, Meaning("distribution", "any")).verdict(0)


def test_the_time_limit_stops_a_list():
    with pytest.raises(TimeLimitError):
        list(Verifier(T, Meaning("positive", "value")).verdicts(from_masks([1, 2], 1), Clock(1e-9)))
