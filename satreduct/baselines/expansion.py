"""The expansion law, against which the binary-tree paper measures its storage: the same split, breadth first.

Every candidate is held until one absorption at the end, so the peak storage is the number of paths. A whole level of
the tree is held as well, and on a wide table that is what runs out first.
"""

from collections import deque

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, from_masks
from satreduct.baselines.absorption import absorb
from satreduct.baselines.split import Node, Outcome, check_memory, roots, split


def expansion(clauses: Family, clock: Clock) -> Outcome:
    """The minimal hitting sets of absorbed clauses."""
    words = clauses.shape[1]
    mask_octets = 40 + 9 * words  # a Python integer and the pointer to it

    def octets(node: Node) -> int:
        return 128 + mask_octets * (1 + len(node.clauses))

    candidates: list[int] = []
    queue = deque(roots(clauses))
    queued = sum(map(octets, queue))
    while queue:
        clock.check()
        check_memory(queued + mask_octets * len(candidates), "expansion")
        node = queue.popleft()
        queued -= octets(node)
        if node.clauses:
            children = split(node, guided=True)
            queue += children
            queued += sum(map(octets, children))
        else:
            candidates.append(node.core)
    return Outcome(absorb(from_masks(candidates, words), clock), len(candidates), len(candidates))
