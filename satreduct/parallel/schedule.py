"""Hands an enumerator's cubes to a pool of workers and brings the pieces back. It knows no scheduler.

A task searches some cubes for a bounded time and returns what is left of them, which is split among idle
workers. So a heavy cube never holds up the run, and a lost task loses only its own work.

The slots are kept in the order of the search. A listing releases pieces from the front only, which gives the
same bytes for any number of workers, and starts no task far behind the front, which bounds its memory.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Optional

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.tunables import tuned
from satreduct.errors import SatreductError
from satreduct.hitting.engine import Cubes
from satreduct.hitting.enumerator import Enumerator, Piece
from satreduct.hitting.tally import Tally
from satreduct.parallel.pools import Hardware, Pool

if TYPE_CHECKING:
    from concurrent.futures import Future


@dataclass(eq=False)
class _Slot:
    cubes: Cubes
    parent: Optional["_Slot"] = None  # the task that left these cubes over
    started: bool = False
    piece: Piece | None = None
    released: bool = False


class Schedule:
    """Iterating yields the pieces, and an empty one whenever none has come for a moment."""

    def __init__(self, enumerator: Enumerator, cubes: Cubes, hardware: Hardware) -> None:
        self.enumerator, self.hardware = enumerator, hardware
        self._nothing = Piece(Tally(), cubes[:0], 0, sets.empty(enumerator.words), [])
        self._slots = [_Slot(cubes)] if len(cubes) else []
        self._running: dict[Future[Piece], _Slot] = {}
        self._budget = max(tuned.task_work, enumerator.least_budget)

    @property
    def finished(self) -> bool:
        return not self._slots

    def open_cubes(self) -> Cubes:
        """Everything that the pieces yielded so far do not cover."""
        uncovered = (slot.cubes for slot in self._slots if slot.parent is None or slot.parent.released)
        return np.concatenate([self._nothing.rest, *uncovered])

    def __iter__(self) -> Generator[Piece, None, None]:
        work = 0
        while self._slots and work < self.hardware.head_start(self.enumerator):
            piece = self.enumerator.advance(self._slots[0].cubes, self._budget)
            self._slots = [_Slot(piece.rest)] if len(piece.rest) else []
            work += piece.work + 20 * min(piece.tally.total, self.enumerator.rows) * self.enumerator.listing
            yield piece
        if self._slots:
            with self.hardware.pool(self.enumerator) as pool:
                try:
                    yield from self._share(pool)
                finally:
                    for future in self._running:
                        future.cancel()

    def _share(self, pool: Pool) -> Iterator[Piece]:
        while self._slots:
            (self._start_near_front if self.enumerator.listing else self._start_anywhere)(pool)
            ready = self._slots[0] if self._slots[0].piece else None
            done = [
                self._collect(future) for future in pool.wait(self._running, 0 if ready else tuned.heartbeat_seconds)
            ]
            if self.enumerator.listing:
                done = [ready] if ready else []
            for slot in done:
                self._slots.remove(slot)
                piece, slot.piece, slot.parent, slot.released = slot.piece, None, None, True
                assert piece
                yield piece
            if not done:
                yield self._nothing

    def _collect(self, future: "Future[Piece]") -> _Slot:
        slot = self._running.pop(future)
        try:
            slot.piece = future.result()
        except (SatreductError, MemoryError):
            raise
        except Exception as error:
            raise SatreductError(f"A worker failed, so the run is not complete: {error!r}.") from error
        if len(slot.piece.rest):
            self._slots.insert(self._slots.index(slot) + 1, _Slot(slot.piece.rest, parent=slot))
        return slot

    def _start(self, pool: Pool, slot: _Slot, stretch: int = 1) -> None:
        slot.started = True
        budget = max(self._budget, tuned.task_work * pool.task_length * stretch)
        with threads.starting():
            self._running[pool.submit(slot.cubes, budget, pool.task_length)] = slot

    def _start_near_front(self, pool: Pool) -> None:
        batch = self.enumerator.rows * pool.task_length

        def held(slot: _Slot) -> float:
            return min(slot.piece.tally.total, 4 * batch) / batch + 0.01 if slot.piece else slot.started

        crowded = sum(map(held, self._slots)) > tuned.held_batches * pool.workers
        before = 0.0
        for index, slot in enumerate(self._slots):
            if index and (
                crowded
                or before > tuned.lookahead_batches * pool.workers
                or len(self._running) >= tuned.queued_tasks * pool.workers
            ):
                break
            if not slot.started:
                # Leave the second half, which holds the larger cubes, for the next worker.
                if half := len(slot.cubes) // 2:
                    self._slots.insert(index + 1, _Slot(slot.cubes[-half:], slot.parent))
                    slot.cubes = slot.cubes[:-half]
                self._start(pool, slot)
            before += held(slot)

    def _start_anywhere(self, pool: Pool) -> None:
        wanted = tuned.queued_tasks * pool.workers - len(self._running)
        waiting = deque(slot for slot in self._slots if not slot.started)
        wanted = min(wanted, tuned.leftover_parts * len(waiting))
        whole: list[_Slot] = []
        while waiting and len(waiting) + len(whole) < wanted:
            slot = waiting.popleft()
            if len(slot.cubes) < 2:
                whole.append(slot)
                continue
            # Every other cube, so that both get large ones.
            slot.cubes, other = slot.cubes[::2], _Slot(slot.cubes[1::2], slot.parent)
            self._slots.append(other)
            waiting += slot, other
        # The more tasks there are to keep going, the longer each must be, or the client becomes the bottleneck.
        stretch = 1 + min(pool.workers, len(self._slots)) // pool.dispatch_limit
        for slot in [*whole, *waiting][: max(0, wanted)]:
            self._start(pool, slot, stretch)
