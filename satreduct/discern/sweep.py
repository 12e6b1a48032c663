"""A table's rows laid out for the pair scan of `kernels.subsets`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.relations import Relation
from satreduct.discern.rows import Rows
from satreduct.kernels.absorbing import BLOCK, GRADES, UNGRADED, BitPlanes, Grades, Pairing, Screen
from satreduct.kernels.arguments import LANES
from satreduct.table.model import MISSING


class Meeting(NamedTuple):
    """Left and right rows, by label. A left row meets the right ones from its partner on."""

    left: Integers
    right: Integers
    partners: Integers

    @property
    def pair_count(self) -> int:
        return int((len(self.right) - self.partners).sum())


class SweptRows(NamedTuple):
    ours: BitPlanes
    theirs: BitPlanes
    grades: Grades
    pairing: Pairing


def meetings(rows: Rows) -> Iterator[Meeting]:
    """Two rows that ask for nothing never meet."""
    order = rows.everyone.rows
    sides = [(order, order)]
    if rows.idle is not None:
        idle = rows.idle[order]
        sides = [(order[~idle], order), (order[idle], order[~idle])]
    for left, right in sides:
        if len(left) and len(right):
            yield Meeting(left, right, np.searchsorted(rows.labels[right], rows.labels[left], side="right"))


def laid_out(rows: Rows, meeting: Meeting, clock: Clock) -> SweptRows:
    relation, (left, right, _) = rows.relation, meeting
    ours, theirs = _planes(relation, left, clock, windows=True), _planes(relation, right, clock, windows=False)
    return SweptRows(ours, theirs, _grades(relation, left, right, clock), _pairing(rows, meeting))


def screen_of(clauses: Family, sample: Family, attributes: int) -> Screen:
    """Short clauses, first those that between them absorb most of a sample. None if they would leave too many."""
    chosen: list[int] = []
    if attributes <= tuned.screened_attributes and len(clauses):
        clauses = clauses[: 8 * tuned.screening_clauses]
        absorbs = sets.disjoint(clauses, ~sample)
        while len(chosen) < tuned.screening_clauses and (gains := absorbs.sum(axis=1)).max() > 1:
            chosen.append(int(gains.argmax()))
            absorbs = absorbs[:, ~absorbs[chosen[-1]]]
        if absorbs.shape[1] * LANES > 2 * len(sample):
            chosen = []
        else:  # the rare pairs that no sample shows have short clauses, which only the shortest absorb
            shortest = np.random.default_rng(0).permutation(min(len(clauses), tuned.screening_clauses))
            chosen = list(dict.fromkeys([*chosen, *shortest.tolist()]))[: tuned.screening_clauses]
    members = sets.entries(clauses[chosen])[1].astype(np.int64)
    return Screen(np.unique(members), members, np.cumsum([0, *sets.sizes(clauses[chosen])], dtype=np.int64))


def _pairing(rows: Rows, meeting: Meeting) -> Pairing:
    left, right, partners = meeting
    entries, flags = np.zeros_like(rows.labels), np.zeros((0, 0), np.bool_)
    if rows.excused is not None:
        entries, flags = rows.excused.entries, rows.excused.flags
    facts = np.stack([rows.labels, entries]).astype(np.int64)
    block_ends = np.arange(BLOCK, len(right) + BLOCK, BLOCK).clip(max=len(right))
    before = np.cumsum([0, *np.searchsorted(partners, block_ends)], dtype=np.int64)
    lefts, rights = facts.take(left, axis=1), facts.take(right, axis=1)
    return Pairing(partners.astype(np.int64), before, lefts, rights, flags.view(np.uint8))


def _planes(relation: Relation, rows: Integers, clock: Clock, windows: bool) -> BitPlanes:
    """Padded, so that a whole vector can be loaded at the last row."""
    rows, step = np.pad(rows, (0, LANES)), tuned.pair_cells // len(relation.codes) + 1
    bits, words = int(relation.codes.max()).bit_length() or 1, sets.words_for(len(relation.codes))
    windows = windows and bool(relation.graded.any())
    codes, lasts = (
        np.empty((words, bits, len(rows)), np.uint64),
        np.empty((words * windows, bits, len(rows)), np.uint64),
    )
    present = np.empty((words * bool(relation.wild.any()), len(rows)), np.uint64)
    for at in range(0, len(rows), step):
        clock.check()
        cells, some = relation.cells.take(rows[at : at + step], axis=0), slice(at, at + step)
        if len(present):
            present[:, some] = _turned((cells != MISSING) | ~relation.wild)
        firsts_and_lasts = relation.windows(cells) if windows else ()
        for bit in range(bits):
            for planes, ends in zip((codes, lasts), firsts_and_lasts, strict=False):
                planes[:, bit, some] = ~_turned(ends & 1 << bit != 0)
            if not windows:
                codes[:, bit, some] = _turned(cells & 1 << bit != 0)
    return BitPlanes(codes.reshape(-1, len(rows)), lasts.reshape(-1, len(rows)), present)


def _turned(flags: Flags) -> Family:
    return sets.pack(flags).T


def _grades(relation: Relation, left: Integers, right: Integers, clock: Clock) -> Grades:
    """Each attribute's codes in a few grades of about as many rows each."""
    attributes = len(relation.codes) * (len(relation.codes) <= tuned.screened_attributes)
    windows, rights = np.empty((attributes, 2, len(left)), np.uint8), np.empty((attributes, len(right)), np.uint8)
    for attribute in range(attributes):
        clock.check()
        codes, firsts, lasts = relation.places(attribute)
        counts = np.bincount(codes, minlength=int(lasts.max()) + 1)
        shares = (np.cumsum(counts) - counts) * (GRADES - 1) // len(codes)
        grades = (np.arange(len(counts)) if len(counts) <= GRADES else shares).astype(np.uint8)
        windows[attribute] = grades[firsts[left]], grades[lasts[left]] + 1
        rights[attribute] = grades[codes[right]]
        if relation.wild[attribute]:
            windows[attribute][:, codes[left] == MISSING] = [[0], [GRADES]]
            rights[attribute, codes[right] == MISSING] = UNGRADED
    return Grades(np.ascontiguousarray(windows.reshape(2 * attributes, len(left)).T), rights)
