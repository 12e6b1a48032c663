"""The `satreduct` command as a process: its streams, its errors and its exit status."""

import gc
import os
import sys
from contextlib import suppress

from satreduct.cli import BAD_INPUT, INTERRUPTED, OUT_OF_TIME, PIPE_CLOSED
from satreduct.errors import Option, SatreductError, TimeLimitError, worded


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin at start-up, and nothing here uses them
    if sys.platform == "linux":
        import resource

        # Arrow's own allocator reserves a gigabyte of addresses, and under `ulimit -v` a new thread then aborts.
        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.set_threshold(100_000)  # start-up and large results make many objects and little garbage
    sys.set_int_max_str_digits(0)
    status = _run(sys.argv[1:])
    if status == INTERRUPTED:
        os._exit(status)  # without waiting for what other threads have begun
    gc.freeze()  # or the last collection would walk every imported object, for a tenth of a small job's time
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    try:
        from satreduct.cli.app import run

        return run(arguments)
    except KeyboardInterrupt:
        print("satreduct: Interrupted; the answer is incomplete.", file=sys.stderr, flush=True)
        return INTERRUPTED
    except BrokenPipeError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except MemoryError:
        print("satreduct: Out of memory; try --max-size, --limit, --ignore or fewer --jobs.", file=sys.stderr)
        return BAD_INPUT
    except SatreductError as error:
        print(f"satreduct: {worded(error.message, Option.as_flag)}", file=sys.stderr)
        return OUT_OF_TIME if isinstance(error, TimeLimitError) else BAD_INPUT


if __name__ == "__main__":
    main()
