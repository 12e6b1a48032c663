"""Counting: each component on its own, then the product."""

import os
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from satreduct.base import names, sets
from satreduct.base.figures import counted
from satreduct.errors import TimeLimitError
from satreduct.hitting.plan import Engines, root, searching
from satreduct.hitting.simplify import Part, components, whole
from satreduct.hitting.tally import Tally
from satreduct.parallel.pools import Hardware
from satreduct.parallel.schedule import Schedule
from satreduct.parallel.state import Remainder, State
from satreduct.solve.estimate import Gauge
from satreduct.solve.source import Source

if TYPE_CHECKING:
    from satreduct.parallel.checkpoint import Checkpoint


@dataclass(frozen=True)
class Count:
    """Unless `complete`, every figure is only what was found before the time limit."""

    count: int
    sizes: dict[int, int]
    complete: bool
    criterion: str
    missing: str
    engine: str
    seconds: dict[str, float] = field(compare=False)
    by_attribute: dict[str, int] | None = None
    statistics: dict[str, int] = field(default_factory=dict)  # paths and peak storage of a baseline

    def to_dict(self) -> dict[str, Any]:
        shown = {key: value for key, value in vars(self).items() if value is not None and key != "statistics"}
        return shown | self.statistics

    def __str__(self) -> str:
        total = counted(self.count, "reduct")
        lines = [total if self.complete else f"at least {total} (incomplete)"]
        lines += [f"size {size}: {count:,}" for size, count in self.sizes.items()]
        lines += [f"with {names.shown(name)}: {count:,}" for name, count in (self.by_attribute or {}).items()]
        return "\n".join(lines)


def count(source: Source, by_attribute: bool, checkpoint: str | os.PathLike[str] | None, read_seconds: float) -> Count:
    subject, request = source.subject, source.request
    counter, complete = _Counter(source, by_attribute), True
    with ExitStack() as held:
        if checkpoint is not None:
            from satreduct.parallel.checkpoint import Checkpoint

            counter.checkpoint = held.enter_context(Checkpoint(checkpoint, source, "count", by_attribute))
        try:
            counter.run(held.enter_context(closing(Hardware(request.jobs, request.scheduler))))
        except TimeLimitError:
            complete = False
        if counter.checkpoint:
            counter.checkpoint.discard() if complete else counter.checkpoint.wait()
    tally = counter.product()
    source.clock.report(tally.total, 1.0 if complete else None, last=True)
    source.clock.enter("search")
    containing = {name: sum(tally.containing.get(a, {}).values()) for a, name in enumerate(subject.data.names)}
    return Count(
        count=tally.total,
        sizes=dict(sorted(tally.sizes.items())),
        complete=complete,
        criterion=subject.criterion,
        missing=subject.missing,
        engine=counter.engine,
        seconds={"read": read_seconds} | source.clock.seconds,
        by_attribute=containing if by_attribute else None,
        statistics=source.statistics,
    )


class _Counter:
    def __init__(self, source: Source, by_attribute: bool) -> None:
        self.source, self.filters, self.by_attribute = source, source.request.filters, by_attribute
        self.checkpoint: Checkpoint | None = None
        self.parts: list[Remainder] = []
        self.engine = source.request.engines.name

    def product(self, parts: list[Remainder] | None = None) -> Tally:
        tally = Tally.of_counts([bool(self.parts)])
        for part in self.parts if parts is None else parts:
            tally = tally.times(part.tally, 0, self.filters.max_size)
        return tally

    def run(self, hardware: Hardware) -> None:
        source = self.source
        saved = self.checkpoint.load() if self.checkpoint else None
        if saved:
            self.parts = saved.parts
        elif not source.counts_from_clauses and (found := source.in_hand) is not None:
            self.parts = [Remainder(0, (), root(Part(found))[:0], Tally.of(found, (), self.by_attribute))]
            self.engine = source.engine_in_hand
            return
        engines = source.request.engines.in_any_order()
        everything = whole(source.clauses(), self.filters)
        self.engine = engines.for_small
        if everything is None:
            return
        if saved:
            families = [everything.clauses[sets.meets(everything.clauses, part.attributes)] for part in saved.parts]
            parts = [
                Part(family, limited=part is saved.parts[-1]).merging(part.twins)
                for family, part in zip(families, saved.parts, strict=True)
            ]
        else:
            parts = [part.for_searching(self.filters) for part in components(everything, self.filters)]
            self.parts = [Remainder(part.attributes, part.twins, root(part)) for part in parts]
        for part, remainder in zip(parts, self.parts, strict=True):
            if engines.name == "auto" and not saved and (step := engines.trial(part, self.filters)):
                remainder.cubes, remainder.tally = step.rest, Tally.of(step.reducts, part.twins, self.by_attribute)
            elif len(remainder.cubes):
                self._search(part, remainder, engines, hardware)
            if remainder is not self.parts[-1]:
                source.clock.check()

    def _search(self, part: Part, remainder: Remainder, engines: Engines, hardware: Hardware) -> None:
        clock, plan = self.source.clock, searching(part, self.filters, engines, reserved=len(self.parts) - 1)
        self.engine = plan.engine
        schedule = Schedule(replace(plan.job, by_attribute=self.by_attribute), remainder.cubes, hardware)
        gauge = Gauge(plan.job)
        factor = self.product(self.parts[: self.parts.index(remainder)]).total if clock.progress else 0

        def state() -> State:
            remainder.cubes = schedule.open_cubes()
            return State(self.parts)

        with closing(iter(schedule)) as pieces:
            for piece in pieces:
                remainder.tally.add(piece.tally)
                if schedule.finished:
                    break
                expired, found = clock.expired, remainder.tally.total
                if self.checkpoint:
                    self.checkpoint.offer(state, now_or_never=expired)
                if clock.progress and gauge.is_due:
                    gauge.update(found, schedule.open_cubes())
                clock.report(factor * found, gauge.share(found))
        state()
