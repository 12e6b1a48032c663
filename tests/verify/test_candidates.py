import json
import random

import pytest

from satreduct.base.names import braced
from satreduct.base.sets import members, to_masks
from satreduct.errors import InputError
from satreduct.output.formats import FORMATS
from satreduct.table.cells import csv_line
from satreduct.verify.candidates import read_candidates

AWKWARD = ("a,b", 'say "hi"', "{x}", "=1+1", "'=2", "two\nlines", " padded ", "<b>", "[y]", "é\u2028", "", "\r", "7")


@pytest.fixture
def read(tmp_path):
    def read(text, names=("a", "b", "c"), numbers=None, format=None):
        path = tmp_path / "candidates"
        path.write_bytes(text.encode())
        return to_masks(read_candidates(path, names, numbers or range(1, len(names) + 1), format))

    return read


def written(masks, names, format):
    if format == "csv":
        return csv_line(names) + "".join(csv_line(str(mask >> a & 1) for a in range(len(names))) for mask in masks)
    line = {
        "text": lambda chosen: braced(names[a] for a in chosen),
        "jsonl": lambda chosen: json.dumps([names[a] for a in chosen], ensure_ascii=False),
        "dat": lambda chosen: " ".join(str(a + 1) for a in chosen),
    }[format]
    return "".join(line(members(mask)) + "\n" for mask in masks)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("names", [AWKWARD, tuple(f"gene {number}" for number in range(130))])
def test_every_format_reads_back(read, format, names):
    draw = random.Random(0)
    some = [draw.getrandbits(len(names)) | 2 for _ in range(30)] + [1 << column for column in range(len(names))]
    for masks in (some, some[:1] * 2, [0]):
        assert read(written(masks, names, format), names) == masks
    assert read(written([], names, format), names, format=format) == []


@pytest.mark.parametrize(
    ("text", "masks"),
    [
        ("a, b\n{c}\n\n  b,a  \n{}\nb", [3, 4, 3, 0, 2]),
        ("\ufeffa,c\r\nb\r\n", [5, 2]),
        ("a,b\n", [3]),
        ("a, b, c\n", [7]),
        ("a, a\n", [1]),
        ("c,a\r\n1,0\r\n\r\n1,1\r\n", [4, 5]),
        ("1 3\n\n2\t3 \n", [5, 6]),
        ("\n", [0]),
        ("\n\n", []),
        ("", []),
        ("{a, c},\n,,\n;;\nb,,\n", [5, 2]),  # a spreadsheet's empty row is not the empty set
        ("# from another tool\na; c\na\tb\n{b c}\n", [5, 3, 6]),
        ("1, 3\n2\n", [5, 2]),
        ("a;b;c\n1;0;1\n;;\n \n0;1;0\n", [5, 2]),
        ("a\tb\tc\n1\t0\t1\n", [5]),
        ("a , b, c,\n1.0, 0.0, 1.0,\n", [5]),
    ],
)
def test_typed_lines_and_blank_ones(read, text, masks):
    assert read(text) == masks


@pytest.mark.parametrize(
    "text",
    [
        '$decision.reduct\n$decision.reduct[[1]]\n[1] "a" "X2nd.look"\n[3] "c"\n\n$decision.reduct[[2]]\n[1] "c"\n\n'
        '$core\n[1] "c"\n\n$type.model\n[1] "RST"\n\nattr(,"class")\n[1] "ReductSet" "list"\n',
        "> print(found)\n[[1]]\nA feature subset consisting of 3  attributes:\na, X2nd.look, c\n\n"
        "[[2]]\nA feature subset consisting of 1  attributes:\nc\n",
        "=== Run information ===\nSelected attributes: 1,2,3 : 3\n    a\n    2nd look\n    c\n"
        "Selected attributes: 3 : 1\n    c\n",
        "% A comment\n{a, 2nd look, c}\t100\t3\n2. { c } 1.0\n",
        "['a', '2nd look', 'c']\n('c',)\n",
    ],
)
def test_what_other_tools_print(read, text):
    assert read(text, ("a", "2nd look", "c")) == [7, 4]


def test_a_name_that_r_spells_like_another_is_not_guessed(read):
    assert read("x.y\n", ("x-y", "x.y")) == [2]
    with pytest.raises(InputError, match="no attribute"):
        read("x.y\n", ("x-y", "x y"))


def test_a_sign_inside_a_name_parts_nothing(read):
    names = ("a", "b", "a b", "a;", "#a", "\xe9")
    assert read("a b\na;\n#a\ne\u0301\n", names) == [4, 8, 16, 32]
    for text in ("b a\n", "a;b\n", "1,1,1\n"):
        with pytest.raises(InputError, match="Line 1"):
            read(text, names)


def test_dat_uses_the_numbers_of_the_source(read):
    assert read("0 7\n", numbers=(0, 5, 7)) == [0b101]


def test_an_ambiguous_file_is_never_guessed_at(read):
    digits = ("3", "2", "1")
    with pytest.raises(InputError, match="both as text and as dat; say which with format"):
        read("1\n", digits)
    assert (read("1\n", digits, format="text"), read("1\n", digits, format="dat")) == ([4], [1])
    assert read("2\n", digits) == [2]  # the readings agree
    assert (read("1 2\n", digits), read("{1, 2}\n1, 2\n", digits)) == ([3], [6, 6])
    with pytest.raises(InputError, match="both as text and as csv"):
        read("a,b,c\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("odor\n\n{odor, habitt}\n", r'Line 3 .* text: There is no attribute "habitt"; did you mean "habitat"\?'),
        ('["odor"]\n["Odor"]\n', r'Line 2 .* jsonl: .*did you mean "odor"'),
        ('["odor"]\n[1]\n', "Line 2 .* not a JSON array of names"),
        ('{"odor}\n', "Line 1 .* quotes"),
        ("odor,habitt\n0,1\n", 'Line 1 .* csv: .*did you mean "habitat"'),
        ("odor,odor\n0,1\n", "names an attribute twice"),
        ("odor,habitat\n0,1\n1,2\n", "Line 3 .* each 0 or 1"),
        ("odor;habitat\nx;1\n1;0\n", "Line 2 .* each 0 or 1"),
        ("odor,habitat\n0,1\n1\n", "Line 3 .* must have 2 cells"),
        ("1 2\n0 1\n", 'Line 2 .* dat: No attribute has the number "0"; columns count from 1'),
        ('[[1]]\n[1] "odor"\n[3] "habitat"\n', "Line 3 .* r: This does not continue"),
        ("A feature subset consisting of 2  attributes:\nodor\n", "Line 2 .* not the 2 attributes"),
        ("Selected attributes: 1,3 : 2\n", 'Line 1 .* weka: No attribute has the number "3"'),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, ("odor", "habitat"))


def test_an_unknown_format(read):
    with pytest.raises(InputError, match='did you mean "jsonl"'):
        read("a\n", format="json")
