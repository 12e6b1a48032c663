"""The report under each kind of question, and what it says beyond the reducts."""

import json
import pickle
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from itertools import product
from random import Random

import pytest
from report.pages import Page

import satreduct
from satreduct.errors import InputError, TimeLimitError
from satreduct.solve.tradeoff import Best

pytest.importorskip("matplotlib")

from satreduct.report import gathering, glances, parts

pytestmark = pytest.mark.usefixtures("no_plots")

T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
MOSTLY_IGNORED = " / ".join(
    ["test,hand,d", *["pos,r,sick"] * 49, "pos,r,well", *["neg,r,well"] * 48, "neg,r,sick", "neg,l,well"]
)
MEASURED = "name,x,y,grade / ann,1.0,5.0,1 / bob,1.1,9.0,2 / cy,4.0,5.1,2"


def noisy(seed, **options):
    """The decision is a0 or a1, but for one row in ten."""
    random = Random(seed)
    rows = [[random.randint(0, 1) for _ in range(7)] for _ in range(60)]
    decisions = [(row[0] | row[1]) ^ (random.random() < 0.1) for row in rows]
    return satreduct.Problem.from_arrays(rows, decisions, names=[f"a{at}" for at in range(7)], **options)


def test_a_default_that_ignores_most_rows_gives_no_reducts(command, table_file):
    status, read, err = command(table := table_file(MOSTLY_IGNORED))
    assert (status, "no reducts are shown" in err) == (0, True)
    assert "This page gives no reducts. Only 1 of 100 rows" in read["header"]
    assert "--criterion majority" in read["header"]
    assert not any(read[section] for section in ("best", "core", "sizes", "heuristics", "stability", "rules"))
    assert "test tells most" in read["importance"]
    assert "1 98.0% 0 test" in read["trade-off"]

    report = satreduct.load(table).report()
    assert (report.minimum, report.core, report.best, report.exact) == (None, None, [], False)
    assert {one.core for one in report.importance.attributes} == {None}
    assert 'criterion="majority"' in Page(report.html())["header"]
    assert "--" not in Page(report.html())["trade-off"]

    status, read, _ = command(table, "--criterion", "positive")
    assert "99 of 100 rows are outside the positive region" in read["header"]
    assert "hand" in read["best"]


def test_an_unchecked_default_gives_no_reducts(monkeypatch, table_file):
    def late(*_):
        raise TimeLimitError

    monkeypatch.setattr(gathering.info, "region", late)
    report = satreduct.load(table_file(MOSTLY_IGNORED)).report()
    assert (report.minimum, list(report.stopped)) == (None, ["consistency"])
    assert "This page gives no reducts" in Page(report.html())["header"]


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "majority"},
        {"criterion": "majority", "epsilon": 0.05},
        {"criterion": "gini", "epsilon": 0.2},
        {"criterion": "pairwise", "epsilon": 0.1, "missing": "any"},
        {"radius": 0.5},
        {"tolerance": 0.5},
        {"dominance": True},
    ],
    ids=str,
)
def test_every_kind_of_reduct(options):
    problem = noisy(0, **options)
    reducts, report = set(map(frozenset, problem.reducts())), problem.report()
    assert (report.complete, report.sizes) == (True, Counter(map(len, reducts)))
    assert set(report.core) == frozenset.intersection(*reducts)
    assert report.best
    assert all(report.best)
    assert report.stand_ins.keys() == frozenset.union(*reducts) - set(report.core)
    for name, entry in report.stand_ins.items():
        holding = [reduct for reduct in reducts if name in reduct]
        swapped = product(holding, set(problem.attributes) - {name})
        assert entry.swaps == Counter(b for reduct, b in swapped if reduct - {name} | {b} in reducts)
    assert report.classes == problem.approximations().to_dict()["classes"]
    copy = pickle.loads(pickle.dumps(report))
    assert copy.html() == report.html()
    assert json.loads(json.dumps(copy.to_dict(), allow_nan=False))["count"] == len(reducts)


def test_quality_is_in_plain_words_and_plotted():
    problem = noisy(0, criterion="majority", epsilon=0.1)
    report = problem.report()
    assert f"a0 a1 {problem.quality(['a0', 'a1'])}" in Page(report.html())["best"]
    assert "Quality without it" in Page(report.html())["best"]
    curve, *_, needed = report.figures()["trade-off"].axes[0].lines
    whole = problem.tradeoff()
    assert list(curve.get_ydata()) == [best.quality for best in whole.sizes]
    assert needed.get_ydata()[0] == pytest.approx(0.9 * whole.full_quality)


def test_a_guess_in_the_tradeoff_does_not_contradict_the_minimum(monkeypatch):
    problem = satreduct.Problem.from_arrays([[0, 0, 0], [0, 1, 1], [1, 0, 2], [1, 1, 2]], list("nyyn"))
    whole = problem.tradeoff()
    guesses = [Best(2, ("x",), 0.75, Decimal("0.25"), False, False), Best(3, ("x",), 1.0, Decimal(0), False, True)]
    cut = replace(whole, sizes=[*whole.sizes[:2], *guesses], status="time limit")
    monkeypatch.setattr(glances, "tradeoff", lambda *_: cut)
    report = problem.report()
    assert [(best.size, best.quality) for best in report.tradeoff.sizes] == [(0, 0), (1, 0.5), (2, 1)]
    assert report.tradeoff.sizes[-1].attributes == report.minimum.reducts[0]


def test_a_users_own_test():
    report = satreduct.Problem.from_test(["a", "b", "c"], lambda kept: "b" in kept or len(kept) > 1).report()
    assert (report.complete, report.sizes, report.twins) == (True, {1: 1, 2: 1}, None)
    read = Page(pickle.loads(pickle.dumps(report)).html())
    assert "passes the given test" in read["header"]
    assert "b the test rejects it" in read["best"]


@pytest.mark.parametrize(
    ("options", "section", "words"),
    [
        ("--tolerance 0.1", "header", "differ by no more than"),
        ("--tolerance 0.1", "reading", "x : alike within 0.3"),
        ("--tolerance 0.1", "best", "ann (line 2) 1.0 5.0 1 cy (line 4) 4.0 5.1 2"),
        ("--tolerance 0.1", "best", "the others are alike within their tolerances"),
        ("--tolerance 0.1", "rules", "bin with --discretize"),
        ("--radius 0.2", "header", "distance is at most 0.2"),
        ("--radius 0.2", "best", "their distance is"),
        ("--radius 0.2", "heuristics", "neighbourhood"),
        ("--dominance --lower x,grade", "reading", "x : lower is better"),
        ("--dominance --lower x,y", "consistency", "dominate a row with a better decision"),
        ("--dominance --lower x,y", "consistency", "Those rows: ann, bob, cy."),
        ("--dominance", "consistency", "at least 2 2 2 2 1.000"),
    ],
)
def test_relations_are_stated(command, table_file, options, section, words):
    status, read, _ = command(table_file(MEASURED), *options.split())
    assert status == 0
    assert words in read[section]
    assert "by chance" not in read["header"]


@pytest.mark.parametrize(("lower", "worse", "better"), [((), "p", "q"), (("a", "b", "d"), "q", "p")])
def test_a_witness_says_which_row_dominates(table_file, lower, worse, better):
    problem = satreduct.load(table_file("name,a,b,d / p,1,1,1 / q,2,1,2 / r,1,2,2"), dominance=True, lower=lower)
    assert f"row {worse} dominates row {better}, yet has the worse" in Page(problem.report().html())["best"]


def test_importance_leads_and_frequency_is_no_ranking():
    report = noisy(1).report()
    read = Page(report.html())
    sections = [given["id"] for tag, given in read.tags if tag == "section"]
    assert sections[:3] == ["importance", "best", "stability"]
    head = report.importance.attributes
    assert {head[0].name, head[1].name} == {"a0", "a1"}
    assert f"{head[0].name} {head[0].importance:.6f} {head[0].error:.6f}" in read["importance"]
    assert [bar.get_width() for bar in report.figures()["importance"].axes[0].patches] == [a.importance for a in head]
    assert report.stability.verdict[1:] in read["stability"]
    assert "not a ranking" in read["attributes"]
    assert list(report.by_attribute.values()) == sorted(report.by_attribute.values(), reverse=True)
    assert report.to_frame()["importance"].to_dict() == {one.name: one.importance for one in head}


def test_noise_is_called_chance_at_the_top():
    random = Random(0)
    rows = [[random.randint(0, 2) for _ in range(14)] for _ in range(16)]
    report = satreduct.Problem.from_arrays(rows, list("ny") * 8).report()
    assert "so it may be chance" in Page(report.html())["header"]
    weights = {one.name: one.importance for one in report.importance.attributes}
    smallest = satreduct.Problem.from_arrays(rows, list("ny") * 8).minimum(all=True).reducts
    assert report.best_count == len(smallest)
    totals = sorted((sum(map(weights.get, reduct)) for reduct in smallest), reverse=True)
    assert sorted((sum(map(weights.get, one.attributes)) for one in report.best), reverse=True) == totals[:10]


def test_each_class_has_its_strongest_rules():
    problem = noisy(2)
    report = problem.report()
    assert report.rules_complete
    assert report.rules == [rule for name in (0, 1) for rule in problem.rules(top=5, max_size=4, class_=name)]
    assert f"{report.rules[0].premise} {report.rules[0].conclusion}" in Page(report.html())["rules"]


@pytest.mark.parametrize(("limit", "complete"), [(None, True), (5, False)])
def test_a_slow_glance_is_partial_only_if_the_limit_cut_it(monkeypatch, table_file, limit, complete):
    def late(*_):
        raise TimeLimitError

    monkeypatch.setattr(glances, "strongest_rules", late)
    report = satreduct.load(table_file(T)).report(time_limit=limit)
    assert ("rules" in report.omitted, "rules" in report.stopped) == (complete, not complete)
    assert (parts.TOO_SLOW if complete else parts.OUT_OF_TIME) in Page(report.html())["rules"]


@pytest.mark.parametrize("part", ["importance", "minimum", "tradeoff", "quick_stability"])
def test_ctrl_c_in_any_part_ends_the_report(monkeypatch, part):
    owner = glances if part == "tradeoff" else gathering
    inner, armed = getattr(owner, part), []

    def interrupt(_):
        if armed:
            raise KeyboardInterrupt

    monkeypatch.setattr(owner, part, lambda *given, **named: armed.append(1) or inner(*given, **named))
    with pytest.raises(KeyboardInterrupt):
        noisy(0, criterion="majority", epsilon=0.05).report(progress=interrupt)


def test_it_does_not_write_over_its_inputs(table_file):
    table, costs = table_file(T), table_file("a,1 / b,5 / c,1", "costs.csv")
    report = satreduct.load(table).report(costs=costs, progress=lambda _: None)
    for path in table, costs:
        before = path.read_bytes()
        with pytest.raises(InputError, match="would overwrite"):
            pickle.loads(pickle.dumps(report)).write(path)
        assert path.read_bytes() == before


def test_json_is_to_dict(run, table_file, tmp_path):
    status, out, _ = run("report", table := table_file(T), "-o", tmp_path / "page.html", "--json")
    assert (status, json.loads(out)) == (0, satreduct.load(table).report().to_dict())
