"""The minimal discernibility set from all pairs of rows, without ever holding the matrix.

Each pair's clause is sifted through those kept so far. Survivors collect in a buffer that is absorbed into
the kept ones whenever it has grown several times larger than they are.
"""

import numpy as np

from satreduct import kernels
from satreduct.base import sets, threads
from satreduct.base.clock import Clock, now
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import Index, minimal_sets
from satreduct.discern.rows import Rows
from satreduct.kernels.arguments import LANES, Pairs
from satreduct.table.model import MISSING


def is_small(rows: Rows) -> bool:
    return rows.pair_count(rows.everyone) * (len(rows.codes) + 32) <= tuned.small_scan_cells


def scan_work(rows: Rows) -> int:
    """What the scan will cost before absorption, in the engines' units of work."""
    bits = max(rows.radices, default=1).bit_length()
    return rows.pair_count(rows.everyone) * sets.words_for(len(rows.codes)) * (8 + bits) // 6


def absorption_work(rows: Rows, clock: Clock) -> int:
    """A rough guess at the rest of the cost, from the share of a sample that absorption keeps."""
    sample = rows.sample(1024)
    kept = len(minimal_sets(sample, clock)) / max(1, len(sample))
    return int(rows.pair_count(rows.everyone) * kept**2 * tuned.absorption_work)


def scan(rows: Rows, known: Family, clock: Clock, jobs: int) -> Family:
    """`known` are clauses of the table that were found some other way."""
    if is_small(rows):
        return minimal_sets(np.concatenate([known, *rows.clauses(rows.everyone)]), clock)
    sample = rows.sample(4096)
    kept = minimal_sets(np.concatenate([known, sample]), clock)
    pairs, index = _pairs(rows), Index(kept, like=sample)
    before = np.concatenate([[0], np.cumsum(len(pairs.labels) - pairs.partners)])
    words, total = kept.shape[1], int(before[-1])

    def survivors(span: tuple[int, int]) -> Family:
        out = np.empty((before[span[1]] - before[span[0]] + 1, words), np.uint64)
        return out[: kernels.call("subsets.scan", index.arrays, pairs, *span, index.scratch(), out)].copy()

    buffer: list[Family] = []
    row, held, at_once = 0, 0, tuned.first_scan_pairs
    while before[row] < total:
        clock.report(share=int(before[row]) / total)
        cuts = np.searchsorted(before, np.minimum(before[row] + at_once * np.arange(1, 4 * jobs + 1), total)).tolist()
        began = now()
        found = threads.apply(survivors, list(zip([row, *cuts], cuts, strict=False)), jobs)
        # The result does not depend on where the slices fall, so they can follow the clock.
        at_once = (
            min(2 * at_once, tuned.scan_slice_words // words)
            if now() - began < 2 * tuned.scan_slice_seconds
            else at_once // 2 + 1
        )
        row, held = cuts[-1], held + sum(map(len, found))
        buffer += found
        if held > min(4096 + 32 * len(kept), max(tuned.scan_buffer_words // words, len(kept))) and before[row] < total:
            kept = minimal_sets(np.concatenate([kept, *buffer]), clock, jobs)
            index, buffer, held, at_once = Index(kept, like=sample), [], 0, tuned.first_scan_pairs
    return minimal_sets(np.concatenate([kept, *buffer]), clock, jobs)


def _pairs(rows: Rows) -> Pairs:
    """The rows as bit planes of their codes: the union of the planes' differences is a pair's clause."""
    order = rows.everyone.rows
    cells = rows.cells.take(np.pad(order, (0, LANES)), axis=0)

    def plane(flags: Flags) -> Family:
        return np.ascontiguousarray(sets.pack(flags).T)

    planes = np.stack(
        [plane(cells & 1 << bit != 0) for bit in range((max(rows.radices) - 1).bit_length() or 1)], axis=1
    )
    return Pairs(
        planes=planes.reshape(-1, len(cells)),
        present=plane(cells != MISSING) if rows.wild.any() else sets.empty(0),
        partners=rows.partners(rows.everyone)[0].astype(np.int64),
        labels=rows.labels[order].astype(np.int64),
        conflicts=np.zeros((0, 0), np.uint8) if rows.conflicts is None else rows.conflicts.view(np.uint8),
    )
