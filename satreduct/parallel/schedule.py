"""Runs an enumerator's tasks (`slots`) and brings the pieces back.

The calling thread starts alone, since most jobs are over before others could help. Processes and clusters are then
sent tasks ahead of time. Threads take their own, and the caller is one of them whenever it has no piece to hand on:
a thread that only handed tasks out would have to win a core from the workers each time, and they would wait for it.
"""

import threading
from collections.abc import Generator, Iterator
lazy from concurrent.futures import Future

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.clock import on_this_stopwatch
from satreduct.base.tunables import tuned
from satreduct.errors import SatreductError
from satreduct.hitting.engine import Cubes
from satreduct.hitting.enumerator import Enumerator, Piece
from satreduct.hitting.tally import Tally
from satreduct.parallel.pools import Hardware, Pool
from satreduct.parallel.slots import Slot, Slots


class Schedule:
    """Iterating yields the pieces, and an empty one whenever none has come for a moment."""

    def __init__(self, enumerator: Enumerator, cubes: Cubes, hardware: Hardware) -> None:
        self.enumerator, self.hardware = enumerator, hardware
        self._nothing = Piece(Tally(), cubes[:0], 0, sets.empty(enumerator.words), [])
        self._slots = Slots(enumerator, cubes)
        self._turn = threading.Condition()  # guards the slots, and the state of the helping threads
        self._helpers, self._tasks, self._is_closed = 0, 0, False
        self._failure: Exception | None = None

    @property
    def finished(self) -> bool:
        return not self._slots

    def open_cubes(self) -> Cubes:
        """Everything that the pieces yielded so far do not cover."""
        with self._turn:
            return np.concatenate([self._nothing.rest, *self._slots.open_cubes()])

    def __iter__(self) -> Generator[Piece]:
        work = 0
        while self._slots and work < self.hardware.head_start(self.enumerator):
            slot = self._slots.take_first()
            piece = self.enumerator.advance(slot.cubes, self._budget(1))
            self._slots.finish(slot, piece)
            self._slots.release()
            work += piece.work + 20 * min(piece.tally.total, self.enumerator.rows) * self.enumerator.listing
            yield piece
        if not self._slots:
            return
        if self.hardware.uses_threads(self.enumerator):
            yield from self._share()
        else:
            with self.hardware.pool(self.enumerator) as pool:
                yield from self._dispatch(pool)

    def _budget(self, task_length: int) -> int:
        return max(tuned.task_work * task_length, self.enumerator.least_budget)

    def _dispatch(self, pool: Pool) -> Iterator[Piece]:
        running: dict[Future[Piece], Slot] = {}
        try:
            while self._slots:
                # The more tasks there are to keep going, the longer each must be, or the client becomes the bottleneck.
                going = 0 if self.enumerator.listing else min(pool.workers, len(self._slots))
                budget = self._budget(pool.task_length * (1 + going // pool.dispatch_limit))
                wanted = tuned.queued_tasks * pool.workers - len(running)
                for slot in self._slots.take(wanted, pool.workers, pool.task_length):
                    with threads.starting():
                        running[pool.submit(slot.cubes, budget, pool.task_length)] = slot
                for future in pool.wait(running, 0 if self._slots.has_piece else tuned.heartbeat_seconds):
                    if error := future.exception():
                        raise _reported(error) from error
                    self._slots.finish(running.pop(future), future.result())
                yield self._slots.release() or self._nothing
                while self._slots.has_piece and not self.enumerator.listing:  # these take no time to write
                    yield self._slots.release() or self._nothing
        finally:
            for future in running:
                future.cancel()

    def _share(self) -> Iterator[Piece]:
        try:
            while self._slots:
                with self._turn:
                    if self._failure:
                        raise _reported(self._failure) from self._failure
                    piece = self._slots.release()
                    own = [] if piece else self._take(1)
                    self._call_helpers()
                    if not piece and not own:
                        self._turn.wait(tuned.heartbeat_seconds)
                for slot in own:
                    self._run(slot)
                yield piece or self._nothing
        finally:
            self._is_closed = True

    def _take(self, most: int) -> list[Slot]:
        return [] if self._is_closed else self._slots.take(most, self.hardware.jobs, self._task_length)

    @property
    def _task_length(self) -> int:
        """A listing's tasks start short, or one thread would take most of a small job."""
        rounds = self._tasks // (tuned.growing_tasks * self.hardware.jobs)
        return min(tuned.listing_task, 1 + rounds) if self.enumerator.listing else 1

    def _run(self, slot: Slot) -> None:
        piece = self.enumerator.advance(slot.cubes, self._budget(self._task_length), self._task_length)
        with self._turn:
            self._slots.finish(slot, piece)
            self._tasks += 1
            self._turn.notify()

    def _call_helpers(self) -> None:
        for slot in self._take(self.hardware.jobs - 1 - self._helpers):
            self._helpers += 1
            with threads.starting():
                threads.executor(self.hardware.jobs).submit(on_this_stopwatch(self._help), [slot])

    def _help(self, own: list[Slot]) -> None:
        """It never waits for a task, since the reader may not come back, and others share the executor."""
        try:
            while own:
                self._run(own.pop())
                with self._turn:
                    own = self._take(1)
                    self._helpers -= not own
                    self._call_helpers()
        except Exception as error:
            self._failure = error


def _reported(error: BaseException) -> BaseException:
    if isinstance(error, SatreductError | MemoryError):
        return error
    return SatreductError(f"A worker failed, so the run is not complete: {error!r}.")
