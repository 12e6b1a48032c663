"""Runs the pieces of a search for rules on threads, in an order that does not depend on their number.

A fixed number of tasks are open at a time. Each round takes one step of each, bounded by counted work.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from satreduct.base import threads
from satreduct.base.clock import Clock
from satreduct.base.tunables import tuned
from satreduct.kernels.rule_arguments import Records
from satreduct.rules import records

Task = Iterator[tuple[Records, int]]  # rules, and the work that they took


def run[Product](
    tasks: Sequence[Task], make: Callable[[Records], Product], clock: Clock, jobs: int
) -> Iterator[tuple[Records, Product]]:
    """Batches of rules, each with what a worker made of it."""

    def step(task: Task) -> tuple[Records, Product | None, bool]:
        batches, found, work = [], 0, 0
        piece: tuple[Records, int] | None = records.blank(0, 0), 0
        while found < tuned.rule_batch and work < tuned.task_work and not clock.expired:
            if (piece := next(task, None)) is None:
                break
            batches.append(piece[0])
            found, work = found + len(piece[0]), work + piece[1]
        rules = records.joined(batches)
        return rules, make(rules) if found else None, piece is None

    waiting, found, ended = iter(tasks), 0, 0
    running = list(islice(waiting, tuned.open_rule_tasks))
    while running:
        clock.report(found, ended / len(tasks))
        unfinished = []
        for task, (rules, product, done) in zip(running, threads.apply(step, running, jobs), strict=True):
            if len(rules):
                yield rules, product  # type: ignore[misc]
            unfinished += [] if done else [task]
            found, ended = found + len(rules), ended + done
        running = [*unfinished, *islice(waiting, tuned.open_rule_tasks - len(unfinished))]
