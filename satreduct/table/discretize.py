"""Cuts for numeric columns. A bin holds the numbers above one cut and up to the next: (low, high].

`mdl` is the rule of Fayyad and Irani (IJCAI 1993): cut where the class entropy falls most, and again
within each part, for as long as the gain pays for describing the cut. Cuts are exact decimals, so a saved
cut puts every number on the same side when it is applied again.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from math import log2
from typing import Self

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import quoted
from satreduct.base.sets import Flags, Integers
from satreduct.errors import InputError, Option
from satreduct.table import limits
from satreduct.table.domain import MISSING

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class CutRule:
    name: str
    bins: int  # `mdl` finds its own number, and has nothing to offer a column of two values

    @classmethod
    def parse(cls, given: object) -> Self:
        text = str(given)
        if text == "mdl":
            return cls(text, 2)
        if (match := re.fullmatch(r"(quantile|uniform):([0-9]{1,4})", text)) and int(match[2]) >= 2:
            return cls(match[1], int(match[2]))
        wanted = " takes mdl, quantile:K or uniform:K with K from 2 to 9999"
        if hasattr(given, "items"):
            raise InputError(Option("discretize"), wanted, "; give each column's own cut-offs as ", Option("cuts"), ".")
        raise InputError(Option("discretize"), f"{wanted}, not {quoted(text[:40])}.")

    @property
    def heeds_decision(self) -> bool:
        return self.name == "mdl"

    def cuts(self, numbers: Sequence[str], codes: Integers, decisions: Integers) -> list[Decimal]:
        """The cuts for a column whose code `c` stands for `numbers[c - 1]`."""
        if self.name == "uniform":
            present = np.flatnonzero(np.bincount(codes)[1:])
            return _uniform([numbers[int(at)] for at in (*present[:2], *present[-2:])], self.bins)
        counts = (
            _class_counts(codes, decisions)
            if self.heeds_decision
            else np.bincount(codes[decisions != MISSING])[None, 1:]
        )
        used = np.flatnonzero(counts.any(axis=0))
        if len(used) < 2:
            return []
        splits = _mdl(counts.take(used, axis=1)) if self.heeds_decision else _quantiles(counts[0, used], self.bins)
        neighbours = ((Decimal(numbers[used[at - 1]]), Decimal(numbers[used[at]])) for at in splits)
        return [_between(low, high) for low, high in neighbours if low.is_finite()]


def _class_counts(codes: Integers, decisions: Integers) -> Integers:
    """By class and value, without the missing."""
    values, width = int(codes.max(initial=0)) + 1, int(decisions.max(initial=0)) + 1
    limits.CLASS_COUNTS.check((values - 1) * (width - 1))
    cells = np.multiply(decisions, values, dtype=np.intp)
    cells += codes
    return np.bincount(cells, minlength=width * values).reshape(width, values)[1:, 1:]


def _between(low: Decimal, high: Decimal) -> Decimal:
    middle = (low + high) / 2  # rounded to 28 digits
    return middle if low <= middle < high else low


def _uniform(outermost: Sequence[str], bins: int) -> list[Decimal]:
    ends = [number for number in map(Decimal, outermost) if number.is_finite()]
    low, high = min(ends, default=Decimal()), max(ends, default=Decimal())
    return sorted({low + (high - low) * step / bins for step in range(1, bins)} - {high})


def _quantiles(counts: Integers, bins: int) -> list[int]:
    """The ranks that start a bin: the changes of value nearest to equal shares of the rows."""
    below = np.cumsum(counts)
    shares = np.arange(1, bins) * below[-1] / bins
    return sorted(set((np.searchsorted((below[:-2] + below[1:-1]) / 2, shares) + 1).tolist()))


def _mdl(counts: Integers) -> list[int]:
    """The ranks that start a bin, from the rows by class and rank."""
    below = np.zeros((len(counts), counts.shape[1] + 1), np.intp)  # column r counts the classes of the ranks below r
    np.cumsum(counts, axis=1, out=below[:, 1:])
    splits, parts, n_log_n = [], [(0, counts.shape[1])], _n_log_n(int(below[:, -1].sum()))
    while parts:
        start, stop = parts.pop()
        if stop - start < 2:
            continue
        whole, left = below[:, [stop]] - below[:, [start]], below[:, start + 1 : stop] - below[:, [start]]
        # Rounding lets the lowest of equally good cuts win on every machine.
        best = int((_bits(left, n_log_n) + _bits(whole - left, n_log_n)).round(7).argmin())
        if _pays(left[:, best], whole[:, 0] - left[:, best], n_log_n):
            split = start + 1 + best
            splits.append(split)
            parts += [(start, split), (split, stop)]
    return sorted(splits)


def no_cut_pays(codes: Integers, decisions: Integers) -> Flags:
    """Columns, given as rows of codes, that `mdl` is sure to leave whole. All their cuts are weighed in one pass."""
    values, width = int(codes.max()) + 1, int(decisions.max()) + 1
    cells = (decisions.astype(np.intp) * values + codes) * len(codes) + np.arange(len(codes))[:, None]
    counts = np.bincount(cells.ravel(), minlength=width * values * len(codes)).reshape(width, values, -1)
    left = counts[1:, 1:].cumsum(axis=1)  # by class, value and column, without the missing
    whole, n_log_n = left[:, -1:], _n_log_n(len(decisions))

    def length(part: Integers) -> Floats:
        """Its bits, and what stating its classes' shares costs."""
        return _bits(part, n_log_n) * (1 + np.count_nonzero(part, axis=0) / part.sum(axis=0).clip(1))

    rows, classes = whole.sum(axis=0).clip(2), np.count_nonzero(whole, axis=0).clip(1)
    saved = length(whole) - length(left) - length(whole - left)
    return np.all(saved < np.log2(rows - 1) + np.log2(3.0**classes - 2) - 1e-6, axis=0)


@lru_cache(1)
def _n_log_n(most: int) -> Floats:
    """One column after another asks for the same."""
    counts = np.arange(most + 1, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))


def _bits(counts: Integers, n_log_n: Floats) -> Floats:
    """The class entropy times the number of rows, for class counts along the first axis."""
    return n_log_n.take(counts.sum(axis=0)) - n_log_n.take(counts).sum(axis=0)


def _pays(left: Integers, right: Integers, n_log_n: Floats) -> bool:
    parts, signs = np.array([left + right, left, right]), np.array([1, -1, -1])
    bits, rows, classes = _bits(parts.T, n_log_n), parts.sum(axis=1), np.count_nonzero(parts, axis=1)
    cost = log2(rows[0] - 1) + log2(3 ** int(classes[0]) - 2) - signs @ (classes * bits / rows)
    return bool(signs @ bits > cost)
