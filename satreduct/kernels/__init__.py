"""Compiled code, and the one way to call it.

Importing Numba and loading a function from its cache takes longer than most searches. So a child process
compiles each kernel once to an object file (`build`), and this process only links that file (`linker`). The usual
kernels are compiled when the wheel is built, and the others on first use (`store`). Nothing else may import the modules
that hold the kernels.

A kernel takes integers, C-contiguous arrays and named tuples of them, and returns an integer. It allocates
nothing, runs without the GIL, and returns after a bounded amount of work, so that Ctrl-C is answered.
"""

import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from satreduct.base import clock
from satreduct.errors import SatreductError
from satreduct.kernels import forks
from satreduct.kernels.arguments import Fixed

Variant = tuple[str, Any]  # a kernel's name, and the types of its arguments

linked: dict[Variant, Callable[[int], int]] = {}
_turns: dict[Variant, threading.Lock] = {}  # one thread compiles a variant, and only those that need it wait

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_turns.clear)


def call(name: str, *arguments: Any) -> int:
    """Run the kernel `module.function`, compiled for the types of these arguments."""
    slots: list[int] = []
    variant = name, tuple(_describe(argument, slots) for argument in arguments)
    if variant not in linked:
        with clock.paused(), _turns.setdefault(variant, threading.Lock()):
            if variant not in linked:
                linked[variant] = _link(*variant)
    block = np.array(slots, np.int64)
    return linked[variant](block.ctypes.data)


def _link(name: str, signature: Any) -> Callable[[int], int]:
    try:
        with forks.held_off:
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
