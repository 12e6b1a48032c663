"""`rules`, `classify` and `verify --rules` as they are typed."""

import csv
import io
import json
import pickle

import numpy as np
import pytest

import satreduct
from satreduct.base.files import Target
from satreduct.base.tunables import tuned

FRUIT = "id,colour,size,fruit / p,red,1,cherry / q,red,7,apple / r,green,7,apple / s,yellow,?,lemon / t,red,1,cherry"


@pytest.fixture
def fruit(table_file):
    return table_file(FRUIT)


@pytest.fixture
def endless(tmp_path):
    cells = np.random.default_rng(0).integers(0, 2, (200, 81))
    np.savetxt(tmp_path / "endless.csv", cells, "%d", ",", header=",".join(f"a{n}" for n in range(81)), comments="")
    return tmp_path / "endless.csv"


@pytest.mark.parametrize("tokens", [0, 1000])
def test_the_formats(run, fruit, tokens):
    tuned.change(joining_kernel_tokens=tokens)
    status, text, summary = run("rules", fruit, "--class", "apple", "--class", "lemon", "--top", 9)
    assert (status, summary.splitlines()[-1]) == (0, "4 rules, complete")
    assert text.splitlines() == [
        "IF size = 7 THEN fruit = apple  (support 2, confidence 1.00, coverage 1.00)",
        "IF colour = green THEN fruit = apple  (support 1, confidence 1.00, coverage 0.50)",
        "IF colour = yellow THEN fruit = lemon  (support 1, confidence 1.00, coverage 1.00)",
        "IF size = ? THEN fruit = lemon  (support 1, confidence 1.00, coverage 1.00)",
    ]
    asked = "rules", fruit, "--attributes", "colour", "--class", "cherry", "--min-confidence", 0.6, "--format"
    rule = {"if": [["colour", "=", "red"]], "then": "cherry", "support": 2, "confidence": 2 / 3, "coverage": 1}
    assert json.loads(run(*asked, "jsonl")[1]) == rule
    assert run(*asked, "csv")[1] == 'if,then,support,confidence,coverage\n"colour = red",fruit = cherry,2,0.666667,1\n'


def test_a_rule_with_an_exception_never_shows_confidence_one():
    problem = satreduct.Problem.from_arrays([[1]] * 1000, [1] * 999 + [2])
    assert str(problem.rules(min_confidence=0.9)) == (
        "IF TRUE THEN decision = 1  (support 999, confidence 0.99, coverage 1.00)"
    )


def test_text_stays_text(run, table_file):
    path = table_file("=a,@b,+c / -x,\x1b[2J,=1+1 / y,z,@cmd")
    for arguments in ("rules", path, "--format", "csv"), ("classify", path, "--apply", path):
        text = run(*arguments, "--header")[1]
        cells = [cell for line in csv.reader(io.StringIO(text)) for cell in line]
        assert len(cells) > 8
        assert not [cell for cell in cells if cell[0] in "=+-@" or "\x1b" in cell]


@pytest.mark.parametrize(
    ("arguments", "ask"),
    [
        (["rules", "--count"], lambda problem: problem.rules().tally()),
        (["rules", "--top", 2], lambda problem: problem.rules(top=2)),
        (["rules", "--cover"], lambda problem: problem.rules(cover=True)),
        (["rules", "--lem2"], lambda problem: problem.rules(lem2=True)),
        (["classify", "--folds", 2], lambda problem: problem.classify(folds=2)),
    ],
)
def test_a_result_is_what_the_command_prints(run, fruit, arguments, ask):
    result = pickle.loads(pickle.dumps(ask(satreduct.load(fruit))))
    assert run(*arguments, fruit)[1] == f"{result}\n"
    assert json.loads(run(*arguments, fruit, "--json")[1]) == result.to_dict()
    assert len(result.to_frame())
    assert "<table" in result._repr_html_()


def test_new_rows(run, fruit, table_file, tmp_path):
    new = table_file("name,size,colour,fruit / u,7.0,blue,apple / v,3,blue,lemon", "new.csv")
    status, _, summary = run("classify", fruit, "--apply", new, "-o", tmp_path / "out.csv")
    assert (status, summary.splitlines()[-1]) == (
        0,
        "2 rows classified, 1 by no rule; accuracy 0.5000 against their own decisions",
    )
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "row,prediction,rule",
        'u,apple,"IF size = 7 THEN fruit = apple  (support 2, confidence 1.00, coverage 1.00)"',
        'v,cherry,"no rule fits; the commonest class"',
    ]


def test_verifying(run, fruit, tmp_path):
    path = tmp_path / "rules.jsonl"
    run("rules", fruit, "--min-confidence", 0.6, "-o", path)
    assert run("verify", fruit, "--rules", path, "--min-confidence", 0.6)[0] == 0
    status, text, _ = run("verify", fruit, "--rules", path, "--faults")
    assert (status, text.count("\n")) == (1, 1)
    assert text.endswith("row q (line 3) meets the conditions and has apple\n")


def test_ctrl_c_while_writing_is_no_success(run, fruit, tmp_path, monkeypatch):
    def interrupted(_, text):
        if len(text):
            raise KeyboardInterrupt

    monkeypatch.setattr(Target, "write", interrupted)
    status, _, summary = run("rules", fruit, "-o", tmp_path / "rules.txt")
    assert (status, "INCOMPLETE (interrupted)" in summary, (tmp_path / "rules.txt").exists()) == (130, True, False)


def test_a_stopped_listing_is_partial(run, endless, tmp_path):
    status, _, summary = run("rules", endless, "--time-limit", 0.05, "-o", tmp_path / "rules.txt")
    assert (status, "INCOMPLETE (time limit)" in summary) == (3, True)
    assert [path.name for path in tmp_path.glob("rules*")] == ["rules.txt.partial"]
    status, text, _ = run("rules", endless, "--time-limit", 0.05, "--count", "--json")
    assert (status, json.loads(text)["complete"]) == (3, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rules", "--tolerance", 0.1], "--discretize"),
        (["rules", "--epsilon", 0.1], "--min-confidence"),
        (["rules", "--criterion", "pairwise"], "--criterion"),
        (["rules", "--json"], "jsonl"),
        (["rules", "--count", "--format", "csv"], "--count"),
        (["rules", "--class", "aple"], 'did you mean "apple"'),
        (["rules", "--format", "dat"], "no format"),
        (["classify", "-o", "out.csv"], "--apply"),
    ],
)
def test_refusals(run, fruit, arguments, message):
    status, text, complaint = run(*arguments, fruit)
    assert (status, text, message in complaint) == (2, "", True)
