"""What can be said of a problem without listing its reducts."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.figures import aligned
from satreduct.base.sets import Flags
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import positive_region
from satreduct.discern.refute import Refuter
from satreduct.errors import InputError, LimitError
from satreduct.hitting.simplify import core_of, twins_of
from satreduct.solve.source import Source, Subject
from satreduct.table.load import Loaded
from satreduct.table.model import SetFamily, Table

SHOWN_NAMES, SHOWN_COLUMNS = 100, 12


@dataclass(frozen=True, repr=False)
class Info:
    """The facts are attributes too: `info.core`, `info.dependency`."""

    facts: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("facts", ()):
            return self.facts[name]
        raise AttributeError(name)

    def to_dict(self) -> dict[str, Any]:
        return self.facts

    def __repr__(self) -> str:
        lines: list[str] = []
        for key, value in self.facts.items():
            title = key.replace("_", " ")
            match key:
                case "first_rows":
                    more = "..." * (len(value[0]) > SHOWN_COLUMNS)
                    cut = [[*map(names.printable, row[:SHOWN_COLUMNS]), more] for row in value]
                    lines += f"{title}:", *(f"  {line}" for line in aligned(cut))
                case "reading" | "subset":
                    lines += f"{title}:", *(f"  {name}: {words}" for name, words in in_words(value))
                case "clauses" | "twins":
                    lines += f"{title}: {len(value):,}", *(f"  {names.braced(members)}" for members in value)
                case "matrix":
                    lines += f"{title}:", *(f"  rows {x} and {y}: {names.braced(clause)}" for x, y, clause in value)
                case "core":
                    lines.append(f"{title}: {names.braced(value)}")
                case _:
                    lines.append(f"{title}: {_told(value)}")
        return "\n".join(lines)


def in_words(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """A title and a line of text for each fact."""
    return [(name.replace("_", " "), _told(fact)) for name, fact in facts.items()]


def _told(fact: Any) -> str:
    match fact:
        case bool():
            return "yes" if fact else "no"
        case int():
            return f"{fact:,}"
        case float():
            return f"{fact:.6g}"
        case None | []:
            return "none"
        case str():
            return names.printable(fact) if fact.strip(",;|. ") else names.quoted(fact)
        case dict():
            return "; ".join(f"{names.shown(key)}: {_told(value)}" for key, value in fact.items()) or "none"
    more = f" and {len(fact) - SHOWN_NAMES:,} more" if len(fact) > SHOWN_NAMES else ""
    return ", ".join(map(_told, fact[:SHOWN_NAMES])) + more


def core(source: Source) -> int:
    subject = source.subject
    if isinstance(subject.data, SetFamily) or subject.clauses is not None or subject.rows(source.clock).wild.any():
        return core_of(source.clauses())
    return Refuter(subject.rows(source.clock), source.clock).core()


def region(subject: Subject, attributes: int, clock: Clock) -> Flags:
    """Under `keys` each row is its own class, so the region is the rows that the attributes single out."""
    table = table_of(subject, "a positive region")
    if subject.criterion == "keys":
        table = replace(table, decisions=np.arange(1, table.rows + 1))
    return positive_region(table, subject.meaning, attributes, clock)


def table_of(subject: Subject, wanted: str) -> Table:
    if isinstance(subject.data, SetFamily):
        raise InputError(f"A set family has no rows, and so not {wanted}.")
    return subject.data


def degree(positive: Flags) -> float:
    return float(positive.mean()) if len(positive) else 1.0


def describe(loaded: Loaded, source: Source, subset: int | None, clauses: bool, matrix: bool) -> Info:
    subject, clock, data = source.subject, source.clock, source.subject.data
    facts: dict[str, Any] = {"reading": loaded.facts, "first_rows": loaded.preview()}
    if isinstance(data, SetFamily):
        facts |= {"rows": len(data.sets), "attributes": list(data.names), "decision": None}
    else:
        assert isinstance(loaded.data, Table)
        positive = region(subject, (1 << len(data.names)) - 1, clock)
        decision = data.decision_names
        facts |= {
            "rows": data.rows,
            "rows_left_out": loaded.data.rows - data.rows,
            "attributes": list(data.names),
            "decision": decision[0] if len(decision) == 1 else list(decision) or None,
            "criterion": subject.criterion,
            "missing": subject.missing,
            "consistent": bool(positive.all()),
            "inconsistent_rows": int((~positive).sum()),
            "positive_region": int(positive.sum()),
            "dependency": degree(positive),
        }
    facts["core"] = list(subject.names_of(core(source)))
    if subset is not None:
        positive = region(subject, subset, clock)
        measures = {"positive_region": int(positive.sum()), "dependency": degree(positive)}
        facts["subset"] = {"attributes": list(subject.names_of(subset))} | measures
    if clauses:
        facts["clauses"] = sets.spelled(sets.in_reading_order(source.clauses()), data.names)
        facts["twins"] = list(map(subject.names_of, twins_of(source.clauses())))
    if matrix:
        facts["matrix"] = _matrix(subject, clock)
    return Info(facts)


def _matrix(subject: Subject, clock: Clock) -> list[tuple[int, int, tuple[str, ...]]]:
    """Each pair of rows that must be told apart and can be, with the attributes that do it."""
    table = table_of(subject, "a matrix")
    if table.rows > tuned.max_matrix_rows:
        raise LimitError(
            f"The matrix is printed for up to {tuned.max_matrix_rows} rows; use --clauses for its minimal entries."
        )
    rows = subject.rows(clock)
    assert rows.classes is not None
    entries: dict[frozenset[int], tuple[str, ...]] = {}
    for left, right in rows.pairs(rows.everyone):
        pairs = map(frozenset, zip(left.tolist(), right.tolist(), strict=True))
        entries |= dict(zip(pairs, sets.spelled(rows.differences(left, right), table.names), strict=True))
    numbered = list(zip(table.row_numbers.tolist(), rows.classes.tolist(), table.decisions.tolist(), strict=True))
    # Labels compare classes of identical rows. Of two such classes, not every pair of members is asked for.
    seen = {(group, decision) for _, group, decision in numbered}
    matrix = []
    for (x, ours, our_decision), (y, theirs, their_decision) in combinations(numbered, 2):
        if subject.criterion == "generalized":
            excused = {(ours, their_decision), (theirs, our_decision)} <= seen
        else:
            excused = subject.criterion in ("positive", "pairwise") and our_decision == their_decision
        if not excused and (entry := entries.get(frozenset((ours, theirs)))):
            matrix.append((x, y, entry))
    return matrix
