"""The verifier through the command and through `Problem`."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

import satreduct
from satreduct.errors import InputError
from satreduct.verify.manifest import certificate_options

HERE = Path(__file__).parent
T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
GRADES = "a,b,size,note,d / 1.0,10,s,u,1 / 1.1,30,s,v,2 / 2.0,11,m,w,2 / 3.0,50,l,u,3 / 2.5,?,m,u,3"


@pytest.mark.parametrize(
    "options",
    [
        "--criterion pairwise --missing any --na w",
        "--criterion majority --epsilon 0.2 --discretize uniform:2",
        "--tolerance 0.1 --tolerance b=5 --epsilon 0.2",
        "--radius 0.3 --missing drop",
        "--dominance --lower b --order size=s,m,l --criterion pairwise",
        "--decision size",
    ],
)
def test_a_check_needs_only_the_table(run, table_file, tmp_path, options):
    table, proof = table_file(GRADES), tmp_path / "proof"
    asked = [table, "--ignore", "note", *options.split()]
    subsets = [
        [name for at, name in enumerate(["a", "b", "d" if "--decision" in options else "size"]) if mask >> at & 1]
        for mask in range(8)
    ]
    run(
        "verify",
        *asked,
        *(part for some in subsets for part in ("--candidate", ",".join(some))),
        "--certificate",
        proof,
    )
    status, out, err = run("verify", table, "--check", proof)
    assert (status, out[:6]) == (0, "valid:")
    assert "Taken from the certificate: " in err
    assert run("verify", *asked, "--check", proof)[0] == 0
    assert satreduct.load(table, **certificate_options(proof)).check_certificate(proof)
    assert not satreduct.load(table, ignore="note").check_certificate(proof)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--radius 0.1", "made under tolerance, but is checked under radius"),
        ("--dominance", "made under tolerance, but is checked under dominance"),
        ("--tolerance 0.11", "made under tolerance with other settings"),
        ("--epsilon 0.01", 'made for epsilon "0", but is checked for "0.01"'),
        ("--missing value", 'missing rule "any"'),
    ],
)
def test_another_question_is_refused(run, table_file, tmp_path, options, reason):
    table = table_file(T.replace("n", "1").replace("y", "2"))
    satreduct.load(table, tolerance=0.1, missing="any").verify_all(["b", "a,c"], certificate=tmp_path / "proof")
    status, out, _ = run("verify", table, "--check", tmp_path / "proof", *options.split())
    assert status == 1
    assert reason in out


def test_the_stored_certificate_of_format_2(run):
    status, out, _ = run("verify", HERE / "certificate-v2" / "table.csv", "--check", HERE / "certificate-v2", "--json")
    assert (status, json.loads(out)["epsilon"]) == (0, 0.2)


def test_format_1_for_a_table_whose_labels_were_an_attribute(run, tmp_path):
    folder = shutil.copytree(HERE / "certificate-v1-labels", tmp_path / "proof")
    status, out, _ = run("verify", folder / "table.csv", "--check", folder)
    assert (status, out.split()[-2:]) == (1, ["--use", "U"])
    assert run("verify", folder / "table.csv", "--check", folder, "--use", "U")[0] == 0


def test_a_second_file_of_decisions_is_asked_for(table_file, tmp_path):
    table, labels = table_file("id,a / p,0 / q,1"), table_file("id,d / p,n / q,y", "labels.csv")
    satreduct.load(table, labels=labels).verify_all(["a"], certificate=tmp_path / "proof")
    with pytest.raises(InputError, match="labels"):
        certificate_options(tmp_path / "proof")
    assert satreduct.load(table, **certificate_options(tmp_path / "proof", labels=labels)).check_certificate(
        tmp_path / "proof"
    )


def test_results_are_json_frames_and_pickles_and_false_when_they_fail(run, table_file, tmp_path):
    table, proof = table_file(T), tmp_path / "proof"
    problem = satreduct.load(table)
    assert problem.verify_all(["b", "a,c"], certificate=proof)
    other = satreduct.load(table, criterion="pairwise")
    commands = {
        "verify --candidate a,c --optimal --complete": problem.verify_all(["a,c"], optimal=True, complete=True),
        "heuristic --method neighbourhood": problem.heuristic("neighbourhood"),
    }
    for command, result in commands.items():
        name, *options = command.split()
        assert json.loads(run(name, table, *options, "--json")[1]) == result.to_dict()
    failed = [
        problem.verify("a"),
        problem.verify("a,b"),
        problem.quality("a"),
        other.check_certificate(proof),
        *list(commands.values())[:1],
    ]
    passed = [
        problem.verify("b"),
        problem.quality("b"),
        problem.check_certificate(proof),
        problem.heuristic("greedy"),
        problem.crosscheck(),
    ]
    assert not any([*failed, failed[-1].completeness, *failed[-1].gaps])
    assert all(passed)
    for result in failed + passed:
        assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
        assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
        assert len(result.to_frame())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give one of --candidate"),
        ("--candidate a --check x", "Give one of --candidate"),
        ("--rules x --complete", "--complete does not go with --rules"),
        ("--candidate a --min-confidence 0.5", "--min-confidence does not go with --candidate"),
        ("--check x --optimal", "--optimal does not go with --check"),
        ("--candidate a --candidates-format r", "--candidates-format does not go with --candidate"),
        ("--candidate a --default-cost 2", "--default-cost needs --costs"),
        ("--candidate a --costs x", "--costs goes with --optimal"),
        ("--candidate a --faults --json", "takes no --faults"),
    ],
)
def test_options_that_do_not_apply(run, table_file, options, message):
    status, _, err = run("verify", table_file(T), *options.split())
    assert status == 2
    assert message in err


@pytest.mark.parametrize("options", [{"costs": {"a": 2}}, {"format": "dat"}, {"optimal": True, "exclude": "b"}])
def test_keywords_that_do_not_apply(table_file, options):
    with pytest.raises(InputError):
        satreduct.load(table_file(T)).verify_all([["a", "c"]], **options)


def test_an_ambiguous_list_asks_for_this_commands_option(run, table_file):
    err = run("verify", table_file("2,1,d / 0,0,n / 1,0,y"), "--header", "--candidates", table_file("1", "list.txt"))[2]
    assert "--candidates-format" in err
