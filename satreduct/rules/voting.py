"""A classifier: each rule that fits a row votes for its class with its support."""

from collections.abc import Mapping
from dataclasses import dataclass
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
from satreduct.kernels.rule_arguments import CONDITIONS, Records
from satreduct.rules import records
from satreduct.rules.finding import Finder
from satreduct.rules.layout import lay_out
from satreduct.rules.listing import RuleSet
from satreduct.rules.question import Question, asked
from satreduct.rules.slices import meeting, sliced
from satreduct.table.binning import Binning
from satreduct.table.discretize import CutRule
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table

DRAWS = 20_000
MIN_CONFIDENCE = 1.0
DISCRETIZE, MAX_CATEGORIES = "mdl", 20
BINNING = Binning(rule=CutRule.parse(DISCRETIZE), max_categories=MAX_CATEGORIES)
MAX_DRAWS = 10_000_000
NO_RULE = -1

Draws = int | Literal["all"]


class Votes(NamedTuple):
    """Classes are numbered as the vocabulary's conclusions."""

    shares: NDArray[np.float64]  # [row, class]: of the votes, or where no rule fits, of the training rows
    winners: Integers
    reasons: Integers  # the strongest rule that fits and has the winning class, or `NO_RULE`


@dataclass(frozen=True, eq=False)
class Voter:
    rules: RuleSet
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
        vocabulary, (numbers, rules) = self.rules.vocabulary, self._ballots
        sizes = np.array([conclusion.rows for conclusion in vocabulary.conclusions])
        commonest_first = np.argsort(-sizes, kind="stable")
        places = {name: place for place, name in enumerate(table.names)}
        codes = table.codes[[places[name] for name in self.columns.names]]
        found = Votes(np.empty((table.rows, len(sizes))), *np.empty((2, table.rows), np.int64))
        cells = len(sizes) + (len(numbers) + len(rules)) // 64
        step = 64 * LANES * max(1, tuned.vote_cells // (64 * LANES * cells))
        for start in range(0, table.rows, step):
            clock.check()
            some = slice(start, start + step)
            slices = sliced(codes[:, some], vocabulary.offsets, np.zeros(len(codes), np.bool_), self.wild)
            passing = meeting(slices, numbers)
            votes = np.zeros((len(sizes), 64 * passing.shape[1]), np.int64)
            last = np.full(votes.shape, len(rules), np.int32)
            kernels.call("votes.cast", rules, passing, np.empty((1, LANES), np.uint64), votes, last)
            votes = votes[:, : slices.rows]
            found.winners[some] = winners = commonest_first[votes[commonest_first].argmax(axis=0)]
            found.reasons[some] = len(rules) - 1 - last[winners, np.arange(slices.rows)]
            votes = np.where(votes.any(axis=0), votes, sizes[:, None])
            found.shares[some] = (votes / votes.sum(axis=0)).T
        return found

    @cached_property
    def _ballots(self) -> tuple[Integers, Records]:
        """The conditions in use, and the rules in terms of their places, weakest first."""
        rules = self.rules.records[::-1].copy()
        numbers = np.flatnonzero(np.bincount(rules[:, CONDITIONS:].ravel())[1:]) + 1
        rules[:, CONDITIONS:] = np.searchsorted(numbers, rules[:, CONDITIONS:])
        return numbers, rules


@dataclass(frozen=True)
class Training:
    """How a classifier gets its rules: so many random draws, or "all" minimal rules."""

    question: Question
    draws: Draws
    seed: int
    jobs: int

    def voter(self, table: Table, meaning: Meaning, clock: Clock) -> Voter:
        layout, draws = lay_out(table, meaning, self.question), self.draws
        finder = Finder(layout, Engines(), clock, self.jobs)
        if draws == "all":
            rules = _held(finder)
        else:
            rules = finder.drawn(lambda aim: -(-int(draws) * aim.rows // table.rows), self.seed)
        return Voter(RuleSet(layout.vocabulary, rules, meaning.to_dict()), meaning.missing == "any")


def training(table: Table, meaning: Meaning, options: Mapping[str, Any], seed: int, jobs: int) -> Training:
    """From some keywords, of which None means the default."""
    given = {option: value for option, value in options.items() if value is not None}
    if meaning.relation is not None:
        raise InputError("Rules under dominance give a range of classes, and do not vote.")
    draws = given.get("draws", DRAWS)
    if draws != "all" and not (str(draws).isdecimal() and 0 < int(draws) <= MAX_DRAWS):
        raise InputError(Option("draws"), f' must be a whole number from 1 to {MAX_DRAWS:,}, or "all".')
    question = asked(table, meaning, {"min_confidence": MIN_CONFIDENCE} | given)
    return Training(question, "all" if draws == "all" else int(draws), seed, jobs)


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
