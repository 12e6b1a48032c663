import json
import random
import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import naive
import pytest
from naive.judged import CASES, Judge, random_case

import satreduct
from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, mask_of
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, WriteError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily
from satreduct.table.oracle import Oracle
from satreduct.verify import dual, proofs
from satreduct.verify.certificate import check_certificate, write_certificate
from satreduct.verify.complete import completeness
from satreduct.verify.verdicts import Verifier

SAMPLE = Path(__file__).parent / "certificate-v1"

# Row 1 against a row for each three of five attributes: the reducts are the same ten triples.
TRIPLES = list(combinations(range(5), 3))
TABLE = naive.table_of([[1] * 5] + [[1 + (a in triple) for a in range(5)] for triple in TRIPLES], [1] + [2] * 10)
VERIFIER = Verifier(TABLE, Meaning("positive", "value"))


def certify(folder, verifier=VERIFIER, listed=TRIPLES):
    verdicts = list(verifier.verdicts(from_masks(map(mask_of, listed), 1), Clock()))
    write_certificate(folder, verifier, completeness(verifier, verdicts, Clock(), prove=True)[1], Clock())


def check(folder, verifier=VERIFIER):
    return check_certificate(folder, verifier, Clock())


def fault(folder, verifier=VERIFIER):
    result = check(folder, verifier)
    assert not result.valid
    return result.reason


def edit(path, change):
    path.write_text("".join(f"{line}\n" for line in change(path.read_text().splitlines())))


def rebuild_formula(folder):
    """What a careful forger does after changing a list."""
    clauses, reducts = ((folder / name).read_text().splitlines() for name in ("clauses.jsonl", "reducts.jsonl"))
    lines = [[name[1:] for name in json.loads(line)["attributes"]] for line in clauses]
    lines += [["-" + name[1:] for name in json.loads(line)] for line in reducts]
    edit(folder / "formula.cnf", lambda _: [f"p cnf 5 {len(lines)}", *(" ".join([*line, "0"]) for line in lines)])


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    certify(tmp_path / "made")
    rebuild_formula(tmp_path / "made")
    assert check(tmp_path / "made").valid
    return tmp_path / "made"


@pytest.fixture(params=["dratify", "satreduct", "drat-trim"])
def checker(request, monkeypatch):
    if request.param != "drat-trim":
        monkeypatch.setattr(proofs.shutil, "which", lambda _: None)
        tuned.change(dratify_work=-1 if request.param == "satreduct" else 10**9)
    elif not shutil.which("drat-trim"):
        pytest.skip("needs drat-trim on the PATH")
    return request.param


def test_random_tables_are_certified(checker, tmp_path):
    for seed, case in enumerate(CASES):
        table, meaning = random_case(random.Random(seed), *case)
        certify(tmp_path, Verifier(table, meaning), Judge(table, meaning).reducts())
        result = check(tmp_path, Verifier(table, meaning))
        assert (result.valid, result.checker) == (True, checker)


def test_long_proofs_pass_and_no_proof_passes_with_a_clause_too_few(checker):
    blocked = 0
    for seed in range(8):
        draw = random.Random(seed)
        reducts = list(map(mask_of, naive.minimal(draw.sample(range(9), draw.randint(3, 4)) for _ in range(14))))
        lemmas = list(dual.lemmas(from_masks(reducts, 1), 9, Clock()))
        blocked += sum(lemma.idle is not None for lemma in lemmas)
        clauses = [lemma.mask for lemma in lemmas if lemma.transversal]
        proof = list(map(proofs.proof_line, lemmas))
        proofs.check_proof(checker, proofs.Formula(9, clauses, reducts), proof, Clock())
        dropped = clauses.pop(draw.randrange(len(clauses)))
        for lines in proof, [proofs.proof_line(lemma) for lemma in lemmas if lemma.mask != dropped]:
            with pytest.raises(proofs.ProofError):
                proofs.check_proof(checker, proofs.Formula(9, clauses, reducts), lines, Clock())
    assert blocked > 10


def test_a_test_of_the_users_own_is_certified(tmp_path):
    verifier = Verifier(Oracle(TABLE.names, lambda some: len(some) >= 3), Meaning())
    certify(tmp_path, verifier)
    assert check(tmp_path, verifier)
    assert "insufficient, and it is not" in fault(tmp_path, Verifier(Oracle(TABLE.names, bool), Meaning()))


@pytest.mark.parametrize("sets", [TRIPLES, [], [()]])
def test_families_are_certified(sets, tmp_path):
    family = SetFamily(TABLE.names, TABLE.numbers, from_masks(map(mask_of, sets), 1))
    verifier = Verifier(family, Meaning("positive", "value"))
    certify(tmp_path, verifier, naive.hitting_sets(sets))
    assert check(tmp_path, verifier).valid
    assert '"sets"' in fault(tmp_path)


def test_a_certificate_of_the_first_format_still_opens():
    assert str(check(SAMPLE)).startswith("valid: every listed set is a reduct, and there is none besides these 10 (")


@pytest.mark.parametrize("name", ["reducts.jsonl", "clauses.jsonl"])
def test_a_removed_reduct_or_a_dropped_clause(folder, name):
    edit(folder / name, lambda lines: lines[1:])
    assert "formula.cnf is not the formula" in fault(folder)
    rebuild_formula(folder)
    assert "rejects proof.drat" in fault(folder)


@pytest.mark.parametrize(("names", "verdict"), [(["a1"], "insufficient"), (["a1", "a2", "a3", "a4"], "redundant")])
def test_an_added_non_reduct(folder, names, verdict):
    edit(folder / "reducts.jsonl", lambda lines: [*lines, json.dumps(names)])
    rebuild_formula(folder)
    assert fault(folder).startswith("line 11 of reducts.jsonl")
    assert fault(folder).endswith(verdict)


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ({"rows": [1, 2], "attributes": ["a1"]}, "is not the clause of rows 1 and 2, which is {a1, a2, a3}"),
        ({"rows": [2, 3], "attributes": ["a3", "a4"]}, "gives no clause"),  # they differ, but share a decision
        ({"rows": [1, 1], "attributes": []}, "gives no clause"),
        ({"rows": [1, 10**30], "attributes": ["a1"]}, "gives no clause"),
        ({"set": 1, "attributes": ["a1"]}, "gives no clause"),
        ({"insufficient": ["a2", "a3", "a4", "a5"], "attributes": ["a1"]}, "insufficient, and it is not"),
        ({"insufficient": [], "attributes": ["a1"]}, "not the attributes outside"),
        ({"attributes": ["a1"]}, "not a clause with its origin"),
    ],
)
def test_an_invented_clause(folder, clause, reason):
    edit(folder / "clauses.jsonl", lambda lines: [*lines, json.dumps(clause)])
    rebuild_formula(folder)
    assert reason in fault(folder)


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("proof.drat", lambda lines: lines[:1], "rejects proof.drat"),
        ("proof.drat", lambda lines: ["0"], "rejects proof.drat"),
        ("proof.drat", lambda lines: ["1 -"], "not a proof step"),
        ("proof.drat", lambda lines: ["99999999999 0"], "variable that the formula lacks"),
        ("reducts.jsonl", lambda lines: [*lines, lines[0]], "more than once"),
        ("reducts.jsonl", lambda lines: ['["b"]'], "not a list of the attributes' names"),
        ("reducts.jsonl", lambda lines: ["{a1}"], "not JSON"),
    ],
)
def test_a_cut_proof_and_other_damage(folder, name, change, reason):
    edit(folder / name, change)
    assert reason in fault(folder)


@pytest.mark.parametrize(
    ("data", "clause"),
    [
        # Rows that nothing tells apart would give the empty clause, which proves any list complete.
        (naive.table_of([[1] * 5, [1] * 5], [1, 2]), {"rows": [1, 2], "attributes": []}),
        (SetFamily(TABLE.names, TABLE.numbers, from_masks([1], 1)), {"set": 0, "attributes": ["a1"]}),
        (SetFamily(TABLE.names, TABLE.numbers, from_masks([1], 1)), {"set": 2, "attributes": ["a1"]}),
    ],
)
def test_an_origin_that_gives_no_clause(data, clause, tmp_path):
    verifier = Verifier(data, Meaning("pairwise", "value"))
    certify(tmp_path, verifier, [(), (0,)])
    edit(tmp_path / "clauses.jsonl", lambda lines: [*lines, json.dumps(clause)])
    rebuild_formula(tmp_path)
    assert "gives no clause" in fault(tmp_path, verifier)


def test_an_absent_file(folder):
    (folder / "proof.drat").unlink()
    assert "proof.drat is absent" in fault(folder)


def test_another_question_is_named(folder):
    assert 'criterion "positive", but is checked for "keys"' in fault(folder, Verifier(TABLE, Meaning("keys", "value")))
    assert 'missing rule "value", but is checked for "any"' in fault(
        folder, Verifier(TABLE, Meaning("positive", "any"))
    )
    assert "other attributes" in fault(
        folder, Verifier(replace(TABLE, names=tuple("vwxyz")), Meaning("positive", "value"))
    )


def test_what_is_no_certificate_of_ours_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match="no certificate"):
        check(tmp_path)
    edit(folder / "certificate.json", lambda lines: [lines[0].replace('"version": 2', '"version": 3')])
    with pytest.raises(InputError, match="format version 3"):
        check(folder)


def test_an_incomplete_list_is_not_certified(tmp_path):
    found = satreduct.Problem.from_sets([{"a", "b"}]).verify_all([["a"]], certificate=tmp_path / "new")
    assert (bool(found), found.certificate) == (False, None)
    assert not snapshot(tmp_path)


def test_a_later_certificate_leaves_nothing_of_the_first_format(tmp_path):
    certify(shutil.copytree(SAMPLE, tmp_path / "again"))
    assert "proof.drup" not in snapshot(tmp_path / "again")


def test_unrelated_files_are_never_overwritten(tmp_path):
    (tmp_path / "reducts.jsonl").write_text("mine")
    with pytest.raises(InputError, match="not part of a certificate"):
        certify(tmp_path)
    with pytest.raises(WriteError, match="Cannot write"):
        certify(tmp_path / "reducts.jsonl")
    (tmp_path / "reducts.jsonl").rename(tmp_path / "notes.txt")
    certify(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_failed_write_leaves_no_half_certificate(tmp_path, monkeypatch):
    def interrupted(*_):
        yield "p cnf"
        raise KeyboardInterrupt

    earlier = shutil.copytree(SAMPLE, tmp_path / "earlier")
    monkeypatch.setattr(proofs.Formula, "lines", interrupted)
    for target in (earlier, tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt):
            certify(target)
    assert list(tmp_path.iterdir()) == [earlier]
    assert snapshot(earlier) == snapshot(SAMPLE)
