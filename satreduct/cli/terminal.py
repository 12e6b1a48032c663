"""Results on standard output; the summary, notices and the progress bar on standard error."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

lazy from rich import progress
lazy from rich.console import Console

from satreduct.base import names
from satreduct.base.clock import Clock, Progress, now
from satreduct.base.figures import counted, duration, rounded
from satreduct.base.tunables import tuned
from satreduct.errors import Message, Option, worded
lazy from satreduct.base.files import write_whole
lazy from satreduct.problem import Problem


def say(line: str) -> None:
    print(worded(line, Option.as_flag), file=sys.stderr, flush=True)


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.msg if isinstance(record.msg, Message) else record.getMessage())


def destination(output: str | None) -> str:
    return output or "-"


def kept_aside(output: str | None) -> str:
    """The end of a stopped listing's last line, if it left a partial file."""
    partial = f"{output}.partial"
    return f"; what was found is in {names.quoted(partial)}" if output and os.path.exists(partial) else ""


def put(text: str) -> None:
    if text:
        write_whole("-", [text.encode(errors="backslashreplace"), b"\n"])


def show(result: Any, problem: Problem, as_json: bool) -> None:
    if as_json:
        put_json(result.to_dict(), problem)
    else:
        put(str(result))


def put_json(facts: dict[str, Any], problem: Problem) -> None:
    def number(cost: Decimal) -> int | float:
        return int(cost) if cost == int(cost) else float(cost)

    # `verify` calls a missing reduct "missing_reduct", so that this key always names the rule.
    put(json.dumps(facts | problem._subject.terms, default=number))


class Ending:
    """A command's exit status, and the lines that close its summary."""

    def __init__(self, status: int, *lines: str) -> None:
        self.status, self.lines = status, lines


def summarise(problem: Problem | None, ending: Ending, clock: Clock) -> None:
    about_input = [problem.summary, *problem._notes(clock)] if problem else []
    for line in (*about_input, *ending.lines):
        say(line)


@contextmanager
def progress_bar(results_stream: bool = False) -> Iterator[Callable[[Progress], None] | None]:
    """None unless standard error is a terminal that results are not streaming to."""
    if not sys.stderr.isatty() or (results_stream and sys.stdout.isatty()):
        yield None
        return
    began = now()
    bars: list[Any] = []

    def draw(progress: Progress) -> None:
        if now() - began < tuned.quiet_seconds:
            return
        if not bars:
            bars.append(_started_bar())
        parts = [f"{progress.share:.0%}"] if progress.share is not None else []
        if progress.reducts:
            noun = "rule" if progress.phase == "rules" else "reduct"
            found = counted(progress.reducts, noun) if progress.reducts < 10**15 else rounded(progress.reducts)
            parts += found, f"{rounded(int(progress.rate))}/s"
        if progress.seconds_left is not None:
            parts.append(f"about {duration(progress.seconds_left)} left")
        [task] = bars[0].tasks
        task.total = None if progress.share is None else 1
        bars[0].update(task.id, description=progress.phase, completed=progress.share or 0, told="  ".join(parts))

    try:
        yield draw
    finally:
        for bar in bars:
            bar.stop()


def _started_bar() -> Any:
    columns = "{task.description}", progress.BarColumn(16), "{task.fields[told]}"
    # Soft wrapping keeps notices, which pass through this console while the bar shows, as they were written.
    bar = progress.Progress(
        *columns, console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=False
    )
    bar.add_task("", total=None, told="")
    bar.start()
    return bar
