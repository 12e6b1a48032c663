"""The one decomposition behind listing, counting and estimating.

The core is set aside and the rest falls into components, which share no attribute, so the reducts are all unions of
one set from each. A component that is quickly done is solved on the spot. The others are left for an engine.
"""

from typing import NamedTuple

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import Filters
from satreduct.hitting.simplify import Part, components, whole
from satreduct.hitting.small import hitting_sets
from satreduct.hitting.tally import Tally


class Solved(NamedTuple):
    """A part and all of its reducts, in which a class of twins is still one attribute."""

    part: Part
    seeds: Family

    def tally(self, by_attribute: bool = False) -> Tally:
        return Tally.of(self.seeds, self.part.twins, by_attribute)


def decompose(clauses: Family, filters: Filters, engines: Engines, clock: Clock) -> list[Solved | Part]:
    """The components, smallest first. An engine that was asked for by name always gets the last."""
    everything = whole(clauses, filters)
    if everything is None:
        return [Solved(Part(clauses[:0]), clauses[:0])]
    *others, last = components(everything, filters, clock)
    found: list[Solved | Part] = []
    for part in others:
        clock.check()
        found.append(_solved_plainly(part) or _tried(part, filters, engines))
    return [*found, _tried(last, filters, engines) if engines.name == "auto" else last.for_searching(filters)]


def _solved_plainly(part: Part) -> Solved | None:
    if len(part.clauses) > tuned.plain_sets:
        return None
    found = hitting_sets(sets.to_masks(part.clauses), tuned.plain_sets)
    if found is None:
        return None
    admitted = (reduct for reduct in found if reduct & part.forced == part.forced)
    return Solved(part, sets.from_masks(admitted, part.clauses.shape[1]))


def _tried(part: Part, filters: Filters, engines: Engines) -> Solved | Part:
    merged = part.merging_twins(filters)
    if step := engines.trial(merged, filters):
        return Solved(merged, step.reducts)
    return merged if merged.merging_pays else part
