"""Files as other tools write them, and tables that come with no header."""

import bz2
import gzip
import io
import lzma
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.formats import body, read_file
from satreduct.table.formats.frames import read_frame
from satreduct.table.options import ReadOptions

X = {"a": "aabb", "b": "abab", "d": "abba"}
X_CSV = b"a,b,d\n0,0,n\n0,1,y\n1,0,y\n1,1,n\n"


@pytest.fixture(params=["records", "arrow"])
def either_way(request):
    if request.param == "arrow":
        tuned.change(arrow_bytes=0, arrow_rows=0)


@pytest.fixture
def grid(tmp_path):
    def grid(content):
        (tmp_path / "t").write_text(content.replace(" / ", "\n"))
        return read_file(tmp_path / "t", ReadOptions())

    return grid


@pytest.mark.parametrize("delimiter", " \t,;")
@pytest.mark.parametrize("quote", ['"', ""])
def test_write_table_leaves_the_header_one_short(grid, either_way, delimiter, quote):
    text = "'a'_'b'_'d' / '1'_0_0_'n' / '2'_0_1_'y' / '3'_1_0_'y' / '4'_1_1_'n'"
    found = grid(text.replace("_", delimiter).replace("'", quote))
    assert found.names[1:] == ["a", "b", "d"]
    assert [heading.unnamed for heading in found.headings] == [True, False, False, False]
    assert found.columns[0].cells() == ["1", "2", "3", "4"]


def test_a_title_one_cell_short_is_no_header(read):
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read("Trial, May / id,a,d / x1,p,n / x2,p,y / x3,q,y")


@pytest.mark.parametrize("first", [",", '"",', "Unnamed: 0,"])
def test_a_column_with_no_name_is_known_as_such(grid, first):
    assert [heading.unnamed for heading in grid(first + "a,d / 0,p,n / 1,q,y").headings] == [True, False, False]


@pytest.mark.parametrize("text", ["x", "x, z"])
def test_a_bare_na_among_quoted_cells_is_missing(read, pattern, either_way, text):
    content = f'"a","b","c","d" / "{text}",TRUE,NA,"n" / NA,NA,EU,"y" / "NA",FALSE,EU,NA / "{text}",TRUE,NA,"y"'
    assert pattern(read(content)) == {"a": "a?ba", "b": "a?ba", "c": "abba", "d": "ab?b"}


def test_delimiters_in_quotes_leave_a_tall_file_to_arrow(read, monkeypatch):
    tuned.change(arrow_bytes=0, arrow_rows=0)
    monkeypatch.setattr(body, "_by_records", None)
    tuned.change(split_bytes=3)
    assert read('a d / "New York" n / "a ""b"" c" y').preview()[1:] == [["New York", "n"], ['a "b" c', "y"]]


@pytest.mark.parametrize(
    "above",
    ["", "4 3 / ", "% Exported from ROSETTA by me. / % / % my own table / % / % 4 objects, 3 attributes. /  / "],
)
@pytest.mark.parametrize("delimiter", "\t ,")
def test_rosetta(read, pattern, above, delimiter):
    rows = "a_b_d / Integer_Float(2)_String / 0_0.254_01 / 0_0.25_1 / % why / Undefined_0.255_1 / 1_0.26_Undefined"
    loaded = read(above + rows.replace("_", delimiter))
    assert pattern(loaded) == {"a": "aa?b", "b": "aabb", "d": "abb?"}
    assert loaded.facts["format"] == "rosetta"


@pytest.mark.parametrize("name", ["t.data", "t.txt"])
@pytest.mark.parametrize("counts", ["4 3", "4 2", "4 3 2"])
def test_a_line_of_counts_is_a_title(read, counts, name):
    rows = "0 0 5 n / 0 1 5 y / 1 0 5 y / 1 1 5 n" if counts == "4 3 2" else "0 0 n / 0 1 y / 1 0 y / 1 1 n"
    loaded = read(f"{counts} / {rows}", name)
    assert loaded.data.lines.tolist() == [2, 3, 4, 5]


def test_a_short_first_row_is_no_line_of_counts(read):
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read("0 1 / 0 1 0 / 0 1 1", "t.data")


def test_numbers_above_numbers_with_a_recurring_decision_are_data(read, pattern):
    loaded = read("5.1,3.5,p / 4.9,3.0,p / 6.2,2.9,q")
    assert pattern(loaded) == {"a1": "abc", "a2": "abc", "a3": "aab"}
    assert any("no header" in note for note in loaded.notes)
    for decision in 1, "1", "a1":
        assert read("p,5.1,3.5 / p,4.9,3.0 / q,6.2,2.9", decision=decision).data.rows == 3


@pytest.mark.parametrize(
    "content",
    [
        "sunny,hot,no / rain,cold,yes / overcast,mild,no / rain,mild,yes",
        "0,1,2 / 5,3,2 / 4,3,1",
        "1,2,3 / 5,3,3 / 4,3,1",
        "2019,2020,class / 5,3,n / 2019,2020,class / 4,3,y",
        "x1,sunny,5.1,p / x2,rain,4.9,q / x3,rain,5.0,r",
        "7,, / 2,5,n / 1,6,n / 1,6,y",
    ],
)
def test_a_first_row_that_may_be_data_is_asked_about(read, content):
    with pytest.raises(InputError, match=r"looks like data.*header=True.*header=False"):
        read(content)


def test_a_data_file_may_have_a_header_after_all(read, pattern):
    assert pattern(read(X_CSV, "t.data")) == X
    with pytest.raises(InputError, match="shares no cell"):
        read("sky,play" + " / sunny,no / rain,yes" * 4, "t.data")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Signs,,Result / a,b,d / p,p,n / p,q,y / q,p,y", "Line 2 may name the columns.*skip_rows=1"),
        ("a,b,d / int,str,str / 1,p,n / 2,q,y", "Line 2 looks like a row of types"),
        ('a,b,d / 0,"p,n / 1,q,y / 1,r",y / 0,s,n', "A quote on line 2 takes in the rows below it"),
        ("1,5,n / 2,6,n / Total,11,", "looks like data|row of totals"),
    ],
)
def test_rows_that_are_no_data_stop_the_run(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "t.data" if "Total" in content else "t.csv")


def test_words_below_the_table_are_no_row(read, pattern):
    loaded = read(X_CSV + b",,\nSource: the trial,,\nMay 2026,,\n")
    assert (pattern(loaded), loaded.facts["numeric"]) == (X, ["a", "b"])
    assert read(X_CSV + b"x,,\n").data.rows == 5


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    "t.data.gz": gzip.compress,
    "t.data.bz2": bz2.compress,
    "t.data.xz": lzma.compress,
    "t.zip": lambda data: zipped(**{"in/": "", "in/t.data": data, "__MACOSX/in/._t.data": "x"}),
}


@pytest.mark.parametrize("name", PACKERS)
def test_packed(read, pattern, name):
    pack = PACKERS[name]
    assert pattern(read(pack(X_CSV), "no suffix")) == X
    assert read(pack(b"p,n\nq,y\n"), name).data.rows == 2
    with pytest.raises(InputError, match="Cannot read"):
        read(pack(X_CSV)[:-30], name)


def test_an_archive_of_several_files_names_them(read):
    with pytest.raises(InputError, match="holds train, test; unpack"):
        read(zipped(train=X_CSV, test=X_CSV))


@pytest.mark.parametrize(
    "header",
    [
        "a\tb\td / d\tc\td / \t\tclass",
        "p q\\ r\t0 1\tn y / ".join(["a\tb\td / ", "\t\t"]),
        "D#a\tC#b\tDc#d",
        "a\tb\tcD#d",
        "a\tb\tc#d",
    ],
)
def test_orange(read, pattern, either_way, header):
    loaded = read(header + " / p\t0\tn / q r\tnan\ty / NA\t.\ty / p\t1 / ~", "t.txt")
    assert pattern(loaded) == {"a": "ab?a?", "b": "a??b?", "d": "abb??"}


def test_text_with_blanks_is_no_list_of_oranges(read):
    assert read("a,d /  / very hot,no play /  / very cold,do play", header=True).data.rows == 2


def test_rses_marks_and_decimals(read, pattern):
    header = "TABLE t / ATTRIBUTES 3 / a numeric 1 / b symbolic / d symbolic / OBJECTS 4 / "
    loaded = read(header + "0.29 null n / 0.2 Missing y / 0.3 p y / Null p n")
    assert pattern(loaded) == {"a": "aab?", "b": "??aa", "d": "abba"}
    assert any("decimals" in note for note in loaded.notes)


def test_a_dot_that_ends_each_row_of_rseslib(read, pattern):
    header = "\\beginheader / d decision nominal / a conditional numeric / \\endheader / "
    assert pattern(read(header + "n,1.5. / y,?. / y,1.50.")) == {"a": "a?a", "d": "abb"}


@pytest.mark.parametrize("declared", ["string", """{x,'x ',"?",'','5%'}"""])
def test_what_arff_quotes_is_a_value(read, pattern, either_way, declared):
    header = f"@relation r / @attribute 'a ' {declared} / @attribute b real / @attribute d {{'5%',z}} / @data / "
    rows = """x,1,z / 'x ',' 1',z / "?",1,z / '?',1,z / '',1,z / ?,1,'5%' / "x",1,z"""
    assert pattern(read(header + rows)) == {"a": "abccd?a", "b": "aaaaaaa", "d": "aaaaaba"}


@pytest.mark.parametrize("name", ["Größe", "Temp °C", "año"])
def test_a_short_file_from_windows(read, name):
    assert read(f"{name},b,d\n0,0,n\n1,1,y\n".encode("cp1252")).data.names[0] == name


def test_isf_preferences(grid):
    attributes = "**ATTRIBUTES / + a: [low, high] / + b: (continuous) / + c: [p, q] / + d: [n, y] / **PREFERENCES / "
    found = grid(attributes + "a: gain / b: cost / c: none / **EXAMPLES / high 1 p n")
    assert [(each.preference, each.ordered) for each in found.headings[:3]] == [
        ("gain", True),
        ("cost", False),
        ("none", False),
    ]
    with pytest.raises(InputError, match="Line 7 should be"):
        grid(attributes + "e: gain / **EXAMPLES / high 1 p n")


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, lambda frame: pl.DataFrame(frame.to_dict("list"), ENUM)])
def test_ordered_categoricals_keep_their_order(convert):
    frame = pd.DataFrame({"a": pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True)})
    [heading] = read_frame(convert(frame)).headings
    assert (heading.ordered, heading.domain) == (True, ("low", "mid", "high"))


ENUM = {"a": pl.Enum(["low", "mid", "high"])}


def test_an_index_names_the_rows_unless_it_only_counts_them():
    frame = pd.DataFrame({"a": [0, 1, 1], "b": ["p", "q", "r"], "d": [0, 1, 0]})
    assert read_frame(frame).row_labels is None
    assert list(read_frame(frame[1:]).row_labels) == ["1", "2"]
    assert list(read_frame(frame.set_index(["b", "a"])).row_labels) == ["p 0", "q 1", "r 1"]
