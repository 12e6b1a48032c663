"""A k-d tree that finds the rows which a row may be alike to, without visiting all of them.

Every relation comes down to bounds. On each axis a row has a coordinate and sets a bound, and y is alike to x when its
coordinates keep under x's bounds, give or take the relation's reach. An attribute gives two axes, one the mirror of the
other, less any on which no row can pass a bound. The labels that x asks about are two axes more, and a third keeps
apart the rows that ask for nothing.

The tree is a filter: floats round, and a wide table's further attributes are left out. It misses no alike row.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.discern.proposing import Found, Proposer, Search
from satreduct.discern.rows import Rows
from satreduct.kernels.nearness import FAN, FOUND, MOST_LEVELS, TESTED, BoxTree, Float32s, Queries
from satreduct.table.model import MISSING

FAR = 1e15  # past every coordinate, and its square still fits
HIGHEST, LOWEST, IDLE = range(3)  # the axes that every tree has
SAMPLED_BOUNDS, SAMPLED_POINTS = 64, 8


class Boxes(Proposer):
    def __init__(self, rows: Rows, attributes: int, mirrored: bool, clock: Clock) -> None:
        """In a mirrored tree, a row finds those that are alike to it, and not those that it is alike to."""
        self._batch, self._reach = tuned.boxed_queries, np.array([rows.relation.reach], np.float32)
        idle = np.zeros(len(rows.labels)) if rows.idle is None else rows.idle
        labels = rows.labels.astype(np.float32)
        below, above = labels - 1, -labels - 1
        axes = [(labels, below), (-labels, above), (idle.astype(np.float32), np.float32(1) - idle.astype(np.float32))]
        for attribute in islice(sets.members(attributes), tuned.boxed_attributes):
            clock.check()
            for points, bounds in _axes(rows, attribute):
                axes.append((-bounds, -points) if mirrored else (points, bounds))
        self._points = np.stack([points for points, _ in axes])
        self._bounds = np.stack([bounds for _, bounds in axes])
        del axes
        if rows.relation.directed:  # such a tree is asked about labels on one side only
            self._bounds[LOWEST if mirrored else HIGHEST] = FAR
        self._apart = float(np.sqrt(self._reach[0])) + 1  # a step between labels, as a distance
        self._order = self._k_d_order(clock)
        self._points[: IDLE + 1] *= self._apart
        self._bounds[IDLE] *= self._apart
        self._tree = _nested(self._points, self._order, clock)
        del self._points

    @staticmethod
    def work(rows: Rows, attributes: int) -> int:
        """Of building one."""
        axes = 3 + 2 * min(attributes.bit_count(), tuned.boxed_attributes)
        return tuned.boxing_work + len(rows.labels) * axes * tuned.boxed_cell_work

    def _search(self, batch: Integers, sought: Search) -> Found:
        bounds = np.ascontiguousarray(self._bounds.take(batch, axis=1).T)
        bounds[:, LOWEST], bounds[:, HIGHEST] = -sought.lowest[batch], sought.highest[batch]
        bounds[:, :IDLE] *= self._apart
        axes = np.arange(len(self._bounds), dtype=np.int64)
        (pairs, totals), node_work = self._room(sought.most), 10 + 4 * len(axes)
        queries, waiting = Queries(bounds, axes, self._reach, sought.most), np.empty((2, MOST_LEVELS), np.int64)
        tests = tuned.boxed_slice_work // node_work + 1
        end = kernels.call("boxes.near", self._tree, queries, waiting, pairs, totals, tuned.proposed_pairs, tests)
        rows, partners = pairs[:, : totals[FOUND]]
        return Found(batch[rows], self._order[partners], batch[:end], int(totals[TESTED]) * node_work)

    def _k_d_order(self, clock: Clock) -> Integers:
        """Halves the rows again and again, each part on the axis where that shuts out most of those who would ask."""
        count = self._points.shape[1]
        bounds = np.sort(self._bounds[:, :: count // SAMPLED_BOUNDS + 1], axis=1) + np.sqrt(self._reach[0]) / 2
        size = 1 << (count - 1).bit_length()
        order = np.arange(size)
        while size > FAN:
            clock.check()
            parts = order[: -(-count // size) * size].reshape(-1, size)
            real = np.minimum(count - size * np.arange(len(parts)), size)
            picks = real[:, None] * np.arange(SAMPLED_POINTS * 8 if len(parts) < 64 else SAMPLED_POINTS)
            sample = self._points[:, np.take_along_axis(parts, picks // picks.shape[1], axis=1)]
            passed = np.stack([np.searchsorted(*pair) for pair in zip(bounds, sample, strict=True)])
            askers = bounds.shape[1] + 0.5 - passed
            best = (askers.mean(axis=2) / askers.max(axis=2)).argmin(axis=0)
            keys = self._points.ravel().take(parts + count * best[:, None], mode="clip")
            keys[-1, real[-1] :] = np.inf
            halves = np.argpartition(keys, size // 2, axis=1)
            halves[-1] = np.argsort(keys[-1])  # so that the filling stays at the end
            parts[:] = np.take_along_axis(parts, halves, axis=1)
            size //= 2
        return order[:count]


def _axes(rows: Rows, attribute: int) -> Iterator[tuple[Float32s, Float32s]]:
    places, lows, highs = (each.astype(np.float32) for each in rows.relation.places(attribute))
    for points, bounds in (places.copy(), highs), (-places, -lows):
        if rows.relation.wild[attribute]:
            missing = rows.codes[attribute] == MISSING
            points[missing], bounds[missing] = -FAR, FAR
        if points.max() > bounds.min():
            yield points, bounds


def _nested(points: Float32s, order: Integers, clock: Clock) -> BoxTree:
    sizes = [-(-len(order) // FAN)]
    while sizes[0] > 1:
        sizes.insert(0, -(-sizes[0] // FAN))
    starts = np.cumsum([0, *sizes])
    corners = np.empty((starts[-1], len(points), FAN), np.float32)
    for axis, coordinates in enumerate(points):
        clock.check()
        children = coordinates.take(order)
        for start, size in zip(starts[-2::-1], sizes[::-1], strict=True):
            nodes = np.append(children, np.full(size * FAN - len(children), FAR, np.float32)).reshape(size, FAN)
            corners[start : start + size, axis], children = nodes, nodes.min(axis=1)
    return BoxTree(corners, starts[:-1].astype(np.int64))
