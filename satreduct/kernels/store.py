"""Where compiled kernels are kept: those that came with the wheel, and the user's cache.

A file's name is a hash of all that decides its code. It is sealed: it opens with a hash of that name and the code,
so one that is damaged or renamed is never run. A seal does not stop a forger, so neither is one that somebody else
could have written.
"""

import hashlib
import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
lazy import platformdirs

from satreduct.errors import SatreductError
from satreduct.kernels.processors import Processor, level_of
lazy from satreduct.base.files import write_together

PREBUILT = Path(__file__).with_name("prebuilt")
_SEAL_BYTES = 32


def file_name(name: str, signature: Any, target: Processor) -> str:
    key = repr((name, signature, _sources(name.partition(".")[0]), llvm.get_process_triple(), target))
    return f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"


def find(name: str, signature: Any, target: Processor) -> bytes | None:
    """Code for this very processor comes before code for its level."""
    exact = file_name(name, signature, target)
    code = _read(PREBUILT / exact) or _cached(exact)
    if not code and (level := level_of(target)):
        return _read(PREBUILT / file_name(name, signature, level))
    return code


def keep(file: str, code: bytes) -> None:
    # Another run may be keeping the same code. With nowhere to write, the next run compiles again.
    with suppress(SatreductError):
        if not open_to_others(folder()):
            write_together(folder(), {file: [_seal(file, code), code]}, mode=0o644)


def folder() -> Path:
    if chosen := os.environ.get("SATREDUCT_CACHE"):
        return Path(chosen)

    return platformdirs.user_cache_path("satreduct", appauthor=False) / "kernels"


def open_to_others(place: Path | int) -> bool:
    """Whether anyone but this user and root can write to a folder or an open file. Windows does not say so simply."""
    if sys.platform == "win32":
        return False
    try:
        status = os.stat(place)
    except OSError:
        return False
    return status.st_uid not in (0, os.geteuid()) or bool(status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))


def _cached(file: str) -> bytes | None:
    with suppress(OSError):
        if not open_to_others(folder()):
            with (folder() / file).open("rb") as stream:
                return None if open_to_others(stream.fileno()) else _unsealed(file, stream.read())
    return None


def _read(path: Path) -> bytes | None:
    """The package's own files are as trusted as its source."""
    with suppress(OSError):
        return _unsealed(path.name, path.read_bytes())
    return None


def _seal(file: str, code: bytes) -> bytes:
    return hashlib.sha256(file.encode() + code).digest()


def _unsealed(file: str, stored: bytes) -> bytes | None:
    code = stored[_SEAL_BYTES:]
    return code if stored[:_SEAL_BYTES] == _seal(file, code) else None


def _sources(module: str) -> str:
    """A hash of a kernel's module, the builder, and all that they import, so that no change leaves stale code."""
    sources: dict[str, bytes] = {}
    waiting = [module, "build"]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = Path(__file__).with_name(f"{name}.py").read_bytes()
            waiting += map(bytes.decode, re.findall(rb"from satreduct\.kernels\.(\w+) import", sources[name]))
    return hashlib.sha256(b"\0".join(sources.values())).hexdigest()
