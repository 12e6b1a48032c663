"""The docs' examples run and print what is shown, and their links lead somewhere."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import satreduct

ROOT = Path(__file__).parent.parent
PACKAGE = Path(satreduct.__file__).parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if b">>> " in path.read_bytes()
]
BLOCK = r"((?:(?!```).*\n)*)```\n"  # what follows an opening fence


def sample_files(text):
    """A page defines a file with a line that says "this `NAME`" and ends in a colon, above a `text` block."""
    return dict(re.findall(r"this `([\w.-]+)`.*:\n\n```text\n" + BLOCK, text))


def shell_examples(text):
    """The arguments and shown output of each call on a bundled or a sample file.

    A call stands after `$` in a `console` block, or ends a one-line `sh` block that a `text` block follows.
    """
    shown = re.findall(r"```sh\n(.*)\n```\n\n```text\n" + BLOCK, text)
    for session in re.findall(r"```console\n" + BLOCK, text):
        shown += re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session)
    for line, output in shown:
        program, *arguments = shlex.split(line.rpartition("&&")[2], comments=True)
        if Path(program).name == "satreduct" and any(
            argument.startswith("examples/") or argument in sample_files(text) for argument in arguments
        ):
            yield arguments, output


SHELL_EXAMPLES = {page: examples for page, text in PAGES.items() if (examples := list(shell_examples(text)))}


def test_the_examples_are_found():
    assert {"README.md", "docs/verifying.md"} <= SHELL_EXAMPLES.keys()
    assert "satreduct.problem" in MODULES_WITH_EXAMPLES


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if ">>> " in text])
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted > 0 == result.failed


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_docstring_examples(module, monkeypatch):
    monkeypatch.chdir(ROOT)
    front_door = {"satreduct": satreduct, "Problem": satreduct.Problem, "load": satreduct.load}
    result = doctest.testmod(import_module(module), extraglobs=front_door)
    assert result.attempted > 0 == result.failed


@pytest.mark.parametrize("page", SHELL_EXAMPLES)
def test_shell_examples(page, tmp_path):
    """A page shows the results alone or with the summary, and `...` stands for any text."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, content in sample_files(PAGES[page]).items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    matches = doctest.OutputChecker().check_output
    for arguments, shown in SHELL_EXAMPLES[page]:
        command = [sys.executable, "-m", "satreduct", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        printed = done.stdout + done.stderr
        assert done.returncode < 2 or printed == shown, printed
        assert matches(shown, done.stdout, doctest.ELLIPSIS) or matches(shown, printed, doctest.ELLIPSIS), printed


def test_the_notebook():
    """Each cell runs, and its last line gives something that a notebook shows as a table."""
    names = {}
    for cell in json.loads((ROOT / "examples/noisy-table.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = cell["source"]
            exec("".join(steps), names)
            shown = eval(last, names)
            assert "<table" in shown._repr_html_()
    assert "patient_id" not in names["problem"].attributes
    assert shown.accuracy > 0.9


def prose(text):
    return re.sub(r"```\w*\n" + BLOCK, "", text)


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.is_file()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(target.read_text(encoding="utf-8")))
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)", prose(PAGES[page]))
    assert not [link for link in links if not leads_somewhere(ROOT / page, link)]
