"""How methods for a minimum take turns. Work is counted and never timed, so the turns are the same on every run."""

import math
from bisect import bisect_right
from collections.abc import Generator
from typing import NamedTuple


class Turn(NamedTuple):
    lower: int  # a cost that no reduct undercuts
    proposal: int | None  # a set that is likely to be cheap and to hit every clause
    work: int


Turns = Generator[Turn]


class Contender:
    """The one whose turn is `due` first goes next. Its work puts that off, and more so the smaller its share."""

    def __init__(self, turns: Turns | None, due: float) -> None:
        """With no `turns` it runs by itself, and lets the others in."""
        self.turns, self.due = turns, due
        self.work = self.lower = 0
        self._rises = [(0, 0)]  # of its lower bound, each after the work done by then

    def note(self, turn: Turn) -> None:
        self.work += turn.work
        if turn.lower > self.lower:
            self.lower = turn.lower
            self._rises.append((self.work, turn.lower))

    def work_to_reach(self, cost: int) -> float:
        """Were its bound to go on rising as it did in the last third of its work."""
        _, earlier = self._rises[bisect_right(self._rises, (2 * self.work // 3, math.inf)) - 1]
        return (cost - self.lower) * self.work / 3 / (self.lower - earlier) if self.lower > earlier else math.inf
