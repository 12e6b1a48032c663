import random

import naive
import pytest

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of, to_masks, words_for
from satreduct.base.tunables import tuned
from satreduct.baselines.expansion import expansion
from satreduct.baselines.tree import red_hbs
from satreduct.errors import LimitError, TimeLimitError


def unguided(clauses, clock):
    return red_hbs(clauses, clock, guided=False)


each_method = pytest.mark.parametrize("method", [red_hbs, unguided, expansion])
PAIRS = from_masks((0b11 << 2 * pair for pair in range(30)), 1)


@each_method
@pytest.mark.parametrize("spacing", [1, 21])
def test_random_families(method, spacing):
    for seed in range(150):
        draw = random.Random(seed)
        columns = range(0, 8 * spacing, spacing)
        clauses = naive.minimal(draw.sample(columns, draw.randint(1, 4)) for _ in range(draw.randint(1, 10)))
        outcome = method(from_masks(map(mask_of, clauses), words_for(8 * spacing)), Clock())
        assert sorted(to_masks(outcome.reducts)) == sorted(map(mask_of, naive.hitting_sets(clauses)))
        assert len(outcome.reducts) <= outcome.peak_storage <= outcome.paths


@each_method
def test_no_clause_and_the_empty_clause(method):
    assert to_masks(method(from_masks([], 1), Clock()).reducts) == [0]
    assert to_masks(method(from_masks([0], 1), Clock()).reducts) == []


def test_guidance_saves_paths_and_depth_first_saves_storage():
    star = from_masks([0b1001, 0b1010, 0b1100], 1)
    assert (red_hbs(star, Clock()).paths, unguided(star, Clock()).paths) == (2, 4)
    cycle = from_masks([0b00011, 0b00110, 0b01100, 0b11000, 0b10001], 1)
    assert expansion(cycle, Clock()).peak_storage == red_hbs(cycle, Clock()).paths
    assert unguided(star, Clock()).peak_storage < unguided(star, Clock()).paths


@each_method
def test_a_tree_deeper_than_the_recursion_limit(method):
    outcome = method(from_masks([(1 << 1500) - 1], words_for(1500)), Clock())
    assert sorted(to_masks(outcome.reducts)) == [1 << column for column in range(1500)]


@each_method
def test_limits(method, monkeypatch):
    with pytest.raises(TimeLimitError):
        method(PAIRS, Clock(1e-9))
    tuned.change(max_tree_bytes=5000)
    with pytest.raises(LimitError):
        method(PAIRS, Clock())
