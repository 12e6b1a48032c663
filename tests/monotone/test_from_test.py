from collections import Counter
from random import Random

import asking
import pytest

from satreduct import Problem
from satreduct.base.tunables import tuned
from satreduct.errors import InputError

NAMES = list("abcdefgh")


@pytest.mark.parametrize("seed", range(25))
def test_every_question_is_right_and_no_set_is_asked_twice(seed):
    tuned.change(linking_work=1 if seed % 2 else tuned.linking_work)
    random, calls = Random(seed), Counter()
    clauses = {frozenset(random.sample(NAMES, random.randint(1, 4))) for _ in range(random.randint(0, 7))}

    def hits_all(kept):
        calls[kept] += 1
        return all(kept & clause for clause in clauses)

    problem, filters = Problem.from_test(NAMES, hits_all), asking.random_filters(random, clauses, NAMES)
    for engine in "auto", "search":
        asking.check_every_question(problem, clauses, filters, engine=engine, jobs=2)
    assert problem.verify_all(list(problem.reducts()), complete=True)
    assert max(calls.values()) == 1


def test_few_of_the_sets_are_asked_about():
    calls = []
    problem = Problem.from_test(
        map(str, range(300)), lambda kept: calls.append(kept) or kept >= {"7", "200"} or "90" in kept
    )
    assert set(problem.reducts()) == {("90",), ("7", "200")}
    assert len(calls) < 500


@pytest.mark.parametrize(("answer", "expected"), [(True, [()]), (False, [])])
@pytest.mark.parametrize("names", [[], NAMES])
def test_a_constant_function(names, answer, expected):
    problem = Problem.from_test(names, lambda _: answer)
    assert list(problem.reducts()) == problem.minimum().reducts == expected
    assert problem.core == ()


@pytest.mark.parametrize(
    "function",
    [lambda kept: len(kept) == 2, lambda kept: len(kept) % 2 == 0, lambda kept: "a" in kept and "b" not in kept],
)
def test_a_function_that_is_not_monotone_stops_every_question(function):
    problem = Problem.from_test(NAMES, function)
    for question in problem.count, problem.minimum, lambda: list(problem.reducts()):
        with pytest.raises(InputError, match=r"not monotone: it calls \{.*\} sufficient, but not the larger set \{"):
            question()


def test_bad_arguments_are_refused(tmp_path):
    for names, function in ("ab", bool), (["a", "a"], bool), ([1, 2], bool), (["a"], None):
        with pytest.raises(InputError):
            Problem.from_test(names, function)
    with pytest.raises(InputError, match="True or False"):
        Problem.from_test(NAMES, lambda _: 0.7).count()
    for options in {"checkpoint": tmp_path / "saved"}, {"scheduler": "local"}:
        with pytest.raises(InputError, match="with a function"):
            Problem.from_test(NAMES, bool).count(**options)


def test_the_functions_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        Problem.from_test(NAMES, lambda kept: 1 / len(kept) < 1).count(jobs=2)


def test_info_gives_the_attributes_and_the_core():
    problem = Problem.from_test(["a", "b", "c"], lambda kept: "b" in kept and len(kept) > 1)
    assert problem.info().to_dict() == {"attributes": ["a", "b", "c"], "core": ["b"]}
    assert str(problem.info()) == "attributes: a, b, c\ncore: {b}"
    for option in "clauses", "matrix", "classes":
        with pytest.raises(InputError):
            problem.info(**{option: True})
