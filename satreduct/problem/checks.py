"""Verdicts on sets of attributes, whoever found them."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.errors import TimeLimitError
from satreduct.problem.core import Core
from satreduct.solve.listing import Run
from satreduct.solve.request import (
    Costs,
    Listener,
    Names,
    Number,
    mask_named,
)
from satreduct.table.source import FilePath

if TYPE_CHECKING:
    from satreduct.analysis.audit import Verification
    from satreduct.analysis.crosscheck import Crosscheck
    from satreduct.analysis.heuristic import Heuristic
    from satreduct.verify.certificate import CertificateCheck
    from satreduct.verify.verdicts import Verdict, Verifier

Candidates = FilePath | Iterable[Names]


class Checks(Core):
    def heuristic(self, method: str, *, all_ties: bool = False, time_limit: float | None = None) -> "Heuristic":
        from satreduct.analysis.heuristic import heuristic

        return heuristic(self._judge, method, all_ties, Clock(time_limit))

    def verify(self, candidate: Names) -> "Verdict":
        """Whether a set is a reduct, with a witness."""
        return self._judge.verdict(mask_named(self.attributes, candidate))

    def verdicts(
        self, candidates: Candidates, *, format: str | None = None, time_limit: float | None = None
    ) -> Iterator["Verdict"]:
        """A verdict for each set of a file or a list, one at a time."""
        return self._judge.verdicts(self._candidates(candidates, format), Clock(time_limit))

    def verify_all(
        self,
        candidates: Candidates,
        *,
        format: str | None = None,
        complete: bool = False,
        optimal: bool = False,
        costs: Costs | None = None,
        certificate: FilePath | None = None,
        default_cost: Number | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> "Verification":
        """All verdicts and, if asked, whether the list is complete and how far each set is from the optimum."""
        from satreduct.analysis.audit import verification

        source, family = self._source(locals()), self._candidates(candidates, format)
        return verification(self._judge, source, family, complete, optimal, certificate)

    def unlisted(
        self,
        candidates: Candidates,
        *,
        format: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Iterator[tuple[str, ...]]:
        """Every reduct that a file or a list lacks, one at a time."""
        request = self._request(locals())
        listed = set(self.unpack(self._candidates(candidates, format)))
        run = Run(self._subject, request, limit=None, by_size=False)
        yield from (reduct for reduct in run if reduct not in listed)
        if not run.complete:
            raise TimeLimitError("The time limit passed before every reduct was listed.")

    def check_certificate(self, folder: FilePath, *, time_limit: float | None = None) -> "CertificateCheck":
        from satreduct.verify.certificate import check_certificate

        return check_certificate(folder, self._judge, Clock(time_limit))

    def crosscheck(self, *, time_limit: float = 60, jobs: int | None = 1) -> "Crosscheck":
        """Every engine and heuristic, each under the time limit."""
        from satreduct.analysis.crosscheck import crosscheck

        return crosscheck(self._subject, self._judge, self._request(locals()))

    def _candidates(self, candidates: Candidates, format: str | None) -> Family:
        if isinstance(candidates, str | os.PathLike):
            from satreduct.verify.candidates import read_candidates

            return read_candidates(candidates, self.attributes, self._subject.data.numbers, format)
        masks = (mask_named(self.attributes, candidate) for candidate in candidates)
        return sets.from_masks(masks, sets.words_for(len(self.attributes)))

    @property
    def _judge(self) -> "Verifier":
        self._refuse_a_misleading_default()
        return self._verifier
