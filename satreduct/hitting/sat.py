"""The `sat` engine: the minimal models of the CNF, enumerated with PySAT and blocking clauses.

Each model is shrunk to a minimal one, and the clause "not all of these" then blocks it with its supersets. A call of
the solver is dear, so the reducts that lie a few swaps from its models are found without it, and blocked a group at a
time (`kernels.swaps`). Only the solver decides that nothing is left.

A solver slows down as blocking clauses pile up, so a cube that has too many is split, and each piece gets a fresh
solver. Swaps show that early and cheaply, and the reducts that they found are a sample by which to size the pieces.
"""

import threading
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import ClassVar

import numpy as np

from satreduct.base import sets, threads
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.cubes import Cube, Meter
from satreduct.hitting.engine import UNBOUNDED, Cubes, Filters, Step, cubes_of, pairs_of
from satreduct.hitting.models import Models
from satreduct.hitting.neighbours import Known

SOLVERS = ("minisat-gh", "minisat22", "glucose4", "glucose42", "cadical153", "cadical195")


def needs_another_thread(solver: str) -> bool:
    """On the main thread CaDiCaL takes Ctrl-C for itself and is unusable afterwards."""
    return solver.startswith("cadical") and threading.current_thread() is threading.main_thread()


@dataclass(frozen=True, eq=False)
class Sat:
    clauses: Family
    filters: Filters
    solver: str = SOLVERS[0]
    patience: int = UNBOUNDED  # estimated work above which a cube is split, if that is sooner than usual

    holds_gil: ClassVar = True

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        if needs_another_thread(self.solver):
            return threads.executor(1).submit(self.advance, cubes, budget, rows).result()
        meter, found = Meter(), [sets.empty(self._words)]
        waiting: list[Cube] = []  # last first
        begun = listed = 0
        while waiting or begun < len(cubes):
            if begun and (meter.work >= budget or 0 < rows <= listed):
                break
            if not waiting:
                waiting.append(Cube.of(self.clauses, self.filters, *pairs_of(cubes[begun : begun + 1])[0], meter))
                begun += 1
            reducts, pieces = self._solve(waiting.pop())
            found.append(reducts)
            waiting += reversed(pieces)
            listed += len(reducts)
        family = np.concatenate(found)
        if self.filters.quotas:
            family = family[Filters(quotas=self.filters.quotas).admits(family)]
        pieces_left = cubes_of([(cube.forced, cube.allowed) for cube in reversed(waiting)], self._words)
        rest = np.concatenate([pieces_left, cubes[begun:]])
        return Step(family if rows else family[:0], np.bincount(sets.sizes(family)).tolist(), rest, meter.work)

    @property
    def _words(self) -> int:
        return int(self.clauses.shape[1])

    @cached_property
    def _attributes(self) -> int:
        return sets.union(self.clauses)

    def _solve(self, given: Cube) -> tuple[Family, list[Cube]]:
        """The cube's reducts, or else its pieces."""
        cube = given.narrowed()
        if not cube or not cube.open:
            return sets.from_masks([cube.forced] if cube else [], self._words), []
        nothing = sets.empty(self._words)
        if len(cube.open) > tuned.sat_cube_clauses or sum(map(int.bit_count, cube.open)) > tuned.sat_cube_literals:
            return nothing, cube.halves()
        # A piece of something larger is worth the kernel, and a rough estimate will do.
        is_piece = self.patience == UNBOUNDED and bool(self._attributes & ~given.forced & ~given.allowed)
        most = min(tuned.sat_cube_reducts, self.patience // tuned.sat_model_work)
        estimate = _estimate(cube, tuned.sat_piece_probes if is_piece else tuned.sat_probes, most)
        if estimate > most:
            return nothing, cube.halves()
        swapping = is_piece or estimate >= tuned.sat_swapping_reducts
        known = Known(cube, self._words)
        if self._exhaust(cube, known, swapping):
            return sets.canonical(known.reducts()), []  # on Windows MiniSat's order of models varies from run to run
        return nothing, _pieces(cube, known.reducts()) if swapping else cube.halves()

    def _exhaust(self, cube: Cube, known: Known, swapping: bool) -> bool:
        """Whether a solver came to the end of the cube's reducts."""
        until = cube.meter.work + min(tuned.sat_cube_work, 2 * self.patience)  # nearly done is worth finishing
        with closing(Models(cube, self._words, self.solver)) as models:
            for reduct in models.reducts(until):
                known.seeds.append(reduct)
                if swapping and len(known.seeds) >= tuned.sat_seed_models:
                    blocks = known.spread()
                    if blocks is None:
                        return False
                    models.block(blocks)
            return models.exhausted


def _estimate(cube: Cube, probes: int, enough: int) -> float:
    """Of the number of reducts. It is cut short once it is more than enough."""
    random, total = Random(0), 0
    for _ in range(probes):
        total += cube.probe(random, probes * enough)
        if total > probes * enough:
            break
    return total / probes


def _pieces(whole: Cube, reducts: Family) -> list[Cube]:
    """Halves of halves, until none holds much of a sample of the reducts."""
    sample = reducts[:: 1 + len(reducts) // tuned.sat_sampled_reducts]
    most, until = max(1, len(sample) // tuned.sat_cube_pieces), whole.meter.work + tuned.sat_cube_work
    pieces, waiting = [], [(half, sample) for half in reversed(whole.halves())]
    while waiting:
        piece, sample = waiting.pop()
        sample = sample[piece.holds(sample)]
        whole.meter.work += 10 * sample.size
        if len(sample) > most and whole.meter.work < until and (cube := piece.narrowed()) and cube.open:
            waiting += ((half, sample) for half in reversed(cube.halves()))
        else:
            pieces.append(piece)
    return pieces
