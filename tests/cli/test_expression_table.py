"""From genes as rows and a file of labels to the genes that matter, as the manual does it."""

import numpy as np
import pandas as pd
import pytest

import satreduct
from satreduct.errors import InputError

PLANTED = ["G0", "G1", "G2"]


def expression(**options):
    sick = pd.Series([0, 1] * 15).add_prefix("S")
    levels = np.random.default_rng(0).normal(size=(12, len(sick)))
    levels[: len(PLANTED)] += 8 * sick.to_numpy()
    genes = pd.DataFrame(levels, [f"G{number}" for number in range(len(levels))], sick.index)
    return satreduct.load(genes, transpose=True, labels=sick, **options)


def test_raw_measurements_are_not_ranked():
    with pytest.raises(InputError, match='discretize="mdl"'):
        expression().importance()


@pytest.mark.parametrize("options", [{"discretize": "mdl"}, {"tolerance": 0.1}])
def test_either_remedy_finds_the_planted_genes(options):
    ranked = expression(**options).importance(top=3, orders=40).attributes
    assert sorted(one.name for one in ranked) == PLANTED
