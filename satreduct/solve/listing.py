"""Listing: a lazy stream of reducts that knows whether it ended or was stopped."""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.base import sets
from satreduct.base.figures import counted
from satreduct.base.files import Destination, Target, refuse_overwriting
from satreduct.base.frames import SHOWN_ROWS, Tabular, frame
from satreduct.base.names import braced
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError, Option, TimeLimitError
from satreduct.output.formats import FORMATS, format_named
from satreduct.parallel.state import Status
from satreduct.solve.request import Request, one_of
from satreduct.solve.source import source_for
from satreduct.solve.stream import Stream
from satreduct.solve.subject import Subject
lazy from satreduct.solve.identity import checkpoint_of

if TYPE_CHECKING:
    from pandas import DataFrame


class Run(Tabular):
    """The reducts that answer a question. Nothing is searched until it is iterated, and each pass starts afresh.

    After a pass, `complete` says whether every reduct was given, and `status` says why not.
    """

    def __init__(self, subject: Subject, request: Request, limit: int | None = None, by_size: bool = False) -> None:
        self._subject, self._request, self._limit, self._by_size = subject, request, limit, by_size
        self._latest = self._new_stream()

    @property
    def status(self) -> Status:
        return self._latest.status

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    @property
    def count(self) -> int:
        return self._latest.count

    @property
    def engine(self) -> str:
        return self._latest.engine

    @property
    def statistics(self) -> dict[str, int]:
        return self._latest.source.statistics

    def __repr__(self) -> str:
        if self.status == "not started":
            return "<Run: not started; iterate over it, or call to_frame() or write()>"
        return f"<Run: {counted(self.count, 'reduct')}, {self.status}>"

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        """Tuples of names in column order."""
        names = self._subject.data.names
        step = max(1, tuned.tuple_words // sets.words_for(len(names)))
        slices = (batch[at : at + step] for batch in self.batches() for at in range(0, len(batch), step))
        return chain.from_iterable(sets.spelling(family, names) for family in slices)

    def batches(self) -> Generator[Family]:
        """Packed sets, at the engine's speed: attribute `a` is bit `a % 64` of column `a // 64`."""
        with self._pass() as stream:
            yield from stream.flow()

    def to_frame(self) -> "DataFrame":
        """A row a reduct, and a Boolean column an attribute. A list that the time limit cuts short is an error.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).reducts().to_frame()
               a      b      c
        0  False   True  False
        1   True  False   True
        """
        names = self._subject.data.names
        held = [sets.empty(sets.words_for(len(names)))]
        for batch in self.batches():
            held.append(batch)
            if self.count * len(names) > tuned.max_frame_cells:
                advice = Option("limit"), " or ", Option("max_size"), ", or take batches()."
                raise LimitError(f"The frame would have over {tuned.max_frame_cells:,} cells; pass ", *advice)
        if self.status == "time limit":
            raise TimeLimitError("The time limit passed before every reduct was listed; iterate to have those found.")
        return frame(sets.unpack(np.concatenate(held), len(names)), columns=list(names), copy=False)

    def _shown(self) -> tuple[str, "DataFrame"]:
        """The first few, from a short pass of their own."""
        request = replace(self._request, time_limit=tuned.preview_seconds, progress=None, scheduler=None)
        first = Run(
            self._subject, request, SHOWN_ROWS if self._limit is None else min(self._limit, SHOWN_ROWS), self._by_size
        )
        reducts = list(map(braced, first))
        headline = counted(len(reducts), "reduct") if first.complete else "The first reducts; iterate for more"
        return headline, frame({"reduct": reducts})

    def write(
        self, destination: Destination, format: str = "text", checkpoint: str | os.PathLike[str] | None = None
    ) -> None:
        """Write to a binary stream, or to a path, which is replaced only if the run is complete or at its limit."""
        data, engines = self._subject.data, self._request.engines
        render = format_named(one_of(format, FORMATS, "format"), data.names, data.numbers)
        for written in destination, checkpoint:
            refuse_overwriting(written, self._request.inputs)
        with self._pass() as stream, ExitStack() as held:
            stream.render = render
            if checkpoint is not None:
                details = format, self._limit, self._by_size, engines.name, engines.solver
                stream.checkpoint = checkpoint_of(stream.source, checkpoint, "enumerate", *details)
                stream.checkpoint.keep_apart_from(destination)
                stream.saved = stream.checkpoint.load()
            resume = stream.saved.output if stream.saved else None
            target = stream.target = held.enter_context(
                Target(destination, marked=checkpoint is not None, resume=resume)
            )
            if stream.checkpoint:
                held.enter_context(stream.checkpoint)
            if not resume:
                target.write(render.header)
            for text in held.enter_context(closing(stream.flow())):
                target.write(text)
            if stream.checkpoint:
                stream.checkpoint.wait()
            if stream.status in ("complete", "limit"):
                target.finish()
                if stream.checkpoint:
                    stream.checkpoint.discard()

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self._subject, self._request, self._limit, self._by_size)

    def _new_stream(self) -> Stream:
        return Stream(source_for(self._subject, self._request), self._limit, self._by_size)

    @contextmanager
    def _pass(self) -> Iterator[Stream]:
        stream = self._latest = self._new_stream()
        try:
            yield stream
        except KeyboardInterrupt:
            stream.status = "interrupted"
            raise
