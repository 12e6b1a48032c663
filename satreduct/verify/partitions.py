"""Rows sorted into blocks of equal values, and the pairs of rows inside the blocks."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers

Indices = NDArray[np.int64]
RowPairs = tuple[Indices, Indices]  # each x, and its y


def checked[Item](items: Iterable[Item], clock: Clock) -> Iterator[Item]:
    """The items, with a look at the clock before each."""
    for item in items:
        clock.check()
        yield item


def partition(shape: int | tuple[int, ...], columns: Iterable[Integers]) -> Indices:
    """A block number for each position, from 0, equal exactly where all the columns are.

    The columns hold no negative value and broadcast to `shape`. They are read as the digits of one number, which is
    renumbered before it can overflow, so nothing is left to the luck of a hash.
    """
    keys, span = np.zeros(shape, np.int64), 1
    for column in columns:
        base = int(column.max(initial=0)) + 1
        if span * base >= 2**63:
            keys, span = _renumbered(keys, span), keys.size
            if keys.max(initial=-1) + 1 == keys.size:  # all differ already
                return keys
        keys *= base
        keys += column
        span *= base
    return _renumbered(keys, span)


def _renumbered(keys: Indices, span: int) -> Indices:
    if span > 4 * keys.size:
        return np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
    used = np.zeros(span, np.bool_)
    used[keys] = True
    return (np.cumsum(used) - 1)[keys]


def distinct(numbers: Indices) -> Indices:
    """Ascending. `np.unique` hashes, which is many times slower on millions."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) != 0]


def rivals(blocks: Indices, sides: Integers) -> Indices:
    """For each position, how many others share its block but not its side."""
    teams = partition(blocks.shape, [blocks, sides])
    return np.bincount(blocks.ravel())[blocks] - np.bincount(teams.ravel())[teams]


def rival_pairs(blocks: Indices, sides: Integers, batch: int, clock: Clock) -> Iterator[RowPairs]:
    """Each pair of positions that share a block but not a side, once, about `batch` at a time."""
    teams = partition(len(blocks), [blocks, sides])
    order = np.argsort(teams, kind="stable")
    # In this order, the rivals that follow a position lie between the end of its team and the end of its block.
    starts = np.cumsum(np.bincount(teams))[teams[order]]
    counts = np.cumsum(np.bincount(blocks))[blocks[order]] - starts
    before = np.concatenate([[0], np.cumsum(counts)])
    low = 0
    while before[low] < before[-1]:
        clock.check()
        high = min(int(np.searchsorted(before, before[low] + batch)), len(order))
        run = slice(low, high)
        partners = np.arange(before[low], before[high]) + np.repeat(starts[run] - before[run], counts[run])
        yield np.repeat(order[run], counts[run]), order[partners]
        low = high
