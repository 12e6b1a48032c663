"""Hatchling's hook, which puts compiled kernels into the wheel. Without them the package compiles on first use."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NEEDED = {"llvmlite", "numba", "numpy", "python-sat"}  # by prebuild.py; the rest would only take time


class KernelHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [one for one in self.metadata.core.dependencies if re.split(r"[^\w-]", one)[0] in NEEDED]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":  # its source is about to change
            return
        path = os.pathsep.join(filter(None, [self.root, os.environ.get("PYTHONPATH")]))
        settings = {"PYTHONPATH": path, "SATREDUCT_CACHE": self._scratch.name}
        done = subprocess.run([sys.executable, Path(__file__).with_name("prebuild.py")], env=os.environ | settings)
        if done.returncode:
            self.app.display_warning("Some kernels were not built now, and will be compiled on first use.")
        for file in Path(self._scratch.name).iterdir():
            build_data["force_include"][str(file)] = f"satreduct/kernels/prebuilt/{file.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
