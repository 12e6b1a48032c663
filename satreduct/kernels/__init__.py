"""Compiled code, and the one way to call it.

Importing Numba and loading a function from its cache takes longer than most searches. So a child process
compiles each kernel once to an object file (`build`), and this process only links that file (`linker`).
Nothing else may import the modules that hold the kernels.

A kernel takes integers, C-contiguous arrays and named tuples of them, and returns an integer. It allocates
nothing, runs without the GIL, and returns after a bounded amount of work, so that Ctrl-C is answered.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from satreduct.base import clock
from satreduct.errors import SatreductError
from satreduct.kernels.arguments import Fixed

_linked: dict[tuple[str, Any], Callable[[int], int]] = {}
_linking = threading.Lock()


def in_use() -> bool:
    """Whether this process has run a kernel, so that a small job gains nothing by avoiding one."""
    return bool(_linked)


def call(name: str, *arguments: Any) -> int:
    """Run the kernel `module.function`, compiled for the types of these arguments."""
    slots: list[int] = []
    signature = tuple(_describe(argument, slots) for argument in arguments)
    if (name, signature) not in _linked:
        with _linking, clock.paused():
            if (name, signature) not in _linked:
                _linked[name, signature] = _link(name, signature)
    block = np.array(slots, np.int64)
    return _linked[name, signature](block.ctypes.data)


def _link(name: str, signature: Any) -> Callable[[int], int]:
    try:
        from satreduct.kernels.linker import link

        return link(name, signature)
    except OSError as error:
        raise SatreductError(f"The compiler could not be loaded; memory may be short ({error}).") from error


def _describe(argument: Any, slots: list[int]) -> tuple[Any, ...]:
    """The argument's type; its value goes to `slots`, in the order that `build` reads them back."""
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous
        slots += argument.ctypes.data, *argument.shape
        return "array", argument.dtype.str, argument.ndim
    if isinstance(argument, tuple):
        return "record", type(argument), tuple(_describe(field, slots) for field in argument)
    if isinstance(argument, Fixed):
        return "fixed", int(argument)
    slots.append(argument)
    return ("integer",)
