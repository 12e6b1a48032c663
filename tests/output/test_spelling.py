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
