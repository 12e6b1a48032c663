"""The processors that kernels are compiled for."""

import os
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

ENTRY = "satreduct_entry"  # the one symbol of a kernel's object file


class Processor(NamedTuple):
    """In LLVM's terms."""

    name: str
    features: str


_V3 = "+avx,+avx2,+bmi,+bmi2,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sahf,+sse4.2,+xsave"
_V4 = f"{_V3},+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"
_USUAL = {
    "x86_64": [Processor("x86-64-v3", _V3), Processor("x86-64-v4", _V4)],
    "aarch64": [Processor("generic", "")],
    "arm64": [Processor("generic", "")],
}


@cache
def processor() -> Processor:
    """The one to compile for. Numba's own variables override this machine's."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = "" if name else llvm.get_host_cpu_features().flatten()
    return Processor(name or llvm.get_host_cpu_name(), os.environ.get("NUMBA_CPU_FEATURES", features))


def usual() -> list[Processor]:
    """The levels of this architecture that a wheel carries kernels for, the plainest first."""
    return _USUAL.get(llvm.get_process_triple().partition("-")[0], [])


def level_of(one: Processor) -> Processor | None:
    """The highest of the usual levels whose code it can run."""
    features = {"", *one.features.split(",")}
    return next((level for level in reversed(usual()) if features.issuperset(level.features.split(","))), None)


def target_machine(triple: str | None = None) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple or llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*processor(), opt=3, reloc=reloc, codemodel="jitdefault", jit=True)
