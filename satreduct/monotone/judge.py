"""What follows from a monotone test alone: minimal sufficient sets, maximal insufficient ones, and the core.

The complement of an insufficient set is a clause, since every sufficient set has something outside it. The judge keeps
the clauses and the reducts that it has made, and does not test a set that one of them settles.
"""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.setindex import SetIndex
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.refute import OverBudget
from satreduct.monotone.quality import Test


class Judge:
    def __init__(self, test: Test, attributes: int, clock: Clock) -> None:
        self.monotone, self.attributes, self.clock = test, attributes, clock
        self.everything, self.words = (1 << attributes) - 1, sets.words_for(attributes)
        self.clauses, self.reducts = SetIndex(), SetIndex()
        self.work = 0
        self._verdicts: dict[int, bool] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker starts with nothing known, and its tasks are too short to need the clock."""
        return _unhurried, (self.monotone, self.attributes)

    def suffices(self, mask: int, base: int = 0) -> bool:
        """`base` is a part of the set that the next tests are likely to share."""
        self.clock.check()
        self.work += tuned.lookup_work * self.words
        verdict = self._verdicts.get(mask)
        if verdict is None:
            if self.clauses.avoiding(mask) is not None:
                return False
            if self.reducts.avoiding(~mask) is not None:
                return True
            if len(self._verdicts) * self.words > 8 * tuned.judged_sets:
                self._verdicts = {}
            verdict = self._verdicts[mask] = self._ask(mask, base)
        return verdict

    def _ask(self, mask: int, base: int) -> bool:
        before = self.monotone.work
        verdict = self.monotone.suffices(mask)
        self.work += self.monotone.work - before
        return bool(verdict)

    def is_minimal(self, sufficient: int) -> bool:
        return not any(self.suffices(sufficient ^ 1 << attribute) for attribute in sets.members(sufficient))

    def shrink(self, sufficient: int, order: Sequence[int]) -> int:
        """The reduct that is left by dropping all that can go, in an order of the set's attributes."""
        reduct = sufficient ^ _most(order, lambda dropped, _: self.suffices(sufficient ^ dropped))
        if len(self.reducts.masks) > tuned.judged_sets:
            self.reducts = SetIndex()
        if self.reducts.avoiding(~reduct) is None:
            self.reducts.add(reduct)
        return reduct

    def refute(self, insufficient: int, order: Sequence[int]) -> int:
        """The clause outside the set, once it has taken all that it can of some other attributes, in their order."""
        added = _most(order, lambda more, kept: not self.suffices(insufficient | more, insufficient | kept))
        clause = self.everything & ~insufficient & ~added
        if len(self.clauses.masks) > tuned.judged_sets:
            self.clauses = SetIndex()
        self.clauses.add(clause)
        return clause

    def core(self) -> int:
        """The attributes without which all the others fail. If they suffice without a whole range, none is in it."""
        core, pending = 0, [(0, self.attributes)] if self.attributes and self.suffices(self.everything) else []
        while pending:
            low, high = pending.pop()
            if not self.suffices(self.everything ^ (1 << high) - (1 << low)):
                middle = (low + high) // 2
                core |= 1 << low if high - low == 1 else 0
                pending += [(middle, high), (low, middle)] if high - low > 1 else []
        return core


def _unhurried(test: Test, attributes: int) -> Judge:
    return Judge(test, attributes, Clock())


def _most(order: Sequence[int], holds: Callable[[int, int], bool]) -> int:
    """Takes each attribute in turn if a test still holds for all those taken, which also hears those taken before.

    After a success it tries twice as many at once, so a long run of successes costs few tests.
    """
    taken = at = 0
    step, succeeded = 1, False
    while at < len(order):
        more = taken | sets.mask_of(order[at : at + step])
        if holds(more, taken):
            taken, at, step, succeeded = more, at + step, step * 2 if succeeded else step, True
        else:
            at, step, succeeded = at + (step == 1), max(1, step // 2), False
    return taken


class Refutations:
    """A judge as the test of the learning loop."""

    def __init__(self, judge: Judge, usable: int) -> None:
        self.judge, self.usable, self.budget = judge, usable, 0.0
        self._random = Random(0)

    def test(self, candidates: Family, enough: float = math.inf) -> tuple[Flags, Family]:
        """Once the budget is gone or `enough` have passed, the candidates left count as failed and teach nothing."""
        judge, passed, clauses = self.judge, np.zeros(len(candidates), np.bool_), list[int]()
        for index, candidate in enumerate(sets.to_masks(candidates)):
            before = judge.work
            if index and (self.budget < 0 or enough <= 0):
                break
            if judge.suffices(candidate):
                passed[index], enough = True, enough - 1
            elif all(clause & candidate for clause in clauses):
                others = list(sets.members(self.usable & ~candidate))
                self._random.shuffle(others)
                clauses.append(judge.refute(candidate, others))
            self.budget -= judge.work - before
        return passed, sets.from_masks(clauses, judge.words)

    def spend(self, work: int) -> None:
        self.judge.clock.check()
        self.budget -= work
        if self.budget < 0:
            raise OverBudget
