"""Where output goes. A file is written as FILE.partial and takes its name only when it is whole."""

import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from satreduct.base import names
from satreduct.errors import InputError, SatreductError

Octets = bytes | memoryview
Destination = str | os.PathLike[str] | BinaryIO

_CONTROLS = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")  # CSV has no escapes of its own


def _escaped(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % control[0][-1]


class Mark(NamedTuple):
    """How much of a file was written, and its XXH3 hash."""

    length: int
    digest: str


@contextmanager
def writing(what: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SatreductError(f"Cannot write {names.quoted(str(what))}: {error.strerror or error}.") from None


def _claimed(path: Path) -> BinaryIO:
    """Open for appending, unless another run is writing there. Windows refuses the renaming instead."""
    stream = path.open("ab")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            stream.close()
            raise InputError(f"Another run is writing {names.quoted(str(path))}.") from None
        except OSError:
            pass  # some network file systems have no locks
    return stream


class Target:
    def __init__(self, destination: Destination, *, marked: bool = False, resume: Mark | None = None) -> None:
        self.length = 0
        self.partial: Path | None = None
        self._hash: Any = None
        self._owned = isinstance(destination, str | os.PathLike)
        self.name = destination if self._owned else "the output"
        if isinstance(destination, io.TextIOBase):
            raise InputError("Output goes to a path or a binary stream, such as sys.stdout.buffer.")
        if marked:
            from xxhash import xxh3_128

            self._hash = xxh3_128()
        with writing(self.name):
            self._stream = (
                self._open(Path(destination), resume) if isinstance(destination, str | os.PathLike) else destination
            )
        if marked and not self.partial:
            raise InputError("A checkpoint needs an ordinary output file: give one with -o.")

    def _open(self, path: Path, resume: Mark | None) -> BinaryIO:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            return path.open("wb")
        self.path = path.resolve()
        self.partial = self.path.with_name(self.path.name + ".partial")
        # A run that died just after the renaming left its output under the final name.
        kept = self.partial if self.partial.exists() else self.path
        if resume and (not kept.exists() or self._read(kept, resume.length) != resume):
            raise InputError(
                f"{names.quoted(str(self.partial))} is missing or is not what the checkpoint describes; "
                "delete the checkpoint to start again."
            )
        stream = _claimed(self.partial)
        if resume and kept == self.path:
            shutil.copyfile(self.path, self.partial)
        stream.truncate(self.length)
        return stream

    def _read(self, path: Path, length: int) -> Mark:
        with path.open("rb") as stream:
            while block := stream.read(min(1 << 20, length - self.length)):
                self._note(block)
        return self.mark()

    def _note(self, text: Octets) -> None:
        self.length += len(text)
        if self._hash:
            self._hash.update(text)

    def write(self, text: Octets) -> None:
        with writing(self.name):
            left = memoryview(_CONTROLS.sub(_escaped, text) if self._stream.isatty() else text)
            while left:  # an unbuffered stream may take only a part
                left = left[self._stream.write(left) :]
            self._stream.flush()
        self._note(text)

    def mark(self) -> Mark:
        return Mark(self.length, self._hash.hexdigest())

    def sync(self) -> None:
        os.fsync(self._stream.fileno())

    def finish(self) -> None:
        if self.partial:
            with writing(self.name):
                if sys.platform == "win32":  # elsewhere the lock is held until the file has its name
                    self._stream.close()
                if self.path.exists():
                    shutil.copymode(self.path, self.partial)
                self.partial.replace(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owned:
            with suppress(OSError):  # every write was flushed, so this could only repeat an error
                self._stream.close()


def write_whole(destination: Destination, texts: Iterable[Octets]) -> None:
    with Target(destination) as target:
        for text in texts:
            target.write(text)
        target.finish()
