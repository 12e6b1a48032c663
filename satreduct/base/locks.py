"""Opening a file for one writer alone. The lock goes with the process, so a killed run leaves none behind."""

import os
import stat
import sys
from pathlib import Path
from typing import BinaryIO


def is_plain(path: Path) -> bool:
    """Whether this is an ordinary file with no other name, so that writing to it changes nothing else."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink <= 1


def claimed(path: Path, mode: int) -> BinaryIO:
    """Open a plain file, which may be renamed or deleted while it is held. A link of that name is removed.

    Raises BlockingIOError if another writer holds the file.
    """
    if os.path.lexists(path) and not is_plain(path):
        path.unlink(missing_ok=True)
    stream = os.fdopen(_locked(path, mode), "wb")
    # Between our opening and our lock, the last holder may have given the file its final name.
    if is_plain(path) and os.path.samestat(os.fstat(stream.fileno()), path.lstat()):
        return stream
    stream.close()
    raise BlockingIOError


if sys.platform == "win32":

    def _locked(path: Path, mode: int) -> int:
        """A file that Python opens cannot be renamed until it is closed, and its lock would end there."""
        import ctypes
        import msvcrt
        from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

        read_and_write, share_all_but_writing, open_always, follow_no_link = 0xC0000000, 0x5, 4, 0x00200000
        sharing_violation = 32
        create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create.argtypes, create.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE
        handle = create(str(path), read_and_write, share_all_but_writing, None, open_always, follow_no_link, None)
        if handle == HANDLE(-1).value:
            code = ctypes.get_last_error()
            raise BlockingIOError if code == sharing_violation else ctypes.WinError(code)
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

else:

    def _locked(path: Path, mode: int) -> int:
        import fcntl

        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, mode)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise
        except OSError:
            pass  # some network file systems have no locks
        return descriptor
