"""Packed sets, on both sides of the sizes at which a faster way takes over."""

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
