"""The lower and upper approximations of each class or, under dominance, of each union of classes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Flags
from satreduct.discern.comparison import Comparison
from satreduct.table.domain import Comparison as Operator


class Approximated(NamedTuple):
    decision: int  # its code
    operator: Operator  # ">=" for the rows whose decision is at least as good, "<=" for at most
    members: Flags  # one a row of the table, as the other two
    lower: Flags
    upper: Flags


def approximations(comparison: Comparison, attributes: int, clock: Clock, jobs: int = 1) -> Iterator[Approximated]:
    """Classes come in the order of their codes. Unions are "at least" and then "at most", from the worst class up."""
    decisions, of_row = comparison.decisions, comparison.distinct(clock)[1].of_row
    possible = comparison.neighbours(clock, jobs).possible_decisions(attributes)
    entries, flags = possible.entries[of_row], possible.flags
    labels, examples = np.unique(decisions, return_index=True)
    classes = list(zip(labels.tolist(), comparison.table.decisions[examples].tolist(), strict=True))
    certain = entries == 0
    if not comparison.relation.directed:
        for label, code in classes:
            clock.check()
            members = decisions == label
            yield Approximated(code, "=", members, members & certain, members | flags[entries, label])
        return
    worst = np.where(certain, decisions, flags.argmax(axis=1)[entries])
    best = np.where(certain, decisions, flags.shape[1] - 1 - flags[:, ::-1].argmax(axis=1)[entries])
    for label, code in classes[1:]:
        clock.check()
        yield Approximated(code, ">=", decisions >= label, worst >= label, best >= label)
    for label, code in classes[:-1]:
        clock.check()
        yield Approximated(code, "<=", decisions <= label, best <= label, worst <= label)
