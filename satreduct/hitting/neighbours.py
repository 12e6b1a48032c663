"""The reducts known in a cube of the `sat` engine: those that the solver gave, and their neighbours."""

from functools import cached_property
from itertools import accumulate

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube
from satreduct.kernels.swapping import BLOCKS, REDUCTS, WORK, Reached, Swapping


class Known:
    def __init__(self, cube: Cube, words: int) -> None:
        self._cube, self._words = cube, words
        self._forced = sets.from_masks([cube.forced], words)
        self._swapped = sets.empty(words)  # those that have been through the kernel, without the forced attributes
        self.seeds: list[int] = []  # the others

    def reducts(self) -> Family:
        return np.concatenate([self._swapped | self._forced, sets.from_masks(self.seeds, self._words)])

    def spread(self) -> Family | None:
        """Find the seeds' neighbours. Returns the sets that block them, or None if they are too many for one solver."""
        reached, first = self._reached, len(self._swapped)
        seeded, blocked = first + len(self.seeds), reached.totals[BLOCKS]
        if seeded > len(reached.reducts):
            return None
        reached.reducts[first:seeded] = sets.from_masks(self.seeds, self._words) ^ self._forced
        reached.totals[REDUCTS], reached.totals[WORK] = seeded, tuned.sat_swapping_work
        finished = kernels.call("swaps.reach", self._layout, reached, first, tuned.sat_cube_work)
        self._cube.meter.work += int(reached.totals[WORK])
        self._swapped, self.seeds = reached.reducts[: reached.totals[REDUCTS]], []
        return reached.blocks[blocked : reached.totals[BLOCKS]] if finished else None

    @cached_property
    def _reached(self) -> Reached:
        room = max(1, min(tuned.sat_cube_reducts, tuned.sat_cube_words // self._words))
        slots = 2 << (room - 1).bit_length()
        return Reached(
            reducts=np.empty((room, self._words), np.uint64),
            is_blocked=np.zeros(room, np.uint8),
            blocks=np.empty((min(room, tuned.sat_cube_blocks), self._words), np.uint64),
            slots=np.zeros(slots, np.int32),
            stems=np.zeros(slots, np.uint64),
            totals=np.zeros(WORK + 1, np.int64),
        )

    @cached_property
    def _layout(self) -> Swapping:
        cube, attributes, words = self._cube, self._cube.allowed.bit_length(), self._words
        clauses = sets.from_masks(cube.distinct_open, words)
        hits = sets.transposed(clauses, attributes)
        lists = [[*own, *[0] * (-len(own) % 64)] for own in cube.distinct_private]
        private_hits = sets.transposed(sets.from_masks([clause for own in lists for clause in own], words), attributes)
        return Swapping(
            clauses=clauses,
            hits=hits,
            spares=np.bitwise_or.reduce(private_hits, axis=0) & ~private_hits,
            list_ends=np.array([*accumulate(len(own) // 64 for own in lists)], np.int64),
            max_size=cube.filters.max_size - cube.forced.bit_count(),
            weights=cube.filters.weights,
            slack=np.array([limit.capacity - limit.weigh(cube.forced) for limit in cube.filters.quotas], np.int64),
            hashes=_scrambled(np.arange(1, attributes + 1, dtype=np.uint64)),
            members=np.empty(attributes, np.int64),
            choices=np.empty((min(cube.allowed.bit_count(), len(clauses)), words), np.uint64),
            counts=np.empty((3, hits.shape[1]), np.uint64),
        )


def _scrambled(numbers: Family) -> Family:
    """As SplitMix64 does it."""
    numbers = numbers * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(multiplier)
    return numbers ^ numbers >> np.uint64(31)
