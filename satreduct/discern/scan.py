"""The minimal discernibility set from all pairs of rows, without ever holding the matrix.

Each pair's clause is sifted through those kept so far. Survivors collect in a buffer that is absorbed into
the kept ones whenever it has grown several times larger than they are.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from satreduct import kernels
from satreduct.base import sets, threads
from satreduct.base.clock import Clock, now
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import Index, minimal_sets, surely_minimal
from satreduct.discern.relations import Relation
from satreduct.discern.rows import Rows
from satreduct.kernels.absorbing import BitPlanes, Pairing
from satreduct.kernels.arguments import LANES
from satreduct.table.model import MISSING


def scan_work(rows: Rows) -> int:
    """What the scan will cost before absorption, in the engines' units of work."""
    bits = max(rows.radices, default=1).bit_length() * (3 if rows.relation.graded.any() else 1)
    return _pair_count(rows) * sets.words_for(len(rows.codes)) * (8 + bits) // 6


def absorption_work(rows: Rows, clock: Clock) -> int:
    """A rough guess at the rest of the cost, from the share of a sample that absorption keeps."""
    sample = rows.sample(1024)
    kept = len(minimal_sets(sample, clock)) / max(1, len(sample))
    return int(_pair_count(rows) * kept**2 * tuned.absorption_work)


def scan(rows: Rows, known: Family, clock: Clock, jobs: int) -> Family:
    """`known` are clauses of the table that were found some other way."""
    if rows.is_small:
        return minimal_sets(np.concatenate([known, *rows.clauses(rows.everyone)]), clock)
    sieve = _Sieve(known, rows.sample(4096), clock, jobs)
    done, total = 0, _pair_count(rows)
    for left, right, partners in _meetings(rows):
        sides = _planes(rows.relation, left, clock, windows=True), _planes(rows.relation, right, clock, windows=False)
        pairing = _pairing(rows, left, right, partners)
        before = np.concatenate([[0], np.cumsum(len(right) - partners)])
        row = 0
        while before[row] < before[-1]:
            clock.report(share=(done + int(before[row])) / total)
            row = sieve.take(sides, pairing, before, row)
        done += int(before[-1])
    return sieve.absorbed()


class _Sieve:
    def __init__(self, known: Family, sample: Family, clock: Clock, jobs: int) -> None:
        self._sample, self._clock, self._jobs, self._words = sample, clock, jobs, known.shape[1]
        self._held = [known, sample]
        self._start_again()

    def take(self, sides: tuple[BitPlanes, BitPlanes], pairing: Pairing, before: Integers, row: int) -> int:
        """Sift the pairs of some left rows, from `row` on. Returns the next row."""
        if sum(map(len, self._held)) > self._room:
            self._make_room()
        slices, began = 4 * self._jobs, now()
        ends = np.minimum(before[row] + self._slice_pairs * np.arange(1, slices + 1), before[-1])
        cuts = np.searchsorted(before, ends).tolist()
        spans = list(zip([row, *cuts], cuts, strict=False))
        found = threads.apply(partial(self._survivors, sides, pairing, before), spans, self._jobs)
        self._held += found
        # The result does not depend on where the slices fall, so they can follow the clock.
        quick = now() - began < 2 * tuned.scan_slice_seconds
        if quick and sum(part.size for part in found) < tuned.scan_buffer_words // 4:
            self._slice_pairs = min(2 * self._slice_pairs, tuned.scan_slice_words // self._words + 1)
        else:
            self._slice_pairs = self._slice_pairs // 2 + 1
        return int(cuts[-1])

    def absorbed(self) -> Family:
        surely_minimal(self._held, self._clock)  # which refuses too many before they are copied
        family, self._held = np.concatenate(self._held), []
        return minimal_sets(family, self._clock, self._jobs)

    def _survivors(
        self, sides: tuple[BitPlanes, BitPlanes], pairing: Pairing, before: Integers, span: tuple[int, int]
    ) -> Family:
        out, index = np.empty((before[span[1]] - before[span[0]] + 1, self._words), np.uint64), self._index
        return out[: kernels.call("subsets.scan", index.arrays, *sides, pairing, *span, index.scratch(), out)].copy()

    def _make_room(self) -> None:
        held, most = sum(map(len, self._held)), tuned.max_clause_bytes // (8 * self._words)
        if 2 * surely_minimal(self._held, self._clock) > held and held <= most:
            self._room = min(2 * held, most)  # absorption would free too little to repay its copying
        else:
            self._start_again()

    def _start_again(self) -> None:
        kept = self.absorbed()
        self._index, self._held = Index(kept, like=self._sample), [kept]
        self._slice_pairs = tuned.first_scan_pairs
        buffer = min(4096 + 32 * len(kept), max(tuned.scan_buffer_words // self._words, len(kept)))
        self._room = len(kept) + buffer


def _meetings(rows: Rows) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Left and right rows, and each left row's first partner. Two rows that ask for nothing never meet."""
    order = rows.everyone.rows
    sides = [(order, order)]
    if rows.idle is not None:
        idle = rows.idle[order]
        sides = [(order[~idle], order), (order[idle], order[~idle])]
    for left, right in sides:
        if len(left) and len(right):
            yield left, right, np.searchsorted(rows.labels[right], rows.labels[left], side="right")


def _pair_count(rows: Rows) -> int:
    return sum(int((len(right) - partners).sum()) for _, right, partners in _meetings(rows))


def _pairing(rows: Rows, left: Integers, right: Integers, partners: Integers) -> Pairing:
    entries, flags = np.zeros_like(rows.labels), np.zeros((0, 0), np.bool_)
    if rows.excused is not None:
        entries, flags = rows.excused.entries, rows.excused.flags
    facts = np.stack([rows.labels, entries]).astype(np.int64)
    return Pairing(partners.astype(np.int64), facts.take(left, axis=1), facts.take(right, axis=1), flags.view(np.uint8))


def _planes(relation: Relation, rows: Integers, clock: Clock, windows: bool) -> BitPlanes:
    """Padded, so that a whole vector can be loaded at the last row."""
    cells = relation.cells.take(np.pad(rows, (0, LANES)), axis=0)
    bits, none = int(relation.codes.max()).bit_length() or 1, sets.empty(0)

    def plane(flags: Flags) -> Family:
        clock.check()
        return np.ascontiguousarray(sets.pack(flags).T)

    def planes(codes: Integers) -> Family:
        return np.stack([plane(codes & 1 << bit != 0) for bit in range(bits)], axis=1).reshape(-1, len(codes))

    present = plane((cells != MISSING) | ~relation.wild) if relation.wild.any() else none
    if windows and relation.graded.any():
        firsts, lasts = relation.windows(cells)
        return BitPlanes(~planes(firsts), ~planes(lasts), present)
    return BitPlanes(planes(cells), none, present)
