"""The tasks of one search: which to start next, and which finished one to hand on.

A task searches some cubes for a bounded time and returns what is left of them, which is split among idle
workers. So a heavy cube never holds up the run, and a lost task loses only its own work.

The slots are kept in the order of the search. A listing releases pieces from the front only, which gives the
same bytes for any number of workers, and starts no task far behind the front, which bounds its memory.
"""

from collections import deque
from dataclasses import dataclass

from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes
from satreduct.hitting.enumerator import Enumerator, Piece


@dataclass(eq=False)
class Slot:
    cubes: Cubes
    parent: Slot | None = None  # the task that left these cubes over
    started: bool = False
    piece: Piece | None = None
    released: bool = False


class Slots:
    def __init__(self, enumerator: Enumerator, cubes: Cubes) -> None:
        self._enumerator = enumerator
        self._slots = [Slot(cubes)] if len(cubes) else []
        self._finished: deque[Slot] = deque()  # of a count; a parent comes before its children

    def __len__(self) -> int:
        return len(self._slots)

    def open_cubes(self) -> list[Cubes]:
        """Everything that the pieces released so far do not cover."""
        return [slot.cubes for slot in self._slots if slot.parent is None or slot.parent.released]

    def take_first(self) -> Slot:
        """For a worker that is alone."""
        self._cut(0, len(self._slots[0].cubes))
        return self._slots[0]

    def take(self, most: int, workers: int, task_length: int) -> list[Slot]:
        """Some that may start now."""
        if most <= 0:
            return []
        if self._enumerator.listing:
            taken = self._near_front(most, workers, self._enumerator.rows * task_length)
        else:
            taken = self._anywhere(max(most, workers))[:most]
        for slot in taken:
            slot.started = True
        return taken

    def finish(self, slot: Slot, piece: Piece) -> None:
        slot.piece = piece
        if len(piece.rest):
            self._slots.insert(self._slots.index(slot) + 1, Slot(piece.rest, parent=slot))
        if not self._enumerator.listing:
            self._finished.append(slot)

    @property
    def has_piece(self) -> bool:
        return bool(self._finished or (self._slots and self._slots[0].piece))

    def release(self) -> Piece | None:
        """The next piece, if it is ready."""
        if not self.has_piece:
            return None
        slot = self._finished.popleft() if self._finished else self._slots[0]
        self._slots.remove(slot)
        piece, slot.piece, slot.parent, slot.released = slot.piece, None, None, True
        return piece

    def _near_front(self, most: int, workers: int, batch: int) -> list[Slot]:
        def held(slot: Slot) -> float:
            return min(slot.piece.tally.total, 4 * batch) / batch + 0.01 if slot.piece else slot.started

        crowded = sum(map(held, self._slots)) > tuned.held_batches * workers
        taken: list[Slot] = []
        before = 0.0
        for index, slot in enumerate(self._slots):
            if len(taken) == most or (index and (crowded or before + len(taken) > tuned.lookahead_batches * workers)):
                break
            if not slot.started:
                # Leave the second half, which holds the larger cubes, for the next worker.
                self._cut(index, (len(slot.cubes) + 1) // 2)
                taken.append(slot)
            before += held(slot)
        return taken

    def _cut(self, index: int, most: int) -> None:
        slot = self._slots[index]
        kept = min(most, tuned.task_cube_words // slot.cubes[0].size + 1)
        if kept < len(slot.cubes):
            self._slots.insert(index + 1, Slot(slot.cubes[kept:], slot.parent))
            slot.cubes = slot.cubes[:kept]

    def _anywhere(self, wanted: int) -> list[Slot]:
        waiting = deque(slot for slot in self._slots if not slot.started)
        wanted = min(wanted, tuned.leftover_parts * len(waiting))
        whole: list[Slot] = []
        while waiting and len(waiting) + len(whole) < wanted:
            slot = waiting.popleft()
            if len(slot.cubes) < 2:
                whole.append(slot)
                continue
            # Every other cube, so that both get large ones.
            slot.cubes, other = slot.cubes[::2], Slot(slot.cubes[1::2], slot.parent)
            self._slots.append(other)
            waiting += slot, other
        return [*whole, *waiting]
