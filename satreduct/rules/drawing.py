"""Picks rows and seeds for `kernels.drawing`, which explains the method."""

from collections.abc import Callable
from functools import reduce
from math import ceil, isqrt
from operator import and_

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, SUPPORT, Records
from satreduct.rules import records
from satreduct.rules.layout import Aim, Layout
from satreduct.rules.slices import comparisons, meeting
from satreduct.rules.tasks import Task

FAR_STRONGER = 2  # times the support


def tasks(aim: Aim, wanted: Flags, rate: float, seed: int) -> list[Task]:
    """`rate` draws from each of the table's `wanted` rows that has the conclusion, as evenly as can be."""
    random, rows = np.random.default_rng([seed, aim.goal.conclusion]), np.flatnonzero(wanted[aim.positions])
    draws = ceil(rate * len(rows))
    bases = np.sort(np.resize(random.permutation(rows), draws)).astype(np.int64) + aim.goal.first
    seeds = random.integers(0, 1 << 64, draws, np.uint64)
    step = max(tuned.least_task_draws, -(-draws // tuned.tasks_a_class))
    return [_rules(aim, bases[at : at + step], seeds[at : at + step]) for at in range(0, draws, step)]


def _rules(aim: Aim, bases: Integers, seeds: Family) -> Task:
    slices, attributes = aim.side.slices, len(aim.side.codes)
    size = min(attributes, slices.rows - aim.rows)
    room, trial = comparisons(slices), aim.trial(size)
    tries = max(1, isqrt(attributes))
    work = 1000 + slices.planes.size
    step = max(1, tuned.task_work // work)
    for start in range(0, len(bases), step):
        some = slice(start, start + step)
        out = records.blank(len(bases[some]), aim.goal.max_size)
        found = kernels.call("drawing.draw", slices, aim.goal, bases[some], seeds[some], tries, room, trial, out)
        yield records.trimmed(out[:found]), work * len(out)


def without_weak(rules: Records, layout: Layout, clock: Clock) -> Records:
    """Drop each rule whose rows all support far stronger ones. The rules come strongest first.

    Among many attributes, rules that hold by chance are so many that they would outvote a true one.
    """
    kept = np.ones(len(rules), np.bool_)
    for aim in layout.aims:
        places = np.flatnonzero(rules[:, CONCLUSION] == aim.goal.conclusion)
        rows_of, supports = _supporters(aim, rules[places]), rules[places, SUPPORT].tolist()
        stronger = explained = 0
        for at, support in enumerate(supports):
            clock.check()
            while FAR_STRONGER * support < supports[stronger]:
                explained |= rows_of(stronger)
                stronger += 1
            kept[places[at]] = rows_of(at) | explained != explained
    return rules[kept]


def _supporters(aim: Aim, rules: Records) -> Callable[[int], int]:
    """From a rule's place to the mask of the rows that support it."""
    numbers = np.flatnonzero(np.bincount(rules[:, CONDITIONS:].ravel())[1:]) + 1
    words = slice(aim.goal.first // 64, -(-aim.goal.last // 64))
    passing = dict(zip(numbers.tolist(), sets.to_masks(meeting(aim.side.slices, numbers)[:, words]), strict=True))
    conditions, [own] = rules[:, CONDITIONS:].tolist(), sets.to_masks(aim.supporters[:, words])
    return lambda at: reduce(and_, map(passing.__getitem__, filter(None, conditions[at])), own)
