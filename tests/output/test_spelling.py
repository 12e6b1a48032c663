"""The kernel spells as plain Python does, by attributes and by octets."""

import numpy as np
import pytest

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.output.formats import Lines


@pytest.mark.parametrize("attributes", [1, 8, 13, 64, 65, 150])
@pytest.mark.parametrize("longest", [1, 2, 9, 45])
@pytest.mark.parametrize("density", [0.03, 0.5, 1])
def test_the_kernel_spells_as_python_does(attributes, longest, density):
    random = np.random.default_rng(attributes)
    tokens = tuple(random.bytes(length) for length in random.integers(1, longest + 1, attributes))
    family = sets.pack(random.random((40, attributes)) < density)
    family[7] = 0
    for lines in (
        Lines(tokens),
        Lines(tokens, b"{", b", ", b"}\n"),
        Lines(tokens, b"a long opening, this ", b" ", b" 0\n"),
    ):
        with tuned.changed(spelling_kernel_sets=0):
            spelled = bytes(lines(family))
        assert spelled == lines(family)


def test_memory_is_used_again_only_once_its_text_is_dropped():
    tuned.change(spelling_kernel_sets=0)
    lines, first, second = Lines((b"a", b"b")), sets.from_masks([1], 1), sets.from_masks([2], 1)
    part = lines(first)[:1]
    address = np.frombuffer(part, np.uint8).ctypes.data
    held = lines(second)
    assert (part, held) == (b"a", b"b\n")
    del part
    assert np.frombuffer(lines(second), np.uint8).ctypes.data == address
