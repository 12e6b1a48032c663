"""Turns a criterion into labels: one row for each group of identical rows, told apart when labels differ.

Where missing matches anything, being indiscernible is not transitive. Rows then keep their decisions, and
`positive` and `generalized` need a matrix that says which labels conflict.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.rows import Rows, run_starts
from satreduct.errors import LimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import MissingRule, Table


def labelled(table: Table, meaning: Meaning, clock: Clock) -> Rows:
    criterion, wild = meaning.criterion, _wild(table, meaning.missing)
    if wild.any() and criterion != "keys":
        return _tolerant(table, criterion, wild, clock)
    distinct, classes = identical(table.codes)
    labels = np.arange(len(distinct)) if criterion == "keys" else _labels(table, criterion, distinct, classes)
    return Rows(_take(table.codes, distinct), labels, wild, classes=classes)


def identical(codes: Integers) -> tuple[Integers, Integers]:
    """The first row of each class of identical rows, and each row's class."""
    attributes, count = codes.shape
    rows = Rows(codes, np.arange(count), np.zeros(attributes, np.bool_))
    groups = rows.split(rows.everyone, (1 << attributes) - 1)
    firsts = np.arange(count)
    firsts[groups.rows] = groups.rows[run_starts(groups.ids)][groups.ids]
    leads = firsts == np.arange(count)
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[firsts]


def positive_region(table: Table, meaning: Meaning, attributes: int, clock: Clock) -> Flags:
    """The rows that the attributes tell from every row with another decision."""
    wild = _wild(table, meaning.missing)
    if wild.any():
        rows = _by_decision(table, wild)
        return ~np.isin(np.arange(len(rows.labels)), _confusions(rows, attributes, clock)[0])[rows.classes]
    rows = Rows(table.codes, table.decisions, wild)
    region = np.ones(table.rows, np.bool_)
    region[rows.split(rows.everyone, attributes).rows] = False
    return region


def _wild(table: Table, missing: MissingRule) -> Flags:
    return table.incomplete & (missing == "any")


def _take(codes: Integers, rows: Integers) -> Integers:
    return codes if len(rows) == codes.shape[1] else codes.take(rows, axis=1)


def _numbered(keys: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _labels(table: Table, criterion: str, distinct: Integers, classes: Integers) -> Integers:
    """A class with one decision is labelled by it; the criteria differ in how they label the others."""
    labels, radix = table.decisions[distinct].astype(np.int64), int(table.decisions.max(initial=0)) + 1
    mixed = np.zeros(len(distinct), np.bool_)
    mixed[classes[table.decisions != labels[classes]]] = True
    if criterion == "positive":
        labels[mixed] = radix
    elif criterion == "pairwise":
        labels[mixed] = radix + np.arange(mixed.sum())
    elif mixed.any():
        met, counts = np.unique((classes * radix + table.decisions)[mixed[classes]], return_counts=True)
        starts = run_starts(met // radix)
        bounds = [*starts.tolist(), len(met)]
        shares = counts // np.repeat(np.gcd.reduceat(counts, starts), np.diff(bounds))
        entries = (met % radix + radix * shares * (criterion == "distribution")).tolist()
        labels[mixed] = radix + _numbered(tuple(entries[a:b]) for a, b in pairwise(bounds))
    return labels


def _by_decision(table: Table, wild: Flags) -> Rows:
    """The distinct rows, decision included, labelled by it."""
    _, classes = identical(table.codes)
    keys = classes * (int(table.decisions.max()) + 1) + table.decisions
    _, distinct, classes = np.unique(keys, return_index=True, return_inverse=True)
    return Rows(table.codes.take(distinct, axis=1), table.decisions[distinct].astype(np.int64), wild, classes=classes)


def _confusions(rows: Rows, attributes: int, clock: Clock) -> tuple[Integers, Integers]:
    """Each row with each other label that the attributes cannot tell it from, sorted."""
    radix, found = int(rows.labels.max()) + 1, [np.zeros(0, np.int64)]
    for left, right in rows.pairs(rows.split(rows.everyone, attributes)):
        clock.check()
        alike = ~sets.meets(rows.differences(left, right), attributes)
        left, right = left[alike], right[alike]
        found += left * radix + rows.labels[right], right * radix + rows.labels[left]
        if len(found) > 64:
            found = [np.unique(np.concatenate(found))]
    return np.divmod(np.unique(np.concatenate(found)), radix)


def _tolerant(table: Table, criterion: str, wild: Flags, clock: Clock) -> Rows:
    rows = _by_decision(table, wild)
    if criterion == "pairwise":
        return rows
    confused, others = _confusions(rows, (1 << len(wild)) - 1, clock)
    if not len(confused):
        return rows
    # What a row need not be told from: under `positive` a confused row asks for nothing at all.
    excused: dict[int, tuple[int, ...]] = {}
    for row, other in zip(confused.tolist(), others.tolist(), strict=True):
        excused[row] = (*excused.get(row, ()), other) if criterion == "generalized" else (0,)
    labels = _numbered((decision, excused.get(row)) for row, decision in enumerate(rows.labels.tolist()))
    _, examples = np.unique(labels, return_index=True)
    if len(examples) > tuned.max_conflict_labels:
        raise LimitError(
            f"Under --missing any the rows fall into more than {tuned.max_conflict_labels:,} kinds by their possible "
            "decisions; try --criterion pairwise or another missing rule."
        )
    decisions = rows.labels[examples]
    asks = decisions[:, None] != decisions
    for label, row in enumerate(examples.tolist()):
        if row in excused:
            asks[label] &= criterion == "generalized" and ~np.isin(decisions, excused[row])
    return replace(rows, labels=labels, conflicts=asks | asks.T)
