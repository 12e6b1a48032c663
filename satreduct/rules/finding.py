"""Finds a question's rules: all of them, the strongest, or a random draw."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from math import comb

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError, Option
from satreduct.hitting.choice import Engines
from satreduct.kernels.rule_arguments import SUPPORT, Records
from satreduct.rules import drawing, growth, local, records
from satreduct.rules.layout import Aim, Layout
from satreduct.rules.tasks import Task, run

FLOOR_STEP = 0.75  # each search for the strongest rules asks for this share of the last one's support


class Finder:
    def __init__(self, layout: Layout, engines: Engines, clock: Clock, jobs: int) -> None:
        self.aims, self.engines, self.clock, self.jobs = layout.aims, engines, clock, jobs
        self.min_support = min((aim.goal.min_support for aim in self.aims), default=1)
        self.floor = self.min_support  # only rules with this support are still of use
        self.best = records.blank(0, 0)  # the strongest so far

    def all[Product](self, make: Callable[[Records], Product]) -> Iterator[tuple[Records, Product]]:
        """Each rule once, in batches, with what a worker made of each batch."""
        aims, tasks = self._searched([aim for aim in self.aims if aim.rows >= self.floor])
        if aims and self._grows:
            sides = {aim.side: None for aim in aims}
            conditions = {side: found for side in sides if (found := growth.frequent(side, self.floor, self.clock))}
            if len(conditions) == len(sides):
                for aim in aims:
                    tasks += growth.tasks(aim, conditions[aim.side], lambda: self.floor, self.clock)
                return run(tasks, make, self.clock, self.jobs)
            if aims[0].goal.exceptions:
                raise LimitError(
                    "The table has too many values for rules below confidence 1; pass ",
                    *(Option("discretize"), " or a higher ", Option("min_support"), "."),
                )
        tasks += [task for aim in aims for task in local.tasks(aim, self.engines, lambda: self.floor)]
        return run(tasks, make, self.clock, self.jobs)

    def strongest(self, count: int) -> Records:
        """Searches with ever less support until there are enough rules. The last of those known sets a floor."""
        if not self.aims:
            return self.best
        asked, rows = max(aim.rows for aim in self.aims), self.aims[0].side.slices.rows
        if self.engines.name == "auto" and self.aims[0].stronger is None:
            # Drawn rules give a first floor, and an answer if time runs out
            self._keep([self.drawn(np.ones(rows, np.bool_), tuned.seeding_draws / rows, seed=0)], count)
        while True:
            asked = self.floor = max(self._least_of(count), int(asked * FLOOR_STEP))
            if not self._grows:
                asked = self.floor = self._least_of(count)
            held = [self.best]
            for rules, _ in self.all(len):
                held.append(rules[rules[:, SUPPORT] >= self.floor])
                if sum(map(len, held[1:])) >= len(self.best) // 4:
                    held = [self._keep(held, count)]
            self._keep(held, count)
            if asked <= self._least_of(count):
                return self.best

    def drawn(self, wanted: Flags, rate: float, seed: int) -> Records:
        """Distinct rules, strongest first, from `rate` draws for each of the table's `wanted` rows."""
        aims, tasks = self._searched(self.aims)
        tasks += [task for aim in aims for task in drawing.tasks(aim, wanted, rate, seed)]
        return records.strongest_first(records.joined([rules for rules, _ in run(tasks, len, self.clock, self.jobs)]))

    def _keep(self, batches: list[Records], count: int) -> Records:
        self.best = records.strongest_first(records.joined(batches))[:count]
        if self.best.nbytes > tuned.max_rule_bytes:
            raise LimitError("So many rules cannot be sorted in memory; pass a lower ", Option("top"), ".")
        self.floor = max(self.floor, self._least_of(count))
        return self.best

    def _least_of(self, count: int) -> int:
        """The support that a rule is known to need to be among so many strongest."""
        return int(self.best[-1, SUPPORT]) if len(self.best) == count else self.min_support

    @property
    def _grows(self) -> bool:
        """Whether growing rules beats finding each row's reducts, or is the only way."""
        if self.engines.name != "auto":
            return False
        (attributes, rows), offsets = self.aims[0].side.codes.shape, self.aims[0].side.slices.offsets
        size, conditions = max(aim.goal.max_size for aim in self.aims), int(offsets[-1] - offsets[0])
        bounded = size <= tuned.growth_size or self.floor >= tuned.growth_support
        if self.aims[0].stronger is not None:  # where each value is a threshold that many rows meet
            return bounded and conditions <= tuned.growth_thresholds * attributes
        if bounded or any(aim.goal.exceptions for aim in self.aims):
            return True
        # Growing passes over the rows once for each set of attributes, and each row's reducts once for each row.
        most = rows * (tuned.growth_sets if size < attributes else 1)
        subsets = accumulate(comb(attributes, some) for some in range(size + 1))
        return 4 * conditions <= rows and all(count <= most for count in subsets)

    @staticmethod
    def _searched(aims: list[Aim]) -> tuple[list[Aim], list[Task]]:
        """The conclusions that take a search, and a task for each that needs no condition."""
        plain: list[Task] = [iter([(aim.unconditional(), 0)]) for aim in aims if aim.needs_no_condition]
        return [aim for aim in aims if aim.goal.max_size and not aim.needs_no_condition], plain
