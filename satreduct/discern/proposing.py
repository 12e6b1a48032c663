"""What the layouts that propose alike rows have in common: they are asked in batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from satreduct.base import threads
from satreduct.base.sets import Flags, Integers
from satreduct.base.tunables import tuned


class Search(NamedTuple):
    """What the rows that ask are looking for."""

    lowest: Integers  # for each row, the lowest label that it seeks,
    highest: Integers  # and the highest
    attributes: int
    most: int  # partners for each row


class Found(NamedTuple):
    """What a batch of rows found."""

    rows: Integers
    partners: Integers
    finished: Integers  # the rows of the batch whose search is over
    work: int


def scattered(count: int) -> Integers:
    """An order of so many in which any few that follow each other lie far apart."""
    return np.argsort(np.arange(count) * 0.6180339887 % 1)


class Proposer(ABC):
    _order: Integers  # the rows as they are laid out, with neighbours together
    _batch: int  # rows that ask at once

    def near(self, asking: Flags, sought: Search, jobs: int) -> Iterator[Found]:
        """For each row that asks, rows that may be alike to it.

        Batches are of neighbours, who read the same memory, and come from all over.
        """
        ordered = self._order[asking[self._order]]
        batches = [ordered[at : at + self._batch] for at in range(0, len(ordered), self._batch)]
        batches = [batches[at] for at in scattered(len(batches))]
        search: Callable[[Integers], Found] = partial(self._search, sought=sought)
        done = 0
        while done < len(batches):
            wave = batches[done : done + min(done + 1, 2 * jobs)]  # the first batch often settles the matter
            done += len(wave)
            for batch, found in zip(wave, threads.apply(search, wave, jobs), strict=True):
                yield found
                rest = batch[len(found.finished) :]
                while len(rest):
                    yield (more := search(rest))
                    rest = rest[len(more.finished) :]

    @abstractmethod
    def _search(self, batch: Integers, sought: Search) -> Found:
        """For as many of the batch as a slice of work and the room allow."""

    def _room(self, most: int) -> tuple[Integers, Integers]:
        """Memory for a kernel's pairs, with the last row's, and for its totals."""
        return np.empty((2, tuned.proposed_pairs + min(most, len(self._order))), np.int64), np.zeros(3, np.int64)
