"""What release 0.1.0 stored still opens, by the changelog's steps. It wrote the samples: never regenerate them.

The table has row labels, which that release took for an attribute, and two columns in which `mdl` finds no cut: one of
codes, which are now kept, and one with missing cells, which now tell no rows apart.
"""

import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "release-0.1.0"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def as_before(folder):
    """The options under which the table is read as it was."""
    changelog = (SAMPLES.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
    exec(changelog.partition("```python\n")[2].partition("```")[0])
    return "table.csv", "--use", "id", "--cuts", "old-bins.json"


def test_a_checkpoint_says_what_it_needs_and_is_left_alone(run, folder):
    status, _, err = run("count", "table.csv", "--discretize", "mdl", "--checkpoint", "count.json")
    assert (status, "--use" in err, "changelog" in err) == (2, True, True)
    assert (folder / "count.json").read_bytes() == (SAMPLES / "count.json").read_bytes()


def test_a_checkpoint_resumes(run, as_before):
    assert run("count", *as_before, "--checkpoint", "count.json")[1].startswith("464 reducts\n")


def test_a_certificate_holds(run, as_before):
    assert run("verify", *as_before, "--ignore", "a,b,c,e,f,g", "--check", "certificate")[0] == 0


def test_cuts_apply(run, folder):
    assert "size <= 1.365" in run("export", "table.csv", "--cuts", "cuts.json", "--keep", "size", "--bins")[1]
