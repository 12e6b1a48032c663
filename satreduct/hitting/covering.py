"""The cheapest hitting set as a 0/1 covering program, for HiGHS.

Its cutting planes win where clauses are short and the optimum is long, above all with costs. It works in floating
point, so its sets are only proposals, which the caller checks, and its bound is lowered by what rounding could have
added. With costs of many digits that margin passes one unit, and an exact method has to finish the proof.

HiGHS runs on a thread of its own and waits at each of its callbacks, so that it takes turns like the other methods,
and neither the time limit nor Ctrl-C waits for it.
"""

import math
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import highspy
import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Filters
from satreduct.hitting.simplify import Part
from satreduct.hitting.turns import Turn, Turns

TOLERANCE = 1e-6  # HiGHS's own, by which a variable may miss 0 or 1


def turns(part: Part, filters: Filters, costs: tuple[int, ...], clock: Clock) -> Turns:
    """The work goes on only while the next turn is awaited. Closing the generator ends it."""
    program = _Program(part, filters, costs, clock.seconds_left)
    threading.Thread(target=program.run, name="satreduct-highs").start()
    try:
        while True:
            clock.check()
            with suppress(Empty):
                turn = program.turns.get(timeout=tuned.heartbeat_seconds)
                if turn is None:
                    return
                yield turn
                program.go_on.put(True)
    finally:
        program.go_on.put(False)


class _Program:
    def __init__(self, part: Part, filters: Filters, costs: tuple[int, ...], seconds: float) -> None:
        self.turns: SimpleQueue[Turn | None] = SimpleQueue()
        self.go_on: SimpleQueue[bool] = SimpleQueue()
        self._part, self._filters, self._seconds = part, filters, seconds
        self._attributes = np.array(list(sets.members(sets.union(part.clauses) | part.forced)))
        self._unit = math.gcd(*(costs[attribute] for attribute in self._attributes)) or 1
        self._costs = np.array([costs[attribute] // self._unit for attribute in self._attributes], np.float64)
        self._proposal: int | None = None
        self._stopped = False
        self._turn_work = tuned.highs_turn_work + tuned.highs_literal_work * int(sets.sizes(part.clauses).sum())

    def run(self) -> None:
        try:
            highs = self._stated()
            highs.cbMipImprovingSolution.subscribe(self._propose)
            highs.cbMipInterrupt.subscribe(self._pause)
            highs.run()
            if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                optimum = self._mask(highs.getSolution().col_value)
                self.turns.put(Turn(self._certain(highs.getInfo().mip_dual_bound), optimum, self._turn_work))
        finally:
            self.turns.put(None)

    def _stated(self) -> Any:
        highs, count = highspy.Highs(), len(self._attributes)
        highs.silent()
        for option, value in ("mip_rel_gap", 0.0), ("threads", 1), ("time_limit", min(self._seconds, 1e12)):
            highs.setOptionValue(option, value)
        columns = np.arange(count)
        highs.addVars(count, np.isin(self._attributes, list(sets.members(self._part.forced))) * 1.0, np.ones(count))
        highs.changeColsCost(count, columns, self._costs)
        highs.changeColsIntegrality(count, columns, np.ones(count, np.uint8))
        rows, attributes = sets.entries(self._part.clauses)
        clauses, members = len(self._part.clauses), np.searchsorted(self._attributes, attributes)
        starts = np.searchsorted(rows, np.arange(clauses))
        at_least_one = np.ones(clauses), np.full(clauses, np.inf)
        highs.addRows(clauses, *at_least_one, len(members), starts, members, np.ones(len(members)))
        if self._filters.max_size < count:
            highs.addRow(-np.inf, self._filters.max_size, count, columns, np.ones(count))
        for weights, capacity in self._filters.quotas:
            if max(weights) <= 1:  # a bound on the cost is on the objective, and gains nothing as a row
                highs.addRow(-np.inf, capacity, count, columns, np.array(weights, np.float64)[self._attributes])
        return highs

    def _propose(self, event: Any) -> None:
        self._proposal = self._mask(event.data_out.mip_solution)

    def _pause(self, event: Any) -> None:
        if not self._stopped:
            work = self._turn_work * (1 if event.data_out.mip_node_count else tuned.highs_root_turns)
            self.turns.put(Turn(self._certain(event.data_out.mip_dual_bound), self._proposal, work))
            self._proposal, self._stopped = None, not self.go_on.get()
        event.data_in.user_interrupt = self._stopped

    def _mask(self, values: Any) -> int:
        return sets.mask_of(self._attributes[np.asarray(values) > 0.5])

    def _certain(self, bound: float) -> int:
        margin = TOLERANCE * (self._costs.sum() + len(self._costs))
        return self._unit * math.ceil(bound - margin) if math.isfinite(bound) else 0
