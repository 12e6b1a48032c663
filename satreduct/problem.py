"""The front door: a table or a family of sets, and the questions that can be asked of it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

import numpy as np

from satreduct.analysis import info
from satreduct.analysis.info import Info
from satreduct.base import names, sets
from satreduct.base.clock import Clock, now
from satreduct.base.figures import counted
from satreduct.base.files import Destination, write_whole
from satreduct.base.sets import Family
from satreduct.errors import InputError, TimeLimitError, needing_extra
from satreduct.output.export import EXPORTS, exported
from satreduct.output.formats import FORMATS, format_named
from satreduct.solve import counting, optimum
from satreduct.solve.estimate import Estimate, estimate
from satreduct.solve.listing import Run
from satreduct.solve.request import Asking, Costs, Names, Request, Running, mask_named, one_of, pose, whole_number
from satreduct.solve.source import Source, Subject, source_for
from satreduct.table import load as reading
from satreduct.table.meaning import Meaning
from satreduct.table.model import MISSING, Criterion, MissingRule, Table
from satreduct.table.source import FilePath

if TYPE_CHECKING:
    from satreduct.analysis.audit import Verification
    from satreduct.analysis.crosscheck import Crosscheck
    from satreduct.analysis.heuristic import Heuristic
    from satreduct.report.result import Report
    from satreduct.verify.certificate import CertificateCheck
    from satreduct.verify.verdicts import Verdict, Verifier

Candidates = FilePath | Iterable[Names]


def load(
    source: Any, *, criterion: Criterion = "positive", missing: MissingRule = "value", **options: Any
) -> "Problem":
    """Read a path, "-" for standard input, or a pandas, Polars or Arrow frame.

    The options are those of the command line: `decision`, `ignore`, `header`, `sets` and the rest.
    """
    return Problem(lambda how: reading.load(source, how), criterion, missing, options)


class Problem:
    """Made by `load`, `from_arrays` or `from_sets`. No question changes the answer to a later one.

    >>> problem = Problem.from_sets([{"a", "b"}, {"b", "c"}])
    >>> list(problem.reducts())
    [('b',), ('a', 'c')]
    >>> problem.minimum(costs={"b": 5}).reducts
    [('a', 'c')]
    """

    def __init__(
        self,
        read: Callable[[reading.ReadOptions], reading.Loaded],
        criterion: Criterion,
        missing: MissingRule,
        options: dict[str, Any],
    ) -> None:
        self.criterion: Criterion = one_of(criterion, get_args(Criterion), "criterion")
        self.missing: MissingRule = one_of(missing, get_args(MissingRule), "missing rule")
        if (criterion, missing) == ("distribution", "any"):
            raise InputError("The distribution criterion is not defined under --missing any; choose value or drop.")
        known = [field.name for field in fields(reading.ReadOptions) if field.name != "keys"]
        for option in options.keys() - known:
            raise names.unknown(option, known, "option")
        given = {option: value for option, value in options.items() if value is not None}
        began = now()
        self._loaded = read(reading.ReadOptions(keys=criterion == "keys", **given))
        data = self._loaded.data
        self._subject = Subject(data.under(missing) if isinstance(data, Table) else data, Meaning(criterion, missing))
        self._read_seconds = now() - began
        self.attributes: tuple[str, ...] = data.names

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any = None,
        *,
        names: Sequence[str] | None = None,
        criterion: Criterion = "positive",
        missing: MissingRule = "value",
        **options: Any,
    ) -> Self:
        """`X` has a row for each table row, and `y` its decision. None and NaN are missing."""
        return cls(lambda how: reading.from_arrays(X, y, names, how), criterion, missing, options)

    @classmethod
    def from_sets(cls, family: Iterable[Iterable[str | int]]) -> Self:
        """The reducts are the family's minimal hitting sets."""
        return cls(lambda _: reading.from_sets(family), "positive", "value", {})

    def __repr__(self) -> str:
        return f"<Problem: {self.summary}>"

    @property
    def summary(self) -> str:
        data, attributes = self._subject.data, counted(len(self.attributes), "attribute")
        if not isinstance(data, Table):
            return f"{counted(len(data.sets), 'set')} over {attributes}"
        decision = (
            f"decision {', '.join(map(names.shown, data.decision_names))}" if data.decision_names else "no decision"
        )
        return (
            f"{counted(data.rows, 'row')}, {attributes}, {decision}, criterion {self.criterion}, missing {self.missing}"
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know about the input."""
        notes, read, used = list(self._loaded.notes), self._loaded.data, self._subject.data
        if isinstance(read, Table) and isinstance(used, Table):
            undecided = int((read.decisions == MISSING).sum())
            for count, reason in (
                (undecided, "a missing decision"),
                (read.rows - used.rows - undecided, "missing cells"),
            ):
                notes += [f"{counted(count, 'row')} left out for {reason}."] if count else []
            if self.missing == "value" and (gaps := used.codes.size - np.count_nonzero(used.codes)):
                notes.append(
                    f"{counted(int(gaps), 'missing cell')} can tell rows apart; with --missing any, none does."
                )
            # Under "any" the region takes a scan of pairs, which is too much for a note.
            binned = self._loaded.cuts and self.criterion != "keys" and self.missing != "any"
            if binned and (open_rows := int((~self._region(None)).sum())):
                notes.append(
                    f"Once binned, the attributes do not determine the decision of {counted(open_rows, 'row')}."
                )
        return notes + self._subject.why_empty()

    @cached_property
    def core(self) -> tuple[str, ...]:
        """The attributes that every reduct holds."""
        return self._subject.names_of(info.core(self._source({})))

    def clauses(self, **running: Unpack[Running]) -> Family:
        """The minimal discernibility set, packed as in `Run.batches`."""
        return self._source(running).clauses()

    def unpack(self, family: Family) -> list[tuple[str, ...]]:
        """Packed sets as tuples of names."""
        return sets.spelled(family, self.attributes)

    def reducts(self, *, limit: int | None = None, by_size: bool = False, **asking: Unpack[Asking]) -> Run:
        limit = None if limit is None else whole_number(limit, "The limit")
        return Run(self._subject, self._request(asking), limit, by_size)

    def count(
        self, *, by_attribute: bool = False, checkpoint: FilePath | None = None, **asking: Unpack[Asking]
    ) -> counting.Count:
        return counting.count(self._source(asking), by_attribute, checkpoint, self._read_seconds)

    def estimate(self, *, seed: int = 0, format: str = "text", **asking: Unpack[Asking]) -> Estimate:
        """About how many reducts there are, and what listing them in a format would take."""
        request = self._request(asking)
        source = source_for(self._subject, replace(request, engines=replace(request.engines, name="auto")))
        data = self._subject.data
        line_bytes = format_named(one_of(format, FORMATS, "format"), data.names, data.numbers).line_bytes
        return estimate(source, seed, line_bytes)

    def minimum(
        self,
        *,
        all: bool = False,
        output: Destination | None = None,
        improved: Callable[[optimum.Minimum], None] | None = None,
        **asking: Unpack[Asking],
    ) -> optimum.Minimum:
        """A smallest reduct, or with `costs` a cheapest. `improved` hears each better reduct or bound.

        With `output`, the reducts are written there as text, and the result holds only one of them.
        """
        return optimum.minimum(self._source(asking), all, improved, output)

    def positive_region(self, attributes: Names | None = None) -> list[int]:
        """The numbers, from 1, of the rows whose decision the attributes determine. By default, all attributes."""
        region = self._region(attributes)
        return info.table_of(self._subject, "a positive region").row_numbers[region].tolist()

    def dependency(self, attributes: Names | None = None) -> float:
        """The share of the rows that are in the positive region."""
        return info.degree(self._region(attributes))

    def info(
        self,
        *,
        attributes: Names | None = None,
        clauses: bool = False,
        matrix: bool = False,
        **running: Unpack[Running],
    ) -> Info:
        subset = None if attributes is None else mask_named(self.attributes, attributes)
        return info.describe(self._loaded, self._source(running), subset, clauses, matrix)

    def export(self, destination: Destination, format: str = "cnf", **running: Unpack[Running]) -> None:
        """Write the minimal discernibility set for other solvers."""
        format, data = one_of(format, EXPORTS, "format"), self._subject.data
        write_whole(destination, exported(self.clauses(**running), format, data.names, data.numbers))

    def export_table(self, destination: Destination, keep: Names, *, bins: bool = False) -> None:
        """Write some attributes and the decision as CSV, with every row and its original values."""
        write_whole(
            destination, self._loaded.reduced_csv(self._subject.names_of(mask_named(self.attributes, keep)), bins)
        )

    def save_cuts(self, path: FilePath) -> None:
        """Save the cuts of `discretize`, which `load(..., cuts=path)` applies to another table."""
        self._loaded.save_cuts(path)

    def heuristic(self, method: str, *, all_ties: bool = False, time_limit: float | None = None) -> "Heuristic":
        from satreduct.analysis.heuristic import heuristic

        return heuristic(self._verifier, method, all_ties, Clock(time_limit))

    def verify(self, candidate: Names) -> "Verdict":
        """Whether a set is a reduct, with a witness."""
        return self._verifier.verdict(mask_named(self.attributes, candidate))

    def verdicts(
        self, candidates: Candidates, *, format: str | None = None, time_limit: float | None = None
    ) -> Iterator["Verdict"]:
        """A verdict for each set of a file or a list, one at a time."""
        return self._verifier.verdicts(self._candidates(candidates, format), Clock(time_limit))

    def verify_all(
        self,
        candidates: Candidates,
        *,
        format: str | None = None,
        complete: bool = False,
        optimal: bool = False,
        costs: Costs | None = None,
        certificate: FilePath | None = None,
        **running: Unpack[Running],
    ) -> "Verification":
        """All verdicts and, if asked, whether the list is complete and how far each set is from the optimum."""
        from satreduct.analysis.audit import verification

        source, family = self._source({**running, "costs": costs}), self._candidates(candidates, format)
        return verification(self._verifier, source, family, complete, optimal, certificate)

    def unlisted(
        self, candidates: Candidates, *, format: str | None = None, **running: Unpack[Running]
    ) -> Iterator[tuple[str, ...]]:
        """Every reduct that a file or a list lacks, one at a time."""
        listed = set(self.unpack(self._candidates(candidates, format)))
        run = Run(self._subject, self._request(running), limit=None, by_size=False)
        yield from (reduct for reduct in run if reduct not in listed)
        if not run.complete:
            raise TimeLimitError("The time limit passed before every reduct was listed.")

    def check_certificate(self, folder: FilePath, *, time_limit: float | None = None) -> "CertificateCheck":
        from satreduct.verify.certificate import check_certificate

        return check_certificate(folder, self._verifier, Clock(time_limit))

    def crosscheck(self, *, time_limit: float = 60, jobs: int | None = 1) -> "Crosscheck":
        """Every engine and heuristic, each under the time limit."""
        from satreduct.analysis.crosscheck import crosscheck

        return crosscheck(
            self._subject, self._verifier, pose(self.attributes, {"time_limit": time_limit, "jobs": jobs})
        )

    def report(self, *, title: str | None = None, **asking: Unpack[Asking]) -> "Report":
        """The figures, plots and page of the `report` command. Its parts share the time limit, 30 s unless given."""
        with needing_extra("report", "A report needs Matplotlib and Jinja2"):
            from satreduct.report.findings import gather
            from satreduct.report.page import Background
            from satreduct.report.result import Report

        request = self._request(asking)
        found = gather(self._subject, self._verifier, request, self._read_seconds)
        source = Background(title, self.summary, self.notes, self._loaded, self._subject, request)
        return Report(**vars(found), source=source)

    def _request(self, asking: Mapping[str, Any]) -> Request:
        if isinstance(path := asking.get("costs"), str | os.PathLike):
            from satreduct.table.prices import read_costs

            asking = {**asking, "costs": read_costs(path, self.attributes, self._loaded.facts.get("ignored", ()))}
        return pose(self.attributes, asking)

    def _source(self, asking: Mapping[str, Any]) -> Source:
        return source_for(self._subject, self._request(asking))

    def _region(self, attributes: Names | None) -> sets.Flags:
        mask = mask_named(self.attributes, self.attributes if attributes is None else attributes)
        return info.region(self._subject, mask, Clock())

    @cached_property
    def _verifier(self) -> "Verifier":
        from satreduct.verify.verdicts import Verifier

        return Verifier(self._subject.data, self._subject.meaning)

    def _candidates(self, candidates: Candidates, format: str | None) -> Family:
        if isinstance(candidates, str | os.PathLike):
            from satreduct.verify.candidates import read_candidates

            return read_candidates(candidates, self.attributes, self._subject.data.numbers, format)
        masks = (mask_named(self.attributes, candidate) for candidate in candidates)
        return sets.from_masks(masks, sets.words_for(len(self.attributes)))
