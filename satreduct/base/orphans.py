"""A parent may be killed without a word, and its workers must not run on."""

import os
import sys
import threading
import time
from contextlib import suppress

_POLL_SECONDS = 0.25


def die_with(parent: int) -> None:
    """End this process when its parent ends. The parent must say who it is, since it may be gone already."""
    threading.Thread(target=_outlast, args=(parent,), daemon=True).start()


def _outlast(parent: int) -> None:
    if sys.platform == "win32":  # where an orphan keeps its parent's number
        import _winapi

        with suppress(OSError):
            _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
    os._exit(1)
