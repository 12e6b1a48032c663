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
from satreduct.output.buffers import Buffers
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

    @cached_property
    def line_bytes(self) -> tuple[float, float]:
        """For a line, and on average for each attribute on it."""
        mean = sum(map(len, self.tokens)) / max(1, len(self.tokens))
        return len(self.opening + self.closing) - len(self.separator), mean + len(self.separator)

    def __call__(self, family: Family) -> Octets:
        if len(family) < tuned.spelling_kernel_sets:
            lines = map(self.separator.join, sets.spelled(family, self.tokens))
            return b"".join([self.opening + line + self.closing for line in lines])
        members, octets = int(np.bitwise_count(family).sum()), -(-len(self.tokens) // 8)
        by_octets = 0 < octets * len(family) <= members / tuned.members_an_octet
        by_octets &= 2048 * octets * self._longest <= tuned.octet_table_bytes
        spelling = self._by_octets if by_octets else self._by_attributes
        width = spelling.tokens[0].nbytes
        usual = min(width, int(2 * self.line_bytes[1] * (members / len(family) / octets if by_octets else 1)))
        out = self._buffers.lend((members + 2 * len(family)) * self._longest + width)
        return out[: kernels.call("lines.spell", np.ascontiguousarray(family), spelling, usual, out)].data

    @cached_property
    def _buffers(self) -> Buffers:
        return Buffers()

    @cached_property
    def _longest(self) -> int:
        return max(map(len, [*self.tokens, self.opening, self.closing])) + len(self.separator)

    @cached_property
    def _by_attributes(self) -> Spelling:
        return self._spelling([token + self.separator for token in self.tokens], octets=0)

    @cached_property
    def _by_octets(self) -> Spelling:
        texts = []
        for first in range(0, len(self.tokens), 8):
            subsets = [b""]
            for token in self.tokens[first : first + 8]:
                subsets += [subset + token + self.separator for subset in subsets]
            texts += subsets
        return self._spelling(texts, octets=-(-len(self.tokens) // 8))

    def _spelling(self, texts: list[bytes], octets: int) -> Spelling:
        texts = [*texts, self.opening, self.closing]
        lengths = np.array(list(map(len, texts)), np.int64)
        padded = np.array(texts, f"S{-(-lengths.max() // 16) * 16}").view(np.uint64).reshape(len(texts), -1)
        return Spelling(padded, lengths, len(self.separator), octets)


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
