"""For each query, the points that lie outside its stretches by no more than the reach.

Each attribute's values fall into a few buckets, and a bucket has the set of the points that some query in it might
find. The sets of a query's buckets are intersected, a block of points in one vector, and only the points that are left
are measured. The same is done first with a bit for each block, which passes over those that are far away.
"""

import numpy as np

from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.lanes import ALL, NONE, ONE, Pointer, compiled, load, lowest, row, spread, store
from satreduct.kernels.nearness import BLOCK_POINTS, FOUND, LOST, TESTED, Askers, BucketSets, Losses, Scratch
from satreduct.kernels.rowsets import Vector, occupied, span

QUERY_WORK, SET_WORK, POINT_WORK = 4, 2, 2  # each for one attribute
SETS_AT_ONCE = 4  # between two looks at whether any point is left


@compiled
def near(
    index: BucketSets, askers: Askers, scratch: Scratch, pairs: Int64s, totals: Int64s, room: int, budget: int
) -> int:
    """Write (query, point) pairs. Returns how many queries are done.

    It stops after the query that takes it past `room` pairs or the budget of work.
    """
    query = totals[FOUND] = totals[TESTED] = 0
    while query < len(askers.points) and totals[FOUND] < room and totals[TESTED] < budget:
        totals[TESTED] += _search(index, askers, query, scratch, pairs, row(totals, 0))
        query += 1
    return query


@compiled
def confuse(
    index: BucketSets,
    askers: Askers,
    losses: Losses,
    scratch: Scratch,
    pairs: Int64s,
    totals: Int64s,
    room: int,
    budget: int,
) -> int:
    """As `near`, with pairs of rows, which lose their weights. Only a row that has its weight asks."""
    rows, weights = row(losses.rows, 0), row(losses.weights, 0)
    query = totals[FOUND] = totals[TESTED] = totals[LOST] = 0
    while query < len(askers.points) and totals[FOUND] < room and totals[TESTED] < budget:
        asker, at = rows[row(askers.points, query)[0]], totals[FOUND]
        if weights[asker]:
            totals[TESTED] += _search(index, askers, query, scratch, pairs, row(totals, 0))
        query += 1
        if totals[FOUND] > at:
            rival = rows[row(pairs, 1)[at]]
            row(pairs, 0)[at], row(pairs, 1)[at] = asker, rival
            totals[LOST] += weights[asker] + weights[rival]
            weights[asker] = weights[rival] = 0
            if totals[LOST] > losses.allowed:
                break
    return query


@compiled
def _search(index: BucketSets, askers: Askers, query: int, scratch: Scratch, pairs: Int64s, totals: Pointer) -> int:
    """Returns the work."""
    count, chosen, words = len(askers.attributes), row(scratch.sets, 0), row(scratch.words, 0)
    attributes, buckets = row(askers.attributes, 0), row(index.buckets, row(askers.points, query)[0])
    for at in range(count):
        chosen[at] = row(index.starts, attributes[at])[0] + buckets[attributes[at]]
    first, last = row(askers.firsts, query)[0], row(askers.lasts, query)[0]
    first_block, last_block = first // BLOCK_POINTS, (last + BLOCK_POINTS - 1) // BLOCK_POINTS
    work, enough = QUERY_WORK * count, totals[FOUND] + askers.most
    for group in range(first_block >> 6, (last_block + 63) >> 6):
        blocks = span(first_block, last_block, group)
        for at in range(count):
            blocks &= row(index.blocks, group)[chosen[at]]
        work += count
        while blocks:
            block = 64 * group + lowest(blocks)
            blocks &= blocks - ONE
            points, used = _common(row(index.points, block), chosen, count)
            work += SET_WORK * used
            filled = occupied(points)
            store(words, 0, points)
            while filled:
                w = LANES * block + lowest(filled)
                left = words[lowest(filled)] & span(first, last, w)
                filled &= filled - ONE
                while left:
                    point = 64 * w + lowest(left)
                    left &= left - ONE
                    work += POINT_WORK * count
                    if _is_within(index, askers, row(askers.points, query)[0], point):
                        row(pairs, 0)[totals[FOUND]], row(pairs, 1)[totals[FOUND]] = query, point
                        totals[FOUND] += 1
                        if totals[FOUND] == enough:
                            return work
    return work


@compiled
def _common(block: Pointer, chosen: Pointer, count: int) -> tuple[Vector, int]:
    """The block's points that are in all the chosen sets, and how many sets it took to know."""
    points, used = spread(ALL), 0
    while used < count and occupied(points) != NONE:
        for at in range(used, used + SETS_AT_ONCE):
            points = points & load(block, LANES * chosen[min(at, count - 1)])
        used += SETS_AT_ONCE
    return points, used


@compiled
def _is_within(index: BucketSets, askers: Askers, asker: int, point: int) -> bool:
    """A cell that matches anything is NaN, which lies outside nothing."""
    places, lows, highs = row(index.places, point), row(index.lows, asker), row(index.highs, asker)
    squares, zero = np.float32(0), np.float32(0)
    for at in range(len(askers.attributes)):
        attribute = row(askers.attributes, at)[0]
        above, below = places[attribute] - highs[attribute], lows[attribute] - places[attribute]
        outside = above if above > below else below
        outside = outside if outside > zero else zero
        squares += outside * outside
    return bool(squares <= askers.reach[0])
