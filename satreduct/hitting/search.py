"""The `search` engine: lays out clauses and memory for `kernels.search`, which explains the method."""

import threading
from typing import Any, Self

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Filters, Step
from satreduct.kernels.arguments import (
    LANES,
    LISTED,
    NARROW,
    OPENED,
    PADDING,
    PAIRING_CHOICES,
    SPLIT_CHILDREN,
    WORK,
    Hypergraph,
    Results,
    Stack,
    width,
)

GOLDEN_RATIO = 0x9E3779B1  # in 32 bits


class Search:
    def __init__(self, clauses: Family, filters: Filters) -> None:
        self._clauses = clauses
        self._words = clauses.shape[1]
        columns = sets.transposed(clauses, sets.union(clauses).bit_length())
        degrees = sets.sizes(columns)
        # Earlier children keep more candidates, and the commonest attributes make the best use of them.
        labels = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        dense = sets.transposed(columns[labels], len(clauses))
        # For the same reason a tie between branches goes to the clause with most of the commonest quarter.
        rare = sets.sizes(sets.within(dense, -1 << len(labels) // 4))
        # Neighbours in a sorted list share attributes, and the kernel's intersections end sooner if they do not.
        scattered = np.arange(len(dense), dtype=np.uint32) * np.uint32(GOLDEN_RATIO) >> 12
        dense = dense[np.argsort(sets.sizes(dense) << 40 | rare << 20 | scattered, kind="stable")]
        padded = np.concatenate([dense, dense[-1:].repeat(LANES, axis=0)])  # a repeated clause changes no answer
        self._planes, self._labels = np.ascontiguousarray(padded.T), labels
        self._levels = min(len(labels), len(clauses)) + 3
        self._ask(filters)

    def asking(self, filters: Filters) -> Self:
        """The same clauses under other bounds."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._ask(filters)
        return other

    def _ask(self, filters: Filters) -> None:
        self._filters, self._local = filters, threading.local()
        self._graph = Hypergraph(
            words=width(len(self._planes)),
            clauses=self._planes,
            labels=self._labels,
            max_size=filters.max_size,
            minimal=int(not filters.tight),
            weights=np.array([limit.weights for limit in filters.quotas] or [()], np.int64),
            capacities=np.array([limit.capacity for limit in filters.quotas], np.int64),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Search, (self._clauses, self._filters)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        attributes, deepest = len(self._labels), max(0, min(self._levels, self._filters.max_size))
        results = Results(
            by_size=np.zeros(64 * self._words + 2, np.int64),
            listed=np.empty((rows and rows + attributes, self._words), np.uint64),
            cubes=np.empty((deepest * (SPLIT_CHILDREN + 1), 2, self._words), np.uint64),
            totals=np.zeros(3, np.int64),
        )
        begun = kernels.call("search.explore", self._graph, np.ascontiguousarray(cubes), budget, self._stack(), results)
        totals = results.totals.tolist()
        rest = np.concatenate([results.cubes[: totals[OPENED]], cubes[begun:]])
        return Step(results.listed[: totals[LISTED]], results.by_size.tolist(), rest, totals[WORK])

    def _stack(self) -> Stack:
        if not hasattr(self._local, "stack"):
            words, clauses = self._graph.clauses.shape
            level = clauses + 4 * PADDING * self._levels
            positions = max(4 * level, min(level * self._levels, tuned.stack_words // words))
            self._local.stack = Stack(
                planes=np.empty((words, positions), np.uint64),
                narrow_planes=np.empty((1, positions), np.uint32),
                narrow_labels=np.zeros(NARROW, np.int64),
                rows=np.zeros((PAIRING_CHOICES + 1, words + -words % LANES), np.uint64),
                starts=np.empty(self._levels + 1, np.int64),
                chosen=np.empty((self._levels, self._words), np.uint64),
                branch=np.empty((self._levels, words), np.uint64),
                free=np.empty((self._levels, words), np.uint64),
                slack=np.empty((self._levels, len(self._graph.capacities)), np.int64),
            )
        return self._local.stack
