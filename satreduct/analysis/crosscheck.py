"""Runs every engine and heuristic on one problem and compares them. The verifier says who is wrong."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.analysis.heuristic import heuristic
from satreduct.base import names, sets
from satreduct.base.clock import Clock, now
from satreduct.base.figures import aligned
from satreduct.base.frames import Tabular, frame
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.baselines.heuristics import EVERY_METHOD, METHODS, PRUNING_METHODS
from satreduct.discern.criteria import has_clauses
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.solve.listing import Run
from satreduct.solve.optimum import minimum
from satreduct.solve.request import BASELINES, ENGINES, Request
from satreduct.solve.source import source_for
from satreduct.solve.subject import Subject
from satreduct.table.oracle import Oracle
from satreduct.verify.verdicts import Verifier

if TYPE_CHECKING:
    from pandas import DataFrame

_NO_ANSWER = {TimeLimitError: "out of time", LimitError: "too large", InputError: "not defined"}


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
class Crosscheck(Tabular):
    """It is true when it `passed`."""

    entries: list[Entry]
    smallest: int | None  # the size of a smallest reduct, if it was proved in time
    terms: dict[str, Any] = field(repr=False)

    @property
    def disagreed(self) -> bool:
        return any(entry.outcome == "disagrees" for entry in self.entries)

    @property
    def passed(self) -> bool:
        """Nothing disagreed, and at least two engines finished."""
        return not self.disagreed and any(
            entry.outcome == "agrees" for entry in self.entries if entry.method in ENGINES
        )

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        results = list(map(asdict, self.entries))
        return {"results": results, "smallest": self.smallest, "passed": self.passed} | self.terms

    def to_frame(self) -> "DataFrame":
        return frame(list(map(asdict, self.entries))).set_index("method")

    def _shown(self) -> tuple[str, "DataFrame"]:
        return "passed" if self.passed else "failed" if self.disagreed else "undecided", self.to_frame()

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
    """The request's time limit applies to each method."""
    by_clauses = has_clauses(subject.meaning) and not isinstance(subject.data, Oracle)
    if by_clauses:
        with suppress(TimeLimitError, LimitError):
            source_for(subject, request).clauses()  # once for all, so that no engine's time includes them
    engines = [engine for engine in ENGINES if engine != "auto" and (by_clauses or engine not in BASELINES)]
    runs = [_run_engine(subject, request, engine) for engine in engines]
    finished = [(entry, family) for entry, family in runs if entry.count is not None]
    for entry, family in finished:
        others = [other for by, other in finished if by is not entry]
        try:
            entry.difference = _fault(verifier, family, others, request.start())
        except TimeLimitError:
            entry.difference = "differs from another engine, and the time did not suffice to say which is wrong"
        entry.outcome = "disagrees" if entry.difference else "agrees" if others else "unconfirmed"
    trusted = next((family for entry, family in finished if not entry.difference), None)
    best = minimum(source_for(subject, request))
    entries = [entry for entry, _ in runs]
    entries += [_run_heuristic(verifier, request, method, trusted) for method in EVERY_METHOD]
    return Crosscheck(entries, best.size if best.optimal else None, subject.meaning.to_dict())


def _run_engine(subject: Subject, request: Request, engine: str) -> tuple[Entry, Family]:
    nothing = sets.empty(sets.words_for(len(subject.data.names)))
    asked = replace(request, engines=replace(request.engines, name=engine))
    run, began = Run(subject, asked, tuned.max_crosscheck_words // nothing.shape[1], by_size=False), now()
    with suppress(LimitError):
        family = np.concatenate([nothing, *run.batches()])
    if not run.complete:
        return Entry(engine, now() - began, "out of time" if run.status == "time limit" else "too large"), nothing
    return Entry(engine, now() - began, "unconfirmed", len(family)), family


def _fault(verifier: Verifier, family: Family, others: list[Family], clock: Clock) -> str | None:
    """What is wrong with a list, among the sets on which it differs from the others."""
    distinct = sets.canonical(family)
    if len(distinct) < len(family):
        values, counts = np.unique(family, axis=0, return_counts=True)
        return f"lists {names.braced(verifier.names_of(sets.to_masks(values[counts > 1])[0]))} more than once"
    for other in map(sets.canonical, others):
        if not np.array_equal(distinct, other):
            ours = set(sets.to_masks(distinct))
            for mask in sorted(ours.symmetric_difference(sets.to_masks(other))):
                verdict = verifier.verdict(mask, clock)
                if bool(verdict) != (mask in ours):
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
        outcome = next(words for kind, words in _NO_ANSWER.items() if isinstance(error, kind))
        return Entry(method, now() - began, outcome)
    entry = Entry(method, now() - began, "unconfirmed", verdict=answer.verdict, size=len(answer.attributes))
    shown = names.braced(answer.attributes)
    if (method in METHODS and answer.verdict == "insufficient") or (method in PRUNING_METHODS and not answer):
        entry.difference = f"gives {shown}, which is {answer.verdict}"
    elif reducts is not None:
        listed = bool((reducts == sets.from_masks([answer.mask], reducts.shape[1])).all(axis=1).any())
        if listed != bool(answer):
            entry.difference = (
                f"gives {shown}, verified as {answer.verdict}, which the engines {'list' if listed else 'miss'}"
            )
        entry.outcome = "agrees"
    entry.outcome = "disagrees" if entry.difference else entry.outcome
    return entry
