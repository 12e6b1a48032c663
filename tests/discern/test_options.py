"""What users may ask of a relation, what they are told, and what is refused."""

import json

import numpy as np
import pandas as pd
import pytest

from satreduct import InputError, load

SHOP = "size,price,colour,rating / s,0.3,red,1 / m,0.2,red,2 / l,0.1,blue,3 / l,0.9,blue,1"
STUDENTS = """mathematics,physics,literature,overall / medium,medium,bad,bad / good,medium,bad,medium /
medium,good,bad,medium / bad,medium,good,bad / bad,bad,medium,bad / bad,medium,medium,medium / good,good,bad,good /
good,medium,medium,medium / medium,medium,good,good / good,medium,good,good""".replace("\n", " ")
ISF = "**ATTRIBUTES\nprice: (continuous)\nsize: [s, l]\nd: [no, yes]\ndecision: d\n**PREFERENCES\n"
ISF += "price: cost\nsize: gain\nd: gain\n**EXAMPLES\n9 l no\n5 l yes\n5 s no\n**END"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tolerance colour=1", '"colour" does not hold numbers'),
        ("--tolerance rating=1", "takes no tolerance"),
        ("--tolerance prize=1", 'did you mean "price"'),
        ("--tolerance 5", "must be below 1"),
        ("--tolerance 0.1 --tolerance 0.2", "one share"),
        ("--tolerance price=1 --tolerance price=2", "two tolerances"),
        ("--tolerance price=-1", "zero or more"),
        ("--tolerance nan", "--tolerance takes a number"),
        ("--tolerance 0.1 --ignore price", "no attribute holds any"),
        ("--tolerance 0.1 --discretize uniform:2", "both binned and given a tolerance"),
        ("--tolerance price=1 --discretize uniform:2", "both binned and given a tolerance"),
        ("--radius 1e999999999", "--radius takes a number"),
        ("--radius 0.1 --tolerance 0.1", "--tolerance and --radius are two ways"),
        ("--radius 0.1 --dominance", "two ways"),
        ("--radius 0.1 --criterion majority", "needs groups"),
        ("--missing any --criterion gini", "not defined under --missing any"),
        ("--dominance --criterion generalized", "choose positive or pairwise"),
        ("--dominance --criterion keys", "choose positive or pairwise"),
        ("--dominance --decision colour", 'The decision "colour" has no order'),
        ("--dominance --decision price --decision rating", "needs one decision"),
        ("--dominance --lower colour", '"colour" has no order'),
        ("--dominance --order size=s,m", "holds l, which --order does not list"),
        ("--dominance --order size=s,m,l,s", 'lists "s" twice'),
        ("--dominance --order size", "from lowest to highest"),
        ("--lower price", "only --dominance uses"),
        ("--order size=s,m,l", "only --dominance uses"),
        ("--epsilon 1", "below 1"),
        ("--epsilon -0.1", "at least 0"),
    ],
)
def test_refusals(run, table_file, options, cause):
    status, _, told = run("count", table_file(SHOP), *options.split())
    assert status == 2
    assert cause in " ".join(told.split())


def test_an_infinite_number_has_no_distance():
    with pytest.raises(InputError, match="no distance"):
        load([[1.0], [float("inf")]], [0, 1], tolerance=0.1)


@pytest.mark.parametrize("tolerance", ["a1=0.1", {"a1": 0.1}, 0.5, ["0.9", {"a1": "0.1"}]])
def test_a_gap_at_the_tolerance_is_within_it(tolerance):
    """In floats 0.8 - 0.7 exceeds 0.1."""
    assert load([[0.7], [0.8], [0.9]], [0, 1, 1], tolerance=tolerance).positive_region() == [3]


def test_numbers_past_the_reach_of_floats(table_file):
    path = table_file("a,d / 100000000000000000001,p / 100000000000000000002,q / 100000000000000000005,p")
    assert load(path, tolerance="a=1").positive_region() == load(path, radius=0.25).positive_region() == [3]


def test_the_summary_and_info_state_each_column(run, table_file):
    _, shown, told = run("info", table_file(SHOP), "--tolerance", "0.25", "--json")
    assert json.loads(shown)["columns"]["price"] == "alike within 0.2"
    assert "tolerances: price 0.2." in told
    assert "Compared for equality: size, colour." in told
    _, shown, told = run("info", table_file(SHOP), "--dominance", "--lower", "price", "--order", "size=s,m,l")
    assert "size: from worst to best s < m < l" in shown
    assert "Lower is better: price." in told


def test_declared_preferences(table_file):
    path = table_file(ISF, "shop.isf")
    assert list(load(path, dominance=True).reducts()) == [("price", "size")]
    assert "The order declared for price, size, d was not used" in " ".join(load(path).notes)
    sizes = pd.Categorical(["small", "large"], ["small", "large"], ordered=True)
    assert load(pd.DataFrame({"size": sizes, "d": [1, 2]}), dominance=True).dependency() == 1
    assert load(pd.DataFrame({"size": sizes, "d": [2, 1]}), dominance=True).dependency() == 0


def test_a_fingerprint_tells_relations_and_numbers_apart():
    def fingerprint(last=3, **options):
        subject = load([[1], [2], [last]], [1, 2, 2], **options)._subject
        return subject.meaning.fingerprint(subject.data)

    asked = [{"tolerance": "a1=1"}, {"tolerance": "a1=2"}, {"tolerance": "a1=1", "last": 4}, {"radius": 0.1}]
    asked += [{"radius": 0.2}, {"dominance": True}, {"dominance": True, "lower": "a1"}, {"epsilon": 0.1}, {}]
    assert len({json.dumps(fingerprint(**options)) for options in asked}) == len(asked)
    assert fingerprint(criterion="pairwise", missing="any", epsilon=0) == []


def test_the_published_students(table_file):
    """The high-school example of Wikipedia's "Dominance-based rough set approach": two unions are rough."""
    order = dict.fromkeys(["mathematics", "physics", "literature", "overall"], "bad,medium,good")
    problem = load(table_file(STUDENTS), dominance=True, order=order)
    rough = {
        (one.union, one.decision): sorted(set(one.upper) - set(one.lower))
        for one in problem.approximations()
        if one.accuracy < 1
    }
    assert rough == {("at most", "bad"): [4, 6], ("at least", "medium"): [4, 6]}
    assert problem.dependency() == 0.8


def test_info_leads_with_a_small_region_and_names_rows(run, table_file):
    _, shown, _ = run("info", table_file("U,a,d / x1,0,n / x2,0,y / x3,1,y"), "--matrix", "--classes")
    assert shown.startswith("2 of 3 rows are outside the positive region")
    assert "rows x1 and x3: {a}" in shown
    assert ["y", "2", "1", "3", "0.333"] in map(str.split, shown.splitlines())


def test_info_shows_the_quality_under_epsilon():
    problem = load([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 1, 0], criterion="majority", epsilon=0.25)
    facts = problem.info(attributes="a1")
    assert facts.quality["share"] == 1
    assert facts.subset["quality"]["words"] == "classifies 75.0% of the rows by majority; a reduct needs 75.0%"


def test_every_public_answer(data):
    for row in pd.read_csv(data / "relations.tsv", sep="\t").itertuples():
        words = row.options.replace("--dominance", "--dominance yes").split()
        options = {flag[2:]: value == "yes" or value for flag, value in zip(words[::2], words[1::2], strict=True)}
        problem = load(next((data / "tables").glob(f"{row.table}.csv*")), **options)
        assert len(problem.positive_region()) == row.positive_region
        assert " ".join(f"{size}:{count}" for size, count in sorted(problem.count().sizes.items())) == row.sizes
        assert "radius" in options or len(problem.clauses()) == row.clauses


def test_a_series_gives_each_column_its_own_tolerance():
    frame = pd.DataFrame({"a": [0, 0, 9], "b": [0, 1, 9], "d": [1, 2, 2]})

    def reducts(**options):
        return list(load(frame, **options).reducts())

    assert reducts(tolerance=pd.Series({"a": 0.5})) == reducts(tolerance={"a": 0.5}) == [("b",)]
    assert set(reducts(tolerance=np.array(0.5))) == set(reducts(tolerance=0.5)) == {("a",), ("b",)}
    assert reducts(dominance=True, lower=pd.Series(["a"])) == reducts(dominance=True, lower="a")


def test_a_share_covers_the_columns_that_are_not_binned():
    problem = load([[0, 0], [1, 1], [10, 10]], [0, 1, 1], tolerance=0.1, cuts={"a1": [0.5]})
    assert list(problem.reducts()) == [("a1",)]
    assert "Numbers are alike within these tolerances: a2 1." in problem.notes


def test_no_preference_means_equality(tmp_path):
    (tmp_path / "t.isf").write_text(ISF.replace("price: cost", "price: none"), encoding="utf-8")
    assert "Compared for equality: price." in load(tmp_path / "t.isf", dominance=True).notes
