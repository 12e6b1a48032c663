"""One run in a process of its own, with a seed, under a time and a memory cap.

The caps are kept from outside, so they hold for code that never looks at a clock. The run tells its watcher three
things: that the time cap starts afresh, figures that stand whatever happens later, and its outcome.
"""

import os
import random
import signal
import sys
import sysconfig
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, NoReturn

import cloudpickle
import psutil
lazy import numpy as np
lazy from loky.backend.process import LokyProcess

from satreduct.base.orphans import die_with
from satreduct.errors import SatreductError

Figures = dict[str, Any]
Work = Callable[[], Figures]
Starter = Callable[[Callable[..., None], tuple[Any, ...]], Any]  # makes a process of a function and its arguments

OK, TIME_OUT, OUT_OF_MEMORY, REFUSED = "ok", "time-out", "out of memory", "refused"
FAILED, WRONG = "failed", "wrong answer"

POLL_SECONDS = 0.15
GRACE_SECONDS = 0.3  # lets a run that watches the cap itself hand in what it has
STALL_SECONDS = 1  # a watcher that is this late was suspended, which is not charged to the run
SET_UP_SECONDS = 60
MOST_COMPILATIONS = 12


class Caps(NamedTuple):
    seconds: float
    megabytes: int


class Ended(NamedTuple):
    status: str
    note: str
    figures: Figures


class WrongAnswer(Exception):
    pass


class OutOfTime(Exception):
    """Carries the figures so far."""


_watcher: Any  # inside a run, the pipe to the process that started it


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise WrongAnswer(otherwise)


def uncapped[Result](work: Callable[[], Result]) -> Result:
    """Set-up or checking inside a run. The time cap starts afresh after it."""
    _watcher.send(SET_UP_SECONDS)
    result = work()
    _watcher.send(0)
    return result


def hand_in(figures: Figures) -> None:
    """Figures that the outcome keeps even if the run is stopped later."""
    _watcher.send(figures)


def seed_all(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def in_fresh_python(work: Work, caps: Caps, seed: int) -> Ended:
    """On any system. The run inherits nothing, and the seed also fixes the order of its sets of strings."""

    def fresh(target: Callable[..., None], arguments: tuple[Any, ...]) -> Any:
        return LokyProcess(target=target, args=arguments, env={"PYTHONHASHSEED": str(seed)})

    return isolated(partial(_unpacked, cloudpickle.dumps(work)), caps, seed, fresh)


def _unpacked(pickled: bytes) -> Figures:
    """The work is unpickled inside the run, so that a fault in that is an outcome like any other."""
    with suppress(OSError):  # without a console, Windows gives a run no streams
        os.dup2(2, 1)  # what a run prints must not mix with the results
    sys.stdout = sys.stderr
    return uncapped(lambda: cloudpickle.loads(pickled))()


def isolated(work: Work, caps: Caps, seed: int, starter: Starter) -> Ended:
    """A run that has to compile a kernel is thrown away and started again, so no figure includes compiling."""
    for _ in range(MOST_COMPILATIONS):
        ours, theirs = Pipe(duplex=False)
        child = starter(_serve, (theirs, os.getpid(), work, seed))
        try:
            child.start()
            theirs.close()
            outcome = _watch(child, ours, caps)
        finally:
            if child.pid:
                _end(child)
            ours.close()
        if outcome:
            return outcome
    return Ended(FAILED, "The kernels compile on every run; set SATREDUCT_CACHE to a folder that can be written.", {})


def _serve(watcher: Any, parent: int, work: Work, seed: int) -> NoReturn:
    global _watcher
    try:
        _watcher = watcher
        if sys.platform == "win32":  # Ctrl-C is for the watcher, which ends the run
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        else:
            os.setsid()
        die_with(parent)
        uncapped(lambda: seed_all(seed))
        outcome = _attempt(work)
        print(end="", flush=True)
        watcher.send(outcome)
    finally:
        os._exit(0)


def _attempt(work: Work) -> Ended:
    try:
        return Ended(OK, "", work())
    except OutOfTime as stopped:
        return Ended(TIME_OUT, "", stopped.args[0])
    except MemoryError:
        return Ended(OUT_OF_MEMORY, "", {})
    except WrongAnswer as error:
        return Ended(WRONG, str(error), {})
    except SatreductError as error:
        return Ended(REFUSED, str(error), {})
    except (Exception, SystemExit) as error:
        return Ended(FAILED, described(error), {})


def described(error: BaseException) -> str:
    """With the last line that lies in the user's own code, or else the last of all."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    libraries = "<", str(Path(__file__).parent.parent), *map(sysconfig.get_path, ("stdlib", "purelib"))
    file, line = ([place for place in places if not place[0].startswith(libraries)] or places)[-1]
    where = "" if isinstance(error, SyntaxError) else f" ({Path(file).name}, line {line})"
    return f"{type(error).__name__}: {error}{where}"


def _watch(child: Any, messages: Any, caps: Caps) -> Ended | None:
    """None if the run compiled a kernel."""
    so_far: Figures = {}
    deadline, next_look, compiled = perf_counter() + SET_UP_SECONDS, perf_counter() + POLL_SECONDS, False
    while True:
        alive = child.is_alive()  # asked first, so that a run's last words are not missed
        try:
            message = messages.recv() if messages.poll(max(next_look - perf_counter(), 0)) else None
        except EOFError, BrokenPipeError:
            message, alive = None, False
        if (late := perf_counter() - next_look) > STALL_SECONDS:
            deadline, next_look = deadline + late, next_look + late
        if isinstance(message, Ended):
            return None if compiled else message._replace(figures=so_far | message.figures)
        if isinstance(message, dict):
            so_far |= message
        elif message is not None:
            deadline = perf_counter() + caps.seconds + GRACE_SECONDS + message
        elif not alive:
            return Ended(FAILED, "The process died.", so_far)
        if perf_counter() < next_look:
            continue
        family, next_look = _family(child.pid), perf_counter() + POLL_SECONDS
        if any(map(_is_compiler, family[1:])):
            deadline, compiled = perf_counter() + 1, True  # a second to store the kernel
        elif message is None and perf_counter() > deadline:
            return None if compiled else Ended(TIME_OUT, "", so_far)
        elif not compiled and sum(map(_resident_bytes, family)) >> 20 > caps.megabytes:
            return Ended(OUT_OF_MEMORY, "", so_far)


def _end(child: Any) -> None:
    for process in _family(child.pid) if child.is_alive() else ():
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # those whose own parent has gone
            os.killpg(child.pid, signal.SIGKILL)
    child.join()


def _family(pid: int) -> list[Any]:
    with suppress(psutil.Error):  # here and below: the process has just ended
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def _is_compiler(process: Any) -> bool:
    with suppress(psutil.Error):
        return "satreduct.kernels.build" in process.cmdline()
    return False


def _resident_bytes(process: Any) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
