import random

import naive
import pytest

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of, members
from satreduct.base.tunables import tuned
from satreduct.errors import TimeLimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily
from satreduct.verify import dual
from satreduct.verify.complete import completeness
from satreduct.verify.verdicts import Verifier

T = Verifier(naive.table_of([[1, 1, 1], [2, 2, 1], [1, 2, 2]], [1, 2, 2]), Meaning())


def ask(verifier, listed, clock=None):
    verdicts = list(verifier.verdicts(from_masks(listed, 1), Clock()))
    return completeness(verifier, verdicts, clock or Clock())[0]


def family(masks, width):
    names = tuple(f"v{number}" for number in range(width))
    return Verifier(SetFamily(names, tuple(range(width)), from_masks(masks, 1)), Meaning())


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_whichever_reduct_is_left_out_is_found(criterion, missing):
    for seed in range(10):
        table = naive.random_table(random.Random(seed))
        reducts = set(map(mask_of, naive.reducts(table, criterion, missing)))
        verifier = Verifier(table.under(missing), Meaning(criterion, missing))
        assert ask(verifier, reducts)
        for reduct in reducts:
            answer = ask(verifier, reducts - {reduct})
            assert (bool(answer), answer.missing) == (False, verifier.names_of(reduct))


@pytest.mark.parametrize("small", [0, 99])
def test_the_walk_reports_each_minimal_transversal_once(small, monkeypatch):
    tuned.change(narrow_view_reducts=small)
    tuned.change(few_unmet_reducts=small)
    for seed in range(40):
        draw = random.Random(seed)
        listed = [draw.sample(range(9), draw.randint(2, 6)) for _ in range(draw.randint(0, 60))]
        lemmas = dual.lemmas(from_masks(map(mask_of, listed), 1), 9, Clock())
        found = [frozenset(members(lemma.mask)) for lemma in lemmas if lemma.transversal]
        assert (set(found), len(found)) == (naive.hitting_sets(listed), len(set(found)))


def test_a_bad_candidate_hides_no_gap():
    assert str(ask(T, [0b010, 0b001])) == "incomplete: the reduct {a1, a3} is missing"


def test_repeats_are_reported():
    answer = ask(T, [0b010, 0b101, 0b010, 0b010])
    assert answer.to_dict() == {"complete": True, "missing_reduct": None, "reducts": 2, "repeats": [["a2"]]}
    assert str(answer).endswith("listed more than once: {a2}")


def test_the_empty_set_as_a_reduct_and_as_a_clause():
    assert str(ask(family([], 2), [])) == "incomplete: the reduct {} is missing"
    assert ask(family([], 2), [0])
    assert ask(family([0], 2), [])


def test_one_gap_among_many_and_the_time_limit():
    clauses = [0b11 << 2 * pair for pair in range(9)]
    reducts = [sum(1 << 2 * pair + (choice >> pair & 1) for pair in range(9)) for choice in range(512)]
    verifier = family(clauses, 18)
    assert ask(verifier, reducts)
    assert ask(verifier, reducts[:300] + reducts[301:]).missing == verifier.names_of(reducts[300])
    with pytest.raises(TimeLimitError):
        ask(verifier, reducts, Clock(1e-9))
