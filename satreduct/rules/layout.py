"""A table laid out for a question: its rows sorted so that each conclusion's are a range."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from satreduct.base.sets import Family, Integers
from satreduct.kernels.rule_arguments import CONCLUSION, MATCHED, SUPPORT, Goal, Records, Slices, Trial
from satreduct.rules import records
from satreduct.rules.question import RuleFilters
from satreduct.rules.slices import row_sets, sliced
from satreduct.rules.vocabulary import Conclusion, Scale, Vocabulary
from satreduct.table.domain import Comparison, Domain
from satreduct.table.meaning import Dominance, Meaning, Order
from satreduct.table.model import Table


@dataclass(frozen=True, eq=False)
class Side:
    """The sorted table. Under dominance there are two, and in each a higher code and an earlier row are stronger."""

    positions: Integers  # of its rows in the table
    codes: Integers
    slices: Slices


@dataclass(frozen=True, eq=False)
class Aim:
    """One conclusion to find rules for."""

    side: Side
    goal: Goal
    stronger: int | None  # under dominance, the rows that have a stronger conclusion too

    @property
    def rows(self) -> int:
        return self.goal.last - self.goal.first

    @property
    def positions(self) -> Integers:
        """Of the conclusion's rows in the table."""
        return self.side.positions[self.goal.first : self.goal.last]

    @property
    def is_unbounded(self) -> bool:
        """Whether the rows that some rule supports are just those of the positive region."""
        slices, goal = self.side.slices, self.goal
        any_size = goal.max_size == min(len(slices.missing), slices.rows - self.rows)
        return any_size and goal.min_support == 1 and not goal.exceptions and not slices.wild

    @property
    def needs_no_condition(self) -> bool:
        return (self.side.slices.rows - self.rows) * self.goal.supporters <= self.rows * self.goal.exceptions

    def unconditional(self) -> Records:
        rule = records.blank(1, 0)
        rule[0, [CONCLUSION, SUPPORT, MATCHED]] = self.goal.conclusion, self.rows, self.side.slices.rows
        return rule

    @cached_property
    def supporters(self) -> Family:
        rows = np.arange(self.side.slices.rows)[None]
        return row_sets((self.goal.first <= rows) & (rows < self.goal.last))

    @cached_property
    def lists(self) -> Family:
        """The conclusion's rows, those against it, and its rows again, as lists of `kernels.rowsets`."""
        against = self.supporters ^ row_sets(np.ones((1, self.side.slices.rows), np.bool_))
        lists, end = [], 0
        for (words,) in self.supporters, against, self.supporters:
            used = np.flatnonzero(words).astype(np.uint64)
            end += 1 + len(used)
            lists += [np.array([[end, 0]], np.uint64), np.column_stack([used, words[used]])]
        return np.concatenate(lists)

    def room_for(self, levels: int) -> Family:
        """`lists`, and room for as much again at each level."""
        room = np.empty(((levels + 1) * len(self.lists), 2), np.uint64)
        room[: len(self.lists)] = self.lists
        return room

    def trial(self, size: int) -> Trial:
        suffixes = np.empty((size + 1, self.supporters.shape[1]), np.uint64)
        return Trial(self.room_for(size + 1), suffixes, *np.empty((3, size + 1), np.int64))


class Layout(NamedTuple):
    vocabulary: Vocabulary
    aims: list[Aim]


def lay_out(table: Table, meaning: Meaning, question: RuleFilters) -> Layout:
    dominance = meaning.relation if isinstance(meaning.relation, Dominance) else None
    orders = dominance.orders if dominance else (None,) * len(table.names)
    if question.attributes is not None:
        table, orders = _only(table, question.attributes), tuple(orders[at] for at in question.attributes)
    scales: list[Scale] = []
    conclusions: list[Conclusion] = []
    aims, offsets = [], np.ones(1, np.int64)
    for upward in (True, False) if dominance else (True,):
        columns = [_scale(domain, order, upward) for domain, order in zip(table.domains, orders, strict=True)]
        scales += columns
        own = offsets[-1] + np.cumsum([0, *(domain.unseen for domain in table.domains)])
        offsets = np.concatenate([offsets[:-1], own])
        decision = _scale(table.decision_domain, dominance.decision if dominance else None, upward)
        keys = -_recoded(table.decisions, decision).astype(np.int64) if dominance else table.decisions
        side = _side(table, columns, own, np.argsort(keys, kind="stable"), meaning.missing == "any")
        starts = np.unique(keys[side.positions], return_index=True)[1].tolist()
        ranges = list(zip(starts, [*starts[1:], table.rows], strict=False))
        for first, last in ranges[:-1] if dominance else ranges:  # every row is at least the worst class
            code, stronger = int(table.decisions[side.positions[first]]), first if dominance else None
            first = 0 if dominance else first
            if last - first >= question.min_support and (question.classes is None or code in question.classes):
                aims.append(Aim(side, _goal(question, len(conclusions), first, last, side), stronger))
            conclusions.append(Conclusion(code, decision.comparison, last - first))
    return Layout(Vocabulary(table.take([]), tuple(scales), offsets, tuple(conclusions)), aims)


def _goal(question: RuleFilters, conclusion: int, first: int, last: int, side: Side) -> Goal:
    attributes, rows = side.codes.shape
    size = min(question.max_size, attributes, rows - (last - first))  # each condition alone stops some row
    supporters, matched = question.min_confidence.as_integer_ratio()
    return Goal(conclusion, first, last, question.min_support, size, supporters, matched - supporters)


def _only(table: Table, attributes: tuple[int, ...]) -> Table:
    return replace(
        table,
        names=tuple(table.names[at] for at in attributes),
        numbers=tuple(table.numbers[at] for at in attributes),
        domains=tuple(table.domains[at] for at in attributes),
        codes=table.codes[list(attributes)],
    )


def _scale(domain: Domain, order: Order | None, upward: bool) -> Scale:
    if order is None:
        return Scale()
    worst_first = np.argsort(order.ranks(domain)[1 : domain.unseen], kind="stable") + 1
    comparison: Comparison = ">=" if upward != order.lower else "<="
    return Scale(comparison, np.concatenate([[0], worst_first if upward else worst_first[::-1]]))


def _recoded(codes: Integers, scale: Scale) -> Integers:
    return codes if scale.codes is None else np.argsort(scale.codes)[codes]


def _side(table: Table, scales: list[Scale], offsets: Integers, positions: Integers, wild: bool) -> Side:
    codes = table.codes.take(positions, axis=1)
    ordered = np.array([scale.codes is not None for scale in scales], np.bool_)
    if ordered.any():
        codes = codes.astype(np.min_scalar_type(np.diff(offsets).max()))
    for attribute in np.flatnonzero(ordered):
        codes[attribute] = _recoded(codes[attribute], scales[attribute])
    return Side(positions, codes, sliced(codes, offsets, ordered, wild))
