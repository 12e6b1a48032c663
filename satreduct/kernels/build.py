"""Compiles one kernel to an object file that needs neither Numba nor Python. Runs as a child process."""

import gc
import hashlib
import pickle
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numba import cfunc, from_dtype, types
from numba.core import codegen
from numba.extending import intrinsic

from satreduct.kernels.processors import ENTRY, target_machine

_call_type = types.Dispatcher.get_call_type


def object_code(name: str, signature: Any, triple: str | None = None) -> bytes:
    _stop_at_llvm()
    _ignore_constants()
    module_name, function_name = name.split(".")
    kernel = getattr(import_module(f"satreduct.kernels.{module_name}"), function_name)

    @intrinsic  # type: ignore[untyped-decorator]
    def unpack(typing: Any, block: Any) -> Any:
        arguments = types.Tuple([_numba_type(kind) for kind in signature])

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            slots = (builder.load(builder.gep(values[0], [context.get_constant(types.intp, at)])) for at in count())
            return context.make_tuple(builder, arguments, [_value(context, builder, kind, slots) for kind in signature])

        return arguments(block), emit

    entry = cfunc(types.int64(types.CPointer(types.int64)), _nrt=False)(lambda block: kernel(*unpack(block)))
    module = llvm.parse_assembly(entry.inspect_llvm())
    machine = target_machine(triple)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.get_function(entry.native_name).name = ENTRY
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name != ENTRY and not symbol.is_declaration:
            symbol.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    # A kernel that can raise would call into Numba's runtime, and linking it would abort the process.
    outside = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
    assert not outside, f"{name} needs {outside}"
    return machine.emit_object(module)


def _numba_type(kind: Any) -> Any:
    match kind:
        case "array", dtype, dimensions:
            return types.Array(from_dtype(np.dtype(dtype)), dimensions, "C")
        case "record", record, fields:
            return types.BaseTuple.from_types([_numba_type(field) for field in fields], record)
    return types.int64


def _value(context: Any, builder: Any, kind: Any, slots: Iterator[Any]) -> Any:
    match kind:
        case "array", dtype, dimensions:
            array = context.make_array(_numba_type(kind))(context, builder)
            data = builder.inttoptr(next(slots), array.data.type)
            shape = [next(slots) for _ in range(dimensions)]
            strides = [context.get_constant(types.intp, np.dtype(dtype).itemsize)]
            for length in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], length))
            context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
            return array._getvalue()
        case "record", _, fields:
            return context.make_tuple(builder, _numba_type(kind), [_value(context, builder, f, slots) for f in fields])
        case "fixed", value:
            return context.get_constant(types.int64, value)
    return next(slots)


def _stop_at_llvm() -> None:
    """Numba optimises each function and makes machine code of it as it goes, and none of that would be run."""
    codegen.CPUCodeLibrary._optimize_functions = codegen.CPUCodeLibrary._optimize_final_module = lambda *_: None
    codegen.JITCodeLibrary._finalize_specific = lambda *_: None
    codegen.JITCodeLibrary.get_pointer_to_function = lambda library, _: library._ensure_finalized() or 0
    codegen.JITCPUCodegen.set_env = lambda *_: None


def _ignore_constants() -> None:
    """Numba would compile a function again for each constant that it is given. Inlining gains as much for nothing."""
    types.Dispatcher.get_call_type = lambda called, context, kinds, named: _call_type(
        called, context, tuple(map(types.unliteral, kinds)), named
    )


def main() -> None:
    gc.disable()
    mark, name, signature = pickle.load(sys.stdin.buffer)
    code = object_code(name, signature)
    sys.stdout.buffer.write(b"%s %s %s \n" % (mark, hashlib.sha256(code).hexdigest().encode(), code.hex().encode()))


if __name__ == "__main__":
    main()
