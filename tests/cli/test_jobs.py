"""Whole jobs as a newcomer does them, mistakes included."""

import datetime
import subprocess
import sys
from pathlib import Path
from random import Random

import openpyxl
import pytest

import satreduct

T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
GLUCOSE, PRESSURE = "Glucose (mg/dL)", "BP, systolic"
READING = "--ignore", "Patient ID,Visit", "--discretize", "mdl"


@pytest.fixture
def clinic(tmp_path):
    """The scan alone gives the diagnosis, and so do glucose and pressure together, for less."""
    book, random = openpyxl.Workbook(), Random(0)
    rows = [["Spring screening"], [], ["Patient ID", "Visit", "Glucose\n(mg/dL)", PRESSURE, "Scan", "Diagnosis"]]
    for number in range(120):
        sweet, tense = random.random() < 0.5, random.random() < 0.5
        visit = datetime.date(2026, 3, 1) + datetime.timedelta(random.randrange(60))
        measured = 80 + 60 * sweet + random.randrange(30), 110 + 40 * tense + random.randrange(20)
        rows.append([f"P{number}", visit, *measured, f"type {sweet + 2 * tense}", f"class {sweet + 2 * tense}"])
    prices = [["Prices 2026"], ["Test", "Cost", "Note"], ["Visit", 30], ["Glucose\n(mg/dL)", 4.5, "fasting, 8 h"]]
    for sheet, content in (book.active, rows), (book.create_sheet("Costs"), [*prices, [PRESSURE, 3], ["Scan", "€90"]]):
        for row in content:
            sheet.append(row)
    book.save(tmp_path / "clinic.xlsx")
    return tmp_path / "clinic.xlsx"


def test_from_a_workbook_to_the_cheapest_tests(run, clinic, tmp_path):
    assert run("minimum", clinic, *READING)[1] == "{Scan}\n"
    status, best, err = run("minimum", clinic, *READING, "--costs", clinic)
    assert (status, best, "cost 7.5, proved" in err) == (0, f'{{{GLUCOSE}, "{PRESSURE}"}}\n', True)
    assert run("export", clinic, "--keep", best, "-o", tmp_path / "reduced.csv")[0] == 0
    assert satreduct.load(tmp_path / "reduced.csv").attributes == (GLUCOSE, PRESSURE)


def test_chance_fits_are_pointed_out(run, clinic):
    err = run("minimum", clinic, "--ignore", "Patient ID", "--discretize", "mdl")[2]
    assert "by chance: Visit (" in err
    assert f"by chance: {GLUCOSE} (" in run("minimum", clinic, *READING[:2])[2]
    assert "by chance" not in run("minimum", clinic, *READING)[2]
    pytest.importorskip("matplotlib")
    assert "by chance" in satreduct.load(clinic, discretize="mdl").report().html()


def test_the_selector_points_them_out_too():
    selector = pytest.importorskip("satreduct.sklearn").ReductSelector()
    with pytest.warns(UserWarning, match="by chance: {x0}"):
        selector.fit([[f"day {row // 2}"] for row in range(60)], [row // 2 % 2 for row in range(60)])


def test_what_blanks_and_bins_do_is_said(run, table_file):
    table = table_file("a,b,d / 1,?,n / 2,0,y / 3,0,n / 4,0,y")
    assert "1 missing cell can tell rows apart" in run("minimum", table)[2]
    assert "missing cell can" not in run("minimum", table, "--missing", "any")[2]
    assert "2 of 4 rows are outside the positive region" in run("minimum", table, "--discretize", "quantile:2")[2]


def test_names_as_people_type_them(run, clinic):
    assert 'did you mean "Patient ID"' in run("minimum", clinic, "--ignore", "id")[2]
    for option in "--ignore", "--exclude":
        assert run("enumerate", clinic, *READING, option, PRESSURE)[:2] == (0, "{Scan}\n")


def test_a_file_holds_what_its_name_says(run, table_file, tmp_path):
    table = table_file(T)
    for *arguments, name in ("export", "r.csv"), ("export", "--keep", "b", "r.xlsx"), ("report", "r.pdf"):
        assert run(*arguments, table, "-o", tmp_path / name)[0] == 2
    for *arguments, name, start in (
        ("enumerate", "--include", "b", "r.jsonl", '["b"]'),
        ("enumerate", "--include", "b", "--format", "text", "r.csv", "{b}"),
        ("export", "r.wcnf", "h 1 2 0\nh 2 3 0\n1 -1 0"),
    ):
        run(*arguments, table, "-o", tmp_path / name)
        assert start in (tmp_path / name).read_text()


def test_from_a_faulty_list_to_a_certificate(run, table_file, tmp_path):
    table = table_file("a,b,c,e,d / 0,0,0,0,n / 1,1,1,0,y")
    theirs, proof = table_file("{a} / {a} / {e} / {b, c}", "theirs"), tmp_path / "proof"
    status, out, err = run("verify", table, "--candidates", theirs, "--faults", "--certificate", proof)
    findings = {line for line in out.splitlines() if line.startswith("{")}
    assert findings == {"{e}: insufficient", "{b, c}: redundant", "{b}: missing", "{c}: missing"}
    assert (status, "more than once: {a}" in out, "No certificate" in err, proof.exists()) == (1, True, True, False)
    assert run("verify", table, "--candidate", "a", "--faults")[:2] == (0, "")
    run("enumerate", table, "-o", theirs)
    assert "--check" in run("verify", table, "--candidates", theirs, "--certificate", proof)[2]
    assert run("verify", table, "--check", proof)[0] == 0
    assert "attributes" in run("verify", table, "--check", proof, "--ignore", "e")[1]


def test_missing_reducts_beyond_the_time_limit():
    problem = satreduct.Problem.from_sets([2 * pair, 2 * pair + 1] for pair in range(60))
    with pytest.raises(satreduct.TimeLimitError):
        sum(1 for _ in problem.unlisted([], time_limit=0.05))


@pytest.mark.skipif(sys.platform != "linux", reason="the studies need Linux")
@pytest.mark.parametrize(("decorator", "status", "told"), [("", 2, "adds nothing"), ("@heuristic", 1, "wrong answer")])
def test_a_mistaken_plugin_does_not_pass(table_file, tmp_path, decorator, status, told):
    table_file(T)
    plugin = table_file(f"from experiments import heuristic / {decorator} / def mine(problem): return ['z']", "my.py")
    command = [sys.executable, "-m", "experiments", "heuristics", tmp_path, "--plugin", plugin, "--methods", "mine"]
    done = subprocess.run(
        [*command, "--out", tmp_path / "out"], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert (done.returncode, told in done.stderr) == (status, True)
