"""Diverse reducts, and samples."""

import io
import pickle
from collections import Counter
from random import Random

import numpy as np
import pytest
from asking import admitted, cost, hard_family, packed, random_case, random_family, random_filters

import satreduct
from satreduct import Problem
from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError


def assert_diverse(run, wanted, reducts, shared, bound, filters):
    chosen = list(map(frozenset, run))

    def overlap(reduct, earlier):
        return max((len(reduct & other - shared) for other in earlier), default=0)

    def options(earlier):
        return [one for one in reducts - set(earlier) if bound is None or overlap(one, earlier) <= bound]

    for at, reduct in enumerate(chosen):
        ranks = {one: (overlap(one, chosen[:at]), cost(one, filters)) for one in options(chosen[:at])}
        assert ranks[reduct] == min(ranks.values())
        assert run.overlaps[at] == ranks[reduct][0]
    assert not options(chosen) if run.complete else len(chosen) == wanted


@pytest.mark.parametrize("seed", range(60))
def test_each_diverse_reduct_overlaps_least_and_is_then_shortest(seed):
    random = Random(seed)
    problem, clauses = (random_family if seed % 2 else random_case)(random)
    filters = random_filters(random, clauses, problem.attributes) if seed % 3 else {}
    wanted, bound = random.randint(0, 7), random.choice([None, None, 0, 1, 2])
    run = problem.diverse(wanted, max_overlap=bound, **filters)
    assert_diverse(
        run, wanted, admitted(clauses, filters), {*problem.core, *filters.get("include", ())}, bound, filters
    )


def approximate():
    random = np.random.default_rng(0)
    cells, decisions = random.integers(3, size=(60, 11)), random.integers(2, size=60)
    return Problem.from_arrays(cells, decisions, criterion="majority", epsilon=0.1)


def test_diverse_approximate_reducts():
    problem = approximate()
    assert_diverse(problem.diverse(5), 5, set(map(frozenset, problem.reducts())), set(problem.core), None, {})


def test_a_diverse_reduct_need_not_be_proved_shortest():
    tuned.change(diverse_turns=1)
    problem = Problem.from_sets(hard_family(Random(0), 60, 1500, 12))
    reducts = list(problem.diverse(2, jobs=1))
    assert reducts == list(problem.diverse(2, jobs=3))
    assert len(set(reducts)) == 2
    assert all(map(problem.verify, reducts))


@pytest.mark.parametrize("listing_work", [10**9, 0])
@pytest.mark.parametrize("seed", range(20))
def test_a_sample_is_of_distinct_admitted_reducts(seed, listing_work):
    tuned.change(sample_listing_work=listing_work, probing_work=1_000_000, most_walkers=8)
    random = Random(seed)
    problem, clauses = random_family(random)
    filters, wanted = random_filters(random, clauses, problem.attributes), random.choice([0, 1, 2, 5, 1000])
    run, reducts = (
        problem.sample(wanted, engine=random.choice(["auto", "search"]), **filters),
        admitted(clauses, filters),
    )
    drawn = set(map(frozenset, run))
    assert drawn <= reducts
    assert run.count == len(drawn) == min(wanted, len(reducts))
    assert run.complete == (drawn == reducts) or not wanted


def assert_shares_match(problem, size, **filters):
    exact, run = problem.count(by_attribute=True, **filters), problem.sample(size, **filters)
    family = packed(run)
    assert len(family) == size
    assert size / 2 < run.effective_size <= size
    sizes = Counter(sets.sizes(family).tolist())
    pairs = [
        (exact.by_attribute[name], seen) for name, seen in zip(problem.attributes, sets.degrees(family), strict=False)
    ]
    true, seen = np.array(pairs + [(count, sizes[length]) for length, count in exact.sizes.items()], float).T
    shares = true / exact.count
    errors = np.sqrt(shares * (1 - shares) / run.effective_size) + 0.3 / size
    assert np.abs((seen / size - shares) / errors).max() < 4
    return run


@pytest.mark.parametrize("listing_work", [10**10, 0])
@pytest.mark.parametrize("filters", [{}, {"max_size": 9}])
def test_shares_match_the_exact_ones(listing_work, filters):
    """With twins, and a second component whose sizes vary."""
    tuned.change(sample_listing_work=listing_work, probing_work=300_000_000)
    family = [*hard_family(Random(0), 34, 70, 9), [50, 51, 52], [52, 53]]
    problem = Problem.from_sets([[*one, 45] if 0 in one else one for one in family])
    assert assert_shares_match(problem, 1500, **filters).uniform == bool(listing_work)


def test_shares_without_clauses():
    tuned.change(sample_listing_work=0, probing_work=100_000_000, probe_step_work=3000)
    assert_shares_match(approximate(), 40)


def test_a_tight_size_bound_on_many_components():
    problem = Problem.from_sets([pair for n in range(0, 180, 3) for pair in ([n, n + 1], [n, n + 2])])
    tuned.change(sample_listing_work=0)
    assert {len(reduct) for reduct in problem.sample(20, max_size=62)} <= {61, 62}


@pytest.mark.parametrize("listing_work", [10**10, 0])
def test_jobs_change_no_sample_and_the_seed_does(listing_work):
    tuned.change(sample_listing_work=listing_work, probing_work=100_000_000)
    problem = Problem.from_sets(hard_family(Random(0), 34, 70, 9))
    assert list(problem.sample(9, jobs=1)) == list(problem.sample(9, jobs=3)) != list(problem.sample(9, seed=1))


@pytest.mark.parametrize("format", ["text", "jsonl", "csv", "dat"])
@pytest.mark.parametrize("choice", ["diverse", "sample"])
def test_every_format(run, table_file, choice, format):
    path = table_file("a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y")
    chosen, written = pickle.loads(pickle.dumps(satreduct.load(path).reducts(**{choice: 5}))), io.BytesIO()
    chosen.write(written, format)
    status, out, err = run("enumerate", path, f"--{choice}", 5, "--format", format)
    assert (status, out) == (0, written.getvalue().decode())
    assert sorted(out.splitlines()) == sorted(run("enumerate", path, "--format", format)[1].splitlines())
    assert {"diverse": "no more exist", "sample": "effective sample size 2"}[choice] in err
    assert "2 reducts" in chosen._repr_html_()


def test_what_cannot_be_combined(tmp_path):
    problem = Problem.from_sets([[1, 2]])
    mixed = {"diverse": 1, "sample": 1}, {"sample": 1, "limit": 0}, {"diverse": 1, "by_size": True}
    for options in *mixed, {"max_overlap": 0}, {"sample": 1, "max_overlap": 1}, {"seed": 1}, {"sample": -1}:
        with pytest.raises(InputError):
            problem.reducts(**options)
    with pytest.raises(InputError, match="checkpoint"):
        problem.sample(1).write(tmp_path / "out", checkpoint=tmp_path / "saved")
    with pytest.raises(LimitError):
        problem.sample(10**9)


@pytest.mark.parametrize("name", ["dermatology", "promoters"])
def test_shares_on_public_tables(data, name):
    tuned.change(sample_listing_work=0)
    assert_shares_match(satreduct.load(data / "tables" / f"{name}.csv"), 2000)
