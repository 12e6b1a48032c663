"""The readers, and the choice among them, which the content of a file decides."""

import re
from pathlib import Path

from satreduct.errors import InputError, Message, Option
from satreduct.table.formats import families
from satreduct.table.grid import Grid
from satreduct.table.loaded import Loaded
from satreduct.table.options import ReadOptions
from satreduct.table.source import ZIP_MAGIC, FilePath, Text, as_utf8, read_bytes, read_content
lazy from satreduct.table.formats import arff, delimited, isf, rses
lazy from satreduct.table.formats.frames import read_parquet
lazy from satreduct.table.formats.workbook import read_workbook

_FOR_TABLES = (
    *("decision", "ignore", "use", "transpose", "labels", "header", "delimiter"),
    *("na", "spellings", "decimal", "dates", "discretize", "cuts"),
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_MAGIC, b"\xd0\xcf\x11\xe0"))


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data


def _opens_with(text: Text, comment: bytes, start: bytes) -> bool:
    """Whether the first line, apart from blank ones and comments, starts so."""
    opening = re.compile(rb"(?>\s++|(?:%b)[^\n]*+)*+(?:%b)" % (comment, start), re.IGNORECASE)
    return bool(opening.match(text.data, text.start))


def read_file(path: FilePath, options: ReadOptions) -> Grid | Loaded:
    """The grid of a table, or a set family, which needs no coding."""
    data, name = read_content(path)
    if is_workbook(data) and not options.sets:
        options.refuse(["delimiter", "encoding"], "applies to text, and this input is a workbook")
        return read_workbook(data, options)
    options.refuse(["sheet"], "applies to Excel and OpenDocument tables, and this input is neither")
    if is_parquet(data) and not options.sets:
        options.refuse(["header", "delimiter", "encoding", "skip_rows"], "does not apply to a Parquet file")
        return read_parquet(data)
    data, encoding = as_utf8(data, options.encoding)
    text = Text.of(data).skip(options.skip_rows or 0)
    if (hgr := _opens_with(text, rb"c\b", rb"p[ \t]+hs[ \t]")) or options.sets:
        options.refuse(_FOR_TABLES, "applies to tables, and this input is a family of sets")
        return families.read_hgr(text) if hgr else families.read_dat(text)
    notes = [] if encoding == "utf-8" else [Message(f"Read as {encoding}; ", Option("encoding"), " overrides that.")]
    return _read_table(text, Path(name), options).noting(*notes, encoding=encoding)


def _read_table(text: Text, path: Path, options: ReadOptions) -> Grid:
    for comment, start, read in (
        (rb"%", rb"@(?:relation|attribute)\s", arff.read_arff),
        (rb"[#$%]", rb"(?:TABLE[ \t][^\n]*+\s++(?>[#$%][^\n]*+\s++)*+)?ATTRIBUTES[ \t]+\d+[ \t]*\n", rses.read_rses),
        (rb"#", rb"\\b(?:egin(?:header)?)?\s", rses.read_rseslib),
        (rb"[#%]|\*\*(?!ATTRIBUTES)", rb"\*\*ATTRIBUTES", isf.read_isf),
    ):
        if _opens_with(text, comment, start):
            options.refuse(["header", "delimiter"], "does not apply to a file that declares its attributes")
            return read(text)
    if options.delimiter is None and _opens_with(text, rb"#", rb'(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:'):
        raise InputError("The input looks like JSON; save it as CSV, or pass ", Option("delimiter"), " if it is not.")
    suffix = path.suffix.lower()
    if suffix == ".hdr":
        raise InputError("A .hdr file only describes columns; give the .dat file beside it.")
    if suffix in (".dat", ".trn", ".tst") and (header := path.with_suffix(".hdr")).is_file():
        return rses.read_rseslib(text, Text.of(as_utf8(read_bytes(header), options.encoding)[0]))
    try:
        return delimited.read_delimited(text, suffix, options)
    except InputError as error:
        if suffix == ".dat" and families.holds_only_integers(text):
            raise InputError(error.message, " For a family of sets, pass ", Option("sets", True), ".") from None
        raise
