"""Random problems and questions, with the answers that the definitions give."""

from collections import Counter
from fractions import Fraction

import naive
import numpy as np

from satreduct import Problem
from satreduct.base import sets


def problem_of(table, criterion="positive", missing="value"):
    cells = [[code or None for code in row] for row in table.codes.T.tolist()]
    decisions = [code or None for code in table.decisions.tolist()]
    return Problem.from_arrays(cells, decisions, criterion=criterion, missing=missing)


def random_case(random, **shape):
    """A problem and its clauses, as sets of names."""
    table, (criterion, missing) = naive.random_table(random, **shape), random.choice(naive.RULES)
    table.decisions[0] = 1  # so that some row has a decision
    table.codes[:, 0] = table.codes[:, 0].clip(min=1)  # and is not dropped
    if criterion == "keys":
        table.decisions[:] = 1
    clauses = naive.minimal(naive.pair_clauses(table, criterion, missing).values())
    return problem_of(table, criterion, missing), {frozenset(table.names[a] for a in clause) for clause in clauses}


def random_family(random, width=12):
    """Up to 12 attributes spread over `width`, in several components and with twins."""
    used = random.sample(range(width), min(width, random.randint(2, 9)))
    cuts = sorted(random.sample(range(len(used) + 1), 2))
    blocks = [block for block in (used[: cuts[0]], used[cuts[0] : cuts[1]], used[cuts[1] :]) if block]
    family = [set(random.sample(block, random.randint(1, len(block)))) for block in random.choices(blocks, k=9)]
    for twin in random.sample(sorted(set(range(width)) - set(used)), min(3, width - len(used))):
        original = random.choice(used)
        family = [one | {twin} if original in one else one for one in family]
    # A set that contains another changes no answer, and brings in every attribute.
    family.append(set(range(width)))
    return Problem.from_sets(family), naive.minimal({str(a) for a in one} for one in family)


def random_filters(random, clauses, names):
    likely = [*sorted(set().union(*clauses)), random.choice(names)]

    def some(most):
        return sorted(set(random.choices(likely, k=random.randint(1, most))))

    options = {
        "max_size": random.randint(0, 5),
        "include": some(2),
        "exclude": some(2),
        "at_most": [(random.randint(0, 2), some(5)) for _ in range(random.randint(1, 2))],
        "at_least": [(random.randint(0, 2), some(5)) for _ in range(random.randint(1, 2))],
        "max_cost": random.randint(1, 12) / 2,
    }
    filters = {name: value for name, value in options.items() if random.random() < 0.22}
    if "max_cost" in filters or random.random() < 0.3:
        filters["costs"] = {name: random.choice(["0", "0.1", "0.2", "0.3", "1", "2.5"]) for name in some(8)}
    return filters


def cost(reduct, filters):
    return sum(Fraction(filters.get("costs", {}).get(name, 1)) for name in reduct)


def admitted(clauses, filters):
    return {
        reduct
        for reduct in naive.hitting_sets(clauses)
        if len(reduct) <= filters.get("max_size", len(reduct))
        and reduct >= set(filters.get("include", ()))
        and not reduct & set(filters.get("exclude", ()))
        and all(len(reduct & set(group)) <= bound for bound, group in filters.get("at_most", ()))
        and all(len(reduct & set(group)) >= bound for bound, group in filters.get("at_least", ()))
        and cost(reduct, filters) <= filters.get("max_cost", np.inf)
    }


def check_every_question(problem, clauses, filters, **how):
    """Listing, counting and minimising all agree with brute force."""
    expected, asking = admitted(clauses, filters), filters | how

    def exactly(reducts):
        return Counter(map(frozenset, reducts)) == Counter(expected)

    run = problem.reducts(**asking)
    assert exactly(run)
    assert run.complete

    ordered = list(problem.reducts(by_size=True, **asking))
    assert exactly(ordered)
    assert list(map(len, ordered)) == sorted(map(len, ordered))

    run = problem.reducts(limit=2, **asking)
    first = set(map(frozenset, run))
    assert first <= expected
    assert len(first) == run.count == min(2, len(expected))
    assert not (run.complete and len(expected) > 2)

    counted = problem.count(by_attribute=True, **asking)
    assert counted.complete
    assert counted.sizes == problem.count(**asking).sizes == Counter(map(len, expected))
    assert counted.by_attribute == {name: sum(name in reduct for reduct in expected) for name in problem.attributes}

    least = min((cost(reduct, filters) for reduct in expected), default=None)
    best = problem.minimum(all=True, **asking)
    assert best.optimal
    assert best.cost == best.lower_bound == least
    assert Counter(map(frozenset, best.reducts)) == Counter(r for r in expected if cost(r, filters) == least)
    assert set(map(frozenset, problem.minimum(**asking).reducts)) <= set(map(frozenset, best.reducts))


def check_minimum(problem, clauses, filters):
    """One optimum is proved, and agrees with brute force."""
    expected, best = admitted(clauses, filters), problem.minimum(**filters)
    assert best.optimal
    assert best.cost == min((cost(reduct, filters) for reduct in expected), default=None)
    assert set(map(frozenset, best.reducts)) <= expected


def hard_family(random, attributes=40, count=60, size=8):
    return [random.sample(range(attributes), size) for _ in range(count)]


def packed(run):
    return sets.canonical(np.concatenate(list(run.batches())))
