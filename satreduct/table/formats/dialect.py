"""Cutting text into records and cells, for every text format.

Cells stay raw bytes, quotes and all, until `Dialect.spell` is asked about a distinct one.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.cells import unguarded
from satreduct.table.grid import MISSING_MARKS, tidy
from satreduct.table.source import Text

BLANKS = " "
BLANKS_OR_COMMAS = " ,"

_EMPTY_LINES = re.compile(rb"\n+")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class Record(NamedTuple):
    line: int
    start: int  # its offset in the text
    cells: list[bytes]


@dataclass(frozen=True)
class Dialect:
    delimiter: str  # one character; or, if it starts with a space, any run of blanks and of the others
    quotes: str = '"'
    backslashes: bool = False  # they escape within quotes
    literal: bool = False  # as in ARFF, what stands in quotes is a value exactly so, be it ? or blanks or nothing

    @cached_property
    def runs(self) -> bool:
        return self.delimiter.startswith(BLANKS)

    @cached_property
    def _separators(self) -> str:
        return re.escape(self.delimiter) + (r"\t" if self.runs else "")

    @cached_property
    def _cell(self) -> str:
        ends, quotes = self._separators + r"\n", self.quotes
        blank = "(?> |\xa0)" if self.delimiter == "\t" else "(?> |\xa0|\t)"
        padding = "" if self.runs else blank + "*+"
        inside = r"[^{0}\\]++|\\[\s\S]" if self.backslashes else "[^{0}]++|{0}{0}"
        quoted = "|".join(f"{quote}(?>{inside.format(quote)})*+{quote}" for quote in quotes)
        # A bare cell may open with a quote that it closes itself, as in: "big" cat
        escape = r"\\" if self.backslashes else ""
        opening = "|".join(f"{quote}[^{quote}{escape}{ends}]*+{quote}(?![{quotes}])" for quote in quotes)
        bare = f"(?:{opening}|(?![{quotes}]))[^{ends}]*+"
        filled = f"(?=[^{ends}])" if self.runs else ""
        return f"(?>{filled}{padding}(?:(?:{quoted}){padding}(?![^{ends}])|{bare}))"

    @cached_property
    def _whole_cell(self) -> re.Pattern[bytes]:
        return re.compile(self._cell.encode())

    @cached_property
    def _row(self) -> re.Pattern[bytes]:
        separator = f"[{self._separators}]"
        if self.runs:
            return re.compile(rf"{separator}*+(?>{self._cell}{separator}*+)*+(?![^\n])".encode())
        return re.compile(rf"{self._cell}(?>{separator}{self._cell})*+(?![^\n])".encode())

    @cached_property
    def _cells(self) -> re.Pattern[bytes]:
        return re.compile(f"({self._cell})[{self._separators}]".encode())

    def are_whole(self, cells: Iterable[bytes]) -> bool:
        return all(map(self._whole_cell.fullmatch, cells))

    def records(self, text: Text, lenient: bool = False) -> Iterator[Record]:
        """The records that are not blank. With `lenient`, a line that cannot be split is one cell."""
        data, start, line = text.data, text.start, text.line
        quotes = [quote.encode() for quote in self.quotes]
        delimiter, most = self.delimiter[-1].encode(), limits.COLUMNS.most
        while start < len(data):
            row = data[start : data.find(b"\n", start) % (len(data) + 1)]
            cells = row.replace(delimiter, b" ").split(None, most) if self.runs else row.split(delimiter, most)
            too_wide = len(cells) > most
            # Cutting at every delimiter is right unless it cut into a quoted cell.
            if too_wide or (any(map(row.__contains__, quotes)) and not self.are_whole(set(cells))):
                if not too_wide and (match := self._row.match(data, start)):
                    row = match[0]
                    cells = self._cells.findall(row + delimiter)
                elif lenient:
                    cells = [row]
                else:
                    limits.COLUMNS.check(len(cells))
                    raise InputError(f"Line {line} opens a quote that is not closed at the end of its cell.")
            if (cells and cells[0][:1].isalnum()) or any(map(self.spell, cells)):
                yield Record(line, start, cells)
            elif empty := _EMPTY_LINES.match(data, start):  # however many, in one step
                row = empty[0][:-1]
            start += len(row) + 1
            line += row.count(b"\n") + 1
            limits.ROWS.check(line - 1)

    def split(self, text: str, line: int) -> list[str]:
        """The cells of a piece of one line, such as a list of declared values."""
        return [self.spell(cell) for record in self.records(Text(text.encode(), 0, line)) for cell in record.cells]

    def spell_column(self, cells: Collection[bytes]) -> list[str]:
        """The spellings of a column's distinct cells. R quotes all text, and leaves its missing mark bare."""
        spellings = self.spell_all(cells)
        if b"NA" in cells and len(cells) > 1 and not self.literal:
            bare = {cell for cell in cells if not cell.startswith(b'"')}
            if bare <= {b"NA", b"TRUE", b"FALSE"}:
                return ["?" if cell == b"NA" else text for cell, text in zip(cells, spellings, strict=True)]
        return spellings

    def spell_row(self, cells: Collection[bytes]) -> list[str]:
        """The spellings of a row that is read apart from its columns: a bare NA beside quoted text is R's."""
        if b"NA" in cells and any(cell.startswith(b'"') for cell in cells):
            cells = [b"?" if cell == b"NA" else cell for cell in cells]
        return self.spell_all(cells)

    def spell_all(self, cells: Collection[bytes]) -> list[str]:
        joined = b"\n".join(cells)
        if joined.isascii() and b"'" not in joined and b'"' not in joined:  # then only blanks need to go
            return list(map(str.strip, joined.decode().split("\n")))
        return list(map(self.spell, cells))

    def spell(self, cell: bytes) -> str:
        text = cell.decode().strip()
        if len(text) > 1 and text[0] in self.quotes and text[-1] == (quote := text[0]):
            if not self.backslashes:
                text = text[1:-1].replace(quote * 2, quote)
            elif "\\" not in text:
                text = text[1:-1]
            else:
                text = re.sub(r"""\\([\\'"%nrt])""", lambda escape: _ESCAPED.get(escape[1], escape[1]), text[1:-1])
            if self.literal and (text in MISSING_MARKS or text != text.strip()):
                text = f"'{text}'"
        return tidy(text if self.backslashes else unguarded(text))
