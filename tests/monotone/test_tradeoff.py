import json
import pickle
from random import Random

import pytest
from approximating import RULES, noisy_table, problem_of, random_table
from naive import qualities

from satreduct import Problem
from satreduct.errors import InputError, TimeLimitError


@pytest.mark.parametrize("engine", ["sat", "search"])
@pytest.mark.parametrize(("criterion", "missing"), RULES)
def test_each_size_has_its_best_quality(criterion, missing, engine):
    random = Random(f"{criterion} {missing} {engine}")
    for _ in range(8):
        table = random_table(random, criterion, rows=random.randint(1, 24))
        by_set, (kept, barred) = qualities.qualities(table, criterion, missing), random.choices(table.names, k=2)
        filters = random.choice(
            [{}, {}, {"include": [kept]}, {"exclude": [barred]}, {"at_most": [(1, [kept, barred])]}]
        )
        admitted = {
            subset: quality
            for subset, quality in by_set.items()
            if subset >= set(filters.get("include", ())) and not subset & set(filters.get("exclude", ()))
            if "at_most" not in filters or len(subset & {kept, barred}) <= 1
        }
        curve = problem_of(table, criterion=criterion, missing=missing).tradeoff(engine=engine, **filters)
        assert curve.complete
        assert [best.size for best in curve.sizes] == list(range(min(map(len, admitted)), curve.sizes[-1].size + 1))
        reached = [float(admitted[frozenset(best.attributes)]) for best in curve.sizes]
        assert reached[-1] == pytest.approx(float(max(admitted.values())))
        assert len(reached) == 1 or reached[-2] < reached[-1]
        for best, quality in zip(curve.sizes, reached, strict=True):
            assert best.proved
            assert len(best.attributes) <= best.size
            assert quality == pytest.approx(float(max(q for subset, q in admitted.items() if len(subset) <= best.size)))
            assert frozenset(best.attributes) in qualities.sufficient(by_set, criterion, best.epsilon)


def test_sizes_that_were_not_reached_in_time_are_not_proved(monkeypatch):
    def improve(curve, size):
        raise TimeLimitError("")

    monkeypatch.setattr("satreduct.solve.tradeoff._Curve._improve", improve)
    problem = problem_of(noisy_table(100, 12), criterion="majority")
    curve = problem.tradeoff()
    assert curve.sizes == problem.tradeoff(engine="sat").sizes  # greedy in the kernel, and greedy in NumPy
    assert (curve.status, curve.complete) == ("time limit", False)
    assert [best.proved for best in curve.sizes] == [True] + [False] * (len(curve.sizes) - 1)
    assert curve.sizes[-1].quality == curve.full_quality


def test_the_command(run, table_file):
    path = table_file("a,b,d / 0,0,n / 0,0,n / 0,1,y / 1,0,y / 1,0,y / 1,1,y / 0,0,n / 0,0,y")
    asked = "minimum", path, "--criterion", "majority", "--tradeoff"
    status, out, _ = run(*asked, "--epsilon", "0.2")
    assert status == 0
    assert out.splitlines()[:4] == [
        "size  quality  epsilon  proved  attributes",
        "0     62.5%    0.286    yes     {}",
        "1     75.0%    0.143    yes     {a} (the first that suffices)",
        "2     87.5%    0        yes     {a, b}",
    ]
    assert [best["quality"] for best in json.loads(run(*asked, "--json")[1])["sizes"]] == [0.625, 0.75, 0.875]
    assert run(*asked, "--all")[0] == 2


def test_the_result_pickles_and_makes_a_frame():
    curve = problem_of(noisy_table(30, 5), criterion="gini").tradeoff()
    assert pickle.loads(pickle.dumps(curve)).to_dict() == json.loads(json.dumps(curve.to_dict()))
    assert curve.to_frame()["quality"].is_monotonic_increasing


def test_what_has_no_tradeoff_is_refused():
    problem = problem_of(noisy_table(30, 5), criterion="gini")
    for options in {"at_least": [(1, ["a1"])]}, {"costs": {"a1": 2}}, {"engine": "tree"}:
        with pytest.raises(InputError, match="trade-off"):
            problem.tradeoff(**options)
    with pytest.raises(InputError, match="needs a table"):
        Problem.from_sets([[1, 2]]).tradeoff()
