"""Lays out conditions and memory for `kernels.growth`, which explains the method."""

from collections.abc import Callable
from itertools import product

import numpy as np

from satreduct import kernels
from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.kernels.rule_arguments import FOUND, LEVEL, ROOM, Conditions, Growth
from satreduct.rules import records
from satreduct.rules.layout import Aim, Side
from satreduct.rules.outranking import unsurpassed
from satreduct.rules.slices import meeting
from satreduct.rules.tasks import Task
from satreduct.table.model import MISSING


def frequent(side: Side, min_support: int, clock: Clock) -> Conditions | None:
    """The conditions that so many rows meet, or None if their sets of rows are too large to hold."""
    slices, words = side.slices, side.slices.planes.shape[1]
    numbers = np.flatnonzero(_counts(side, slice(None), clock) >= min_support)
    by_value = slices._replace(wild=0, ordered=np.zeros_like(slices.ordered))
    kinds = [by_value, slices] if slices.wild or slices.ordered.any() else [slices]
    if len(numbers) * words * 8 * len(kinds) > tuned.max_condition_bytes:
        return None
    rows, step = np.empty((len(kinds), len(numbers), words), np.uint64), max(1, tuned.task_work // (4 * words))
    for kind, start in product(range(len(kinds)), range(0, len(numbers), step)):
        clock.check()
        rows[kind, start : start + step] = meeting(kinds[kind], numbers[start : start + step])
    return Conditions(numbers, meeting=rows[-1], holding=rows[0])


def tasks(aim: Aim, conditions: Conditions, floor: Callable[[], int], clock: Clock) -> list[Task]:
    """`floor` gives the least support, which may rise between two rounds."""
    supports = _counts(aim.side, slice(aim.goal.first, aim.goal.last), clock)[conditions.numbers]
    # The rarest go first: an earlier child keeps more candidates, and has fewer rows to try them on.
    candidates = np.argsort(supports, kind="stable")[np.count_nonzero(supports < floor()) :]
    stripes = min(tuned.tasks_a_class, len(candidates))
    return [_rules(aim, conditions, candidates, (stripe, stripes), floor(), floor) for stripe in range(stripes)]


def _counts(side: Side, rows: slice, clock: Clock) -> Integers:
    """For each condition, how many of these rows meet it, or 0 if none of them holds it."""
    codes, offsets = side.codes[:, rows], side.slices.offsets
    counts, step = np.zeros(offsets[-1], np.int64), max(1, tuned.pair_cells // codes.shape[1])
    for start in range(0, len(codes), step):
        clock.check()
        numbers = codes[start : start + step] + offsets[:-1][start : start + step, None]
        counts += np.bincount(numbers.ravel(), minlength=len(counts))
    held, missing = counts > 0, offsets[:-1] + MISSING
    for attribute in np.flatnonzero(side.slices.ordered).tolist():
        highest_first = counts[missing[attribute] + 1 : offsets[attribute + 1]][::-1]
        highest_first[:] = highest_first.cumsum()
    if side.slices.wild:
        counts[offsets[0] :] += np.repeat(counts[missing], np.diff(offsets))
        counts[missing] = 0
    return counts * held


def _rules(
    aim: Aim,
    conditions: Conditions,
    candidates: Integers,
    stripe: tuple[int, int],
    first_floor: int,
    floor: Callable[[], int],
) -> Task:
    size = aim.goal.max_size
    starts, chosen, counts, branches, positions = np.zeros((5, size + 3), np.int64)
    starts[2], counts[0], positions[0] = len(aim.lists), len(candidates), -1
    by_level = np.empty((size + 1, len(candidates)), np.int32)
    by_level[0] = candidates
    state = np.array([0, 0, 0, *stripe], np.int64)
    stack = Growth(aim.room_for(3), state, starts, chosen, by_level, counts, branches, positions)
    trial = aim.trial(size if aim.goal.exceptions else 0)
    out = records.blank(len(candidates) + tuned.rule_batch // (1 + size // 16), size)
    # The stripes must agree on the root's children, so the root is visited alone and under one floor.
    least, budget = first_floor, 1
    while True:
        goal = aim.goal._replace(min_support=least)
        work = kernels.call("growth.grow", conditions, goal, budget, stack, trial, out)
        rules = records.trimmed(out[: state[FOUND]])
        out[: len(rules), : rules.shape[1]] = state[FOUND] = 0
        yield from unsurpassed(aim, rules, work)
        if not state[LEVEL]:
            return
        if state[ROOM] > len(stack.lists):
            stack = stack._replace(lists=np.resize(stack.lists, (2 * state[ROOM], 2)))
        least, budget = floor(), tuned.task_work
