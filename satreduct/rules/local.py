"""Certain rules as each row's own reducts, found by the engines that find reducts.

One row's clauses are solved in less time than it takes to set up an engine, so many rows are posed as one problem.
Each gets a switch: an extra attribute that is in the clauses of all the other rows. A cube that forces a row's switch
leaves only that row's clauses open, and every set found in it carries the switch, which says whose it is. One more
clause, of all switches, keeps the switch from being needless.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import ALLOWED, FORCED, UNBOUNDED, Cubes, Filters
from satreduct.kernels.rule_arguments import (
    CLAUSES_POSED,
    MID_ROW,
    NEXT_ROW,
    ROWS_POSED,
    Posed,
)
from satreduct.rules import records
from satreduct.rules.layout import Aim
from satreduct.rules.outranking import unsurpassed
from satreduct.rules.slices import comparisons
from satreduct.rules.tasks import Task


def tasks(aim: Aim, engines: Engines, floor: Callable[[], int]) -> list[Task]:
    """`floor` gives the least support, which may rise between two rounds."""
    step = max(tuned.least_task_rows, -(-aim.rows // tuned.tasks_a_class))
    ends = [*range(aim.goal.first, aim.goal.last, step), aim.goal.last]
    return [_rules(aim, first, last, engines, floor) for first, last in pairwise(ends)]


def _rules(aim: Aim, first: int, last: int, engines: Engines, floor: Callable[[], int]) -> Task:
    slices, goal, attributes = aim.side.slices, aim.goal, len(aim.side.codes)
    words = sets.words_for(attributes + tuned.least_switches)
    lowest_switch = max(0, attributes - 64 * (words - 1))  # they are all in the last word
    most_rows = 64 - lowest_switch
    posed = Posed(
        rows=np.empty(most_rows, np.int64),
        ends=np.zeros(most_rows + 1, np.int64),
        forced=np.empty((most_rows, words), np.uint64),
        clauses=np.empty((tuned.posed_clauses + slices.rows - aim.rows + 1, words), np.uint64),
        enough=tuned.posed_clauses,
        state=np.array([first, 0, 0, 0], np.int64),
    )
    room, state = comparisons(slices), posed.state
    filters = Filters(max_size=goal.max_size + 1 if goal.max_size < attributes else UNBOUNDED)
    # Counting a rule's support takes a pass over the conclusion's rows, and a batch must not take long.
    batch = max(1, min(tuned.rule_batch // words, 64 * tuned.task_work // aim.rows))
    while state[NEXT_ROW] < last or state[MID_ROW]:
        yield records.blank(0, 0), kernels.call("local.pose", slices, goal, last, tuned.task_work, room, posed)
        if state[MID_ROW] or not state[ROWS_POSED]:
            continue
        clauses, cubes = _switched(posed, lowest_switch, attributes)
        engine = engines.make(engines.for_large, clauses, filters)
        room.owners[:] = -1
        while len(cubes):
            reducts, _, cubes, work = engine.advance(cubes, tuned.task_work, batch)
            bases = posed.rows[np.bitwise_count((reducts[:, -1] >> np.uint64(lowest_switch)) - np.uint64(1))]
            reducts[:, -1] &= np.uint64((1 << lowest_switch) - 1)
            rules = records.blank(len(reducts), int(sets.sizes(reducts).max(initial=0)))
            goal = goal._replace(min_support=floor())
            rules = rules[: kernels.call("local.judge", slices, goal, reducts, bases, room, rules)]
            work += len(reducts) * (16 + aim.rows // 64)
            yield from unsurpassed(aim, rules, work)
        state[[ROWS_POSED, CLAUSES_POSED]] = 0


def _switched(posed: Posed, lowest_switch: int, attributes: int) -> tuple[Family, Cubes]:
    count, words = int(posed.state[ROWS_POSED]), posed.forced.shape[1]
    switches = np.uint64(1) << np.arange(lowest_switch, lowest_switch + count, dtype=np.uint64)
    every_switch, ends = np.bitwise_or.reduce(switches), posed.ends[: count + 1]
    clauses = posed.clauses[: ends[-1] + 1]
    clauses[:-1, -1] |= np.repeat(every_switch ^ switches, ends[1:] - ends[:-1])
    clauses[-1], clauses[-1, -1] = 0, every_switch
    cubes = np.empty((count, 2, words), np.uint64)
    cubes[:, FORCED] = posed.forced[:count]
    cubes[:, ALLOWED] = sets.within(~posed.forced[:count], (1 << attributes) - 1)
    cubes[:, FORCED, -1] |= switches
    return clauses, cubes
