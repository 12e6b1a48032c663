"""Partitions of the rows, and the disorder that they leave.

A level lists the groups of rows that agree on its chosen attributes, each group by label. A group with one label has no
disorder and never will, so it is left out. Rows that also agree on every attribute that may still be added are merged
into one entry with a weight. Deep levels are therefore short, however tall the table.

Most groups hold a handful of rows, and a loop for each would mispredict its end every time. So every pass here is one
loop over the entries with no branch on the data. A part's tally is found by its code and is stamped with the position
that wrote it; a stamp from before the entry's group counts as an empty tally, so nothing is ever cleared.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from satreduct.kernels.disorder import (
    ENTRY_FIELDS,
    EPOCH,
    GROUP,
    KEYS,
    LEADERS,
    MASK,
    PARTS,
    PLACES,
    ROW,
    RUN,
    SHIFT,
    WEIGHT,
    WORD,
    WORK,
    Disorder,
    Levels,
    PackedRows,
)
from satreduct.kernels.lanes import NONE, ONE, Pointer, Word, compiled, lowest, row

MIXED_ROWS, WIDENED_ROWS, MIXED_PAIRS, PAIRS, ENTROPY, GINI, MINORITY = map(int, Disorder)
MIXER, PART_MIXER = Word(0x9E3779B97F4A7C15), Word(0xC2B2AE3D27D4EB4F)
CHUNK = 48  # entries numbered at once, rounded up to whole groups; a test may end after any chunk
EVERY_BIT = -1
NO_ATTRIBUTE = -1


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, but not inlined: a long pass then has the registers to itself, and is compiled once."""
    return njit(forceinline=False, _nrt=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(
        function
    )


@intrinsic  # type: ignore[untyped-decorator]
def below(typing: Any, left: Any, right: Any) -> Any:
    """Every bit if `left < right`, and else none. LLVM cannot see that, or it would turn the mask into a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        mask = builder.ashr(builder.sub(*values), word(63))
        hidden = builder.asm(ir.FunctionType(word, [word]), "", "=r,0", [mask], side_effect=False)
        hidden.attributes.add("readnone")
        return hidden

    return types.int64(types.int64, types.int64), emit


@compiled
def column(levels: Levels, level: int, field: int) -> Pointer:
    return row(levels.entries, ENTRY_FIELDS * level + field)


@compiled
def spend(levels: Levels, work: int) -> None:
    row(levels.counters, WORK)[0] += work


@compiled
def new_epoch(levels: Levels, positions: int) -> int:
    """A number to add to positions, so that their stamps are above all earlier ones."""
    epoch = row(levels.counters, EPOCH)[0] + 1
    row(levels.counters, EPOCH)[0] = epoch + positions
    return epoch


@compiled
def gather(table: PackedRows, levels: Levels, level: int, word: int) -> int:
    """Copy one word of each entry's row to the keys. Returns the bits that vary within some group."""
    plane, keys = row(table.planes, word), row(levels.buffers, KEYS)
    rows, groups, length = column(levels, level, ROW), column(levels, level, GROUP), row(levels.lengths, level)[0]
    varying = 0
    for at in range(length):
        keys[at] = plane[rows[at]]
        varying |= keys[at] ^ keys[groups[at]]
    spend(levels, 10 + length)
    return varying


@called
def weigh(
    table: PackedRows, levels: Levels, level: int, low: int, high: int, codes: tuple[Pointer, int, int], limit: int
) -> int:
    """The disorder of the parts into which codes split some whole groups, or any figure above `limit` if it is.

    `codes` holds a word for each entry, and the shift and the mask that take the code from it.
    """
    kind = table.disorder  # each branch compiles to a loop of its own
    if kind == MINORITY:
        return _weigh(MINORITY, table, levels, level, low, high, codes, limit)
    if kind == PAIRS:
        return _weigh(PAIRS, table, levels, level, low, high, codes, limit)
    if kind == MIXED_PAIRS:
        return _weigh(MIXED_PAIRS, table, levels, level, low, high, codes, limit)
    if kind == MIXED_ROWS:
        return _weigh(MIXED_ROWS, table, levels, level, low, high, codes, limit)
    if kind == ENTROPY:
        return _weigh(ENTROPY, table, levels, level, low, high, codes, limit)
    return _weigh(kind, table, levels, level, low, high, codes, limit)


@compiled
def _weigh(
    kind: int,
    table: PackedRows,
    levels: Levels,
    level: int,
    low: int,
    high: int,
    codes: tuple[Pointer, int, int],
    limit: int,
) -> int:
    words, shift, mask = codes
    weights, groups, runs = column(levels, level, WEIGHT), column(levels, level, GROUP), column(levels, level, RUN)
    tallies, logs, epoch = row(levels.tallies, 0), row(table.logs, 0), new_epoch(levels, high)
    disorder, at = 0, low
    while at < high and disorder <= limit:
        tally, weight = 4 * (words[at] >> shift & mask), int(np.int64(weights[at]))
        stamp = tallies[tally] - epoch
        tallies[tally] = epoch + at
        # The rows that the entry's part has so far, those among them with its label, and what else the kind keeps.
        in_group = ~below(stamp, groups[at])
        total = tallies[tally + 1] & in_group
        same = tallies[tally + 2] & ~below(stamp, runs[at])
        kept = tallies[tally + 3] & in_group
        if kind != MINORITY:
            tallies[tally + 1] = total + weight
        if kind != PAIRS:
            tallies[tally + 2] = same + weight

        if kind == MINORITY:  # keeps the rows of the commonest label
            commonest = tallies[tally + 3] = max(kept, same + weight)
            disorder += weight + kept - commonest
        elif kind == PAIRS:
            disorder += weight * total
        elif kind == MIXED_PAIRS:
            disorder += weight * (total - same)
        elif kind == MIXED_ROWS:  # keeps the part's disorder
            mixed = tallies[tally + 3] = (total + weight) & below(same, total)
            disorder += mixed - kept
        elif kind == ENTROPY:
            disorder += (logs[total + weight] - logs[total]) - (logs[same + weight] - logs[same])
        elif kind == GINI:  # keeps the pairs with different labels
            pairs = tallies[tally + 3] = kept + weight * (total - same)
            twice = 2.0 * table.scale
            disorder += int(twice * pairs / (total + weight)) - int(twice * kept / max(total, 1))
        else:  # keeps the first label above its rows, and no rows once another label brings a decision that it lacks
            label = row(table.labels, column(levels, level, ROW)[at])[0]
            if same == total:
                tallies[tally + 3] = label << 32 | total + weight
            elif _widens(table, label, kept >> 32):
                tallies[tally + 3] = kept >> 32 << 32
                disorder += weight + (kept & 0xFFFFFFFF)
            else:
                disorder += weight
        at += 1
    spend(levels, 15 + 3 * (at - low))
    return disorder


@compiled
def _widens(table: PackedRows, label: int, first: int) -> bool:
    more = NONE
    for w in range(table.possible.shape[1]):
        more |= row(table.possible, label)[w] & ~row(table.possible, first)[w]
    return bool(more)


@called
def stays_within(table: PackedRows, levels: Levels, level: int, attributes: Pointer, allowed: int) -> bool:
    """Whether splitting a level by more attributes leaves no more disorder than allowed."""
    _mark_fields(table, levels, level, attributes)
    spare, high = allowed - row(levels.settled, level)[0], row(levels.lengths, level)[0]
    while high and spare >= 0:
        low = _number(table, levels, level, GROUP, high)
        spare -= weigh(table, levels, level, low, high, (row(levels.buffers, LEADERS), 0, EVERY_BIT), spare)
        high = low
    return spare >= 0


@compiled
def _mark_fields(table: PackedRows, levels: Levels, level: int, attributes: Pointer) -> None:
    masks = row(levels.masks, 0)
    for word in range(len(table.planes)):
        masks[word] = 0
    for w in range(levels.chosen.shape[1]):
        left = attributes[w] & ~row(levels.chosen, level)[w]
        while left:
            field = row(table.fields, 64 * w + lowest(left))
            masks[field[WORD]] |= field[MASK] << field[SHIFT]
            left &= left - ONE
            spend(levels, 2)


@called
def _number(table: PackedRows, levels: Levels, level: int, within: int, high: int) -> int:
    """Take the chunk that ends at `high`, and return where it starts.

    Each entry's leader becomes the first entry of its group, or its run, that agrees with it on the marked fields.
    Leaders count from the start of the chunk. Keys are compared whole, a word at a time, so the parts are exact.
    """
    low = int(np.int64(column(levels, level, GROUP)[max(0, high - CHUNK)]))
    keys, parts, leaders = row(levels.buffers, KEYS), row(levels.buffers, PARTS), row(levels.buffers, LEADERS)
    rows, starts, slots = column(levels, level, ROW), column(levels, level, within), row(levels.slots, 0)
    bits = 10
    while 1 << bits < min(8 * (high - low), len(levels.slots)):
        bits += 1
    for at in range(low, high):
        leaders[at] = starts[at] - low
    for word in range(len(table.planes)):
        plane, mask = row(table.planes, word), row(levels.masks, word)[0]
        if not mask:
            continue
        epoch = new_epoch(levels, high - low)
        for at in range(high - low):
            key = keys[at] = plane[rows[low + at]] & mask
            part = parts[at] = leaders[low + at]
            slot = np.int64((Word(key) + Word(part) * PART_MIXER) * MIXER >> Word(64 - bits))
            while True:
                leader = np.int64(min(Word(slots[slot] - epoch), Word(at)))  # itself, if the slot is stale
                if (keys[leader] ^ key) | (parts[leader] ^ part) == 0:
                    break
                slot = slot + 1 & (1 << bits) - 1
            slots[slot], leaders[low + at] = epoch + leader, leader
        spend(levels, 10 + 4 * (high - low))
    return low


@called
def split(table: PackedRows, levels: Levels, level: int, attribute: int) -> int:
    """Write the next level's entries: the parts that the attribute leaves mixed. Returns how many parts those are."""
    field, length = row(table.fields, attribute), row(levels.lengths, level)[0]
    plane, shift, mask = row(table.planes, field[WORD]), field[SHIFT], field[MASK]
    rows, weights = column(levels, level, ROW), column(levels, level, WEIGHT)
    groups, runs = column(levels, level, GROUP), column(levels, level, RUN)
    leaders, sizes, lasts = row(levels.buffers, LEADERS), row(levels.buffers, PARTS), row(levels.buffers, KEYS)
    tallies, epoch = row(levels.tallies, 0), new_epoch(levels, length)
    for at in range(length):
        tally = 4 * (plane[rows[at]] >> shift & mask)
        first = tallies[tally] - epoch
        leader = at + (first - at & ~below(first, groups[at]))
        tallies[tally], leaders[at], sizes[at], lasts[at] = epoch + leader, leader, 0, at
        sizes[leader] += 1
        lasts[leader] = at

    # Entries come by label, so a part is mixed if its ends differ. The others are all written to one spare position.
    places, starts, steps = row(levels.buffers, PLACES), sizes, lasts
    kept = parts = 0
    for at in range(length):
        mixed = below(at, lasts[at] if table.disorder == PAIRS else runs[lasts[at]])
        size = sizes[at]
        places[at] = starts[at] = length + (kept - length & mixed)
        steps[at] = -mixed
        kept, parts = kept + (size & mixed), parts - mixed
    new_rows, new_weights = column(levels, level + 1, ROW), column(levels, level + 1, WEIGHT)
    new_groups, new_runs = column(levels, level + 1, GROUP), column(levels, level + 1, RUN)
    for at in range(length):
        leader = leaders[at]
        to = places[leader]
        places[leader] = to + steps[leader]
        new_rows[to], new_weights[to], new_groups[to], new_runs[to] = rows[at], weights[at], starts[leader], runs[at]
    run = old_run = 0
    for at in range(kept):
        run += at - run & (below(run, new_groups[at]) | below(old_run, new_runs[at]))
        old_run, new_runs[at] = new_runs[at], run
    row(levels.lengths, level + 1)[0], row(levels.settled, level + 1)[0] = kept, row(levels.settled, level)[0]
    spend(levels, 30 + 9 * length + kept)
    return parts


@compiled
def merge(table: PackedRows, levels: Levels, level: int) -> None:
    """Make one entry of those in a run that agree on the level's scope."""
    _mark_fields(table, levels, level, row(levels.scopes, level))
    leaders, places = row(levels.buffers, LEADERS), row(levels.buffers, PLACES)
    high = length = row(levels.lengths, level)[0]
    while high:
        low = _number(table, levels, level, RUN, high)
        for at in range(low, high):
            leaders[at] += low
        high = low
    rows, weights = column(levels, level, ROW), column(levels, level, WEIGHT)
    groups, runs = column(levels, level, GROUP), column(levels, level, RUN)
    kept = pairs = 0
    for at in range(length):
        places[at] = kept
        to, weight = places[leaders[at]], weights[at]
        earlier = weights[to] & below(to, kept)
        rows[to], weights[to], groups[to], runs[to] = rows[at], earlier + weight, places[groups[at]], places[runs[at]]
        kept, pairs = kept + (to == kept), pairs + earlier * weight
    row(levels.lengths, level)[0] = kept
    if table.disorder == PAIRS:
        row(levels.settled, level)[0] += pairs
    spend(levels, 2 * length)


@compiled
def move_up(levels: Levels, level: int) -> None:
    """Put the next level's entries in place of this one's."""
    length = row(levels.lengths, level)[0] = row(levels.lengths, level + 1)[0]
    for field in range(ENTRY_FIELDS):
        target, source = column(levels, level, field), column(levels, level + 1, field)
        for at in range(length):
            target[at] = source[at]
