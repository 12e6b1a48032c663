"""Clauses, the core and the positive region against the definitions."""

from random import Random

import naive
import numpy as np
import pytest
from asking import problem_of

from satreduct import LimitError, Problem
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.discern import absorb, refute, scan
from satreduct.discern.comparison import Comparison
from satreduct.table.meaning import Meaning


def as_sets(family):
    return {frozenset(sets.members(mask)) for mask in sets.to_masks(family)}


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
@pytest.mark.parametrize("compiled", [False, True])
def test_scan(criterion, missing, compiled, monkeypatch):
    tuned.change(small_scan_cells=0 if compiled else 10**9)
    tuned.change(kernel_rows=0 if compiled else 10**9)
    tuned.change(few_pairs=2 if compiled else 2048)
    random = Random(f"{criterion} {missing}")
    for attributes in [None] * 40 + [63, 64, 65, 128, 129]:
        table = naive.random_table(random, attributes, random.randint(1, 25))
        expected = naive.minimal(naive.pair_clauses(table, criterion, missing).values())
        rows = Comparison(table.under(missing), Meaning(criterion, missing)).rows(Clock())
        assert as_sets(scan.scan(rows, sets.empty(sets.words_for(len(table.names))), Clock(), 2)) == expected
        assert set(sets.members(refute.Refuter(rows, Clock()).core())) == {min(c) for c in expected if len(c) == 1}


@pytest.mark.parametrize("criterion", ["positive", "generalized"])
def test_confused_rows_are_kept_over_many_batches_of_pairs(criterion, monkeypatch):
    tuned.change(pair_cells=1)
    random = np.random.default_rng(0)
    table = naive.table_of(random.integers(1, 4, (60, 6)) * (random.random((60, 6)) > 0.3), random.integers(1, 4, 60))
    matrix = problem_of(table, criterion, "any").info(matrix=True).matrix
    assert {(x, y) for x, y, _ in matrix} == naive.pair_clauses(table, criterion, "any").keys()


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_every_insufficient_set_is_refuted(criterion, missing, monkeypatch):
    """A batch of clauses is taken a few at a time, and none may be passed over."""
    tuned.change(clauses_a_failure=1)
    random = Random(0)
    for _ in range(10):
        table = naive.random_table(random, attributes=6)
        clauses = set(map(sets.mask_of, naive.pair_clauses(table, criterion, missing).values()))
        rows = Comparison(table.under(missing), Meaning(criterion, missing)).rows(Clock())
        sufficient, found = refute.Refuter(rows, Clock()).test(sets.from_masks(range(64), 1))
        assert set(sets.to_masks(found)) <= clauses
        for known in clauses, sets.to_masks(found):
            assert sufficient.tolist() == [all(mask & clause for clause in known) for mask in range(64)]


@pytest.mark.parametrize(("attributes", "gaps"), [(20, 0), (20, 0.1), (70, 0), (140, 0.1)])
def test_scan_past_its_first_sample(attributes, gaps, monkeypatch):
    random = np.random.default_rng(attributes)
    cells = random.integers(1, 6, (260, attributes)) * (random.random((260, attributes)) >= gaps)
    cells[130:, 8:] = cells[:130, 8:]
    rows = Comparison(naive.table_of(cells, random.integers(1, 4, 260)), Meaning("generalized", "any")).rows(Clock())
    nothing = sets.empty(sets.words_for(attributes))
    expected = scan.scan(rows, nothing, Clock(), 1)
    tuned.change(small_scan_cells=0)
    assert np.array_equal(scan.scan(rows, nothing, Clock(), 3), expected)


@pytest.mark.parametrize(("attributes", "density"), [(18, 0.5), (40, 0.3), (100, 0.9), (500, 0.005)])
@pytest.mark.parametrize("work", [0, 10**12])
def test_absorption(attributes, density, work, monkeypatch):
    tuned.change(numpy_absorption_work=work)
    tuned.change(tier_blocks=1)
    random = np.random.default_rng(attributes)
    flags = random.random((2500, attributes)) < density
    flags = np.concatenate([flags, flags[:1000] | flags[1000:2000]])
    family = np.unique(sets.pack(flags[flags.any(axis=1)]), axis=0)
    expected = family[[((family & one) == family).all(axis=1).sum() == 1 for one in family]]
    assert np.array_equal(absorb.minimal_sets(family, Clock(), 2), sets.canonical(expected))


def test_too_many_clauses_are_refused(monkeypatch):
    tuned.change(numpy_absorption_work=0)
    tuned.change(max_clause_bytes=100)
    with pytest.raises(LimitError, match="passes the limit"):
        Problem.from_sets([[a, a + 1] for a in range(40)] + [[50, 51, 52]]).count()


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_info(criterion, missing):
    random = Random(0)
    for _ in range(25):
        table = naive.random_table(random)
        table.decisions[0 if criterion != "keys" else slice(None)] = 1
        table.codes[:, 0] = table.codes[:, 0].clip(min=1)  # so that some row is left
        pairs, counted = naive.pair_clauses(table, criterion, missing), table.under(missing)
        subset = random.sample(range(len(table.names)), random.randint(0, len(table.names)))
        problem = problem_of(table, criterion, missing)
        info = problem.info(matrix=True, attributes=[table.names[a] for a in subset])
        assert {(x, y): {table.names.index(name) for name in entry} for x, y, entry in info.matrix} == pairs
        assert set(info.core) == {table.names[min(clause)] for clause in pairs.values() if len(clause) == 1}

        decisions = counted.row_numbers if criterion == "keys" else counted.decisions
        rows = list(zip(counted.row_numbers.tolist(), counted.codes[subset].T.tolist(), decisions, strict=True))
        region = [
            number
            for number, ours, decision in rows
            if all(
                decision == other
                or any(u != v and (missing != "any" or u * v) for u, v in zip(ours, theirs, strict=True))
                for _, theirs, other in rows
            )
        ]
        assert problem.positive_region(info.subset["attributes"]) == region
        assert info.subset["dependency"] == (len(region) / len(rows) if rows else 1)


def test_values_too_many_for_one_sort_key():
    random = np.random.default_rng(0)
    cells = random.integers(0, 3000, (3000, 9))
    cells = np.concatenate([cells, cells[:3]])
    cells[[-3, -2, -1], [0, 4, 8]] += 5000
    assert Problem.from_arrays(cells, np.arange(len(cells))).core == ("a1", "a5", "a9")
