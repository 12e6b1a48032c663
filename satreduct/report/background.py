"""What was read and asked, as far as the page shows it. A report keeps this, and not the table."""

from dataclasses import dataclass
from typing import Any, Literal

from satreduct.analysis.info import in_words
from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.tunables import tuned
from satreduct.discern.criteria import criterion_of
from satreduct.hitting.engine import UNBOUNDED
from satreduct.report.exhibits import Exhibit, exhibit
from satreduct.solve import account
from satreduct.solve.request import Request
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import BY_EQUALITY
from satreduct.table.model import SetFamily, Table
from satreduct.verify.verdicts import Verdict


@dataclass(frozen=True, repr=False)
class Background:
    title: str | None
    kind: Literal["table", "sets", "test"]
    summary: str
    notes: list[str]
    attributes: tuple[str, ...]
    decisions: tuple[str, ...]
    rows: int
    terms: dict[str, Any]
    keeps: str  # what the criterion's reducts preserve
    comparisons: dict[str, str]  # how the relation compares each column
    chancy: list[str]  # attributes that are compared by equality, though few of their cells are equal
    filters: list[str]
    reading: list[tuple[str, str]]  # what was decided about the file
    preview: list[list[str]]
    exhibits: list[Exhibit]  # one for each of the best reducts of a table
    inputs: tuple[object, ...]  # the files that were read


def background(
    title: str | None, loaded: Loaded, subject: Subject, request: Request, best: list[Verdict]
) -> Background:
    data, meaning = subject.data, subject.meaning
    table = data if isinstance(data, Table) else None
    comparisons = meaning.columns(table) if table else {}
    chancy = [name for fact in ("identifiers", "many_valued") for name in loaded.facts.get(fact, ())]
    return Background(
        title=title,
        kind="table" if table else "sets" if isinstance(data, SetFamily) else "test",
        summary=account.summary(subject),
        notes=account.notes(loaded, subject, Clock(tuned.closing_seconds)),
        attributes=data.names,
        decisions=table.decision_names if table else (),
        rows=table.rows if table else 0,
        terms=subject.terms,
        keeps=criterion_of(meaning).keeps,
        comparisons=comparisons,
        chancy=[name for name in chancy if comparisons.get(name, BY_EQUALITY) == BY_EQUALITY],
        filters=_filters(subject, request),
        reading=in_words({fact: value for fact, value in loaded.facts.items() if value not in ([], {})}),
        preview=loaded.preview(),
        exhibits=[exhibit(verdict, loaded, table, meaning) for verdict in best] if table else [],
        inputs=request.inputs,
    )


def _filters(subject: Subject, request: Request) -> list[str]:
    def listed(mask: int) -> str:
        return names.braced(subject.names_of(mask))

    filters = request.filters
    told = [f"at most {counted(filters.max_size, 'attribute')}"] if filters.max_size < UNBOUNDED else []
    for word, mask in ("all", filters.include), ("none", filters.exclude):
        if mask:
            told.append(f"{word} of {listed(mask)}")
    for limit in filters.quotas:
        if limit.weights is request.costs:
            told.append(f"a cost of at most {request.in_decimal(limit.capacity)}")
        else:
            group = sets.mask_of(attribute for attribute, weight in enumerate(limit.weights) if weight)
            told.append(f"at {'least' if limit.is_floor else 'most'} {abs(limit.capacity)} of {listed(group)}")
    return told
