import pytest

from satreduct.errors import InputError


@pytest.fixture
def column(read, pattern):
    """The pattern of one column, given as cells with bars between them."""

    def column(cells, **options):
        return pattern(read("a;d\n" + "".join(f"{cell};y\n" for cell in cells.split("|")), **options))["a"]

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("?||x", "??a"),
        ("NA|None|null", "abc"),
        ("NA|1|x", "abc"),
        ("NA|None|1|#DIV/0!|?", "??a??"),
        ("y|y |\xa0y|y\u200b", "aaaa"),
        ("≤5|≤5\xa0|>5", "aab"),
        ("caf\xe9|cafe\u0301", "aa"),
        ("1|1.0|2|+1|1e0|1.000", "aabaaa"),
        (".5|0.50|5e-1|-0|0|-.1|-0.1", "aaabbcc"),
        ("9007199254740992|9007199254740993|", "ab?"),
        ("0.1|0.10000000000000000000000000000000001|1e400|2e400|inf|Infinity", "abcdee"),
        ("1e99999999999999999999|2", "ab"),
        ("1,5|1,50|1.5|2", "aaab"),
        ("1,234.5|1234.5|1 234,5|1.234,50|1'234.5", "aaaaa"),
        ("1,000|1|0,5", "aab"),
        ("1,000|1000|0.5", "aab"),
        ("1.000|1000|0,5", "aab"),
        ("1,234|2,345|1,234", "aba"),
        ("\N{MINUS SIGN}3|-3|\N{FULLWIDTH DIGIT ONE}|1", "aabb"),
        ("5%|5.0%|6 %", "aab"),
        ("$1,200.00|$1200|$5", "aab"),
        ("01|02|10", "abc"),
        ("2024-01-05|5 Jan 2024|January 5, 2024|2024/1/5|05.01.2024|2024-01-05 00:00|05-Jan-24", "aaaaaaa"),
        ("2024-01-05T13:00|2024-01-05 1:00 PM|2024-01-05 01:00|soon", "aabc"),
        ("2024-01-05T13:00:00.000000001|2024-01-05T13:00:00.000000002", "ab"),
        ("13/01/2024|05/01/2024|2024-01-05", "abb"),
        ("01/13/2024|05/01/2024|2024-01-05", "abc"),
        ("01/02/2024|02/01/2024|1/2/2024", "aba"),
        ("1.2.10|1.02.10|2024-02-30", "abc"),
    ],
)
def test_which_cells_are_equal(column, cells, expected):
    assert column(cells) == expected


@pytest.mark.parametrize(
    ("cells", "option", "readings"),
    [
        ("Sunny|sunny|rain", "spellings", {"merge": "aab", "distinct": "abc"}),
        ("01|1|1.0", "spellings", {"merge": "aaa", "distinct": "abb"}),
        ("1|1.0|many", "spellings", {"merge": "aab", "distinct": "abc"}),
        (">50K|>50K.", "spellings", {"merge": "aa", "distinct": "ab"}),
        ("a  b|a b", "spellings", {"merge": "aa", "distinct": "ab"}),
        ("1,000|1|1000", "decimal", {",": "aab", ".": "aba"}),
        ("1.000|1000", "decimal", {",": "aa", ".": "ab"}),
        ("05/01/2024|2024-01-05", "dates", {"dmy": "aa", "mdy": "ab"}),
    ],
)
def test_an_ambiguity_stops_the_run_until_settled(column, cells, option, readings):
    with pytest.raises(InputError, match=rf'Column "a" has ".*" \(line 2\).*{option}') as refusal:
        column(cells)
    for choice, expected in readings.items():
        assert choice in str(refusal.value)
        assert column(cells, **{option: choice}) == expected


def test_other_columns_prove_the_decimal_mark(read, pattern):
    loaded = read("a;b;d / 1,000;0,5;n / 1;2;y")
    assert pattern(loaded)["a"] == "aa"
    assert loaded.facts["decimal_comma"] == ["a", "b"]


def test_na_names_more_marks(column):
    assert column("NA|x|None", na=["NA"]) == "?ab"
    assert column("-999.0|-999|1", na=["-999"]) == "??a"


def test_an_ignored_column_is_never_in_doubt(read):
    assert read("a,b,d / Sunny,0,n / sunny,1,y", ignore=["a"]).data.names == ("b",)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("i,a,d / 1,0,n / 2,0,y / 3,1,y / 4,1,n", "i differs in every row"),
        ("a,d / 1,n / NA,y / 1,y", "missing among numbers: NA in a"),
        ("a,d / 1,n / 2,n / 3,n / 4,n / 5,n / -,y", '"-" in a'),
    ],
)
def test_notes(read, content, note):
    loaded = read(content)
    assert note in " ".join(loaded.notes + loaded.cautions())
    assert not loaded.cautions(measured=["i", "a"])


def test_notes_stay_short_on_wide_tables(read):
    rows = [[f"g{at}" for at in range(500)], *([cell] * 500 for cell in "1234")]
    assert max(map(len, read("\n".join(map(",".join, rows)), discretize="uniform:2").notes)) < 200
    assert max(map(len, read("\n".join(map(",".join, rows))).cautions())) < 200


def test_codes_are_as_narrow_as_they_can_be(read):
    for count, size in ((255, 1), (256, 2)):
        codes = read("a,d\n?,n\n" + "".join(f"{at},y\n" for at in range(count)), use="a").data.codes
        assert (codes.itemsize, codes[0].tolist()) == (size, list(range(count + 1)))


@pytest.mark.parametrize(("word", "noted"), [("NA", True), ("N/A", True), ("null", True), ("None", False)])
def test_a_likely_mark_among_words_is_pointed_out(read, word, noted):
    content = f"a,d / p,no / q,yes / r,{word}"
    assert read(content).data.rows == 3
    assert any(f'"{word}" in d' in note for note in read(content).notes) == noted
    assert not any("Among words" in note for note in read(content, na="?").notes)
