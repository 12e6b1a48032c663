"""Calls `kernels.outranking`, which explains which rules dominance drops."""

from satreduct import kernels
from satreduct.base.tunables import tuned
from satreduct.kernels.rule_arguments import SUPPORT, Records
from satreduct.rules.layout import Aim
from satreduct.rules.slices import comparisons
from satreduct.rules.tasks import Task


def unsurpassed(aim: Aim, rules: Records, work: int) -> Task:
    """Passes on some rules and the work that found them, less those that another surpasses."""
    if aim.stronger is None or not len(rules):
        yield rules, work
        return
    slices = aim.side.slices
    room, rule_work = comparisons(slices), 4 * slices.planes.size
    step = max(1, tuned.task_work // rule_work)
    for start in range(0, len(rules), step):
        some = rules[start : start + step]
        kernels.call("outranking.strike", slices, aim.goal, aim.stronger, room, some)
        yield some[some[:, SUPPORT] > 0], work + rule_work * len(some)
        work = 0
