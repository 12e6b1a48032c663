import random

import naive
import pytest

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, TimeLimitError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily
from satreduct.verify.complete import completeness
from satreduct.verify.verdicts import Verifier

T = Verifier(naive.table_of([[1, 1, 1], [2, 2, 1], [1, 2, 2]], [1, 2, 2]), Meaning("positive", "value"))
T_CLAUSES = [0b011, 0b110]


def ask(verifier, clauses, listed, clock=None):
    verdicts = list(verifier.verdicts(from_masks(listed, 1), Clock()))
    return completeness(verifier, from_masks(clauses, 1), verdicts, clock or Clock())


def family(masks, width):
    names = tuple(f"v{number}" for number in range(width))
    return Verifier(SetFamily(names, tuple(range(width)), from_masks(masks, 1)), Meaning("positive", "value"))


@pytest.mark.parametrize(("criterion", "missing"), naive.RULES)
def test_whichever_reduct_is_left_out_is_found(criterion, missing):
    for seed in range(20):
        table = naive.random_table(random.Random(seed))
        clauses = naive.minimal(naive.pair_clauses(table, criterion, missing).values())
        masks, reducts = list(map(mask_of, clauses)), set(map(mask_of, naive.hitting_sets(clauses)))
        verifier = Verifier(table.under(missing), Meaning(criterion, missing))
        assert ask(verifier, masks, reducts).complete
        for reduct in reducts:
            answer = ask(verifier, masks, reducts - {reduct})
            assert (answer.complete, answer.missing) == (False, verifier.names_of(reduct))


def test_a_bad_candidate_hides_no_gap():
    assert str(ask(T, T_CLAUSES, [0b010, 0b001])) == "incomplete: the reduct {a1, a3} is missing"


def test_repeats_are_reported():
    answer = ask(T, T_CLAUSES, [0b010, 0b101, 0b010, 0b010])
    assert answer.to_dict() == {"complete": True, "missing_reduct": None, "reducts": 2, "repeats": [["a2"]]}
    assert str(answer).endswith("listed more than once: {a2}")


def test_clauses_that_were_not_handed_in_are_learned():
    assert ask(T, [], [0b010, 0b101]).complete
    assert ask(T, [], [0b010]).missing == ("a1", "a3")


def test_a_false_clause_cannot_buy_completeness():
    with pytest.raises(InputError, match=r"requires one of \{a2\}"):
        ask(T, [0b010], [0b010])


def test_the_empty_set_as_a_reduct_and_as_a_clause():
    assert str(ask(family([], 2), [], [])) == "incomplete: the reduct {} is missing"
    assert ask(family([], 2), [], [0]).complete
    assert ask(family([0], 2), [0], []).complete


def test_only_a_proof_needs_the_solver_that_stops_late(monkeypatch):
    monkeypatch.setattr("pysat.solvers.Glucose4", None)
    assert ask(T, T_CLAUSES, [0b010, 0b101]).complete


def test_a_slice_that_runs_out_is_not_an_answer(monkeypatch):
    tuned.change(completeness_conflicts=1)
    clauses = [0b11 << 2 * pair for pair in range(9)]
    reducts = [sum(1 << 2 * pair + (choice >> pair & 1) for pair in range(9)) for choice in range(512)]
    verifier = family(clauses, 18)
    assert ask(verifier, clauses, reducts).complete
    assert ask(verifier, clauses, reducts[:300] + reducts[301:]).missing == verifier.names_of(reducts[300])
    with pytest.raises(TimeLimitError):
        ask(verifier, [], reducts, Clock(1e-9))
