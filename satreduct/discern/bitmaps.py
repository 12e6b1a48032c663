"""Lays a table out for `kernels.bitmaps`, which explains the method.

One layout serves every set of attributes, and does well however many they are. It does badly where a row's neighbours
are a tiny part of its buckets, which is where a tree does well.

Rows are sorted by label, so that the labels sought are a range. Within a label they are sorted by the leading bits of
their buckets, so that a block holds rows that are close. Whether a row is idle counts as one more attribute.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.proposing import Found, Proposer, Search, scattered
from satreduct.discern.relations import Relation
from satreduct.discern.rows import Rows
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.nearness import BLOCK_POINTS, FOUND, TESTED, Askers, BucketSets, Bytes, Float32s, Losses, Scratch
from satreduct.table.model import MISSING

FEWEST_BUCKETS, MOST_BUCKETS = 8, 64
SORTING_BITS = 24  # of the buckets; more would only order the rows within a block


class Bitmaps(Proposer):
    def __init__(self, rows: Rows, mirrored: bool, clock: Clock) -> None:
        """If it is mirrored, a row finds those that are alike to it, and not those that it is alike to."""
        relation, self._batch = rows.relation, tuned.bitmap_queries
        most = min(max(8 * tuned.bitmap_bytes // relation.codes.size, FEWEST_BUCKETS), MOST_BUCKETS)
        scales = [_scale(relation, attribute, mirrored, most, clock) for attribute in range(len(relation.codes))]
        sharpest = np.argsort([scale.passing for scale in scales], kind="stable")
        self._ranks, self._order = np.argsort(sharpest).tolist(), _close_together(rows, scales, sharpest)
        self._upward, self._downward = not mirrored, mirrored or not relation.directed
        self._positions, self._labels = np.argsort(self._order), rows.labels[self._order]
        self._before = np.append(0, np.cumsum(np.bincount(rows.labels)))  # the rows with a lower label
        self._reach = np.array([relation.reach], np.float32)
        idle = np.zeros(len(self._order), np.uint8) if rows.idle is None else rows.idle[self._order].view(np.uint8)
        columns = [*relation.codes.take(self._order, axis=1), idle]
        self._index = _laid_out([*scales, _IDLENESS], columns, bool(relation.reach), clock)

    @staticmethod
    def work(rows: Rows) -> int:
        """Of building one."""
        return len(rows.codes) * (tuned.bitmap_attribute_work + len(rows.labels) * tuned.bitmap_cell_work)

    def confuse(self, attributes: int, weights: Int64s, allowed: int) -> Iterator[tuple[int, Integers, int]]:
        """Set to 0 the weights of the rows that have a rival, until more than allowed is lost.

        Each slice gives the weight that it took, the pairs that it went by, and its work.
        """
        (chosen, scratch), (pairs, totals), queries = self._counting(attributes), self._room(1), self._every_query
        while queries.shape[1]:
            askers = Askers(queries[0], queries[1], queries[2], chosen, self._reach, 1)
            losses = Losses(self._order.astype(np.int64, copy=False), weights, allowed)
            limits = tuned.proposed_pairs, tuned.boxed_slice_work
            end = kernels.call("bitmaps.confuse", self._index, askers, losses, scratch, pairs, totals, *limits)
            found, work, lost = totals.tolist()
            yield lost, pairs[:, :found], tuned.bitmap_call_work + work
            queries, allowed = queries[:, end:], allowed - lost

    @cached_property
    def _every_query(self) -> Int64s:
        """Each row with the range of the higher labels, and with that of the lower. Scattered, they find some soon."""
        points, labels = np.arange(len(self._order)), self._labels
        upward = np.stack([points, self._before[labels + 1], np.full_like(points, len(points))])
        downward = np.stack([points, np.zeros_like(points), self._before[labels]])
        queries = np.hstack([upward] * self._upward + [downward] * self._downward)
        queries = queries[:, queries[1] < queries[2]]
        return queries.take(scattered(queries.shape[1]), axis=1)

    def _search(self, batch: Integers, sought: Search) -> Found:
        (chosen, scratch), (pairs, totals) = self._counting(sought.attributes), self._room(sought.most)
        firsts, lasts = self._before[sought.lowest[batch]], self._before[sought.highest[batch] + 1]
        askers = Askers(self._positions[batch], firsts, lasts, chosen, self._reach, sought.most)
        limits = tuned.proposed_pairs, tuned.boxed_slice_work
        end = kernels.call("bitmaps.near", self._index, askers, scratch, pairs, totals, *limits)
        rows, partners = pairs[:, : totals[FOUND]]
        return Found(batch[rows], self._order[partners], batch[:end], tuned.bitmap_call_work + int(totals[TESTED]))

    def _counting(self, attributes: int) -> tuple[Int64s, Scratch]:
        """The attributes that shut out most come first, and idleness last."""
        chosen = np.array([*sorted(sets.members(attributes), key=self._ranks.__getitem__), len(self._ranks)], np.int64)
        return chosen, Scratch(np.empty_like(chosen), np.empty(LANES, np.uint64))


class _Scale(NamedTuple):
    """One attribute, with an entry for each code."""

    places: Float32s
    lows: Float32s
    highs: Float32s
    buckets: Bytes
    firsts: Bytes  # the first bucket that may find it,
    lasts: Bytes  # and the last
    wild: bool  # the first bucket finds all
    passing: float  # the share of all pairs that its buckets let through


_NOWHERE, _FLAGS = np.zeros(2, np.float32), np.array([0, 1], np.uint8)
# A row that is not idle may find all rows, and an idle one only those that are not.
_IDLENESS = _Scale(_NOWHERE, _NOWHERE, _NOWHERE, _FLAGS, np.zeros_like(_FLAGS), _FLAGS[::-1], False, 1)


def _scale(relation: Relation, attribute: int, mirrored: bool, most: int, clock: Clock) -> _Scale:
    """Places and stretches ascend with the codes, so the buckets that may find a code are consecutive."""
    clock.check()
    codes, wild = relation.codes[attribute], bool(relation.wild[attribute])
    counts = np.bincount(codes)
    present, examples = np.flatnonzero(counts), np.zeros(len(counts), np.int64)
    examples[codes] = np.arange(len(codes))
    places, lows, highs = (each.take(examples[present]).astype(np.float32) for each in relation.places(attribute))
    if mirrored:
        lows, highs = places[np.searchsorted(highs, places)], places[np.searchsorted(lows, places, side="right") - 1]
    opens = _opening(counts[present], most)
    slack = 1.001 * np.sqrt(relation.reach)
    lowest, highest = lows[opens].astype(float) - slack, highs[np.roll(opens, -1)].astype(float) + slack
    firsts, lasts = np.searchsorted(highest, places), np.searchsorted(lowest, places, side="right") - 1
    buckets = np.cumsum(opens) - 1
    if wild and counts[MISSING]:
        places[0] = lows[0] = highs[0] = np.nan
        lasts[0] = buckets[-1]
    before = np.append(0, np.cumsum(np.bincount(buckets, counts[present])))
    passing = float(counts[present] @ (before[lasts + 1] - before[firsts])) / len(codes) ** 2
    numbers, marks = np.zeros((3, len(counts)), np.float32), np.zeros((3, len(counts)), np.uint8)
    numbers[:, present], marks[:, present] = (places, lows, highs), (buckets, firsts, lasts)
    return _Scale(numbers[0], numbers[1], numbers[2], marks[0], marks[1], marks[2], wild and counts[MISSING], passing)


def _opening(counts: Integers, most: int) -> sets.Flags:
    """Which values open a bucket. The first, which may be the missing one, has its own, and so has a common one."""
    if len(counts) <= most:
        return np.ones(len(counts), np.bool_)
    ends = np.cumsum(counts)
    share = -(-ends[-1] // most)
    opens = np.diff((ends - counts) // share, prepend=-1) > 0
    opens[:2] = True
    return opens | (counts >= share)


def _close_together(rows: Rows, scales: list[_Scale], sharpest: Integers) -> Integers:
    """Each bit of the key halves the attribute whose buckets then shut out most."""
    splits = sorted(
        (scales[attribute].passing + 1 - 0.5**depth, attribute, depth)
        for attribute in sharpest[:SORTING_BITS].tolist()
        for depth in range(int(scales[attribute].buckets.max()).bit_length())
    )
    keys = rows.labels.astype(np.int64)
    for _, attribute, depth in splits[:SORTING_BITS]:
        buckets = scales[attribute].buckets.astype(np.int64)
        halves = (buckets << depth + 1) // (buckets.max() + 1) & 1
        keys <<= 1
        keys |= halves.take(rows.codes[attribute])
    return np.argsort(keys, kind="stable")


def _laid_out(scales: list[_Scale], columns: list[Integers], points_only: bool, clock: Clock) -> BucketSets:
    """With `points_only`, each stretch is just its row's place."""
    starts = np.cumsum([0, *(int(scale.buckets.max()) + 1 for scale in scales)])
    points = np.empty((-(-len(columns[0]) // BLOCK_POINTS), starts[-1], LANES), np.uint64)
    for scale, codes, start, end in zip(scales, columns, starts, starts[1:], strict=False):
        clock.check()
        points[:, start:end] = _found_by_buckets(scale, codes).reshape(end - start, -1, LANES).swapaxes(0, 1)

    def cells(field: str) -> np.ndarray:
        clock.check()
        by_attribute = [getattr(scale, field).take(codes) for scale, codes in zip(scales, columns, strict=True)]
        return np.ascontiguousarray(np.array(by_attribute).T)

    places = cells("places")
    lows, highs = (places, places) if points_only else (cells("lows"), cells("highs"))
    blocks = np.ascontiguousarray(sets.pack(np.bitwise_or.reduce(points, axis=2).T != 0).T)
    return BucketSets(points.reshape(len(points), -1), blocks, starts, cells("buckets"), places, lows, highs)


def _found_by_buckets(scale: _Scale, codes: Integers) -> Family:
    firsts, spans = scale.firsts.take(codes), (scale.lasts - scale.firsts).take(codes)
    buckets = np.arange(scale.buckets.max() + 1, dtype=np.uint8)[:, None]
    parts = np.array_split(buckets, min(len(buckets), len(buckets) * len(codes) // tuned.pair_cells + 1))
    # Below the first bucket, the difference wraps round to more than any span.
    found = np.vstack([sets.pack(some - firsts <= spans, LANES) for some in parts])
    if scale.wild:
        found[0] = ~np.uint64(0)
    return found
