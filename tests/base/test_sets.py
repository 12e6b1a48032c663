"""Packed sets, on both sides of the sizes at which a faster way takes over."""

from random import Random

import numpy as np
import pytest

from satreduct.base import sets


@pytest.mark.parametrize("width", [1, 13, 14, 63, 64, 65, 80, 81, 700])
@pytest.mark.parametrize("count", [0, 5, 2100])
def test_against_flags(width, count):
    flags = np.random.default_rng(width).random((count, width)) < np.linspace(0, 1, count)[:, None]
    family, tokens = sets.pack(flags), [f"a{number}" for number in range(width)]
    expected = [np.flatnonzero(row).tolist() for row in flags]
    assert [list(sets.members(mask)) for mask in sets.to_masks(family)] == expected
    assert list(sets.spelling(family, tokens)) == [tuple(tokens[a] for a in row) for row in expected]
    assert sets.first_attributes(family).tolist() == [min(row, default=64 * family.shape[1]) for row in expected]
    assert sets.degrees(family)[:width].tolist() == flags.sum(axis=0).tolist()
    assert list(zip(*sets.entries(family), strict=True)) == list(zip(*flags.nonzero(), strict=True))
    assert sets.sizes(family).tolist() == list(map(len, expected))
    assert sets.union(family[: count // 2 + 3]) == sets.mask_of(flags[: count // 2 + 3].nonzero()[1])


@pytest.mark.parametrize("width", [40, 65, 700, 5000])
@pytest.mark.parametrize("longest", [2, 4, 12])
def test_the_canonical_order_is_the_same_for_short_and_long_sets(width, longest):
    """Or a listing would depend on the long clauses that were absorbed on the way."""
    random = Random(width)
    masks = [sets.mask_of(random.sample(range(width), random.randint(0, longest))) for _ in range(1500)]
    family = sets.from_masks(masks + masks[:50], sets.words_for(width))
    with_a_long_one = np.concatenate([family, ~np.zeros_like(family[:1])])
    ordered = sets.to_masks(sets.canonical(family))
    assert ordered == sets.to_masks(sets.canonical(with_a_long_one))[:-1]
    assert sorted(ordered) == sorted(set(masks))
    rows, attributes = sets.entries(family[:1500])
    assert [sets.mask_of(attributes[rows == row]) for row in range(1500)] == masks
