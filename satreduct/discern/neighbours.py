"""The pairs of rows with different labels that a set of attributes fails to tell apart, under any relation.

The rows are first split into groups by the attributes that allow it. If that leaves few pairs, they are all compared.
Otherwise a search proposes pairs, and only those are.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.rows import Groups, PossibleDecisions, Rows
from satreduct.errors import LimitError, Option
lazy from satreduct.discern.searching import Searches

Pairs = tuple[Integers, Integers]  # left and right rows; each left row has the lower label
Choice = Callable[[Integers, Integers], Flags]


class Neighbours:
    """A row's rivals are the rows with another label that it is alike to. Two idle rows may be passed over."""

    def __init__(self, rows: Rows, clock: Clock, jobs: int = 1, confused: Flags | None = None) -> None:
        self.rows, self.clock, self.jobs, self.known_confused = rows, clock, jobs, confused
        self.work = 0
        self.asked_often = False  # so that it pays to hold a small table's pairs, and soon to link a kernel

    @property
    def confused(self) -> Flags:
        """The rows that have a rival under all attributes."""
        if self.known_confused is None:
            self.known_confused = self.confused_by(self.rows.relation.everything)
        return self.known_confused

    def confused_by(self, attributes: int) -> Flags:
        confused, groups = np.zeros(len(self.rows.labels), np.bool_), self._split(attributes)
        if self.rows.relation.partitions:
            confused[groups.rows] = True
        elif self.are_few(groups):
            for left, right in self._compared(groups, attributes):
                confused[left] = confused[right] = True
        else:
            for upward in True, False:
                for left, right in self._some(groups.rows[~confused[groups.rows]], attributes, upward):
                    confused[left] = confused[right] = True
        return confused

    def confused_weight(self, attributes: int, weights: Integers, allowed: int) -> int:
        """The weight of the rows that have a rival. It may stop counting once that is more than allowed."""
        weight = self._searches.confused_weight(attributes, weights, allowed) if self._always_searches else None
        return int(weights[self.confused_by(attributes)].sum()) if weight is None else weight

    def possible_decisions(self, attributes: int) -> PossibleDecisions:
        """Each row's own label, and those of its rivals."""
        labels, groups = self.rows.labels, self._split(attributes)
        entries = np.zeros(len(labels), np.int64)
        if self.rows.relation.partitions:
            entries[groups.rows] = groups.ids + 1
        else:
            confused = self.confused if attributes == self.rows.relation.everything else self.confused_by(attributes)
            entries[confused] = np.arange(1, confused.sum() + 1)
        flags, members = _no_labels(entries, labels), np.flatnonzero(entries)
        flags[entries[members], labels[members]] = True
        if not self.rows.relation.partitions:
            for left, right in self._one_of_each_label(groups, members, attributes):
                flags[entries[left], labels[right]] = flags[entries[right], labels[left]] = True
        return PossibleDecisions(entries, flags)

    def pairs(self, attributes: int) -> Iterator[Pairs]:
        """Every pair of rivals, once."""
        groups = self._split(attributes, overlapping=False)
        return self._every(groups, attributes)

    def witnesses(self, groups: Groups, attributes: int) -> Iterator[Pairs]:
        """Rivals in the groups that must be told apart and can be: not all of them, but some if there are any."""
        if not self.are_few(groups):
            yield from self._some(groups.rows, attributes, upward=True, wanted=self.rows.needed)
            return
        for left, right in self._compared(groups, attributes):
            needed = self.rows.needed(left, right)
            yield left[needed], right[needed]

    def are_few(self, groups: Groups) -> bool:
        """Whether comparing their pairs costs less than a search."""
        if self._always_searches:
            return False
        pairs = self.rows.rival_count if groups is self.rows.everyone else self.rows.pair_count(groups)
        return self.rows.is_small or pairs <= tuned.pairs_a_search * len(groups.rows)

    def _split(self, attributes: int, overlapping: bool = True) -> Groups:
        if (self._holds or self._always_searches) and not self.rows.relation.partitions:
            return self.rows.everyone
        self._spend(30 * len(self.rows.labels))
        return self.rows.split(self.rows.everyone, attributes, self.clock, overlapping)

    @property
    def _holds(self) -> bool:
        return self.asked_often and self.rows.is_small

    @property
    def _always_searches(self) -> bool:
        """Whether the bitmaps answer in less time than a split takes, and have repaid their making."""
        rows = self.rows
        if not self.asked_often or rows.rival_count > tuned.unsplit_rivals * len(rows.labels) or len(rows.labels) >> 24:
            return False
        making = tuned.linking_work + len(rows.codes) * tuned.bitmap_attribute_work
        return not rows.is_small or self.work > making

    @cached_property
    def _held(self) -> list[tuple[Integers, Integers, Callable[[int], Flags]]]:
        return [(*pairs, self.rows.relation.held(*pairs)) for pairs in self.rows.pairs(self.rows.everyone)]

    def _compared(self, groups: Groups, attributes: int) -> Iterator[Pairs]:
        if self._holds:
            for left, right, alike_by in self._held:
                self._spend(20_000 + 3 * len(left))
                few = np.flatnonzero(alike_by(attributes))
                yield left[few], right[few]
            return
        for left, right in self.rows.pairs(groups):
            alike = self._alike(left, right, attributes)
            yield left[alike], right[alike]

    def _alike(self, left: Integers, right: Integers, attributes: int) -> Flags:
        self._spend(100_000 + len(left) * (50 + 5 * len(self.rows.codes)))
        return self.rows.relation.alike(left, right, attributes) & (self.rows.labels[left] < self.rows.labels[right])

    def _every(self, groups: Groups, attributes: int) -> Iterator[Pairs]:
        if self.are_few(groups):
            yield from self._compared(groups, attributes)
            return
        for left, right in self._searches.proposed(groups.rows, attributes, True, len(self.rows.labels)):
            alike = self._alike(left, right, attributes)
            yield left[alike], right[alike]

    def _one_of_each_label(self, groups: Groups, askers: Integers, attributes: int) -> Iterator[Pairs]:
        """For each asker, a rival of each label that its rivals have, and perhaps more."""
        labels, present = self.rows.labels, np.unique(self.rows.labels[askers]).tolist()
        if self.are_few(groups) or len(present) > tuned.searched_labels:
            yield from self._every(groups, attributes)
            return
        for label in present:
            yield from self._some(askers[labels[askers] < label], attributes, True, label=label)
            yield from self._some(askers[labels[askers] > label], attributes, False, label=label)

    def _some(
        self, askers: Integers, attributes: int, upward: bool, label: int | None = None, wanted: Choice | None = None
    ) -> Iterator[Pairs]:
        """For each asker that has one, a wanted rival. It tries one row, and all the others only if that is none."""
        for most in 1, len(self.rows.labels):
            if not len(askers):
                break
            let_down = [askers[:0]]
            for left, right in self._searches.proposed(askers, attributes, upward, most, label):
                good = self._alike(left, right, attributes)
                if wanted:
                    good[good] = wanted(left[good], right[good])
                if most == 1:
                    let_down.append((left if upward else right)[~good])
                yield left[good], right[good]
            askers = np.concatenate(let_down)

    @cached_property
    def _searches(self) -> Searches:
        return Searches(self.rows, self.clock, self.jobs, self._spend)

    def _spend(self, work: int) -> None:
        self.clock.check()
        self.work += work


def _no_labels(entries: Integers, labels: Integers) -> Flags:
    shape = int(entries.max(initial=0)) + 1, int(labels.max(initial=0)) + 1
    if shape[0] * shape[1] > tuned.max_possible_decisions:
        advice = "bin the decision, or pass ", Option("criterion", "pairwise"), "."
        raise LimitError("The decision has too many values to hold the possible ones of each row; ", *advice)
    return np.zeros(shape, np.bool_)
