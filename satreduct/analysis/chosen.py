"""Runs that give a few chosen reducts. They are iterated and written as any run is."""

import os
from abc import ABC, abstractmethod
from collections.abc import Generator
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from satreduct.base.figures import counted
from satreduct.base.files import Destination
from satreduct.base.frames import frame
from satreduct.base.names import braced
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, Option
from satreduct.hitting.engine import Filters
from satreduct.solve.listing import Run
from satreduct.solve.source import Source
from satreduct.solve.stream import Batches, Stream

if TYPE_CHECKING:
    from pandas import DataFrame

Choosing = Generator[Family, None, bool]  # returns whether there is no other reduct to choose


class Choice(Stream, ABC):
    def __init__(self, source: Source, wanted: int) -> None:
        super().__init__(source, wanted, by_size=False)
        self.wanted = wanted

    @abstractmethod
    def choose(self) -> Choosing: ...

    def _list(self, filters: Filters, size: int | None = None) -> Batches:
        choosing = self.choose()
        while True:
            try:
                family = next(choosing)
            except StopIteration as end:
                return bool(end.value)
            rows = max(1, tuned.tuple_words // family.shape[1])
            for at in range(0, len(family), rows):
                batch = family[at : at + rows]
                self.count += len(batch)
                yield self.render(batch) if self.render else batch


class Chosen(Run):
    """`status` is "limit" after a pass that gave as many as were wanted, unless it is known that there is no other."""

    def write(
        self, destination: Destination, format: str = "text", checkpoint: str | os.PathLike[str] | None = None
    ) -> None:
        if checkpoint is not None:
            raise InputError(Option("checkpoint"), " is for listing all reducts, and not for choosing a few.")
        super().write(destination, format)

    def _shown(self) -> tuple[str, "DataFrame"]:
        first = copy(self)
        first._request = replace(self._request, time_limit=tuned.preview_seconds, progress=None)
        reducts = list(map(braced, first))
        headline = (
            "The first reducts; iterate for more" if first.status == "time limit" else counted(len(reducts), "reduct")
        )
        return headline, frame({"reduct": reducts})
