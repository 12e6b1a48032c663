"""The `search` engine over partitions: lays out memory for `kernels.partitions`, which explains the method."""

import threading
from typing import Any

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Filters, LaidOut, Step, cubes_of
from satreduct.kernels import disorder
from satreduct.kernels.arguments import LANES
from satreduct.kernels.disorder import (
    CHILDREN,
    CLAUSES,
    LISTED,
    MASK,
    PENDING,
    REDUCTS,
    TOP,
    WEIGHT,
    WORK,
    Levels,
    Path,
    Threshold,
)
from satreduct.monotone.judge import Judge
from satreduct.monotone.quality import GroupQuality


class PartitionSearch(LaidOut):
    holds_gil = False

    def __init__(self, quality: GroupQuality, filters: Filters, core: int = 0, steady: bool = False) -> None:
        """A `steady` search keeps nothing from call to call, so that its work does not depend on the thread."""
        self._quality, self._core, self._steady = quality, core, steady
        self._attributes = len(quality.rows.fields)
        self._words = sets.words_for(self._attributes)
        self._local = threading.local()
        self._ask(filters)

    def _ask(self, filters: Filters) -> None:
        self._filters = filters
        self._goal = Threshold(
            allowed=self._quality.allowed,
            max_size=filters.max_size,
            minimal=int(not filters.tight),
            testing=0,
            core=sets.from_masks([self._core], self._words),
            weights=filters.weights,
            capacities=filters.capacities,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return PartitionSearch, (self._quality, self._filters, self._core, self._steady)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        return self._explore(self._goal, cubes, budget, rows)

    def test(self, mask: int, base: int) -> tuple[bool, int]:
        """Whether a set suffices, and the work of finding out. The partition by `base`, a part of it, is kept."""
        step = self._explore(self._goal._replace(testing=1, minimal=0), cubes_of([(base, mask)], self._words), 0, 0)
        return any(step.by_size), step.work

    def best_addition(self, forced: int, free: int) -> int:
        """The set with the free attribute that leaves least disorder: one that leaves none, or a node's first."""
        step = self._explore(self._goal._replace(allowed=0, minimal=0), cubes_of([(forced, free)], self._words), 0, 1)
        return (
            sets.to_masks(step.reducts)[0] if len(step.reducts) else forced | 1 << int(self._local.tree.candidates[0])
        )

    def _explore(self, goal: Threshold, cubes: Cubes, budget: int, rows: int) -> Step:
        if not hasattr(self._local, "levels"):
            self._local.levels, self._local.tree = self._levels(), self._tree()
        levels: Levels = self._local.levels
        tree: Path = self._local.tree._replace(
            slack=np.empty(len(goal.capacities), np.int64),
            by_size=np.zeros(self._attributes + 1, np.int64),
            listed=np.empty((rows and rows + self._attributes, self._words), np.uint64),
        )
        if self._steady:
            levels.counters[[CLAUSES, REDUCTS, TOP]] = tree.memory[:, -1] = 0
            tree.latest[:] = ~np.uint64(0)
        cubes = np.ascontiguousarray(cubes)
        begun = kernels.call("partitions.explore", self._quality.rows, goal, cubes, budget, levels, tree)
        counters = levels.counters.tolist()
        rest = np.concatenate([tree.pending[: counters[PENDING]][::-1], cubes[begun:]])
        return Step(
            tree.listed[: counters[LISTED]], tree.by_size.tolist(), rest, counters[WORK] + tuned.partition_call_work
        )

    def _levels(self) -> Levels:
        """Level 0 is one group of all the rows. Memory that the search never reaches is never touched."""
        rows = self._quality.rows
        count = len(rows.labels)
        depth = min(self._attributes + 3, max(4, tuned.level_entries // count))
        levels = Levels(
            entries=np.empty((depth * disorder.ENTRY_FIELDS, count + 1), np.int32),
            lengths=np.zeros(depth, np.int64),
            settled=np.zeros(depth, np.int64),
            chosen=np.zeros((depth, self._words), np.uint64),
            scopes=np.empty((depth, self._words), np.uint64),
            buffers=np.empty((disorder.BUFFERS, count + 64), np.int64),
            tallies=np.zeros(4 * max(count, int(rows.fields[:, MASK].max(initial=0)) + 1), np.int64),
            slots=np.zeros(max(1024, 4 << count.bit_length()), np.int64),
            masks=np.empty(len(rows.planes), np.int64),
            counters=np.zeros(disorder.COUNTERS, np.int64),
        )
        weights = self._quality.weights
        first = levels.entries[: disorder.ENTRY_FIELDS, :count]
        first[disorder.ROW], first[WEIGHT], first[disorder.GROUP] = np.arange(count), weights, 0
        first[disorder.RUN] = np.searchsorted(rows.labels, rows.labels)
        levels.lengths[0], levels.scopes[0] = count, ~np.uint64(0)
        if rows.disorder == disorder.Disorder.PAIRS:
            levels.settled[0] = (weights * (weights - 1) // 2).sum()
        return levels

    def _tree(self) -> Path:
        attributes, words = self._attributes + 1, self._words
        share = tuned.steady_share if self._steady else 1
        verdicts = min(tuned.verdict_words // share // (words + 1), 1 << min(attributes, 30)) + 1
        ring = max(LANES, tuned.latest_words // share >> (words - 1).bit_length())
        return Path(
            pending=np.empty(((min(attributes, tuned.pending_levels) + 1) * (CHILDREN + 1), 2, words), np.uint64),
            sets=np.empty((disorder.SETS, words), np.uint64),
            candidates=np.empty(attributes, np.int64),
            left=np.empty(attributes, np.int64),
            alike=np.empty(attributes * disorder.SIEVE_WORDS, np.uint64),
            slack=np.empty(0, np.int64),
            memory=np.zeros((verdicts, words + 1), np.uint64),
            latest=np.full((2, words, ring), ~np.uint64(0)),
            by_size=np.empty(0, np.int64),
            listed=sets.empty(words),
        )


class PartitionJudge(Judge):
    """Tests with the kernel, and not in NumPy."""

    def __init__(self, quality: GroupQuality, clock: Clock) -> None:
        super().__init__(quality, len(quality.rows.fields), clock)
        self.search = PartitionSearch(quality, Filters())

    def _ask(self, mask: int, base: int) -> bool:
        verdict, work = self.search.test(mask, base)
        self.work += work
        return verdict
