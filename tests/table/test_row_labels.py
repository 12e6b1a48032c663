from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import satreduct
from satreduct.errors import InputError
from satreduct.table.load import from_arrays, load

XOR = ["0,0,n", "0,1,y", "1,0,y", "1,1,n"]
ROWS = range(40)


def labelled(name, cells):
    return " / ".join([f"{name},a,b,d", *(f"{cell},{XOR[at % 4]}" for at, cell in enumerate(cells))])


@pytest.mark.parametrize(
    "name",
    ["", "Unnamed: 0", "U", "ID", "patient_id", "PassengerId", "No.", "Name", "object", "index", "Sample no", "Day"],
)
@pytest.mark.parametrize("cells", [["x1", "x2", "x3", "x4"], [1, 2, 3, 4]])
def test_a_small_table_needs_the_name_of_a_label(read, name, cells):
    loaded = read(labelled(name, cells))
    assert (loaded.data.names, loaded.data.numbers) == (("a", "b"), (2, 3))
    assert list(loaded.data.row_labels) == list(map(str, cells))
    assert loaded.facts["row_labels"] == list(loaded.label_names) == [name or "column 1"]
    assert any(note.startswith("Set aside as row labels") for note in loaded.notes)


@pytest.mark.parametrize(
    ("name", "cells", "label"),
    [
        ("colour", "pqrs", False),
        ("acid", [1, 2, 3, 4], False),
        ("glycemic index", [55, 70, 12, 40], False),
        ("index", [1.33, 1.5, 2.42, 1.0], False),
        ("day", ["Mon", "Tue", "Wed", "Thu"], False),
        ("id", [1, 1, 2, 3], False),
        ("id", [1, 2, 3, "?"], False),
        ("name", ["Ann", "ann", "Bo", "Cy"], True),
        ("c", [f"w{row}" for row in range(19)], False),
        ("c", [f"w{row}" for row in range(20)], True),
        ("c", [f"w{min(row, 37)}" for row in ROWS], True),
        ("c", [f"w{min(row, 36)}" for row in ROWS], False),
        ("c", [date(2024, 1, 1) + timedelta(3 * row) for row in ROWS], True),
        ("c", [100 + row for row in ROWS], True),
        ("c", [row + (row > 9) for row in ROWS], True),
        ("c", [7 * row % 40 for row in ROWS], False),
        ("c", [row + 0.5 for row in ROWS], False),
        ("c", ["<0.1", *(row / 7 for row in ROWS)], False),
        ("c", [f"${3 * row}.50" for row in ROWS], False),
        ("c", [f"{3 * row} kg" for row in ROWS], False),
    ],
)
def test_one_rule_for_files_frames_and_arrays(read, tmp_path, name, cells, label):
    loaded = read(labelled(name, cells))
    frame = pd.read_csv(tmp_path / "table.csv")
    arrays = from_arrays(frame.to_numpy()[:, :-1], frame.d, frame.columns[:-1])
    assert loaded.label_names == load(frame).label_names == arrays.label_names == (name,) * label


def test_when_a_label_is_kept(read):
    content = labelled("id", "pqrs")
    assert read(content, use="id").data.names == read(content, use=1).data.names == ("id", "a", "b")
    assert read(content, keys=True).data.names == ("id", "a", "b", "d")
    assert read(content, decision="id").data.decision_names == ("id",)
    assert read("a,id / 0,p / 1,q").data.decision_names == ("id",)
    assert b"".join(read(content).reduced_csv(["b", "id"])).startswith(b"id,b,d\np,0,n\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["a", "b"]}, 'but row labels: id.*use="id"'),
        ({"ignore": "id", "use": "id"}, "both use and ignore"),
        ({"cuts": {"id": 2}}, 'row labels; to bin it, pass use="id"'),
        ({"use": "idd"}, 'did you mean "id"'),
    ],
)
def test_refusals(read, options, message):
    with pytest.raises(InputError, match=message):
        read(labelled("id", [1, 2, 3, 4]), **options)


def test_rows_go_by_a_named_column_and_else_by_the_index(read):
    assert read(",name,a,d / 0,Ann,0,n / 1,Bo,1,y").data.row_name(1) == "Bo"
    assert load(pd.DataFrame({"a": [0, 1], "d": [0, 1]}, ["p", "q"])).data.row_name(1) == "q"
    assert from_arrays(np.eye(2), [0, 1]).data.row_labels is None


def test_public_tables(data):
    assert satreduct.load(data / "native/zoo.arff").count().count == 33
    for name in "promoters", "sonar", "gene-colon", "cylinder-bands", "flags", "sponge", "wine":
        assert not load(data / f"tables/{name}.csv").label_names


@pytest.mark.parametrize("corner", ["U/A", "U\\A", "U/AT"])
def test_the_corner_of_a_papers_table(read, corner):
    assert read(labelled(corner, ["x1", "x2", "x3", "x4"])).data.names == ("a", "b")


def test_a_frame_that_was_saved_again_and_again(tmp_path):
    frame = pd.DataFrame([row.split(",") for row in XOR], columns=["a", "b", "d"])
    assert load(frame.reset_index().reset_index()).data.names == ("a", "b")
    for _ in range(3):
        frame.to_csv(path := tmp_path / "saved.csv")
        assert load(path).data.names == ("a", "b")
        frame = pd.read_csv(path)
