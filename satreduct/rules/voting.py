"""A classifier: each rule that fits a row votes for its class with its support."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import kernels
from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError, Option
from satreduct.hitting.choice import Engines
from satreduct.kernels.arguments import LANES
from satreduct.kernels.rule_arguments import CONDITIONS, MATCHED, SUPPORT, Records
from satreduct.rules import records
from satreduct.rules.drawing import without_weak
from satreduct.rules.finding import Finder
from satreduct.rules.layout import lay_out
from satreduct.rules.listing import RuleSet
from satreduct.rules.question import RuleFilters, asked
from satreduct.rules.slices import meeting, sliced
from satreduct.table.binning import Binning
from satreduct.table.discretize import CutRule
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table

DRAWS = 10_000
CONFIDENCES = tuple(Fraction(tenths, 10) for tenths in range(10, 1, -1))
DISCRETIZE, MAX_CATEGORIES = "mdl", 10
BINNING = Binning(rule=CutRule.parse(DISCRETIZE), max_categories=MAX_CATEGORIES)
MAX_DRAWS = 10_000_000
NO_RULE = -1

Draws = int | Literal["all"]


class Votes(NamedTuple):
    """Classes are numbered as the vocabulary's conclusions."""

    shares: NDArray[np.float64]  # [row, class]: of the votes, or where no rule fits, of the training rows
    winners: Integers
    reasons: Integers  # the strongest rule that fits and has the winning class, or `NO_RULE`


class _Tier(NamedTuple):
    """The rules that vote together, weakest first."""

    places: Integers  # among all rules
    conditions: Integers  # the numbers of those in use
    rules: Records  # with places in `conditions` for numbers


@dataclass(frozen=True, eq=False)
class Voter:
    rules: RuleSet
    confidences: tuple[Fraction, ...]  # falling; the rules of each vote only on rows that no surer rule fits
    wild: bool  # a missing cell meets every condition

    @property
    def columns(self) -> Table:
        """Those that the rules can speak of, with no rows."""
        return self.rules.vocabulary.columns

    @cached_property
    def classes(self) -> Integers:
        """The code of each."""
        return np.array([conclusion.code for conclusion in self.rules.vocabulary.conclusions])

    def vote(self, table: Table, clock: Clock) -> Votes:
        """The table has the codes of `columns`, among others. A tie goes to the commoner class."""
        sizes = np.array([conclusion.rows for conclusion in self.rules.vocabulary.conclusions])
        commonest_first = np.argsort(-sizes, kind="stable")
        places = {name: place for place, name in enumerate(table.names)}
        codes = table.codes[[places[name] for name in self.columns.names]]
        shares = np.tile(sizes / sizes.sum(), (table.rows, 1))
        found = Votes(shares, np.full(table.rows, commonest_first[0]), np.full(table.rows, NO_RULE))
        for tier in self._tiers:
            unfitted = np.flatnonzero(found.reasons == NO_RULE)
            cells = len(sizes) + (len(tier.conditions) + len(tier.rules)) // 64
            step = 64 * LANES * max(1, tuned.vote_cells // (64 * LANES * cells))
            for start in range(0, len(unfitted), step):
                clock.check()
                rows = unfitted[start : start + step]
                votes, voters = self._cast(tier, codes.take(rows, axis=1))
                fitted = np.flatnonzero(votes.any(axis=0))
                rows, votes = rows[fitted], votes[:, fitted]
                found.shares[rows] = (votes / votes.sum(axis=0)).T
                found.winners[rows] = winners = commonest_first[votes[commonest_first].argmax(axis=0)]
                found.reasons[rows] = tier.places[voters[winners, fitted]]
        return found

    def _cast(self, tier: _Tier, codes: Integers) -> tuple[Integers, Integers]:
        """For each class and row, the votes and the strongest rule among the voters."""
        slices = sliced(codes, self.rules.vocabulary.offsets, np.zeros(len(codes), np.bool_), self.wild)
        passing = meeting(slices, tier.conditions)
        votes = np.zeros((len(self.classes), 64 * passing.shape[1]), np.int64)
        voters = np.empty(votes.shape, np.int32)
        kernels.call("votes.cast", tier.rules, passing, np.empty((1, LANES), np.uint64), votes, voters)
        return votes[:, : slices.rows], voters

    @cached_property
    def _tiers(self) -> list[_Tier]:
        every, tiers = self.rules.records, []
        left = np.ones(len(every), np.bool_)
        support, matched = every[:, [SUPPORT, MATCHED]].T.astype(np.int64)
        for confidence in self.confidences:
            places = np.flatnonzero(left & (support * confidence.denominator >= matched * confidence.numerator))[::-1]
            left[places], rules = False, every[places]
            conditions = np.flatnonzero(np.bincount(rules[:, CONDITIONS:].ravel())[1:]) + 1
            rules[:, CONDITIONS:] = np.searchsorted(conditions, rules[:, CONDITIONS:])
            tiers += [_Tier(places, conditions, rules)] if len(places) else []
        return tiers


@dataclass(frozen=True)
class Training:
    """How a classifier gets its rules: so many random draws, or "all" minimal rules."""

    question: RuleFilters
    confidences: tuple[Fraction, ...]  # each but the first is only for the rows that no rule fits yet
    draws: Draws
    seed: int
    jobs: int

    def voter(self, table: Table, meaning: Meaning, clock: Clock) -> Voter:
        rules, unfitted = records.blank(0, 0), np.ones(table.rows, np.bool_)
        for confidence in self.confidences:
            layout = lay_out(table, meaning, replace(self.question, min_confidence=confidence))
            if confidence != self.confidences[0] and any(aim.needs_no_condition for aim in layout.aims):
                break  # that would be the commonest class, which those rows get anyway
            finder = Finder(layout, Engines(), clock, self.jobs)
            if self.draws == "all":
                more = _held(finder)
            else:
                more = without_weak(finder.drawn(unfitted, self.draws / table.rows, self.seed), layout, clock)
            rules = records.strongest_first(records.joined([rules, more]))
            voter = Voter(
                RuleSet(layout.vocabulary, rules, meaning.to_dict()), self.confidences, meaning.missing == "any"
            )
            if confidence != self.confidences[-1]:
                unfitted[unfitted] = voter.vote(table.select(unfitted), clock).reasons == NO_RULE
            if not unfitted.any():
                break
        return voter


def training(table: Table, meaning: Meaning, options: Mapping[str, Any], seed: int, jobs: int) -> Training:
    """From some keywords, of which None means the default."""
    given = {option: value for option, value in options.items() if value is not None}
    if meaning.relation is not None:
        raise InputError("Rules under dominance give a range of classes, and do not vote.")
    draws = given.get("draws", DRAWS)
    if draws != "all" and not (str(draws).isdecimal() and 0 < int(draws) <= MAX_DRAWS):
        raise InputError(Option("draws"), f' must be a whole number from 1 to {MAX_DRAWS:,}, or "all".')
    question = asked(table, meaning, given)
    confidences = (question.min_confidence,) if "min_confidence" in given or draws == "all" else CONFIDENCES
    return Training(question, confidences, "all" if draws == "all" else int(draws), seed, jobs)


def _held(finder: Finder) -> Records:
    batches, held = [], 0
    for rules, _ in finder.all(len):
        batches.append(rules)
        held += rules.nbytes
        if held > tuned.max_rule_bytes:
            raise LimitError(
                "The rules are too many for all to vote; pass ",
                *(Option("min_support"), ", ", Option("max_size"), " or a number of ", Option("draws"), "."),
            )
    return records.strongest_first(records.joined(batches))
