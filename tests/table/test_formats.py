"""The formats of other tools, and a fuzz of every parser that we wrote."""

import random

import pytest

from satreduct.base.tunables import tuned
from satreduct.errors import InputError, SatreductError

SAME_TABLE = {
    "arff": """% a comment, with 'a quote
        @RELATION 'the name'
        @attribute a{x,'y, 5%'} % another
        @Attribute "b" NUMERIC
        @attribute d {n, y}
        @data
        x,1,n % why
        % x,1,n
        'y, 5%', 1.0, "y"

        x,?,y""",
    "arff with tabs": "@relation r / @attribute a string / @attribute b date 'yyyy-MM-dd' / @attribute d {n y} / "
    "@data / 'it\\'s'\t2024-01-05\tn / its\t'2024-01-05'\ty / \"it's\"\t?\ty",
    "arff sparse": "@relation r / @attribute a {x, 'y z'} / @attribute b real / @attribute d {n,y} / "
    "@data / {} / {2 y, 0 'y z', 1 0.0} / x,?,y",
    "keel": "@relation r / @attribute d {n, y} / @attribute id integer [1, 3] / @attribute a {0, 1} / "
    "@attribute b real[0.0,2.0] / @inputs a, b / @outputs d / @data / n, 1, 0, 1 / y, 2, 1.0, 1 / y, 3, 0.0, <null>",
    "keel without outputs": "@relation r / @attribute d {n, y} / @attribute a {0, 1} / @attribute b real / "
    "@inputs a, b / @data / n,0,1 / y,1,1 / y,0,?",
    "orange": "id\td\ta\tb\tw / string\tn y\td\tcontinuous\tc / \tclass\t\t\tmeta / "
    "p\tn\t01\t1\t1 / q\ty\t1\t1.0\t2 / r\ty\t01\t~\t3",
    "orange in letters": "d\ta\tb / d\td\tc / c / n\tx\t1 / y\tz\t1 / y\tx\t",
    "orange without flags": "a\tb\td / discrete\tc\td /  / x\t1\tn / z\t1\ty / x\t?\ty",
    "orange without types": "d\ta\tb / \t\t / class / n\tx\t1 / y\tz\t1 / y\tx\t?",
    "orange in one line": "cD#d,mS#id,D#a,b,i#w / n,p,01,1,1 / y,q,1,1.0,2 / y,r,01,~,3",
    "rses": '# c / TABLE "a name" / ATTRIBUTES 3 / "a" symbolic / b numeric 1 / d symbolic / OBJECTS 3 / '
    "'x 1' 1 n / % c / z, 1.0 y / \"x 1\" MISSING y",
    "rseslib": "\\beginheader / missing_value * / d decision, nominal / id skip / a c no / b conditional, numeric / "
    "\\endheader / n 1 x 1 / # c / y 2 z 1.0 / y 3 x *",
    "isf": "**ATTRIBUTES / + d: [n, y] / - id: (nominal) / + a: [x, z] / b: (continuous) / decision: d / "
    "**PREFERENCES / a: gain / **EXAMPLES / n\t1\tx\t1 / y\t2\tz\t1.0 / y\t3\tx\t? /  / **END",
    "delimited": 'Title /  / a;b;d; / "x;""1";1,5;n; / z;1,50;y; / "x;""1";;y;',
}
ARFF = "@relation r / @attribute a {x,X,'?'} / @attribute b numeric / @attribute d {n,y} / @data / "


@pytest.mark.parametrize("name", ["t.dat", "t.tab"])
@pytest.mark.parametrize("kind", SAME_TABLE)
def test_the_content_decides_the_format(read, pattern, kind, name):
    loaded = read(SAME_TABLE[kind], name)
    assert loaded.facts["format"] == kind.split()[0]
    assert pattern(loaded) == {"a": "aba", "b": "aa?", "d": "abb"}
    assert loaded.data.decision_names == ("d",)


def test_rseslib_header_beside_the_data(read, pattern, tmp_path):
    (tmp_path / "t.hdr").write_text('# two\nd decision nominal { "n" "y" }\na conditional nominal\n')
    assert pattern(read("n 1 / y 01", "t.dat")) == {"a": "ab", "d": "ab"}


def test_declared_values_are_never_in_doubt(read, pattern):
    loaded = read(ARFF + "x,01,n / % c / X,1,y / '?',1,y / ?,1,y")
    assert pattern(loaded) == {"a": "abc?", "b": "aaaa", "d": "abbb"}
    assert loaded.data.lines.tolist() == [6, 8, 9, 10]


def test_options_override_declared_roles(read):
    assert read(SAME_TABLE["keel"], decision=["id"]).data.names == ("d", "a", "b")
    assert read(SAME_TABLE["keel"], keys=True).data.names == ("d", "a", "b")
    with pytest.raises(InputError, match="name another with"):
        read(SAME_TABLE["keel"], ignore=["d"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "x,1,n / z,1,y", r'"z" \(line 7\), which is not among its declared values'),
        (ARFF + "x,one,n", r'"one" \(line 6\), but is declared numeric'),
        (ARFF + "x,1,n / x,1", "Line 7 has 2 cells"),
        (ARFF + "x,1,n / 'x,1,y", "Line 7 opens a quote"),
        (ARFF + "{3 y}", "Line 6 should be"),
        (ARFF + "{1 1, 1 2}", "Line 6 should be"),
        (ARFF, "no rows"),
        ("@relation r / @attribute bag relational / @data", 'Line 2 has the type "relational"'),
        ("@relation r / @attribute a real", "no @data"),
        ("@relation r / @attribute a real / @outputs b / @data", 'Line 3 names "b"'),
        (SAME_TABLE["rses"].replace("OBJECTS 3", "OBJECTS 4"), 'OBJECTS line declares "4", but 3 follow'),
        (SAME_TABLE["rseslib"].replace("c no", "c n"), "Line 5 of the header"),
        (SAME_TABLE["isf"].replace("decision: d", "decision: e"), 'decision "e" is not'),
        (SAME_TABLE["orange in letters"].replace("z\t1", "z\t1\t1"), "Line 5 has 4 cells"),
        ("1 2 3 / 4 5 / 1 2 6", "pass sets=True"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "t.dat")


PIECES = [*"\"',;|\t \n\r\\{}[]%#@?:*-.0e\xa0é\0", "1e999", "NA", "sep=", '""', "\n\n", "9" * 30, "@data"]


def mutated(text, chance):
    text = text.replace(" / ", "\n")
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(text) + 1)
        piece = chance.choice(["", chance.choice(PIECES), text[chance.randrange(len(text) + 1) :][:12]])
        text = text[:start] + piece + text[start + chance.choice([0, 0, 1, 3, 20, 200]) :]
    return text.encode()


@pytest.mark.parametrize("sample", [*SAME_TABLE.values(), "1 2 3 / 10 200 /  / 7", "c x / p hs 3 2 / 1 2 / c y / 3"])
def test_fuzz_gives_data_or_our_own_error(read, sample):
    chance = random.Random(sample)
    choices = [{}, {}, {"header": False}, {"sets": True}, {"discretize": "mdl"}, {"skip_rows": 1, "spellings": "merge"}]
    for _ in range(200):
        try:
            loaded = read(mutated(sample, chance), encoding="utf-8", **chance.choice(choices))
            shown = loaded.preview()
        except SatreductError as error:
            shown = [str(error)]
            assert shown[0].isprintable()
            assert shown[0].endswith((".", "?"))
        assert shown


@pytest.mark.parametrize(
    ("header", "delimiter"),
    [("a,b,d\n", ","), ("a b d\n", " "), ("a\tb\td\n", "\t"), (ARFF.replace("{x,X,'?'}", "string"), ",")],
)
def test_arrow_agrees_with_our_own_tokenizer(read, monkeypatch, header, delimiter):
    def outcome(text, arrow_bytes):
        tuned.change(arrow_bytes=arrow_bytes)
        try:
            loaded = read(text, header=True, spellings="distinct", encoding="utf-8")
        except InputError as error:
            return str(error)
        return loaded.preview(), loaded.data.codes.tolist(), loaded.data.lines.tolist()

    tuned.change(arrow_rows=0)
    chance = random.Random(header)
    cells = ["x", "", " x", '"x"', "'x'", "'?'", '"x, y"', "'x, y'", '"x\ny"', '"x""y"', "'x\\'y'", '"x', 'x"', ' "x,"']
    for _ in range(300):
        some = chance.sample(cells, 2)
        rows = [delimiter.join([chance.choice(some), chance.choice("12"), "y"]) for _ in range(3)]
        rows.insert(chance.randrange(4), chance.choice(["", "", " ", delimiter * 2, rows[0], rows[0] + delimiter, "x"]))
        text = header + "\n".join(rows) + chance.choice(["", "\n", "\n\n"])
        assert outcome(text, 0) == outcome(text, 1 << 30), text
