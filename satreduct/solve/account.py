"""What a user is told about the input: its summary, the notes on it, and why a question about it would mislead."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.discern import options
from satreduct.discern.criteria import POSITIVE, criterion_of
from satreduct.errors import InputError, Message, Option, TimeLimitError
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import BY_EQUALITY
from satreduct.table.model import MISSING, MissingRule, SetFamily, Table
from satreduct.table.oracle import Oracle


def summary(subject: Subject) -> str:
    data, attributes = subject.data, counted(len(subject.data.names), "attribute")
    if isinstance(data, Oracle):
        return f"a test of {attributes}"
    if isinstance(data, SetFamily):
        return f"{counted(len(data.sets), 'set')} over {attributes}"
    decision = f"decision {', '.join(map(names.shown, data.decision_names))}" if data.decision_names else "no decision"
    return f"{counted(data.rows, 'row')}, {attributes}, {decision}, {options.in_words(subject.meaning)}"


def refuse_no_rows(table: Table, counted_rows: Table) -> None:
    if counted_rows.rows:
        return
    if (table.decisions == MISSING).all():
        raise InputError("No row is left, since every row lacks its decision.")
    gaps = (table.codes == MISSING).sum(axis=1)
    worst = f"{names.shown(table.names[int(gaps.argmax())])} lacks {int(gaps.max()):,} of {table.rows:,}"
    advice = Option("missing", "value"), " or ", Option("missing", "any")
    raise InputError(f"No row is left, since every row has a missing cell ({worst}); pass ", *advice, ".")


def refuse_small_region(subject: Subject, clock: Clock | None = None) -> None:
    """Reducts of the positive region say nothing about the rows outside it, so those must not be most."""
    if (
        isinstance(subject.data, Table)
        and 2 * (inside := int(subject.region(clock or Clock()).sum())) < subject.data.rows
    ):
        raise InputError(
            f"Only {inside:,} of {counted(subject.data.rows, 'row')} are in the positive region, and the default "
            f"criterion would ignore the other {subject.data.rows - inside:,}. Pass ",
            *(Option("criterion", "majority"), " to keep the commonest decisions, "),
            *(Option("criterion", "distribution"), " to keep their shares, "),
            *(Option("criterion", "pairwise"), " to keep every pair apart that can be, or "),
            *(Option("criterion", "positive"), " to go on regardless."),
        )


def notes(loaded: Loaded, subject: Subject, clock: Clock) -> list[str]:
    """Less those that the clock leaves no time for."""
    if isinstance(subject.data, Oracle):
        return []
    if isinstance(subject.data, SetFamily):
        return [*loaded.notes, *_on_sets(subject.data)]
    assert isinstance(loaded.data, Table)
    measured = {name for name, words in subject.meaning.columns(subject.data).items() if words != BY_EQUALITY}
    told = [*loaded.notes, *loaded.cautions(measured), *_on_gaps(loaded.data, subject.data, subject.missing)]
    told += options.notes(subject.meaning, subject.data)
    with suppress(TimeLimitError):
        told += _on_consistency(subject, bool(loaded.cuts), clock)
    return told


def _on_sets(family: SetFamily) -> Iterator[str]:
    if not len(family.sets):
        yield "There are no sets."
    elif not sets.sizes(family.sets).all():
        yield "The family holds the empty set, which nothing can hit."


def _on_gaps(read: Table, used: Table, missing: MissingRule) -> Iterator[str]:
    if undecided := int((read.decisions == MISSING).sum()):
        yield f"{counted(undecided, 'row')} left out for a missing decision."
    if dropped := read.rows - used.rows - undecided:
        yield f"{counted(dropped, 'row')} left out for missing cells."
    if missing == "value" and (gaps := int(used.codes.size - np.count_nonzero(used.codes))):
        told = f"{counted(gaps, 'missing cell')} can tell rows apart; with "
        yield Message(told, Option("missing", "any"), ", none does.")


def _on_consistency(subject: Subject, binned: bool, clock: Clock) -> Iterator[str]:
    assert isinstance(subject.data, Table)
    if not subject.data.decision_names:
        return
    region = subject.region(clock)
    if outside := int((~region).sum()):
        yield (
            f"{'Once binned, the' if binned else 'The'} table is inconsistent: {outside:,} of "
            f"{counted(len(region), 'row')} {'is' if outside == 1 else 'are'} outside the positive region."
        )
    if not region.any() and criterion_of(subject.meaning) is POSITIVE:
        empty = "The positive region is empty, so the empty set preserves it; try "
        yield Message(empty, Option("criterion", "pairwise"), ".")
    elif subject.data.decisions.min() == subject.data.decisions.max():
        yield "Every row has the same decision, so the empty set is the only reduct."
