"""Means, ranks, tests and files, from runs that are made up here."""

import csv
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

from satreduct.compare.contest import Protocol
from satreduct.compare.journal import Attempt
from satreduct.compare.ranking import ranked
from satreduct.compare.scores import Board
from satreduct.compare.standings import About, Standings


def standings(sizes, lower=2):
    """By table and method. A negative size is of an insufficient set, and None is a time-out."""
    trials = []
    for table, row in sizes.items():
        trials.append(Attempt(table, "minimum", 0, "ok", "", {"lower_bound": lower}))
        for method, size in row.items():
            verdict = "insufficient" if size and size < 0 else "reduct"
            figures = size and {"size": abs(size), "verdict": verdict, "seconds": 1.0, "accuracy": 0.5}
            trials.append(Attempt(table, method, 0, "ok" if size else "time-out", "", figures or {}))
    about = dict.fromkeys(sizes, About(20, "a table", [], {}))
    return Standings(
        Board(trials, next(iter(sizes.values()))), about, [], Protocol(1, 5, "nearest", 0, 60, 4000), "here", {}
    )


def test_means_cover_only_the_tables_that_all_answered():
    found = standings({"easy": {"a": 2, "b": 3}, "tied": {"a": 4, "b": 4}, "hard": {"a": 15, "b": None}})
    page = str(found)
    assert "| a | 3 of 3 | 3 | 0 | 0 | 3.00 |" in page
    assert "| b | 2 of 3 | 2 | 0 | 0 | 3.50 |" in page
    assert "only the 2 of 3 tables that every method answered, so not hard" in page
    assert "| tied | 2 to 4 | 4 | 4 |" in page
    assert found.rankings["size"].mean_ranks == {"a": 1.25, "b": 1.75}


def test_an_insufficient_set_wins_nothing():
    found = standings({"one": {"a": -1, "b": 20}, "two": {"a": 2, "b": 2}})
    assert found.rankings["size"].mean_ranks == {"a": 1.75, "b": 1.25}
    assert "| 1.50 i |" in str(found)
    assert found.board.optimum("one") == (2, 20)


def test_a_method_that_never_answers_spoils_no_mean():
    found = standings({"one": {"a": 2, "b": 3, "c": None}})
    assert "every method but c answered" in str(found)
    assert found.rankings["size"].mean_ranks == {"a": 1, "b": 2}


def test_a_set_below_the_lower_bound_is_a_fault():
    assert not standings({"one": {"a": 2}}, lower=3)


def test_the_tests_agree_with_the_arithmetic():
    losses = np.array([[table, 2 * table + 1, 4 * table + 3] for table in range(6)], float)
    ranking = ranked(losses, list("abc"), list("uvwxyz"))
    assert ranking.mean_ranks == {"a": 1, "b": 2, "c": 3}
    assert (ranking.friedman, ranking.p_value) == pytest.approx((12, np.exp(-6)))
    assert ranking.pairs[0] == pytest.approx(("a", "b", 6, 0, 0, 2 / 2**6, 6 / 2**6))


def test_ties_are_kept():
    tied = ranked(np.ones((4, 3)), list("abc"), list("wxyz"))
    assert (tied.p_value, tied.pairs[0][2:]) == (1, (0, 4, 0, 1, 1))
    wins = np.array([[0, gain] for gain in range(1, 7)], float)
    [alone] = ranked(wins, ["a", "b"], [""] * 6).pairs
    [diluted] = ranked(np.vstack([wins, np.zeros((60, 2))]), ["a", "b"], [""] * 66).pairs
    assert alone.p_value < 0.05 < diluted.p_value


NAMES = ["=a|<b>", r"\input{x} 5% & $y_1^2$ #~", "[t]*u* --`v`", "数据 łąka", "www.example.org", "a\nb\x1b"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    standings({name: {"mine": 2, "-x": 3, "方法": -1} for name in NAMES}).write(folder)
    return folder


def test_names_stay_text(written):
    with (written / "comparison.csv").open(encoding="utf-8", newline="") as file:
        assert [row["table"] for row in csv.DictReader(file)][::3] == ["'" + NAMES[0], *NAMES[1:]]
    tokens = MarkdownIt("js-default").parse((written / "comparison.md").read_text(encoding="utf-8"))
    texts = {token.children[0].content for token in tokens if len(token.children or ()) == 1}
    assert set(NAMES[:-1]) <= texts
    assert set(NAMES[:-1]) <= set(ElementTree.parse(written / "plot.svg").getroot().itertext())


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and Poppler")
def test_the_latex_compiles(written):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "comparison.tex"]
    done = subprocess.run(command, cwd=written, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]
    text = subprocess.run(["pdftotext", "comparison.pdf", "-"], cwd=written, capture_output=True).stdout.decode()
    assert "=a|<b>" in text
    assert re.search(r"\\input\{x\} 5% & \$y", text)
    assert "[U+6570]" in text
