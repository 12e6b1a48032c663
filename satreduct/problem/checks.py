"""Verdicts on sets of attributes, whoever found them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.errors import InputError, Option, TimeLimitError
from satreduct.problem.core import Core
from satreduct.solve.listing import Run
from satreduct.solve.request import Costs, Listener, Names, Number, mask_named
from satreduct.solve.source import source_for
from satreduct.table.source import FilePath
lazy from satreduct.analysis.audit import Verification, verification
lazy from satreduct.analysis.crosscheck import Crosscheck, crosscheck
lazy from satreduct.analysis.heuristic import Heuristic, heuristic
lazy from satreduct.verify.candidates import read_candidates
lazy from satreduct.verify.certificate import CertificateCheck, check_certificate
lazy from satreduct.verify.partitions import checked
lazy from satreduct.verify.quality import Quality
lazy from satreduct.verify.verdicts import Verdict, Verifier

Candidates = FilePath | Iterable[Names]


class Checks(Core):
    def heuristic(self, method: str, *, all_ties: bool = False, time_limit: float | None = None) -> Heuristic:
        """A published heuristic's answer, with the verdict on it.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).heuristic("matrix-greedy")
        <Heuristic matrix-greedy: {b}, reduct>
        """
        clock = Clock(time_limit)
        return heuristic(self._judge(clock), method, all_ties, clock)

    def verify(self, candidate: Names, *, time_limit: float | None = None) -> Verdict:
        """Whether a set is a reduct, with a witness. The result is true only for a reduct.

        >>> print(Problem.from_sets([{"a", "b"}, {"b", "c"}]).verify(["a"]))
        {a}: insufficient
          set 2, {b, c}, is not hit
        """
        mask, clock = mask_named(self.attributes, candidate), Clock(time_limit)
        return self._judge(clock).verdict(mask, clock)

    def quality(self, attributes: Names | None = None, *, time_limit: float | None = None) -> Quality:
        """How good a set is under the criterion, beside all attributes. The result is true if that is enough.

        >>> print(load("examples/monk-1.csv", criterion="majority").quality(["jacket"]))
        classifies 75.0% of the rows by majority; all attributes 100.0%
        """
        mask = mask_named(self.attributes, self.attributes if attributes is None else attributes)
        return self._verifier.qualities([mask], Clock(time_limit))[0]

    def verdicts(
        self, candidates: Candidates, *, format: str | None = None, time_limit: float | None = None
    ) -> Iterator[Verdict]:
        """A verdict for each set of a file or a list, one at a time.

        >>> [one.verdict for one in Problem.from_sets([{"a", "b"}, {"b", "c"}]).verdicts([["b"], ["a", "b"]])]
        ['reduct', 'redundant']
        """
        clock = Clock(time_limit)
        return self._judge(clock).verdicts(self._candidates(candidates, format, clock), clock)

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
    ) -> Verification:
        """All verdicts and, if asked, whether the list is complete and how far each set is from the optimum.

        >>> print(Problem.from_sets([{"a", "b"}, {"b", "c"}]).verify_all([["b"]], complete=True).completeness)
        incomplete: the reduct {a, c} is missing
        """
        if costs is not None and not optimal:
            raise InputError(Option("costs"), " goes with ", Option("optimal", True), ".")
        request = self._pose(locals())
        source = source_for(self._subject, request) if optimal else None
        clock = request.start() if source is None else source.clock
        return verification(
            self._judge(clock),
            self._candidates(candidates, format, clock),
            clock,
            complete=complete,
            optimum_from=source,
            folder=certificate,
            loaded=self._loaded,
        )

    def unlisted(
        self,
        candidates: Candidates,
        *,
        format: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Iterator[tuple[str, ...]]:
        """Every reduct that a file or a list lacks, one at a time.

        >>> list(Problem.from_sets([{"a", "b"}, {"b", "c"}]).unlisted([["b"]]))
        [('a', 'c')]
        """
        request = self._request(locals())
        clock = request.start()
        listed = set(sets.to_masks(self._candidates(candidates, format, clock)))
        run = Run(self._subject, replace(request, time_limit=clock.seconds_left), limit=None, by_size=False)
        return self._besides(listed, run)

    def _besides(self, listed: set[int], run: Run) -> Iterator[tuple[str, ...]]:
        for batch in run.batches():
            yield from (self._subject.names_of(mask) for mask in sets.to_masks(batch) if mask not in listed)
        if not run.complete:
            raise TimeLimitError("The time limit passed before every reduct was listed.")

    def check_certificate(self, folder: FilePath, *, time_limit: float | None = None) -> CertificateCheck:
        """Whether a certificate proves its list for this problem. `certificate_options` tells how to load the table.

        >>> from tempfile import TemporaryDirectory
        >>> problem = Problem.from_sets([{"a", "b"}, {"b", "c"}])
        >>> with TemporaryDirectory() as folder:
        ...     written = problem.verify_all(problem.reducts(), certificate=folder)
        ...     problem.check_certificate(folder).valid
        True
        """
        return check_certificate(folder, self._verifier, Clock(time_limit), self._loaded)

    def crosscheck(self, *, time_limit: float = 60, jobs: int | None = 1) -> Crosscheck:
        """Every engine and heuristic, each under the time limit.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).crosscheck().passed
        True
        """
        return crosscheck(self._subject, self._verifier, self._request(locals()))

    def _candidates(self, candidates: Candidates, format: str | None, clock: Clock) -> Family:
        if isinstance(candidates, str | os.PathLike):
            return read_candidates(candidates, self.attributes, self._subject.data.numbers, format, clock)
        if format is not None:
            raise InputError(Option("format"), " says how to read a file, and these candidates are not in one.")
        if not isinstance(candidates, Iterable):
            raise InputError('The candidates are a path or a list of sets, such as [["a", "c"], ["b"]].')

        masks = (mask_named(self.attributes, candidate) for candidate in checked(candidates, clock))
        return sets.from_masks(masks, sets.words_for(len(self.attributes)))

    def _judge(self, clock: Clock) -> Verifier:
        self._refuse_a_misleading_default(clock)
        return self._verifier
