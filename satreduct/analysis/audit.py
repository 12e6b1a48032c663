"""Verdicts on a list, with its completeness and, from the engines, each candidate's distance from the optimum."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.frames import Tabular, frame
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError
from satreduct.solve.optimum import Minimum, minimum
from satreduct.solve.results import json_value
from satreduct.solve.source import Source
from satreduct.table.loaded import Loaded
from satreduct.verify.certificate import refuse_other_files, write_certificate
from satreduct.verify.complete import Completeness, completeness
from satreduct.verify.verdicts import Verdict, Verifier

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Gap:
    """How far a candidate is from the optimum. It is true when the candidate is proved optimal."""

    cost: Decimal
    optimal: bool | None  # None if the search was stopped before that was known
    excess: Decimal | None  # over the best reduct found
    better: tuple[str, ...] | None
    lower_bound: Decimal | None

    def __bool__(self) -> bool:
        return bool(self.optimal)

    def __str__(self) -> str:
        if self.better is not None:
            return (
                f"not optimal: {names.braced(self.better)} is better by {self.excess}; lower bound {self.lower_bound}"
            )
        unknown = f"not proved optimal: lower bound {self.lower_bound}"
        return {True: "optimal", False: "not optimal: it is no reduct", None: unknown}[self.optimal]

    def to_dict(self) -> dict[str, Any]:
        return {name: json_value(value) for name, value in vars(self).items()}


@dataclass(frozen=True)
class Verification(Tabular):
    """It is true when it `passed`."""

    verdicts: list[Verdict]
    completeness: Completeness | None
    optimum: Minimum | None
    gaps: list[Gap] | None  # one a verdict
    certificate: str | None  # the folder, if one was written
    terms: dict[str, Any] = field(repr=False)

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
        whole = self.completeness is None or self.completeness.complete
        return {whole, *map(bool, self.verdicts), *(gap.optimal for gap in self.gaps or ())}

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        results = self._with_gaps([verdict.to_dict() for verdict in self.verdicts])
        whole = {} if self.completeness is None else self.completeness.to_dict()
        return {"results": results, "passed": self.passed, "certificate": self.certificate} | whole | self.terms

    def to_frame(self) -> "DataFrame":
        """A row a candidate."""
        return frame(self._with_gaps([verdict.row() for verdict in self.verdicts]))

    def _with_gaps(self, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for result, gap in zip(results, self.gaps or (), strict=False):
            result |= gap.to_dict()
        return results

    def _shown(self) -> tuple[str, "DataFrame"]:
        whole = "" if self.completeness is None else f"; {self.completeness}"
        return self._outcome + whole, self.to_frame()

    def __str__(self) -> str:
        return self.text()

    def text(self, only_faults: bool = False) -> str:
        return "\n".join(self.lines(only_faults))

    def lines(self, only_faults: bool = False) -> Iterator[str]:
        for verdict, gap in zip_longest(self.verdicts, self.gaps or ()):
            passed = verdict and (gap is None or gap)
            if not (only_faults and passed):
                yield str(verdict) if gap is None else f"{verdict}\n  {gap}"
        if self.completeness is not None:
            yield str(self.completeness)
        if self.certificate:
            yield f"certificate written to {names.quoted(self.certificate)}"

    @property
    def _outcome(self) -> str:
        return "passed" if self.passed else "undecided" if self.undecided else "failed"

    def __repr__(self) -> str:
        return f"<Verification of {len(self.verdicts):,}: {self._outcome}>"


def verification(
    verifier: Verifier,
    candidates: Family,
    clock: Clock,
    *,
    complete: bool,
    optimum_from: Source | None,
    folder: str | os.PathLike[str] | None,
    loaded: Loaded,
) -> Verification:
    if len(candidates) > tuned.max_verdicts:
        raise LimitError(
            f"More than {tuned.max_verdicts:,} candidates can only be checked one by one, with no other option."
        )
    if folder is not None:
        refuse_other_files(folder)
    verdicts = list(verifier.verdicts(candidates, clock))
    whole = best = gaps = written = None
    if complete or folder is not None:
        whole, evidence = completeness(verifier, verdicts, clock, prove=folder is not None)
        if evidence and folder is not None:
            write_certificate(folder, verifier, evidence, clock, loaded)
            written = os.fspath(folder)
    if optimum_from is not None:
        best = minimum(optimum_from)
        gaps = [_gap(verdict, best, optimum_from) for verdict in verdicts]
    return Verification(verdicts, whole, best, gaps, written, verifier.meaning.to_dict())


def _gap(verdict: Verdict, best: Minimum, source: Source) -> Gap:
    cost = source.request.cost_of(verdict.mask)
    if best.cost is not None and best.cost < cost:
        return Gap(cost, False, cost - best.cost, best.reducts[0], best.lower_bound)
    if not verdict:
        return Gap(cost, False, None, None, best.lower_bound)
    return Gap(cost, cost == best.lower_bound or None, Decimal(0), None, best.lower_bound)
