"""One pass of a listing: from a source's plans, through the schedule, to batches of reducts or of their text."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from satreduct.base import sets
from satreduct.base.figures import volume
from satreduct.base.files import Target
from satreduct.base.tunables import tuned
from satreduct.errors import Message, Option, TimeLimitError
from satreduct.hitting.engine import ALLOWED, FORCED, Filters
from satreduct.hitting.enumerator import Enumerator, Piece
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.plan import Plan
from satreduct.output.formats import Format
from satreduct.parallel.pools import Hardware
from satreduct.parallel.schedule import Schedule
from satreduct.parallel.state import Remainder, State, Status
from satreduct.solve.probing import Gauge
from satreduct.solve.source import Source
lazy from satreduct.parallel.checkpoint import Checkpoint

ORDER_VERSION = 3  # raise it with any change to the order of a listing

Batches = Generator[Any, None, bool]  # returns whether the reducts ran out, as against the limit being reached


class Stream:
    def __init__(self, source: Source, limit: int | None, by_size: bool) -> None:
        self.source, self.limit, self.by_size = source, limit, by_size
        self.status: Status = "not started"
        self.count, self.engine = 0, source.request.engines.name
        # Set for a pass that is written.
        self.render: Format | None = None
        self.target: Target | None = None
        self.checkpoint: Checkpoint | None = None
        self.saved: State | None = None
        self._room_checked = False

    def flow(self) -> Generator[Any]:
        request = self.source.request
        self.count, self.status = self.saved.written if self.saved else 0, "unfinished"
        try:
            with closing(Hardware(request.jobs, request.scheduler)) as self._hardware:
                exhausted = yield from self._size_by_size() if self.by_size else self._early_and_rest()
            self.status = "complete" if exhausted else "limit"
            self.source.clock.report(self.count, 1.0, last=True)
        except TimeLimitError:
            self.status = "time limit"

    def _early_and_rest(self) -> Batches:
        """A limit has its own way to a few reducts, and a checkpoint cannot name the early ones."""
        filters = self.source.request.filters
        rest: Filters | None = filters
        if self.limit is None and not self.checkpoint:
            for batch, left in self.source.early(filters):
                self.count, self.engine, rest = self.count + len(batch), "learning", left
                if len(batch):
                    yield self.render(batch) if self.render else batch
        return rest is None or (yield from self._list(rest))

    def _size_by_size(self) -> Batches:
        filters = self.source.request.filters
        bounds = Bounds(filters, (1,) * len(self.source.subject.data.names))
        self.source.minimise(bounds)
        if bounds.best is None:
            return True
        size = (self.saved and self.saved.size) or bounds.upper
        while size <= filters.max_size:
            before, tight = self.count, size == bounds.upper and filters.only_downward
            exhausted = yield from self._list(replace(filters, min_size=size, max_size=size, tight=tight), size)
            if not exhausted or self.count == self.limit:
                return False
            size += 1
            if size == bounds.upper + 1 and self.limit is None and (yield from self._sorted(filters, size)):
                break
            if self.count == before and not self._any(replace(filters, min_size=size)):
                break
        return True

    def _sorted(self, filters: Filters, least: int) -> Batches:
        """The reducts from a size up, from one search, unless they are too many to hold or too slow to find.

        It keeps to this thread, whose counted work is the same whatever the jobs, and so is the order that follows.
        """
        plan, clock = self.source.listing(filters), self.source.clock
        enumerator, by_size, held, work = plan.enumerator, defaultdict(list), 0, 0
        for piece in Schedule(enumerator, plan.cubes, Hardware(jobs=1)):
            held, work = held + piece.tally.total * enumerator.words, work + piece.work
            if held > tuned.sorted_words or work > tuned.sorting_work:
                return False
            for batch in enumerator.multiply(piece.seeds):
                for size, family in sets.by_size(batch):
                    by_size[size].append(family)
            clock.report(self.count)
        rows = self._fitted(enumerator).rows
        for size in sorted(size for size in by_size if size >= least):
            family = np.concatenate(by_size.pop(size))
            for at in range(0, len(family), rows):
                batch = family[at : at + rows]
                self.count += len(batch)
                yield self.render(batch) if self.render else batch
                clock.report(self.count)
        return True

    def _any(self, filters: Filters) -> bool:
        plan = self.source.listing(filters, wanted=1)
        with closing(iter(Schedule(replace(plan.enumerator, listing=False), plan.cubes, self._hardware))) as pieces:
            for piece in pieces:
                self.source.clock.check()
                if piece.tally.total:
                    return True
        return False

    def _list(self, filters: Filters, size: int | None = None) -> Batches:
        plan, order = self._plan(filters)
        self.engine, enumerator = plan.engine, self._fitted(plan.enumerator)
        schedule = Schedule(enumerator, plan.cubes, self._hardware)
        gauge, before = Gauge(enumerator), self.count

        def state() -> State:
            assert self.target
            remainder = Remainder(plan.attributes, enumerator.twins, schedule.open_cubes())
            return State([remainder], size, order, self.count, self.target.mark())

        with closing(iter(schedule)) as pieces:
            for piece in pieces:
                if not (yield from self._unpack(piece, enumerator)):
                    return False
                if schedule.finished:
                    break
                if self.count == self.limit:
                    return False
                if self.checkpoint:
                    self.checkpoint.offer(state, self.target, now_or_never=self.source.clock.expired)
                self._report(gauge, schedule, before)
        return True

    def _fitted(self, enumerator: Enumerator) -> Enumerator:
        """With batches that suit the output. Workers spell it, unless a limit may cut it."""
        line_bytes = sum(self.render.line_bytes) * 8 if self.render else 0
        most_rows = min(int(tuned.batch_bytes // (line_bytes + 1)), (self.limit or enumerator.rows) + 1)
        return replace(enumerator, most_rows=most_rows, render=self.render if self.limit is None else None)

    def _unpack(self, piece: Piece, enumerator: Enumerator) -> Batches:
        if piece.rendered:
            yield from piece.rendered
            self.count += piece.tally.total
        for index, batch in enumerate(enumerator.multiply(piece.seeds), 1):
            if index % tuned.held_batches == 0:  # a shorter piece is finished, so that a checkpoint can follow it
                self.source.clock.report(self.count)
            kept = batch if self.limit is None else batch[: min(len(batch), self.limit - self.count)]
            self.count += len(kept)
            if len(kept):
                yield self.render(kept) if self.render else kept
            if len(kept) < len(batch):
                return False
        return True

    def _plan(self, filters: Filters) -> tuple[Plan, str]:
        """The plan, from the checkpoint's cubes if there are any, and the name of its order."""
        saved, self.saved = self.saved, None
        # One more than the limit shows whether the limit cut anything off.
        plan = self.source.listing(filters, None if saved or self.limit is None else self.limit - self.count + 1)
        order = _order_of(plan) if self.checkpoint else ""
        if saved is None:
            return plan, order
        [remainder] = saved.parts
        if (saved.order, remainder.twins) != (order, plan.enumerator.twins):
            # Another version's cubes may cut across our components, but are right for the clauses as a whole.
            remainder.attributes = self.source.subject.everything
            plan, order = self.source.resumed(filters, remainder, last=True).for_listing(), "whole"
            remainder.cubes[:, FORCED] |= plan.cubes[0, FORCED]
            remainder.cubes[:, ALLOWED] &= ~plan.cubes[0, FORCED]
        return plan._replace(cubes=remainder.cubes), order

    def _report(self, gauge: Gauge, schedule: Schedule, before: int) -> None:
        clock, found = self.source.clock, self.count - before
        may_overflow = self.target and self.target.partial and not self._room_checked
        if gauge.is_due and (clock.progress or may_overflow):
            gauge.update(found, schedule.open_cubes())
            if may_overflow and gauge.total and self.count:
                self._check_room(gauge.total + before)
        clock.report(self.count, gauge.share(found) if self.limit is None else self.count / self.limit)

    def _check_room(self, total: int) -> None:
        assert self.target
        assert self.target.partial
        self._room_checked = True
        needed = (min(total, self.limit or total) - self.count) * self.target.length // self.count
        if needed > (free := shutil.disk_usage(self.target.partial).free):
            shortage = f"This listing needs about {volume(needed)} more and the disk has {volume(free)} free"
            advice = "; try count, ", Option("max_size"), " or ", Option("limit"), "."
            logging.getLogger("satreduct").warning(Message(shortage, *advice))


def _order_of(plan: Plan) -> str:
    factors = [factor for factor in (plan.enumerator.inner, *plan.enumerator.outer) if factor is not None]
    return " ".join([str(ORDER_VERSION), plan.engine, *map(hex, [plan.attributes, *map(sets.union, factors)])])
