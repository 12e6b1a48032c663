"""Finds a kernel's object file in the cache, or has it built, and links it into this process."""

import ctypes
import hashlib
import logging
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from satreduct.errors import SatreductError

ENTRY = "satreduct_entry"
DIGEST_BYTES = 32


@cache
def processor() -> tuple[str, str]:
    """The name and features to compile for. Numba's own variables override them."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = "" if name else llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), os.environ.get("NUMBA_CPU_FEATURES", features)


def target_machine(triple: str | None = None) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple or llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(*processor(), opt=3, reloc=reloc, codemodel="jitdefault", jit=True)


def link(name: str, signature: Any) -> Callable[[int], int]:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(name, signature)))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY)
    engine.detach()  # the code must outlive every thread that runs it
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


def _object_code(name: str, signature: Any) -> bytes:
    sources = _sources(name.partition(".")[0])
    key = repr((name, signature, sources, llvmlite.__version__, llvm.get_process_triple(), processor()))
    folder = Path(os.environ.get("SATREDUCT_CACHE") or platformdirs.user_cache_dir("satreduct"))
    path = folder / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:DIGEST_BYTES] == hashlib.sha256(stored[DIGEST_BYTES:]).digest():
            return stored[DIGEST_BYTES:]
    code = _build(name, signature)
    with suppress(OSError):  # with nowhere to write, the next run compiles again
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def _sources(module: str) -> list[bytes]:
    """Of a kernel's module, the builder, and all that they import, so that no change leaves stale code."""
    sources: dict[str, bytes] = {}
    waiting = [module, "build"]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = Path(__file__).with_name(f"{name}.py").read_bytes()
            waiting += map(bytes.decode, re.findall(rb"from satreduct\.kernels\.(\w+) import", sources[name]))
    return list(sources.values())


def _build(name: str, signature: Any) -> bytes:
    kernel = name.partition(".")[0]
    logging.getLogger("satreduct").warning(
        "Compiling the %s kernel; this happens once, and can take 15 seconds.", kernel
    )
    built = subprocess.run(
        [sys.executable, "-P", "-m", "satreduct.kernels.build"],
        input=pickle.dumps((name, signature)),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "NUMBA_DISABLE_JIT": "0", "NUMBA_OPT": "0"},
        capture_output=True,
    )
    if built.returncode:
        raise SatreductError(f"The {kernel} kernel did not compile: {built.stderr.decode(errors='replace').strip()}")
    return built.stdout
