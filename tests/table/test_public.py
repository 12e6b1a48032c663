import csv
import gzip
from decimal import Decimal, InvalidOperation

import numpy as np
import pytest

from satreduct.table.load import ReadOptions, load

NATIVE = {  # options, rows, conditions, decision
    "ENB2012_data.xlsx": ({"decision": ["Y1", "Y2"]}, 768, 8, "Y1 Y2"),
    "agaricus-lepiota.data": ({"decision": [1]}, 8124, 22, "a1"),
    "airline.arff": ({}, 144, 1, "Date"),
    "breast-cancer.csv": ({"header": False}, 286, 9, "a10"),
    "cleveland.dat": ({}, 303, 13, "num"),
    "contact-lenses.arff": ({}, 24, 4, "contact-lenses"),
    "ecoli.data": ({}, 336, 7, "a9"),
    "labor.arff": ({}, 57, 16, "class"),
    "lenses.tab": ({}, 24, 4, "lenses"),
    "lymphography.dat": ({}, 148, 18, "class"),
    "monk-2.dat": ({}, 432, 6, "class"),
    "sparseDataSet-test.arff": ({}, 61, 504, "tree"),
    "student-mat.csv": ({}, 395, 32, "G3"),
    "vote.arff": ({}, 435, 16, "Class"),
    "weather.nominal.arff": ({}, 14, 4, "play"),
    "windsor-mv.isf": ({}, 546, 10, "sale_price"),
    "wine.data": ({"decision": [1]}, 178, 13, "a1"),
    "zoo.arff": ({}, 101, 16, "type"),
    "zoo.tab": ({}, 101, 16, "type"),
}


def load_native(data, name):
    return load(data / "native" / name, ReadOptions(**NATIVE[name][0]))


@pytest.mark.parametrize("name", NATIVE)
def test_native_files(data, name):
    table = load_native(data, name).data
    assert (table.rows, len(table.names), " ".join(table.decision_names)) == NATIVE[name][1:]


@pytest.mark.parametrize(
    ("native", "clean"),
    [
        ("vote.arff", "vote"),
        ("zoo.tab", "zoo"),
        ("agaricus-lepiota.data", "mushroom"),
        ("student-mat.csv", "student-mat"),
        ("wine.data", "wine"),
    ],
)
def test_native_files_equal_their_clean_copies(data, pattern, native, clean):
    expected = pattern(load(data / "tables" / f"{clean}.csv"))
    assert list(pattern(load_native(data, native)).values()) == list(expected.values())


def naive_values(cells):
    try:
        return {cell: Decimal(cell) for cell in set(cells) - {"?"}}
    except InvalidOperation:
        return {cell: cell for cell in set(cells) - {"?"}}


def test_every_table_against_the_csv_module(data):
    paths = sorted((data / "tables").glob("*.csv*"))
    assert paths
    for path in paths:
        table = load(path).data
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            header, *rows = (row for _, row in zip(range(5000), csv.reader(file), strict=False))
        assert [*table.names, *table.decision_names] == header
        coded = np.vstack([table.codes, table.decisions])[:, : len(rows)].tolist()
        for cells, codes in zip(zip(*rows, strict=True), coded, strict=True):
            pairs = set(zip(map(naive_values(cells).get, cells), codes, strict=True)) | {(None, 0)}
            assert len(pairs) == len(dict(pairs)) == len({code for _, code in pairs}), path.name
