"""The kernels that are compiled into the wheel."""

import io
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import satreduct
from satreduct import kernels
from satreduct.base.tunables import tuned
from satreduct.kernels import store

ROOT = Path(__file__).parents[2]
PREBUILD = runpy.run_path(str(ROOT / "building" / "prebuild.py"))

LIST_IMPORTS = """
import runpy, sys
before = set(sys.modules)
prebuild = runpy.run_path("building/prebuild.py")
prebuild["lower_thresholds"]()
for question in prebuild["PLAIN_REDUCTS"] + prebuild["OTHER_FEATURES"]:
    question()
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""

HALF_A_BUILD = """
import os, pathlib
pathlib.Path(os.environ["SATREDUCT_CACHE"], "one").write_bytes(b"code")
raise MemoryError
"""


def variants_called_by(questions):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "linked", {})
        for question in questions:
            question()
        return set(kernels.linked)


def prebuilt_by(questions):
    with tuned.changed():
        PREBUILD["lower_thresholds"]()
        return variants_called_by(questions)


def test_every_kernel_is_prebuilt():
    """A new kernel needs a question in building/prebuild.py that reaches it."""
    prebuilt = prebuilt_by(PREBUILD["PLAIN_REDUCTS"] + PREBUILD["OTHER_FEATURES"])
    source = "".join(path.read_text(encoding="utf-8") for path in Path(satreduct.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'kernels\.call\(\s*"([\w.]+)"', source)) == {name for name, _ in prebuilt}


@pytest.mark.parametrize("name", ["dermatology.csv", "gene-colon.csv", "coil2000.csv.gz"])
def test_real_tables_need_no_other_variant(data, name):
    problem = satreduct.load(data / "tables" / name)
    called = variants_called_by([lambda: problem.reducts(limit=100_000).write(io.BytesIO()), problem.minimum])
    assert called
    assert not called - prebuilt_by(PREBUILD["PLAIN_REDUCTS"])


def test_the_prebuild_imports_only_what_the_hook_installs():
    environment = os.environ | {"SATREDUCT_CACHE": str(store.folder())}
    command = [sys.executable, "-c", LIST_IMPORTS]
    imported = subprocess.check_output(command, cwd=ROOT, env=environment, text=True).split()
    needed = runpy.run_path(str(ROOT / "building" / "hook.py"))["NEEDED"]
    homes = packages_distributions()
    used = {home.replace("_", "-") for module in imported for home in homes.get(module, ())}
    assert {"numpy"} <= used <= {"satreduct", "six", *needed}  # python-sat brings six


def test_a_failed_prebuild_still_gives_a_wheel(tmp_path):
    for name in "pyproject.toml", "README.md", "LICENSE", "building/hook.py", "satreduct/__init__.py":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "building" / "prebuild.py").write_text(HALF_A_BUILD)
    code = "import hatchling.build; hatchling.build.build_wheel('.')"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "compiled on first use" in done.stderr
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        assert wheel.read("satreduct/kernels/prebuilt/one") == b"code"
