"""What is kept of a stream of reducts: counts by size and by attribute, and a sample. None grows with the stream."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned


@dataclass(frozen=True)
class Census:
    sizes: dict[int, int]
    occurrences: list[int]  # one an attribute
    sample: Family  # uniform, and in random order, so that any prefix is a sample too


def census(batches: Iterable[Family], attributes: int) -> Census:
    """Each reduct draws a number, and the sample is those with the lowest, wherever the batches are cut."""
    words, random = sets.words_for(attributes), np.random.default_rng(0)
    by_size, occurrences = np.zeros(attributes + 1, np.int64), np.zeros(64 * words, np.int64)
    sample, draws = sets.empty(words), np.zeros(0)
    for batch in batches:
        by_size += np.bincount(sets.sizes(batch), minlength=attributes + 1)
        occurrences += sets.degrees(batch)
        drawn = random.random(len(batch))
        if len(lucky := np.flatnonzero(drawn < (draws[-1] if len(draws) == tuned.swap_sample else 1))):
            draws = np.concatenate([draws, drawn[lucky]])
            lowest = np.argsort(draws, kind="stable")[: tuned.swap_sample]
            sample, draws = np.concatenate([sample, batch[lucky]])[lowest], draws[lowest]
    sizes = {size: count for size, count in enumerate(by_size.tolist()) if count}
    return Census(sizes, occurrences[:attributes].tolist(), sample)
