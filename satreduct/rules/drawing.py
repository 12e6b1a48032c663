"""Picks rows and seeds for `kernels.drawing`, which explains the method."""

from math import ceil, isqrt

import numpy as np

from satreduct import kernels
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.rules import records
from satreduct.rules.layout import Aim
from satreduct.rules.slices import comparisons
from satreduct.rules.tasks import Task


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
