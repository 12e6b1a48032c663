"""A table's codes as sets of rows, which the kernels compare with a condition."""

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family, Flags, Integers
from satreduct.kernels.arguments import LANES
from satreduct.kernels.rule_arguments import Comparisons, Slices
from satreduct.table.model import MISSING


def row_sets(flags: Flags) -> Family:
    """One set of rows for each row of `flags`, padded to whole vectors."""
    return sets.pack(flags, LANES)


def sliced(codes: Integers, offsets: Integers, ordered: Flags, wild: bool) -> Slices:
    """`offsets` has one more entry than there are attributes. Each gets planes for a code one past its conditions'."""
    bits = np.frexp(np.diff(offsets))[1]
    starts = np.concatenate([[0], np.cumsum(bits)]).astype(np.int64)
    missing = row_sets(codes == MISSING)
    planes = np.zeros((starts[-1], missing.shape[1]), np.uint64)
    for bit in range(min(bits.max(initial=0), 8 * codes.itemsize)):
        wide = np.flatnonzero(bits > bit)
        planes[starts[wide] + bit] = row_sets((codes[wide] >> bit & 1).astype(np.bool_))
    return Slices(
        codes.shape[1], planes, starts, missing, ordered.astype(np.int64), int(wild), offsets.astype(np.int64)
    )


def meeting(slices: Slices, numbers: Integers) -> Family:
    """The rows that meet each of the conditions with these numbers."""
    attributes = np.searchsorted(slices.offsets, numbers, side="right").astype(np.int64) - 1
    rows = np.empty((len(numbers), slices.planes.shape[1]), np.uint64)
    kernels.call("rowsets.fill", slices, attributes, numbers - slices.offsets[attributes], rows)
    return rows


def comparisons(slices: Slices) -> Comparisons:
    attributes, words = slices.missing.shape
    return Comparisons(
        same=np.empty((attributes, words), np.uint64),
        meeting=np.empty((attributes, words), np.uint64),
        spare=np.empty((3, words), np.uint64),
        owners=np.full(attributes, -1, np.int64),
        numbers=np.full(attributes, -1, np.int64),
        members=np.arange(attributes, dtype=np.int64),
    )
