"""From a path or standard input to bytes, and from bytes to text."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple
lazy import lzma
lazy import zipfile

import numpy as np
from numpy.typing import NDArray
lazy import chardet
lazy import pyarrow as pa

from satreduct.base.names import listed, quoted
from satreduct.errors import InputError, Option, SatreductError
from satreduct.table import limits

FilePath = str | os.PathLike[str]

NEWLINE = ord("\n")
ZIP_MAGIC = b"PK\x03\x04"

_PACKED = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<xz>\xfd7zXZ\0)")
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_PIECE = 1 << 27


class Content(NamedTuple):
    data: bytes
    name: str  # of the file as it is once unpacked


def read_text(path: FilePath) -> str:
    """The text of a file, or of standard input for "-", unpacked and with its line endings as they are."""
    return as_utf8(read_bytes(path))[0].decode()


def read_bytes(path: FilePath) -> bytes:
    return read_content(path).data


def read_content(path: FilePath) -> Content:
    name = os.fspath(path)
    try:
        if path == "-":
            data = _read_within_limit(sys.stdin.buffer, 0)
        else:
            with open(path, "rb") as file:
                data = _read_within_limit(file, os.fstat(file.fileno()).st_size)
        if packed := _PACKED.match(data):
            unpacked = _unpacked(lambda: _stream(data, str(packed.lastgroup)))
            return Content(unpacked, re.sub(r"(?i)\.(gz|bz2|xz)$", "", name))
        return _unzipped(data, name) if data.startswith(ZIP_MAGIC) else Content(data, name)
    except SatreductError, MemoryError:
        raise
    except Exception as error:  # each way of packing has errors of its own
        raise InputError(f"Cannot read {quoted(name)}: {reason(error)}.") from None


def reason(error: BaseException) -> str:
    """What the system or a library says went wrong, fit to end a sentence of ours."""
    text = getattr(error, "strerror", None) or str(error)
    return quoted(text.partition("\n")[0][:200])[1:-1].rstrip(". ")


def _read_within_limit(file: IO[bytes], size: int) -> bytes:
    limits.BYTES.check(size)
    pieces, total = [], 0
    while piece := file.read(max(size - total, 1 << 16)):  # a pipe has no size
        pieces.append(piece)
        total += len(piece)
        limits.BYTES.check(total)
    return b"".join(pieces)


def _stream(packed: bytes, method: str) -> IO[bytes]:
    if method == "xz":
        return lzma.open(io.BytesIO(packed))

    return pa.input_stream(pa.py_buffer(packed), method)


def _unpacked(opened: Callable[[], IO[bytes]]) -> bytes:
    """Whatever is longer than one piece is measured before it is kept, so a refusal takes little memory."""
    stream = opened()
    data = stream.read(_PIECE)
    size = len(data)
    while more := len(stream.read(1 << 20)):
        size += more
        limits.BYTES.check(size)
    return data if size == len(data) else opened().read(size)


def _unzipped(data: bytes, name: str) -> Content:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return Content(data, name)
        # macOS adds files of its own, whose names start with a dot.
        files = [each for each in archive.namelist() if os.path.basename(each)[:1] not in ("", ".")]
        if len(files) != 1:
            held = f"{listed(files)}; unpack it and give the table alone" if files else "no file"
            raise InputError(f"The archive {quoted(name)} holds {held}.")
        inner = os.path.join(os.path.dirname(name), os.path.basename(files[0]))
        return Content(_unpacked(lambda: archive.open(files[0])), inner)


def as_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The same text in UTF-8 with no byte-order mark, and the name of the encoding that it came in."""
    if encoding is None:
        if data.isascii() and b"\0" not in data:
            return data, "utf-8"

        # Among all code pages, a short file often fits one of DOS or the old Macs best.
        in_use = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
        encoding = chardet.detect(data, encoding_era=in_use, max_bytes=len(data), prefer_superset=True)["encoding"]
        if encoding is None:
            raise InputError(
                "The input is not text in any known encoding; if it is text, pass ", Option("encoding"), "."
            )
    try:
        name = codecs.lookup(encoding).name.removesuffix("-sig")
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), name
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not valid {quoted(encoding)}; pass the right ", Option("encoding"), "."
        ) from None
    except LookupError, ValueError:
        raise InputError(
            Option("encoding"), f" {quoted(encoding)} cannot read this; try utf-8, cp1252 or gbk."
        ) from None


@dataclass(frozen=True)
class Text:
    """UTF-8 with "\\n" for line endings, from the start of some line on. It is never copied or decoded whole."""

    data: bytes
    start: int = 0
    line: int = 1

    @classmethod
    def of(cls, utf8: bytes) -> Text:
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

    def lines(self) -> Iterator[tuple[str, Text]]:
        """Each line without the blanks around it, and the text after it."""
        file = io.BytesIO(self.data)
        file.seek(self.start)
        for following, line in enumerate(file, self.line + 1):
            limits.ROWS.check(following - 1)
            yield line.decode().strip(), Text(self.data, file.tell(), following)

    def skip(self, count: int) -> Text:
        start = self.start
        for _ in range(min(count, len(self.data))):
            start = self.data.find(b"\n", start) + 1 or len(self.data)
        return Text(self.data, start, self.line + count)

    def without_comments(self, signs: str) -> Text:
        """The text with each line that starts with one of the signs left empty."""
        comment = re.compile(rf"\n[ \t]*[{signs}].*".encode())
        return Text(comment.sub(b"\n", b"\n" + self.data[self.start :]), 1, self.line)
