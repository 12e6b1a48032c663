"""Attributes as rows, and decisions in a second file."""

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from satreduct.errors import InputError
from satreduct.table.load import ReadOptions, from_arrays, load

CONDITIONS = {"a": "aabb", "b": "abab"}
GENES = "gene,s1,s2,s3,s4 / a,0,0,1,1 / b,0,1,0,1"
SAMPLES = "sample,a,b / s1,0,0 / s2,0,1 / s3,1,0 / s4,1,1"
CLASSES = "s4,n / s1,n / s3,y / s2,y"
BY_NAME = {"s4": "n", "s1": "n", "s3": "y", "s2": "y"}


@pytest.fixture
def labels(tmp_path):
    def labels(content):
        (tmp_path / "labels").write_text(content.replace(" / ", "\n"))
        return tmp_path / "labels"

    return labels


@pytest.mark.parametrize(
    "header", ["gene,s1,s2,s3,s4 / ", ",s1,s2,s3,s4 / ", "s1,s2,s3,s4 / ", ",0,1,2,3 / ", "Trial / id,p,q,r,s / ", ""]
)
def test_transpose(read, pattern, header):
    loaded = read(header + "a,0,0,1,1 / b,0,1,0,1 / d,n,y,y,n", transpose=True)
    assert pattern(loaded) == CONDITIONS | {"d": "abba"}
    assert (loaded.data.row_labels is None) == (not header)


def test_the_decision_may_be_the_first_row(read, pattern):
    loaded = read("d,n,y,y,n / a,0,0,1,1 / b,0,1,0,1", transpose=True, decision="d")
    assert pattern(loaded) == CONDITIONS | {"d": "abba"}


def test_rows_with_no_names(read, pattern):
    assert pattern(read("0,0,1,1 / 0,1,0,1 / 0,1,1,0", transpose=True)) == {"a1": "aabb", "a2": "abab", "a3": "abba"}


def test_descriptions_of_genes_are_no_object(read, labels):
    genes = "#1.2 / 3\t4 / Name\tAbout\ts1\ts2\ts3\ts4 / 7157\tp53\t0\t0\t1\t1 / 672\tna\t0\t1\t0\t1 / 1\tx\t0\t0\t0\t1"
    loaded = read(genes, transpose=True, labels=labels(CLASSES))
    assert (loaded.data.names, loaded.data.rows) == (("7157", "672", "1"), 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GENES + " / a,1,1,1,1", '"a" is on both line 2 and line 4'),
        ("gene,101,102,103 / a,0,0,1 / d,n,y,y", "may number the objects.*header=True"),
        ("g,s1,s2,s3,s4,s5,s5 / a,0,0,1,1,1,1 / d,n,y,y,n,n,n", "repeats a name"),
    ],
)
def test_refused_transpositions(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, transpose=True)


@pytest.mark.parametrize(
    "content",
    [GENES + " / class,n,y,y,n", "a,0,0,1,1 / b,0,1,0,1 / class,n,y,y,n", "class,n,y,y,n / a,0,0,1,1 / b,0,1,0,1"],
)
def test_a_decision_that_starts_a_row_suggests_transposing(read, content):
    with pytest.raises(InputError, match=r"first cell of a row.*transpose"):
        read(content, decision="class")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CLASSES, "decision"),
        (CLASSES.replace(",", " "), "decision"),
        ("sample,kind / " + CLASSES, "kind"),
        ("Trial, site 4 /  / sample;kind / " + CLASSES.replace(",", ";"), "kind"),
        (",0 / " + CLASSES, "decision"),
        ('"kind" / "s4" "n" / "s1" "n" / "s3" "y" / "s2" "y"', "kind"),
        ("n,s4 / n,s1 / y,s3 / y,s2", "decision"),
        (",sample,Class,batch / 0,s4,n,1 / 1,s1,n,1 / 2,s3,y,1 / 3,s2,y,", "Class"),
    ],
)
@pytest.mark.parametrize("table", [GENES, GENES.removeprefix("gene,"), SAMPLES])
def test_labels_are_joined_by_name(read, pattern, labels, table, content, name):
    loaded = read(table, transpose=table != SAMPLES, labels=labels(content))
    assert pattern(loaded) == CONDITIONS | {name: "abba"}
    assert list(loaded.data.row_labels) == ["s1", "s2", "s3", "s4"]


def test_the_decision_chooses_among_the_columns_of_the_labels(read, pattern, labels):
    path = labels("sample,stage,batch / s4,n,1 / s1,n,1 / s3,y,1 / s2,y,2")
    with pytest.raises(InputError, match="any of stage, batch; name it with decision"):
        read(SAMPLES, labels=path)
    assert pattern(read(SAMPLES, labels=path, decision="batch")) == CONDITIONS | {"batch": "abaa"}
    with pytest.raises(InputError, match="decision must name one of their columns"):
        read(SAMPLES, labels=path, decision="b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("s1,n / s3,y / s2,y", "no label for s4"),
        (CLASSES + " / s5,y", "no row for s5"),
        ("s5,other / " + CLASSES, "no row for s5"),
        ("control,n / " + CLASSES, "no row for control"),
        (CLASSES.replace("s3", "S3"), "no label for s3. The table has no row for S3"),
        (CLASSES + " / s1,y", '2 labels are given for "s1"'),
        ("n / y / y / n", "None of them names a row of the table, such as s1"),
        ("", "None of them"),
    ],
)
def test_a_label_in_only_one_of_the_two_is_named(read, labels, content, message):
    with pytest.raises(InputError, match=message):
        read(GENES, transpose=True, labels=labels(content))


@pytest.mark.parametrize("header", [",sample,class", "n,id,class"])
def test_numbers_of_rows_are_not_taken_for_the_names(read, pattern, labels, header):
    path = labels(header + " / 1,4,n / 2,3,n / 3,2,n / 4,1,y")
    assert pattern(read("id,a / 1,0 / 2,0 / 3,1 / 4,1", labels=path))["class"] == "abbb"


def test_labels_that_do_not_fit_the_table(read, labels):
    for table, options, message in (
        ("a,b / 0,0 / 0,1", {}, "it has none"),
        (GENES, {}, "name the table's columns.*transpose"),
        (SAMPLES + " / s1,1,1", {}, '2 rows of the table are named "s1"'),
        (SAMPLES.replace(",b", ",decision"), {}, 'both have a column "decision"'),
        (SAMPLES, {"keys": True}, "has none"),
        ("1 2", {"sets": True}, "labels applies to tables"),
    ):
        with pytest.raises(InputError, match=message):
            read(table, labels=labels(CLASSES), **options)


def test_labels_in_the_tables_own_workbook(pattern, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for sheet, rows in (book.active, SAMPLES), (book.create_sheet("Classes"), CLASSES):
        for row in rows.split(" / "):
            sheet.append(row.split(","))
    book.save(path)
    assert pattern(load(path, ReadOptions(labels=path))) == CONDITIONS | {"decision": "abba"}


FRAME = pd.DataFrame([[0, 0, 1, 1], [0, 1, 0, 1]], ["a", "b"], ["s1", "s2", "s3", "s4"])


@pytest.mark.parametrize("given", [BY_NAME, pd.Series(BY_NAME)], ids=["dict", "series"])
@pytest.mark.parametrize(
    ("frame", "transpose"),
    [
        (FRAME, True),
        (FRAME.astype({"s1": float}), True),
        (pl.from_pandas(FRAME.reset_index()), True),
        (FRAME.T, False),
        (FRAME.T.reset_index(), False),
    ],
)
def test_frames(pattern, frame, transpose, given):
    assert pattern(load(frame, ReadOptions(transpose=transpose, labels=given))) == CONDITIONS | {"decision": "abba"}


def test_a_series_follows_the_default_index(pattern):
    X, y = np.array([[3, 0], [2, 0], [1, 1], [0, 1]]), pd.Series(["y", "n", "n", "n"], [1, 0, 2, 3], name="d")
    assert pattern(load(pd.DataFrame(X, columns=["p", "q"]), ReadOptions(labels=y)))["d"] == "abaa"
    with pytest.raises(InputError, match="labels does not go with y"):
        from_arrays(X, y, None, ReadOptions(labels=y))
    with pytest.raises(InputError, match="not a list"):
        load(FRAME.T, ReadOptions(labels=list(y)))


@pytest.mark.parametrize("odd", ["7", "NA", "", "x", "1.50", "1e999", "1-2", "1.50000000000000000001", "1e-3", "1_0"])
@pytest.mark.parametrize("spell", [lambda at: f"{at / 2}", str, lambda at: f"{at + 1}.000"])
def test_measurements_mean_the_same_either_way_round(read, pattern, spell, odd):
    cells = [*map(spell, range(25)), odd, spell(3)]
    rows = [["id", *(f"s{at}" for at in range(27))], ["a", *cells], ["d", *"ny" * 13, "n"]]
    options = {"spellings": "distinct", "use": "a"}
    turned = read(" / ".join(map(",".join, rows)), transpose=True, **options)
    upright = read(" / ".join(map(",".join, zip(*rows, strict=True))), **options)
    assert pattern(turned) == pattern(upright)
    assert turned.data.codes.tolist() == upright.data.codes.tolist()
