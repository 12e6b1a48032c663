"""Tables and problems for the tests of approximate reducts."""

import naive
import numpy as np
from naive import qualities

from satreduct import Problem

RULES = [(criterion, "value") for criterion in qualities.CRITERIA] + [(one, "any") for one in qualities.BY_PAIRS]


def random_table(random, criterion, **shape):
    table = naive.random_table(random, **shape)
    table.decisions[0] = 1
    if criterion == "keys":
        table.decisions[:] = 1
    return table


def problem_of(table, **options):
    cells = [[code or None for code in row] for row in table.codes.T.tolist()]
    decisions = None if options["criterion"] == "keys" else [code or None for code in table.decisions.tolist()]
    return Problem.from_arrays(cells, decisions, names=table.names, **options)


def noisy_table(rows, attributes, values=3, seed=0):
    random = np.random.default_rng(seed)
    cells = random.integers(1, values + 1, (rows, attributes))
    return naive.table_of(cells, (cells[:, :3].sum(axis=1) + (random.random(rows) < 0.2)) % 3 + 1)
