"""Finds a kernel's object file, or has it built, and links it into this process."""

import ctypes
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from satreduct.errors import SatreductError
from satreduct.kernels import forks, store
from satreduct.kernels.processors import ENTRY, Processor, processor, target_machine


def link(name: str, signature: Any) -> Callable[[int], int]:
    with forks.held_off:
        code = store.find(name, signature, processor())
    if not code:
        _announce()
        code = compile_and_keep(name, signature, processor())
    with forks.held_off:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        address = engine.get_function_address(ENTRY)
        engine.detach()  # the code must outlive every thread that runs it
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)


def compile_and_keep(name: str, signature: Any, target: Processor) -> bytes:
    mark = os.urandom(16).hex().encode()
    settings = {"NUMBA_CPU_NAME": target.name, "NUMBA_CPU_FEATURES": target.features}
    settings |= {"NUMBA_DISABLE_JIT": "0", "NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    with forks.held_off:  # a fork just now would hold the child's pipes open
        from subprocess import PIPE, Popen

        file = store.file_name(name, signature, target)
        command = [sys.executable, "-P", "-m", "satreduct.kernels.build"]
        child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=os.environ | settings)
    with child:
        try:
            printed, complaints = child.communicate(pickle.dumps((mark, name, signature)))
        finally:
            child.kill()
    code = _marked_code(printed, mark)
    if not code:
        reason = complaints.decode(errors="replace").strip() or f"the compiler ended with status {child.returncode}."
        raise SatreductError(f"The kernel {name} did not compile: {reason}")
    with forks.held_off:
        if store.file_name(name, signature, target) == file:  # or else the source changed meanwhile
            store.keep(file, code)
    return code


def _marked_code(printed: bytes, mark: bytes) -> bytes | None:
    """Anything that Python runs at start-up or exit may print too, so the code comes after a mark, with its hash."""
    if found := re.search(mark + rb" ([0-9a-f]{64}) ((?:[0-9a-f]{2})+) ", printed):
        code = bytes.fromhex(found[2].decode())
        if hashlib.sha256(code).hexdigest() == found[1].decode():
            return code
    return None


def _announce() -> None:
    with forks.held_off:
        import logging

    log = logging.getLogger("satreduct")
    if store.open_to_others(store.folder()):
        log.warning(
            "Compiling fast code, as every run must while other users can write to the cache %s; "
            "set SATREDUCT_CACHE to a folder that is yours alone.",
            store.folder(),
        )
    else:
        log.warning("Compiling fast code for this kind of job; this happens once, and can take 15 seconds.")
