"""What a study's runs were made with: the versions and the processor."""

import os
import platform
import re
import shutil
from functools import cache
from pathlib import Path

from satreduct.compare import journal
from satreduct.compare.journal import Attempt as Run
from satreduct.compare.journal import source_fingerprint

__all__ = ["Run", "machine", "processor_flags", "versions"]

PACKAGES = ("numpy", "numba", "llvmlite", "python-sat", "pyarrow", "distributed", "desbordante")
MEASURING = ("isolation.py", "timing.py", "tables.py", "enumerators.py")


@cache
def versions() -> dict[str, str]:
    found = journal.versions(*PACKAGES) | {"harness": source_fingerprint(map(Path(__file__).with_name, MEASURING))}
    return found | ({"SHD": f"binary {source_fingerprint([Path(shd)])}"} if (shd := shutil.which("shd")) else {})


@cache
def processor_flags() -> list[str]:
    return _cpu_field("flags").split()


@cache
def machine() -> str:
    vectors = [name for name, flag in (("AVX-512", "avx512f"), ("AVX2", "avx2")) if flag in processor_flags()][:1]
    targets = [f"{name}={os.environ[name]}" for name in ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES") if name in os.environ]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([_cpu_field("model name") or platform.machine(), cores, *vectors, *targets])


def _cpu_field(name: str) -> str:
    found = re.search(rf"(?m)^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else ""
