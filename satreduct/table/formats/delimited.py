"""Delimited text: CSV and its relatives, and UCI `.data`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from satreduct.base.names import quoted
from satreduct.errors import InputError
from satreduct.table.formats.body import ragged, read_body
from satreduct.table.formats.dialect import BLANKS, Dialect, Record
from satreduct.table.formats.layout import SAMPLE_ROWS, count_titles, extent, with_headings
from satreduct.table.formats.orange import read_orange, with_prefixes
from satreduct.table.grid import Grid
from satreduct.table.options import ReadOptions
from satreduct.table.source import Text

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "blanks": BLANKS}
_NAMES = {delimiter: name for name, delimiter in _DELIMITERS.items()}
_SAMPLE_BYTES = 1 << 13
_HEAD_BYTES = 1 << 17  # searched for delimiters and quotes
_SHARE = attrgetter("share")


def read_delimited(text: Text, suffix: str, options: ReadOptions) -> Grid:
    delimiter = None if options.delimiter is None else _named(options.delimiter)
    if declared := re.compile(rb'"?sep=([\t -/:-@|~^])"?[,;\t]*\n', re.IGNORECASE).match(text.data, text.start):
        delimiter, text = delimiter or _named(declared[1].decode()), text.skip(1)
    dialect = _sniff(text, delimiter)
    facts = {"format": "delimited", "delimiter": _NAMES.get(dialect.delimiter, dialect.delimiter)}
    if options.header is None and suffix == ".data":
        options = replace(options, header=False)

    sample = _sample(text, dialect)
    if not sample:
        raise InputError("The input is empty.")
    rows = [(record.line, dialect.spell_all(record.cells)) for record in sample]
    titles = count_titles(rows, options)
    if options.header is not False and (grid := read_orange(text, dialect, rows[titles:], suffix)):
        return replace(grid, facts=facts | grid.facts)
    # The sample forgave broken quotes, which only a title may have.
    top = list(islice(dialect.records(Text(text.data, sample[titles].start, sample[titles].line)), 2))
    first = rows[titles]
    body = Grid([])
    if len(top) == 2:
        body = _read_below(Text(text.data, top[1].start, top[1].line), dialect, [cells for _, cells in rows[titles:]])
    return with_prefixes(with_headings(replace(body, facts=facts), first, rows[:titles], options), suffix)


def _read_below(text: Text, dialect: Dialect, sample: list[list[str]]) -> Grid:
    """The rows below `sample[0]`. Either it or they may end in separators that the other lacks."""
    first = sample[0]
    widths = Counter(len(cells) for cells in sample[1:] if extent(cells) <= len(first) and len(cells) >= extent(first))
    body = read_body(text, dialect, max(widths, key=lambda width: (widths[width], -width), default=len(first)))
    for column in body.columns[len(first) :]:
        if any(column.spellings) and body.lines is not None:
            raise ragged(body.lines[column.holds("").argmin()], len(body.columns), len(first))
    if text.data.find(b'"', text.start) >= 0:
        # Two stray quotes make one cell of all the rows between them.
        for column in body.columns:
            if long := next((cell for cell in column.spellings if "\n" in cell and dialect.delimiter in cell), None):
                return body.noting(f"A quoted cell on {body.place(column.holds(long))} runs over several lines.")
    return body


def _named(delimiter: str) -> str:
    delimiter = (_DELIMITERS | {r"\t": "\t", "space": BLANKS}).get(delimiter, delimiter)
    if not re.fullmatch(r"[\x01-\x7f]", delimiter) or delimiter in "\"'\\\r\n":
        raise InputError(f"--delimiter takes one character or {', '.join(_DELIMITERS)}, not {quoted(delimiter)}.")
    return delimiter


def _sample(text: Text, dialect: Dialect) -> list[Record]:
    """The first records: few if they are long, but enough to get past a title."""
    sample: list[Record] = []
    for record in islice(dialect.records(text, lenient=True), SAMPLE_ROWS):
        settled = len(sample) > 2 and len(sample[-1].cells) == len(sample[-2].cells) > 1
        if settled and record.start > text.start + _SAMPLE_BYTES:
            break
        sample.append(record)
    return sample


class _Fit(NamedTuple):
    """How the first records split under a dialect."""

    dialect: Dialect
    width: int  # the commonest one above 1
    share: float  # of the records that have it


def _fit(text: Text, dialect: Dialect) -> _Fit:
    widths = [len(record.cells) for record in _sample(text, dialect)]
    [(width, count)] = Counter(width for width in widths if width > 1).most_common(1) or [(1, 0)]
    return _Fit(dialect, width, count / max(len(widths), 1))


def _sniff(text: Text, delimiter: str | None) -> Dialect:
    """The dialect under which the first records split most evenly."""
    head = text.data[text.start : text.start + _HEAD_BYTES]
    present = [delimiter] if delimiter else [each for each in _NAMES if each.encode() in head] or [","]
    fits = {each: max((_fit(text, way) for way in _quotings(text, head, each)), key=_SHARE) for each in present}
    plausible = {each for each, fit in fits.items() if fit.share >= 0.5}
    decimal_commas = not re.search(rb"(?<![0-9]),|,(?![0-9])", head)
    # Blanks may be part of any cell, so they compete only with commas that may be decimal, and with
    # tabs that stand among them in every row.
    aligned = plausible == {BLANKS, "\t"} and fits[BLANKS].share == fits["\t"].share == 1
    aligned = aligned and fits[BLANKS].width > fits["\t"].width
    if plausible - ({BLANKS, ","} if decimal_commas else {BLANKS}) and not aligned:
        plausible.discard(BLANKS)
    most = max(fits[each].share for each in plausible or fits)
    best = [each for each in fits if fits[each].share == most and each in (plausible or fits)]
    if decimal_commas and BLANKS not in best and len(best) > 1 and "," in best:
        best.remove(",")
    if plausible and len(best) > 1:
        choices = " or ".join(f"--delimiter {_NAMES[each]}" for each in best)
        raise InputError(f"The first lines split evenly in more than one way; pass {choices}.")
    return fits[best[0]].dialect


def _quotings(text: Text, head: bytes, delimiter: str) -> Iterator[Dialect]:
    """The styles of quoting that the first lines suggest, the likeliest first."""

    def opens_cell(quote: str) -> bool:
        return quote.encode() in head and bool(re.search(f"(?m)(?:^|{re.escape(delimiter)}) *{quote}".encode(), head))

    if opens_cell("'") and not opens_cell('"') and _closes_quotes(text, single := Dialect(delimiter, "'")):
        yield single
    yield Dialect(delimiter)
    if b'\\"' in head:
        yield Dialect(delimiter, backslashes=True)


def _closes_quotes(text: Text, dialect: Dialect) -> bool:
    """Whether the first records close each of their quotes on its own line."""
    try:
        records = list(islice(dialect.records(text), SAMPLE_ROWS))
    except InputError:
        return False
    return not any(b"\n" in cell for record in records for cell in record.cells)
