"""What can be said of a problem without listing its reducts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from satreduct.analysis import approximations
from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.figures import aligned, counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import has_clauses
from satreduct.errors import InputError, LimitError, Option, TimeLimitError
from satreduct.hitting.simplify import twins_of
from satreduct.solve.achieved import percent
from satreduct.solve.source import Source
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
from satreduct.table.model import SetFamily, Table
from satreduct.table.oracle import Oracle

if TYPE_CHECKING:
    import pandas as pd

SHOWN_NAMES, SHOWN_COLUMNS = 100, 12


@dataclass(frozen=True, repr=False)
class Info(Tabular):
    """The facts are attributes too: `info.core`, `info.dependency`."""

    facts: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("facts", ()):
            return self.facts[name]
        raise AttributeError(name)

    def to_dict(self) -> dict[str, Any]:
        lists: dict[str, Any] = {
            key: list(map(list, self.facts[key])) for key in ("clauses", "twins") if key in self.facts
        }
        if "matrix" in self.facts:
            lists["matrix"] = [[x, y, list(clause)] for x, y, clause in self.matrix]
        return self.facts | lists

    def to_frame(self) -> "pd.DataFrame":
        """One row for each fact."""
        return frame(list(self.facts.items()), columns=["fact", "value"])

    def _shown(self) -> tuple[str, "pd.DataFrame"]:
        lines = (line.partition(": ")[::2] for line in self._lines(self.facts) if line[0] != " " and ": " in line)
        return "Facts", frame(list(lines), columns=["fact", "value"]).set_index("fact")

    def __repr__(self) -> str:
        return "\n".join(self._lines(self.facts))

    def _lines(self, facts: dict[str, Any]) -> Iterator[str]:
        for key, value in facts.items():
            title = key.replace("_", " ")
            match key:
                case "warning":
                    yield value
                case "first_rows":
                    more = "..." * (len(value[0]) > SHOWN_COLUMNS)
                    cut = [[*map(names.printable, row[:SHOWN_COLUMNS]), more] for row in value]
                    yield from _under(title, aligned(cut))
                case "reading":
                    yield from _under(title, [f"{name}: {words}" for name, words in in_words(value)])
                case "subset":
                    yield from _under(title, list(self._lines(value)))
                case "columns":
                    yield from _under(title, [f"{names.shown(name)}: {words}" for name, words in value.items()])
                case "classes":
                    yield from _under(title, approximations.tabulated(value))
                case "clauses" | "twins":
                    yield from _under(title, self._braced(value), f" {len(value):,}")
                case "matrix":
                    yield from _under(title, self._matrix_lines(value))
                case "core":
                    yield f"{title}: {names.braced(value)}"
                case "quality":
                    yield f"{title}: {value['words']}"
                case "row_labels":
                    pass  # the matrix uses them
                case _:
                    yield f"{title}: {_told(value)}"

    def _braced(self, families: Sequence[Sequence[str]]) -> list[str]:
        """As `names.braced`, with each name looked at once."""
        shown = {name: names.shown(name) for name in self.attributes}
        if all(name == text for name, text in shown.items()):
            return [f"{{{', '.join(members)}}}" for members in families]
        return [f"{{{', '.join(map(shown.__getitem__, members))}}}" for members in families]

    def _matrix_lines(self, matrix: list[Any]) -> list[str]:
        labels = {int(number): names.shown(label) for number, label in self.facts.get("row_labels", {}).items()}
        entries = zip(matrix, self._braced([clause for _, _, clause in matrix]), strict=True)
        return [f"rows {labels.get(x, x)} and {labels.get(y, y)}: {clause}" for (x, y, _), clause in entries]


def _under(title: str, lines: list[str], remark: str = "") -> list[str]:
    return [f"{title}:{remark}", *(f"  {line}" for line in lines)]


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


def region(subject: Subject, attributes: int, clock: Clock, jobs: int = 1) -> Flags:
    """With no decision each row is its own class, so the region is the rows that the attributes single out."""
    table_of(subject, "a positive region")
    if attributes == subject.everything:
        return subject.region(clock, jobs)
    return subject.comparison.region(clock, jobs, attributes)


def table_of(subject: Subject, wanted: str) -> Table:
    if not isinstance(subject.data, Table):
        raise InputError(f"This problem has no rows, and so not {wanted}.")
    return subject.data


def degree(positive: Flags) -> float:
    return float(positive.mean()) if len(positive) else 1.0


def describe(loaded: Loaded, source: Source, subset: int | None, *, clauses: bool, matrix: bool, classes: bool) -> Info:
    subject, clock, jobs, data = source.subject, source.clock, source.request.jobs, source.subject.data
    facts: dict[str, Any] = {"reading": loaded.facts, "first_rows": loaded.preview()}
    if isinstance(data, Oracle):
        facts = {"attributes": list(data.names)}  # nothing was read
    elif isinstance(data, SetFamily):
        facts |= {"rows": len(data.sets), "attributes": list(data.names), "decision": None} | subject.terms
    else:
        assert isinstance(loaded.data, Table)
        facts = _warning(subject, clock, jobs) | facts | _of_table(subject, loaded.data, clock, jobs)
    if measured := isinstance(data, Table) and _is_approximate(subject):
        facts["quality"] = _quality(source, subject.everything)
    if classes:
        facts["classes"] = approximations.counted(subject, subject.everything, clock, jobs)
    if matrix:
        facts |= _matrix(subject, clock)
    facts["core"] = list(subject.names_of(source.core()))
    if subset is not None:
        positive = region(subject, subset, clock, jobs)
        measures = {"positive_region": int(positive.sum()), "dependency": degree(positive)}
        facts["subset"] = {"attributes": list(subject.names_of(subset))} | measures
        if measured:
            facts["subset"]["quality"] = _quality(source, subset)
        if classes:
            facts["subset"]["classes"] = approximations.counted(subject, subset, clock, jobs)
    if clauses:
        family = source.clauses()
        _check_names(count := int(sets.sizes(family).sum()), clock)
        facts["clauses"] = _spelled(sets.in_reading_order(family), data.names, clock)
        facts["twins"] = list(map(subject.names_of, twins_of(family)))
        _check_names(count, clock)
    return Info(facts)


def _is_approximate(subject: Subject) -> bool:
    return bool(subject.meaning.epsilon) or not subject.comparison.criterion.by_pairs


def _quality(source: Source, attributes: int) -> dict[str, Any]:
    achieved = source.achieved(attributes)
    assert achieved
    needed = float(1 - source.subject.meaning.epsilon) * achieved.full_share
    words = f"{achieved.achieves.format(percent(achieved.share))}; a reduct needs {percent(needed)}"
    return {"share": achieved.share, "needed": needed, "words": words}


def _warning(subject: Subject, clock: Clock, jobs: int) -> dict[str, str]:
    positive = subject.region(clock, jobs)
    outside = int((~positive).sum())
    if not subject.comparison.criterion.has_decision or 2 * outside <= len(positive):
        return {}
    rows = counted(len(positive), "row")
    return {
        "warning": f"{outside:,} of {rows} are outside the positive region: each is alike to a row of another class."
    }


def _of_table(subject: Subject, read: Table, clock: Clock, jobs: int) -> dict[str, Any]:
    table, positive = subject.comparison.table, subject.region(clock, jobs)
    decision = table.decision_names
    facts = {
        "rows": table.rows,
        "rows_left_out": read.rows - table.rows,
        "attributes": list(table.names),
        "decision": decision[0] if len(decision) == 1 else list(decision) or None,
        **subject.terms,
    }
    if columns := subject.meaning.columns(table):
        facts["columns"] = columns
    return facts | {
        "consistent": bool(positive.all()),
        "inconsistent_rows": int((~positive).sum()),
        "positive_region": int(positive.sum()),
        "dependency": degree(positive),
    }


def _matrix(subject: Subject, clock: Clock) -> dict[str, Any]:
    """Each pair of rows that must be told apart and can be, with the attributes that do it."""
    table = table_of(subject, "a matrix")
    if not has_clauses(subject.meaning):
        raise InputError("These reducts are not a matter of pairs of rows, so there is no discernibility matrix.")
    if table.rows > tuned.max_matrix_rows:
        advice = Option("clauses", True), " gives its minimal entries."
        raise LimitError(f"The matrix is printed for up to {tuned.max_matrix_rows} rows; ", *advice)
    matrix: list[tuple[int, int, tuple[str, ...]]] = []
    numbers, spelled_names = table.row_numbers.tolist(), 0
    for row, others, clauses in subject.comparison.matrix(clock):
        _check_names(spelled_names := spelled_names + int(sets.sizes(clauses).sum()), clock)
        entries = zip(others.tolist(), _spelled(clauses, table.names, clock), strict=True)
        matrix += ((numbers[row], numbers[other], clause) for other, clause in entries)
    if table.row_labels is None:
        return {"matrix": matrix}
    return {"matrix": matrix, "row_labels": dict(zip(map(str, numbers), table.row_labels, strict=True))}


def _check_names(count: int, clock: Clock) -> None:
    """Printing comes after the last look at the clock, so it must fit the time that is left."""
    if count > tuned.max_spelled_names:
        raise LimitError(
            f"That would list over {tuned.max_spelled_names:,} names; export writes the clauses to a file."
        )
    if count / tuned.printed_names_a_second > clock.seconds_left + tuned.grace_seconds:
        raise TimeLimitError(f"The time limit would pass before {count:,} names were listed.")


def _spelled(family: Family, attributes: Sequence[str], clock: Clock) -> list[tuple[str, ...]]:
    spelled: list[tuple[str, ...]] = []
    step = tuned.tuple_words // family.shape[1] + 1
    for at in range(0, len(family), step):
        clock.check()
        spelled += sets.spelled(family[at : at + step], attributes)
    return spelled
