"""The `search` engine: lays out clauses and memory for `kernels.search`, which explains the method."""

import threading
from typing import Any

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Filters, LaidOut, Step
from satreduct.hitting.layout import laid_out, occupied_words
from satreduct.kernels.arguments import LANES
from satreduct.kernels.tree import (
    LISTED,
    MOST_AT_ONCE,
    NARROW,
    OPENED,
    PADDING,
    PAIRING_CHOICES,
    SIZE,
    SPLIT_CHILDREN,
    SWEPT_NODES,
    WANTED,
    WORK,
    Hypergraph,
    Results,
    Stack,
)


class Search(LaidOut):
    def __init__(self, clauses: Family, filters: Filters) -> None:
        self._clauses = clauses
        self._words = clauses.shape[1]
        self._labels, self._planes, self._longest = laid_out(clauses)
        self._occupied = occupied_words(self._planes)
        self._levels = min(len(self._labels), len(clauses), tuned.stack_levels) + 4
        self._ask(filters)

    def _ask(self, filters: Filters) -> None:
        self._filters, self._local = filters, threading.local()
        self._graph = Hypergraph(
            words=len(self._planes),
            first_label=64 * len(self._planes),
            attributes=len(self._labels),
            clauses=self._planes,
            occupied=self._occupied,
            longest=self._longest,
            max_size=filters.max_size,
            minimal=int(not filters.tight),
            swept=tuned.swept_clauses,
            swept_long=tuned.swept_long_clauses,
            weights=filters.weights,
            capacities=filters.capacities,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Search, (self._clauses, self._filters)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        deepest = max(0, min(self._levels, self._filters.max_size))
        most_cubes = deepest * min(self._longest, SPLIT_CHILDREN + NARROW)
        results = Results.empty(self._words, rows and rows + self._longest + MOST_AT_ONCE, most_cubes)
        if not hasattr(self._local, "stack"):
            self._local.stack = self._stack()
        cubes = np.ascontiguousarray(cubes)
        begun = kernels.call("search.explore", self._graph, cubes, budget, self._local.stack, results)
        totals = results.totals.tolist()
        if totals[WANTED]:
            self._local.stack = self._stack(totals[WANTED] * 5 // 4)
        listed, rest = results.listed[: totals[LISTED]], [results.cubes[: totals[OPENED]], cubes[begun:]]
        if len(listed) > 2 * rows + self._longest:  # a sweep cannot stop, so what it found too early goes back as cubes
            listed, early = listed[:rows], listed[rows:]
            rest.insert(0, np.stack([early, np.zeros_like(early)], axis=1))
            np.subtract.at(results.by_size, sets.sizes(early), 1)
        return Step(listed, results.by_size.tolist(), np.concatenate(rest), totals[WORK])

    def _stack(self, least_places: int = 0) -> Stack:
        (words, clauses), levels = self._planes.shape, self._levels
        ample = min((clauses + 4 * PADDING * levels) * levels, tuned.stack_words // words)
        places = max(least_places, 3 * clauses + 16 * PADDING, ample) | 255  # planes must not share cache sets
        labels = np.empty(128 * words, np.int64)
        labels[64 * words :][: len(self._labels)] = self._labels
        return Stack(
            planes=np.empty((words + 1, places), np.uint64),
            halves=np.empty((1, places), np.uint32),
            labels=labels,
            rows=np.empty((PAIRING_CHOICES + 1, words + -words % LANES), np.uint64),
            levels=np.empty((levels, SIZE + 1), np.int64),
            queue=np.empty((4, SWEPT_NODES + (NARROW + 2) * LANES), np.uint32),
            chosen=np.empty((levels, self._words), np.uint64),
            branch=np.empty((levels, words), np.uint64),
            free=np.empty((levels, words), np.uint64),
            taken=np.empty((levels, words), np.uint64),
            slack=np.empty((levels, len(self._graph.capacities)), np.int64),
        )
