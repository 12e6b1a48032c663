"""Refutes most sets of the last two levels of a bounded search without splitting any rows.

Take pairs of rows with different labels, each within a group and no row in two. Every such pair that stays together
adds at least a known amount of disorder. With one bit a pair, those that two attributes both fail to tell apart are an
intersection, so a few words of counting can show that the two leave too much.
"""

import numpy as np

from satreduct.kernels.arguments import LANES
from satreduct.kernels.disorder import (
    GROUP,
    KEYS,
    LEADERS,
    MASK,
    PARTS,
    ROW,
    RUN,
    SHIFT,
    SIEVE_WORDS,
    WORD,
    Levels,
    PackedRows,
    Tree,
)
from satreduct.kernels.lanes import NONE, Word, compiled, equal, flagged, load, popcount, row
from satreduct.kernels.levels import EVERY_BIT, column, spend


@compiled
def build(table: PackedRows, levels: Levels, tree: Tree, level: int, count: int, spare: int, wanted: int) -> int:
    """Fill `Tree.alike` for the candidates, from about `wanted` pairs. Returns its words a candidate."""
    pairs = _pair_off(levels, level, min(wanted, 64 * SIEVE_WORDS))
    if pairs <= spare:
        return 0
    lefts, rights, differences = row(levels.buffers, LEADERS), row(levels.buffers, PARTS), row(levels.buffers, KEYS)
    words, gathered = (pairs + 63) // 64, -1
    for at in range(pairs, 64 * words):
        differences[at] = EVERY_BIT
    for index in range(count):
        field, alike = row(table.fields, row(tree.candidates, index)[0]), row(tree.alike, index * words)
        if field[WORD] != gathered:
            gathered, plane = field[WORD], row(table.planes, field[WORD])
            for at in range(pairs):
                differences[at] = plane[lefts[at]] ^ plane[rights[at]]
            spend(levels, pairs)
        bits = Word(field[MASK] << field[SHIFT])
        for w in range(words):
            together = NONE
            for lane in range(0, 64, LANES):
                together |= flagged(equal(load(differences, 64 * w + lane) & bits, NONE)) << Word(lane)
            alike[w] = together
    spend(levels, count * (3 + 8 * words))
    return words


@compiled
def _pair_off(levels: Levels, level: int, wanted: int) -> int:
    """Pair each entry with the one half a group later, which leaves the fewest unpaired. Returns how many pairs."""
    rows, groups, runs = column(levels, level, ROW), column(levels, level, GROUP), column(levels, level, RUN)
    lefts, rights = row(levels.buffers, LEADERS), row(levels.buffers, PARTS)
    pairs, end = 0, row(levels.lengths, level)[0]
    at = end - 1
    while at > 0 and pairs < wanted:
        start = np.int64(groups[at])
        partner = at - (end - start + 1 >> 1)
        lefts[pairs], rights[pairs] = rows[at], rows[partner]
        pairs += runs[at] > partner
        done = (partner - start - 1) >> 63  # every bit, once the partner is the group's first entry
        end, at = end + (start - end & done), at - 1 + (start - at & done)
    spend(levels, 3 * pairs)
    return pairs


@compiled
def together(tree: Tree, words: int, first: int, second: int) -> int:
    """The pairs that neither of two candidates tells apart."""
    ours, theirs, count = row(tree.alike, first * words), row(tree.alike, second * words), 0
    for w in range(words):
        count += popcount(ours[w] & theirs[w])
    return count
