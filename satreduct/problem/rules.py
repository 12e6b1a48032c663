"""The questions about rules."""

import os
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from satreduct.base.clock import Clock
from satreduct.errors import InputError, Option
from satreduct.problem.core import Core
from satreduct.solve.request import Listener, Names, whole_number
from satreduct.table.model import Table
from satreduct.table.source import FilePath, read_text
lazy from satreduct.rules import layout, listing, predictions, question, validation, voting
lazy from satreduct.rules.cover import smallest_cover
lazy from satreduct.rules.lem2 import by_lem2
lazy from satreduct.rules.listing import Rules
lazy from satreduct.rules.predictions import Predictions
lazy from satreduct.rules.question import least_confidence, table_for_rules
lazy from satreduct.rules.validation import Validation
lazy from satreduct.rules.voting import BINNING
lazy from satreduct.table.binning import Binning, binned
lazy from satreduct.table.load import encoded
lazy from satreduct.verify.rules import RuleAudit, audit

Share = float | str | Fraction


class RuleQuestions(Core):
    def rules(
        self,
        *,
        min_support: int = 1,
        min_confidence: Share = 1,
        max_size: int | None = None,
        attributes: Names | None = None,
        class_: str | float | Iterable[Any] | None = None,
        top: int | None = None,
        cover: bool = False,
        lem2: bool = False,
        engine: str = "auto",
        solver: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Rules:
        """Each minimal rule once, as a lazy stream. Iterate it, `write` it, `tally` it or take `to_frame`.

        Parameters
        ----------
        min_support, min_confidence, max_size
            Only rules that so many rows support, that hold for this share of the rows they fit, and that have at most
            so many conditions. A rule is minimal when no part of its conditions reaches `min_confidence`.
        attributes, class_
            Only conditions on these attributes, such as a reduct; only rules for this class, or these classes.
        top
            Only so many, the best supported first.
        cover
            Only the fewest that support every row that any does. They are found at once, and come with `optimal` and
            `lower_bound`.
        lem2
            Only the certain rules that LEM2 picks: a cover too, but greedy.
        engine, solver, time_limit, jobs, progress
            As for `reducts`. The engines are "auto", "search" and "sat".

        Examples
        --------
        >>> problem = Problem.from_arrays([[0, 0], [0, 1], [1, 1]], ["n", "y", "y"], names=["a", "b"])
        >>> print(problem.rules(top=2))
        IF b = 1 THEN decision = y  (support 2, confidence 1.00, coverage 1.00)
        IF b = 0 THEN decision = n  (support 1, confidence 1.00, coverage 1.00)
        """
        options, meaning = dict(locals()), self._subject.meaning

        table = question.table_for_rules(self._subject.data, meaning)
        if (top is not None) + bool(cover) + bool(lem2) > 1:
            raise InputError("Pass only one of ", Option("top"), ", ", Option("cover"), " and ", Option("lem2"), ".")
        top = None if top is None else question.positive(top, "The number of rules")
        asked, request = question.asked(table, meaning, options), self._pose(options)
        laid_out = layout.lay_out(table, meaning, asked)
        if cover:
            found: Rules = smallest_cover(laid_out, request, self._subject.terms)
        elif lem2:
            if asked != question.RuleFilters(attributes=asked.attributes, classes=asked.classes) or engine != "auto":
                raise InputError(Option("lem2"), " takes no engine, and no bound on support, confidence or size.")
            found = by_lem2(laid_out, self._subject.terms, request.start())
        else:
            found = listing.RuleRun(laid_out, request, top, self._subject.terms)
        found.inputs = self._inputs
        return found

    def classify(
        self,
        *,
        folds: int | None = None,
        apply: Any = None,
        min_support: int | None = None,
        min_confidence: Share | None = None,
        max_size: int | None = None,
        attributes: Names | None = None,
        draws: int | str | None = None,
        seed: int = 0,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Validation | Predictions:
        """Let minimal rules vote by their support: in a cross-validation, or on new rows.

        Parameters
        ----------
        folds
            Stratified, 10 by default. Each finds its own cuts and rules. Unless the table was loaded with a binning,
            its continuous columns are binned by MDL.
        apply
            A file, frame or array of new rows, to classify in place of a cross-validation.
        draws, seed
            How many times a minimal rule is drawn at random, or "all" to let every one vote; the seed of the draws
            and the folds.

        The other options are those of `rules`.

        Examples
        --------
        >>> problem = Problem.from_arrays([["red"], ["blue"]] * 5, ["n", "y"] * 5)
        >>> problem.classify(folds=5).accuracy
        1.0
        >>> problem.classify(apply=[["blue"], ["red"]]).classes
        ['y', 'n']
        """
        options, meaning = dict(locals()), self._subject.meaning

        if folds is not None and apply is not None:
            raise InputError("Pass ", Option("folds"), " or ", Option("apply"), ", and not both.")
        table, request = question.table_for_rules(self._subject.data, meaning), self._pose(options)
        training = voting.training(table, meaning, options, whole_number(seed, "The seed"), request.jobs)
        unbinned, binning, clock = self._unbinned(table), self._binning(table), request.start()
        clock.enter("rules")
        if apply is None:
            return validation.cross_validate(unbinned, binning, meaning, training, folds, clock)
        table = binned(unbinned, binning.cuts(unbinned))
        voter = training.voter(table, meaning, clock)
        new_rows = encoded(voter.columns, apply, self._loaded.options)
        return predictions.predict(voter, new_rows, self._subject.terms, clock)

    def verify_rules(
        self, rules: FilePath | Iterable[Any], *, min_confidence: Share = 1, time_limit: float | None = None
    ) -> RuleAudit:
        """Each rule's true figures and, from the table alone, a row against it or a condition that can go.

        `rules` is a file that we or another tool wrote, or some rules or lines of text.

        >>> problem = Problem.from_arrays([[0, 0], [0, 1], [1, 1]], ["n", "y", "y"], names=["a", "b"])
        >>> print(problem.verify_rules(["(a = 1) & (b = 1) => y", "IF a = 0 THEN decision = n"]).summary)
        2 rules: 1 redundant, 1 contradicted
        """
        meaning, clock = self._subject.meaning, Clock(time_limit)
        table = self._unbinned(table_for_rules(self._subject.data, meaning))
        lines = read_text(rules).split("\n") if isinstance(rules, str | os.PathLike) else map(str, rules)
        return audit(table, meaning, lines, least_confidence(min_confidence), clock)

    def _unbinned(self, table: Table) -> Table:
        """The rows that count."""
        unbinned = self._loaded.unbinned or table
        return unbinned.select(np.isin(unbinned.row_numbers, table.row_numbers))

    def _binning(self, table: Table) -> Binning:
        """For a classifier. The decision keeps the cuts of the whole table, since they say what the classes are."""
        binning, cuts = self._loaded.binning or BINNING, self._loaded.cuts
        classes = {name: cuts[name] for name in table.decision_names if name in cuts}
        return replace(binning, given={**binning.given, **classes})

    def _binned_by_default(self) -> list[str]:
        """The columns that a classifier bins although no binning was asked for."""
        table = self._subject.data
        return [] if self._loaded.binning or not isinstance(table, Table) else list(self._binning(table).cuts(table))
