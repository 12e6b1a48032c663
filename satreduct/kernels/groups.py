"""Splits groups of rows by their codes, as `discern.rows` does by sorting, with a hash table for each group."""

import numpy as np

from satreduct.base.sets import Integers
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import Word, compiled, row

MIXER = Word(0x9E3779B97F4A7C15)
EMPTY = -1


@compiled
def split(
    codes: Integers, columns: Int64s, labels: Int64s, rows: Int64s, ids: Int64s, work: Int64s, out: Int64s
) -> int:
    """`columns` holds attributes and their radices, whose product fits a key: equal keys are equal codes.

    Writes the rows and ids of the parts that hold two labels to `out`, and returns how many rows that is.
    """
    keys, leaders, sizes, lasts, table = row(work, 0), row(work, 1), row(work, 2), row(work, 3), row(work, 4)
    members, groups, label = row(rows, 0), row(ids, 0), row(labels, 0)
    for at in range(len(rows)):
        keys[at] = 0
    for column in range(len(columns)):
        cells, radix = row(codes, columns[column, 0]), columns[column, 1]
        for at in range(len(rows)):
            keys[at] = keys[at] * radix + cells[members[at]]

    start = kept = parts = 0
    while start < len(rows):
        end = start + 1
        while end < len(rows) and groups[end] == groups[start]:
            end += 1
        bits = 2
        while 1 << bits < 2 * (end - start):
            bits += 1
        for slot in range(1 << bits):
            table[slot] = EMPTY
        for at in range(start, end):
            slot = int(np.int64(Word(keys[at]) * MIXER >> Word(64 - bits)))
            while table[slot] != EMPTY and keys[table[slot]] != keys[at]:
                slot = slot + 1 & (1 << bits) - 1
            leader = table[slot] = at if table[slot] == EMPTY else table[slot]
            sizes[at] = 0
            sizes[leader] += 1
            leaders[at], lasts[leader] = leader, at
        # Rows come by label, so a part is mixed if its ends differ. Its entries now become where and what to write.
        for at in range(start, end):
            leader = leaders[at]
            if leader == at:
                if label[members[at]] == label[members[lasts[at]]]:
                    lasts[at] = EMPTY
                else:
                    kept, sizes[at] = kept + sizes[at], kept
                    lasts[at], parts = parts, parts + 1
            if lasts[leader] != EMPTY:
                row(out, 0)[sizes[leader]], row(out, 1)[sizes[leader]] = members[at], lasts[leader]
                sizes[leader] += 1
        start = end
    return kept
