"""RED_HBS, algorithm 1 of the binary-tree paper: all reducts from a depth-first walk of the split.

Each leaf's candidate joins the result by absorption, so the result is at all times an antichain, and much smaller
than the number of paths where many candidates are not minimal. Guided, the walk splits on the attribute in the most
clauses; unguided, on the lowest that still occurs. Nothing can be streamed: the last candidate may absorb the first.
"""

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, canonical, empty, from_masks
from satreduct.baselines.absorption import containing
from satreduct.baselines.split import Outcome, check_memory, roots, split


def red_hbs(clauses: Family, clock: Clock, guided: bool = True) -> Outcome:
    """The minimal hitting sets of absorbed clauses."""
    words = clauses.shape[1]
    held, paths, peak = empty(words), 0, 0
    stack = roots(clauses)
    while stack:
        clock.check()
        node = stack.pop()
        if node.clauses:
            left, right = split(node, guided)
            stack += [right, left]
            continue
        # Where their paths parted, each earlier candidate took an attribute that this one lacks, so none absorbs it.
        candidate = from_masks([node.core], words)
        if (absorbed := containing(held, candidate[0])).any():
            held = np.compress(~absorbed, held, axis=0)
        check_memory(2 * held.nbytes, "tree")
        held = np.concatenate([held, candidate])
        paths, peak = paths + 1, max(peak, len(held))
    return Outcome(canonical(held), paths, peak)
