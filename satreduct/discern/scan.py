"""The minimal discernibility set from all pairs of rows, without ever holding the matrix.

Each pair's clause is sifted through those kept so far. Survivors collect in a buffer that is absorbed into
the kept ones whenever it has grown several times larger than they are, or has long been waiting.
"""

from functools import partial
from math import comb, log10

import numpy as np

from satreduct import kernels
from satreduct.base import sets, threads
from satreduct.base.clock import Clock, now
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.discern.absorb import Index, minimal_sets, surely_minimal
from satreduct.discern.rows import Rows
from satreduct.discern.sweep import SweptRows, laid_out, meetings, screen_of
from satreduct.kernels.absorbing import BLOCK, GRADES
from satreduct.kernels.arguments import LANES


def scan_work(rows: Rows) -> int:
    """What the scan will cost before absorption, in the engines' units of work."""
    attributes = len(rows.codes)
    bits = max(rows.radices, default=1).bit_length() * (3 if rows.relation.graded.any() else 1)
    pair_work = sets.words_for(attributes) * (8 + bits) / 6
    if attributes <= tuned.screened_attributes:
        pair_work = pair_work * min(1.0, 4 * _passing(rows, Clock())) + (attributes + 80) / BLOCK
    return int(_pair_count(rows) * pair_work)


def absorption_work(rows: Rows, clock: Clock) -> int:
    """A rough guess at the rest of the cost. Few attributes cannot make many minimal clauses."""
    attributes = min(len(rows.codes), 64)
    clauses = min(_pair_count(rows) * _passing(rows, clock), comb(attributes, attributes // 2))
    return int(clauses * tuned.absorption_work)


def _passing(rows: Rows, clock: Clock) -> float:
    """A guess at the share of all pairs that known clauses let pass.

    It starts from the share of a sample that absorption keeps. Unless that is nearly all, more pairs bring shorter
    clauses, which let fewer pass.
    """
    sample = rows.sample(1024)
    kept = len(minimal_sets(sample, clock)) / max(1, len(sample))
    return float(kept ** max(2.0, log10(_pair_count(rows) + 1) - 6))


def scan(rows: Rows, known: Family, clock: Clock, jobs: int) -> Family:
    """`known` are clauses of the table that were found some other way."""
    if rows.is_small:
        return minimal_sets(np.concatenate([known, *rows.clauses(rows.everyone)]), clock)
    sieve = _Sieve(known, rows.sample(4096), len(rows.codes), clock, jobs)
    done, total = 0, _pair_count(rows)
    for meeting in meetings(rows):
        layout, step, pairs = laid_out(rows, meeting, clock), 0, meeting.pair_count
        while step < (steps := int(layout.pairing.before[-1])):
            clock.report(share=(done + pairs * step / steps) / total)
            step = sieve.take(layout, step)
        done += pairs
    return sieve.absorbed()


def _pair_count(rows: Rows) -> int:
    return sum(meeting.pair_count for meeting in meetings(rows))


class _Sieve:
    _slice_pairs: int
    _steps: int  # since the last absorption

    def __init__(self, known: Family, sample: Family, attributes: int, clock: Clock, jobs: int) -> None:
        self._sample, self._clock, self._jobs = sample, clock, jobs
        self._attributes, self._words = attributes, known.shape[1]
        self._held = [known, sample]
        self._start_again()

    def take(self, layout: SweptRows, step: int) -> int:
        """Sift the pairs of some steps, from this one on. Returns the next."""
        held = sum(map(len, self._held))
        if held > self._room:
            self._make_room()
        elif held > len(self._held[0]) and self._steps > tuned.screen_steps + 64 * held:
            self._start_again()  # a better screen repays it
        began, length = now(), -(-self._slice_pairs // BLOCK)
        end = min(step + 4 * self._jobs * length, int(layout.pairing.before[-1]))
        spans = [(first, min(first + length, end)) for first in range(step, end, length)]
        found = threads.apply(partial(self._survivors, layout), spans, self._jobs)
        self._held += found
        self._steps += end - step
        # The result does not depend on where the slices fall, so they can follow the clock.
        quick = now() - began < 2 * tuned.scan_slice_seconds
        if quick and sum(part.size for part in found) < tuned.scan_buffer_words // 4:
            self._slice_pairs = min(2 * self._slice_pairs, tuned.scan_slice_words // self._words + 1)
        else:
            self._slice_pairs = self._slice_pairs // 2 + 1
        return end

    def absorbed(self) -> Family:
        surely_minimal(self._held, self._clock)  # which refuses too many before they are copied
        family, self._held = np.concatenate(self._held), []
        return minimal_sets(family, self._clock, self._jobs)

    def _survivors(self, layout: SweptRows, span: tuple[int, int]) -> Family:
        out, index = np.empty((BLOCK * (span[1] - span[0]) + 1, self._words), np.uint64), self._index
        graded = len(layout.grades.rights)
        below = np.empty((graded + 1, LANES * max(GRADES + 2, graded)), np.uint64)
        count = kernels.call("subsets.scan", index.arrays, self._screen, *layout, *span, index.scratch(), below, out)
        return out[:count].copy()

    def _make_room(self) -> None:
        held, most = sum(map(len, self._held)), tuned.max_clause_bytes // (8 * self._words)
        if 2 * surely_minimal(self._held, self._clock) > held and held <= most:
            self._room = min(2 * held, most)  # absorption would free too little to repay its copying
        else:
            self._start_again()

    def _start_again(self) -> None:
        kept = self.absorbed()
        self._index, self._held = Index(kept, like=self._sample), [kept]
        self._screen = screen_of(kept, self._sample, self._attributes)
        self._slice_pairs, self._steps = tuned.first_scan_pairs, 0
        buffer = min(4096 + 32 * len(kept), max(tuned.scan_buffer_words // self._words, len(kept)))
        self._room = len(kept) + buffer
