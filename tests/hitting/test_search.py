"""The compiled search on its own: its widths, sweeps and stops, against Berge's method."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from satreduct.base import sets
from satreduct.base.tunables import tuned
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import UNBOUNDED, Filters, Quota, cubes_of
from satreduct.hitting.peeling import Peeling, linked
from satreduct.hitting.sat import Sat
from satreduct.hitting.search import Search
from satreduct.hitting.simplify import Part


def berge(masks):
    found = [0]
    for clause in masks:
        hit = [one for one in found if one & clause]
        missed = [one for one in found if not one & clause]
        found = hit[:]
        for attribute in sets.members(clause):
            rivals = [other for other in hit if other >> attribute & 1]
            grown = (one | 1 << attribute for one in missed)
            found += [one for one in grown if not any(other & one == other for other in rivals)]
    return found


def independent_complements(attributes, edges):
    """A graph's minimal covers, by Bron and Kerbosch's method."""
    apart = [(1 << attributes) - 1 ^ 1 << a for a in range(attributes)]
    for a, b in edges:
        apart[a] &= ~(1 << b)
        apart[b] &= ~(1 << a)

    def grow(cover, candidates, tried):
        if not candidates | tried:
            yield cover
        for a in sets.members(candidates):
            yield from grow(cover ^ 1 << a, candidates & apart[a], tried & apart[a])
            candidates, tried = candidates ^ 1 << a, tried | 1 << a

    return list(grow((1 << attributes) - 1, (1 << attributes) - 1, 0))


def family_of(masks):
    return sets.canonical(sets.from_masks(masks, sets.words_for(max(masks).bit_length())))


def run(engine, clauses, budget=10**12, rows=10**5, forced=0):
    cubes, found, sizes = cubes_of([(forced, sets.union(clauses) & ~forced)], clauses.shape[1]), [], Counter()
    while len(cubes):
        step = engine.advance(cubes, budget, rows)
        cubes = step.rest
        found += sets.to_masks(step.reducts)
        sizes += dict(enumerate(step.by_size))
    return found, sizes


def check(masks, every, filters, forced=0, make=Search):
    clauses = family_of(masks)
    admitted = filters.admits(sets.from_masks(every, clauses.shape[1]))
    expected = sorted(one for one, wanted in zip(every, admitted, strict=True) if wanted and one & forced == forced)
    engine = make(clauses, filters)
    found, sizes = run(engine, clauses, forced=forced)
    assert sorted(found) == expected
    assert sizes == run(engine, clauses, rows=0, forced=forced)[1] == Counter(map(int.bit_count, expected))
    assert run(engine, clauses, 1, 1, forced)[0] == run(engine, clauses, 3000, 40, forced)[0] == found
    assert run(engine, clauses, 1, 0, forced)[1] == sizes


@pytest.mark.parametrize("seed", range(60))
def test_mixed_clauses_under_limits(seed):
    random = Random(seed)
    attributes = random.choice([8, 14, 20])
    sizes = random.choice([[2], [2, 3], [1, 3, 5], [4, 7]])
    masks = [sets.mask_of(random.sample(range(attributes), random.choice(sizes))) for _ in range(random.randint(1, 30))]
    every = berge(masks)
    weights = tuple(random.randint(0, 5) for _ in range(64))
    one = random.choice(every)
    floor = tuple(-(weight > 2) for weight in weights)
    quotas = Quota(weights, Quota(weights, 0).weigh(one)), Quota(floor, Quota(floor, 0).weigh(one))
    for filters in Filters(), Filters(max_size=one.bit_count()), Filters(quotas=quotas):
        check(masks, every, filters, forced=one & -one if seed % 3 == 0 else 0)
    check(masks, every, Filters(max_size=min(map(int.bit_count, every)), tight=True))


@pytest.mark.parametrize(("attributes", "density"), [(40, 0.5), (64, 0.7), (65, 0.7), (130, 0.85), (270, 0.96)])
def test_graphs_force_many_attributes_at_once(attributes, density):
    random = Random(attributes)
    edges = [edge for edge in combinations(range(attributes), 2) if random.random() < density]
    masks, every = list(map(sets.mask_of, edges)), independent_complements(attributes, edges)
    check(masks, every, Filters())
    check(masks, every, Filters(max_size=attributes - 3))


@pytest.mark.parametrize("attributes", [33, 66, 140, 200])
def test_candidates_narrow_through_every_width(attributes):
    random = Random(attributes)
    share = 0.5 if attributes < 100 else 0.93
    masks = [sets.mask_of(a for a in range(attributes) if random.random() < share) for _ in range(5)]
    masks += [sets.mask_of(random.sample(range(attributes), attributes // 3)) for _ in range(2)]
    check(masks, berge(masks), Filters())


@pytest.mark.parametrize("size", [2, 4])
def test_a_sweep_that_outgrows_its_queue_or_its_rows(size):
    """Disjoint clauses but for one, with thousands of reducts under one level."""
    masks = [(1 << size) - 1 << size * number for number in range(28 // size)] + [1 | 1 << 27 | 1 << 28]
    clauses = family_of(masks)
    found = run(Search(clauses, Filters()), clauses)[0]
    assert len(found) == len(set(found)) == run(Search(clauses, Filters()), clauses, rows=0)[1].total()
    assert len(found) > 10_000
    # A limit, even one that every set meets, keeps the search from sweeping.
    assert set(found) == set(run(Search(clauses, Filters(quotas=(Quota((0,) * 64, 0),))), clauses)[0])


def test_a_stack_with_too_few_levels_or_places(monkeypatch):
    tuned.change(stack_levels=2)
    tuned.change(stack_words=0)
    edges = [edge for edge in combinations(range(70), 2) if edge[1] - edge[0] != 35]
    check(list(map(sets.mask_of, edges)), independent_complements(70, edges), Filters())
    stars = [1 << leaf | 1 << 100 + leaf for leaf in range(60)] + [3 << 200]
    forced = (1 << 60) - 1
    clauses = family_of(stars)
    assert run(Search(clauses, Filters()), clauses, forced=forced)[0] == [forced | 1 << 200, forced | 1 << 201]


def peeling_alone(clauses, filters):
    return Peeling(linked(clauses, filters.max_size), None)


def short_clauses(random):
    """A few attributes, some sharing a word and some not, at any density."""
    attributes = random.sample(range(random.choice([12, 70, 200])), random.randint(6, 12))
    sizes = random.choice([[2], [3], [4], [2, 3], [1, 2, 4], [3, 5, 6]])
    count = random.choice([5, 20, 80, 300])
    masks = [sets.mask_of(random.sample(attributes, random.choice(sizes))) for _ in range(count)]
    every = berge(masks)
    return masks, every, random.choice([0, random.choice(every) & random.getrandbits(200) & random.getrandbits(200)])


@pytest.mark.parametrize("seed", range(120))
def test_peeling_alone(seed):
    random = Random(seed)
    tuned.change(pivot_links=random.choice([1, 64]), stack_levels=random.choice([1, 512]))
    masks, every, forced = short_clauses(random)
    for filters in Filters(), Filters(max_size=random.choice(every).bit_count()):
        check(masks, every, filters, forced, peeling_alone)


@pytest.mark.parametrize("engine", [Search, Sat])
@pytest.mark.parametrize("seed", range(25))
def test_peeled_cubes_hold_each_reduct_once(engine, seed):
    def peeling_first(clauses, filters):
        return Peeling(linked(clauses, UNBOUNDED)._replace(handed=1 + seed % 6), engine(clauses, filters))

    masks, every, forced = short_clauses(Random(seed))
    check(masks, every, Filters(), forced, peeling_first)


@pytest.mark.parametrize("seed", range(20))
def test_peeling_takes_any_cube(seed):
    """A checkpoint's cubes may have been cut by another engine."""
    random = Random(seed)
    masks, every, _ = short_clauses(random)
    clauses = family_of(masks)
    engine, present = peeling_alone(clauses, Filters()), sets.union(clauses)
    for _ in range(20):
        forced = present & random.getrandbits(200) & random.getrandbits(200)
        allowed = present & ~forced & (random.getrandbits(200) | random.getrandbits(200))
        step = engine.advance(cubes_of([(forced, allowed)], clauses.shape[1]), 10**12, 10**5)
        between = [one for one in every if one & forced == forced and not one & ~(forced | allowed)]
        assert sorted(sets.to_masks(step.reducts)) == sorted(between)


@pytest.mark.parametrize(("attributes", "size", "density"), [(130, 2, 0.8), (45, 3, 0.95)])
def test_dense_clauses_are_peeled_for_a_fraction_of_the_work(attributes, size, density):
    random = Random(attributes)
    masks = [sets.mask_of(clause) for clause in combinations(range(attributes), size) if random.random() < density]
    clauses = family_of(masks)
    engines = Engines().make("search", clauses, Filters()), Search(clauses, Filters())
    peeled, searched = (engine.advance(Part(clauses).root, 10**12, 10**5) for engine in engines)
    assert 3 * peeled.work < searched.work
    check(masks, sets.to_masks(searched.reducts), Filters(), make=peeling_alone)


@pytest.mark.parametrize("engine", ["search", "sat"])
@pytest.mark.parametrize("forced", [0, 1 << 7 | 1 << 1500])
def test_a_long_path_gives_a_first_reduct_for_little_work(engine, forced):
    masks = [3 << first for first in range(4200)]
    clauses = family_of(masks)
    cubes, searcher, work = Part(clauses, forced).root, Engines().make(engine, clauses, Filters()), 0
    while not len((step := searcher.advance(cubes, tuned.task_work, 1)).reducts):
        cubes, work = step.rest, work + step.work
        assert work < 500_000_000
    spelled = f"{sets.to_masks(step.reducts)[0]:04201b}"
    assert not any(fault in f"1{spelled}1" for fault in ("00", "111"))
    assert sets.to_masks(step.reducts)[0] & forced == forced


@pytest.mark.parametrize("max_size", [2, 3])
def test_a_long_branch_keeps_its_order_under_a_size_bound(max_size):
    """With over 64 children, a stop leaves the rest of a level as one cube."""
    random = Random(max_size)
    clauses = family_of([sets.mask_of(random.sample(range(140), 85)) for _ in range(14)])
    engine = Search(clauses, Filters(max_size=max_size))
    found = run(engine, clauses)[0]
    assert len(found) == len(set(found)) > 100
    assert run(engine, clauses, 1, 10**5)[0] == run(engine, clauses, 10**12, 500)[0] == found
