"""The scheduler on a simulated cluster."""

import heapq
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import count

from experiments.benchmark import SECONDS, Lines, tabulate
from experiments.isolation import expect
from experiments.lab import Lab, study
from experiments.tables import Table, random_sets
from experiments.timing import timed
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import Cubes, Filters
from satreduct.hitting.enumerator import Enumerator, Piece
from satreduct.hitting.plan import searching
from satreduct.hitting.simplify import whole
from satreduct.parallel import pools
from satreduct.parallel.schedule import Schedule


class Replay:
    """Hardware that runs each task here and records its work, but lets it finish on a simulated clock.

    The client pays the overhead for each task, one after another. Tasks are shortened by `scale` and their
    times multiplied by it, so that a short search stands for a long one.
    """

    def __init__(self, workers: int, overhead: float, seconds_a_unit: float, scale: int) -> None:
        self.overhead, self.seconds_a_unit, self.scale = overhead, seconds_a_unit, scale
        self.free_at, self.clock = [0.0] * workers, 0.0
        self.finishing: list[tuple[float, int, Future[Piece]]] = []
        self.numbers = count()

    def head_start(self, enumerator: Enumerator) -> int:
        return 0

    def uses_threads(self, enumerator: Enumerator) -> bool:
        return False

    def pool(self, enumerator: Enumerator) -> nullcontext[pools.Pool]:
        submit = partial(self.submit, enumerator)
        return nullcontext(pools.Pool(submit, len(self.free_at), tuned.cluster_task, tuned.cluster_dispatch, self.wait))

    def submit(self, enumerator: Enumerator, cubes: Cubes, budget: int, batches: int) -> Future[Piece]:
        future: Future[Piece] = Future()
        future.set_result(enumerator.advance(cubes, budget // self.scale, batches))
        seconds = future.result().work * self.seconds_a_unit * self.scale
        self.clock += self.overhead
        finish = max(self.clock, heapq.heappop(self.free_at)) + seconds
        heapq.heappush(self.free_at, finish)
        heapq.heappush(self.finishing, (finish, next(self.numbers), future))
        return future

    def wait(self, *_: object) -> list[Future[Piece]]:
        self.clock, done = max(self.clock, self.finishing[0][0]), []
        while self.finishing and self.finishing[0][0] <= self.clock:
            done.append(heapq.heappop(self.finishing)[-1])
        return done


def task_overhead(enumerator: Enumerator, cubes: Cubes) -> float:
    """The client's and the scheduler's seconds for a task that does next to nothing."""
    hardware = pools.Hardware(1, "local")
    with hardware.pool(enumerator) as pool:
        _, seconds = timed(lambda: [future.result() for future in [pool.submit(cubes[:1], 1, 1) for _ in range(300)]])
    hardware.close()
    return seconds / 300


def simulated(table: Table) -> Lines:
    query = Filters()
    plan = searching(whole(table.load().clauses(), query), query, Engines("search"))
    enumerator = replace(plan.enumerator, least_budget=0)
    overhead = task_overhead(enumerator, plan.cubes)
    piece, seconds = timed(lambda: enumerator.advance(plan.cubes, 1 << 60), runs=1)
    for workers, scale in (16, 2000), (256, 2000), (1024, 2000), (1024, 20_000):
        hardware = Replay(workers, overhead, seconds / piece.work, scale)
        found = sum(part.tally.total for part in Schedule(enumerator, plan.cubes, hardware))
        expect(found == piece.tally.total, f"The cluster counts {found} and one task {piece.tally.total}.")
        yield {
            "Core hours": seconds * scale / 3600,
            "Overhead of a task (ms)": 1000 * overhead,
            "Workers": workers,
            "Simulated seconds": hardware.clock,
            "Efficiency": f"{seconds * scale / workers / hardware.clock:.0%}",
        }


@study("replay", "The efficiency of a simulated cluster", SECONDS, one_core=False, needs="distributed")
def replay(lab: Lab) -> None:
    """On few clauses, so that starting a task stays small beside a shortened one."""
    table = random_sets(lab.inputs, lab.seed, 150, 10, 30 if lab.quick else 44)
    tabulate(lab, "Results", {table.name: partial(simulated, table)})
