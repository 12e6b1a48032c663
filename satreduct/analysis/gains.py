"""Each attribute's gain in information over chance, in random orders of the attributes: draws of its Shapley value.

The Shapley value is the mean, over the levels k, of what an attribute adds to k others taken at random. An order gives
such a set for each level, and every attribute outside that set is tried on it. An attribute lies outside with a chance
of (n - k) / n, so its gain counts 1 / (n - k). Deep levels differ little from their neighbours, so they form bands, and
one level drawn from a band stands for it. Each order is thus an unbiased draw for all attributes at once.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.random import Generator

from satreduct import kernels
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.discern.comparison import Comparison
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.gain_arguments import (
    FLOATS,
    ORDER,
    Centres,
    Chance,
    Columns,
    Floats,
    Orders,
    Room,
    Stretches,
    Tallies,
)
from satreduct.table.model import MISSING

BAND_GROWTH = 3  # a band that starts at level k has 1 + k // 3 levels
EXACT_SIZES, KNOT_RATIO = 256, 1.04  # between the knots of larger groups, chance is interpolated to 0.0001 bits


class Gains(Protocol):
    def draw(self, orders: int, random: Generator, check: Callable[[], None]) -> tuple[Floats, int]:
        """The gains in bits, a row for each order, and the work. `check` is called a few times a second."""


def gains_of(comparison: Comparison, clock: Clock) -> Gains:
    return GroupGains(comparison, clock) if comparison.related(clock).partitions else NeighbourGains(comparison, clock)


def _random_orders(count: int, attributes: int, random: Generator) -> Orders:
    weights, start = np.zeros((count, attributes)), 0
    while start < attributes:
        end = min(attributes, start + 1 + start // BAND_GROWTH)
        levels = random.integers(start, end, count)
        weights[np.arange(count), levels] = (end - start) / (attributes - levels)
        start = end
    orders = random.permuted(np.tile(np.arange(attributes, dtype=np.int64), (count, 1)), axis=1)
    return Orders(orders, weights, np.zeros_like(weights))


class GroupGains:
    """Where the rows that agree on a set form groups. `kernels.gains` explains the method."""

    def __init__(self, comparison: Comparison, clock: Clock) -> None:
        rows, classes = comparison.distinct(clock)
        by_label = np.argsort(rows.labels, kind="stable")
        radices = np.array(list(enumerate(rows.radices)), np.int64)
        repeats = classes.sizes[by_label].astype(np.int64)
        labels = rows.labels[by_label].astype(np.int64)
        self._columns = Columns(rows.codes.take(by_label, axis=1), radices, labels, repeats)
        self._rows = comparison.table.rows
        self._chance = _chance(self._columns, self._rows, clock)

    def draw(self, orders: int, random: Generator, check: Callable[[], None]) -> tuple[Floats, int]:
        drawn, room, work = _random_orders(orders, len(self._columns.codes), random), self._room(), 0
        while room.place[ORDER] < orders:
            check()
            work += kernels.call("gains.gather", self._columns, self._chance, drawn, room, tuned.task_work)
        return drawn.gains / self._rows, work

    def _room(self) -> Room:
        rows, knots = len(self._columns.labels), self._chance.entropies.shape[1] + 1
        return Room(
            place=np.zeros(6, np.int64),
            groups=np.empty((2, 2, rows), np.int64),
            work=np.empty((8, rows), np.int64),
            repeats=np.empty(rows, np.int64),
            runs=np.empty((rows, 2), np.int64),
            counts=np.zeros((2, self._columns.radices[:, 1].max()), np.int64),
            shares=np.empty(knots),
            knots=np.empty(knots, np.int64),
            entropy=np.empty(1),
        )


def _chance(columns: Columns, rows: int, clock: Clock) -> Chance:
    sizes = np.arange(rows + 1).clip(min=1)
    steps = int(np.log(max(1, rows / EXACT_SIZES)) / np.log(KNOT_RATIO)) + 2
    larger = np.rint(np.geomspace(min(rows, EXACT_SIZES), rows, steps))
    knots = np.union1d(sizes[:EXACT_SIZES], larger).astype(np.int64)
    logs = sizes * np.log2(sizes)

    # Values that occur equally often have the same table, whichever attribute they belong to.
    tallies = [np.bincount(cells, columns.repeats) for cells in columns.codes]
    counts, kinds = np.unique(np.concatenate(tallies).astype(np.int64), return_inverse=True)
    values = np.zeros((len(tallies), len(counts)))  # of each attribute, that occur so often
    np.add.at(values, (np.arange(len(tallies)).repeat(list(map(len, tallies))), kinds), 1)
    means, step = np.empty((len(counts), len(knots))), max(1, tuned.knotted_cells // len(knots))
    for at in range(0, len(counts), step):
        clock.check()
        kernels.call("gains.expect", counts[at : at + step], knots, logs, means[at : at + step])
    entropies = (logs[knots] - values @ means) / knots
    return Chance(logs, np.interp(np.log(sizes), np.log(knots), np.arange(len(knots))), entropies)


class NeighbourGains:
    """Where being alike is not transitive, each row has a neighbourhood in place of a group.

    The entropy that a set leaves is then the mean of -log(share of a row's neighbours that agree with its decision),
    which for groups is the usual one. Each order takes a few rows at random, and one shuffle. Under dominance a row's
    neighbours are those that it dominates, which agree unless their decision is better; or, by a coin, the reverse.
    """

    def __init__(self, comparison: Comparison, clock: Clock) -> None:
        relation = comparison.relation
        self._attributes, self._rows = relation.codes.shape
        self._centres = min(self._rows, max(1, tuned.order_pair_cells // relation.codes.size))
        numbers = np.zeros((3, self._attributes + -self._attributes % FLOATS, self._rows), np.float32)
        for attribute, wild in enumerate(relation.wild.tolist()):
            clock.check()
            numbers[:, attribute] = relation.places(attribute)
            numbers[:, attribute, (relation.codes[attribute] == MISSING) & wild] = np.nan
        places, lows, highs = np.ascontiguousarray(numbers.swapaxes(1, 2))
        reach, labels = np.array([relation.reach], np.float32), comparison.decisions.astype(np.int64)
        self._stretches = Stretches(places, lows, highs, reach, labels, int(relation.directed))

    def draw(self, orders: int, random: Generator, check: Callable[[], None]) -> tuple[Floats, int]:
        drawn, work = _random_orders(orders, self._attributes, random), 0
        for order, weights, gains in zip(*drawn, strict=True):
            check()
            work += self._gather(order, weights, gains, random)
        return drawn.gains / self._centres, work

    def _gather(self, order: Int64s, weights: Floats, gains: Floats, random: Generator) -> int:
        rows, coin = random.choice(self._rows, self._centres, replace=False), int(random.integers(2))
        levels = np.flatnonzero(weights)
        centres = Centres(rows, coin, random.permutation(self._rows), order, levels)
        padded = self._stretches.places.shape[1]
        counts = np.zeros((len(rows), len(levels), 2, 2, padded), np.int32)  # by agreeing, and by being shuffled
        tallies = Tallies(counts.reshape(-1, 2 * padded), np.empty(2 * padded, np.float32))
        work = kernels.call("neighbourhoods.count", self._stretches, centres, tallies)
        counts = counts[..., : self._attributes]
        entropies = np.log2(1 + counts[:, :, 0] / counts[:, :, 1]).sum(axis=0)  # each row is its own neighbour
        unused = np.argsort(order) >= levels[:, None]
        gains += weights[levels] @ ((entropies[:, 1] - entropies[:, 0]) * unused)
        return work + tuned.order_work + tuned.gain_term_work * (counts.size + 3 * self._rows)
