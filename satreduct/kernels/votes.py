"""Lets rules vote on rows, a vector of rows at a time."""

import numpy as np
from numpy.typing import NDArray

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.lanes import ALL, ONE, compiled, load, lowest, row, spread, store
from satreduct.kernels.rowsets import occupied
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, SIZE, SUPPORT, Records


@compiled
def cast(rules: Records, meeting: Family, words: Family, votes: Int64s, last: NDArray[np.int32]) -> int:
    """Add each rule's support to the votes of its conclusion, in each row that it fits, and note the last such rule.

    The rules' conditions index `meeting`. `votes` and `last` have a row for each conclusion, and `words` is a vector.
    """
    for at in range(0, meeting.shape[1], LANES):
        for index in range(len(rules)):
            rule, rows = row(rules, index), spread(ALL)
            for place in range(rule[SIZE]):
                rows = rows & load(row(meeting, rule[CONDITIONS + place]), at)
            store(row(words, 0), 0, rows)
            tally, voters, support = row(votes, rule[CONCLUSION]), row(last, rule[CONCLUSION]), rule[SUPPORT]
            lanes = occupied(rows)
            while lanes:
                left, first = row(words, 0)[lowest(lanes)], 64 * (at + lowest(lanes))
                lanes &= lanes - ONE
                while left:
                    tally[first + lowest(left)] += support
                    voters[first + lowest(left)] = index
                    left &= left - ONE
    return 0
