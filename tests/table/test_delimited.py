import csv
import gzip
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.formats import body
from satreduct.table.formats.dialect import Dialect
from satreduct.table.load import load
from satreduct.table.source import Text, read_text

T = "a,b,c,d\n0,0,0,n\n1,1,0,y\n0,1,1,y\n"
EXPECTED = {"a": "aba", "b": "abb", "c": "aab", "d": "abb"}


def each_cell(form):
    return "".join(",".join(form.format(cell) for cell in line.split(",")) + "\n" for line in T.splitlines())


SAME_AS_T = {
    "clean": T,
    "windows": T.replace("\n", "\r\n"),
    "old mac": T.replace("\n", "\r"),
    "no last line ending": T.rstrip(),
    "dos end mark": T + "\x1a",
    "semicolons": T.replace(",", ";"),
    "tabs": T.replace(",", "\t"),
    "bars": T.replace(",", "|"),
    "aligned": "  a b\tc   d\n  0 0 0   n\n  1 1 0   y\n  0 1 1   y  \n",
    "blanks after commas": T.replace(",", ", "),
    "no-break spaces": each_cell("\xa0{}\xa0"),
    "quoted": each_cell('"{}"'),
    "quoted within blanks": each_cell(' "{}" '),
    "single quotes": each_cell("'{}'"),
    "sep line": "sep=;\n" + T.replace(",", ";"),
    "empty rows": "\n" + T.replace("n\n", "n\n\n,,,\n  \n") + ",,,\n",
    "double spaced": T.replace("\n", "\n\n"),
    "title": "Trial results\n" + T,
    "title with commas": "Trial, site 4, May\n\n" + T,
    "padded title": "Trial,,,\n,,,\n" + T,
    "title of as many words": "Results of the trial\n" + T.replace(",", "\t"),
    "title with a stray quote": '"Trial results\n' + T,
    "comments": "# made by a, b, c, d, e\n# in May\n" + T,
    "separator after every row": T.replace("\n", ",\n"),
    "separator after data rows": T.replace("n\n", "n,\n").replace("y\n", "y,\n"),
    "separator after the header": T.replace("d\n", "d,\n"),
    "empty first column": "".join("," + line for line in T.splitlines(keepends=True)),
    "byte-order mark": T.encode("utf-8-sig"),
    "utf-16": T.encode("utf-16"),
    "gzip": gzip.compress(T.encode()),
    "gzip in two members": gzip.compress(T[:9].encode()) + gzip.compress(T[9:].encode()),
}


@pytest.mark.parametrize("content", SAME_AS_T.values(), ids=SAME_AS_T)
def test_layout_changes_nothing(read, pattern, content):
    assert pattern(read(content)) == EXPECTED


def test_standard_input(monkeypatch, pattern):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(T.encode()))))
    assert pattern(load("-")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c,d / 0,0,0,n / 1,1,y / 0,1,1,y", "Line 3 has 3 cells, but the table has 4"),
        ("a,b,c,d / 0,0,0,n / 1,1,0,1,y / 0,1,1,y", "Line 3 has 5 cells, but the table has 4"),
        ("a,b,d / 0,0,n, / 1,y, / 1,1,y,", "Line 3 has 3 cells"),
        ("a,b,d / 0,0,n, / 1,5,1,y / 1,1,y,", "Line 3 has 4 cells, but the table has 3"),
        ("a,b,d / r1,0,0,n / r1,1,1,y", "Line 2 has 4 cells, but the table has 3"),
        ("a, b, d / 0, 0, n / 1, y / 1, 1, y", "Line 3 has 2 cells"),
        ('a,d / 0,n / "1,y / 2,y', "Line 3 opens a quote"),
        ('a,d / "0,n / "1",y', "Line 2 opens a quote"),
        ('a,d / 0,n / 1,"y', "Line 3 opens a quote"),
        ("a,a,d / 0,0,n", 'Columns 1 and 2 are both named "a" on line 1'),
        ("0,0,m / 1,1,y / 0,1,n", "Line 1 looks like data.*header=True.*header=False"),
        ("a,d / 0,n / a,d / 1,y", "recurs on line 3"),
        ("w,h,d / kg,cm, / 70,180,y / 60,170,n", "Line 2 .* row of units"),
        ("k,n,d / x,1,y / z,2,n / Total,3,", "Line 4 .* row of totals"),
        ("x,y;d / p,q;n / r,s;y", "delimiter=.comma. or delimiter=.semicolon"),
        ('a b\td / 1 2\t"x z" / 3 4\ty', "delimiter=.tab. or delimiter=.blanks"),
        ("a,b,d", "no rows"),
        ("\n \n", "empty"),
        ("d / n / y", "only one column"),
        (gzip.compress(T.encode())[:-12], "Cannot read"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_refusals_name_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_no_such_file(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("a,d / #1,n / #2,y", ["#1", "#2"]),
        ('a,d / "x, ""z""",n / "p\nq",y', ['x, "z"', "p\nq"]),
        ('a,d / 5" disk,n / "big" cat,y', ['5" disk', '"big" cat']),
        ("a,d / 't Hooft,n / 5',y", ["'t Hooft", "5'"]),
        ('a,d / "say \\"x\\", then",n / z,y', ['say "x", then', "z"]),
        ('a,d / "C:\\",n / "D:\\",y', ["C:\\", "D:\\"]),
        ("a;d / 1,5;n / 2,5;y", ["1.5", "2.5"]),
        ("a d / 1,5 n / 2,5 y", ["1.5", "2.5"]),
        ('a d / "New York" n / Rome y', ["New York", "Rome"]),
        ("a b,d / x y,n / p q,y", ["x y", "p q"]),
        ("a,d / c,e / c, / d,c", ["c", "c", "d"]),
    ],
)
def test_cells(read, content, cells):
    assert [row[0] for row in read(content).preview()[1:]] == cells


def test_lines_count_what_was_skipped(read):
    loaded = read('Title /  / a,b,d / 0,"x,\ny",n /  / 1,z,y')
    assert loaded.data.lines.tolist() == [4, 7]
    assert loaded.data.row_numbers.tolist() == [1, 2]
    assert (loaded.facts["skipped_rows"], loaded.facts["header_line"]) == (2, 3)
    assert any('"Title"' in note for note in loaded.notes)
    assert any("line 4 runs over several lines" in note for note in loaded.notes)


def test_options_override_what_is_found(read, pattern):
    assert pattern(read("x,y;d / p,q;n / r,s;y", delimiter="semicolon")) == {"x,y": "ab", "d": "ab"}
    assert pattern(read("x:d / 0:n / 1:y", delimiter=":")) == {"x": "ab", "d": "ab"}
    assert pattern(read("w,x,y,z\n" + T, skip_rows=1)) == EXPECTED
    assert pattern(read("1,2 / 1,2 / 3,4", header=True)) == {"1": "ab", "2": "ab"}
    assert read("é,d / 0,n".encode("cp437").replace(b" / ", b"\n"), encoding="cp437").data.names == ("é",)


def test_without_a_header_every_row_is_data(read, pattern):
    expected = {"a1": "aba", "a2": "?ab", "a3": "?ab"}
    assert pattern(read("1,, / 2,x,n / 1,z,y", header=False)) == expected
    assert pattern(read("|1x3 Cross validator / 1,?,? / 2,x,n / 1,z,y", "adult.data")) == expected
    assert pattern(read("1,2,n", header=False)) == {"a1": "a", "a2": "a", "a3": "a"}


def test_an_unnamed_column_goes_by_its_number(read):
    assert read(",a,d / 0,x,n / 1,x,y", use="column 1").data.names == ("column 1", "a")


@pytest.mark.parametrize(
    ("encoding", "names", "words"),
    [
        ("gbk", ("天气情况", "温度高低"), ("晴朗的天空", "今天下大雨", "多云转阴天")),
        ("cp1252", ("température", "été"), ("très élevée", "fraîche", "modérée")),
    ],
)
def test_other_encodings_are_named(read, encoding, names, words):
    text = ",".join(names) + "\n" + "".join(f"{word},{word}\n" for word in words * 5)
    loaded = read(text.encode(encoding))
    assert loaded.preview()[:2] == [list(names), [words[0]] * 2]
    assert any(loaded.facts["encoding"] in note for note in loaded.notes)


@pytest.mark.parametrize(
    "options",
    [{"encoding": "nope"}, {"encoding": "ascii"}, {"delimiter": "::"}, {"skip_rows": -1}, {"sheet": 1}, {"dates": "x"}],
)
def test_a_bad_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", ".")):
        read("é" + T, **options)


def test_read_text_keeps_line_endings(tmp_path):
    (tmp_path / "list.gz").write_bytes(gzip.compress("é\r\nb\n".encode("utf-8-sig")))
    assert read_text(tmp_path / "list.gz") == "é\r\nb\n"


@pytest.mark.parametrize(("copies", "unwanted"), [(1, "pyarrow"), (30_000, "pyarrow.compute")])
def test_plain_csv_imports_nothing_slow(tmp_path, copies, unwanted):
    (tmp_path / "t.csv").write_text(T + T[8:] * copies)
    program = "import sys; from satreduct.table.load import load; load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, tmp_path / "t.csv"], text=True).split()
    assert not {"pandas", "numba", "chardet", unwanted}.intersection(modules)


@given(st.lists(st.lists(st.text("x,\"' \n"), min_size=1, max_size=4), max_size=4), st.booleans())
def test_cells_come_back_as_the_csv_module_wrote_them(rows, backslashes):
    file = io.StringIO()
    escapes = {"doublequote": False, "escapechar": "\\"} if backslashes else {}
    csv.writer(file, quoting=csv.QUOTE_ALL, **escapes).writerows(rows)
    dialect = Dialect(",", backslashes=backslashes)
    found = [dialect.spell_all(record.cells) for record in dialect.records(Text.of(file.getvalue().encode()))]
    assert found == [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("| a | d | / |---|:-:| / | p | n | / | q | y |", "Line 2 looks like a rule"),
        ("a  d / -- -- / p  n", "Line 2 looks like a rule"),
        ('[{"a":1,"d":"n"}, / {"a":2,"d":"y"}, / {"a":3,"d":"y"}]', "looks like JSON"),
        ('{"a":1,"d":"n"} / {"a":2,"d":"y"}', "looks like JSON"),
        ("a,d / 9:00,n / 09:00,y", "spellings"),
    ],
)
def test_what_would_be_misread_as_data(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_hash_in_a_name_is_not_always_oranges(read):
    assert read("C#dev,S#,#3,d / 0,0,0,n / 1,1,1,y").data.names == ("C#dev", "S#", "#3")


def test_a_minus_before_the_currency(read, pattern):
    assert pattern(read("a,d / $5,n / $5.00,n / -$5,y / $-5,y"))["a"] == "aabb"


def test_rows_to_skip_must_be_a_number(read):
    with pytest.raises(InputError, match="whole number"):
        read("a,d / 0,n", skip_rows="1")


def test_a_line_of_blanks_leaves_a_tall_file_to_arrow(read, pattern, monkeypatch):
    tuned.change(arrow_bytes=0)
    tuned.change(arrow_rows=0)
    monkeypatch.setattr(body, "_by_records", None)
    loaded = read("a,b,d\np,0,n\n \t\nq,0,y\n,\n  \np,1,y\n ")
    assert pattern(loaded) == {"a": "aba", "b": "aab", "d": "abb"}
    assert loaded.data.lines.tolist() == [2, 4, 7]


def test_a_file_still_reads_when_arrow_cannot_start_its_threads(read, pattern, monkeypatch):
    import pyarrow as pa

    def refuse(*_):
        raise pa.ArrowException("Failed to launch worker thread")

    tuned.change(arrow_bytes=0)
    tuned.change(arrow_rows=0)
    monkeypatch.setattr("pyarrow.csv.read_csv", refuse)
    assert pattern(read("a,d / p,n / q,y")) == {"a": "ab", "d": "ab"}


def test_a_column_with_no_values_is_pointed_out(read):
    assert "Every cell is missing in a." in read("a,b,d / ,0,n / ?,1,y").notes
