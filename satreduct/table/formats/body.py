"""The data rows of a text format, as columns.

`Dialect.records` defines what the rows are. Arrow reads a tall body many times faster, but it forgives an
unclosed quote and knows one style of quoting. So it only cuts at delimiters, and its answer is taken where each
distinct piece is a whole cell.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy from pyarrow import csv

from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.formats.dialect import BLANKS_OR_COMMAS, Dialect
from satreduct.table.grid import Column, Grid, Heading, numbered, numbering
from satreduct.table.source import NEWLINE, Text

_HIDDEN = b"\xff"  # no part of any UTF-8 text

Pieces = list[tuple[list[bytes], Integers]]  # for each column, its distinct cells and the indices into them


def read_body(text: Text, dialect: Dialect, width: int, padded: bool = False) -> Grid:
    """Rows of `width` cells each, apart from empty ones at their ends. If `padded`, a row may end early."""
    rows = text.count_lines()
    limits.check_shape(rows, width)
    if len(text.octets) < tuned.arrow_bytes or rows < tuned.arrow_rows:
        return _by_records(text, dialect, width, padded)
    plain = text
    if not (columns := _by_arrow(text, dialect, width)):
        # Arrow takes a line of blanks for a short row. Looking for one first would slow every other file down.
        blank = re.compile(rf"\n[ \t{re.escape(dialect.delimiter)}]++(?![^\n])".encode())
        data, emptied = blank.subn(b"\n", text.data[text.start :])
        plain = Text(data, 0, text.line)
        if not (emptied and (columns := _by_arrow(plain, dialect, width))):
            return _by_records(text, dialect, width, padded)
    if len(columns[0].indices) == rows:
        lines = np.arange(rows)
    else:  # Arrow passed over the empty lines
        octets = plain.octets
        lines = np.flatnonzero(np.diff(np.flatnonzero(octets == NEWLINE), prepend=-1, append=len(octets)) > 1)
    return Grid(columns, lines + text.line).without_empty_rows()


def read_declared(text: Text, dialect: Dialect, headings: Sequence[Heading]) -> Grid:
    """The rows under a declaration of columns, in formats that part cells by commas, tabs or blanks alike."""
    if not headings:
        raise InputError("The file declares no attributes.")
    for delimiter in (",", "\t", BLANKS_OR_COMMAS):
        dialect = replace(dialect, delimiter=delimiter)
        first = [record.cells for record in islice(dialect.records(text, lenient=True), 5)]
        if any(len(cells) == len(headings) and all(map(bytes.strip, cells[:-1])) for cells in first):
            break
    else:
        dialect = replace(dialect, delimiter="," if text.data.find(b",", text.start) >= 0 else BLANKS_OR_COMMAS)
    return replace(read_body(text, dialect, len(headings)), headings=headings)


def ragged(line: int, found: int, expected: int) -> InputError:
    return InputError(f"Line {line} has {found} cell{'s' * (found != 1)}, but the table has {expected} columns.")


def _by_records(text: Text, dialect: Dialect, width: int, padded: bool) -> Grid:
    numbers = [numbering() for _ in range(width)]
    pieces: list[list[Integers]] = [[] for _ in range(width)]
    lines = []
    records = dialect.records(text)
    while batch := list(islice(records, max(100, tuned.split_cells // width))):
        for line, _, cells in batch:
            if padded:
                cells.extend([b""] * (width - len(cells)))
            if len(cells) != width and (len(cells) < width or any(map(dialect.spell, cells[width:]))):
                raise ragged(line, len(cells), width)
        for at, column in zip(range(width), zip(*(record.cells for record in batch), strict=False), strict=False):
            pieces[at].append(numbered(column, numbers[at]))
        lines.append(np.array([record.line for record in batch]))
        limits.SPELLINGS.check(sum(map(len, numbers)))
    if not lines:
        return Grid([])
    columns = [Column(dialect.spell_column(numbers[at]), np.concatenate(pieces[at])) for at in range(width)]
    return Grid(columns, np.concatenate(lines))


def _by_arrow(text: Text, dialect: Dialect, width: int) -> list[Column] | None:
    quotes = [quote for quote in dialect.quotes if text.data.find(quote.encode(), text.start) >= 0]
    delimiter = dialect.delimiter[0].encode()

    def are_whole(pieces: Pieces) -> bool:
        return not (quotes or dialect.runs) or all(dialect.are_whole(cells) for cells, _ in pieces)

    found = _arrow_columns(text, dialect, width)
    if not (found and are_whole(found)):
        if not quotes:
            return None
        first = min(quotes, key=lambda quote: text.data.find(quote.encode(), text.start))
        hidden = _arrow_columns(_hiding_quoted(text, delimiter, first), dialect, width)
        found = [([cell.replace(_HIDDEN, delimiter) for cell in cells], indices) for cells, indices in hidden]
        if not are_whole(found):
            return None
    return [Column(dialect.spell_column(cells), indices) for cells, indices in found]


def _hiding_quoted(text: Text, delimiter: bytes, quote: str) -> Text:
    """The text with another byte for each delimiter that follows an odd number of quotes."""
    octets, inside = text.octets.copy(), False
    for start in range(0, len(octets), tuned.split_bytes):
        batch = octets[start : start + tuned.split_bytes]
        within = np.logical_xor.accumulate(batch == ord(quote)) ^ inside
        batch[within & (batch == ord(delimiter))] = ord(_HIDDEN)
        inside = bool(within[-1])
    return Text(octets.tobytes(), 0, text.line)


def _arrow_columns(text: Text, dialect: Dialect, width: int) -> Pieces:
    """No columns if a row has another width."""
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(text.data)[text.start :],
            csv.ReadOptions(column_names=names, block_size=max(1 << 21, 2000 * width)),
            csv.ParseOptions(delimiter=dialect.delimiter[0], quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.binary()))),
        )
    except pa.ArrowException:  # also when a memory cap leaves no room for its threads
        return []
    if not table.num_rows:
        return []
    columns, spellings = [], 0
    for column in table.unify_dictionaries().columns:
        distinct = column.chunk(0).dictionary
        spellings += len(distinct)
        limits.SPELLINGS.check(spellings)
        columns.append((distinct.to_pylist(), arrow_indices(column.chunks)))
    return columns


def arrow_indices(chunks: Sequence[Any]) -> Integers:
    """The int32 indices of arrays that share a dictionary. Arrow's own `to_numpy` would import pandas."""
    parts = [np.frombuffer(chunk.indices.buffers()[1], np.int32, len(chunk), 4 * chunk.offset) for chunk in chunks]
    return np.concatenate(parts, dtype=np.min_scalar_type(len(chunks[0].dictionary)), casting="unsafe")
