"""Every way of finding rules against the definitions."""

import csv
import io
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from naive import rules as naive

import satreduct
from satreduct import InputError, LimitError, Problem, TimeLimitError
from satreduct.base.tunables import tuned
from satreduct.rules import cover as covering

SMALL_STEPS = {"rule_batch": 2, "task_work": 50, "least_task_rows": 3, "posed_clauses": 3, "open_rule_tasks": 3}
SMALL_STEPS |= {"kept_goal_rows": -99, "kept_goals": 3}


def posed(rows, classes, **options):
    return Problem.from_arrays(rows, classes, names=[str(at) for at in range(len(rows[0]))], **options)


def key(rule):
    conditions = tuple((int(name), comparison, value) for name, comparison, value in rule.conditions)
    return conditions, tuple(rule.then[1:]) if isinstance(rule.then, list) else ("=", rule.then)


def found(rules):
    listed = [(key(rule), (rule.support, rule.confidence, rule.coverage)) for rule in rules]
    assert rules.complete
    assert len(dict(listed)) == len(listed) == rules.count
    return dict(listed)


def figures(expected, classes, min_support=1, max_size=99):
    return {
        rule: (
            len(rows),
            len(rows) / len(fit),
            len(rows) / sum(naive.HOLDS[rule[1][0]](c, rule[1][1]) for c in classes),
        )
        for rule, (rows, fit) in expected.items()
        if len(rows) >= min_support and len(rule[0]) <= max_size
    }


def case(seed, **shape):
    random = Random(seed)
    if seed % 3 == 0:
        tuned.change(**SMALL_STEPS)
    return random, *naive.random_rows(random, **shape), random.choice(["value", "any"])


@pytest.mark.parametrize("seed", range(60))
def test_certain_rules_by_each_engine(seed):
    random, rows, classes, missing = case(seed)
    problem, expected = posed(rows, classes, missing=missing), naive.minimal_rules(rows, classes, missing == "any")
    assert found(problem.rules()) == figures(expected, classes)
    bounds = {"min_support": random.randint(1, 3), "max_size": random.randint(0, 4)}
    for engine in "auto", "search", "sat":
        assert found(problem.rules(engine=engine, **bounds)) == figures(expected, classes, **bounds)


@pytest.mark.parametrize("seed", range(80))
def test_rules_with_exceptions(seed):
    random, rows, classes, missing = case(seed)
    confidence = random.choice(["0.3", "0.5", "0.6", "2/3", "0.75", "0.9"])
    expected = naive.minimal_rules(rows, classes, missing == "any", Fraction(confidence))
    bounds = random.choice([{}, {"min_support": 2}, {"max_size": 2}])
    rules = posed(rows, classes, missing=missing).rules(min_confidence=confidence, **bounds)
    assert found(rules) == figures(expected, classes, **bounds)


@pytest.mark.parametrize("seed", range(1, 5))
def test_rows_that_span_several_vectors(seed):
    random = Random(seed)
    rows = [[random.choice([None, *range(1, 4 + at)]) for at in range(3)] for _ in range(1200)]
    classes = [1 + sum(cell or 0 for cell in row) // 4 if random.random() < 0.99 else 2 for row in rows]
    missing = "any" if seed == 4 else "value"
    for confidence in 1, Fraction(9, 10):
        expected = naive.minimal_rules(rows, classes, missing == "any", confidence)
        assert found(posed(rows, classes, missing=missing).rules(min_confidence=confidence)) == figures(
            expected, classes
        )


@pytest.mark.parametrize("width", [47, 48, 49, 63, 64, 65, 130])
def test_attributes_in_any_word(width):
    random, rows, classes, _ = case(width, attributes=5, rows=70)
    places = sorted([*random.sample(range(width - 1), 4), width - 1])
    wide = [[row[places.index(at)] if at in places else 1 for at in range(width)] for row in rows]
    expected = {
        (tuple((places[at], *rest) for at, *rest in conditions), conclusion): counts
        for (conditions, conclusion), counts in naive.minimal_rules(rows, classes).items()
    }
    assert found(posed(wide, classes).rules()) == figures(expected, classes)
    assert found(posed(wide, classes).rules(min_support=2)) == figures(expected, classes, 2)


@pytest.mark.parametrize("seed", range(60))
def test_dominance(seed):
    random, rows, classes, missing = case(seed)
    better = [random.choice([">=", ">=", "<=", "="]) for _ in rows[0]]
    cells = [
        [f"v{cell}" if cell and how == "=" else cell for cell, how in zip(row, better, strict=True)] for row in rows
    ]
    lower = [str(at) for at, how in enumerate(better) if how == "<="]
    problem = posed(cells, classes, missing=missing, dominance=True, lower=lower)
    expected = naive.dominance_rules(cells, classes, better, missing == "any")
    assert found(problem.rules()) == figures(expected, classes)
    for engine, (support, size) in product(["auto", "search"], [(2, 2), (1, 2), (3, 9)]):
        bounded = problem.rules(min_support=support, max_size=size, engine=engine)
        assert found(bounded) == figures(expected, classes, support, size)
        supports = sorted((len(rows) for rows, _ in expected.values()), reverse=True)
        assert [rule.support for rule in problem.rules(top=size, engine=engine)] == supports[:size]
    assert len(problem.rules(cover=True)) == naive.fewest({rows for rows, _ in expected.values()})


@pytest.mark.parametrize("seed", range(20))
def test_attributes_class_and_dropped_rows(seed):
    random, rows, classes, _ = case(seed, attributes=4)
    kept = [(row, concluded) for row, concluded in zip(rows, classes, strict=True) if None not in row]
    whole, their_classes = [row[:2] for row, _ in kept], [concluded for _, concluded in kept]
    wanted = random.choice(their_classes)
    expected = {rule: rest for rule, rest in naive.minimal_rules(whole, their_classes).items() if rule[1][1] == wanted}
    rules = posed(rows, classes, missing="drop").rules(attributes="0,1", class_=wanted)
    assert found(rules) == figures(expected, their_classes)


@pytest.mark.parametrize("seed", range(40))
def test_top_is_the_head_of_the_sorted_list(seed):
    random, rows, classes, missing = case(seed, rows=40)
    problem, asked = posed(rows, classes, missing=missing), {"min_confidence": random.choice([1, 0.7])}
    count = random.randint(1, 12)
    ranked = sorted(problem.rules(**asked), key=lambda rule: (-rule.support, -rule.confidence, rule.size))
    top = list(problem.rules(top=count, **asked))
    assert [rule[2:4] + rule[5:6] for rule in top] == [rule[2:4] + rule[5:6] for rule in ranked[:count]]
    assert set(top) <= set(ranked)
    assert top == list(problem.rules(top=len(ranked) + 1, **asked))[:count]


@pytest.mark.parametrize("seed", range(40))
def test_a_cover_is_smallest(seed):
    random, rows, classes, missing = case(seed)
    tuned.change(cover_pool_words=random.choice([1, 1000]))
    confidence, support = random.choice([1, 1, Fraction(2, 3)]), random.choice([1, 1, 2])
    expected = naive.minimal_rules(rows, classes, missing == "any", confidence)
    supports = {rule: rows for rule, (rows, _) in expected.items() if len(rows) >= support}
    cover = posed(rows, classes, missing=missing).rules(cover=True, min_confidence=confidence, min_support=support)
    explained = set().union(*(supports[key(rule)] for rule in cover))
    assert explained == set().union(*supports.values())
    assert (cover.optimal, cover.explained) == (True, len(explained))
    assert len(cover) == cover.lower_bound == naive.fewest(set(supports.values()))


@pytest.mark.parametrize("seed", range(10))
def test_a_cover_without_time_to_list_has_true_bounds(seed, monkeypatch):
    _, rows, classes, _ = case(seed, attributes=4)
    monkeypatch.setattr(covering, "LISTING_SHARE", 1e-15)
    tuned.change(cover_draws=1)
    supports = {rule: rows for rule, (rows, _) in naive.minimal_rules(rows, classes).items()}
    cover = posed(rows, classes).rules(cover=True, time_limit=1000)
    assert set().union(*(supports[key(rule)] for rule in cover)) == set().union(*supports.values())
    assert cover.lower_bound <= naive.fewest(set(supports.values())) <= len(cover)


@pytest.mark.parametrize("seed", range(40))
def test_lem2_gives_minimal_rules_for_the_region_and_none_to_spare(seed):
    _, rows, classes, missing = case(seed)
    problem, expected = posed(rows, classes, missing=missing), naive.minimal_rules(rows, classes, missing == "any")
    rules = found(problem.rules(lem2=True))
    assert rules.items() <= figures(expected, classes).items()
    covering = Counter(row + 1 for rule in rules for row in expected[rule][0])
    assert covering.keys() >= set(problem.positive_region())
    assert all(any(covering[row + 1] == 1 for row in expected[rule][0]) for rule in rules)


def test_no_cover_is_claimed_where_draws_may_miss_a_row(monkeypatch):
    monkeypatch.setattr(covering, "LISTING_SHARE", 1e-15)
    with pytest.raises(TimeLimitError, match="cover"):
        posed([[1], [1], [2], [3]], [1, 1, 1, 2]).rules(cover=True, min_support=2, time_limit=1000)


@pytest.mark.parametrize("seed", range(40))
def test_drawn_rules_are_minimal_and_vote_by_support(seed):
    random, rows, classes, missing = case(seed)
    confidence, wild = random.choice([1, Fraction(7, 10)]), missing == "any"
    from satreduct.sklearn import RuleClassifier

    expected = naive.minimal_rules(rows, classes, wild, confidence)
    new = [[random.choice([None, 1, 2, 3, 9]) for _ in rows[0]] for _ in range(20)]
    for draws in 50, "all":
        model = RuleClassifier(draws=draws, min_confidence=float(confidence), missing=missing, discretize=None)
        rules = {}
        for rule in model.fit(rows, classes).rules_:
            rules[tuple((int(name[1:]), *rest) for name, *rest in rule.conditions), ("=", rule.then)] = rule
        assert {rule: found[2:5] for rule, found in rules.items()}.items() <= figures(expected, classes).items()
        assert draws != "all" or len(rules) == len(expected)
        for row, shares, winner, reason in zip(
            new, model.predict_proba(new), model.predict(new), model.explain(new), strict=True
        ):
            fitting = [rule for (conditions, _), rule in rules.items() if naive.meets(row, conditions, wild)]
            votes = {
                c: sum(rule.support for rule in fitting if rule.then == c) if fitting else classes.count(c)
                for c in sorted(set(classes))
            }
            assert shares == pytest.approx([vote / sum(votes.values()) for vote in votes.values()])
            assert winner == max(votes, key=lambda c: (votes[c], classes.count(c)))
            assert reason == next((str(rule) for rule in fitting if rule.then == winner), None)


@pytest.mark.parametrize("options", [{}, {"min_confidence": 0.8}, {"top": 30}])
def test_the_bytes_do_not_depend_on_jobs(options):
    tuned.change(**SMALL_STEPS)
    problem, texts = posed(*naive.random_rows(Random(5), attributes=7, rows=60)), []
    for jobs in 1, 3:
        problem.rules(jobs=jobs, **options).write(stream := io.BytesIO())
        texts.append(stream.getvalue())
    assert texts[0] == texts[1]
    assert texts[0].count(b"\n") >= 30


def test_too_many_values_to_grow():
    tuned.change(max_condition_bytes=1)
    rows, classes = naive.random_rows(Random(5), attributes=4, rows=30)
    assert found(posed(rows, classes).rules(min_support=2)) == figures(naive.minimal_rules(rows, classes), classes, 2)
    with pytest.raises(LimitError, match="discretize"):
        list(posed(rows, classes).rules(min_confidence=0.9))


@pytest.mark.parametrize(
    ("loading", "asking", "message"),
    [
        ({"tolerance": 0.1}, {}, "discretize"),
        ({"radius": 0.1}, {}, "discretize"),
        ({"criterion": "keys"}, {}, "decision"),
        ({"dominance": True}, {"min_confidence": 0.9}, "dominance"),
        ({}, {"min_confidence": 0.9, "engine": "sat"}, "engine"),
        ({}, {"engine": "tree"}, "engine"),
        ({}, {"solver": "glucose4"}, "goes with"),
        *(({}, {"min_confidence": share}, "confidence") for share in (0, 1.5, "nan", "x", "1/0", [])),
        ({}, {"min_support": 0}, "support"),
        ({}, {"top": 0}, "one or more"),
        ({}, {"top": 1, "cover": True}, "only one"),
        ({}, {"lem2": True, "min_support": 2}, "no bound"),
        ({"dominance": True}, {"lem2": True}, "dominance"),
        ({}, {"class_": 7}, "no class"),
        ({}, {"attributes": "z"}, "no attribute"),
    ],
)
def test_refusals(loading, asking, message):
    with pytest.raises(InputError, match=message):
        posed([[1, 2], [2, 1]], [1, 2], **loading).rules(**asking)


def test_public_counts(data):
    with (data / "rules.tsv").open(encoding="utf-8") as listing:
        for known in csv.DictReader(listing, delimiter="\t"):
            problem = satreduct.load(data / "tables" / f"{known['table']}.csv")
            size = int(known["max_size"]) if known["max_size"] else None
            sizes = problem.rules(max_size=size).tally().sizes
            assert " ".join(f"{size}:{count}" for size, count in sizes.items()) == known["sizes"]
            assert problem.rules(max_size=size, min_support=5).tally().count == int(known["with_support_5"])
            assert sum(rule.support for rule in problem.rules(max_size=size)) == int(known["total_support"])


@pytest.mark.parametrize("options", [{}, {"top": 3}, {"cover": True}, {"lem2": True}, {"min_confidence": 0.9}])
def test_one_class_needs_no_condition_and_no_attribute_allows_none(options):
    assert found(posed([[1], [2]], [5, 5]).rules(**options)) == {((), ("=", 5)): (2, 1, 1)}
    assert found(posed([[1], [2]], [5, 6]).rules(attributes=[], **options)) == {}
    assert found(posed([[1], [1]], [5, 6]).rules(**options)) == {}
