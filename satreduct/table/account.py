"""What is said of a table's reading: the facts, the notes of every run, and the doubts that stop some runs."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from satreduct.base.names import quoted, shown
from satreduct.errors import InputError, Message, Option
from satreduct.table.domain import Cuts, Domain
from satreduct.table.grid import Grid
from satreduct.table.options import ReadOptions
from satreduct.table.roles import Roles
from satreduct.table.values import NO_NUMBER, Values

_LIKELY_MARKS = NO_NUMBER - {"None", "na"}  # those two are ordinary words as often
_NEARLY_ALL = 0.9
_MANY_VALUES = 20
_MOST_LISTED = 5


@dataclass(frozen=True, eq=False)
class ReadingAccount:
    grid: Grid
    roles: Roles
    values: Mapping[int, Values]  # of the conditions and the decision
    marks: Sequence[str]
    options: ReadOptions

    @cached_property
    def _names(self) -> list[str]:
        return self.grid.names

    def facts(self, cuts: Mapping[str, Cuts]) -> dict[str, Any]:
        names, values = self._names, self.values
        identifiers, many_valued = self._chancy(cuts)
        return self.grid.facts | {
            "decision": [names[at] for at in self.roles.decision],
            "row_labels": [names[at] for at in self.roles.labels],
            "ignored": [name for at, name in enumerate(names) if at not in values],
            "missing_marks": self.marks,
            "missing_among_numbers": self._words_missing(),
            "numeric": [names[at] for at, each in values.items() if each.domain.numeric],
            "decimal_comma": [names[at] for at, each in values.items() if each.decimal_comma],
            "identifiers": [names[at] for at in identifiers],
            "many_valued": [names[at] for at in many_valued],
            "cuts": {name: list(map(float, each)) for name, each in cuts.items()},
        }

    def notes(self, cuts: Mapping[str, Cuts]) -> list[str]:
        return [*self.grid.notes, *self._role_notes(), *self._value_notes(), *self._bin_notes(cuts)]

    def doubtful_mark(self) -> Message | None:
        """A value that may mark a missing cell, which matters under the rules `any` and `drop`."""
        for at, each in self.values.items():
            domain = each.domain
            if domain.numeric or self.grid.headings[at].domain:
                continue
            # Beside ** it is a rating, and beside + and / an operator.
            if "*" in domain.texts and domain.count > 1 and not {"**", "+", "/"}.intersection(domain.texts):
                return self._asking(at, "*", "which often marks a missing cell")
            if each.stray and not any(map(str.isdigit, each.stray)):
                return self._asking(at, each.stray, "among numbers")
        return None

    def doubtful_text(self, spared: Container[str] = ()) -> Message | None:
        """Text that keeps a condition of numbers from being measured or binned."""
        for at in self.roles.conditions:
            if (stray := self.values[at].stray) and self._names[at] not in spared:
                return self._asking(at, stray, "so its numbers would count as mere labels")
        return None

    def refuse_text_among_numbers(self, spared: Container[str]) -> None:
        if doubt := self.doubtful_text(spared):
            raise InputError(doubt)

    def _asking(self, at: int, text: str, why: str) -> Message | None:
        if self.options.na:  # the user has said what is missing
            return None
        place = self.grid.place(self.grid.columns[at].holds(text))
        found = f"Column {quoted(self._names[at])} has {quoted(text[:40])} ({place}), {why}; pass "
        return Message(found, Option("na", text), " if it means missing, or ", Option("na", "?"), " if it is a value.")

    def _chancy(self, cuts: Mapping[str, Cuts]) -> tuple[list[int], list[int]]:
        """The conditions that differ in nearly every row; and measurements, dates or labels that few rows share."""
        identifiers, many_valued, rows = [], [], self.grid.rows
        for at in self.roles.conditions:
            domain = self.values[at].domain
            if self._names[at] in cuts:
                continue
            if domain.count >= max(3, _NEARLY_ALL * rows):
                identifiers.append(at)
            elif domain.count > _MANY_VALUES and (domain.numeric or 5 * domain.count > rows):
                many_valued.append(at)
        return identifiers, many_valued

    def _words_missing(self) -> list[str]:
        return sorted({word for each in self.values.values() for word in each.words_missing})

    def _shown(self, columns: Sequence[int]) -> str:
        return _listed([shown(self._names[at]) for at in columns])

    def _role_notes(self) -> Iterator[str]:
        if labels := self.roles.labels:
            keep = Option("use", self._names[labels[0]]) if len(labels) == 1 else Option("use")
            kept = " keeps it." if len(labels) == 1 else " keeps one."
            yield Message(f"Set aside as row labels: {self._shown(labels)}; ", keep, kept)
        joined_by = self.grid.facts.get("labels_joined_by")
        if declared := [at for at in self.roles.declared_aside if self._names[at] != joined_by]:
            yield f"Set aside, as the file declares: {self._shown(declared)}."

    def _value_notes(self) -> Iterator[str]:
        names, values = self._names, self.values.items()
        if gaps := [at for at, each in values if each.words_missing]:
            yield f"Read as missing among numbers: {_listed(self._words_missing())} in {self._shown(gaps)}."
        if commas := [at for at, each in values if each.decimal_comma]:
            yield f"Read with decimal commas: {self._shown(commas)}."
        if strays := [f"{quoted(each.stray[:20])} in {shown(names[at])}" for at, each in values if each.stray]:
            yield Message(
                "Text among numbers, read as a value (", Option("na"), f" marks it missing): {_listed(strays)}."
            )
        if marks := list(self._marks_among_words()):
            yield Message("Among words, read as a value (", Option("na"), f" marks it missing): {_listed(marks)}.")
        if empty := [at for at, each in values if not each.count]:
            # Also what becomes of formulas in a workbook that no spreadsheet has computed yet.
            yield f"Every cell is missing in {self._shown(empty)}."

    def _marks_among_words(self) -> Iterator[str]:
        if self.options.na:  # the user has said what is missing
            return
        for at, each in self.values.items():
            if not (each.domain.numeric or each.stray or self.grid.headings[at].domain):
                for mark in sorted(_LIKELY_MARKS.intersection(each.domain.texts)):
                    yield f"{quoted(mark)} in {shown(self._names[at])}"

    def _bin_notes(self, cuts: Mapping[str, Cuts]) -> Iterator[str]:
        if cut := [name for name, each in cuts.items() if each]:
            first = [_bins(name, cuts[name]) for name in cut[:3]]
            more = f"; and {len(cut) - 3:,} more binned column{'s' * (len(cut) > 4)}" if len(cut) > 3 else ""
            yield f"Bins: {'; '.join(first)}{more}."
        if whole := [shown(name) for name, each in cuts.items() if not each]:
            yield f"In one bin, which tells no rows apart: {_listed(whole)}."
        if self.options.discretize and not cuts:
            yield "Nothing was binned: no condition holds numbers that call for it."


def chance_notes(identifiers: Mapping[str, int], many_valued: Mapping[str, int], rows: int) -> Iterator[str]:
    """About columns, given with their numbers of values, that are compared by equality though few cells are equal."""
    advice = Message("; see ", Option("ignore"), ", ", Option("discretize"), " and ", Option("tolerance"), ".")
    if identifiers:
        subject = _listed(list(map(shown, identifiers))) + (" differs" if len(identifiers) == 1 else " differ")
        extent = "every row" if min(identifiers.values()) == rows else "nearly every row"
        yield Message(f"{subject} in {extent}, which makes for tiny reducts", advice)
    if counts := [f"{shown(name)} ({count:,})" for name, count in many_valued.items()]:
        yield Message(f"Many values, which can tell rows apart by chance: {_listed(counts)}", advice)


def _bins(name: str, cuts: Cuts) -> str:
    texts = Domain.of_bins(name, cuts).texts
    return ", ".join(texts) if len(texts) <= 3 else f"{texts[0]}, ..., {texts[-1]} ({len(texts):,} bins)"


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
