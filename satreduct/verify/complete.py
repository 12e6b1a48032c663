"""Is this list all of the reducts?

An unlisted reduct contains no listed one, so it lies inside one of the largest sets that contain none, and makes that
set sufficient. Conversely, any reduct inside such a set is unlisted. So the list is complete exactly when all those
sets are insufficient, and they are then the maximal insufficient sets. `dual` finds them from the list alone, and the
verifier asks the data about each. This holds for every meaning of "sufficient", and takes nothing from the engines.

A candidate that is no reduct does not count as listed, since it could hide one that is.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from satreduct.base.clock import Clock
from satreduct.base.names import braced
from satreduct.base.sets import from_masks, members, words_for
from satreduct.base.tunables import tuned
from satreduct.verify.dual import Lemma, lemmas
from satreduct.verify.verdicts import Verdict, Verifier
from satreduct.verify.witnesses import Miss


@dataclass(frozen=True)
class Completeness:
    """Whether a list holds every reduct."""

    complete: bool
    missing: tuple[str, ...] | None  # one reduct that is not listed
    reducts: int  # how many different reducts are listed
    repeats: tuple[tuple[str, ...], ...]  # the candidates that are listed more than once

    def __bool__(self) -> bool:
        return self.complete

    def __str__(self) -> str:
        if self.missing is None:
            answer = f"complete: there is no reduct besides the {self.reducts:,} listed"
        else:
            answer = f"incomplete: the reduct {braced(self.missing)} is missing"
        return "\n".join([answer, *(f"listed more than once: {braced(names)}" for names in self.repeats)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "complete": self.complete,
            "missing_reduct": None if self.missing is None else list(self.missing),
            "reducts": self.reducts,
            "repeats": [list(names) for names in self.repeats],
        }


@dataclass(frozen=True)
class Evidence:
    """What shows that there is no reduct besides these."""

    reducts: list[int]
    clauses: list[Miss]  # one for each maximal insufficient set
    proof: list[Lemma]


def completeness(
    verifier: Verifier, verdicts: Sequence[Verdict], clock: Clock, *, prove: bool = False
) -> tuple[Completeness, Evidence | None]:
    """With `prove`, a complete list comes with its evidence."""
    counts = Counter(verdict.mask for verdict in verdicts)
    repeats = tuple(verifier.names_of(mask) for mask, count in counts.items() if count > 1)
    reducts = list(dict.fromkeys(verdict.mask for verdict in verdicts if verdict))
    evidence = Evidence(reducts, [], []) if prove else None
    unlisted = _unlisted(verifier, reducts, evidence, clock)
    if unlisted is None:
        return Completeness(True, None, len(reducts), repeats), evidence
    return Completeness(False, verifier.names_of(unlisted), len(reducts), repeats), None


def _unlisted(verifier: Verifier, reducts: list[int], evidence: Evidence | None, clock: Clock) -> int | None:
    attributes = len(verifier.data.names)
    walk = lemmas(from_masks(reducts, words_for(attributes)), attributes, clock)
    size = 1
    while batch := list(islice(walk, size)):
        size = min(2 * size, 8 * tuned.verdict_batch)
        largest = [verifier.everything ^ lemma.mask for lemma in batch if lemma.transversal]
        for mask, miss in zip(largest, verifier.missed(largest, clock), strict=True):
            if miss is None:
                return verifier.misses(clock).reducts_inside({mask: list(members(mask))}, clock)[mask]
            if evidence:
                evidence.clauses.append(miss)
        if evidence:
            evidence.proof.extend(batch)
    return None
