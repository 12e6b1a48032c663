"""Binning, a step from one table to another: `binned(table, binning.cuts(table))`.

Cuts that were found on some rows can be applied to others, as when each fold of a cross-validation finds its own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise

import numpy as np

from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, Option
from satreduct.table.discretize import CutRule, no_cut_pays
from satreduct.table.domain import MISSING, Cuts, Domain, joined, looked_up
from satreduct.table.grid import narrowed
from satreduct.table.model import Table

_FEW_CODES = 20


@dataclass(frozen=True)
class Binning:
    """Which columns are binned, and how. It is false if none can be."""

    given: Mapping[str, Cuts | None] = field(default_factory=dict)  # None leaves a column as it is
    rule: CutRule | None = None  # finds the cuts of the other columns
    only: frozenset[str] = frozenset()  # the columns for the rule; if none, every numeric condition that needs it
    max_categories: int | None = None

    def __bool__(self) -> bool:
        return bool(self.rule or self.given)

    def cuts(self, table: Table) -> dict[str, Cuts]:
        """The cuts for an unbinned table, from its rows alone, in column order."""
        given = {name: cuts for name, cuts in self.given.items() if cuts is not None}
        if self.rule is None:
            return given
        decisions = table.decision_parts(table.decisions)
        classes = _binned_decision(table, given)[1]
        uncut = self._sure_to_find_no_cut(table, classes)
        found: dict[str, Cuts | None] = {}
        for name, domain, codes in [*zip(table.names, table.domains, table.codes, strict=True), *decisions]:
            if name in self.given:
                found[name] = self.given[name]
            elif name in self.only:
                found[name] = self._cuts_by(self.rule, table, domain, codes, classes)
            elif domain.numeric and not self.only and name not in table.decision_names:
                found[name] = self._cuts_if_needed(self.rule, table, domain, codes, None if name in uncut else classes)
        return {name: cuts for name, cuts in found.items() if cuts is not None}

    def _sure_to_find_no_cut(self, table: Table, classes: Integers) -> set[str]:
        """A short cut for wide tables, in which weighing each column by itself would take most of the time."""
        by_mdl = self.rule and self.rule.heeds_decision and table.decision_names
        if not (by_mdl and 0 < table.rows < len(table.names) and 0 < classes.max() <= _FEW_CODES):
            return set()
        numeric = [at for at, each in enumerate(table.domains) if each.numeric and each.count > 2]
        values = max((table.domains[at].count for at in numeric), default=0)
        step, names = 1 + tuned.binned_cells // max(table.rows, values * int(classes.max())), set()
        for start in range(0, len(numeric), step):
            batch = numeric[start : start + step]
            names |= {table.names[at] for at in compress(batch, no_cut_pays(table.codes[batch], classes))}
        return names

    def _cuts_if_needed(
        self, rule: CutRule, table: Table, domain: Domain, codes: Integers, classes: Integers | None
    ) -> Cuts | None:
        """Without `classes`, it is known that the rule finds no cut."""
        if domain.count <= rule.bins:
            return None
        used = np.flatnonzero(np.bincount(codes)[1:])
        few = _FEW_CODES if self.max_categories is None else self.max_categories
        like_codes = len(used) <= few and _whole(domain.numbers[at] for at in used.tolist())
        if len(used) <= rule.bins or (like_codes and self.max_categories is not None):
            return None
        cuts = () if classes is None else self._cuts_by(rule, table, domain, codes, classes)
        # MDL weighs one column at a time, so it finds no cut among codes that matter only together with others.
        return None if like_codes and not cuts else cuts

    @staticmethod
    def _cuts_by(rule: CutRule, table: Table, domain: Domain, codes: Integers, classes: Integers) -> Cuts:
        if rule.heeds_decision and not table.decision_names:
            raise InputError(Option("discretize", "mdl"), " needs a decision; use quantile:K or uniform:K.")
        return tuple(rule.cuts(domain.numbers, codes, classes))


def binned(table: Table, cuts: Mapping[str, Cuts]) -> Table:
    """The table with bins for the values of these columns. A column in one bin tells no rows apart."""
    if not cuts:
        return table
    domains = [
        _bins(name, domain, cuts[name]) if name in cuts else domain
        for name, domain in zip(table.names, table.domains, strict=True)
    ]
    codes = np.empty(table.codes.shape, np.min_scalar_type(max(domain.unseen for domain in domains)))
    hidden_gaps = table.hidden_gaps
    for at, (name, column) in enumerate(zip(table.names, table.codes, strict=True)):
        if name not in cuts:
            codes[at] = column
        elif cuts[name]:
            codes[at] = looked_up(bin_codes(table.domains[at], cuts[name]), column)
        else:
            codes[at] = 1
            if table.incomplete[at]:
                hidden_gaps = (column == MISSING) | (False if hidden_gaps is None else hidden_gaps)
    decision_domain, decisions = _binned_decision(table, cuts)
    return replace(
        table,
        codes=codes,
        domains=tuple(domains),
        decisions=decisions,
        decision_domain=decision_domain,
        hidden_gaps=hidden_gaps,
    )


def bin_codes(domain: Domain, cuts: Cuts) -> Integers:
    """The bin of each code, `MISSING` included."""
    ends = [-1, 0, *map(domain.count_up_to, cuts), domain.count]
    sizes = [end - before for before, end in pairwise(ends)]
    return np.repeat(narrowed(np.arange(len(sizes)), len(sizes)), sizes)


def _whole(numbers: Iterable[str]) -> bool:
    return all(float(number).is_integer() for number in numbers)


def _bins(name: str, domain: Domain, cuts: Cuts) -> Domain:
    return Domain.of_bins(name, cuts, domain.preference)


def _binned_decision(table: Table, cuts: Mapping[str, Cuts]) -> tuple[Domain, Integers]:
    if not any(name in cuts for name in table.decision_names):
        return table.decision_domain, table.decisions
    parts = [
        (_bins(name, domain, cuts[name]), bin_codes(domain, cuts[name])[codes]) if name in cuts else (domain, codes)
        for name, domain, codes in table.decision_parts(table.decisions)
    ]
    return joined(parts, table.rows)
