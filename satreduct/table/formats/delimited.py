"""Delimited text: CSV and its relatives, and UCI `.data`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from satreduct.base.names import quoted
from satreduct.errors import InputError, Option
from satreduct.table.formats.body import ragged, read_body
from satreduct.table.formats.declarations import find_declaration
from satreduct.table.formats.dialect import BLANKS, Dialect, Record
from satreduct.table.formats.layout import SAMPLE_ROWS, count_titles, extent, starts_with_names, with_headings
from satreduct.table.grid import Grid
from satreduct.table.options import ReadOptions
from satreduct.table.source import Text

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "blanks": BLANKS}
_NAMES = {delimiter: name for name, delimiter in _DELIMITERS.items()}
_SAMPLE_BYTES = 1 << 13
_HEAD_BYTES = 1 << 17  # searched for delimiters and quotes
_COMMENTS = re.compile(rb"(?>[%#][^\n]*+\n++)*+(?=[^\n]++\n++[^\n])")  # above at least two other lines
_SHARE = attrgetter("share")


def read_delimited(text: Text, suffix: str, options: ReadOptions) -> Grid:
    text, declared = after_sep_line(text)
    dialect = _sniff(text, declared if options.delimiter is None else _named(options.delimiter))
    facts = {"format": "delimited", "delimiter": _NAMES.get(dialect.delimiter, dialect.delimiter)}
    sample = _sample(text, dialect)
    if not sample:
        raise InputError("The input is empty.")
    rows = [(record.line, dialect.spell_all(record.cells)) for record in sample]
    bare = suffix == ".data"  # as at UCI
    titles = count_titles(rows, options, bare)
    if declaration := find_declaration(rows, titles, options, dialect.delimiter == "\t", suffix):
        below = text.skip(declaration.line + 1 - text.line)
        below = below.without_comments(declaration.comments) if declaration.comments else below
        body = read_body(below, dialect, len(declaration.headings), declaration.padded)
        return declaration.above(replace(body, facts=facts))
    # The sample forgave broken quotes, which only a title may have.
    top = list(islice(dialect.records(Text(text.data, sample[titles].start, sample[titles].line)), 2))
    line, first = top[0].line, dialect.spell_row(top[0].cells)
    body = Grid([])
    if len(top) == 2:
        below, others = Text(text.data, top[1].start, top[1].line), [cells for _, cells in rows[titles + 1 :]]
        if options.header is not False and (labelled := _below_short_header(below, dialect, top[0], others, options)):
            body, first, bare = labelled, ["", *first], False
        else:
            body = _read_below(below, dialect, first, others)
        body = _checking_quotes(body, dialect) if text.data.find(b'"', below.start) >= 0 else body
    return with_headings(replace(body, facts=facts), (line, first), rows[:titles], options, bare)


def after_sep_line(text: Text) -> tuple[Text, str | None]:
    """The text below Excel's `sep=;` and the delimiter that it declares, if there is such a line."""
    declared = re.compile(rb'"?sep=([\t -/:-@|~^])"?[,;\t]*\n', re.IGNORECASE).match(text.data, text.start)
    return (text.skip(1), _named(declared[1].decode())) if declared else (text, None)


def dialect_of(text: Text, delimiter: str) -> Dialect:
    """The style of quoting under which the first records split most evenly."""
    return _best_fit(text, delimiter).dialect


def _below_short_header(
    text: Text, dialect: Dialect, header: Record, sample: list[list[str]], options: ReadOptions
) -> Grid | None:
    """The rows, if each starts with a label that the header has no cell for, as R's `write.table` leaves it."""
    width = len(header.cells) + 1
    if {len(cells) for cells in sample} != {width} or not any(cells[-1] for cells in sample):
        return None
    body = read_body(text, dialect, width)
    labelled = len(set(body.columns[0].spellings)) == body.rows or options.transpose
    # A title may be one cell short too, and then the real header would become a row.
    titled = body.rows > 3 and not header.cells[0].startswith(b'"') and starts_with_names(body)
    return body if labelled and not titled else None


def _read_below(text: Text, dialect: Dialect, first: list[str], sample: list[list[str]]) -> Grid:
    """The rows below `first`. Either it or they may end in separators that the other lacks."""
    widths = Counter(len(cells) for cells in sample if extent(cells) <= len(first) and len(cells) >= extent(first))
    body = read_body(text, dialect, max(widths, key=lambda width: (widths[width], -width), default=len(first)))
    for column in body.columns[len(first) :]:
        if any(column.spellings) and body.lines is not None:
            raise ragged(body.lines[column.holds("").argmin()], len(body.columns), len(first))
    return body


def _checking_quotes(body: Grid, dialect: Dialect) -> Grid:
    """Two stray quotes in a column make one cell of all the rows between them."""
    last = len(body.columns) - 1
    notes: list[str] = []
    for at, column in enumerate(body.columns):
        for cell in (cell for cell in column.spellings if "\n" in cell and dialect.delimiter in cell):
            counts = [line.count(dialect.delimiter) for line in cell.split("\n") if line]
            if counts == [last - at, *[last] * (len(counts) - 2), at]:
                place = body.place(column.holds(cell))
                raise InputError(f"A quote on {place} takes in the rows below it; close it on its own line.")
            notes = notes or [f"A quoted cell on {body.place(column.holds(cell))} runs over several lines."]
    return body.noting(*notes)


def _named(delimiter: str) -> str:
    delimiter = (_DELIMITERS | {r"\t": "\t", "space": BLANKS}).get(delimiter, delimiter)
    if not re.fullmatch(r"[\x01-\x7f]", delimiter) or delimiter in "\"'\\\r\n":
        choices = ", ".join(_DELIMITERS)
        raise InputError(Option("delimiter"), f" takes one character or {choices}, not {quoted(delimiter)}.")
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


def _best_fit(text: Text, delimiter: str) -> _Fit:
    head = text.data[text.start : text.start + _HEAD_BYTES]
    return max((_fit(text, dialect) for dialect in _quotings(text, head, delimiter)), key=_SHARE)


def _sniff(text: Text, delimiter: str | None) -> Dialect:
    """The dialect under which the first records split most evenly."""
    if comments := _COMMENTS.match(text.data, text.start):
        text = text.skip(comments[0].count(b"\n"))
    head = text.data[text.start : text.start + _HEAD_BYTES]
    present = [delimiter] if delimiter else [each for each in _NAMES if each.encode() in head] or [","]
    fits = {each: _best_fit(text, each) for each in present}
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
        choices = [part for each in best for part in (" or ", Option("delimiter", _NAMES[each]))]
        raise InputError("The first lines split evenly in more than one way; pass ", *choices[1:], ".")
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
