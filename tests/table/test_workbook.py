import datetime
import io
import random
import zipfile

import openpyxl
import pytest

from satreduct.errors import InputError, LimitError, SatreductError


def xlsx(merged=(), **sheets):
    """Each sheet is a list of rows, or of cells by their addresses."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            if isinstance(rows, dict):
                sheet[row] = rows[row]
            else:
                sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(*rows, repeats=1):
    """A row is a string of one-letter cells. X is merged with the _ below it."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    filler = '<table:table-cell table:number-columns-repeated="16000"/>'
    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    body = "".join(start + "".join(map(cell.format, row)) + filler + "</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="1000000">{filler}</table:table-row>'
    body = body.replace(cell.format("_"), "<table:covered-table-cell/>")
    body = body.replace("><text:p>X", ' table:number-rows-spanned="2"><text:p>X')
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="S">{body}</table:table></office:body>')
    return file.getvalue()


def test_cells_and_lines(read, pattern):
    rows = [
        [],
        ["Title"],
        [None, "a", 2024, "day", "d"],
        [None, 1, 0.5, datetime.date(2024, 1, 5), True],
        [],
        [None, "1", "#N/A", "5 Jan 2024", False],
        [None, 2, None, datetime.datetime(2024, 1, 5, 12), "TRUE"],
    ]
    loaded = read(xlsx(S=rows), "t.xlsx")
    assert pattern(loaded) == {"a": "aab", "2024": "a??", "day": "aab", "d": "aba"}
    assert loaded.data.lines.tolist() == [4, 6, 7]


def test_a_merged_cell_fills_its_range(read, pattern):
    rows = [["Title"], ["a", "b", "d"], ["x", 0, "n"], [None, 1, "y"], [None, 1, "y"]]
    assert pattern(read(xlsx(["A1:C1", "A3:A4"], S=rows)))["a"] == "aa?"


def test_sheets(read):
    book = xlsx(Cover=[["Read me"]], One=[["a", "d"], [0, "n"]], Two=[["b", "d"], [0, "n"]])
    assert '"One"' in read(book).notes[0]
    assert [read(book, sheet=sheet).data.names for sheet in (None, "Two", "3", 2)] == [("a",), ("b",), ("b",), ("a",)]
    with pytest.raises(InputError, match='no sheet "two"; did you mean "Two"'):
        read(book, sheet="two")


def test_opendocument(read, pattern):
    assert pattern(read(ods("ad", "0n", "1X", "0_"), "t.ods")) == {"a": "aba", "d": "abb"}


@pytest.mark.parametrize("book", [xlsx(S={"A1": "a", "XFD1048576": 1}), ods("ad", repeats=10**9)], ids=["xlsx", "ods"])
def test_a_vast_sheet_is_refused_unread(read, book):
    with pytest.raises(LimitError, match="cells in a sheet"):
        read(book)


def test_damaged_workbooks(read):
    book, chance = xlsx(S=[["a", "d"], [0, "n"]]), random.Random(0)
    for _ in range(300):
        damaged = bytearray(book)
        damaged[chance.randrange(len(book) - 700, len(book))] = chance.randrange(256)
        try:
            names = read(bytes(damaged)).data.names
        except SatreductError:
            continue
        assert names == ("a",)
    with pytest.raises(InputError, match="workbook"):
        read(b"\xd0\xcf\x11\xe0" + bytes(600))


@pytest.mark.parametrize("beside", ["x", "0,5"])
def test_a_stored_fraction_is_never_read_as_thousands(read, pattern, beside):
    book = xlsx(S=[["a", "b", "d"], [1.234, beside, "n"], [1234, beside, "y"]])
    assert pattern(read(book, "t.xlsx"))["a"] == "ab"


def test_a_spreadsheet_has_fifteen_digits(read, pattern):
    rows = [
        ["a", "b", "d"],
        [0.1 + 0.7, 1234567890123456, "n"],
        [0.8, 1234567890123457, "y"],
        [0.800000000000001, 1, "y"],
    ]
    assert pattern(read(xlsx(S=rows))) == {"a": "aab", "b": "abc", "d": "abb"}


def test_a_formula_with_no_result_is_not_missing(read):
    book = xlsx(S=[["a", "b", "d"], [0, 1, "n"], [1, "=A3+1", "y"]])
    with pytest.raises(InputError, match="Cell B3 has a formula that was never computed"):
        read(book)
    assert read(book, ignore="b").data.names == ("a",)


@pytest.mark.parametrize(
    "header", [[["m#a", "cC#b", "c"]], [["a", "b", "c"], ["string", "continuous", "discrete"], ["meta", "class"]]]
)
def test_oranges_headers(read, pattern, header):
    assert pattern(read(xlsx(S=[*header, ["x", 1, "p"], ["z", 2, "NA"]]))) == {"c": "a?", "b": "ab"}
