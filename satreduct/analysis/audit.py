"""Verdicts on a list, put together with what the engines know: its completeness and optimality."""

import os
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from satreduct.base import names
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError
from satreduct.solve.optimum import Minimum, minimum
from satreduct.solve.source import Source
from satreduct.verify.certificate import write_certificate
from satreduct.verify.complete import Completeness, completeness
from satreduct.verify.verdicts import Verdict, Verifier


@dataclass(frozen=True)
class Gap:
    """How far a candidate is from the optimum."""

    cost: Decimal
    optimal: bool | None  # None if the search was stopped before that was known
    excess: Decimal | None  # over the best reduct found
    better: tuple[str, ...] | None
    lower_bound: Decimal | None

    def __str__(self) -> str:
        if self.better is not None:
            return (
                f"not optimal: {names.braced(self.better)} is better by {self.excess}; lower bound {self.lower_bound}"
            )
        unknown = f"not proved optimal: lower bound {self.lower_bound}"
        return {True: "optimal", False: "not optimal: it is no reduct", None: unknown}[self.optimal]


@dataclass(frozen=True)
class Verification:
    verdicts: list[Verdict]
    completeness: Completeness | None = None
    optimum: Minimum | None = None
    gaps: list[Gap] | None = None  # one a verdict
    certificate: str | None = None  # the folder, if one was written

    @property
    def passed(self) -> bool:
        """Every candidate is a reduct and, as far as that was asked, optimal, and the list is complete."""
        return self._findings <= {True}

    @property
    def undecided(self) -> bool:
        """Nothing failed, but the time limit left a candidate's optimality open."""
        return None in self._findings and False not in self._findings

    @property
    def _findings(self) -> set[bool | None]:
        reducts = {verdict.verdict == "reduct" for verdict in self.verdicts}
        return (
            reducts | {gap.optimal for gap in self.gaps or ()} | {not self.completeness or self.completeness.complete}
        )

    def to_dict(self) -> dict[str, Any]:
        results = [verdict.to_dict() for verdict in self.verdicts]
        for result, gap in zip(results, self.gaps or (), strict=False):
            result |= vars(gap)
        whole = self.completeness.to_dict() if self.completeness else {}
        return {"results": results, "passed": self.passed, "certificate": self.certificate} | whole

    def __str__(self) -> str:
        return self.text()

    def text(self, only_faults: bool = False) -> str:
        lines = [
            f"{verdict}\n  {gap}" if gap else str(verdict)
            for verdict, gap in zip_longest(self.verdicts, self.gaps or ())
            if not only_faults or verdict.verdict != "reduct" or (gap and not gap.optimal)
        ]
        lines += [str(self.completeness)] if self.completeness else []
        lines += [f"certificate written to {names.quoted(self.certificate)}"] if self.certificate else []
        return "\n".join(lines)

    def __repr__(self) -> str:
        outcome = "passed" if self.passed else "undecided" if self.undecided else "failed"
        return f"<Verification of {len(self.verdicts):,}: {outcome}>"


def verification(
    verifier: Verifier,
    source: Source,
    candidates: Family,
    complete: bool,
    optimal: bool,
    folder: str | os.PathLike[str] | None,
) -> Verification:
    if len(candidates) > tuned.max_verdicts:
        raise LimitError(
            f"More than {tuned.max_verdicts:,} candidates can only be checked one by one, with no other option."
        )
    clock, whole, best, gaps, written = source.clock, None, None, None, None
    verdicts = list(verifier.verdicts(candidates, clock))
    if complete or folder is not None:
        whole = completeness(verifier, source.clauses(), verdicts, clock)
        if whole.complete and folder is not None:
            write_certificate(folder, verifier, source.clauses(), verdicts, clock)
            written = os.fspath(folder)
    if optimal:
        best = minimum(source, False, None)
        if best.status == "interrupted":
            raise KeyboardInterrupt
        gaps = [_gap(verdict, best, source) for verdict in verdicts]
    return Verification(verdicts, whole, best, gaps, written)


def _gap(verdict: Verdict, best: Minimum, source: Source) -> Gap:
    cost = source.request.cost_of(verdict.mask)
    if best.cost is not None and best.cost < cost:
        return Gap(cost, False, cost - best.cost, best.reducts[0], best.lower_bound)
    if verdict.verdict != "reduct":
        return Gap(cost, False, None, None, best.lower_bound)
    return Gap(cost, cost == best.lower_bound or None, Decimal(0), None, best.lower_bound)
