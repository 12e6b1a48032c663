"""A forked process inherits no threads, so what another thread has half done stays half done there for ever."""

import os
import threading

held_off = threading.RLock()  # a fork waits for this, so hold it only for moments

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=held_off.acquire, after_in_parent=held_off.release, after_in_child=held_off.release)
