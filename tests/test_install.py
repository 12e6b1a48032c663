"""The command as it is installed: its version, its help and its completion."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import satreduct

needs_bash = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")


@pytest.fixture
def run(tmp_path):
    """Runs a command in an empty folder that is also its home."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    return lambda *command, **more: subprocess.run(
        command, env=env | more, cwd=tmp_path, capture_output=True, text=True
    )


@pytest.mark.parametrize("command", [["satreduct"], [sys.executable, "-m", "satreduct"]])
def test_version_and_help(run, command):
    version, helped, bare = run(*command, "--version"), run(*command, "--help"), run(*command)
    assert (version.returncode, helped.returncode, bare.returncode) == (0, 0, 2)
    assert version.stdout == f"satreduct {satreduct.__version__}\n"
    assert "--version" in helped.stdout == bare.stdout


@needs_bash
@pytest.mark.parametrize(("words", "offered"), [("en", ["enumerate"]), ("count t.csv --max-s", ["--max-size"])])
def test_completion_in_bash(run, words, offered):
    # The last command keeps bash from replacing itself with satreduct, which looks for the shell among its parents.
    assert run("bash", "-c", "satreduct --install-completion; true").stdout.startswith("bash completion installed")
    script = f"""source ~/.bashrc; COMP_WORDS=(satreduct {words}); COMP_CWORD={len(words.split())}
        _satreduct_completion satreduct; echo "${{COMPREPLY[@]}}" """
    assert run("bash", "-c", script).stdout.split() == offered


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_completion_answers_other_shells(run, shell):
    asking = {"_TYPER_COMPLETE_ARGS": "satreduct minimum --cos", "_TYPER_COMPLETE_FISH_ACTION": "get-args"}
    assert "--costs" in run("satreduct", _SATREDUCT_COMPLETE=f"complete_{shell}", **asking).stdout


@needs_bash
def test_completion_that_cannot_be_installed(run, tmp_path):
    (tmp_path / ".bashrc").mkdir()
    result = run("bash", "-c", "satreduct --install-completion; echo $?")
    assert (result.stdout, result.stderr.count("\n")) == ("2\n", 1)
    assert "--show-completion" in result.stderr
