"""The one writer. A file is written as FILE.partial, under a lock, and takes its name only when it is whole.

A stream has no such moment, so it is simply added to: an open one, a device, a pipe, or "-" for standard output.
"""

import errno
import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self, cast

lazy from xxhash import xxh3_128

from satreduct.base import locks, names
from satreduct.errors import InputError, Option, WriteError

Octets = bytes | memoryview
Destination = str | os.PathLike[str] | BinaryIO

STANDARD = "-"
_CONTROLS = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")  # CSV has no escapes of its own
_MOST_LINKS = 40  # in a chain, as on Linux


class Mark(NamedTuple):
    """How much of a file was written, and its XXH3 hash."""

    length: int
    digest: str


@contextmanager
def writing(what: object) -> Iterator[None]:
    """Turns the system's errors into `WriteError`. A reader that goes away is no fault, and passes through."""
    try:
        yield
    except BrokenPipeError, WriteError:
        raise
    except OSError as error:
        raise WriteError(f"Cannot write {names.quoted(str(what))}: {error.strerror or error}.") from None


class Target:
    """Output under way. Without `finish`, what was written stays in FILE.partial.

    `marked` keeps the hash that `mark` gives, and `resume` goes on from such a mark. `follow` lets the name be a link
    or a device, as one that the user typed may. `mode` is the most that a new file permits.
    """

    def __init__(
        self,
        destination: Destination,
        *,
        marked: bool = False,
        resume: Mark | None = None,
        follow: bool = True,
        mode: int = 0o666,
    ) -> None:
        if destination == STANDARD:
            destination = _standard_output()
        if isinstance(destination, io.TextIOBase) or not (_is_path(destination) or hasattr(destination, "write")):
            raise InputError("Output goes to a path or a binary stream, such as sys.stdout.buffer.")
        self.length = 0
        self.partial: Path | None = None
        self._hash: Any = None
        self._owned = _is_path(destination)
        self.name = destination if self._owned else "the output"
        with writing(self.name):
            path = Path(destination) if isinstance(destination, str | os.PathLike) else None
            if path and not (follow and _is_stream(path)):
                self.path = Path(os.path.realpath(path) if follow else os.path.abspath(path))
                self._stream = self._begin(marked, resume, mode)
            elif marked:
                raise InputError("A checkpoint needs an ordinary file as its ", Option("output"), ".")
            else:
                self._stream = _joined(path) if path else cast(BinaryIO, destination)

    def _begin(self, marked: bool, resume: Mark | None, mode: int) -> BinaryIO:
        replaces = self.path.is_file() and not self.path.is_symlink()
        if replaces and not os.access(self.path, os.W_OK):
            raise PermissionError("the file is read-only")
        if marked:
            self._hash = xxh3_128()
        partial = self.partial = Path(f"{self.path}.partial")
        # A run that died just after the renaming left its output under the final name.
        kept = partial if locks.is_plain(partial) else self.path
        if resume and (not kept.exists() or self._read(kept, resume.length) != resume):
            raise InputError(
                f"{names.quoted(str(partial))} is missing or is not what the checkpoint describes; "
                "delete the checkpoint to start again."
            )
        with ExitStack() as on_failure:
            try:
                stream = on_failure.enter_context(locks.claimed(partial, mode))
            except BlockingIOError:
                raise InputError(f"Another run is writing {names.quoted(str(partial))}.") from None
            if replaces:
                with suppress(OSError):  # some file systems keep no permissions
                    partial.chmod(self.path.stat().st_mode & (mode | 0o111))
            if resume and kept == self.path:
                with kept.open("rb") as finished:
                    shutil.copyfileobj(finished, stream)
            if stream.seek(0, os.SEEK_END) != self.length:  # ext4 writes a truncated file out when it is closed
                stream.truncate(self.length)
            stream.seek(self.length)
            on_failure.pop_all()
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
            try:
                while left:  # an unbuffered stream may take only a part
                    left = left[self._stream.write(left) :]
                self._stream.flush()
            except OSError as error:
                if sys.platform == "win32" and error.errno == errno.EINVAL and not self.partial:
                    raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
                raise
        self._note(text)

    def mark(self) -> Mark:
        return Mark(self.length, self._hash.hexdigest())

    def sync(self) -> None:
        if self.partial:
            with writing(self.name):
                os.fsync(self._stream.fileno())

    def finish(self) -> None:
        if self.partial:
            with writing(self.name):
                self.partial.replace(self.path)
            self.partial = None  # from now on that name may be another run's

    def discard(self) -> None:
        """Delete what was written and not finished."""
        if self.partial:
            with suppress(OSError):
                self.partial.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owned:
            with suppress(OSError):  # every write was flushed, so this could only repeat an error
                self._stream.close()


def write_whole(destination: Destination, texts: Iterable[Octets]) -> None:
    """Write all of it, or leave no trace."""
    _write_all([(destination, texts)])


def write_together(folder: str | os.PathLike[str], files: Mapping[str, Iterable[Octets]], mode: int = 0o666) -> None:
    """Write files that belong together, making the folder if need be. None takes its name until all are whole."""
    folder = Path(folder)
    with writing(folder):
        existed = folder.exists()
        folder.mkdir(mode | 0o111, parents=True, exist_ok=True)
    try:
        _write_all([(folder / name, texts) for name, texts in files.items()], follow=False, mode=mode)
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()
        raise


def _write_all(files: list[tuple[Destination, Iterable[Octets]]], follow: bool = True, mode: int = 0o666) -> None:
    with ExitStack() as held:
        targets = []
        for destination, _ in files:
            targets.append(held.enter_context(Target(destination, follow=follow, mode=mode)))
            held.callback(targets[-1].discard)
        for target, (_, texts) in zip(targets, files, strict=True):
            for text in texts:
                target.write(text)
        for target in targets:
            target.finish()


def same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Whether two names lead to one ordinary file, or would once it is written."""
    try:
        return os.path.samefile(one, other) and os.path.isfile(one)
    except OSError:
        if os.path.exists(one) or os.path.exists(other):
            return False
    paths = os.path.realpath(one), os.path.realpath(other)
    ignores_case = sys.platform in ("win32", "darwin")
    return len({path.casefold() if ignores_case else path for path in paths}) == 1


def overwrites(destination: Destination | None, path: str | os.PathLike[str]) -> bool:
    """Whether writing to the destination would change the file at `path`. As a path, "-" is standard input."""
    path = "/dev/stdin" if path == STANDARD else path
    destination = "/dev/stdout" if destination == STANDARD else destination
    if not isinstance(destination, str | os.PathLike):
        return False
    return same_file(destination, path) or same_file(f"{os.path.realpath(destination)}.partial", path)


def refuse_overwriting(destination: Destination | None, inputs: Iterable[object]) -> None:
    """Stop if the destination is one of the inputs. Those that are not paths, such as None or a frame, are skipped."""
    for path in inputs:
        if isinstance(path, str | os.PathLike) and overwrites(destination, path):
            raise InputError(
                f"{names.quoted(str(destination))} would overwrite an input of this run; write to another file."
            )


def _is_path(destination: object) -> bool:
    return isinstance(destination, str | os.PathLike)


def _is_stream(path: Path) -> bool:
    try:
        return not stat.S_ISREG(path.stat().st_mode) or _descriptor(path) is not None
    except FileNotFoundError:
        return False


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _joined(path: Path) -> BinaryIO:
    """Opened afresh, a redirected stream would lose its place in its file."""
    descriptor = _descriptor(path)
    return path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


class _Printer(io.RawIOBase):
    """Standard output where it takes only text, as in a notebook."""

    def write(self, text: Any) -> int:
        sys.stdout.write(str(text, "utf-8", "replace"))
        return len(text)


def _standard_output() -> BinaryIO:
    if sys.stdout is None:
        raise WriteError("Cannot write the output: standard output is closed.")
    with writing("the output"):
        sys.stdout.flush()
    return cast(BinaryIO, getattr(sys.stdout, "buffer", None) or _Printer())


def _escaped(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % control[0][-1]
