"""Absorption: dropping every clause that contains another.

Sets are taken smallest first, so a kept clause is never dropped later. Small families are done in NumPy.
Larger ones go through the index of `kernels.subsets`, one size at a time.
"""

import numpy as np

from satreduct import kernels
from satreduct.base import sets, threads
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError
from satreduct.kernels.absorbing import BLOCK, SubsetIndex
from satreduct.kernels.arguments import LANES, width


class TooManyClauses(LimitError):
    """Callers add the advice, since only they know the question."""


def minimal_sets(family: Family, clock: Clock, jobs: int = 1) -> Family:
    """The sets that contain no other, in canonical order."""
    nothing_to_absorb = _is_bulky(family) and surely_minimal([family], clock) == len(family)
    family = _canonical(family, clock)
    if nothing_to_absorb or not len(family) or len(set(sets.sizes(family[[0, -1]]).tolist())) == 1:
        return family
    kept, budget, step = [], tuned.numpy_absorption_work, 8
    while len(family):
        head, family = family[:step], family[step:]
        head = _among_themselves(head)
        kept.append(head)
        budget -= len(head) * family.size
        if budget < 0:
            return _by_size(np.concatenate(kept), family, clock, jobs)
        family = family[~sets.disjoint(head, ~family).any(axis=0)]
        step = min(2 * step, tuned.few_sets)
    return np.concatenate(kept)


def surely_minimal(parts: list[Family], clock: Clock) -> int:
    """How many of a wide family's sets are minimal at least. If even those are too many, it is refused.

    Cut down to a few words, each set that contains no other stands for a minimal one.
    """
    words = parts[0].shape[1]
    if words < tuned.wide_words or not any(map(len, parts)):
        return 0
    sample = max(parts, key=len)[:256]
    most_telling = np.argsort(np.abs(np.bitwise_count(sample).mean(axis=0) - 32))[: tuned.outline_words]
    count = len(minimal_sets(np.concatenate([part.take(most_telling, axis=1) for part in parts]), clock))
    _check_size(8 * words * count)
    return count


def _check_size(octets: int) -> None:
    if octets > tuned.max_clause_bytes:
        raise TooManyClauses(f"The minimal discernibility set passes the limit of {tuned.max_clause_bytes >> 20} MB.")


def _is_bulky(family: Family) -> bool:
    return family.size > tuned.copied_words and family.shape[1] >= tuned.wide_words and not sets.are_short(family)


def _canonical(family: Family, clock: Clock) -> Family:
    """As `sets.canonical`. A large family of wide sets is copied only once, and a piece at a time."""
    if not _is_bulky(family):
        return sets.canonical(family)
    order = np.argsort(np.ascontiguousarray(family).view(f"S{8 * family.shape[1]}").ravel())
    step = tuned.copied_words // family.shape[1] + 1
    sizes, distinct = np.empty(len(family), np.int64), np.ones(len(family), np.bool_)
    for at in range(0, len(family), step):
        clock.check()
        piece = family[order[at : at + step + 1]]
        sizes[at : at + len(piece)] = sets.sizes(piece)
        distinct[at + 1 : at + len(piece)] = (piece[1:] != piece[:-1]).any(axis=1)
    order = order[distinct][np.argsort(sizes[distinct], kind="stable")]
    ordered = np.empty((len(order), family.shape[1]), np.uint64)
    for at in range(0, len(order), step):
        clock.check()
        ordered[at : at + step] = family[order[at : at + step]]
    return ordered


def _among_themselves(family: Family) -> Family:
    return family[sets.disjoint(family, ~family).sum(axis=0) == 1]


def _by_size(first: Family, family: Family, clock: Clock, jobs: int) -> Family:
    index, kept, sizes, start = Index(first, like=family), [first], sets.sizes(family), 0
    while start < len(family):
        end = int(np.searchsorted(sizes, sizes[start], side="right"))
        several_sizes = end - start < tuned.few_sets
        level = family[start : start + tuned.few_sets if several_sizes else end]
        start += len(level)
        order = index.order(level)  # similar sets read the same blocks
        parts = [level[order[at : at + tuned.sifted_sets]] for at in range(0, len(level), tuned.sifted_sets)]
        sifted = []
        for at in range(0, len(parts), 2 * jobs):
            clock.check()
            sifted += threads.apply(index.sift, parts[at : at + 2 * jobs], jobs)
        survivors = _canonical(np.concatenate(sifted), clock)
        kept.append(_among_themselves(survivors) if several_sizes else survivors)
        _check_size(sum(part.nbytes for part in kept))
        if len(kept[-1]) and start < len(family):
            index.extend(kept[-1])
    return np.concatenate(kept)


class Index:
    """A growing set of clauses, added smallest first, that sets can be sifted through."""

    def __init__(self, clauses: Family, like: Family) -> None:
        """`like` is a sample of what will be sifted."""
        words = clauses.shape[1]
        sample = like[:: len(like) // 1024 + 1]
        # Folding sparse clauses makes signatures more telling; folding dense ones would fill them.
        self._folded = int(np.clip(32 * sample.size // max(1, int(sets.sizes(sample).sum())), 1, words))
        # Sorting by the commonest bits first leaves each block the most in common.
        self._commonest = np.argsort(-sets.degrees(self._signatures(sample)))
        weights = np.uint64(1 << 63) >> np.argsort(self._commonest).astype(np.uint64)
        self._keys = weights.reshape(8, 8) @ sets.OCTET_BITS.T  # of each value of each byte of a signature
        self._shortest = self._tail = sets.empty(words)
        self._tiers: list[tuple[Family, Family, Family]] = []
        self.extend(clauses)

    def extend(self, clauses: Family) -> None:
        self._shortest = np.concatenate([self._shortest, clauses[: tuned.shortest_clauses - len(self._shortest)]])
        if self._tiers and len(self._tail) < tuned.tier_blocks * BLOCK:
            self._tiers.pop()
            clauses = np.concatenate([self._tail, clauses])
        self._tail = clauses
        self._tiers.append(self._lay_out(clauses))
        padded, blocks, shared = (np.concatenate(parts) for parts in zip(*self._tiers, strict=True))
        shortest, words = _padded(self._shortest, 4), width(clauses.shape[1])
        self.arrays = SubsetIndex(words, self._folded, self._commonest, shortest, padded, blocks, _columns(shared))

    def sift(self, family: Family) -> Family:
        kept = np.empty_like(family)
        return kept[: kernels.call("subsets.sift", self.arrays, family, self.scratch(), kept)].copy()

    def scratch(self) -> Family:
        return np.empty((5, max(128, LANES * self.arrays.words)), np.uint64)

    def order(self, family: Family) -> Integers:
        """One that puts similar sets together."""
        octets = self._signatures(family).view(np.uint8).T
        return np.argsort(sum(keys.take(column) for keys, column in zip(self._keys, octets, strict=True)))

    def _signatures(self, family: Family) -> Family:
        return np.bitwise_or.reduce(family[:, : self._folded], axis=1, keepdims=True)

    def _lay_out(self, clauses: Family) -> tuple[Family, Family, Family]:
        """The clauses in order, their blocks, and the signature bits common to each block."""
        clauses = _padded(clauses[self.order(clauses)], BLOCK)
        signatures = self._signatures(clauses)
        shared = np.bitwise_and.reduce(signatures.reshape(-1, BLOCK), axis=1, keepdims=True)
        return clauses, _columns(signatures), shared


def _padded(family: Family, multiple: int) -> Family:
    return np.concatenate([family, family[-1:].repeat(-len(family) % multiple, axis=0)])


def _columns(signatures: Family) -> Family:
    signatures = _padded(signatures, BLOCK)
    columns = sets.transposed(signatures, 64)[:, : len(signatures) // 64]
    return np.ascontiguousarray(columns.reshape(64, -1, LANES).transpose(1, 0, 2))
