"""The order of attributes and clauses in which `kernels.search` gets them. It shapes the tree."""

import numpy as np

from satreduct.base import sets
from satreduct.base.sets import Family, Integers
from satreduct.kernels.arguments import LANES

GOLDEN_RATIO = 0x9E3779B1  # in 32 bits


def is_sparse(clauses: Family) -> bool:
    """Whether most words are zero, so that members are quicker to handle one by one."""
    return clauses.shape[1] > 2 and 4 * int(np.bitwise_count(clauses).sum()) < 3 * clauses.size


def laid_out(clauses: Family) -> tuple[Integers, Family, int]:
    """The attributes' labels, the clauses by plane with a vector of padding, and the size of the longest."""
    return _from_members(clauses) if is_sparse(clauses) else _from_words(clauses)


def occupied_words(planes: Family) -> Family:
    """For each vector of clauses, a mask of the words in which it has members, modulo 64."""
    vectors = (planes.shape[1] - 1) // LANES
    if len(planes) <= 2:
        return np.full(vectors, (1 << len(planes)) - 1, np.uint64)
    filled = (planes[:, : vectors * LANES] != 0).view(f"S{LANES}") != b""
    return np.bitwise_or.reduce(sets.pack(filled.T), axis=1)


def _from_words(clauses: Family) -> tuple[Integers, Family, int]:
    columns = sets.transposed(clauses, sets.union(clauses).bit_length())
    labels = _commonest_first(sets.sizes(columns))
    dense = sets.transposed(columns[labels], len(clauses))
    sizes, rare = sets.sizes(dense), sets.sizes(sets.within(dense, -1 << len(labels) // 4))
    planes = np.zeros((dense.shape[1], len(dense) + LANES), np.uint64)
    planes[:, : len(dense)] = dense.take(_order(sizes, rare), axis=0).T
    return labels, planes, int(sizes.max())


def _from_members(clauses: Family) -> tuple[Integers, Family, int]:
    rows, attributes = sets.entries(clauses)
    labels = _commonest_first(np.bincount(attributes))
    numbers = np.zeros(64 * clauses.shape[1], np.int64)
    numbers[labels] = np.arange(len(labels))
    members, sizes = numbers[attributes], np.bincount(rows, minlength=len(clauses))
    # Clauses in the same words stay together, so that a cube is entered without reading the other words.
    words, firsts = sets.words_for(len(labels)), np.cumsum(sizes) - sizes
    spans = np.minimum.reduceat(members >> 6, firsts) * words + np.maximum.reduceat(members >> 6, firsts)
    places = np.empty(len(clauses), np.int64)
    places[_order(sizes, spans)] = np.arange(len(clauses))
    planes = np.zeros((words, len(clauses) + LANES), np.uint64)
    bits = np.uint64(1) << (members & 63).astype(np.uint64)
    np.add.at(planes.ravel(), (members >> 6) * planes.shape[1] + places[rows], bits)
    return labels, planes, int(sizes.max())


def _commonest_first(degrees: Integers) -> Integers:
    """Earlier children keep more candidates, and the commonest attributes make the best use of them."""
    return np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]


def _order(sizes: Integers, rarity: Integers) -> Integers:
    """Shortest first. A tie between branches then goes to the clause with the commoner attributes."""
    # Neighbours in a sorted list share attributes, and the kernel's intersections end sooner if they do not.
    scattered = np.arange(len(sizes), dtype=np.uint32) * np.uint32(GOLDEN_RATIO) >> 12
    return np.argsort(sizes << 42 | rarity << 20 | scattered, kind="stable")
