"""Refutes most sets of the last two levels of a bounded search without splitting any rows.

Take pairs of rows with different labels, each within a group and no row in two. Every such pair that stays together
adds at least a known amount of disorder. With one bit a pair, those that two attributes both fail to tell apart are an
intersection, so a few words of counting can show that the two leave too much.
"""

from satreduct.kernels.arguments import LANES
from satreduct.kernels.disorder import (
    GROUP,
    KEYS,
    LEADERS,
    MASK,
    PARTS,
    PLACES,
    ROW,
    RUN,
    SHIFT,
    SIEVE_WORDS,
    TOP,
    WORD,
    Levels,
    PackedRows,
    Path,
)
from satreduct.kernels.lanes import NONE, Word, compiled, equal, flagged, load, popcount, row
from satreduct.kernels.levels import EVERY_BIT, NO_ATTRIBUTE, below, called, column, new_epoch, spend

MARGIN = 7  # pairs for each that may stay together, and again for a second attribute


@called
def build(table: PackedRows, levels: Levels, tree: Path, unsplit: int, count: int, spare: int, room: int) -> int:
    """Fill `Path.alike` for the candidates, and return its words a candidate: none if it could refute nothing.

    The groups are those of the top level, split by one more attribute if `unsplit` is one.
    """
    level, wanted = row(levels.counters, TOP)[0], (spare + 1) * (MARGIN * MARGIN if room == 2 else MARGIN)
    if row(levels.lengths, level)[0] <= 2 * spare:
        return 0
    pairs = _pair_off(table, levels, level, unsplit, min(wanted, 64 * SIEVE_WORDS))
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
            spend(levels, 2 * pairs)
        bits = Word(field[MASK] << field[SHIFT])
        for w in range(words):
            together = NONE
            for lane in range(0, 64, LANES):
                together |= flagged(equal(load(differences, 64 * w + lane) & bits, NONE)) << Word(lane)
            alike[w] = together
    spend(levels, count * (3 + 8 * words))
    return words


@called
def _pair_off(table: PackedRows, levels: Levels, level: int, attribute: int, wanted: int) -> int:
    """Each part has a stack of entries with one label, which wait for another label. Returns how many pairs."""
    field = row(table.fields, max(attribute, 0))
    plane, shift, mask = row(table.planes, field[WORD]), field[SHIFT], field[MASK] * (attribute != NO_ATTRIBUTE)
    rows, groups, runs = column(levels, level, ROW), column(levels, level, GROUP), column(levels, level, RUN)
    lefts, rights, beneath = row(levels.buffers, LEADERS), row(levels.buffers, PARTS), row(levels.buffers, PLACES)
    tops, length = row(levels.tallies, 0), row(levels.lengths, level)[0]
    pairs, at, epoch = 0, 0, new_epoch(levels, length)
    while at < length and pairs < wanted:
        tally = 4 * (plane[rows[at]] >> shift & mask)
        beneath[at] = tops[tally]
        top = tops[tally] - epoch
        paired = below(top, runs[at]) & ~below(top, groups[at])
        partner = top & paired
        lefts[pairs], rights[pairs] = rows[at], rows[partner]
        tops[tally] = beneath[partner] & paired | epoch + at & ~paired
        pairs, at = pairs - paired, at + 1
    spend(levels, 5 * at)
    return pairs


@compiled
def together(tree: Path, words: int, first: int, second: int) -> int:
    """The pairs that neither of two candidates tells apart."""
    ours, theirs, count = row(tree.alike, first * words), row(tree.alike, second * words), 0
    for w in range(words):
        count += popcount(ours[w] & theirs[w])
    return count
