"""The absorption law: a set that contains another adds nothing, be it a clause or a candidate reduct."""

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, canonical


def containing(family: Family, one: Family) -> Flags:
    """Which sets of the family contain `one`, a single packed set."""
    flags = np.ones(len(family), np.bool_)
    for word in np.flatnonzero(one):
        flags &= family[:, word] & one[word] == one[word]
    return flags


def absorb(family: Family, clock: Clock, absorbers: int | None = None) -> Family:
    """The sets that contain no other, smallest first. With `absorbers`, only that many of them get to absorb."""
    family = canonical(family)
    done = 0
    while done < len(family) and done != absorbers:
        clock.check()
        one, rest = family[done], family[done + 1 :]
        done += 1
        if (absorbed := containing(rest, one)).any():
            kept = np.compress(~absorbed, rest, axis=0)
            family = family[: done + len(kept)]
            family[done:] = kept
    return family
