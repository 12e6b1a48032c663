"""Searches for the rows that may be alike to some others, by bitmaps or by a tree.

The bitmaps serve every set of attributes, so that a search which soon finds what it seeks costs little. A search that
drags on tries a k-d tree over its own attributes, and goes on with the quicker.
"""

from collections.abc import Callable, Iterator

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.discern.bitmaps import Bitmaps
from satreduct.discern.boxes import Boxes
from satreduct.discern.proposing import Proposer, Search
from satreduct.discern.rows import Rows


class Searches:
    def __init__(self, rows: Rows, clock: Clock, jobs: int, spend: Callable[[int], None]) -> None:
        self._rows, self._clock, self._jobs, self._spend = rows, clock, jobs, spend
        self._bitmaps: dict[bool, Bitmaps] = {}
        self._trees: dict[tuple[int, bool], Boxes] = {}
        self._tree_rate: float = tuned.tree_search_work  # of a row's search, as last seen

    def proposed(
        self, askers: Integers, attributes: int, upward: bool, most: int, label: int | None = None
    ) -> Iterator[tuple[Integers, Integers]]:
        """Pairs of an asker and a row with a higher label, or else with a lower one. With `label`, only that one."""
        labels, mirrored = self._rows.labels, self._rows.relation.directed and not upward
        sought = (labels + 1, np.full_like(labels, labels.max())) if upward else (np.zeros_like(labels), labels - 1)
        if label is not None:
            sought = (np.full_like(labels, label),) * 2
        waiting = np.zeros(len(labels), np.bool_)
        waiting[askers] = True
        waiting &= (labels < labels.max()) if upward else (labels > labels.min())
        in_tree, bitmap_rate = False, 0.0
        while count := int(waiting.sum()):
            proposer: Proposer = self._tree(attributes, mirrored) if in_tree else self._bitmaps_for(mirrored)
            spent = done = 0
            for found in proposer.near(waiting, Search(*sought, attributes, most), self._jobs):
                self._spend(found.work)
                waiting[found.finished] = False
                spent, done = spent + found.work, done + len(found.finished)
                yield (found.rows, found.partners) if upward else (found.partners, found.rows)
                if in_tree:
                    self._tree_rate = spent / done
                    changes = self._tree_rate > bitmap_rate
                else:
                    bitmap_rate = spent / done
                    changes = self._tree_repays(attributes, mirrored, spent, bitmap_rate, count - done)
                if changes:
                    in_tree = not in_tree
                    break

    def confused_weight(self, attributes: int, weights: Integers, allowed: int) -> int | None:
        """The weight of the rows that have a rival, until it is more than allowed.

        None if floats took a pair for alike that is not. They hold codes exactly, and distances only nearly.
        """
        relation, unconfused, weight = self._rows.relation, weights.astype(np.int64), 0
        for mirrored in (False, True) if relation.directed else (False,):
            bitmaps = self._bitmaps_for(mirrored)
            for lost, (left, right), work in bitmaps.confuse(attributes, unconfused, allowed - weight):
                self._spend(work)
                if relation.reach and not relation.alike(left, right, attributes).all():
                    return None
                if (weight := weight + lost) > allowed:
                    return weight
        return weight

    def _tree_repays(self, attributes: int, mirrored: bool, spent: int, rate: float, askers: int) -> bool:
        building = 0 if (attributes, mirrored) in self._trees else Boxes.work(self._rows, attributes)
        return spent > building / 2 and (rate / 2 - self._tree_rate) * askers > building

    def _bitmaps_for(self, mirrored: bool) -> Bitmaps:
        if mirrored not in self._bitmaps:
            self._spend(Bitmaps.work(self._rows))
            self._bitmaps[mirrored] = Bitmaps(self._rows, mirrored, self._clock)
        return self._bitmaps[mirrored]

    def _tree(self, attributes: int, mirrored: bool) -> Boxes:
        """It is kept until another set needs one."""
        if (attributes, mirrored) not in self._trees:
            self._trees = {key: tree for key, tree in self._trees.items() if key[0] == attributes}
            self._spend(Boxes.work(self._rows, attributes))
            self._trees[attributes, mirrored] = Boxes(self._rows, attributes, mirrored, self._clock)
        return self._trees[attributes, mirrored]
