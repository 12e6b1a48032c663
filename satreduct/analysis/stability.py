"""Whether a smallest reduct would survive other rows, and whether labels with no meaning would give one as good.

The test of chance ranks labellings by how well all attributes fit them and then, among equals, by the size of their
smallest reduct. Size alone would not do: a shuffle that the attributes cannot fit has little to preserve, and so a tiny
reduct. The true labels are one more labelling, so where they have no meaning their rank is uniform, and the p-value
(1 + shuffles as good) / (1 + shuffles) is valid. It stays so if shuffles that are left undecided count as good.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.analysis.importance import labelled_table
from satreduct.analysis.nearest import fold_binning, held_out_accuracy
from satreduct.base import names, sets
from satreduct.base.clock import Clock, Progress
from satreduct.base.figures import aligned, counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.sets import Integers
from satreduct.discern.criteria import criterion_of
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.hitting.minimum import Bounds
from satreduct.kernels.disorder import Disorder
from satreduct.rules.validation import stratified
from satreduct.solve.monotone import quality_of
from satreduct.solve.request import Request
from satreduct.solve.source import source_for
from satreduct.solve.subject import Subject
from satreduct.table.binning import binned
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import ROUNDING
from satreduct.table.model import Table

if TYPE_CHECKING:
    from pandas import DataFrame

FOLDS, SHUFFLES, SECONDS = 10, 100, 120.0
QUICK_FOLDS, QUICK_SHUFFLES, QUICK_SECONDS = 5, 20, 5.0
LEVEL = 0.05  # the p-value up to which the sentence speaks against chance
WHOLE_SHARE, FOLDS_SHARE = 0.2, 0.5  # of the time left, for the whole table and for the folds
OVERDRAFT = 3  # times its even share of the time left that one search may take


@dataclass(frozen=True)
class Fold:
    """A smallest reduct of the other rows, and how it does on this fold's."""

    reduct: tuple[str, ...]
    proved: bool  # or else it is the smallest that was found in time
    accuracy: float
    baseline: float  # the accuracy of always giving the commonest decision
    rows: int  # that were classified


@dataclass(frozen=True)
class Stability(Tabular):
    """`as_good` counts the shuffles that were shown to be so, and `undecided` those that the time limit left open."""

    reduct: tuple[str, ...]  # a smallest one of the whole table
    proved: bool
    folds: list[Fold]
    unfinished_folds: int  # in which no reduct was found in time
    shuffles: int
    as_good: int
    undecided: int
    worse_fits: int  # shuffles that even all attributes fit less well than the true labels
    terms: dict[str, Any] = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.reduct)

    @property
    def complete(self) -> bool:
        return self.proved and all(fold.proved for fold in self.folds) and not self.unfinished_folds + self.undecided

    @property
    def selected(self) -> dict[str, int]:
        """In how many folds each attribute was selected, most often first. Those that never were are left out."""
        return dict(Counter(name for fold in self.folds for name in fold.reduct).most_common())

    @property
    def overlap(self) -> float | None:
        """The attributes that two folds share, over those that either has, as a mean over all pairs of folds."""
        pairs = list(combinations((set(fold.reduct) for fold in self.folds), 2))
        return fmean(len(a & b) / len(a | b) if a | b else 1 for a, b in pairs) if pairs else None

    @property
    def accuracy(self) -> float | None:
        return self._over_rows([fold.accuracy for fold in self.folds])

    @property
    def baseline(self) -> float | None:
        return self._over_rows([fold.baseline for fold in self.folds])

    def _over_rows(self, shares: list[float]) -> float | None:
        return fmean(shares, [fold.rows for fold in self.folds]) if shares else None

    @property
    def p_value(self) -> float | None:
        return (1 + self.as_good + self.undecided) / (1 + self.shuffles) if self.shuffles else None

    @property
    def verdict(self) -> str:
        if self.p_value is None:
            return "the labels were not shuffled, so chance was not tested"
        matched = (
            "fit as well with a reduct this small, or fit better," if self.worse_fits else "give a reduct this small"
        )
        noun = "try" if self.shuffles == 1 else "tries"
        tries = f"shuffled labels {matched} in {self.as_good:,} of {self.shuffles:,} {noun}"
        if self.undecided:
            tries += f", with {self.undecided:,} more undecided in time"
        if self.p_value <= LEVEL:
            return f"{tries}, so it is unlikely to be chance"
        if (1 + self.as_good) / (1 + self.shuffles) <= LEVEL or not self.as_good:
            return f"{tries}, which {'leaves the question open' if self.undecided else 'is too few tries to tell'}"
        return f"{tries}, so it may be chance"

    def __bool__(self) -> bool:
        """Whether the shuffles speak against chance."""
        return self.p_value is not None and self.p_value <= LEVEL

    def to_dict(self) -> dict[str, Any]:
        figures = "size proved selected overlap accuracy baseline unfinished_folds"
        figures += " shuffles as_good undecided worse_fits p_value verdict complete"
        folds = [asdict(fold) | {"reduct": list(fold.reduct)} for fold in self.folds]
        plain = {name: getattr(self, name) for name in figures.split()}
        return {"reduct": list(self.reduct), "folds": folds} | plain | self.terms

    def to_frame(self) -> "DataFrame":
        """A row for each attribute that a fold selected."""
        rows = [(name, times, times / len(self.folds)) for name, times in self.selected.items()]
        return frame(rows, columns=["attribute", "selected", "share"]).set_index("attribute")

    def _shown(self) -> tuple[str, "DataFrame"]:
        return self.verdict, self.to_frame()

    def __str__(self) -> str:
        lines = [f"smallest reduct {names.braced(self.reduct)}, size {self.size}{_unless_proved(self.proved)}"]
        if self.folds:
            lines += ["", *self._fold_lines()]
        if self.unfinished_folds:
            lines.append(f"no reduct was found in time for {counted(self.unfinished_folds, 'fold')}")
        if self.p_value is not None:
            lines += ["", f"p = {self.p_value:.3g}: {self.verdict}"]
        return "\n".join(lines)

    def _fold_lines(self) -> Iterator[str]:
        rows = [
            [str(number), f"{fold.accuracy:.1%}", names.braced(fold.reduct) + _unless_proved(fold.proved)]
            for number, fold in enumerate(self.folds, 1)
        ]
        yield from aligned([["fold", "held-out accuracy", "smallest reduct of the other rows"], *rows])
        rows = [[names.shown(name), f"{times} of {len(self.folds)}"] for name, times in self.selected.items()]
        yield from ("", *aligned([["attribute", "selected in"], *rows]), "")
        yield f"held-out accuracy {self.accuracy:.1%}, against {self.baseline:.1%} for the commonest decision"
        if self.overlap is not None:
            yield f"two folds share {self.overlap:.0%} of their attributes, on average"

    def __repr__(self) -> str:
        return f"<Stability: {self.verdict}>"


def _unless_proved(proved: bool) -> str:
    return "" if proved else " (not proved smallest)"


def stability(
    subject: Subject,
    loaded: Loaded,
    request: Request,
    seed: int = 0,
    folds: int | None = None,
    shuffles: int = SHUFFLES,
) -> Stability:
    table = labelled_table(subject, "Stability")
    if folds is None:
        folds = min(FOLDS, table.rows) if table.rows > 1 else 0
    if folds == 1 or folds > table.rows:
        raise InputError(f"The folds must be 0, or from 2 to the number of rows, {table.rows:,}.")
    trials = _Trials(subject, loaded, request, folds + shuffles)
    whole = trials.smallest(subject, trials.clock.seconds_left * (WHOLE_SHARE if folds + shuffles else 1), insist=True)
    assert whole.best is not None
    found = trials.folds(folds, seed, trials.clock.seconds_left * (FOLDS_SHARE if shuffles else 1))
    outcomes = trials.shuffles(shuffles, seed, whole.upper)
    return Stability(
        reduct=subject.names_of(whole.best),
        proved=whole.settled,
        folds=found,
        unfinished_folds=folds - len(found),
        shuffles=shuffles,
        as_good=outcomes["as good"],
        undecided=shuffles - outcomes.total(),
        worse_fits=outcomes["worse fit"],
        terms=subject.terms,
    )


def quick_stability(subject: Subject, loaded: Loaded, request: Request, seed: int = 0) -> Stability:
    """Five folds, and just enough shuffles for a p-value below 0.05, in five seconds at most."""
    rows = labelled_table(subject, "Stability").rows
    request = replace(request, time_limit=min(request.time_limit or QUICK_SECONDS, QUICK_SECONDS))
    return stability(subject, loaded, request, seed, min(QUICK_FOLDS, rows) if rows > 1 else 0, QUICK_SHUFFLES)


class _Trials:
    """The searches take turns, each on all the jobs, and share the time limit."""

    def __init__(self, subject: Subject, loaded: Loaded, request: Request, count: int) -> None:
        assert isinstance(subject.data, Table)
        self.clock = Clock(request.time_limit or SECONDS, request.progress)
        self.clock.enter("stability")
        self._subject, self._request, self._count, self._done = subject, request, count, 0
        self._unbinned = loaded.unbinned or subject.data
        self._counted = np.flatnonzero(np.isin(self._unbinned.row_numbers, subject.data.row_numbers))
        self._binning = fold_binning(loaded, subject)

    def smallest(self, subject: Subject, seconds: float, enough: int | None = None, insist: bool = False) -> Bounds:
        """Any reduct of the size that is `enough` ends the search. With `insist`, it overruns until it has a reduct."""
        bounds = Bounds(self._request.filters, self._request.costs)
        if enough is not None:
            bounds = Bounds(replace(bounds.filters, max_size=enough), bounds.costs, lower=enough)
        if insist:
            turn = Clock(seconds)

            def stop_if_late(_: Progress) -> None:
                self._report()
                if bounds.best is not None:
                    turn.check()

            request = replace(self._request, time_limit=self.clock.seconds_left, progress=stop_if_late)
        else:
            request = replace(self._request, time_limit=seconds, progress=self._report)
        try:
            source_for(subject, request).minimise(bounds)
        except TimeLimitError, LimitError:
            if insist and bounds.best is None:
                raise
        return bounds

    def folds(self, count: int, seed: int, seconds: float) -> list[Fold]:
        assert isinstance(self._subject.data, Table)
        found: list[Fold] = []
        fold_of = stratified(self._subject.data.decisions, max(count, 1), seed)
        for fold, turn in self._turns(count, seconds):
            with suppress(TimeLimitError):
                found += self._fold(self._counted[fold_of != fold], self._counted[fold_of == fold], turn, seed)
        return found

    def _fold(self, known: Integers, held_out: Integers, turn: Clock, seed: int) -> list[Fold]:
        cuts = self._binning.cuts(self._unbinned.take(known))
        table = binned(self._unbinned, cuts)
        bounds = self.smallest(Subject(table.take(known), self._subject.meaning), turn.seconds_left)
        if bounds.best is None:
            return []
        columns = list(sets.members(bounds.best))
        scores = held_out_accuracy(table, self._subject.meaning, columns, known, held_out, seed, self.clock)
        return [Fold(self._subject.names_of(bounds.best), bounds.settled, *scores)]

    def shuffles(self, count: int, seed: int, size: int) -> Counter[str]:
        outcomes: Counter[str] = Counter()
        with suppress(TimeLimitError):
            true_fit = self._fit(self._subject, self.clock) if count else 0
            for number, turn in self._turns(count, self.clock.seconds_left):
                with suppress(TimeLimitError):
                    shuffled = self._shuffled(np.random.default_rng([seed, number + 1]))
                    gain = self._fit(shuffled, turn) - true_fit
                    if abs(gain) > ROUNDING:
                        outcomes["as good" if gain > 0 else "worse fit"] += 1
                    elif (bounds := self.smallest(shuffled, turn.seconds_left, enough=size)).settled:
                        outcomes["larger" if bounds.best is None else "as good"] += 1
        return outcomes

    def _shuffled(self, random: np.random.Generator) -> Subject:
        table, rule = self._subject.data, self._binning.rule
        assert isinstance(table, Table)
        if rule is None or not rule.heeds_decision:
            shuffled = Subject(
                table := replace(table, decisions=random.permutation(table.decisions)), self._subject.meaning
            )
            shuffled.comparison = self._subject.comparison.relabelled(table, self.clock)
            return shuffled
        decisions = self._unbinned.decisions.copy()
        decisions[self._counted] = random.permutation(decisions[self._counted])
        table = replace(self._unbinned, decisions=decisions)
        return Subject(binned(table, self._binning.cuts(table)).take(self._counted), self._subject.meaning)

    def _fit(self, subject: Subject, clock: Clock) -> float:
        """The quality of all attributes, as a share of the most that there could be."""
        region, disorder = subject.region(clock, self._request.jobs), criterion_of(subject.meaning).disorder
        if region.all() or disorder == Disorder.MIXED_ROWS:
            return float(region.mean())
        if disorder == Disorder.WIDENED_ROWS:  # whose quality is measured against all attributes, so they always fit
            subject = Subject(subject.data, replace(subject.meaning, criterion="pairwise"))
        test = quality_of(subject, clock, self._request.jobs)
        return test.full / test.total

    def _turns(self, count: int, seconds: float) -> Iterator[tuple[int, Clock]]:
        shared = Clock(seconds)
        for number in range(count):
            if shared.expired:
                break
            self._report()
            yield number, Clock(shared.seconds_left * min(1, OVERDRAFT / (count - number + OVERDRAFT - 1)))
            self._done += 1

    def _report(self, _: Progress | None = None) -> None:
        with suppress(TimeLimitError):
            self.clock.report(share=self._done / max(1, self._count))
