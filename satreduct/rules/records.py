"""Batches of rules, as the matrices that `kernels.rule_arguments` describes."""

from collections.abc import Sequence

import numpy as np

from satreduct.base.sets import Integers
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, MATCHED, SIZE, SUPPORT, Records


def blank(count: int, size: int) -> Records:
    """Room for so many rules of up to that many conditions."""
    return np.zeros((count, CONDITIONS + size), np.int32)


def trimmed(rules: Records) -> Records:
    """A copy without the columns that no rule uses."""
    return rules[:, : CONDITIONS + rules[:, SIZE].max(initial=0)].copy()


def joined(batches: Sequence[Records]) -> Records:
    if len(batches) == 1:
        return batches[0]
    rules = blank(sum(map(len, batches)), max((batch.shape[1] - CONDITIONS for batch in batches), default=0))
    start = 0
    for batch in batches:
        rules[start : start + len(batch), : batch.shape[1]] = batch
        start += len(batch)
    return rules


def by_strength(rules: Records) -> Integers:
    """The order by support, then confidence, then brevity, then the table's order of classes and columns."""
    keys = -rules[:, SUPPORT], rules[:, MATCHED], rules[:, SIZE], rules[:, CONCLUSION], *rules[:, CONDITIONS:].T
    return np.lexsort(keys[::-1])


def strongest_first(rules: Records) -> Records:
    """Each once."""
    rules = rules[by_strength(rules)]
    distinct = np.ones(len(rules), np.bool_)
    distinct[1:] = (rules[1:] != rules[:-1]).any(axis=1)
    return rules[distinct]
