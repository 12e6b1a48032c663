"""Whether a set suffices, from what the search has seen lately if that settles it, and else from the rows.

A table holds the verdicts on single sets. Two rings hold the latest reducts, which settle their supersets, and the
latest clauses, which settle the sets that miss them. A ring is read from its newest end, and only as far as would repay
a pass over the rows. All three have a fixed size, and none of them can change an answer.
"""

import numpy as np

from satreduct.kernels.arguments import LANES
from satreduct.kernels.disorder import CLAUSES, OUTSIDE, REDUCTS, Levels, PackedRows, Path, Threshold
from satreduct.kernels.lanes import NONE, Pointer, Word, compiled, equal, flagged, load, row
from satreduct.kernels.levels import MIXER, called, spend, stays_within

FAILS, SUFFICES = Word(1), Word(2)
PLACES_AN_ENTRY = 4  # of a ring, read for each entry that a pass would take


@called
def suffices(table: PackedRows, goal: Threshold, levels: Levels, tree: Path, level: int, attributes: Pointer) -> bool:
    """The level is split by some of the attributes, and has all of them in its scope."""
    known, outside, words = _place_of(tree, attributes), row(tree.sets, OUTSIDE), tree.sets.shape[1]
    different = NONE
    for w in range(words):
        different |= known[w] ^ attributes[w]
        outside[w] = ~attributes[w]
    spend(levels, 30 + 2 * words)
    if known[words] and not different:
        return bool(known[words] == SUFFICES)
    reach = PLACES_AN_ENTRY * row(levels.lengths, level)[0]
    if _one_avoids(levels, tree, CLAUSES, attributes, 2 * reach):
        verdict = False
    elif _one_avoids(levels, tree, REDUCTS, outside, reach):
        verdict = True
    else:
        verdict = stays_within(table, levels, level, attributes, goal.allowed)
    remember(tree, attributes, verdict)
    return verdict


@compiled
def remember(tree: Path, attributes: Pointer, verdict: bool) -> None:
    known, words = _place_of(tree, attributes), tree.sets.shape[1]
    for w in range(words):
        known[w] = attributes[w]
    known[words] = SUFFICES if verdict else FAILS


@compiled
def _place_of(tree: Path, attributes: Pointer) -> Pointer:
    """The one place where a set can be remembered. A later set takes it over."""
    mixed = NONE
    for w in range(tree.sets.shape[1]):
        mixed = (mixed ^ mixed >> Word(32) ^ attributes[w]) * MIXER
    return row(tree.memory, np.int64((mixed >> Word(32)) * Word(len(tree.memory)) >> Word(32)))


@compiled
def keep_failure(levels: Levels, tree: Path, attributes: Pointer) -> None:
    _keep(levels, tree, CLAUSES, attributes, ~NONE)


@compiled
def keep_success(levels: Levels, tree: Path, attributes: Pointer) -> None:
    _keep(levels, tree, REDUCTS, attributes, NONE)


@compiled
def _keep(levels: Levels, tree: Path, kind: int, attributes: Pointer, flipped: Word) -> None:
    kept, ring, size = row(levels.counters, kind), row(tree.latest, kind), tree.latest.shape[2]
    for w in range(tree.sets.shape[1]):
        ring[w * size + (kept[0] & size - 1)] = attributes[w] ^ flipped
    kept[0] += 1


@compiled
def _one_avoids(levels: Levels, tree: Path, kind: int, attributes: Pointer, reach: int) -> bool:
    """Whether one of about the latest `reach` sets of a kind holds none of the attributes."""
    kept, ring, size = row(levels.counters, kind)[0], row(tree.latest, kind), tree.latest.shape[2]
    words, read, found = tree.sets.shape[1], 0, False
    while read < min(kept, size, reach) and not found:
        place = kept - 1 - read & size - LANES
        met = load(ring, place) & attributes[0]
        for w in range(1, words):
            met = met | load(ring, w * size + place) & attributes[w]
        found, read = flagged(equal(met, NONE)) > 0, read + LANES
    spend(levels, read * words // 6)
    return found
