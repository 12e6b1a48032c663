"""Memory for text that is used again. Given back to the system, it would cost a page fault for every page each time."""

import weakref
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Buffers:
    """Threads may share it."""

    def __init__(self) -> None:
        self._spare: defaultdict[int, list[memoryview]] = defaultdict(list)

    def lend(self, least: int) -> NDArray[np.uint8]:
        """So many bytes or more. They come back once nothing refers to them, or to any view of them."""
        length = 1 << least.bit_length()
        spare = self._spare[length]
        try:
            memory = spare.pop()
        except IndexError:
            memory = np.empty(length, np.uint8).data
        # An array on a memoryview is the base of all its views, so it lives as long as they do.
        lent = np.frombuffer(memory, np.uint8)
        weakref.finalize(lent, spare.append, memory)
        return lent

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, ()
