"""Where tasks run: on threads, or on a pool of processes or a Dask cluster, which hands out ordinary futures."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
lazy from concurrent.futures import FIRST_COMPLETED, Future, wait

lazy from loky import ProcessPoolExecutor

from satreduct.base import orphans
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, SatreductError, needing_extra
from satreduct.hitting.engine import Cubes
from satreduct.hitting.enumerator import Enumerator, Piece


def _finished(futures: Iterable[Future[Piece]], seconds: float) -> Iterable[Future[Piece]]:
    return wait(futures, seconds, FIRST_COMPLETED).done


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Cubes, int, int], Future[Piece]]  # the arguments of `Enumerator.advance`
    workers: int
    task_length: int = 1  # in multiples of tuned.task_work, and of a batch
    dispatch_limit: int = 1 << 30  # workers that one client can keep busy with tasks of that length
    wait: Callable[[Iterable[Future[Piece]], float], Iterable[Future[Piece]]] = _finished


class Hardware:
    """What a question may run on. A cluster is reached when first needed and kept until `close`."""

    def __init__(self, jobs: int, scheduler: Any = None) -> None:
        self.jobs, self.scheduler = jobs, scheduler
        self._held = ExitStack()
        self._client: Any = None

    def close(self) -> None:
        self._held.close()

    def head_start(self, enumerator: Enumerator) -> float:
        """The work to do on the calling thread before a pool is worth starting."""
        if self.scheduler is not None:
            return 0
        if self.jobs == 1:
            return float("inf")
        return 15 * tuned.task_work if enumerator.holds_gil else 1 if enumerator.listing else tuned.task_work / 2

    def uses_threads(self, enumerator: Enumerator) -> bool:
        return self.scheduler is None and not enumerator.holds_gil

    def pool(self, enumerator: Enumerator) -> AbstractContextManager[Pool]:
        return self._processes(enumerator) if self.scheduler is None else self._cluster(enumerator)

    @contextmanager
    def _processes(self, enumerator: Enumerator) -> Iterator[Pool]:
        """For `sat`, which holds the GIL. Unlike multiprocessing, loky does not run the caller's script again."""
        executor = ProcessPoolExecutor(self.jobs, initializer=_adopt, initargs=(enumerator, vars(tuned), os.getpid()))
        try:
            yield Pool(partial(executor.submit, _advance_adopted), self.jobs, task_length=2)
        finally:
            executor.shutdown()

    @contextmanager
    def _cluster(self, enumerator: Enumerator) -> Iterator[Pool]:
        client = self._client = self._client or self._connect()
        # As a task's result, the enumerator reaches each worker once and is rebuilt if all that hold it die.
        shared = client.submit(_same, enumerator, pure=False)
        executor = client.get_executor(pure=False)
        workers = max(self.jobs, sum(client.nthreads().values()))
        try:
            yield Pool(
                partial(executor.submit, Enumerator.advance, shared),
                workers,
                tuned.cluster_task,
                tuned.cluster_dispatch,
            )
        finally:
            executor.shutdown(wait=False)

    def _connect(self) -> Any:
        if not isinstance(self.scheduler, str):
            return self.scheduler
        with needing_extra("dask", "A scheduler needs Dask"):
            from distributed import Client, LocalCluster
        address = self.scheduler
        if address == "local":
            # Without these, Dask looks up an outside address and serves HTTP on every interface.
            address = self._held.enter_context(
                LocalCluster(
                    self.jobs,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    silence_logs=50,
                )
            )
        for _ in range(tuned.connect_tries):
            try:
                client = Client(address, timeout=tuned.connect_seconds, set_as_default=False)
            except AssertionError:  # Dask's handshake fails if a busy scheduler adds a report to its greeting
                continue
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {self.scheduler!r}: {error}.") from None
            self._held.callback(client.close)
            return client
        raise SatreductError(f"The Dask scheduler at {self.scheduler!r} is too busy to take a client; try again.")


def _same(enumerator: Enumerator) -> Enumerator:
    return enumerator


_adopted: list[Enumerator] = []


def _adopt(enumerator: Enumerator, tunables: dict[str, float], parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    orphans.die_with(parent)
    tuned.change(**tunables)
    _adopted.append(enumerator)


def _advance_adopted(cubes: Cubes, budget: int, batches: int) -> Piece:
    return _adopted[0].advance(cubes, budget, batches)
