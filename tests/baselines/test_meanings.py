"""The heuristics under thresholds and relations."""

import random

import naive
import pytest
from naive.judged import CASES, Judge, random_case

from satreduct.base.clock import Clock
from satreduct.base.sets import members
from satreduct.baselines.heuristics import EVERY_METHOD, PRUNING_METHODS, run_heuristic
from satreduct.baselines.steps import Choice
from satreduct.errors import InputError
from satreduct.table.meaning import Meaning, Radius
from satreduct.verify.verdicts import Verifier

FORWARD = ["quickreduct", "greedy", "neighbourhood"]


def forward(judge, method):
    order = []
    while not judge.suffices(order):
        scores = {a: judge.quality(frozenset([*order, a])) for a in sorted(judge.all - set(order))}
        best = next(a for a in scores if scores[a] >= max(scores.values()) - 1e-10)
        if method == "neighbourhood" and scores[best] == judge.quality(frozenset(order)):
            break
        order.append(best)
    chosen = set(order)
    for a in reversed(order):
        if method == "greedy" and judge.suffices(chosen - {a}):
            chosen.remove(a)
    return chosen


@pytest.mark.parametrize(("criterion", "missing", "relation"), CASES)
def test_each_method_keeps_its_promise_or_is_refused(criterion, missing, relation):
    for seed in range(4):
        table, meaning = random_case(random.Random(f"{seed}{criterion}{missing}"), criterion, missing, relation)
        judge, verifier = Judge(table, meaning), Verifier(table, meaning)
        for method in EVERY_METHOD:
            if method in FORWARD:
                defined = method == "greedy" or criterion == "positive"
            else:
                defined = criterion != "majority" and relation is not Radius
            if not defined:
                with pytest.raises(InputError, match="greedy"):
                    run_heuristic(verifier, method, Clock())
                continue
            answers = run_heuristic(verifier, method, Clock(), all_ties=True)
            found = [frozenset(members(answer.mask)) for answer in answers]
            assert method not in FORWARD or found[0] == forward(judge, method)
            assert method == "neighbourhood" or all(map(judge.suffices, found))
            assert method not in PRUNING_METHODS or set(found) <= judge.reducts()
            assert all(str(step) for step in answers[0].steps)


def test_the_neighbourhood_search_gives_up_where_no_single_attribute_helps():
    exclusive_or = Verifier(naive.table_of([[1, 1], [1, 2], [2, 1], [2, 2]], [1, 2, 2, 1]), Meaning())
    [answer] = run_heuristic(exclusive_or, "neighbourhood", Clock())
    assert (answer.attributes, list(map(str, answer.steps))) == ((), ["stop: no attribute adds anything"])


def test_the_greedy_trace_gives_the_qualities():
    table = naive.table_of([[1, 1], [1, 2], [2, 2], [2, 2]], [1, 1, 2, 2])
    [answer] = run_heuristic(Verifier(table, Meaning("gini")), "greedy", Clock())
    assert isinstance(answer.steps[0], Choice)
    assert list(map(str, answer.steps)) == [
        "quality (impurity): a1 0.5000, a2 0.1667; take a1",
        "keep a1: the rest falls short",
    ]
