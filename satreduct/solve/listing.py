"""Listing: a lazy stream of reducts that knows whether it ended or was stopped."""

import logging
import os
import shutil
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from satreduct.base import sets
from satreduct.base.figures import counted, volume
from satreduct.base.files import Destination, Target
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, TimeLimitError
from satreduct.hitting.engine import ALLOWED, FORCED, Filters
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan, searching
from satreduct.hitting.simplify import whole
from satreduct.output.formats import FORMATS, Format, format_named
from satreduct.parallel.pools import Hardware
from satreduct.parallel.schedule import Schedule
from satreduct.parallel.state import Remainder, State, Status
from satreduct.solve.estimate import Gauge
from satreduct.solve.request import Request, one_of
from satreduct.solve.source import Source, Subject, source_for

if TYPE_CHECKING:
    from satreduct.parallel.checkpoint import Checkpoint

ORDER_VERSION = 1  # raise it with any change to the order of a listing


class Run:
    """The reducts that answer a question. Nothing is searched until it is iterated, and each pass starts afresh.

    After a pass, `complete` says whether every reduct was given, and `status` says why not.
    """

    def __init__(self, subject: Subject, request: Request, limit: int | None, by_size: bool) -> None:
        self._subject, self._request, self._limit, self._by_size = subject, request, limit, by_size
        self.status: Status = "not started"
        self.count = 0
        self.engine = request.engines.name
        self.statistics: dict[str, int] = {}

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    def __repr__(self) -> str:
        return f"<Run: {counted(self.count, 'reduct')}, {self.status}>"

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        """Tuples of names in column order."""
        names = self._subject.data.names
        step = max(1, tuned.tuple_words // sets.words_for(len(names)))
        slices = (batch[at : at + step] for batch in self.batches() for at in range(0, len(batch), step))
        return chain.from_iterable(sets.spelling(family, names) for family in slices)

    def batches(self) -> Generator[Family, None, None]:
        """Packed sets, at the engine's speed: attribute `a` is bit `a % 64` of column `a // 64`."""
        return _Pass(self, source_for(self._subject, self._request)).stream()

    def write(
        self, destination: Destination, format: str = "text", checkpoint: str | os.PathLike[str] | None = None
    ) -> None:
        """Write to a binary stream, or to a path, which is replaced only if the run is complete or at its limit."""
        data, engines = self._subject.data, self._request.engines
        render = format_named(one_of(format, FORMATS, "format"), data.names, data.numbers)
        listing = _Pass(self, source_for(self._subject, self._request), render)
        with ExitStack() as held:
            if checkpoint is not None:
                from satreduct.parallel.checkpoint import Checkpoint

                details = format, self._limit, self._by_size, engines.name, engines.solver
                listing.checkpoint = Checkpoint(checkpoint, listing.source, "enumerate", *details)
                listing.checkpoint.keep_apart_from(destination)
                listing.saved = listing.checkpoint.load()
            resume = listing.saved.output if listing.saved else None
            target = listing.target = held.enter_context(
                Target(destination, marked=checkpoint is not None, resume=resume)
            )
            if listing.checkpoint:
                held.enter_context(listing.checkpoint)
            if not resume:
                target.write(render.header)
            for text in held.enter_context(closing(listing.stream())):
                target.write(text)
            if listing.checkpoint:
                listing.checkpoint.wait()
            if self.status in ("complete", "limit"):
                target.finish()
                if listing.checkpoint:
                    listing.checkpoint.discard()


class _Pass:
    """One pass of a run. With `by_size` it is a listing for each size in turn."""

    def __init__(self, run: Run, source: Source, render: Format | None = None) -> None:
        self.run, self.source, self.render = run, source, render
        self.target: Target | None = None
        self.checkpoint: Checkpoint | None = None
        self.saved: State | None = None
        self.room_checked = False
        self.count = 0  # the run's own shows the latest pass, and another may be under way

    def stream(self) -> Generator[Any, None, None]:
        run, request = self.run, self.source.request
        self.count = run.count = self.saved.written if self.saved else 0
        run.status = "unfinished"
        try:
            with closing(Hardware(request.jobs, request.scheduler)) as self.hardware:
                exhausted = yield from self._by_size() if run._by_size else self._list(request.filters, None)
            run.status = "complete" if exhausted else "limit"
            self.source.clock.report(self.count, 1.0, last=True)
        except TimeLimitError:
            run.status = "time limit"
        finally:
            run.count, run.statistics = self.count, self.source.statistics

    def _by_size(self) -> Generator[Any, None, bool]:
        filters = self.source.request.filters
        bounds = Bounds(filters, (1,) * len(self.source.subject.data.names))
        self.source.minimise(bounds)
        if bounds.best is None:
            return True
        size = (self.saved and self.saved.size) or bounds.upper
        while size <= filters.max_size:
            before, tight = self.count, size == bounds.upper and filters.only_downward
            if not (yield from self._list(replace(filters, min_size=size, max_size=size, tight=tight), size)):
                return False
            size += 1
            if self.count == before and not self._any(replace(filters, min_size=size)):
                break
        return True

    def _any(self, filters: Filters) -> bool:
        plan = self.source.listing(filters, wanted=1)
        with closing(iter(Schedule(replace(plan.job, listing=False), plan.cubes, self.hardware))) as pieces:
            for piece in pieces:
                self.source.clock.check()
                if piece.tally.total:
                    return True
        return False

    def _list(self, filters: Filters, size: int | None) -> Generator[Any, None, bool]:
        """Returns whether the filters was exhausted, as against the limit reached."""
        run, clock, limit = self.run, self.source.clock, self.run._limit
        plan, order = self._plan(filters)
        job, run.engine = plan.job, plan.engine
        line = sum(self.render.line_bytes) * 8 if self.render else 0
        job = replace(job, most_rows=min(int(tuned.batch_bytes // (line + 1)), (limit or job.rows) + 1))
        # Workers spell the output, unless a limit may cut it.
        schedule = Schedule(replace(job, render=self.render if limit is None else None), plan.cubes, self.hardware)
        gauge, before = Gauge(job), self.count

        def state() -> State:
            assert self.target
            remainder = Remainder(plan.part.attributes, plan.part.twins, schedule.open_cubes())
            return State([remainder], size, order, self.count, self.target.mark())

        with closing(iter(schedule)) as pieces:
            for piece in pieces:
                yield from piece.rendered
                run.count = self.count = self.count + (piece.tally.total if piece.rendered else 0)
                for index, batch in enumerate(job.multiply(piece.seeds)):
                    if index % 16 == 15:  # an ordinary piece is finished, so that a checkpoint can follow it
                        clock.report(self.count, gauge.share(self.count - before))
                    kept = batch if limit is None else batch[: min(len(batch), limit - self.count)]
                    run.count = self.count = self.count + len(kept)
                    if len(kept):
                        yield self.render(kept) if self.render else kept
                    if len(kept) < len(batch):
                        return False
                if schedule.finished:
                    break
                if self.count == limit:
                    return False
                if self.checkpoint:
                    self.checkpoint.offer(state, self.target, now_or_never=clock.expired)
                if gauge.is_due and (clock.progress or (self.target and self.target.partial and not self.room_checked)):
                    gauge.update(self.count - before, schedule.open_cubes())
                    self._check_room(gauge.total and gauge.total + before)
                clock.report(self.count, gauge.share(self.count - before) if limit is None else self.count / limit)
        return size is None or self.count != limit

    def _plan(self, filters: Filters) -> tuple[Plan, str]:
        saved, self.saved, limit = self.saved, None, self.run._limit
        # One more than the limit shows whether the limit cut anything off.
        plan = self.source.listing(filters, None if saved or limit is None else limit - self.count + 1)
        factors = [hex(sets.union(factor)) for factor in (plan.job.inner, *plan.job.outer) if factor is not None]
        order = " ".join([str(ORDER_VERSION), plan.engine, hex(plan.part.attributes), *factors])
        if saved is None:
            return plan, order
        [remainder] = saved.parts
        if (saved.order, remainder.twins) != (order, plan.part.twins):
            # Another version's cubes may cut across our components, but are right for the clauses as a whole.
            part = whole(self.source.clauses(), filters)
            if part is None:
                raise InputError("The checkpoint has open cubes where there is no reduct; delete it to start again.")
            plan = searching(part.merging(remainder.twins), filters, self.source.request.engines)
            plan, order = plan._replace(job=replace(plan.job, listing=True)), "whole"
            remainder.cubes[:, FORCED] |= plan.cubes[0, FORCED]
            remainder.cubes[:, ALLOWED] &= ~plan.cubes[0, FORCED]
        return plan._replace(cubes=remainder.cubes), order

    def _check_room(self, total: int | None) -> None:
        target, count = self.target, self.count
        if total and count and target and target.partial and not self.room_checked:
            needed = (min(total, self.run._limit or total) - count) * target.length // count
            if needed > (free := shutil.disk_usage(target.partial).free):
                logging.getLogger("satreduct").warning(
                    "This listing needs about %s more and the disk has %s free; try count, --max-size or --limit.",
                    volume(needed),
                    volume(free),
                )
            self.room_checked = True
