"""The formats for lists of sets. Each turns a batch into bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from satreduct import kernels
from satreduct.base import names, sets
from satreduct.base.files import Octets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.kernels.arguments import Spelling
from satreduct.table.cells import csv_line

FORMATS = ("text", "jsonl", "csv", "dat")


@dataclass(frozen=True)
class Lines:
    """A set a line."""

    tokens: tuple[bytes, ...]
    opening: bytes = b""
    separator: bytes = b" "
    closing: bytes = b"\n"
    header: bytes = b""

    @property
    def line_bytes(self) -> tuple[float, float]:
        """For a line, and on average for each attribute on it."""
        mean = sum(map(len, self.tokens)) / max(1, len(self.tokens))
        return len(self.opening + self.closing) - len(self.separator), mean + len(self.separator)

    def __call__(self, family: Family) -> Octets:
        if len(family) < tuned.spelling_kernel_sets:
            lines = map(self.separator.join, sets.spelled(family, self.tokens))
            return b"".join([self.opening + line + self.closing for line in lines])
        longest = int(self._spelling.lengths.max())
        out = np.empty((int(np.bitwise_count(family).sum()) + 2 * len(family)) * longest + 16, np.uint8)
        return out[: kernels.call("lines.spell", np.ascontiguousarray(family), self._spelling, out)].data

    @cached_property
    def _spelling(self) -> Spelling:
        tokens = [*(token + self.separator for token in self.tokens), self.opening, self.closing]
        width = -(-max(map(len, tokens)) // 16) * 16
        padded = np.frombuffer(b"".join(token.ljust(width) for token in tokens), np.uint64).reshape(len(tokens), -1)
        return Spelling(padded, np.array(list(map(len, tokens)), np.int64), len(self.separator))


@dataclass(frozen=True)
class Matrix:
    """A 0 or 1 for each attribute."""

    attributes: int
    header: bytes

    @property
    def line_bytes(self) -> tuple[float, float]:
        return 2 * self.attributes, 0

    def __call__(self, family: Family) -> Octets:
        if not self.attributes:
            return b"\n" * len(family)
        cells = np.frombuffer(b"0," * (self.attributes - 1) + b"0\n", "<u2")
        return (sets.unpack(family, self.attributes) + cells).ravel().view(np.uint8).data


Format = Lines | Matrix


def format_named(name: str, attributes: Sequence[str], numbers: Sequence[int]) -> Format:
    match name:
        case "text":
            return Lines(tuple(names.shown(attribute).encode() for attribute in attributes), b"{", b", ", b"}\n")
        case "jsonl":
            return Lines(tuple(names.quoted(attribute).encode() for attribute in attributes), b"[", b", ", b"]\n")
        case "csv":
            return Matrix(len(attributes), csv_line(attributes).encode())
    return Lines(tuple(b"%d" % number for number in numbers))
