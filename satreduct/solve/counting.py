"""Counting: each component on its own, then the product."""

import os
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from math import prod
from typing import TYPE_CHECKING, Any

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.errors import TimeLimitError
from satreduct.hitting.decompose import Solved
from satreduct.hitting.engine import cubes_of
from satreduct.hitting.plan import Plan
from satreduct.hitting.tally import Sizes, occurrences, product
from satreduct.parallel.pools import Hardware
from satreduct.parallel.schedule import Schedule
from satreduct.parallel.state import Remainder, State
from satreduct.solve.clauses import ClauseSource
from satreduct.solve.probing import Gauge
from satreduct.solve.source import Source
lazy from satreduct.parallel.checkpoint import Checkpoint
lazy from satreduct.solve.identity import checkpoint_of

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Count(Tabular):
    """Unless `complete`, the figures are only what was found in time, and there are none by attribute."""

    count: int
    sizes: dict[int, int]
    complete: bool
    engine: str
    seconds: dict[str, float] = field(compare=False)
    terms: dict[str, Any] = field(repr=False)
    by_attribute: dict[str, int] | None = None
    statistics: dict[str, int] = field(default_factory=dict)  # paths and peak storage of a baseline

    @property
    def criterion(self) -> str:
        return self.terms["criterion"]

    @property
    def missing(self) -> str:
        return self.terms["missing"]

    def to_dict(self) -> dict[str, Any]:
        shown = {name: getattr(self, name) for name in ("count", "sizes", "complete", "engine", "seconds")}
        if self.by_attribute is not None:
            shown["by_attribute"] = self.by_attribute
        return shown | self.statistics | self.terms

    def to_frame(self) -> "DataFrame":
        """The reducts by attribute, where that was asked, and else by size."""
        key, counts = ("size", self.sizes) if self.by_attribute is None else ("attribute", self.by_attribute)
        return frame(list(counts.items()), columns=[key, "reducts"]).set_index(key)

    def __str__(self) -> str:
        total = counted(self.count, "reduct")
        lines = [total if self.complete else f"at least {total} (incomplete)"]
        lines += [f"size {size}: {count:,}" for size, count in self.sizes.items()]
        lines += [f"with {names.shown(name)}: {count:,}" for name, count in (self.by_attribute or {}).items()]
        return "\n".join(lines)


def count(
    source: Source,
    by_attribute: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    read_seconds: float = 0,
) -> Count:
    counter, clock = _Counter(source, by_attribute), source.clock
    with ExitStack() as held:
        if checkpoint is not None:
            counter.checkpoint = held.enter_context(checkpoint_of(source, checkpoint, "count", by_attribute))
        try:
            counter.run()
            sizes, holding, complete = counter.sizes(clock), counter.by_name(clock), True
        except TimeLimitError:
            sizes, holding, complete = Counter(), None, False
            with suppress(TimeLimitError):
                sizes = counter.sizes(Clock(tuned.closing_seconds))
        if counter.checkpoint and complete:
            counter.checkpoint.discard()
        elif counter.checkpoint:
            counter.checkpoint.wait()
    clock.report(sizes.total(), 1.0 if complete else None, last=True)
    clock.enter("search")
    return Count(
        count=sizes.total(),
        sizes=dict(sorted(sizes.items())),
        complete=complete,
        engine=counter.engine,
        seconds={"read": read_seconds} | clock.seconds,
        terms=source.subject.terms,
        by_attribute=holding,
        statistics=source.statistics,
    )


class _Counter:
    def __init__(self, source: Source, by_attribute: bool) -> None:
        self.source, self.filters, self.by_attribute = source, source.request.filters, by_attribute
        self.checkpoint: Checkpoint | None = None
        self.parts: list[Remainder] = []
        self.engine = source.request.engines.name

    def sizes(self, clock: Clock) -> Sizes:
        tallies = [part.tally for part in self.parts]
        return product(tallies, self.filters.max_size, clock) if tallies else Counter()

    def by_name(self, clock: Clock) -> dict[str, int] | None:
        """Most frequent first."""
        if not self.by_attribute:
            return None
        counts = occurrences([part.tally for part in self.parts], self.filters.max_size, clock)
        named = {name: counts.get(attribute, 0) for attribute, name in enumerate(self.source.subject.data.names)}
        return dict(sorted(named.items(), key=lambda entry: -entry[1]))

    def run(self) -> None:
        saved = self.checkpoint.load() if self.checkpoint else None
        unfinished = self._resume(saved.parts) if saved else self._begin()
        with closing(Hardware(self.source.request.jobs, self.source.request.scheduler)) as hardware:
            for plan, remainder in unfinished:
                self._search(plan, remainder, hardware)

    def _begin(self) -> list[tuple[Plan, Remainder]]:
        components, self.engine = self.source.components()
        parts, unfinished = [], []
        for number, one in enumerate(components):
            self.source.clock.check()
            if isinstance(one, Solved):
                parts.append(Remainder(0, (), cubes_of([], 1), one.tally(self.by_attribute)))
            elif isinstance(self.source, ClauseSource) and (paths := self.source.paths(number)):
                parts.append(Remainder(0, (), cubes_of([], 1), paths.tally(self.by_attribute)))
                self.engine = "frontier"
            else:
                parts.append(Remainder(one.attributes, one.enumerator.twins, one.cubes))
                unfinished.append((one, parts[-1]))
        self.parts = parts
        return unfinished

    def _resume(self, parts: list[Remainder]) -> list[tuple[Plan, Remainder]]:
        self.parts = parts
        return [(self.source.resumed(self.filters, part, part is parts[-1]), part) for part in parts if len(part.cubes)]

    def _search(self, plan: Plan, remainder: Remainder, hardware: Hardware) -> None:
        clock, self.engine = self.source.clock, plan.engine
        schedule = Schedule(replace(plan.enumerator, by_attribute=self.by_attribute), remainder.cubes, hardware)
        gauge = Gauge(plan.enumerator)
        factor = prod(part.tally.total for part in self.parts if not len(part.cubes)) if clock.progress else 0

        def state() -> State:
            remainder.cubes = schedule.open_cubes()
            return State(self.parts)

        with closing(iter(schedule)) as pieces:
            for piece in pieces:
                remainder.tally.add(piece.tally)
                if schedule.finished:
                    break
                found = remainder.tally.total
                if self.checkpoint:
                    self.checkpoint.offer(state, now_or_never=clock.expired)
                if clock.progress and gauge.is_due:
                    gauge.update(found, schedule.open_cubes())
                clock.report(factor * found, gauge.share(found))
        remainder.cubes = remainder.cubes[:0]
        if any(len(part.cubes) for part in self.parts):
            clock.check()
