"""All minimal hitting sets of a few clauses, in microseconds: Berge's method on masks, with no arrays or solver."""

from collections.abc import Iterable

from satreduct.base.sets import members


def hitting_sets(clauses: Iterable[int], most: int) -> list[int] | None:
    """None as soon as more than `most` sets would be held.

    >>> hitting_sets([0b011, 0b110], most=10)
    [2, 5]
    """
    found = [0]
    for clause in clauses:
        hit = [one for one in found if one & clause]
        grown = [one | 1 << attribute for one in found if not one & clause for attribute in members(clause)]
        if len(hit) + len(grown) > most:
            return None
        found = hit + [one for one in grown if not any(other & one == other for other in hit)]
    return found
