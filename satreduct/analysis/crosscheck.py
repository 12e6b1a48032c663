"""Runs every engine and heuristic on one problem and compares them. The verifier says who is wrong."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from satreduct.analysis.heuristic import heuristic
from satreduct.base import names, sets
from satreduct.base.clock import now
from satreduct.base.figures import aligned
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.baselines.heuristics import METHODS
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.solve.listing import Run
from satreduct.solve.optimum import minimum
from satreduct.solve.request import ENGINES, Request
from satreduct.solve.source import Subject, source_for
from satreduct.verify.verdicts import Verifier


@dataclass
class Entry:
    method: str
    seconds: float
    outcome: str  # "agrees", "disagrees", "unconfirmed", "out of time", "too large" or "not defined"
    count: int | None = None
    verdict: str | None = None
    size: int | None = None
    difference: str | None = None


@dataclass(frozen=True, repr=False)
class Crosscheck:
    entries: list[Entry]
    smallest: int | None  # the size of a smallest reduct, if it was proved in time

    @property
    def disagreed(self) -> bool:
        return any(entry.outcome == "disagrees" for entry in self.entries)

    @property
    def passed(self) -> bool:
        """Nothing disagreed, and at least two engines finished."""
        return not self.disagreed and any(
            entry.outcome == "agrees" for entry in self.entries if entry.method in ENGINES
        )

    def to_dict(self) -> dict[str, Any]:
        return {"results": list(map(asdict, self.entries)), "smallest": self.smallest, "passed": self.passed}

    def __repr__(self) -> str:
        rows = [["method", "reducts", "seconds", "agreement", "verdict", "size"]]
        for entry in self.entries:
            size = (
                ""
                if entry.size is None
                else f"{entry.size} (smallest {'unknown' if self.smallest is None else self.smallest})"
            )
            count = "" if entry.count is None else f"{entry.count:,}"
            rows.append([entry.method, count, f"{entry.seconds:.3f}", entry.outcome, entry.verdict or "", size])
        return "\n".join(
            [*aligned(rows), *(f"{one.method} {one.difference}" for one in self.entries if one.difference)]
        )


def crosscheck(subject: Subject, verifier: Verifier, request: Request) -> Crosscheck:
    """The question's time limit applies to each method."""
    with suppress(TimeLimitError):
        source_for(subject, request).clauses()  # once for all, so that no engine's time includes them
    runs = [_run_engine(subject, request, engine) for engine in ENGINES if engine != "auto"]
    finished = [(entry, family) for entry, family in runs if entry.count is not None]
    for entry, family in finished:
        others = [other for by, other in finished if by is not entry]
        entry.difference = _fault(subject, verifier, family, others)
        entry.outcome = "disagrees" if entry.difference else "agrees" if others else "unconfirmed"
    trusted = next((family for entry, family in finished if not entry.difference), None)
    best = minimum(source_for(subject, request), False, None)
    if best.status == "interrupted":
        raise KeyboardInterrupt
    entries = [entry for entry, _ in runs] + [_run_heuristic(verifier, request, method, trusted) for method in METHODS]
    return Crosscheck(entries, best.size if best.optimal else None)


def _run_engine(subject: Subject, request: Request, engine: str) -> tuple[Entry, Family]:
    nothing = sets.empty(sets.words_for(len(subject.data.names)))
    asked = replace(request, engines=replace(request.engines, name=engine))
    run, began = Run(subject, asked, tuned.max_crosscheck_words // nothing.shape[1], by_size=False), now()
    with suppress(LimitError):
        family = np.concatenate([nothing, *run.batches()])
    if not run.complete:
        return Entry(engine, now() - began, "out of time" if run.status == "time limit" else "too large"), nothing
    return Entry(engine, now() - began, "unconfirmed", len(family)), family


def _fault(subject: Subject, verifier: Verifier, family: Family, others: list[Family]) -> str | None:
    """What is wrong with a list, among the sets on which it differs from the others."""
    distinct = sets.canonical(family)
    if len(distinct) < len(family):
        values, counts = np.unique(family, axis=0, return_counts=True)
        return f"lists {names.braced(subject.names_of(sets.to_masks(values[counts > 1])[0]))} more than once"
    for other in map(sets.canonical, others):
        if not np.array_equal(distinct, other):
            ours = set(sets.to_masks(distinct))
            for mask in sorted(ours.symmetric_difference(sets.to_masks(other))):
                verdict = verifier.verdict(mask)
                if (verdict.verdict == "reduct") != (mask in ours):
                    shown = names.braced(verdict.attributes)
                    return (
                        f"lists {shown}, which is {verdict.verdict}" if mask in ours else f"misses the reduct {shown}"
                    )
    return None


def _run_heuristic(verifier: Verifier, request: Request, method: str, reducts: Family | None) -> Entry:
    began = now()
    try:
        answer = heuristic(verifier, method, False, request.start()).checked
    except (TimeLimitError, LimitError, InputError) as error:
        outcome = {TimeLimitError: "out of time", LimitError: "too large", InputError: "not defined"}[type(error)]
        return Entry(method, now() - began, outcome)
    entry = Entry(method, now() - began, "unconfirmed", verdict=answer.verdict, size=len(answer.attributes))
    shown = names.braced(answer.attributes)
    if answer.verdict == "insufficient" or (method == "matrix-core" and answer.verdict != "reduct"):
        entry.difference = f"gives {shown}, which is {answer.verdict}"
    elif reducts is not None:
        listed = bool((reducts == sets.from_masks([answer.mask], reducts.shape[1])).all(axis=1).any())
        if listed != (answer.verdict == "reduct"):
            entry.difference = (
                f"gives {shown}, verified as {answer.verdict}, which the engines {'list' if listed else 'miss'}"
            )
        entry.outcome = "agrees"
    entry.outcome = "disagrees" if entry.difference else entry.outcome
    return entry
