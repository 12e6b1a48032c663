"""The verifier of rules against the definitions, and on what other tools print."""

import json
from fractions import Fraction
from random import Random

import pytest
from naive import rules as naive

import satreduct
from satreduct import InputError, Problem

WEATHER = (
    "outlook,heat,wind,play / sunny,30,weak,no / sunny,27,strong,no / overcast,28,weak,yes / rain,21,weak,yes / "
    "rain,18,strong,no / overcast,17,strong,yes / sunny,20,weak,yes"
)


@pytest.mark.parametrize("seed", range(60))
def test_every_rule_that_a_row_suggests_gets_its_true_verdict(seed):
    random = Random(seed)
    rows, classes = naive.random_rows(random, attributes=random.randint(1, 4))
    wild, least = seed % 2 == 0, random.choice([Fraction(1), Fraction(1), Fraction(3, 5)])
    minimal = naive.minimal_rules(rows, classes, wild, least)
    wholes = [[(at, "=", cell) for at, cell in enumerate(row) if cell or not wild] for row in rows]
    rules = list({(part, ("=", c)): 0 for whole, c in zip(wholes, classes, strict=True) for part in naive.parts(whole)})
    lines = [" & ".join(f"a{at} = {cell or '?'}" for at, _, cell in part) + f" -> {c}" for part, (_, c) in rules]
    names = [f"a{at}" for at in range(len(rows[0]))]
    problem = Problem.from_arrays(rows, classes, names=names, missing="any" if wild else "value")
    for rule, found in zip(rules, problem.verify_rules(lines, min_confidence=least).verdicts, strict=True):
        supporting, fitting = naive.rows_of(rule, rows, classes, wild)
        assert (found.support, found.confidence) == (len(supporting), len(supporting) / len(fitting))
        if Fraction(len(supporting), len(fitting)) < least:
            assert found.verdict == "contradicted"
            assert found.row - 1 in fitting - supporting
        elif rule in minimal:
            assert found.verdict == "minimal"
        else:
            rest = tuple(condition for condition in rule[0] if f"a{condition[0]}" not in found.removable)
            assert (found.verdict, len(rest) < len(rule[0])) == ("redundant", True)
            assert Fraction(*map(len, naive.rows_of((rest, rule[1]), rows, classes, wild))) >= least


AWKWARD = (
    '=sum,"a, b",salt and pepper,n,=>,d / <=50K,x AND y,"say ""no""",-1.5,1,@home / >50K,p -> q,é,0,2,b THEN c / '
    "<=50K,p -> q,?,2e3,2,(1) / >50K,(x),é,0.25,1,@home / -,[1],rock & roll,7,3,1 2"
)


@pytest.mark.parametrize("format", ["text", "jsonl", "csv"])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (AWKWARD, {}),
        (AWKWARD, {"missing": "any"}),
        (WEATHER, {"discretize": "quantile:3"}),
        (WEATHER, {"decision": ["wind", "play"]}),
        (WEATHER, {"decision": "heat", "cuts": {"heat": [19, 27]}}),
        (WEATHER, {"dominance": True, "lower": "heat", "order": {"play": ["no", "yes"], "wind": ["strong", "weak"]}}),
        (WEATHER, {"dominance": True, "cuts": {"heat": [19, 27]}, "order": {"play": ["yes", "no"]}}),
    ],
)
def test_our_own_rules_read_back(table_file, tmp_path, content, options, format):
    problem = satreduct.load(table_file(content), header=True, **options)
    rules = problem.rules()
    rules.write(tmp_path / "rules", format)
    audit = problem.verify_rules(tmp_path / "rules")
    assert [(one.verdict, one.support) for one in audit.verdicts] == [("minimal", rule.support) for rule in rules]
    assert audit


@pytest.mark.parametrize(
    "line",
    [
        "if outlook = sunny and heat > 25 then play = no",
        "IF outlook = sunny AND 25 < heat <= 30.0 THEN no",
        "12. IF outlook is sunny and heat is (25, Inf] THEN  is no;",
        "(outlook=sunny)&(heat=(25,Inf))=>(play=no[2]) 2",
        "outlook = sunny  &  heat = [25,*)  =>  play = { no }",
        "(outlook = sunny) and (heat >= 27) => play=no (2.0/0.0)",
        "outlook(sunny) AND heat([25, *)) => play(no)",
        "(outlook, sunny) & (heat, (25..31]) -> (play, no)",
        "rule 3. (outlook = sunny) & (heat >= 27) => (play = no); [2, 2, 66.67%, 100.00%]",
    ],
)
def test_other_tools_notations(table_file, line):
    audit = satreduct.load(table_file(WEATHER)).verify_rules(["Rules of some tool:", "", line])
    assert [one[2:5] for one in audit.verdicts] == [("minimal", 2, 1)]
    assert audit.summary == "1 rule: 1 minimal; 1 line with no rule passed over"


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("IF outlook = foggy THEN play = no", "unsupported (support 0); no row has outlook = foggy"),
        ("IF outlook = overcast THEN play = yes  (support 3, confidence 1.00, coverage 0.50)", "states support 3"),
        ('{"if": [["outlook", "=", "overcast"]], "then": "yes", "confidence": 0.5}', "states confidence 0.5"),
        ("IF outlook != rain THEN play = yes", "row 1 (line 2) meets the conditions and has no"),
    ],
)
def test_faults(table_file, line, ending):
    audit = satreduct.load(table_file(WEATHER)).verify_rules([line])
    assert str(audit).endswith(ending)
    assert not audit


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("IF outlok = sunny THEN play = no", 'did you mean "outlook"'),
        ("IF outlook = sunny AND wnd = weak THEN play = no", 'did you mean "wind"'),
        ("IF outlook = sunny THEN play = maybe", "no single class"),
        ("IF outlook = sunny THEN play = no OR play = yes", "no single class"),
        ("(outlook = sunny) => (play = no) OR (play = yes)", "no single class"),
        ("outlook = sunny => play = { no, yes }", "no single class"),
        ("IF outlook = sunny", "no THEN"),
        ("IF play = no THEN play = no", "on the decision"),
        ("IF outlook > rain THEN play = no", "no order"),
        ("IF heat > warm THEN play = no", "holds numbers"),
        ('{"if": 3}', "not a rule"),
        ("nothing", "No line holds a rule"),
    ],
)
def test_what_cannot_be_read(table_file, line, message):
    with pytest.raises(InputError, match=message):
        satreduct.load(table_file(WEATHER)).verify_rules([line])


def test_bins_that_span_a_column_still_exclude_a_missing_cell():
    problem = satreduct.load([[1], [5], [None]], [2, 2, 1], dominance=True, cuts={"a1": [3]})
    (rule,) = problem.rules(class_=2)
    assert (rule.premise, rule.to_dict()["if"], rule.support) == ("a1 != ?", [["a1", "!=", None]], 2)
    assert problem.verify_rules([rule])
    assert problem.verify_rules([json.dumps(rule.to_dict())])
