import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import naive
import numpy as np
import pytest

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of, members
from satreduct.base.tunables import tuned
from satreduct.baselines.heuristics import EVERY_METHOD, run_heuristic
from satreduct.baselines.steps import Choice
from satreduct.errors import InputError, LimitError, TimeLimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily
from satreduct.verify.verdicts import Verifier

METHODS = ["matrix-greedy", "matrix-tiebreak", "matrix-core", "scan-vector", "quickreduct"]
FIRST_EXAMPLE = "e ab ac abc acd bcd ace abcd abce abcde"
SECOND_EXAMPLE = "ab abe abf ac ace acf bd cg"  # a covers most, but d and g each bring b or c with them
SCAN_EXAMPLE = replace(
    naive.table_of(
        [list(map(int, row)) for row in ["313112", "323123", "332231", "311331", "113131", "213131", "313131"]],
        [3, 5, 1, 6, 7, 4, 2],
    ),
    names=tuple("abcdeg"),
)


def family(words):
    masks = [mask_of(map("abcdefg".index, word)) for word in words.split()]
    return SetFamily(tuple("abcdefg"), tuple(range(1, 8)), from_masks(masks, 1))


def table(words):
    """The table whose matrix has these rows."""
    rows = [[1 + (letter in word) for letter in "abcdefg"] for word in ["", *words.split()]]
    return replace(naive.table_of(rows, [1] + [2] * (len(rows) - 1)), names=tuple("abcdefg"))


def run(data, method, criterion="positive", missing="value", all_ties=True):
    return run_heuristic(Verifier(data, Meaning(criterion, missing)), method, Clock(), all_ties=all_ties)


def spelled(answers):
    return ["".join(answer.attributes) for answer in answers]


class Paper:
    """The methods with the whole matrix in hand, following every order of choices."""

    def __init__(self, table, criterion, missing, method):
        self.method, self.table, self.missing = method, table.under(missing), missing
        clauses = naive.pair_clauses(table, criterion, missing)
        self.with_repeats = list(clauses.values())
        firsts = {}
        for at, number in enumerate(self.table.row_numbers):
            firsts.setdefault((*self.table.codes[:, at], criterion != "keys" and self.table.decisions[at]), number)
        self.matrix = [clause for rows, clause in clauses.items() if set(rows) <= set(firsts.values())]
        core = frozenset().union(*(row for row in self.matrix if len(row) == 1))
        self.start = core if method in ("matrix-core", "scan-vector") else frozenset()

    def region(self, attributes):
        cells, decisions = self.table.codes[sorted(attributes)].T, self.table.decisions
        alike = cells[:, None] == cells
        if self.missing == "any":
            alike |= (cells[:, None] == 0) | (cells == 0)
        return sum(len(set(decisions[row])) == 1 for row in alike.all(axis=2))

    def rank(self, chosen):
        left = [row for row in self.matrix if not row & chosen]
        eligible = set(range(len(self.table.names))) - chosen
        if self.method == "quickreduct":
            scores = {a: self.region(chosen | {a}) for a in eligible}
        elif self.method == "scan-vector":
            scores = {a: sum(Fraction(1, len(row)) for row in self.with_repeats if a in row) for a in eligible}
            eligible = set().union(*naive.minimal(left))
        else:
            eligible = scores = Counter(a for row in left for a in row)
        tied = {a for a in eligible if scores[a] == max(scores[b] for b in eligible)}
        if self.method in ("matrix-tiebreak", "matrix-core"):
            shortest = min(len(row) for row in left if row & tied)
            counts = Counter(a for row in left if len(row) == shortest for a in row & tied)
            tied = {a for a in tied if counts[a] == max(counts.values())}
        return dict(scores), sorted(tied)

    def covers(self, chosen):
        return all(row & chosen for row in self.matrix)

    def outcomes(self, order=()):
        chosen = self.start | set(order)
        if not self.covers(chosen):
            return [outcome for a in self.rank(chosen)[1] for outcome in self.outcomes((*order, a))]
        for a in reversed(order):
            if self.method == "matrix-core" and self.covers(chosen - {a}):
                chosen -= {a}
        return [mask_of(chosen)]

    def confirm(self, answers):
        expected = self.outcomes()
        assert answers[0].mask == expected[0]
        assert sorted(answer.mask for answer in answers) == sorted(set(expected))
        column = self.table.names.index
        for answer in answers:
            chosen = self.start
            for step in (step for step in answer.steps if isinstance(step, Choice)):
                scores = {column(name): score for name, score in step.scores.items()}
                assert (scores, list(map(column, step.tied))) == self.rank(chosen)
                assert step.chosen in step.tied
                chosen |= {column(step.chosen)}
            assert chosen >= set(members(answer.mask))


@pytest.mark.parametrize(
    ("method", "criterion", "missing"),
    [(method, *rule) for method in METHODS for rule in naive.RULES if method != "quickreduct" or rule[0] == "positive"],
)
def test_every_figure_and_outcome_on_random_tables(method, criterion, missing, monkeypatch):
    tuned.change(pair_batch_words=20)
    tuned.change(matrix_batch_cells=30)
    tuned.change(scan_vector_absorbers=1)
    tuned.change(scan_vector_pending_bytes=64, rectangle_pairs=32)
    for seed in range(10):
        tuned.change(tallied_clauses=seed % 2 * 64)
        draw = random.Random(seed)
        data = naive.random_table(draw, attributes=draw.randint(1, 5))
        Paper(data, criterion, missing, method).confirm(run(data.under(missing), method, criterion, missing))


@pytest.mark.parametrize("method", METHODS)
def test_random_matrices_with_many_ties(method):
    for seed in range(25):
        draw = random.Random(seed)
        data = table(" ".join("".join(draw.sample("abcdefg", draw.randint(2, 3))) for _ in range(draw.randint(4, 12))))
        Paper(data, "positive", "value", method).confirm(run(data, method))


@pytest.mark.parametrize("missing", ["value", "any"])
@pytest.mark.parametrize("method", METHODS)
def test_columns_spread_over_several_words(method, missing):
    for seed in range(4):
        narrow = naive.random_table(random.Random(seed), attributes=5).under(missing)
        codes = np.ones((150, narrow.rows), np.uint8)
        codes[[0, 63, 64, 128, 149]] = narrow.codes
        wide = naive.table_of(codes.T, narrow.decisions)
        [answer] = run(wide, method, missing=missing, all_ties=False)
        paper, chosen = Paper(wide, "positive", missing, method), set()
        for step in (step for step in answer.steps[:3] if isinstance(step, Choice)):
            assert [wide.names[a] for a in paper.rank(paper.start | chosen)[1]] == list(step.tied)
            chosen.add(wide.names.index(step.chosen))
        assert paper.covers(set(members(answer.mask)))


@pytest.mark.parametrize("source", [family, table])
def test_the_first_example_of_the_boolean_matrix_paper(source):
    greedy, tiebreak, from_core = (run(source(FIRST_EXAMPLE), method) for method in METHODS[:3])
    assert sorted(spelled(greedy)) == ["abe", "ace", "ade", "bce"]
    assert spelled(tiebreak) == spelled(from_core) == ["abe", "ace", "ade"]
    assert str(greedy[0].steps[0]) == "column sums: a 8, b 6, c 8, d 4, e 4; tied: {a, c}; take a"
    assert list(map(str, from_core[0].steps)) == [
        "start from the core, {e}",
        "column sums: a 5, b 4, c 5, d 3; in the shortest rows: a 2, c 1; take a",
        "column sums: b 1, c 1, d 1; in the shortest rows: b 1, c 1, d 1; tied: {b, c, d}; take b",
        "keep b: a row needs it",
        "keep a: a row needs it",
    ]


def test_only_algorithm_3_deletes_the_redundant_attribute():
    data = table(SECOND_EXAMPLE)
    answers = [run(data, method, all_ties=False)[0] for method in METHODS[:3]]
    verdicts = [Verifier(data, Meaning("positive", "value")).verdict(answer.mask).verdict for answer in answers]
    assert spelled(answers) == ["abc", "abc", "bc"]
    assert verdicts == ["redundant", "redundant", "reduct"]
    assert answers[2].steps[-1].to_dict() == {"step": "deletion", "attribute": "a", "deleted": True}


def test_the_example_of_the_scan_vector_paper():
    answers = run(SCAN_EXAMPLE, "scan-vector", "distribution")
    assert sorted(spelled(answers)) == ["ace", "acg", "ade", "adg"]
    core, first, second = answers[0].steps
    assert core.attributes == ("a",)
    assert [first.scores[name] for name in "cdeg"] == [Fraction(191, 60)] * 4
    assert "c 191/60" in str(first)
    assert (second.passed_over, second.tied) == (("d",), ("e", "g"))
    assert json.loads(json.dumps(answers[0].steps[1].to_dict()))["scores"]["c"] == 191 / 60


def test_orders_that_reach_one_set_are_followed_once(monkeypatch):
    tuned.change(max_tie_sets=128)
    assert spelled(run(family("a b c d e f g"), "matrix-greedy")) == ["abcdefg"]
    tuned.change(max_tie_sets=127)
    with pytest.raises(LimitError, match="127 sets"):
        run(family("a b c d e f g"), "matrix-greedy")


def test_the_scan_vector_refuses_to_outgrow_memory(monkeypatch):
    tuned.change(scan_vector_pending_bytes=0)
    tuned.change(max_scan_vector_bytes=8)
    with pytest.raises(LimitError):
        run(family("ab cd"), "scan-vector")


@pytest.mark.parametrize(
    ("data", "criterion", "method", "message"),
    [
        (family("ab"), "positive", "quickreduct", "needs a table"),
        (table("ab"), "pairwise", "quickreduct", 'defined for the criterion "positive"'),
        (table("ab"), "positive", "matrix-cor", 'did you mean "matrix-core"'),
        (SetFamily(("a",), (1,), from_masks([1, 0], 1)), "positive", "matrix-greedy", "empty set"),
    ],
)
def test_refusals(data, criterion, method, message):
    with pytest.raises(InputError, match=message):
        run(data, method, criterion)


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_the_time_limit(method):
    with pytest.raises(TimeLimitError):
        run_heuristic(Verifier(table(FIRST_EXAMPLE), Meaning()), method, Clock(1e-9))
