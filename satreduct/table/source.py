"""From a path or standard input to bytes, and from bytes to text."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table import limits

FilePath = str | os.PathLike[str]

NEWLINE = ord("\n")
_GZIP_MAGIC = b"\x1f\x8b"
_PIECE = 1 << 27


def read_text(path: FilePath) -> str:
    """The text of a file, or of standard input for "-", unpacked and with its line endings as they are."""
    return as_utf8(read_bytes(path))[0].decode()


def read_bytes(path: FilePath) -> bytes:
    try:
        if path == "-":
            data = _read_within_limit(sys.stdin.buffer, 0)
        else:
            with open(path, "rb") as file:
                data = _read_within_limit(file, os.fstat(file.fileno()).st_size)
        return _gunzip(data) if data.startswith(_GZIP_MAGIC) else data
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {quoted(os.fspath(path))}: {reason(error)}.") from None


def reason(error: BaseException) -> str:
    """What the system or a library says went wrong, fit to end a sentence of ours."""
    text = getattr(error, "strerror", None) or str(error)
    return quoted(text.partition("\n")[0][:200])[1:-1].rstrip(". ")


def _read_within_limit(file: BinaryIO, size: int) -> bytes:
    limits.BYTES.check(size)
    pieces, total = [], 0
    while piece := file.read(max(size - total, 1 << 16)):  # a pipe has no size
        pieces.append(piece)
        total += len(piece)
        limits.BYTES.check(total)
    return b"".join(pieces)


def _gunzip(packed: bytes) -> bytes:
    """Whatever is longer than one piece is measured before it is kept, so a refusal takes little memory."""
    import pyarrow as pa

    stream = pa.input_stream(pa.py_buffer(packed), "gzip")
    data = stream.read(_PIECE)
    size = len(data)
    while more := len(stream.read(1 << 20)):
        size += more
        limits.BYTES.check(size)
    return data if size == len(data) else pa.input_stream(pa.py_buffer(packed), "gzip").read(size)


def as_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The same text in UTF-8 with no byte-order mark, and the name of the encoding that it came in."""
    if encoding is None:
        if data.isascii() and b"\0" not in data:
            return data, "utf-8"
        import chardet

        encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
        if encoding is None:
            raise InputError("The input is not text in any known encoding; if it is text, pass --encoding.")
    try:
        name = codecs.lookup(encoding).name.removesuffix("-sig")
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), name
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} is not valid {quoted(encoding)}; pass the right --encoding.") from None
    except (LookupError, ValueError):
        raise InputError(f"--encoding {quoted(encoding)} cannot read this; try utf-8, cp1252 or gbk.") from None


@dataclass(frozen=True)
class Text:
    """UTF-8 with "\\n" for line endings, from the start of some line on. It is never copied or decoded whole."""

    data: bytes
    start: int = 0
    line: int = 1

    @classmethod
    def of(cls, utf8: bytes) -> "Text":
        if b"\r" in utf8:
            utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return cls(utf8.removesuffix(b"\x1a"))  # the end-of-file mark of DOS

    @property
    def octets(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.data, np.uint8)[self.start :]

    def count_lines(self) -> int:
        """Several times faster than `bytes.count`."""
        octets, step = self.octets, 1 << 18
        ends = sum(int(np.count_nonzero(octets[at : at + step] == NEWLINE)) for at in range(0, len(octets), step))
        return ends + (not self.data.endswith(b"\n"))

    def lines(self) -> Iterator[tuple[str, "Text"]]:
        """Each line without the blanks around it, and the text after it."""
        file = io.BytesIO(self.data)
        file.seek(self.start)
        for following, line in enumerate(file, self.line + 1):
            limits.ROWS.check(following - 1)
            yield line.decode().strip(), Text(self.data, file.tell(), following)

    def skip(self, count: int) -> "Text":
        start = self.start
        for _ in range(min(count, len(self.data))):
            start = self.data.find(b"\n", start) + 1 or len(self.data)
        return Text(self.data, start, self.line + count)

    def without_comments(self, signs: str) -> "Text":
        """The text with each line that starts with one of the signs left empty."""
        comment = re.compile(rf"\n[ \t]*[{signs}].*".encode())
        return Text(comment.sub(b"\n", b"\n" + self.data[self.start :]), 1, self.line)
